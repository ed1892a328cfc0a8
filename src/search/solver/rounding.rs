//! From floats to exact rationals.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Float;

use super::{Real, Wide};
use crate::algebra::Rat;

/// The value of a float, exactly; zero for one that is not finite.
pub fn exact(value: f64) -> Rat {
    if value == 0.0 || !value.is_finite() {
        return Rat::ZERO;
    }
    let (mantissa, exponent, sign) = value.integer_decode();
    let zeros = mantissa.trailing_zeros();
    let (odd, exponent) = (i64::from(sign) * (mantissa >> zeros) as i64, i32::from(exponent) + zeros as i32);
    match exponent {
        -62..0 => Rat::new(odd, 1 << -exponent),
        ..0 => BigRational::new_raw(odd.into(), BigInt::from(1) << -exponent).into(),
        _ => (BigInt::from(odd) << exponent).into(),
    }
}

/// The nearest number with this many significant bits.
pub fn dyadic(value: Wide, bits: u32) -> Rat {
    let exponent = libm::frexp(value.narrow()).1 - bits as i32;
    let to_grid = |part: f64| libm::scalbn(libm::round(libm::scalbn(part, -exponent)), exponent);
    let high = to_grid(value.narrow());
    exact(high) + exact(to_grid((value - high.into()).narrow()))
}

/// The first convergent within `error` of `value`, if so simple a rational is unlikely to be that near by chance.
pub fn recognize(value: Wide, error: f64) -> Option<Rat> {
    const CHANCE: f64 = 0.02;
    if value.magnitude() <= error {
        return Some(Rat::ZERO);
    }
    let (mut rest, mut last, mut before) = (value, [1.0, 0.0], [0.0, 1.0]);
    loop {
        let whole = libm::round(rest.narrow());
        let [top, bottom] = [0, 1].map(|part| whole * last[part] + before[part]);
        if !(bottom * bottom * error <= CHANCE && top.abs().max(bottom.abs()) < 9e15) {
            return None;
        }
        if (value - Wide::from(top) / bottom.into()).magnitude() <= error {
            return Some(Rat::new(top as i64, bottom as i64));
        }
        before = std::mem::replace(&mut last, [top, bottom]);
        rest = Wide::from(1.0) / (rest - whole.into());
    }
}

/// The rational with the least denominator, and then the least size, between two floats, ends included.
pub fn simplest_rational(low: f64, high: f64) -> Rat {
    let [low, high] = [low, high].map(|end| exact(end.clamp(f64::MIN, f64::MAX)));
    simplest_between(&low, &high)
}

/// The rational with the least denominator, and then the least size, between two rationals, ends included.
pub fn simplest_between(low: &Rat, high: &Rat) -> Rat {
    if low > high {
        return simplest_between(high, low);
    }
    if high.is_negative() {
        return -simplest_between(&-high, &-low);
    }
    if !low.is_positive() {
        return Rat::ZERO;
    }
    // Follow both continued fractions while they agree.
    let (mut low, mut high) = (low.clone(), high.clone());
    let (mut last, mut before) = ([Rat::ONE, Rat::ZERO], [Rat::ZERO, Rat::ONE]);
    loop {
        let done = low.ceil() <= high;
        let whole = if done { low.ceil() } else { low.floor() };
        let next = [0, 1].map(|part| &whole * &last[part] + &before[part]);
        if done {
            return &next[0] / &next[1];
        }
        before = std::mem::replace(&mut last, next);
        (low, high) = ((&high - &whole).recip(), (&low - &whole).recip());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converts_and_recognizes() {
        for value in [0.1, -3.0, 1e-300, 1e300, 5e-324] {
            assert_eq!(exact(value).to_big(), BigRational::from_float(value).unwrap());
        }
        assert_eq!(dyadic((1.0 / 3.0).into(), 4), Rat::new(11, 32));
        assert_eq!(recognize((-37.0 / 81.0 + 1e-9).into(), 1e-8), Some(Rat::new(-37, 81)));
        assert_eq!(recognize(std::f64::consts::SQRT_2.into(), 1e-8), None);
    }

    #[test]
    fn finds_the_simplest_rational() {
        let cases = [(0.33, 0.34, "1/3"), (-0.34, -0.33, "-1/3"), (-1.0, 5.0, "0"), (2.5, 2.5, "5/2"), (7.2, 2.0, "2")];
        for (low, high, expected) in cases {
            assert_eq!(simplest_rational(low, high).to_string(), expected);
        }
        assert_eq!(simplest_rational(454.545_454, 454.545_455), Rat::new(5000, 11));
        assert_eq!(simplest_rational(1.5, f64::INFINITY), Rat::from(2));
    }
}
