//! Exact rationals: `BigRational`, with a checked machine-word path for the small values that dominate.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::whole::gcd;
use super::work::pay;

/// An exact rational number.
#[derive(Clone)]
pub struct Rat(Repr);

/// A value that fits `Small` is never stored as `Big`, and both are in lowest terms, so each number has one form.
#[derive(Clone)]
enum Repr {
    Small(i64, i64),
    Big(Arc<BigRational>),
}

impl Rat {
    pub const ZERO: Rat = Rat(Repr::Small(0, 1));
    pub const ONE: Rat = Rat(Repr::Small(1, 1));

    /// `numerator / denominator`, for a nonzero denominator.
    pub fn new(numerator: i64, denominator: i64) -> Rat {
        assert!(denominator != 0, "zero denominator");
        Rat::reduced(numerator.into(), denominator.into())
    }

    fn reduced(numerator: i128, denominator: i128) -> Rat {
        let (top, bottom) = if denominator < 0 { (-numerator, -denominator) } else { (numerator, denominator) };
        let (top, bottom) = match (i64::try_from(top), i64::try_from(bottom)) {
            (Ok(top), Ok(1)) => return Rat(Repr::Small(top, 1)),
            (Ok(top), Ok(bottom)) => {
                let common = top.unsigned_abs().gcd(&bottom.unsigned_abs()) as i64;
                return Rat(Repr::Small(top / common, bottom / common));
            }
            _ => {
                let common = top.gcd(&bottom);
                (top / common, bottom / common)
            }
        };
        match (i64::try_from(top), i64::try_from(bottom)) {
            (Ok(top), Ok(bottom)) => Rat(Repr::Small(top, bottom)),
            _ => Rat(Repr::Big(Arc::new(BigRational::new_raw(top.into(), bottom.into())))),
        }
    }

    /// `top / bottom`, for a positive `bottom` all of whose factors in common with `top` divide `suspect`.
    fn cancelled(top: BigInt, bottom: BigInt, suspect: &BigInt) -> Rat {
        let common = if suspect.is_one() { BigInt::one() } else { gcd(&top, suspect) };
        BigRational::new_raw(top / &common, bottom / common).into()
    }

    /// The value as an operand of long arithmetic, which is paid for here.
    fn big(&self) -> Cow<'_, BigRational> {
        pay_for_bits(self.bits());
        if let Repr::Big(value) = &self.0 { Cow::Borrowed(value) } else { Cow::Owned(self.to_big()) }
    }

    fn words(&self, other: &Rat) -> Option<[i128; 4]> {
        let (Repr::Small(a, b), Repr::Small(c, d)) = (&self.0, &other.0) else { return None };
        Some([*a, *b, *c, *d].map(i128::from))
    }

    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Repr::Small(top, bottom) => BigRational::new_raw((*top).into(), (*bottom).into()),
            Repr::Big(value) => (**value).clone(),
        }
    }

    pub fn numerator(&self) -> Rat {
        match &self.0 {
            Repr::Small(top, _) => Rat::from(*top),
            Repr::Big(value) => value.numer().clone().into(),
        }
    }

    pub fn denominator(&self) -> Rat {
        match &self.0 {
            Repr::Small(_, bottom) => Rat::from(*bottom),
            Repr::Big(value) => value.denom().clone().into(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    pub fn is_one(&self) -> bool {
        matches!(self.0, Repr::Small(1, 1))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(top, _) => *top < 0,
            Repr::Big(value) => value.is_negative(),
        }
    }

    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, bottom) => *bottom == 1,
            Repr::Big(value) => value.is_integer(),
        }
    }

    /// The value, if it is a whole number that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(top, 1) => Some(top),
            _ => None,
        }
    }

    /// The nearest float, for search and display only.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(top, bottom) => *top as f64 / *bottom as f64,
            Repr::Big(value) => value.to_f64().unwrap_or(f64::NAN),
        }
    }

    /// The bits in the longer of numerator and denominator, for size limits.
    pub fn bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(top, bottom) => (64 - (top.unsigned_abs() | bottom.unsigned_abs()).leading_zeros()).into(),
            Repr::Big(value) => value.numer().bits().max(value.denom().bits()),
        }
    }

    pub fn abs(&self) -> Rat {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// `1 / self`, for a nonzero value.
    pub fn recip(&self) -> Rat {
        assert!(!self.is_zero(), "division by zero");
        match &self.0 {
            Repr::Small(top, bottom) => Rat::new(*bottom, *top),
            Repr::Big(value) => value.recip().into(),
        }
    }

    pub fn pow(&self, exponent: u32) -> Rat {
        match exponent {
            0 => Rat::ONE,
            1 => self.clone(),
            2 => self * self,
            _ => {
                pay_for_bits(self.bits().saturating_sub(1).saturating_mul(exponent.into()));
                num_traits::Pow::pow(self.to_big(), exponent).into()
            }
        }
    }

    pub fn floor(&self) -> Rat {
        match &self.0 {
            Repr::Small(top, bottom) => Rat::from(top.div_euclid(*bottom)),
            Repr::Big(_) => self.big().floor().into(),
        }
    }

    pub fn ceil(&self) -> Rat {
        -(-self).floor()
    }

    /// The square root, if it is rational.
    pub fn sqrt(&self) -> Option<Rat> {
        if self.is_negative() {
            return None;
        }
        let value = self.big();
        let root = |square: &BigInt| Some(square.sqrt()).filter(|root| root * root == *square);
        Some(BigRational::new_raw(root(value.numer())?, root(value.denom())?).into())
    }

    /// The largest nonnegative rational of which both values are whole multiples.
    pub fn gcd(&self, other: &Rat) -> Rat {
        if let (Repr::Small(a, b), Repr::Small(c, d)) = (&self.0, &other.0) {
            let bottom = i128::from(*b / b.gcd(d)) * i128::from(*d);
            return Rat::reduced(a.unsigned_abs().gcd(&c.unsigned_abs()).into(), bottom);
        }
        let (left, right) = (self.big(), other.big());
        let bottom = left.denom() / gcd(left.denom(), right.denom()) * right.denom();
        BigRational::new_raw(gcd(left.numer(), right.numer()), bottom).into()
    }
}

fn pay_for_bits(bits: u64) {
    let words = usize::try_from(bits / 64).unwrap_or(usize::MAX);
    pay((words / 2).saturating_add(words.saturating_pow(2) / 256) + 1);
}

impl From<i64> for Rat {
    fn from(value: i64) -> Rat {
        Rat(Repr::Small(value, 1))
    }
}

impl From<BigInt> for Rat {
    fn from(value: BigInt) -> Rat {
        BigRational::from_integer(value).into()
    }
}

impl From<BigRational> for Rat {
    fn from(value: BigRational) -> Rat {
        match (value.numer().to_i64(), value.denom().to_i64()) {
            (Some(top), Some(bottom)) => Rat(Repr::Small(top, bottom)),
            _ => Rat(Repr::Big(Arc::new(value))),
        }
    }
}

impl std::str::FromStr for Rat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Rat, Self::Err> {
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        match (top.parse::<BigInt>(), bottom.parse::<BigInt>()) {
            (Ok(top), Ok(bottom)) if !bottom.is_zero() => Ok(Rat::from(top) / Rat::from(bottom)),
            _ => Err("it is no whole number or fraction"),
        }
    }
}

/// A string such as `-3/4`, since readers of JSON round long numbers.
impl serde::Serialize for Rat {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Rat {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Rat, D::Error> {
        const LONGEST: usize = 100_000;
        match String::deserialize(deserializer)? {
            text if text.len() > LONGEST => Err(format!("a number is past the limit of {LONGEST} digits")),
            text => text.parse().map_err(|why| format!("a number is malformed: {why}")),
        }
        .map_err(serde::de::Error::custom)
    }
}

// Products of two `i64` values, and sums of two such, fit an `i128` because denominators are positive.
impl Add for &Rat {
    type Output = Rat;
    fn add(self, other: &Rat) -> Rat {
        if let Some([a, b, c, d]) = self.words(other) {
            return if b == d { Rat::reduced(a + c, b) } else { Rat::reduced(a * d + c * b, b * d) };
        }
        let (left, right) = (self.big(), other.big());
        let shared = gcd(left.denom(), right.denom());
        let (b, d) = (left.denom() / &shared, right.denom() / &shared);
        Rat::cancelled(left.numer() * d + right.numer() * &b, b * right.denom(), &shared)
    }
}

impl Sub for &Rat {
    type Output = Rat;
    fn sub(self, other: &Rat) -> Rat {
        self + -other
    }
}

impl Mul for &Rat {
    type Output = Rat;
    fn mul(self, other: &Rat) -> Rat {
        if let Some([a, b, c, d]) = self.words(other) {
            return Rat::reduced(a * c, b * d);
        }
        let (left, right) = (self.big(), other.big());
        let bottom = left.denom() * right.denom();
        Rat::cancelled(left.numer() * right.numer(), bottom.clone(), &bottom)
    }
}

impl Div for &Rat {
    type Output = Rat;
    /// The divisor must not be zero.
    fn div(self, other: &Rat) -> Rat {
        assert!(!other.is_zero(), "division by zero");
        self.words(other).map_or_else(|| self.mul(other.recip()), |[a, b, c, d]| Rat::reduced(a * d, b * c))
    }
}

impl Neg for &Rat {
    type Output = Rat;
    fn neg(self) -> Rat {
        match &self.0 {
            Repr::Small(top, bottom) if *top != i64::MIN => Rat(Repr::Small(-top, *bottom)),
            _ => (-self.to_big()).into(),
        }
    }
}

impl Neg for Rat {
    type Output = Rat;
    fn neg(self) -> Rat {
        -&self
    }
}

super::by_value!([] Rat: Add add, Sub sub, Mul mul, Div div);

// The library compares and hashes by continued fractions, which takes quadratic time and a deep stack.
impl PartialEq for Rat {
    fn eq(&self, other: &Rat) -> bool {
        match (&self.0, &other.0) {
            (Repr::Small(a, b), Repr::Small(c, d)) => (a, b) == (c, d),
            (Repr::Big(left), Repr::Big(right)) => (left.numer(), left.denom()) == (right.numer(), right.denom()),
            _ => false,
        }
    }
}

impl Eq for Rat {}

impl Hash for Rat {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.0).hash(state);
        match &self.0 {
            Repr::Small(top, bottom) => (top, bottom).hash(state),
            Repr::Big(value) => (value.numer(), value.denom()).hash(state),
        }
    }
}

impl Ord for Rat {
    fn cmp(&self, other: &Rat) -> Ordering {
        if let Some([a, b, c, d]) = self.words(other) {
            return (a * d).cmp(&(c * b));
        }
        let (left, right) = (self.big(), other.big());
        (left.numer() * right.denom()).cmp(&(right.numer() * left.denom()))
    }
}

impl PartialOrd for Rat {
    fn partial_cmp(&self, other: &Rat) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.to_big().fmt(out)
    }
}

impl fmt::Debug for Rat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
