//! The numeric runs: on their own, and as a second opinion on the verdicts.

use super::outcome::{CheckedStep, Status};
use super::workers::guarded;
use crate::elaborate::{EntryId, Item, Theory};
use crate::numeric::{self, Runs, StepRuns};
use crate::source::Diagnostic;

/// A file whose steps were tried on numeric instances, without the prover.
#[derive(Clone, Debug)]
pub struct Ran {
    pub theory: Theory,
    /// Every step, in source order.
    pub steps: Vec<EntryId>,
    pub runs: Runs,
    pub diagnostics: Vec<Diagnostic>,
}

impl Ran {
    pub fn status(&self) -> Status {
        let status = |runs: &StepRuns| match (runs.violations, runs.instances) {
            (1.., _) => Status::Failed,
            (0, 0) => Status::Undecided,
            _ => Status::Passed,
        };
        Status::of(&self.diagnostics, self.runs.steps.values().map(status))
    }
}

/// Runs the declared algorithm and tries each step on it. `options` should have passed their own `check`.
pub fn run(theory: Theory, options: &numeric::Options) -> Ran {
    let runs = super::on_workers(|| run_guarded(&theory, options));
    let mut steps: Vec<EntryId> = runs.steps.keys().copied().collect();
    steps.sort_by_key(|id| theory.entries[*id].span);
    Ran { diagnostics: super::reading_diagnostics(&theory), theory, steps, runs }
}

/// The result has an entry for every step, those outside the language included.
pub(super) fn run_guarded(theory: &Theory, options: &numeric::Options) -> Runs {
    let result = guarded(|| numeric::run(theory, options));
    let fault = result.as_ref().err().cloned();
    let mut runs = result.unwrap_or_default();
    for (id, entry) in theory.entries.iter().enumerate() {
        let not_exercised = match &entry.item {
            Item::Unchecked { reason } => Some(reason.clone()),
            Item::Step(step) if !step.refutable => step.caveat.clone(),
            Item::Step(_) => fault.clone(),
            _ => continue,
        };
        runs.steps.entry(id).or_insert(StepRuns { not_exercised, ..StepRuns::default() });
    }
    runs
}

/// An error for each proved step that a run violated. One of the two halves of verify is then at fault.
pub(super) fn disagreements(theory: &Theory, steps: &[CheckedStep], runs: &Runs) -> Vec<Diagnostic> {
    let disagreement = |step: &CheckedStep| {
        let violation = runs.steps.get(&step.id)?.violation.as_ref()?;
        let message = "this is a bug in verify: the step was proved, yet a numeric run violates it";
        let help = format!(
            "please report it with this file; `verify run --replay {}` repeats the run ({})",
            violation.instance, violation.setting
        );
        Some(Diagnostic::error(theory.entries[step.id].span, message).with_help(help))
    };
    steps.iter().filter(|step| step.verdict.is_proved()).filter_map(disagreement).collect()
}
