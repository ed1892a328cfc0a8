//! The search itself: samples candidates, and changes them until the step fails.

use super::candidate::{Candidate, Knob};
use super::dice::Dice;
use super::plan::{Approach, Plan};
use super::problem::Problem;
use super::sample;
use super::screen::{Budget, Gap, Standing};
use crate::algebra::Rat;
use crate::kernel::witness::Refuted;
use crate::term::{Relation, Sort};

/// A candidate that passed the screen is most likely right, so its check may take this much beyond the budget.
const CHECK_WORK: u64 = 600_000;
const POLISH_WORK: u64 = 30_000;
/// A witness that is more complex than this, for each name, starts a short search for a simpler one.
const PLAIN_ENOUGH: u64 = 6;

pub struct Search {
    dice: Dice,
    budget: Budget,
}

impl Search {
    pub fn new(seed: u64, work: u64) -> Search {
        Search { dice: Dice::new(seed), budget: Budget { left: work, each: (work / 8).min(100_000) } }
    }

    /// The simplest counterexample that is found. One candidate in a few gets up to `patience` changes in a
    /// row that do not help; with no patience, the first counterexample is taken as it is.
    pub fn run(mut self, problem: &Problem, approaches: &[Approach], patience: usize) -> Option<Refuted> {
        let (mut plans, mut best): (Vec<Plan>, Option<(u64, Refuted)>) = (Vec::new(), None);
        let encore = self.budget.left / 8;
        for round in 0u32.. {
            // Plans are made as they are needed, since the first often serves.
            if let Some(approach) = approaches.get(round as usize / 4).filter(|_| round % 4 == 0) {
                let plan = Plan::new(problem, *approach);
                plans.extend((!plans.contains(&plan)).then_some(plan));
            }
            self.dice.daring = if round < 20 { 4 * round } else { self.dice.pick(&[30, 60, 100]) };
            if !self.budget.spend(100 + 20 * problem.names.len() as u64) {
                break;
            }
            let plan = &plans[if self.dice.chance(20) { 0 } else { round as usize % plans.len() }];
            let dimension = best.as_ref().map(|(_, refuted)| 1 + self.dice.below(refuted.witness().dimension));
            let candidate = Candidate::sample(problem, plan, dimension, &mut self.dice);
            let is_chosen = round >= 100 && round % 12 == 0;
            let own_patience = if is_chosen { patience } else { patience.min(round as usize / 4).min(2) };
            let Some(found) = self.climb(candidate, own_patience) else { continue };
            let simple =
                if patience == 0 { found.clone() } else { self.overdraw(POLISH_WORK, |budget| found.polished(budget)) };
            if best.as_ref().is_some_and(|(complexity, _)| *complexity <= simple.complexity()) {
                continue;
            }
            let verdict = self.overdraw(CHECK_WORK, |budget| {
                let versions = [&simple, &found].into_iter().take(if simple.witness == found.witness { 1 } else { 2 });
                versions.into_iter().find_map(|version| Some((version.complexity(), version.submit(budget)?)))
            });
            if let Some((complexity, refuted)) =
                verdict.filter(|(own, _)| best.as_ref().is_none_or(|(other, _)| own < other))
            {
                if patience == 0
                    || refuted.witness().dimension == 1 && complexity <= PLAIN_ENOUGH * (1 + problem.names.len() as u64)
                {
                    return Some(refuted);
                }
                self.budget.left = if best.is_none() { encore.clamp(10_000, 300_000) } else { self.budget.left };
                best = Some((complexity, refuted));
            }
        }
        best.map(|(_, refuted)| refuted)
    }

    /// Lets `work` spend `allowance` even if less is left.
    fn overdraw<T>(&mut self, allowance: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        let allowance = allowance.max(self.budget.left / 16);
        let mut budget = Budget { left: allowance, each: allowance };
        let result = work(&mut budget);
        self.budget.spend(allowance - budget.left);
        result
    }

    /// A candidate near this one on which the step fails.
    fn climb<'p>(&mut self, start: Candidate<'p>, patience: usize) -> Option<Candidate<'p>> {
        let (mut trial, mut best, mut idle) = (start, None::<(Candidate, Rat, f64)>, 0);
        for _ in 0..=6 * patience {
            let standing =
                if trial.repair(&mut self.budget) { trial.standing(&mut self.budget) } else { Standing::Unknown };
            idle += 1;
            match standing {
                Standing::Fails => return Some(trial),
                Standing::Holds(slack, relative) if best.as_ref().is_none_or(|(_, _, known)| relative <= *known) => {
                    if best.as_ref().is_none_or(|(_, _, known)| relative < 0.98 * known) {
                        idle = 0;
                    }
                    best = Some((trial, slack, relative));
                }
                _ => {}
            }
            let (candidate, slack, _) = best.as_ref().filter(|_| idle < patience && self.budget.left > 0)?;
            self.budget.spend(50 + 10 * candidate.plan.names.len() as u64);
            trial = candidate.clone();
            self.change(&mut trial, slack);
        }
        None
    }

    fn change(&mut self, candidate: &mut Candidate, slack: &Rat) -> Option<()> {
        let (dice, budget, problem) = (&mut self.dice, &mut self.budget, candidate.problem);
        let everything = dice.chance(25);
        let wanted = |knob: &Knob| everything || candidate.plan.relevant.contains(&knob.name);
        let knobs: Vec<Knob> = candidate.knobs.iter().copied().filter(wanted).collect();
        let knob = *knobs.get(dice.below(knobs.len()))?;
        match dice.below(10) {
            0 if !problem.critical.is_empty() => {
                let term = dice.pick(&problem.critical);
                let own: Vec<Knob> = knobs.into_iter().filter(|knob| term.mentions(knob.name)).collect();
                let gap = Gap { slack: candidate.estimate(term, budget)?, relation: Relation::Equal, met: false };
                let knob = *own.get(dice.below(own.len())).unwrap_or(&knob);
                candidate.place(knob, &gap, &Rat::ZERO, &mut |candidate| candidate.estimate(term, budget))
            }
            1 if !candidate.stances.is_empty() => {
                let at = dice.below(candidate.stances.len());
                candidate.stances[at] = sample::stance(candidate.plan, at, dice);
                Some(())
            }
            0..=3 if problem.relation != Some(Relation::Equal) => {
                let relation = if problem.relation == Some(Relation::Greater) {
                    Relation::GreaterEqual
                } else {
                    Relation::Greater
                };
                let gap = Gap { slack: -slack, relation, met: false };
                let inset = dice.ratio(&[(0, 1), (1, 2), (1, 10)]);
                let placed =
                    candidate.place(knob, &gap, &inset, &mut |candidate| candidate.slack(budget).map(|slack| -slack));
                placed.or_else(|| candidate.set(knob, &dice.nudge(&candidate.get(knob)?)))
            }
            _ if knob.name.sort() == Sort::Natural => {
                let count = candidate.get(knob)?;
                let options = [
                    &count + Rat::ONE,
                    &count + Rat::ONE,
                    &count - Rat::ONE,
                    &count * Rat::from(2),
                    dice.count().into(),
                ];
                candidate.set(knob, &dice.pick(&options))
            }
            _ => candidate.set(knob, &dice.nudge(&candidate.get(knob)?)),
        }
    }
}
