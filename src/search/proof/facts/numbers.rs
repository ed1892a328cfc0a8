//! What atoms say about themselves: signs, bounds and the constants of classes.

use crate::kernel::{Schema, Sign, Theorem, choices, consequences, is_natural};
use crate::rewrite::reachable;
use crate::search::proof::context::axiom;
use crate::search::proof::law::Standing;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Fold, Op, Sort, Term};

impl Workspace<'_> {
    /// The signs of the classes' constants, and their order.
    pub fn add_class_constants(&mut self) {
        for known in self.context.laws.iter().filter(|known| matches!(known.law.formula.fact.op(), Op::Is(_))) {
            let Some(sign) =
                consequences(known.law.formula.fact).into_iter().find(|fact| matches!(fact.op(), Op::Relation(_)))
            else {
                continue;
            };
            let members = known.law.formula.variables.iter().map(|variable| {
                if variable.sort() == Sort::Natural {
                    0.into()
                } else {
                    crate::term::Symbol::local(variable.sort(), 0).into()
                }
            });
            if let Some(class) = known
                .law
                .instance(&members.collect::<Vec<Term>>())
                .filter(|_| sign.symbols().iter().all(|name| !known.law.formula.variables.contains(name)))
            {
                self.add_axiom(Schema::Consequence, &[class.conclusion(), sign], &[class], 1.0);
            }
        }
        let assumed = self.context.laws.iter().filter(|known| known.standing == Standing::Assumed);
        assumed.flat_map(|known| known.law.signs_of_constants()).for_each(|sign| self.add(sign.clone(), 1.0));
        self.context.ordered_curvatures().iter().for_each(|order| self.add(order.clone(), 1.0));
    }

    /// Adds the facts of all atoms, until no new atom appears.
    pub fn add_atom_facts(&mut self, seeds: &[Term]) {
        for _ in 0..4 {
            let mut atoms = [self.atoms(), seeds.iter().flat_map(|seed| self.atoms_of(*seed)).collect()].concat();
            // An extreme still bounds its terms after an equation has replaced it.
            let extremes =
                self.graph.terms().iter().filter(|term| matches!(term.op(), Op::Fold(Fold::Min | Fold::Max)));
            atoms.extend(extremes.map(|term| self.context.plain(*term)));
            atoms.retain(|atom| self.is_new(Once::Atom, &[*atom]));
            // The arguments of functions and inner products are opaque to the scalar reasoning.
            let (mut inner, mut at) = (Vec::new(), 0);
            while let Some(&atom) = atoms.get(at) {
                at += 1;
                inner.push(atom);
                let parts: Vec<Term> = match atom.op() {
                    Op::Inner | Op::Apply | Op::Norm | Op::Symbol(_) => Vec::new(),
                    _ => reachable(&[atom])
                        .into_iter()
                        .filter(|part| {
                            part.is(Sort::Real)
                                && !matches!(part.op(), Op::Add | Op::Mul | Op::Neg | Op::Div | Op::Number(_))
                        })
                        .collect(),
                };
                atoms.extend(parts.into_iter().filter(|part| self.is_new(Once::Atom, &[*part])));
            }
            if inner.is_empty() {
                break;
            }
            inner.into_iter().for_each(|atom| self.add_facts_of(atom));
        }
    }

    fn add_facts_of(&mut self, atom: Term) {
        if self.decide_choice(atom) {
            return;
        }
        if atom != summation_index().into() || self.is_inside_sum() {
            self.add_axiom(Schema::Nonnegative, &[atom], &[], 0.5);
        }
        for value in choices(atom).into_iter().flat_map(|(values, _)| values) {
            self.add_axiom(Schema::ChoiceBound, &[atom, value], &[], 1.0);
        }
        match atom.view() {
            (Op::Ceil, &[value]) => [Schema::CeilAbove, Schema::CeilBelow]
                .into_iter()
                .for_each(|schema| self.add_axiom(schema, &[value], &[], 1.0)),
            (Op::Pow, &[base, exponent])
                if *base.op() != Op::Norm
                    && (atom.mentions_process() || atom.symbols().iter().any(|name| name.is_local()))
                    && exponent
                        .as_number()
                        .is_some_and(|power| power.to_i64().is_some_and(|power| power > 0 && power % 2 == 0)) =>
            {
                let half = self.canonical(exponent / 2);
                self.add_square(base.pow(half));
            }
            (Op::Fold(Fold::Min | Fold::Max), _) => self.add_extreme_facts(atom),
            (Op::Fold(Fold::Product), _) => {
                self.context.product_sign(atom).into_iter().for_each(|sign| self.add(sign, 0.5))
            }
            // The square of a mean is at most the mean of the square.
            (Op::Expect | Op::Mean(_), _) => {
                let body = atom.open(&[]).map_or(atom.args()[0], |(_, body)| body);
                if matches!(body.op(), Op::Norm | Op::Sqrt | Op::Abs) {
                    self.add_square(body - atom);
                }
            }
            _ => {}
        }
    }

    fn add_extreme_facts(&mut self, extreme: Term) {
        let last = extreme.args()[1];
        self.ranges.extend((!self.ranges.contains(&last)).then_some(last));
        if self.normalizer.form(last - 1).is_ok_and(|shorter| is_natural(&shorter)) {
            let middle = self.canonical(last - 1);
            self.add_axiom(Schema::SplitRange, &[extreme, middle], &[], 1.0);
        }
        let sign = (!self.numbers_only).then(|| self.context.extreme_sign(extreme)).flatten();
        sign.into_iter().for_each(|sign| self.add(sign, 0.5));
        for index in self.indexes_for(extreme) {
            let bound = axiom(Schema::ExtremeBound.at(&[extreme, index]));
            if let Some(bound) = bound.filter(|_| self.is_new(Once::Axiom, &[extreme, index])) {
                self.add_term(bound.conclusion());
                self.add(bound, 1.0);
            }
        }
        self.unfold();
    }

    /// The indexes at which the terms of a fold may be among the graph's. Its range starts at 0, so they may be shifted.
    fn indexes_for(&mut self, fold: Term) -> Vec<Term> {
        let subscripts = |terms: &[Term]| -> Vec<Term> {
            let all = terms.iter().filter(|term| term.head().is_some()).flat_map(|term| term.args()).copied();
            all.filter(|index| index.is(Sort::Real)).collect()
        };
        let index = summation_index();
        let own = subscripts(&fold.args()[2].instantiate(index.into()).subterms());
        let shifts = own.into_iter().filter(|own| own.mentions(index)).map(|own| self.context.plain(own - index));
        let shift =
            shifts.min_by_key(|shift| *shift != 0.into()).filter(|shift| *shift != 0.into() && shift.is_closed());
        let mut present = subscripts(self.graph.terms());
        present.retain(|subscript| !subscript.mentions(index));
        let shifted = present.iter().filter_map(|subscript| Some(self.context.plain(*subscript - shift?)));
        [index.into()].into_iter().chain(present.iter().copied()).chain(shifted).collect()
    }

    pub fn add_square(&mut self, value: Term) {
        let square = Theorem::combine(
            (value * value).at_least(0),
            Sign::Square(Box::new(Sign::Term(value))),
            &[],
            &Default::default(),
        );
        square.into_iter().for_each(|square| self.add(square, 1.0));
    }
}
