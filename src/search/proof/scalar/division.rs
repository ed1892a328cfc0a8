//! The sign of a polynomial from its quotient and remainder by a constraint.

use super::Signed;
use super::signs::{MOST_TERMS, Poly, Search};
use crate::algebra::Rat;
use crate::term::Term;

impl Search<'_> {
    /// a^n P = Q g + R for a constraint g with leading coefficient ±a in some variable, and Q, R ≥ 0.
    pub fn by_division(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let (variables, mut candidates) = (poly.variables(), Vec::new());
        for constraint in self.usable() {
            for &variable in
                variables.iter().filter(|v| (1..=poly.degree_in(**v)).contains(&constraint.poly.degree_in(**v)))
            {
                let Some(lead) = constraint.poly.coefficients_in(variable).pop() else { continue };
                let Some((power, mut quotient, mut rest)) = pseudo_divide(poly, &constraint.poly, &lead, variable)
                else {
                    self.region.charge(8 * MOST_TERMS).then_some(())?;
                    continue;
                };
                if power % 2 == 1
                    && self
                        .samples
                        .first()
                        .map_or_else(|| lead.content().is_negative(), |sample| sample.poly(&lead) < 0.0)
                {
                    (quotient, rest) = (-&quotient, -&rest);
                }
                if self.plausible(&quotient, false) && self.plausible(&rest, strict && !constraint.why.strict) {
                    let size = quotient.terms().len() + rest.terms().len() + 3 * rest.variables().len();
                    candidates.push((size, constraint, variable, lead, power, quotient, rest));
                }
            }
        }
        candidates.sort_by_key(|candidate| candidate.0);
        candidates.into_iter().find_map(|(_, constraint, variable, lead, power, quotient, rest)| {
            let whole = &quotient * &constraint.poly + &rest;
            let scale = if power == 0 {
                Signed::constant(Rat::ONE)
            } else {
                self.poly(&whole.divide(poly).filter(|_| !lead.is_zero())?, true)?
            };
            let mut remainder = |strict: bool| match rest.degree_in(variable) {
                0 => self.without(variable, |this| this.poly(&rest, strict)),
                _ => self.poly(&rest, strict),
            };
            let rest =
                remainder(strict).or_else(|| (strict && constraint.why.strict).then(|| remainder(false)).flatten())?;
            let multiple = Signed::product(vec![self.poly(&quotient, strict && !rest.strict)?, constraint.why.clone()]);
            Some(Signed::product(vec![Signed::sum(vec![multiple, rest]), scale.inverse()]))
        })
    }
}

/// The least n, and Q and R, with lead^n P = Q g + R and R of lower degree than g in the variable;
/// `None` if they grow too long.
fn pseudo_divide(poly: &Poly, divisor: &Poly, lead: &Poly, variable: Term) -> Option<(u32, Poly, Poly)> {
    let (degree, mut power, mut quotient, mut rest) = (divisor.degree_in(variable), 0, Poly::zero(), poly.clone());
    while rest.degree_in(variable) >= degree {
        let excess = Poly::variable(variable).pow(rest.degree_in(variable) - degree);
        let top = rest.coefficients_in(variable).pop().unwrap_or_else(Poly::zero);
        let next = top.divide(lead).unwrap_or_else(|| {
            (power, quotient, rest) = (power + 1, &quotient * lead, &rest * lead);
            top.clone()
        }) * excess;
        rest = rest - &next * divisor;
        quotient = quotient + next;
        (rest.terms().len().max(quotient.terms().len()) <= MOST_TERMS).then_some(())?;
    }
    Some((power, quotient, rest))
}
