//! Reads from the end of a central path which multipliers and directions vanish at the optimum, and makes them exact.

use super::Vector;
use super::face::{Face, Reduced};
use crate::algebra::Rat;
use crate::search::solver::dense::add_scaled;
use crate::search::solver::interior::Path;
use crate::search::solver::{Real, Wide, recognize};

/// The optimal face within `face`, if its null vectors look rational and some multipliers fit them.
///
/// A quantity vanishes if it shrank with the gap, a test that no choice of units affects. With `clearly`, one that
/// shrank more slowly than the gap is left for a later round.
pub fn optimal_face(face: &Face, reduced: &Reduced, path: &Path, clearly: bool) -> Option<Face> {
    let (best, earlier, size) = (&path.best, &path.earlier, reduced.coordinates.len());
    let threshold = libm::pow((best.gap / earlier.gap).abs(), if clearly { 0.7 } else { 0.25 }).min(0.3);
    let shrank = |at: &usize| best.signs[*at].magnitude() < threshold * earlier.signs[*at].magnitude();
    let signs: Vec<usize> = (0..reduced.signs.len()).filter(shrank).map(|at| reduced.signs[at]).collect();
    let mut slacks = [best.matrix.clone(), earlier.matrix.clone()];
    let (mut null, mut firm): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
    loop {
        let ratio = |at: usize| slacks[0][null[at] * (size + 1)].narrow() / slacks[1][null[at] * (size + 1)].narrow();
        let steady = (0..null.len()).filter(|&at| ratio(at) > threshold).max_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
        let Some(pivot) = steady.map(|at| null.remove(at)) else { break };
        slacks.iter_mut().for_each(|matrix| eliminate(matrix, size, pivot));
        firm.push(pivot);
    }
    firm.sort_unstable();
    // The null vectors of the slack span the range of the dual, which is often the more accurate of the two.
    let mut duals = [best.matrix_dual.clone(), earlier.matrix_dual.clone()];
    duals.iter_mut().for_each(|matrix| null.iter().for_each(|&pivot| eliminate(matrix, size, pivot)));
    let estimates = |from_dual: bool, free: usize| -> Vec<[Wide; 2]> {
        let entry =
            |at: usize, b: usize| if from_dual { duals[at][free * size + b] } else { -slacks[at][b * size + free] };
        firm.iter().map(|&b| [entry(0, b), entry(1, b)]).collect()
    };
    let units: Vec<f64> = firm.iter().map(|b| earlier.matrix[b * (size + 1)].magnitude().sqrt()).collect();
    let values = face.expand(reduced, &best.values);
    let mut tried = Vec::new();
    [(true, 0.1), (false, 0.1), (true, 0.003), (false, 0.003), (true, 3.0)].into_iter().find_map(
        |(from_dual, caution)| {
            let vector = |&free: &usize| {
                let noise = 1e-12 * earlier.matrix[free * (size + 1)].magnitude().sqrt();
                let entries =
                    rational_entries(&estimates(from_dual, free), units.iter().map(|unit| noise / unit), caution)?;
                let vector: Vector = firm.iter().map(|&b| reduced.coordinates[b]).zip(entries).collect();
                Some((reduced.coordinates[free], vector))
            };
            let vectors =
                null.iter().map(vector).collect::<Option<Vec<_>>>().filter(|vectors| !tried.contains(vectors))?;
            tried.push(vectors.clone());
            let mut face = face.clone();
            face.restrict(&signs, vectors, &values).ok().map(|()| face)
        },
    )
}

/// One Gauss-Jordan step on the columns.
fn eliminate(matrix: &mut [Wide], size: usize, pivot: usize) {
    let reciprocal = Wide::from(1.0) / matrix[pivot * (size + 1)];
    let source: Vec<Wide> = matrix[pivot * size..][..size].iter().map(|&entry| entry * reciprocal).collect();
    for (at, column) in matrix.chunks_exact_mut(size).enumerate() {
        if at == pivot { column.copy_from_slice(&source) } else { add_scaled(column, -column[pivot], &source) }
    }
}

/// The limits of these pairs of a late and an early estimate, whose error is `caution` times their change.
pub fn rational_entries(estimates: &[[Wide; 2]], noise: impl Iterator<Item = f64>, caution: f64) -> Option<Vec<Rat>> {
    let lasting = |([late, early], noise): (&[Wide; 2], f64)| late.magnitude() > noise.max(0.5 * early.magnitude());
    let lasts: Vec<bool> = estimates.iter().zip(noise).map(lasting).collect();
    let changes = estimates
        .iter()
        .zip(&lasts)
        .filter(|pair| *pair.1)
        .map(|(&[late, early], _)| ((late - early) / late).magnitude());
    let error = caution * changes.fold(0.0, f64::max) + 1e-26;
    let values: Vec<Wide> =
        estimates.iter().zip(lasts).map(|([late, _], lasts)| if lasts { *late } else { Wide::ZERO }).collect();
    over_one_denominator(&values, error).or_else(|| by_ratios(&values, error))
}

/// Many entries together tell a small denominator from less accuracy than each needs alone.
fn over_one_denominator(values: &[Wide], error: f64) -> Option<Vec<Rat>> {
    const LARGEST: i64 = 20_000;
    let numerator = |value: &Wide, denominator: i64| {
        let scaled = value.narrow() * denominator as f64;
        ((scaled - scaled.round()).abs() <= (error.max(1e-15) * scaled.abs()).min(0.05) && scaled.abs() < 1e6)
            .then(|| scaled.round() as i64)
    };
    let denominator =
        (1..=LARGEST).find(|&denominator| values.iter().all(|value| numerator(value, denominator).is_some()))?;
    values.iter().map(|value| Some(Rat::new(numerator(value, denominator)?, denominator))).collect()
}

fn by_ratios(estimates: &[Wide], error: f64) -> Option<Vec<Rat>> {
    let mut order: Vec<usize> = (0..estimates.len()).filter(|&at| estimates[at] != Wide::ZERO).collect();
    // Entries are often simple multiples of the smallest, and in a geometric sequence of their neighbours.
    let smallest = order.iter().copied().min_by(|&a, &b| estimates[a].magnitude().total_cmp(&estimates[b].magnitude()));
    let mut entries = vec![Rat::ZERO; estimates.len()];
    let mut stuck = 0;
    while let Some(at) = order.pop() {
        let neighbours = (at.saturating_sub(3)..entries.len().min(at + 4)).chain(smallest);
        let known = neighbours
            .filter(|&other| !entries[other].is_zero())
            .map(|other| (entries[other].clone(), estimates[other]));
        let ratio = |(base, near): (Rat, Wide)| {
            let ratio = estimates[at] / near;
            Some((recognize(ratio, error * ratio.magnitude())?, base))
        };
        let ratios = known.chain([(Rat::ONE, Wide::from(1.0))]).filter_map(ratio);
        match ratios.min_by_key(|(ratio, _)| ratio.numerator().bits() + ratio.denominator().bits()) {
            Some((ratio, base)) => (entries[at], stuck) = (ratio * base, 0),
            None if stuck > order.len() => return None,
            None => {
                order.insert(0, at);
                stuck += 1;
            }
        }
    }
    Some(entries)
}
