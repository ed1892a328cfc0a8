//! Powers of two that bring the coefficients of a matrix inequality near 1, whatever units it was stated in.

use super::interior::Inequality;

const MAX_SWEEPS: usize = 300;

/// A coefficient is multiplied by the factor of its unknown, and by that of its sign row or of both its coordinates.
pub struct Scaling {
    pub unknowns: Vec<f64>,
    pub signs: Vec<f64>,
    pub coordinates: Vec<f64>,
}

impl Scaling {
    /// Minimizes the squares of the scaled coefficients' logarithms (Curtis and Reid, 1972), one factor at a time.
    pub fn of(problem: &Inequality) -> Scaling {
        let (first_sign, first_coordinate) = (problem.unknowns, problem.unknowns + problem.signs.len());
        let count = first_coordinate + problem.size;
        // The last exponent stays 0, and stands in for the second coordinate of a sign row.
        let signs = problem.signs.iter().enumerate().map(|(at, row)| ([first_sign + at, count], row));
        let entries = problem.entries.iter().map(|((r, c), row)| ([first_coordinate + r, first_coordinate + c], row));
        let mut residuals = Vec::new();
        let mut uses: Vec<Vec<(usize, f64)>> = vec![Vec::new(); count + 1];
        for ([first, second], row) in signs.chain(entries) {
            for (unknown, value) in row {
                uses[*unknown].push((residuals.len(), 1.0));
                uses[first].push((residuals.len(), if first == second { 2.0 } else { 1.0 }));
                uses[if first == second { count } else { second }].push((residuals.len(), 1.0));
                residuals.push(libm::log2(value.to_f64().abs()));
            }
        }
        let mut exponents = vec![0.0; count];
        for _ in 0..MAX_SWEEPS {
            let mut largest: f64 = 0.0;
            for (exponent, uses) in exponents.iter_mut().zip(&uses).filter(|(_, uses)| !uses.is_empty()) {
                let (pull, weight) = uses
                    .iter()
                    .fold((0.0, 0.0), |sum, &(at, power)| (sum.0 + power * residuals[at], sum.1 + power * power));
                let change = -pull / weight;
                uses.iter().for_each(|&(at, power)| residuals[at] += power * change);
                *exponent += change;
                largest = largest.max(change.abs());
            }
            if largest < 0.05 {
                break;
            }
        }
        let mut unknowns: Vec<f64> =
            exponents.iter().map(|exponent| libm::scalbn(1.0, exponent.round() as i32)).collect();
        let coordinates = unknowns.split_off(first_coordinate);
        let signs = unknowns.split_off(first_sign);
        Scaling { unknowns, signs, coordinates }
    }
}
