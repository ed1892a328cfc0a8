//! Closed intervals with rational or infinite ends, and enclosures of roots, `exp` and `log`.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::algebra::Rat;

/// The most bits in an end of a product.
const LONGEST_END: u64 = 16_384;

/// An end of an interval.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum End {
    Below,
    At(Rat),
    Above,
}

/// The reals from `low` to `high`, finite ends included.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Interval {
    pub low: End,
    pub high: End,
}

impl End {
    pub const ZERO: End = End::At(Rat::ZERO);

    pub fn finite(&self) -> Option<&Rat> {
        if let End::At(value) = self { Some(value) } else { None }
    }

    fn plus(&self, other: &End) -> End {
        match (self, other) {
            (End::At(left), End::At(right)) => End::At(left + right),
            (End::At(_), infinite) | (infinite, _) => infinite.clone(),
        }
    }

    fn times(&self, other: &End) -> End {
        match (self, other) {
            (End::At(left), End::At(right)) => End::At(left * right),
            _ if *self == End::ZERO || *other == End::ZERO => End::ZERO,
            _ if (*self > End::ZERO) == (*other > End::ZERO) => End::Above,
            _ => End::Below,
        }
    }

    /// An end that is too long to compute with moves out, towards `outside`: to 0 if that lies there, or all the way.
    fn shortened(self, outside: End) -> End {
        match self.finite().filter(|value| value.bits() > LONGEST_END) {
            Some(value) if value.is_positive() == (outside == End::Below) => End::ZERO,
            Some(_) => outside,
            None => self,
        }
    }

    /// The reciprocal of the positive part.
    fn inverse(&self) -> End {
        match self {
            End::Above => End::ZERO,
            End::At(value) if value.is_positive() => End::At(value.recip()),
            _ => End::Above,
        }
    }
}

impl Interval {
    pub const LINE: Interval = Interval { low: End::Below, high: End::Above };

    pub fn point(value: Rat) -> Interval {
        Interval { low: End::At(value.clone()), high: End::At(value) }
    }

    pub fn upward_of(value: Rat) -> Interval {
        Interval { low: End::At(value), high: End::Above }
    }

    /// The one number in the interval, if it has only one.
    pub fn exact(&self) -> Option<&Rat> {
        self.low.finite().filter(|_| self.low == self.high)
    }

    pub(super) fn plus(&self, other: &Interval) -> Interval {
        Interval { low: self.low.plus(&other.low), high: self.high.plus(&other.high) }
    }

    pub(super) fn times(&self, other: &Interval) -> Interval {
        let pairs =
            [(&self.low, &other.low), (&self.low, &other.high), (&self.high, &other.low), (&self.high, &other.high)];
        let mut corners = pairs.map(|(left, right)| left.times(right));
        corners.sort();
        let [low, _, _, high] = corners;
        Interval { low: low.shortened(End::Below), high: high.shortened(End::Above) }
    }

    pub(super) fn power(&self, exponent: u32) -> Interval {
        let product = (1..exponent).fold(self.clone(), |product, _| product.times(self));
        if exponent.is_multiple_of(2) { Interval { low: product.low.max(End::ZERO), ..product } } else { product }
    }

    /// Encloses the reciprocals of the interval's positive members.
    pub(super) fn inverse(&self) -> Interval {
        Interval { low: self.high.inverse(), high: self.low.inverse() }
    }

    /// Encloses the image under an increasing function that `bound` bounds, and that is at least `least`.
    pub(super) fn image(&self, least: End, bits: u32, bound: fn(&Rat, Rounding) -> End) -> Interval {
        Interval {
            low: self.low.finite().map_or(least, |low| bound(low, Rounding { bits, up: false })),
            high: self.high.finite().map_or(End::Above, |high| bound(high, Rounding { bits, up: true })),
        }
    }
}

/// Fixed-point arithmetic in units of 2^-bits, with every result rounded the same way.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    bits: u32,
    up: bool,
}

impl Rounding {
    fn one(self) -> BigInt {
        BigInt::from(1) << self.bits
    }

    fn divide(self, top: BigInt, bottom: &BigInt) -> BigInt {
        if self.up { Integer::div_ceil(&top, bottom) } else { top.div_floor(bottom) }
    }

    fn units(self, value: &Rat) -> BigInt {
        let value = value.to_big();
        self.divide(value.numer() << self.bits, value.denom())
    }

    fn value(self, units: BigInt) -> Rat {
        Rat::from(units) / Rat::from(self.one())
    }

    fn reversed(self) -> Rounding {
        Rounding { up: !self.up, ..self }
    }
}

pub(super) fn identity(value: &Rat, rounding: Rounding) -> End {
    End::At(rounding.value(rounding.units(value)))
}

pub(super) fn sqrt(value: &Rat, rounding: Rounding) -> End {
    let square = rounding.units(&value.clone().max(Rat::ZERO)) << rounding.bits;
    let root = square.sqrt();
    let short = rounding.up && &root * &root < square;
    End::At(rounding.value(root + u32::from(short)))
}

pub(super) fn exp(value: &Rat, rounding: Rounding) -> End {
    if value.is_negative() {
        return exp(&-value, rounding.reversed()).inverse();
    }
    if *value > Rat::from(4096) {
        return if rounding.up { End::Above } else { End::At(value.clone()) };
    }
    // At an argument of at most 1/2, the rest of the series is at most its last term.
    let halvings = value.ceil().bits() + 1;
    let (one, small) = (rounding.one(), rounding.units(&(value / Rat::from(1 << halvings))));
    let (mut sum, mut term, mut order) = (one.clone(), one.clone(), 0u32);
    while term.bits() > 1 {
        order += 1;
        term = rounding.divide(term * &small, &(&one * order));
        sum += &term;
    }
    sum += term * u32::from(rounding.up);
    End::At(rounding.value((0..halvings).fold(sum, |power, _| rounding.divide(&power * &power, &one))))
}

pub(super) fn log(value: &Rat, rounding: Rounding) -> End {
    if !value.is_positive() {
        return End::Below;
    }
    if *value < Rat::ONE {
        return log(&value.recip(), rounding.reversed()).times(&End::At(-Rat::ONE));
    }
    // log m = 2 (z + z^3/3 + …) for z = (m - 1)/(m + 1). For m <= 2, a tail is at most twice its first power.
    let series = |mantissa: Rat| {
        let ratio = (&mantissa - Rat::ONE) / (&mantissa + Rat::ONE);
        let (mut power, square) = (rounding.units(&ratio), rounding.units(&ratio.pow(2)));
        let (mut sum, mut order) = (BigInt::ZERO, BigInt::from(1));
        while power.bits() > 1 {
            sum += rounding.divide(power.clone(), &order);
            power = rounding.divide(power * &square, &rounding.one());
            order += 2;
        }
        (sum + power * 2 * u32::from(rounding.up)) * 2
    };
    let doublings = value.floor().bits() - 1;
    let mantissa = value / Rat::from(BigInt::from(1) << doublings);
    End::At(rounding.value(series(mantissa) + series(Rat::from(2)) * doublings))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_with_long_ends_only_widens() {
        let long = Interval::point(Rat::new(3, 2).pow(8000));
        let negative = long.times(&Interval::point(-Rat::ONE));
        assert_eq!(long.power(1000), Interval::upward_of(Rat::ZERO));
        assert_eq!(long.times(&negative), Interval { low: End::Below, high: End::ZERO });
    }
}
