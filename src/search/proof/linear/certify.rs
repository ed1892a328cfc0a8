//! From multipliers to a certificate: their signs, and what remains as a sum of squares.

use super::columns::{CONSTANT, Column, Linear, Problem};
use super::gram::Block;
use super::{Certificate, Obstacle};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Normalizer, Sign, Theorem, render, render_poly};
use crate::search::proof::budget;
use crate::search::proof::context::Context;
use crate::search::proof::scalar::{Region, Signed};
use crate::term::{Relation, Sort, Term};

/// A quantity that has to be nonnegative, and was not shown to be.
pub(super) struct Unsigned(pub Form);

impl Unsigned {
    pub fn obstacle(&self, region: &Region) -> Obstacle {
        let signed = |poly: &Poly<Term>, strict: bool| {
            [poly.clone(), -poly].into_iter().any(|side| region.nonnegative(&side.into(), strict).is_some())
        };
        let below = self.0.denominator().iter().map(|(factor, _)| factor.clone()).find(|factor| !signed(factor, true));
        let above = || {
            Some(self.0.numerator())
                .filter(|poly| !poly.is_zero())?
                .factors()
                .1
                .into_iter()
                .find(|(factor, power)| power % 2 == 1 && !signed(factor, false))
        };
        Obstacle { undecided: below.or_else(|| above().map(|(factor, _)| factor)), lacks_strictness: self.0.is_zero() }
    }
}

pub(super) fn assemble(
    problem: &Problem,
    multipliers: &[(usize, Form)],
    region: &Region,
    theorems: usize,
    normalizer: &Normalizer,
    context: &Context,
) -> Result<Certificate, Unsigned> {
    let mut needs_strict = problem.strict || problem.seeks_contradiction;
    let mut weight = |value: &Form, on_strict: bool| {
        let strictly = (needs_strict && on_strict).then(|| region.nonnegative(value, true)).flatten();
        needs_strict &= strictly.is_none();
        strictly.or_else(|| region.nonnegative(value, false)).map(|why| why.sign).ok_or_else(|| Unsigned(value.clone()))
    };
    let (mut residual, mut parts, mut squares) = (problem.goal.clone(), Vec::new(), Vec::new());
    for (at, multiplier) in multipliers {
        let fact = &problem.facts[*at];
        for (column, value) in &fact.linear {
            let entry = residual.entry(column.clone()).or_insert_with(Form::zero);
            *entry = region.roots.reduce(&*entry - multiplier * value);
        }
        let factor = match fact.relation {
            Relation::Equal => {
                let divisors = Form::over(Poly::one(), multiplier.denominator());
                let inverse = region.nonzero(&divisors).ok_or(Unsigned(divisors))?;
                Sign::Product(vec![Sign::Term(render_poly(multiplier.numerator())), inverse])
            }
            relation => weight(multiplier, relation == Relation::Greater)?,
        };
        parts.extend(fact.sign.clone().map(|sign| Sign::Product(vec![factor, sign])));
    }
    if let Some(constant) = residual.get(&CONSTANT) {
        parts.push(weight(constant, true)?);
    }
    for (at, block) in problem.blocks.iter().enumerate().skip(1) {
        for (factor, vector) in sum_of_squares(matrix(&residual, at, block.vectors.len()), block, region)? {
            let square = match block.lifts.is_empty() {
                true => Sign::Square(Box::new(Sign::Term(vector))),
                false => {
                    squares.push(lifted_square(block, vector, normalizer, context).ok_or(Unsigned(Form::zero()))?);
                    Sign::Fact(theorems + squares.len() - 1)
                }
            };
            parts.push(Sign::Product(vec![factor.sign, square]));
        }
    }
    if needs_strict {
        Err(Unsigned(Form::zero()))
    } else {
        Ok(Certificate { sign: Sign::Sum(parts), squares, absurd: false })
    }
}

fn matrix(residual: &Linear, block: usize, size: usize) -> Vec<Vec<Form>> {
    let entry = |a: usize, b: usize| {
        let value = residual.get(&Column::Entry { block, row: a.max(b), column: a.min(b) });
        value.map_or_else(Form::zero, |value| value.scale(&Rat::new(1, if a == b { 1 } else { 2 })))
    };
    (0..size).map(|a| (0..size).map(|b| entry(a, b)).collect()).collect()
}

/// Nonnegative weights and vectors whose weighted squares add up to the matrix's quadratic form.
fn sum_of_squares(mut matrix: Vec<Vec<Form>>, block: &Block, region: &Region) -> Result<Vec<(Signed, Term)>, Unsigned> {
    let mut squares = Vec::new();
    loop {
        let mut pivots: Vec<usize> = (0..matrix.len()).filter(|at| !matrix[*at][*at].is_zero()).collect();
        pivots.sort_by_key(|at| (matrix[*at][*at].numerator().terms().len(), matrix[*at][*at].size()));
        let mut failure = matrix.iter().flatten().any(|entry| !entry.is_zero()).then(Form::zero);
        let negative = pivots
            .iter()
            .map(|at| &matrix[*at][*at])
            .find(|pivot| region.samples().iter().any(|sample| sample.form(pivot) < 0.0));
        if let Some(negative) = negative {
            return Err(Unsigned(negative.clone()));
        }
        let step = pivots.iter().rev().rev().take(4).find_map(|&at| {
            let inverse = matrix[at][at].recip()?;
            let ratios: Vec<Form> = matrix[at].iter().map(|entry| region.roots.reduce(entry * &inverse)).collect();
            let common = Form::common_denominator(&ratios);
            let weight = &matrix[at][at] * Form::over(Poly::one(), &common).pow(2);
            let why = region.nonnegative(&weight, false);
            if why.is_none() && failure.as_ref().is_some_and(Form::is_zero) {
                failure = Some(weight);
            }
            Some((at, why?, ratios, common))
        });
        let Some((at, why, ratios, common)) = step else {
            return failure.map_or(Ok(squares), |value| Err(Unsigned(value)));
        };
        let used = ratios.iter().zip(&block.vectors).filter(|(ratio, _)| !ratio.is_zero());
        let terms: Vec<Term> =
            used.map(|(ratio, vector)| render(&ratio.numerator_over(&common).into(), Sort::Real) * *vector).collect();
        squares.push((why, block.member(Term::total(Sort::Vector, &terms))));
        let pivot_row = matrix[at].clone();
        for (a, b) in (0..matrix.len())
            .flat_map(|a| (0..=a).map(move |b| (a, b)))
            .filter(|(a, b)| !ratios[*a].is_zero() && !ratios[*b].is_zero())
        {
            budget::spend(1 + ratios[a].size() * pivot_row[b].size() / 4).ok_or(Unsigned(Form::zero()))?;
            matrix[a][b] = region.roots.reduce(&matrix[a][b] - &ratios[a] * &pivot_row[b]);
            matrix[b][a] = matrix[a][b].clone();
        }
    }
}

/// That the block's lifts of its weight times `||vector||^2` are nonnegative.
fn lifted_square(block: &Block, vector: Term, normalizer: &Normalizer, context: &Context) -> Option<Theorem> {
    let inside = block.lifts.iter().fold(context.clone(), |context, lift| context.within(lift));
    let square = Sign::Square(Box::new(Sign::Term(vector)));
    let theorem = match block.weight {
        Some(weight) => Theorem::combine(
            (weight * vector.dot(vector)).at_least(0),
            Sign::Product(vec![Sign::Fact(0), square]),
            &[inside.show(weight.at_least(0))?],
            normalizer,
        ),
        None => Theorem::combine(vector.dot(vector).at_least(0), square, &[], normalizer),
    };
    block.lifts.iter().rev().try_fold(inside.settle(theorem.ok()?)?, |theorem, lift| inside.lift(&theorem, lift))
}
