//! A worst case in any dimension, as points and values that meet every inequality of a sample exactly.

use super::program::{Slot, Solver};
use super::sample::Sample;
use super::shape::is_helper;
use crate::algebra::{Poly, Rat};
use crate::search::solver::dense::add_scaled;
use crate::search::witness::show_value;
use crate::term::{Op, Sort, Symbol, Term};

/// Every inner product is an unknown, so the work grows as the sixth power of this.
const MOST_VECTORS: usize = 16;
/// Directions in which no vector has this share of its squared length are not shown.
const NEGLIGIBLE: f64 = 1e-4;

/// Points on which the sample's goal fails for this value of its hole, rounded for reading.
pub fn failing(solver: Solver, sample: &mut Sample, hole: Symbol, value: &Rat) -> Option<String> {
    if sample.vectors.len() > MOST_VECTORS || !sample.model.centred.is_empty() {
        return None;
    }
    let goal = sample.set(&sample.model.goal)?.substitute(hole.into(), &Poly::constant(value.clone()));
    let (problem, _) = sample.whole_problem(&goal, &[])?;
    let found = solver.counterexample(&problem.facts, &problem.goal, problem.vectors)?;
    let entry = |slot: Slot| found.get(&slot).map_or(0.0, Rat::to_f64);
    let mut forms = problem.facts.iter().map(|fact| &fact.form).chain([&problem.goal]);
    let unit = match forms.any(|form| form.get(Slot::One).is_some()) {
        true => entry(Slot::One),
        false => (0..problem.vectors).map(|a| entry(Slot::Inner(a, a))).find(|size| *size > 0.0).unwrap_or(1.0),
    };
    let coordinates = coordinates(problem.vectors, |a, b| entry(Slot::inner(a, b)) / unit);
    let place = |atom: Term| {
        let mut row = vec![0.0; coordinates.first().map_or(0, Vec::len)];
        sample.image(atom).terms().iter().for_each(|(a, by)| add_scaled(&mut row, by.to_f64(), &coordinates[*a]));
        rounded(&row)
    };
    let atoms = sample.model.atoms.iter().filter(|atom| atom.is(Sort::Vector) && !is_helper(**atom));
    let vectors = atoms.map(|atom| match place(*atom) {
        row if row.iter().all(|value| *value == 0.0) => format!("{} = 0", spelled(*atom)),
        row => format!("{} = {}", spelled(*atom), show_value(&row)),
    });
    let numbers = sample.scalars.iter().enumerate();
    let numbers =
        numbers.map(|(at, name)| format!("{} = {}", spelled(*name), rounded(&[entry(Slot::Scalar(at)) / unit])[0]));
    Some(format!("roughly {}", vectors.chain(numbers).collect::<Vec<_>>().join(", ")))
}

/// With `x_{k+1}` for the normal form's `x_{1+k}`.
fn spelled(atom: Term) -> Term {
    atom.transform(|term, _| match term.view() {
        (Op::Add, &[offset, index]) if offset.as_number().is_some() => Some(index + offset),
        _ => None,
    })
}

/// Vectors with nearly these inner products, by Cholesky's method.
fn coordinates(count: usize, inner: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut rows = vec![Vec::new(); count];
    for axis in 0..count {
        let explained = |a: usize| rows[a].iter().zip(&rows[axis]).map(|(left, right)| left * right).sum::<f64>();
        let rest: Vec<f64> = (0..count).map(|a| inner(a, axis) - explained(a)).collect();
        if rest[axis] > NEGLIGIBLE * inner(axis, axis) {
            rows.iter_mut().zip(&rest).for_each(|(row, part)| row.push(part / rest[axis].sqrt()));
        }
    }
    rows
}

/// To three digits of the largest.
fn rounded(values: &[f64]) -> Vec<f64> {
    let largest = values.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
    let place = libm::log10(largest).floor().max(-300.0) - 2.0;
    let round = |value: &f64| format!("{}e{place}", (value / libm::exp10(place)).round() + 0.0).parse();
    values.iter().map(|value| round(value).unwrap_or(*value)).collect()
}
