//! The ways in which a workspace gains equations and facts.

mod classes;
mod equations;
mod growth;
mod instances;
mod matching;
mod norms;
mod numbers;
mod optimality;
mod sums;

pub use classes::Sharpness;
pub use instances::Selection;
pub use norms::sides;
