//! Searches all claims in parallel, with results that do not depend on the number of threads.
//!
//! In each round a claim is offered every earlier step that had not failed when the round began. A round repeats
//! the searches whose offer lost or gained a step, until no offer changes. Nothing here is a verdict yet.

use std::sync::Arc;

use rayon::prelude::*;

use super::context::{Context, Fact, Offer, used};
use super::holes::has_holes;
use super::outcome::{Counterexample, Filled};
use crate::elaborate::EntryId;
use crate::kernel::Proof;
use crate::search::Effort;
use crate::term::{Map, Set};

#[derive(Clone)]
pub(super) enum State {
    /// Not searched in full yet, and taken to be true meanwhile.
    Open,
    Found(Arc<Found>),
    Refuted(Arc<Counterexample>),
    /// Why the search stopped.
    Stopped(String),
}

pub(super) struct Found {
    pub proof: Proof,
    /// What later steps may lean on. For a `have`, it has only the conditions that the proof used.
    pub serves: Arc<Fact>,
    pub uses: Vec<EntryId>,
    pub filled: Option<Arc<Filled>>,
}

pub(super) type States = Map<EntryId, State>;

impl Context<'_> {
    pub(super) fn search_all(&self) -> States {
        let ids: Vec<EntryId> = self.theory.steps().map(|(id, _)| id).collect();
        // A `have` may serve under fewer conditions than it states, so what follows it in its proof waits for it.
        let units: Vec<&[EntryId]> = ids.chunk_by(|before, _| self.step(*before).is_have).collect();
        let mut states: States = ids.iter().map(|id| (*id, State::Open)).collect();
        for effort in [Effort::Quick, Effort::Full] {
            let mut changed = true;
            while changed && !self.cancelled() {
                let suspects = suspects(&ids, &states);
                let round = units.par_iter().with_max_len(1);
                let round: Vec<_> = round.map(|unit| self.search_unit(unit, &states, &suspects, effort)).collect();
                changed = false;
                for (id, state) in round.into_iter().flatten() {
                    let closed = |state| self.believed(id, state).map(|fact| fact.closed);
                    changed |= closed(&state) != closed(&states[&id]);
                    states.insert(id, state);
                }
            }
        }
        states
    }

    /// What a step offers to later ones, as far as is known.
    pub(super) fn believed(&self, id: EntryId, state: &State) -> Option<Arc<Fact>> {
        match state {
            State::Open => Some(self.stated(id)).filter(|fact| !has_holes(&fact.formula)).cloned(),
            State::Found(found) => Some(found.serves.clone()),
            State::Refuted(_) | State::Stopped(_) => None,
        }
    }

    fn search_unit(&self, unit: &[EntryId], before: &States, suspects: &Set<EntryId>, effort: Effort) -> States {
        let mut fresh = States::default();
        for &id in unit.iter().take_while(|_| !self.cancelled()) {
            let offer = self.offer(id, |other| self.believed(other, fresh.get(&other).unwrap_or(&before[&other])));
            let state = match &before[&id] {
                State::Refuted(_) => continue,
                State::Found(found) if found.filled.is_some() && used(&found.proof, &offer).is_some() => continue,
                State::Found(found) if used(&found.proof, &offer).is_some() => {
                    // Trying now spares one round for each link in a run of steps that inherit a mistake.
                    let witness = suspects.contains(&id).then(|| self.refute(id, Effort::Quick)).flatten();
                    witness.map_or_else(|| self.found(id, found.proof.clone(), &offer), State::Refuted)
                }
                _ => self.search_step(id, &offer, effort),
            };
            fresh.insert(id, state);
        }
        fresh
    }

    fn search_step(&self, id: EntryId, offer: &Offer, up_to: Effort) -> State {
        let goal = &self.step(id).formula;
        if has_holes(goal) {
            return self.fill(id, offer);
        }
        if let Some(proof) = self.cache.earlier_proof(goal).filter(|proof| used(proof, offer).is_some()) {
            return self.found(id, proof, offer);
        }
        let attempt = |effort| match self.prove(id, offer, effort) {
            Ok(proof) => self.found(id, proof, offer),
            Err(reason) => self.refute(id, effort).map_or(State::Stopped(reason), State::Refuted),
        };
        match (attempt(Effort::Quick), up_to) {
            (State::Stopped(_), Effort::Full) if !self.postpones(id, offer) => attempt(Effort::Full),
            (State::Stopped(_), _) => State::Open,
            (state, _) => state,
        }
    }

    fn found(&self, id: EntryId, proof: Proof, offer: &Offer) -> State {
        let Some(uses) = used(&proof, offer) else {
            return State::Stopped("the proof that was found rests on a fact that is not in scope".into());
        };
        let serves = if self.step(id).is_have { Fact::new(proof.statement()) } else { self.stated(id).clone() };
        State::Found(Arc::new(Found { proof, serves, uses, filled: None }))
    }
}

/// The steps that have failed, and those whose proofs lead back to one.
fn suspects(ids: &[EntryId], states: &States) -> Set<EntryId> {
    let mut suspects = Set::default();
    for id in ids {
        let suspect = match &states[id] {
            State::Open => false,
            State::Found(found) => found.uses.iter().any(|used| suspects.contains(used)),
            State::Refuted(_) | State::Stopped(_) => true,
        };
        suspects.extend(suspect.then_some(*id));
    }
    suspects
}
