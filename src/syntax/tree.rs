//! Formulas as they were written, before names have meanings.

use std::borrow::Cow;

use super::{Bracket, Joint, Sign};
use crate::source::Span;

/// `for all variables: if conditions then facts`.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub variables: Vec<Chain>,
    pub conditions: Vec<Chain>,
    /// What stands before `\implies`: conditions that the claim can do without if they are random.
    pub premises: Vec<Chain>,
    pub facts: Vec<Chain>,
}

/// Terms joined by relations; perhaps just one term.
#[derive(Clone, Debug)]
pub struct Chain {
    pub first: Sum,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub sign: Sign,
    pub span: Span,
    pub right: Sum,
    pub hints: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
pub struct Sum {
    pub terms: Vec<Product>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Product {
    pub negative: bool,
    pub factors: Vec<Factor>,
}

#[derive(Clone, Debug)]
pub struct Factor {
    pub joint: Joint,
    /// As in `a * -b` and `L^-1`.
    pub negative: bool,
    pub spaced: bool,
    pub atom: Atom,
    pub scripts: Vec<Script>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Atom {
    Name(Cow<'static, str>),
    Number(Cow<'static, str>),
    Hole(Cow<'static, str>),
    Group(Group),
    Fraction(Box<[Factor; 2]>),
    /// Degree and argument.
    Root(Box<[Factor; 2]>),
}

#[derive(Clone, Debug)]
pub struct Group {
    pub bracket: Bracket,
    pub items: Vec<Chain>,
    /// What follows the bar of a conditional expectation.
    pub given: Vec<Chain>,
}

#[derive(Clone, Debug)]
pub enum Script {
    Sub(Factor),
    Sup(Factor),
    Mark(Cow<'static, str>),
    Transpose,
}

impl Formula {
    pub fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.variables.iter().chain(&self.conditions).chain(&self.premises).chain(&self.facts)
    }
}

impl Chain {
    pub fn span(&self) -> Span {
        self.links.last().map_or(self.first.span, |last| self.first.span.to(last.right.span))
    }

    pub fn sides(&self) -> impl Iterator<Item = &Sum> {
        std::iter::once(&self.first).chain(self.links.iter().map(|link| &link.right))
    }

    /// The term, if the chain has no relation.
    pub fn term(&self) -> Option<&Sum> {
        self.links.is_empty().then_some(&self.first)
    }

    pub fn factor(&self) -> Option<&Factor> {
        self.term()?.factor()
    }
}

impl Sum {
    /// The factors, if the sum is one product without a sign.
    pub fn factors(&self) -> Option<&[Factor]> {
        match &self.terms[..] {
            [Product { negative: false, factors }] => Some(factors),
            _ => None,
        }
    }

    pub fn factor(&self) -> Option<&Factor> {
        if let [only] = self.factors()? { Some(only) } else { None }
    }

    pub fn is_number(&self, digits: &str) -> bool {
        self.factor().is_some_and(|factor| factor.is_number(digits))
    }

    /// Its value, if it is written as a whole number.
    pub fn whole_number(&self) -> Option<u32> {
        if let Atom::Number(digits) = &self.factor()?.atom { digits.parse().ok() } else { None }
    }

    pub fn is_dots(&self) -> bool {
        self.factor().and_then(Factor::name) == Some("\\dots")
    }

    /// Whether it is `\mathbb R^d`, or the domain of a function, which is finite everywhere.
    pub fn is_whole_space(&self) -> bool {
        match self.factors() {
            Some([space]) => {
                space.marked_name().is_some_and(|name| name == "\\mathbb{R}") && space.subscript().is_none()
            }
            Some([word, _]) => matches!(word.bare_name(), Some("dom" | "\\dom")),
            _ => false,
        }
    }

    /// The first factor, at any depth, that passes the test.
    pub fn find<'a>(&'a self, test: &mut impl FnMut(&'a Factor) -> bool) -> Option<&'a Factor> {
        self.terms.iter().flat_map(|term| &term.factors).find_map(|factor| factor.find(test))
    }
}

impl From<Sum> for Chain {
    fn from(first: Sum) -> Chain {
        Chain { first, links: Vec::new() }
    }
}

impl From<Factor> for Sum {
    fn from(factor: Factor) -> Sum {
        Sum { span: factor.span, terms: vec![Product { negative: false, factors: vec![factor] }] }
    }
}

impl Factor {
    pub fn new(atom: Atom, span: Span) -> Factor {
        Factor { joint: Joint::Beside, negative: false, spaced: true, atom, scripts: Vec::new(), span }
    }

    pub fn number(digits: &'static str, span: Span) -> Factor {
        Factor::new(Atom::Number(digits.into()), span)
    }

    /// One term in brackets.
    pub fn enclosing(bracket: Bracket, term: Sum, span: Span) -> Factor {
        Factor::new(Atom::Group(Group { bracket, items: vec![term.into()], given: Vec::new() }), span)
    }

    /// The name, whatever its scripts.
    pub fn name(&self) -> Option<&str> {
        if let Atom::Name(name) = &self.atom { Some(name) } else { None }
    }

    /// The name, if it has no scripts.
    pub fn bare_name(&self) -> Option<&str> {
        self.name().filter(|_| self.scripts.is_empty() && !self.negative)
    }

    pub fn is_number(&self, digits: &str) -> bool {
        matches!(&self.atom, Atom::Number(text) if text == digits) && self.scripts.is_empty() && !self.negative
    }

    /// Whether its only script is `^{-1}`.
    pub fn is_inverse(&self) -> bool {
        let ([Script::Sup(power)], false) = (&self.scripts[..], self.negative) else { return false };
        let items = power.items();
        let [only] = &items[..] else { return false };
        let Some([Product { negative: true, factors }]) = only.term().map(|sum| &sum.terms[..]) else { return false };
        matches!(&factors[..], [one] if one.is_number("1"))
    }

    /// The group, if its brackets only group.
    pub fn group(&self) -> Option<&Group> {
        if let Atom::Group(group) = &self.atom { Some(group).filter(|group| group.bracket.is_plain()) } else { None }
    }

    /// What the factor holds, if it is just a pair of these brackets.
    pub fn inside(&self, brackets: &[Bracket]) -> Option<&[Chain]> {
        let group = self.group().filter(|group| brackets.contains(&group.bracket) && group.given.is_empty())?;
        (self.scripts.is_empty() && !self.negative).then_some(&group.items)
    }

    /// The parts of a script or argument: the items in its brackets, or else itself.
    pub fn items(&self) -> Cow<'_, [Chain]> {
        match self.inside(&[Bracket::Brace, Bracket::Round]) {
            Some(items) => Cow::Borrowed(items),
            None => Cow::Owned(vec![Sum::from(self.clone()).into()]),
        }
    }

    /// For the superscript of `x^{(k)}` or `x^{[k]}`: what is in the brackets.
    pub fn bracketed_index(&self) -> Option<&[Chain]> {
        let [only] = self.inside(&[Bracket::Brace])? else { return None };
        only.factor()?.inside(&[Bracket::Round, Bracket::Square])
    }

    /// The parts of a script, whether it is written `_{s,k}` or `^{(s,k)}`.
    pub fn indexes(&self) -> Cow<'_, [Chain]> {
        self.bracketed_index().map_or_else(|| self.items(), Into::into)
    }

    /// The text of a script that could be a mere label, as in `L_max`, `c_1` and `x^{opt}`.
    pub fn label(&self) -> Option<String> {
        let word = |factor: &Factor| match &factor.atom {
            Atom::Name(text) | Atom::Number(text) if factor.scripts.is_empty() && !factor.negative => {
                Some(text.to_string())
            }
            _ => None,
        };
        let items = self.indexes();
        let parts = items.iter().map(|item| item.term()?.factors()?.iter().map(word).collect::<Option<String>>());
        Some(parts.collect::<Option<Vec<_>>>()?.join(","))
    }

    pub fn subscript(&self) -> Option<&Factor> {
        self.scripts.iter().find_map(|script| if let Script::Sub(sub) = script { Some(sub) } else { None })
    }

    pub fn superscript(&self) -> Option<&Factor> {
        self.scripts.iter().find_map(|script| if let Script::Sup(sup) = script { Some(sup) } else { None })
    }

    /// The name with its marks, such as `x^*`.
    pub fn marked_name(&self) -> Option<Cow<'_, str>> {
        let mut name = Cow::Borrowed(self.name()?);
        for script in &self.scripts {
            if let Script::Mark(mark) = script {
                name.to_mut().push_str(mark);
            }
        }
        Some(name)
    }

    pub fn find<'a>(&'a self, test: &mut impl FnMut(&'a Factor) -> bool) -> Option<&'a Factor> {
        if test(self) {
            return Some(self);
        }
        let within = match &self.atom {
            Atom::Group(group) => {
                group.items.iter().chain(&group.given).flat_map(Chain::sides).find_map(|side| side.find(test))
            }
            Atom::Fraction(parts) | Atom::Root(parts) => parts.iter().find_map(|part| part.find(test)),
            _ => None,
        };
        within.or_else(|| {
            self.scripts.iter().find_map(|script| match script {
                Script::Sub(inner) | Script::Sup(inner) => inner.find(test),
                _ => None,
            })
        })
    }
}
