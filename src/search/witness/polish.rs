//! Makes a counterexample easier to check by hand.

use super::candidate::{Candidate, Knob, Place};
use super::forms::{Kind, TILT};
use super::implicit::second_axis;
use super::line::near;
use super::screen::{Budget, Standing};
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Object};
use crate::term::{Relation, Sort};

/// Roughly how hard a number is to compute with.
fn weight(value: &Rat) -> u64 {
    let size = |whole: Rat| {
        let digits = whole.to_string();
        let leading = digits.trim_end_matches('0').parse::<Rat>().map_or(0, |leading| leading.bits());
        2 * leading + 2 * digits.len() as u64 - u64::from(whole.to_i64().is_some_and(|whole| whole.count_ones() == 1))
    };
    if value.is_zero() {
        0
    } else {
        size(value.numerator().abs()) + size(value.denominator()) - 4 + u64::from(value.is_negative())
    }
}

impl Candidate<'_> {
    /// Roughly how hard the witness is to check by hand.
    pub fn complexity(&self) -> u64 {
        let total = |numbers: &[Rat]| numbers.iter().map(weight).sum::<u64>();
        let of_case = |case: &Case| match case {
            Case::Given(_, Object::Numbers(numbers)) => total(numbers),
            Case::Given(_, Object::Function(at_zero, curves)) => {
                let parts = curves.iter().map(|curve| {
                    total(&curve.knots) + 4 * curve.knots.len() as u64 + total(curve.lines.as_flattened())
                });
                weight(at_zero) + parts.sum::<u64>()
            }
            Case::Given(_, Object::Affine(rows)) => total(&rows.concat()),
            Case::Given(_, Object::Box(ranges)) => ranges
                .iter()
                .flat_map(|range| [&range.low, &range.high])
                .filter_map(|end| end.finite())
                .map(weight)
                .sum(),
            _ => 0,
        };
        let chances = self.witness.populations.values().map(|chances| total(chances)).sum::<u64>();
        20 * (self.witness.dimension as u64 - 1)
            + chances
            + self.witness.names.values().flatten().map(of_case).sum::<u64>()
    }

    pub fn polished(&self, budget: &mut Budget) -> Self {
        let mut best = self.clone();
        best.stances.iter_mut().for_each(|stance| (stance.tight, stance.owner, stance.inset) = (false, 0, Rat::ZERO));
        for axis in (0..self.witness.dimension).filter(|_| self.witness.dimension > 1) {
            if best.attempt(budget, |trial| trial.keep_axis(axis)) {
                break;
            }
        }
        for _ in 0..3 {
            let before = best.complexity();
            for (name, family) in &best.families.clone() {
                for at in 0..family.forms.len() {
                    for kind in [Kind::Quadratic, Kind::Halves, Kind::Huber] {
                        if kind < best.families[name].forms[at].kind {
                            best.attempt(budget, |trial| trial.set_kind(*name, at, kind));
                        }
                    }
                }
            }
            for knob in best.knobs.clone().iter() {
                best.simplify(*knob, budget);
            }
            if best.complexity() + 2 >= before {
                break;
            }
        }
        best
    }

    /// Keeps a change if the step still fails, in a simpler witness.
    fn attempt(&mut self, budget: &mut Budget, change: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        if !budget.spend(100 + 20 * self.plan.names.len() as u64) {
            return false;
        }
        let (mut trial, complexity) = (self.clone(), self.complexity());
        let better = change(&mut trial).is_some()
            && trial.witness != self.witness
            && trial.repair(budget)
            && trial.complexity() < complexity
            && matches!(trial.standing(budget), Standing::Fails);
        if better {
            *self = trial;
        }
        better
    }

    fn simplify(&mut self, knob: Knob, budget: &mut Budget) {
        let Some(value) = self.get(knob).filter(|value| !value.is_zero()) else { return };
        if self.plan.shaping.contains(&knob.name)
            && !value.is_one()
            && self.attempt(budget, |trial| trial.rescale(&value))
        {
            return;
        }
        let power_of_ten = Rat::from(10).pow(value.abs().max(value.abs().recip()).floor().to_string().len() as u32);
        let mut options =
            vec![Rat::ZERO, Rat::ONE, Rat::new(1, 2), Rat::from(2), Rat::new(1, 4), Rat::from(4), -Rat::ONE];
        options.extend([value.abs(), value.floor(), value.ceil(), near(&value, 3), near(&value, 20)]);
        options.push(if value.abs() < Rat::ONE { power_of_ten.recip() } else { power_of_ten } * (&value / value.abs()));
        let may_vanish = self.plan.signs.get(&knob.name) != Some(&Relation::Greater);
        options.retain(|option| weight(option) < weight(&value) && (may_vanish || option.is_positive()));
        options.sort_by_key(|option| (weight(option), option.clone()));
        options.dedup();
        options.iter().any(|option| self.attempt(budget, |trial| trial.set(knob, option)));
    }

    /// Drops all coordinates but one.
    fn keep_axis(&mut self, axis: usize) -> Option<()> {
        let dimension = std::mem::replace(&mut self.witness.dimension, 1);
        for (name, cases) in &mut self.witness.names {
            for case in cases {
                match case {
                    Case::Given(_, Object::Numbers(numbers)) if name.sort() == Sort::Vector => {
                        *numbers = vec![numbers[if *name == second_axis() { 0 } else { axis }].clone()];
                    }
                    Case::Given(_, Object::Box(ranges)) => *ranges = vec![ranges[axis].clone()],
                    Case::Given(_, Object::Slab(..)) => return None,
                    _ => {}
                }
            }
        }
        for (_, family) in self.families.iter_mut().filter(|(name, _)| name.sort() == Sort::Function) {
            family.forms = family.forms.iter().skip(axis).step_by(dimension).cloned().collect();
        }
        let kept = |knob: &Knob| {
            let (coordinate, place) = match (knob.place, knob.name.sort()) {
                (Place::Entry(case, at), Sort::Vector) => (at, Place::Entry(case, 0)),
                (Place::Form(at, position), Sort::Function) => (at % dimension, Place::Form(at / dimension, position)),
                (Place::End(at, high), _) => (at, Place::End(0, high)),
                (place, _) => (axis, place),
            };
            (coordinate == axis).then_some(Knob { place, ..*knob })
        };
        self.knobs = self.knobs.iter().filter_map(kept).collect();
        self.stances.iter_mut().for_each(|stance| stance.is_settled = false);
        self.rebuild(None);
        Some(())
    }

    /// Divides the functions by `unit`, and multiplies the step sizes by it, which leaves the iterates alone.
    fn rescale(&mut self, unit: &Rat) -> Option<()> {
        for knob in self.knobs.clone().iter() {
            let is_step = || self.plan.rules.values().flatten().any(|rule| rule.fact.mentions(knob.name));
            let value = match (knob.place, knob.name.sort()) {
                (Place::Form(_, TILT) | Place::Height(_), _) | (Place::Form(..), Sort::Operator) => {
                    self.get(*knob)? / unit
                }
                (_, Sort::Real) if self.plan.shaping.contains(&knob.name) => self.get(*knob)? / unit,
                (_, Sort::Real) if is_step() => self.get(*knob)? * unit,
                _ => continue,
            };
            self.set(*knob, &value)?;
        }
        Some(())
    }
}
