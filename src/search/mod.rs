//! The untrusted search for certificates, witnesses and best constants.

mod factored;
pub mod holes;
mod proof;
pub mod solver;
pub mod witness;

pub use factored::factored;
pub use proof::{Premise, Stop, Task, contradiction, prove};

/// How long a search goes on. `Full` tries only what `Quick` did not.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effort {
    Quick,
    Full,
}
