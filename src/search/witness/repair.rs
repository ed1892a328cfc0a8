//! Adjusts one number at a time, so that requirements hold and the step does not.

use super::candidate::{Candidate, Knob, Place, Stance};
use super::line::{Line, near};
use super::plan::Requirement;
use super::screen::{Budget, Gap, Instance, estimate, gaps};
use crate::algebra::Rat;
use crate::term::{Op, Relation, Sort, Symbol, Term};

/// How often all requirements are gone through before a candidate is dropped.
const PASSES: usize = 5;
/// How many numbers are tried for one unmet requirement.
const TRIES: usize = 6;

type Measure<'a, 'p> = dyn FnMut(&Candidate<'p>) -> Option<Rat> + 'a;

impl<'p> Candidate<'p> {
    /// Whether all requirements hold where they are screened, after adjusting for those that did not.
    pub fn repair(&mut self, budget: &mut Budget) -> bool {
        let mut visits = vec![0; self.stances.len()];
        for _ in 0..PASSES {
            for (at, visits) in visits.iter_mut().enumerate() {
                if !self.stances[at].is_settled && self.settle(at, visits, budget).is_none() {
                    return false;
                }
            }
            if self.stances.iter().all(|stance| stance.is_settled) {
                return true;
            }
        }
        false
    }

    /// Works on one requirement, and gives `None` if it cannot be met. One with no value yet stays unsettled.
    fn settle(&mut self, at: usize, visits: &mut u32, budget: &mut Budget) -> Option<()> {
        let (requirement, mut stance) = (&self.plan.requirements[at], self.stances[at].clone());
        let mut tight = stance.tight && *visits == 0;
        // One that keeps being broken may leave only a narrow gap to another.
        if *visits > 1 && !stance.inset.is_zero() || *visits > 2 {
            stance.inset = Rat::new(1, 1000).pow(*visits - 1);
        }
        let is_count = |owner: &Symbol| owner.sort() == Sort::Natural && requirement.formula.fact.mentions(*owner);
        if let Some(count) = requirement.owners.iter().position(is_count).filter(|_| *visits > 0) {
            // A count can always grow, where a constant may be held back by another requirement.
            stance.owner = count;
        }
        *visits += 1;
        for _ in 0..if requirement.formula.variables.is_empty() { 1 + self.witness.dimension } else { 5 } {
            let Some(worst) = self.worst(&requirement.formula, budget) else { break };
            let is_loose = |gap: &Gap| tight && gap.relation != Relation::Equal && !gap.slack.is_zero();
            if let Some((instance, position, gap)) = worst.filter(|(_, _, gap)| !gap.met || is_loose(gap)) {
                tight = false;
                if self.adjust(requirement, &stance, &instance, position, &gap, budget).is_some() {
                    continue;
                }
                gap.met.then_some(())?;
            }
            self.stances[at].is_settled = true;
            return self.holds_far_out(&requirement.formula, budget).then_some(());
        }
        Some(())
    }

    /// Moves some owner to the boundary of one margin.
    fn adjust(
        &mut self,
        requirement: &Requirement,
        stance: &Stance,
        instance: &Instance,
        position: usize,
        gap: &Gap,
        budget: &mut Budget,
    ) -> Option<()> {
        let (formula, knobs) = (&requirement.formula, self.knobs.clone());
        if let (Op::Minimizes, [point, function, set @ ..], true) =
            (formula.fact.op(), formula.fact.args(), instance.is_empty())
            && let Some(name) =
                point.head().filter(|name| point.args().is_empty() && knobs.iter().any(|knob| knob.name == *name))
        {
            return if gap.met { None } else { self.move_to_minimizer(name, *function, set.first().copied(), budget) };
        }
        let owners = requirement.owners.iter().cycle().skip(stance.owner).take(if gap.met {
            1
        } else {
            requirement.owners.len()
        });
        let choices = owners.flat_map(|owner| knobs.iter().filter(move |knob| knob.name == *owner));
        let mut measure = |candidate: &Candidate| {
            Some(candidate.evaluate(budget, |model| gaps(model, formula, instance))?.get(position)?.slack.clone())
        };
        choices
            .take(if gap.met {
                self.witness.horizon as usize + self.witness.dimension
            } else {
                TRIES + self.witness.horizon as usize
            })
            .find_map(|knob| self.place(*knob, gap, &stance.inset, &mut measure))
    }

    fn move_to_minimizer(
        &mut self,
        name: Symbol,
        function: Term,
        set: Option<Term>,
        budget: &mut Budget,
    ) -> Option<()> {
        let point = self.evaluate(budget, |model| {
            model
                .lowest(function, set)
                .ok()??
                .iter()
                .map(|[_, point]| estimate(model, point).ok())
                .collect::<Option<Vec<_>>>()
        })?;
        let case = self.witness.names.get(&name)?.len() - 1;
        let knob = |coordinate| Knob { name, place: Place::Entry(case, coordinate) };
        point.iter().enumerate().try_for_each(|(coordinate, value)| self.set(knob(coordinate), value))
    }

    /// Sets a number so that `measure`, now at the gap's slack, stands in the gap's relation to zero: at the
    /// boundary, or `inset` inside it. If that fails the number is left as it was.
    pub fn place(&mut self, knob: Knob, gap: &Gap, inset: &Rat, measure: &mut Measure<'_, 'p>) -> Option<()> {
        let (start, whole) = (self.get(knob)?, knob.name.sort() == Sort::Natural);
        let settled: Vec<bool> = self.stances.iter().map(|stance| stance.is_settled).collect();
        let mut function = |value: &Rat| self.set(knob, value).and_then(|()| measure(self));
        let mut line = Line::new((start.clone(), gap.slack.clone()), whole, &mut function);
        let found = line.boundary().and_then(|boundary| {
            let slack = line.at(&boundary)?;
            if gap.relation == Relation::Equal {
                return slack.is_zero().then_some(boundary);
            }
            let on_edge = slack.is_positive() || gap.relation == Relation::GreaterEqual;
            if on_edge && inset.is_zero() {
                return Some(boundary);
            }
            let inset = if inset.is_zero() { Rat::new(1, 4) } else { inset.clone() };
            let step = if boundary.is_zero() {
                start.abs().max(Rat::ONE) * (Rat::ONE - inset)
            } else {
                boundary.abs() * inset
            };
            let step = if (start < boundary) == gap.met { -step } else { step };
            let inside = |part: Rat| match &step * part {
                step if whole => &boundary + if step.is_negative() { step.floor() } else { step.ceil() },
                step => tidy(&(&boundary + &step), &step),
            };
            let mut points = [(1, 1), (-1, 1), (1, 16), (-1, 16), (1, 1024)]
                .into_iter()
                .map(|(top, bottom)| inside(Rat::new(top, bottom)));
            points
                .find(|point| line.at(point).is_some_and(|slack| slack.is_positive()))
                .or(on_edge.then_some(boundary.clone()))
        });
        self.set(knob, found.as_ref().unwrap_or(&start));
        if found.is_none() {
            self.stances.iter_mut().zip(settled).for_each(|(stance, settled)| stance.is_settled = settled);
        }
        found.map(|_| ())
    }
}

/// A simple number whose distance from `value` is small beside `step`.
fn tidy(value: &Rat, step: &Rat) -> Rat {
    if value.bits() <= 6 {
        value.clone()
    } else {
        near(value, (value / step * Rat::from(8)).abs().ceil().to_i64().unwrap_or(i64::MAX).max(8))
    }
}
