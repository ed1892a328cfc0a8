//! Ways to reduce a relation to simpler goals, and the order in which they are tried.

mod abstraction;
mod cases;
mod counterparts;
mod induction;
mod invariants;
mod reductions;
mod refinements;
mod shape;

use cases::is_attained;

use super::context::{Context, Depth};
use super::linear::Obstacle;
use crate::kernel::Theorem;
use crate::search::proof::budget;
use crate::term::Term;

/// The most case splits and inductions inside one another.
const MOST_SPLITS: usize = 4;

type Attempt<'a> = &'a dyn Fn() -> Option<Theorem>;

impl Context {
    pub(super) fn by_tactics(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let (quick, may_split) = (depth.min(Depth::Quick), self.splits < MOST_SPLITS);
        // Once one extreme is named by its index, the others are too, before any time is spent.
        if may_split
            && self.supposed.iter().any(|fact| is_attained(*fact))
            && let Some(theorem) = self.by_attaining(goal, depth)
        {
            return Some(theorem);
        }
        let first_try = (budget::left() / 2).min(budget::QUICK);
        if let Some(theorem) = budget::at_most(first_try, || self.by_squaring(goal, quick)) {
            return Some(theorem);
        }
        let work = if depth > quick { first_try } else { usize::MAX };
        let obstacle = match budget::at_most(work, || Some(self.by_combination(goal, &[], quick))) {
            Some(Ok(theorem)) => return Some(theorem),
            Some(Err(obstacle)) => obstacle,
            None => Obstacle::default(),
        };
        if may_split
            && obstacle.lacks_strictness
            && let Some(theorem) = self.by_contradiction(goal, quick)
        {
            return Some(theorem);
        }
        if depth == Depth::Side && self.splits < 2 {
            return self.by_attaining(goal, depth).or_else(|| self.by_choices(goal, depth));
        }
        (depth > Depth::Quick && may_split).then(|| self.by_all_tactics(goal, depth, &obstacle))?
    }

    fn by_all_tactics(&self, goal: Term, depth: Depth, obstacle: &Obstacle) -> Option<Theorem> {
        use Depth::{Full, Quick, Wide};
        let widely = || match self.by_combination(goal, &[], Wide) {
            Ok(theorem) => Some(theorem),
            Err(wide) => self.by_sign_of(goal, wide.undecided.as_ref().filter(|_| obstacle.undecided.is_none())?, Wide),
        };
        let outermost = self.splits == 0;
        let attempts: [(Depth, Attempt); _] = [
            (Full, &|| self.by_one_telescope(goal)),
            (Wide, &|| (self.splits < 3).then(|| self.by_abstraction(goal))?),
            (Wide, &|| (self.splits < 2).then(|| self.by_bounding(goal))?),
            (Wide, &|| self.by_choices(goal, Wide)),
            (Wide, &|| self.by_attaining(goal, Wide)),
            (Wide, &|| self.term_by_term(goal, Quick)),
            (Wide, &|| self.by_sign_of(goal, obstacle.undecided.as_ref()?, Wide)),
            (Full, &|| self.without_updates()?.prove(goal, Quick)),
            (Full, &|| self.by_induction(goal, Quick)),
            (Full, &|| outermost.then(|| self.by_invariants(goal))?),
            (Full, &|| self.by_summation(goal)),
            (Wide, &|| self.by_contradiction(goal, Quick)),
            (Wide, &widely),
            (Wide, &|| self.by_squaring(goal, Wide)),
            (Full, &|| self.by_series(goal)),
            (Full, &|| self.by_unfolding(goal)),
            (Full, &|| self.by_tower(goal)),
            (Full, &|| self.by_first_index(goal)),
            (Full, &|| self.by_last_index(goal)),
            (Full, &|| self.by_both_directions(goal)),
            (Full, &|| self.by_equal_points(goal)),
            (Full, &|| self.term_by_term(goal, Wide)),
            (Full, &|| outermost.then(|| self.outcome_by_outcome(goal))?),
            (Full, &|| self.by_induction(goal, Wide)),
            (Full, &|| outermost.then(|| self.by_double_induction(goal))?),
            (Full, &|| outermost.then(|| self.by_probing(goal))?),
            (Full, &|| outermost.then(|| self.by_attaining(goal, Full))?),
            (Full, &|| outermost.then(|| self.by_induction(goal, Full))?),
        ];
        budget::first_success(attempts.into_iter().filter(|(needs, _)| *needs <= depth).map(|(_, attempt)| attempt))
    }
}
