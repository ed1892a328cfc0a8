//! Equations between numbers that cannot be solved for a name, but can for its square, as t² − t = s² can.

use super::Row;
use crate::algebra::Poly;
use crate::kernel::{Form, Sign, render};
use crate::search::proof::linear::is_quantity;
use crate::term::{Relation, Sort, Term};

/// Replaces such squares in the goal and the rows. The signs that come back are zero, and add up to what the goal lost.
pub fn reduce_by_squares(mut goal: Option<Form>, rows: &mut [Row]) -> (Option<Form>, Vec<Sign>) {
    let mut corrections = Vec::new();
    for at in 0..rows.len() {
        let Row { form, relation: Relation::Equal, sign } = rows[at].clone() else { continue };
        let Some(poly) = form.as_poly().filter(|poly| !poly.variables().into_iter().any(is_quantity)) else { continue };
        let is_square =
            |name: &Term| matches!(&poly.coefficients_in(*name)[..], [_, b, a] if b.is_zero() && a.degree() == 0);
        let Some(name) = poly.variables().into_iter().find(is_square) else { continue };
        if goal.as_ref().is_none_or(|goal| poly.variables().iter().any(|name| !goal.variables().contains(name))) {
            continue;
        }
        let multiple = |quotient: &Form| Sign::Product(vec![Sign::Term(render(quotient, Sort::Real)), sign.clone()]);
        for (_, row) in rows
            .iter_mut()
            .enumerate()
            .filter(|(other, row)| *other != at && row.form.variables().into_iter().any(is_quantity))
        {
            if let Some(quotient) = quotient(&row.form, poly, name) {
                row.form = &row.form - &quotient * &form;
                row.sign = Sign::Sum(vec![row.sign.clone(), multiple(&-&quotient)]);
            }
        }
        if let Some(quotient) = goal.as_ref().and_then(|goal| quotient(goal, poly, name)) {
            goal = goal.map(|goal| goal - &quotient * &form);
            corrections.push(multiple(&quotient));
        }
    }
    (goal, corrections)
}

/// The multiple of `relation` that takes the square of `name` out of the form's numerator.
fn quotient(form: &Form, relation: &Poly<Term>, name: Term) -> Option<Form> {
    let lead = relation.coefficients_in(name).pop()?;
    let (mut quotient, mut rest) = (Poly::zero(), form.numerator().clone());
    while let Some(excess) = rest.degree_in(name).checked_sub(2) {
        let next = rest.coefficients_in(name).pop()?.divide(&lead)? * Poly::variable(name).pow(excess);
        rest = rest - &next * relation;
        quotient = quotient + next;
    }
    (!quotient.is_zero()).then(|| Form::over(quotient, form.denominator()))
}
