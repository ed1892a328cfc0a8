//! Exact values: rationals, and quotients of polynomials in unknowns.

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use crate::algebra::{Poly, Rat, by_value};

/// A position in the table of [`super::reals::Reals`]. An unknown depends only on earlier ones.
pub type Unknown = usize;

/// One real number for each value of the unknowns.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Number {
    Exact(Rat),
    /// Top and bottom. The bottom is positive throughout the case being checked.
    Formal(Rc<[Poly<Unknown>; 2]>),
}

impl Number {
    pub const ZERO: Number = Number::Exact(Rat::ZERO);
    pub const ONE: Number = Number::Exact(Rat::ONE);

    /// `bottom` must be positive.
    pub(super) fn quotient(top: Poly<Unknown>, bottom: Poly<Unknown>) -> Number {
        let (top, bottom) = top.divide(&bottom).map_or((top, bottom), |whole| (whole, Poly::one()));
        match top.as_constant() {
            Some(value) if bottom.degree() == 0 => Number::Exact(value),
            _ => Number::Formal(Rc::new([top, bottom])),
        }
    }

    pub(super) fn parts(&self) -> Rc<[Poly<Unknown>; 2]> {
        match self {
            Number::Exact(value) => Rc::new([Poly::constant(value.clone()), Poly::one()]),
            Number::Formal(parts) => parts.clone(),
        }
    }

    pub(super) fn polynomial(&self) -> Option<Poly<Unknown>> {
        let [top, bottom] = &*self.parts();
        top.divide(bottom)
    }

    pub fn exact(&self) -> Option<&Rat> {
        if let Number::Exact(value) = self { Some(value) } else { None }
    }

    pub fn whole(&self) -> Option<i64> {
        self.exact()?.to_i64()
    }
}

impl From<Rat> for Number {
    fn from(value: Rat) -> Number {
        Number::Exact(value)
    }
}

impl From<&Rat> for Number {
    fn from(value: &Rat) -> Number {
        Number::Exact(value.clone())
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number::Exact(value.into())
    }
}

impl From<Poly<Unknown>> for Number {
    fn from(value: Poly<Unknown>) -> Number {
        value.as_constant().map_or_else(|| Number::Formal(Rc::new([value, Poly::one()])), Number::Exact)
    }
}

impl Add for &Number {
    type Output = Number;
    fn add(self, other: &Number) -> Number {
        match (self, other) {
            (Number::Exact(left), Number::Exact(right)) => Number::Exact(left + right),
            (Number::Formal(parts), Number::Exact(value)) | (Number::Exact(value), Number::Formal(parts)) => {
                Number::Formal(Rc::new([&parts[0] + parts[1].scale(value), parts[1].clone()]))
            }
            (Number::Formal(left), Number::Formal(right)) => {
                let ([a, b], [c, d]) = (&**left, &**right);
                match (d.divide(b), b.divide(d)) {
                    (Some(factor), _) => Number::quotient(a * factor + c, d.clone()),
                    (_, Some(factor)) => Number::quotient(c * factor + a, b.clone()),
                    _ => Number::quotient(a * d + c * b, b * d),
                }
            }
        }
    }
}

impl Mul for &Number {
    type Output = Number;
    fn mul(self, other: &Number) -> Number {
        match (self, other) {
            (Number::Exact(left), Number::Exact(right)) => Number::Exact(left * right),
            (Number::Exact(value), _) | (_, Number::Exact(value)) if value.is_zero() => Number::ZERO,
            (Number::Formal(parts), Number::Exact(value)) | (Number::Exact(value), Number::Formal(parts)) => {
                Number::Formal(Rc::new([parts[0].scale(value), parts[1].clone()]))
            }
            (Number::Formal(left), Number::Formal(right)) => {
                Number::quotient(&left[0] * &right[0], &left[1] * &right[1])
            }
        }
    }
}

impl Neg for &Number {
    type Output = Number;
    fn neg(self) -> Number {
        self.exact().map_or_else(|| self * Number::from(-1), |value| Number::Exact(-value))
    }
}

impl Sub for &Number {
    type Output = Number;
    fn sub(self, other: &Number) -> Number {
        self + -other
    }
}

by_value!([] Number: Add add, Sub sub, Mul mul);

pub(super) fn dot(left: &[Number], right: &[Number]) -> Number {
    left.iter().zip(right).fold(Number::ZERO, |sum, (left, right)| sum + left * right)
}
