//! The two float types that the dense routines work in.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::exact;
use crate::algebra::Rat;

pub trait Real:
    Copy
    + PartialOrd
    + From<f64>
    + Into<Wide>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const ZERO: Self;
    const EPSILON: f64;
    /// How many times as long as in `f64` a product and a sum take.
    const COST: usize;

    fn near(value: &Rat) -> Self;
    fn narrow(self) -> f64;
    fn sqrt(self) -> Self;
}

impl Real for f64 {
    const ZERO: f64 = 0.0;
    const EPSILON: f64 = f64::EPSILON;
    const COST: usize = 1;

    fn near(value: &Rat) -> f64 {
        value.to_f64()
    }

    fn narrow(self) -> f64 {
        self
    }

    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }
}

/// A float of about 106 bits: the sum of a rounded value and its rounding error (Dekker, 1971).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Wide(f64, f64);

impl Wide {
    #[inline]
    fn sum(a: f64, b: f64) -> Wide {
        let sum = a + b;
        let part = sum - a;
        Wide(sum, (a - (sum - part)) + (b - part))
    }

    #[inline]
    fn ordered_sum(large: f64, small: f64) -> Wide {
        let sum = large + small;
        Wide(sum, small - (sum - large))
    }

    #[inline]
    fn product(a: f64, b: f64) -> Wide {
        let halves = |value: f64| {
            let spread = value * 134_217_729.0;
            let high = spread - (spread - value);
            (high, value - high)
        };
        let (product, (a_high, a_low), (b_high, b_low)) = (a * b, halves(a), halves(b));
        Wide(product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low)
    }

    #[cfg(test)]
    pub fn to_exact(self) -> Rat {
        exact(self.0) + exact(self.1)
    }

    pub fn magnitude(self) -> f64 {
        self.0.abs()
    }
}

impl Real for Wide {
    const ZERO: Wide = Wide(0.0, 0.0);
    const EPSILON: f64 = f64::EPSILON * f64::EPSILON;
    const COST: usize = 10;

    fn near(value: &Rat) -> Wide {
        if value.bits() <= 53 {
            return Wide::from(value.numerator().to_f64()) / Wide::from(value.denominator().to_f64());
        }
        let high = value.to_f64();
        Wide::ordered_sum(high, (value - exact(high)).to_f64())
    }

    fn narrow(self) -> f64 {
        self.0
    }

    fn sqrt(self) -> Wide {
        let root = self.0.sqrt();
        if root > 0.0 {
            Wide::ordered_sum(root, (self - Wide::product(root, root)).0 / (2.0 * root))
        } else {
            root.into()
        }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(value: f64) -> Wide {
        Wide(value, 0.0)
    }
}

impl Add for Wide {
    type Output = Wide;
    #[inline]
    fn add(self, other: Wide) -> Wide {
        let sum = Wide::sum(self.0, other.0);
        Wide::ordered_sum(sum.0, sum.1 + (self.1 + other.1))
    }
}

impl Neg for Wide {
    type Output = Wide;
    #[inline]
    fn neg(self) -> Wide {
        Wide(-self.0, -self.1)
    }
}

impl Sub for Wide {
    type Output = Wide;
    #[inline]
    fn sub(self, other: Wide) -> Wide {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Wide;
    #[inline]
    fn mul(self, other: Wide) -> Wide {
        let product = Wide::product(self.0, other.0);
        Wide::ordered_sum(product.0, product.1 + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Wide;
    #[inline]
    fn div(self, other: Wide) -> Wide {
        let first = self.0 / other.0;
        Wide::ordered_sum(first, (self - other * first.into()).0 / other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_arithmetic_keeps_thirty_digits() {
        let (a, b) = (Rat::new(22, 7), Rat::new(-1, 3).pow(41));
        let (x, y) = (Wide::near(&a), Wide::near(&b));
        for (found, expected) in [(x + y, &a + &b), (x * y, &a * &b), (x / y, &a / &b), ((x * x).sqrt(), a.clone())] {
            assert!(((found.to_exact() - &expected) / expected).to_f64().abs() < 1e-30);
        }
    }
}
