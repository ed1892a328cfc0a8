//! Facts about unsquared norms: squares of facts, Cauchy–Schwarz and the triangle inequality.

use crate::kernel::{Form, Schema, Sign, Theorem, coordinates, render};
use crate::search::proof::budget;
use crate::search::proof::linear::has_quantity;
use crate::search::proof::scalar::scaled;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Fold, Op, Relation, Sort, Term};

const MOST_NORMS: usize = 5;
/// Facts that cost this much are not squared.
const DERIVED_COST: f64 = 1.1;

/// A relation's larger and smaller side.
pub fn sides(fact: Term) -> Option<(Term, Term)> {
    match fact.view() {
        (Op::Relation(Relation::LessEqual | Relation::Less), &[small, large])
        | (Op::Relation(Relation::GreaterEqual | Relation::Greater | Relation::Equal), &[large, small]) => {
            Some((large, small))
        }
        _ => None,
    }
}

pub fn is_norm_or_extreme(term: &Term) -> bool {
    matches!(term.op(), Op::Norm | Op::Fold(Fold::Min | Fold::Max))
}

impl Workspace<'_> {
    /// ⟨u, v⟩² ≤ ‖u‖² ‖v‖², for the inner products that are squared.
    fn add_squared_products(&mut self) {
        let squared =
            self.graph.terms().iter().filter(|term| *term.op() == Op::Pow && *term.args()[0].op() == Op::Inner);
        for product in squared.map(|term| term.args()[0]).collect::<Vec<_>>() {
            let (u, v) = (product.args()[0], product.args()[1]);
            let both = [v, -v]
                .into_iter()
                .map(|v| self.context.axiom(Schema::CauchySchwarz, &[u, v]))
                .collect::<Option<Vec<_>>>();
            let bound = (product * product).at_most(u.dot(u) * v.dot(v));
            let theorem = both.and_then(|both| {
                Theorem::combine(bound, Sign::Product(vec![Sign::Fact(0), Sign::Fact(1)]), &both, &self.normalizer).ok()
            });
            theorem.into_iter().for_each(|theorem| self.add(theorem, 1.0));
        }
    }

    /// The normal form expands the square of a gap, whose sign would be lost.
    fn add_squared_gaps(&mut self) {
        let is_gap = |base: &Term| *base.op() != Op::Norm && has_quantity(*base);
        let squares = self.graph.terms().iter().filter(|term| *term.op() == Op::Pow && term.args()[1] == 2.into());
        let gaps: Vec<Term> = squares.map(|square| square.args()[0]).filter(is_gap).take(MOST_NORMS).collect();
        for gap in gaps {
            if self.is_new(Once::Atom, &[gap, 2.into()]) && self.atoms_of(gap).len() > 1 {
                self.add_square(gap);
            }
        }
    }

    pub fn add_norm_facts(&mut self) {
        self.add_squared_products();
        self.add_squared_gaps();
        let mut norms = self.atoms();
        let has_extremes = norms.iter().any(|atom| matches!(atom.op(), Op::Fold(Fold::Min | Fold::Max)));
        norms.retain(|atom| *atom.op() == Op::Norm);
        if norms.is_empty() && !has_extremes {
            return;
        }
        self.add_squared_extremes();
        let goal_has_norms =
            self.goal == Term::falsehood() || self.goal_atoms().iter().any(|atom| *atom.op() == Op::Norm);
        for at in 0..self.facts.len() {
            let (theorem, cost) = (self.facts[at].theorem.clone(), self.facts[at].cost);
            if self.is_new(Once::Atom, &[theorem.conclusion()]) && cost < DERIVED_COST {
                let rooted = goal_has_norms.then(|| self.rooted(&theorem)).flatten();
                [self.squared(&theorem), rooted]
                    .into_iter()
                    .flatten()
                    .for_each(|derived| self.add(derived, DERIVED_COST));
            }
        }
        let mut norms = self.atoms();
        norms.retain(|atom| *atom.op() == Op::Norm);
        let vectors: Vec<Term> =
            norms.iter().take(if goal_has_norms { MOST_NORMS } else { 2 }).map(|norm| norm.args()[0]).collect();
        let products = self.graph.terms().iter().filter(|term| *term.op() == Op::Inner && goal_has_norms);
        for product in products.copied().take(MOST_NORMS).collect::<Vec<_>>() {
            let (u, v) = (product.args()[0], product.args()[1]);
            if u != v && [u, v].iter().any(|side| norms.contains(&self.canonical(side.under(Op::Norm)))) {
                [v, -v].into_iter().for_each(|v| self.add_axiom(Schema::CauchySchwarz, &[u, v], &[], 1.5));
            }
        }
        for (at, &u) in vectors.iter().enumerate() {
            for &v in &vectors[..at] {
                [v, -v].into_iter().for_each(|v| self.add_axiom(Schema::CauchySchwarz, &[u, v], &[], 1.5));
            }
            for (&v, &w) in vectors
                .iter()
                .flat_map(|v| vectors.iter().map(move |w| (v, w)))
                .filter(|(v, w)| v < w && u != **v && u != **w)
            {
                self.as_combination(u, v, w)
                    .into_iter()
                    .for_each(|parts| self.add_axiom(Schema::Triangle, &parts, &[], 1.0));
            }
        }
    }

    /// Squares the bounds on a sum's terms by one norm or extreme, since a sum of squares may be bounded.
    pub(super) fn add_squared_summands(&mut self) {
        for at in 0..self.summands.len() {
            let (theorem, cost) = (self.summands[at].theorem.clone(), self.summands[at].cost);
            let is_fixed_root = |side: &Term| is_norm_or_extreme(side) && !side.mentions(summation_index());
            if cost < DERIVED_COST
                && theorem.conclusion().args().iter().any(is_fixed_root)
                && self.is_new(Once::Atom, &[theorem.conclusion()])
            {
                self.squared(&theorem).into_iter().for_each(|squared| self.add(squared, DERIVED_COST));
            }
        }
    }

    /// Relates the extreme of some terms to the extreme of their squares, if both are there.
    fn add_squared_extremes(&mut self) {
        let mut extremes = self.atoms();
        extremes.retain(|atom| matches!(atom.op(), Op::Fold(Fold::Min | Fold::Max)));
        for &extreme in extremes.iter().filter(|_| extremes.len() > 1) {
            let &[lower, upper, body] = extreme.args() else { continue };
            let squares = extreme.with_args(&[lower, upper, body.pow(2)]);
            if extremes.contains(&self.canonical(squares)) && self.is_new(Once::Atom, &[extreme, squares]) {
                let bounds = [extreme.pow(2).at_most(squares), extreme.pow(2).at_least(squares)];
                bounds
                    .into_iter()
                    .filter_map(|bound| self.context.show(bound))
                    .for_each(|bound| self.add(bound, DERIVED_COST));
            }
        }
    }

    /// Multiples of `v` and `w` that add up to `u`.
    fn as_combination(&mut self, u: Term, v: Term, w: Term) -> Option<[Term; 2]> {
        let [u_form, v_form, w_form] = [u, v, w].map(|vector| self.normalizer.form(vector).ok());
        let forms = [u_form?, v_form?, w_form?];
        let axes: Vec<Term> = forms[1..].iter().flat_map(|form| coordinates(form)).map(|(axis, _)| axis).collect();
        let along = |axis: Term| {
            forms.clone().map(|form| {
                form.numerator()
                    .coefficients_in(axis)
                    .get(1)
                    .map_or_else(Form::zero, |value| Form::over(value.clone(), form.denominator()))
            })
        };
        let (a, b) =
            axes.iter().flat_map(|one| axes.iter().map(move |other| (*one, *other))).find_map(|(one, other)| {
                let ([u1, v1, w1], [u2, v2, w2]) = (along(one), along(other));
                let inverse = (&v1 * &w2 - &v2 * &w1).recip()?;
                Some(((&u1 * w2 - &u2 * w1) * &inverse, (v1 * u2 - v2 * u1) * inverse))
            })?;
        (&a * &*forms[1] + &b * &*forms[2] - &*forms[0])
            .is_zero()
            .then(|| [render(&a, Sort::Real) * v, render(&b, Sort::Real) * w])
    }

    /// From `0 <= a <= b` with a norm in it: `a^2 <= b^2`.
    fn squared(&mut self, theorem: &Theorem) -> Option<Theorem> {
        let fact = theorem.conclusion();
        let ((large, small), (difference, relation)) = (sides(fact)?, fact.as_difference()?);

        if (small == 0.into() && relation != Relation::Greater)
            || !self.atoms_of(small).iter().chain(&self.atoms_of(large)).any(is_norm_or_extreme)
        {
            return None;
        }
        let size = self.normalizer.form(difference).ok().map(|form| form.size()).filter(|size| *size < 30)?;
        budget::spend(size * size * 4)?;
        let goal = (large * large).relate(relation, small * small);
        let signed = if relation == Relation::Equal { None } else { Some(self.nonnegative(small)?) };
        let total = match signed {
            Some(_) => Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1), Sign::Fact(1)]),
            None => Sign::Term(difference + small * 2),
        };
        Theorem::combine(
            goal,
            Sign::Product(vec![Sign::Fact(0), total]),
            &[std::slice::from_ref(theorem), signed.as_slice()].concat(),
            &self.normalizer,
        )
        .ok()
    }

    /// From `||v||^2 <= b^2`, as written: `||v|| <= b`.
    fn rooted(&mut self, theorem: &Theorem) -> Option<Theorem> {
        let (large, small) = sides(theorem.conclusion())?;
        let flipped = *theorem.conclusion().op() == Op::Relation(Relation::Equal) && *large.op() == Op::Pow;
        let (large, small) = if flipped { (small, large) } else { (large, small) };
        let norm = small.args().first().copied().filter(|norm| *norm.op() == Op::Norm && norm.pow(2) == small)?;
        let bound = self.canonical(large.under(Op::Sqrt));
        let bound = match large.view() {
            (Op::Pow | Op::Mul, &[root, _])
                if self.normalizer.form(root * root - large).is_ok_and(|rest| rest.is_zero()) =>
            {
                root
            }
            _ => Some(bound).filter(|bound| !bound.subterms().iter().any(|part| part.is(Sort::Vector)))?,
        };
        let sign = Sign::Dominates(
            Box::new([Sign::Fact(0), scaled(if flipped { -1 } else { 1 }.into(), Sign::Fact(1))]),
            norm,
        );
        Theorem::combine(
            norm.at_most(bound),
            sign,
            &[self.context.check(bound.at_least(0))?, theorem.clone()],
            &self.normalizer,
        )
        .ok()
    }

    /// That a side of a fact is nonnegative, by the signs of its atoms.
    fn nonnegative(&mut self, value: Term) -> Option<Theorem> {
        let shape = self.canonical(value);
        let is_extreme = matches!(shape.op(), Op::Fold(Fold::Min | Fold::Max));
        let shown = self
            .context
            .check(shape.at_least(0))
            .or_else(|| is_extreme.then(|| self.context.extreme_sign(shape))?)?;
        Theorem::combine(value.at_least(0), Sign::Fact(0), &[shown], &self.normalizer).ok()
    }
}
