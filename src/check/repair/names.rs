//! The names in scope at a step, which a change may bring into it.

use crate::check::scope::step_at;
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Op, Role, Sort, Symbol, Term};

/// The most names of each kind.
const MOST_NAMES: usize = 32;

#[derive(Default)]
pub(super) struct Names {
    pub parameters: Vec<Term>,
    pub vectors: Vec<Term>,
    /// Functions and operators; a family stands with its plain draw.
    pub functions: Vec<Term>,
    /// Abbreviations for numbers without an index.
    pub abbreviations: Vec<Term>,
    /// Declared and defined sequences with one index.
    pub sequences: Vec<Op>,
    pub has_step_draws: bool,
}

impl Names {
    pub fn at(theory: &Theory, id: EntryId) -> Names {
        let (mut names, mut draws) = (Names::default(), Vec::<Symbol>::new());
        for (_, entry) in theory.visible(id) {
            let (op, indexes) = match entry.item {
                Item::Declaration(name) => {
                    names.has_step_draws |= name.role() == Role::Drawn;
                    draws.extend((name.role() == Role::Variable).then_some(name));
                    (Op::Symbol(name), name.subscripts().to_vec())
                }
                Item::Definition(name) => (Op::Call(name), name.parameters().iter().map(|name| name.sort()).collect()),
                _ => continue,
            };
            let term = match indexes[..] {
                [] => Term::new(op, &[]),
                [Sort::Natural] => {
                    names.sequences.push(op);
                    continue;
                }
                [sort @ Sort::Draw(_)] => match draws.iter().find(|draw| draw.sort() == sort) {
                    Some(draw) => Term::new(op, &[Term::from(*draw)]),
                    None => continue,
                },
                _ => continue,
            };
            match (term.checked_sort(), term.head().map(Symbol::sort)) {
                (_, Some(Sort::Real)) if indexes.is_empty() => names.parameters.push(term),
                (Some(Sort::Real), None) => names.abbreviations.push(term),
                (Some(Sort::Vector), _) => names.vectors.push(term),
                (Some(Sort::Function | Sort::Operator), _) => names.functions.push(term),
                _ => {}
            }
        }
        let parts = step_at(theory, id).map_or(Vec::new(), |step| step.formula.fact.subterms());
        let is_used = |op: &Op| parts.iter().any(|part| part.op() == op);
        for terms in [&mut names.parameters, &mut names.vectors, &mut names.functions, &mut names.abbreviations] {
            keep_likeliest(terms, |term| is_used(term.op()));
        }
        keep_likeliest(&mut names.sequences, is_used);
        names
    }
}

/// Of too many names, keeps those that the step has, and then the latest.
fn keep_likeliest<T>(names: &mut Vec<T>, is_used: impl Fn(&T) -> bool) {
    if names.len() > MOST_NAMES {
        names.reverse();
        names.sort_by_cached_key(|name| !is_used(name));
        names.truncate(MOST_NAMES);
    }
}
