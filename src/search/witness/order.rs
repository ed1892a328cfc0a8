//! Which names of a fact come later than which.

use super::problem::expanded_subterms;
use crate::kernel::witness::Subject;
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// Orders subscripts roughly by how late they are.
pub fn lateness(name: Term) -> [i64; 3] {
    fn rank(index: Term) -> i64 {
        match index.view() {
            (Op::Number(value), _) => value.to_i64().unwrap_or(0).clamp(0, 1 << 20),
            (Op::Symbol(name), _) if name.role() == Role::Variable => 1 << 30,
            (Op::Add, parts) => parts.iter().map(|part| rank(*part)).sum(),
            (Op::Neg, [inner]) => -rank(*inner),
            _ => 1 << 24,
        }
    }
    let sorts = name.head().map_or(&[][..], Symbol::subscripts);
    let mut indexes =
        name.args().iter().zip(sorts).filter(|(_, sort)| **sort == Sort::Natural).map(|(index, _)| rank(*index));
    [(); 3].map(|()| indexes.next().unwrap_or(0))
}

/// The numbers and vectors that a rule reads.
fn uses(rule: &Formula) -> Vec<Term> {
    let terms = rule.fact.args()[1..].iter().chain(&rule.conditions).flat_map(|side| expanded_subterms(*side));
    let is_value = |name: Symbol| {
        name.role() != Role::Variable && matches!(name.sort(), Sort::Real | Sort::Natural | Sort::Vector)
    };
    terms.filter(|term| term.head().is_some_and(is_value)).collect()
}

/// Those, each with how many steps it is ahead of the rule's subject; `None` if it is far behind.
pub fn leads(rule: &Formula) -> Vec<(Term, Option<i64>)> {
    let own = lateness(rule.fact.args()[0]);
    let lead = |term: Term| {
        let is_timeless = term.head().is_some_and(|name| !name.subscripts().contains(&Sort::Natural));
        match lateness(term).iter().zip(own).map(|(used, own)| used - own).find(|lead| *lead != 0) {
            _ if is_timeless || rule.variables.is_empty() => Some(0),
            Some(lead @ -8..=8) => Some(lead),
            Some(..0) => None,
            _ => Some(0),
        }
    };
    uses(rule).into_iter().map(|term| (term, lead(term))).collect()
}

/// The names that a fact might be solved for: the latest, and then the least deeply nested, first.
pub fn targets(fact: Term) -> Vec<Term> {
    let mut found = expanded_subterms(fact);
    found.retain(|term| Subject::new(*term).is_some_and(|subject| subject.name.sort() != Sort::Natural));
    found.sort_by_key(|term| std::cmp::Reverse((lateness(*term), term.head().map(Symbol::role) == Some(Role::Drawn))));
    found
}
