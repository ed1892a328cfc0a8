//! Reading terms: unfolding, the elements of sequences that they mention, and their linear structure.

use crate::term::{Map, Op, Role, Sort, Symbol, Term};

/// Unfolds every definition and writes subscripts such as `1 + k` one way, so that equal elements look equal.
#[derive(Default)]
pub struct Expander(Map<Term, Term>);

impl Expander {
    pub fn expand(&mut self, term: Term) -> Term {
        if let Some(known) = self.0.get(&term) {
            return *known;
        }
        let expanded = match (term.op(), term.args()) {
            (Op::Call(_), _) => term.unfold().map_or(term, |body| self.expand(body)),
            (_, []) => return term,
            (op, args) => {
                let mut args: Vec<_> = args.iter().map(|arg| self.expand(*arg)).collect();
                if matches!(op, Op::Symbol(_)) {
                    args.iter_mut().for_each(|arg| *arg = Index::of(*arg).map_or(*arg, Index::term));
                }
                term.with_args(&args)
            }
        };
        self.0.insert(term, expanded);
        expanded
    }
}

/// A subscript `stride * variable + offset`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Index {
    pub variable: Option<Symbol>,
    pub stride: i64,
    pub offset: i64,
}

impl Index {
    const ZERO: Index = Index { variable: None, stride: 0, offset: 0 };

    pub fn of(term: Term) -> Option<Index> {
        let mut parts = term.args().iter().map(|arg| Index::of(*arg));
        match term.op() {
            Op::Number(value) => Some(Index { offset: i32::try_from(value.to_i64()?).ok()?.into(), ..Index::ZERO }),
            Op::Symbol(symbol) if symbol.role() == Role::Variable => {
                Some(Index { variable: Some(*symbol), stride: 1, offset: 0 })
            }
            Op::Neg => parts.next()??.times(-1),
            Op::Add => parts.try_fold(Index::ZERO, |sum, part| sum.plus(part?)),
            Op::Mul => parts.try_fold(Index { offset: 1, ..Index::ZERO }, |product, part| match (product, part?) {
                (Index { variable: None, offset, .. }, other) | (other, Index { variable: None, offset, .. }) => {
                    other.times(offset)
                }
                _ => None,
            }),
            _ => None,
        }
    }

    fn new(variable: Option<Symbol>, stride: i64, offset: i64) -> Option<Index> {
        let variable = variable.filter(|_| stride != 0);
        (stride.abs().max(offset.abs()) < 1 << 31).then_some(Index { variable, stride, offset })
    }

    fn times(self, factor: i64) -> Option<Index> {
        Index::new(self.variable, self.stride * factor, self.offset * factor)
    }

    fn plus(self, other: Index) -> Option<Index> {
        if self.variable.zip(other.variable).is_some_and(|(one, other)| one != other) {
            return None;
        }
        Index::new(self.variable.or(other.variable), self.stride + other.stride, self.offset + other.offset)
    }

    fn term(self) -> Term {
        let Some(variable) = self.variable else { return self.offset.into() };
        let scaled = if self.stride == 1 { variable.into() } else { Term::from(self.stride) * variable };
        if self.offset == 0 { scaled } else { scaled + self.offset }
    }
}

pub fn variables_of(term: Term) -> impl Iterator<Item = Symbol> {
    term.symbols().iter().copied().filter(|symbol| symbol.role() == Role::Variable)
}

/// Whether a variable ranges over whole numbers or members, rather than over reals or vectors.
pub fn is_discrete(variable: Symbol) -> bool {
    matches!(variable.sort(), Sort::Natural | Sort::Draw(_))
}

/// A declared name with its subscripts, as it occurs in a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Element {
    pub symbol: Symbol,
    pub term: Term,
    pub is_averaged: bool,
}

/// Where an element stands in time relative to the variables; later is greater.
pub type Lag = [i64; 3];
/// The lag of a subscript 0. Subscripts that are neither numbers nor shifted variables count as earlier still.
const START: i64 = i64::MIN / 2;

impl Element {
    pub fn of(term: Term) -> Option<Element> {
        let symbol = term.head().filter(|symbol| symbol.role() != Role::Variable)?;
        Some(Element { symbol, term, is_averaged: false })
    }

    /// The elements in some terms, in order of appearance.
    pub fn all(terms: &[Term]) -> Vec<Element> {
        let (mut found, mut seen) = (Vec::new(), crate::term::Set::default());
        let mut pending: Vec<_> = terms.iter().rev().map(|term| (*term, false)).collect();
        while let Some((term, is_averaged)) = pending.pop() {
            if !term.symbols().is_empty() && seen.insert((term, is_averaged)) {
                found.extend(Element::of(term).map(|element| Element { is_averaged, ..element }));
                pending.extend(term.args().iter().rev().map(|arg| (*arg, is_averaged || *term.op() == Op::Expect)));
            }
        }
        found
    }

    pub fn indexes(self) -> impl Iterator<Item = Term> {
        self.term.args().iter().copied().filter(|arg| arg.is(Sort::Real))
    }

    pub fn is_sequence(self) -> bool {
        self.indexes().next().is_some()
    }

    pub fn is_start(self) -> bool {
        self.is_sequence() && self.lag() == [START; 3]
    }

    pub fn lag(self) -> Lag {
        let mut lag = [START; 3];
        for (slot, index) in lag.iter_mut().zip(self.indexes()) {
            *slot = Index::of(index)
                .map_or(START - 1, |index| index.offset + if index.variable.is_some() { 0 } else { START });
        }
        lag
    }

    /// The variables that an element's subscripts determine, if it can be the left side of a rule.
    pub fn binds(self) -> Option<Vec<Symbol>> {
        let mut bound = Vec::new();
        for arg in self.term.args() {
            match Index::of(*arg) {
                Some(Index { variable: Some(variable), stride: 1.., .. }) if !bound.contains(&variable) => {
                    bound.push(variable)
                }
                _ if arg.is_closed() && variables_of(*arg).all(|variable| bound.contains(&variable)) => {}
                _ => return None,
            }
        }
        Some(bound)
    }

    /// Whether the two might name one element for some values of their variables.
    pub fn overlaps(self, other: Element) -> bool {
        let meet = |(one, other): (&Term, &Term)| match (Index::of(*one), Index::of(*other)) {
            (Some(one), Some(other)) => match (one.variable, other.variable) {
                (None, None) => one.offset == other.offset,
                (None, _) => one.offset >= other.offset,
                (_, None) => other.offset >= one.offset,
                _ => one.stride != other.stride || (one.offset - other.offset) % one.stride == 0,
            },
            _ => true,
        };
        self.symbol == other.symbol && self.term.args().iter().zip(other.term.args()).all(meet)
    }

    /// Values of this element's variables that turn it into `other`, whatever that one's variables are.
    pub fn matched(self, other: Term) -> Option<Vec<(Symbol, Term)>> {
        let mut values = Vec::new();
        for (own, given) in self.term.args().iter().zip(other.args()) {
            match (Index::of(*own), Index::of(*given)) {
                (Some(Index { variable: Some(variable), stride: 1, offset: 0 }), _) => values.push((variable, *given)),
                (Some(Index { variable: Some(variable), stride: 1, offset }), Some(index))
                    if index.offset >= offset =>
                {
                    values.push((variable, Index { offset: index.offset - offset, ..index }.term()));
                }
                _ if own == given => {}
                _ => return None,
            }
        }
        (other.head() == Some(self.symbol)).then_some(values)
    }
}

pub fn contains(term: Term, part: Term) -> bool {
    part.head().is_none_or(|symbol| term.mentions(symbol)) && term.subterms().contains(&part)
}

pub fn replace(term: Term, part: Term, value: Term) -> Term {
    term.transform(|inner, _| (inner == part).then_some(value))
}

/// A product that leaves out factors of 1.
pub fn times(left: Term, right: Term) -> Term {
    let is_one = |term: Term| term.as_number().is_some_and(|value| value.is_one());
    if is_one(left) {
        right
    } else if is_one(right) {
        left
    } else {
        left * right
    }
}

/// A vector as `factor * unknown + rest`; a missing rest is 0.
pub fn affine(term: Term, unknown: Term) -> Option<(Term, Option<Term>)> {
    let has = |part: &Term| contains(*part, unknown);
    match term.view() {
        _ if term == unknown => Some((1.into(), None)),
        (Op::Neg, &[inner]) => affine(inner, unknown).map(|(factor, rest)| (-factor, rest.map(|rest| -rest))),
        (Op::Div, &[top, bottom]) if !has(&bottom) => {
            affine(top, unknown).map(|(factor, rest)| (factor / bottom, rest.map(|rest| rest / bottom)))
        }
        (Op::Mul, factors) => {
            let (vectors, numbers): (Vec<Term>, Vec<Term>) = factors.iter().partition(|factor| factor.is(Sort::Vector));
            let (scale, (factor, rest)) = (Term::product(&numbers), affine(*vectors.first()?, unknown)?);
            (!has(&scale)).then(|| (times(scale, factor), rest.map(|rest| scale * rest)))
        }
        (Op::Add, parts) => {
            let (with, mut rests): (Vec<Term>, Vec<Term>) = parts.iter().partition(|part| has(part));
            let mut factors = Vec::new();
            for part in with {
                let (factor, rest) = affine(part, unknown)?;
                factors.push(factor);
                rests.extend(rest);
            }
            let rest = (!rests.is_empty()).then(|| Term::total(Sort::Vector, &rests));
            (!factors.is_empty()).then(|| (Term::total(Sort::Real, &factors), rest))
        }
        _ => None,
    }
}

/// The value of `unknown` at which a vector that is affine in it vanishes.
pub fn zero_of(term: Term, unknown: Term) -> Option<Term> {
    affine(term, unknown).map(|(factor, rest)| rest.map_or(Term::zero(Sort::Vector), |rest| -rest / factor))
}
