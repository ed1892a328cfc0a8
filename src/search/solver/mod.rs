//! The float solver for linear and semidefinite programs. Its answers only propose; nothing trusts them.

#[cfg(feature = "builtin-blas")]
#[allow(unsafe_code)]
mod blas;
mod conic;
pub mod dense;
pub mod interior;
mod real;
mod rounding;
mod scaling;

pub use conic::solve;
pub use real::{Real, Wide};
pub use rounding::{dyadic, exact, recognize, simplest_between, simplest_rational};

/// `constant + Σ coefficient · unknown`. An unknown may appear more than once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affine {
    pub constant: f64,
    pub terms: Vec<(usize, f64)>,
}

impl Affine {
    pub fn constant(constant: f64) -> Affine {
        Affine { constant, terms: Vec::new() }
    }

    pub fn unknown(unknown: usize) -> Affine {
        Affine { constant: 0.0, terms: vec![(unknown, 1.0)] }
    }

    pub fn at(&self, values: &[f64]) -> f64 {
        self.terms.iter().fold(self.constant, |sum, &(unknown, coefficient)| sum + coefficient * values[unknown])
    }
}

/// Minimizes a linear function of free unknowns under conic constraints.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub unknowns: usize,
    /// The cost of each unknown; missing ones cost nothing.
    pub minimize: Vec<f64>,
    pub zero: Vec<Affine>,
    pub nonnegative: Vec<Affine>,
    /// Each matrix as its lower triangle: row `r` has `r + 1` entries.
    pub semidefinite: Vec<Vec<Vec<Affine>>>,
}

/// Why there is no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Infeasible,
    Unbounded,
    /// The solver could not decide, or the data were not finite.
    Stalled,
}
