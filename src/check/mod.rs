//! The driver: decides what each step may lean on, runs the searches, and has the kernel settle the verdicts.

pub mod advice;
mod causes;
mod consistency;
mod context;
pub mod explain;
mod holes;
mod memo;
mod outcome;
pub mod repair;
mod rounds;
mod runs;
mod scope;
mod searches;
mod settings;
mod settle;
mod sweep;
mod workers;

use std::sync::atomic::AtomicBool;

pub use outcome::{Checked, CheckedStep, Counterexample, Filled, Status, Unknown, Verdict};
pub use runs::{Ran, run};
pub use searches::Cache;
pub use settings::with_settings;
pub use sweep::{Cell, Column, Sweep, sweep};
pub use workers::{bounded, guarded, on_workers, panic_is_caught};

use crate::elaborate::{Item, Theory};
use crate::numeric;
use crate::source::{Diagnostic, Severity, Span};
use context::Context;

/// How to check a file.
pub struct Request<'a> {
    /// The numeric runs to make beside the verdicts, if any.
    pub runs: Option<&'a numeric::Options>,
    /// The searches of earlier checks.
    pub cache: &'a Cache,
    /// Once this is set, the remaining steps stay pending.
    pub cancel: &'a AtomicBool,
    /// Whether a step that needs a long search stays pending, unless the cache has its result.
    pub hasty: bool,
    /// Told how far each solve for a hole has come, from 0 to 1.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Request<'a> {
    /// A full check with no numeric runs, which nothing cancels.
    pub fn new(cache: &'a Cache) -> Request<'a> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Request { runs: None, cache, cancel: &NEVER, hasty: false, progress: &|_| () }
    }
}

/// Gives every step a verdict, and with `runs` also tries it numerically.
pub fn check(theory: Theory, runs: Option<&numeric::Options>) -> Checked {
    recheck(theory, &Request { runs, ..Request::new(&Cache::default()) })
}

/// As [`check`], for a file that is checked again and again as it changes.
pub fn recheck(theory: Theory, request: &Request) -> Checked {
    let verdicts = || {
        let context = Context::new(&theory, request);
        let (states, survey) = rayon::join(|| context.search_all(), || context.survey());
        let steps = context.settle(&states, &survey);
        context.remember(&steps);
        let diagnostics = [context.broken_proofs(&steps), survey.diagnostics].concat();
        (steps, diagnostics)
    };
    let runs = || request.runs.map(|options| runs::run_guarded(&theory, options));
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
