//! The unknowns, the case being checked, and the operations on numbers that need them.

use std::cmp::Ordering;

use super::eliminate::Constraint;
use super::interval::{self, End, Interval};
use super::number::{Number, Unknown};
use super::{Cause, Checked, Stop};
use crate::algebra::{Poly, Rat};
use crate::term::{Relation, Symbol, Term};

/// Larger numbers are refused.
const MAX_BITS: usize = 1 << 14;
const MAX_DEGREE: u32 = 64;
const MAX_TERMS: usize = 256;
/// A constant with more bits for each place of precision, or with more terms, is replaced by an enclosure.
const BITS_PER_PLACE: u64 = 16;
const MAX_CONSTANT_TERMS: usize = 8;

/// What an unknown stands for. Equal kinds stand for one number, except `Free` and `Index`.
#[derive(Clone, PartialEq, Debug)]
pub(super) enum Kind {
    Free,
    /// Any of 0, 1, 2, ….
    Index,
    Root(Poly<Unknown>),
    Exp(Number),
    Log(Number),
    /// A base to the power of an `Index`.
    Power(Rat, Unknown),
    Constant(Number),
    /// A sequence's subscripts and a coordinate.
    Entry(Symbol, Vec<Number>, usize),
    /// A sum or product, the variables in scope, their values and its first index, and a coordinate.
    Fold(Term, Vec<Symbol>, Vec<Number>, usize),
}

pub(super) struct Meaning {
    pub kind: Kind,
    pub range: Interval,
    /// Whether the low and the high end are excluded.
    pub open: [bool; 2],
    /// Whether it is one number, rather than one for each value of a variable.
    constant: bool,
}

pub struct Reals {
    pub(super) unknowns: Vec<Meaning>,
    /// The constraints that single out the case being checked.
    pub(super) case: Vec<Constraint>,
    precision: u32,
    /// What may still be spent.
    pub work: u64,
}

impl Reals {
    pub(super) fn new(precision: u32, work: u64) -> Reals {
        Reals { unknowns: Vec::new(), case: Vec::new(), precision: precision.clamp(8, 1024), work }
    }

    pub(super) fn spend(&mut self, amount: usize) -> Checked<()> {
        self.work = self.work.saturating_sub(amount as u64);
        if self.work == 0 { Err(Stop::Undecided("the work limit was reached")) } else { Ok(()) }
    }

    pub(super) fn unknown(&mut self, kind: Kind, range: Interval, open: [bool; 2]) -> Number {
        let shared = !matches!(kind, Kind::Free | Kind::Index);
        let same = |known: &Meaning| shared && known.kind == kind && known.range == range && known.open == open;
        let position = self.unknowns.iter().position(same).unwrap_or_else(|| {
            let constant = match &kind {
                Kind::Root(square) => self.is_constant(&square.clone().into()),
                Kind::Exp(value) | Kind::Log(value) | Kind::Constant(value) => self.is_constant(value),
                _ => false,
            };
            self.unknowns.push(Meaning { kind, range, open, constant });
            self.unknowns.len() - 1
        });
        Poly::variable(position).into()
    }

    pub(super) fn anything(&mut self, range: Interval) -> Number {
        self.unknown(Kind::Free, range, [false; 2])
    }

    pub(super) fn any_index(&mut self) -> Number {
        self.unknown(Kind::Index, Interval::upward_of(Rat::ZERO), [false; 2])
    }

    fn is_constant(&self, value: &Number) -> bool {
        value.parts().iter().flat_map(Poly::variables).all(|unknown| self.unknowns[unknown].constant)
    }

    pub(super) fn range(&self, value: &Poly<Unknown>) -> Interval {
        value.terms().iter().fold(Interval::point(Rat::ZERO), |sum, (monomial, coefficient)| {
            let powers =
                monomial.powers().iter().map(|&(unknown, exponent)| self.unknowns[unknown].range.power(exponent));
            sum.plus(&powers.fold(Interval::point(coefficient.clone()), |product, power| product.times(&power)))
        })
    }

    pub fn enclose(&self, value: &Number) -> Interval {
        match value {
            Number::Exact(value) => Interval::point(value.clone()),
            Number::Formal(parts) => self.range(&parts[0]).times(&self.range(&parts[1]).inverse()),
        }
    }

    /// The same polynomial with no root squared, unless it grows too long for that.
    pub(super) fn reduce(&self, mut value: Poly<Unknown>) -> Poly<Unknown> {
        for (unknown, meaning) in self.unknowns.iter().enumerate().rev() {
            if let Kind::Root(square) = &meaning.kind
                && value.terms().len() <= MAX_TERMS
                && value.degree_in(unknown) > 1
            {
                let coefficients = value.coefficients_in(unknown);
                value = coefficients.chunks(2).rev().fold(Poly::zero(), |sum, pair| {
                    sum * square + &pair[0] + pair.get(1).map_or(Poly::zero(), |odd| odd * Poly::variable(unknown))
                });
            }
        }
        value
    }

    fn pay_for(&mut self, coefficient: &Rat, degree: u32) -> Checked<()> {
        let bits = coefficient.bits() as usize;
        if bits > MAX_BITS || degree > MAX_DEGREE {
            return Err(Stop::Undecided("a number is too large"));
        }
        self.spend(1 + 4 * degree as usize + if bits < 64 { 0 } else { 16 + bits / 6 + bits * bits / 16_384 })
    }

    /// The limit keeps the next product of two polynomials quick.
    pub(super) fn pay_for_terms(&mut self, count: usize) -> Checked<()> {
        self.spend(count * count.min(16) + self.unknowns.len() / 4)?;
        if count > MAX_TERMS { Err(Stop::Undecided("a polynomial is too long")) } else { Ok(()) }
    }

    /// Pays for a result, and keeps it small.
    pub(super) fn settle(&mut self, value: Number) -> Checked<Number> {
        let longest = BITS_PER_PLACE * u64::from(self.precision);
        let (value, is_long) = match &value {
            Number::Exact(exact) => {
                self.pay_for(exact, 0)?;
                let is_long = exact.bits() > longest && !exact.is_integer();
                (value, is_long)
            }
            Number::Formal(parts) => {
                let terms = || parts.iter().flat_map(Poly::terms);
                terms().try_for_each(|(monomial, value)| self.pay_for(value, monomial.degree() + 1))?;
                self.pay_for_terms(terms().count())?;
                let is_long =
                    terms().count() > MAX_CONSTANT_TERMS || terms().any(|(_, value)| value.bits() > longest / 6);
                let value = Number::quotient(self.reduce(parts[0].clone()), self.reduce(parts[1].clone()));
                self.spend(value.parts()[0].terms().len().saturating_sub(terms().count()) * 16)?;
                let is_long = is_long && value.exact().is_none() && self.is_constant(&value);
                (value, is_long)
            }
        };
        if !is_long {
            return Ok(value);
        }
        self.spend(128 * value.parts()[0].terms().len())?;
        let range = self.enclose(&value);
        let leading_zeros =
            range.high.finite().map_or(0, |end| end.denominator().bits().saturating_sub(end.numerator().bits()));
        let range = range.image(End::Below, self.precision + leading_zeros as u32, interval::identity);
        Ok(self.unknown(Kind::Constant(value), range, [false; 2]))
    }

    /// Whether the value is positive, or if not `strict` at least zero, throughout the case.
    pub fn is_positive(&mut self, value: &Number, strict: bool) -> Checked<bool> {
        let constraint = match value {
            Number::Exact(value) => return Ok(if strict { value.is_positive() } else { !value.is_negative() }),
            Number::Formal(parts) => Constraint::new(self.reduce(parts[0].clone()), strict),
        };
        if self.excludes(constraint.negated())? {
            Ok(true)
        } else if self.excludes(constraint.clone())? {
            Ok(false)
        } else {
            Err(Stop::Split(Box::new(constraint)))
        }
    }

    /// True only if `left <= right`, and false only if `left >= right`: for choices that agree at a tie.
    pub(super) fn leans_below(&mut self, left: &Number, right: &Number) -> Checked<bool> {
        let gap = right - left;
        match self.is_positive(&gap, false) {
            Err(Stop::Split(_)) if matches!(self.is_positive(&gap, true), Ok(false)) => Ok(false),
            decided => decided,
        }
    }

    pub fn compare(&mut self, left: &Number, right: &Number) -> Checked<Ordering> {
        let gap = left - right;
        Ok(match self.is_positive(&gap, true)? {
            true => Ordering::Greater,
            false if self.is_positive(&gap, false)? => Ordering::Equal,
            false => Ordering::Less,
        })
    }

    /// Lexicographic order, with missing entries read as 0.
    pub(super) fn compare_lists(&mut self, left: &[Number], right: &[Number]) -> Checked<Ordering> {
        for at in 0..left.len().max(right.len()) {
            let order = self.compare(left.get(at).unwrap_or(&Number::ZERO), right.get(at).unwrap_or(&Number::ZERO))?;
            if order.is_ne() {
                return Ok(order);
            }
        }
        Ok(Ordering::Equal)
    }

    /// Whether `value` stands in this relation to zero.
    pub fn relates(&mut self, value: &Number, relation: Relation) -> Checked<bool> {
        Ok(match relation {
            Relation::Equal => self.compare(value, &Number::ZERO)?.is_eq(),
            Relation::NotEqual => self.compare(value, &Number::ZERO)?.is_ne(),
            Relation::GreaterEqual => self.is_positive(value, false)?,
            Relation::Greater => self.is_positive(value, true)?,
            Relation::LessEqual => !self.is_positive(value, true)?,
            Relation::Less => !self.is_positive(value, false)?,
        })
    }

    pub(super) fn min(&mut self, left: Number, right: Number) -> Checked<Number> {
        Ok(if self.leans_below(&left, &right)? { left } else { right })
    }

    pub(super) fn max(&mut self, left: Number, right: Number) -> Checked<Number> {
        Ok(if self.leans_below(&left, &right)? { right } else { left })
    }

    pub(super) fn abs(&mut self, value: Number) -> Checked<Number> {
        self.max(-&value, value)
    }

    pub(super) fn clamp(&mut self, value: Number, range: &Interval) -> Checked<Number> {
        let value = range.low.finite().into_iter().try_fold(value, |value, low| self.max(value, low.into()))?;
        range.high.finite().into_iter().try_fold(value, |value, high| self.min(value, high.into()))
    }

    pub(super) fn inverse(&mut self, value: &Number) -> Checked<Number> {
        Ok(match (self.compare(value, &Number::ZERO)?, value) {
            (Ordering::Equal, _) => return Err(Cause::ZeroDivisor.into()),
            (_, Number::Exact(value)) => value.recip().into(),
            (Ordering::Greater, Number::Formal(parts)) => Number::quotient(parts[1].clone(), parts[0].clone()),
            (Ordering::Less, Number::Formal(parts)) => Number::quotient(-&parts[1], -&parts[0]),
        })
    }

    pub(super) fn sqrt(&mut self, value: &Number) -> Checked<Number> {
        if !self.is_positive(value, false)? {
            return Err(Cause::NegativeRoot.into());
        }
        self.spend(32)?;
        if let Some(root) = value.exact().and_then(Rat::sqrt) {
            return Ok(root.into());
        }
        self.spend(8 * self.precision as usize)?;
        let [top, bottom] = &*value.parts();
        let square = self.reduce(top * bottom);
        let range = self.range(&square).image(End::ZERO, self.precision, interval::sqrt);
        Ok(self.unknown(Kind::Root(square), range, [false; 2]) * Number::quotient(Poly::one(), bottom.clone()))
    }

    pub(super) fn exp(&mut self, value: Number) -> Checked<Number> {
        if value == Number::ZERO {
            return Ok(Number::ONE);
        }
        self.spend(24 * self.precision as usize)?;
        let range = self.enclose(&value).image(End::ZERO, self.precision, interval::exp);
        let open = [range.low == End::ZERO, false];
        Ok(self.unknown(Kind::Exp(value), range, open))
    }

    pub(super) fn log(&mut self, value: Number) -> Checked<Number> {
        if !self.is_positive(&value, true)? {
            return Err(Cause::Logarithm.into());
        }
        if value == Number::ONE {
            return Ok(Number::ZERO);
        }
        self.spend(24 * self.precision as usize)?;
        let range = self.enclose(&value).image(End::Below, self.precision, interval::log);
        Ok(self.unknown(Kind::Log(value), range, [false; 2]))
    }

    pub(super) fn floor(&mut self, value: &Number) -> Checked<Number> {
        let range = self.enclose(value);
        match (range.low.finite().map(Rat::floor), range.high.finite().map(Rat::floor)) {
            (Some(low), Some(high)) if low == high => Ok(low.into()),
            _ => Err(Stop::Undecided("a floor or ceiling is not known")),
        }
    }

    pub(super) fn power(&mut self, base: &Number, exponent: &Number) -> Checked<Number> {
        if let Some(whole) = exponent.whole() {
            let base = if whole < 0 { self.inverse(base)? } else { base.clone() };
            let size = whole.unsigned_abs();
            return (0..size.checked_ilog2().map_or(0, |top| top + 1)).rev().try_fold(Number::ONE, |power, bit| {
                let square = self.settle(&power * &power)?;
                if size >> bit & 1 == 1 { self.settle(square * &base) } else { Ok(square) }
            });
        }
        if let Some(power) = base.exact().map(|base| self.geometric(base, exponent)).transpose()?.flatten() {
            return Ok(power);
        }
        let fraction = exponent.exact().filter(|exponent| !exponent.is_integer());
        match (self.compare(base, &Number::ZERO)?, fraction) {
            (Ordering::Less, Some(_)) => Err(Cause::NegativeRoot.into()),
            (Ordering::Equal, _) if self.is_positive(exponent, true)? => Ok(Number::ZERO),
            (Ordering::Equal, Some(_)) => Err(Cause::ZeroDivisor.into()),
            (Ordering::Greater, Some(fraction)) if (fraction.denominator() / Rat::from(2)).is_integer() => {
                let root = self.sqrt(base)?;
                self.power(&root, &(exponent + exponent))
            }
            (Ordering::Greater, _) => {
                let log = self.log(base.clone())?;
                self.exp(log * exponent)
            }
            _ => Err(Stop::Undecided("an exponent is not known to be whole")),
        }
    }

    /// A nonzero base to a power that is a whole combination of indexes.
    fn geometric(&mut self, base: &Rat, exponent: &Number) -> Checked<Option<Number>> {
        let Some(exponent) = exponent.polynomial().filter(|exponent| exponent.degree() == 1 && !base.is_zero()) else {
            return Ok(None);
        };
        let mut product = Number::ONE;
        for (monomial, times) in exponent.terms() {
            let Some(times) = times.to_i64() else { return Ok(None) };
            // Keeping the size at least 1 makes a^k and (1/a)^k one unknown.
            let (large, sign) = if base.abs() < Rat::ONE { (base.recip(), -1) } else { (base.clone(), 1) };
            let factor = match *monomial.powers() {
                [] => large.into(),
                [(index, _)] if self.unknowns[index].kind == Kind::Index => {
                    let range = if large.is_positive() { Interval::upward_of(Rat::ONE) } else { Interval::LINE };
                    if large.is_one() {
                        Number::ONE
                    } else {
                        self.unknown(Kind::Power(large, index), range, [false; 2])
                    }
                }
                _ => return Ok(None),
            };
            product = product * self.power(&factor, &(Number::from(times) * Number::from(sign)))?;
        }
        Ok(Some(product))
    }
}
