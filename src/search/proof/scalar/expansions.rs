//! The sign of a polynomial from an expansion whose coefficients have signs: Pólya's and Bernstein's.

use super::Signed;
use super::region::Constraint;
use super::signs::{Bound, Poly, Search};
use crate::kernel::Sign;
use crate::term::Term;

const HIGHEST_POLYA: u32 = 40;

impl Search<'_> {
    /// A polynomial that is positive for all x ≥ 0 has no negative term once it is multiplied by a high power of 1 + x.
    pub fn by_polya(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let (&[variable], true) = (&poly.variables()[..], self.strength > 2) else { return None };
        let is_even = poly.terms().iter().all(|(monomial, _)| monomial.degree().is_multiple_of(2));
        let factor = Poly::one() + Poly::variable(variable).pow(1 + u32::from(is_even));
        let (scale, mut product) = (self.term_by_term(&factor)?, poly.clone());
        (1..=HIGHEST_POLYA).find_map(|power| {
            product = &product * &factor;
            let why = self
                .region
                .charge(product.terms().len())
                .then(|| self.term_by_term(&product))?
                .filter(|why| why.strict || !strict)?;
            Some(Signed::product(vec![why, scale.pow(power).inverse()]))
        })
    }

    /// The Bernstein expansion between a lower and an upper bound on one variable.
    pub fn between_bounds(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let usable = self.usable();
        poly.variables().into_iter().find_map(|variable| {
            let bounds: Vec<_> =
                usable.iter().filter_map(|constraint| Some((*constraint, self.bound(constraint, variable)?))).collect();
            let (uppers, lowers): (Vec<_>, Vec<_>) = bounds.iter().partition(|(_, bound)| bound.is_upper);
            let mut pairs = lowers.iter().flat_map(|low| uppers.iter().map(move |high| (*low, *high)));
            pairs.find_map(|(low, high)| {
                self.without(variable, |this| this.bernstein(poly, strict, variable, low, high))
            })
        })
    }

    fn bernstein(
        &mut self,
        poly: &Poly,
        strict: bool,
        variable: Term,
        low: &(&Constraint, Bound),
        high: &(&Constraint, Bound),
    ) -> Option<Signed> {
        // With a = s₂ g₁ and b = s₁ g₂, where s is a bound's slope: s₁ s₂ x (a + b) = s₁ c₂ a − s₂ c₁ b.
        let [c1, c2] = [low, high].map(|(constraint, _)| constraint.poly.coefficients_in(variable).swap_remove(0));
        let (s1, s2) = (&low.1.slope, &high.1.slope);
        let (width, slopes) = (s2 * &c1 + s1 * &c2, s1 * s2);
        let times = |row: &[Poly], at_low: &Poly, at_high: &Poly| -> Vec<Poly> {
            let part = |at: Option<usize>, factor: &Poly| {
                at.and_then(|at| row.get(at)).map_or_else(Poly::zero, |value| value * factor)
            };
            (0..=row.len()).map(|at| part(Some(at), at_low) + part(at.checked_sub(1), at_high)).collect()
        };
        let mut powers = poly.coefficients_in(variable);
        let degree = powers.len() as u32 - 1;
        let (mut coefficients, mut unit) = (vec![powers.pop()?], vec![Poly::one()]);
        while let Some(next) = powers.pop() {
            unit = times(&unit, &slopes, &slopes);
            let shifted = times(&coefficients, &-&(s2 * &c1), &(s1 * &c2));
            coefficients = shifted.iter().zip(&unit).map(|(value, unit)| value + unit * &next).collect();
        }
        let ends_hold =
            |this: &Self, row: &[Poly]| this.plausible(&row[0], false) && this.plausible(&row[row.len() - 1], false);
        for _ in 0..if self.strength > 2 { 8 } else { 2 } {
            if ends_hold(self, &coefficients) && !coefficients.iter().all(|value| self.plausible(value, false)) {
                coefficients = times(&coefficients, &Poly::one(), &Poly::one());
            }
        }
        if !coefficients.iter().all(|value| self.plausible(value, false)) {
            return None;
        }
        let width = self.poly(&width, true)?;
        let sign_of =
            |value: &Poly| strict.then(|| self.poly(value, true)).flatten().or_else(|| self.poly(value, false));
        let signs: Vec<Signed> = coefficients.iter().map(sign_of).collect::<Option<_>>()?;
        let is_strict = signs.iter().any(|why| why.strict)
            && (low.0.why.strict || signs[0].strict)
            && (high.0.why.strict || signs[signs.len() - 1].strict);
        let [a, b] = [(low, high), (high, low)]
            .map(|(own, other)| Signed::product(vec![own.0.why.clone(), other.1.why.clone()]).sign);
        let expansion = Sign::Bernstein(Box::new([a, b, width.sign]), signs.into_iter().map(|why| why.sign).collect());
        let scale = Signed::product(vec![low.1.why.clone(), high.1.why.clone()]).pow(degree).inverse();
        (is_strict || !strict).then(|| Signed::product(vec![Signed { sign: expansion, strict: is_strict }, scale]))
    }
}
