//! The statements of a file, typeset as they were understood.

use maud::{Html, html};

use super::math::typeset;
use super::step;
use crate::check::repair::Repair;
use crate::check::{Checked, CheckedStep};
use crate::elaborate::{EntryId, Item, Theory};
use crate::report::findings::Finding;
use crate::report::{understood, wording};
use crate::term::{Formula, Map, Style};

pub fn statements(checked: &Checked, findings: &[Finding], repairs: &[Repair]) -> Html {
    let theory = &checked.theory;
    let verdicts: Map<EntryId, &CheckedStep> = checked.steps.iter().map(|step| (step.id, step)).collect();
    let findings: Map<EntryId, &Finding> = findings.iter().filter_map(|found| Some((found.step?, found))).collect();
    let order = reading_order(theory);
    let mut in_force: Vec<EntryId> = Vec::new();
    let statement = |ids: &[EntryId]| {
        let ended: Vec<EntryId> = in_force.extract_if(.., |id| theory.entries[*id].visible_until <= ids[0]).collect();
        in_force.extend(ids.iter().filter(|id| matches!(theory.entries[**id].item, Item::Assumption(_))));
        html! {
            @if !ended.is_empty() {
                p.ending { "What was assumed at " (wording::lines(theory, &ended, theory.entries[ids[0]].span)) " ends here." }
            }
            @if verdicts.contains_key(&ids[0]) {
                (claim(theory, ids, |id| step::row(checked, verdicts[&id], findings.get(&id).copied(), repairs)))
            } @else {
                (premise(theory, ids))
            }
        }
    };
    let same_statement = |before: &EntryId, after: &EntryId| {
        theory.entries[*before].statement == theory.entries[*after].statement
            && verdicts.contains_key(before) == verdicts.contains_key(after)
    };
    html! { @for statement in order.chunk_by(same_statement).map(statement) { (statement) } }
}

/// The order of checking, except that a theorem stands before its proof.
fn reading_order(theory: &Theory) -> Vec<EntryId> {
    let mut order: Vec<EntryId> = Vec::new();
    for (id, entry) in theory.entries.iter().enumerate() {
        let is_in_proof = |other: &&EntryId| {
            let other = theory.entries[**other].statement;
            let is_later = other.file == entry.statement.file && other.start > entry.statement.start;
            is_later && matches!(entry.item, Item::Step(_))
        };
        let proof = order.iter().rev().take_while(is_in_proof).count();
        order.insert(order.len() - proof, id);
    }
    order
}

fn premise(theory: &Theory, ids: &[EntryId]) -> Html {
    let first = &theory.entries[ids[0]];
    let declares = matches!(first.item, Item::Declaration(_));
    html! {
        div.premise {
            span.line { (theory.sources.position(first.span).line) }
            span.keyword { (understood::keyword(&first.item)) }
            span.content {
                @for (at, id) in ids.iter().enumerate() {
                    @if at > 0 { ",\u{2002}" }
                    span id={ "entry-" (id) } { (typeset(&understood::body(theory, *id, Style::Latex))) }
                }
                @if let Some(name) = first.name.as_ref().filter(|_| !declares) { span.name { "(" (name) ")" } }
            }
        }
    }
}

fn claim(theory: &Theory, ids: &[EntryId], row: impl Fn(EntryId) -> Html) -> Html {
    let first = &theory.entries[ids[0]];
    let step = if let Item::Step(step) = &first.item { Some(step) } else { None };
    let is_have = step.is_some_and(|step| step.is_have);
    let keyword = ["lemma", "theorem"].into_iter().find(|word| theory.sources.text(first.statement).starts_with(word));
    let preamble = step.map(|step| {
        let own = Formula::new(step.formula.conditions[step.inherited_conditions..].to_vec(), step.formula.fact);
        let (whole, fact) = (own.show(Style::Latex), step.formula.fact.show(Style::Latex));
        whole.strip_suffix(&fact).unwrap_or_default().to_owned()
    });
    let preamble = preamble.filter(|preamble| !preamble.is_empty());
    html! {
        section.claim.have[is_have] {
            @if keyword.is_some() || first.name.is_some() || preamble.is_some() {
                h3 {
                    @if let Some(keyword) = keyword { span.kind { (keyword) } " " }
                    @if let Some(name) = &first.name { span.name { "(" (name) ")" } " " }
                    @if let Some(preamble) = preamble { span.preamble { (typeset(&preamble)) } }
                }
            }
            @for id in ids { (row(*id)) }
        }
    }
}
