//! Reduces each kind of fact to the signs of finitely many numbers.

use smallvec::SmallVec;

use super::functions::Shape;
use super::model::{Model, Value};
use super::number::{Number, dot};
use super::{Checked, Stop};
use crate::algebra::Rat;
use crate::term::{Class, Op, Relation, Sort, Term};

/// A fact is true exactly when each of these numbers stands in its relation to zero.
pub type Margins = SmallVec<(Number, Relation), 2>;

fn nonnegative(value: Number) -> (Number, Relation) {
    (value, Relation::GreaterEqual)
}

impl Model<'_> {
    pub fn all_met(&mut self, margins: &Margins) -> Checked<bool> {
        margins.iter().try_fold(true, |met, (margin, relation)| Ok(met && self.reals.relates(margin, *relation)?))
    }

    /// Whether the facts hold. Those after the first false one need not be defined.
    pub fn all_hold(&mut self, facts: &[Term]) -> Checked<bool> {
        facts.iter().try_fold(true, |held, fact| Ok(held && self.margins(*fact).and_then(|all| self.all_met(&all))?))
    }

    pub fn margins(&mut self, fact: Term) -> Checked<Margins> {
        match fact.view() {
            (Op::Relation(relation), &[left, right]) if !left.is(Sort::Operator) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                Ok(left.iter().zip(&right).map(|(left, right)| (left - right, *relation)).collect())
            }
            (Op::Is(class), [subject, constant @ ..]) => {
                self.class_margins(*class, *subject, constant.first().copied())
            }
            (Op::Member, &[point, set]) => {
                let (mut margins, point) = (Margins::new(), self.value(point)?);
                for (normal, range) in self.set(set)? {
                    let number = &dot(&normal, &point);
                    margins.extend(range.low.finite().map(|low| nonnegative(number - Number::from(low))));
                    margins.extend(range.high.finite().map(|high| nonnegative(Number::from(high) - number)));
                }
                Ok(margins)
            }
            (Op::InSubdifferential, &[vector, function, point]) => {
                let vector = self.value(vector)?;
                let [low, high] = [false, true].map(|largest| self.extreme_subgradient(function, point, largest));
                let sides = vector.iter().zip(low?).zip(high?).flat_map(|((own, low), high)| [own - low, high - own]);
                Ok(sides.map(nonnegative).collect())
            }
            (Op::Minimizes, [point, function, set @ ..]) => {
                let (shape, at) = (self.shape(*function)?, self.value(*point)?);
                let Some(lowest) = self.lowest(*function, set.first().copied())? else { return Ok(never()) };
                let member = set.first().map(|set| self.margins(Term::new(Op::Member, &[*point, *set])));
                let mut margins = member.transpose()?.unwrap_or_default();
                for ((spline, number), [least, _]) in shape.iter().zip(&at).zip(lowest) {
                    margins.push(nonnegative(least - spline.piece(&mut self.reals, number)?.value(number)));
                }
                Ok(margins)
            }
            (Op::False, _) => Ok(never()),
            _ => Err(Stop::Undecided("a fact has a form that witnesses do not cover")),
        }
    }

    fn class_margins(&mut self, class: Class, subject: Term, constant: Option<Term>) -> Checked<Margins> {
        let constant = constant.map_or(Ok(Number::ZERO), |constant| self.number(constant))?;
        let mut margins = if subject.is(Sort::Function) {
            self.shape(subject).and_then(|shape| self.function_margins(class, &shape, &constant))?
        } else {
            self.operator_margins(class, subject, &constant)?
        };
        if class.takes_constant() {
            margins
                .push((constant, if class == Class::LowerSmooth { Relation::GreaterEqual } else { Relation::Greater }));
        }
        Ok(margins)
    }

    pub(super) fn function_margins(&mut self, class: Class, shape: &Shape, constant: &Number) -> Checked<Margins> {
        let (mut margins, mut steepest) = (Margins::new(), Value::new());
        for spline in shape {
            self.reals.spend(2 * spline.pieces.len())?;
            if class == Class::Lipschitz {
                let outer = [&spline.pieces[0], &spline.pieces[spline.knots.len()]];
                margins.extend(outer.map(|piece| (piece.curvature.clone(), Relation::Equal)));
                let mut slopes = spline.corners().flatten().chain([outer[0].slope.clone()]);
                steepest.push(slopes.try_fold(Number::ZERO, |most, slope| self.reals.max(most, &slope * &slope))?);
                continue;
            }
            let jump = if class.implies_differentiable() { Relation::Equal } else { Relation::GreaterEqual };
            margins.extend(spline.corners().map(|[before, after]| (after - before, jump)));
            for curvature in spline.pieces.iter().map(|piece| &piece.curvature) {
                if matches!(class, Class::Convex | Class::StronglyConvex) {
                    margins.push(nonnegative(curvature - constant));
                }
                if matches!(class, Class::Smooth | Class::UpperSmooth) {
                    margins.push(nonnegative(constant - curvature));
                }
                if matches!(class, Class::Smooth | Class::LowerSmooth) {
                    margins.push(nonnegative(constant + curvature));
                }
            }
        }
        if class == Class::Lipschitz {
            margins.push(nonnegative(steepest.iter().fold(constant * constant, |rest, square| rest - square)));
        }
        Ok(margins)
    }

    /// Each class is a convex condition on the Jacobian, so a continuous operator has it if every cell does.
    fn operator_margins(&mut self, class: Class, operator: Term, constant: &Number) -> Checked<Margins> {
        let (size, mut margins) = (self.witness.dimension, Margins::new());
        for cell in self.cells(operator)? {
            if !cell.has_form(|monomial| monomial.degree() == 1) {
                return Err(Stop::Undecided("an operator is not piecewise affine"));
            }
            self.reals.spend(size.pow(size as u32 + 1))?;
            let columns: Vec<Value> =
                (0..size).map(|by| (0..size).map(|of| cell.derivative(of, &[by])).collect()).collect();
            let form = |row: usize, column: usize| {
                let pairing = (&columns[row][column] + &columns[column][row]) * Number::from(Rat::new(1, 2));
                let (image, identity) = (dot(&columns[row], &columns[column]), Number::from(i64::from(row == column)));
                match class {
                    Class::Lipschitz => constant * constant * identity - image,
                    Class::Cocoercive => pairing - constant * image,
                    _ => pairing - constant * identity,
                }
            };
            // A symmetric matrix is positive semidefinite exactly when no principal minor is negative.
            for subset in 1..1usize << size {
                let chosen: Vec<usize> = (0..size).filter(|at| subset >> at & 1 == 1).collect();
                margins.push(nonnegative(determinant(&form, &chosen, &chosen)));
            }
        }
        Ok(margins)
    }
}

fn never() -> Margins {
    SmallVec::from([nonnegative(Number::from(-1))])
}

fn determinant(entry: &impl Fn(usize, usize) -> Number, rows: &[usize], columns: &[usize]) -> Number {
    let Some((row, rows)) = rows.split_first() else { return Number::ONE };
    (0..columns.len()).rev().fold(Number::ZERO, |later, at| {
        entry(*row, columns[at]) * determinant(entry, rows, &[&columns[..at], &columns[at + 1..]].concat()) - later
    })
}
