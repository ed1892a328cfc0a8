//! The driver's calls into the search: remembered by content, and safe against a panic.

use std::sync::Arc;

use super::holes::Filling;
use super::memo::Memo;
use super::outcome::Counterexample;
use super::workers::{bounded, guarded};
use crate::kernel::Proof;
use crate::search::{self, Premise, Task};
use crate::search::{Effort, witness};
use crate::term::{Class, Formula, Term};

/// The arithmetic that a short and a long search for a counterexample may do. Each also counts its own steps.
const SHORT_ARITHMETIC: usize = 1_500_000;
const LONG_ARITHMETIC: usize = 4_500_000;

/// A formula as one term, with the names of its variables kept.
pub(super) fn content(formula: &Formula) -> Term {
    formula.fact.given(&formula.conditions)
}

#[derive(PartialEq, Eq, Hash)]
struct TaskKey {
    goal: Term,
    premises: Vec<(Term, [bool; 3])>,
    class_hints: Vec<Class>,
    induction: bool,
}

impl TaskKey {
    fn new(task: &Task) -> TaskKey {
        let key =
            |premise: &Premise| (content(&premise.formula), [premise.assumed, premise.hinted, premise.continues_chain]);
        TaskKey {
            goal: content(task.goal),
            premises: task.premises.iter().map(key).collect(),
            class_hints: task.class_hints.to_vec(),
            induction: task.induction,
        }
    }
}

/// What is known about a set of assumptions and conditions.
#[derive(Clone)]
pub(super) enum Consistency {
    Satisfiable,
    Contradictory(Proof),
    Undecided,
}

/// Remembers searches within one check, and from each check of a changing file to the next.
#[derive(Default)]
pub struct Cache {
    proofs: Memo<(TaskKey, bool), Result<Proof, String>>,
    witnesses: Memo<(Vec<Term>, Term, bool), Option<Arc<Counterexample>>>,
    glances: Memo<(Vec<Term>, Term), bool>,
    consistency: Memo<(Vec<Term>, Vec<Term>), Consistency>,
    /// By assumptions, goal and companions.
    pub(super) fillings: Memo<(Vec<Term>, Term, Vec<Term>), Filling>,
    /// The proof that settled each goal. Written only when a check ends, so that no thread sees another's.
    settled: Memo<Term, Proof>,
}

pub(super) fn contents(formulas: &[&Formula]) -> Vec<Term> {
    formulas.iter().map(|formula| content(formula)).collect()
}

impl Cache {
    pub(super) fn prove(&self, task: &Task, effort: Effort) -> Result<Proof, String> {
        self.proofs.get_or((TaskKey::new(task), matches!(effort, Effort::Full)), || {
            guarded(|| search::prove(task, effort).map_err(|stop| stop.to_string()))?
        })
    }

    pub(super) fn has_searched_in_full(&self, task: &Task) -> bool {
        self.proofs.get(&(TaskKey::new(task), true)).is_some()
    }

    pub(super) fn refute(
        &self,
        assumptions: &[&Formula],
        goal: &Formula,
        effort: Effort,
    ) -> Option<Arc<Counterexample>> {
        self.witnesses.get_or((contents(assumptions), content(goal), matches!(effort, Effort::Full)), || {
            let limit = if effort == Effort::Full { LONG_ARITHMETIC } else { SHORT_ARITHMETIC };
            let refuted = bounded(limit, || witness::refute(assumptions, goal, effort)).ok()??;
            let description = bounded(SHORT_ARITHMETIC, || witness::describe(&refuted, assumptions, goal))
                .unwrap_or_else(|fault| fault);
            let condition =
                bounded(SHORT_ARITHMETIC, || witness::failing_condition(&refuted, assumptions, goal)).ok().flatten();
            Some(Arc::new(Counterexample { refuted, description, condition }))
        })
    }

    /// Whether a glance finds a counterexample. In haste, only an earlier glance counts.
    pub(super) fn looks_false(&self, assumptions: &[&Formula], goal: &Formula, hasty: bool) -> bool {
        let key = (contents(assumptions), content(goal));
        let glance = || bounded(SHORT_ARITHMETIC, || witness::glance(assumptions, goal).is_some()) == Ok(true);
        if hasty { self.glances.get(&key) == Some(true) } else { self.glances.get_or(key, glance) }
    }

    pub(super) fn consistency(&self, assumptions: &[&Formula], conditions: &[Term]) -> Consistency {
        self.consistency.get_or((contents(assumptions), conditions.to_vec()), || {
            if bounded(SHORT_ARITHMETIC, || witness::model(assumptions, conditions).is_some()) == Ok(true) {
                return Consistency::Satisfiable;
            }
            let premises: Vec<Premise> = assumptions.iter().copied().map(Premise::assumption).collect();
            let proof = guarded(|| search::contradiction(&premises, conditions)).ok().flatten();
            proof.map_or(Consistency::Undecided, Consistency::Contradictory)
        })
    }

    /// The proof that an earlier check found for this goal. Its premises may have gone since.
    pub(super) fn earlier_proof(&self, goal: &Formula) -> Option<Proof> {
        self.settled.get(&content(goal))
    }

    pub(super) fn finish<'a>(&self, settled: impl Iterator<Item = (&'a Formula, &'a Proof)>) {
        settled.for_each(|(goal, proof)| self.settled.insert(content(goal), proof.clone()));
        self.proofs.age();
        self.witnesses.age();
        self.glances.age();
        self.consistency.age();
        self.fillings.age();
        self.settled.age();
    }
}
