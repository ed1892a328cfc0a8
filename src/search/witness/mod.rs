//! Looks for counterexamples and for models of assumptions. Untrusted: the kernel checks what it finds.
//!
//! A plan turns equations into rules. Candidates fill in the remaining numbers, are repaired until the other
//! assumptions hold at a few indexes and points, and are then pushed toward making the step fail.

mod candidate;
mod certify;
mod climb;
mod describe;
mod dice;
mod forms;
mod gradients;
mod implicit;
mod invent;
mod isolate;
mod late;
mod line;
mod moves;
mod order;
mod plan;
mod plot;
mod polish;
mod problem;
mod region;
mod repair;
mod sample;
mod screen;
mod show;

pub use describe::describe;
pub use plot::{Plot, plot};
pub use region::failing_condition;
pub use show::show_value;

use candidate::Candidate;
use climb::search;
use dice::Dice;
use plan::{Approach, Plan};
use problem::Problem;
use screen::Budget;

use super::Effort;
use crate::kernel::at_points;
use crate::kernel::witness::{Case, Consistent, Refuted, WORK_LIMIT};
use crate::term::{Formula, Symbol, Term};

/// Work in the kernel's units.
const QUICK_WORK: u64 = 40_000;
const GLANCE_WORK: u64 = 300_000;
const FULL_WORK: u64 = 7_000_000;
const MODEL_WORK: u64 = 1_000_000;
/// The largest index at which a value can be given, since facts are screened at every index up to it.
const LATEST_GIVEN: i64 = 10_000;

/// A counterexample to the goal that meets all the assumptions. `Full` tries other candidates than `Quick`.
pub fn refute(assumptions: &[&Formula], goal: &Formula, effort: Effort) -> Option<Refuted> {
    // The classes of a function that is not piecewise quadratic can be tried only point by point.
    let by_points = || {
        let instance = at_points(goal).filter(|_| effort == Effort::Full)?;
        let found = search(&Problem::new(assumptions, &instance), &Approach::GENERAL, 5, FULL_WORK / 4)?;
        Refuted::new(found.witness().clone(), assumptions, goal).ok()
    };
    let by_gradients = || (effort == Effort::Full).then(|| gradients::refute(assumptions, goal, FULL_WORK / 8))?;
    refute_as_stated(assumptions, goal, effort).or_else(by_points).or_else(by_gradients)
}

/// The start of the full search. It is worth making before a long search for a proof, which a false step uses up.
pub fn glance(assumptions: &[&Formula], goal: &Formula) -> Option<Refuted> {
    search(&Problem::new(assumptions, goal), &Approach::GENERAL, 2, GLANCE_WORK)
}

fn refute_as_stated(assumptions: &[&Formula], goal: &Formula, effort: Effort) -> Option<Refuted> {
    let problem = Problem::new(assumptions, goal);
    match effort {
        Effort::Quick => search(&problem, &[Approach::Equations, Approach::Tight], 1, QUICK_WORK),
        Effort::Full => {
            let vanishing = problem.critical.iter().take(3).map(|term| Approach::Vanishing(*term));
            search(&problem, &Approach::GENERAL.into_iter().chain(vanishing).collect::<Vec<_>>(), 2, FULL_WORK)
        }
    }
}

/// A model of the assumptions in which the conditions hold.
pub fn model(assumptions: &[&Formula], conditions: &[Term]) -> Option<Consistent> {
    let goal = Formula::new(conditions.to_vec(), Term::falsehood());
    search(&Problem::new(assumptions, &goal), &Approach::GENERAL, 3, MODEL_WORK).map(Consistent::from)
}

/// The counterexample in which these names have these values, and the others follow from the assumptions.
/// A case for particular indexes goes before the name's rules, and any other case after them.
pub fn complete(
    assumptions: &[&Formula],
    goal: &Formula,
    dimension: usize,
    given: &[(Symbol, Case)],
) -> Option<Refuted> {
    let is_near =
        |case: &Case| !matches!(case, Case::Given(at, _) if at.iter().flatten().any(|index| *index > LATEST_GIVEN));
    given.iter().all(|(_, case)| is_near(case)).then_some(())?;
    let problem = Problem::new(assumptions, goal);
    let (plan, mut dice) = (Plan::new(&problem, Approach::Equations), Dice::new(4));
    let mut budget = Budget { left: WORK_LIMIT };
    let mut candidate = Candidate::sample(&problem, &plan, Some(dimension), &mut dice);
    candidate.pin(given);
    candidate.witness.precision = 1024;
    candidate.repair(&mut budget).then(|| candidate.submit(&mut budget))?
}
