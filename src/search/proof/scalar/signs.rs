//! The search for a proof that a polynomial is nonnegative on a region: factor it, divide it by a
//! constraint, expand it between two bounds, or complete a square, and go on with what remains.

use super::region::{Constraint, Region};
use super::{Sample, Signed};
use crate::kernel::{Form, Sign, render_poly};
use crate::term::{Map, Op, Term};

/// No longer polynomial is searched.
pub(super) const MOST_TERMS: usize = 600;

pub(super) type Poly = crate::algebra::Poly<Term>;

/// For a polynomial and a wanted strictness: its sign, or the strongest search that failed on it.
pub(super) type Memo = Map<(Poly, bool), Result<Signed, (u8, usize)>>;

pub(super) struct Search<'a> {
    pub region: &'a Region,
    constraints: Vec<&'a Constraint>,
    /// A polynomial that is negative at one of these is not tried.
    pub samples: &'a [Sample],
    pub strength: u8,
    depth: usize,
    steps: usize,
    /// Variables that must not come back.
    eliminated: Vec<Term>,
}

/// A constraint that is linear in a variable, with the size of that variable's coefficient.
pub(super) struct Bound {
    pub is_upper: bool,
    pub slope: Poly,
    pub why: Signed,
}

impl<'a> Search<'a> {
    fn new(region: &'a Region, samples: &'a [Sample], strength: u8, depth: usize, steps: usize) -> Search<'a> {
        Search {
            region,
            constraints: region.constraints.iter().collect(),
            samples,
            strength,
            depth,
            steps,
            eliminated: Vec::new(),
        }
    }

    /// Sees only what is evident.
    pub fn glance(region: &'a Region) -> Search<'a> {
        Search::new(region, &[], 0, 0, 50)
    }

    /// For use before the region is complete, when there are no samples.
    pub fn blind(region: &'a Region) -> Search<'a> {
        Search::new(region, &[], 1, 2, 200)
    }

    pub fn guided(region: &'a Region) -> Search<'a> {
        Search::new(region, region.samples(), 2, 7, 300)
    }

    pub fn thorough(region: &'a Region) -> Search<'a> {
        let mut search = Search::new(region, region.samples(), 3, if region.samples().is_empty() { 3 } else { 9 }, 400);
        search.constraints.extend(region.resolvents());
        search
    }

    pub fn form(&mut self, form: &Form, strict: bool) -> Option<Signed> {
        let (mut poly, mut parts) = (form.numerator().clone(), Vec::new());
        for (factor, power) in form.denominator() {
            match self.oriented(factor, true) {
                Some((negated, why)) => {
                    poly = if negated && power % 2 == 1 { -&poly } else { poly };
                    parts.push(why.pow(*power).inverse());
                }
                None => {
                    let nonzero = self.region.nonzero.iter().find(|(other, _)| other == factor)?.1.clone();
                    poly = poly * factor.pow(power % 2);
                    parts.push(
                        Signed { sign: Sign::Square(Box::new(nonzero)), strict: true }.pow(power.div_ceil(2)).inverse(),
                    );
                }
            }
        }
        parts.push(self.poly(&poly, strict)?);
        Some(Signed::product(parts))
    }

    /// Whether the polynomial has to be negated to be nonnegative, and the sign of the result.
    pub fn oriented(&mut self, poly: &Poly, strict: bool) -> Option<(bool, Signed)> {
        self.poly(poly, strict).map(|why| (false, why)).or_else(|| Some((true, self.poly(&-poly, strict)?)))
    }

    pub fn bound(&mut self, constraint: &Constraint, variable: Term) -> Option<Bound> {
        let [_, slope] = &constraint.poly.coefficients_in(variable)[..] else { return None };
        let (is_upper, why) = self.oriented(slope, true)?;
        Some(Bound { is_upper, slope: if is_upper { -slope } else { slope.clone() }, why })
    }

    pub fn plausible(&self, poly: &Poly, strict: bool) -> bool {
        match poly.as_constant() {
            Some(value) => value.is_positive() || (value.is_zero() && !strict),
            None => !self.samples.iter().any(|sample| sample.refutes(poly, strict)),
        }
    }

    pub fn poly(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        if let Some(value) = poly.as_constant() {
            return self.plausible(poly, strict).then(|| Signed::constant(value));
        }
        let (key, effort) = ((poly.clone(), strict), (self.strength, self.depth));
        match self.region.memo.borrow().get(&key) {
            Some(Ok(known)) => return Some(known.clone()),
            Some(Err(tried)) if *tried >= effort => return None,
            _ => {}
        }
        let found = self.search(poly, strict).or_else(|| {
            let nonzero = strict && self.region.nonzero.iter().any(|(other, _)| *other == poly.primitive());
            nonzero.then(|| self.poly(poly, false)).flatten().map(|why| self.region.strictly(poly, why))
        });
        self.region.memo.borrow_mut().insert(key, found.clone().ok_or(effort));
        found
    }

    fn search(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let enough = |why: &Signed| why.strict || !strict;
        let evident = self.as_constraint(poly, strict).or_else(|| self.term_by_term(poly).filter(enough));
        if evident.is_some() || self.steps == 0 || poly.terms().len() > MOST_TERMS || !self.plausible(poly, strict) {
            return evident;
        }
        self.steps -= 1;
        self.region.charge(poly.terms().len() * (4 + self.constraints.len())).then_some(())?;
        if self.region.roots.squares.iter().any(|(root, _)| poly.degree_in(*root) > 1) {
            return self.form(&self.region.roots.reduce(poly.clone().into()), strict);
        }
        if let Some(why) = self.by_factors(poly, strict).filter(enough) {
            return Some(why);
        }
        self.depth = self.depth.checked_sub(1)?;
        let found = (self.by_division(poly, strict))
            .or_else(|| self.by_squaring(poly, strict))
            .or_else(|| self.by_completing_a_square(poly, strict))
            .or_else(|| self.between_bounds(poly, strict))
            .or_else(|| self.by_polya(poly, strict));
        self.depth += 1;
        found
    }

    fn as_constraint(&self, poly: &Poly, strict: bool) -> Option<Signed> {
        let (lead, value) = poly.terms().last()?;
        self.constraints.iter().find_map(|constraint| {
            let ratio =
                constraint.poly.terms().last().filter(|(other, _)| other == lead).map(|(_, other)| value / other)?;
            let rest = (poly - constraint.poly.scale(&ratio))
                .as_constant()
                .filter(|rest| ratio.is_positive() && !rest.is_negative())?;
            let why = match ratio.is_one() && rest.is_zero() {
                true => constraint.why.clone(),
                false => Signed::sum(vec![
                    Signed::product(vec![Signed::constant(ratio), constraint.why.clone()]),
                    Signed::constant(rest),
                ]),
            };
            (why.strict || !strict).then_some(why)
        })
    }

    pub fn term_by_term(&self, poly: &Poly) -> Option<Signed> {
        if poly.terms().iter().any(|(_, value)| value.is_negative()) {
            return None;
        }
        let power_sign = |&(variable, power): &(Term, u32)| {
            let base = Poly::variable(variable);
            match self.as_constraint(&base, true).or_else(|| self.as_constraint(&base, false)) {
                Some(why) => Some(why.pow(power)),
                None => (power % 2 == 0).then(|| self.square(&base).pow(power / 2)),
            }
        };
        let terms = poly.terms().iter().map(|(monomial, value)| {
            let factors = monomial.powers().iter().map(power_sign).chain([Some(Signed::constant(value.clone()))]);
            factors.collect::<Option<_>>().map(Signed::product)
        });
        terms.collect::<Option<_>>().map(Signed::sum)
    }

    fn square(&self, poly: &Poly) -> Signed {
        match self.region.nonzero.iter().find(|(other, _)| other == poly) {
            Some((_, nonzero)) => Signed { sign: Sign::Square(Box::new(nonzero.clone())), strict: true },
            None => Signed::square(poly),
        }
    }

    fn by_factors(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let (mut content, factors) = poly.factors();
        if matches!(factors[..], [(_, 1)]) {
            return None;
        }
        let (mut parts, mut undecided) = (Vec::new(), Poly::one());
        for (factor, power) in &factors {
            match (strict || power % 2 == 1)
                .then(|| self.oriented(factor, true).or_else(|| self.oriented(factor, strict)))
                .flatten()
            {
                Some((negated, why)) => {
                    content = if negated && power % 2 == 1 { -content } else { content };
                    parts.push(why.pow(*power));
                }
                None => {
                    parts.push(self.square(factor).pow(power / 2));
                    undecided = undecided * factor.pow(power % 2);
                }
            }
        }
        parts.push(self.poly(&Some(undecided.scale(&content)).filter(|rest| rest != poly)?, strict)?);
        Some(Signed::product(parts))
    }

    pub fn usable(&self) -> Vec<&'a Constraint> {
        let mut usable = self.constraints.clone();
        usable.retain(|constraint| self.eliminated.iter().all(|variable| constraint.poly.degree_in(*variable) == 0));
        usable
    }

    /// Runs `search` with `variable` ruled out.
    pub fn without<T>(&mut self, variable: Term, search: impl FnOnce(&mut Self) -> T) -> T {
        self.eliminated.push(variable);
        let found = search(self);
        self.eliminated.pop();
        found
    }

    /// A + B s for a root s: one part is nonnegative, and its square is the larger.
    fn by_squaring(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        let roots = &self.region.roots;
        let is_odd = |root: &Term| poly.terms().iter().any(|(monomial, _)| monomial.degree_in(*root) % 2 == 1);
        let freed = poly
            .variables()
            .into_iter()
            .filter(|atom| matches!(atom.op(), Op::Sqrt | Op::Norm) && poly.terms().len() < 12);
        let root = roots.squares.iter().rev().map(|(root, _)| *root).chain(freed).find(is_odd)?;
        let plain = Poly::from_terms(
            poly.terms().iter().filter(|(monomial, _)| monomial.degree_in(root) % 2 == 0).cloned().collect(),
        );
        [poly - &plain, plain].into_iter().find_map(|large| {
            let small = &large - poly;
            let gap = roots.reduce((&large * &large - &small * &small).into());
            let (large, gap) = (self.poly(&large, false)?, self.form(&gap, strict)?);
            Some(Signed {
                strict: gap.strict,
                sign: Sign::Dominates(Box::new([large.sign, gap.sign]), render_poly(&small)),
            })
        })
    }

    /// 4a (a x² + b x + c) = (2a x + b)² + 4ac − b².
    fn by_completing_a_square(&mut self, poly: &Poly, strict: bool) -> Option<Signed> {
        poly.variables().into_iter().find_map(|variable| {
            let coefficients = poly.coefficients_in(variable);
            let ([.., b, a], half) = (&coefficients[..], coefficients.len() as u32 / 2) else { return None };
            let (x, four_a) = (Poly::variable(variable), a.scale(&4.into()));
            let root = a.scale(&2.into()) * x.pow(half) + b * x.pow(half - 1);
            let rest = &four_a * poly - &root * &root;
            if coefficients.len().is_multiple_of(2)
                || !self.plausible(&rest, strict)
                || (b.is_zero() && half == 1 && rest.is_zero())
            {
                return None;
            }
            let scale = self.poly(&four_a, true)?;
            let rest = self.poly(&rest, strict)?;
            Some(Signed::product(vec![Signed::sum(vec![Signed::square(&root), rest]), scale.inverse()]))
        })
    }
}
