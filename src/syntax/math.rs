//! From paired tokens to a tree, by `grammars/math.pest`.

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::{Pair, Pairs};

use super::{Atom, Bracket, Chain, Factor, Fault, Formula, Group, Joint, Kind, Link, Product, Reading, Script};
use super::{Sum, Token, is_operator_word};
use crate::source::{Span, limits};

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/math.pest"]
pub struct Math;

/// `whole` is where to report that there are no tokens.
pub fn formula(tokens: &[Token], whole: Span) -> Reading<Formula> {
    build(Builder { tokens, hides_braces: false }, whole)
}

/// A document's formula, in which `a {- b}` is printed, and so read, as `a - b`.
pub fn printed_formula(tokens: &[Token], whole: Span) -> Reading<Formula> {
    build(Builder { tokens, hides_braces: true }, whole)
}

fn build(builder: Builder, whole: Span) -> Reading<Formula> {
    parse(Rule::formula, builder.tokens, whole, |pairs| {
        let mut formula = Formula::default();
        for pair in pairs {
            let (part, list) = match pair.as_rule() {
                Rule::quantifier => (&mut formula.variables, pair.into_inner().next()),
                Rule::conditions => (&mut formula.conditions, pair.into_inner().next()),
                Rule::list => (&mut formula.facts, Some(pair)),
                _ => continue,
            };
            part.extend(builder.list(list)?);
        }
        Ok(formula)
    })
}

/// The names of a declaration, and its classes.
pub fn declaration(tokens: &[Token], whole: Span) -> Reading<(Vec<Chain>, Vec<Chain>)> {
    parse(Rule::declaration, tokens, whole, |mut pairs| {
        let mut list =
            || Builder { tokens, hides_braces: false }.list(pairs.next().filter(|pair| pair.as_rule() == Rule::list));
        Ok((list()?, list()?))
    })
}

fn parse<T>(rule: Rule, tokens: &[Token], whole: Span, build: impl FnOnce(Pairs<Rule>) -> Reading<T>) -> Reading<T> {
    let shape: String = tokens.iter().map(|token| token.kind.shape()).collect();
    match Math::parse(rule, &shape) {
        Ok(pairs) => build(pairs),
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            Err(unexpected(tokens, at, whole))
        }
    }
}

/// Says why the grammar stopped at token `at`.
fn unexpected(tokens: &[Token], at: usize, whole: Span) -> Fault {
    let has = |kind| tokens.iter().find(|token| token.kind == kind);
    let before = at.checked_sub(1).map(|at| &tokens[at]);
    let wants_term = |token: &&Token| !token.kind.ends_operand() && token.kind != Kind::Hint;
    match (before, tokens.get(at)) {
        (_, Some(token)) if token.text == "\u{FFFD}" => {
            Fault::malformed(token.span, "this byte is not valid UTF-8").help("save the file as UTF-8")
        }
        (_, Some(token)) if token.kind == Kind::Stray => {
            let shown = token.text.escape_debug().to_string().replace("\\\\", "\\");
            let fault = Fault::malformed(token.span, format!("`{shown}` means nothing in a formula"));
            if token.text == "%" { fault.help("a comment starts with `#`") } else { fault }
        }
        (_, Some(token)) if token.kind == Kind::Implies => {
            Fault::malformed(token.span, format!("`{}` is not a relation", token.text))
                .help("write `>=` for an inequality, and `if … then …` for an implication")
        }
        (_, Some(token)) if token.kind == Kind::Semicolon => {
            Fault::outside(token.span, "`;` is outside the language").help("separate facts and arguments with `,`")
        }
        (_, Some(token)) if token.kind == Kind::Prose => {
            Fault::outside(token.span, "words inside a formula are outside the language")
        }
        (_, Some(token)) if matches!(token.kind, Kind::If | Kind::ForAll) && at > 0 => {
            Fault::malformed(token.span, format!("`{}` cannot stand here", token.text))
                .help("the order is `for all u: if CONDITION then FACT`")
        }
        (Some(last), _) if wants_term(&last) => {
            Fault::malformed(last.span, format!("a term is missing after `{}`", last.text))
        }
        (None, None) => Fault::malformed(whole, "this statement is empty"),
        (Some(last), None) => match (has(Kind::If), has(Kind::ForAll)) {
            (Some(word), _) if has(Kind::Then).is_none() => Fault::malformed(word.span, "this `if` has no `then`"),
            (_, Some(word)) => Fault::malformed(word.span, "the names after `for all` must end with `:`"),
            _ => Fault::malformed(last.span, "the formula ends too early"),
        },
        (None, Some(token)) => Fault::malformed(token.span, format!("a term is missing before `{}`", token.text)),
        (_, Some(token)) if token.kind == Kind::Hint => {
            Fault::malformed(token.span, "a hint can only follow the right side of a relation")
        }
        (_, Some(token)) => Fault::malformed(token.span, format!("`{}` cannot stand here", token.text)),
    }
}

/// Positions in the grammar's input are positions in these tokens.
#[derive(Clone, Copy)]
struct Builder<'a> {
    tokens: &'a [Token],
    hides_braces: bool,
}

impl<'a> Builder<'a> {
    fn token(self, pair: &Pair<Rule>) -> &'a Token {
        &self.tokens[pair.as_span().start()]
    }

    fn span(self, pair: &Pair<Rule>) -> Span {
        let range = pair.as_span();
        self.tokens[range.start()].span.to(self.tokens[range.end() - 1].span)
    }

    fn list(self, list: Option<Pair<Rule>>) -> Reading<Vec<Chain>> {
        list.into_iter().flat_map(Pair::into_inner).map(|chain| self.chain(chain)).collect()
    }

    fn chain(self, pair: Pair<Rule>) -> Reading<Chain> {
        let mut parts = pair.into_inner();
        let mut chain = Chain { first: self.sum(parts.next())?, links: Vec::new() };
        while let Some(part) = parts.next() {
            let token = self.token(&part);
            match (token.kind, chain.links.last_mut()) {
                (Kind::Relation(sign), _) => {
                    chain.links.push(Link {
                        sign,
                        span: token.span,
                        right: self.sum(parts.next())?,
                        hints: Vec::new(),
                    });
                }
                (_, Some(link)) => link.hints.push((token.text.to_string(), token.span)),
                _ => {}
            }
        }
        Ok(chain)
    }

    fn sum(self, pair: Option<Pair<Rule>>) -> Reading<Sum> {
        let pair = pair.expect("the grammar puts a sum on each side of a relation");
        let mut sum = Sum { span: self.span(&pair), terms: Vec::with_capacity(1) };
        let mut product = Product { negative: false, factors: Vec::with_capacity(1) };
        let (mut joint, mut script, mut negative) = (Joint::Beside, None, false);
        for part in pair.into_inner() {
            let token = self.token(&part);
            match token.kind {
                Kind::Plus | Kind::Minus if joint != Joint::Beside || script.is_some() || awaits_body(&product) => {
                    negative = token.kind == Kind::Minus;
                }
                Kind::Plus | Kind::Minus => {
                    if !product.factors.is_empty() {
                        let next = Product { negative: false, factors: Vec::with_capacity(1) };
                        sum.terms.push(std::mem::replace(&mut product, next));
                    }
                    product.negative ^= token.kind == Kind::Minus;
                }
                Kind::Joint(next) => joint = next,
                Kind::Raise => script = Some(Script::Sup as fn(Factor) -> Script),
                Kind::Lower => script = Some(Script::Sub),
                Kind::Mark => attach(&mut product, Script::Mark(token.text.clone()), token.span)?,
                Kind::Transpose => attach(&mut product, Script::Transpose, token.span)?,
                _ => {
                    let is_signed = self.hides_braces
                        && token.kind == Kind::Open(Bracket::Brace)
                        && matches!(self.tokens[part.as_span().start() + 1].kind, Kind::Plus | Kind::Minus)
                        && joint == Joint::Beside
                        && product
                            .factors
                            .last()
                            .is_some_and(|last| !last.name().is_some_and(|name| name == "E" || is_operator_word(name)));
                    let factor = Factor { negative: std::mem::take(&mut negative), ..self.atom(part)? };
                    match script.take() {
                        None if is_signed
                            && let Some([only]) = factor.inside(&[Bracket::Brace])
                            && let Some(first) = only.term() =>
                        {
                            for term in &first.terms {
                                sum.terms.push(std::mem::replace(&mut product, term.clone()));
                            }
                        }
                        Some(script) => {
                            let span = factor.span;
                            attach(&mut product, script(factor), span)?;
                        }
                        None => push(
                            &mut product,
                            Factor { joint: std::mem::replace(&mut joint, Joint::Beside), ..factor },
                        )?,
                    }
                }
            }
        }
        sum.terms.push(product);
        Ok(sum)
    }

    fn atom(self, pair: Pair<Rule>) -> Reading<Factor> {
        let (token, span) = (self.token(&pair), self.span(&pair));
        let two = |pair: Pair<Rule>| -> Reading<Box<[Factor; 2]>> {
            let parts: Vec<Factor> = pair.into_inner().map(|part| self.atom(part)).collect::<Reading<_>>()?;
            Ok(parts.try_into().expect("the grammar gives it two arguments"))
        };
        let atom = match token.kind {
            Kind::Open(bracket) => {
                let mut lists = pair.into_inner();
                Atom::Group(Group { bracket, items: self.list(lists.next())?, given: self.list(lists.next())? })
            }
            Kind::Fraction => Atom::Fraction(two(pair)?),
            Kind::Root => Atom::Root(two(pair)?),
            Kind::Number => Atom::Number(token.text.clone()),
            Kind::Hole => Atom::Hole(token.text.clone()),
            _ => Atom::Name(token.text.clone()),
        };
        Ok(Factor { spaced: token.spaced, ..Factor::new(atom, span) })
    }
}

/// Whether the product ends with `sum_j` or the like, so that a sign after it starts no new term.
fn awaits_body(product: &Product) -> bool {
    product
        .factors
        .last()
        .is_some_and(|last| matches!(last.name(), Some("sum" | "prod" | "min" | "max")) && last.subscript().is_some())
}

fn too_many(span: Span, what: &str) -> Fault {
    Fault::malformed(span, format!("there are more {what} here than the limit of {}", limits::FACTORS))
}

/// Adds a factor. Braces that hold only a name and its subscript, `grad f`, or the `f(x)` after `grad`, are dropped.
fn push(product: &mut Product, factor: Factor) -> Reading<()> {
    if product.factors.len() >= limits::FACTORS {
        return Err(too_many(factor.span, "factors"));
    }
    let inside = factor
        .inside(&[Bracket::Brace])
        .and_then(|items| if let [only] = items { only.term()?.factors() } else { None });
    let is_name = |name: &Factor| name.name().is_some() && name.superscript().is_none();
    let spliced = match inside {
        Some(all @ [name]) if is_name(name) => all,
        Some(all @ [grad, _]) if grad.name() == Some("grad") => all,
        Some(all @ [function, point])
            if function.name().is_some()
                && point.group().is_some()
                && product.factors.last().and_then(Factor::name) == Some("grad") =>
        {
            all
        }
        _ => {
            product.factors.push(factor);
            return Ok(());
        }
    };
    product.factors.push(Factor { joint: factor.joint, spaced: factor.spaced, ..spliced[0].clone() });
    product.factors.extend_from_slice(&spliced[1..]);
    Ok(())
}

fn attach(product: &mut Product, script: Script, span: Span) -> Reading<()> {
    let factor = product.factors.last_mut().expect("the grammar puts scripts after a factor");
    if factor.scripts.len() >= limits::FACTORS {
        return Err(too_many(span, "scripts"));
    }
    if matches!(script, Script::Sub(_)) && factor.subscript().is_some() {
        return Err(Fault::malformed(span, "this is a second subscript").help("write `x_{s,k}` or `f_{i_k}`"));
    }
    factor.scripts.reserve_exact(1);
    factor.scripts.push(script);
    factor.span = factor.span.to(span);
    Ok(())
}
