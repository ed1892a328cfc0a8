//! The operations that terms are made of, and their typing.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::intern::{Interned, Table};
use super::{Definition, Population, Role, Sort, Symbol};
use crate::algebra::Rat;

/// An operation applied to arguments. Facts are terms too, of sort `Fact`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(Interned<Node>);

struct Node {
    op: Op,
    args: Box<[Term]>,
    sort: Option<Sort>,
    /// The bound variables whose binders are outside of the term, in ascending order.
    loose: Box<[(u32, Sort)]>,
    /// The free symbols, those reached through definitions included, in ascending order.
    symbols: Box<[Symbol]>,
}

/// Each variant's comment lists its arguments. A `body` sees one more bound variable.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Op {
    Number(Rat),
    ZeroVector,
    /// Some fixed vector of length 1; one exists because d ≥ 1.
    UnitVector,
    /// The subscripts.
    #[serde(skip)]
    Symbol(Symbol),
    /// The variable of the n-th enclosing binder, counting from 0.
    Bound(u32, Sort),
    /// One argument for each of the definition's parameters.
    #[serde(skip)]
    Call(Definition),
    /// Numbers, or vectors.
    Add,
    /// Numbers, and at most one vector.
    Mul,
    Neg,
    /// A number or vector, and its divisor.
    Div,
    /// Base, exponent.
    Pow,
    Inner,
    Norm,
    Sqrt,
    Abs,
    Exp,
    Log,
    Ceil,
    Floor,
    /// Two numbers.
    Min,
    /// Two numbers.
    Max,
    /// A function or operator, and a point.
    Apply,
    /// `body`, a number or vector that depends on a bound vector: a function or an operator.
    Lambda,
    /// A function. The result is an operator, so `grad f(x)` is `Apply(Gradient(f), x)`.
    Gradient,
    /// A convex function and a point: some fixed choice among the subgradients there.
    Subgradient,
    /// Step size, function, point.
    Prox,
    /// Set, point.
    Project,
    /// Lower limit, upper limit, `body`; both limits are included.
    Fold(Fold),
    /// `body`, averaged over a bound draw while everything else is held fixed.
    Mean(Population),
    /// A number or vector, then the indexes of a step: its expectation given all that was drawn before
    /// that step. Steps are ordered lexicographically, and missing indexes are 0.
    Expect,
    Relation(Relation),
    /// A function or operator, then the class's constant if it takes one.
    Is(Class),
    /// Point, function, and optionally the set over which it is minimized.
    Minimizes,
    /// Vector, function, point.
    InSubdifferential,
    /// Point, set.
    Member,
    /// Condition, conclusion.
    Implies,
    /// `body`, a fact.
    ForAll(Sort),
    False,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    /// Only side conditions use this; files cannot state it.
    NotEqual,
    LessEqual,
    Less,
    GreaterEqual,
    Greater,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Class {
    Differentiable,
    Convex,
    StronglyConvex,
    Smooth,
    UpperSmooth,
    LowerSmooth,
    Lipschitz,
    Monotone,
    StronglyMonotone,
    Cocoercive,
}

impl Class {
    pub const ALL: [Class; 10] = {
        use Class::*;
        [
            Differentiable,
            Convex,
            StronglyConvex,
            Smooth,
            UpperSmooth,
            LowerSmooth,
            Lipschitz,
            Monotone,
            StronglyMonotone,
            Cocoercive,
        ]
    };

    /// The name that files use.
    pub fn name(self) -> &'static str {
        match self {
            Class::Differentiable => "differentiable",
            Class::Convex => "convex",
            Class::StronglyConvex => "strongly_convex",
            Class::Smooth => "smooth",
            Class::UpperSmooth => "upper_smooth",
            Class::LowerSmooth => "lower_smooth",
            Class::Lipschitz => "lipschitz",
            Class::Monotone => "monotone",
            Class::StronglyMonotone => "strongly_monotone",
            Class::Cocoercive => "cocoercive",
        }
    }

    pub fn takes_constant(self) -> bool {
        !matches!(self, Class::Differentiable | Class::Convex | Class::Monotone)
    }

    pub fn applies_to(self, sort: Sort) -> bool {
        match self {
            Class::Lipschitz => matches!(sort, Sort::Function | Sort::Operator),
            Class::Monotone | Class::StronglyMonotone | Class::Cocoercive => sort == Sort::Operator,
            _ => sort == Sort::Function,
        }
    }

    pub fn implies_differentiable(self) -> bool {
        matches!(self, Class::Differentiable | Class::Smooth | Class::UpperSmooth | Class::LowerSmooth)
    }
}

impl Op {
    /// The sort of the variable that this operation binds in its last argument.
    pub fn binds(&self) -> Option<Sort> {
        match self {
            Op::Lambda => Some(Sort::Vector),
            Op::Fold(_) => Some(Sort::Natural),
            Op::Mean(population) => Some(Sort::Draw(*population)),
            Op::ForAll(sort) => Some(*sort),
            _ => None,
        }
    }

    /// The sort of the result, or `None` if the arguments do not fit.
    fn result(&self, args: &[Term]) -> Option<Sort> {
        use Sort::{Fact, Function, Operator, Real, Set, Vector};
        let sorts = args.iter().map(|arg| arg.checked_sort()).collect::<Option<smallvec::SmallVec<Sort, 4>>>()?;
        let fit = |wanted: &mut dyn Iterator<Item = Sort>| wanted.map(Sort::of_terms).eq(sorts.iter().copied());
        Some(match (self, sorts.as_slice()) {
            (Op::Number(_), []) => Real,
            (Op::ZeroVector | Op::UnitVector, []) => Vector,
            (Op::Symbol(symbol), _) if fit(&mut symbol.subscripts().iter().copied()) => symbol.sort().of_terms(),
            (Op::Bound(_, sort), []) => sort.of_terms(),
            (Op::Call(definition), _) if fit(&mut definition.parameters().iter().map(|name| name.sort())) => {
                definition.checked_sort()?
            }
            (Op::Add, [sort @ (Real | Vector), rest @ ..]) if rest.iter().all(|other| other == sort) => *sort,
            (Op::Mul, [_, ..]) => match sorts.iter().filter(|sort| **sort != Real).collect::<Vec<_>>()[..] {
                [] => Real,
                [Vector] => Vector,
                _ => return None,
            },
            (Op::Neg | Op::Mean(_), [sort @ (Real | Vector)]) | (Op::Div, [sort @ (Real | Vector), Real]) => *sort,
            (Op::Pow | Op::Min | Op::Max, [Real, Real]) | (Op::Inner, [Vector, Vector]) | (Op::Norm, [Vector]) => Real,
            (Op::Sqrt | Op::Abs | Op::Exp | Op::Log | Op::Ceil | Op::Floor, [Real]) => Real,
            (Op::Apply, [Function, Vector]) | (Op::Fold(_), [Real, Real, Real]) => Real,
            (Op::Apply, [Operator, Vector]) | (Op::Subgradient, [Function, Vector]) => Vector,
            (Op::Prox, [Real, Function, Vector]) | (Op::Project, [Set, Vector]) => Vector,
            (Op::Fold(Fold::Sum), [Real, Real, Vector]) => Vector,
            (Op::Lambda, [Real]) => Function,
            (Op::Lambda, [Vector]) | (Op::Gradient, [Function]) => Operator,
            (Op::Expect, [sort @ (Real | Vector), step @ ..]) if step.iter().all(|index| *index == Real) => *sort,
            (Op::Relation(_), [Real, Real]) => Fact,
            (Op::Relation(Relation::Equal), [left @ (Vector | Operator), right]) if left == right => Fact,
            (Op::Is(class), [sort]) if class.applies_to(*sort) && !class.takes_constant() => Fact,
            (Op::Is(class), [sort, Real]) if class.applies_to(*sort) && class.takes_constant() => Fact,
            (Op::Minimizes, [Vector, Function] | [Vector, Function, Set]) => Fact,
            (Op::InSubdifferential, [Vector, Function, Vector]) | (Op::Member, [Vector, Set]) => Fact,
            (Op::Implies, [Fact, Fact]) | (Op::ForAll(_), [Fact]) | (Op::False, []) => Fact,
            _ => return None,
        })
    }
}

impl Node {
    fn new(op: Op, args: &[Term]) -> Node {
        let mut symbols: Vec<Symbol> = args.iter().flat_map(|arg| arg.symbols()).copied().collect();
        let body = op.binds().and(args.len().checked_sub(1));
        let (mut loose, mut sort) = (Vec::new(), op.result(args));
        for (at, arg) in args.iter().enumerate() {
            for &(index, own) in &arg.0.get().loose {
                match index.checked_sub(u32::from(Some(at) == body)) {
                    Some(index) => loose.push((index, own)),
                    None => sort = sort.filter(|_| op.binds() == Some(own)),
                }
            }
        }
        match &op {
            Op::Symbol(symbol) => symbols.push(*symbol),
            Op::Bound(index, own) => loose.push((*index, *own)),
            Op::Call(definition) => {
                symbols
                    .extend(definition.body().symbols().iter().filter(|name| !definition.parameters().contains(name)));
            }
            _ => {}
        }
        symbols.sort_unstable();
        symbols.dedup();
        loose.sort_unstable();
        loose.dedup();
        Node { sort, op, args: args.into(), loose: loose.into(), symbols: symbols.into() }
    }
}

impl Term {
    /// Ill-sorted terms can be built, and the kernel accepts none; see [`Term::checked_sort`].
    pub fn new(op: Op, args: &[Term]) -> Term {
        static TERMS: Table<Node> = Table::new();
        Term(TERMS.find_or_make(
            &(&op, args),
            |node| node.op == op && *node.args == *args,
            || Node::new(op.clone(), args),
        ))
    }

    pub fn op(self) -> &'static Op {
        &self.0.get().op
    }

    pub fn args(self) -> &'static [Term] {
        &self.0.get().args
    }

    /// Operation and arguments together, for matching.
    pub fn view(self) -> (&'static Op, &'static [Term]) {
        (self.op(), self.args())
    }

    /// The sort, or `None` if some operation in the term has arguments that do not fit.
    pub fn checked_sort(self) -> Option<Sort> {
        self.0.get().sort
    }

    pub fn is(self, sort: Sort) -> bool {
        self.checked_sort() == Some(sort)
    }

    /// How many binders must enclose the term before it is closed.
    pub(super) fn loose(self) -> u32 {
        self.0.get().loose.last().map_or(0, |(index, _)| index.saturating_add(1))
    }

    /// Whether every bound variable in the term has its binder there too.
    pub fn is_closed(self) -> bool {
        self.loose() == 0
    }

    /// The free symbols, those inside the definitions that it calls included.
    pub fn symbols(self) -> &'static [Symbol] {
        &self.0.get().symbols
    }

    pub fn mentions(self, symbol: Symbol) -> bool {
        self.symbols().contains(&symbol)
    }

    /// Whether the term mentions a name that may depend on the draws of steps.
    pub fn mentions_process(self) -> bool {
        self.symbols().iter().any(|symbol| matches!(symbol.role(), Role::Adapted | Role::Drawn))
    }

    pub fn as_number(self) -> Option<&'static Rat> {
        if let Op::Number(value) = self.op() { Some(value) } else { None }
    }

    /// The name at the head of the term, whatever its subscripts.
    pub fn head(self) -> Option<Symbol> {
        if let Op::Symbol(symbol) = self.op() { Some(*symbol) } else { None }
    }

    /// Whether the term is a whole number wherever it is defined, judging by its shape.
    pub fn is_whole(self) -> bool {
        self.has_whole_shape(false)
    }

    /// Whether the term is one of 0, 1, 2, … wherever it is defined, judging by its shape.
    pub fn is_natural(self) -> bool {
        self.has_whole_shape(true)
    }

    fn has_whole_shape(self, natural: bool) -> bool {
        match self.view() {
            (Op::Number(value), _) => value.is_integer() && !(natural && value.is_negative()),
            (Op::Symbol(symbol), _) => symbol.sort() == Sort::Natural,
            (Op::Bound(_, sort), _) => *sort == Sort::Natural,
            (Op::Call(_), _) => self.unfold().is_some_and(|body| body.has_whole_shape(natural)),
            (Op::Add | Op::Mul | Op::Min | Op::Max, args) => args.iter().all(|arg| arg.has_whole_shape(natural)),
            (Op::Pow, [base, exponent]) => base.has_whole_shape(natural) && exponent.is_natural(),
            (Op::Fold(_), [lower, _, body]) => lower.is_natural() && body.has_whole_shape(natural),
            (Op::Neg, [inner]) => !natural && inner.is_whole(),
            (Op::Abs, [inner]) => inner.is_whole(),
            (Op::Ceil | Op::Floor, _) => !natural,
            _ => false,
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.op() {
            Op::Number(value) => write!(out, "{value}")?,
            Op::Symbol(symbol) => write!(out, "{symbol:?}")?,
            Op::Call(definition) => write!(out, "{definition:?}")?,
            other => write!(out, "{other:?}")?,
        }
        if self.args().is_empty() { Ok(()) } else { write!(out, "{:?}", self.args()) }
    }
}
