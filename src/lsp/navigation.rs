//! Going to a definition, completing a name, and the outline. None of them waits for a verdict.

use serde_json::{Value, json};

use super::document::Revision;
use super::places::touches;
use crate::elaborate::{EntryId, Item, Name, Theory};
use crate::report::understood;
use crate::term::{Class, Set, Style};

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
fn label(theory: &Theory, id: EntryId) -> Option<String> {
    let entry = &theory.entries[id];
    match &entry.item {
        Item::Declaration(_) => Some(understood::body(theory, id, Style::Ascii)),
        Item::Definition(definition) => Some(definition.name().to_owned()),
        _ => entry.name.clone(),
    }
}

/// The name that is used or declared at an offset.
pub fn name_at(theory: &Theory, offset: usize) -> Option<&Name> {
    let used = theory.uses.iter().map(|(span, name)| (*span, &theory.names[*name]));
    let places = used.chain(theory.names.iter().map(|name| (name.declaration, name)));
    // A subscript lies within the use of its sequence, and one name may end where the next starts.
    let closest = places
        .filter(|(span, _)| touches(*span, offset))
        .min_by_key(|(span, _)| (span.end == offset, span.end - span.start));
    closest.map(|(_, name)| name)
}

pub fn definition(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, offset) = revision.locate(&params["position"])?;
    Some(revision.location(name_at(revision.theory(), offset)?.declaration))
}

pub fn completions(revision: &Revision, params: &Value) -> Option<Value> {
    let (text, offset) = revision.locate(&params["position"])?;
    let theory = revision.theory();
    let line = text[..offset].rsplit(['\n', '\r']).next().unwrap_or_default();
    let is_hint = line.split_inclusive(' ').any(|word| word == "by ");
    let facts: Set<&str> = theory.entries.iter().filter_map(|entry| entry.name.as_deref()).collect();
    let mut seen = Set::default();
    let names = theory.names.iter().rev().filter(|name| touches(name.scope, offset) && seen.insert(&name.text));
    let names = names.filter(|name| facts.contains(name.text.as_str()) == is_hint).map(|name| {
        let kind = if is_hint { kind::COMPLETE_REFERENCE } else { kind::COMPLETE_VARIABLE };
        json!({"label": name.text, "kind": kind, "detail": name.description})
    });
    let classes = Class::ALL.map(|class| json!({"label": class.name(), "kind": kind::COMPLETE_CLASS}));
    let keywords = KEYWORDS.split(' ').filter(|word| (*word == "induction") == is_hint);
    let keywords = keywords.map(|word| json!({"label": word, "kind": kind::COMPLETE_KEYWORD}));
    Some(names.chain(classes).chain(keywords).collect())
}

pub fn outline(revision: &Revision, _: &Value) -> Option<Value> {
    let theory = revision.theory();
    let (mut symbols, mut proof): (Vec<Value>, Vec<Value>) = (Vec::new(), Vec::new());
    let mut named_statement = None;
    let mut proof_end = 0;
    for (id, entry) in
        theory.entries.iter().enumerate().filter(|(_, entry)| entry.statement.file == 0 && entry.span.file == 0)
    {
        let (kind, name) = match &entry.item {
            Item::Declaration(_) => (kind::VARIABLE, label(theory, id)),
            Item::Definition(_) => (kind::CONSTANT, label(theory, id)),
            Item::Assumption(_) if named_statement.replace(entry.statement) != Some(entry.statement) => {
                (kind::PROPERTY, label(theory, id))
            }
            Item::Step(step) if step.claim == id => {
                (kind::FUNCTION, label(theory, id).or_else(|| Some(step.formula.fact.to_string())))
            }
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
