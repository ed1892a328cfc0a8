//! Irrational step sizes. Each is proved to lie in a tiny interval, and an update that uses it becomes an inexact
//! update with rational coefficients.

use super::is_parameter;
use super::known::{Known, axiom};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Schema, Sign, Theorem, render, render_monomial};
use crate::search::solver::{Real, Wide, dyadic};
use crate::term::{Map, Op, Relation, Sort, Term};

/// The bits of an interval's ends, and those of a coefficient that stands in for a number in it.
const END_BITS: u32 = 60;
const COEFFICIENT_BITS: u32 = 36;

/// `ends[0] ≤ number ≤ ends[1]`, with proofs of both.
#[derive(Clone)]
struct Enclosure {
    ends: [Rat; 2],
    proofs: [Theorem; 2],
}

#[derive(Default)]
pub struct Enclosures {
    /// For a named number, the equation that gives it.
    definitions: Map<Term, Theorem>,
    atoms: Map<Term, Option<Enclosure>>,
}

fn bound(term: Term, end: &Rat, upper: bool) -> Term {
    if upper { term.at_most(end.clone()) } else { term.at_least(end.clone()) }
}

fn number(value: Rat) -> Sign {
    Sign::Term(value.into())
}

/// A short number just beyond `value`.
fn outward(value: Wide, upper: bool) -> Rat {
    let step = libm::scalbn(value.magnitude(), 2 - END_BITS as i32);
    dyadic(value + (if upper { step } else { -step }).into(), END_BITS)
}

impl Enclosures {
    /// Notes the facts that give a name by a formula.
    pub fn new(known: &mut Known, facts: &[Theorem]) -> Enclosures {
        let mut enclosures = Enclosures::default();
        for theorem in facts {
            if let (Op::Relation(Relation::Equal), &[left, right]) = theorem.conclusion().view()
                && is_parameter(left)
                && is_parameter(right)
                && let Some(name) =
                    known.form(left).ok().and_then(|form| form.as_variable()).filter(|name| name.head().is_some())
            {
                enclosures.definitions.entry(name).or_insert_with(|| theorem.clone());
            }
        }
        enclosures
    }

    /// Whether the atom is a number that can be enclosed.
    pub fn has(&mut self, known: &mut Known, atom: Term) -> bool {
        is_parameter(atom) && self.atom(known, atom).is_some()
    }

    /// Only positive atoms are enclosed.
    fn atom(&mut self, known: &mut Known, atom: Term) -> Option<Enclosure> {
        if let Some(found) = self.atoms.get(&atom) {
            return found.clone();
        }
        self.atoms.insert(atom, None);
        let found = match self.definitions.get(&atom).cloned() {
            Some(equation) => self.named(known, atom, equation),
            None if *atom.op() == Op::Sqrt => self.root(known, atom),
            None => None,
        };
        let found = found.filter(|found| found.ends[0].is_positive())?;
        self.atoms.insert(atom, Some(found.clone()));
        Some(found)
    }

    fn named(&mut self, known: &mut Known, name: Term, equation: Theorem) -> Option<Enclosure> {
        let value = self.term(known, equation.conclusion().args()[1])?;
        let [low, high] = [(0, 1), (1, -1)].map(|(side, direction)| {
            let sign = Sign::Sum(vec![Sign::Fact(0), Sign::Product(vec![number(direction.into()), Sign::Fact(1)])]);
            known
                .combine(
                    bound(name, &value.ends[side], side == 1),
                    sign,
                    &[value.proofs[side].clone(), equation.clone()],
                )
                .ok()
        });
        Some(Enclosure { proofs: [low?, high?], ends: value.ends })
    }

    fn root(&mut self, known: &mut Known, root: Term) -> Option<Enclosure> {
        let inner = self.term(known, root.args()[0]).filter(|inner| inner.ends[0].is_positive())?;
        let ends = [0, 1].map(|side| outward(Wide::near(&inner.ends[side]).sqrt(), side == 1));
        let squares =
            |side: usize| Sign::Sum(vec![Sign::Fact(0), number((&inner.ends[side] - ends[side].pow(2)).abs())]);
        let above = Sign::Dominates(Box::new([Sign::Fact(1), squares(0)]), ends[0].clone().into());
        let below = Sign::Dominates(Box::new([number(ends[1].clone()), squares(1)]), root);
        let low = known.combine(
            bound(root, &ends[0], false),
            above,
            &[inner.proofs[0].clone(), axiom(Schema::Nonnegative, &[root]).ok()?],
        );
        let high = known.combine(bound(root, &ends[1], true), below, &inner.proofs[1..]);
        let defined = Sign::Sum(vec![Sign::Fact(0), number(inner.ends[0].clone())]);
        known.learn(known.combine(root.args()[0].at_least(0), defined, &inner.proofs[..1]).ok()?).ok()?;
        Some(Enclosure { proofs: [low.ok()?, high.ok()?], ends })
    }

    /// A polynomial in enclosed atoms. Each monomial is compared with its value at one corner, a factor at a time.
    fn term(&mut self, known: &mut Known, term: Term) -> Option<Enclosure> {
        let poly = known.form(term).ok()?.as_poly()?.clone();
        let names = poly.variables();
        let atoms = names.iter().map(|atom| self.atom(known, *atom)).collect::<Option<Vec<_>>>()?;
        let facts: Vec<Theorem> = atoms.iter().flat_map(|atom| atom.proofs.clone()).collect();
        let [low, high] = [false, true].map(|upper| {
            let (mut total, mut parts) = (Rat::ZERO, Vec::new());
            for (monomial, coefficient) in poly.terms() {
                let side = usize::from(upper == coefficient.is_positive());
                let place = |atom: &Term| names.iter().position(|name| name == atom).unwrap_or(0);
                let factors: Vec<usize> =
                    monomial.powers().iter().flat_map(|(atom, power)| vec![place(atom); *power as usize]).collect();
                let mut corner = coefficient.clone();
                for (done, &at) in factors.iter().enumerate() {
                    let itself = |&at: &usize| Sign::Sum(vec![Sign::Fact(2 * at), number(atoms[at].ends[0].clone())]);
                    let rest = factors[done + 1..].iter().map(itself);
                    parts.push(Sign::Product(
                        [number(corner.abs()), Sign::Fact(2 * at + side)].into_iter().chain(rest).collect(),
                    ));
                    corner = corner * &atoms[at].ends[side];
                }
                total = total + corner;
            }
            let end = outward(Wide::near(&total), upper);
            parts.push(number((&end - total).abs()));
            Some((known.combine(bound(term, &end, upper), Sign::Sum(parts), &facts).ok()?, end))
        });
        let ((above, low), (below, high)) = (low?, high?);
        Some(Enclosure { ends: [low, high], proofs: [above, below] })
    }

    /// For an update `Σ μ_m d_m = 0` with irrational `μ_m`: that `‖Σ μ̂_m d_m‖²` is at most a tiny part of `Σ ‖d_m‖²`.
    pub fn relax(&mut self, known: &mut Known, equation: &Theorem, form: &Form) -> Option<Theorem> {
        let irrational: Vec<Term> = form.variables().into_iter().filter(|atom| self.has(known, *atom)).collect();
        let groups = Some(form.numerator().collect(|atom| irrational.contains(&atom)))
            .filter(|groups| groups.iter().any(|group| !group.0.is_one()))?;
        let vector = |poly: &Poly<Term>| render(&poly.clone().into(), Sort::Vector);
        let count = Rat::from(groups.iter().filter(|(monomial, _)| !monomial.is_one()).count() as i64);
        let (mut rounded, mut allowed, mut errors) = (Poly::zero(), Vec::new(), Vec::new());
        let (mut facts, mut parts) = (Vec::new(), Vec::new());
        for (monomial, direction) in &groups {
            if monomial.is_one() {
                rounded = rounded + direction;
                continue;
            }
            let (coefficient, step) = (render_monomial(monomial), vector(direction));
            let Enclosure { ends, proofs } = self.term(known, coefficient)?;
            let near = dyadic(Wide::near(&ends[0]), COEFFICIENT_BITS);
            let radius = dyadic((&near * Rat::new(1, 1 << (COEFFICIENT_BITS - 2))).to_f64().into(), 1);
            let room = |at: usize, gap: Rat| Sign::Sum(vec![Sign::Fact(facts.len() + at), number(gap)]);
            let (above, below) = (room(0, &ends[0] - &near + &radius), room(1, &near + &radius - &ends[1]));
            parts.push(Sign::Product(vec![
                number(count.clone()),
                above,
                below,
                Sign::Square(Box::new(Sign::Term(step))),
            ]));
            let error = (coefficient - near.clone()) * step;
            parts.extend(errors.iter().map(|other: &Term| Sign::Square(Box::new(Sign::Term(error - *other)))));
            errors.push(error);
            facts.extend(proofs);
            allowed.push(step.norm_squared() * (&count * radius.pow(2)));
            rounded = rounded + direction.scale(&near);
        }
        let mut exact = known.normalizer.clone();
        exact.add_equation(equation).ok()?;
        Theorem::combine(
            vector(&rounded).norm_squared().at_most(Term::total(Sort::Real, &allowed)),
            Sign::Sum(parts),
            &facts,
            &exact,
        )
        .ok()
    }
}
