//! Floats that carry a bound on their error. A result that needed no rounding has error 0.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use crate::algebra::Rat;

pub const EPSILON: f64 = f64::EPSILON;
/// Below this, a product may have lost digits to underflow.
const TINY: f64 = 1e-280;

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fault {
    /// It is certainly undefined, as `1/0` is.
    Undefined,
    /// Floats cannot tell: overflow, a divisor within rounding of 0, or a solver that did not converge.
    Unresolved,
    /// The instance does not meet the assumptions.
    Invalid,
    /// The budget of work ran out.
    Exhausted,
    /// An expectation has too many outcomes to enumerate.
    TooManyOutcomes,
}

pub type Outcome<T> = Result<T, Fault>;

/// The sides on which the true value may lie beyond the error. Sampling bounds the mean of a
/// nonnegative variable from below only, because a rare outcome may be huge.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Open(u8);

impl Open {
    pub const CLOSED: Open = Open(0);
    pub const BELOW: Open = Open(1);
    pub const ABOVE: Open = Open(2);
    pub const BOTH: Open = Open(3);

    pub fn or(self, other: Open) -> Open {
        Open(self.0 | other.0)
    }

    fn has(self, side: Open) -> bool {
        self.0 & side.0 != 0
    }

    fn flipped(self) -> Open {
        Open((self.0 & 1) << 1 | self.0 >> 1)
    }

    /// After a function that is not known to be monotone.
    fn scrambled(self) -> Open {
        self.or(self.flipped())
    }

    fn times(self, factor: Ball) -> Open {
        match factor.sign() {
            Some(Ordering::Greater) => self,
            Some(Ordering::Less) => self.flipped(),
            _ => self.scrambled(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Ball {
    pub value: f64,
    pub error: f64,
    pub open: Open,
}

impl Ball {
    pub const ZERO: Ball = Ball::exact(0.0);
    pub const ONE: Ball = Ball::exact(1.0);

    pub const fn new(value: f64, error: f64) -> Ball {
        Ball { value, error, open: Open::CLOSED }
    }

    pub const fn exact(value: f64) -> Ball {
        Ball::new(value, 0.0)
    }

    pub fn of(number: &Rat) -> Ball {
        let value = number.to_f64();
        let is_exact = num_rational::BigRational::from_float(value).is_some_and(|float| float == number.to_big());
        Ball::new(value, if is_exact { 0.0 } else { 2.0 * EPSILON * value.abs() + TINY })
    }

    pub fn is_sampled(self) -> bool {
        self.open != Open::CLOSED
    }

    pub fn is_zero(self) -> bool {
        self == Ball::ZERO
    }

    pub fn finite(self) -> Outcome<Ball> {
        if (self.value.abs() + self.error).is_finite() { Ok(self) } else { Err(Fault::Unresolved) }
    }

    /// The sign, if it is certain.
    pub fn sign(self) -> Option<Ordering> {
        self.sign_beyond(2.0 * self.error)
    }

    /// The sign, if the value is exactly 0 or further than `margin` from it.
    pub fn sign_beyond(self, margin: f64) -> Option<Ordering> {
        if self.value > margin && !self.open.has(Open::BELOW) {
            Some(Ordering::Greater)
        } else if self.value < -margin && !self.open.has(Open::ABOVE) {
            Some(Ordering::Less)
        } else {
            self.is_zero().then_some(Ordering::Equal)
        }
    }

    /// The value of a term that is known to be a whole number.
    pub fn whole(self) -> Outcome<i64> {
        let is_clear = self.error < 0.25 && self.value.abs() < 1e15 && !self.is_sampled();
        if is_clear { Ok((self.value + 0.5f64.copysign(self.value)) as i64) } else { Err(Fault::Unresolved) }
    }

    pub fn over(self, divisor: Ball) -> Outcome<Ball> {
        match divisor.sign() {
            Some(Ordering::Equal) => return Err(Fault::Undefined),
            None => return Err(Fault::Unresolved),
            Some(_) => {}
        }
        let value = self.value / divisor.value;
        let residual = (Ball::exact(value) * Ball::exact(divisor.value)) - Ball::exact(self.value);
        let spread = residual.value.abs() + residual.error + self.error + value.abs() * divisor.error;
        let error = if spread > 0.0 { spread / (divisor.value.abs() - divisor.error) + TINY } else { 0.0 };
        Ball { value, error, open: self.open.times(divisor).or(divisor.open.scrambled()) }.finite()
    }

    pub fn abs(self) -> Ball {
        Ball { value: self.value.abs(), error: self.error, open: self.open.times(self) }
    }

    pub fn max(self, other: Ball) -> Ball {
        match (self - other).sign() {
            Some(Ordering::Less) => other,
            Some(_) => self,
            None => Ball {
                value: self.value.max(other.value),
                error: self.error.max(other.error),
                open: self.open.or(other.open),
            },
        }
    }

    pub fn min(self, other: Ball) -> Ball {
        -(-self).max(-other)
    }

    /// An increasing function, which `libm` computes to within a few units in the last place.
    fn through(self, function: impl Fn(f64) -> f64) -> Outcome<Ball> {
        let value = function(self.value);
        let reach = if self.error > 0.0 { self.error + EPSILON * self.value.abs() } else { 0.0 };
        let spread = (function(self.value + reach) - value).max(value - function(self.value - reach));
        Ball { value, error: spread + 4.0 * EPSILON * value.abs() + TINY, open: self.open }.finite()
    }

    /// A base within rounding of 0 counts as defined.
    fn nonnegative(self) -> Outcome<Ball> {
        if self.sign() == Some(Ordering::Less) { Err(Fault::Undefined) } else { Ok(self) }
    }

    pub fn sqrt(self) -> Outcome<Ball> {
        let root = Ball::exact(self.nonnegative()?.value.max(0.0).sqrt());
        if self.error == 0.0 && root * root == self { Ok(root) } else { self.through(|value| value.max(0.0).sqrt()) }
    }

    pub fn exp(self) -> Outcome<Ball> {
        if self.is_zero() { Ok(Ball::ONE) } else { self.through(libm::exp) }
    }

    pub fn log(self) -> Outcome<Ball> {
        match self.sign() {
            _ if self == Ball::ONE => Ok(Ball::ZERO),
            Some(Ordering::Greater) => self.through(libm::log),
            Some(_) => Err(Fault::Undefined),
            None => Err(Fault::Unresolved),
        }
    }

    pub fn floor(self) -> Outcome<Ball> {
        let reach = if self.error > 0.0 { 2.0 * self.error + EPSILON * self.value.abs() } else { 0.0 };
        let (low, high) = ((self.value - reach).floor(), (self.value + reach).floor());
        if low == high && !self.is_sampled() { Ok(Ball::exact(low)) } else { Err(Fault::Unresolved) }
    }

    pub fn pow(self, exponent: Ball) -> Outcome<Ball> {
        let distance = (exponent.value - exponent.value.round()).abs();
        if exponent == Ball::exact(exponent.value) && distance == 0.0 {
            return self.power(exponent.whole()?);
        }
        match (self.sign(), exponent.sign()) {
            (Some(Ordering::Greater), _) => (self.log()? * exponent).exp(),
            (Some(Ordering::Less), _) if distance > 2.0 * exponent.error => Err(Fault::Undefined),
            (Some(Ordering::Equal), Some(Ordering::Less)) => Err(Fault::Undefined),
            (Some(Ordering::Equal), Some(Ordering::Greater)) => Ok(Ball::ZERO),
            _ => Err(Fault::Unresolved),
        }
    }

    fn power(self, exponent: i64) -> Outcome<Ball> {
        let (mut result, mut square, mut rest) = (Ball::ONE, self, exponent.unsigned_abs());
        while rest > 0 {
            if rest & 1 == 1 {
                result = result * square;
            }
            rest >>= 1;
            if rest > 0 {
                square = square * square;
            }
        }
        if exponent < 0 { Ball::ONE.over(result.finite()?) } else { result.finite() }
    }
}

impl Neg for Ball {
    type Output = Ball;

    fn neg(self) -> Ball {
        Ball { value: -self.value, error: self.error, open: self.open.flipped() }
    }
}

impl Add for Ball {
    type Output = Ball;

    fn add(self, other: Ball) -> Ball {
        let value = self.value + other.value;
        // Knuth's two-sum gives the rounding error exactly.
        let part = value - self.value;
        let rounding = (self.value - (value - part)) + (other.value - part);
        Ball { value, error: self.error + other.error + rounding.abs(), open: self.open.or(other.open) }
    }
}

impl Sub for Ball {
    type Output = Ball;

    fn sub(self, other: Ball) -> Ball {
        self + -other
    }
}

impl Mul for Ball {
    type Output = Ball;

    #[inline]
    fn mul(self, other: Ball) -> Ball {
        let value = self.value * other.value;
        // The product is exact if the significands together fit in one.
        let spare = |factor: f64| (factor.to_bits() | 1 << 52).trailing_zeros();
        let is_exact = spare(self.value) + spare(other.value) >= 53 || spare(self.value).max(spare(other.value)) == 52;
        let mut error = self.error * (other.value.abs() + other.error) + other.error * self.value.abs();
        if !is_exact {
            error += EPSILON / 2.0 * value.abs();
        }
        if value.abs() < TINY && !self.is_zero() && !other.is_zero() {
            error += TINY;
        }
        let is_sampled = self.is_sampled() || other.is_sampled();
        let open = if is_sampled { self.open.times(other).or(other.open.times(self)) } else { Open::CLOSED };
        Ball { value, error, open }
    }
}

#[cfg(test)]
mod tests {
    use num_rational::BigRational;
    use num_traits::Signed;

    use super::*;

    #[test]
    fn arithmetic_encloses_the_exact_value() {
        let mut random = fastrand::Rng::with_seed(1);
        let exact = |value: f64| BigRational::from_float(value).unwrap();
        for _ in 0..300 {
            let (mut ball, mut truth) = (Ball::ONE, exact(1.0));
            for _ in 0..8 {
                let number = Rat::new(random.i64(1..40) * [1, -1][random.usize(..2)], random.i64(1..9));
                (ball, truth) = match random.u8(..3) {
                    0 => (ball + Ball::of(&number), truth + number.to_big()),
                    1 => (ball * Ball::of(&number), truth * number.to_big()),
                    _ => (ball.over(Ball::of(&number)).unwrap(), truth / number.to_big()),
                };
                assert!((exact(ball.value) - &truth).abs() <= exact(ball.error * 1.001));
            }
        }
    }

    #[test]
    fn only_an_exact_zero_is_an_undefined_divisor() {
        let third = Ball::of(&Rat::new(1, 3));
        assert_eq!(Ball::ONE.over(Ball::exact(0.5) * Ball::exact(2.0) - Ball::ONE), Err(Fault::Undefined));
        assert_eq!(Ball::ONE.over(third * Ball::exact(3.0) - Ball::ONE), Err(Fault::Unresolved));
        assert_eq!(Ball::ONE.over(Ball::exact(0.5).pow(Ball::exact(5000.0)).unwrap()), Err(Fault::Unresolved));
    }

    #[test]
    fn a_sampled_mean_has_no_upper_bound() {
        let mean = Ball { value: 1.0, error: 0.1, open: Open::ABOVE };
        assert_eq!((mean - Ball::exact(0.5)).sign(), Some(Ordering::Greater));
        assert_eq!((mean - Ball::exact(100.0)).sign(), None);
        assert_eq!((mean * Ball::exact(-2.0) + Ball::exact(100.0)).sign(), None);
    }
}
