//! Runs the declared algorithm on instances that meet the assumptions, and checks each step on them.
//! It shares the elaborated terms with the prover and nothing else, so that each checks the other.
//!
//! Steps are grouped into a `scope`, whose assumptions become a `plan` and then a `program`. A `machine` is one
//! instance of that, with functions from `models`. A `trial` checks steps on it, and a `campaign` runs many trials.

mod admission;
mod ball;
mod campaign;
mod data;
mod dense;
mod genes;
mod machine;
mod models;
mod options;
mod plan;
mod program;
mod rate;
mod runs;
mod scope;
mod trajectory;
mod trial;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

pub use data::Data;
pub use options::{Family, InstanceId, Options, Progress};
pub use runs::{CurvePoint, Decay, Rate, Runs, Setting, StepRuns, Violation, rounded};
pub use trajectory::{iterates, write_trajectory};

use crate::elaborate::Theory;
use campaign::Campaign;
use scope::{Context, Scope};

/// The units of progress for one step.
const TICKS: u64 = 1000;

/// Checks every step of `theory` whose assumptions are all known. `options` should have passed [`Options::check`].
pub fn run(theory: &Theory, options: &Options) -> Runs {
    let (context, mut runs) = (Context::new(options), Runs::default());
    let mut steps: Vec<_> =
        theory.steps().filter(|(_, step)| step.refutable).map(|(id, step)| (id, &step.formula)).collect();
    let (done, total) = (AtomicU64::new(0), TICKS * steps.len() as u64);
    let report = |done: u64| options.progress.iter().for_each(|progress| progress(done.min(total), total));
    for fixes_indexes in [false, true] {
        let (scopes, refused) = Scope::group(theory, &steps, fixes_indexes);
        for (id, reason) in refused {
            runs.steps.entry(id).or_insert(StepRuns { not_exercised: Some(reason), ..StepRuns::default() });
        }
        let summarize = |scope: &Scope| {
            let advance = |share: f64| {
                let ticks = (share * (TICKS * scope.steps.len() as u64) as f64) as u64;
                report(done.fetch_add(ticks, Ordering::Relaxed) + ticks);
            };
            Campaign::new(&context, scope, &advance).run()
        };
        for (scope, summary) in scopes.iter().zip(scopes.par_iter().map(summarize).collect::<Vec<_>>()) {
            runs.instances += summary.instances;
            runs.families.extend(summary.families);
            for ((id, _), found) in scope.steps.iter().zip(summary.steps) {
                if !fixes_indexes || found.instances > 0 {
                    runs.steps.insert(*id, found);
                }
            }
        }
        // Where no index met a step's conditions by chance, the second round chooses one that does.
        steps.retain(|(id, formula)| {
            let has_index = formula.conditions.iter().any(|condition| plan::variables_of(*condition).next().is_some());
            has_index && runs.steps[id].instances == 0
        });
    }
    report(total);
    runs
}
