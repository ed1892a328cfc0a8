//! What each step may lean on: the assumptions in scope, and a bounded choice of earlier steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::elaborate::{EntryId, Hint, Item, Step, Theory};
use crate::term::{Map, Op, Term};

/// A step is offered this many of the claims just before it, so that time grows linearly with the file.
const NEAREST_CLAIMS: usize = 24;
/// It is also offered this many of the latest claims about each name that it mentions, however far back.
const CLAIMS_PER_NAME: usize = 6;
/// Of those claims, only this many of the latest steps are offered, however long their chains are.
const MOST_STEPS: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub assumptions: Arc<[EntryId]>,
    /// In source order, whatever their verdicts.
    pub earlier: Vec<EntryId>,
}

#[derive(Debug, Default)]
pub struct Scopes {
    of_steps: Map<EntryId, Scope>,
    /// The sets of assumptions that are in force together and that no other such set contains.
    pub maximal: Vec<Arc<[EntryId]>>,
}

/// What is visible at one place in the file.
#[derive(Default)]
struct Visible {
    assumptions: Arc<[EntryId]>,
    /// Whether an assumption has been added since one last ended.
    grown: bool,
    claims: BTreeMap<EntryId, Vec<EntryId>>,
    claims_by_name: Map<&'static Op, BTreeSet<EntryId>>,
}

impl Scopes {
    pub fn new(theory: &Theory) -> Scopes {
        let mut scopes = Scopes::default();
        let mut visible = Visible::default();
        let mut ending: Map<EntryId, Vec<EntryId>> = Map::default();
        for (id, entry) in theory.entries.iter().enumerate() {
            for ended in ending.remove(&id).unwrap_or_default() {
                scopes.maximal.extend(visible.remove(ended, &theory.entries[ended].item));
            }
            if let Item::Step(step) = &entry.item {
                scopes.of_steps.insert(id, visible.scope(id, step, theory));
            }
            visible.add(id, &entry.item);
            ending.entry(entry.visible_until.max(id + 1)).or_default().push(id);
        }
        scopes.maximal.extend(visible.grown.then_some(visible.assumptions));
        scopes
    }

    pub fn of(&self, step: EntryId) -> &Scope {
        &self.of_steps[&step]
    }
}

impl Visible {
    fn add(&mut self, id: EntryId, item: &Item) {
        match item {
            Item::Assumption(_) => {
                self.assumptions = self.assumptions.iter().copied().chain([id]).collect();
                self.grown = true;
            }
            Item::Step(step) => {
                self.claims.entry(step.claim).or_default().push(id);
                for name in names(step.formula.fact) {
                    self.claims_by_name.entry(name).or_default().insert(step.claim);
                }
            }
            _ => {}
        }
    }

    /// Returns the assumptions as they stood, if they were maximal.
    fn remove(&mut self, id: EntryId, item: &Item) -> Option<Arc<[EntryId]>> {
        match item {
            Item::Assumption(_) => {
                let rest = self.assumptions.iter().copied().filter(|other| *other != id).collect();
                let before = std::mem::replace(&mut self.assumptions, rest);
                return std::mem::take(&mut self.grown).then_some(before);
            }
            Item::Step(step) => {
                self.claims.entry(step.claim).or_default().retain(|other| *other != id);
                if self.claims[&step.claim].is_empty() {
                    self.claims.remove(&step.claim);
                }
                for name in names(step.formula.fact) {
                    self.claims_by_name.entry(name).or_default().remove(&step.claim);
                }
            }
            _ => {}
        }
        None
    }

    fn scope(&self, id: EntryId, step: &Step, theory: &Theory) -> Scope {
        let nearest = self.claims.keys().rev().take(NEAREST_CLAIMS);
        let related = names(step.formula.fact).filter_map(|name| self.claims_by_name.get(name));
        let related = related.flat_map(|claims| claims.iter().rev().take(CLAIMS_PER_NAME));
        let claims: BTreeSet<&EntryId> = nearest.chain(related).collect();
        let own_proof = (0..step.claim).rev().take_while(|earlier| theory.entries[*earlier].visible_until > id);
        let own_proof = own_proof.take_while(|earlier| step_at(theory, *earlier).is_none_or(|step| step.is_have));
        let links = claims.into_iter().filter_map(|claim| self.claims.get(claim)).flatten().rev().copied();
        let mut earlier: Vec<EntryId> =
            hinted(step).chain(own_proof.take(MOST_STEPS)).chain(links.take(MOST_STEPS)).collect();
        earlier.retain(|other| {
            *other < id && theory.entries[*other].visible_until > id && step_at(theory, *other).is_some()
        });
        earlier.sort_unstable();
        earlier.dedup();
        Scope { assumptions: self.assumptions.clone(), earlier }
    }
}

fn names(fact: Term) -> impl Iterator<Item = &'static Op> {
    fact.subterms().into_iter().map(Term::op).filter(|op| matches!(op, Op::Symbol(_) | Op::Call(_)))
}

pub(super) fn step_at(theory: &Theory, id: EntryId) -> Option<&Step> {
    if let Item::Step(step) = &theory.entries[id].item { Some(step) } else { None }
}

/// The assumptions and steps that a step's `by` names.
pub(super) fn hinted(step: &Step) -> impl Iterator<Item = EntryId> {
    step.hints.iter().flat_map(|(hint, _)| if let Hint::Entries(ids) = hint { &ids[..] } else { &[] }).copied()
}
