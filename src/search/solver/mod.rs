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

pub use conic::{solve, solve_within};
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

/// An optimal point and its multipliers, which are laid out like the constraints.
///
/// The cost of an unknown is the sum, over the constraints, of multiplier times the unknown's coefficient.
/// For a matrix that product is the trace inner product, in which an entry off the diagonal counts twice.
#[derive(Clone, Debug)]
pub struct Solution {
    pub values: Vec<f64>,
    pub objective: f64,
    /// False if the solver met only a looser tolerance, of about 1e-4, than it was asked for.
    pub accurate: bool,
    pub zero_duals: Vec<f64>,
    pub nonnegative_duals: Vec<f64>,
    pub semidefinite_duals: Vec<Vec<Vec<f64>>>,
}

/// Why there is no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Infeasible,
    Unbounded,
    /// The solver could not decide, or the data were not finite.
    Stalled,
}
