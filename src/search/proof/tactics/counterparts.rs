//! Where two sides of one shape differ: most steps replace a part by a bound on it.

use crate::search::proof::budget;
use crate::search::proof::context::Context;
use crate::search::proof::law::is_special;
use crate::term::{Op, Sort, Term};

/// The parts of a sum or product; the second list has those that are subtracted or divided by.
type Parts = [Vec<Term>; 2];

fn split(term: Term, additive: bool, inverted: bool, parts: &mut Parts) {
    match term.view() {
        (Op::Add, args) if additive => args.iter().for_each(|arg| split(*arg, additive, inverted, parts)),
        (Op::Mul, args) if !additive => args.iter().for_each(|arg| split(*arg, additive, inverted, parts)),
        (Op::Neg, &[inner]) if additive => split(inner, additive, !inverted, parts),
        (Op::Div, &[top, bottom]) if !additive => {
            split(top, additive, inverted, parts);
            split(bottom, additive, !inverted, parts);
        }
        _ => parts[usize::from(inverted)].push(term),
    }
}

/// The pairs of parts one level down, if the terms have one shape.
fn descend(context: &Context, a: Term, b: Term) -> Option<Vec<(Term, Term)>> {
    let is_sum = |term: Term| matches!(term.op(), Op::Add | Op::Neg);
    let is_product = |term: Term| matches!(term.op(), Op::Mul | Op::Div);
    let additive = is_sum(a) || is_sum(b);
    if !(additive || is_product(a) || is_product(b)) {
        let alike = a.op() == b.op() && a.head().is_none() && a.op().binds().is_none() && *a.op() != Op::Expect;
        let of_numbers = !a.args().is_empty() && a.args().iter().chain(b.args()).all(|arg| arg.is(Sort::Real));
        let args = a.args().iter().copied().zip(b.args().iter().copied());
        let differs_twice =
            *a.op() == Op::Pow && args.clone().all(|(one, other)| context.plain(one) != context.plain(other));
        return (alike && !differs_twice && of_numbers && a.unfold().is_none()).then(|| args.collect());
    }
    let [mut left, mut right] = [a, b].map(|term| {
        let mut parts = Parts::default();
        split(term, additive, false, &mut parts);
        parts
    });
    let mut pairs = Vec::new();
    for (left, right) in left.iter_mut().zip(&mut right) {
        left.retain(|part| {
            let twin = right.iter().position(|other| context.plain(*other) == context.plain(*part));
            twin.map(|at| right.remove(at)).is_none()
        });
        if left.len() == right.len() {
            pairs.extend(left.iter().copied().zip(right.iter().copied()));
        } else {
            let join = |parts: &[Term]| if additive { Term::total(Sort::Real, parts) } else { Term::product(parts) };
            pairs.push((join(left), join(right)));
        }
    }
    let is_whole = |&(one, other): &(Term, Term)| {
        [one, other].map(|side| context.plain(side)) == [a, b].map(|side| context.plain(side))
    };
    (!pairs.iter().any(is_whole)).then_some(pairs)
}

/// The innermost pairs of parts in which `a` and `b` differ, other than `a` and `b` themselves.
pub(super) fn counterparts(context: &Context, a: Term, b: Term) -> Vec<(Term, Term)> {
    let (mut pending, mut found) = (descend(context, a, b).unwrap_or_default(), Vec::new());
    while let Some((a, b)) = pending.pop() {
        if budget::spend(5).is_none() || context.plain(a) == context.plain(b) {
            continue;
        }
        // Two linear terms are compared as a whole, since their parts need not be ordered.
        let is_leaf =
            [a, b].iter().all(|side| context.is_linear(*side) && !side.subterms().into_iter().any(is_special));
        match descend(context, a, b).filter(|_| !is_leaf) {
            Some(pairs) => pending.extend(pairs),
            None => found.push((a, b)),
        }
    }
    found
}
