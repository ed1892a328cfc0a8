//! The facts that are taken without proof. `docs/trust.md` justifies each.

mod classes;
mod numbers;

pub use classes::{at_points, consequences, lower_curvature, upper_curvature};
pub use numbers::{choices, negation};

use super::obligations;
use crate::term::Term;

/// A schema at particular terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axiom {
    pub schema: Schema,
    pub terms: Vec<Term>,
}

/// What an axiom needs, and what it then says.
pub type Statement = (Vec<Term>, Term);

/// Each variant's comment lists its terms. Its statement is in `numbers` or `classes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Schema {
    /// A relation between numbers, and a goal that follows from it and from its negation.
    Cases,
    /// Any goal.
    Absurd,
    /// A fact about every natural number.
    Induction,
    /// Two numbers.
    Antisymmetry,
    /// A term that is nonnegative or positive by its shape.
    Nonnegative,
    /// A positive whole number.
    AtLeastOne,
    /// No terms.
    UnitVector,
    /// Two vectors at distance zero.
    ZeroDistance,
    /// Two vectors.
    CauchySchwarz,
    /// Two vectors.
    Triangle,
    /// A `min`, `max` or `abs`, and one of the two values that it chooses from.
    ChoiceBound,
    /// The same.
    ChoiceMade,
    /// A number.
    CeilAbove,
    /// A number.
    CeilBelow,
    /// Two numbers.
    ExpTangent,
    /// A number, and the odd degree of its series.
    ExpTaylor,
    /// Two numbers.
    ExpOfSum,
    /// Two numbers.
    LogTangent,
    /// Two numbers.
    LogOfProduct,
    /// Base, exponent.
    PowerAsExp,
    /// Base, exponent.
    PowerNonnegative,
    /// Base, exponent.
    PowerPositive,
    /// Smaller base, larger base, exponent.
    PowerMonotone,
    /// Base, two exponents.
    PowerOfSum,
    /// Two bases, exponent.
    PowerOfProduct,
    /// A sum or product over an empty range.
    EmptyRange,
    /// A fold, and the last index of its first part.
    SplitRange,
    /// A `min_` or `max_`, and an index in its range.
    ExtremeBound,
    /// A `min_` or `max_`, and a goal that follows at whichever index attains it.
    ExtremeAttained,
    /// An expectation, then the indexes of a later step.
    Tower,
    /// A class, minimizer, subgradient or membership fact, then the values at which to use its definition.
    Meaning,
    /// Such a fact, to be shown from its definition.
    Introduction,
    /// Such a fact, and one that it includes.
    Consequence,
    /// A function and a constant that bounds its curvature on both sides.
    TwoSided,
    /// A defined function.
    Differentiable,
    /// A defined function.
    GradientFormula,
    /// A convexity fact, a subgradient, its point, and another point.
    Support,
    /// A lower and an upper bound on one function's curvature, and two points.
    Interpolation,
    /// A convex function and a point.
    GradientIsSubgradient,
    /// A convex function and a point.
    SubgradientExists,
    /// A subgradient fact.
    SubgradientIsGradient,
    /// A Lipschitz fact and a point, then a subgradient there unless the gradient is meant.
    ShortGradient,
    /// A `prox`.
    ProxOptimality,
    /// A `proj`.
    ProjectionInside,
    /// A `proj`, and a point of its set.
    ProjectionAngle,
    /// A minimizer fact; over a set, then a point of the set.
    Stationary,
    /// A minimizer fact, the function's differentiable part, and a convexity fact of its other part;
    /// over a set, then a point of the set.
    CompositeOptimality,
}

impl Schema {
    pub fn at(self, terms: &[Term]) -> Axiom {
        Axiom { schema: self, terms: terms.to_vec() }
    }
}

impl Axiom {
    /// `None` if the terms do not fit the schema.
    pub fn statement(&self) -> Option<Statement> {
        numbers::statement(self.schema, &self.terms).or_else(|| classes::statement(self.schema, &self.terms))
    }

    /// What must hold, beside the statement's needs, for its conclusion to be defined.
    pub(super) fn obligations(&self, conclusion: Term) -> Vec<Term> {
        match self.schema {
            Schema::Cases | Schema::ExtremeAttained => obligations(self.terms[0]),
            // The needs of these include all that is wanted.
            Schema::Absurd
            | Schema::Induction
            | Schema::Introduction
            | Schema::Differentiable
            | Schema::GradientFormula => Vec::new(),
            _ => obligations(conclusion),
        }
    }
}
