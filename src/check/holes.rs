//! Steps with holes. Each is filled once, from its assumptions alone, and then counts like any other step.

use std::sync::Arc;

use super::context::{Context, Fact, Offer, used};
use super::outcome::Filled;
use super::rounds::{Found, State};
use super::searches::{content, contents};
use super::workers::bounded;
use crate::elaborate::EntryId;
use crate::kernel::Proof;
use crate::search::Effort;
use crate::search::holes::{self, Question, Unfilled, is_hole};
use crate::term::{Formula, Symbol, Term};

/// The exact arithmetic that the holes of one step may take.
const MOST_ARITHMETIC: usize = 120_000_000;

pub(super) type Filling = Result<(Arc<Filled>, Proof), Unfilled>;

pub(super) fn has_holes(formula: &Formula) -> bool {
    content(formula).symbols().iter().any(|symbol| is_hole(*symbol))
}

impl Context<'_> {
    pub(super) fn fill(&self, id: EntryId, offer: &Offer) -> State {
        let (goal, assumptions, companions) = (&self.step(id).formula, self.assumptions(id), self.companions(id));
        let key = (contents(&assumptions), content(goal), contents(&companions));
        if self.hasty && self.cache.fillings.get(&key).is_none() {
            return State::Open;
        }
        let question = Question {
            assumptions: &assumptions,
            goal,
            companions: &companions,
            wants_instance: true,
            progress: self.progress,
        };
        let search =
            || bounded(MOST_ARITHMETIC, || answer(&question)).map_err(|reason| Unfilled { reason, guess: None })?;
        let filling = self.cache.fillings.get_or(key, search);
        match filling
            .or_else(|Unfilled { reason, guess }| guess.and_then(|guess| self.confirm(id, offer, guess)).ok_or(reason))
        {
            Ok((filled, proof)) => State::Found(Arc::new(Found {
                uses: used(&proof, offer).unwrap_or_default(),
                serves: Fact::new(filled.goal.clone()),
                proof,
                filled: Some(filled),
            })),
            Err(reason) => State::Stopped(reason),
        }
    }

    /// A value that the assumptions alone did not prove, with the earlier steps.
    fn confirm(&self, id: EntryId, offer: &Offer, guess: (Symbol, Term)) -> Option<(Arc<Filled>, Proof)> {
        let (stated, values) = (&self.step(id).formula, vec![guess]);
        let goal = Formula::new(stated.conditions.clone(), stated.fact.substitute(&values));
        let proof = self.with_task(id, &goal, offer, |task| {
            let has_more = task.premises.iter().any(|premise| !premise.assumed) || task.induction;
            let efforts = [Effort::Quick, Effort::Full].into_iter().take(if self.hasty { 1 } else { 2 });
            efforts.filter(|_| has_more).find_map(|effort| self.cache.prove(task, effort).ok())
        })?;
        let remarks = vec!["not shown to be tight: the solver finds no better value".into()];
        Some((Arc::new(Filled { values, goal, remarks, worst: None, tight: false }), proof))
    }

    /// The other steps that share a hole with this one, through a definition or as links of one statement.
    fn companions(&self, id: EntryId) -> Vec<&Formula> {
        let shared: Vec<&Symbol> = self.step(id).formula.fact.symbols().iter().filter(|name| is_hole(**name)).collect();
        let others = self.theory.steps().filter(|(other, _)| *other != id).map(|(_, step)| &step.formula);
        others.filter(|formula| shared.iter().any(|hole| formula.fact.mentions(**hole))).collect()
    }
}

fn answer(question: &Question) -> Filling {
    let answer = holes::fill(question)?;
    // The search is untrusted, so the goal that the kernel will see is made here, from the values that are reported.
    let goal = Formula::new(question.goal.conditions.clone(), question.goal.fact.substitute(&answer.values));
    Ok((
        Arc::new(Filled {
            values: answer.values,
            goal,
            remarks: answer.remarks,
            worst: answer.worst,
            tight: answer.tight,
        }),
        answer.proof,
    ))
}
