//! Losses of linear predictions: least squares, logistic regression, Huber regression and log-sum-exp.

use std::ops::Range;
use std::sync::Arc;

use super::Limits;
use crate::numeric::dense;
use crate::numeric::genes::{Genes, mix, unit_of};
use crate::numeric::{Data, Family};

#[derive(Clone, Debug)]
pub struct Regression {
    data: Arc<Data>,
    pub family: Family,
    /// Logistic labels above this are positive.
    threshold: f64,
    longest_row: f64,
    largest_label: f64,
    /// An upper bound on the eigenvalues of the mean of the rows' outer products.
    spectrum: f64,
}

impl Regression {
    fn new(data: Arc<Data>, family: Family) -> Regression {
        let longest_row = (0..data.samples()).map(|row| dense::norm(data.row(row))).fold(0.0, f64::max);
        let (least, greatest) = data.label_range();
        let (threshold, largest_label) = ((least + greatest) / 2.0, greatest.max(-least));
        Regression { data, family, threshold, longest_row, largest_label, spectrum: longest_row * longest_row }
    }

    /// A user's samples. Two distinct labels mean logistic regression, unless `family` says otherwise.
    pub fn of_samples(data: Arc<Data>, family: Option<Family>) -> Regression {
        let family = family.unwrap_or(if data.is_binary() { Family::Logistic } else { Family::LeastSquares });
        let mut regression = Regression::new(data, family);
        regression.spectrum = regression.spectrum.min(regression.estimated_spectrum());
        regression
    }

    /// Power iteration comes from below. After these rounds it is more than a tenth short only if the start
    /// has less than 10^-4 of its typical weight on the top eigenvector.
    fn estimated_spectrum(&self) -> f64 {
        let mut vector: Vec<_> = (0..self.dimension() as u64).map(|at| unit_of(mix(1, at)) - 0.5).collect();
        let mut growth = 0.0;
        for _ in 0..100 + 5 * self.dimension().ilog2() {
            let mut image = vec![0.0; vector.len()];
            let factor = 1.0 / (dense::norm(&vector).max(f64::MIN_POSITIVE) * self.samples() as f64);
            dense::add_weighted_rows(&mut image, self.data.rows(0..self.samples()), &vector, |_, dot| factor * dot);
            (growth, vector) = (dense::norm(&image), image);
        }
        1.1 * growth
    }

    pub fn draw(genes: Genes, family: Family, dimension: usize, samples: usize) -> Option<Regression> {
        let length = genes.of("length").magnitude();
        let rows = (0..samples as u64).flat_map(|row| dense::scaled(length, &genes.at(row).direction(dimension)));
        let labels = (0..samples as u64).map(|row| genes.of("label").at(row).between(-1.0, 1.0));
        let data = Data::new(rows.collect(), labels.collect()).ok()?;
        Some(Regression { threshold: 0.0, ..Regression::new(Arc::new(data), family) })
    }

    pub fn samples(&self) -> usize {
        self.data.samples()
    }

    pub fn dimension(&self) -> usize {
        self.data.dimension()
    }

    /// The limits of every single row's loss, or of the mean over all rows.
    pub fn limits(&self, is_mean: bool) -> Limits {
        let square = if is_mean && self.family != Family::LogSumExp {
            self.spectrum
        } else {
            self.longest_row * self.longest_row
        };
        let upper = if self.family == Family::Logistic { square / 4.0 } else { square };
        let slope = if self.family == Family::LeastSquares { f64::INFINITY } else { self.longest_row };
        Limits { lower: 0.0, upper, slope, differentiable: true }
    }

    /// A bound on the curvature, and on how fast rounding grows with the point.
    pub fn steepness(&self) -> f64 {
        self.longest_row * self.longest_row
    }

    /// Bounds on the sizes of the value and the gradient at 0.
    pub fn sizes(&self) -> (f64, f64) {
        let residual = self.largest_label + 1.0;
        (residual * residual + self.samples().ilog2() as f64, residual * self.longest_row)
    }

    fn sign(&self, row: usize) -> f64 {
        if self.data.labels()[row] > self.threshold { 1.0 } else { -1.0 }
    }

    fn residual(&self, row: usize, point: &[f64]) -> f64 {
        dense::dot(self.data.row(row), point) - self.data.labels()[row]
    }

    fn loss(&self, row: usize, point: &[f64]) -> f64 {
        if self.family == Family::Logistic {
            let margin = self.sign(row) * dense::dot(self.data.row(row), point);
            return (-margin).max(0.0) + libm::log1p(libm::exp(-margin.abs()));
        }
        match self.residual(row, point).abs() {
            size if self.family == Family::Huber && size > 1.0 => size - 0.5,
            size => size * size / 2.0,
        }
    }

    /// The mean loss over some rows.
    pub fn value(&self, rows: Range<usize>, point: &[f64]) -> f64 {
        if self.family == Family::LogSumExp {
            let top = rows.clone().map(|row| self.residual(row, point)).fold(f64::MIN, f64::max);
            return top + libm::log(rows.map(|row| libm::exp(self.residual(row, point) - top)).sum());
        }
        rows.clone().map(|row| self.loss(row, point)).sum::<f64>() / rows.len() as f64
    }

    #[inline]
    pub fn add_gradient(&self, rows: Range<usize>, point: &[f64], factor: f64, target: &mut [f64]) {
        let level = if self.family == Family::LogSumExp { self.value(rows.clone(), point) } else { 0.0 };
        let share = if rows.len() == 1 { factor } else { factor / rows.len() as f64 };
        dense::add_weighted_rows(target, self.data.rows(rows.clone()), point, |at, prediction| {
            let row = rows.start + at;
            let residual = prediction - self.data.labels()[row];
            match self.family {
                Family::Logistic => {
                    let sign = self.sign(row);
                    -share * sign / (1.0 + libm::exp(sign * prediction))
                }
                Family::LogSumExp => factor * libm::exp(residual - level),
                Family::Huber => share * residual.clamp(-1.0, 1.0),
                _ => share * residual,
            }
        });
    }
}
