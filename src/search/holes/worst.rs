//! The worst case at one setting. Class inequalities between distant steps are added only when violated.

use super::model::Model;
use super::program::{Estimate, Problem, Slot, Solver};
use super::sample::{Pick, Sample};
use super::{Unfilled, sides};
use crate::search::solver::{Failure, Real};
use crate::term::{Set, Symbol};

/// With no more facts than this, choosing among them is not worth a second solve.
const FEW: usize = 30;
/// Up to this many facts, rounds go on even if they gain nothing.
const CHEAP: usize = 200;
const MOST_ROUNDS: usize = 25;

/// The facts of a problem, and its solution.
pub struct Round {
    pub picks: Vec<Pick>,
    pub estimate: Estimate,
}

pub struct Worst {
    /// The rounds that reached the best value, the one with the fewest facts first.
    pub rounds: Vec<Round>,
    /// Whether the last of them violates no fact, so that more facts would not improve it.
    pub complete: bool,
}

/// Whether larger values of the hole are the stronger, and the worst case.
pub fn optimize(solver: Solver, sample: &mut Sample, hole: Symbol, wide: bool) -> Result<(bool, Worst), Failure> {
    let goal = sample.set(&sample.model.goal).ok_or(Failure::Stalled)?;
    let problem = sample.problem(&goal, &[hole]);
    // The hole multiplies a squared norm, a gap from the minimum or a number, with one sign or the other.
    let terms = problem.holes[0].terms();
    let trace = terms
        .iter()
        .filter(|(slot, _)| matches!(slot, Slot::Inner(a, b) if a == b))
        .map(|(_, value)| value.to_f64())
        .sum::<f64>();
    let last = terms.iter().rfind(|(slot, _)| !matches!(slot, Slot::Inner(..)));
    let written = sides::helps(sample.model.written, hole.into());
    let maximize = written.map_or(last.map_or(trace, |(_, value)| value.to_f64()) < 0.0, |helps| !helps);
    let toward = |maximize| solve(solver, sample, &problem, maximize, wide).map(|worst| (maximize, worst));
    toward(maximize).or_else(|failure| if failure == Failure::Unbounded { toward(!maximize) } else { Err(failure) })
}

/// Why there is no worst case, for the user.
pub fn explain(failure: Failure, model: &Model) -> Unfilled {
    Unfilled::new(match (failure, model.open_count()) {
        (Failure::Infeasible, Some(count)) => format!("no constant was found for all {count}; give it a value, as in `--set {count}=10`, or try `verify sweep`"),
        (Failure::Infeasible, None) => "no constant makes the claim follow from the class inequalities at its points; it may be false for every value".into(),
        (Failure::Unbounded, _) => "the claim seems to hold for every value of the hole, so none is best".into(),
        (Failure::Stalled, _) => "the solver did not reach the accuracy that a proof of the best constant needs".into(),
    })
}

/// `problem` has no facts yet. With `wide`, the value has about twenty digits instead of nine.
fn solve(solver: Solver, sample: &Sample, problem: &Problem, maximize: bool, wide: bool) -> Result<Worst, Failure> {
    let mut all: Vec<(Pick, Option<usize>)> = sample.picks().collect();
    all.sort_by_key(|(_, distance)| *distance);
    let (mut problem, mut picks, mut offered) = (problem.clone(), Vec::new(), Set::default());
    let within =
        |reach: usize| all.iter().filter(move |(_, distance)| distance.unwrap_or(0) <= reach).map(|(pick, _)| *pick);
    let mut reach = if all.len() <= FEW { usize::MAX } else { 1 };
    let mut fresh: Vec<Pick> = within(reach).collect();
    let (mut rounds, mut failure): (Vec<Round>, _) = (Vec::new(), Failure::Stalled);
    for _ in 0..MOST_ROUNDS {
        let Some(added) = sample.extend(&mut problem, fresh.drain(..).filter(|pick| offered.insert(*pick))) else {
            failure = Failure::Stalled;
            break;
        };
        picks.extend(added);
        let accurate = |estimate: &Estimate| {
            estimate.wide || estimate.failure.is_some() && picks.len() > 10 * FEW || estimate.limit().is_some()
        };
        let estimate = solver.estimate(&problem, maximize, wide);
        let estimate = if estimate.as_ref().is_ok_and(|found| !accurate(found)) {
            solver.estimate(&problem, maximize, true)
        } else {
            estimate
        };
        let open = || all.iter().map(|(pick, _)| *pick).filter(|pick| !offered.contains(pick));
        match estimate {
            Ok(estimate) if estimate.failure == Some(Failure::Unbounded) => return Err(Failure::Unbounded),
            Ok(estimate) if estimate.limit().is_some() => {
                fresh = violated(sample, &estimate, open(), problem.vectors.max(picks.len() / 2));
                let gain = |earlier: &Round| {
                    (earlier.estimate.value - estimate.value).narrow().abs() / estimate.value.magnitude()
                };
                rounds.retain(|earlier| gain(earlier) <= 2.0 * (earlier.estimate.error + estimate.error));
                rounds.push(Round { picks: picks.clone(), estimate });
                if fresh.is_empty() {
                    return Ok(Worst { rounds, complete: true });
                }
                // Where many instances are worst, each round may only trade one for another.
                if rounds.len() > 2 && picks.len() > CHEAP {
                    break;
                }
            }
            // Without a worst instance to go by, look further along the iterations.
            failed => {
                failure =
                    failed.map_or_else(|failure| failure, |estimate| estimate.failure.unwrap_or(Failure::Stalled));
                if open().next().is_none() {
                    break;
                }
                while fresh.is_empty() {
                    reach *= 2;
                    fresh = within(reach).filter(|pick| !offered.contains(pick)).collect();
                }
            }
        }
    }
    if rounds.is_empty() { Err(failure) } else { Ok(Worst { rounds, complete: false }) }
}

/// The facts that the worst instance breaks most. A breach that shrinks along the solver's path is only its error.
fn violated(sample: &Sample, estimate: &Estimate, open: impl Iterator<Item = Pick> + Clone, most: usize) -> Vec<Pick> {
    let mut open = open.peekable();
    let Some([late, early]) = open.peek().and_then(|_| estimate.instances()) else { return open.take(most).collect() };
    let (late, early) = (sample.measure(&late), sample.measure(&early));
    let breach = |pick: Pick| {
        let (value, size) = late(pick);
        let breach = if sample.model.families[pick.0].is_equation { value.abs() } else { -value };
        (breach > 1e-9 * size && breach > 0.3 * early(pick).0.abs()).then_some((breach / size, pick))
    };
    let mut broken: Vec<(f64, Pick)> = open.clone().filter_map(breach).collect();
    // Such an instance may hide a breach, so only a solve with the facts tells.
    if broken.is_empty() && estimate.narrowed {
        return open.take(most.max(CHEAP)).collect();
    }
    broken.sort_by(|a, b| b.0.total_cmp(&a.0));
    broken.into_iter().take(most).map(|(_, pick)| pick).collect()
}
