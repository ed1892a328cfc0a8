//! A semidefinite matrix as an exact sum of weighted squares, in numbers of bounded length.

use std::collections::BTreeMap;

use super::Vector;
use crate::algebra::Rat;
use crate::search::holes::limits;
use crate::search::solver::{Real, Wide, dyadic, exact};

/// A row whose numbers are no longer than this is eliminated without rounding.
const SHORT: u64 = 24;

type Matrix = Vec<BTreeMap<usize, Rat>>;

/// Symmetric elimination, sparsest row first, of the matrix with these nonzero entries in each row.
///
/// Exact elimination makes ever longer numbers. So a long row is cut to `bits` bits, and what is cut off each entry
/// becomes a small square of its own. That needs the matrix to be definite by about that much.
pub fn decompose(mut matrix: Matrix, bits: u32) -> Option<Vec<(Rat, Vector)>> {
    let mut squares = Vec::new();
    while let Some(at) = (0..matrix.len()).filter(|&a| !matrix[a].is_empty()).min_by_key(|&a| matrix[a].len()) {
        let mut row = std::mem::take(&mut matrix[at]);
        let pivot = row.remove(&at).filter(Rat::is_positive)?;
        limits::spend_on_terms(row.len().pow(2))?;
        row.keys().for_each(|&other| drop(matrix[other].remove(&at)));
        let mut square = |weight: Rat, others: Vec<(usize, Rat)>| {
            subtract(&mut matrix, &weight, &others);
            squares.push((weight, others.into_iter().chain([(at, Rat::ONE)]).collect()));
        };
        if row.len() <= 1 && pivot.bits() <= 4 * u64::from(bits)
            || row.values().chain([&pivot]).all(|value| value.bits() <= SHORT)
        {
            square(pivot.clone(), row.iter().map(|(other, value)| (*other, value / &pivot)).collect());
            continue;
        }
        let spare = libm::scalbn(4.0 * (row.len() + 1) as f64, -(bits as i32));
        let weight = dyadic(Wide::near(&pivot) * (Wide::from(1.0) - spare.into()), bits);
        let mut left = pivot - &weight;
        let mut others = Vec::new();
        for (other, value) in row {
            let ratio = dyadic(Wide::near(&value) / Wide::near(&weight), bits);
            let error = value - &ratio * &weight;
            if !error.is_zero() {
                let slope = exact(libm::scalbn(error.to_f64().signum(), libm::frexp(ratio.to_f64()).1));
                let small = error / &slope;
                left = left - &small;
                square(small, vec![(other, slope)]);
            }
            others.push((other, ratio));
        }
        if left.is_negative() || !weight.is_positive() {
            return None;
        }
        square(weight, others);
        square(left, Vec::new());
    }
    Some(squares)
}

fn subtract(matrix: &mut Matrix, weight: &Rat, vector: &[(usize, Rat)]) {
    for (at, (a, first)) in vector.iter().enumerate() {
        let scaled = weight * first;
        for (b, second) in &vector[..=at] {
            let entry = matrix[*a].get(b).unwrap_or(&Rat::ZERO) - &scaled * second;
            for (row, column) in [(*a, *b), (*b, *a)] {
                if entry.is_zero() {
                    matrix[row].remove(&column);
                } else {
                    matrix[row].insert(column, entry.clone());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hilbert(size: usize, shift: &Rat) -> Matrix {
        let entry =
            |a: usize, b: usize| Rat::new(1, (a + b + 1) as i64) + if a == b { shift.clone() } else { Rat::ZERO };
        (0..size).map(|a| (0..size).map(|b| (b, entry(a, b))).collect()).collect()
    }

    #[test]
    fn the_squares_are_short_and_sum_to_the_matrix() {
        let mut matrix = hilbert(12, &Rat::new(1, 1009));
        for (weight, vector) in decompose(matrix.clone(), 24).unwrap() {
            assert!(!weight.is_negative() && weight.bits() < 200);
            subtract(&mut matrix, &weight, vector.terms());
        }
        assert!(matrix.iter().all(BTreeMap::is_empty));
    }

    #[test]
    fn an_indefinite_matrix_has_none() {
        assert!(decompose(hilbert(12, &Rat::new(-1, 1_000_000_007)), 60).is_none());
    }
}
