//! A theory made ready for checking, and the searches that can be asked about one of its steps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Request;
use super::outcome::Counterexample;
use super::scope::{Scopes, hinted, step_at};
use super::searches::Cache;
use crate::elaborate::{EntryId, Hint, Item, Step, Theory};
use crate::kernel::Proof;
use crate::search::Effort;
use crate::search::{Premise, Task};
use crate::term::{Class, Formula, Map, Term};

/// A formula that steps may lean on, with its closed form, by which proofs name it.
#[derive(Clone, Debug)]
pub(super) struct Fact {
    pub formula: Formula,
    pub closed: Term,
}

impl Fact {
    pub fn new(formula: Formula) -> Arc<Fact> {
        Arc::new(Fact { closed: formula.closed(), formula })
    }
}

/// The assumptions and earlier steps that one search is given, in source order.
pub(super) type Offer = Vec<(EntryId, Arc<Fact>)>;

pub(super) struct Context<'a> {
    pub theory: &'a Theory,
    pub scopes: Scopes,
    pub cache: &'a Cache,
    /// Each assumption and step as it is stated.
    stated: Map<EntryId, Arc<Fact>>,
    cancel: &'a AtomicBool,
    pub hasty: bool,
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Context<'a> {
    pub fn new(theory: &'a Theory, request: &Request<'a>) -> Context<'a> {
        let Request { cache, cancel, hasty, progress, .. } = *request;
        let stated = theory.entries.iter().enumerate().filter_map(|(id, entry)| match &entry.item {
            Item::Assumption(assumption) => Some((id, Fact::new(assumption.formula.clone()))),
            Item::Step(step) => Some((id, Fact::new(step.formula.clone()))),
            _ => None,
        });
        Context { theory, scopes: Scopes::new(theory), cache, stated: stated.collect(), cancel, hasty, progress }
    }

    pub fn cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub fn step(&self, id: EntryId) -> &'a Step {
        step_at(self.theory, id).expect("only steps are checked")
    }

    pub fn stated(&self, id: EntryId) -> &Arc<Fact> {
        &self.stated[&id]
    }

    pub fn formulas(&self, ids: &[EntryId]) -> Vec<&Formula> {
        ids.iter().map(|id| &self.stated(*id).formula).collect()
    }

    pub fn assumptions(&self, step: EntryId) -> Vec<&Formula> {
        self.formulas(&self.scopes.of(step).assumptions)
    }

    pub fn assumed(&self, assumptions: &[EntryId]) -> Offer {
        assumptions.iter().map(|id| (*id, self.stated(*id).clone())).collect()
    }

    /// The assumptions of a step, and those earlier steps for which `granted` has a fact.
    pub fn offer(&self, step: EntryId, granted: impl Fn(EntryId) -> Option<Arc<Fact>>) -> Offer {
        let scope = self.scopes.of(step);
        let mut offer = self.assumed(&scope.assumptions);
        offer.extend(scope.earlier.iter().filter_map(|id| Some((*id, granted(*id)?))));
        offer.sort_by_key(|(id, _)| *id);
        offer
    }

    /// Runs `search` on the task of showing `goal` from `offer`, with the hints of a step.
    pub fn with_task<T>(&self, id: EntryId, goal: &Formula, offer: &Offer, search: impl FnOnce(&Task) -> T) -> T {
        let step = self.step(id);
        let named: Vec<EntryId> = hinted(step).collect();
        let premise = |(at, (id, fact)): (usize, &(EntryId, Arc<Fact>))| {
            let earlier = step_at(self.theory, *id);
            let follows = at > 0 && offer[at - 1].0 + 1 == *id;
            Premise {
                formula: fact.formula.clone(),
                assumed: earlier.is_none(),
                hinted: named.contains(id),
                continues_chain: follows && earlier.is_some_and(|step| step.continues_chain),
            }
        };
        let premises: Vec<Premise> = offer.iter().enumerate().map(premise).collect();
        let class = |(hint, _): &(Hint, _)| if let Hint::Class(class) = hint { Some(*class) } else { None };
        let class_hints: Vec<Class> = step.hints.iter().filter_map(class).collect();
        let induction = step.hints.iter().any(|(hint, _)| *hint == Hint::Induction);
        search(&Task { premises: &premises, goal, class_hints: &class_hints, induction })
    }

    pub fn prove(&self, id: EntryId, offer: &Offer, effort: Effort) -> Result<Proof, String> {
        self.with_task(id, &self.step(id).formula, offer, |task| self.cache.prove(task, effort))
    }

    /// Whether the full search for a step must be left for later.
    pub fn postpones(&self, id: EntryId, offer: &Offer) -> bool {
        let is_known =
            || self.with_task(id, &self.step(id).formula, offer, |task| self.cache.has_searched_in_full(task));
        self.cancelled() || self.hasty && !is_known()
    }

    /// The full search for a counterexample, if a glance promises that it is short.
    pub fn refute_if_easy(&self, id: EntryId) -> Option<Arc<Counterexample>> {
        let step = self.step(id);
        let looks_false = step.refutable && self.cache.looks_false(&self.assumptions(id), &step.formula, self.hasty);
        looks_false.then(|| self.refute(id, Effort::Full))?
    }

    pub fn refute(&self, id: EntryId, effort: Effort) -> Option<Arc<Counterexample>> {
        let step = self.step(id);
        step.refutable.then(|| self.cache.refute(&self.assumptions(id), &step.formula, effort))?
    }
}

/// The entries that a proof rests on, in source order; `None` if one of its premises is not on offer.
pub(super) fn used(proof: &Proof, offer: &Offer) -> Option<Vec<EntryId>> {
    let source = |premise: Term| offer.iter().find(|(_, fact)| fact.closed == premise).map(|(id, _)| *id);
    let mut used = proof.premises().into_iter().map(source).collect::<Option<Vec<_>>>()?;
    used.sort_unstable();
    used.dedup();
    Some(used)
}
