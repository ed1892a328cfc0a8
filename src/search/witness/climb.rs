//! The search itself: samples candidates, keeps the best of each kind, and changes those until the step fails.

use std::cell::OnceCell;

use super::candidate::{Candidate, Knob};
use super::dice::Dice;
use super::forms::{Form, INNER, Kind, OTHER};
use super::plan::{Approach, Plan};
use super::problem::Problem;
use super::screen::{Budget, Standing};
use crate::algebra::Rat;
use crate::kernel::witness::Refuted;
use crate::term::{Map, Op, Relation, Sort};

/// A candidate that passed the screen is most likely right, so its check may take this much beyond the budget.
const CHECK_WORK: u64 = 600_000;

/// A witness that is more complex than this, for each name, starts a short search for a simpler one.
const PLAIN_ENOUGH: u64 = 6;
const LEAST_SHARE: u64 = 2_500;
/// The first rounds only sample, more daringly each time.
const OPENING: u32 = 16;

/// A count past this in a fresh candidate was forced on it, as the length of an epoch is.
const LONG_RUN: i64 = 32;
/// A search with less work than this does not go on to late steps.
const LEAST_LATE_WORK: u64 = 2_000_000;

/// The candidate of one kind that comes nearest to making the step fail.
struct Elite<'p> {
    candidate: Candidate<'p>,
    slack: Rat,
    relative: f64,
    /// How many changes in a row have not helped.
    idle: u32,
}

pub struct Search<'p> {
    problem: &'p Problem<'p>,
    dice: Dice,
    budget: Budget,
    /// The work for one round.
    share: u64,
    /// The work for one check, which shrinks as candidates are rejected.
    check_work: u64,
    elites: Vec<Elite<'p>>,
    kinds: Map<Vec<i64>, usize>,
    /// Fresh candidates that run for too long to be judged in one round, each with its length.
    postponed: Vec<(i64, Candidate<'p>)>,
    /// The simplest counterexample so far, and its complexity.
    best: Option<(u64, Refuted)>,
}

/// The simplest counterexample that this much work finds.
pub fn search(problem: &Problem, approaches: &[Approach], seed: u64, work: u64) -> Option<Refuted> {
    // Plans are made as they are needed, since the first often serves.
    let cells: Vec<OnceCell<Plan>> = approaches.iter().map(|_| OnceCell::new()).collect();
    let mut plans: Vec<&Plan> = Vec::new();
    let budget = Budget { left: work };
    let mut search = Search {
        problem,
        dice: Dice::new(seed),
        budget,
        share: 2 * LEAST_SHARE,
        check_work: CHECK_WORK.min(4 * work),
        elites: Vec::new(),
        kinds: Map::default(),
        postponed: Vec::new(),
        best: None,
    };
    for round in 0u32.. {
        if let Some(approach) = approaches.get(round as usize / 4).filter(|_| round % 4 == 0) {
            let plan = cells[round as usize / 4].get_or_init(|| Plan::new(problem, *approach));
            plans.extend((!plans.contains(&plan)).then_some(plan));
        }
        if !search.budget.spend(60 + 15 * problem.names.len() as u64) {
            break;
        }
        let Some(found) = search.ration(round, &plans) else { continue };
        let was_first = search.best.is_none();
        if search.certify(&found) {
            break;
        }
        if was_first && search.best.is_some() {
            search.budget.left = (work / 8).clamp(10_000, 300_000);
            (search.elites, search.kinds) = (Vec::new(), Map::default());
        }
    }
    if search.best.is_none() && work >= LEAST_LATE_WORK {
        search.look_later(work / 2);
    }
    search.best.take().map(|(_, refuted)| refuted).or_else(|| search.finish_long_runs(work))
}

impl<'p> Search<'p> {
    /// Plays a round with a share of the work that suffices for nine rounds in ten, so that the few candidates
    /// with late indexes or long numbers do not use it all. Now and then the share is far larger.
    fn ration(&mut self, round: u32, plans: &[&'p Plan]) -> Option<Candidate<'p>> {
        let bends = round > 40 && self.dice.chance(3);
        let stretches = round > 100 && round % 16 == 7;
        let is_generous = bends || stretches || round < 4 || round % 32 == 12;
        let shares = match is_generous {
            _ if round % 512 == 300 => 200,
            true => 16,
            false => 1,
        };
        let (total, share) = (self.budget.left, self.budget.left.min(self.share * shares));
        self.budget = Budget { left: share };
        let found = if stretches { self.stretch() } else { self.play(round, plans, bends) };
        if !is_generous {
            self.share = if self.budget.left == 0 {
                self.share + self.share / if self.elites.is_empty() { 4 } else { 10 }
            } else {
                self.share - self.share / 100
            }
            .max(LEAST_SHARE);
        }
        self.budget.left += total - share;
        found
    }

    /// One new or changed candidate, if the step fails on it.
    fn play(&mut self, round: u32, plans: &[&'p Plan], bends: bool) -> Option<Candidate<'p>> {
        let dice = &mut self.dice;
        dice.daring = if round < OPENING { 5 * round } else { dice.pick(&[10, 30, 60, 100]) };
        dice.is_frugal = self.share > 16 * LEAST_SHARE;
        if dice.is_frugal && self.elites.is_empty() {
            dice.daring = 10;
        }
        let has_slope = self.problem.relation.is_some_and(|relation| relation != Relation::Equal);
        let is_early = round < 6 || round < OPENING && round.is_multiple_of(2);
        if is_early || self.elites.is_empty() || dice.chance(if has_slope { 25 } else { 70 }) {
            let plan = plans[if dice.chance(20) { 0 } else { dice.below(plans.len()) }];
            let dimension = self.best.as_ref().map(|(_, refuted)| 1 + dice.below(refuted.witness().dimension));
            let mut candidate = Candidate::sample(self.problem, plan, dimension, dice);
            self.budget.spend(8 * candidate.knobs.len() as u64);
            candidate.repair(&mut self.budget).then_some(())?;
            let long_run = long_run(&candidate).map(|length| (length, candidate.clone()));
            let found = self.judge(candidate);
            self.postponed.extend(long_run.filter(|_| self.budget.left == 0));
            return found;
        }
        let promise = |at: &usize| self.elites[*at].relative + 0.01 * f64::from(self.elites[*at].idle);
        let rivals = [(); 4].map(|()| dice.below(self.elites.len()));
        let chosen = rivals.into_iter().min_by(|left, right| promise(left).total_cmp(&promise(right)))?;
        let elite = &mut self.elites[chosen];
        elite.idle += 1;
        let mut trial = elite.candidate.clone();
        let is_quadratic =
            trial.families.values().flat_map(|family| &family.forms).all(|form| form.kind == Kind::Quadratic);
        if has_slope && bends && (is_quadratic || dice.chance(10)) {
            // The parameters change first, since the points are then chosen to suit them.
            if dice.chance(70) {
                trial.change(&elite.slack, dice, &mut self.budget);
            }
            trial.bend(dice, &mut self.budget)?;
        } else {
            trial.change(&elite.slack, dice, &mut self.budget)?;
        }
        self.judge(trial)
    }

    /// Runs some elite for more steps, and again while that brings the step nearer to failing. A wrong rate often
    /// shows only late, where no small change leads.
    fn stretch(&mut self) -> Option<Candidate<'p>> {
        let Elite { candidate, relative, .. } = self.elites.get(self.dice.below(self.elites.len()))?;
        let (mut trial, mut nearest) = (candidate.clone(), *relative);
        let counts: Vec<Knob> = trial.knobs.iter().copied().filter(|knob| knob.name.sort() == Sort::Natural).collect();
        let count = *counts.get(self.dice.below(counts.len()))?;
        let is_random = !trial.is_certain();

        for stretched in 0..10 {
            let steps = trial.get(count)?;
            trial.set(count, &(&steps + if is_random { Rat::ONE } else { steps.clone().max(Rat::ONE) }))?;
            match trial.repair(&mut self.budget).then(|| trial.standing(&mut self.budget))? {
                Standing::Fails => return Some(trial),
                Standing::Holds(_, relative) if relative < nearest || stretched < 2 => nearest = relative,
                _ => break,
            }
        }
        None
    }

    /// Returns the repaired candidate if the step fails on it, and otherwise keeps it if it is the best of its kind.
    fn judge(&mut self, mut candidate: Candidate<'p>) -> Option<Candidate<'p>> {
        let is_repaired = candidate.repair(&mut self.budget);
        let (slack, relative) = match is_repaired.then(|| candidate.standing(&mut self.budget))? {
            Standing::Fails => return Some(candidate),
            Standing::Holds(slack, relative) => (slack, relative),
            Standing::Unknown => return None,
        };
        // Large constants in functions, and long fractions, would pass for progress.
        let is_inflated = candidate.families.values().any(|family| !family.heights.iter().all(Rat::is_zero));
        if is_inflated || candidate.knobs.iter().any(|knob| candidate.get(*knob).is_some_and(|value| value.bits() > 44))
        {
            return None;
        }
        let at = *self.kinds.entry(kind_of(&candidate)).or_insert(self.elites.len());
        match self.elites.get_mut(at) {
            None => self.elites.push(Elite { candidate, slack, relative, idle: 0 }),
            Some(elite) if relative <= elite.relative + 0.0005 * f64::from(elite.idle.saturating_sub(30)) => {
                let idle = if relative < elite.relative - 0.002 { elite.idle / 2 } else { elite.idle };
                *elite = Elite { candidate, slack, relative, idle };
            }
            Some(_) => {}
        }
        None
    }

    /// Spends `work` on following the most promising elites to late steps.
    fn look_later(&mut self, work: u64) {
        let (mut elites, mut budget) = (std::mem::take(&mut self.elites), Budget { left: work });
        elites.retain(|elite| elite.relative < 1.0 && elite.candidate.length().is_some());
        elites.sort_by(|left, right| left.relative.total_cmp(&right.relative));
        self.check_work = 4 * CHECK_WORK;
        if let Some(found) = elites.into_iter().find_map(|elite| elite.candidate.failing_later(&mut budget)) {
            self.certify(&found);
        }
    }

    /// Spends `work` on the shortest of the postponed candidates.
    fn finish_long_runs(&mut self, work: u64) -> Option<Refuted> {
        let mut budget = Budget { left: work };
        self.postponed.sort_by_key(|(length, _)| *length);
        self.postponed
            .iter_mut()
            .find_map(|(_, candidate)| {
                let fails = budget.left > 0
                    && candidate.shorten(&mut budget).is_some()
                    && matches!(candidate.standing(&mut budget), Standing::Fails);
                fails.then_some(&*candidate)
            })?
            .submit(&mut Budget { left: 5 * work })
    }

    /// Puts a candidate to the kernel, and says whether the search can end.
    fn certify(&mut self, found: &Candidate) -> bool {
        let is_model = *self.problem.goal.fact.op() == Op::False;
        let simple =
            if is_model { found.clone() } else { self.overdraw(self.check_work / 5, |budget| found.polished(budget)) };
        let known = self.best.as_ref().map_or(u64::MAX, |(complexity, _)| *complexity);
        let versions = [&simple, found].into_iter().take(if simple.witness == found.witness { 1 } else { 2 });
        for version in versions.filter(|version| version.complexity() < known) {
            if let Some(refuted) = self.overdraw(self.check_work, |budget| version.submit(budget)) {
                self.best = Some((version.complexity(), refuted));
                let is_plain = version.complexity() <= PLAIN_ENOUGH * (1 + self.problem.names.len() as u64);
                return is_model || is_plain && version.witness.dimension == 1;
            }
            self.check_work = (self.check_work * 2 / 3).max(CHECK_WORK / 8);
        }
        false
    }

    /// Lets `work` spend `allowance` even if less is left.
    fn overdraw<T>(&mut self, allowance: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        let mut budget = Budget { left: allowance };
        let result = work(&mut budget);
        self.budget.spend(allowance - budget.left);
        result
    }
}

/// What small changes seldom alter: the plan, the dimension, the shapes of the functions, and the counts.
fn kind_of(candidate: &Candidate) -> Vec<i64> {
    let sign = |value: &Rat| value.cmp(&Rat::ZERO) as i64;
    let mut kind =
        vec![candidate.plan.rules.len() as i64, candidate.plan.names.len() as i64, candidate.witness.dimension as i64];
    for family in candidate.families.values() {
        let shape = |form: &Form| {
            9 * form.kind as i64
                + 3 * sign(&form.numbers[INNER])
                + if form.uses(OTHER) { sign(&form.numbers[OTHER]) } else { 0 }
        };
        kind.extend(family.forms.iter().take(2).map(shape));
    }
    let counts = candidate.knobs.iter().filter(|knob| knob.name.sort() == Sort::Natural);
    kind.extend(
        counts.filter_map(|knob| candidate.get(*knob)?.to_i64()).map(|count| count.min(3 + i64::from(count > 6))),
    );
    kind
}

/// Roughly how many steps a candidate takes, if those are many and it has no draws to go through.
fn long_run(candidate: &Candidate) -> Option<i64> {
    let counts = candidate.knobs.iter().filter(|knob| knob.name.sort() == Sort::Natural);
    let counts: Vec<i64> = counts.filter_map(|knob| candidate.get(*knob)?.to_i64()).collect();

    let length =
        counts.iter().fold(candidate.witness.dimension as i64, |length, count| length.saturating_mul(*count.max(&1)));
    (candidate.is_certain() && counts.iter().any(|count| *count > LONG_RUN)).then_some(length)
}
