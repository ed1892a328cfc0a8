//! A term as a ratio of polynomials in one unknown number, with terms for coefficients.

use super::shape::{contains, times};
use crate::term::{Op, Term};

const MAX_DEGREE: usize = 2;

/// Coefficients from the constant up; a missing one is 0.
pub type Polynomial = Vec<Option<Term>>;

#[derive(Clone, Debug)]
pub struct Fraction {
    pub top: Polynomial,
    pub bottom: Polynomial,
}

fn sum(left: &Polynomial, right: &Polynomial) -> Polynomial {
    let both =
        |at: usize| [left, right].into_iter().filter_map(|side| *side.get(at)?).reduce(|left, right| left + right);
    (0..left.len().max(right.len())).map(both).collect()
}

fn product(left: &Polynomial, right: &Polynomial, multiply: fn(Term, Term) -> Term) -> Option<Polynomial> {
    let row = |(shift, left): (usize, &Option<Term>)| -> Polynomial {
        std::iter::repeat_n(None, shift).chain(right.iter().map(|right| Some(multiply((*left)?, (*right)?)))).collect()
    };
    let result = left.iter().enumerate().map(row).fold(Vec::new(), |total, row| sum(&total, &row));
    (result.len() <= MAX_DEGREE + 1).then_some(result)
}

impl Fraction {
    fn whole(top: Polynomial) -> Fraction {
        Fraction { top, bottom: vec![Some(1.into())] }
    }

    /// `None` if the term is no such ratio, or its degree is too high.
    pub fn of(term: Term, unknown: Term) -> Option<Fraction> {
        if term == unknown {
            return Some(Fraction::whole(vec![None, Some(1.into())]));
        }
        if !contains(term, unknown) {
            return Some(Fraction::whole(vec![Some(term)]));
        }
        let of = |part: &Term| Fraction::of(*part, unknown);
        match term.view() {
            (Op::Neg, [inner]) => Some(of(inner)?.map(|coefficient| -coefficient)),
            (Op::Add, parts) => {
                // One flat sum of the known parts keeps a long sum from becoming a deep one.
                let (open, known): (Vec<Term>, Vec<Term>) = parts.iter().partition(|part| contains(**part, unknown));
                let total = open[1..].iter().try_fold(of(&open[0])?, |total, part| total.plus(&of(part)?))?;
                if known.is_empty() {
                    Some(total)
                } else {
                    total.plus(&Fraction::whole(vec![Some(Term::total(term.checked_sort()?, &known))]))
                }
            }
            (Op::Mul, [first, rest @ ..]) => {
                rest.iter().try_fold(of(first)?, |total, part| total.times(&of(part)?, times))
            }
            (Op::Inner, [left, right]) => of(left)?.times(&of(right)?, Term::dot),
            (Op::Div, [top, bottom]) if !contains(*bottom, unknown) => Some(of(top)?.map(|top| top / *bottom)),
            (Op::Div, [top, bottom]) => of(top)?.times(&of(bottom)?.inverse(), times),
            (Op::Pow, [base, exponent]) => match (base.view(), exponent.as_number()?.to_i64()?) {
                ((Op::Norm, [vector]), 2) => of(&vector.dot(*vector)),
                ((Op::Abs, [inner]), 2) => of(&(*inner * *inner)),
                ((Op::Sqrt, [inner]), 2) => of(inner),
                (_, 1) => of(base),
                (_, 2) => of(&(*base * *base)),
                (_, power @ (-2 | -1)) => Some(of(&base.pow(-power))?.inverse()),
                _ => None,
            },
            (Op::Expect | Op::Mean(_), [body, step @ ..]) => {
                let inner = of(body).filter(|inner| inner.bottom.len() == 1)?;
                Some(inner.map(|coefficient| term.with_args(&[&[coefficient], step].concat())))
            }
            _ => None,
        }
    }

    fn map(self, change: impl Fn(Term) -> Term) -> Fraction {
        Fraction { top: self.top.into_iter().map(|coefficient| coefficient.map(&change)).collect(), ..self }
    }

    fn inverse(self) -> Fraction {
        Fraction { top: self.bottom, bottom: self.top }
    }

    fn plus(&self, other: &Fraction) -> Option<Fraction> {
        if self.bottom == other.bottom {
            return Some(Fraction { top: sum(&self.top, &other.top), bottom: self.bottom.clone() });
        }
        let top = sum(&product(&self.top, &other.bottom, times)?, &product(&other.top, &self.bottom, times)?);
        Some(Fraction { top, bottom: product(&self.bottom, &other.bottom, times)? })
    }

    fn times(&self, other: &Fraction, multiply: fn(Term, Term) -> Term) -> Option<Fraction> {
        Some(Fraction {
            top: product(&self.top, &other.top, multiply)?,
            bottom: product(&self.bottom, &other.bottom, times)?,
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.top.iter().chain(&self.bottom).flatten().copied()
    }
}
