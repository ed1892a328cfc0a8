//! From floats to exact rationals.

use num_rational::BigRational;

use crate::algebra::Rat;

/// The value of a float, exactly; zero for one that is not finite.
pub fn exact(value: f64) -> Rat {
    BigRational::from_float(value).map_or(Rat::ZERO, Rat::from)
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
    fn finds_the_simplest_rational() {
        let cases = [(0.33, 0.34, "1/3"), (-0.34, -0.33, "-1/3"), (-1.0, 5.0, "0"), (2.5, 2.5, "5/2"), (7.2, 2.0, "2")];
        for (low, high, expected) in cases {
            assert_eq!(simplest_rational(low, high).to_string(), expected);
        }
        assert_eq!(simplest_rational(454.545_454, 454.545_455), Rat::new(5000, 11));
        assert_eq!(simplest_rational(1.5, f64::INFINITY), Rat::from(2));
    }
}
