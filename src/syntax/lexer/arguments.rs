//! LaTeX's braces, and arguments as TeX takes them.

use super::{Dialect, Lexer};
use crate::syntax::math::Rule;
use crate::syntax::{Bracket, Fault, Kind, Reading, Token, spelling};

impl<'a> Lexer<'a> {
    /// The rest of a group whose `{` stands at `start`. Braces around one token or none are dropped.
    pub(super) fn braces(&mut self, start: usize) -> Reading<()> {
        let first = self.tokens.len();
        self.emit_from(Kind::Open(Bracket::Brace), start);
        while !(self.ahead().starts_with(['}', '｝'])) {
            if self.rest.is_empty() {
                return Err(Fault::malformed(self.tokens[first].span, "this `{` is never closed"));
            }
            self.item()?;
        }
        let close = self.position();
        self.rest.pop();
        let over = self.tokens[first..].iter().position(|token| token.is_name("\\over"));
        match self.tokens.len() - first {
            _ if let Some(at) = over.map(|at| first + at) => {
                let (open, span) = (self.tokens[first].clone(), self.tokens[at].span);
                let middle = [(Kind::Close(Bracket::Brace), "}"), (Kind::Open(Bracket::Brace), "{")];
                self.tokens.splice(at..=at, middle.map(|(kind, text)| Token::new(kind, text, span)));
                self.tokens.insert(first, Token { kind: Kind::Fraction, ..open });
                self.emit_from(Kind::Close(Bracket::Brace), close);
            }
            1 => self.spaced |= self.tokens.remove(first).spaced,
            2 => {
                let open = self.tokens.remove(first);
                let span = open.span.to(self.excerpt.span(close..self.position()));
                let only = &mut self.tokens[first];
                (only.spaced, only.starts_line) = (open.spaced, open.starts_line);
                if only.kind.starts_operand() || self.scripts > 0 {
                    only.span = only.span.to(span);
                }
            }
            _ => self.emit_from(Kind::Close(Bracket::Brace), close),
        }
        Ok(())
    }

    /// One argument as TeX takes it: a group, a command or a single character.
    pub(super) fn argument(&mut self, command: usize) -> Reading<()> {
        let first = self.tokens.len();
        self.skip_blanks();
        match self.rest.last().copied() {
            Some(next) if matches!(next.rule, Rule::word | Rule::number) => {
                let greek = spelling::greek(self.text(next)).filter(|_| !matches!(self.dialect, Dialect::Letters));
                self.skip_to(if greek.is_some() { next.end } else { next.start + 1 });
                self.emit_from(if next.rule == Rule::word { Kind::Name } else { Kind::Number }, next.start);
            }
            Some(next) if self.text(next) != "}" => self.item()?,
            _ => {}
        }
        if self.tokens.len() == first {
            return Err(self.fault(command, "an argument is missing here"));
        }
        Ok(())
    }

    /// An argument that no other follows, so that it must not end inside a number, as in `x^10` and `\sqrt 10`.
    pub(super) fn last_argument(&mut self, command: usize) -> Reading<()> {
        self.skip_blanks();
        if let Some(number) = self.rest.last().filter(|next| next.rule == Rule::number && next.end - next.start > 1) {
            let digits = self.text(*number);
            let message = format!("this has two readings: LaTeX takes only the `{}` of `{digits}` here", &digits[..1]);
            let fault = Fault::outside(self.excerpt.span(command..number.end), message);
            return Err(fault.help(format!("write `{{{digits}}}`")));
        }
        self.argument(command)
    }

    /// The text of an argument that is not mathematics.
    pub(super) fn raw_argument(&mut self, command: usize) -> Reading<&'a str> {
        self.skip_blanks();
        let start = self.position();
        let mut depth = 0;
        while let Some(lexeme) = self.rest.pop() {
            match self.text(lexeme) {
                "{" => depth += 1,
                "}" if depth == 1 => return Ok(&self.excerpt.text()[start + 1..lexeme.start]),
                "}" => depth -= 1,
                text if depth == 0 && lexeme.rule == Rule::command => {
                    return if self.ahead().starts_with('{') { self.raw_argument(command) } else { Ok(text) };
                }
                text if depth == 0 => {
                    let length = text.ceil_char_boundary(1);
                    self.rest.push(lexeme);
                    self.skip_to(start + length);
                    return Ok(&text[..length]);
                }
                _ => {}
            }
        }
        Err(Fault::malformed(self.excerpt.span(command..start + 1), "this argument is never closed"))
    }
}
