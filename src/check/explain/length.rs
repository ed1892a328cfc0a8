//! Terms that are too long to show. An iterate that is unrolled doubles in length with each step.

use super::derivations;
use crate::kernel::{Rule, Sign, Theorem};
use crate::term::Term;

const LONGEST_TERM: usize = 2000;

pub(super) fn is_too_long(term: Term) -> bool {
    term.occurrences().nth(LONGEST_TERM).is_some()
}

fn has_long_part(sign: &Sign) -> bool {
    match sign {
        Sign::Fact(_) => false,
        Sign::Term(term) => is_too_long(*term),
        Sign::Sum(parts) | Sign::Product(parts) => parts.iter().any(has_long_part),
        Sign::Square(inner) | Sign::Inverse(inner) => has_long_part(inner),
        Sign::Strict(both) => both.iter().any(has_long_part),
        Sign::Dominates(both, small) => is_too_long(*small) || both.iter().any(has_long_part),
        Sign::Bernstein(ends, parts) => ends.iter().chain(parts).any(has_long_part),
    }
}

pub(super) fn has_long_terms(theorem: &Theorem) -> bool {
    derivations(theorem).any(|next| {
        is_too_long(next.conclusion())
            || matches!(next.derivation().0, Rule::Combine { sign, .. } if has_long_part(sign))
    })
}
