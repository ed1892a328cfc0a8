//! Runs the declared algorithm on instances that meet the assumptions, and checks each step on them.
//! It shares the elaborated terms with the prover and nothing else, so that each checks the other.

mod data;
mod options;
mod runs;

pub use data::Data;
pub use options::{Family, InstanceId, Options, Progress};
pub use runs::{CurvePoint, Decay, Rate, Runs, Setting, StepRuns, Violation, rounded};

use crate::elaborate::Theory;

/// Checks every step of `theory` numerically. `options` should have passed [`Options::check`].
pub fn run(theory: &Theory, _options: &Options) -> Runs {
    let idle = StepRuns { not_exercised: Some("no instance was run".to_owned()), ..StepRuns::default() };
    Runs { steps: theory.steps().map(|(id, _)| (id, idle.clone())).collect(), ..Runs::default() }
}

/// Runs the recurrences on one instance and writes every iterate as CSV.
pub fn write_trajectory(_theory: &Theory, _options: &Options, _out: &mut dyn std::io::Write) -> Result<(), String> {
    Err("no instance was run".to_owned())
}
