//! Looks for counterexamples and for models of assumptions. Untrusted: the kernel checks what it finds.
//!
//! A plan turns equations into rules. Candidates fill in the remaining numbers, are repaired until the other
//! assumptions hold at a few indexes and points, and are then pushed toward making the step fail.

mod candidate;
mod certify;
mod describe;
mod dice;
mod forms;
mod implicit;
mod isolate;
mod line;
mod plan;
mod problem;
mod region;
mod repair;
mod screen;

pub use describe::{Plot, describe, plot, show_value};
pub use region::failing_condition;

use candidate::{Candidate, Knob};
use dice::Dice;
use plan::{Approach, Plan};
use problem::Problem;
use screen::{Budget, Gap, Standing};

use super::Effort;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Consistent, Refuted, WORK_LIMIT};
use crate::term::{Formula, Relation, Symbol, Term};

/// Work in the kernel's units.
const QUICK_WORK: u64 = 40_000;
const FULL_WORK: u64 = 8_000_000;
const MODEL_WORK: u64 = 400_000;
/// A candidate that passed the screen is most likely right, so its check gets at least this much.
const CHECK_WORK: u64 = 400_000;

/// A counterexample to the goal that meets all the assumptions. `Full` tries other candidates than `Quick`.
pub fn refute(assumptions: &[&Formula], goal: &Formula, effort: Effort) -> Option<Refuted> {
    let problem = Problem::new(assumptions, goal);
    match effort {
        Effort::Quick => Search::new(1, QUICK_WORK).run(&problem, &[Approach::Equations, Approach::Tight], 2),
        Effort::Full => {
            let vanishing = problem.critical.iter().take(3).map(|term| Approach::Vanishing(*term));
            Search::new(2, FULL_WORK).run(
                &problem,
                &Approach::GENERAL.into_iter().chain(vanishing).collect::<Vec<_>>(),
                40,
            )
        }
    }
}

/// A model of the assumptions in which the conditions hold.
pub fn model(assumptions: &[&Formula], conditions: &[Term]) -> Option<Consistent> {
    let goal = Formula::new(conditions.to_vec(), Term::falsehood());
    Search::new(3, MODEL_WORK).run(&Problem::new(assumptions, &goal), &Approach::GENERAL, 0).map(Consistent::from)
}

/// The counterexample in which these names have these values, and the others follow from the assumptions.
/// A case for particular indexes goes before the name's rules, and any other case after them.
pub fn complete(
    assumptions: &[&Formula],
    goal: &Formula,
    dimension: usize,
    given: &[(Symbol, Case)],
) -> Option<Refuted> {
    let problem = Problem::new(assumptions, goal);
    let (plan, mut dice) = (Plan::new(&problem, Approach::Equations), Dice::new(4));
    let mut budget = Budget { left: WORK_LIMIT, each: WORK_LIMIT / 8 };
    let mut candidate = Candidate::sample(&problem, &plan, Some(dimension), &mut dice);
    candidate.pin(given);
    candidate.repair(&mut budget).then(|| candidate.submit(&mut budget))?
}

struct Search {
    dice: Dice,
    budget: Budget,
}

impl Search {
    fn new(seed: u64, work: u64) -> Search {
        Search { dice: Dice::new(seed), budget: Budget { left: work, each: (work / 8).min(100_000) } }
    }

    /// Samples candidates, and gives each that holds up to `patience` changes in a row that do not help.
    fn run(mut self, problem: &Problem, approaches: &[Approach], patience: usize) -> Option<Refuted> {
        let mut plans: Vec<Plan> = Vec::new();
        for round in 0u32.. {
            // Plans are made as they are needed, since the first often serves.
            if let Some(approach) = approaches.get(round as usize / 4).filter(|_| round % 4 == 0) {
                let plan = Plan::new(problem, *approach);
                plans.extend((!plans.contains(&plan)).then_some(plan));
            }
            self.dice.daring = if round < 24 { 10 + 3 * round } else { self.dice.pick(&[40, 70, 100]) };
            self.budget.left = self.budget.left.checked_sub(100 + 20 * problem.names.len() as u64)?;
            let plan = &plans[if self.dice.chance(20) { 0 } else { round as usize % plans.len() }];
            let candidate = Candidate::sample(problem, plan, None, &mut self.dice);
            let patience = if round < 4 || patience > 2 && (round < 100 || round % 8 != 0) {
                patience.min(round as usize / 4).min(2)
            } else {
                patience
            };
            if let Some(refuted) = self.climb(candidate, patience).and_then(|found| self.certify(&found)) {
                return Some(refuted);
            }
        }
        None
    }

    fn certify(&mut self, candidate: &Candidate) -> Option<Refuted> {
        let mut budget = Budget { left: CHECK_WORK.max(self.budget.left / 8), each: 100_000 };
        let before = budget.left;
        let verdict = candidate.certify(&mut budget);
        self.budget.left = self.budget.left.saturating_sub(before - budget.left);
        verdict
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
            self.budget.left = self.budget.left.saturating_sub(50 + 10 * candidate.plan.names.len() as u64);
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
                candidate.stances[at] = candidate::stance(candidate.plan, at, dice);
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
            _ if knob.name.sort() == crate::term::Sort::Natural => {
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
