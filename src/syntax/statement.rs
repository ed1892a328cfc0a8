//! One statement, from its text.

use pest::Parser;

use super::outline::{Outline, Rule};
use super::{Chain, Dialect, Fault, Formula, Keyword, Kind, Passage, Reading, Sign, Sum, Token, math};
use crate::source::Span;
use crate::term::Relation;

#[derive(Clone, Debug)]
pub struct Statement {
    pub body: Body,
    pub span: Span,
    /// The name of an assumption or claim.
    pub label: Option<(String, Span)>,
    pub origin: Origin,
    /// Whether it comes from the same display as the statement before it.
    pub shares_display: bool,
    /// Why the statement may mean something else, in which case no counterexample counts against it.
    pub doubt: Option<String>,
}

/// Where a statement was written, which decides how freely it is read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    ProofFile,
    /// A `verify` comment.
    Comment,
    /// A formula of a document.
    Display,
    /// An inline formula, which may use names that were never meant to be declared.
    Inline,
    /// A formula of a document that has no declarations, or a declaration that was inferred for it.
    Inferred,
    /// The same, where the sort of some name is only a guess.
    Guessed,
}

#[derive(Clone, Debug)]
pub enum Body {
    Declare {
        what: Declared,
        names: Vec<Chain>,
        classes: Vec<Chain>,
    },
    Define {
        head: Sum,
        value: Reading<Sum>,
    },
    Assume(Reading<Formula>),
    Claim {
        is_have: bool,
        formula: Reading<Formula>,
    },
    Proof,
    Qed,
    Section,
    End,
    /// It may have declared these names, or assumed something.
    Unreadable {
        fault: Fault,
        names: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Declared {
    Real,
    Nat,
    Index,
    Vector,
    Function,
    Operator,
    Set,
    Draw,
    RandomVector,
}

impl Statement {
    pub fn formula(&self) -> Option<&Formula> {
        if let Body::Assume(Ok(formula)) | Body::Claim { formula: Ok(formula), .. } = &self.body {
            Some(formula)
        } else {
            None
        }
    }

    pub fn new(body: Body, span: Span, origin: Origin) -> Statement {
        Statement { body, span, label: None, origin, shares_display: false, doubt: None }
    }
}

/// Reads any statement but those that point into a document.
pub fn statement(passage: &Passage, dialect: Dialect) -> Statement {
    let span = passage.excerpt.whole();
    let mut label = None;
    let mut labelled_formula = || {
        let mut from = passage.body;
        for pair in Outline::parse(Rule::heading, passage.rest()).into_iter().flatten() {
            let range = passage.body + pair.as_span().start()..passage.body + pair.as_span().end();
            from = range.end;
            if pair.as_rule() == Rule::label {
                label = Some((pair.as_str().to_owned(), passage.excerpt.span(range)));
            }
        }
        let tokens = prepared(passage, from, dialect)?;
        missing_comma(&tokens)?;
        math::formula(&tokens, span)
    };
    let alone = |body: Body| match passage.rest().trim().trim_matches([':', '.']) {
        "" => Ok(body),
        _ => Err(Fault::malformed(span, "this keyword must stand alone on its line")),
    };
    let declare = |what| declaration(what, passage, dialect);
    let body = match passage.keyword {
        Some(Keyword::Real) => declare(Declared::Real),
        Some(Keyword::Nat) => declare(Declared::Nat),
        Some(Keyword::Index) => declare(Declared::Index),
        Some(Keyword::Vector) => declare(Declared::Vector),
        Some(Keyword::Function) => declare(Declared::Function),
        Some(Keyword::Operator) => declare(Declared::Operator),
        Some(Keyword::Set) => declare(Declared::Set),
        Some(Keyword::Random) => declare(Declared::Draw),
        Some(Keyword::Define) => definition(passage, dialect),
        Some(Keyword::Assume) => Ok(Body::Assume(labelled_formula())),
        Some(Keyword::Lemma | Keyword::Theorem) => Ok(Body::Claim { is_have: false, formula: labelled_formula() }),
        Some(Keyword::Have) => Ok(Body::Claim { is_have: true, formula: labelled_formula() }),
        Some(Keyword::Proof) => alone(Body::Proof),
        Some(Keyword::Qed) => alone(Body::Qed),
        Some(Keyword::Section) => Ok(Body::Section),
        Some(Keyword::End) if passage.rest().trim() == "section" => Ok(Body::End),
        Some(Keyword::End) => alone(Body::End),
        _ => {
            let first_line = passage.excerpt.text().lines().next().unwrap_or_default();
            let fault =
                Fault::malformed(passage.excerpt.span(0..first_line.len()), "a statement must start with a keyword");
            Err(match passage.intended() {
                Some(keyword) => fault.help(format!("did you mean `{keyword}`?")),
                None => fault.help("such as `real`, `vector`, `function`, `assume` or `lemma`"),
            })
        }
    };
    let body = body.unwrap_or_else(|fault| {
        let tokens = super::tokens(&passage.excerpt, passage.body, dialect).unwrap_or_default();
        let names = tokens.into_iter().filter(|token| token.kind == Kind::Name).map(|token| token.text.into_owned());
        Body::Unreadable { fault, names: names.collect() }
    });
    let origin = if matches!(dialect, Dialect::Words) { Origin::ProofFile } else { Origin::Comment };
    Statement { label, ..Statement::new(body, span, origin) }
}

/// The paired tokens of a statement, without the layout and punctuation that come with pasted LaTeX.
fn prepared(passage: &Passage, from: usize, dialect: Dialect) -> Reading<Vec<Token>> {
    let mut tokens = super::tokens(&passage.excerpt, from, dialect)?;
    let mut spaced = false;
    tokens.retain_mut(|token| {
        token.spaced |= spaced;
        spaced = token.kind.is_layout() || token.kind == Kind::Stray && token.text == "$";
        !spaced
    });
    tokens.pop_if(|last| matches!(last.kind, Kind::Period | Kind::Semicolon));
    super::pair(tokens, dialect)
}

/// Two facts on two lines would otherwise be read as one chain with a product in the middle.
fn missing_comma(tokens: &[Token]) -> Reading<()> {
    let is_relation = |token: &Token| matches!(token.kind, Kind::Relation(_));
    let (mut depth, mut has_relation) = (0, false);
    for (at, token) in tokens.iter().enumerate() {
        if token.starts_line
            && depth == 0
            && has_relation
            && token.kind.starts_operand()
            && tokens[at - 1].kind.ends_operand()
        {
            let line = tokens[at + 1..].iter().take_while(|later| !later.starts_line && later.kind != Kind::Comma);
            let mut inner = i32::from(matches!(token.kind, Kind::Open(_)));
            for later in line {
                inner +=
                    i32::from(matches!(later.kind, Kind::Open(_))) - i32::from(matches!(later.kind, Kind::Close(_)));
                if inner == 0 && is_relation(later) {
                    let fault = Fault::malformed(
                        token.span,
                        "this line has two readings: a new fact, or more factors of the line above",
                    );
                    return Err(fault.help("put `,` or a keyword between facts, and `*` between factors"));
                }
            }
        }
        match token.kind {
            Kind::Open(_) => depth += 1,
            Kind::Close(_) => depth -= 1,
            Kind::Comma | Kind::Then | Kind::Colon if depth == 0 => has_relation = false,
            _ => has_relation |= depth == 0 && is_relation(token),
        }
    }
    Ok(())
}

fn declaration(mut what: Declared, passage: &Passage, dialect: Dialect) -> Reading<Body> {
    let mut tokens = prepared(passage, passage.body, dialect)?;
    if what == Declared::Draw && tokens.first().is_some_and(|first| first.is_name("vector")) {
        tokens.remove(0);
        what = Declared::RandomVector;
    }
    let (names, classes) = math::declaration(&tokens, passage.excerpt.whole())?;
    Ok(Body::Declare { what, names, classes })
}

fn definition(passage: &Passage, dialect: Dialect) -> Reading<Body> {
    let span = passage.excerpt.whole();
    let shape = || Fault::malformed(span, "a definition has the form `define NAME = TERM`");
    let mut facts = math::formula(&prepared(passage, passage.body, dialect)?, span)?;
    let plain = facts.variables.is_empty() && facts.conditions.is_empty();
    let Chain { first: head, mut links } = facts.facts.remove(0);
    let value = match links.pop() {
        Some(link)
            if plain && links.is_empty() && matches!(link.sign, Sign::Compare(Relation::Equal) | Sign::Defines) =>
        {
            Ok(link.right)
        }
        _ => Err(shape()),
    };
    if !facts.facts.is_empty() {
        return Err(shape().help("give each name a `define` of its own"));
    }
    Ok(Body::Define { head, value })
}
