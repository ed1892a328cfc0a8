//! Greatest common divisors and partial factorisation.
//!
//! Every factor is confirmed by exact division, so a missed or wrong guess costs only simplicity.

use super::{Monomial, Poly, Rat, Variable};

/// The heuristic gives up when its evaluation points grow past this.
const MOST_BITS: u64 = 4000;

impl<V: Variable> Poly<V> {
    /// A primitive common divisor, nearly always the greatest.
    pub fn gcd(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return (self + other).primitive();
        }
        let monomial = Poly::term(self.monomial_content().gcd(&other.monomial_content()), Rat::ONE);
        if self.terms().len() == 1 || other.terms().len() == 1 {
            return monomial;
        }
        whole_gcd(&self.primitive(), &other.primitive()).map_or(monomial, |common| common.primitive())
    }

    /// A rational, and primitive factors with their multiplicities, whose product is this nonzero polynomial.
    pub fn factors(&self) -> (Rat, Vec<(Self, u32)>) {
        let (content, monomial) = (self.content(), self.monomial_content());
        let mut found: Vec<_> =
            monomial.powers().iter().map(|&(variable, power)| (Poly::variable(variable), power)).collect();
        let mut pending: Vec<_> = self.divide(&Poly::term(monomial, content.clone())).into_iter().collect();
        while let Some(next) = pending.pop() {
            match next.split() {
                Some(halves) => pending.extend(halves),
                None if next.as_constant().is_some() => {}
                None => match found.iter_mut().find(|(factor, _)| *factor == next) {
                    Some((_, power)) => *power += 1,
                    None => found.push((next, 1)),
                },
            }
        }
        found.sort();
        (content, found)
    }

    /// Two nonconstant primitive factors of a primitive polynomial, if an easy test finds them.
    fn split(&self) -> Option<[Self; 2]> {
        let by = |factor: Self| {
            let rest = self.divide(&factor)?;
            (factor.degree() > 0 && rest.degree() > 0).then_some([factor, rest])
        };
        if self.degree() < 2 {
            return None;
        }
        let mut variables = self.variables();
        variables.sort_by_key(|variable| self.degree_in(*variable));
        for &variable in &variables {
            let mut coefficients = self.coefficients_in(variable);
            let linear = coefficients.len() == 2;
            coefficients.retain(|coefficient| !coefficient.is_zero());
            coefficients.sort_by_key(|coefficient| coefficient.terms().len());
            let halves = by(coefficients.iter().fold(Poly::zero(), |common, next| common.gcd(next)));
            if halves.is_some() || linear {
                return halves;
            }
        }
        let variable = *variables.first()?;
        by(self.gcd(&self.derivative(variable))).or_else(|| match &self.coefficients_in(variable)[..] {
            [c, b, a] => {
                let root = (b * b - (a * c).scale(&4.into())).square_root()?;
                by(self.gcd(&(Poly::variable(variable) * a.scale(&2.into()) + b + root)))
            }
            _ => None,
        })
    }

    /// A polynomial whose square this is.
    pub fn square_root(&self) -> Option<Self> {
        let Some((lead, value)) = self.terms().last() else { return Some(Poly::zero()) };
        // Most polynomials are no squares, which two values show at once.
        for start in [2, 11] {
            let variables = self.variables();
            self.evaluate(|variable| {
                Rat::from(start + 3 * variables.iter().take_while(|other| **other != variable).count() as i64)
            })
            .sqrt()?;
        }
        let halved = lead.powers().iter().map(|&(variable, power)| Monomial::power(variable, power / 2));
        let first = Poly::term(halved.fold(Monomial::one(), |product, next| product.times(&next)), value.sqrt()?);
        let mut root = first.clone();
        for _ in 0..self.terms().len() {
            let rest = self - &root * &root;
            let Some((lead, value)) = rest.terms().last() else { return Some(root) };
            root = root + Poly::term(lead.clone(), value / Rat::from(2)).divide(&first)?;
        }
        None
    }
}

/// The gcd of two polynomials with whole coefficients: evaluate at a large number, and read the digits back.
fn whole_gcd<V: Variable>(left: &Poly<V>, right: &Poly<V>) -> Option<Poly<V>> {
    let content = left.content().gcd(&right.content());
    let Some(&variable) = left.variables().first().filter(|_| right.degree() > 0) else {
        return Some(Poly::constant(content));
    };
    let (left, right) = (left.primitive(), right.primitive());
    let height = |poly: &Poly<V>| poly.terms().iter().map(|(_, value)| value.abs()).max().unwrap_or(Rat::ONE);
    let mut base = height(&left).max(height(&right)) * Rat::from(2) + Rat::from(29);
    for _ in 0..3 {
        if base.bits() * u64::from(left.degree_in(variable).max(right.degree_in(variable))) > MOST_BITS {
            return None;
        }
        let point = Poly::constant(base.clone());
        let mut image = whole_gcd(&left.substitute(variable, &point), &right.substitute(variable, &point))?;
        let (mut common, mut power) = (Poly::zero(), 0);
        while !image.is_zero() {
            let digit = |value: &Rat| value - (value / &base + Rat::new(1, 2)).floor() * &base;
            let digits = Poly::from_terms(
                image.terms().iter().map(|(monomial, value)| (monomial.clone(), digit(value))).collect(),
            );
            common = common + digits.times_term(&Monomial::power(variable, power), &Rat::ONE);
            image = (image - digits).scale(&base.recip());
            power += 1;
        }
        let common = common.primitive();
        if left.divide(&common).is_some() && right.divide(&common).is_some() {
            return Some(common.scale(&content));
        }
        base = base * Rat::from(7) + Rat::from(3);
    }
    None
}
