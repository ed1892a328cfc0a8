//! Follows a candidate to ever later steps. A wrong rate often fails only on a function that suits the step.

use super::candidate::{Candidate, Knob};
use super::line::near;
use super::screen::{Budget, Standing};
use crate::algebra::Rat;
use crate::term::Sort;

/// How often the count is doubled.
const DOUBLINGS: usize = 6;
const FACTORS: [(i64, i64); 4] = [(1, 2), (2, 1), (4, 5), (5, 4)];

impl Candidate<'_> {
    /// The count that a run of this candidate is longest in, if the run has steps and no draws.
    pub fn length(&self) -> Option<Knob> {
        let is_count = |knob: &Knob| knob.name.sort() == Sort::Natural && self.plan.relevant.contains(&knob.name);
        let longest = self.knobs.iter().copied().filter(is_count).max_by_key(|knob| self.get(*knob))?;
        let recurs = self
            .plan
            .closure(self.problem.goal.fact.symbols().iter().copied())
            .iter()
            .any(|name| self.plan.recurrences.contains(name));
        (recurs && self.is_certain() && self.get(longest)? > Rat::ONE).then_some(longest)
    }

    pub fn is_certain(&self) -> bool {
        self.witness.populations.values().all(|members| members.len() == 1)
    }

    /// Doubles the count and tunes the other numbers to it, for as long as that lowers the relative slack.
    pub fn failing_later(mut self, budget: &mut Budget) -> Option<Self> {
        let (count, mut nearest) = (self.length()?, f64::INFINITY);
        let is_tuned = |knob: &Knob| knob.name.sort() != Sort::Natural && self.plan.relevant.contains(&knob.name);
        let mut knobs: Vec<Knob> = self.knobs.iter().copied().filter(is_tuned).collect();
        for doubling in 0..DOUBLINGS {
            let mut slack;
            (self, slack) = self.scaled(count, (2, 1), budget)?;
            knobs.retain(|knob| {
                let before = slack;
                for factor in FACTORS {
                    for _ in 0..3 {
                        let trial = (slack > f64::MIN).then(|| self.scaled(*knob, factor, budget)).flatten();
                        let Some(better) = trial.filter(|(_, lower)| *lower < slack - 1e-4 * (1.0 - slack.abs()))
                        else {
                            break;
                        };
                        (self, slack) = better;
                    }
                }
                // Later runs cost more, so only the numbers that have helped are kept.
                slack < before || doubling == 0
            });
            if slack == f64::MIN {
                return Some(self);
            }
            (slack < nearest).then_some(())?;
            nearest = slack;
        }
        None
    }

    /// Lowers the longest count as far as changes of single parameters allow.
    pub fn shorten(&mut self, budget: &mut Budget) -> Option<()> {
        let counts = self.knobs.iter().copied().filter(|knob| knob.name.sort() == Sort::Natural);
        let count = counts.max_by_key(|knob| self.get(*knob))?;
        self.stances.iter_mut().for_each(|stance| (stance.tight, stance.owner, stance.inset) = (false, 0, Rat::ZERO));
        let parameters: Vec<Knob> = self.knobs.iter().copied().filter(|knob| knob.name.sort() == Sort::Real).collect();
        for knob in parameters.repeat(3) {
            for factor in [0, 1, 8].map(Rat::from) {
                let mut trial = self.clone();
                let is_changed =
                    trial.set(knob, &(self.get(knob)? * factor)).and(trial.set(count, &Rat::ONE)).is_some();
                if is_changed && trial.repair(budget) && trial.get(count) < self.get(count) {
                    *self = trial;
                }
            }
        }
        Some(())
    }

    /// The candidate with one number multiplied, and its relative slack, which is least if the step fails.
    fn scaled(&self, knob: Knob, (top, bottom): (i64, i64), budget: &mut Budget) -> Option<(Self, f64)> {
        let (value, mut trial) = (self.get(knob).filter(|value| !value.is_zero() && budget.left > 0)?, self.clone());
        trial.set(knob, &near(&(value * Rat::new(top, bottom)), 50)).filter(|()| trial.witness != self.witness)?;
        match trial.repair(budget).then(|| trial.standing(budget))? {
            Standing::Fails => Some((trial, f64::MIN)),
            Standing::Holds(_, relative) => Some((trial, relative)),
            Standing::Unknown => None,
        }
    }
}
