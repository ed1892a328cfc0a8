//! The argument for a step as a proof file of its own, in finer steps.

use std::collections::BTreeSet;

use super::{explanation, understood};
use crate::check::explain::{Argument, Part, Reason, weighted};
use crate::check::{Checked, CheckedStep, Status, Verdict};
use crate::elaborate::{EntryId, Hint, Item};
use crate::source::Severity;
use crate::term::{Formula, Op, Relation, Sort, Style, Term};

/// The file, and the outcome of checking it. A finer step that is not proved again is left out.
pub fn proof_file(checked: &Checked, step: &CheckedStep, argument: &Argument) -> (String, Status) {
    let Item::Step(stated) = &checked.theory.entries[step.id].item else { return (String::new(), Status::BadInput) };
    let (setting, claim) = (setting(checked, step), lemma(checked, step));
    let mut finer = finer_steps(argument, &stated.formula.conditions);
    loop {
        let text = [setting.as_str(), "\n", &finer.concat(), &claim].concat();
        let again = crate::check_text("steps.txt", &text);
        let failed = again.steps.iter().filter(|step| !step.verdict.is_proved());
        let errors = again.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let spans = failed.map(|step| again.theory.entries[step.id].span).chain(errors.map(|error| error.span));
        let lines: Vec<usize> = spans.map(|span| again.theory.sources.position(span).line).collect();
        let (count, mut next) = (finer.len(), setting.lines().count() + 2);
        finer.retain(|statement| {
            let own = next..next + statement.lines().count();
            next = own.end;
            !lines.iter().any(|line| own.contains(line))
        });
        if finer.len() == count {
            return (text, again.status());
        }
    }
}

fn label(id: EntryId) -> String {
    format!("fact{id}")
}

fn lemma(checked: &Checked, step: &CheckedStep) -> String {
    let (Verdict::Proved(proved), Item::Step(stated)) = (&step.verdict, &checked.theory.entries[step.id].item) else {
        return String::new();
    };
    let is_step = |id: &&EntryId| matches!(checked.theory.entries[**id].item, Item::Step(_));
    let mut hints: Vec<String> = step.uses.iter().filter(is_step).map(|id| label(*id)).collect();
    hints.extend(stated.hints.iter().any(|(hint, _)| *hint == Hint::Induction).then(|| "induction".into()));
    let by = if hints.is_empty() { String::new() } else { format!("    by {}", hints.join(", ")) };
    let goal = step.filled.as_ref().map_or(&stated.formula, |filled| &filled.goal);
    let formula = if stated.is_have { &proved.proof().statement() } else { goal };
    format!("lemma {}: {formula}{by}\n", label(step.id))
}

/// What is declared and assumed at the step, and the earlier steps that it rests on.
fn setting(checked: &Checked, step: &CheckedStep) -> String {
    let theory = &checked.theory;
    let find = |id: EntryId| checked.steps.iter().find(|step| step.id == id);
    let (mut cited, mut open) = (BTreeSet::new(), step.uses.clone());
    while let Some(id) = open.pop() {
        open.extend(find(id).filter(|_| cited.insert(id)).into_iter().flat_map(|step| &step.uses));
    }
    let statement = |id: EntryId| match &theory.entries[id].item {
        Item::Step(_) | Item::Unchecked { .. } => {
            find(id).filter(|_| cited.contains(&id)).map(|step| lemma(checked, step))
        }
        _ if theory.entries[id].visible_until <= step.id => None,
        item => Some(format!("{} {}\n", understood::keyword(item), understood::body(theory, id, Style::Ascii))),
    };
    (0..step.id).filter_map(statement).collect()
}

fn finer_steps(argument: &Argument, conditions: &[Term]) -> Vec<String> {
    let mut statements = Vec::new();
    for (at, line) in argument.lines.iter().enumerate() {
        let formula = |fact| Formula::new([conditions, &line.supposing].concat(), fact);
        let is_last = at + 1 == argument.lines.len();
        let is_new =
            !matches!(&line.reason, Reason::Supposed) && !matches!(&line.reason, Reason::Cited(_, at) if at.is_empty());
        if formula(line.fact).variables.iter().any(|name| name.is_local()) || !is_new {
            continue;
        }
        if let Some((low, middle, high)) = through_the_slack(argument, at) {
            statements.push(format!("lemma: {}\n    = {high}\n", formula(low.at_most(middle))));
        }
        statements.extend((!is_last).then(|| format!("lemma: {}\n", formula(line.fact))));
    }
    statements
}

/// For `low <= high`: the lower side plus each weighted part of the slack, which equals the upper side.
fn through_the_slack(argument: &Argument, at: usize) -> Option<(Term, Term, Term)> {
    let (line, Reason::Combined(combination)) = (&argument.lines[at], &argument.lines[at].reason) else { return None };
    let (low, high) = match line.fact.view() {
        (Op::Relation(Relation::LessEqual | Relation::Less), &[low, high])
        | (Op::Relation(Relation::GreaterEqual | Relation::Greater), &[high, low]) => (low, high),
        _ => return None,
    };
    let mut terms = vec![low];
    for (weight, part) in &combination.parts {
        let size = match part {
            Part::Fact(line) => argument.lines[*line].fact.as_difference()?.0,
            Part::Square(base) => explanation::square(*base),
            Part::One => 1.into(),
        };
        terms.push(weighted(*weight, size));
    }
    let middle = Term::total(Sort::Real, &terms);
    (terms.len() > 1 && middle.is(Sort::Real) && !middle.symbols().iter().any(|name| name.is_local()))
        .then_some((low, middle, high))
}
