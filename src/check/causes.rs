//! Traces failed steps back to the mistakes that they inherit, so that one slip reads as one problem.

use std::sync::Arc;

use rayon::prelude::*;

use super::context::{Context, Fact, Offer};
use super::explain::is_about_parameters;
use super::holes::has_holes;
use super::rounds::{State, States};
use super::searches::Consistency;
use crate::elaborate::EntryId;
use crate::kernel::negation;
use crate::search::Effort;
use crate::term::{Formula, Map, Op, Relation, Set, Term};

/// How many claims after a statement may be its derivation.
const DERIVATION_WITHIN: usize = 2;
/// How many of the latest conditions under which earlier steps fail are tried as the cause of a step.
const MENDS_TRIED: usize = 2;

impl Context<'_> {
    /// For each failed step that follows once other failed steps are granted: the first of those in the line of descent.
    pub(super) fn root_causes(&self, states: &States) -> Map<EntryId, Vec<EntryId>> {
        let failed: Vec<EntryId> = self.theory.steps().map(|(id, _)| id).filter(|id| fails(states, *id)).collect();
        let follows = |id: &EntryId| Some((*id, self.failed_premises(*id, Vec::new(), Effort::Quick, states)?));
        let mut parents: Map<EntryId, Vec<EntryId>> = failed.par_iter().filter_map(follows).collect();
        // Papers state a result and derive it afterwards; the slip is then in the derivation.
        let derived = failed.par_iter().filter(|id| !parents.contains_key(id)).filter_map(|id| {
            let derivation = self.derivation(*id, states, |link| !parents.contains_key(&link))?;
            let links = derivation.into_iter().filter_map(|link| Some((link, self.granted(link, *id, states)?)));
            Some((*id, self.failed_premises(*id, links.collect(), Effort::Quick, states)?))
        });
        let derived: Vec<_> = derived.collect();
        let slips: Set<EntryId> = derived.iter().flat_map(|(_, links)| links).copied().collect();
        parents.extend(derived);
        let unexplained: Vec<EntryId> = failed.iter().copied().filter(|id| !parents.contains_key(id)).collect();
        let mends = self.mends(&unexplained, states);
        parents.par_extend(
            unexplained
                .par_iter()
                .filter(|id| !slips.contains(id))
                .filter_map(|id| Some((*id, self.mended(*id, &mends, states)?))),
        );

        // A parent stands above its step, or is a link of a derivation and stays a root, so one pass is enough.
        let mut roots: Map<EntryId, Vec<EntryId>> = Map::default();
        for id in failed.iter().filter(|id| parents.contains_key(id)) {
            let above = |parent: &EntryId| roots.get(parent).cloned().unwrap_or_else(|| vec![*parent]);
            let mut found: Vec<EntryId> = parents[id].iter().flat_map(above).collect();
            found.sort_unstable();
            found.dedup();
            roots.insert(*id, found);
        }
        roots
    }

    /// For each condition under which steps are refuted: the first such step, with the opposite of the condition.
    /// An author who took that for granted in one step has often done so in others.
    fn mends(&self, roots: &[EntryId], states: &States) -> Offer {
        let mut first: Map<Term, EntryId> = Map::default();
        let mend = |id: &EntryId| {
            let State::Refuted(example) = &states[id] else { return None };
            let opposite = Formula::new(Vec::new(), negation(example.condition?)?);
            let is_repeated =
                first.get(&opposite.fact).is_some_and(|first| self.theory.entries[*first].visible_until > *id);
            (!is_repeated && opposite.variables.is_empty()).then(|| {
                first.insert(opposite.fact, *id);
                (*id, Fact::new(opposite))
            })
        };
        roots.iter().filter_map(mend).collect()
    }

    /// The failed steps from which a step follows under one of the mends.
    fn mended(&self, id: EntryId, mends: &Offer, states: &States) -> Option<Vec<EntryId>> {
        let earlier =
            mends.iter().rev().filter(|(other, _)| *other < id && self.theory.entries[*other].visible_until > id);
        earlier.take(MENDS_TRIED).find_map(|mend| {
            // A full search is quick when it succeeds, so it is kept from the steps that are still plainly false.
            let assumptions = [self.assumptions(id), vec![&mend.1.formula]].concat();
            let goal = &self.step(id).formula;
            if has_holes(goal) || self.cache.refute(&assumptions, goal, Effort::Quick).is_some() {
                return None;
            }
            let attempt = |effort| self.failed_premises(id, vec![mend.clone()], effort, states);
            let is_refuted = matches!(states[&id], State::Refuted(_));
            // False steps can lead the search astray, so it first goes without them.
            let mut sound = self.offer(id, |other| self.granted(other, id, states).filter(|_| !fails(states, other)));
            sound.push(mend.clone());
            let alone = self.failures_behind(id, sound, Effort::Quick, states);
            alone.or_else(|| attempt(Effort::Quick)).or_else(|| is_refuted.then(|| attempt(Effort::Full))?)
        })
    }

    /// What `other` says, if it may be granted in explaining the step `id`.
    fn granted(&self, other: EntryId, id: EntryId, states: &States) -> Option<Arc<Fact>> {
        let refuted = |id: EntryId| matches!(states[&id], State::Refuted(_));
        match &states[&other] {
            found @ State::Found(_) => self.believed(other, found),
            // An unknown step explains no refuted one: if it implied that one, it would be false itself.
            _ => self.believed(other, &State::Open).filter(|_| refuted(other) || !refuted(id)),
        }
    }

    /// The failed steps from which a step follows, when all earlier steps are granted, and `more`.
    fn failed_premises(&self, id: EntryId, more: Offer, effort: Effort, states: &States) -> Option<Vec<EntryId>> {
        let mut offer = self.offer(id, |other| self.granted(other, id, states));
        offer.extend(more);
        self.failures_behind(id, offer, effort, states)
    }

    /// The failed steps that a proof from this offer cites.
    fn failures_behind(&self, id: EntryId, mut offer: Offer, effort: Effort, states: &States) -> Option<Vec<EntryId>> {
        let worth_trying = offer.iter().any(|(other, _)| fails(states, *other));
        let must_wait = effort == Effort::Full && self.postpones(id, &offer);
        if !worth_trying || must_wait || has_holes(&self.step(id).formula) || self.cancelled() {
            return None;
        }
        let cited = self.prove(id, &offer, effort).ok()?.premises();
        offer.retain(|(other, fact)| fails(states, *other) && cited.contains(&fact.closed));
        let mut premises: Vec<EntryId> = offer.iter().map(|(other, _)| *other).collect();
        premises.sort_unstable();
        premises.dedup();
        (!premises.is_empty() && self.bear_on(&offer, id)).then_some(premises)
    }

    /// Anything follows from a contradiction, and too much from a false identity, which pins its parameters. So such
    /// failed steps explain only a step that takes up their terms.
    fn bear_on(&self, failed: &Offer, id: EntryId) -> bool {
        let (goal, failed) = (&self.step(id).formula, Vec::from_iter(failed.iter().map(|(_, fact)| &fact.formula)));
        let (parts, sides) = (goal.fact.subterms(), || failed.iter().flat_map(|formula| formula.fact.args()));
        let is_taken_up = |side: &Term| parts.contains(side) && !side.symbols().is_empty();
        if sides().any(|side| is_taken_up(side) && (!is_about_parameters(*side) || goal.fact.args().contains(side))) {
            return true;
        }
        let pins = |formula: &&Formula| {
            *formula.fact.op() == Op::Relation(Relation::Equal)
                && is_about_parameters(formula.fact)
                && !formula.fact.args().iter().any(is_taken_up)
        };
        let granted = [self.assumptions(id), failed.clone()].concat();
        !failed.iter().all(pins)
            && !matches!(self.cache.consistency(&granted, &goal.conditions), Consistency::Contradictory(_))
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
