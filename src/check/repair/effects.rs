//! Turns a proved change into edits, and finds what they do to the rest of the file.

use std::sync::Arc;

use super::change::{Change, Kind};
use super::trial::{Facts, Trial, is_zero};
use super::{Edit, Repair, Repairer, placing, read_edited, spelling};
use crate::check::context::Context;
use crate::check::{CheckedStep, Verdict};
use crate::elaborate::{EntryId, Theory};
use crate::kernel::Proved;
use crate::search::Effort;
use crate::source::{Diagnostic, Severity};
use crate::term::{Formula, Map, Op, Term};

/// The file after some edits.
struct Revised {
    theory: Theory,
    /// Where each step has gone.
    ids: Map<EntryId, EntryId>,
}

impl Revised {
    fn formula(&self, old: EntryId) -> Option<&Formula> {
        crate::check::scope::step_at(&self.theory, self.ids[&old]).map(|step| &step.formula)
    }
}

fn complaints(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Note).count()
}

fn says_the_same(read: Term, meant: Term) -> bool {
    let same_sides = || read.args().iter().zip(meant.args()).all(|(read, meant)| is_zero(*read - *meant));
    read == meant || read.op() == meant.op() && matches!(read.op(), Op::Relation(_)) && same_sides()
}

impl Repairer<'_> {
    /// `None` if the change would spoil the link before the step.
    pub(super) fn realize(&self, step: &CheckedStep, change: &Change, proved: Arc<Proved>) -> Option<Repair> {
        let stated = &self.context.step(step.id).formula;
        let mut repair = Repair {
            step: step.id,
            title: change.title(stated.fact),
            kinds: change.kinds.clone(),
            goal: change.goal(stated),
            proved,
            edits: Vec::new(),
            clears: Vec::new(),
            unsettles: Vec::new(),
        };
        let Some(rewrite) = self.spelt(step.id, change) else { return Some(repair) };
        let spellings = self.with_premise(step.id, change, rewrite);
        let confirm = |edits: Vec<Edit>| Some((self.effects(step.id, change, &self.revise(&edits)?)?, edits));
        if let Some(((clears, unsettles), edits)) = spellings.into_iter().find_map(confirm) {
            repair = Repair { edits, clears, unsettles, ..repair };
            repair.edits.sort_by_key(|(span, _)| *span);
        }
        repair.unsettles.iter().all(|other| *other > step.id).then_some(repair)
    }

    /// The first edits that read back as the changed fact. Of several signs that would do, that is the one in the title.
    fn spelt(&self, id: EntryId, change: &Change) -> Option<Vec<Edit>> {
        if change.fact == self.context.step(id).formula.fact {
            return Some(Vec::new());
        }
        let read = |edits: Vec<Edit>| Some((self.revise(&edits)?.formula(id)?.fact, edits));
        let ways = spelling::of_fact(&self.checked.theory, id, change).into_iter().filter_map(read);
        let mut ways = ways.filter(|(read, _)| says_the_same(*read, change.fact));
        let first = ways.next()?;
        let may_be_another = first.0 != change.fact && change.kinds.contains(&Kind::Sign);
        let exact = may_be_another.then(|| ways.find(|(read, edits)| *read == change.fact && edits[0].1.len() <= 1));
        Some(exact.flatten().unwrap_or(first).1)
    }

    /// A condition stays with its claim, unless other steps inherit the lack of it.
    fn with_premise(&self, id: EntryId, change: &Change, rewrite: Vec<Edit>) -> Vec<Vec<Edit>> {
        let Some(fact) = change.premise() else { return vec![rewrite] };
        let is_root = self.checked.steps.iter().any(|other| other.inherits.contains(&id));
        let has_variables = !Formula::new(Vec::new(), fact).variables.is_empty();
        let ways: &[bool] = match (change.condition.is_some(), has_variables) {
            (true, true) => &[true],
            (false, _) => &[false],
            _ if is_root || self.context.step(id).is_have => &[false, true],
            _ => &[true, false],
        };
        let places =
            ways.iter().flat_map(|as_condition| placing::of_premise(&self.checked.theory, id, fact, *as_condition));
        places.map(|place| [vec![place], rewrite.clone()].concat()).collect()
    }

    fn revise(&self, edits: &[Edit]) -> Option<Revised> {
        let old = &self.checked.theory;
        let theory = read_edited(old, edits, self.options)?;
        let ids = old.steps().zip(theory.steps()).map(|((old, _), (new, _))| (old, new)).collect();
        let is_intact = old.steps().count() == theory.steps().count()
            && complaints(&theory.diagnostics) <= complaints(&old.diagnostics);
        is_intact.then_some(Revised { theory, ids })
    }

    /// The steps that the edited file clears and unsettles; `None` unless it proves the repaired step and adds no
    /// contradiction.
    fn effects(&self, id: EntryId, change: &Change, revised: &Revised) -> Option<(Vec<EntryId>, Vec<EntryId>)> {
        let context = Context::new(&revised.theory, &self.request);
        let gained = |old: EntryId| {
            let premises =
                |context: &Context, id| context.assumptions(id).len() + context.step(id).formula.conditions.len();
            premises(&context, revised.ids[&old]) > premises(&self.context, old)
        };
        if change.premise().is_some() {
            let contradictions = |context: &Context| complaints(&context.survey().diagnostics);
            (gained(id) && contradictions(&context) <= contradictions(&self.context)).then_some(())?;
        }
        let mut steps: Vec<&CheckedStep> =
            self.checked.steps.iter().filter(|step| revised.ids.contains_key(&step.id)).collect();
        steps.sort_by_key(|step| step.id);
        let (mut facts, mut clears, mut unsettles) = (Facts::default(), Vec::new(), Vec::new());
        for step in steps {
            let (new, goal) = (revised.ids[&step.id], revised.formula(step.id)?);
            let is_edited = goal.fact != self.context.step(step.id).formula.fact;
            let proved = match &step.verdict {
                Verdict::Proved(proved) if !is_edited => {
                    facts.add(new, proved.clone(), self.facts.serves(step.id)?.clone());
                    continue;
                }
                _ if !(step.id == id || is_edited || step.inherits.contains(&id) || gained(step.id)) => continue,
                verdict => {
                    let mut trial = Trial::new(&context, &facts, new);
                    if let Verdict::Refuted(example) = verdict {
                        trial.remember(example.refuted.witness().clone());
                    }
                    let must_hold = step.id == id || verdict.is_proved();
                    let efforts = [Effort::Quick].into_iter().chain(must_hold.then_some(Effort::Full));
                    let is_open = step.id == id || !context.cancelled() && !trial.is_refuted(goal, None);
                    efforts.filter(|_| is_open).find_map(|effort| trial.prove(goal, None, effort))
                }
            };
            match proved {
                Some(proved) => {
                    clears.extend((step.id != id && !step.verdict.is_proved()).then_some(step.id));
                    facts.add(new, proved, goal.clone());
                }
                None if step.id == id => return None,
                None => unsettles.extend(step.verdict.is_proved().then_some(step.id)),
            }
        }
        Some((clears, unsettles))
    }
}
