//! Changes that may bring a candidate nearer to making the step fail.

use nalgebra::DMatrix;

use super::candidate::{Candidate, Knob, Place};
use super::dice::Dice;
use super::forms::TILT;
use super::sample;
use super::screen::{Budget, Gap};
use crate::algebra::Rat;
use crate::search::solver::simplest_between;
use crate::term::{Relation, Sort};

/// The most numbers that [`Candidate::bend`] moves at once.
const BENT: usize = 7;

impl Candidate<'_> {
    /// `slack` is the step's slack now.
    pub fn change(&mut self, slack: &Rat, dice: &mut Dice, budget: &mut Budget) -> Option<()> {
        let problem = self.problem;
        let everything = dice.chance(25);
        let wanted = |knob: &Knob| everything || self.plan.relevant.contains(&knob.name);
        let knobs: Vec<Knob> = self.knobs.iter().copied().filter(wanted).collect();
        let knob = *knobs.get(dice.below(knobs.len()))?;
        match dice.below(10) {
            8 | 9 if knob.name.sort() == Sort::Vector && self.witness.dimension > 1 => self.turn(knob, dice),
            0 if !problem.critical.is_empty() => {
                let term = dice.pick(&problem.critical);
                let own: Vec<Knob> = knobs.into_iter().filter(|knob| term.mentions(knob.name)).collect();
                let gap = Gap { slack: self.estimate(term, budget)?, relation: Relation::Equal, met: false };
                let knob = *own.get(dice.below(own.len())).unwrap_or(&knob);
                self.place(knob, &gap, &Rat::ZERO, &mut |candidate| candidate.estimate(term, budget))
            }
            1 if !self.stances.is_empty() => {
                let at = dice.below(self.stances.len());
                self.stances[at] = sample::stance(self.plan, at, dice);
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
                    self.place(knob, &gap, &inset, &mut |candidate| candidate.slack(budget).map(|slack| -slack));
                placed.or_else(|| self.set(knob, &dice.nudge(&self.get(knob)?)))
            }
            _ if knob.name.sort() == Sort::Natural => {
                let count = self.get(knob)?;
                let options = [
                    &count + Rat::ONE,
                    &count + Rat::ONE,
                    &count - Rat::ONE,
                    &count * Rat::from(2),
                    dice.count().into(),
                ];
                self.set(knob, &dice.pick(&options))
            }
            _ => self.set(knob, &dice.nudge(&self.get(knob)?)),
        }
    }

    /// Turns a vector in the plane of two coordinates, which keeps its length.
    fn turn(&mut self, knob: Knob, dice: &mut Dice) -> Option<()> {
        let Place::Entry(case, own) = knob.place else { return None };
        let dimension = self.witness.dimension;
        let other = Knob { place: Place::Entry(case, (own + 1 + dice.below(dimension - 1)) % dimension), ..knob };
        let (along, across, length) =
            dice.pick(&[(0, 1, 1), (3, 4, 5), (4, 3, 5), (-3, 4, 5), (12, 5, 13), (40, 9, 41)]);
        let (cosine, sine, u, v) =
            (Rat::new(along, length), Rat::new(across, length), self.get(knob)?, self.get(other)?);
        self.set(knob, &(&cosine * &u - &sine * &v))?;
        self.set(other, &(sine * u + cosine * v))
    }

    /// Moves points and tilts together. With quadratic functions most slacks are quadratic forms in these, so
    /// the direction in which the fitted form is least shows whether any of their values makes the step fail.
    pub fn bend(&mut self, dice: &mut Dice, budget: &mut Budget) -> Option<()> {
        let is_linear = |knob: &&Knob| {
            let is_point = matches!(knob.place, Place::Entry(..)) && knob.name.sort() == Sort::Vector;
            (is_point || matches!(knob.place, Place::Form(_, TILT))) && self.plan.relevant.contains(&knob.name)
        };
        let mut knobs: Vec<Knob> = self.knobs.iter().filter(is_linear).copied().collect();
        while knobs.len() > BENT {
            knobs.remove(dice.below(knobs.len()));
        }
        let mut slack_at = |moved: &[(Knob, i64)]| {
            budget.spend(50 + 10 * self.plan.names.len() as u64);
            let mut trial = self.clone();
            moved.iter().try_for_each(|(knob, by)| trial.set(*knob, &(self.get(*knob)? + Rat::from(*by))))?;
            trial.repair(budget).then(|| trial.slack(budget))?.map(|slack| slack.to_f64())
        };
        let here = slack_at(&[])?;
        let axes = knobs.iter().filter_map(|knob| Some((*knob, slack_at(&[(*knob, 1)])?, slack_at(&[(*knob, -1)])?)));
        let axes: Vec<(Knob, f64, f64)> = axes.filter(|(_, ahead, behind)| *ahead != here || *behind != here).collect();
        // The last coordinate makes the form homogeneous.
        let last = axes.len();
        let mut form = DMatrix::from_element(last + 1, last + 1, here);
        for (row, (knob, ahead, behind)) in axes.iter().enumerate() {
            form[(row, row)] = (ahead + behind) / 2.0 - here;
            (form[(row, last)], form[(last, row)]) = ((ahead - behind) / 4.0, (ahead - behind) / 4.0);
            for (column, (other, beside, _)) in axes[..row].iter().enumerate() {
                let mixed = (slack_at(&[(*knob, 1), (*other, 1)])? - ahead - beside + here) / 2.0;
                (form[(row, column)], form[(column, row)]) = (mixed, mixed);
            }
        }
        let size = Some(form.amax()).filter(|size| size.is_normal() && last > 0)?;
        let eigen = (form / size).try_symmetric_eigen(1e-14, 200)?;
        let values = eigen.eigenvalues.iter().enumerate().filter(|(_, value)| value.abs() > 1e-11);
        let (least, value) = values.min_by(|left, right| left.1.total_cmp(right.1))?;
        let direction = eigen.eigenvectors.column(least);
        let play = libm::sqrt(value.abs()) / 12.0;
        let weight = direction[last].abs().max(play).copysign(direction[last]);
        for (row, (knob, ..)) in axes.iter().enumerate() {
            let wanted = self.get(*knob)?.to_f64() + direction[row] / weight;
            let [low, high] =
                [-play, play].map(|side| Rat::new(((wanted + side / weight.abs()) * 1e7) as i64, 10_000_000));
            self.set(*knob, &simplest_between(&low, &high))?;
        }
        Some(())
    }
}
