//! Words inside a formula: `\text`, boxes and fonts.

use super::Lexer;
use crate::syntax::{Bracket, Kind, Reading, spelling};

impl Lexer<'_> {
    pub(super) fn styled(&mut self, start: usize, is_name: impl Fn(&str) -> bool) -> Reading<()> {
        self.eat("*");
        self.skip_blanks();
        if let Some((word, length)) = self.braced_word().filter(|(word, _)| is_name(word)) {
            self.emit_word(word, length, start);
            return Ok(());
        }
        let first = self.tokens.len();
        if !self.eat("{}") {
            self.argument(start)?;
        }
        if let Some(token) = self.tokens.get_mut(first).filter(|token| token.kind.starts_operand()) {
            token.span = token.span.to(self.excerpt.span(start..start + 1));
        }
        Ok(())
    }

    /// `\fbox{$…$}` holds a formula, and any other box holds prose.
    pub(super) fn boxed(&mut self, start: usize) -> Reading<()> {
        self.skip_blanks();
        let inside = self.ahead().strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('$'));
        let parts = inside.and_then(|inside| Some((inside, inside.split_once('$')?.1)));
        let Some((inside, after)) = parts.filter(|(_, after)| after.trim_start().starts_with('}')) else {
            return self.prose(start);
        };
        let length = self.excerpt.text().len();
        self.skip_to(length - inside.len());
        while self.position() + 1 < length - after.len() {
            self.item()?;
        }
        self.skip_to(length - after.trim_start().len() + 1);
        Ok(())
    }

    /// `\text`: a name where it is used as one, and otherwise prose.
    pub(super) fn prose(&mut self, start: usize) -> Reading<()> {
        self.skip_blanks();
        if let Some((word, length)) = self.braced_word() {
            let tight = length == word.len() + 2;
            let applied = tight && self.ahead()[length..].starts_with(['(', '_', '^', '[']);
            let operates = spelling::operator_word(&word).is_some() && word != "sum";
            let is_letter = tight && word.len() == 1 && self.tokens.last().is_none_or(|last| last.kind != Kind::Gap);
            if self.scripts > 0 || applied || is_letter || operates || matches!(&*word, "E" | "arg" | "dom") {
                self.emit_word(word, length, start);
                return Ok(());
            }
        }
        if self.condition_in_prose(start)? {
            return Ok(());
        }
        let words = self.raw_argument(start)?.trim();
        let opened = words.matches('(').count() as isize - words.matches(')').count() as isize;
        if opened > 0 {
            self.finish_remark();
        }
        if !words.is_empty() {
            self.emit(Kind::Prose, words.to_owned(), start..self.position());
        }
        let count = |kind| {
            self.tokens
                .iter()
                .rev()
                .take(100)
                .take_while(|token| token.kind != Kind::Break)
                .filter(|token| token.kind == kind)
                .count()
        };
        // `(\text{by convexity)}`.
        if opened < 0 && words.ends_with(')') && count(Kind::Open(Bracket::Round)) > count(Kind::Close(Bracket::Round))
        {
            self.emit(Kind::Close(Bracket::Round), ")", self.position() - 1..self.position());
        }
        Ok(())
    }

    /// The word in the braces ahead, if they hold nothing else.
    fn braced_word(&self) -> Option<(String, usize)> {
        let rest = self.ahead().strip_prefix('{')?;
        let (inside, _) = rest[..rest.floor_char_boundary(40)].split_once('}')?;
        let word = inside.replace("\\,", "").replace("\\!", "").trim().replace("arg min", "argmin");
        (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some((word, inside.len() + 2))
    }

    fn emit_word(&mut self, word: String, length: usize, start: usize) {
        self.skip_to(self.position() + length);
        let name = spelling::operator_word(&word).map_or(word.into(), std::borrow::Cow::Borrowed);
        self.emit(Kind::Name, name, start..self.position());
    }

    /// Moves past the `f)` of `\text{(convexity of } f)`, if that bracket closes in this row.
    fn finish_remark(&mut self) {
        let (mut round, mut braces) = (1, 0);
        let end = self.rest.iter().rev().take(200).take_while(|lexeme| self.text(**lexeme) != "\\\\").find(|lexeme| {
            let text = self.text(**lexeme);
            round += i32::from(text == "(") - i32::from(text == ")");
            braces += i32::from(text == "{") - i32::from(text == "}");
            braces < 0 || round <= 0 && braces == 0
        });
        if let Some(end) = end.filter(|_| braces == 0) {
            self.skip_to(end.end);
        }
    }

    /// Reads `\text{for all $k \ge 1$}` as words and then a formula; false for any other text.
    fn condition_in_prose(&mut self, start: usize) -> Reading<bool> {
        let ahead = &self.ahead()[..self.ahead().floor_char_boundary(200)];
        let [words, formula, rest] = ahead.splitn(3, '$').collect::<Vec<_>>()[..] else { return Ok(false) };
        let lead = words.strip_prefix('{').unwrap_or_default().trim_matches([' ', ',']);
        let tail = rest.trim_start_matches([' ', '.', ',']);
        let leads = ["for all", "for any", "for each", "for every", "for", "if", "when", "whenever", "where", "and"];
        if !leads.contains(&lead) || !tail.starts_with('}') {
            return Ok(false);
        }
        let (open, close) = (self.position() + words.len(), self.position() + ahead.len() - tail.len());
        self.emit(Kind::Prose, lead.to_owned(), start..open);
        self.skip_to(open + 1);
        while self.position() <= open + formula.len() {
            self.item()?;
        }
        self.skip_to(close + 1);
        Ok(true)
    }
}
