//! Rational functions, with the denominator kept as a list of factors.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Poly, Rat, Variable};

/// A quotient of polynomials. Zero has one form; other values have one nearly always.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct RatFn<V> {
    numerator: Poly<V>,
    /// Distinct primitive nonconstant factors in ascending order, with positive powers.
    denominator: Vec<(Poly<V>, u32)>,
}

impl<V: Variable> RatFn<V> {
    pub fn zero() -> Self {
        Poly::zero().into()
    }

    pub fn one() -> Self {
        Poly::one().into()
    }

    pub fn constant(value: Rat) -> Self {
        Poly::constant(value).into()
    }

    pub fn variable(variable: V) -> Self {
        Poly::variable(variable).into()
    }

    /// `numerator` over factors taken from denominators, with common factors cancelled.
    pub fn over(mut numerator: Poly<V>, factors: &[(Poly<V>, u32)]) -> Self {
        if numerator.is_zero() {
            return numerator.into();
        }
        let mut denominator = factors.to_vec();
        for (factor, power) in &mut denominator {
            while *power > 0 {
                let Some(quotient) = numerator.divide(factor) else { break };
                numerator = quotient;
                *power -= 1;
            }
        }
        denominator.retain(|(_, power)| *power > 0);
        RatFn { numerator, denominator }
    }

    pub fn numerator(&self) -> &Poly<V> {
        &self.numerator
    }

    pub fn denominator(&self) -> &[(Poly<V>, u32)] {
        &self.denominator
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn as_poly(&self) -> Option<&Poly<V>> {
        self.denominator.is_empty().then_some(&self.numerator)
    }

    pub fn as_constant(&self) -> Option<Rat> {
        self.as_poly()?.as_constant()
    }

    pub fn as_variable(&self) -> Option<V> {
        self.as_poly()?.as_variable()
    }

    /// The variables that occur, in ascending order.
    pub fn variables(&self) -> Vec<V> {
        let mut found = self.numerator.variables();
        found.extend(self.denominator.iter().flat_map(|(factor, _)| factor.variables()));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The number of terms above and below.
    pub fn size(&self) -> usize {
        self.numerator.terms().len() + self.denominator.iter().map(|(factor, _)| factor.terms().len()).sum::<usize>()
    }

    pub fn scale(&self, factor: &Rat) -> Self {
        if factor.is_zero() {
            return RatFn::zero();
        }
        RatFn { numerator: self.numerator.scale(factor), denominator: self.denominator.clone() }
    }

    /// `1 / self`, unless this is zero.
    pub fn recip(&self) -> Option<Self> {
        (!self.is_zero()).then(|| {
            let (content, denominator) = self.numerator.factors();
            RatFn { numerator: expand(&self.denominator).scale(&content.recip()), denominator }
        })
    }

    pub fn pow(&self, exponent: u32) -> Self {
        (0..exponent).fold(RatFn::one(), |product, _| product * self)
    }

    /// The least common multiple of the denominators.
    pub fn common_denominator<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Vec<(Poly<V>, u32)>
    where
        V: 'a,
    {
        parts.into_iter().fold(Vec::new(), |common, part| merge(common, &part.denominator, u32::max))
    }

    /// The numerator that this value has over `common`, a multiple of its denominator.
    pub fn numerator_over(&self, common: &[(Poly<V>, u32)]) -> Poly<V> {
        common.iter().fold(self.numerator.clone(), |product, (factor, power)| {
            let own = self.denominator.iter().find(|(other, _)| other == factor).map_or(0, |(_, power)| *power);
            if *power > own { product * factor.pow(power - own) } else { product }
        })
    }

    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self> + Clone) -> Self
    where
        V: 'a,
    {
        let common = RatFn::common_denominator(parts.clone());
        let terms = parts.into_iter().flat_map(|part| part.numerator_over(&common).into_terms());
        RatFn::over(Poly::from_terms(terms.collect()), &common)
    }

    /// The function with `value` for `variable`, unless that makes a denominator zero.
    pub fn substitute(&self, variable: V, value: &Self) -> Option<Self> {
        let at = |poly: &Poly<V>| {
            poly.coefficients_in(variable)
                .into_iter()
                .rev()
                .fold(RatFn::zero(), |sum, next| sum * value + RatFn::from(next))
        };
        let (changed, kept): (Vec<_>, Vec<_>) =
            self.denominator.iter().cloned().partition(|(factor, _)| factor.degree_in(variable) > 0);
        let start = at(&self.numerator) * RatFn::over(Poly::one(), &kept);
        changed.iter().try_fold(start, |product, (factor, power)| Some(product * at(factor).recip()?.pow(*power)))
    }
}

fn expand<V: Variable>(factors: &[(Poly<V>, u32)]) -> Poly<V> {
    factors.iter().fold(Poly::one(), |product, (factor, power)| product * factor.pow(*power))
}

fn merge<V: Variable>(
    mut into: Vec<(Poly<V>, u32)>,
    more: &[(Poly<V>, u32)],
    join: fn(u32, u32) -> u32,
) -> Vec<(Poly<V>, u32)> {
    for (factor, power) in more {
        match into.binary_search_by(|(present, _)| present.cmp(factor)) {
            Ok(at) => into[at].1 = join(into[at].1, *power),
            Err(at) => into.insert(at, (factor.clone(), *power)),
        }
    }
    into
}

impl<V> From<Poly<V>> for RatFn<V> {
    fn from(numerator: Poly<V>) -> Self {
        RatFn { numerator, denominator: Vec::new() }
    }
}

impl<V: Variable> Add for &RatFn<V> {
    type Output = RatFn<V>;
    fn add(self, other: &RatFn<V>) -> RatFn<V> {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other.clone() } else { self.clone() };
        }
        if self.denominator == other.denominator {
            return RatFn::over(&self.numerator + &other.numerator, &self.denominator);
        }
        let common = RatFn::common_denominator([self, other]);
        RatFn::over(self.numerator_over(&common) + other.numerator_over(&common), &common)
    }
}

impl<V: Variable> Sub for &RatFn<V> {
    type Output = RatFn<V>;
    fn sub(self, other: &RatFn<V>) -> RatFn<V> {
        self + &-other
    }
}

impl<V: Variable> Mul for &RatFn<V> {
    type Output = RatFn<V>;
    fn mul(self, other: &RatFn<V>) -> RatFn<V> {
        if self.is_zero() || other.is_zero() || (self.denominator.is_empty() && other.denominator.is_empty()) {
            return (&self.numerator * &other.numerator).into();
        }
        let left = RatFn::over(self.numerator.clone(), &other.denominator);
        let right = RatFn::over(other.numerator.clone(), &self.denominator);
        let denominator = merge(left.denominator, &right.denominator, |a, b| {
            a.checked_add(b).expect("powers are limited far below this")
        });
        RatFn { numerator: left.numerator * right.numerator, denominator }
    }
}

impl<V: Variable> Neg for &RatFn<V> {
    type Output = RatFn<V>;
    fn neg(self) -> RatFn<V> {
        RatFn { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }
}

super::by_value!([V: Variable] RatFn<V>: Add add, Sub sub, Mul mul);
