//! Concrete functions, operators, sets and populations, with constants that hold by construction.

mod function;
mod landscape;
mod objective;
mod operator;
mod population;
mod profile;
mod regression;
mod set;

pub use function::Functions;
pub use landscape::{Blueprint, FunctionPlan, Goal, Landscape, OperatorPlan};
pub use objective::Objective;
pub use operator::OperatorLimits;
pub use population::Weights;
pub use regression::Regression;
pub use set::ConvexSet;

use crate::term::Class;

/// What is asked of a function, or known of it. An infinite bound is no bound.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Limits {
    /// The least curvature.
    pub lower: f64,
    /// The greatest curvature.
    pub upper: f64,
    /// The Lipschitz constant.
    pub slope: f64,
    pub differentiable: bool,
}

impl Limits {
    pub const NONE: Limits =
        Limits { lower: f64::NEG_INFINITY, upper: f64::INFINITY, slope: f64::INFINITY, differentiable: false };

    /// These limits, and those of a class.
    pub fn and(mut self, class: Class, constant: f64) -> Limits {
        self.differentiable |= class.implies_differentiable();
        match class {
            Class::Convex => self.lower = self.lower.max(0.0),
            Class::StronglyConvex => self.lower = self.lower.max(constant),
            Class::LowerSmooth | Class::Smooth => self.lower = self.lower.max(-constant),
            Class::Lipschitz => self.slope = self.slope.min(constant),
            _ => {}
        }
        if matches!(class, Class::Smooth | Class::UpperSmooth) {
            self.upper = self.upper.min(constant);
        }
        self
    }

    /// Whether a function with these limits meets `wanted`, up to rounding in curvatures as large as `scale`.
    pub fn meet(self, wanted: Limits, scale: f64) -> bool {
        const ROUNDING: f64 = 64.0 * f64::EPSILON;
        self.lower >= wanted.lower - ROUNDING * scale
            && self.upper <= wanted.upper + ROUNDING * scale
            && self.slope <= wanted.slope * (1.0 + ROUNDING)
            && (self.differentiable || !wanted.differentiable)
    }
}
