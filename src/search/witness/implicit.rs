//! Explicit rules for points that assumptions give only implicitly.

use super::isolate::isolate;
use super::plan::added_name;
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// The second unit vector, which is zero on the line.
pub fn second_axis() -> Symbol {
    added_name("axis", 0, Sort::Vector, Role::Fixed, &[])
}

fn replace(term: Term, old: Term, new: Term) -> Term {
    term.transform(|inner, _| match inner.op() {
        _ if inner == old => Some(new),
        Op::Call(_) if inner.is(Sort::Vector) || inner.is(Sort::Real) => {
            inner.unfold().map(|body| replace(body, old, new))
        }
        _ => None,
    })
}

/// The zero of a vector that is affine in `target`, in one or two dimensions, by Cramer's rule.
pub fn affine_zero(vector: Term, target: Term) -> Term {
    let (first, second) = (Term::new(Op::UnitVector, &[]), Term::from(second_axis()));
    let origin = replace(vector, target, target.zero_like());
    let [left, right] = [first, second].map(|axis| replace(vector, target, axis) - origin);
    let [a, b, c] = [left.dot(first), right.dot(first), left.dot(second)];
    let d = right.dot(second) + 1 - second.norm_squared();
    let (p, q) = (origin.dot(first), origin.dot(second));
    ((b * q - d * p) * first + (c * p - a * q) * second) / (a * d - b * c)
}

/// If `zero` says that `point` is some vector minus a multiple of `subgradient`, which is a subgradient of
/// `function` at that point: the point as a prox.
pub fn proximal(zero: Term, point: Term, subgradient: Term, function: Term) -> Option<Term> {
    let (value, unit) = (isolate(zero, point)?, Term::new(Op::UnitVector, &[]));
    let center = replace(value, subgradient, unit.zero_like());
    let step = (center - replace(value, subgradient, unit)).dot(unit);
    (center != replace(value, subgradient, unit)).then(|| Term::new(Op::Prox, &[step, function, center]))
}

/// Reads `grad h(x_{k+1}) = v` as `x_{k+1} minimizes h - <v, .>`.
pub fn as_mirror_step(formula: &Formula, target: Term) -> Option<Formula> {
    let (Op::Relation(Relation::Equal), &[left, right]) = formula.fact.view() else { return None };
    let (Op::Apply, &[gradient, point]) = left.view() else { return None };
    let (Op::Gradient, &[function]) = gradient.view() else { return None };
    let any = Symbol::fresh(Sort::Vector, &[formula.fact]);
    let cost = Term::lambda(any, function.at(any.into()) - right.dot(any.into()));
    (point == target).then(|| Formula { fact: Term::new(Op::Minimizes, &[target, cost]), ..formula.clone() })
}

/// Reads `for all u: if u in C then cost(s_k) <= cost(u)` as `s_k minimizes cost over C`, for one of the targets.
pub fn as_minimizer(formula: &Formula, targets: &[Term]) -> Option<Formula> {
    let point = *formula.variables.iter().find(|name| name.sort() == Sort::Vector)?;
    let set = match formula.conditions[..] {
        [] => None,
        [member] if *member.op() == Op::Member && member.args()[0] == point.into() => Some(member.args()[1]),
        _ => return None,
    };
    let (slack, _) = formula.fact.as_difference()?;
    let subterms = formula.fact.subterms();
    let is_argument = |target: Term| {
        subterms.iter().any(|term| *term.op() == Op::Apply && term.is(Sort::Vector) && term.args()[1] == target)
    };
    let target = *targets
        .iter()
        .find(|target| target.is(Sort::Vector) && !target.args().is_empty() && !is_argument(**target))?;
    // The target's share of the slack does not change with the point, so any vector can stand for it.
    let cost = Term::lambda(point, replace(slack, target, target.zero_like()));
    Some(Formula::new(Vec::new(), Term::new(Op::Minimizes, &[&[target, cost], set.as_slice()].concat())))
}
