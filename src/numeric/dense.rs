//! Dense vectors. Sums run in a fixed order and never fuse a multiply with an add, so every choice of
//! vector instructions gives the same bits.

use std::rc::Rc;

use multiversion::multiversion;
use smallvec::SmallVec;

use super::ball::{Ball, EPSILON, Fault, Outcome};

const LANES: usize = 8;
/// Shorter vectors are not worth a dispatch.
const SHORT: usize = LANES;
/// Rows that are read side by side, which keeps more requests to memory under way.
const BLOCK: usize = 4;
/// The least error of an inexact vector, so that underflow in its square never looks like an exact 0.
pub const LEAST_ERROR: f64 = 1e-120;

pub type Coordinates = SmallVec<f64, 8>;

#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    if left.len() < SHORT { short_dot(left, right) } else { long_dot(left, right) }
}

#[inline(always)]
fn short_dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).fold(0.0, |sum, (left, right)| sum + left * right)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx"))]
fn long_dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    total(sums) + short_dot(left_rest, right_rest)
}

#[inline(always)]
fn total(sums: [f64; LANES]) -> f64 {
    // Seeing the final additions would make the compiler split the lanes into pairs.
    let [a, b, c, d, e, f, g, h] = std::hint::black_box(sums);
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// For each row of `matrix` in turn, adds it to `target` times `weight(its number, its dot with point)`.
#[inline]
pub fn add_weighted_rows(target: &mut [f64], matrix: &[f64], point: &[f64], weight: impl Fn(usize, f64) -> f64) {
    let (width, mut done) = (point.len(), 0);
    if width >= SHORT && matrix.len() >= BLOCK * width {
        for block in matrix.chunks_exact(BLOCK * width) {
            let rows = std::array::from_fn(|at| &block[at * width..][..width]);
            let dots = block_dots(rows, point);
            block_add(target, std::array::from_fn(|at| weight(done + at, dots[at])), rows);
            done += BLOCK;
        }
    }
    let mut rest = &matrix[done * width..];
    while let Some(row) = rest.split_off(..width) {
        add_scaled(target, weight(done, dot(row, point)), row);
        done += 1;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx"))]
fn block_dots(rows: [&[f64]; BLOCK], point: &[f64]) -> [f64; BLOCK] {
    let (chunks, rest) = point.as_chunks::<LANES>();
    let [a, b, c, d] = rows.map(|row| row.as_chunks::<LANES>().0);
    let mut sums = [[0.0; LANES]; BLOCK];
    for ((((point, a), b), c), d) in chunks.iter().zip(a).zip(b).zip(c).zip(d) {
        for (sums, row) in sums.iter_mut().zip([a, b, c, d]) {
            for lane in 0..LANES {
                sums[lane] += row[lane] * point[lane];
            }
        }
    }
    std::array::from_fn(|at| total(sums[at]) + short_dot(&rows[at][point.len() - rest.len()..], rest))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx"))]
fn block_add(target: &mut [f64], factors: [f64; BLOCK], rows: [&[f64]; BLOCK]) {
    let ([p, q, r, s], [a, b, c, d]) = (factors, rows);
    for ((((target, a), b), c), d) in target.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        *target = *target + p * a + q * b + r * c + s * d;
    }
}

/// Adds `factor` times `vector` to `target`.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, vector: &[f64]) {
    if vector.len() < SHORT { short_add(target, factor, vector) } else { long_add(target, factor, vector) }
}

#[inline(always)]
fn short_add(target: &mut [f64], factor: f64, vector: &[f64]) {
    target.iter_mut().zip(vector).for_each(|(target, value)| *target += factor * value);
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx"))]
fn long_add(target: &mut [f64], factor: f64, vector: &[f64]) {
    short_add(target, factor, vector);
}

pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn zeros(dimension: usize) -> Coordinates {
    smallvec::from_elem(0.0, dimension)
}

pub fn scaled(factor: f64, vector: &[f64]) -> Coordinates {
    vector.iter().map(|value| factor * value).collect()
}

/// `base` plus `factor` times `vector`.
pub fn moved(base: &[f64], factor: f64, vector: &[f64]) -> Coordinates {
    base.iter().zip(vector).map(|(base, value)| base + factor * value).collect()
}

/// The relative error of a sum over the coordinates, with a few operations on each.
pub fn rounding(dimension: usize) -> f64 {
    EPSILON * (dimension + 8) as f64
}

/// A point, with a bound on its distance from the true one.
#[derive(Clone, Debug)]
pub struct Vector {
    pub coordinates: Rc<[f64]>,
    pub norm: f64,
    pub error: f64,
    /// The size of the numbers that were rounded to make it; at least `norm`.
    pub size: f64,
    /// Vectors with one identity are equal; caches use it in place of the coordinates.
    pub identity: u64,
}

impl Vector {
    pub fn new(coordinates: Rc<[f64]>, error: f64, identity: u64) -> Outcome<Vector> {
        let norm = norm(&coordinates);
        let is_exact = error == 0.0 && (norm > LEAST_ERROR || coordinates.iter().all(|value| *value == 0.0));
        let error = if is_exact { 0.0 } else { error + LEAST_ERROR };
        if norm + error < 1e120 {
            Ok(Vector { coordinates, norm, error, size: norm, identity })
        } else {
            Err(Fault::Unresolved)
        }
    }

    pub fn length(&self) -> Ball {
        let is_exact = matches!(*self.coordinates, [only] if only.abs() == self.norm);
        Ball::new(self.norm, self.error + if is_exact { 0.0 } else { rounding(self.coordinates.len()) * self.norm })
    }

    pub fn dot(&self, other: &Vector) -> Ball {
        if let ([left], [right]) = (&*self.coordinates, &*other.coordinates) {
            return Ball::new(*left, self.error) * Ball::new(*right, other.error);
        }
        let carried = self.error * (other.norm + other.error) + other.error * self.norm;
        let rounded = rounding(self.coordinates.len()) * self.norm * other.norm;
        Ball::new(dot(&self.coordinates, &other.coordinates), carried + rounded)
    }
}

/// A linear combination under way.
pub struct Total<'a> {
    pub coordinates: &'a mut [f64],
    /// The sum of the norms of the terms.
    pub size: f64,
    pub error: f64,
}

impl<'a> Total<'a> {
    /// `coordinates` must be zero.
    pub fn new(coordinates: &'a mut [f64]) -> Total<'a> {
        Total { coordinates, size: 0.0, error: 0.0 }
    }

    #[inline]
    pub fn add(&mut self, factor: Ball, vector: &Vector) {
        add_scaled(self.coordinates, factor.value, &vector.coordinates);
        self.account(factor, vector.size, vector.error);
    }

    /// Records that `factor` times a vector with this norm and error was added.
    #[inline]
    pub fn account(&mut self, factor: Ball, norm: f64, error: f64) {
        self.size += factor.value.abs() * norm;
        self.error += factor.value.abs() * error + factor.error * (norm + error) + EPSILON * self.size;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_instructions_give_the_bits_of_the_scalar_order() {
        let mut random = fastrand::Rng::with_seed(2);
        for length in [8, 9, 50, 1003] {
            let [left, right] = [(); 2].map(|()| (0..length).map(|_| random.f64() - 0.5).collect::<Vec<_>>());
            let whole = length / LANES * LANES;
            let lane = |first: usize| (first..whole).step_by(LANES).fold(0.0, |sum, at| sum + left[at] * right[at]);
            let half = |first: usize| (lane(first) + lane(first + 4)) + (lane(first + 2) + lane(first + 6));
            assert_eq!(dot(&left, &right), half(0) + half(1) + short_dot(&left[whole..], &right[whole..]));
            let mut target = left.clone();
            add_scaled(&mut target, 0.3, &right);
            assert_eq!(target, moved(&left, 0.3, &right).to_vec());
        }
    }

    #[test]
    fn rows_in_blocks_give_the_bits_of_rows_one_by_one() {
        let mut random = fastrand::Rng::with_seed(3);
        for (count, width) in [(1, 9), (5, 3), (4, 8), (11, 21)] {
            let [matrix, point] =
                [count * width, width].map(|length| (0..length).map(|_| random.f64()).collect::<Vec<_>>());
            let (mut together, mut apart) = (point.clone(), point.clone());
            add_weighted_rows(&mut together, &matrix, &point, |at, dot| dot - at as f64);
            for (at, row) in matrix.chunks(width).enumerate() {
                add_scaled(&mut apart, dot(row, &point) - at as f64, row);
            }
            assert_eq!(together, apart);
        }
    }
}
