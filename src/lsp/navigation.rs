//! Going to a definition, completing a name, and the outline. None of them waits for a verdict.

use serde_json::{Value, json};

use super::document::Revision;
use super::places::touches;
use crate::elaborate::{Entry, EntryId, Hint, Item, Theory};
use crate::report::understood;
use crate::term::{Class, Op, Style, Term};

const KEYWORDS: &str = "real nat index vector function operator set random define assume lemma theorem proof have qed \
    section end if then by induction minimizes grad subgrad prox proj sqrt abs exp log min max sum prod";

/// The protocol's numbers for kinds of completion, and of symbol.
mod kind {
    pub const COMPLETE_VARIABLE: u8 = 6;
    pub const COMPLETE_CLASS: u8 = 7;
    pub const COMPLETE_KEYWORD: u8 = 14;
    pub const COMPLETE_REFERENCE: u8 = 18;
    pub const PROPERTY: u8 = 7;
    pub const FUNCTION: u8 = 12;
    pub const VARIABLE: u8 = 13;
    pub const CONSTANT: u8 = 14;
}

/// The name that an entry introduces, as a user would type it.
fn label(entry: &Entry) -> Option<String> {
    match &entry.item {
        Item::Declaration(symbol) => Some(understood::declared(*symbol).to_string()),
        Item::Definition(definition) => Some(definition.name().to_owned()),
        _ => entry.name.clone(),
    }
}

/// The entries in scope at an offset, which may be in a statement that is only half typed.
fn in_scope(theory: &Theory, offset: usize) -> Vec<EntryId> {
    let is_before = |entry: &Entry| entry.span.file == 0 && entry.statement.start <= offset;
    let nearest = (0..theory.entries.len()).filter(|id| is_before(&theory.entries[*id]));
    let Some(nearest) = nearest.max_by_key(|id| theory.entries[*id].statement.start) else { return Vec::new() };
    theory.visible(nearest).map(|(id, _)| id).chain([nearest]).collect()
}

/// What the name at an offset refers to.
pub fn meant_at(revision: &Revision, offset: usize) -> Option<EntryId> {
    let theory = revision.theory();
    let hints = theory.steps().flat_map(|(_, step)| &step.hints);
    if let Some((hint, _)) = hints.into_iter().find(|(_, span)| touches(*span, offset)) {
        return if let Hint::Entries(ids) = hint { ids.first().copied() } else { None };
    }
    let here = theory.entries.iter().filter(|entry| touches(entry.statement, offset));
    let mentioned: Vec<&Op> = here.flat_map(|entry| terms(&entry.item)).flat_map(Term::subterms).map(Term::op).collect();
    let written = super::spelling::name_at(&theory.sources.files.first()?.text, offset)?;
    in_scope(theory, offset).into_iter().rfind(|id| match theory.entries[*id].item {
        Item::Declaration(symbol) => written.is(symbol.name(), !symbol.subscripts().is_empty()) && mentioned.contains(&&Op::Symbol(symbol)),
        Item::Definition(definition) => written.is(definition.name(), definition.subscripts() > 0),
        _ => false,
    })
}

fn terms(item: &Item) -> Vec<Term> {
    match item {
        Item::Definition(definition) => vec![definition.body()],
        Item::Assumption(assumption) => vec![assumption.formula.fact.given(&assumption.formula.conditions)],
        Item::Step(step) => vec![step.formula.fact.given(&step.formula.conditions)],
        Item::Declaration(_) | Item::Unchecked { .. } => Vec::new(),
    }
}

pub fn definition(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, offset) = revision.locate(&params["position"])?;
    let entry = &revision.theory().entries[meant_at(revision, offset)?];
    let is_name = matches!(entry.item, Item::Declaration(_) | Item::Definition(_));
    Some(revision.location(if is_name { entry.span } else { entry.statement }))
}

pub fn completions(revision: &Revision, params: &Value) -> Option<Value> {
    let (text, offset) = revision.locate(&params["position"])?;
    let theory = revision.theory();
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    let is_hint = line.split_inclusive(' ').any(|word| word == "by ");
    let mut seen = crate::term::Set::default();
    let named = in_scope(theory, offset).into_iter().rev().filter_map(|id| {
        let entry = &theory.entries[id];
        let is_fact = matches!(entry.item, Item::Assumption(_) | Item::Step(_));
        let label = label(entry).filter(|label| is_fact == is_hint && seen.insert(label.clone()))?;
        let kind = if is_fact { kind::COMPLETE_REFERENCE } else { kind::COMPLETE_VARIABLE };
        Some(json!({"label": label, "kind": kind, "detail": understood::statement(theory, id, Style::Ascii)}))
    });
    let classes = Class::ALL.map(|class| json!({"label": class.name(), "kind": kind::COMPLETE_CLASS}));
    let keywords = KEYWORDS.split(' ').filter(|word| (*word == "induction") == is_hint);
    let keywords = keywords.map(|word| json!({"label": word, "kind": kind::COMPLETE_KEYWORD}));
    Some(named.chain(classes).chain(keywords).collect())
}

pub fn outline(revision: &Revision, _: &Value) -> Option<Value> {
    let theory = revision.theory();
    let (mut symbols, mut proof): (Vec<Value>, Vec<Value>) = (Vec::new(), Vec::new());
    let mut named_statement = None;
    let mut proof_end = 0;
    for (id, entry) in theory.entries.iter().enumerate().filter(|(_, entry)| entry.statement.file == 0 && entry.span.file == 0) {
        let (kind, name) = match &entry.item {
            Item::Declaration(_) => (kind::VARIABLE, label(entry)),
            Item::Definition(_) => (kind::CONSTANT, label(entry)),
            Item::Assumption(_) if named_statement.replace(entry.statement) != Some(entry.statement) => (kind::PROPERTY, label(entry)),
            Item::Step(step) if step.claim == id => (kind::FUNCTION, label(entry).or_else(|| Some(step.formula.fact.to_string()))),
            _ => continue,
        };
        let Some(name) = name else { continue };
        let mut whole = if kind == kind::VARIABLE { entry.span } else { entry.statement };
        let is_have = matches!(&entry.item, Item::Step(step) if step.is_have);
        let children = if kind == kind::FUNCTION && !is_have { std::mem::take(&mut proof) } else { Vec::new() };
        whole.start = whole.start.min(entry.span.start);
        whole.end = whole.end.max(entry.span.end).max(if children.is_empty() { 0 } else { proof_end });
        proof_end = whole.end;
        let symbol = json!({
            "name": name,
            "detail": understood::keyword(&entry.item),
            "kind": kind,
            "range": revision.range(whole),
            "selectionRange": revision.range(entry.span),
            "children": children,
        });
        if is_have { proof.push(symbol) } else { symbols.push(symbol) }
    }
    Some([symbols, proof].concat().into())
}
