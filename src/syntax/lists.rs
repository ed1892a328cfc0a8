//! Lists with dots, and the other ways to name a range of whole numbers.

use super::{Atom, Bracket, Chain, Factor, Group, Link, Sign, Sum};
use crate::term::Relation;

/// The whole number that a term ends with, as `K - 2` does with -2, and whether that is all of it.
fn offset(value: &Sum) -> (i64, bool) {
    let last = &value.terms[value.terms.len() - 1];
    let number = if let [only] = &last.factors[..] { Sum::from(only.clone()).whole_number() } else { None };
    (number.map_or(0, i64::from) * if last.negative { -1 } else { 1 }, number.is_some() && value.terms.len() == 1)
}

/// The least and the greatest member of `first, …, last`, of `first, first + 1, …`, or of `first, …, 1`.
pub fn ends<'a>(first: &'a Sum, rest: &'a [Chain]) -> Option<(&'a Sum, Option<&'a Sum>)> {
    let values: Vec<&Sum> = [Some(first)].into_iter().chain(rest.iter().map(Chain::term)).collect::<Option<_>>()?;
    let dots = values.iter().position(|value| value.is_dots())?;
    let goes_by = |step: i64| {
        let mut pairs = values[..dots].array_windows().map(|pair| pair.map(offset));
        pairs.all(|[(value, is_number), next]| next == (value + step, is_number))
    };
    let last = values[dots + 1..].last().copied();
    let counts_down = |last: &&Sum| match dots {
        ..=1 => last.whole_number().is_some_and(|last| first.whole_number().map_or(last <= 1, |first| first > last)),
        _ => goes_by(-1),
    };
    last.filter(counts_down).map(|last| (last, Some(first))).or(goes_by(1).then_some((first, last)))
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

fn closed_interval(set: &Factor) -> Option<(Sum, Sum)> {
    let Atom::Group(Group { bracket: Bracket::Interval(true, true), items, .. }) = &set.atom else { return None };
    Some((items.first()?.term()?.clone(), items.last()?.term()?.clone()))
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
                    || members(set)
                        .or_else(|| closed_interval(set))
                        .is_some_and(|(least, greatest)| is_first(&least) && is_last(&greatest))
            }),
            _ => false,
        }
    }
}
