//! From text to tokens.

mod arguments;
mod commands;
mod environments;
mod prose;

use std::borrow::Cow;
use std::ops::Range;

use pest::Parser;

use super::math::{Math, Rule};
use super::spelling::{self, Spelled};
use super::{Fault, Kind, Reading, Sign, Token, scripts};
use crate::source::{Excerpt, Span, limits};
use crate::term::{Relation, Set};

/// How a run of letters is read.
#[derive(Clone, Copy)]
pub enum Dialect<'a> {
    /// A proof file: it is one name.
    Words,
    /// A document's formula: each letter is a name.
    Letters,
    /// A `verify` comment: it is one name if it is long or among these, and otherwise letters.
    Comment(&'a Set<String>),
}

#[derive(Clone, Copy)]
struct Lexeme {
    rule: Rule,
    start: usize,
    end: usize,
}

struct Lexer<'a> {
    excerpt: &'a Excerpt,
    dialect: Dialect<'a>,
    /// What is left to read, last first.
    rest: Vec<Lexeme>,
    tokens: Vec<Token>,
    spaced: bool,
    starts_line: bool,
    depth: usize,
    scripts: usize,
    /// Where several rows stand behind one brace.
    system: Option<Span>,
    in_cases: bool,
}

pub fn too_long(span: Span) -> Fault {
    Fault::malformed(span, format!("this formula is longer than the limit of {} bytes", limits::STATEMENT_BYTES))
}

/// The tokens of an excerpt from byte `from` on. Bars and angles are not paired yet.
pub fn tokens(excerpt: &Excerpt, from: usize, dialect: Dialect) -> Reading<Vec<Token>> {
    if excerpt.text().len() > limits::STATEMENT_BYTES {
        return Err(too_long(excerpt.span(from..from)));
    }
    let pairs = Math::parse(Rule::lexemes, &excerpt.text()[from..]).into_iter().flatten();
    let lexeme = |pair: pest::iterators::Pair<Rule>| {
        let span = pair.as_span();
        Lexeme { rule: pair.as_rule(), start: from + span.start(), end: from + span.end() }
    };
    let mut rest: Vec<Lexeme> = pairs.map(lexeme).collect();
    rest.reverse();
    let tokens = Vec::with_capacity(rest.len());
    let mut lexer = Lexer {
        excerpt,
        dialect,
        rest,
        tokens,
        spaced: false,
        starts_line: false,
        depth: 0,
        scripts: 0,
        system: None,
        in_cases: false,
    };
    while !lexer.rest.is_empty() {
        lexer.item()?;
    }
    let implies = |token: &Token| matches!(token.kind, Kind::Implies | Kind::Iff);
    if let Some(span) = lexer.system.filter(|_| lexer.tokens.iter().any(implies)) {
        return Err(Fault::outside(span, "an implication with several rows on one side is outside the language"));
    }
    Ok(scripts::find_marks(lexer.tokens))
}

/// Short texts need no allocation.
fn owned(text: &str) -> Cow<'static, str> {
    const PRINTABLE: &str =
        "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";
    match text.as_bytes() {
        &[byte @ b'!'..=b'~'] => Cow::Borrowed(&PRINTABLE[usize::from(byte - b'!')..][..1]),
        _ => Cow::Owned(text.to_owned()),
    }
}

impl<'a> Lexer<'a> {
    fn text(&self, lexeme: Lexeme) -> &'a str {
        &self.excerpt.text()[lexeme.start..lexeme.end]
    }

    /// The text that is left.
    fn ahead(&self) -> &'a str {
        self.rest.last().map_or("", |next| &self.excerpt.text()[next.start..])
    }

    fn position(&self) -> usize {
        self.rest.last().map_or(self.excerpt.text().len(), |next| next.start)
    }

    /// Moves on to a byte, even if it is inside a lexeme.
    fn skip_to(&mut self, offset: usize) {
        while self.rest.pop_if(|next| next.end <= offset).is_some() {}
        if let Some(next) = self.rest.last_mut() {
            next.start = next.start.max(offset);
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = self.ahead().chars();
        let found = text.chars().all(|wanted| ahead.next().map(spelling::plain) == Some(wanted));
        if found {
            self.skip_to(self.excerpt.text().len() - ahead.as_str().len());
        }
        found
    }

    fn skip_blanks(&mut self) {
        while self.rest.pop_if(|next| next.rule == Rule::blank).is_some() {}
    }

    fn emit(&mut self, kind: Kind, text: impl Into<Cow<'static, str>>, range: Range<usize>) {
        let (spaced, starts_line) = (std::mem::take(&mut self.spaced), std::mem::take(&mut self.starts_line));
        self.tokens.push(Token { kind, text: text.into(), span: self.excerpt.span(range), spaced, starts_line });
    }

    /// Emits what was read since `start`.
    fn emit_from(&mut self, kind: Kind, start: usize) {
        let range = start..self.position();
        self.emit(kind, owned(self.excerpt.text()[range.clone()].trim_end()), range);
    }

    fn fault(&self, start: usize, message: impl Into<String>) -> Fault {
        Fault::malformed(self.excerpt.span(start..self.position()), message)
    }

    /// Reads one lexeme, with its arguments if it takes any.
    fn item(&mut self) -> Reading<()> {
        let Some(lexeme) = self.rest.pop() else { return Ok(()) };
        self.depth += 1;
        if self.depth > 2 * limits::NESTING {
            return Err(self.fault(lexeme.start, super::brackets::too_deep()));
        }
        let text = self.text(lexeme);
        match lexeme.rule {
            Rule::blank => {
                self.spaced = true;
                self.starts_line |= text.contains('\n');
            }
            Rule::word => self.word(lexeme)?,
            Rule::number => self.number(lexeme.start)?,
            Rule::command => match spelling::command(&text[1..]) {
                Some(spelled) => self.spelled(spelled, lexeme.start)?,
                None if text.ends_with(char::is_alphabetic) => self.emit_from(Kind::Name, lexeme.start),
                None => self.emit_from(Kind::Stray, lexeme.start),
            },
            _ => self.character(spelling::plain(text.chars().next().unwrap_or(' ')), lexeme.start)?,
        }
        self.depth -= 1;
        Ok(())
    }

    fn number(&mut self, start: usize) -> Reading<()> {
        if matches!(self.dialect, Dialect::Letters) && self.scripts == 0 && self.ahead().starts_with([',', '{']) {
            return self.grouped_digits(start);
        }
        if let (Dialect::Words | Dialect::Comment(_), Some(after)) = (self.dialect, self.ahead().strip_prefix('e')) {
            let digits = after.strip_prefix(['-', '+']).unwrap_or(after);
            let rest = digits.trim_start_matches(|digit: char| digit.is_ascii_digit());
            if rest.len() < digits.len() && self.scripts == 0 {
                self.skip_to(self.excerpt.text().len() - rest.len());
            }
        }
        self.emit_from(Kind::Number, start);
        Ok(())
    }

    /// `10,000` and `10{,}000` have thousands, and `0{,}5` has a decimal comma.
    fn grouped_digits(&mut self, start: usize) -> Reading<()> {
        let mut digits = self.excerpt.text()[start..self.position()].to_owned();
        while let Some(rest) = self.ahead().strip_prefix("{,}").or(self.ahead().strip_prefix(',')) {
            let group = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
            let is_braced = self.ahead().starts_with('{');
            if group.is_empty() || digits.contains('.') || !is_braced && group != "000" {
                break;
            }
            self.skip_to(self.excerpt.text().len() - rest.len() + group.len());
            if group.len() == 3 && group != "000" && digits != "0" {
                let message = "this number has two readings: its comma may mark thousands or decimals";
                return Err(Fault::outside(self.excerpt.span(start..self.position()), message));
            }
            digits += if group == "000" { "" } else { "." };
            digits += group;
        }
        self.emit(Kind::Number, digits, start..self.position());
        Ok(())
    }

    fn word(&mut self, lexeme: Lexeme) -> Reading<()> {
        let (word, start) = (self.text(lexeme), lexeme.start);
        let in_statement = !matches!(self.dialect, Dialect::Letters);
        if word.len() > 1 {
            if in_statement && word == "by" {
                return self.hints(start);
            }
            if in_statement && word == "for" {
                self.skip_blanks();
                if !["all", "each", "every"].iter().any(|word| self.eat(word)) {
                    return Err(self.fault(start, "`for` must be followed by `all`"));
                }
                self.emit_from(Kind::ForAll, start);
                return Ok(());
            }
            if let Some(kind) = spelling::keyword(word).filter(|_| in_statement) {
                self.emit_from(kind, start);
                return Ok(());
            }
            let known = spelling::operator_word(word).filter(|_| in_statement || word.len() > 2 && word != "abs");
            if let Some(name) = known.or_else(|| spelling::greek(word).filter(|_| in_statement))
                && !self.ahead().starts_with(|next: char| next.is_ascii_digit())
            {
                self.emit(Kind::Name, name, start..lexeme.end);
                return Ok(());
            }
        }
        let whole = match self.dialect {
            Dialect::Words => {
                self.rest.pop_if(|next| {
                    next.rule == Rule::number && !self.excerpt.text()[next.start..next.end].contains('.')
                });
                true
            }
            Dialect::Comment(known) => word.len() > 3 || word == "nat" || known.contains(word),
            Dialect::Letters => false,
        };
        if whole {
            self.emit_from(Kind::Name, start);
        } else {
            (start..lexeme.end).for_each(|at| self.emit(Kind::Name, owned(&word[at - start..][..1]), at..at + 1));
        }
        Ok(())
    }

    fn hints(&mut self, start: usize) -> Reading<()> {
        let from = self.position();
        let labels = Math::parse(Rule::hints, self.ahead());
        let labels = labels.map_err(|_| self.fault(start, "`by` must be followed by the name of a fact or a class"))?;
        for label in labels.filter(|pair| pair.as_rule() == Rule::label) {
            self.skip_to(from + label.as_span().end());
            self.emit_from(Kind::Hint, from + label.as_span().start());
        }
        Ok(())
    }

    fn character(&mut self, character: char, start: usize) -> Reading<()> {
        let kind = match character {
            '<' if self.eat("=") => Kind::compare(Relation::LessEqual),
            // In `<u, v>=0` the `>` closes a bracket, which only pairing can tell.
            '>' if self.eat("=") => Kind::RightAngle,
            '!' if self.eat("=") => Kind::compare(Relation::NotEqual),
            '=' if self.eat("=") => Kind::compare(Relation::Equal),
            '=' if self.eat(">") => Kind::Implies,
            '=' if self.eat(":") => Kind::Relation(Sign::Defines),
            ':' if self.eat("=") => Kind::Relation(Sign::Defines),
            '*' if self.scripts == 0 && self.eat("*") => return self.spelled(Spelled::Token(Kind::Raise), start),
            '.' if self.eat("..") || self.eat(" . .") || self.ahead().starts_with(".,") && self.eat(".") => {
                return self.spelled(Spelled::Name("\\dots"), start);
            }
            '.' if self.ahead().starts_with(|next: char| next.is_ascii_digit()) => {
                self.rest.pop();
                Kind::Number
            }
            // HTML's escapes, which converted pages leave in formulas.
            '&' if self.eat("amp;") => Kind::Align,
            '&' if self.eat("lt;") => Kind::compare(Relation::Less),
            '&' if self.eat("gt;") => Kind::compare(Relation::Greater),
            '?' => return self.hole(start),
            '{' => return self.braces(start),
            _ => return self.unicode(character, start),
        };
        self.emit_from(kind, start);
        Ok(())
    }

    fn unicode(&mut self, character: char, start: usize) -> Reading<()> {
        let range = start..self.position();
        if let Some(spelled) = spelling::character(character) {
            return self.spelled(spelled, start);
        }
        if let Some((kind, _)) = spelling::script(character) {
            self.small_characters(kind, start)?;
        } else if let Some(accent) = spelling::combining(character) {
            self.accent(accent, self.tokens.len().saturating_sub(1), start)?;
        } else if let Some(parts) = spelling::vulgar_fraction(character) {
            self.emit_from(Kind::Fraction, start);
            parts.into_iter().for_each(|part| self.emit(Kind::Number, part, range.clone()));
        } else {
            let letter = character.is_ascii_alphabetic() || character.is_uppercase() || character.is_lowercase();
            let kind = match character {
                '0'..='9' => Kind::Number,
                _ if letter => Kind::Name,
                _ if character.is_alphabetic() => Kind::Prose,
                _ => Kind::Stray,
            };
            self.emit(kind, character.to_string(), range);
        }
        Ok(())
    }

    /// A run such as `ₖ₊₁`, which becomes one script.
    fn small_characters(&mut self, kind: Kind, start: usize) -> Reading<()> {
        let on_line =
            |small| spelling::script(small).filter(|(other, _)| *other == kind).map(|(_, full)| (small, full));
        let run: Vec<(char, char)> = self.excerpt.text()[start..].chars().map_while(on_line).collect();
        self.skip_to(start + run.iter().map(|(small, _)| small.len_utf8()).sum::<usize>());
        let range = start..self.position();
        let sign = if kind == Kind::Raise { '^' } else { '_' };
        let mut full = Excerpt::default();
        let script: String = run.into_iter().map(|(_, full)| full).collect();
        full.insert(&format!("{sign}{{{script}}}"), self.excerpt.span(range));
        self.tokens.extend(tokens(&full, 0, Dialect::Letters)?);
        Ok(())
    }

    fn hole(&mut self, start: usize) -> Reading<()> {
        let first = self.tokens.len();
        if let Some(word) = self.rest.pop_if(|next| next.rule == Rule::word) {
            self.rest.pop_if(|next| next.rule == Rule::number);
            self.emit_from(Kind::Name, word.start);
        } else {
            self.item()?;
        }
        let span = self.excerpt.span(start..self.position());
        match &mut self.tokens[first..] {
            [name] if name.kind == Kind::Name => (name.kind, name.span) = (Kind::Hole, span),
            _ => return Err(Fault::malformed(span, "`?` must be followed by a name, as in `?c`")),
        }
        Ok(())
    }
}
