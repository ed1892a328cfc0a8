//! LaTeX's braces, and the commands that take arguments.

use super::{Dialect, Lexer};
use crate::syntax::math::Rule;
use crate::syntax::spelling::{self, Spelled};
use crate::syntax::{Bracket, Fault, Kind, Reading, Sign, Token};

/// Environments that only arrange rows.
const LAYOUTS: [&str; 17] = [
    "align",
    "aligned",
    "alignat",
    "alignedat",
    "flalign",
    "split",
    "gather",
    "gathered",
    "multline",
    "multlined",
    "equation",
    "eqnarray",
    "IEEEeqnarray",
    "displaymath",
    "array",
    "subequations",
    "dmath",
];

impl<'a> Lexer<'a> {
    pub(super) fn spelled(&mut self, spelled: Spelled, start: usize) -> Reading<()> {
        let first = self.tokens.len();
        match spelled {
            Spelled::Token(Kind::Fraction) => {
                self.emit_from(Kind::Fraction, start);
                self.argument(start)?;
                self.argument(start)?;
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
            Spelled::Space => self.space(start),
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
                self.raw_argument(start)?;
                if leaves_gap {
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

    /// Two spaces in a row, or one before a number typed by hand, set things apart as `\quad` does.
    fn space(&mut self, start: usize) {
        self.spaced = true;
        let ahead = self.ahead().trim_start();
        let is_number = ahead.strip_prefix('(').is_some_and(|rest| {
            rest.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '.').starts_with(')')
        });
        let is_double = ["\\;", "\\ ", "~", "\\,\\,", "\\enspace"].iter().any(|space| ahead.starts_with(space));
        if self.scripts == 0 && (is_number || is_double) {
            self.emit_from(Kind::Gap, start);
        }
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

    /// `\fbox{$…$}` holds a formula, and any other box holds prose.
    fn boxed(&mut self, start: usize) -> Reading<()> {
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
    fn argument(&mut self, command: usize) -> Reading<()> {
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

    /// The text of an argument that is not mathematics.
    fn raw_argument(&mut self, command: usize) -> Reading<&'a str> {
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
        self.argument(start)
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
        if let Some(number) =
            next.filter(|next| one_character && next.rule == Rule::number && next.end - next.start > 1)
        {
            let digits = self.text(number);
            let message =
                format!("this has two readings: LaTeX puts only the `{}` of `{digits}` in the script", &digits[..1]);
            let fault = Fault::outside(self.excerpt.span(start..number.end), message);
            return Err(fault.help(format!("write `{{{digits}}}`")));
        }
        if one_character { self.argument(start) } else { self.item() }?;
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

    /// Whether an environment comes next, with nothing to close the bracket before it.
    fn braces_rows(&self) -> bool {
        let name = self.ahead().trim_start().strip_prefix("\\begin{").and_then(|rest| rest.split_once('}'));
        let after = name.and_then(|(name, rest)| rest.split_once(&format!("\\end{{{name}}}")));
        after.is_some_and(|(_, after)| {
            after.trim_start().strip_prefix("\\right").is_some_and(|rest| rest.trim_start().starts_with('.'))
        })
    }

    /// Rows behind one brace are formulas of their own, unless they are the value of a term.
    fn system(&mut self, start: usize) -> Reading<()> {
        let is_apart = |token: &Token| matches!(token.kind, Kind::Align | Kind::Gap | Kind::Break);
        let before = self.tokens.iter().rfind(|token| !is_apart(token)).map(|token| token.kind);
        let span = self.excerpt.span(start..self.position());
        let is_quantifier =
            before == Some(Kind::Close(Bracket::Round)) && self.tokens.iter().any(|token| token.kind == Kind::ForAll);
        if !is_quantifier && !matches!(before, None | Some(Kind::Prose | Kind::Colon | Kind::Comma)) {
            return Err(Fault::outside(span, "a term with `cases` is outside the language"));
        }
        self.system = Some(span);
        self.emit_from(Kind::Gap, start);
        Ok(())
    }

    /// Whether an `&` in `cases` stands between a whole formula and a condition that no word introduces.
    fn starts_case(&self) -> bool {
        let mut row = self.tokens.iter().rev().take_while(|token| token.kind != Kind::Break).take(500).peekable();
        let is_finished =
            row.peek().is_some_and(|last| last.kind.ends_operand() || matches!(last.kind, Kind::Comma | Kind::Bar(_)));
        let is_introduced = ["\\text", "\\mbox", "\\forall", "\\le", "\\ge", "=", "<", ">", "\\\\", "\\end"]
            .iter()
            .any(|word| self.ahead().trim_start().starts_with(word));
        is_finished && !is_introduced && row.any(|token| matches!(token.kind, Kind::Relation(_)))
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

    fn styled(&mut self, start: usize, is_name: impl Fn(&str) -> bool) -> Reading<()> {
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

    /// `\text`: a name where it is used as one, and otherwise prose.
    fn prose(&mut self, start: usize) -> Reading<()> {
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
        if !matches!(lead, "for all" | "for any" | "for every" | "for" | "if" | "when" | "whenever" | "where")
            || !tail.starts_with('}')
        {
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

    /// Puts an accent on the name that starts the tokens from `first` on.
    pub(super) fn accent(&mut self, accent: &str, first: usize, start: usize) -> Reading<()> {
        let span = self.excerpt.span(start..self.position());
        let scripted = |script: &Token| matches!(script.kind, Kind::Raise | Kind::Lower | Kind::Mark);
        match &mut self.tokens[first..] {
            [name] if matches!(name.kind, Kind::Name | Kind::Number) => {
                (name.kind, name.span) = (Kind::Name, name.span.to(span));
                name.text = accented(accent, &name.text).into();
            }
            [_, name, script, ..] if name.kind == Kind::Name && (scripted(script) || accent.starts_with("math")) => {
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

    fn environment(&mut self, start: usize) -> Reading<()> {
        let begins = self.excerpt.text()[start..].starts_with("\\begin");
        let name = self.raw_argument(start)?.trim_end_matches('*');
        if matches!(name, "cases" | "dcases") {
            self.in_cases = begins;
            return if begins { self.system(start) } else { Ok(()) };
        }
        if !LAYOUTS.contains(&name) {
            let span = self.excerpt.span(start..self.position());
            return Err(Fault::outside(span, format!("the environment `{name}` is outside the language")));
        }
        if begins && ["[t]", "[b]", "[c]"].iter().any(|position| self.ahead().starts_with(position)) {
            self.skip_to(self.position() + 3);
        }
        if begins && matches!(name, "alignat" | "alignedat" | "array" | "IEEEeqnarray") {
            self.raw_argument(start)?;
        }
        Ok(())
    }
}

fn accented(accent: &str, name: &str) -> String {
    let backslash = if spelling::greek(name).is_some() { "\\" } else { "" };
    format!("\\{accent}{{{backslash}{name}}}")
}
