//! Operators that are not affine, found as the gradients of functions.

use super::climb::search;
use super::plan::{Approach, added_name};
use super::problem::Problem;
use crate::kernel::witness::{Case, Object, Refuted};
use crate::term::{Class, Formula, Op, Role, Sort, Symbol, Term};

/// A counterexample in which each declared operator is the gradient of a piecewise quadratic function.
pub fn refute(assumptions: &[&Formula], goal: &Formula, work: u64) -> Option<Refuted> {
    let is_operator = |name: &Symbol| name.sort() == Sort::Operator && name.subscripts().is_empty();
    let operators = Problem::new(assumptions, goal).names.into_iter().filter(is_operator);
    let gradients: Vec<(Symbol, Term)> = operators.enumerate().map(|(at, name)| (name, gradient(at))).collect();
    gradients.first()?;
    let smooth = gradients.iter().map(|(_, gradient)| gradient.args()[0].has_class(Class::Differentiable, None));
    let mut restated: Vec<Formula> = smooth.map(|fact| Formula::new(Vec::new(), fact)).collect();
    for formula in assumptions {
        let formula = changed(formula, |term| term.substitute(&gradients));
        restated.extend(of_function(formula.fact).into_iter().map(|fact| Formula { fact, ..formula.clone() }));
    }
    let (restated, step) = (Vec::from_iter(&restated), changed(goal, |term| term.substitute(&gradients)));
    let mut witness = search(&Problem::new(&restated, &step), &Approach::GENERAL, 6, work)?.witness().clone();
    let operator =
        |term: Term| gradients.iter().find(|(_, gradient)| *gradient == term).map(|(name, _)| Term::from(*name));
    for case in witness.names.values_mut().flatten() {
        if let Case::Rule(rule) = case {
            *rule = changed(rule, |fact| fact.transform(|term, _| operator(term)));
        }
    }
    witness
        .names
        .extend(gradients.iter().map(|(name, term)| (*name, vec![Case::Given(Vec::new(), Object::Term(*term))])));
    Refuted::new(witness, assumptions, goal).ok()
}

fn gradient(serial: usize) -> Term {
    let name = "phi".to_owned() + &"'".repeat(serial);
    Term::from(added_name(&name, serial, Sort::Function, Role::Fixed, &[])).under(Op::Gradient)
}

fn changed(formula: &Formula, change: impl Fn(Term) -> Term) -> Formula {
    Formula::new(formula.conditions.iter().map(|condition| change(*condition)).collect(), change(formula.fact))
}

/// A gradient's class as classes of its function, which candidates have by construction. Other facts stay.
fn of_function(fact: Term) -> Vec<Term> {
    let (Op::Is(class), [operator, constant @ ..]) = fact.view() else { return vec![fact] };
    let (Op::Gradient, &[function]) = operator.view() else { return vec![fact] };
    let has = |class: Class| function.has_class(class, constant.first().copied().filter(|_| class.takes_constant()));
    match (class, constant) {
        (Class::Cocoercive, &[beta]) => {
            vec![beta.exceeds(0), has(Class::Convex), function.has_class(Class::Smooth, Some(Term::from(1) / beta))]
        }
        (Class::StronglyMonotone, _) => vec![has(Class::StronglyConvex)],
        (Class::Lipschitz, _) => vec![has(Class::Smooth)],
        _ => vec![has(Class::Convex)],
    }
}
