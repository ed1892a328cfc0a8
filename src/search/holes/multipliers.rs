//! Proves a tight inequality in several parameters, by fitting formulas to the multipliers of its numeric certificates.
//!
//! Tightness leaves the multipliers no freedom, which is what makes them hard to find by algebra and easy to fit.

use super::fit;
use super::model::{Model, Quantity, Units};
use super::numbers::tidy;
use super::program::{Estimate, Problem, Solver};
use super::region::Region;
use super::sample::{Pick, Sample, Setting};
use crate::algebra::Rat;
use crate::kernel::{Form, Rule, Sign, Theorem, render};
use crate::search::solver::{Real, Wide};
use crate::term::{Sort, Symbol, Term};

const MOST_ATOMS: usize = 16;
const MOST_FACTS: usize = 60;
const MOST_SOLVES: usize = 40;
/// The multipliers are known to about half as many digits as the optimum.
const ERROR: f64 = 1e-12;

/// The model is that of `claim` with `factor` in front of its larger side.
pub fn prove(model: &Model, units: &Units, factor: Symbol, claim: Term) -> Option<Theorem> {
    if model.atoms.len() > MOST_ATOMS {
        return None;
    }
    let mut region = Region::new(model, units);
    let centre = region.settings(false).into_iter().next()?;
    let support = support(model, &region.completed(&centre)?, factor)?;
    let near = region.near(&centre, 8.0)?.take(MOST_SOLVES);
    let mut solved = near.filter_map(|(at, setting)| {
        let problem = problem(&mut Sample::new(model, &region.completed(&setting)?)?, factor, &support)?;
        Some((at, tight(&problem, true)?.multipliers()?))
    });
    let mut seen: Vec<(Vec<Rat>, Vec<Wide>)> = Vec::new();
    let mut known = model.known.clone();
    let mut rest = (*known.form(claim.as_difference()?.0).ok()?).clone();
    let (mut facts, mut parts) = (Vec::new(), Vec::new());
    for (position, &(family, members)) in support.iter().enumerate() {
        let mut next = 0..;
        let equation = fit::equation(&region.variables, 3, &mut || {
            let index = next.next()?;
            if index == seen.len() {
                seen.push(solved.next()?);
            }
            Some((seen[index].0.clone(), seen[index].1[position], ERROR))
        });
        // A multiplier that fits no quotient is not forced, and is left to the general search.
        let [(pure, 0, _)] = &equation.iter().flat_map(fit::solutions).collect::<Vec<_>>()[..] else { continue };
        let [whole, own] = [Quantity::Goal, Quantity::Family(family)].map(|part| units.unit(part));
        let multiplier: &Form = &*region.restored(pure, whole / own)?;
        let (fact, weight) = (model.families[family].theorem(members).ok()?, tidy(multiplier, &centre));
        rest = rest - multiplier * &*known.form(fact.conclusion().as_difference()?.0).ok()?;
        let signed = Theorem::new(Rule::Suppose(weight.at_least(0)), &[]).ok()?;
        let is_equation = model.families[family].is_equation;
        let weight = if is_equation { Sign::Term(weight) } else { Sign::Fact(facts.len() + 1) };
        parts.push(Sign::Product(vec![weight, Sign::Fact(facts.len())]));
        facts.extend([fact].into_iter().chain((!is_equation).then_some(signed)));
    }
    if facts.is_empty() {
        return None;
    }
    parts.push(Sign::Fact(facts.len()));
    facts.push(known.search(render(&rest, Sort::Real).at_least(0), &[], false)?);
    known.close(known.combine(claim, Sign::Sum(parts), &facts).ok()?).ok()
}

fn problem(sample: &mut Sample, factor: Symbol, picks: &[Pick]) -> Option<Problem> {
    let problem = sample.problem(&sample.set(&sample.model.goal)?, &[factor]);
    Some(Problem { facts: picks.iter().map(|pick| sample.fact(*pick)).collect(), ..problem })
}

/// The solution, if the best factor is 1.
fn tight(problem: &Problem, wide: bool) -> Option<Estimate> {
    let estimate = Solver { tick: &|_| () }.estimate(problem, false, wide).ok()?;
    match estimate.limit() {
        None if !wide && estimate.failure.is_none() => tight(problem, true),
        limit => ((limit?.narrow() - 1.0).abs() < 1e-6).then_some(estimate),
    }
}

/// Facts that give the claim at this setting, and of which none can be spared.
fn support(model: &Model, setting: &Setting, factor: Symbol) -> Option<Vec<Pick>> {
    let mut sample = Sample::new(model, setting)?;
    let picks = sample.picks().map(|(pick, _)| pick).filter(|pick| !sample.fact(*pick).form.is_zero());
    let mut picks: Vec<Pick> = picks.take(MOST_FACTS + 1).collect();
    let mut suffice = |picks: &[Pick]| problem(&mut sample, factor, picks).and_then(|all| tight(&all, false)).is_some();
    if picks.len() > MOST_FACTS || !suffice(&picks) {
        return None;
    }
    for at in (0..picks.len()).rev() {
        let pick = picks.remove(at);
        if !suffice(&picks) {
            picks.insert(at, pick);
        }
    }
    Some(picks)
}
