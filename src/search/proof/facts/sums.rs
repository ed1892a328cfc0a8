//! Facts about sums and products: summed facts, telescoping, and ranges that differ at the end.

use crate::kernel::{Schema, Sign, Theorem, is_natural, render_monomial};
use crate::search::proof::context::axiom;
use crate::search::proof::linear::is_quantity;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Fold, Op, Sort, Term};

/// The sums and products from 0 among the atoms, and in the arguments of their inner products.
fn folds(atoms: &[Term]) -> Vec<Term> {
    let halves =
        atoms.iter().flat_map(|atom| if *atom.op() == Op::Inner { atom.args() } else { std::slice::from_ref(atom) });
    let mut found: Vec<Term> =
        halves.copied().filter(|atom| matches!(atom.op(), Op::Fold(Fold::Sum | Fold::Product))).collect();
    found.sort_unstable();
    found.dedup();
    found
}

impl Workspace<'_> {
    pub fn add_sum_facts(&mut self) {
        let atoms = self.atoms();
        self.note_ranges(&atoms);
        for last in self.ranges.clone() {
            let count = self.canonical(Term::new(Op::Max, &[last + 1, 0.into()]));
            if !self.normalizer.form(last + 1).is_ok_and(|count| is_natural(&count)) {
                self.decide_choice(count);
            }
        }
        self.add_shifted_powers(&atoms);
        self.add_squared_summands();
        self.sum_summands();
        let present = folds(&self.atoms());
        for &fold in &present {
            let (last, body) = (fold.args()[1], fold.args()[2]);
            self.add_telescope(fold, &present);
            // A sum of powers of the index is the telescope of the next power.
            if fold.is(Sort::Real) && body.symbols().is_empty() && *fold.op() == Op::Fold(Fold::Sum) {
                let index = summation_index();
                self.add_telescope(
                    Term::fold(Fold::Sum, index, 0.into(), last, body.instantiate(index.into()) * index),
                    &present,
                );
            }
            for other in
                present.iter().filter(|other| other.op() == fold.op() && other.args()[2] == body && **other != fold)
            {
                if self.canonical(last - other.args()[1]).as_number().is_some_and(|gap| gap.is_positive()) {
                    self.add_axiom(Schema::SplitRange, &[fold, other.args()[1]], &[], 1.0);
                }
            }
            if self.is_new(Once::Atom, &[last, fold]) && self.context.check(Term::from(0).exceeds(last)).is_some() {
                self.add_axiom(Schema::EmptyRange, &[fold], &[], 1.0);
            }
        }
    }

    /// Relates the terms of two sums that differ by a constant in an exponent, as those of an unrolled recursion do.
    fn add_shifted_powers(&mut self, atoms: &[Term]) {
        let index = summation_index();
        let bodies: Vec<Term> = folds(atoms).iter().map(|fold| fold.args()[2].instantiate(index.into())).collect();
        for &body in &bodies {
            let is_power = |term: &Term| *term.op() == Op::Pow && term.is_closed() && term.args()[1].mentions(index);
            for power in body.subterms().into_iter().filter(is_power) {
                let (base, exponent) = (power.args()[0], power.args()[1]);
                let with = |value: Term| body.transform(|term, _| (term == power).then_some(value));
                let higher = with(base.pow(exponent + 1));
                if !bodies.iter().any(|other| self.canonical(*other) == self.canonical(higher)) {
                    continue;
                }
                let sign = Sign::Product(vec![Sign::Term(with(1.into())), Sign::Fact(0)]);
                let law = axiom(Schema::PowerOfSum.at(&[base, exponent, 1.into()]));
                let scaled = law
                    .and_then(|law| Theorem::combine(higher.equals(base * body), sign, &[law], &self.normalizer).ok());
                scaled.into_iter().for_each(|scaled| self.add(scaled, 1.0));
            }
        }
    }

    /// Relates a sum to its shift by one, if that brings in no sum that is not present.
    fn add_telescope(&mut self, fold: Term, present: &[Term]) {
        let (last, body) = (fold.args()[1], fold.args()[2]);
        let longer = fold.with_args(&[0.into(), last + 1, body]);
        let shifted = folds(&self.atoms_of(longer.with_args(&[1.into(), last + 1, body]) - fold));
        if !shifted.iter().all(|sum| present.contains(sum)) || !self.is_new(Once::Summed, &[fold]) {
            return;
        }
        [0.into(), last + 1].into_iter().for_each(|end| self.add_term(body.instantiate(end)));
        self.unfold();
        for middle in [last, 0.into()] {
            axiom(Schema::SplitRange.at(&[longer, middle])).into_iter().for_each(|split| self.add(split, 1.0));
        }
    }

    /// Notes the factors by which the goal's sums weigh their terms, or those of all facts.
    pub fn note_weights(&mut self, of_facts: bool) {
        let atoms = if of_facts && self.weights.is_empty() { self.atoms() } else { self.goal_atoms() };
        let atoms: Vec<Term> = atoms.into_iter().flat_map(Term::subterms).filter(|term| term.is_closed()).collect();
        for (_, body) in folds(&atoms).into_iter().filter_map(|fold| fold.open(&[])) {
            let Ok(form) = self.normalizer.form(body) else { continue };
            for (monomial, _) in form.numerator().terms() {
                let (weight, rest) = monomial.partition(|atom| atom.is(Sort::Real) && !is_quantity(atom));
                let weight = render_monomial(&weight);
                self.weights.extend(
                    (!rest.is_one()
                        && weight.mentions(summation_index())
                        && !self.weights.contains(&weight)
                        && (!of_facts || self.weights.len() < 2))
                        .then_some(weight),
                );
            }
        }
    }
}
