//! What minimizers and subgradients say at the goal's points.

use super::classes::{Sharpness, parts, same_family};
use crate::algebra::Poly;
use crate::kernel::{Form, Schema, Theorem, render};
use crate::search::proof::workspace::Workspace;
use crate::term::{Class, Op, Sort, Symbol, Term};

impl Workspace<'_> {
    pub(super) fn add_minimizer_facts(
        &mut self,
        minimizer: &Theorem,
        members: &[&Theorem],
        uses: &mut Vec<(Term, Term)>,
        anchors: &mut Vec<Term>,
        sharpness: Sharpness,
    ) {
        let (fact, needs) = (minimizer.conclusion(), std::slice::from_ref(minimizer));
        let (best, function, set) = (fact.args()[0], fact.args()[1], fact.args().get(2));
        let related = parts(function);
        if let Some(set) = set {
            self.add_axiom(Schema::Consequence, &[fact, Term::new(Op::Member, &[best, *set])], needs, 1.0);
        }
        if self.goal != Term::falsehood()
            && !uses.iter().any(|(used, _)| related.iter().any(|part| same_family(*part, *used)))
        {
            return;
        }
        let differentiable = self.context.show(function.has_class(Class::Differentiable, None)).is_some();
        let composite = if differentiable { None } else { self.split_composite(function) };
        self.differentiate(composite.as_ref().map_or(function, |(smooth, _)| *smooth));
        let mut points = self.points_of(&related, uses, sharpness);
        match (set, &composite) {
            (Some(set), _) => {
                for member in members.iter().filter(|member| member.conclusion().args()[1] == *set) {
                    let (point, needs) = (member.conclusion().args()[0], [minimizer.clone(), (*member).clone()]);
                    self.add_axiom(Schema::Meaning, &[fact, point], &needs, 1.0);
                    match &composite {
                        Some((smooth, class)) => self.add_axiom(
                            Schema::CompositeOptimality,
                            &[fact, *smooth, class.conclusion(), point],
                            &needs,
                            1.0,
                        ),
                        None => self.add_axiom(Schema::Stationary, &[fact, point], &needs, 1.0),
                    }
                }
                points.clear();
            }
            (None, Some((smooth, class))) => {
                self.add_axiom(Schema::CompositeOptimality, &[fact, *smooth, class.conclusion()], needs, 1.0)
            }
            (None, None) => self.add_axiom(Schema::Stationary, &[fact], needs, 1.0),
        }
        points.iter().for_each(|point| self.add_axiom(Schema::Meaning, &[fact, *point], needs, 0.6));
        let at = uses.iter().position(|(_, point)| *point == best).unwrap_or(uses.len().min(2));
        uses.splice(at..at, related.iter().map(|part| (*part, best)));
        anchors.push(best);
    }

    /// A function as its differentiable part, and a convexity fact of the rest.
    fn split_composite(&mut self, function: Term) -> Option<(Term, Theorem)> {
        let any = Symbol::fresh(Sort::Vector, &[function]);
        let value = self.context.plain_form(function.at(any.into()))?;
        let as_function = |form: &Form| match form.as_variable().map(Term::view) {
            Some((Op::Apply, &[part, point])) if point == any.into() => part,
            _ => Term::lambda(any, render(form, Sort::Real)),
        };
        let is_rough = |atom: Term| {
            atom.mentions(any)
                && self
                    .context
                    .show(as_function(&Form::variable(atom)).has_class(Class::Differentiable, None))
                    .is_none()
        };
        let terms = value
            .numerator()
            .terms()
            .iter()
            .filter(|(monomial, _)| monomial.powers().iter().any(|(atom, _)| is_rough(*atom)));
        let rough = Form::over(Poly::from_terms(terms.cloned().collect()), value.denominator());
        let (smooth, rough) = (as_function(&(&*value - &rough)), as_function(&rough));
        let stated = self.classes(rough, Sharpness::Textbook).convexity().first().copied().cloned();
        Some((smooth, stated.or_else(|| self.context.show(rough.has_class(Class::Convex, None)))?))
    }

    pub(super) fn add_subgradient_facts(&mut self, subgradient: &Theorem, uses: &[(Term, Term)], sharpness: Sharpness) {
        let fact = subgradient.conclusion();
        let &[vector, function, point] = fact.args() else { return };
        let (classes, needs) = (self.classes(function, Sharpness::Textbook), std::slice::from_ref(subgradient));
        if classes.of(Class::Differentiable).next().is_some() {
            return self.add_axiom(Schema::SubgradientIsGradient, &[fact], needs, 1.0);
        }
        for lipschitz in classes.of(Class::Lipschitz) {
            self.add_axiom(Schema::ShortGradient, &[lipschitz.conclusion(), point, vector], needs, 1.0);
        }
        for other in self.points_of(&parts(function), uses, sharpness) {
            match classes.of(Class::StronglyConvex).next() {
                Some(strong) => {
                    self.add_axiom(Schema::Support, &[strong.conclusion(), vector, point, other], needs, 1.0)
                }
                None => self.add_axiom(Schema::Meaning, &[fact, other], needs, 1.0),
            }
        }
    }
}
