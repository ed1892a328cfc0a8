//! The best constant of a quadratic inequality between numbers and vectors, with an exact certificate.
//!
//! The goal, less a nonnegative combination of the facts, must be a sum of squares. That is one matrix inequality
//! in the multipliers. Floats locate its optimal face, and exact arithmetic then picks a point on it.

mod face;
mod feasible;
mod instance;
mod optimum;
mod sparse;
mod squares;
mod vanishing;

pub use optimum::{Estimate, Instance, Solver};
pub use sparse::{Echelon, Sparse};
pub use vanishing::rational_entries;

use super::limits::{COEFFICIENTS, FACTS, VECTORS};
use crate::algebra::Rat;

/// What a form is linear in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Slot {
    One,
    Scalar(usize),
    /// Two vectors, the later one first.
    Inner(usize, usize),
}

impl Slot {
    pub fn inner(a: usize, b: usize) -> Slot {
        Slot::Inner(a.max(b), a.min(b))
    }
}

pub type Quadratic = Sparse<Slot>;
pub type Vector = Sparse<usize>;

/// A form that is nonnegative, or zero.
#[derive(Clone, Debug)]
pub struct Fact {
    pub form: Quadratic,
    pub is_equation: bool,
}

impl Fact {
    /// How many it has, where a long one counts as several.
    pub fn coefficients(&self) -> usize {
        self.form.terms().iter().map(|(_, value)| 1 + value.bits() as usize / 256).sum()
    }
}

/// `goal + Σ value · hole ≥ 0` is to follow from the facts.
///
/// Where numbers or vectors can be shifted together without effect, the earliest of them is taken as zero, so
/// those that the others converge to should come first. So should the facts that mention them.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub vectors: usize,
    pub goal: Quadratic,
    pub holes: Vec<Quadratic>,
    pub facts: Vec<Fact>,
}

impl Problem {
    pub fn coefficients(&self) -> usize {
        self.facts.iter().map(Fact::coefficients).sum()
    }

    /// Adds another problem in the same holes, so that their values must suit both. `None` past a limit.
    pub fn join(&mut self, other: &Problem) -> Option<()> {
        VECTORS.check(self.vectors + other.vectors).ok()?;
        FACTS.check(self.facts.len() + other.facts.len()).ok()?;
        COEFFICIENTS.check(self.coefficients() + other.coefficients()).ok()?;
        let forms = [&self.goal].into_iter().chain(&self.holes).chain(self.facts.iter().map(|fact| &fact.form));
        let scalar = |slot| if let Slot::Scalar(at) = slot { at + 1 } else { 0 };
        let (scalars, vectors) = (forms.flat_map(Sparse::keys).map(scalar).max().unwrap_or(0), self.vectors);
        self.vectors += other.vectors + 1;
        // The other's constant must be nonnegative on its own, as the square of one more vector is.
        let moved = |slot: Slot| match slot {
            Slot::One => Slot::Inner(vectors + other.vectors, vectors + other.vectors),
            Slot::Scalar(at) => Slot::Scalar(at + scalars),
            Slot::Inner(a, b) => Slot::Inner(a + vectors, b + vectors),
        };
        let shifted =
            |form: &Quadratic| form.terms().iter().map(|(slot, value)| (moved(*slot), value.clone())).collect();
        self.holes.resize(other.holes.len(), Quadratic::default());
        for (own, added) in
            [&mut self.goal].into_iter().chain(&mut self.holes).zip([&other.goal].into_iter().chain(&other.holes))
        {
            *own = own.plus(Rat::ONE, &shifted(added));
        }
        self.facts
            .extend(other.facts.iter().map(|fact| Fact { form: shifted(&fact.form), is_equation: fact.is_equation }));
        Some(())
    }
}

/// `goal + Σ value · hole = Σ multiplier · fact + constant + Σ weight · ‖vector‖²`.
#[derive(Clone, Debug)]
pub struct Certificate {
    pub holes: Vec<Rat>,
    pub multipliers: Vec<Rat>,
    pub constant: Rat,
    pub squares: Vec<(Rat, Vector)>,
    /// Values of the vectors, on a line, at which all squares vanish: 1 for one vector, and the values of others.
    pub null: Vec<(usize, Vector)>,
}
