//! Programs whose equations leave no freedom, which need no solver.

use crate::search::solver::dense::{add_scaled, cholesky};
use crate::search::solver::{Affine, Program};

/// In equations of size 1, a coefficient below this counts as zero.
const NEGLIGIBLE: f64 = 1e-9;
/// A pivot below this would magnify rounding too much.
const SMALLEST_PIVOT: f64 = 1e-4;

pub(super) enum Forced {
    /// The equations have no solution.
    Nothing,
    Values(Vec<f64>),
    /// They may have many.
    Open,
}

/// What equations of size 1 say about the first `count` unknowns.
pub(super) fn solve_equations(equations: &[Affine], count: usize) -> Forced {
    let dense = |affine: &Affine| {
        let mut row = vec![0.0; count + 1];
        affine.terms.iter().for_each(|(at, value)| row[*at] += value);
        row[count] = affine.constant;
        row
    };
    let mut rows: Vec<Vec<f64>> = equations.iter().map(dense).collect();
    for column in 0..count {
        let best = (column..rows.len()).max_by(|a, b| rows[*a][column].abs().total_cmp(&rows[*b][column].abs()));
        let Some(best) = best.filter(|best| rows[*best][column].abs() > SMALLEST_PIVOT) else { return Forced::Open };
        rows.swap(column, best);
        let pivot: Vec<f64> = rows[column].iter().map(|value| value / rows[column][column]).collect();
        for row in &mut rows {
            let factor = -row[column];
            add_scaled(row, factor, &pivot);
        }
        rows[column] = pivot;
    }
    match rows[count..].iter().map(|row| row[count].abs()).fold(0.0, f64::max) {
        excess if excess < NEGLIGIBLE => Forced::Values(rows[..count].iter().map(|row| -row[count]).collect()),
        excess if excess > SMALLEST_PIVOT => Forced::Nothing,
        _ => Forced::Open,
    }
}

/// Whether the values meet the program's inequalities, with its matrices definite.
pub(super) fn meets(program: &Program, values: &[f64]) -> bool {
    let is_definite = |rows: &Vec<Vec<Affine>>| {
        let size = rows.len();
        let entry = |at: usize| rows[(at / size).max(at % size)][(at / size).min(at % size)].at(values);
        cholesky(&mut (0..size * size).map(entry).collect::<Vec<f64>>(), size).is_ok()
    };
    program.nonnegative.iter().all(|affine| affine.at(values) >= 0.0) && program.semidefinite.iter().all(is_definite)
}
