//! Gradients of defined functions, by the chain rule.

use super::{Fold, Op, Sort, Symbol, Term};

/// The gradient of a defined function as an operator, in terms of the gradients of declared functions;
/// `None` if its body has an operation with no rule. The function is differentiable, with this gradient,
/// if it and the result are defined everywhere.
pub fn gradient(function: Term) -> Option<Term> {
    let point = Symbol::fresh(Sort::Vector, &[function]);
    let value = function.at(point.into()).unfold()?;
    Some(Term::lambda(point, pull_back(value, 1.into(), point)?))
}

/// The gradient in `point` of `weight * term`, or of their inner product, with `weight` held fixed.
fn pull_back(term: Term, weight: Term, point: Symbol) -> Option<Term> {
    if !term.mentions(point) {
        return Some(Term::zero(Sort::Vector));
    }
    if let Some(body) = term.unfold() {
        return pull_back(body, weight, point);
    }
    let varies = |term: &Term| term.mentions(point);
    let scaled = |factor: Term| if weight == 1.into() { factor } else { factor * weight };
    let paired = |other: Term| if weight.is(Sort::Vector) { weight.dot(other) } else { scaled(other) };
    let through = |inner: Term, weight: Term| pull_back(inner, weight, point);
    let total = |parts: Vec<(Term, Term)>| {
        let gradients = parts.into_iter().filter(|(part, _)| varies(part)).map(|(part, weight)| through(part, weight));
        Some(Term::total(Sort::Vector, &gradients.collect::<Option<Vec<_>>>()?))
    };
    match term.view() {
        (Op::Symbol(symbol), []) if *symbol == point => Some(weight),
        (Op::Add, parts) => total(parts.iter().map(|part| (*part, weight)).collect()),
        (Op::Neg, &[inner]) => through(inner, -weight),
        (Op::Mul, factors) => {
            let product_rule = factors.iter().enumerate().map(|(at, factor)| {
                let others = Term::product(&[&factors[..at], &factors[at + 1..]].concat());
                (*factor, if others.is(Sort::Vector) { paired(others) } else { scaled(others) })
            });
            total(product_rule.collect())
        }
        (Op::Div, &[top, bottom]) => total(vec![(top, weight / bottom), (bottom, -paired(top) / bottom.pow(2))]),
        (Op::Inner, &[left, right]) => total(vec![(left, scaled(right)), (right, scaled(left))]),
        (Op::Pow, &[base, exponent]) if !varies(&exponent) => match (base.view(), exponent.as_number()?.to_i64()?) {
            ((Op::Norm, &[vector]), power @ 2..) => {
                let rest = if power == 2 { vector } else { base.pow(power - 2) * vector };
                through(vector, scaled(exponent * rest))
            }
            (_, power) => through(base, scaled(exponent * base.pow(power.checked_sub(1)?))),
        },
        (Op::Sqrt, &[inner]) => through(inner, weight / (term * 2)),
        (Op::Exp, &[inner]) => through(inner, scaled(term)),
        (Op::Log, &[inner]) => through(inner, weight / inner),
        (Op::Apply, &[function, argument]) if function.is(Sort::Function) && !varies(&function) => {
            through(argument, scaled(function.gradient_at(argument)))
        }
        (Op::Mean(_) | Op::Fold(Fold::Sum), [limits @ .., _]) if !limits.iter().any(varies) => {
            let (variable, body) = term.open(&[weight])?;
            Some(term.with_args(&[limits, &[through(body, weight)?.abstracted(variable)]].concat()))
        }
        _ => None,
    }
}
