//! `notation PATTERN means TERM`: rewrites a document's own notation before it is parsed.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Excerpt, Span, limits};
use crate::syntax::{self, Bracket, Dialect, Fault, Kind, Reading, Token};

/// The most tokens that one `?u` can stand for.
const LONGEST: usize = 400;

/// A hole's name, and what it stands for.
type Filled<'a> = (&'a str, &'a [Token]);

pub struct Notation {
    pattern: Vec<Token>,
    meaning: Vec<Token>,
    /// Whether one symbol stands for a compound term.
    bracketed: bool,
}

fn same(left: &Token, right: &Token) -> bool {
    left.kind == right.kind
        && (left.text == right.text
            || !matches!(left.kind, Kind::Name | Kind::Number | Kind::Mark | Kind::Prose | Kind::Stray))
}

/// How many tokens a hole takes: up to the next one of the pattern, or else one token or group.
fn captured(tokens: &[Token], next: Option<&Token>) -> Option<usize> {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate().take(LONGEST) {
        if depth == 0 && at > 0 && next.is_some_and(|next| same(token, next)) {
            return Some(at);
        }
        match token.kind {
            Kind::Open(_) => depth += 1,
            Kind::Close(_) => depth = depth.checked_sub(1)?,
            Kind::Relation(_) | Kind::Break | Kind::Comma if depth == 0 => return None,
            _ => {}
        }
        if depth == 0 && next.is_none() {
            return Some(at + 1);
        }
    }
    None
}

/// The `notation` statements that a document's formulas suggest.
pub fn suggested<'a>(formulas: impl Iterator<Item = &'a Excerpt> + Clone) -> Vec<String> {
    [constant_arguments(formulas.clone()), increments(formulas)].concat()
}

/// `\Delta x` is one name, if `\Delta` stands before a letter wherever it is used.
fn increments<'a>(formulas: impl Iterator<Item = &'a Excerpt>) -> Vec<String> {
    let mut letters = BTreeSet::new();
    for formula in formulas.filter(|formula| formula.text().contains("\\Delta") || formula.text().contains('Δ')) {
        let tokens = syntax::tokens(formula, 0, Dialect::Letters).unwrap_or_default();
        for at in (0..tokens.len()).filter(|at| tokens[*at].is_name("Delta")) {
            match tokens.get(at + 1).filter(|next| next.kind == Kind::Name && next.text.len() == 1) {
                Some(letter) => letters.insert(letter.text.to_string()),
                None => return Vec::new(),
            };
        }
    }
    letters.iter().map(|letter| format!("notation \\Delta {letter} means Delta{letter}")).collect()
}

/// One for each function that always has the same capital letter after a semicolon, as in `f(x; D)`.
fn constant_arguments<'a>(formulas: impl Iterator<Item = &'a Excerpt>) -> Vec<String> {
    let mut arguments: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for formula in formulas.filter(|formula| formula.text().replace("\\;", "").contains(';')) {
        let tokens = syntax::tokens(formula, 0, Dialect::Letters).unwrap_or_default();
        for (at, pair) in tokens.windows(2).enumerate() {
            let inside = &tokens[at + 2..];
            let semicolon = Token::new(Kind::Semicolon, ";", pair[1].span);
            if (pair[0].kind, pair[1].kind) == (Kind::Name, Kind::Open(Bracket::Round))
                && let Some([_, argument, close, ..]) =
                    captured(inside, Some(&semicolon)).map(|length| &inside[length..])
            {
                let is_constant = matches!(close.kind, Kind::Close(_))
                    && argument.text.trim_start_matches("\\mathcal{").starts_with(char::is_uppercase);
                arguments.entry(pair[0].text.to_string()).or_default().insert(if is_constant {
                    argument.text.to_string()
                } else {
                    String::new()
                });
            }
        }
    }
    let command =
        |name: &str| if name.len() > 1 && !name.starts_with('\\') { format!("\\{name}") } else { name.to_owned() };
    let statement = |(name, mut arguments): (String, BTreeSet<String>)| {
        let argument = arguments.pop_first().filter(|only| !only.is_empty() && arguments.is_empty())?;
        Some(format!("notation {}(?u; {}) means {name}(?u)", command(&name), command(&argument)))
    };
    arguments.into_iter().filter_map(statement).collect()
}

impl Notation {
    /// From the text after the keyword, which starts at byte `from`.
    pub fn new(statement: &Excerpt, from: usize, dialect: Dialect) -> Reading<Notation> {
        let text = statement.text();
        let stands_alone =
            |at: &usize| text[..*at].ends_with(char::is_whitespace) && text[at + 5..].starts_with(char::is_whitespace);
        let shape = || Fault::malformed(statement.whole(), "a notation has the form `notation PATTERN means TERM`");
        let means = text
            .match_indices("means")
            .map(|(at, _)| at)
            .filter(|at| *at > from)
            .find(stands_alone)
            .ok_or_else(shape)?;
        let mut left = Excerpt::default();
        left.append(statement, from..means);
        let (pattern, meaning) =
            (syntax::tokens(&left, 0, Dialect::Letters)?, syntax::tokens(statement, means + 5, dialect)?);
        let notation = Notation { bracketed: is_compound(&meaning) && !is_compound(&pattern), pattern, meaning };
        if notation.pattern.iter().all(|token| token.kind == Kind::Hole) {
            return Err(shape().help("the pattern needs something besides its holes"));
        }
        let is_bound =
            |hole: &Token| notation.pattern.iter().any(|token| token.kind == Kind::Hole && token.text == hole.text);
        match notation.meaning.iter().find(|token| token.kind == Kind::Hole && !is_bound(token)) {
            Some(hole) => Err(Fault::malformed(hole.span, format!("`?{}` is not in the pattern", hole.text))),
            None => Ok(notation),
        }
    }

    /// If the tokens start with the pattern: how many of them it covers, and what its holes stand for.
    fn matches<'a>(&'a self, tokens: &'a [Token]) -> Option<(usize, Vec<Filled<'a>>)> {
        let (mut at, mut holes) = (0, Vec::<Filled>::new());
        for (place, wanted) in self.pattern.iter().enumerate() {
            if wanted.kind != Kind::Hole {
                at += tokens.get(at).filter(|token| same(token, wanted)).map(|_| 1)?;
                continue;
            }
            let length = captured(&tokens[at..], self.pattern.get(place + 1).filter(|next| next.kind != Kind::Hole))?;
            let found = &tokens[at..at + length];
            let differs = |earlier: &[Token]| {
                earlier.len() != length || !earlier.iter().zip(found).all(|(left, right)| same(left, right))
            };
            if holes.iter().any(|(name, earlier)| *name == wanted.text && differs(earlier)) {
                return None;
            }
            holes.push((&wanted.text, found));
            at += length;
        }
        Some((at, holes))
    }

    pub fn apply(&self, tokens: &[Token]) -> Reading<Vec<Token>> {
        let mut done = Vec::with_capacity(tokens.len());
        self.rewrite(tokens, &mut done, 0)?;
        Ok(done)
    }

    fn rewrite(&self, mut tokens: &[Token], done: &mut Vec<Token>, depth: usize) -> Reading<()> {
        while let Some(first) = tokens.first() {
            if depth > limits::NESTING || done.len() > limits::EXPANSION {
                return Err(Fault::malformed(
                    first.span,
                    format!("a notation makes this longer than the limit of {} tokens", limits::EXPANSION),
                ));
            }
            let Some((length, holes)) = self.matches(tokens) else {
                done.push(first.clone());
                tokens = &tokens[1..];
                continue;
            };
            let span = first.span.to(tokens[length - 1].span);
            let bracket = |kind: fn(Bracket) -> Kind, text, needed: bool| {
                needed.then(|| Token::new(kind(Bracket::Round), text, span))
            };

            done.extend(bracket(Kind::Open, "(", self.bracketed));
            for (at, token) in self.meaning.iter().enumerate() {
                match holes.iter().find(|(name, _)| token.kind == Kind::Hole && *name == token.text) {
                    Some((_, found)) => {
                        let beside = |at: usize| self.meaning.get(at).map(|token| token.kind);
                        let enclosed = matches!(beside(at.wrapping_sub(1)), Some(Kind::Open(_) | Kind::Comma))
                            && matches!(beside(at + 1), Some(Kind::Close(_) | Kind::Comma));
                        let needed = found.len() > 1 && !enclosed;
                        done.extend(bracket(Kind::Open, "(", needed));
                        self.rewrite(found, done, depth + 1)?;
                        done.extend(bracket(Kind::Close, ")", needed));
                    }
                    None => done.push(placed(token, span, at == 0 && first.spaced)),
                }
            }
            done.extend(bracket(Kind::Close, ")", self.bracketed));
            tokens = &tokens[length..];
        }
        Ok(())
    }
}

fn placed(token: &Token, span: Span, spaced: bool) -> Token {
    Token { span, spaced: spaced || token.spaced, ..token.clone() }
}

/// Whether the tokens are a whole term of several parts, which must stay one wherever it is put.
fn is_compound(tokens: &[Token]) -> bool {
    let outer: Vec<&Token> = syntax::outermost(tokens).map(|(_, token)| token).collect();
    let is_whole =
        tokens.first().is_some_and(|first| !matches!(first.kind, Kind::Plus | Kind::Joint(_) | Kind::Close(_)))
            && tokens.last().is_some_and(|last| last.kind.ends_operand() || matches!(last.kind, Kind::Bar(_)))
            && !outer.iter().any(|token| matches!(token.kind, Kind::Relation(_) | Kind::Comma));
    let takes_more = |token: &&Token| token.is_name("sum") || syntax::is_expectation(&token.text);
    let beside =
        |pair: &[&Token]| pair[0].kind.ends_operand() && pair[1].kind == Kind::Name && !pair[0].is_name("grad");
    let operator = outer.iter().any(|token| matches!(token.kind, Kind::Plus | Kind::Minus | Kind::Joint(_)));
    is_whole && (operator || outer.windows(2).any(beside) && !outer.iter().any(takes_more))
}
