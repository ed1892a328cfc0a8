//! Hands a program to Clarabel.

use std::cell::Cell;
use std::f64::consts::SQRT_2;
use std::panic;
use std::sync::Once;

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolution, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};

use super::{Affine, Failure, Program};

const MAX_ITERATIONS: u32 = 80;
/// For the gap and the residuals. A solution that only meets about 1e-4 is returned too.
const TOLERANCE: f64 = 1e-9;

/// The values of the unknowns at an optimum.
pub fn solve(program: &Program) -> Result<Vec<f64>, Failure> {
    let mut costs = program.minimize.clone();
    // Clarabel needs an unknown and a constraint, so an empty program gets idle ones.
    costs.resize(program.unknowns.max(1), 0.0);
    let idle = Affine::constant(1.0);
    let mut rows: Vec<_> = program.zero.iter().chain(&program.nonnegative).map(|row| (row, 1.0)).collect();
    let mut cones = vec![
        SupportedConeT::ZeroConeT(program.zero.len()),
        SupportedConeT::NonnegativeConeT(program.nonnegative.len()),
    ];
    for matrix in &program.semidefinite {
        cones.push(SupportedConeT::PSDTriangleConeT(matrix.len()));
        for (r, row) in matrix.iter().enumerate() {
            rows.extend(row.iter().enumerate().map(|(c, entry)| (entry, packing_weight(r, c))));
        }
    }
    if rows.is_empty() {
        rows.push((&idle, 1.0));
        cones.push(SupportedConeT::NonnegativeConeT(1));
    }
    let constants: Vec<f64> = rows.iter().map(|(row, weight)| row.constant * weight).collect();
    let matrix = negated_coefficients(&rows, costs.len());
    if !costs.iter().chain(&constants).chain(&matrix.nzval).all(|value| value.is_finite()) {
        return Err(Failure::Stalled);
    }
    let found = silently(|| {
        let quadratic = CscMatrix::zeros((costs.len(), costs.len()));
        let mut solver = DefaultSolver::new(&quadratic, &costs, &matrix, &constants, &cones, settings()).ok()?;
        solver.solve();
        Some(solver.solution)
    });
    read(program, found.flatten().ok_or(Failure::Stalled)?)
}

/// Clarabel packs a triangle so that dot products of packings are trace inner products.
fn packing_weight(row: usize, column: usize) -> f64 {
    if row == column { 1.0 } else { SQRT_2 }
}

fn negated_coefficients(rows: &[(&Affine, f64)], unknowns: usize) -> CscMatrix<f64> {
    let mut entries: Vec<(usize, usize, f64)> = Vec::new();
    for (r, (row, weight)) in rows.iter().enumerate() {
        entries.extend(row.terms.iter().filter(|term| term.1 != 0.0).map(|&(c, value)| (c, r, -value * weight)));
    }
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|later, kept| {
        let same = (later.0, later.1) == (kept.0, kept.1);
        if same {
            kept.2 += later.2;
        }
        same
    });
    let starts = (0..=unknowns).map(|column| entries.partition_point(|entry| entry.0 < column)).collect();
    let (places, values) = entries.iter().map(|entry| (entry.1, entry.2)).unzip();
    CscMatrix::new(rows.len(), unknowns, starts, places, values)
}

fn settings() -> DefaultSettings<f64> {
    DefaultSettings {
        verbose: false,
        max_iter: MAX_ITERATIONS,
        tol_gap_abs: TOLERANCE,
        tol_gap_rel: TOLERANCE,
        tol_feas: TOLERANCE,
        equilibrate_max_iter: 3,
        presolve_enable: false,
        chordal_decomposition_enable: false,
        // A light regularization needs fewer rounds of refinement, which dominate a tiny solve.
        static_regularization_constant: 1e-10,
        iterative_refinement_reltol: TOLERANCE * 1e-2,
        iterative_refinement_abstol: TOLERANCE * 1e-2,
        ..DefaultSettings::default()
    }
}

fn read(program: &Program, found: DefaultSolution<f64>) -> Result<Vec<f64>, Failure> {
    match found.status {
        SolverStatus::Solved | SolverStatus::AlmostSolved => Ok(found.x[..program.unknowns].to_vec()),
        SolverStatus::PrimalInfeasible | SolverStatus::AlmostPrimalInfeasible => Err(Failure::Infeasible),
        SolverStatus::DualInfeasible | SolverStatus::AlmostDualInfeasible => Err(Failure::Unbounded),
        _ => Err(Failure::Stalled),
    }
}

/// Runs `work`, and turns a panic into `None` without a message. Clarabel panics when a factorization fails.
fn silently<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static SILENT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !SILENT.get() {
                previous(info);
            }
        }));
    });
    SILENT.set(true);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(work));
    SILENT.set(false);
    outcome.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn affine(constant: f64, terms: &[(usize, f64)]) -> Affine {
        Affine { constant, terms: terms.to_vec() }
    }

    /// The least `t` with `t I - A` semidefinite, for the second-difference matrix `A`.
    fn largest_eigenvalue(size: usize) -> Program {
        let entry = |r: usize, c: usize| match r - c {
            0 => affine(-2.0, &[(0, 1.0)]),
            1 => Affine::constant(1.0),
            _ => Affine::default(),
        };
        let matrix = (0..size).map(|r| (0..=r).map(|c| entry(r, c)).collect()).collect();
        Program { unknowns: 1, minimize: vec![1.0], semidefinite: vec![matrix], ..Program::default() }
    }

    #[test]
    fn finds_eigenvalues_at_every_small_size() {
        for size in 1..=12 {
            let solution = solve(&largest_eigenvalue(size)).unwrap();
            let expected = 2.0 + 2.0 * libm::cos(std::f64::consts::PI / (size + 1) as f64);
            assert!((solution[0] - expected).abs() < 1e-7, "size {size}");
        }
    }

    #[test]
    fn sums_repeated_terms() {
        let program = Program {
            unknowns: 2,
            minimize: vec![1.0, 3.0],
            zero: vec![affine(-4.0, &[(0, 0.5), (1, 1.0), (0, 0.5)])],
            nonnegative: vec![affine(-1.0, &[(1, 1.0)])],
            ..Program::default()
        };
        let found = solve(&program).unwrap();
        assert!(found.iter().zip([3.0, 1.0]).all(|(a, b)| (a - b).abs() < 1e-7), "{found:?}");
    }

    #[test]
    fn tells_failures_apart() {
        let outcome = |unknowns, minimize, nonnegative| {
            solve(&Program { unknowns, minimize, nonnegative, ..Program::default() }).err()
        };
        assert_eq!(outcome(0, vec![], vec![]), None);
        assert_eq!(outcome(0, vec![], vec![Affine::constant(-1.0)]), Some(Failure::Infeasible));
        assert_eq!(outcome(1, vec![-1.0], vec![Affine::unknown(0)]), Some(Failure::Unbounded));
        assert_eq!(outcome(1, vec![1.0], vec![affine(f64::NAN, &[(0, 1.0)])]), Some(Failure::Stalled));
    }

    #[test]
    fn a_panic_is_a_failure() {
        assert_eq!(silently(|| -> u8 { panic!("no convergence") }), None);
        assert_eq!(silently(|| 1), Some(1));
    }
}
