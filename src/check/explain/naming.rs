//! Names for the variables of an argument, which clash neither with each other nor with those of the file.

use super::Line;
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Formula, Role, Sort, Symbol, Term};

/// The new name of each variable that needs one. Those of the goal keep theirs.
pub(super) fn of_variables(theory: &Theory, step: EntryId, goal: &Formula, lines: &[Line]) -> Vec<(Symbol, Term)> {
    let (mut declared, mut taken) = (Vec::<Symbol>::new(), Vec::<&str>::new());
    for (_, entry) in theory.visible(step) {
        match entry.item {
            Item::Declaration(name) if name.role() == Role::Variable => declared.push(name),
            Item::Declaration(name) if name.subscripts().is_empty() => taken.push(name.name()),
            Item::Definition(name) if name.subscripts() == 0 => taken.push(name.name()),
            _ => {}
        }
    }
    let mut variables = goal.variables.clone();
    for name in lines.iter().flat_map(|line| line.supposing.iter().chain([&line.fact])).flat_map(|fact| fact.symbols())
    {
        variables.extend((name.role() == Role::Variable && !variables.contains(name)).then_some(*name));
    }
    let (kept, others): (Vec<Symbol>, Vec<Symbol>) =
        variables.into_iter().partition(|name| goal.variables.contains(name) || declared.contains(name));
    taken.extend(kept.iter().map(|name| name.name()));
    let rename = |variable: Symbol| {
        let sort = variable.sort();
        let usual = match sort {
            Sort::Natural => vec!["j", "n", "p", "q"],
            Sort::Vector => vec!["u", "v", "w", "z", "y"],
            Sort::Draw(population) => vec![population.name()],
            _ => vec!["t", "s", "a", "b"],
        };
        // A plain draw that is never free beside another can share its letter.
        let is_alone = |line: &Line| {
            let mut names = line.fact.symbols().iter();
            !line.fact.mentions(variable)
                || !names.any(|name| name.is_variable() && name.sort() == sort && *name != variable)
        };
        let may_share = matches!(sort, Sort::Draw(_)) && lines.iter().all(is_alone);
        let is_free = |name: &str| {
            let is_other_sort = declared.iter().any(|other| other.name() == name && other.sort() != sort);
            may_share || !taken.contains(&name) && !is_other_sort
        };
        let mut names = (0..).flat_map(|primes| usual.iter().map(move |name| format!("{name}{}", "'".repeat(primes))));
        let name = names.find(|name| is_free(name)).unwrap_or_default();
        let named = declared.iter().copied().find(|other| other.name() == name && other.sort() == sort);
        let named = named.unwrap_or_else(|| Symbol::new(&name, 0, sort, Role::Variable, &[]));
        taken.push(named.name());
        (variable, named.into())
    };
    others.into_iter().map(rename).collect()
}
