//! The ways in which a workspace gains equations and facts.

mod classes;
mod equations;
mod growth;
mod instances;
mod matching;
mod norms;
mod numbers;
mod optimality;
mod relevance;
mod sums;

pub use classes::Sharpness;
pub use norms::{is_norm_or_extreme, sides};
pub use relevance::Selection;
