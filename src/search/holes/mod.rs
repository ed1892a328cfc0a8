//! Best values for the holes in a claim. What is found here is then proved like any other claim.

mod certificate;
mod constant;
mod curve;
mod fit;
mod formula;
mod line;
mod model;
mod numbers;
mod potential;
mod program;
mod sample;
mod shape;
mod tightness;
mod worst;

use crate::kernel::witness::Refuted;
use crate::kernel::{Proof, Rejection};
use crate::term::{Formula, Symbol, Term};
pub use certificate::prove;
pub use model::is_hole;

pub struct Question<'a> {
    pub assumptions: &'a [&'a Formula],
    pub goal: &'a Formula,
    /// The other claims that mention a hole of a definition which the goal uses.
    pub companions: &'a [&'a Formula],
    /// Called at each step of the float solver.
    pub progress: &'a dyn Fn(),
}

pub struct Answer {
    pub values: Vec<(Symbol, Term)>,
    /// The goal with its holes filled.
    pub goal: Formula,
    pub proof: Proof,
    /// Whether the value is shown to be the best, and whatever else its reader should know.
    pub remarks: Vec<String>,
    /// An instance on which a stronger value fails, with the formula that it refutes.
    pub worst: Option<(Refuted, Formula)>,
}

/// Why no value was found or proved.
#[derive(Debug)]
pub struct Unfilled(pub String);

impl From<Rejection> for Unfilled {
    fn from(rejection: Rejection) -> Unfilled {
        Unfilled(format!("no value was found for the hole: {rejection}"))
    }
}

pub fn fill(question: &Question) -> Result<Answer, String> {
    let goal = question.goal;
    let outcome = match holes_in(goal.fact)[..] {
        _ if goal.conditions.iter().any(|condition| !holes_in(*condition).is_empty()) => {
            Err(Unfilled("a hole in an `if` condition has no best value; put it in the conclusion".into()))
        }
        [hole] if potential::calls(goal.fact).is_empty() => constant::fill(question, hole),
        _ => potential::fill(question),
    };
    outcome.map_err(|Unfilled(reason)| reason)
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
fn general_proof(_assumptions: &[&Formula], _goal: &Formula, _thorough: bool) -> Result<Proof, String> {
    Err("no prover".into())
}
