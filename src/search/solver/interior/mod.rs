//! An interior-point method for one large sparse matrix inequality.
//!
//! Clarabel factors a system as large as the matrix has entries, which is out of reach at a hundred rows. This
//! method factors one as large as there are unknowns. It also measures its error relative to the optimum,
//! however small that is, can work in wide floats, and returns its path, from which exact solutions are read.

mod newton;

use super::scaling::Scaling;
use super::{Failure, Real, Wide, exact};
use crate::algebra::Rat;
use newton::{Cone, Data, Iterate};

const MAX_ITERATIONS: usize = 200;
/// The size of the second starting point.
const FAR: f64 = 1e40;

/// Nonzero coefficients of unknowns. Unknown 0 is the constant 1.
pub type Row = Vec<(usize, Rat)>;

/// Minimize one unknown, or its negative, keeping some rows nonnegative and a matrix of rows semidefinite.
#[derive(Clone, Debug, Default)]
pub struct Inequality {
    pub unknowns: usize,
    pub objective: usize,
    pub maximize: bool,
    pub signs: Vec<Row>,
    pub size: usize,
    /// The nonzero entries of the lower triangle, and all of the diagonal.
    pub entries: Vec<((usize, usize), Row)>,
}

impl Inequality {
    /// Maximizes one more unknown instead: the margin by which everything is positive, in the problem's own units.
    /// One more sign row, the last, keeps the total of all rows bounded.
    pub fn with_margin(mut self) -> Inequality {
        const REACH: f64 = 1e5;
        let scaling = Scaling::of(&self);
        let margin = self.unknowns;
        let mut total = vec![Rat::ZERO; margin];
        let diagonal = self.entries.iter_mut().filter(|((r, c), _)| r == c);
        let diagonal = diagonal.map(|((r, _), row)| (row, scaling.coordinates[*r] * scaling.coordinates[*r]));
        for (row, factor) in self.signs.iter_mut().zip(scaling.signs.iter().copied()).chain(diagonal) {
            let factor = exact(factor * scaling.unknowns[0]);
            row.iter().for_each(|(unknown, value)| total[*unknown] = &total[*unknown] - value * &factor);
            row.push((margin, -factor.recip()));
        }
        total[0] = total[0].abs() + exact(REACH * (self.size + self.signs.len() + 1) as f64);
        total.push(Rat::from(-1));
        self.signs.push(total.into_iter().enumerate().filter(|term| !term.1.is_zero()).collect());
        Inequality { unknowns: margin + 1, objective: margin, maximize: true, ..self }
    }
}

/// The solver stops once its error is below either bound.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    pub relative: f64,
    pub absolute: f64,
    pub wide: bool,
}

/// A point near the central path. Matrices are dense.
#[derive(Clone, Debug)]
pub struct Point {
    pub values: Vec<Wide>,
    pub signs: Vec<Wide>,
    pub matrix: Vec<Wide>,
    pub sign_duals: Vec<Wide>,
    pub matrix_dual: Vec<Wide>,
    /// The duality gap, in the units of the objective.
    pub gap: f64,
    /// The gap and the effect of the residuals together.
    pub error: f64,
}

#[derive(Clone, Debug)]
pub struct Path {
    /// With `Infeasible`, the duals of `best` are near a ray that shows it.
    pub failure: Option<Failure>,
    pub best: Point,
    /// A point with a far larger gap. What has shrunk since then vanishes at the optimum.
    pub earlier: Point,
    pub start_gap: f64,
    /// The values at each strictly feasible point up to `best`.
    pub feasible: Vec<Vec<Wide>>,
}

/// Told before each step what share of the wanted digits the path has, and the work of that step in units of about
/// a nanosecond. It says whether to go on.
pub type Watcher<'a> = &'a dyn Fn(f64, u64) -> bool;

/// Follows the central path.
pub fn follow(problem: &Inequality, accuracy: Accuracy, watcher: Watcher) -> Path {
    if !accuracy.wide {
        return run::<f64>(problem, accuracy, 1e1, watcher);
    }
    let near = run::<Wide>(problem, accuracy, 1e4, watcher);
    // An optimum far beyond the start looks like none at all.
    let far = (near.failure == Some(Failure::Infeasible)).then(|| run::<Wide>(problem, accuracy, FAR, watcher));
    let is_optimal = |path: &Path| {
        path.failure.is_none() && path.best.error < 1e-12 * path.best.values[problem.objective].magnitude()
    };
    far.filter(is_optimal).unwrap_or(near)
}

fn run<R: Real>(problem: &Inequality, accuracy: Accuracy, start: f64, watcher: Watcher) -> Path {
    let scaling = Scaling::of(problem);
    let data = Data::<R>::new(problem, &scaling);
    let work = data.step_work();
    let unit = scaling.unknowns[problem.objective] / scaling.unknowns[0];
    let huge = 1e-3 / R::EPSILON * (start / 1e4).max(1.0);
    let mut path = vec![data.start(start)];
    let (mut best, mut gained, mut least, mut failure) = (0, 0, f64::INFINITY, None);
    loop {
        let (at, now) = (path.len() - 1, &path[path.len() - 1]);
        let value = now.values[problem.objective].narrow();
        let wanted = (accuracy.relative * value.abs()).max(accuracy.absolute / unit);
        let share = (libm::log(path[0].error / now.error) / libm::log(path[0].error / wanted)).clamp(0.0, 1.0);
        let may_go_on = watcher(share, work);
        // Until the leading digits settle, the latest point is the best.
        let settled = path[best].error < 1e-5 * path[best].values[problem.objective].narrow().abs();
        if now.error < 0.5 * least {
            gained = at;
        }
        if now.error < least || !settled && accuracy.absolute == 0.0 && now.error.is_finite() {
            (best, least) = (at, now.error);
        }
        if now.infeasibility > huge {
            (best, failure) = (at, Some(Failure::Infeasible));
        } else if now.feasible && (if problem.maximize { value } else { -value }) > huge {
            (best, failure) = (at, Some(Failure::Unbounded));
        }
        // Far above the limit of its floats, the path is on a plateau and not at its end.
        let patience = if least > R::EPSILON.sqrt() * value.abs() { 12 } else { 3 };
        let stuck = !may_go_on || if settled { at >= gained + patience } else { at >= best + 15 };
        if failure.is_some() || now.error <= wanted || stuck || at == MAX_ITERATIONS || now.gap < 1e-250 {
            break;
        }
        match data.step(now) {
            Some(next) => path.push(next),
            None => break,
        }
    }
    let last = &path[path.len() - 1];
    if last.infeasibility > 1e5 && path[best].error > 1e-4 * path[best].values[problem.objective].narrow().abs() {
        (best, failure) = (path.len() - 1, Some(Failure::Infeasible));
    }
    let spread = if accuracy.wide { 1e6 } else { 1e3 };
    let earlier = path[..best].iter().rposition(|point| point.gap > spread * path[best].gap).unwrap_or(0);
    let feasible = path[..=best].iter().filter(|point| point.feasible).map(|point| values(point, &scaling)).collect();
    let [best, earlier] = [best, earlier].map(|at| unscaled(&path[at], &scaling, unit));
    Path { failure, best, earlier, start_gap: path[0].gap * unit, feasible }
}

fn values<R: Real>(point: &Iterate<R>, scaling: &Scaling) -> Vec<Wide> {
    let factors = scaling.unknowns.iter().map(|factor| factor / scaling.unknowns[0]);
    point.values.iter().zip(factors).map(|(&value, factor)| (value * factor.into()).into()).collect()
}

fn unscaled<R: Real>(point: &Iterate<R>, scaling: &Scaling, unit: f64) -> Point {
    let coordinates = &scaling.coordinates;
    let parts = |cone: &Cone<R>, factor: &dyn Fn(f64) -> f64| {
        let scale = |(&value, by): (&R, f64)| -> Wide { (value * factor(by * scaling.unknowns[0]).into()).into() };
        let pairs = coordinates.iter().flat_map(|a| coordinates.iter().map(move |b| a * b));
        let signs = cone.signs.iter().zip(scaling.signs.iter().copied());
        (signs.map(scale).collect(), cone.matrix.iter().zip(pairs).map(scale).collect())
    };
    let (signs, matrix) = parts(&point.slack, &|by| 1.0 / by);
    let (sign_duals, matrix_dual) = parts(&point.dual, &|by| by * unit);
    let (gap, error) = (point.gap * unit, point.error * unit);
    Point { values: values(point, scaling), signs, matrix, sign_duals, matrix_dual, gap, error }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The least `t` with `[[t, small], [small, 2 small]]` semidefinite and `t ≥ floor`.
    fn corner(small: Rat, floor: i64) -> Inequality {
        let entries = [((0, 0), 1, Rat::ONE), ((1, 0), 0, small.clone()), ((1, 1), 0, &small + &small)];
        Inequality {
            unknowns: 2,
            objective: 1,
            maximize: false,
            signs: vec![vec![(0, Rat::from(-floor)), (1, Rat::ONE)]],
            size: 2,
            entries: entries.into_iter().map(|(place, unknown, value)| (place, vec![(unknown, value)])).collect(),
        }
    }

    #[test]
    fn error_is_relative_to_the_optimum() {
        let small = Rat::new(1, 10).pow(20);
        for (wide, relative) in [(false, 1e-9), (true, 1e-20)] {
            let path = follow(&corner(small.clone(), -1), Accuracy { relative, absolute: 0.0, wide }, &|_, _| true);
            let ratio = path.best.values[1].to_exact() / &small;
            assert!((ratio - Rat::new(1, 2)).to_f64().abs() < relative, "{path:?}");
        }
    }

    #[test]
    fn tells_failures_apart() {
        let accuracy = Accuracy { relative: 1e-9, absolute: 0.0, wide: false };
        let failure = |problem| follow(&problem, accuracy, &|_, _| true).failure;
        assert_eq!(failure(corner(Rat::from(-1), 1)), Some(Failure::Infeasible));
        assert_eq!(failure(Inequality { maximize: true, ..corner(Rat::ONE, 1) }), Some(Failure::Unbounded));
    }
}
