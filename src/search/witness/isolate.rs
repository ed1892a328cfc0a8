//! Solves an equation for one of its subterms.

use crate::term::{Op, Sort, Term};

/// Coefficients of the target's powers, with `None` for zero.
type Powers = Vec<Option<Term>>;

/// A value of `target` at which `term` is zero, if `term` is a quotient whose top is linear or quadratic in
/// it. Of two roots it is the larger.
pub fn isolate(term: Term, target: Term) -> Option<Term> {
    let zero = target.zero_like();
    match quotient(term, target, 0)?.0[..] {
        [None, Some(_)] | [None, None, Some(_)] => Some(zero),
        [Some(rest), Some(slope)] if slope == 1.into() => Some(negated(rest)),
        [Some(rest), Some(slope)] if slope == negated(1.into()) => Some(rest),
        [Some(rest), Some(slope)] => Some(negated(rest) / slope),
        [c, b, Some(a)] if target.is(Sort::Real) => {
            let flip = |term: Term| if *a.op() == Op::Neg { negated(term) } else { term };
            let (a, minus_b, minus_c) = (flip(a), b.map(|b| negated(flip(b))), c.map(|c| negated(flip(c))));
            match minus_b {
                None if a == 1.into() => Some(minus_c?.under(Op::Sqrt)),
                None => Some((minus_c? / a).under(Op::Sqrt)),
                Some(minus_b) => {
                    let square = times(minus_b, minus_b);
                    let discriminant = minus_c.map_or(square, |minus_c| square + times(times(4.into(), a), minus_c));
                    Some((minus_b + discriminant.under(Op::Sqrt)) / times(2.into(), a))
                }
            }
        }
        _ => None,
    }
    .filter(|value| value.checked_sort() == target.checked_sort())
}

/// The other root, for a value that [`isolate`] gave as the larger of two.
pub fn lesser_root(value: Term) -> Term {
    match value.view() {
        (Op::Sqrt, _) => -value,
        (Op::Div, &[top, bottom])
            if let (Op::Add, &[center, root]) = top.view()
                && *root.op() == Op::Sqrt =>
        {
            (center - root) / bottom
        }
        _ => value,
    }
}

fn negated(term: Term) -> Term {
    if let (Op::Neg, [inner]) = term.view() { *inner } else { -term }
}

fn times(left: Term, right: Term) -> Term {
    match (left.view(), right.view()) {
        _ if left == 1.into() => right,
        _ if right == 1.into() => left,
        ((Op::Neg, [inner]), _) => negated(times(*inner, right)),
        (_, (Op::Neg, [inner])) => negated(times(left, *inner)),
        _ => left * right,
    }
}

fn quotient(term: Term, target: Term, depth: usize) -> Option<(Powers, Powers)> {
    let one = || vec![Some(Term::from(1))];
    if term == target {
        return Some((vec![None, Some(1.into())], one()));
    }
    let constant = Some((vec![Some(term)], one()));
    if !term.mentions(target.head()?) {
        return constant;
    }
    if depth > 12 {
        return None;
    }
    let parts = match term.view() {
        (Op::Call(_), _) => return quotient(term.unfold()?, target, depth + 1),
        (Op::Add | Op::Mul | Op::Neg | Op::Div, args) => args.to_vec(),
        (Op::Pow, &[base, exponent]) if exponent == 2.into() => vec![base, base],
        // A caller sees whether the solution still has the target in it.
        _ => return constant,
    };
    let parts = parts.into_iter().map(|part| quotient(part, target, depth + 1)).collect::<Option<Vec<_>>>()?;
    if parts.iter().all(|(top, bottom)| top.len() == 1 && bottom.len() == 1) {
        return constant;
    }
    let mut parts = parts.into_iter();
    let first = parts.next()?;
    let (top, bottom) = parts.fold(first, |(a, b), (c, d)| match term.op() {
        Op::Add => (sum(&product(&a, &d), &product(&c, &b)), product(&b, &d)),
        Op::Div => (product(&a, &d), product(&b, &c)),
        _ => (product(&a, &c), product(&b, &d)),
    });
    let top = if *term.op() == Op::Neg { top.iter().map(|power| power.map(negated)).collect() } else { top };
    (top.len().max(bottom.len()) <= 3).then_some((top, bottom))
}

fn sum(left: &[Option<Term>], right: &[Option<Term>]) -> Powers {
    let at = |powers: &[Option<Term>], order: usize| powers.get(order).copied().flatten();
    let both = |order| at(left, order).into_iter().chain(at(right, order)).reduce(|left, right| left + right);
    (0..left.len().max(right.len())).map(both).collect()
}

fn product(left: &[Option<Term>], right: &[Option<Term>]) -> Powers {
    left.iter().enumerate().fold(Vec::new(), |total, (order, a)| {
        let row = std::iter::repeat_n(None, order).chain(right.iter().map(|b| Some(times((*a)?, (*b)?))));
        sum(&total, &row.collect::<Powers>())
    })
}
