//! Ways to reduce a relation to simpler goals, and the order in which they are tried.

mod abstraction;
mod cases;
mod counterparts;
mod induction;
mod reductions;

use super::context::{Context, Depth};
use crate::kernel::Theorem;
use crate::term::Term;

/// The most case splits and inductions inside one another.
const MOST_SPLITS: usize = 4;

impl Context {
    pub(super) fn by_tactics(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let quick = depth.min(Depth::Quick);
        if let Some(theorem) = self.with_share(2, || self.by_squaring(goal, quick)) {
            return Some(theorem);
        }
        if let Some(theorem) = (depth >= Depth::Wide && self.splits < MOST_SPLITS)
            .then(|| self.with_share(2, || self.by_attaining(goal, Depth::Wide)))
            .flatten()
        {
            return Some(theorem);
        }
        let obstacle = match self.by_combination(goal, &[], quick) {
            Ok(theorem) => return Some(theorem),
            Err(obstacle) => obstacle,
        };
        let may_split = self.splits < MOST_SPLITS;
        if let Some(theorem) =
            (may_split && obstacle.lacks_strictness).then(|| self.by_contradiction(goal, quick)).flatten()
        {
            return Some(theorem);
        }
        if depth == Depth::Side && self.splits < 2 {
            return self.by_attaining(goal, depth).or_else(|| self.by_choices(goal, depth));
        }
        if depth <= Depth::Quick || !may_split {
            return None;
        }
        let full = depth == Depth::Full;
        let attempts: [&dyn Fn() -> Option<Theorem>; 16] = [
            &|| self.by_sign_of(goal, obstacle.undecided.as_ref()?, Depth::Wide),
            &|| self.by_choices(goal, Depth::Wide),
            &|| (self.splits < 2).then(|| self.by_abstraction(goal))?,
            &|| self.term_by_term(goal, Depth::Quick),
            &|| full.then(|| self.by_induction(goal, Depth::Quick))?,
            &|| full.then(|| self.by_summation(goal))?,
            &|| self.by_contradiction(goal, Depth::Quick),
            &|| {
                self.by_combination(goal, &[], Depth::Wide)
                    .or_else(|wide| {
                        self.by_sign_of(
                            goal,
                            wide.undecided.as_ref().filter(|_| obstacle.undecided.is_none()).ok_or(())?,
                            Depth::Wide,
                        )
                        .ok_or(())
                    })
                    .ok()
            },
            &|| self.by_squaring(goal, Depth::Wide),
            &|| full.then(|| self.by_unfolding(goal))?,
            &|| full.then(|| self.outcome_by_outcome(goal))?,
            &|| full.then(|| self.by_first_index(goal))?,
            &|| full.then(|| self.by_both_directions(goal))?,
            &|| full.then(|| self.by_equal_points(goal))?,
            &|| full.then(|| self.term_by_term(goal, Depth::Wide))?,
            &|| full.then(|| self.by_induction(goal, Depth::Wide))?,
        ];
        attempts.into_iter().enumerate().find_map(|(_at, attempt)| {
            trace!("tactic {_at} at {} splits: {goal}", self.splits);
            self.with_share(2, attempt)
        })
    }
}
