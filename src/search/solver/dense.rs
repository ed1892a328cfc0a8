//! Dense float routines on slices, with square matrices stored by columns.
//!
//! They use only the correctly rounded operations, in a fixed order, so every machine computes the same bits.
//! The usual libraries pick fused instructions at run time, and allocate too much for tiny matrices.

use multiversion::multiversion;

use super::Real;

const MAX_SWEEPS: usize = 60;

#[inline]
pub fn dot<R: Real>(left: &[R], right: &[R]) -> R {
    // Four running sums let the compiler use vector instructions without reordering anything.
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [R::ZERO; 4];
    for (a, b) in left.iter().zip(right) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    left_rest.iter().zip(right_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (&a, &b)| sum + a * b)
}

/// `target += factor · source`.
#[inline(always)]
pub fn add_scaled<R: Real>(target: &mut [R], factor: R, source: &[R]) {
    if factor != R::ZERO {
        for (entry, &value) in target.iter_mut().zip(source) {
            *entry = *entry + factor * value;
        }
    }
}

/// [`add_scaled`] for each factor and source in turn. Taking four in one pass spares loads and stores.
#[inline(always)]
fn add_all<'a, R: Real + 'a>(target: &mut [R], parts: impl Iterator<Item = (R, &'a [R])>) {
    let mut parts = parts.filter(|(factor, _)| *factor != R::ZERO).fuse();
    loop {
        match [parts.next(), parts.next(), parts.next(), parts.next()] {
            [Some((a, first)), Some((b, second)), Some((c, third)), Some((d, fourth))] => {
                let size = target.len();
                let (first, second, third, fourth) = (&first[..size], &second[..size], &third[..size], &fourth[..size]);
                for i in 0..size {
                    target[i] = target[i] + a * first[i] + b * second[i] + c * third[i] + d * fourth[i];
                }
            }
            rest => return rest.into_iter().flatten().for_each(|(factor, source)| add_scaled(target, factor, source)),
        }
    }
}

/// `left · right`; quick where `right` is sparse.
#[multiversion(targets("x86_64+avx2"))]
pub fn product<R: Real>(left: &[R], right: &[R], size: usize) -> Vec<R> {
    let mut result = vec![R::ZERO; size * size];
    for (column, factors) in result.chunks_exact_mut(size.max(1)).zip(right.chunks_exact(size.max(1))) {
        add_all(column, factors.iter().copied().zip(left.chunks_exact(size)));
    }
    result
}

pub fn transpose<R: Real>(matrix: &mut [R], size: usize) {
    for j in 0..size {
        (0..j).for_each(|i| matrix.swap(j * size + i, i * size + j));
    }
}

/// Overwrites the lower triangle with its Cholesky factor, or names the first pivot that is not positive.
#[multiversion(targets("x86_64+avx2"))]
pub fn cholesky<R: Real>(matrix: &mut [R], size: usize) -> Result<(), usize> {
    for j in 0..size {
        let (done, rest) = matrix.split_at_mut(j * size);
        let column = &mut rest[j..size];
        add_all(column, done.chunks_exact(size).map(|earlier| (-earlier[j], &earlier[j..])));
        if column[0].partial_cmp(&R::ZERO) != Some(std::cmp::Ordering::Greater) {
            return Err(j);
        }
        let root = column[0].sqrt();
        column.iter_mut().for_each(|entry| *entry = *entry / root);
    }
    Ok(())
}

/// Solves `L Lᵀ x = vector` in place, for the factor that [`cholesky`] leaves.
pub fn cholesky_solve<R: Real>(factor: &[R], vector: &mut [R]) {
    let size = vector.len();
    for j in 0..size {
        vector[j] = vector[j] / factor[j * size + j];
        let (head, tail) = vector.split_at_mut(j + 1);
        add_scaled(tail, -head[j], &factor[j * size + j + 1..(j + 1) * size]);
    }
    for j in (0..size).rev() {
        let known = dot(&factor[j * size + j + 1..(j + 1) * size], &vector[j + 1..]);
        vector[j] = (vector[j] - known) / factor[j * size + j];
    }
}

/// Multiplies `matrix` on the right by `L⁻ᵀ`, for the factor that [`cholesky`] leaves.
/// `triangular` promises that `matrix` is upper triangular.
#[multiversion(targets("x86_64+avx2"))]
pub fn divide_by_factor<R: Real>(matrix: &mut [R], factor: &[R], size: usize, triangular: bool) {
    for j in 0..size {
        let (done, rest) = matrix.split_at_mut(j * size);
        let column = &mut rest[..if triangular { j + 1 } else { size }];
        add_all(column, done.chunks_exact(size).enumerate().map(|(k, earlier)| (-factor[k * size + j], earlier)));
        let reciprocal = R::from(1.0) / factor[j * size + j];
        column.iter_mut().for_each(|entry| *entry = *entry * reciprocal);
    }
}

/// The eigenvalues, ascending, of the symmetric matrix with this upper triangle, which is overwritten.
/// `scratch` is as long as `values`. False if the iteration does not settle.
pub fn eigenvalues(matrix: &mut [f64], values: &mut [f64], scratch: &mut [f64]) -> bool {
    tridiagonalize(matrix, values, scratch);
    let settled = diagonalize(values, scratch);
    values.sort_unstable_by(f64::total_cmp);
    settled
}

/// Householder reflections, last column first. `beside[i]` joins `i` and `i + 1`.
#[multiversion(targets("x86_64+avx2"))]
fn tridiagonalize(matrix: &mut [f64], diagonal: &mut [f64], beside: &mut [f64]) {
    let size = diagonal.len();
    for last in (0..size).rev() {
        let (block, rest) = matrix.split_at_mut(last * size);
        diagonal[last] = rest[last];
        if last == 0 {
            break;
        }
        let normal = &mut rest[..last];
        let length = dot(normal, normal).sqrt().copysign(normal[last - 1]);
        normal[last - 1] += length;
        let half_square = length * normal[last - 1];
        if last > 1 && half_square > f64::MIN_POSITIVE {
            let image = &mut beside[..last];
            for (j, column) in block.chunks_exact(size).enumerate() {
                add_scaled(&mut image[..j], normal[j] / half_square, column);
                image[j] = dot(&column[..=j], &normal[..=j]) / half_square;
            }
            add_scaled(image, -dot(image, normal) / (2.0 * half_square), normal);
            for (j, column) in block.chunks_exact_mut(size).enumerate() {
                add_scaled(&mut column[..=j], -image[j], normal);
                add_scaled(&mut column[..=j], -normal[j], image);
            }
        }
        beside[last - 1] = -length;
    }
}

/// Implicit QR steps with Wilkinson's shift.
fn diagonalize(diagonal: &mut [f64], beside: &mut [f64]) -> bool {
    let size = diagonal.len();
    let largest = diagonal.iter().chain(&beside[..size.saturating_sub(1)]).fold(0.0, |most, x| x.abs().max(most));
    let mut end = size.saturating_sub(1);
    for _ in 0..=MAX_SWEEPS * size {
        if end == 0 {
            return diagonal.iter().all(|value| value.is_finite());
        }
        let start = (0..end).rev().find(|&i| beside[i].abs() <= f64::EPSILON * largest).map_or(0, |i| i + 1);
        if start == end {
            end -= 1;
            continue;
        }
        let (half_gap, square) = ((diagonal[end - 1] - diagonal[end]) / 2.0, beside[end - 1] * beside[end - 1]);
        let shift = diagonal[end] - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));
        let (mut kept, mut bulge) = (diagonal[start] - shift, beside[start]);
        for i in start..end {
            let radius = (kept * kept + bulge * bulge).sqrt();
            let (cos, sin) = if radius > 0.0 { (kept / radius, bulge / radius) } else { (1.0, 0.0) };
            if i > start {
                beside[i - 1] = radius;
            }
            let mixed = sin * (diagonal[i + 1] - diagonal[i]) + 2.0 * cos * beside[i];
            diagonal[i] += sin * mixed;
            diagonal[i + 1] -= sin * mixed;
            beside[i] = cos * mixed - beside[i];
            kept = beside[i];
            if i + 1 < end {
                bulge = sin * beside[i + 1];
                beside[i + 1] *= cos;
            }
        }
    }
    false
}

/// `matrix = U diag(values) Vᵀ` by Jacobi rotations, with the values descending. `U` overwrites `matrix`, with a
/// zero column for a zero value, and `V` fills `right`. False if the iteration does not settle.
pub fn singular_values(matrix: &mut [f64], values: &mut [f64], right: &mut [f64]) -> bool {
    let size = values.len();
    right.fill(0.0);
    right.iter_mut().step_by(size + 1).for_each(|entry| *entry = 1.0);
    let settled = size == 0 || (0..MAX_SWEEPS).any(|_| !orthogonalize(matrix, values, right));
    for j in 0..size {
        let largest = (j..size).fold(j, |best, i| if values[i] > values[best] { i } else { best });
        values.swap(j, largest);
        for row in 0..size {
            matrix.swap(j * size + row, largest * size + row);
            right.swap(j * size + row, largest * size + row);
        }
        let column = &mut matrix[j * size..(j + 1) * size];
        values[j] = dot(column, column).sqrt();
        if values[j] > 0.0 {
            column.iter_mut().for_each(|entry| *entry /= values[j]);
        }
    }
    settled && values.iter().all(|value| value.is_finite())
}

/// One sweep over all pairs of columns. True if any pair needed a rotation.
fn orthogonalize(matrix: &mut [f64], squares: &mut [f64], right: &mut [f64]) -> bool {
    let size = squares.len();
    for (square, column) in squares.iter_mut().zip(matrix.chunks_exact(size)) {
        *square = dot(column, column);
    }
    let negligible = 1e-60 * squares.iter().sum::<f64>();
    let mut rotated = false;
    for j in 1..size {
        for i in 0..j {
            let overlap = dot(&matrix[i * size..(i + 1) * size], &matrix[j * size..(j + 1) * size]);
            if overlap * overlap <= 1e-29 * squares[i] * squares[j] || overlap.abs() <= negligible {
                continue;
            }
            rotated = true;
            let half_gap = (squares[j] - squares[i]) / 2.0;
            let tan = overlap / (half_gap + (half_gap * half_gap + overlap * overlap).sqrt().copysign(half_gap));
            let cos = 1.0 / (1.0 + tan * tan).sqrt();
            squares[i] -= tan * overlap;
            squares[j] += tan * overlap;
            for target in [&mut *matrix, &mut *right] {
                let (head, tail) = target.split_at_mut(j * size);
                for (a, b) in head[i * size..].iter_mut().zip(&mut tail[..size]) {
                    (*a, *b) = (cos * (*a - tan * *b), cos * (*b + tan * *a));
                }
            }
        }
    }
    rotated
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `B Bᵀ` for a random `B` with `rank` columns.
    fn gram(size: usize, rank: usize) -> Vec<f64> {
        let mut random = fastrand::Rng::with_seed(size as u64);
        let rows: Vec<Vec<f64>> = (0..size).map(|_| (0..rank).map(|_| random.f64() - 0.5).collect()).collect();
        rows.iter().flat_map(|a| rows.iter().map(|b| dot(a, b))).collect()
    }

    #[test]
    fn singular_values_rebuild_the_matrix_and_match_the_eigenvalues() {
        for (size, rank) in (1..14).flat_map(|size| [(size, 0), (size, 1), (size, size)]) {
            let matrix = gram(size, rank);
            let (mut left, mut values, mut right) = (matrix.clone(), vec![0.0; size], matrix.clone());
            assert!(singular_values(&mut left, &mut values, &mut right));
            for (place, entry) in matrix.iter().enumerate() {
                let term = |k: usize| left[k * size + place % size] * values[k] * right[k * size + place / size];
                assert!(((0..size).map(term).sum::<f64>() - entry).abs() < 1e-12);
            }
            let mut ascending = vec![0.0; size];
            assert!(eigenvalues(&mut matrix.clone(), &mut ascending, &mut vec![0.0; size]));
            assert!(ascending.iter().rev().zip(&values).all(|(a, b)| (a - b).abs() < 1e-12), "{size} {rank}");
        }
    }

    #[test]
    fn cholesky_solves_and_refuses_an_indefinite_matrix() {
        let matrix = gram(6, 12);
        let (mut factor, mut vector) = (matrix.clone(), matrix[12..18].to_vec());
        cholesky(&mut factor, 6).unwrap();
        cholesky_solve(&factor, &mut vector);
        assert!(vector.iter().enumerate().all(|(i, x)| (x - f64::from(i == 2)).abs() < 1e-12));
        assert_eq!(cholesky(&mut [1.0, 2.0, 2.0, 1.0], 2), Err(1));
    }

    #[test]
    fn bad_data_ends_the_iterations() {
        assert!(!eigenvalues(&mut [f64::NAN; 16], &mut [0.0; 4], &mut [0.0; 4]));
        assert!(!singular_values(&mut [f64::NAN; 16], &mut [0.0; 4], &mut [0.0; 16]));
    }
}
