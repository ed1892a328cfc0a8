//! Goals that follow from one other goal: the squares of the sides, the rest of a chain, or one term of a sum.

use crate::kernel::{Lift, Schema, Sign, Theorem};
use crate::search::proof::budget;
use crate::search::proof::context::{Context, Depth, unify};
use crate::search::proof::facts::sides;
use crate::search::proof::law::{Known, Standing};
use crate::search::proof::linear::{has_quantity, is_quantity};
use crate::term::{Fold, Op, Relation, Sort, Term};

/// How far back a bound on one side is looked for.
const MOST_CLAIMS: usize = 40;

impl Context {
    /// `a <= b` from `0 <= b` and `a^2 <= b^2`, where a side is a multiple of a norm or root.
    pub(super) fn by_squaring(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let ((large, small), (_, relation)) = (sides(goal)?, goal.as_difference()?);
        let is_root = |atom: &Term| {
            *atom.op() == Op::Norm
                || (matches!(atom.op(), Op::Sqrt | Op::Abs) && atom.subterms().into_iter().any(is_quantity))
                || (*atom.op() == Op::Sqrt && *small.op() == Op::Fold(Fold::Min) && !has_quantity(large))
        };
        let roots_in = |side: Term| Some(self.plain_form(side)?.variables().into_iter().filter(is_root).count());
        let simplifies = |side: Term| Some(roots_in(side)? > 0 && roots_in(side * side)? == 0);
        if !large.is(Sort::Real) || !(simplifies(large)? || simplifies(small)?) || small == 0.into() {
            return None;
        }
        if relation == Relation::Equal {
            let bounds =
                [large.at_most(small), large.at_least(small)].into_iter().map(|bound| self.by_squaring(bound, depth));
            return self.axiom_from(Schema::Antisymmetry, &[large, small], &bounds.collect::<Option<Vec<_>>>()?);
        }
        let facts =
            [self.show(large.at_least(0))?, self.prove((large * large).relate(relation, small * small), depth)?];
        self.settle(
            Theorem::combine(
                goal,
                Sign::Dominates(Box::new([Sign::Fact(0), Sign::Fact(1)]), small),
                &facts,
                &Default::default(),
            )
            .ok()?,
        )
    }

    /// Goes on from a claim that bounds one of the goal's sides, as a chain would.
    pub(super) fn by_bounding(&self, goal: Term) -> Option<Theorem> {
        let ((large, small), (_, relation)) = (sides(goal)?, goal.as_difference()?);
        let claims =
            self.laws.iter().rev().filter(|known| known.standing != Standing::Link && relation != Relation::Equal);
        let rest = |known: &Known| {
            let (formula, (above, below)) = (&known.law.formula, sides(known.law.formula.fact)?);
            let (values, is_upper) =
                [(below, small, true), (above, large, false)].into_iter().find_map(|(side, own, is_upper)| {
                    Some((
                        unify(side, own, &formula.variables)
                            .filter(|_| has_quantity(own) || !own.args().is_empty() && own.head().is_some())?,
                        is_upper,
                    ))
                })?;
            let bound = self.settle(known.law.instance(&values)?)?;
            let (above, below) = sides(bound.conclusion())?;
            Some((bound, if is_upper { large.relate(relation, above) } else { below.relate(relation, small) }))
        };
        claims.take(MOST_CLAIMS).filter_map(rest).take(2).find_map(|(bound, rest)| {
            let facts = [bound, budget::with_share(2, || self.deeper().prove(rest, Depth::Wide))?];
            self.settle(
                Theorem::combine(goal, Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1)]), &facts, &Default::default())
                    .ok()?,
            )
        })
    }

    /// A relation between sums over one range, from the same relation for each term.
    pub(super) fn term_by_term(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let (difference, relation) = goal.as_difference()?;
        let (index, mut count) = (self.fresh(Sort::Natural), None);
        let term = self.with_one_term(difference, index.into(), &mut count);
        let (count, lift) = (count?, Lift::Sum(index, self.plain(count? - 1)));
        let nonempty = |context: &Context| {
            let inside = context.within(&lift);
            let each = inside.prove(term.relate(relation, term.zero_like()), depth)?;
            let facts = [context.lift(&each, &lift)?, context.show(count.exceeds(0))?];
            let counted = context.axiom(Schema::ChoiceMade, &[Term::new(Op::Max, &[count, 0.into()]), count]);
            let mut normalizer = crate::kernel::Normalizer::default();
            counted.into_iter().for_each(|equation| _ = normalizer.add_equation(&equation));
            let sign = Sign::Product(vec![Sign::Fact(0), Sign::Inverse(Box::new(Sign::Fact(1)))]);
            context.settle(Theorem::combine(goal, sign, &facts, &normalizer).ok()?)
        };
        match self.check(count.exceeds(0)) {
            Some(_) => nonempty(&self.deeper()),
            None => self.by_cases(count.exceeds(0), goal, nonempty, |context| {
                context.pinched(count, 0.into()).prove(goal, Depth::Quick)
            }),
        }
    }

    /// A relation between averages, from the same relation before they are taken.
    pub(super) fn outcome_by_outcome(&self, goal: Term) -> Option<Theorem> {
        let ((difference, relation), mut lift) = (goal.as_difference()?, None);
        let inside = self.without_average(difference, &mut lift);
        let lift = lift?;
        let each = self.deeper().prove(inside.relate(relation, inside.zero_like()), Depth::Full)?;
        self.restated(self.lift(&each, &lift)?, goal)
    }

    /// The term without the first average that it is linear in, wherever that one is taken.
    fn without_average(&self, term: Term, lift: &mut Option<Lift>) -> Term {
        match term.view() {
            (Op::Expect, [inner, step @ ..])
                if *lift.get_or_insert(Lift::Expect(step.to_vec())) == Lift::Expect(step.to_vec()) =>
            {
                *inner
            }
            (Op::Mean(_), &[body]) => match (term.op().binds(), &lift) {
                (Some(sort), None) => {
                    let draw = self.fresh(sort);
                    *lift = Some(Lift::Mean(draw));
                    body.instantiate(draw.into())
                }
                (Some(sort), Some(Lift::Mean(draw))) if draw.sort() == sort => body.instantiate((*draw).into()),
                _ => term,
            },
            (Op::Add | Op::Mul | Op::Neg | Op::Div, args) => {
                term.with_args(&args.iter().map(|arg| self.without_average(*arg, lift)).collect::<Vec<_>>())
            }
            _ => term.unfold().map_or(term, |body| self.without_average(body, lift)),
        }
    }

    /// The term with each sum that it is linear in, and that has the first such sum's length, replaced by
    /// that length times the term at `index`.
    fn with_one_term(&self, term: Term, index: Term, count: &mut Option<Term>) -> Term {
        match term.view() {
            (Op::Fold(Fold::Sum), &[lower, upper, body]) if term.is_closed() => {
                let length = self.plain(upper - lower + 1);
                if *count.get_or_insert(length) == length {
                    length * body.instantiate(self.plain(lower + index))
                } else {
                    term
                }
            }
            (Op::Add | Op::Mul | Op::Neg | Op::Inner, args) => {
                term.with_args(&args.iter().map(|arg| self.with_one_term(*arg, index, count)).collect::<Vec<_>>())
            }
            (Op::Div | Op::Expect, [inner, rest @ ..]) => {
                term.with_args(&[&[self.with_one_term(*inner, index, count)], rest].concat())
            }
            _ => term.unfold().map_or(term, |body| self.with_one_term(body, index, count)),
        }
    }
}
