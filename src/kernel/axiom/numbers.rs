//! Axioms of logic, numbers, inner products and ranges.

use super::{Schema, Statement};
use crate::kernel::Normalizer;
use crate::term::{Fold, Op, Relation, Sort, Symbol, Term};

/// The relation that holds between two numbers when this one does not.
pub fn negation(fact: Term) -> Option<Term> {
    let (Op::Relation(relation), &[left, right]) = fact.view() else { return None };
    let opposite = match relation {
        Relation::Equal => Relation::NotEqual,
        Relation::NotEqual => Relation::Equal,
        Relation::LessEqual => Relation::Greater,
        Relation::Less => Relation::GreaterEqual,
        Relation::GreaterEqual => Relation::Less,
        Relation::Greater => Relation::LessEqual,
    };
    left.is(Sort::Real).then(|| left.relate(opposite, right))
}

/// The two values that a `min`, `max` or `abs` chooses from, and how it compares with each.
pub fn choices(term: Term) -> Option<([Term; 2], Relation)> {
    match term.view() {
        (Op::Max, &[a, b]) => Some(([a, b], Relation::GreaterEqual)),
        (Op::Min, &[a, b]) => Some(([a, b], Relation::LessEqual)),
        (Op::Abs, &[a]) => Some(([a, -a], Relation::GreaterEqual)),
        _ => None,
    }
}

pub(super) fn statement(schema: Schema, terms: &[Term]) -> Option<Statement> {
    let (norm, exp, log) = (|v: Term| v.under(Op::Norm), |a: Term| a.under(Op::Exp), |a: Term| a.under(Op::Log));
    let always = |fact: Term| (Vec::new(), fact);
    Some(match (schema, terms) {
        (Schema::Cases, &[fact, goal]) => (vec![goal.given(&[fact]), goal.given(&[negation(fact)?])], goal),
        (Schema::Absurd, &[goal]) => (vec![Term::falsehood()], goal),
        (Schema::Induction, &[goal]) if *goal.op() == Op::ForAll(Sort::Natural) => {
            let ((index, here), at) = (goal.open(&[])?, |value: Term| goal.args()[0].instantiate(value));
            (vec![at(0.into()), at(Term::from(index) + 1).given(&[here]).for_all(&[index])], goal)
        }
        (Schema::Antisymmetry, &[a, b]) => (vec![a.at_most(b), a.at_least(b)], a.equals(b)),
        (Schema::Nonnegative, &[a]) if *a.op() == Op::Exp => always(a.exceeds(0)),
        (Schema::Nonnegative, &[a]) if a.is_natural() || matches!(a.op(), Op::Sqrt | Op::Norm | Op::Abs) => {
            always(a.at_least(0))
        }
        (Schema::AtLeastOne, &[n]) if n.is_whole() => (vec![n.exceeds(0)], n.at_least(1)),
        (Schema::UnitVector, []) => always(Term::new(Op::UnitVector, &[]).norm_squared().equals(1)),
        (Schema::ZeroDistance, &[u, v]) => (vec![(u - v).norm_squared().at_most(0)], u.equals(v)),
        (Schema::CauchySchwarz, &[u, v]) => always(u.dot(v).at_most(norm(u) * norm(v))),
        (Schema::Triangle, &[u, v]) => always(norm(u + v).at_most(norm(u) + norm(v))),
        (Schema::ChoiceBound | Schema::ChoiceMade, &[term, value]) => {
            let (values, relation) = choices(term)?;
            let other = values[1 - values.iter().position(|choice| *choice == value)?];
            if schema == Schema::ChoiceBound {
                always(term.relate(relation, value))
            } else {
                (vec![value.relate(relation, other)], term.equals(value))
            }
        }
        (Schema::CeilAbove, &[a]) => always(a.under(Op::Ceil).at_least(a)),
        (Schema::CeilBelow, &[a]) => always((a + 1).exceeds(a.under(Op::Ceil))),
        (Schema::ExpTangent, &[a, b]) => always(exp(a).at_least(exp(b) * (a - b + 1))),
        (Schema::ExpTaylor, &[a, degree]) => {
            let degree = degree.as_number()?.to_i64().filter(|degree| (1..100).contains(degree) && degree % 2 == 1)?;
            always(exp(a).at_least((1..=degree).rev().fold(Term::from(1), |rest, n| rest * a / n + 1)))
        }
        (Schema::ExpOfSum, &[a, b]) => always(exp(a + b).equals(exp(a) * exp(b))),
        (Schema::LogTangent, &[a, b]) => always(log(a).at_most(log(b) + (a - b) / b)),
        (Schema::LogOfProduct, &[a, b]) => always(log(a * b).equals(log(a) + log(b))),
        (Schema::PowerAsExp, &[a, e]) => always(a.pow(e).equals(exp(e * log(a)))),
        (Schema::PowerNonnegative, &[a, e]) => (vec![a.at_least(0)], a.pow(e).at_least(0)),
        (Schema::PowerPositive, &[a, e]) => (vec![a.exceeds(0)], a.pow(e).exceeds(0)),
        (Schema::PowerMonotone, &[a, b, e]) => {
            (vec![a.at_least(0), a.at_most(b), e.at_least(0)], a.pow(e).at_most(b.pow(e)))
        }
        (Schema::PowerOfSum, &[a, e, f]) => always(a.pow(e + f).equals(a.pow(e) * a.pow(f))),
        (Schema::PowerOfProduct, &[a, b, e]) => always((a * b).pow(e).equals(a.pow(e) * b.pow(e))),
        (Schema::Tower, [mean, later @ ..]) => {
            let (Op::Expect, [inner, step @ ..]) = mean.view() else { return None };
            let is_later =
                later.iter().all(|index| index.is(Sort::Real)) && Normalizer::default().precedes(step, later);
            is_later.then(|| always(mean.equals(inner.expect(later).expect(step))))?
        }
        (_, [fold, rest @ ..]) => return range_statement(schema, *fold, rest),
        _ => return None,
    })
}

fn range_statement(schema: Schema, fold: Term, rest: &[Term]) -> Option<Statement> {
    let (Op::Fold(kind), &[lower, upper, body]) = fold.view() else { return None };
    let bound = match kind {
        Fold::Min => Some(Relation::LessEqual),
        Fold::Max => Some(Relation::GreaterEqual),
        Fold::Sum | Fold::Product => None,
    };
    Some(match (schema, rest) {
        (Schema::EmptyRange, []) if bound.is_none() => {
            (vec![lower.exceeds(upper)], fold.equals(if *kind == Fold::Sum { fold.zero_like() } else { 1.into() }))
        }
        (Schema::SplitRange, &[middle]) => {
            let parts = [fold.with_args(&[lower, middle, body]), fold.with_args(&[middle + 1, upper, body])];
            let join = match kind {
                Fold::Sum => Op::Add,
                Fold::Product => Op::Mul,
                Fold::Min => Op::Min,
                Fold::Max => Op::Max,
            };
            (vec![lower.at_most(middle + 1), middle.at_most(upper)], fold.equals(Term::new(join, &parts)))
        }
        (Schema::ExtremeBound, &[index]) if index.is_whole() && !index.mentions_process() => {
            (vec![lower.at_most(index), index.at_most(upper)], fold.relate(bound?, body.instantiate(index)))
        }
        (Schema::ExtremeAttained, &[goal]) if bound.is_some() && !lower.mentions_process() => {
            let offset = Symbol::fresh(Sort::Natural, &[fold, goal]);
            let index = if lower == 0.into() { offset.into() } else { lower + offset };
            (vec![goal.given(&[index.at_most(upper), fold.equals(body.instantiate(index))]).for_all(&[offset])], goal)
        }
        _ => return None,
    })
}
