//! The verdict `proved`.

use super::theorem::require;
use super::{Rejection, Theorem};
use crate::term::{Formula, Term};

/// A theorem that is offered for a step.
#[derive(Clone, Debug)]
pub struct Proof {
    theorem: Theorem,
    statement: Formula,
}

impl Proof {
    /// The theorem must conclude the goal's fact, and suppose nothing but the goal's conditions.
    pub fn new(theorem: Theorem, goal: &Formula) -> Result<Proof, Rejection> {
        require(theorem.conclusion() == goal.fact, "the theorem is about another fact")?;
        require(theorem.hypotheses().iter().all(|fact| goal.conditions.contains(fact)), "a hypothesis is left over")?;
        let used = goal.conditions.iter().copied().filter(|condition| theorem.hypotheses().contains(condition));
        Ok(Proof { statement: Formula::new(used.collect(), goal.fact), theorem })
    }

    pub fn theorem(&self) -> &Theorem {
        &self.theorem
    }

    /// The closed formulas that the proof rests on.
    pub fn premises(&self) -> Vec<Term> {
        self.theorem.premises().to_vec()
    }

    /// The goal, under only the conditions that the proof used.
    pub fn statement(&self) -> Formula {
        self.statement.clone()
    }
}

/// A step that follows from assumptions in its scope.
#[derive(Clone, Debug)]
pub struct Proved {
    proof: Proof,
    /// The closed goal as it was stated, and under only the conditions that were used.
    statements: [Term; 2],
    /// The assumptions behind it, those behind the steps that it cites included.
    assumptions: Vec<Term>,
}

impl Proved {
    /// Each premise must be one of the assumptions, or an earlier step that rests on those alone.
    pub fn new(
        proof: &Proof,
        goal: &Formula,
        assumptions: &[&Formula],
        earlier: &[&Proved],
    ) -> Result<Proved, Rejection> {
        let proof = Proof::new(proof.theorem.clone(), goal)?;
        let mut variables = assumptions.iter().chain([&goal]).flat_map(|formula| &formula.variables);
        require(variables.all(|name| name.is_variable()), "a formula quantifies over a fixed name")?;
        let in_scope: Vec<Term> = assumptions.iter().map(|formula| formula.closed()).collect();
        let mut behind = Vec::new();
        for premise in proof.theorem.premises() {
            if in_scope.contains(premise) {
                behind.push(*premise);
                continue;
            }
            let mut cited = earlier.iter().filter(|step| step.statements.contains(premise));
            let step = cited.find(|step| step.assumptions.iter().all(|assumption| in_scope.contains(assumption)));
            behind.extend(&step.ok_or(Rejection("a premise is neither assumed nor proved here"))?.assumptions);
        }
        behind.sort_unstable();
        behind.dedup();
        Ok(Proved { statements: [goal.closed(), proof.statement.closed()], proof, assumptions: behind })
    }

    pub fn proof(&self) -> &Proof {
        &self.proof
    }

    /// The closed formulas of the assumptions that the step needs, directly or through earlier steps.
    pub fn assumptions(&self) -> &[Term] {
        &self.assumptions
    }
}
