//! Decides which bars and angles open and close, and matches all brackets.

use super::{Bracket, Dialect, Fault, Kind, Reading, Sign, Token, is_expectation};
use crate::source::limits;
use crate::term::Relation;

pub fn too_deep() -> String {
    format!("this is nested more deeply than the limit of {}", limits::NESTING)
}

struct Opened {
    at: usize,
    /// A `<` that is a relation unless a comma and a `>` follow.
    tentative: bool,
    has_comma: bool,
}

struct Pairing {
    /// What is left to read, last first.
    rest: Vec<Token>,
    done: Vec<Token>,
    open: Vec<Opened>,
    spaces_count: bool,
}

/// Turns every bar and angle into a bracket or a relation. The result's brackets balance.
pub fn pair(mut tokens: Vec<Token>, dialect: Dialect) -> Reading<Vec<Token>> {
    tokens.reverse();
    let done = Vec::with_capacity(tokens.len());
    let spaces_count = !matches!(dialect, Dialect::Letters);
    let mut pairing = Pairing { rest: tokens, done, open: Vec::new(), spaces_count };
    while let Some(token) = pairing.rest.pop() {
        pairing.read(token)?;
    }
    pairing.settle_angles();
    match pairing.open.last() {
        Some(opened) => Err(pairing.unclosed(opened.at)),
        None => Ok(pairing.done),
    }
}

impl Pairing {
    fn innermost(&self) -> Option<Kind> {
        self.open.last().map(|opened| self.done[opened.at].kind)
    }

    fn after_operand(&self) -> bool {
        self.previous().is_some_and(Kind::ends_operand)
    }

    /// The last token that is not mere layout.
    fn previous(&self) -> Option<Kind> {
        self.done.iter().rev().take(16).map(|token| token.kind).find(|kind| !kind.is_layout())
    }

    fn read(&mut self, mut token: Token) -> Reading<()> {
        let mut tentative = false;
        match token.kind {
            Kind::Bar(bracket) => token.kind = self.bar(&mut token, bracket),
            // `\langle u \mid v \rangle`.
            Kind::Given if self.awaits_comma() => {
                token.kind = Kind::Comma;
                self.open.last_mut().into_iter().for_each(|opened| opened.has_comma = true);
            }
            Kind::Given
                if !self.in_plain_brackets()
                    && self.rest.iter().rev().take(500).any(|later| later.kind == Kind::Given) =>
            {
                token.kind = self.bar(&mut token, Bracket::Abs);
            }
            Kind::Given if self.innermost() == Some(Kind::Open(Bracket::Abs)) => token.kind = Kind::Close(Bracket::Abs),
            Kind::LeftAngle => {
                let starts_row = self.done.last().is_some_and(|last| last.kind.is_layout());
                tentative = self.after_operand()
                    || matches!(self.previous(), Some(Kind::Hint | Kind::Prose | Kind::Period))
                    || starts_row && matches!(self.previous(), None | Some(Kind::Comma));
                let spaced = token.spaced && self.rest.last().is_some_and(|next| next.spaced);
                let relation = tentative && spaced && self.spaces_count;
                token.kind = if relation { Kind::compare(Relation::Less) } else { Kind::Open(Bracket::Angle) };
            }
            Kind::RightAngle => token.kind = self.right_angle(&mut token),
            // `\lVert v \lVert^2` and `\rVert v \rVert` are printed as norms are.
            Kind::Open(Bracket::Norm) | Kind::Close(Bracket::Norm) if !self.spaces_count => {
                token.kind = self.norm_bar(token.kind)
            }
            // `E[\left. X \right| Y]`.
            Kind::Close(Bracket::Abs) if token.text != "\\rvert" && self.in_conditional_place() => {
                token.kind = Kind::Given
            }
            // `]0, 1[` is an open interval.
            Kind::Close(Bracket::Square) if self.previous() == Some(Kind::Relation(Sign::In)) => {
                token.kind = Kind::Open(Bracket::Round);
            }
            Kind::Open(Bracket::Square) if self.after_operand() && self.ends_interval() => {
                token.kind = Kind::Close(Bracket::Round);
            }
            Kind::Semicolon if matches!(self.innermost(), Some(Kind::Open(Bracket::Round | Bracket::Angle))) => {
                token.kind = Kind::Comma
            }
            Kind::Comma => {
                if self.open.last().is_some_and(|opened| opened.has_comma) {
                    self.settle_angles();
                }
                self.open.last_mut().into_iter().for_each(|opened| opened.has_comma = true);
            }
            _ => {}
        }
        let is_lone_bar = token.kind == Kind::Open(Bracket::Abs)
            || token.kind == Kind::Close(Bracket::Abs) && self.innermost() != Some(Kind::Open(Bracket::Abs));
        match token.kind {
            _ if is_lone_bar && self.rest.last().is_some_and(|next| next.kind == Kind::Lower) => {
                return Err(Fault::outside(token.span, "a bar that evaluates at a point is outside the language"));
            }
            Kind::Open(_) if self.open.len() >= limits::NESTING => {
                return Err(Fault::malformed(token.span, too_deep()));
            }
            Kind::Open(_) => self.open.push(Opened { at: self.done.len(), tentative, has_comma: false }),
            Kind::Close(bracket) => self.close(&token, bracket)?,
            Kind::Relation(_)
            | Kind::Then
            | Kind::Colon
            | Kind::Hint
            | Kind::Break
            | Kind::Gap
            | Kind::Prose
            | Kind::Implies
            | Kind::Iff
            | Kind::ForAll => self.settle_angles(),
            _ => {}
        }
        self.done.push(token);
        Ok(())
    }

    /// The undecided `<` signs on top were relations after all.
    fn settle_angles(&mut self) {
        while let Some(opened) = self.open.pop_if(|opened| opened.tentative) {
            self.done[opened.at].kind = Kind::compare(Relation::Less);
        }
    }

    /// Whether the first vector of an inner product has just ended, and no bar is left to pair with.
    fn awaits_comma(&self) -> bool {
        let mut inside = self.rest.iter().rev().take(500).take_while(|later| later.kind != Kind::Close(Bracket::Angle));
        self.open.last().is_some_and(|opened| !opened.tentative && !opened.has_comma)
            && self.innermost() == Some(Kind::Open(Bracket::Angle))
            && self.after_operand()
            && !inside.any(|later| later.kind == Kind::Given)
    }

    fn ends_interval(&self) -> bool {
        let follows_in = |opened: &Opened| opened.at > 0 && self.done[opened.at - 1].kind == Kind::Relation(Sign::In);
        self.open.last().is_some_and(|opened| opened.has_comma && follows_in(opened))
            && self.rest.last().is_none_or(|next| !next.kind.starts_operand())
    }

    /// A bar that was written as opening or closing, unless it can only do the other.
    fn norm_bar(&self, written: Kind) -> Kind {
        let is_inside = self.innermost() == Some(Kind::Open(Bracket::Norm));
        let next = self.rest.last().map(|next| next.kind);
        let ends = next.is_none_or(|next| {
            matches!(next, Kind::Raise | Kind::Lower | Kind::Relation(_) | Kind::Close(_) | Kind::Comma | Kind::Period)
        });
        match () {
            _ if is_inside && self.after_operand() && ends => Kind::Close(Bracket::Norm),
            _ if !is_inside && !self.after_operand() && !ends => Kind::Open(Bracket::Norm),
            _ => written,
        }
    }

    /// Whether the innermost bracket is that of an expectation, and a name comes next.
    fn in_conditional_place(&self) -> bool {
        let is_mean =
            |opened: &Opened| self.done[..opened.at].iter().rev().take(12).any(|name| is_expectation(&name.text));
        matches!(self.innermost(), Some(Kind::Open(bracket)) if bracket.is_plain())
            && self.open.last().is_some_and(is_mean)
            && self.rest.last().is_some_and(|next| next.kind == Kind::Name)
    }

    fn in_plain_brackets(&self) -> bool {
        self.open.iter().any(|opened| matches!(self.done[opened.at].kind, Kind::Open(bracket) if bracket.is_plain()))
    }

    fn bar(&mut self, token: &mut Token, mut bracket: Bracket) -> Kind {
        let is_stroke = |next: &&Token| next.kind == Kind::Bar(Bracket::Abs) && !next.spaced;
        let more =
            if bracket == Bracket::Abs { self.rest.iter().rev().take(4).take_while(is_stroke).count() } else { 0 };
        // The dot of `||·||` stands for a term.
        let holds_dot = self.open.last().is_some_and(|opened| opened.at + 2 == self.done.len())
            && matches!(self.previous(), Some(Kind::Joint(_)));
        let inside = self.innermost().filter(|_| self.after_operand() || holds_dot);
        let doubled = match inside {
            Some(Kind::Open(Bracket::Abs)) => false,
            Some(Kind::Open(Bracket::Norm)) => more > 0,
            _ => more % 2 == 1,
        };
        if let Some(second) = self.rest.pop_if(|_| doubled) {
            (token.span, token.text, bracket) = (token.span.to(second.span), "||".into(), Bracket::Norm);
        }
        // In `||x - a ||g|| g||`, the spaces show that the second bar opens.
        let leans_right = token.spaced && self.rest.last().is_some_and(|next| !next.spaced && next.kind == Kind::Name);
        let closes = inside == Some(Kind::Open(bracket)) && !(self.spaces_count && leans_right);
        if closes { Kind::Close(bracket) } else { Kind::Open(bracket) }
    }

    fn right_angle(&mut self, token: &mut Token) -> Kind {
        let or_equal = token.text.ends_with(['=', '＝']);
        let next = self.rest.last();
        let operand_follows = next.is_some_and(|next| {
            next.kind.starts_operand() || matches!(next.kind, Kind::Bar(_)) && self.open.len() == 1
        });
        let touches_next = next.is_some_and(|next| !next.spaced);
        let closes = self.open.last().is_some_and(|opened| {
            let opener = &self.done[opened.at];
            // `0<a, b>0` has two relations.
            let relation = if self.spaces_count {
                token.spaced && !touches_next || !opener.spaced && (or_equal || operand_follows && touches_next)
            } else {
                operand_follows
            };
            opener.kind == Kind::Open(Bracket::Angle) && (!opened.tentative || opened.has_comma && !relation)
        });
        if !closes || or_equal && token.spaced {
            return Kind::compare(if or_equal { Relation::GreaterEqual } else { Relation::Greater });
        }
        if or_equal {
            self.rest.push(Token::new(Kind::compare(Relation::Equal), "=", token.span));
        }
        Kind::Close(Bracket::Angle)
    }

    fn close(&mut self, token: &Token, bracket: Bracket) -> Reading<()> {
        if bracket != Bracket::Angle {
            self.settle_angles();
        }
        // A lone bar inside brackets is the bar of `E[X | Y]`.
        if let [.., _, bar] = &self.open[..]
            && bracket.is_plain()
            && self.done[bar.at].kind == Kind::Open(Bracket::Abs)
            && self.done[bar.at - 1].kind.ends_operand()
            && self.done[..bar.at].iter().rev().take(500).any(|name| is_expectation(&name.text))
        {
            self.done[bar.at].kind = Kind::Given;
            self.open.pop();
        }
        if let [.., set, bar] = &self.open[..]
            && self.done[set.at].kind == Kind::Open(Bracket::Curly)
            && (bracket, self.done[bar.at].kind) == (Bracket::Curly, Kind::Open(Bracket::Abs))
            && self.done[bar.at - 1].kind.ends_operand()
        {
            let span = self.done[set.at].span.to(token.span);
            return Err(Fault::outside(span, "a set given by a condition is outside the language"));
        }
        // And in `⟨u | v⟩` it is a comma.
        if let [.., angle, bar] = &self.open[..]
            && bracket == Bracket::Angle
            && !angle.has_comma
            && self.done[bar.at].kind == Kind::Open(Bracket::Abs)
        {
            self.done[bar.at].kind = Kind::Comma;
            self.open.pop();
        }
        let stray = || Fault::malformed(token.span, format!("this `{}` closes nothing", token.text));
        let at = self.open.last().ok_or_else(stray)?.at;
        let after_in = at > 0 && self.done[at - 1].kind == Kind::Relation(Sign::In);
        match (self.done[at].kind, bracket) {
            (Kind::Open(left @ (Bracket::Round | Bracket::Square)), Bracket::Round | Bracket::Square)
                if after_in && self.open.last().is_some_and(|opened| opened.has_comma) =>
            {
                self.done[at].kind = Kind::Open(Bracket::Interval(left == Bracket::Square, bracket == Bracket::Square));
            }
            (kind, _) if kind == Kind::Open(bracket) => {}
            _ if self.open.iter().any(|opened| self.done[opened.at].kind == Kind::Open(bracket)) => {
                return Err(self.unclosed(at).related(token.span, "an outer bracket closes here"));
            }
            _ => return Err(stray().related(self.done[at].span, "the last bracket that is open")),
        }
        self.open.pop();
        Ok(())
    }

    fn unclosed(&self, mut at: usize) -> Fault {
        // A bar that found a bracket open was meant to close an earlier bar; the bracket is to blame.
        if let [.., outer, bracket, bar] = &self.open[..]
            && matches!(self.done[bar.at].kind, Kind::Open(Bracket::Norm | Bracket::Abs))
            && self.done[outer.at].kind == self.done[bar.at].kind
        {
            at = bracket.at;
        }
        let token = &self.done[at];
        if at > 0 && token.text == "<" && !token.spaced && self.done[at - 1].text == "=" {
            return Fault::malformed(self.done[at - 1].span.to(token.span), "`=<` is not a relation")
                .help("write `<=`");
        }
        let fault = Fault::malformed(token.span, format!("this `{}` is never closed", token.text));
        if token.text == "<" {
            fault.help("an inner product is `<u, v>`; a relation needs a term on each side")
        } else {
            fault
        }
    }
}

/// The tokens outside all brackets, and the outermost brackets themselves.
pub fn outermost(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let mut depth = 0usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        depth = depth.saturating_sub(usize::from(matches!(token.kind, Kind::Close(_))));
        let is_outer = depth == 0;
        depth += usize::from(matches!(token.kind, Kind::Open(_)));
        is_outer
    })
}

pub fn has_relation(tokens: &[Token]) -> bool {
    outermost(tokens).any(|(_, token)| matches!(token.kind, Kind::Relation(_)))
}

/// The length of the group that starts the tokens.
pub fn group_length(tokens: &[Token]) -> usize {
    outermost(tokens).nth(1).map_or(tokens.len(), |(close, _)| close + 1)
}
