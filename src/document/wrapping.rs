//! The brackets of a display that are no part of any term.

use super::phrases::{lead_of, names_class, restricts};
use super::rows::Lead;
use crate::syntax::{Bracket, Kind, Token, group_length, outermost};
use crate::term::Set;

/// What a pair of brackets outside all others is for.
enum Purpose {
    Term,
    /// A reason, or the number of an item.
    Annotation,
    Quantifier,
    /// Braces around whole rows.
    Wrapping,
}

/// A pair of brackets among its neighbours.
struct Pair<'a> {
    bracket: Bracket,
    before: Option<Kind>,
    inside: &'a [Token],
    after: &'a [Token],
    /// Whether it belongs to the token before it, such as `\frac` or `^`.
    is_argument: bool,
}

/// Drops reasons in brackets, brackets that only wrap rows or a quantifier, and the layout inside brackets.
pub fn without_wrapping(mut tokens: Vec<Token>, indexes: &Set<String>) -> Vec<Token> {
    let mut gaps = Vec::new();
    let mut keep = vec![true; tokens.len()];
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            _ if !keep[at] => {}
            Kind::Open(bracket) if depth == 0 => {
                let close = at + group_length(&tokens[at..]) - 1;
                let before = tokens[..at].last().map(|before| before.kind);
                let is_argument = before
                    .is_some_and(|kind| !kind.ends_operand() && !kind.is_infix() && !kind.is_layout() && keep[at - 1]);
                let (inside, after) = (&tokens[at + 1..close], &tokens[close + 1..]);
                match (Pair { bracket, before, inside, after, is_argument }).purpose(indexes) {
                    Purpose::Term => depth += 1,
                    Purpose::Annotation => keep[at..=close].fill(false),
                    Purpose::Wrapping => (keep[at], keep[close]) = (false, false),
                    Purpose::Quantifier => {
                        gaps.extend([at, close]);
                        (keep[at], keep[close]) = (false, false);
                    }
                }
            }
            Kind::Open(_) => depth += 1,
            Kind::Close(_) => depth -= 1,
            kind => keep[at] = depth == 0 || !kind.is_layout(),
        }
    }
    for at in gaps {
        (tokens[at].kind, keep[at]) = (Kind::Gap, true);
    }
    tokens.into_iter().zip(keep).filter_map(|(token, keep)| keep.then_some(token)).collect()
}

impl Pair<'_> {
    fn purpose(&self, indexes: &Set<String>) -> Purpose {
        match () {
            _ if self.is_reason() || self.numbers_item() => Purpose::Annotation,
            _ if self.stands_apart() && quantifies(self.inside, indexes) => Purpose::Quantifier,
            _ if self.wraps_rows() => Purpose::Wrapping,
            _ => Purpose::Term,
        }
    }

    /// `(\text{by convexity})`, `(\because a > 0)` or `\quad (L\text{-smoothness})`.
    fn is_reason(&self) -> bool {
        let starts_reason = |first: &Token| {
            first.kind == Kind::Prose && !restricts(&first.text) && lead_of(&first.text).is_none()
                || first.is_name("\\because")
        };
        let cites_class = || {
            self.before.is_some_and(Kind::is_layout) && self.inside.last().is_some_and(|last| names_class(&last.text))
        };
        self.bracket.is_plain()
            && !self.is_argument
            && self.before.is_some_and(|before| !before.is_infix())
            && (self.inside.first().is_some_and(starts_reason) || cites_class())
    }

    /// As in `(ii) \quad a <= b`.
    fn numbers_item(&self) -> bool {
        self.bracket == Bracket::Round
            && self.before.is_none_or(|before| before == Kind::Break)
            && self.inside.len() <= 3
            && self.inside.iter().all(|token| matches!(token.kind, Kind::Name | Kind::Number))
            && matches!(self.after, [gap, next, ..] if gap.kind == Kind::Gap && next.kind.starts_operand())
    }

    fn stands_apart(&self) -> bool {
        self.bracket == Bracket::Round
            && (self.before.is_none_or(|before| before.is_layout() || before.is_punctuation())
                || self.inside.first().is_some_and(|first| first.kind == Kind::ForAll))
    }

    fn wraps_rows(&self) -> bool {
        self.bracket == Bracket::Brace
            && !self.is_argument
            && outermost(self.inside)
                .any(|(_, token)| matches!(token.kind, Kind::Relation(_) | Kind::Break | Kind::Align))
    }
}

/// Whether the tokens in a bracket are a quantifier or the range of an index, as in `(k >= 1)`.
fn quantifies(inside: &[Token], indexes: &Set<String>) -> bool {
    match inside {
        [first, ..] if first.kind == Kind::ForAll => true,
        [words, _, ..] if words.kind == Kind::Prose => matches!(lead_of(&words.text), Some(Lead::ForAll | Lead::If)),
        [number, sign, rest @ ..] if number.kind == Kind::Number && matches!(sign.kind, Kind::Relation(_)) => {
            rest.first().is_some_and(|name| name.kind == Kind::Name) && quantifies(&rest[..rest.len().min(2)], indexes)
        }
        [name, sign, ..] => {
            name.kind == Kind::Name && indexes.contains(&*name.text) && matches!(sign.kind, Kind::Relation(_))
        }
        _ => false,
    }
}
