//! Dimensional analysis: the rescalings of parameters under which a model keeps its shape.

use super::{Model, is_parameter};
use crate::algebra::{Monomial, Poly, Rat};
use crate::kernel::{Form, render};
use crate::search::holes::program::{Echelon, Sparse};
use crate::term::{Map, Op, Sort, Symbol, Term};

/// What has a unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quantity {
    Atom(Term),
    Goal,
    Family(usize),
    /// An atom of a family's template that depends on a variable.
    Placeholder(usize, Term),
}

pub struct Units {
    numbers: Map<Quantity, usize>,
    /// Parameters that can each be rescaled on its own, with the power of that factor which each quantity takes.
    pub scales: Vec<(Term, Vec<Rat>)>,
}

impl Units {
    /// The `pure` holes have no unit.
    pub fn of(model: &Model, pure: &[Symbol]) -> Units {
        let mut analysis = Analysis { numbers: Map::default(), equations: Echelon::default() };
        // Equations are solved for their last quantity, so parameters are the last to be solved for.
        for parameter in &model.parameters {
            analysis.number(Quantity::Atom(*parameter));
        }
        for hole in pure {
            analysis.require(&Form::one(), Quantity::Atom((*hole).into()), &Quantity::Atom);
        }
        analysis.require(&model.goal, Quantity::Goal, &Quantity::Atom);
        for (_, form) in &model.stand_ins {
            analysis.require(form, Quantity::Atom(render(form, Sort::Vector)), &Quantity::Atom);
        }
        for (at, family) in model.families.iter().enumerate() {
            let is_open = |atom: Term| family.groups.iter().any(|group| group.atoms.contains(&atom));
            let name = |atom: Term| if is_open(atom) { Quantity::Placeholder(at, atom) } else { Quantity::Atom(atom) };
            analysis.require(&family.template, Quantity::Family(at), &name);
            for (group, member) in
                family.groups.iter().flat_map(|group| group.members.iter().map(move |member| (group, member)))
            {
                for (atom, form) in group.atoms.iter().zip(&member.forms) {
                    analysis.require(form, name(*atom), &Quantity::Atom);
                }
            }
        }
        for &root in model.parameters.iter().filter(|atom| atom.head().is_none()) {
            let inner = model.known.normalizer.fresh().form(root.args()[0]).ok().filter(|_| *root.op() == Op::Sqrt);
            let squared = Form::from(Poly::term(Monomial::power(root, 2), Rat::ONE));
            // Of the other functions of parameters, nothing may be rescaled.
            let parts = root.subterms().into_iter().filter(|part| model.parameters.contains(part));
            let forms = inner.map_or_else(
                || parts.map(|part| Form::variable(part) + Form::one()).collect(),
                |inner| vec![squared + &*inner],
            );
            forms
                .iter()
                .for_each(|form| analysis.require(form, Quantity::Placeholder(usize::MAX, root), &Quantity::Atom));
        }
        let Analysis { numbers, equations } = analysis;
        let scale = |(at, parameter): (usize, &Term)| {
            let mut powers = vec![Rat::ZERO; numbers.len()];
            powers[at] = Rat::ONE;
            equations.complete(&mut powers);
            (*parameter, powers)
        };
        let free =
            model.parameters.iter().enumerate().filter(|(at, atom)| !equations.is_pivot(*at) && is_parameter(**atom));
        Units { scales: free.map(scale).collect(), numbers }
    }

    /// The product of the scales to these powers.
    pub fn monomial(&self, exponents: &[Rat]) -> Term {
        let factors = self.scales.iter().zip(exponents).filter(|(_, exponent)| !exponent.is_zero());
        let power = |scale: Term, exponent: &Rat| {
            if exponent.is_negative() { Term::from(1) / scale.pow(-exponent) } else { scale.pow(exponent.clone()) }
        };
        Term::product(&factors.map(|((scale, _), exponent)| power(*scale, exponent)).collect::<Vec<_>>())
    }

    pub fn unit(&self, quantity: Quantity) -> Term {
        self.monomial(&self.powers(quantity))
    }

    /// The power of each scale in a quantity's unit.
    pub fn powers(&self, quantity: Quantity) -> Vec<Rat> {
        let at = self.numbers.get(&quantity);
        self.scales.iter().map(|(_, powers)| at.map_or(Rat::ZERO, |at| powers[*at].clone())).collect()
    }
}

struct Analysis {
    numbers: Map<Quantity, usize>,
    equations: Echelon,
}

impl Analysis {
    fn number(&mut self, quantity: Quantity) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(quantity).or_insert(next)
    }

    fn unit(&mut self, monomial: &Monomial<Term>, name: &dyn Fn(Term) -> Quantity) -> Sparse<usize> {
        let mut terms = Vec::new();
        for (atom, power) in monomial.powers() {
            let parts = if *atom.op() == Op::Inner { atom.args() } else { std::slice::from_ref(atom) };
            terms.extend(parts.iter().map(|part| (self.number(name(*part)), Rat::from(i64::from(*power)))));
        }
        terms.into_iter().collect()
    }

    /// Gives all terms of a polynomial one unit, and returns it.
    fn common_unit(&mut self, poly: &Poly<Term>, name: &dyn Fn(Term) -> Quantity) -> Option<Sparse<usize>> {
        let units: Vec<_> = poly.terms().iter().map(|(monomial, _)| self.unit(monomial, name)).collect();
        units.windows(2).for_each(|pair| self.equate(&pair[0], &pair[1]));
        units.into_iter().next()
    }

    fn equate(&mut self, left: &Sparse<usize>, right: &Sparse<usize>) {
        self.equations.insert(&left.plus(Rat::from(-1), right), |row| row.keys().next_back());
    }

    fn require(&mut self, form: &Form, quantity: Quantity, name: &dyn Fn(Term) -> Quantity) {
        let Some(mut unit) = self.common_unit(form.numerator(), name) else { return };
        for (factor, power) in form.denominator() {
            unit = unit.plus(Rat::from(-i64::from(*power)), &self.common_unit(factor, name).unwrap_or_default());
        }
        let whole = Sparse::unit(self.number(quantity));
        self.equate(&unit, &whole);
    }
}
