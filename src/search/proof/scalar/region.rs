//! The region of the parameters, as polynomial constraints with their reasons.

use std::cell::{Cell, OnceCell, RefCell};

use super::samples::{Sample, Sampler, Spread};
use super::signs::{Memo, Search};
use super::{Roots, Row, Signed, scaled};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Sign};
use crate::term::{Relation, Term};

const MOST_WORK: usize = 40_000;
/// Only this many facts, the simplest, shape a region.
const MOST_ROWS: usize = 150;
const MOST_DERIVED: usize = 40;
/// Constraints with more terms than this are not combined with others.
const LONGEST_COMBINED: usize = 8;

/// A polynomial that is nonnegative on the region.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub poly: Poly<Term>,
    pub why: Signed,
}

pub struct Region {
    pub(super) constraints: Vec<Constraint>,
    /// Primitive polynomials that are not zero, each with a sign of that value.
    pub(super) nonzero: Vec<(Poly<Term>, Sign)>,
    pub roots: Roots,
    contradiction: Option<Sign>,
    samples: OnceCell<Vec<Sample>>,
    /// What follows from eliminating one variable between two constraints.
    resolvents: OnceCell<Vec<Constraint>>,
    pub(super) memo: RefCell<Memo>,
    hidden_contradiction: OnceCell<Option<Sign>>,
    /// The work done since it was last charged to a budget.
    pub work: Cell<usize>,
}

impl Region {
    /// The rows must be in the variables of `roots`.
    pub fn new(rows: &[&Row], roots: Roots) -> Region {
        let mut region = Region {
            constraints: Vec::new(),
            nonzero: Vec::new(),
            roots,
            contradiction: None,
            samples: OnceCell::new(),
            resolvents: OnceCell::new(),
            memo: RefCell::default(),
            hidden_contradiction: OnceCell::new(),
            work: Cell::new(20 * rows.len()),
        };
        for (variable, square) in region.roots.eliminated_squares().collect::<Vec<_>>() {
            let why = Signed::square(&Poly::variable(variable));
            square.into_iter().for_each(|square| {
                _ = region.admit(&Row { form: square, relation: Relation::GreaterEqual, sign: why.sign.clone() }, false)
            });
        }
        let mut pending = rows.to_vec();
        pending.sort_by_key(|row| {
            (
                row.relation != Relation::NotEqual,
                row.form.denominator().len(),
                row.form.size(),
                row.form.numerator().degree(),
            )
        });
        pending.truncate(MOST_ROWS);
        loop {
            let before = pending.len();
            pending.retain(|row| !region.admit(row, false));
            if pending.len() == before {
                pending.retain(|row| !region.admit(row, true));
            }
            if pending.is_empty() || pending.len() == before {
                return region;
            }
        }
    }

    /// Clears a row's denominators and records it. `by_squares` allows factors of unknown sign.
    fn admit(&mut self, row: &Row, by_squares: bool) -> bool {
        let (mut poly, mut factors) = (row.form.numerator().clone(), vec![row.sign.clone()]);
        for (factor, power) in row.form.denominator() {
            let (multiple, why) = match Search::blind(self).oriented(factor, true) {
                Some((negated, why)) => {
                    (Poly::constant(Rat::from(if negated { -1 } else { 1 }).pow(*power)), why.pow(*power).sign)
                }
                None => match self.nonzero.iter().find(|(other, _)| other == factor).filter(|_| by_squares) {
                    Some((_, why)) => (
                        factor.pow(power % 2),
                        Sign::Product(vec![Sign::Square(Box::new(why.clone())); power.div_ceil(2) as usize]),
                    ),
                    None => return false,
                },
            };
            poly = poly * multiple;
            factors.push(why);
        }
        let sign = if factors.len() == 1 { row.sign.clone() } else { Sign::Product(factors) };
        match row.relation {
            Relation::NotEqual if poly.is_zero() => self.contradiction = Some(sign),
            Relation::NotEqual => self.nonzero.push((poly.primitive(), scaled(poly.content().recip(), sign))),
            Relation::Equal => {
                self.constrain(-&poly, Signed { sign: scaled((-1).into(), sign.clone()), strict: false });
                self.constrain(poly, Signed { sign, strict: false });
            }
            relation => self.constrain(poly, Signed { sign, strict: relation == Relation::Greater }),
        }
        self.memo.take();
        true
    }

    fn constrain(&mut self, poly: Poly<Term>, why: Signed) {
        let Some(constraint) = self.simplified(poly, why) else { return };
        // A nonnegative number with a positive square is positive.
        let root = constraint.poly.square_root().filter(|root| constraint.why.strict && root.degree() > 0);
        if let Some((root, (negated, sign))) =
            root.and_then(|root| Search::glance(self).oriented(&root, false).map(|sign| (root, sign)))
        {
            let sign = Sign::Dominates(Box::new([sign.sign, constraint.why.sign]), 0.into());
            return self.constrain(if negated { -&root } else { root }, Signed { sign, strict: true });
        }
        if constraint.poly.degree() == 0 {
            let gap = Signed::constant(-constraint.poly.constant_term());
            self.contradiction = Some(Signed::sum(vec![constraint.why, gap]).sign);
        } else if let Some(known) = self.constraints.iter_mut().find(|known| known.poly == constraint.poly) {
            if constraint.why.strict && !known.why.strict {
                *known = constraint;
            }
        } else {
            self.constraints.push(constraint);
        }
    }

    /// The constraint without the factors that are known to be positive; `None` if it says nothing.
    fn simplified(&self, mut poly: Poly<Term>, why: Signed) -> Option<Constraint> {
        let mut divisors = Vec::new();
        for known in self.constraints.iter().filter(|known| known.why.strict) {
            while let Some(quotient) = poly
                .divide(&known.poly)
                .filter(|quotient| quotient.degree() > 0 || quotient.constant_term().is_negative())
            {
                divisors.push(known.why.clone().inverse());
                poly = quotient;
            }
        }
        let (_, factors) =
            if poly.degree() > 1 && poly.terms().len() < 30 { poly.factors() } else { (Rat::ONE, Vec::new()) };
        for (factor, power) in factors.iter().filter(|_| factors.len() > 1) {
            if let Some((negated, sign)) = Search::glance(self).oriented(factor, true) {
                poly = poly.divide(&if negated { -factor } else { factor.clone() }.pow(*power))?;
                divisors.push(sign.pow(*power).inverse());
            }
        }
        if poly.as_constant().is_some_and(|value| value.is_positive() || (value.is_zero() && !why.strict)) {
            return None;
        }
        let size = Some(poly.content().abs()).filter(|size| !size.is_zero() && !size.is_one()).map(|size| size.recip());
        let poly = poly.scale(size.as_ref().unwrap_or(&Rat::ONE));
        divisors.extend(size.map(Signed::constant));
        let why = if divisors.is_empty() { why } else { Signed::product([vec![why], divisors].concat()) };
        Some(Constraint { why: self.strictly(&poly, why), poly })
    }

    /// A nonnegative polynomial's sign, made strict if it is known to be nonzero.
    pub(super) fn strictly(&self, poly: &Poly<Term>, why: Signed) -> Signed {
        let same_shape = |(other, _): &&(Poly<Term>, Sign)| {
            !why.strict && other.terms().len() == poly.terms().len() && *other == poly.primitive()
        };
        match self.nonzero.iter().find(same_shape) {
            Some((_, nonzero)) => Signed {
                sign: Sign::Strict(Box::new([why.sign, scaled(poly.content(), nonzero.clone())])),
                strict: true,
            },
            None => why,
        }
    }

    /// Counts work; false once there has been too much for one question.
    pub(super) fn charge(&self, work: usize) -> bool {
        self.work.set(self.work.get() + work);
        self.work.get() < MOST_WORK
    }

    /// Points of the region, the least extreme first; none if it seems empty.
    pub fn samples(&self) -> &[Sample] {
        self.samples.get_or_init(|| {
            self.charge(self.constraints.len().pow(2) * 4);
            let mut sampler = Sampler::new(&self.constraints, &self.roots.squares);
            let Some(first) = sampler.draw(Spread::Moderate).or_else(|| sampler.draw(Spread::Extreme)) else {
                self.charge(self.constraints.len().pow(2) * 4);
                let Some(first) = sampler.wander(None, Spread::Moderate) else {
                    return Vec::new();
                };
                let others = [Spread::Wide, Spread::Wide, Spread::Extreme, Spread::Extreme]
                    .map(|spread| sampler.wander(Some(&first), spread));
                return [first].into_iter().chain(others.into_iter().flatten()).collect();
            };
            let count = if self.constraints.is_empty() { 2 } else { 7 };
            let spreads = [vec![Spread::Wide; count], vec![Spread::Extreme; count + 1]].concat();
            [first].into_iter().chain(spreads.into_iter().filter_map(|spread| sampler.draw(spread))).collect()
        })
    }

    pub(super) fn resolvents(&self) -> &[Constraint] {
        self.resolvents.get_or_init(|| self.resolve(&self.constraints, &self.constraints))
    }

    fn resolve(&self, firsts: &[Constraint], seconds: &[Constraint]) -> Vec<Constraint> {
        let mut search = Search::blind(self);
        let mut found: Vec<Constraint> = Vec::new();
        let is_short = |constraint: &&Constraint| constraint.poly.terms().len() <= LONGEST_COMBINED;
        let pairs = firsts
            .iter()
            .filter(is_short)
            .flat_map(|first| seconds.iter().filter(is_short).map(move |second| (first, second)));
        for (first, second) in pairs.take_while(|_| self.charge(2)) {
            for variable in first.poly.variables().into_iter().filter(|variable| second.poly.degree_in(*variable) == 1)
            {
                let (Some(one), Some(other)) = (search.bound(first, variable), search.bound(second, variable)) else {
                    continue;
                };
                if one.is_upper == other.is_upper {
                    continue;
                }
                let poly = &other.slope * &first.poly + &one.slope * &second.poly;
                let parts = [(other.why, first), (one.why, second)]
                    .map(|(slope, constraint)| Signed::product(vec![slope, constraint.why.clone()]));
                let new = |next: &Constraint| {
                    !found
                        .iter()
                        .chain(&self.constraints)
                        .any(|known| known.poly == next.poly && known.why.strict >= next.why.strict)
                };
                self.charge(4 * poly.terms().len());
                let next = self.simplified(poly, Signed::sum(parts.into())).filter(new);
                found.extend(next);
            }
        }
        found.sort_by_key(|constraint| (constraint.poly.degree(), constraint.poly.terms().len()));
        found.truncate(MOST_DERIVED);
        found
    }

    /// A strict sign whose value is zero, if the constraints cannot all hold.
    pub fn contradiction(&self) -> Option<Sign> {
        if self.contradiction.is_some() || !self.samples().is_empty() {
            return self.contradiction.clone();
        }
        self.hidden_contradiction.get_or_init(|| self.search_contradiction()).clone()
    }

    fn search_contradiction(&self) -> Option<Sign> {
        let further = self.resolve(self.resolvents(), &[&self.constraints[..], self.resolvents()].concat());
        self.constraints.iter().chain(self.resolvents()).chain(&further).find_map(|constraint| {
            let opposite = Search::thorough(self).poly(&-&constraint.poly, !constraint.why.strict)?;
            Some(Signed::sum(vec![opposite, constraint.why.clone()]).sign)
        })
    }

    /// A sign with this value, which must be in the variables of the region's roots.
    pub fn nonnegative(&self, form: &Form, strict: bool) -> Option<Signed> {
        if let Some(value) = form.as_constant() {
            return (value.is_positive() || (value.is_zero() && !strict)).then(|| Signed::constant(value));
        }
        let attempt = |mut search: Search| search.form(form, strict);
        attempt(Search::glance(self)).or_else(|| attempt(Search::guided(self))).or_else(|| {
            let plausible = self.samples().iter().all(|sample| sample.form(form) >= 0.0 || sample.form(form).is_nan());
            plausible.then(|| attempt(Search::thorough(self))).flatten()
        })
    }

    /// A sign with this value that is known not to be zero.
    pub fn nonzero(&self, form: &Form) -> Option<Sign> {
        let (content, factors) = Some(form.numerator()).filter(|poly| !poly.is_zero())?.factors();
        let factor_sign = |factor: &Poly<Term>| {
            let known = self.nonzero.iter().find(|(other, _)| other == factor).map(|(_, sign)| sign.clone());
            let signed =
                |side: i64| Some(scaled(side.into(), self.nonnegative(&factor.scale(&side.into()).into(), true)?.sign));
            known.or_else(|| signed(1)).or_else(|| signed(-1))
        };
        let whole =
            self.nonzero.iter().find(|(other, _)| *other == form.numerator().primitive()).map(|(_, sign)| sign.clone());
        let mut parts = vec![Sign::Term(content.into())];
        for (factor, power) in factors.iter().filter(|_| whole.is_none()) {
            parts.extend(vec![factor_sign(factor)?; *power as usize]);
        }
        for (factor, power) in form.denominator() {
            parts.extend(vec![Sign::Inverse(Box::new(factor_sign(factor)?)); *power as usize]);
        }
        Some(Sign::Product(parts.into_iter().chain(whole).collect()))
    }
}
