//! Small changes that make a refuted step true. The kernel has proved each before it is offered.
//!
//! Changes are proposed on terms, smallest first, and most are discarded by counterexamples that are already known.
//! One that is proved is then spelt as an edit of the source, which is read again to confirm that it says the same.

mod change;
mod coefficients;
mod conditions;
mod effects;
mod hunt;
mod names;
mod placing;
mod rewrites;
mod sharper;
mod spelling;
mod trial;
mod variants;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::context::Context;
use super::{Cache, Checked, CheckedStep, Request, guarded};
use crate::elaborate::{EntryId, Options, Theory};
use crate::kernel::Proved;
use crate::source::Span;
use crate::term::{Formula, Map, Set};
pub use change::Kind;
pub(super) use sharper::sharper;
pub use spelling::{edited, read_edited};
pub(super) use trial::Facts;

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
    /// The few smallest of different kinds and the best constant, with long searches if the quick ones find none.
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

    /// The repairs of these steps in order, and for each step the smallest first. Only refuted steps have any, and of
    /// those only the ones that neither their root cause's repair nor the same repair of an earlier step clears.
    pub fn repairs(&self, steps: &[&CheckedStep], reach: Reach) -> Vec<Repair> {
        let of_each = |steps: Vec<&CheckedStep>| -> Map<EntryId, Vec<Repair>> {
            let of_step = |step| guarded(|| hunt::repairs(self, step, reach)).unwrap_or_default();
            steps.into_par_iter().with_max_len(1).map(|step| (step.id, of_step(step))).collect()
        };
        let asked: Set<EntryId> = steps.iter().map(|step| step.id).collect();
        let (mut heirs, roots): (Vec<_>, _) =
            steps.iter().copied().partition(|step| step.inherits.iter().any(|root| asked.contains(root)));
        let mut found = of_each(roots);
        let cleared: Set<EntryId> =
            found.values().flat_map(|all| all.first()).flat_map(|first| first.clears.clone()).collect();
        heirs.retain(|step| !cleared.contains(&step.id));
        found.extend(of_each(heirs));
        let mut listed: Vec<Repair> = Vec::new();
        for own in steps.iter().filter_map(|step| found.remove(&step.id)).filter(|own| !own.is_empty()) {
            let covers = |other: &Repair| {
                let mut mended = own[0].clears.iter().chain([&own[0].step]);
                other.title == own[0].title && mended.all(|id| *id == other.step || other.clears.contains(id))
            };
            if !listed.iter().any(covers) {
                listed.extend(own);
            }
        }
        listed
    }
}
