//! The argument for a step as a proof file of its own, in finer steps.

use std::collections::{BTreeMap, BTreeSet};

use super::understood;
use crate::check::explain::{Argument, LineId, Reason, weighted};
use crate::check::{Checked, CheckedStep, Status};
use crate::elaborate::{EntryId, Hint, Item};
use crate::kernel::Schema;
use crate::source::Severity;
use crate::term::{Formula, Op, Relation, Set, Sort, Style, Symbol, Term};

/// One `have`.
struct Finer {
    /// The line of the argument that it states; the identity behind a line has none.
    line: Option<LineId>,
    text: String,
    /// The lines and the lemmas that it follows from.
    lines: Vec<LineId>,
    lemmas: Vec<EntryId>,
    by_induction: bool,
}

struct Writer<'a> {
    checked: &'a Checked,
    step: &'a CheckedStep,
    argument: &'a Argument,
    goal: Formula,
    /// The step and the earlier ones that it rests on.
    labels: BTreeMap<EntryId, String>,
}

/// The file, and the outcome of checking it. A finer step that is not proved again is left out.
pub fn proof_file(checked: &Checked, step: &CheckedStep, argument: &Argument) -> (String, Status) {
    let Some(goal) = claim(checked, step) else { return (String::new(), Status::BadInput) };
    let with =
        |steps| accepted(&Writer { checked, step, argument, goal: goal.clone(), labels: labels(checked, steps) });
    let short = with(vec![step.id]);
    // A lemma that no proof cites may still have led the search to one.
    let earlier = checked.theory.visible(step.id).map(|(id, _)| id);
    let proved = earlier.filter(|id| checked.step(*id).is_some_and(|earlier| earlier.verdict.is_proved()));
    if short.1 == Status::Passed { short } else { with(proved.chain([step.id]).collect()) }
}

fn accepted(writer: &Writer) -> (String, Status) {
    let opening = format!("{}\n{}proof\n{}", writer.setting(), writer.lemma(writer.step), writer.new_indexes());
    let mut finer = writer.finer_steps();
    loop {
        let haves: Vec<String> = finer.iter().map(|have| writer.have(have, &finer)).collect();
        let text = format!("{opening}{}qed\n", haves.concat());
        let again = crate::check_text("steps.txt", &text);
        let failed = again.steps.iter().filter(|step| !step.verdict.is_proved());
        let errors = again.diagnostics.iter().filter(|found| found.severity != Severity::Note);
        let spans = failed.map(|step| again.theory.entries[step.id].span).chain(errors.map(|error| error.span));
        let failures: Vec<usize> = spans.map(|span| span.start).collect();
        let (mut lengths, mut start) = (haves.iter().map(String::len), opening.len());
        finer.retain(|_| {
            let own = start..start + lengths.next().unwrap_or_default();
            start = own.end;
            !failures.iter().any(|at| own.contains(at))
        });
        if finer.len() == haves.len() {
            return (text, again.status());
        }
    }
}

/// What a proved step says outside of its proof block.
fn claim(checked: &Checked, step: &CheckedStep) -> Option<Formula> {
    let Item::Step(stated) = &checked.theory.entries[step.id].item else { return None };
    let goal = step.filled.as_ref().map_or(&stated.formula, |filled| &filled.goal);
    Some(if stated.is_have { step.verdict.proof()?.statement() } else { goal.clone() })
}

/// A label for these steps and all that they rest on. Each keeps its name where that can be typed and is its own, and
/// the links of a chain share one.
fn labels(checked: &Checked, mut open: Vec<EntryId>) -> BTreeMap<EntryId, String> {
    let mut cited = BTreeSet::new();
    while let Some(id) = open.pop() {
        open.extend(checked.step(id).filter(|_| cited.insert(id)).into_iter().flat_map(|step| &step.uses));
    }
    let (mut taken, mut labels) = (Set::default(), BTreeMap::<EntryId, String>::new());
    for &id in &cited {
        let entry = &checked.theory.entries[id];
        let conditions = |id| Some(claim(checked, checked.step(id)?)?.conditions);
        let is_plain_link = matches!(&entry.item, Item::Step(step) if step.continues_chain)
            && checked.step(id).is_some_and(|step| step.filled.is_none());
        let is_link = is_plain_link && Some(&id) != cited.last();
        let shared = is_link.then(|| labels.get(&(id - 1)).filter(|_| conditions(id - 1) == conditions(id))).flatten();
        let is_plain = |name: &String| name.chars().all(|next| next.is_ascii_alphabetic() || next == '_');
        let line = checked.theory.sources.position(entry.span).line;
        let name = entry.name.clone().filter(is_plain).unwrap_or_else(|| format!("line{line}"));
        let mut numbered = (1..).map(|count| if count == 1 { name.clone() } else { format!("{name}_{count}") });
        let label = shared.cloned().or_else(|| numbered.find(|label| taken.insert(label.clone())));
        labels.insert(id, label.unwrap_or_default());
    }
    labels
}

fn by(mut hints: Vec<String>) -> String {
    hints.dedup();
    if hints.is_empty() { String::new() } else { format!("    by {}", hints.join(", ")) }
}

/// An implication cannot be a condition in a file, so its conclusion, which is stronger, stands in.
fn as_condition(fact: Term) -> Term {
    if *fact.op() == Op::Implies { as_condition(fact.args()[1]) } else { fact }
}

impl Writer<'_> {
    fn lemma(&self, step: &CheckedStep) -> String {
        let (Some(mut formula), Item::Step(stated)) =
            (claim(self.checked, step), &self.checked.theory.entries[step.id].item)
        else {
            return String::new();
        };
        let label = &self.labels[&step.id];
        // The first link binds the variables of the whole chain.
        let links = self.labels.range(step.id..).take_while(|(_, other)| *other == label);
        for name in
            links.filter_map(|(id, _)| claim(self.checked, self.checked.step(*id)?)).flat_map(|link| link.variables)
        {
            formula.variables.extend((!formula.variables.contains(&name)).then_some(name));
        }
        let named =
            stated.hints.iter().flat_map(|(hint, _)| if let Hint::Entries(ids) = hint { &ids[..] } else { &[] });
        let cited: BTreeSet<&EntryId> = step.uses.iter().chain(named).collect();
        let mut hints: Vec<String> = cited.into_iter().filter_map(|id| self.labels.get(id).cloned()).collect();
        hints.retain(|hint| hint != label);
        hints.extend(stated.hints.iter().filter_map(|(hint, _)| match hint {
            Hint::Induction => Some("induction".to_owned()),
            Hint::Class(class) => Some(class.name().to_owned()),
            Hint::Entries(_) => None,
        }));
        match self.labels.range(..step.id).next_back() {
            Some((_, before)) if before == label => {
                format!("    {}{}\n", understood::link(stated, Style::Ascii), by(hints))
            }
            _ => format!("lemma {label}: {formula}{}\n", by(hints)),
        }
    }

    /// What is declared and assumed at the step, and the earlier steps that it rests on.
    fn setting(&self) -> String {
        let (theory, mut written) = (&self.checked.theory, Set::default());
        let statement = |id: EntryId| {
            let entry = &theory.entries[id];
            // A cited step may use a name of its own proof block.
            let is_seen = self.labels.range(id..entry.visible_until.max(id)).next().is_some();
            match &entry.item {
                Item::Step(_) | Item::Unchecked { .. } => {
                    self.checked.step(id).filter(|_| self.labels.contains_key(&id)).map(|step| self.lemma(step))
                }
                item => is_seen
                    .then(|| format!("{} {}\n", understood::keyword(item), understood::body(theory, id, Style::Ascii))),
            }
        };
        let is_new = |text: &String| text.starts_with(' ') || written.insert(text.clone());
        (0..self.step.id).filter_map(statement).filter(is_new).collect()
    }

    fn new_indexes(&self) -> String {
        let declared = |name: Symbol| {
            self.checked
                .theory
                .visible(self.step.id)
                .any(|(_, entry)| matches!(entry.item, Item::Declaration(other) if other == name))
        };
        let names = self.argument.names.iter().filter_map(|(_, name)| name.head());
        names
            .filter(|name| name.sort() == Sort::Natural && !declared(*name))
            .map(|name| format!("  index {name}\n"))
            .collect()
    }

    fn have(&self, have: &Finer, all: &[Finer]) -> String {
        let label = |line: LineId| format!("step{}", line + 1);
        let mut hints: Vec<String> = have.lemmas.iter().filter_map(|id| self.labels.get(id).cloned()).collect();
        let is_there = |line: &&LineId| all.iter().any(|other| other.line == Some(**line));
        hints.extend(have.lines.iter().filter(is_there).map(|line| label(*line)));
        let unstated = have.lines.iter().filter(|line| !is_there(line));
        let cited = unstated.flat_map(|line| self.argument.lines[*line].reason.entries());
        hints.extend(cited.filter_map(|id| self.labels.get(id).cloned()));
        hints.extend(have.by_induction.then(|| "induction".to_owned()));
        let name = have.line.map(|line| format!("{}: ", label(line))).unwrap_or_default();
        format!("  have {name}{}\n", have.text.replacen('\n', &format!("{}\n", by(hints)), 1).trim_end())
    }

    /// A fact under what its line supposes. The claim's own variables are in scope already.
    fn formula(&self, line: LineId, fact: Term) -> Formula {
        let named = |fact: Term| fact.substitute(&self.argument.names);
        let supposed = self.argument.lines[line].supposing.iter().map(|fact| named(as_condition(*fact)));
        let mut formula = Formula::new(supposed.collect(), named(fact));
        formula.variables.retain(|name| !self.goal.variables.contains(name));
        formula
    }

    fn finer_steps(&self) -> Vec<Finer> {
        let mut finer = Vec::new();
        for (at, line) in self.argument.lines.iter().enumerate() {
            match &line.reason {
                Reason::Supposed => continue,
                Reason::Cited(_, values) if values.iter().all(|(name, value)| Term::from(*name) == *value) => continue,
                _ => {}
            }
            let by_induction = matches!(&line.reason, Reason::Axiom(axiom, _) if axiom.schema == Schema::Induction);
            let have = |label, text| Finer {
                line: label,
                text,
                lines: line.reason.lines(),
                lemmas: line.reason.entries().to_vec(),
                by_induction,
            };
            if let Some((low, middle, high)) = self.through_the_slack(at) {
                let high = high.substitute(&self.argument.names);
                finer.push(have(None, format!("{}\n    =  {high}\n", self.formula(at, low.at_most(middle)))));
            }
            if at + 1 < self.argument.lines.len() {
                finer.push(have(Some(at), format!("{}\n", self.formula(at, line.fact))));
            }
        }
        finer
    }

    /// For `low <= high`: the lower side plus each weighted part of the slack, which equals the upper side.
    fn through_the_slack(&self, at: LineId) -> Option<(Term, Term, Term)> {
        let lines = &self.argument.lines;
        let Reason::Combined(combination) = &lines[at].reason else { return None };
        let (low, high) = match lines[at].fact.view() {
            (Op::Relation(Relation::LessEqual | Relation::Less), &[low, high])
            | (Op::Relation(Relation::GreaterEqual | Relation::Greater), &[high, low]) => (low, high),
            _ => return None,
        };
        let mut slack = Vec::new();
        for (weight, line) in &combination.parts {
            let (difference, relation) = lines[*line].fact.as_difference()?;
            slack.extend((relation != Relation::Equal).then(|| weighted(*weight, difference)));
        }
        slack.extend(&combination.remainder);
        let start = if *low.op() == Op::Add { low.args() } else { std::slice::from_ref(&low) };
        let middle = Term::total(Sort::Real, &[start, &slack].concat());
        (!slack.is_empty() && middle.is(Sort::Real)).then_some((low, middle, high))
    }
}
