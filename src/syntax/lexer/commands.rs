//! What each command does to the tokens.

use super::{Dialect, Lexer};
use crate::syntax::math::Rule;
use crate::syntax::spelling::{self, Spelled};
use crate::syntax::{Bracket, Fault, Kind, Reading, Sign, Token, outermost};
use crate::term::Relation;

impl Lexer<'_> {
    pub(super) fn spelled(&mut self, spelled: Spelled, start: usize) -> Reading<()> {
        let first = self.tokens.len();
        match spelled {
            Spelled::Token(Kind::Fraction) => {
                self.emit_from(Kind::Fraction, start);
                self.argument(start)?;
                self.last_argument(start)?;
            }
            Spelled::Token(Kind::Root) => self.root(start)?,
            Spelled::Token(kind @ (Kind::Raise | Kind::Lower)) => self.script(kind, start)?,
            Spelled::Token(Kind::Break) => {
                self.emit_from(Kind::Break, start);
                self.eat("*");
                self.skip_length();
            }
            Spelled::Token(Kind::Align) if self.in_cases && self.starts_case() => {
                self.emit(Kind::Prose, "if", start..self.position())
            }
            Spelled::Token(kind) => self.emit_from(kind, start),
            Spelled::Name(name) => self.emit(Kind::Name, name, start..self.position()),
            Spelled::Space => self.space(start)?,
            Spelled::Nothing => {}
            Spelled::Side { opens } => self.side(opens)?,
            Spelled::Font => self.styled(start, |word| spelling::operator_word(word).is_some() || word == "dom")?,
            Spelled::Upright => self.styled(start, |_| true)?,
            Spelled::Text => self.prose(start)?,
            Spelled::Accent(accent) => {
                self.argument(start)?;
                self.accent(accent, first, start)?;
            }
            Spelled::Drop { leaves_gap } => {
                self.eat("*");
                let is_negative = self.raw_argument(start)?.trim_start().starts_with('-');
                if leaves_gap && !is_negative {
                    self.emit_from(Kind::Gap, start);
                }
            }
            Spelled::Captioned => {
                self.argument(start)?;
                self.skip_blanks();
                if self.eat("_") || self.eat("^") {
                    self.raw_argument(start)?;
                }
            }
            Spelled::Stacked { below } => self.stacked(below, start)?,
            Spelled::Environment => self.environment(start)?,
            Spelled::Length => self.bare_length(),
            Spelled::Boxed => self.boxed(start)?,
            Spelled::Interlude => {
                self.raw_argument(start)?;
                self.emit_from(Kind::Break, start);
            }
        }
        Ok(())
    }

    /// Two spaces in a row set things apart as `\quad` does. So does one before a number typed by hand,
    /// or between a formula and the range of an index.
    fn space(&mut self, start: usize) -> Reading<()> {
        self.spaced = true;
        let ahead = self.ahead().trim_start();
        let is_number = ahead.strip_prefix('(').is_some_and(|rest| {
            rest.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '.').starts_with(')')
        });
        let is_double = ["\\;", "\\ ", "~", "\\,\\,", "\\enspace"].iter().any(|space| ahead.starts_with(space));
        let mut row = self.tokens.iter().rev().take(500).take_while(|token| token.kind != Kind::Break);
        let is_thin = self.excerpt.text()[start..].starts_with("\\,");
        let range = range_ahead(ahead).filter(|_| !is_thin && self.scripts == 0);
        let relation = range.and_then(|_| row.find(|token| matches!(token.kind, Kind::Relation(_))));
        // After `<=`, a `>=` cannot go on with the chain.
        let may_go_on = |relation: &Token| {
            [Relation::Equal, Relation::Greater, Relation::GreaterEqual].map(Kind::compare).contains(&relation.kind)
        };
        let follows_factor = self.tokens.last().is_some_and(|last| last.kind.ends_operand());
        if range == Some(Range::Bound) && follows_factor && relation.is_some_and(may_go_on) {
            let message = "the index after this space has two readings: a factor, or the start of a condition";
            return Err(Fault::outside(self.excerpt.span(start..self.position()), message)
                .help("write `\\,` for a factor, or `\\quad` for a condition"));
        }
        if self.scripts == 0 && (is_number || is_double || relation.is_some()) {
            self.emit_from(Kind::Gap, start);
        }
        Ok(())
    }

    /// The `[2pt]` after a row's end; a bracket that starts the next row stays.
    fn skip_length(&mut self) {
        let inside =
            self.ahead().strip_prefix('[').and_then(|rest| rest[..rest.floor_char_boundary(24)].split_once(']'));
        let units = ["pt", "em", "ex", "mm", "cm", "in", "skip", "jot", "amount"];
        if let Some((length, _)) = inside.filter(|(length, _)| units.iter().any(|unit| length.trim().ends_with(unit))) {
            self.skip_to(self.position() + length.len() + 2);
        }
    }

    /// The `-3mu` after `\mkern`.
    fn bare_length(&mut self) {
        let unit = self.ahead().trim_start_matches(|next: char| next.is_ascii_digit() || " -+.".contains(next));
        if ["pt", "em", "ex", "mm", "cm", "in", "mu"].iter().any(|known| unit.starts_with(known)) {
            self.skip_to(self.excerpt.text().len() - unit.len() + 2);
        }
        self.spaced = true;
    }

    fn root(&mut self, start: usize) -> Reading<()> {
        self.skip_blanks();
        if !matches!(self.dialect, Dialect::Letters) && self.ahead().starts_with('(') {
            return self.spelled(Spelled::Name("sqrt"), start);
        }
        self.emit_from(Kind::Root, start);
        if self.ahead().starts_with('[') {
            while !self.rest.is_empty() && self.tokens.last().is_some_and(|last| last.text != "]") {
                self.item()?;
            }
        } else {
            self.emit(Kind::Number, "2", start..self.position());
        }
        self.last_argument(start)
    }

    fn script(&mut self, kind: Kind, start: usize) -> Reading<()> {
        self.emit_from(kind, start);
        self.skip_blanks();
        // An optional argument that was left out.
        if self.eat("{}") {
            self.tokens.pop();
            return Ok(());
        }
        self.scripts += 1;
        let next = self.rest.last().copied();
        let one_character = match self.dialect {
            Dialect::Words => false,
            Dialect::Letters => true,
            Dialect::Comment(_) => next.is_some_and(|next| next.rule == Rule::word && next.end - next.start < 3),
        };
        if one_character { self.last_argument(start) } else { self.item() }?;
        self.scripts -= 1;
        Ok(())
    }

    fn side(&mut self, opens: bool) -> Reading<()> {
        self.skip_blanks();
        if self.eat(".") {
            return Ok(());
        }
        let (first, start) = (self.tokens.len(), self.position());
        if self.eat("||") {
            self.emit_from(Kind::Bar(Bracket::Norm), start);
        } else if self.eat(">") {
            self.emit_from(Kind::RightAngle, start);
        } else {
            self.item()?;
        }
        if opens && self.braces_rows() {
            self.tokens.truncate(first);
            return self.system(start);
        }
        let facing = if opens { Kind::Open } else { Kind::Close };
        if let Some(token) = self.tokens.get_mut(first) {
            match token.kind {
                Kind::Bar(bracket) => token.kind = facing(bracket),
                Kind::LeftAngle | Kind::RightAngle => token.kind = facing(Bracket::Angle),
                _ => {}
            }
        }
        Ok(())
    }

    /// Puts an accent on the name that starts the tokens from `first` on.
    pub(super) fn accent(&mut self, accent: &str, first: usize, start: usize) -> Reading<()> {
        let span = self.excerpt.span(start..self.position());

        match &mut self.tokens[first..] {
            [name] if matches!(name.kind, Kind::Name | Kind::Number) => {
                (name.kind, name.span) = (Kind::Name, name.span.to(span));
                name.text = accented(accent, &name.text).into();
            }
            [_, name, rest @ .., _] if name.kind == Kind::Name && (are_scripts(rest) || accent.starts_with("math")) => {
                name.text = accented(accent, &name.text).into();
            }
            // Under a longer term it is emphasis.
            _ if accent == "underline" => {}
            _ => {
                return Err(Fault::outside(
                    span,
                    format!("`\\{accent}` over more than a name is outside the language"),
                ));
            }
        }
        Ok(())
    }

    /// What is stacked on a relation is a reason; what is stacked under `min` is its range.
    fn stacked(&mut self, below: bool, start: usize) -> Reading<()> {
        self.skip_blanks();
        let from = self.position();
        let ahead: Vec<_> = self.rest.iter().rev().take(200).copied().collect();
        let mark = self.raw_argument(start)?;
        let mut script: Vec<_> = ahead.into_iter().take_while(|lexeme| lexeme.start < self.position()).collect();
        script.reverse();
        let first = self.tokens.len();
        self.skip_blanks();
        self.item()?;
        if let [sign] = &mut self.tokens[first..]
            && sign.text == "="
            && ["def}", "\\Delta", "\\triangle", "\\vartriangle"].iter().any(|word| format!("{mark}}}").contains(word))
            && !mark.contains(['(', '='])
        {
            sign.kind = Kind::Relation(Sign::Defines);
        }
        if self.tokens[first..].iter().any(|token| token.kind == Kind::Name) {
            self.emit(if below { Kind::Lower } else { Kind::Raise }, if below { "_" } else { "^" }, from..from + 1);
            let after = std::mem::replace(&mut self.rest, script);
            let read = self.argument(start);
            self.rest = after;
            read?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Range {
    /// `k \ge 1`.
    Bound,
    /// `k \in …` or `k = 0, …`.
    Members,
}

fn range_ahead(text: &str) -> Option<Range> {
    let rest = text.strip_prefix(['i', 'j', 'k', 'n', 't'])?.trim_start();
    let after_digit = |sign: &str| rest.strip_prefix(sign)?.trim_start().strip_prefix(['0', '1', '2']);
    let is_set = rest.strip_prefix("\\in").is_some_and(|set| !set.starts_with(char::is_alphabetic));
    if is_set || after_digit("=").is_some_and(|list| list.starts_with(',')) {
        return Some(Range::Members);
    }
    ["\\ge", "\\geq", "\\geqslant", "≥"].into_iter().find_map(after_digit).map(|_| Range::Bound)
}

fn are_scripts(tokens: &[Token]) -> bool {
    let follows_sign = |at: usize| at > 0 && matches!(tokens[at - 1].kind, Kind::Raise | Kind::Lower);
    outermost(tokens).all(|(at, token)| {
        follows_sign(at) || matches!(token.kind, Kind::Raise | Kind::Lower | Kind::Mark | Kind::Close(_))
    })
}

fn accented(accent: &str, name: &str) -> String {
    let backslash = if spelling::greek(name).is_some() { "\\" } else { "" };
    format!("\\{accent}{{{backslash}{name}}}")
}
