//! The order in which the changes of one step are tried, and when to stop.

use super::change::{self, Change, FAR_FETCHED, Kind, LAST_RESORT};
use super::trial::{Trial, Tried, is_unwieldy};
use super::{Reach, Repair, Repairer, coefficients, conditions, rewrites, variants};
use crate::check::{CheckedStep, Verdict};
use crate::term::{Op, Relation};

/// The repairs of one step that are listed.
const MOST_REPAIRS: usize = 3;
/// The undecided changes that get a long search before the last resorts, and after them.
const LONG_PROOFS: [usize; 2] = [1, 2];

struct Hunt<'a> {
    repairer: &'a Repairer<'a>,
    step: &'a CheckedStep,
    reach: Reach,
    trial: Trial<'a>,
    /// Each with the cost of its change.
    found: Vec<(u32, Repair)>,
    /// Changes that work, or may, but give away more than they need to.
    crude: Vec<Change>,
}

pub(super) fn repairs(repairer: &Repairer, step: &CheckedStep, reach: Reach) -> Vec<Repair> {
    let Verdict::Refuted(example) = &step.verdict else { return Vec::new() };
    let Repairer { context, facts, .. } = repairer;
    if is_unwieldy(context.step(step.id).formula.fact) {
        return Vec::new();
    }
    let mut trial = Trial::new(context, facts, step.id);
    trial.remember(example.refuted.witness().clone());
    let (added, rewritten) = (conditions::propose(context, step.id), rewrites::propose(context, facts, step.id));
    let pairs = change::pairs(&added, &rewritten);
    let mut changes = [added, rewritten, pairs].concat();
    changes.sort_by_key(|change| change.cost);
    let (likely, last_resorts) = changes.split_at(changes.partition_point(|change| change.cost < LAST_RESORT));

    let mut hunt = Hunt { repairer, step, reach, trial, found: Vec::new(), crude: Vec::new() };
    hunt.try_quickly(likely);
    hunt.try_thoroughly(LONG_PROOFS[0]);
    hunt.try_best_constant();
    hunt.try_quickly(last_resorts);
    hunt.try_in_any_case(last_resorts);
    hunt.try_thoroughly(LONG_PROOFS[1]);
    let mut found = std::mem::take(&mut hunt.found);
    found.sort_by_key(|(_, repair)| hunt.moves_the_slip(repair));
    found.into_iter().map(|(_, repair)| repair).take(hunt.wanted()).collect()
}

impl Hunt<'_> {
    fn wanted(&self) -> usize {
        if self.reach == Reach::Smallest { 1 } else { MOST_REPAIRS }
    }

    fn is_equation(&self) -> bool {
        *self.repairer.context.step(self.step.id).formula.fact.op() == Op::Relation(Relation::Equal)
    }

    /// Whether it mends an equation at the expense of the next link, which another relation would leave alone.
    fn moves_the_slip(&self, repair: &Repair) -> bool {
        *repair.goal.fact.op() == Op::Relation(Relation::Equal) && !repair.unsettles.is_empty()
    }

    fn has_room(&self) -> bool {
        self.found.iter().filter(|(_, repair)| !self.moves_the_slip(repair)).count() < self.wanted()
    }

    fn has_kind(&self, kinds: &[Kind]) -> bool {
        self.found.iter().any(|(_, repair)| repair.kinds.iter().any(|kind| kinds.contains(kind)))
    }

    fn keep(&mut self, change: &Change, tried: Tried) {
        match tried {
            Tried::Proved(proved) => {
                self.found.extend(self.repairer.realize(self.step, change, proved).map(|found| (change.cost, found)));
            }
            Tried::Crude(instead) => self.crude.push(instead),
            Tried::Failed => {}
        }
    }

    fn try_quickly(&mut self, changes: &[Change]) {
        for change in changes {
            let is_outclassed =
                |(cost, _): &(u32, _)| change.cost >= if *cost < FAR_FETCHED { FAR_FETCHED } else { LAST_RESORT };
            if !self.has_room() || self.found.iter().any(is_outclassed) || self.trial.is_spent() {
                return;
            }
            // A guessed number or a flipped square is the repair of an inequality only where there is no other.
            let is_guess =
                change.kinds == [Kind::Constant] || change.kinds == [Kind::Sign] && change.cost >= variants::SIGN;
            if self.found.is_empty() || (!is_guess || self.is_equation()) && !self.has_kind(&change.kinds) {
                let tried = self.trial.quickly(change);
                self.keep(change, tried);
            }
        }
    }

    fn try_thoroughly(&mut self, most: usize) {
        for change in self.trial.take_undecided(most) {
            if self.reach == Reach::Several && self.found.is_empty() {
                self.keep(&change, self.trial.thoroughly(&change));
            }
        }
    }

    /// Beside another repair, only the likeliest term is solved for.
    fn try_best_constant(&mut self) {
        let holes = coefficients::holes(&self.repairer.context.step(self.step.id).formula);
        for open in holes.iter().take(if self.found.is_empty() { holes.len() } else { 1 }) {
            let is_new = self.found.is_empty()
                || !self.is_equation() && !self.has_kind(&[Kind::Constant, Kind::Sign, Kind::Name]);
            let is_wanted = self.reach == Reach::Several && self.has_room() && is_new;
            if let Some((change, proved)) = is_wanted.then(|| self.trial.filled(open)).flatten() {
                self.keep(&change, self.trial.vetted(&change, Some(proved)));
            }
        }
    }

    /// These are known to hold or follow at once from an earlier step, so they are tried even when the budget is spent.
    fn try_in_any_case(&mut self, last_resorts: &[Change]) {
        let bounds = last_resorts.iter().filter(|change| self.trial.is_spent() && change.kinds == [Kind::Bound]);
        let changes: Vec<Change> = bounds.cloned().chain(std::mem::take(&mut self.crude)).collect();
        for change in changes {
            if self.found.is_empty() && !self.repairer.context.cancelled() {
                let tried = self.trial.quickly(&change);
                self.keep(&change, tried);
            }
        }
    }
}
