//! A fact with one sign, index, constant or name changed.

use super::change::{Change, Kind};
use super::coefficients::{additive_terms, scaled, with_arg};
use super::names::Names;
use crate::algebra::Rat;
use crate::term::{Op, Sort, Term};

/// A formula with more distinct parts than this is changed only as a whole.
const MOST_PARTS: usize = 300;
/// The cost of flipping a term that has no inner product, whose order is so easily mistaken.
pub(super) const SIGN: u32 = 44;

pub(super) fn variants(fact: Term, names: &Names) -> Vec<Change> {
    if fact.subterms().len() > MOST_PARTS {
        return Vec::new();
    }
    let mut changes = inside(fact, names);
    for (term, rebuild) in additive_terms(fact) {
        let mut scale = |cost, factor: Term, divide| {
            let halfway = factor.as_number().map(|_| rebuild(midpoint(term, scaled(term, factor, divide))));
            changes
                .push(Change { halfway, ..Change::new(Kind::Constant, cost, rebuild(scaled(term, factor, divide))) });
        };
        for divide in [false, true] {
            [(46, 2), (54, 3), (55, 4), (74, 8)].into_iter().for_each(|(cost, by)| scale(cost, by.into(), divide));
            names.parameters.iter().chain(&names.abbreviations).for_each(|name| scale(76, *name, divide));
        }
    }
    changes
}

fn midpoint(one: Term, other: Term) -> Term {
    (one + other) / 2
}

fn shifted(index: Term, by: i64) -> Term {
    let offset = |term: Term| match term.view() {
        (Op::Neg, [inner]) => inner.as_number().map(|value| -value),
        _ => term.as_number().cloned(),
    };
    let (rest, last) = match index.view() {
        (Op::Add, [rest @ .., last]) if offset(*last).is_some() => (rest.to_vec(), offset(*last)),
        _ if offset(index).is_some() => (Vec::new(), offset(index)),
        _ => (vec![index], None),
    };
    let total = last.unwrap_or(Rat::ZERO) + Rat::from(by);
    let last = if total.is_negative() { -Term::from(-&total) } else { total.clone().into() };
    Term::total(Sort::Real, &rest.into_iter().chain((!total.is_zero()).then_some(last)).collect::<Vec<_>>())
}

/// Changes below the top of a term, those further right first.
fn inside(term: Term, names: &Names) -> Vec<Change> {
    let mut changes = Vec::new();
    for (at, &arg) in term.args().iter().enumerate().rev() {
        let is_index = match term.op() {
            Op::Symbol(_) | Op::Call(_) | Op::Fold(_) | Op::Expect => arg.is(Sort::Real) && arg.is_whole(),
            _ => arg.is_whole() && (arg.as_number().is_none() && *arg.op() != Op::Neg) && !term.is_whole(),
        };
        let mut here = Vec::new();
        if is_index {
            let shifts = [-1, 1].map(|by| shifted(arg, by)).into_iter().filter(|index| *index.op() != Op::Neg);
            here.extend(shifts.map(|index| Change::new(Kind::Shift, 35, index)));
        }
        if !is_index || !matches!(term.op(), Op::Symbol(_) | Op::Call(_) | Op::Fold(_) | Op::Expect) {
            here.extend(sign(term, arg));
            here.extend(replacements(term, at, names));
            here.extend(inside(arg, names));
        }
        let whole = |part| with_arg(term, at, part);
        changes.extend(here.into_iter().map(|change| Change {
            fact: whole(change.fact),
            halfway: change.halfway.map(whole),
            ..change
        }));
    }
    changes
}

fn sign(parent: Term, term: Term) -> Option<Change> {
    let is_signed = matches!(parent.op(), Op::Add | Op::Relation(_)) || *term.op() == Op::Neg;
    let cost = if term.subterms().iter().any(|part| *part.op() == Op::Inner) { 32 } else { SIGN };
    let flipped = if *term.op() == Op::Neg { term.args()[0] } else { -term };
    let change = Change { halfway: Some(term.zero_like()), ..Change::new(Kind::Sign, cost, flipped) };
    (is_signed && term != term.zero_like()).then_some(change)
}

fn replacements(parent: Term, at: usize, names: &Names) -> Vec<Change> {
    let term = parent.args()[at];
    let named = |cost, others: Vec<Term>| -> Vec<Change> {
        let others = others.into_iter().filter(|other| other.checked_sort() == term.checked_sort());
        others.map(|other| Change::new(Kind::Name, cost, other)).collect()
    };
    let sequences = |index: &[Term]| names.sequences.iter().map(|op| Term::new(op.clone(), index)).collect();
    let is_power = *parent.op() == Op::Pow;
    match term.view() {
        (Op::Number(value), _) if is_power && at == 1 => {
            let others = [value - Rat::ONE, value + Rat::ONE].into_iter().filter(|other| !other.is_zero());
            named(60, others.map(Term::from).collect())
        }
        (Op::Number(value), _) if !value.is_zero() => {
            let others = [value * Rat::from(2), value / Rat::from(2), value + Rat::ONE, value - Rat::ONE];
            let others =
                others.into_iter().filter(|other| !other.is_zero() && other.is_integer() == value.is_integer());
            let change =
                |other| Change { halfway: Some(midpoint(term, other)), ..Change::new(Kind::Constant, 45, other) };
            others.map(Term::from).map(change).collect()
        }
        (Op::Norm, _) if !is_power => named(60, vec![term.pow(2)]),
        (Op::Sqrt, [inner]) => named(60, vec![*inner]),
        (Op::Symbol(_) | Op::Call(_), []) if term.is(Sort::Real) => {
            let powers = if is_power { Vec::new() } else { named(61, vec![term.pow(2), term.under(Op::Sqrt)]) };
            [powers, named(78, [&names.parameters[..], &names.abbreviations[..]].concat())].concat()
        }
        (Op::Symbol(_) | Op::Call(_), [index]) if index.is(Sort::Real) => named(80, sequences(&[*index])),
        (Op::Symbol(_) | Op::Call(_), _) => named(80, [&names.vectors[..], &names.functions[..]].concat()),
        // A gradient where the direction of the method belongs.
        (Op::Apply, [_, point]) if term.is(Sort::Vector) => {
            [named(70, sequences(point.args())), named(80, names.vectors.clone())].concat()
        }
        _ => Vec::new(),
    }
}
