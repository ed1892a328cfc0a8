//! Advice on steps that are true: assumptions that go unused, reasons that are not the real ones, slack in a constant.

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::context::Context;
use super::explain::is_about_parameters;
use super::repair::{Facts, sharper};
use super::{Cache, Checked, CheckedStep, Request, Verdict, guarded};
use crate::elaborate::{EntryId, Hint};
use crate::search::Effort;
use crate::source::{Diagnostic, Severity};
use crate::term::{Class, Op, Relation, Role, Set, Term};

/// Notes on all proved steps, in source order.
pub fn of_file(checked: &Checked) -> Vec<Diagnostic> {
    let (cache, cancel) = (&Cache::default(), &AtomicBool::new(false));
    let context =
        Context::new(&checked.theory, &Request { runs: None, cache, cancel, hasty: false, progress: &|_| () });
    let adviser = Adviser { checked, facts: Facts::of(checked), context };
    let proved = checked.steps.par_iter().filter(|step| step.verdict.is_proved());
    let notes =
        |step| [adviser.unused(step), adviser.constant(step)].into_iter().flatten().chain(adviser.reasons(step));
    let mut notes: Vec<Diagnostic> =
        proved.flat_map_iter(|step| guarded(|| Vec::from_iter(notes(step))).unwrap_or_default()).collect();
    notes.sort_by_key(|note| note.span);
    notes
}

struct Adviser<'a> {
    checked: &'a Checked,
    context: Context<'a>,
    facts: Facts,
}

impl Adviser<'_> {
    fn links(&self, claim: EntryId) -> impl Iterator<Item = EntryId> {
        self.checked.theory.steps().filter(move |(_, step)| step.claim == claim).map(|(id, _)| id)
    }

    /// A lemma is expected to use only part of what is assumed, so this is said of theorems alone.
    fn unused(&self, step: &CheckedStep) -> Option<Diagnostic> {
        let theory = &self.checked.theory;
        let entry = &theory.entries[step.id];
        let is_theorem = theory.sources.text(entry.statement).trim_start().starts_with("theorem");
        (is_theorem && self.context.step(step.id).claim == step.id).then_some(())?;
        let mut used: Set<Term> = Set::default();
        for link in self.links(step.id) {
            used.extend(self.facts.proved(link)?.assumptions().iter().chain([&self.context.stated(link).closed]));
        }
        let is_relevant = |fact: Term| {
            let mut names = fact.symbols().iter().filter(|name| name.role() != Role::Variable);
            names.any(|name| used.iter().any(|used| used.mentions(*name)))
                && *fact.op() != Op::Is(Class::Differentiable)
        };
        let assumed = self.context.scopes.of(step.id).assumptions.iter().map(|id| (*id, self.context.stated(*id)));
        let unused: Vec<_> =
            assumed.filter(|(_, fact)| !used.contains(&fact.closed) && is_relevant(fact.formula.fact)).collect();
        let list: Vec<String> = unused.iter().map(|(_, fact)| format!("`{}`", fact.formula)).collect();
        let note =
            Diagnostic::new(Severity::Note, entry.span, format!("this theorem is proved without {}", list.join(", ")));
        let note = unused.iter().fold(note, |note, (id, _)| note.with_related(theory.entries[*id].span, "never used"));
        (!unused.is_empty()).then_some(note)
    }

    fn names(&self, hint: &Hint, id: EntryId) -> bool {
        match hint {
            Hint::Entries(ids) => ids.contains(&id),
            Hint::Class(class) => *self.context.stated(id).formula.fact.op() == Op::Is(*class),
            Hint::Induction => false,
        }
    }

    /// A reason is called wrong only if the step is not proved from it once the real ones are taken away.
    fn reasons(&self, step: &CheckedStep) -> Vec<Diagnostic> {
        let (theory, stated) = (&self.checked.theory, self.context.step(step.id));
        let Verdict::Proved(proved) = &step.verdict else { return Vec::new() };
        let offer = self.facts.offer(&self.context, step.id);
        let behind =
            offer.iter().filter(|(id, fact)| step.uses.contains(id) || proved.assumptions().contains(&fact.closed));
        let behind: Vec<EntryId> = behind.map(|(id, _)| *id).collect();
        let is_idle = |hint: &Hint| *hint != Hint::Induction && !behind.iter().any(|id| self.names(hint, *id));
        let idle: Vec<_> = stated.hints.iter().filter(|(hint, _)| is_idle(hint)).collect();
        let is_real_reason = |id: &EntryId| {
            let fact = self.context.stated(*id).formula.fact;
            let is_routine = is_about_parameters(fact) || *fact.op() == Op::Relation(Relation::Equal);
            !is_routine && !stated.hints.iter().any(|(hint, _)| self.names(hint, *id))
        };
        let real: Vec<EntryId> = step.uses.iter().copied().filter(is_real_reason).collect();
        let rest = offer.into_iter().filter(|(id, _)| !real.contains(id)).collect();
        if idle.is_empty() || !real.is_empty() && self.context.prove(step.id, &rest, Effort::Quick).is_ok() {
            return Vec::new();
        }
        let reason = |id: &EntryId| match &theory.entries[*id].name {
            Some(name) => format!("`{name}`"),
            None => format!("`{}`", self.context.stated(*id).formula),
        };
        let mut real: Vec<String> = real.iter().map(reason).collect();
        real.dedup();
        let note = |(_, span): &(Hint, _)| {
            let hint = theory.sources.text(*span);
            let message = match &real[..] {
                [] => format!("this step is proved without `{hint}`"),
                _ => format!("this step follows from {}, not from `{hint}`", real.join(" and ")),
            };
            Diagnostic::new(Severity::Note, *span, message)
        };
        idle.into_iter().map(note).collect()
    }

    /// The links of a chain give away slack on purpose, so only claims of one step are looked at.
    fn constant(&self, step: &CheckedStep) -> Option<Diagnostic> {
        let stated = self.context.step(step.id);
        (!stated.is_have && step.filled.is_none() && self.links(stated.claim).count() == 1).then_some(())?;
        let better = sharper(&self.context, &self.facts, step.id)?;
        let note = Diagnostic::new(
            Severity::Note,
            self.checked.theory.entries[step.id].span,
            "a constant here can be improved",
        );
        Some(note.with_help(format!("this is proved too: {better}")))
    }
}
