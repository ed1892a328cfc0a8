//! The untrusted search for certificates, witnesses and best constants.

pub mod holes;
mod proof;
pub mod solver;
pub mod witness;

pub use proof::{Premise, Stop, Task};

use crate::kernel::{Proof, with_work};
use crate::term::Term;

/// The work of all the normal forms in one search, in the kernel's units.
const QUICK_FORMS: usize = 1_000_000;
const FULL_FORMS: usize = 6_000_000;

/// How long a search goes on. `Full` tries only what `Quick` did not.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effort {
    Quick,
    Full,
}

pub fn prove(task: &Task, effort: Effort) -> Result<Proof, Stop> {
    with_work(if effort == Effort::Quick { QUICK_FORMS } else { FULL_FORMS }, || proof::prove(task, effort))
}

/// A proof of falsehood from the premises and conditions.
pub fn contradiction(premises: &[Premise], conditions: &[Term]) -> Option<Proof> {
    with_work(QUICK_FORMS, || proof::contradiction(premises, conditions))
}
