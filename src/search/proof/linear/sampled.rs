//! A system at one point of the region, in floats, and the questions that the solver answers about it.

use super::forced::{Forced, meets, solve_equations};
use super::system::{Affine, ONE, System};
use crate::search::proof::budget;
use crate::search::proof::scalar::Sample;
use crate::search::solver::{self, Program};

/// A slack below this counts as feasible.
const FEASIBLE: f64 = 2e-8;

impl System {
    pub fn at(&self, sample: &Sample) -> Sampled {
        let unknowns = self.unknowns();
        let float = |affine: &Affine| sampled(affine, &unknowns, sample);
        let nonnegative = self
            .multipliers
            .values()
            .filter(|(affine, signed)| *signed && !affine.is_empty())
            .map(|(affine, _)| float(affine));
        let matrix = |rows: &Vec<Vec<Affine>>| rows.iter().map(|row| row.iter().map(float).collect()).collect();
        let mut program = Program {
            unknowns: unknowns.len() + 1,
            minimize: Vec::new(),
            zero: self.zero.iter().map(float).collect(),
            nonnegative: nonnegative.collect(),
            semidefinite: self.matrices.iter().filter(|rows| !rows.is_empty()).map(matrix).collect(),
        };
        let scales = equilibrate(&mut program);
        let slack = unknowns.len();
        let diagonal = program.semidefinite.iter_mut().flatten().filter_map(|row| row.last_mut());
        program.nonnegative.iter_mut().chain(diagonal).for_each(|affine| affine.terms.push((slack, 1.0)));
        program.nonnegative.push(solver::Affine::unknown(slack));
        let (small, large) =
            std::mem::take(&mut program.semidefinite).into_iter().partition::<Vec<_>, _>(|matrix| matrix.len() == 1);
        program.nonnegative.extend(small.into_iter().flatten().flatten());
        program.semidefinite = large;
        Sampled { program, unknowns, scales, sample: sample.clone() }
    }
}

fn sampled(affine: &Affine, unknowns: &[usize], sample: &Sample) -> solver::Affine {
    let terms =
        affine.iter().filter_map(|(unknown, value)| Some((unknowns.binary_search(unknown).ok()?, sample.form(value))));
    solver::Affine { constant: affine.get(&ONE).map_or(0.0, |value| sample.form(value)), terms: terms.collect() }
}

fn size(affine: &solver::Affine) -> f64 {
    affine.terms.iter().fold(affine.constant.abs(), |size, (_, value)| size.max(value.abs()))
}

fn rescale(affine: &mut solver::Affine, factor: f64) {
    affine.constant *= factor;
    affine.terms.iter_mut().for_each(|(_, value)| *value *= factor);
}

fn normalize(affine: &mut solver::Affine) {
    let size = size(affine);
    rescale(affine, if size > 0.0 { 1.0 / size } else { 1.0 });
}

/// Brings all constraints, vectors and unknowns to about size 1, and returns the units of the unknowns,
/// then the unit of the constant.
fn equilibrate(program: &mut Program) -> Vec<f64> {
    let constant = program.unknowns - 1;
    let mut scales = vec![1.0; program.unknowns];
    for _ in 0..4 {
        program.zero.iter_mut().for_each(normalize);
        for matrix in &mut program.semidefinite {
            let units: Vec<f64> = matrix
                .iter()
                .map(|row| row.last().map(size).filter(|size| *size > 0.0).map_or(1.0, |size| 1.0 / size.sqrt()))
                .collect();
            for (row, entries) in matrix.iter_mut().enumerate() {
                entries.iter_mut().enumerate().for_each(|(column, entry)| rescale(entry, units[row] * units[column]));
            }
        }
        let mut largest = vec![0.0_f64; program.unknowns];
        let bounds = program.nonnegative.iter().filter(|affine| affine.constant != 0.0);
        for affine in program.zero.iter().chain(program.semidefinite.iter().flatten().flatten()) {
            affine
                .terms
                .iter()
                .chain([&(constant, affine.constant)])
                .for_each(|(at, value)| largest[*at] = largest[*at].max(value.abs()));
        }
        for (affine, (at, value)) in bounds.flat_map(|affine| affine.terms.iter().map(move |term| (affine, term))) {
            largest[*at] = if largest[*at] == 0.0 { (value / affine.constant).abs() } else { largest[*at] };
        }
        let units: Vec<f64> = largest.into_iter().map(|size| if size > 0.0 { 1.0 / size } else { 1.0 }).collect();
        for affine in program
            .zero
            .iter_mut()
            .chain(&mut program.nonnegative)
            .chain(program.semidefinite.iter_mut().flatten().flatten())
        {
            affine.constant *= units[constant];
            affine.terms.iter_mut().for_each(|(at, value)| *value *= units[*at]);
        }
        scales.iter_mut().zip(units).for_each(|(scale, unit)| *scale *= unit);
    }
    program.zero.iter_mut().chain(&mut program.nonnegative).for_each(normalize);
    scales
}

/// A system at one point of the region. Its last unknown is a slack that makes it feasible.
pub(super) struct Sampled {
    program: Program,
    pub unknowns: Vec<usize>,
    scales: Vec<f64>,
    sample: Sample,
}

impl Sampled {
    fn solve(&self, program: &Program) -> Option<Vec<f64>> {
        let entries: usize = program.semidefinite.iter().map(|matrix| matrix.len().pow(2)).sum();
        // Each step of the solver factors a dense block as wide as a matrix has entries.
        let factoring: usize = program.semidefinite.iter().map(|matrix| (matrix.len().pow(2) / 2).pow(3) / 50).sum();
        let work = 40 + entries * 5 + factoring + program.unknowns * (4 + entries / 20) + program.zero.len() * 2;
        (work < budget::left()).then(|| budget::spend(work))??;
        solver::solve(program).ok()
    }

    /// Scaled values of the unknowns that meet the system and one more equation.
    pub fn feasible(&self, equation: Option<&Affine>) -> Option<Vec<f64>> {
        let (mut program, slack) = (self.program.clone(), self.unknowns.len());
        if let Some(equation) = equation {
            let mut row = sampled(equation, &self.unknowns, &self.sample);
            row.constant *= self.scales[slack];
            row.terms.iter_mut().for_each(|(at, value)| *value *= self.scales[*at]);
            normalize(&mut row);
            program.zero.push(row);
        }
        program.minimize = vec![0.0; slack];
        program.minimize.push(1.0);
        budget::spend(5 + slack * program.zero.len() / 8)?;
        let values = match solve_equations(&program.zero, slack) {
            Forced::Nothing => None,
            Forced::Values(values) => Some([values, vec![FEASIBLE]].concat()).filter(|values| meets(&program, values)),
            Forced::Open => self.solve(&program).filter(|values| values[slack] < FEASIBLE),
        };
        values.filter(|values| values.iter().all(|value| value.abs() < 3e3))
    }

    /// Scaled values of the unknowns that meet the system at a low total cost, and whether they surely meet it.
    pub fn cheapest(&self, cost: impl Fn(usize) -> f64) -> Option<(Vec<f64>, bool)> {
        let (mut program, slack) = (self.program.clone(), self.unknowns.len());
        program.minimize = self.unknowns.iter().map(|unknown| 1e-4 * cost(*unknown)).chain([1.0]).collect();
        let values = self.solve(&program).filter(|values| values[slack] < 2e-3)?;
        let sure = values[slack] < FEASIBLE;
        Some((values, sure))
    }

    /// The true value of the unknown at this position among the scaled `values`.
    pub fn unscaled(&self, at: usize, values: &[f64]) -> f64 {
        values[at] * self.scales[at] / self.scales[self.unknowns.len()]
    }
}
