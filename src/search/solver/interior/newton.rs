//! One predictor-corrector step along the direction of Helmberg, Kojima and Monteiro, from an infeasible start.

use super::Inequality;
use crate::search::solver::Real;
use crate::search::solver::dense::{self, add_scaled, dot};
use crate::search::solver::scaling::Scaling;

/// Values for the sign rows and a dense symmetric matrix.
#[derive(Clone)]
pub struct Cone<R> {
    pub signs: Vec<R>,
    pub matrix: Vec<R>,
}

impl<R: Real> Cone<R> {
    fn plus(&self, factor: f64, other: &Cone<R>) -> Cone<R> {
        let mut sum = self.clone();
        add_scaled(&mut sum.signs, factor.into(), &other.signs);
        add_scaled(&mut sum.matrix, factor.into(), &other.matrix);
        sum
    }

    fn dot(&self, other: &Cone<R>) -> f64 {
        (dot(&self.signs, &other.signs) + dot(&self.matrix, &other.matrix)).narrow()
    }

    fn all(&self) -> impl Iterator<Item = f64> {
        self.signs.iter().chain(&self.matrix).map(|value| value.narrow())
    }
}

pub struct Iterate<R> {
    pub values: Vec<R>,
    pub slack: Cone<R>,
    pub dual: Cone<R>,
    /// What the rows come to at `values`, less the slack.
    residual: Cone<R>,
    pub feasible: bool,
    pub gap: f64,
    pub error: f64,
    /// The duals show that any feasible point is at least about this large.
    pub infeasibility: f64,
}

/// One unknown's coefficients.
#[derive(Clone)]
struct Column<R> {
    /// Positions in [`Data::places`].
    entries: Vec<(usize, R)>,
    /// The coordinates that the entries touch, ascending.
    touched: Vec<usize>,
}

pub struct Data<R> {
    size: usize,
    objective: usize,
    cost: R,
    signs: Vec<Vec<(usize, R)>>,
    places: Vec<(usize, usize)>,
    columns: Vec<Column<R>>,
}

/// What both directions of a step share.
struct Factors<R> {
    slack: Vec<R>,
    dual: Vec<R>,
    inverse: Cone<R>,
    system: Vec<R>,
}

impl<R: Real> Data<R> {
    pub fn new(problem: &Inequality, scaling: &Scaling) -> Data<R> {
        let scaled = |(unknown, value): &(usize, _), by: f64| R::near(value) * (by * scaling.unknowns[*unknown]).into();
        let mut columns = vec![Column { entries: Vec::new(), touched: Vec::new() }; problem.unknowns];
        for (place, &((r, c), ref row)) in problem.entries.iter().enumerate() {
            for term in row {
                columns[term.0].entries.push((place, scaled(term, scaling.coordinates[r] * scaling.coordinates[c])));
                columns[term.0].touched.extend([r, c]);
            }
        }
        for column in &mut columns {
            column.touched.sort_unstable();
            column.touched.dedup();
        }
        let signs = problem.signs.iter().zip(&scaling.signs);
        Data {
            size: problem.size,
            objective: problem.objective,
            cost: if problem.maximize { -1.0 } else { 1.0 }.into(),
            signs: signs.map(|(row, &by)| row.iter().map(|term| (term.0, scaled(term, by))).collect()).collect(),
            places: problem.entries.iter().map(|entry| entry.0).collect(),
            columns,
        }
    }

    fn identity(&self, scale: f64) -> Cone<R> {
        let mut matrix = vec![R::ZERO; self.size * self.size];
        matrix.iter_mut().step_by(self.size + 1).for_each(|entry| *entry = scale.into());
        Cone { signs: vec![scale.into(); self.signs.len()], matrix }
    }

    pub fn start(&self, scale: f64) -> Iterate<R> {
        let mut values = vec![R::ZERO; self.columns.len()];
        values[0] = 1.0.into();
        let largest = self.apply(&values).all().fold(1.0, |most, value| value.abs().max(most));
        self.iterate(values, self.identity(scale * largest), self.identity(scale), false)
    }

    /// The rows at `values`.
    fn apply(&self, values: &[R]) -> Cone<R> {
        let mut matrix = vec![R::ZERO; self.size * self.size];
        for (column, &value) in self.columns.iter().zip(values) {
            for &(place, coefficient) in &column.entries {
                let (r, c) = self.places[place];
                matrix[c * self.size + r] = matrix[c * self.size + r] + coefficient * value;
                matrix[r * self.size + c] = matrix[c * self.size + r];
            }
        }
        Cone { signs: self.signs.iter().map(|row| sparse_dot(row, values)).collect(), matrix }
    }

    /// A matrix, which need not be symmetric, as the weights of the places in a trace inner product.
    fn weights(&self, entry: impl Fn(usize, usize) -> R) -> Vec<R> {
        self.places.iter().map(|&(r, c)| if r == c { entry(r, c) } else { entry(r, c) + entry(c, r) }).collect()
    }

    /// The inner product of each unknown's coefficients with `cone`.
    fn adjoint(&self, cone: &Cone<R>) -> Vec<R> {
        let weights = self.weights(|r, c| cone.matrix[c * self.size + r]);
        let mut result: Vec<R> = self.columns.iter().map(|column| sparse_dot(&column.entries, &weights)).collect();
        for (row, &weight) in self.signs.iter().zip(&cone.signs) {
            row.iter().for_each(|&(unknown, value)| result[unknown] = result[unknown] + value * weight);
        }
        result
    }

    fn iterate(&self, values: Vec<R>, slack: Cone<R>, dual: Cone<R>, feasible: bool) -> Iterate<R> {
        let residual = self.apply(&values).plus(-1.0, &slack);
        let mut costs = self.adjoint(&dual);
        let largest = costs[1..].iter().fold(0.0, |most, cost| cost.narrow().abs().max(most));
        let infeasibility = if feasible { 0.0 } else { -costs[0].narrow() / largest };
        costs[self.objective] = costs[self.objective] - self.cost;
        let missed_costs: f64 = costs.iter().zip(&values).skip(1).map(|(&a, &b)| (a * b).narrow().abs()).sum();
        let missed_rows: f64 = residual.all().zip(dual.all()).map(|(a, b)| (a * b).abs()).sum();
        let gap = slack.dot(&dual);
        let error = gap.abs() + missed_costs + missed_rows;
        Iterate { values, slack, dual, residual, feasible, gap, error, infeasibility }
    }

    /// Roughly how many nanoseconds [`Data::step`] takes.
    pub fn step_work(&self) -> u64 {
        let (size, count, places) = (self.size, self.columns.len(), self.places.len());
        let entries: usize = self.columns.iter().map(|column| column.entries.len()).sum();
        let touched: usize = self.columns.iter().map(|column| column.touched.len() + 4).sum();
        let signs: usize = self.signs.iter().map(|row| row.len().pow(2)).sum();
        let dense = 6 * size.pow(3) + count.pow(3) / 6;
        let scattered = 2 * places * touched + entries * (2 * size + count / 2) + signs + 100 * size * size;
        (5000 + (dense + 4 * scattered) * R::COST / 6) as u64
    }

    pub fn step(&self, now: &Iterate<R>) -> Option<Iterate<R>> {
        let factors = self.factor(now)?;
        let lengths = |slack: &Cone<R>, dual: &Cone<R>| {
            [self.reach(&now.slack, &factors.slack, slack), self.reach(&now.dual, &factors.dual, dual)]
        };
        let drift = self.scaled_product(&now.dual, &now.residual, &factors.inverse);
        let (_, slack, dual) = self.direction(now, &factors, &drift, &self.identity(0.0));
        let [a, b] = lengths(&slack, &dual).map(|length| length.min(1.0));
        let shrink = (now.slack.plus(a, &slack).dot(&now.dual.plus(b, &dual)) / now.gap).clamp(0.0, 1.0);
        let centring = (if a.min(b) < 0.6 { shrink } else { shrink * shrink }).max(0.02);
        let level = centring * now.gap / (self.size + self.signs.len()) as f64;
        let correction = self.scaled_product(&dual, &slack, &factors.inverse);
        let target = self.identity(0.0).plus(level, &factors.inverse).plus(-1.0, &correction);
        let (change, slack, dual) = self.direction(now, &factors, &drift, &target);
        let fraction = 0.9 + 0.08 * a.min(b);
        let [a, b] = lengths(&slack, &dual).map(|length| (fraction * length).min(1.0));
        let mut values = now.values.clone();
        add_scaled(&mut values, a.into(), &change);
        let feasible = now.feasible || a == 1.0;
        (a.max(b) > 1e-6).then(|| self.iterate(values, now.slack.plus(a, &slack), now.dual.plus(b, &dual), feasible))
    }

    /// The changes of values, slack and dual that aim the dual at `target`.
    fn direction(
        &self,
        now: &Iterate<R>,
        factors: &Factors<R>,
        drift: &Cone<R>,
        target: &Cone<R>,
    ) -> (Vec<R>, Cone<R>, Cone<R>) {
        let mut change = self.adjoint(&target.plus(-1.0, drift));
        change[self.objective] = change[self.objective] - self.cost;
        change[0] = R::ZERO;
        dense::cholesky_solve(&factors.system, &mut change[1..]);
        let slack = self.apply(&change).plus(1.0, &now.residual);
        let dual = target.plus(-1.0, &now.dual).plus(-1.0, &self.scaled_product(&now.dual, &slack, &factors.inverse));
        (change, slack, dual)
    }

    /// The symmetric part of `left · sparse · right`.
    fn scaled_product(&self, left: &Cone<R>, sparse: &Cone<R>, right: &Cone<R>) -> Cone<R> {
        let size = self.size;
        let mut matrix = dense::product(&dense::product(&left.matrix, &sparse.matrix, size), &right.matrix, size);
        for c in 0..size {
            for r in 0..c {
                matrix[c * size + r] = (matrix[c * size + r] + matrix[r * size + c]) * 0.5.into();
                matrix[r * size + c] = matrix[c * size + r];
            }
        }
        let signs = left.signs.iter().zip(&sparse.signs).zip(&right.signs).map(|((&a, &b), &c)| a * b * c).collect();
        Cone { signs, matrix }
    }

    fn factor(&self, now: &Iterate<R>) -> Option<Factors<R>> {
        let size = self.size;
        let (mut slack, mut dual) = (now.slack.matrix.clone(), now.dual.matrix.clone());
        dense::cholesky(&mut slack, size).and_then(|()| dense::cholesky(&mut dual, size)).ok()?;
        let mut half = self.identity(1.0).matrix;
        dense::divide_by_factor(&mut half, &slack, size, true);
        let mut other_half = half.clone();
        dense::transpose(&mut other_half, size);
        let signs = now.slack.signs.iter().map(|&value| R::from(1.0) / value).collect();
        let inverse = Cone { signs, matrix: dense::product(&half, &other_half, size) };
        let exact_system = self.system(&now.dual, &inverse);
        let count = self.columns.len() - 1;
        // Along an optimal face the system is all rounding error, so its diagonal is lifted by the size of that.
        let diagonal = |cone: &Cone<R>| cone.matrix.iter().step_by(size + 1).map(|entry| entry.narrow()).collect();
        let (left, right): (Vec<f64>, Vec<f64>) = (diagonal(&now.dual), diagonal(&inverse));
        let term = |&(place, value): &(usize, R)| {
            let (r, c) = self.places[place];
            value.narrow() * value.narrow() * (left[r] * right[c] + left[c] * right[r])
        };
        let noise: Vec<f64> = self.columns[1..].iter().map(|column| column.entries.iter().map(term).sum()).collect();
        let system = [1.0, 30.0, 1e3, 1e6].into_iter().find_map(|lift| {
            let mut system = exact_system.clone();
            for (entry, noise) in system.iter_mut().step_by(count + 1).zip(&noise) {
                let size = noise + entry.narrow().abs();
                *entry = *entry + (if size == 0.0 { 1.0 } else { lift * R::EPSILON * size }).into();
            }
            dense::cholesky(&mut system, count).ok().map(|()| system)
        })?;
        Some(Factors { slack, dual, inverse, system })
    }

    /// The lower triangle of the Schur complement, whose entries are `⟨A_i, dual · A_j · inverse⟩`.
    fn system(&self, dual: &Cone<R>, inverse: &Cone<R>) -> Vec<R> {
        let (size, count) = (self.size, self.columns.len() - 1);
        let mut system = vec![R::ZERO; count * count];
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (j, column) in self.columns[1..].iter().enumerate() {
            // Only the touched coordinates link the two factors, so each gets that many columns, stored by rows.
            let width = column.touched.len();
            left.clear();
            left.extend((0..size).flat_map(|r| column.touched.iter().map(move |&t| dual.matrix[r * size + t])));
            right.clear();
            right.resize(size * width, R::ZERO);
            for &(place, value) in &column.entries {
                let (r, c) = self.places[place];
                for (from, to) in [(r, c), (c, r)].into_iter().take(if r == c { 1 } else { 2 }) {
                    let to = column.touched.partition_point(|&t| t < to);
                    for (row, &entry) in right.chunks_exact_mut(width).zip(&inverse.matrix[from * size..]) {
                        row[to] = row[to] + value * entry;
                    }
                }
            }
            let weights = self.weights(|r, c| dot(&left[r * width..][..width], &right[c * width..][..width]));
            for i in j..count {
                system[j * count + i] = sparse_dot(&self.columns[i + 1].entries, &weights);
            }
        }
        for ((row, &weight), &reciprocal) in self.signs.iter().zip(&dual.signs).zip(&inverse.signs) {
            for &(j, a) in row.iter().filter(|term| term.0 > 0) {
                for &(i, b) in row.iter().filter(|term| term.0 >= j) {
                    let place = (j - 1) * count + i - 1;
                    system[place] = system[place] + weight * reciprocal * a * b;
                }
            }
        }
        system
    }

    /// How far `point`, whose matrix has the Cholesky factor `factor`, can move along `change` within the cone.
    fn reach(&self, point: &Cone<R>, factor: &[R], change: &Cone<R>) -> f64 {
        let size = self.size;
        let mut relative = change.matrix.clone();
        dense::divide_by_factor(&mut relative, factor, size, false);
        dense::transpose(&mut relative, size);
        dense::divide_by_factor(&mut relative, factor, size, false);
        let mut relative: Vec<f64> = relative.into_iter().map(R::narrow).collect();
        let mut rates = vec![0.0; size];
        if !dense::eigenvalues(&mut relative, &mut rates, &mut vec![0.0; size]) {
            return 0.0;
        }
        rates.extend(change.signs.iter().zip(&point.signs).map(|(a, b)| a.narrow() / b.narrow()));
        -1.0 / rates.into_iter().fold(-1e-9, f64::min)
    }
}

fn sparse_dot<R: Real>(sparse: &[(usize, R)], dense: &[R]) -> R {
    sparse.iter().fold(R::ZERO, |sum, &(at, value)| sum + value * dense[at])
}
