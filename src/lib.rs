//! A checker for convergence proofs of optimization algorithms.

pub mod algebra;
pub mod check;
pub mod cli;
pub mod elaborate;
pub mod kernel;
pub mod lsp;
pub mod numeric;
pub mod report;
pub mod search;
pub mod source;
pub mod syntax;
pub mod term;
