//! Sparse polynomials in several variables with rational coefficients.

use std::cmp::Ordering;
use std::hash::Hash;
use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::Rat;
use super::work::pay;

/// What a polynomial's variables must offer.
pub trait Variable: Copy + Ord + Hash {}
impl<V: Copy + Ord + Hash> Variable for V {}

/// A product of positive powers of variables, sorted by variable.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Monomial<V>(SmallVec<(V, u32), 3>);

impl<V: Variable> Monomial<V> {
    pub fn one() -> Self {
        Monomial(SmallVec::new())
    }

    pub fn power(variable: V, exponent: u32) -> Self {
        Monomial((exponent > 0).then_some((variable, exponent)).into_iter().collect())
    }

    pub fn powers(&self) -> &[(V, u32)] {
        &self.0
    }

    pub fn is_one(&self) -> bool {
        self.0.is_empty()
    }

    pub fn degree(&self) -> u32 {
        self.0.iter().map(|(_, exponent)| exponent).sum()
    }

    pub fn degree_in(&self, variable: V) -> u32 {
        self.0.iter().find(|(other, _)| *other == variable).map_or(0, |(_, exponent)| *exponent)
    }

    /// The part whose variables pass the test, and the rest.
    pub fn partition(&self, mut test: impl FnMut(V) -> bool) -> (Self, Self) {
        let (chosen, rest) = self.0.iter().copied().partition(|(variable, _)| test(*variable));
        (Monomial(chosen), Monomial(rest))
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut powers = self.0.clone();
        for &(variable, exponent) in &other.0 {
            match powers.iter().position(|(present, _)| *present >= variable) {
                Some(at) if powers[at].0 == variable => {
                    powers[at].1 = powers[at].1.checked_add(exponent).expect("degrees are limited far below this");
                }
                Some(at) => powers.insert(at, (variable, exponent)),
                None => powers.push((variable, exponent)),
            }
        }
        Monomial(powers)
    }

    /// The quotient, if `divisor` divides this monomial.
    pub fn over(&self, divisor: &Self) -> Option<Self> {
        divisor.0.iter().all(|&(variable, exponent)| self.degree_in(variable) >= exponent).then(|| {
            let reduced = self.0.iter().map(|&(variable, exponent)| (variable, exponent - divisor.degree_in(variable)));
            Monomial(reduced.filter(|(_, exponent)| *exponent > 0).collect())
        })
    }

    pub fn gcd(&self, other: &Self) -> Self {
        let shared = self.0.iter().map(|&(variable, exponent)| (variable, exponent.min(other.degree_in(variable))));
        Monomial(shared.filter(|(_, exponent)| *exponent > 0).collect())
    }
}

/// Lexicographic order, which multiplication preserves.
impl<V: Variable> Ord for Monomial<V> {
    fn cmp(&self, other: &Self) -> Ordering {
        for (left, right) in self.0.iter().zip(&other.0) {
            match right.0.cmp(&left.0).then(left.1.cmp(&right.1)) {
                Ordering::Equal => {}
                decided => return decided,
            }
        }
        self.0.len().cmp(&other.0.len())
    }
}

impl<V: Variable> PartialOrd for Monomial<V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A sum of distinct monomials in ascending order, none with a zero coefficient.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Poly<V>(Vec<(Monomial<V>, Rat)>);

/// An arbitrary but fixed order, for sorting factors.
impl<V: Variable> Ord for Poly<V> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<V: Variable> PartialOrd for Poly<V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: Variable> Poly<V> {
    pub fn zero() -> Self {
        Poly(Vec::new())
    }

    pub fn one() -> Self {
        Poly::constant(Rat::ONE)
    }

    pub fn constant(value: Rat) -> Self {
        Poly::term(Monomial::one(), value)
    }

    pub fn variable(variable: V) -> Self {
        Poly::term(Monomial::power(variable, 1), Rat::ONE)
    }

    pub fn term(monomial: Monomial<V>, coefficient: Rat) -> Self {
        Poly(if coefficient.is_zero() { Vec::new() } else { vec![(monomial, coefficient)] })
    }

    /// The sum of terms in any order, with repeats.
    pub fn from_terms(mut terms: Vec<(Monomial<V>, Rat)>) -> Self {
        pay(terms.len() / 4);
        terms.sort_by(|left, right| left.0.cmp(&right.0));
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = &kept.1 + &next.1;
            }
            same
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Poly(terms)
    }

    pub fn terms(&self) -> &[(Monomial<V>, Rat)] {
        &self.0
    }

    pub fn into_terms(self) -> Vec<(Monomial<V>, Rat)> {
        self.0
    }

    /// The polynomial as a sum over monomials in the variables that pass the test, with their coefficients.
    pub fn collect(&self, mut test: impl FnMut(V) -> bool) -> Vec<(Monomial<V>, Self)> {
        pay(self.0.len() / 4);
        let mut groups = std::collections::BTreeMap::<_, Self>::new();
        for (monomial, value) in &self.0 {
            let (chosen, rest) = monomial.partition(&mut test);
            groups.entry(chosen).or_insert_with(Poly::zero).0.push((rest, value.clone()));
        }
        groups.into_iter().collect()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<Rat> {
        match self.0.as_slice() {
            [] => Some(Rat::ZERO),
            [(monomial, value)] if monomial.is_one() => Some(value.clone()),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<V> {
        match self.0.as_slice() {
            [(monomial, value)] if value.is_one() && monomial.degree() == 1 => Some(monomial.0[0].0),
            _ => None,
        }
    }

    pub fn constant_term(&self) -> Rat {
        self.0.first().filter(|(monomial, _)| monomial.is_one()).map_or(Rat::ZERO, |(_, value)| value.clone())
    }

    /// The variables that occur, in ascending order.
    pub fn variables(&self) -> Vec<V> {
        let mut found: Vec<V> =
            self.0.iter().flat_map(|(monomial, _)| monomial.0.iter().map(|power| power.0)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn degree(&self) -> u32 {
        self.0.iter().map(|(monomial, _)| monomial.degree()).max().unwrap_or(0)
    }

    pub fn degree_in(&self, variable: V) -> u32 {
        self.0.iter().map(|(monomial, _)| monomial.degree_in(variable)).max().unwrap_or(0)
    }

    /// The coefficients of `variable`'s powers, from the zeroth to the highest.
    pub fn coefficients_in(&self, variable: V) -> Vec<Self> {
        pay(self.0.len() / 6);
        let mut coefficients = vec![Poly::zero(); self.degree_in(variable) as usize + 1];
        for (monomial, value) in &self.0 {
            let (power, rest) = monomial.partition(|other| other == variable);
            coefficients[power.degree() as usize].0.push((rest, value.clone()));
        }
        coefficients
    }

    pub fn scale(&self, factor: &Rat) -> Self {
        self.times_term(&Monomial::one(), factor)
    }

    pub fn times_term(&self, monomial: &Monomial<V>, factor: &Rat) -> Self {
        if factor.is_zero() {
            return Poly::zero();
        }
        pay(self.0.len() / 5);
        Poly(self.0.iter().map(|(own, value)| (own.times(monomial), value * factor)).collect())
    }

    pub fn pow(&self, exponent: u32) -> Self {
        match exponent {
            0 => Poly::one(),
            _ => (1..exponent).fold(self.clone(), |product, _| &product * self),
        }
    }

    pub fn derivative(&self, variable: V) -> Self {
        let once = Monomial::power(variable, 1);
        let lowered = |(monomial, value): &(Monomial<V>, Rat)| {
            Some((monomial.over(&once)?, value * Rat::from(i64::from(monomial.degree_in(variable)))))
        };
        Poly(self.0.iter().filter_map(lowered).collect())
    }

    pub fn substitute(&self, variable: V, value: &Self) -> Self {
        self.coefficients_in(variable).iter().rev().fold(Poly::zero(), |sum, coefficient| sum * value + coefficient)
    }

    /// The rational that leaves coprime whole coefficients, the leading one positive, when divided out.
    pub fn content(&self) -> Rat {
        let size = self.0.iter().fold(Rat::ZERO, |common, (_, value)| common.gcd(value));
        if self.0.last().is_some_and(|(_, value)| value.is_negative()) { -size } else { size }
    }

    /// The polynomial divided by its content.
    pub fn primitive(&self) -> Self {
        if self.is_zero() { Poly::zero() } else { self.scale(&self.content().recip()) }
    }

    /// The largest monomial that divides every term.
    pub fn monomial_content(&self) -> Monomial<V> {
        let mut monomials = self.0.iter().map(|(monomial, _)| monomial);
        let first = monomials.next().cloned().unwrap_or_else(Monomial::one);
        monomials.fold(first, |common, monomial| if common.is_one() { common } else { common.gcd(monomial) })
    }

    /// The quotient, if `divisor` divides this polynomial exactly.
    pub fn divide(&self, divisor: &Self) -> Option<Self> {
        let (lead, lead_value) = divisor.0.last()?;
        if divisor.0.len() == 1 {
            let terms = self.0.iter().map(|(monomial, value)| Some((monomial.over(lead)?, value / lead_value)));
            return terms.collect::<Option<_>>().map(Poly);
        }
        if let Some((lowest, _)) = self.0.first() {
            lowest.over(&divisor.0[0].0)?;
        }
        let mut quotient = Vec::new();
        let mut rest = std::borrow::Cow::Borrowed(self);
        while let Some((monomial, value)) = rest.0.last() {
            let next = (monomial.over(lead)?, value / lead_value);
            rest = std::borrow::Cow::Owned(&*rest + divisor.times_term(&next.0, &-&next.1));
            quotient.push(next);
        }
        quotient.reverse();
        Some(Poly(quotient))
    }

    /// The value when each variable is replaced as `value` says.
    pub fn evaluate(&self, mut value: impl FnMut(V) -> Rat) -> Rat {
        self.0.iter().fold(Rat::ZERO, |sum, (monomial, coefficient)| {
            sum + monomial
                .0
                .iter()
                .fold(coefficient.clone(), |product, &(v, exponent)| product * value(v).pow(exponent))
        })
    }
}

impl<V: Variable> Add for &Poly<V> {
    type Output = Poly<V>;
    fn add(self, other: &Poly<V>) -> Poly<V> {
        pay((self.0.len() + other.0.len()) / 8);
        let mut terms = Vec::with_capacity(self.0.len() + other.0.len());
        let (mut left, mut right) = (self.0.as_slice(), other.0.as_slice());
        while let (Some(a), Some(b)) = (left.first(), right.first()) {
            let order = a.0.cmp(&b.0);
            match order {
                Ordering::Less => terms.push(a.clone()),
                Ordering::Greater => terms.push(b.clone()),
                Ordering::Equal => {
                    terms.extend(Some(&a.1 + &b.1).filter(|sum| !sum.is_zero()).map(|sum| (a.0.clone(), sum)))
                }
            }
            left = &left[usize::from(order.is_le())..];
            right = &right[usize::from(order.is_ge())..];
        }
        terms.extend_from_slice(left);
        terms.extend_from_slice(right);
        Poly(terms)
    }
}

impl<V: Variable> Sub for &Poly<V> {
    type Output = Poly<V>;
    fn sub(self, other: &Poly<V>) -> Poly<V> {
        self + &-other
    }
}

impl<V: Variable> Mul for &Poly<V> {
    type Output = Poly<V>;
    fn mul(self, other: &Poly<V>) -> Poly<V> {
        let (short, long) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        // A long product costs extra, so that work runs out before memory does.
        pay((short.0.len() * long.0.len() / 400).saturating_pow(2));
        match short.0.as_slice() {
            [(monomial, value)] => long.times_term(monomial, value),
            terms => Poly::from_terms(
                terms.iter().flat_map(|(monomial, value)| long.times_term(monomial, value).0).collect(),
            ),
        }
    }
}

impl<V: Variable> Neg for &Poly<V> {
    type Output = Poly<V>;
    fn neg(self) -> Poly<V> {
        Poly(self.0.iter().map(|(monomial, value)| (monomial.clone(), -value)).collect())
    }
}

super::by_value!([V: Variable] Poly<V>: Add add, Sub sub, Mul mul);
