//! Values for parameters, given on the command line, under which holes are filled.

use super::holes::has_holes;
use crate::algebra::Rat;
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Formula, Sort, Symbol, Term};

/// The number that goes by this name at a step.
pub(super) fn parameter(theory: &Theory, step: EntryId, name: &str) -> Option<Symbol> {
    theory.visible(step).rev().find_map(|(_, entry)| match entry.item {
        Item::Declaration(symbol) if symbol.name() == name && symbol.subscripts().is_empty() => {
            matches!(symbol.sort(), Sort::Real | Sort::Natural).then_some(symbol)
        }
        _ => None,
    })
}

/// Puts each step with a hole under the conditions `name = value`. The other steps stay as general as they are.
pub fn with_settings(mut theory: Theory, settings: &[(String, Rat)]) -> Result<Theory, String> {
    for (at, (name, value)) in settings.iter().enumerate() {
        if settings[..at].iter().any(|(other, _)| other == name) {
            return Err(format!("`{name}` is given a value twice"));
        }
        let open = theory.steps().filter(|(_, step)| has_holes(&step.formula));
        let places: Vec<_> = open.filter_map(|(id, _)| Some((id, parameter(&theory, id, name)?))).collect();
        if places.is_empty() {
            return Err(format!("`{name}` cannot be set: no claim with a hole has a number of that name in scope"));
        }
        for (id, symbol) in places {
            if symbol.sort() == Sort::Natural && (value.is_negative() || !value.is_integer()) {
                return Err(format!("`{name}` is a natural number, so it cannot be {value}"));
            }
            if let Item::Step(step) = &mut theory.entries[id].item {
                let conditions = [&step.formula.conditions[..], &[Term::from(symbol).equals(value.clone())]].concat();
                step.formula = Formula::new(conditions, step.formula.fact);
            }
        }
    }
    Ok(theory)
}
