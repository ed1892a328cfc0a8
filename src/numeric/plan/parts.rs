//! A defined function as a weighted sum of declared functions and simple terms.

use super::shape::{affine, times};
use crate::term::{Op, Sort, Symbol, Term};

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// A declared function, with its subscripts.
    Member(Term),
    /// The mean of a declared family.
    Mean(Symbol),
    /// Half the squared norm.
    Square,
    /// The inner product with this vector.
    Linear(Term),
    Norm,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub weight: Term,
    pub piece: Piece,
}

impl Part {
    /// The parts of a function, constants aside; `None` if it has a part of another kind.
    pub fn all(function: Term) -> Option<Vec<Part>> {
        let (point, mut parts) = (Symbol::fresh(Sort::Vector, &[function]), Vec::new());
        collect(function.at(point.into()), 1.into(), point, &mut parts)?;
        Some(parts)
    }

    pub fn function(self) -> Option<Symbol> {
        match self.piece {
            Piece::Member(member) => member.head(),
            Piece::Mean(family) => Some(family),
            _ => None,
        }
    }
}

fn collect(term: Term, weight: Term, point: Symbol, parts: &mut Vec<Part>) -> Option<()> {
    let varies = |term: &Term| term.mentions(point);
    let mut push = |weight: Term, piece: Piece| parts.push(Part { weight, piece });
    match term.view() {
        _ if !varies(&term) => {}
        (Op::Add, terms) => terms.iter().try_for_each(|term| collect(*term, weight, point, parts))?,
        (Op::Neg, &[inner]) => collect(inner, -weight, point, parts)?,
        (Op::Div, &[top, bottom]) if !varies(&bottom) => collect(top, weight / bottom, point, parts)?,
        (Op::Mul, factors) => {
            let (varying, fixed): (Vec<Term>, Vec<Term>) = factors.iter().partition(|factor| varies(factor));
            let [only] = varying[..] else { return None };
            collect(only, times(weight, Term::product(&fixed)), point, parts)?;
        }
        (Op::Apply, &[function, argument]) if function.head().is_some() => {
            (argument == point.into()).then(|| push(weight, Piece::Member(function)))?;
        }
        (Op::Apply, _) => collect(term.unfold()?, weight, point, parts)?,
        (Op::Norm, &[vector]) if vector == point.into() => push(weight, Piece::Norm),
        (Op::Pow, &[base, exponent]) if exponent == 2.into() && *base.op() == Op::Norm => {
            collect(base.args()[0].dot(base.args()[0]), weight, point, parts)?;
        }
        (Op::Inner, &[left, right]) => {
            let split = |side: Term| match varies(&side) {
                true => affine(side, point.into()).map(|(factor, rest)| (Some(factor), rest)),
                false => Some((None, Some(side))),
            };
            let (left, right) = (split(left)?, split(right)?);
            if let (Some(left), Some(right)) = (left.0, right.0) {
                push(weight * left * right * 2, Piece::Square);
            }
            for (factor, rest) in [left.0.zip(right.1), right.0.zip(left.1)].into_iter().flatten() {
                push(times(weight, factor), Piece::Linear(rest));
            }
        }
        (Op::Mean(_), _) => {
            let (draw, body) = term.open(&[weight])?;
            let mut inner = Vec::new();
            collect(body, 1.into(), point, &mut inner)?;
            for Part { weight: own, piece } in inner {
                match piece {
                    Piece::Member(member) if member.mentions(draw) => {
                        let family = member.head().filter(|_| !own.mentions(draw) && member.args().len() == 1)?;
                        push(times(weight, own), Piece::Mean(family));
                    }
                    Piece::Linear(vector) => push(weight, Piece::Linear((own * vector).mean_over(draw))),
                    _ => push(times(weight, if own.mentions(draw) { own.mean_over(draw) } else { own }), piece),
                }
            }
        }
        _ => return None,
    }
    Some(())
}
