//! From numeric certificates to theorems.

use super::model::{Known, Model, Quantity, Units, apply, powers, roots};
use super::program::{Certificate, Solver};
use super::sample::{Pick, Sample, Setting};
use super::sides::Cases;
use super::worst::optimize;
use super::{general_proof, limits, multipliers, shape};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Proof, Rejection, Rule, Sign, Theorem};
use crate::search::solver::Real;
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// With no more facts than this, a claim without a hole is given them all.
const FEW: usize = 120;

/// Proves a quadratic inequality that has no hole. This reaches what filling a hole gives: claims over many steps,
/// if their parameters are mere scales, and claims that only just hold.
pub fn prove(assumptions: &[&Formula], goal: &Formula) -> Option<Proof> {
    limits::within(limits::WORK, || prove_with(assumptions, goal, false)).0
}

/// With `thorough`, the claim's cases get the full general search.
pub fn prove_with(assumptions: &[&Formula], goal: &Formula, thorough: bool) -> Option<Proof> {
    let (small, large) = match goal.fact.view() {
        (Op::Relation(Relation::LessEqual), &[small, large])
        | (Op::Relation(Relation::GreaterEqual), &[large, small]) => (small, large),
        _ => return None,
    };
    let part = |conditions: &[Term], fact: Term| {
        let part = Formula::new([&goal.conditions, conditions].concat(), fact);
        let is_last = Cases::of_parameters(fact).is_none() && shape::squared(fact).is_none();
        prove_with(assumptions, &part, thorough).or_else(|| general_proof(assumptions, &part, thorough && is_last).ok())
    };
    if let Some(cases) = Cases::of(goal.fact) {
        cases.are_few().then_some(())?;
        let case = |at: usize| part(&[], cases.facts[at]);
        return cases.prove(assumptions, &goal.conditions, &[], [&case(0)?, &case(1)?]).ok();
    }
    if let Some(cases) = Cases::of_parameters(goal.fact) {
        let case = |at: usize| part(&cases.conditions[at..=at], cases.facts[at]);
        return cases.prove(assumptions, &goal.conditions, &[], [&case(0)?, &case(1)?]).ok();
    }
    if let Some(squared) = shape::squared(goal.fact) {
        let lemma = part(&[], squared)?.theorem().clone();
        return Proof::new(Known::new(assumptions, &goal.conditions).ok()?.search(goal.fact, &[lemma], false)?, goal)
            .ok();
    }
    // The best factor for the larger side shows which facts matter.
    let factor = Symbol::new("", 0, Sort::Real, Role::Hole, &[]);
    let mut model = Model::new(assumptions, &goal.conditions, small.at_most(large * factor)).ok()?;
    let units = Units::of(&model, &[factor]);
    if !roots(&model.goal).is_empty() {
        return None;
    }
    if units.scales.len() < model.parameters.len() {
        return Proof::new(multipliers::prove(&model, &units, factor, goal.fact)?, goal).ok();
    }
    let (solver, setting): (_, Setting) =
        (Solver { tick: &|_| () }, model.parameters.iter().map(|name| (*name, Rat::ONE)).collect());
    let mut sample = Sample::new(&model, &setting)?;
    let (picks, certificate) = if sample.picks().count() <= FEW {
        let whole = sample.set(&model.goal)?.substitute(factor.into(), &Poly::one());
        let (problem, picks) = sample.whole_problem(&whole, &[])?;
        (picks, solver.any_certificate(&problem)?)
    } else {
        let round = optimize(solver, &mut sample, factor, false).ok()?.1.rounds.swap_remove(0);
        let tight =
            ((round.estimate.value.narrow() - 1.0).abs() < 1e-7).then(|| solver.certify(&round.estimate)).flatten();
        let tight = tight.map(|(certificate, _)| certificate).filter(|certificate| certificate.holes[0].is_one());
        (round.picks, tight.or_else(|| solver.settle_at(&round.estimate, &Rat::ONE))?)
    };
    let theorem = replay(&sample, &units, goal.fact, &picks, &certificate).ok()?;
    Proof::new(model.known.close(theorem).ok()?, goal).ok()
}

/// The kernel's check of a certificate that was found with all scales at 1, which get their powers back here.
pub fn replay(
    sample: &Sample,
    units: &Units,
    goal: Term,
    picks: &[Pick],
    certificate: &Certificate,
) -> Result<Theorem, Rejection> {
    let model = sample.model;
    let between =
        |high: &[Rat], low: &[Rat]| -> Vec<Rat> { high.iter().zip(low).map(|(high, low)| high - low).collect() };
    let whole = units.powers(Quantity::Goal);
    let mut facts = Vec::new();
    let mut scale_facts = vec![None; units.scales.len()];
    let mut weighted = |facts: &mut Vec<Theorem>, weight: &Rat, exponents: Vec<Rat>, part: Option<Sign>| {
        let mut factors = vec![Sign::Term(weight.clone().into())];
        for (at, exponent) in exponents.iter().enumerate().filter(|(_, exponent)| !exponent.is_zero()) {
            if scale_facts[at].is_none() {
                facts.push(Theorem::new(Rule::Suppose(units.scales[at].0.exceeds(0)), &[])?);
            }
            let fact = Sign::Fact(*scale_facts[at].get_or_insert(facts.len() - 1));
            factors.extend(powers(
                fact,
                exponent.to_i64().ok_or(Rejection("a multiplier needs the root of a parameter"))?,
            ));
        }
        Ok(Sign::Product(factors.into_iter().chain(part).collect()))
    };
    let mut parts = Vec::new();
    for (&(family, members), multiplier) in picks.iter().zip(&certificate.multipliers).filter(|pair| !pair.1.is_zero())
    {
        facts.push(model.families[family].theorem(members)?);
        let fact = Sign::Fact(facts.len() - 1);
        parts.push(weighted(
            &mut facts,
            multiplier,
            between(&whole, &units.powers(Quantity::Family(family))),
            Some(fact),
        )?);
    }
    let unit_of = |vector: usize| units.powers(Quantity::Atom(sample.vectors[vector]));
    for (weight, vector) in certificate.squares.iter().filter(|(weight, vector)| !weight.is_zero() && !vector.is_zero())
    {
        let own = unit_of(vector.terms()[0].0);
        let (term, lifts) = sample.vector(vector, |other| {
            Some(units.monomial(&between(&own, &unit_of(other)))).filter(|unit| *unit != 1.into())
        });
        let mut square = Sign::Square(Box::new(Sign::Term(term)));
        if !lifts.is_empty() {
            let mut known = model.known.clone();
            let each = known.combine(term.norm_squared().at_least(0), square, &[])?;
            let each = known.close(each)?;
            facts.push(lifts.iter().rev().try_fold(each, |theorem, lift| apply(Rule::Lift(lift.clone()), &theorem))?);
            square = Sign::Fact(facts.len() - 1);
        }
        parts.push(weighted(&mut facts, weight, between(&between(&whole, &own), &own), Some(square))?);
    }
    if !certificate.constant.is_zero() {
        parts.push(weighted(&mut facts, &certificate.constant, whole, None)?);
    }
    model.known.combine(goal, Sign::Sum(parts), &facts)
}
