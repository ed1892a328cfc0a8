//! The eight BLAS and LAPACK symbols that Clarabel links to, in the forms in which it calls them.
//!
//! # Safety
//! Each function relies on the Fortran convention: every pointer is valid for the sizes passed with it, and an
//! output overlaps no input. A LAPACK form that Clarabel does not use is refused through `info`.

use std::slice;

use super::dense::{self, add_scaled, dot};

type Flag<'a> = &'a u8;
type Size<'a> = &'a i32;
type Unused = *const ();

/// A matrix stored by columns, perhaps read as its transpose.
#[derive(Clone, Copy)]
struct View<'a> {
    data: &'a [f64],
    stride: usize,
    transposed: bool,
}

fn extent(rows: i32, columns: i32, stride: i32) -> usize {
    if rows <= 0 || columns <= 0 { 0 } else { (columns as usize - 1) * stride as usize + rows as usize }
}

impl View<'_> {
    /// `rows` and `columns` count after any transposition.
    unsafe fn new(data: *const f64, flag: u8, rows: i32, columns: i32, stride: i32) -> Self {
        let transposed = !flag.eq_ignore_ascii_case(&b'N');
        let length = if transposed { extent(columns, rows, stride) } else { extent(rows, columns, stride) };
        View { data: unsafe { slice::from_raw_parts(data, length) }, stride: stride as usize, transposed }
    }

    fn transpose(self) -> Self {
        View { transposed: !self.transposed, ..self }
    }

    fn at(self, row: usize, column: usize) -> f64 {
        self.data[if self.transposed { row * self.stride + column } else { column * self.stride + row }]
    }
}

unsafe fn output<'a>(data: *mut f64, rows: i32, columns: i32, stride: i32) -> &'a mut [f64] {
    unsafe { slice::from_raw_parts_mut(data, extent(rows, columns, stride)) }
}

/// `target = beta · target + alpha · Σ left · right`, on the triangle that `part` names or else everywhere.
fn accumulate(target: &mut [f64], part: u8, shape: [i32; 3], [alpha, beta]: [f64; 2], products: &[[View; 2]]) {
    let [rows, depth, stride] = shape.map(|size| size as usize);
    for (j, column) in target.chunks_mut(stride.max(1)).enumerate() {
        let (first, end) = match part.to_ascii_uppercase() {
            b'U' => (0, j + 1),
            b'L' => (j, rows),
            _ => (0, rows),
        };
        let column = &mut column[first..end];
        column.iter_mut().for_each(|entry| *entry = if beta == 0.0 { 0.0 } else { beta * *entry });
        for &[left, right] in products {
            if !left.transposed {
                for k in 0..depth {
                    add_scaled(column, alpha * right.at(k, j), &left.data[k * left.stride + first..]);
                }
                continue;
            }
            for (entry, i) in column.iter_mut().zip(first..) {
                let sum = if right.transposed {
                    (0..depth).map(|k| left.at(i, k) * right.at(k, j)).sum()
                } else {
                    dot(&left.data[i * left.stride..][..depth], &right.data[j * right.stride..][..depth])
                };
                *entry += alpha * sum;
            }
        }
    }
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dgemm_(
    transa: Flag, transb: Flag, m: Size, n: Size, k: Size, alpha: &f64, a: *const f64, lda: Size,
    b: *const f64, ldb: Size, beta: &f64, c: *mut f64, ldc: Size,
) {
    let factors = unsafe { [View::new(a, *transa, *m, *k, *lda), View::new(b, *transb, *k, *n, *ldb)] };
    accumulate(unsafe { output(c, *m, *n, *ldc) }, b'A', [*m, *k, *ldc], [*alpha, *beta], &[factors]);
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dsyrk_(
    uplo: Flag, trans: Flag, n: Size, k: Size, alpha: &f64, a: *const f64, lda: Size,
    beta: &f64, c: *mut f64, ldc: Size,
) {
    let (a, c) = unsafe { (View::new(a, *trans, *n, *k, *lda), output(c, *n, *n, *ldc)) };
    accumulate(c, *uplo, [*n, *k, *ldc], [*alpha, *beta], &[[a, a.transpose()]]);
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dsyr2k_(
    uplo: Flag, trans: Flag, n: Size, k: Size, alpha: &f64, a: *const f64, lda: Size,
    b: *const f64, ldb: Size, beta: &f64, c: *mut f64, ldc: Size,
) {
    let (a, b) = unsafe { (View::new(a, *trans, *n, *k, *lda), View::new(b, *trans, *n, *k, *ldb)) };
    let products = [[a, b.transpose()], [b, a.transpose()]];
    accumulate(unsafe { output(c, *n, *n, *ldc) }, *uplo, [*n, *k, *ldc], [*alpha, *beta], &products);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dpotrf_(uplo: Flag, n: Size, a: *mut f64, lda: Size, info: &mut i32) {
    *info = -1;
    if *uplo == b'L' && lda == n {
        *info = dense::cholesky(unsafe { output(a, *n, *n, *n) }, *n as usize).map_or_else(|j| j as i32 + 1, |()| 0);
    }
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dpotrs_(
    uplo: Flag, n: Size, nrhs: Size, a: *const f64, lda: Size, b: *mut f64, ldb: Size, info: &mut i32,
) {
    *info = -1;
    if *uplo == b'L' && lda == n && ldb == n && *n > 0 {
        let (factor, columns) = unsafe { (View::new(a, b'N', *n, *n, *n), output(b, *n, *nrhs, *n)) };
        columns.chunks_mut(*n as usize).for_each(|column| dense::cholesky_solve(factor.data, column));
        *info = 0;
    }
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dsyevr_(
    jobz: Flag, range: Flag, uplo: Flag, n: Size, a: *mut f64, lda: Size, _vl: Unused, _vu: Unused, _il: Unused,
    _iu: Unused, _abstol: Unused, m: &mut i32, w: *mut f64, _z: Unused, _ldz: Unused, _isuppz: Unused,
    work: *mut f64, lwork: Size, iwork: &mut i32, _liwork: Unused, info: &mut i32,
) {
    *info = -1;
    if *lwork == -1 {
        unsafe { *work = f64::from(*n.max(&1)) };
        (*iwork, *info) = (1, 0);
    } else if [*jobz, *range, *uplo] == *b"NAU" && lda == n && lwork >= n {
        let (a, w, work) = unsafe { (output(a, *n, *n, *n), output(w, *n, 1, *n), output(work, *n, 1, *n)) };
        (*m, *info) = (*n, i32::from(!dense::eigenvalues(a, w, work)));
    }
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dgesdd_(
    _jobz: Unused, m: Size, n: Size, a: *const f64, lda: Size, s: *mut f64, u: *mut f64, ldu: Size,
    vt: *mut f64, ldvt: Size, work: &mut f64, lwork: Size, _iwork: Unused, info: &mut i32,
) {
    *info = -1;
    if *lwork == -1 {
        (*work, *info) = (1.0, 0);
    } else if [m, lda, ldu, ldvt] == [n; 4] {
        let (s, u, vt) = unsafe { (output(s, *n, 1, *n), output(u, *n, *n, *n), output(vt, *n, *n, *n)) };
        u.copy_from_slice(unsafe { View::new(a, b'N', *n, *n, *n) }.data);
        *info = i32::from(!dense::singular_values(u, s, vt));
        dense::transpose(vt, s.len());
    }
}

#[rustfmt::skip]
#[unsafe(no_mangle)]
unsafe extern "C" fn dgesvd_(
    jobu: Unused, _jobvt: Unused, m: Size, n: Size, a: *const f64, lda: Size, s: *mut f64, u: *mut f64, ldu: Size,
    vt: *mut f64, ldvt: Size, work: &mut f64, lwork: Size, info: &mut i32,
) {
    unsafe { dgesdd_(jobu, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, std::ptr::null(), info) }
}
