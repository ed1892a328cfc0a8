//! Statements printed back as they were understood, so that an author can check the reading.

use crate::elaborate::{Entry, EntryId, Item, Step, Theory};
use crate::term::{Op, Role, Sort, Style, Symbol, Term};

/// The word that would start this entry in a proof file.
pub fn keyword(item: &Item) -> &'static str {
    match item {
        Item::Declaration(symbol) => match (symbol.sort(), symbol.role()) {
            (Sort::Natural, Role::Variable) => "index",
            (Sort::Natural, _) => "nat",
            (Sort::Vector, Role::Drawn) => "random vector",
            (Sort::Vector, _) => "vector",
            (Sort::Draw(_), _) => "random",
            (Sort::Function, _) => "function",
            (Sort::Operator, _) => "operator",
            (Sort::Set, _) => "set",
            (Sort::Real | Sort::Fact, _) => "real",
        },
        Item::Definition(_) => "define",
        Item::Assumption(_) => "assume",
        Item::Step(step) if step.is_have => "have",
        Item::Step(_) => "lemma",
        Item::Unchecked { .. } => "# not understood:",
    }
}

/// A declared name with its subscripts, under the author's letters where those are plain ones.
fn declared(symbol: Symbol, written: &str) -> Term {
    let indexes = written.rsplit_once('_').map_or("", |(_, indexes)| indexes.trim_matches(['{', '}']));
    let mut letters: Vec<&str> = indexes.split(',').map(str::trim).collect();
    let count = symbol.subscripts().len();
    if letters.len() != count || !letters.iter().all(|name| name.len() == 1 && name.chars().all(char::is_alphabetic)) {
        letters = ["k", "s", "r"].into_iter().cycle().take(count).collect();
        letters.reverse();
    }
    let subscript = |(sort, letter): (&Sort, &str)| {
        let name = if let Sort::Draw(population) = sort { population.name() } else { letter };
        Term::from(Symbol::new(name, 0, *sort, Role::Variable, &[]))
    };
    Term::new(Op::Symbol(symbol), &symbol.subscripts().iter().zip(letters).map(subscript).collect::<Vec<_>>())
}

/// What follows the keyword and the name.
pub fn body(theory: &Theory, id: EntryId, style: Style) -> String {
    let entry = &theory.entries[id];
    match &entry.item {
        Item::Declaration(symbol) => declared(*symbol, theory.sources.text(entry.span)).show(style),
        Item::Definition(definition) => definition.show(style),
        Item::Assumption(assumption) => assumption.formula.show(style),
        Item::Step(step) => step.formula.show(style),
        Item::Unchecked { reason } => reason.clone(),
    }
}

/// A step without its conditions. A link that continues a chain starts at its relation.
pub fn link(step: &Step, style: Style) -> String {
    match step.formula.fact.view() {
        (Op::Relation(relation), [_, right]) if step.continues_chain => {
            format!("{} {}", relation.show(style), right.show(style))
        }
        _ => step.formula.fact.show(style),
    }
}

/// One entry as a statement of a proof file.
pub fn statement(theory: &Theory, id: EntryId, style: Style) -> String {
    let entry = &theory.entries[id];
    let name = match (&entry.name, &entry.item) {
        (Some(name), Item::Assumption(_) | Item::Step(_)) => format!(" {name}:"),
        (None, Item::Step(step)) if !step.is_have => ":".into(),
        _ => String::new(),
    };
    format!("{}{name} {}", keyword(&entry.item), body(theory, id, style))
}

/// The entries whose sign or name is on a line; failing that, those of the statement that covers the line.
pub fn entries_at(theory: &Theory, line: usize) -> Vec<EntryId> {
    let line_of = |file: usize, offset| theory.sources.files[file].position(offset).line;
    let matching = |is_there: &dyn Fn(&Entry) -> bool| -> Vec<EntryId> {
        (0..theory.entries.len()).filter(|id| is_there(&theory.entries[*id])).collect()
    };
    let exact = matching(&|entry| line_of(entry.span.file, entry.span.start) == line);
    if !exact.is_empty() {
        return exact;
    }
    matching(&|entry| {
        let span = entry.statement;
        (line_of(span.file, span.start)..=line_of(span.file, span.end)).contains(&line)
    })
}

/// Each entry after its place, in source order.
pub fn listing(theory: &Theory, ids: &[EntryId], style: Style) -> String {
    let mut ids = ids.to_vec();
    ids.sort_by_key(|id| theory.entries[*id].span);
    let line = |id: &EntryId| {
        format!("{}: {}\n", theory.sources.place(theory.entries[*id].span), statement(theory, *id, style))
    };
    ids.iter().map(line).collect()
}
