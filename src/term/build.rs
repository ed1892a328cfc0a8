//! Constructors and operators, so that code which builds terms reads like the formula.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Class, Fold, Op, Relation, Sort, Symbol, Term};
use crate::algebra::Rat;

impl From<Rat> for Term {
    fn from(value: Rat) -> Term {
        Term::new(Op::Number(value), &[])
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Term {
        Rat::from(value).into()
    }
}

impl From<Symbol> for Term {
    fn from(symbol: Symbol) -> Term {
        Term::new(Op::Symbol(symbol), &[])
    }
}

impl<T: Into<Term>> Add<T> for Term {
    type Output = Term;
    fn add(self, other: T) -> Term {
        Term::new(Op::Add, &[self, other.into()])
    }
}

impl<T: Into<Term>> Sub<T> for Term {
    type Output = Term;
    fn sub(self, other: T) -> Term {
        Term::new(Op::Add, &[self, other.into().neg()])
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Term;
    fn mul(self, other: T) -> Term {
        Term::new(Op::Mul, &[self, other.into()])
    }
}

impl<T: Into<Term>> Div<T> for Term {
    type Output = Term;
    fn div(self, other: T) -> Term {
        Term::new(Op::Div, &[self, other.into()])
    }
}

impl Neg for Term {
    type Output = Term;
    fn neg(self) -> Term {
        Term::new(Op::Neg, &[self])
    }
}

impl Term {
    /// The number 0, or the zero vector.
    pub fn zero(sort: Sort) -> Term {
        if sort == Sort::Vector { Term::new(Op::ZeroVector, &[]) } else { 0.into() }
    }

    /// The zero of this term's sort.
    pub fn zero_like(self) -> Term {
        Term::zero(self.checked_sort().unwrap_or(Sort::Real))
    }

    /// The sum of any number of terms of this sort.
    pub fn total(sort: Sort, terms: &[Term]) -> Term {
        match terms {
            [] => Term::zero(sort),
            [only] => *only,
            _ => Term::new(Op::Add, terms),
        }
    }

    /// The product of any number of factors.
    pub fn product(factors: &[Term]) -> Term {
        match factors {
            [] => 1.into(),
            [only] => *only,
            _ => Term::new(Op::Mul, factors),
        }
    }

    /// An operation of one argument, such as `Op::Sqrt`, applied to this term.
    pub fn under(self, op: Op) -> Term {
        Term::new(op, &[self])
    }

    pub fn pow(self, exponent: impl Into<Term>) -> Term {
        Term::new(Op::Pow, &[self, exponent.into()])
    }

    pub fn dot(self, other: Term) -> Term {
        Term::new(Op::Inner, &[self, other])
    }

    pub fn norm_squared(self) -> Term {
        self.under(Op::Norm).pow(2)
    }

    /// This function or operator at a point.
    pub fn at(self, point: Term) -> Term {
        Term::new(Op::Apply, &[self, point])
    }

    /// This function's gradient at a point.
    pub fn gradient_at(self, point: Term) -> Term {
        self.under(Op::Gradient).at(point)
    }

    /// The function or operator that sends `variable` to `value`.
    pub fn lambda(variable: Symbol, value: Term) -> Term {
        value.abstracted(variable).under(Op::Lambda)
    }

    pub fn fold(kind: Fold, variable: Symbol, lower: Term, upper: Term, value: Term) -> Term {
        Term::new(Op::Fold(kind), &[lower, upper, value.abstracted(variable)])
    }

    /// The average of this term over the variable `draw`; the term itself if that is no draw.
    pub fn mean_over(self, draw: Symbol) -> Term {
        match draw.sort() {
            Sort::Draw(population) => self.abstracted(draw).under(Op::Mean(population)),
            _ => self,
        }
    }

    /// The expectation given all before `step`; given nothing if that is empty.
    pub fn expect(self, step: &[Term]) -> Term {
        Term::new(Op::Expect, &[&[self], step].concat())
    }

    pub fn relate(self, relation: Relation, other: impl Into<Term>) -> Term {
        Term::new(Op::Relation(relation), &[self, other.into()])
    }

    pub fn equals(self, other: impl Into<Term>) -> Term {
        self.relate(Relation::Equal, other)
    }

    pub fn at_most(self, other: impl Into<Term>) -> Term {
        self.relate(Relation::LessEqual, other)
    }

    pub fn at_least(self, other: impl Into<Term>) -> Term {
        self.relate(Relation::GreaterEqual, other)
    }

    pub fn exceeds(self, other: impl Into<Term>) -> Term {
        self.relate(Relation::Greater, other)
    }

    /// The fact that this function or operator has a class.
    pub fn has_class(self, class: Class, constant: Option<Term>) -> Term {
        Term::new(Op::Is(class), &[&[self], constant.as_slice()].concat())
    }

    /// This fact, under conditions; the first is outermost.
    pub fn given(self, conditions: &[Term]) -> Term {
        conditions.iter().rev().fold(self, |fact, condition| Term::new(Op::Implies, &[*condition, fact]))
    }

    /// This fact, for all values of the variables; the first is outermost.
    pub fn for_all(self, variables: &[Symbol]) -> Term {
        variables
            .iter()
            .rev()
            .fold(self, |fact, variable| fact.abstracted(*variable).under(Op::ForAll(variable.sort())))
    }

    pub fn falsehood() -> Term {
        Term::new(Op::False, &[])
    }

    /// For a relation: the difference of its sides, and how that compares with zero. The comparison is
    /// never `Less` or `LessEqual`.
    pub fn as_difference(self) -> Option<(Term, Relation)> {
        let (Op::Relation(relation), &[left, right]) = self.view() else { return None };
        let (high, low, relation) = match relation {
            Relation::LessEqual => (right, left, Relation::GreaterEqual),
            Relation::Less => (right, left, Relation::Greater),
            other => (left, right, *other),
        };
        Some((if low.as_number().is_some_and(Rat::is_zero) { high } else { high - low }, relation))
    }
}
