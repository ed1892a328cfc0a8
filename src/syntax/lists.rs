//! Lists with dots, and the other ways to name a range of whole numbers.

use super::{Bracket, Chain, Factor, Link, Sign, Sum};
use crate::term::Relation;

/// Whether `next` is written as one more than `value`.
fn follows(value: &Sum, next: &Sum) -> bool {
    match (value.whole_number(), &next.terms[..]) {
        (Some(value), _) => next.whole_number().and_then(|next| next.checked_sub(value)) == Some(1),
        (None, [_, .., last]) => !last.negative && matches!(&last.factors[..], [one] if one.is_number("1")),
        _ => false,
    }
}

/// The least and the greatest member of `first, …, last`, of `first, first + 1, …`, or of `first, …, 1`.
pub fn ends<'a>(first: &'a Sum, rest: &'a [Chain]) -> Option<(&'a Sum, Option<&'a Sum>)> {
    let values: Vec<&Sum> = [Some(first)].into_iter().chain(rest.iter().map(Chain::term)).collect::<Option<_>>()?;
    let dots = values.iter().position(|value| value.is_dots())?;
    if !values[..dots].array_windows().all(|[value, next]| follows(value, next)) {
        return None;
    }
    let last = values[dots + 1..].last().copied();
    let counts_down = |last: &&Sum| {
        last.whole_number().is_some_and(|last| first.whole_number().map_or(last <= 1, |first| first > last))
    };
    Some(last.filter(counts_down).map_or((first, last), |last| (last, Some(first))))
}

/// The least and the greatest member of `[n]` or `{a, …, b}`.
pub fn members(set: &Factor) -> Option<(Sum, Sum)> {
    match set.inside(&[Bracket::Curly, Bracket::Brace, Bracket::Square])? {
        [count] if set.group()?.bracket == Bracket::Square => {
            Some((Factor::number("1", count.span()).into(), count.term()?.clone()))
        }
        items => {
            let (least, greatest) = ends(items[0].term()?, &items[1..])?;
            Some((least.clone(), greatest?.clone()))
        }
    }
}

impl Link {
    /// Whether, after a draw, it leaves out no member: `>= 1`, `<= n`, `in [n]` or `\sim D`.
    pub fn keeps_all_members(&self) -> bool {
        let is_first = |end: &Sum| matches!(end.whole_number(), Some(0 | 1));
        let is_last = |end: &Sum| matches!(&end.terms[0].factors[..], [count] if count.bare_name().is_some());
        match self.sign {
            Sign::DrawnFrom => true,
            Sign::Compare(Relation::GreaterEqual) => is_first(&self.right),
            Sign::Compare(Relation::LessEqual | Relation::Less) => is_last(&self.right),
            Sign::In => self.right.factor().is_some_and(|set| {
                matches!(set.bare_name(), Some("I" | "\\mathcal{I}"))
                    || members(set).is_some_and(|(least, greatest)| is_first(&least) && is_last(&greatest))
            }),
            _ => false,
        }
    }
}
