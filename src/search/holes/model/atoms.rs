//! The atoms of a model, and the solving of vector equations for some of them.

use std::collections::VecDeque;
use std::rc::Rc;

use super::averages::opened;
use super::enclosure::Enclosures;
use super::known::{apply, axiom};
use super::{Known, is_hole};
use crate::algebra::Poly;
use crate::kernel::{Form, Lift, Normalizer, Rejection, Rule, Schema, Sign, Theorem, coordinates, render};
use crate::term::{Class, Op, Relation, Role, Set, Sort, Term};

/// Whether an atom is a number that depends on no vector, function or hole.
pub fn is_parameter(atom: Term) -> bool {
    atom.is(Sort::Real)
        && atom.symbols().iter().all(|name| matches!(name.sort(), Sort::Real | Sort::Natural) && !is_hole(*name))
}

#[derive(Default)]
pub struct Atoms {
    /// In the order of their first appearance, those that were solved for included.
    list: Vec<Term>,
    seen: Set<Term>,
    /// Those that occur in the argument of another. Replacing one would change that other's spelling.
    nested: Set<Term>,
    solved: Set<Term>,
    /// Those that stand alone on the left of an equation.
    updated: Set<Term>,
    /// Each vector whose update was rounded, with the error of that.
    pub errors: Vec<(Term, Rc<Form>)>,
    pub rounds: bool,
}

impl Atoms {
    /// Atoms whose equations are rounded where they have irrational numbers.
    pub fn rounding() -> Atoms {
        Atoms { rounds: true, ..Atoms::default() }
    }

    pub fn list(&self) -> &[Term] {
        &self.list
    }

    /// The named vectors that no equation gives.
    pub fn inputs(&self) -> Vec<Term> {
        let is_input = |atom: &Term| atom.is(Sort::Vector) && atom.head().is_some() && !self.updated.contains(atom);
        self.list.iter().copied().filter(is_input).collect()
    }

    pub fn into_list(mut self) -> Vec<Term> {
        self.list.retain(|atom| !self.solved.contains(atom));
        self.list
    }

    /// The term's form, whose atoms are noted.
    pub fn read(&mut self, known: &mut Known, term: Term) -> Result<Rc<Form>, Rejection> {
        let form = known.form(term)?;
        form.variables().into_iter().try_for_each(|atom| self.note(known, atom, false))?;
        Ok(form)
    }

    pub fn note(&mut self, known: &mut Known, atom: Term, nested: bool) -> Result<(), Rejection> {
        if let (Op::Inner, &[left, right]) = atom.view() {
            return self.note(known, left, nested).and_then(|()| self.note(known, right, nested));
        }
        self.nested.extend(nested.then_some(atom));
        if !self.seen.insert(atom) {
            return Ok(());
        }
        if let Some((lift, inner)) = opened(atom, 0) {
            // A mean within a mean would take the outer one's draw for its own.
            if !matches!(lift, Lift::Mean(draw) if atom.mentions(draw)) {
                known.form(inner)?.variables().into_iter().try_for_each(|inner| self.note(known, inner, true))?;
            }
        } else if atom.op().binds().is_none() {
            for arg in
                atom.args().iter().filter(|arg| arg.is(Sort::Vector) || arg.is(Sort::Real) && atom.head().is_none())
            {
                known.form(*arg)?.variables().into_iter().try_for_each(|inner| self.note(known, inner, true))?;
            }
        }
        self.list.push(atom);
        Ok(())
    }

    /// Hands the vector equations to the normalizer, and returns the other facts.
    pub fn solve_equations(&mut self, known: &mut Known, facts: Vec<Theorem>) -> Result<Vec<Theorem>, Rejection> {
        let mut enclosures = Enclosures::new(known, &facts);
        let (mut pending, mut rest) = (VecDeque::from(facts), Vec::new());
        while let Some(theorem) = pending.pop_front() {
            let fact = theorem.conclusion();
            match fact.view() {
                _ if !super::family::variables(fact).is_empty() => rest.push(theorem),
                (Op::InSubdifferential, &[_, function, _]) if known.is(function, Class::Differentiable) => {
                    known.learn(theorem)?;
                    pending.push_front(axiom(Schema::SubgradientIsGradient, &[fact])?);
                }
                (Op::Relation(Relation::Equal), &[left, right]) if left.is(Sort::Vector) => {
                    let before = self.list.len();
                    // The normalizer does not see on its own that an equation for `E_k[g]` is one for `E[g]`.
                    if let (Op::Expect, &[inner, _, ..]) = left.view() {
                        let overall = apply(Rule::Lift(Lift::Expect(Vec::new())), &theorem);
                        let goal = inner.expect(&[]).equals(right.expect(&[]));
                        pending.extend(overall.and_then(|lifted| {
                            Theorem::combine(goal, Sign::Fact(0), &[lifted], &Normalizer::default())
                        }));
                    }
                    if let Some(name) = left.head() {
                        let subscripts = left.args().iter().map(|subscript| known.normalizer.canonical(*subscript));
                        self.updated.insert(Term::new(Op::Symbol(name), &subscripts.collect::<Result<Vec<_>, _>>()?));
                    }
                    let form = known.form(left - right)?;
                    if self.rounds
                        && let Some(inexact) = enclosures.relax(known, &theorem, &form)
                    {
                        // The fact bounds the squared norm of the update's error.
                        let error = self.read(known, inexact.conclusion().args()[0].args()[0].args()[0])?;
                        self.errors.extend(known.form(left)?.as_variable().map(|subject| (subject, error)));
                        rest.push(inexact);
                        continue;
                    }
                    self.read(known, left - right)?;
                    match self.pivot(known, &form, left) {
                        Some(pivot) => self.solve(known, &theorem, &form, pivot)?,
                        None if form.is_zero() => {}
                        None => {
                            let square = Sign::Square(Box::new(Sign::Fact(0)));
                            rest.push(known.combine((left - right).norm_squared().equals(0), square, &[theorem])?);
                        }
                    }
                    for &atom in self.list[before..].iter().filter(|atom| *atom.op() == Op::Prox) {
                        pending.push_front(axiom(Schema::ProxOptimality, &[atom])?);
                    }
                }
                _ => rest.push(theorem),
            }
        }
        Ok(rest)
    }

    /// Solving `x_{k+1} = x_k - g` for `g` writes every fact in a few neighbouring iterates, where solving it for
    /// `x_{k+1}` would write each in all earlier gradients. So oracle values go first, and recurring names last.
    fn pivot(&self, known: &mut Known, form: &Form, left: Term) -> Option<Term> {
        let subject = known.form(left).ok()?.as_variable();
        let parts = coordinates(form);
        // An expectation can average over a draw only where it sees the draw.
        let is_drawn = parts.iter().any(|(atom, _)| atom.symbols().iter().any(|name| name.role() == Role::Drawn));
        let divisible =
            |(atom, coefficient): &&(Term, Poly<Term>)| !self.nested.contains(atom) && coefficient.terms().len() == 1;
        let rank = |atom: &Term| {
            let recurs = atom
                .head()
                .is_some_and(|name| parts.iter().filter(|(other, _)| other.head() == Some(name)).count() > 1);
            let moves = super::naming::moves(*atom);
            (
                is_drawn && subject == Some(*atom),
                moves,
                atom.head().is_none(),
                !recurs,
                subject == Some(*atom),
                self.list.iter().rposition(|other| other == atom),
            )
        };
        let candidates = parts.iter().filter(divisible).map(|(atom, _)| *atom);
        candidates
            .chain(subject.filter(|atom| !self.nested.contains(atom) && form.numerator().degree_in(*atom) > 0))
            .max_by_key(rank)
    }

    fn solve(&mut self, known: &mut Known, equation: &Theorem, form: &Form, pivot: Term) -> Result<(), Rejection> {
        let coefficient = Form::over(form.numerator().derivative(pivot), form.denominator());
        let factor = coefficient.recip().ok_or(Rejection("an equation lacks its pivot"))?;
        let value = Form::variable(pivot) - form * &factor;
        let sign = Sign::Product(vec![Sign::Term(render(&factor, Sort::Real)), Sign::Fact(0)]);
        let solved = known.combine(pivot.equals(render(&value, Sort::Vector)), sign, std::slice::from_ref(equation))?;
        // Under an expectation an equation serves only if it supposes nothing of a draw.
        let solved = if solved
            .hypotheses()
            .iter()
            .any(|fact| fact.symbols().iter().any(|name| matches!(name.sort(), Sort::Draw(_))))
        {
            known.close(solved)?
        } else {
            solved
        };
        self.solved.insert(pivot);
        known.normalizer.add_equation(&solved)
    }
}
