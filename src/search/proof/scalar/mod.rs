//! Signs of rational functions of the parameters, on the region that the facts allow them.

mod division;
mod expansions;
mod region;
mod relations;
mod roots;
mod samples;
mod signs;

pub use region::Region;
pub use relations::reduce_by_squares;
pub use roots::Roots;
pub use samples::Sample;

use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Sign, render_poly};
use crate::term::{Relation, Term};

/// A fact in normal form: how `form` compares with zero, and a sign with that value.
#[derive(Clone, Debug)]
pub struct Row {
    pub form: Form,
    pub relation: Relation,
    pub sign: Sign,
}

/// A sign that is known to be nonnegative, and perhaps positive.
#[derive(Clone, Debug)]
pub struct Signed {
    pub sign: Sign,
    pub strict: bool,
}

impl Signed {
    /// The number must not be negative.
    pub fn constant(value: Rat) -> Signed {
        Signed { strict: value.is_positive(), sign: Sign::Term(value.into()) }
    }

    pub fn square(poly: &Poly<Term>) -> Signed {
        Signed { sign: Sign::Square(Box::new(Sign::Term(render_poly(poly)))), strict: false }
    }

    pub fn sum(parts: Vec<Signed>) -> Signed {
        Signed {
            strict: parts.iter().any(|part| part.strict),
            sign: Sign::Sum(parts.into_iter().map(|part| part.sign).collect()),
        }
    }

    pub fn product(parts: Vec<Signed>) -> Signed {
        Signed {
            strict: parts.iter().all(|part| part.strict),
            sign: Sign::Product(parts.into_iter().map(|part| part.sign).collect()),
        }
    }

    /// The sign must be strict.
    pub fn inverse(self) -> Signed {
        Signed { sign: Sign::Inverse(Box::new(self.sign)), strict: true }
    }

    pub fn pow(&self, exponent: u32) -> Signed {
        Signed::product(vec![self.clone(); exponent as usize])
    }
}

/// `value * sign`, of whatever sign.
pub fn scaled(value: Rat, sign: Sign) -> Sign {
    if value.is_one() { sign } else { Sign::Product(vec![Sign::Term(value.into()), sign]) }
}
