//! Turns what the search found into verdicts, in order, so that a step rests only on steps that are proved.

use std::sync::Arc;

use super::consistency::Survey;
use super::context::Context;
use super::outcome::{CheckedStep, Unknown, Verdict};
use super::rounds::{Found, State, States};
use crate::elaborate::{EntryId, Item};
use crate::kernel::Proved;
use crate::source::{Diagnostic, Severity};
use crate::term::Map;

impl Context<'_> {
    /// The steps in the order of checking.
    pub(super) fn settle(&self, states: &States, survey: &Survey) -> Vec<CheckedStep> {
        let mut causes = self.root_causes(states);
        let mut proved: Map<EntryId, Arc<Proved>> = Map::default();
        let mut steps = Vec::new();
        let unfinished = self.cancelled() || states.values().any(|state| matches!(state, State::Open));
        for (id, entry) in self.theory.entries.iter().enumerate() {
            let checked = |verdict| CheckedStep { id, verdict, uses: vec![], inherits: vec![], filled: None };
            let unknown = |why| checked(Verdict::Unknown(why));
            let inherits = causes.remove(&id).unwrap_or_default();
            steps.push(match (&entry.item, states.get(&id), survey.contradiction_over(id, self)) {
                (Item::Unchecked { reason }, ..) => unknown(Unknown::NotUnderstood(reason.clone())),
                (_, None, _) => continue,
                (_, _, Some(assumption)) => unknown(Unknown::Contradiction(assumption)),
                (_, Some(State::Open), _) => unknown(Unknown::Pending),
                (_, Some(State::Stopped(why)), _) => CheckedStep { inherits, ..unknown(Unknown::Stopped(why.clone())) },
                (_, Some(State::Refuted(example)), _) => {
                    CheckedStep { inherits, ..checked(Verdict::Refuted(example.clone())) }
                }
                (_, Some(State::Found(found)), _) => match self.accept(id, found, &proved) {
                    Ok(verdict) => {
                        proved.insert(id, verdict.clone());
                        CheckedStep {
                            uses: found.uses.clone(),
                            filled: found.filled.clone(),
                            ..checked(Verdict::Proved(verdict))
                        }
                    }
                    Err(_) if unfinished => unknown(Unknown::Pending),
                    Err(why) => unknown(Unknown::Stopped(why)),
                },
            });
        }
        steps
    }

    fn accept(&self, id: EntryId, found: &Found, proved: &Map<EntryId, Arc<Proved>>) -> Result<Arc<Proved>, String> {
        let earlier: Vec<&Proved> = found.uses.iter().filter_map(|used| proved.get(used)).map(Arc::as_ref).collect();
        let goal = found.filled.as_ref().map_or(&self.step(id).formula, |filled| &filled.goal);
        let verdict = Proved::new(&found.proof, goal, &self.assumptions(id), &earlier);
        verdict.map(Arc::new).map_err(|why| format!("the kernel rejected the proof that was found: {why}"))
    }

    /// Leaves the proofs for the next check of this file.
    pub(super) fn remember(&self, steps: &[CheckedStep]) {
        self.cache.finish(steps.iter().filter_map(|step| match &step.verdict {
            Verdict::Proved(proved) => Some((&self.step(step.id).formula, proved.proof())),
            _ => None,
        }));
    }

    /// A note for each theorem that is proved although a step of its proof is not.
    pub(super) fn broken_proofs(&self, steps: &[CheckedStep]) -> Vec<Diagnostic> {
        let of = |step: &CheckedStep| super::scope::step_at(self.theory, step.id);
        let span = |step: &CheckedStep| self.theory.entries[step.id].span;
        let same_theorem = |before: &CheckedStep, after: &CheckedStep| {
            of(before).zip(of(after)).is_some_and(|(before, after)| before.is_have || before.claim == after.claim)
        };
        let note = |theorem: &[CheckedStep]| {
            let (proof, claim) =
                theorem.split_at(theorem.iter().rposition(|step| of(step).is_some_and(|step| step.is_have))? + 1);
            let failed: Vec<&CheckedStep> =
                proof.iter().filter(|step| !step.verdict.is_proved() && !step.verdict.is_pending()).collect();
            let message = if failed.iter().any(|step| matches!(step.verdict, Verdict::Refuted(_))) {
                "this claim is true, but its proof is broken"
            } else {
                "this claim is true, but a step of its proof is not confirmed"
            };
            let note = Diagnostic::new(Severity::Note, span(claim.first()?), message);
            let note = failed.iter().fold(note, |note, step| note.with_related(span(step), step.verdict.name()));
            (!failed.is_empty() && claim.iter().all(|step| step.verdict.is_proved())).then_some(note)
        };
        steps.chunk_by(same_theorem).filter_map(note).collect()
    }
}
