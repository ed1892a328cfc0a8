//! The search for proofs. It can only ask the kernel for theorems, so a fault here loses a proof and no more.

pub(super) mod budget;
mod combine;
mod context;
mod facts;
mod goals;
mod ladder;
mod law;
mod linear;
mod scalar;
mod scalars;
mod tactics;
mod workspace;

use std::fmt;
use std::rc::Rc;

use context::{Context, Depth};
use law::{Known, Law, Standing};

use super::Effort;
use crate::kernel::{Proof, obligations};
use crate::term::{Class, Formula, Op, Sort, Symbol, Term};

/// With more assumptions than this, the goal is not tried as a worst case over unrolled steps.
const MOST_UNROLLED: usize = 500;

/// A fact that a proof may use.
#[derive(Clone, Debug)]
pub struct Premise {
    pub formula: Formula,
    /// False for an earlier step.
    pub assumed: bool,
    pub hinted: bool,
    /// Whether its left side is the right side of the premise before it.
    pub continues_chain: bool,
}

impl Premise {
    pub fn assumption(formula: &Formula) -> Premise {
        Premise { formula: formula.clone(), assumed: true, hinted: false, continues_chain: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub premises: &'a [Premise],
    pub goal: &'a Formula,
    pub class_hints: &'a [Class],
    /// Whether the author asked for induction.
    pub induction: bool,
}

/// Why a search ended without a proof.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// The goal's terms are defined only under this condition, which was not shown.
    Undefined(Term),
    OutOfBudget,
    Exhausted,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stop::Undefined(condition) if *condition == Term::falsehood() => out.write_str(
                "a term under an expectation is defined only under a random condition, which the search cannot show",
            ),
            Stop::Undefined(condition) => write!(out, "its terms are defined only if {condition}, which was not shown"),
            Stop::OutOfBudget => out.write_str("the search for a proof used up its budget of work"),
            Stop::Exhausted => out.write_str(
                "no combination of the facts in scope gives it, directly, by cases, term by term or by induction",
            ),
        }
    }
}

fn laws(premises: &[Premise]) -> Vec<Known> {
    let continues = |one: &Premise, next: &Premise| {
        !next.assumed
            && !one.assumed
            && next.continues_chain
            && one.formula.fact.args().get(1) == next.formula.fact.args().first()
    };
    let mut laws = Vec::new();
    for chain in premises.chunk_by(continues) {
        let links: Vec<Rc<Law>> = chain.iter().map(|premise| Law::premise(&premise.formula)).collect();
        let (hinted, ends) =
            (chain.iter().any(|premise| premise.hinted), (links.len() > 1).then(|| Law::across(&links)).flatten());
        let standing = if chain[0].assumed {
            Standing::Assumed
        } else if ends.is_some() {
            Standing::Link
        } else {
            Standing::Proved
        };
        // In `0 < a_k <= 1` the links say more than the ends do.
        let is_bound = |law: &Law| {
            let is_lost = |name: &Symbol| ends.as_ref().is_some_and(|ends| !ends.formula.fact.mentions(*name));
            law.formula.fact.args().iter().any(|side| side.as_number().is_some())
                || law.formula.variables.iter().any(is_lost)
        };
        let standing_of =
            |law: &Law| if standing == Standing::Link && is_bound(law) { Standing::Proved } else { standing };
        laws.extend(links.into_iter().map(|law| Known { standing: standing_of(&law), law, hinted }));
        laws.extend(ends.map(|law| Known { law, standing: Standing::Proved, hinted }));
    }
    laws
}

pub fn prove(task: &Task, effort: Effort) -> Result<Proof, Stop> {
    let (depth, work) =
        if effort == Effort::Quick { (Depth::Quick, budget::QUICK) } else { (Depth::Full, budget::FULL) };
    let blaming_budget =
        |stop| if stop == Stop::Exhausted && budget::left() < work / 8 { Stop::OutOfBudget } else { stop };
    let found = budget::within(work, || Some(search(task, depth).map_err(blaming_budget)));
    found.unwrap_or(Err(Stop::OutOfBudget)).or_else(|stop| {
        let assumptions: Vec<&Formula> =
            task.premises.iter().filter(|premise| premise.assumed).map(|premise| &premise.formula).collect();
        let unrolled = || budget::within(work, || super::holes::prove(&assumptions, task.goal));
        (effort == Effort::Full && assumptions.len() <= MOST_UNROLLED && !matches!(stop, Stop::Undefined(_)))
            .then(unrolled)
            .flatten()
            .ok_or(stop)
    })
}

fn search(task: &Task, depth: Depth) -> Result<Proof, Stop> {
    let context = Context::new(laws(task.premises), task.class_hints).supposing(&task.goal.conditions);
    let fact = task.goal.fact;
    // The conditions for being defined are shown first, and as hard as the goal, since no proof can do without them.
    let mut defined = Vec::new();
    let by_shape = |context: &Context, fact| {
        budget::at_most(2 * budget::QUICK, || {
            (depth == Depth::Full).then(|| context.keeping(|known| !known.is_claim()).by_shape(fact))?
        })
    };
    for condition in obligations(fact) {
        let directly = || budget::with_share(2, || context.prove(condition, depth));
        let harder = || by_shape(&context, condition).or_else(directly).ok_or(Stop::Undefined(condition));
        match budget::at_most(budget::QUICK, || context.show(condition)) {
            // What is easily shown of numbers is found again where it is needed.
            Some(_) if !linear::has_quantity(condition) => {}
            shown => defined.push(shown.map_or_else(harder, Ok)?),
        }
    }
    let context = if defined.is_empty() { context } else { context.knowing(defined) };
    let by_induction =
        task.induction.then(|| budget::with_share(2, || context.by_induction(fact, depth.min(Depth::Wide)))).flatten();
    let theorem = by_induction
        .or_else(|| by_shape(&context, fact))
        .or_else(|| context.prove(fact, depth))
        .or_else(|| context.absurdly(fact));
    // An instance of a claim has unfolded the definitions that mention its indexes.
    let theorem = theorem.and_then(|theorem| context.restated(theorem, fact));
    theorem.and_then(|theorem| Proof::new(theorem, task.goal).ok()).ok_or(Stop::Exhausted)
}

/// A proof of falsehood from the premises and conditions.
pub fn contradiction(premises: &[Premise], conditions: &[Term]) -> Option<Proof> {
    budget::within(2 * budget::QUICK, || refute(premises, conditions))
}

fn refute(premises: &[Premise], conditions: &[Term]) -> Option<Proof> {
    let context = Context::new(laws(premises), &[]).supposing(conditions);
    let classes = || premises.iter().map(|premise| premise.formula.fact).chain(conditions.iter().copied());
    let is_fixed =
        |fact: &Term| matches!(fact.op(), Op::Relation(_)) && Formula::new(Vec::new(), *fact).variables.is_empty();
    let seeds: Vec<Term> = classes().filter(is_fixed).collect();
    // A strongly convex function outgrows any Lipschitz bound at this distance.
    let outgrown = |(strong, lipschitz): (Term, Term)| {
        let ((Op::Is(Class::StronglyConvex), &[function, mu]), (Op::Is(Class::Lipschitz), &[other, bound])) =
            (strong.view(), lipschitz.view())
        else {
            return None;
        };
        let points = [bound * 4 / mu * Term::new(Op::UnitVector, &[]), Term::zero(Sort::Vector)];
        let seeds: Vec<Term> = points.iter().flat_map(|point| [function.at(*point), other.at(*point)]).collect();
        context
            .knowing(vec![context.by_combination(bound.pow(2).at_most(0), &seeds, Depth::Wide).ok()?])
            .check(Term::falsehood())
    };
    let theorem = (context.check(Term::falsehood()))
        .or_else(|| classes().flat_map(|one| classes().map(move |other| (one, other))).find_map(outgrown))
        .or_else(|| context.by_combination(Term::falsehood(), &seeds, Depth::Quick).ok())?;
    Proof::new(theorem, &Formula::new(conditions.to_vec(), Term::falsehood())).ok()
}
