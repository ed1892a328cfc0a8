//! Every kind of fact as comparisons that can be evaluated at sample points.

use crate::algebra::Rat;
use crate::term::{Class, Formula, Op, Relation, Sort, Symbol, Term};

/// Relations, under conditions that are relations too, which together say what `formula` says. The exception
/// is differentiability, which no sample can contradict. `None` if a condition has no such form.
pub fn lower(formula: &Formula) -> Option<Vec<Formula>> {
    let (mut fact, mut conditions) = (formula.fact, formula.conditions.clone());
    loop {
        match fact.view() {
            (Op::Implies, &[condition, rest]) => {
                conditions.push(condition);
                fact = rest;
            }
            (Op::ForAll(_), _) => fact = fact.open(&conditions)?.1,
            _ => break,
        }
    }
    // A variable that ranges over a set is the projection of one that ranges over everything.
    let ranging = |condition: &Term| match condition.view() {
        (Op::Member, &[point, set]) => {
            point.head().filter(|name| formula.variables.contains(name)).map(|name| (name, set))
        }
        _ => None,
    };
    while let Some((at, (variable, set))) =
        conditions.iter().enumerate().find_map(|(at, one)| Some((at, ranging(one)?)))
    {
        conditions.remove(at);
        for term in conditions.iter_mut().chain([&mut fact]) {
            *term = term.substitute(&[(variable, project(set, variable.into()))]);
        }
    }
    let condition = |condition: &Term| match condition.view() {
        (Op::Member, &[point, set]) => Some(point.equals(project(set, point))),
        (Op::Relation(_), [left, _]) if !left.is(Sort::Operator) => Some(*condition),
        _ => None,
    };
    let conditions = conditions.iter().map(condition).collect::<Option<Vec<_>>>()?;
    let u = Symbol::fresh(Sort::Vector, &[fact.given(&conditions)]).into();
    let v = Symbol::fresh(Sort::Vector, &[fact.given(&conditions), u]).into();
    Some(relations(fact, u, v)?.into_iter().map(|fact| Formula::new(conditions.clone(), fact)).collect())
}

fn project(set: Term, point: Term) -> Term {
    Term::new(Op::Project, &[set, point])
}

fn relations(fact: Term, u: Term, v: Term) -> Option<Vec<Term>> {
    Some(match fact.view() {
        (Op::Relation(Relation::Equal), &[left, right]) if left.is(Sort::Operator) => {
            vec![left.at(u).equals(right.at(u))]
        }
        (Op::Relation(_), _) => vec![fact],
        (Op::False, _) => vec![Term::from(1).at_most(0)],
        (Op::Member, &[point, set]) => vec![point.equals(project(set, point))],
        (Op::Minimizes, &[point, function]) => vec![function.at(point).at_most(function.at(u))],
        (Op::Minimizes, &[point, function, set]) => {
            vec![point.equals(project(set, point)), function.at(point).at_most(function.at(project(set, u)))]
        }
        (Op::InSubdifferential, &[slope, function, point]) => {
            vec![(function.at(point) + slope.dot(u - point)).at_most(function.at(u))]
        }
        (Op::Is(class), &[function, ref constant @ ..]) => {
            let constant = constant.first().copied();
            let inequalities = class_inequalities(*class, function, constant.unwrap_or(0.into()), u, v);
            inequalities.into_iter().chain(constant.map(|constant| sign_condition(*class, constant))).collect()
        }
        _ => return None,
    })
}

/// What a class says of its constant.
pub fn sign_condition(class: Class, constant: Term) -> Term {
    if class == Class::LowerSmooth { constant.at_least(0) } else { constant.exceeds(0) }
}

fn class_inequalities(class: Class, function: Term, constant: Term, u: Term, v: Term) -> Vec<Term> {
    let (half, square) = (Term::from(Rat::new(1, 2)), (u - v).norm_squared());
    // How far the chord is above the graph at its middle; curvature c makes it c/8 times the square.
    let sag = half * (function.at(u) + function.at(v)) - function.at(half * (u + v));
    let (bound, change) = (constant * square / 8, function.at(u) - function.at(v));
    match class {
        Class::Differentiable => vec![function.gradient_at(u).norm_squared().at_least(0)],
        Class::Convex => vec![sag.at_least(0)],
        Class::StronglyConvex => vec![sag.at_least(bound)],
        Class::Smooth => vec![sag.under(Op::Abs).at_most(bound)],
        Class::UpperSmooth => vec![sag.at_most(bound)],
        Class::LowerSmooth => vec![(-sag).at_most(bound)],
        Class::Lipschitz => {
            let size = change.under(if function.is(Sort::Function) { Op::Abs } else { Op::Norm });
            vec![size.at_most(constant * (u - v).under(Op::Norm))]
        }
        Class::Monotone => vec![change.dot(u - v).at_least(0)],
        Class::StronglyMonotone => vec![change.dot(u - v).at_least(constant * square)],
        Class::Cocoercive => vec![change.dot(u - v).at_least(constant * change.norm_squared())],
    }
}
