//! What a minimizer says of the gradients or subgradients there.

use super::classes::convexity;
use super::family::{variable, vector};
use super::known::{Known, Outcome, apply, axiom};
use crate::kernel::{Rejection, Rule, Schema, Sign, Theorem, render};
use crate::term::{Class, Op, Set, Sort, Symbol, Term};

/// A function, or any member of a family.
fn any_member(name: Symbol) -> Term {
    Term::new(Op::Symbol(name), &name.subscripts().iter().map(|sort| variable(*sort, 0).into()).collect::<Vec<_>>())
}

fn subgradient(g: Term, function: Term, point: Term) -> Term {
    Term::new(Op::InSubdifferential, &[g, function, point])
}

/// Lets the normalizer differentiate a defined function, if all the functions in it are differentiable.
fn differentiate(known: &mut Known, function: Term) -> bool {
    if function.head().is_none() {
        let parts = function.symbols().iter().filter(|name| name.sort() == Sort::Function);
        let smooth = parts.into_iter().all(|name| known.is(any_member(*name), Class::Differentiable));
        if let (true, Ok(differentiable), Ok(formula)) =
            (smooth, axiom(Schema::Differentiable, &[function]), axiom(Schema::GradientFormula, &[function]))
        {
            let fresh =
                known.normalizer.canonical(formula.conclusion().args()[0]) == Ok(formula.conclusion().args()[0]);
            return known.learn(differentiable).is_ok() && (!fresh || known.normalizer.add_equation(&formula).is_ok());
        }
    }
    known.is(function, Class::Differentiable)
}

/// A defined function as a differentiable part, and a convexity fact of the one declared function that is not.
fn split(known: &mut Known, whole: Term) -> Option<(Term, Term)> {
    let parts = whole.symbols().iter().filter(|name| name.sort() == Sort::Function).map(|name| Term::from(*name));
    let [rough] = parts.filter(|part| !known.is(*part, Class::Differentiable)).collect::<Vec<_>>()[..] else {
        return None;
    };
    let any = variable(Sort::Vector, 0);
    let rest = known.form(whole.at(any.into()) - rough.at(any.into())).ok()?;
    let smooth = match rest.as_variable().map(Term::view) {
        Some((Op::Apply, &[function, point])) if point == any.into() => function,
        _ => Term::lambda(any, render(&rest, Sort::Real)),
    };
    (whole.head().is_none() && differentiate(known, smooth)).then_some((smooth, convexity(known, rough)?))
}

/// An axiom whose universal need is shown by `show`, which is given that need's variable and body.
fn axiom_with_need(
    known: &Known,
    schema: Schema,
    terms: &[Term],
    show: impl Fn(&Known, Term, Term) -> Outcome<Theorem>,
) -> Outcome<Theorem> {
    let theorem = axiom(schema, terms)?;
    let need = theorem.hypotheses().iter().find(|need| *need.op() == Op::ForAll(Sort::Vector));
    let need = need.ok_or(Rejection("the axiom has no universal need"))?;
    let any = variable(Sort::Vector, 9);
    let shown = apply(Rule::Generalize(any), &show(known, any.into(), need.args()[0].instantiate(any.into()))?)?;
    Theorem::new(Rule::Cut, &[theorem, shown])
}

/// Adds what minimizers say of gradients to the unrolled facts, before them.
pub fn derive(known: &mut Known, goals: &[Term], facts: Vec<Theorem>) -> Outcome<Vec<Theorem>> {
    let mut pending: Vec<Term> = goals.iter().copied().chain(facts.iter().map(Theorem::conclusion)).collect();
    pending.retain(|term| term.symbols().iter().any(|name| name.sort() == Sort::Function));
    let mut seen = Set::default();
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            if let (Op::Gradient | Op::Is(_), &[function, ..]) = term.view()
                && function.is(Sort::Function)
            {
                differentiate(known, function);
            }
            pending.extend(term.args().iter().copied().chain(term.unfold()));
        }
    }
    let mut derived = Vec::new();
    for fact in facts.iter().map(Theorem::conclusion) {
        let (Op::Minimizes, &[point, function, ref set @ ..]) = fact.view() else { continue };
        let anywhere = &[vector(0)][..set.len()];
        if differentiate(known, function) {
            derived.push(axiom(Schema::Stationary, &[&[fact], anywhere].concat())?);
        } else if let Some((smooth, class)) = split(known, function) {
            let identity = |known: &Known, _, parts| known.combine(parts, Sign::Term(0.into()), &[]);
            derived.push(axiom_with_need(
                known,
                Schema::CompositeOptimality,
                &[&[fact, smooth, class], anywhere].concat(),
                identity,
            )?);
        } else if set.is_empty() && convexity(known, function).is_some() {
            let least =
                |known: &Known, any, flat| known.combine(flat, Sign::Fact(0), &[axiom(Schema::Meaning, &[fact, any])?]);
            derived.push(axiom_with_need(
                known,
                Schema::Introduction,
                &[subgradient(point.zero_like(), function, point)],
                least,
            )?);
        }
    }
    Ok(derived.into_iter().chain(facts).collect())
}
