//! Minimizers that are stated as inequalities for all points.

use super::Element;
use crate::term::{Formula, Op, Relation, Sort, Symbol, Term};

/// A `minimizes` fact that implies the formula, if that says `g(s) <= g(u)` or `<v, u - s> >= 0` for all `u`,
/// or for all `u` in a set.
pub fn as_minimum(formula: &Formula) -> Option<Formula> {
    let mut points = formula.variables.iter().copied().filter(|variable| variable.sort() == Sort::Vector);
    let (point, None) = (points.next()?, points.next()) else { return None };
    let (own, others): (Vec<Term>, Vec<Term>) = formula.conditions.iter().partition(|one| one.mentions(point));
    let set = match &own[..] {
        [] => None,
        [only] if matches!(only.view(), (Op::Member, &[member, _]) if member == point.into()) => Some(only.args()[1]),
        _ => return None,
    };
    let (small, large) = match formula.fact.view() {
        (Op::Relation(Relation::LessEqual), &[small, large]) => (small, large),
        (Op::Relation(Relation::GreaterEqual), &[large, small]) => (small, large),
        _ => return None,
    };
    let mut candidates = Element::all(&[formula.fact]).into_iter().map(|element| element.term);
    candidates.find_map(|least| {
        let function = match least.is(Sort::Vector) {
            true if large.mentions(point) && large.substitute(&[(point, least)]) == small => Term::lambda(point, large),
            true if small == 0.into() => descending(large, Term::from(point) - least, least, point)?,
            true if large == 0.into() => descending(small, least - Term::from(point), least, point)?,
            _ => return None,
        };
        let args: Vec<Term> = [least, function].into_iter().chain(set).collect();
        Some(Formula::new(others.clone(), Term::new(Op::Minimizes, &args)))
    })
}

/// If `product` is `<v, offset>`: a function whose gradient at `least` is `v`.
fn descending(product: Term, offset: Term, least: Term, point: Symbol) -> Option<Term> {
    let slope = match product.view() {
        (Op::Inner, &[slope, other] | &[other, slope]) if other == offset && !slope.mentions(point) => slope,
        _ => return None,
    };
    match slope.view() {
        (Op::Apply, &[gradient, at]) if at == least && *gradient.op() == Op::Gradient => Some(gradient.args()[0]),
        _ => Some(Term::lambda(point, slope.dot(point.into()))),
    }
}
