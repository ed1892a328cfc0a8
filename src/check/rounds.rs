//! Searches all claims in parallel, with results that do not depend on the number of threads.
//!
//! In each round a claim is offered every earlier step that had not failed when the round began. A round repeats
//! the searches whose proof lost a step, until no offer changes. Nothing here is a verdict yet.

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

/// Once the full search has failed on this many steps, the rest get the quick one only, so that a draft is checked soon.
const MOST_FULL_FAILURES: usize = 16;

struct Round<'a> {
    suspects: &'a Set<EntryId>,
    /// The steps with holes that every search so far has seen filled.
    long_filled: &'a Set<EntryId>,
    effort: Effort,
    /// Whether too many full searches have failed to start another.
    is_spent: bool,
}

impl Context<'_> {
    pub(super) fn search_all(&self) -> States {
        let ids: Vec<EntryId> = self.theory.steps().map(|(id, _)| id).collect();
        // A `have` may serve under fewer conditions than it states, so what follows it in its proof waits for it.
        let units: Vec<&[EntryId]> = ids.chunk_by(|before, _| self.step(*before).is_have).collect();
        let mut states: States = ids.iter().map(|id| (*id, State::Open)).collect();
        let mut filled = Set::default();
        for effort in [Effort::Quick, Effort::Full] {
            let mut changed = true;
            while changed && !self.cancelled() {
                let suspects = suspects(&ids, &states);
                let now_filled = ids.iter().copied().filter(|id| is_filled(&states[id])).collect();
                let long_filled = std::mem::replace(&mut filled, now_filled);
                changed = false;
                for batch in batches(&units, &states, effort) {
                    let stopped = states.values().filter(|state| matches!(state, State::Stopped(_))).count();
                    let round = Round {
                        suspects: &suspects,
                        long_filled: &long_filled,
                        effort,
                        is_spent: effort == Effort::Full && stopped >= MOST_FULL_FAILURES,
                    };
                    let found: Vec<_> =
                        batch.par_iter().with_max_len(1).map(|unit| self.search_unit(unit, &states, &round)).collect();
                    for (id, state) in found.into_iter().flatten() {
                        let closed = |state| self.believed(id, state).map(|fact| fact.closed);
                        changed |= closed(&state) != closed(&states[&id]);
                        states.insert(id, state);
                    }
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

    fn search_unit(&self, unit: &[EntryId], before: &States, round: &Round) -> States {
        let mut fresh = States::default();
        for &id in unit.iter().take_while(|_| !self.cancelled()) {
            let offer = self.offer(id, |other| self.believed(other, fresh.get(&other).unwrap_or(&before[&other])));
            let is_newly_filled = |other: &EntryId| {
                !round.long_filled.contains(other) && fresh.get(other).or(before.get(other)).is_some_and(is_filled)
            };
            let state = match &before[&id] {
                State::Refuted(_) => continue,
                // Fewer facts would not help, and only a hole that is filled adds one.
                State::Stopped(_) if !offer.iter().any(|(other, _)| is_newly_filled(other)) => continue,
                State::Found(found) if found.filled.is_some() && used(&found.proof, &offer).is_some() => continue,
                State::Found(found) if used(&found.proof, &offer).is_some() => {
                    // Trying now spares one round for each link in a run of steps that inherit a mistake.
                    let witness = round.suspects.contains(&id).then(|| self.refute(id, Effort::Quick)).flatten();
                    witness.map_or_else(|| self.found(id, found.proof.clone(), &offer), State::Refuted)
                }
                _ => self.search_step(id, &offer, round),
            };
            fresh.insert(id, state);
        }
        fresh
    }

    fn search_step(&self, id: EntryId, offer: &Offer, round: &Round) -> State {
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
        match (attempt(Effort::Quick), round.effort) {
            (State::Stopped(_), Effort::Full) if let Some(example) = self.refute_if_easy(id) => State::Refuted(example),
            (State::Stopped(_), Effort::Full) if round.is_spent => State::Stopped(format!(
                "only the quick search was made, as {MOST_FULL_FAILURES} other steps are unknown already"
            )),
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

/// The units in source order, in groups that each start a bounded number of full searches.
fn batches<'a, 'b>(mut units: &'a [&'b [EntryId]], states: &States, effort: Effort) -> Vec<&'a [&'b [EntryId]]> {
    let mut batches = Vec::new();
    while !units.is_empty() {
        let is_open =
            |at: &usize| effort == Effort::Full && units[*at].iter().any(|id| matches!(states[id], State::Open));
        let batch;
        (batch, units) =
            units.split_at((0..units.len()).filter(is_open).nth(MOST_FULL_FAILURES).unwrap_or(units.len()));
        batches.push(batch);
    }
    batches
}

fn is_filled(state: &State) -> bool {
    matches!(state, State::Found(found) if found.filled.is_some())
}
