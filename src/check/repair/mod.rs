//! Small changes that make a refuted step true. The kernel has proved each before it is offered.
//!
//! Changes are proposed on terms, smallest first, and most are discarded by counterexamples that are already known.
//! One that is proved is then spelt as an edit of the source, which is read again to confirm that it says the same.

mod change;
mod conditions;
mod effects;
mod placing;
mod rewrites;
mod sharper;
mod spelling;
mod trial;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::context::Context;
use super::{Cache, Checked, CheckedStep, Request, Verdict, guarded};
use crate::elaborate::{EntryId, Options, Theory};
use crate::kernel::Proved;
use crate::source::Span;
use crate::term::Formula;
pub use change::Kind;
pub(super) use sharper::sharper;
pub use spelling::{edited, read_edited};
pub(super) use trial::Facts;
use trial::Trial;

/// The text to put in place of a span.
pub type Edit = (Span, String);

/// A change to one refuted step, with the proof that the step is then true.
#[derive(Clone, Debug)]
pub struct Repair {
    pub step: EntryId,
    /// Such as `holds if eta = 1/L`.
    pub title: String,
    pub kinds: Vec<Kind>,
    /// The step as repaired. An assumption that the repair adds is not among its conditions.
    pub goal: Formula,
    pub proved: Arc<Proved>,
    /// In source order. Empty if no edit was found that reads back as the repair, as inside a macro.
    pub edits: Vec<Edit>,
    /// The other failed steps that are proved once the edits are made.
    pub clears: Vec<EntryId>,
    /// The proved links that share an edited side, and are not proved afterwards.
    pub unsettles: Vec<EntryId>,
}

impl Repair {
    /// Whether it has edits, and none in a document that a proof file only points into.
    pub fn is_writable(&self, theory: &Theory) -> bool {
        let may_edit = |(span, _): &Edit| span.file == 0 || placing::format(theory).is_some();
        !self.edits.is_empty() && self.edits.iter().all(may_edit)
    }
}

/// How hard to look.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reach {
    /// The smallest repair, by quick searches.
    Smallest,
    /// The few smallest of different kinds, with long searches if the quick ones find none.
    Several,
}

/// Looks for repairs in a file that has been checked.
pub struct Repairer<'a> {
    checked: &'a Checked,
    /// How the file was read, so that edits of it are read in the same way.
    options: &'a Options,
    request: Request<'a>,
    context: Context<'a>,
    facts: Facts,
}

impl<'a> Repairer<'a> {
    /// Once `cancel` is set, the search ends with what it has.
    pub fn new(checked: &'a Checked, options: &'a Options, cache: &'a Cache, cancel: &'a AtomicBool) -> Repairer<'a> {
        let request = Request { cancel, ..Request::new(cache) };
        let context = Context::new(&checked.theory, &request);
        Repairer { checked, options, facts: Facts::of(checked), context, request }
    }

    /// The repairs of these steps in order, and for each step the smallest first. Only refuted steps have any.
    pub fn repairs(&self, steps: &[&CheckedStep], reach: Reach) -> Vec<Repair> {
        let of_step = |step: &&CheckedStep| guarded(|| self.of_step(step, reach)).unwrap_or_default();
        steps.par_iter().with_max_len(1).flat_map_iter(of_step).collect()
    }

    fn of_step(&self, step: &CheckedStep, reach: Reach) -> Vec<Repair> {
        let Verdict::Refuted(example) = &step.verdict else { return Vec::new() };
        let mut trial = Trial::new(&self.context, &self.facts, step.id);
        trial.remember(example.refuted.witness().clone());
        let goal = &self.context.step(step.id).formula;
        let added = conditions::propose(&self.context, step.id);
        let rewritten = rewrites::propose(&self.context, &self.facts, step.id);
        let pairs = change::pairs(&added, &rewritten);
        let mut changes = [added, rewritten, pairs].concat();
        changes.sort_by_key(|change| change.cost);

        let wanted = if reach == Reach::Smallest { 1 } else { 3 };
        let mut repairs: Vec<Repair> = Vec::new();
        for change in &changes {
            let is_needless = !repairs.is_empty() && change.cost >= change::LAST_RESORT;
            if repairs.len() == wanted || is_needless || trial.is_spent() {
                break;
            }
            if repairs.iter().all(|repair| repair.kinds.iter().all(|kind| !change.kinds.contains(kind))) {
                repairs.extend(trial.quickly(change).and_then(|proved| self.realize(step, change, proved)));
            }
        }
        // These follow at once from an earlier step, so they are tried even when the budget is spent.
        if repairs.is_empty() && trial.is_spent() && !self.context.cancelled() {
            let mut bounds = changes.iter().filter(|change| change.kinds == [Kind::Bound]);
            repairs.extend(bounds.find_map(|change| self.realize(step, change, trial.quickly(change)?)));
        }
        if repairs.is_empty() && reach == Reach::Several {
            let undecided = trial.take_undecided().into_iter();
            let mut slow = undecided.chain(rewrites::holes(goal).into_iter().filter_map(|open| trial.filled(&open)));
            repairs.extend(slow.find_map(|change| self.realize(step, &change, trial.thoroughly(&change)?)));
        }
        repairs
    }
}
