//! Certificates that a term is zero, positive or nonnegative.

use super::{Normalizer, Rejection, obligations};
use crate::term::{Op, Relation, Sort, Term};

/// A term built so that its sign is evident.
#[derive(Clone, Debug, PartialEq)]
pub enum Sign {
    /// The n-th fact in use, as the difference of its sides.
    Fact(usize),
    /// Any defined term. Only a constant has a known sign.
    Term(Term),
    Sum(Vec<Sign>),
    Product(Vec<Sign>),
    /// The square of a number, or the squared norm of a vector.
    Square(Box<Sign>),
    Inverse(Box<Sign>),
    /// One value, shown to be nonnegative and shown to be nonzero.
    Strict(Box<[Sign; 2]>),
    /// `a - b`, from a ≥ 0 and a² − b² ≥ 0, in that order.
    Dominates(Box<[Sign; 2]>, Term),
    /// Σ c_k a^k b^(d−k) / (a + b)^d, from a ≥ 0, b ≥ 0 and a + b > 0, in that order, and c_0, …, c_d ≥ 0.
    Bernstein(Box<[Sign; 3]>, Vec<Sign>),
}

impl Sign {
    /// The term that this stands for, given the facts in use.
    pub fn value(&self, facts: &[Term], normalizer: &mut Normalizer) -> Result<Term, Rejection> {
        Reader { facts, normalizer, obligations: Vec::new() }.read(self).map(|(term, _)| term)
    }
}

/// What is known of a value's sign.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Known {
    Zero,
    Positive,
    NonNegative,
    NonZero,
    Nothing,
}

impl Known {
    pub(super) fn of(relation: Relation) -> Known {
        match relation {
            Relation::Equal => Known::Zero,
            Relation::NotEqual => Known::NonZero,
            Relation::Greater | Relation::Less => Known::Positive,
            Relation::GreaterEqual | Relation::LessEqual => Known::NonNegative,
        }
    }

    pub(super) fn implies(self, wanted: Known) -> bool {
        use Known::*;
        self == wanted || matches!((self, wanted), (Zero | Positive, NonNegative) | (Positive, NonZero))
    }

    fn plus(self, other: Known) -> Known {
        use Known::*;
        match (self, other) {
            (Zero, known) | (known, Zero) => known,
            (NonNegative, NonNegative) => NonNegative,
            (Positive | NonNegative, Positive | NonNegative) => Positive,
            _ => Nothing,
        }
    }

    fn times(self, other: Known) -> Known {
        use Known::*;
        match (self, other) {
            (Zero, _) | (_, Zero) => Zero,
            (Positive, known) | (known, Positive) => known,
            _ if self == other => self,
            _ => Nothing,
        }
    }
}

/// Reads signs as terms, and collects what their free terms need in order to be defined.
pub(super) struct Reader<'a> {
    pub facts: &'a [Term],
    pub normalizer: &'a mut Normalizer,
    pub obligations: Vec<Term>,
}

impl Reader<'_> {
    pub(super) fn require_equal(&mut self, left: Term, right: Term) -> Result<(), Rejection> {
        let difference = self.normalizer.form(left - right)?;
        difference.is_zero().then_some(()).ok_or(Rejection("the certificate's identity does not hold"))
    }

    /// The sign's term, which must be a number with the wanted property, and whether it is positive.
    fn expect(&mut self, sign: &Sign, wanted: Known) -> Result<(Term, bool), Rejection> {
        let (term, known) = self.read(sign)?;
        (term.is(Sort::Real) && known.implies(wanted))
            .then_some((term, known == Known::Positive))
            .ok_or(Rejection("a sign is not shown"))
    }

    fn free(&mut self, term: Term) -> Result<Term, Rejection> {
        if !term.is_closed() || term.checked_sort().is_none() {
            return Err(Rejection("a term is malformed"));
        }
        self.obligations.extend(obligations(term));
        Ok(term)
    }

    fn join(
        &mut self,
        parts: &[Sign],
        empty: Known,
        join: fn(Known, Known) -> Known,
    ) -> Result<(Vec<Term>, Known), Rejection> {
        let parts = parts.iter().map(|part| self.read(part)).collect::<Result<Vec<_>, _>>()?;
        Ok((parts.iter().map(|part| part.0).collect(), parts.iter().fold(empty, |known, part| join(known, part.1))))
    }

    pub(super) fn read(&mut self, sign: &Sign) -> Result<(Term, Known), Rejection> {
        let strictly = |strict: bool| if strict { Known::Positive } else { Known::NonNegative };
        Ok(match sign {
            Sign::Fact(at) => {
                let fact = self.facts.get(*at).and_then(|fact| fact.as_difference());
                fact.map(|(difference, relation)| (difference, Known::of(relation)))
                    .ok_or(Rejection("a fact is no relation"))?
            }
            Sign::Term(term) => match term.op() {
                Op::ZeroVector => (*term, Known::Zero),
                Op::Number(value) if value.is_zero() => (*term, Known::Zero),
                Op::Number(value) => (*term, if value.is_positive() { Known::Positive } else { Known::NonZero }),
                _ => (self.free(*term)?, Known::Nothing),
            },
            Sign::Sum(parts) => self
                .join(parts, Known::Zero, Known::plus)
                .map(|(terms, known)| (Term::total(Sort::Real, &terms), known))?,
            Sign::Product(parts) => {
                self.join(parts, Known::Positive, Known::times).map(|(terms, known)| (Term::product(&terms), known))?
            }
            Sign::Square(inner) => {
                let (term, known) = self.read(inner)?;
                let square = if term.is(Sort::Vector) { term.dot(term) } else { term * term };
                (square, if known == Known::Zero { known } else { strictly(known.implies(Known::NonZero)) })
            }
            Sign::Inverse(inner) => {
                let (term, positive) = self.expect(inner, Known::NonZero)?;
                (Term::from(1) / term, if positive { Known::Positive } else { Known::NonZero })
            }
            Sign::Strict(both) => {
                let (term, same) =
                    (self.expect(&both[0], Known::NonNegative)?.0, self.expect(&both[1], Known::NonZero)?.0);
                self.require_equal(term, same)?;
                (term, Known::Positive)
            }
            Sign::Dominates(both, small) => {
                let (large, (gap, strict)) =
                    (self.expect(&both[0], Known::NonNegative)?.0, self.expect(&both[1], Known::NonNegative)?);
                let small = self.free(*small)?;
                self.require_equal(gap, large * large - small * small)?;
                (large - small, strictly(strict))
            }
            Sign::Bernstein(ends, coefficients) => {
                let ((a, a_strict), (b, b_strict)) =
                    (self.expect(&ends[0], Known::NonNegative)?, self.expect(&ends[1], Known::NonNegative)?);
                let width = self.expect(&ends[2], Known::Positive)?.0;
                self.require_equal(a + b, width)?;
                let read = coefficients
                    .iter()
                    .map(|sign| self.expect(sign, Known::NonNegative))
                    .collect::<Result<Vec<_>, _>>()?;
                let (Some(first), Some(last)) = (read.first(), read.last()) else {
                    return Err(Rejection("a polynomial has no coefficient"));
                };
                let strict =
                    read.iter().any(|coefficient| coefficient.1) && (a_strict || first.1) && (b_strict || last.1);
                let degree = read.len() as i64 - 1;
                let terms: Vec<Term> = (0..).zip(&read).map(|(k, (c, _))| *c * a.pow(k) * b.pow(degree - k)).collect();
                (Term::total(Sort::Real, &terms) / width.pow(degree), strictly(strict))
            }
        })
    }
}
