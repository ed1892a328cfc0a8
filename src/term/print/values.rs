//! Numbers, vectors and functions, with the brackets that their meaning needs.

use super::Style;
use super::names::open_named;
use crate::algebra::Rat;
use crate::term::{Definition, Fold, Op, Sort, Term};

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grip {
    Sum,
    /// A product that starts with a minus sign.
    Negative,
    /// It ends in a `sum_` or the like, which would swallow further factors.
    OpenEnded,
    Product,
    Power,
    Atom,
}

pub(super) struct Piece {
    pub text: String,
    grip: Grip,
}

fn piece(grip: Grip, text: String) -> Piece {
    Piece { text, grip }
}

impl Style {
    pub(super) fn value(self, term: Term) -> Piece {
        let atom = |text: String| piece(Grip::Atom, text);
        let plain = |term: Term| self.value(term).text;
        let call = |ascii: &str, latex: &str| atom(self.applied(self.pick(ascii, latex), term.args()));
        match term.view() {
            (Op::Number(value), _) => self.number(value),
            (Op::ZeroVector, _) => atom("0".into()),
            (Op::UnitVector, _) => atom(self.name("unit")),
            (Op::Symbol(symbol), subscripts) => self.named(self.symbol(*symbol), subscripts),
            (Op::Bound(index, _), _) => atom(self.name(&format!("bound_{index}"))),
            (Op::Call(definition), args) => self.call(*definition, args),
            (Op::Add, [first, rest @ ..]) => self.sum(*first, rest),
            (Op::Mul, factors @ [_, ..]) => self.product(factors),
            (Op::Neg, &[inner]) => piece(Grip::Negative, format!("-{}", self.operand(inner, Grip::OpenEnded))),
            (Op::Div, &[top, bottom]) => self.quotient(top, bottom),
            (Op::Pow, &[base, exponent]) => self.power(base, exponent),
            (Op::Inner, &[left, right]) => {
                let (open, close) = self.pick(("<", ">"), ("\\langle ", " \\rangle"));
                atom(format!("{open}{}, {}{close}", plain(left), plain(right)))
            }
            (Op::Norm, &[inner]) => atom(match plain(inner) {
                inner if self == Style::Latex => self.fenced("\\lVert ", &inner, " \\rVert"),
                inner if inner.contains('|') => format!("||({inner})||"),
                inner => format!("||{inner}||"),
            }),
            (Op::Sqrt, &[inner]) if self == Style::Latex => atom(format!("\\sqrt{{{}}}", plain(inner))),
            (Op::Abs, &[inner]) if self == Style::Latex => atom(self.fenced("\\lvert ", &plain(inner), " \\rvert")),
            (Op::Ceil, &[inner]) if self == Style::Latex => atom(self.fenced("\\lceil ", &plain(inner), " \\rceil")),
            (Op::Floor, &[inner]) if self == Style::Latex => atom(self.fenced("\\lfloor ", &plain(inner), " \\rfloor")),
            (Op::Sqrt, _) => call("sqrt", "\\sqrt"),
            (Op::Abs, _) => call("abs", "\\operatorname{abs}"),
            (Op::Ceil, _) => call("ceil", "\\operatorname{ceil}"),
            (Op::Floor, _) => call("floor", "\\operatorname{floor}"),
            (Op::Exp, _) => call("exp", "\\exp"),
            (Op::Log, _) => call("log", "\\log"),
            (Op::Min, _) => call("min", "\\min"),
            (Op::Max, _) => call("max", "\\max"),
            (Op::Apply, &[function, point]) => match function.view() {
                (Op::Lambda, [body]) => self.value(body.instantiate(point)),
                (Op::Gradient, _) => piece(Grip::Power, self.applied(&plain(function), &[point])),
                _ => atom(self.applied(&plain(function), &[point])),
            },
            (Op::Gradient, &[function]) => atom(format!("{} {}", self.pick("grad", "\\nabla"), plain(function))),
            (Op::Subgradient, &[function, point]) => piece(Grip::Power, self.subdifferential(function, point)),
            (Op::Prox, &[step, function, point]) if self == Style::Latex => {
                let scaled = format!("{} {}", self.operand(step, Grip::Product), plain(function));
                atom(self.applied(&format!("\\operatorname{{prox}}_{{{scaled}}}"), &[point]))
            }
            (Op::Project, &[set, point]) if self == Style::Latex => {
                atom(self.applied(&self.subscripted("\\Pi".into(), &[set]), &[point]))
            }
            (Op::Prox, _) => call("prox", "\\operatorname{prox}"),
            (Op::Project, _) => call("proj", "\\operatorname{proj}"),
            (Op::Expect, [inner, step @ ..]) => atom(self.expectation(step, without_means(*inner))),
            _ => self.binder(term).unwrap_or_else(|| atom(format!("{term:?}"))),
        }
    }

    fn binder(self, term: Term) -> Option<Piece> {
        let (variable, body) = open_named(term)?;
        let name = self.symbol(variable);
        Some(match term.view() {
            (Op::Lambda, _) => {
                let mapping = format!("{name} {} {}", self.pick("->", "\\mapsto"), self.value(body).text);
                piece(Grip::Atom, self.bracketed(&mapping))
            }
            // A plain `E` would also average over the draws behind the iterates.
            (Op::Mean(_), _) if body.mentions_process() => {
                piece(Grip::Atom, self.expectation(&[variable.into()], body))
            }
            (Op::Mean(_), _) => piece(Grip::Atom, self.expectation(&[], body)),
            (Op::Fold(kind), &[lower, upper, _]) => {
                let word = match kind {
                    Fold::Sum => "sum",
                    Fold::Product => "prod",
                    Fold::Min => "min",
                    Fold::Max => "max",
                };
                let limits = format!("_{{{name}={}}}^{{{}}}", self.compact(lower), self.compact(upper));
                let body = self.operand(body, Grip::OpenEnded);
                piece(Grip::OpenEnded, format!("{}{word}{limits} {body}", self.pick("", "\\")))
            }
            _ => return None,
        })
    }

    fn number(self, value: &Rat) -> Piece {
        if value.is_negative() {
            piece(Grip::Negative, format!("-{}", self.number(&value.abs()).text))
        } else if value.is_integer() {
            piece(Grip::Atom, value.to_string())
        } else {
            self.quotient(value.numerator().into(), value.denominator().into())
        }
    }

    fn named(self, name: String, subscripts: &[Term]) -> Piece {
        let grip = if name.contains(['^', '\'', ' ']) { Grip::Power } else { Grip::Atom };
        piece(grip, self.subscripted(name, subscripts))
    }

    fn call(self, definition: Definition, args: &[Term]) -> Piece {
        let (subscripts, rest) = args.split_at(definition.subscripts().min(args.len()));
        let head = self.named(self.name(definition.name()), subscripts);
        let written: Vec<Term> = rest.iter().copied().filter(|arg| !is_draw(*arg)).collect();
        if written.is_empty() { head } else { piece(Grip::Atom, self.applied(&head.text, &written)) }
    }

    pub(super) fn definition(self, definition: Definition) -> String {
        let parameters: Vec<Term> = definition.parameters().iter().map(|name| Term::from(*name)).collect();
        let (subscripts, rest) = parameters.split_at(definition.subscripts().min(parameters.len()));
        let mut head = self.subscripted(self.name(definition.name()), subscripts);
        let mut arguments: Vec<_> = rest.iter().filter(|arg| !is_draw(**arg)).filter_map(|arg| arg.head()).collect();
        let mut body = definition.body();
        if let (Op::Lambda, Some((variable, value))) = (body.op(), open_named(body)) {
            arguments.push(variable);
            body = value;
        }
        if !arguments.is_empty() {
            head += &self.bracketed(&self.variables(&arguments));
        }
        format!("{head} = {}", self.value(body).text)
    }

    fn sum(self, first: Term, rest: &[Term]) -> Piece {
        let mut sum = self.value(first);
        for part in rest {
            let part = self.operand(*part, Grip::Negative);
            sum.text += &part.strip_prefix('-').map_or_else(|| format!(" + {part}"), |size| format!(" - {size}"));
            sum.grip = Grip::Sum;
        }
        sum
    }

    fn product(self, factors: &[Term]) -> Piece {
        let mut product = piece(Grip::Product, String::new());
        for (at, factor) in factors.iter().enumerate() {
            let next = self.value(*factor);
            let fits = match next.grip {
                Grip::Sum => false,
                Grip::Negative => at == 0 && !factor.subterms().iter().any(|part| matches!(part.op(), Op::Fold(_))),
                Grip::OpenEnded => at + 1 == factors.len(),
                _ => true,
            };
            let text = if fits { next.text } else { self.bracketed(&next.text) };
            product.grip = if fits { product.grip.min(next.grip) } else { product.grip };
            product.text += match self {
                _ if at == 0 => "",
                Style::Explicit => "*",
                _ if text.starts_with(|first: char| first.is_ascii_digit()) => self.pick(" * ", " \\cdot "),
                Style::Latex if text.starts_with("{\\mathrm") => " \\, ",
                _ => " ",
            };
            product.text += &text;
        }
        product
    }

    fn quotient(self, top: Term, bottom: Term) -> Piece {
        if self == Style::Latex {
            return piece(Grip::Product, format!("\\frac{{{}}}{{{}}}", self.value(top).text, self.value(bottom).text));
        }
        let (sign, top) = match top.view() {
            (Op::Neg, &[size]) => ("-", size),
            (Op::Number(value), _) if value.is_negative() => ("-", value.abs().into()),
            _ => ("", top),
        };
        let text = format!("{sign}{}/{}", self.operand(top, Grip::Product), self.operand(bottom, Grip::Power));
        piece(if sign.is_empty() { Grip::Product } else { Grip::Negative }, text)
    }

    fn power(self, base: Term, exponent: Term) -> Piece {
        let exponent = match self {
            Style::Explicit => self.operand(exponent, Grip::Atom),
            _ => self.script(&self.compact(exponent)),
        };
        piece(Grip::Power, format!("{}^{exponent}", self.operand(base, Grip::Atom)))
    }

    fn expectation(self, given: &[Term], inner: Term) -> String {
        self.subscripted(self.pick("E", "\\mathbb{E}").into(), given) + &self.fenced("[", &self.value(inner).text, "]")
    }

    pub(super) fn subdifferential(self, function: Term, point: Term) -> String {
        self.applied(&format!("{} {}", self.pick("subgrad", "\\partial"), self.value(function).text), &[point])
    }

    pub(super) fn applied(self, head: &str, args: &[Term]) -> String {
        let args: Vec<String> = args.iter().map(|arg| self.value(*arg).text).collect();
        format!("{head}{}", self.bracketed(&args.join(", ")))
    }

    /// A term that stands before a hyphen, as in `L-smooth`.
    pub(super) fn prefix(self, term: Term) -> String {
        self.operand(term, Grip::Power)
    }

    /// The term, in brackets if it holds together less tightly than `least`.
    fn operand(self, term: Term, least: Grip) -> String {
        let Piece { text, grip } = self.value(term);
        if grip < least { self.bracketed(&text) } else { text }
    }

    pub(super) fn bracketed(self, text: &str) -> String {
        self.fenced("(", text, ")")
    }

    fn fenced(self, open: &str, text: &str, close: &str) -> String {
        if self == Style::Latex && ["\\frac", "\\sum", "\\prod"].iter().any(|tall| text.contains(tall)) {
            format!("\\left{open}{text}\\right{}", close.trim_start())
        } else {
            format!("{open}{text}{close}")
        }
    }
}

fn is_draw(term: Term) -> bool {
    matches!(term.checked_sort(), Some(Sort::Draw(_)))
}

/// Directly under an expectation, the averages over plain draws are part of the same `E`.
fn without_means(term: Term) -> Term {
    match (term.op(), open_named(term)) {
        (Op::Mean(_), Some((_, body))) => without_means(body),
        _ => term,
    }
}
