//! `A_n <= ?c A_0` as a formula in the parameters, where the best factor of one step is the best at each of them.

use super::constant::{self, judge_at};
use super::model::{Model, Units, apply, instance, powers};
use super::numbers::evaluate;
use super::program::Solver;
use super::region::Region;
use super::sample::{Sample, Setting};
use super::shape::Shape;
use super::worst::optimize;
use super::{Answer, Question, filled};
use crate::kernel::{Normalizer, Proof, Rule, Sign, Theorem};
use crate::search::solver::Real;
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// The power is compared with the whole worst case at this many settings.
const CHECKS: usize = 6;

/// `model` is that of `shape`, over all the steps.
pub fn fill(question: &Question, shape: &Shape, model: &Model) -> Option<Answer> {
    let (hole, conditions) = (shape.hole, &question.goal.conditions);
    let (Op::Relation(Relation::LessEqual), &[last, bound]) = question.goal.fact.view() else { return None };
    let subscript = |term: Term| match term.view() {
        (Op::Symbol(_) | Op::Call(_), [index]) => index.as_number()?.to_i64(),
        _ => None,
    };
    let steps = last.subterms().into_iter().filter_map(subscript).max().filter(|steps| *steps > 1)?;
    let at = |index: Term| last.transform(|term, _| (subscript(term)? == steps).then(|| term.with_args(&[index])));
    Normalizer::default().form(bound - at(0.into()) * hole).ok().filter(|rest| rest.is_zero())?;

    let index = Symbol::new("k", u32::MAX / 4, Sort::Natural, Role::Variable, &[]);
    let goal =
        &Formula::new(conditions.clone(), at(Term::from(index) + 1).at_most(Term::from(hole) * at(index.into())));
    let one = constant::fill(&Question { goal, wants_instance: false, ..*question }, hole).ok()?;
    let factor = Some(one.values[0].1).filter(|factor| !factor.mentions(index))?;
    let value = match factor.view() {
        (Op::Pow, &[base, exponent]) if exponent == 2.into() => base.pow(2 * steps),
        _ => factor.pow(steps),
    };
    let setting = where_best(question, shape, model, value)?;

    let general = apply(Rule::Generalize(index), one.proof.theorem()).ok()?;
    let mut facts = vec![Theorem::new(Rule::Suppose(factor.at_least(0)), &[]).ok()?];
    let mut parts = Vec::new();
    for step in 0..steps {
        parts.push(Sign::Product(powers(Sign::Fact(0), steps - 1 - step).chain([Sign::Fact(facts.len())]).collect()));
        facts.push(instance(&general, &[step.into()]).ok()?);
    }
    let (goal, mut known) = (filled(question.goal, &[(hole, value)]), model.known.clone());
    let theorem = Theorem::combine(goal.fact, Sign::Sum(parts), &facts, &Normalizer::default()).ok()?;
    let proof = Proof::new(known.close(theorem).ok()?, &goal).ok()?;
    Some(Answer::single(hole, value, proof, judge_at(question, shape, model, value, &setting)))
}

/// A simple setting, unless the solver finds a better value at some setting.
fn where_best(question: &Question, shape: &Shape, model: &Model, value: Term) -> Option<Setting> {
    let units = Units::of(model, &[]);
    let mut region = Region::new(model, &units);
    let differs = |setting: &Setting| {
        let mut sample = Sample::new(model, setting)?;
        let (_, worst) = optimize(Solver { tick: question.progress }, &mut sample, shape.hole, false).ok()?;
        let best = worst.rounds[0].estimate.limit()?.narrow();
        let ours = shape.restated(&evaluate(value, setting)?, setting)?.to_f64();
        (best != 0.0).then(|| (best - ours).abs() > 1e-4 * best.abs())
    };
    let settings = region.settings(false);
    let mut outcomes = settings.iter().filter_map(|names| differs(&region.completed(names)?)).take(CHECKS).peekable();
    if outcomes.peek().is_none() || outcomes.any(|differs| differs) {
        return None;
    }
    let simple = region.settings(true);
    region.completed(simple.iter().chain(&settings).next()?)
}
