//! Advice on steps that are true: assumptions that go unused, reasons that are not the real ones, slack in a constant.

use rayon::prelude::*;

use super::context::{Context, Fact, Offer, used};
use super::explain::is_about_parameters;
use super::repair::{Facts, sharper};
use super::{Cache, Checked, CheckedStep, Request, guarded};
use crate::elaborate::{EntryId, Hint, Item};
use crate::kernel::consequences;
use crate::search::Effort;
use crate::source::{Diagnostic, Severity};
use crate::term::{Class, Formula, Op, Relation, Role, Set, Sort, Symbol, Term};

/// Notes on all proved steps, in source order.
pub fn of_file(checked: &Checked) -> Vec<Diagnostic> {
    let cache = Cache::default();
    let adviser = Adviser::new(checked, &cache);
    let idle = adviser.idle_assumptions();
    let notes = |step| {
        let notes = [adviser.unused(step, &idle), adviser.conditions(step), adviser.constant(step)];
        notes.into_iter().flatten().chain(adviser.reasons(step)).collect::<Vec<_>>()
    };
    let proved = checked.steps.par_iter().with_max_len(1).filter(|step| step.verdict.is_proved());
    let mut notes: Vec<Diagnostic> = proved.flat_map_iter(|step| guarded(|| notes(step)).unwrap_or_default()).collect();
    let note = |id: &EntryId| adviser.note(*id, format!("no step uses `{}`", adviser.context.stated(*id).formula));
    notes.extend(idle.iter().map(note));
    notes.sort_by_key(|note| note.span);
    notes
}

/// The notes on one proved step that are quick to find: all but those on its constants.
pub fn of_step(checked: &Checked, step: &CheckedStep) -> Vec<Diagnostic> {
    let cache = Cache::default();
    let adviser = Adviser::new(checked, &cache);
    [adviser.unused(step, &[]), adviser.conditions(step)].into_iter().flatten().chain(adviser.reasons(step)).collect()
}

struct Adviser<'a> {
    checked: &'a Checked,
    context: Context<'a>,
    facts: Facts,
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| format!("`{}`", item.to_string())).collect();
    items.dedup();
    items.join(" and ")
}

impl<'a> Adviser<'a> {
    fn new(checked: &'a Checked, cache: &'a Cache) -> Adviser<'a> {
        Adviser { checked, context: Context::new(&checked.theory, &Request::new(cache)), facts: Facts::of(checked) }
    }

    fn note(&self, id: EntryId, message: String) -> Diagnostic {
        Diagnostic::new(Severity::Note, self.checked.theory.entries[id].span, message)
    }

    /// The steps of the statement that starts at this one; none if it starts earlier.
    fn links(&self, claim: EntryId) -> impl Iterator<Item = EntryId> {
        let entries = &self.checked.theory.entries;
        (claim..entries.len())
            .take_while(move |id| matches!(&entries[*id].item, Item::Step(step) if step.claim == claim))
    }

    /// The assumptions that no step uses, although every step that sees them is proved.
    fn idle_assumptions(&self) -> Vec<EntryId> {
        let (mut seen, mut needed) = (std::collections::BTreeSet::new(), Set::default());
        for (id, _) in self.checked.theory.steps() {
            let assumed = self.context.scopes.of(id).assumptions.iter().copied();
            let is_needed = |other: &EntryId| {
                self.facts
                    .proved(id)
                    .is_none_or(|proved| proved.assumptions().contains(&self.context.stated(*other).closed))
            };
            needed.extend(assumed.clone().filter(is_needed));
            seen.extend(assumed);
        }
        seen.into_iter().filter(|id| !needed.contains(id) && self.is_substantial(*id)).collect()
    }

    /// That a function is differentiable is needed to write its gradient, even where no proof cites it.
    fn is_substantial(&self, assumption: EntryId) -> bool {
        *self.context.stated(assumption).formula.fact.op() != Op::Is(Class::Differentiable)
    }

    /// A lemma is expected to use only part of what is assumed, so this is said of theorems alone.
    fn unused(&self, step: &CheckedStep, idle: &[EntryId]) -> Option<Diagnostic> {
        let theory = &self.checked.theory;
        theory.sources.text(theory.entries[step.id].statement).trim_start().starts_with("theorem").then_some(())?;
        let (mut used, mut names) = (Set::<Term>::default(), Set::<Symbol>::default());
        for link in self.links(step.id) {
            used.extend(self.facts.proved(link)?.assumptions());
            names.extend(self.context.stated(link).closed.symbols());
        }
        // An assumption about something that the theorem does not speak of is not expected to matter.
        let is_relevant = |fact: Term| {
            let about = if matches!(fact.op(), Op::Is(_)) { fact.args()[0] } else { fact };
            let mut own = about.symbols().iter().filter(|name| name.role() != Role::Variable);
            let is_number = |name: &Symbol| matches!(name.sort(), Sort::Real | Sort::Natural);
            own.all(|name| names.contains(name) || is_number(name) && !is_about_parameters(about))
        };
        let is_unused = |id: &EntryId| {
            let Fact { formula, closed } = &**self.context.stated(*id);
            !used.contains(closed) && !idle.contains(id) && self.is_substantial(*id) && is_relevant(formula.fact)
        };
        let unused: Vec<EntryId> =
            self.context.scopes.of(step.id).assumptions.iter().copied().filter(is_unused).collect();
        let note =
            self.note(step.id, format!("this theorem is proved without {}", listed(self.context.formulas(&unused))));
        let note = unused.iter().fold(note, |note, id| note.with_related(theory.entries[*id].span, "not used"));
        (!unused.is_empty() && !names.is_empty()).then_some(note)
    }

    fn conditions(&self, step: &CheckedStep) -> Option<Diagnostic> {
        let stated = self.context.step(step.id);
        let mut unused = stated.formula.conditions[stated.inherited_conditions..].to_vec();
        for link in self.links(step.id) {
            let used = self.facts.proved(link)?.proof().statement().conditions;
            unused.retain(|condition| !used.contains(condition));
        }
        let note = || self.note(step.id, format!("this claim is proved without its condition {}", listed(&unused)));
        (stated.claim == step.id && !unused.is_empty()).then(note)
    }

    fn names(&self, hint: &Hint, id: EntryId) -> bool {
        match hint {
            Hint::Entries(ids) => ids.contains(&id),
            Hint::Class(class) => {
                let fact = self.context.stated(id).formula.fact;
                [fact].iter().chain(&consequences(fact)).any(|fact| *fact.op() == Op::Is(*class))
            }
            Hint::Induction => false,
        }
    }

    /// The offer without these entries. A class among them still gives its constant a sign, and its function a gradient.
    fn without(&self, offer: Offer, gone: &[EntryId]) -> Offer {
        let is_routine = |fact: &Term| is_about_parameters(*fact) || *fact.op() == Op::Is(Class::Differentiable);
        let mut rest = Offer::new();
        for (id, fact) in offer {
            if gone.contains(&id) {
                let left = consequences(fact.formula.fact).into_iter().filter(is_routine);
                rest.extend(left.map(|left| (id, Fact::new(Formula::new(fact.formula.conditions.clone(), left)))));
            } else {
                rest.push((id, fact));
            }
        }
        rest
    }

    /// A reason is called wrong only if the step is not proved from it once the real ones are taken away.
    fn reasons(&self, step: &CheckedStep) -> Vec<Diagnostic> {
        let (theory, hints) = (&self.checked.theory, &self.context.step(step.id).hints);
        let Some(proved) = self.facts.proved(step.id) else { return Vec::new() };
        let offer = self.facts.offer(&self.context, step.id);
        let behind =
            offer.iter().filter(|(id, fact)| step.uses.contains(id) || proved.assumptions().contains(&fact.closed));
        let behind: Vec<EntryId> = behind.map(|(id, _)| *id).collect();
        let is_idle = |hint: &Hint| *hint != Hint::Induction && !behind.iter().any(|id| self.names(hint, *id));
        let idle: Vec<_> = hints.iter().filter(|(hint, _)| is_idle(hint)).collect();
        let is_unnamed = |id: &EntryId| {
            let fact = self.context.stated(*id).formula.fact;
            let is_routine = is_about_parameters(fact) || *fact.op() == Op::Relation(Relation::Equal);
            !is_routine && !hints.iter().any(|(hint, _)| self.names(hint, *id))
        };
        let real: Vec<EntryId> = step.uses.iter().copied().filter(is_unnamed).collect();
        if idle.is_empty() {
            return Vec::new();
        }
        let rest = self.without(offer, &real);
        let other_proof = (!real.is_empty()).then(|| self.context.prove(step.id, &rest, Effort::Quick).ok());
        let reason = |id: &EntryId| {
            theory.entries[*id].name.clone().unwrap_or_else(|| self.context.stated(*id).formula.to_string())
        };
        let note = |(hint, span): &(Hint, _)| {
            let name = theory.sources.text(*span);
            let message = match &other_proof {
                Some(None) => format!("this step follows from {}, not from `{name}`", listed(real.iter().map(reason))),
                Some(Some(proof)) if used(proof, &rest)?.iter().any(|id| self.names(hint, *id)) => return None,
                _ => format!("this step is proved without `{name}`"),
            };
            Some(Diagnostic::new(Severity::Note, *span, message))
        };
        idle.into_iter().filter_map(note).collect()
    }

    /// The links of a chain give away slack on purpose, so only claims of one step are looked at.
    fn constant(&self, step: &CheckedStep) -> Option<Diagnostic> {
        let stated = self.context.step(step.id);
        (!stated.is_have && step.filled.is_none() && self.links(stated.claim).count() == 1).then_some(())?;
        let better = sharper(&self.context, &self.facts, step.id)?;
        Some(
            self.note(step.id, "a constant here can be improved".into())
                .with_help(format!("this is proved too: {better}")),
        )
    }
}
