//! Chooses how to prove a fact by its shape.

use super::budget;
use super::combine::conclude;
use super::context::{Context, Depth, axiom};
use super::workspace::Workspace;
use crate::kernel::{Rule, Schema, Sign, Theorem};
use crate::term::{Class, Op, Relation, Sort, Term};

impl Context {
    /// A theorem with this conclusion and no hypotheses but those supposed here.
    pub fn prove(&self, fact: Term, depth: Depth) -> Option<Theorem> {
        budget::spend(2)?;
        if let Some(known) = self.recall(fact) {
            return Some(known);
        }
        match fact.view() {
            (Op::ForAll(sort), &[body]) => {
                let variable = self.fresh(*sort);
                Theorem::new(Rule::Generalize(variable), &[self.prove(body.instantiate(variable.into()), depth)?]).ok()
            }
            (Op::Implies, &[condition, conclusion]) => {
                Theorem::new(Rule::Discharge(condition), &[self.supposing(&[condition]).prove(conclusion, depth)?]).ok()
            }
            (Op::Relation(_) | Op::False, _) => self.prove_relation(fact, depth),
            (Op::Is(Class::Differentiable), &[function]) => self.axiom(Schema::Differentiable, &[function]),
            (Op::Member, &[point, set]) if point.view().0 == &Op::Project && point.args()[0] == set => {
                self.axiom(Schema::ProjectionInside, &[point])
            }
            _ if depth == Depth::Scalar => None,
            (Op::Member, &[point, _]) if depth == Depth::Side && self.is_free_name(point) => None,
            (Op::Is(Class::Smooth), &[function, constant]) => self
                .by_definition(Schema::TwoSided, &[function, constant], depth)
                .or_else(|| self.by_definition(Schema::Introduction, &[fact], depth)),
            _ => self.by_definition(Schema::Introduction, &[fact], depth),
        }
    }

    /// Whether no equation says what a point is.
    fn is_free_name(&self, point: Term) -> bool {
        point.head().is_some() && Workspace::new(self, point.equals(point), &[], false, false).canonical(point) == point
    }

    fn by_definition(&self, schema: Schema, terms: &[Term], depth: Depth) -> Option<Theorem> {
        self.settle_by(axiom(schema.at(terms))?, |need| {
            if depth == Depth::Side { self.show(need) } else { self.check(need).or_else(|| self.prove(need, depth)) }
        })
    }

    fn prove_relation(&self, fact: Term, depth: Depth) -> Option<Theorem> {
        let about_numbers = fact.symbols().iter().all(|symbol| matches!(symbol.sort(), Sort::Real | Sort::Natural));
        let is_scalar = fact.args().first().is_none_or(|side| side.is(Sort::Real));
        if is_scalar && (about_numbers || depth <= Depth::Side) {
            let is_simple = || {
                fact.as_difference()
                    .and_then(|(gap, _)| self.plain_form(gap))
                    .is_none_or(|form| form.variables().iter().all(|atom| atom.head().is_some()))
            };
            let found = self.by_signs(fact);
            if found.is_some() || (about_numbers && depth == Depth::Side && is_simple()) {
                return found;
            }
        }
        if depth == Depth::Scalar {
            return None;
        }
        // An identity needs no updates, whose unfolding may be costly.
        if let Some((gap, Relation::Equal)) = fact.as_difference()
            && self.plain_form(gap).is_some_and(|form| form.is_zero())
            && let Some(identity) = conclude(fact, Sign::Term(gap.zero_like()), &[], &Default::default(), self)
        {
            return Some(identity);
        }
        if let Some((difference, Relation::NotEqual)) = fact.as_difference() {
            let is_open = depth >= Depth::Wide && self.splits < 3;
            let by_sign = |side: i64| {
                let signed = self.prove(if side > 0 { difference } else { -difference }.exceeds(0), depth)?;
                self.settle(
                    Theorem::combine(
                        fact,
                        Sign::Product(vec![Sign::Term(side.into()), Sign::Fact(0)]),
                        &[signed],
                        &Default::default(),
                    )
                    .ok()?,
                )
            };
            return budget::first_success([1, -1].map(|side| move || by_sign(side))).or_else(|| {
                is_open.then(|| self.by_choices(fact, depth).or_else(|| self.by_contradiction(fact, Depth::Quick)))?
            });
        }
        budget::at_most(if depth == Depth::Side { budget::SIDE } else { usize::MAX }, || self.by_tactics(fact, depth))
    }
}
