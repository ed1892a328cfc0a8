//! What a check found.

use std::sync::Arc;

use crate::elaborate::{EntryId, Theory};
use crate::kernel::witness::Refuted;
use crate::kernel::{Proof, Proved};
use crate::numeric::{Runs, StepRuns};
use crate::source::{Diagnostic, Severity};
use crate::term::{Formula, Symbol, Term};

/// A file with a verdict on each of its steps.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The file as it was understood.
    pub theory: Theory,
    /// In source order.
    pub steps: Vec<CheckedStep>,
    /// Everything that is not a verdict, the errors from reading included, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The numeric runs, if they were asked for.
    pub runs: Option<Runs>,
}

/// One link of a chain in a claim, or one other fact in it.
#[derive(Clone, Debug)]
pub struct CheckedStep {
    /// Its position among the theory's entries.
    pub id: EntryId,
    pub verdict: Verdict,
    /// The assumptions and earlier steps that its proof cites.
    pub uses: Vec<EntryId>,
    /// For a step that is not proved: the other such steps that would make it true.
    pub inherits: Vec<EntryId>,
    /// For a proved step with holes: what went into them.
    pub filled: Option<Arc<Filled>>,
}

impl CheckedStep {
    /// The value that was proved for each hole.
    pub fn holes(&self) -> &[(Symbol, Term)] {
        self.filled.as_ref().map_or(&[], |filled| &filled.values)
    }
}

/// The best values that were found for the holes of a step.
#[derive(Clone, Debug)]
pub struct Filled {
    pub values: Vec<(Symbol, Term)>,
    /// The step with those values.
    pub goal: Formula,
    /// Whether the values are shown to be the best, and whatever else their reader should know.
    pub remarks: Vec<String>,
    /// An instance on which a stronger value fails.
    pub worst: Option<String>,
    /// Whether that instance attains the bound.
    pub tight: bool,
}

/// Only the kernel can make the values inside `Proved` and `Refuted`.
#[derive(Clone, Debug)]
pub enum Verdict {
    Proved(Arc<Proved>),
    Refuted(Arc<Counterexample>),
    Unknown(Unknown),
}

/// A refutation, with what a person needs to check it by hand.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub refuted: Refuted,
    /// Such as `f(x) = x, L = 1, eta = 1/4, x_0 = 1, k = 0`.
    pub description: String,
    /// A condition on the parameters under which the step fails, such as `eta < 1/L`.
    pub condition: Option<Term>,
}

/// Why a step is neither proved nor refuted.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Unknown {
    /// What the search tried, and why it stopped.
    Stopped(String),
    /// Why the formula is outside the language.
    NotUnderstood(String),
    /// The assumption that completes a contradiction above the step.
    Contradiction(EntryId),
    /// The check was hasty or cancelled, and did not finish this step.
    Pending,
}

/// The outcome for a file. Over several files the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Status {
    /// Every step is proved; for runs, every step was exercised and held.
    Passed,
    /// Some steps are unknown, or were never exercised.
    Undecided,
    /// A step is refuted, or was violated.
    Failed,
    /// The file has an error, or no claim.
    BadInput,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::BadInput => 2,
            Status::Undecided => 3,
        }
    }

    pub(super) fn of(diagnostics: &[Diagnostic], steps: impl Iterator<Item = Status>) -> Status {
        let bad_input = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        steps.chain(bad_input.then_some(Status::BadInput)).max().unwrap_or(Status::BadInput)
    }
}

impl Verdict {
    /// `proved`, `refuted` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Proved(_) => "proved",
            Verdict::Refuted(_) => "refuted",
            Verdict::Unknown(_) => "unknown",
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Verdict::Proved(_) => Status::Passed,
            Verdict::Refuted(_) => Status::Failed,
            Verdict::Unknown(_) => Status::Undecided,
        }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Verdict::Unknown(Unknown::Pending))
    }

    pub fn proof(&self) -> Option<&Proof> {
        if let Verdict::Proved(proved) = self { Some(proved.proof()) } else { None }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self, Verdict::Refuted(_))
    }

    pub fn is_proved(&self) -> bool {
        matches!(self, Verdict::Proved(_))
    }
}

impl Checked {
    pub fn status(&self) -> Status {
        Status::of(&self.diagnostics, self.steps.iter().map(|step| step.verdict.status()))
    }

    /// The step at a position among the theory's entries.
    pub fn step(&self, id: EntryId) -> Option<&CheckedStep> {
        let span = |id: EntryId| self.theory.entries[id].span;
        let from = self.steps.partition_point(|step| span(step.id) < span(id));
        self.steps[from..].iter().take_while(|step| span(step.id) == span(id)).find(|step| step.id == id)
    }

    /// What the numeric runs found for a step.
    pub fn runs_of(&self, id: EntryId) -> Option<&StepRuns> {
        self.runs.as_ref()?.steps.get(&id)
    }
}
