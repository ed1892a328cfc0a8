//! Terms that the search built, as a person would write them.

use super::length::is_too_long;
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Normalizer, render_monomial};
use crate::search;
use crate::term::{Map, Op, Sort, Term};

/// The same value without idle zeros and ones, and with indexes worked out. The terms in `keep` are spelt as it says.
pub(super) fn neat(term: Term, keep: &Map<Term, Term>) -> Term {
    if is_too_long(term) { term } else { tidied(term, keep) }
}

fn tidied(term: Term, keep: &Map<Term, Term>) -> Term {
    if let Some(written) = keep.get(&term) {
        return *written;
    }
    let is_plain = |part: &Term| matches!(part.op(), Op::Add | Op::Neg | Op::Mul | Op::Number(_) | Op::Symbol(_));
    if term.is_whole() && term.subterms().iter().all(is_plain) {
        return Normalizer::default()
            .form(term)
            .ok()
            .and_then(|form| Some(polynomial(form.as_poly()?)))
            .unwrap_or(term);
    }
    let args: Vec<Term> = match term.open(&[]) {
        Some((variable, body)) => {
            let limits = term.args()[..term.args().len() - 1].iter().map(|limit| tidied(*limit, keep));
            limits.chain([tidied(body, keep).abstracted(variable)]).collect()
        }
        None => term.args().iter().map(|arg| tidied(*arg, keep)).collect(),
    };
    let zero = term.zero_like();
    match (term.op(), &args[..]) {
        (Op::Add, _) => sum(term.checked_sort().unwrap_or(Sort::Real), &args),
        (Op::Mul, _) if args.iter().any(|factor| *factor == factor.zero_like()) => zero,
        (Op::Mul, _) => product(&args),
        (Op::Neg | Op::Div | Op::Expect | Op::Mean(_), [first, ..]) if *first == zero => zero,
        (Op::Neg, &[inner]) => weighted(-Term::from(1), inner),
        (Op::Div | Op::Pow, &[first, second]) if second == 1.into() => first,
        (Op::Inner, &[left, right]) if left == right => left.norm_squared(),
        _ => term.with_args(&args),
    }
}

/// A sum that starts with a positive term if it has one.
pub(super) fn sum(sort: Sort, terms: &[Term]) -> Term {
    let mut terms: Vec<Term> = terms.iter().copied().filter(|term| *term != term.zero_like()).collect();
    if terms.first().is_some_and(|first| *first.op() == Op::Add) {
        terms = [terms[0].args(), &terms[1..]].concat();
    }
    let positive = terms.iter().position(|term| *term.op() != Op::Neg).unwrap_or(0);
    terms.get_mut(..=positive).into_iter().for_each(|start| start.rotate_right(1));
    Term::total(sort, &terms)
}

/// A product with its sign and number in front, and what is not a parameter at the end.
fn product(factors: &[Term]) -> Term {
    let (mut number, mut rest, mut open) = (Rat::ONE, Vec::new(), Vec::from_iter(factors.iter().rev().copied()));
    while let Some(factor) = open.pop() {
        match factor.view() {
            (Op::Number(value), _) => number = number * value,
            (Op::Neg, &[inner]) => {
                number = -&number;
                open.push(inner);
            }
            (Op::Mul, inner) => open.extend(inner.iter().rev()),
            _ => rest.push(factor),
        }
    }
    rest.sort_by_key(|factor| (factor.is(Sort::Vector), !super::is_about_parameters(*factor)));
    let power = |same: &[Term]| if same.len() > 1 { same[0].pow(same.len() as i64) } else { same[0] };
    let mut rest: Vec<Term> = rest.chunk_by(PartialEq::eq).map(power).collect();
    rest.splice(0..0, (!number.abs().is_one()).then(|| number.abs().into()));
    if number.is_negative() { -Term::product(&rest) } else { Term::product(&rest) }
}

/// The product, without a factor 1 and with any minus sign in front.
pub fn weighted(weight: Term, term: Term) -> Term {
    product(&[weight, term])
}

/// A number with like terms collected and factors taken out.
pub(super) fn factored(form: &Form) -> Term {
    search::factored(form, polynomial, |_| false)
}

/// Positive terms first, and an index before the number that is added to it.
fn polynomial(poly: &Poly<Term>) -> Term {
    let mut terms: Vec<Term> = Vec::new();
    let mut falling = Vec::from_iter(poly.terms());
    falling
        .sort_by_key(|(monomial, _)| std::cmp::Reverse(monomial.powers().iter().map(|(_, power)| power).sum::<u32>()));
    for (monomial, by) in falling {
        terms.push(weighted(Term::from(by.clone()), render_monomial(monomial)));
    }
    terms.sort_by_key(|term| (*term.op() == Op::Neg, term.symbols().is_empty()));
    Term::total(Sort::Real, &terms)
}
