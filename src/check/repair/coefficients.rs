//! The terms that a step adds up, and other coefficients for them as a person would write those.

use crate::algebra::Rat;
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// The terms of a step whose coefficient is solved for.
const MOST_HOLES: usize = 3;

/// The terms that are added up on either side, those on the right first, each with the fact around it.
pub(super) fn additive_terms(fact: Term) -> Vec<(Term, impl Fn(Term) -> Term)> {
    let mut found = Vec::new();
    for (at, &side) in fact.args().iter().enumerate().rev().filter(|_| matches!(fact.op(), Op::Relation(_))) {
        let places = if *side.op() == Op::Add { side.args().len() } else { 0 };
        for place in (0..places).rev().map(Some).chain([None]) {
            let rebuild = move |new| with_arg(fact, at, place.map_or(new, |place| with_arg(side, place, new)));
            found.push((place.map_or(side, |place| side.args()[place]), rebuild));
        }
    }
    found.retain(|(term, _)| *term != term.zero_like());
    found
}

/// The goal with a hole for the coefficient of one term on the right, those terms first that have one.
pub(super) fn holes(goal: &Formula) -> Vec<Formula> {
    let mut terms = additive_terms(goal.fact);
    terms.sort_by_key(|(term, _)| {
        let size = if *term.op() == Op::Neg { term.args()[0] } else { *term };
        without_coefficient(size) == Some(size)
    });
    let open = terms.into_iter().map(|(term, rebuild)| rebuild(with_hole(term)));
    let on_the_right = open.filter(|fact| fact.args()[0] == goal.fact.args()[0]).take(MOST_HOLES);
    on_the_right.map(|fact| Formula::new(goal.conditions.clone(), fact)).collect()
}

/// The term with a hole in the place of its parameters.
pub(super) fn with_hole(term: Term) -> Term {
    let hole = Term::from(Symbol::new("c", u32::MAX, Sort::Real, Role::Hole, &[]));
    match term.view() {
        (Op::Neg, &[size]) => -with_hole(size),
        _ => without_coefficient(term).map_or(hole, |rest| hole * rest),
    }
}

fn without_coefficient(term: Term) -> Option<Term> {
    let is_parameter = |name: &Symbol| name.sort() == Sort::Real && name.subscripts().is_empty();
    match term.view() {
        _ if term.symbols().iter().all(is_parameter) => None,
        (Op::Mul, factors) => {
            Some(Term::product(&factors.iter().filter_map(|factor| without_coefficient(*factor)).collect::<Vec<_>>()))
        }
        (Op::Div, &[top, bottom]) => {
            let top = without_coefficient(top).unwrap_or(1.into());
            Some(without_coefficient(bottom).map_or(top, |bottom| top / bottom))
        }
        _ => Some(term),
    }
}

/// The term with another argument, which is left out if it is an idle 0 or 1.
pub(super) fn with_arg(term: Term, at: usize, new: Term) -> Term {
    let mut args = term.args().to_vec();
    args[at] = new;
    let one = Term::from(1);
    match (term.op(), &args[..]) {
        (Op::Div | Op::Pow, &[first, second]) if second == one => first,
        (Op::Mul, _) if new == one => Term::product(&[&args[..at], &args[at + 1..]].concat()),
        (Op::Add, _) if new == new.zero_like() => {
            Term::total(term.checked_sort().unwrap_or(Sort::Real), &[&args[..at], &args[at + 1..]].concat())
        }
        _ => term.with_args(&args),
    }
}

/// The term times a factor, or divided by it, as a person would write that.
pub(super) fn scaled(term: Term, factor: Term, divide: bool) -> Term {
    let numbers = term.as_number().zip(factor.as_number());
    if let Some(smaller) = factor.as_number().filter(|_| divide).and_then(|by| cancelled(term, by)) {
        return smaller;
    }
    match (term.view(), numbers) {
        _ if factor == 1.into() => term,
        (_, Some((value, by))) if !divide => (value * by).into(),
        ((Op::Neg, &[inner]), _) => -scaled(inner, factor, divide),
        ((Op::Div, &[top, bottom]), _) if divide => top / scaled(bottom, factor, false),
        ((Op::Div, &[top, bottom]), _) => match factor.as_number().and_then(|by| cancelled(bottom, by)) {
            Some(smaller) => with_arg(term, 1, smaller),
            None => scaled(top, factor, false) / bottom,
        },
        ((Op::Mul, &[first, ..]), _) if first.as_number().is_some() || *first.op() == Op::Div => {
            with_arg(term, 0, scaled(first, factor, divide))
        }
        _ if divide => term / factor,
        _ if term == 1.into() => factor,
        _ if term == factor => term.pow(2),
        ((Op::Number(_), _), _) => term * factor,
        ((Op::Mul, factors), _) => Term::product(&[&[factor], factors].concat()),
        _ => factor * term,
    }
}

/// The term with its leading number divided, if that stays whole.
fn cancelled(term: Term, by: &Rat) -> Option<Term> {
    match term.view() {
        (Op::Number(value), _) => Some(value / by).filter(Rat::is_integer).map(Term::from),
        (Op::Mul | Op::Div, &[first, ..]) => Some(with_arg(term, 0, cancelled(first, by)?)),
        _ => None,
    }
}
