//! A stream of TeX tokens, into which expansions and included files are pushed.

use std::ops::Range;
use std::rc::Rc;

use crate::source::{Excerpt, Span, limits};

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Unit {
    Char(char),
    /// Without its backslash.
    Command(Rc<str>),
    /// A command that `\let` saved, which no later definition changes.
    Primitive(Rc<str>),
    /// What follows a `%` on its line.
    Comment(Rc<str>),
    /// A blank line.
    Paragraph,
}

#[derive(Clone, Debug)]
pub struct Tex {
    pub unit: Unit,
    /// For what a macro produced: where the macro was used.
    pub span: Span,
}

impl Tex {
    pub fn is(&self, character: char) -> bool {
        self.unit == Unit::Char(character)
    }

    pub fn command(&self) -> Option<&str> {
        if let Unit::Command(name) = &self.unit { Some(name) } else { None }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.unit, Unit::Char(blank) if blank.is_whitespace()) || matches!(self.unit, Unit::Comment(_))
    }

    /// The tokens as text, without comments.
    pub fn excerpt(tokens: &[Tex]) -> Excerpt {
        let mut excerpt = Excerpt::default();
        let mut after_word = false;
        for token in tokens {
            match &token.unit {
                Unit::Char(character) => {
                    if after_word && character.is_ascii_alphabetic() {
                        excerpt.insert("{}", token.span);
                    }
                    excerpt.insert(character.encode_utf8(&mut [0; 4]), token.span);
                    after_word = false;
                }
                Unit::Command(name) | Unit::Primitive(name) => {
                    excerpt.insert("\\", token.span);
                    excerpt.insert(name, token.span);
                    after_word = name.ends_with(|last: char| last.is_ascii_alphabetic());
                }
                Unit::Comment(_) => {}
                Unit::Paragraph => excerpt.insert("\n", token.span),
            }
        }
        excerpt
    }

    /// The characters among the tokens.
    pub fn text(tokens: &[Tex]) -> String {
        let text: String = tokens
            .iter()
            .filter_map(|token| if let Unit::Char(character) = token.unit { Some(character) } else { None })
            .collect();
        text.trim().to_owned()
    }
}

enum Frame {
    Text {
        excerpt: Rc<Excerpt>,
        rest: Range<usize>,
    },
    /// Last first.
    Tokens(Vec<Tex>),
}

#[derive(Default)]
pub struct Input {
    frames: Vec<Frame>,
    /// Whether the text ended while the end of something was looked for.
    pub ran_out: bool,
}

impl Input {
    pub fn of(tokens: Vec<Tex>) -> Input {
        let mut input = Input::default();
        input.push(tokens);
        input
    }

    pub fn of_text(excerpt: Rc<Excerpt>, range: Range<usize>) -> Input {
        Input { frames: vec![Frame::Text { excerpt, rest: range }], ran_out: false }
    }

    pub fn push(&mut self, tokens: Vec<Tex>) {
        match self.frames.last_mut() {
            Some(Frame::Tokens(pending)) => pending.extend(tokens.into_iter().rev()),
            _ => self.frames.push(Frame::Tokens(tokens.into_iter().rev().collect())),
        }
    }

    /// Forgets what macros produced.
    pub fn drop_expansions(&mut self) {
        self.frames.retain(|frame| matches!(frame, Frame::Text { .. }));
    }

    /// Moves past the next `end` in the text, without reading what comes before it as TeX.
    pub fn skip_past(&mut self, end: &str) {
        self.drop_expansions();
        if let Some(Frame::Text { excerpt, rest }) = self.frames.last_mut() {
            let found = excerpt.text()[rest.clone()].find(end);
            rest.start = found.map_or(rest.end, |at| rest.start + at + end.len());
            self.ran_out |= found.is_none();
        }
    }

    /// Moves on to the next character of the text that can start a command, a comment, a formula or a group.
    pub fn skip_words(&mut self) {
        if let Some(Frame::Text { excerpt, rest }) = self.frames.last_mut() {
            rest.start += excerpt.text().as_bytes()[rest.clone()]
                .iter()
                .take_while(|byte| !matches!(byte, b'\\' | b'%' | b'$' | b'{' | b'}'))
                .count();
        }
    }

    /// Takes the next token if it passes the test.
    pub fn next_if(&mut self, test: impl Fn(&Tex) -> bool) -> Option<Tex> {
        let next = self.next()?;
        if test(&next) {
            return Some(next);
        }
        self.push(vec![next]);
        None
    }

    /// Takes this character if only blanks come before it.
    pub fn eat(&mut self, character: char) -> Option<Tex> {
        let blanks: Vec<Tex> = std::iter::from_fn(|| self.next_if(Tex::is_blank)).collect();
        let found = self.next_if(|next| next.is(character));
        if found.is_none() {
            self.push(blanks);
        }
        found
    }

    /// The tokens before the first `end` outside braces, and where that ends.
    pub fn until(&mut self, end: &Unit) -> Option<(Vec<Tex>, Span)> {
        let (mut tokens, mut depth) = (Vec::new(), 0usize);
        for token in self.by_ref().take(limits::EXPANSION) {
            if depth == 0 && token.unit == *end {
                return Some((tokens, token.span));
            }
            depth = (depth + usize::from(token.is('{'))).saturating_sub(usize::from(token.is('}')));
            tokens.push(token);
        }
        self.ran_out = true;
        None
    }

    /// One token, or the inside of a group; and where it ends.
    pub fn argument(&mut self) -> Option<(Vec<Tex>, Span)> {
        while self.next_if(Tex::is_blank).is_some() {}
        let first = self.next_if(|next| !next.is('}'))?;
        let span = first.span;
        if first.is('{') { self.until(&Unit::Char('}')) } else { Some((vec![first], span)) }
    }

    /// The inside of these brackets, if they come next.
    pub fn optional(&mut self, open: char, close: char) -> Option<(Vec<Tex>, Span)> {
        self.eat(open)?;
        self.until(&Unit::Char(close))
    }

    /// The name between `\csname`, which was just read, and `\endcsname`.
    pub fn spelled_name(&mut self) -> Option<Rc<str>> {
        let letters: Vec<Tex> =
            std::iter::from_fn(|| self.next_if(|next| matches!(next.unit, Unit::Char(_)))).take(100).collect();
        self.next_if(|next| next.command() == Some("endcsname")).map(|_| Tex::text(&letters).into())
    }

    pub fn word(&mut self) -> String {
        self.argument().map(|(tokens, _)| Tex::text(&tokens)).unwrap_or_default()
    }
}

impl Iterator for Input {
    type Item = Tex;

    fn next(&mut self) -> Option<Tex> {
        loop {
            match self.frames.last_mut()? {
                Frame::Tokens(pending) if !pending.is_empty() => return pending.pop(),
                Frame::Text { excerpt, rest } if rest.start < rest.end => {
                    let (unit, length) = first_unit(&excerpt.text()[rest.clone()]);
                    rest.start += length;
                    return Some(Tex { unit, span: excerpt.span(rest.start - length..rest.start) });
                }
                _ => self.frames.pop(),
            };
        }
    }
}

fn first_unit(text: &str) -> (Unit, usize) {
    let first = text.chars().next().unwrap_or(' ');
    let rest = &text[first.len_utf8()..];
    match first {
        '\\' if !rest.is_empty() => {
            let letters = rest.bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'@').count();
            let length = rest.ceil_char_boundary(letters.max(1));
            (Unit::Command(rest[..length].into()), 1 + length)
        }
        '%' => {
            let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
            (Unit::Comment(rest[..length].into()), 1 + length)
        }
        '\n' if rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n') => (Unit::Paragraph, 1),
        _ => (Unit::Char(first), first.len_utf8()),
    }
}
