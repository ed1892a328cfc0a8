//! The driver: decides what each step may lean on, runs the searches, and has the kernel settle the verdicts.

mod causes;
mod consistency;
mod context;
mod memo;
mod outcome;
pub mod pending;
mod rounds;
mod runs;
mod scope;
mod searches;
mod settle;

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

pub use outcome::{Checked, CheckedStep, Counterexample, Status, Unknown, Verdict};
pub use runs::{Ran, run};
pub use searches::{Cache, panic_is_caught};

use crate::elaborate::{Item, Theory};
use crate::numeric;
use crate::source::{Diagnostic, Severity, Span};
use context::Context;

/// Terms and proofs are walked recursively. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on the threads that checks use: one for each core, with deep stacks.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static WORKERS: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    match &*WORKERS {
        Some(workers) => workers.install(work),
        None => work(),
    }
}

/// Gives every step a verdict, and with `runs` also tries it numerically.
pub fn check(theory: Theory, runs: Option<&numeric::Options>) -> Checked {
    recheck(theory, runs, &Cache::default(), &AtomicBool::new(false))
}

/// As [`check`], reusing the searches in `cache`. Once `cancel` is set, the remaining steps end as unknown.
pub fn recheck(theory: Theory, runs: Option<&numeric::Options>, cache: &Cache, cancel: &AtomicBool) -> Checked {
    let verdicts = || {
        let context = Context::new(&theory, cache, cancel);
        let (states, survey) = rayon::join(|| context.search_all(), || context.survey());
        let steps = context.settle(&states, &survey);
        context.remember(&steps);
        let diagnostics = [context.broken_proofs(&steps), survey.diagnostics].concat();
        (steps, diagnostics)
    };
    let runs = || runs.map(|options| runs::run_guarded(&theory, options));
    let ((mut steps, mut diagnostics), runs) = on_workers(|| rayon::join(verdicts, runs));
    diagnostics.extend(reading_diagnostics(&theory));
    diagnostics.extend(runs.iter().flat_map(|runs| runs::disagreements(&theory, &steps, runs)));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    steps.sort_by_key(|step| theory.entries[step.id].span);
    Checked { theory, steps, diagnostics, runs }
}

fn reading_diagnostics(theory: &Theory) -> Vec<Diagnostic> {
    let mut diagnostics = theory.diagnostics.clone();
    let has_claim = theory.entries.iter().any(|entry| matches!(entry.item, Item::Step(_) | Item::Unchecked { .. }));
    if !has_claim && diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        let help = "state a claim with `lemma` or `theorem`; in a document, each displayed formula is one";
        diagnostics.push(Diagnostic::error(Span::default(), "this file has no claim to check").with_help(help));
    }
    diagnostics
}
