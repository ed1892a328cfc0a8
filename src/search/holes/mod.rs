//! Best values for the holes in a claim. What is found here is then proved like any other claim.

mod certificate;
mod conjecture;
mod constant;
mod contraction;
mod curve;
mod fit;
mod formula;
mod limits;
mod line;
mod listing;
mod model;
mod multipliers;
mod numbers;
mod ordering;
mod points;
mod potential;
mod program;
mod region;
mod sample;
mod several;
mod shape;
mod sides;
mod steps;
mod tightness;
mod worst;

use super::{Effort, Premise, Task};
use crate::algebra::Rat;

use crate::kernel::{Proof, Rejection};
use crate::term::{Formula, Symbol, Term};
pub use certificate::prove;
pub use conjecture::conjecture;
pub use model::is_hole;

pub struct Question<'a> {
    pub assumptions: &'a [&'a Formula],
    pub goal: &'a Formula,
    /// The other claims that share a hole with the goal.
    pub companions: &'a [&'a Formula],
    /// Whether to look for an instance that shows the value to be the best.
    pub wants_instance: bool,
    /// Told how far each solve has come, from 0 to 1.
    pub progress: &'a dyn Fn(f64),
}

pub struct Answer {
    pub values: Vec<(Symbol, Term)>,
    /// Of the goal with its holes filled.
    pub proof: Proof,
    /// Whether the value is shown to be the best, and whatever else its reader should know.
    pub remarks: Vec<String>,
    /// An instance on which a stronger value fails.
    pub worst: Option<String>,
    /// Whether that instance attains the bound.
    pub tight: bool,
}

impl Answer {
    fn single(hole: Symbol, value: Term, proof: Proof, tightness: tightness::Tightness) -> Answer {
        let tightness::Tightness { remark, worst, tight } = tightness;
        Answer { values: vec![(hole, value)], proof, remarks: vec![remark], worst, tight }
    }
}

/// Why no value was found or proved.
#[derive(Clone, Debug)]
pub struct Unfilled {
    pub reason: String,
    /// The value that seems best, which earlier steps may yet help to prove.
    pub guess: Option<(Symbol, Term)>,
}

impl Unfilled {
    fn new(reason: impl Into<String>) -> Unfilled {
        Unfilled { reason: reason.into(), guess: None }
    }

    fn unproved(hole: Symbol, value: Term, why: &str) -> Unfilled {
        Unfilled { reason: format!("the best value seems to be {value}, but {why}"), guess: Some((hole, value)) }
    }
}

impl From<Rejection> for Unfilled {
    fn from(rejection: Rejection) -> Unfilled {
        Unfilled::new(format!("no value was found for the hole: {rejection}"))
    }
}

pub fn fill(question: &Question) -> Result<Answer, Unfilled> {
    // Claims that share a hole each make the same search, so they share the work too.
    let work = (limits::WORK / (1 + question.companions.len() as u64)).max(limits::SECOND);
    match limits::within(work, || search(question)) {
        (Err(Unfilled { guess: None, .. }), Some(limit)) => Err(Unfilled::new(limit)),
        (found, _) => found,
    }
}

fn search(question: &Question) -> Result<Answer, Unfilled> {
    let goal = question.goal;
    match holes_in(goal.fact)[..] {
        _ if goal.conditions.iter().any(|condition| !holes_in(*condition).is_empty()) => {
            Err(Unfilled::new("a hole in an `if` condition has no best value; put it in the conclusion"))
        }
        [hole] if potential::calls(goal.fact).is_empty() && question.companions.is_empty() => {
            ordering::supposing(question, |question| {
                constant::fill(question, hole).or_else(|reason| {
                    steps::count(goal.fact).and_then(|count| steps::fill(question, hole, count)).unwrap_or(Err(reason))
                })
            })
        }
        [hole]
            if claims(question)
                .iter()
                .all(|claim| potential::calls(claim.fact).is_empty() && holes_in(claim.fact).len() == 1) =>
        {
            several::fill_links(question, hole).map_err(|unfilled| Unfilled::new(unfilled.reason))
        }
        _ => potential::fill(question),
    }
}

/// The value of a term without parameters, to 50 bits or more if it is irrational.
pub fn number(term: Term) -> Option<Rat> {
    numbers::evaluate(term, &sample::Setting::default())
}

/// The goal and its companions. Each of them asks in turn and must get the same answer, so their order is fixed.
fn claims<'a>(question: &Question<'a>) -> Vec<&'a Formula> {
    let mut claims: Vec<&Formula> = question.companions.iter().copied().chain([question.goal]).collect();
    claims.sort_by_cached_key(|claim| claim.to_string());
    claims.dedup();
    claims
}

/// Proves a claim that has no hole left.
fn show(assumptions: &[&Formula], claim: &Formula) -> Result<Proof, String> {
    certificate::prove_with(assumptions, claim, true).map_or_else(|| general_proof(assumptions, claim, true), Ok)
}

/// In alphabetical order.
fn holes_in(term: Term) -> Vec<Symbol> {
    let mut holes: Vec<Symbol> = term.symbols().iter().copied().filter(|name| is_hole(*name)).collect();
    holes.sort_by_key(|hole| hole.name());
    holes
}

fn filled(goal: &Formula, values: &[(Symbol, Term)]) -> Formula {
    Formula::new(goal.conditions.clone(), goal.fact.substitute(values))
}

/// The search that any claim gets.
fn general_proof(assumptions: &[&Formula], goal: &Formula, thorough: bool) -> Result<Proof, String> {
    let premises: Vec<Premise> = assumptions.iter().copied().map(Premise::assumption).collect();
    let task = Task { premises: &premises, goal, class_hints: &[], induction: false };
    // Each search has a budget of its own, and is paid for by what such searches tend to take.
    let search = |effort: Effort, success: u64, failure: u64| {
        let found = super::prove(&task, effort);
        limits::spend(limits::MILLISECOND * if found.is_ok() { success } else { failure });
        found
    };
    let goes_on = |stop| if thorough && !limits::is_spent() { search(Effort::Full, 100, 500) } else { Err(stop) };
    search(Effort::Quick, 1, 20).or_else(goes_on).map_err(|stop| stop.to_string())
}
