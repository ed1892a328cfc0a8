//! Traces failed steps back to the mistakes that they inherit, so that one slip reads as one problem.

use rayon::prelude::*;

use super::context::{Context, Offer, used};
use super::holes::has_holes;
use super::rounds::{State, States};
use crate::elaborate::EntryId;
use crate::search::Effort;
use crate::term::Map;

/// How many claims after a statement may be its derivation.
const DERIVATION_WITHIN: usize = 2;

impl Context<'_> {
    /// For each failed step that follows once other failed steps are granted: the first of those in the line of descent.
    pub(super) fn root_causes(&self, states: &States) -> Map<EntryId, Vec<EntryId>> {
        let failed: Vec<EntryId> = self.theory.steps().map(|(id, _)| id).filter(|id| fails(states, *id)).collect();
        let mut parents: Map<EntryId, Vec<EntryId>> =
            failed.par_iter().filter_map(|id| Some((*id, self.failed_premises(*id, &[], states)?))).collect();
        // Papers state a result and derive it afterwards; the slip is then in the derivation.
        let derived = failed.par_iter().filter(|id| !parents.contains_key(id)).filter_map(|id| {
            let derivation = self.derivation(*id, states, |link| !parents.contains_key(&link))?;
            Some((*id, self.failed_premises(*id, &derivation, states)?))
        });
        let derived: Vec<_> = derived.collect();
        parents.extend(derived);

        let mut roots: Map<EntryId, Vec<EntryId>> = Map::default();
        let (forward, backward): (Vec<EntryId>, Vec<EntryId>) = failed
            .iter()
            .filter(|id| parents.contains_key(id))
            .partition(|id| parents[id].iter().any(|parent| parent > id));
        for id in forward.into_iter().rev().chain(backward) {
            let above = |parent: &EntryId| roots.get(parent).cloned().unwrap_or_else(|| vec![*parent]);
            let mut found: Vec<EntryId> = parents[&id].iter().flat_map(above).collect();
            found.sort_unstable();
            found.dedup();
            roots.insert(id, found);
        }
        roots
    }

    /// The failed steps from which a step follows, when `later` and all earlier steps are granted.
    fn failed_premises(&self, id: EntryId, later: &[EntryId], states: &States) -> Option<Vec<EntryId>> {
        // An unknown step explains no refuted one: if it implied that one, it would be false itself.
        let refuted = |id: EntryId| matches!(states[&id], State::Refuted(_));
        let granted = |other: EntryId| match &states[&other] {
            found @ State::Found(_) => self.believed(other, found),
            _ => self.believed(other, &State::Open).filter(|_| refuted(other) || !refuted(id)),
        };
        let mut offer: Offer = self.offer(id, granted);
        offer.extend(later.iter().filter_map(|other| Some((*other, granted(*other)?))));
        let worth_trying = offer.iter().any(|(other, _)| fails(states, *other));
        if !worth_trying || has_holes(&self.step(id).formula) || self.cancelled() {
            return None;
        }
        let mut premises = used(&self.prove(id, &offer, Effort::Quick).ok()?, &offer)?;
        premises.retain(|other| fails(states, *other));
        Some(premises).filter(|premises| !premises.is_empty())
    }

    /// The links of a chain just after a lone step, under the same assumptions, with a refuted link that `is_root`.
    fn derivation(&self, id: EntryId, states: &States, is_root: impl Fn(EntryId) -> bool) -> Option<Vec<EntryId>> {
        let same_scope = |other: &EntryId| {
            states.contains_key(other) && self.scopes.of(*other).assumptions == self.scopes.of(id).assumptions
        };
        let is_alone = !self.step(id).continues_chain;
        let mut links = (id + 1..self.theory.entries.len()).take_while(same_scope).peekable();
        for _ in 0..DERIVATION_WITHIN {
            let mut chain = vec![links.next()?];
            chain.extend(std::iter::from_fn(|| links.next_if(|link| self.step(*link).continues_chain)));
            let slips = |link: &EntryId| matches!(states[link], State::Refuted(_)) && is_root(*link);
            if is_alone && chain.len() > 1 && !self.step(chain[0]).continues_chain && chain.iter().any(slips) {
                return Some(chain);
            }
        }
        None
    }
}

fn fails(states: &States, id: EntryId) -> bool {
    matches!(states.get(&id), Some(State::Refuted(_) | State::Stopped(_)))
}
