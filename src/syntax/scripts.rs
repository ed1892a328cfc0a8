//! Scripts that are marks, such as `^*` and `^\top`, and `arg min` in two words.

use super::{Bracket, Joint, Kind, Sign, Token};

const OPEN: Kind = Kind::Open(Bracket::Brace);
const CLOSE: Kind = Kind::Close(Bracket::Brace);

/// The mark that a token makes when it is a whole script.
fn as_mark(token: &Token) -> Option<Token> {
    let (kind, text) = match token.kind {
        Kind::Joint(Joint::Times) if !matches!(&*token.text, "\\times" | "×") => (Kind::Mark, "^*"),
        Kind::Plus => (Kind::Mark, "^+"),
        Kind::Minus => (Kind::Mark, "^-"),
        Kind::Mark => (Kind::Mark, "'"),
        Kind::Transpose => (Kind::Transpose, "^\\top"),
        _ => return None,
    };
    Some(Token::new(kind, text, token.span))
}

pub fn find_marks(mut rest: Vec<Token>) -> Vec<Token> {
    let mut done: Vec<Token> = Vec::with_capacity(rest.len());
    rest.reverse();
    while let Some(mut token) = rest.pop() {
        let ahead = |distance: usize| rest.len().checked_sub(distance).map(|at| &rest[at]);
        let next = ahead(1).map(|next| next.kind);
        match token.kind {
            // A script on a relation is a reason.
            Kind::Raise | Kind::Lower if done.last().is_some_and(|last| matches!(last.kind, Kind::Relation(_))) => {
                let mut depth = 0;
                while let Some(inner) = rest.pop() {
                    depth += i32::from(inner.kind == OPEN) - i32::from(inner.kind == CLOSE);
                    if depth <= 0 {
                        break;
                    }
                }
                continue;
            }
            Kind::Raise | Kind::Lower if next == Some(OPEN) => {
                // In `x^{*T}` the star comes out of the braces.
                let star = ahead(2).filter(|first| !matches!(first.kind, Kind::Plus | Kind::Minus)).and_then(as_mark);
                if let Some(mark) = star {
                    done.push(mark);
                    rest.remove(rest.len() - 2);
                    if rest.len() >= 3 && rest[rest.len() - 3].kind == CLOSE {
                        rest.remove(rest.len() - 3);
                        rest.pop();
                    }
                    rest.push(token);
                    continue;
                }
            }
            Kind::Raise | Kind::Lower => {
                // `L^-1` is a power, and `x^- + y` has a mark.
                let power = next == Some(Kind::Minus)
                    && ahead(2).is_some_and(|after| after.kind.starts_operand() && !after.spaced)
                    && ahead(1).is_some_and(|minus| minus.span.start == token.span.end);
                if let Some(mark) = ahead(1).and_then(as_mark).filter(|_| !power) {
                    rest.pop();
                    token = Token { span: token.span.to(mark.span), ..mark };
                }
            }
            Kind::Mark if !token.text.starts_with('^') => token.text = "'".into(),
            // So does the transposition in `x^{(k)\top}`.
            Kind::Transpose if next == Some(CLOSE) && !token.text.starts_with('^') => done.extend(rest.pop()),
            // `x*`, where no factor follows.
            Kind::Joint(Joint::Times) if !token.spaced && done.last().is_some_and(|last| last.kind == Kind::Name) => {
                let is_bar = |next: &&Token| matches!(next.kind, Kind::Bar(_)) && !next.spaced;
                let bars = rest.iter().rev().take(2).take_while(is_bar).count();
                let ends = ahead(bars + 1).is_none_or(|next| match next.kind {
                    Kind::Plus | Kind::Minus | Kind::LeftAngle => {
                        next.spaced && ahead(bars + 2).is_some_and(|after| after.spaced)
                    }
                    Kind::Raise | Kind::Lower => bars > 0,
                    Kind::Close(_) | Kind::Comma | Kind::Relation(_) | Kind::RightAngle | Kind::Then | Kind::Hint => {
                        true
                    }
                    _ => false,
                });
                token = as_mark(&token).filter(|_| ends).unwrap_or(token);
            }
            // And the plus in `x^{(k)+}`.
            Kind::Plus
                if next == Some(CLOSE) && done.last().is_some_and(|last| last.kind == Kind::Close(Bracket::Round)) =>
            {
                done.extend(rest.pop());
                token = as_mark(&token).unwrap_or(token);
            }
            Kind::Name
                if matches!(&*token.text, "\\arg" | "arg") && ahead(1).is_some_and(|next| next.is_name("min")) =>
            {
                token.span = rest.pop().map_or(token.span, |min| token.span.to(min.span));
                token.text = "argmin".into();
            }
            // `\mathrel{\mathop:}=`.
            Kind::Colon if ahead(1).is_some_and(|next| next.text == "=" && !next.spaced) => {
                token = rest.pop().map_or(token, |equals| Token { kind: Kind::Relation(Sign::Defines), ..equals });
            }
            Kind::Name if token.text == "\\not" && matches!(next, Some(Kind::Relation(_))) => {
                rest.pop();
                token.kind = Kind::Relation(Sign::Foreign);
            }
            _ => {}
        }
        done.push(token);
    }
    done
}
