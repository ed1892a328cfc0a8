//! Assumptions that contradict each other, and `if` conditions that cannot be met.

use rayon::prelude::*;

use super::context::{Context, used};
use super::searches::Consistency;
use crate::elaborate::EntryId;
use crate::kernel::Proved;
use crate::source::{Diagnostic, Severity};
use crate::term::{Formula, Term};

#[derive(Default)]
pub(super) struct Survey {
    /// For each contradiction, the assumption that completes it.
    contradictions: Vec<EntryId>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Survey {
    /// The contradiction in whose scope a step stands.
    pub fn contradiction_over(&self, step: EntryId, context: &Context) -> Option<EntryId> {
        self.contradictions.iter().copied().find(|id| *id < step && step < context.theory.entries[*id].visible_until)
    }
}

enum Judgement {
    Satisfiable,
    /// The assumptions that the contradiction rests on, in source order.
    Contradictory(Vec<EntryId>),
    Undecided,
}

impl Context<'_> {
    pub(super) fn survey(&self) -> Survey {
        let judged: Vec<Judgement> = self.scopes.maximal.par_iter().map(|scope| self.judge_earliest(scope)).collect();
        let mut survey = Survey::default();
        for (scope, judgement) in self.scopes.maximal.iter().zip(judged) {
            match judgement {
                Judgement::Contradictory(culprits) => {
                    let Some((last, others)) = culprits.split_last() else { continue };
                    if !survey.contradictions.contains(last) {
                        survey.contradictions.push(*last);
                        survey.diagnostics.push(self.contradiction(*last, others));
                    }
                }
                Judgement::Undecided => survey.diagnostics.extend(scope.last().map(|last| self.undecided(*last))),
                Judgement::Satisfiable => {}
            }
        }
        let claims = self.theory.steps().filter(|(id, step)| {
            let has_conditions = step.formula.conditions.len() > step.inherited_conditions;
            step.claim == *id && has_conditions && survey.contradiction_over(*id, self).is_none()
        });
        let claims: Vec<EntryId> = claims.map(|(id, _)| id).collect();
        survey.diagnostics.par_extend(claims.par_iter().filter_map(|id| self.impossible_conditions(*id)));
        survey
    }

    fn judge(&self, assumptions: &[EntryId], conditions: &[Term]) -> Judgement {
        if self.cancelled() {
            return Judgement::Undecided;
        }
        let formulas = self.formulas(assumptions);
        match self.cache.consistency(&formulas, conditions) {
            Consistency::Satisfiable => Judgement::Satisfiable,
            Consistency::Undecided => Judgement::Undecided,
            Consistency::Contradictory(proof) => {
                let absurd = Formula::new(conditions.to_vec(), Term::falsehood());
                let accepted = Proved::new(&proof, &absurd, &formulas, &[]).is_ok();
                let culprits = used(&proof, &self.assumed(assumptions)).filter(|_| accepted);
                culprits.map_or(Judgement::Undecided, Judgement::Contradictory)
            }
        }
    }

    /// Of several contradictions, finds the one that is complete first: each proof cuts the list at its last premise.
    fn judge_earliest(&self, assumptions: &[EntryId]) -> Judgement {
        let mut judgement = self.judge(assumptions, &[]);
        while let Judgement::Contradictory(culprits) = &judgement
            && let Some(last) = culprits.last()
            && let before @ [_, ..] = &assumptions[..assumptions.partition_point(|id| id < last)]
            && let earlier @ Judgement::Contradictory(_) = self.judge(before, &[])
        {
            judgement = earlier;
        }
        judgement
    }

    fn contradiction(&self, last: EntryId, others: &[EntryId]) -> Diagnostic {
        let message = match others {
            [] => "this assumption is a contradiction: nothing can meet it",
            _ => "this assumption contradicts earlier ones",
        };
        let formula = &self.stated(last).formula;
        let help = match formula.variables.first() {
            Some(variable) if others.is_empty() => format!(
                "an assumption speaks of every value of `{variable}`; to restrict it, write `if … then` in the claim"
            ),
            _ => "anything follows from a contradiction, so no later step in this block counts as proved".into(),
        };
        self.with_culprits(Diagnostic::error(self.theory.entries[last].span, message).with_help(help), others)
    }

    fn undecided(&self, last: EntryId) -> Diagnostic {
        let message = "found neither an example that meets all assumptions up to here, nor a contradiction among them";
        Diagnostic::new(Severity::Note, self.theory.entries[last].span, message)
    }

    fn impossible_conditions(&self, id: EntryId) -> Option<Diagnostic> {
        let (step, assumptions) = (self.step(id), &self.scopes.of(id).assumptions);
        let Judgement::Contradictory(culprits) = self.judge(assumptions, &step.formula.conditions) else { return None };
        let inherited = &step.formula.conditions[..step.inherited_conditions];
        if !inherited.is_empty() && matches!(self.judge(assumptions, inherited), Judgement::Contradictory(_)) {
            return None;
        }
        let conditions: Vec<String> = step.formula.conditions.iter().map(Term::to_string).collect();
        let message = format!("the conditions `{}` are impossible, so this claim says nothing", conditions.join(", "));
        Some(self.with_culprits(Diagnostic::new(Severity::Warning, self.theory.entries[id].span, message), &culprits))
    }

    fn with_culprits(&self, diagnostic: Diagnostic, culprits: &[EntryId]) -> Diagnostic {
        culprits.iter().fold(diagnostic, |diagnostic, id| {
            diagnostic.with_related(self.theory.entries[*id].span, format!("assumes {}", self.stated(*id).formula))
        })
    }
}
