//! Implicit updates, such as `y = x - eta A(y)`, by Newton's method with differences for derivatives.

use nalgebra::{DMatrix, DVector};

use super::{Machine, Value};
use crate::numeric::ball::{EPSILON, Fault, Outcome};
use crate::numeric::dense::{self, Vector};
use crate::numeric::program::{NodeId, Slot};

const MAX_DIMENSION: usize = 200;
const ROUNDS: usize = 60;

impl Machine<'_> {
    /// A value of the slot at which the vector `residual` vanishes.
    pub(super) fn root(&mut self, slot: Slot, residual: NodeId) -> Outcome<Vector> {
        let dimension =
            Some(self.dimension).filter(|dimension| *dimension <= MAX_DIMENSION).ok_or(Fault::Unresolved)?;
        let at = |machine: &mut Self, point: &[f64]| {
            let point = machine.point(point, EPSILON * dense::norm(point))?;
            machine.scoped(slot, |machine| {
                machine.set(slot, Value::Vector(point));
                machine.vector(residual)
            })
        };
        let mut point = self.center(0);
        let mut value = at(self, &point)?;
        for _ in 0..ROUNDS {
            let width = 1e-7 * (dense::norm(&point) + value.size) + f64::MIN_POSITIVE.sqrt();
            let mut jacobian = DMatrix::zeros(dimension, dimension);
            for column in 0..dimension {
                let mut beside = point.clone();
                beside[column] += width;
                let change = dense::moved(&at(self, &beside)?.coordinates, -1.0, &value.coordinates);
                jacobian.set_column(column, &(DVector::from_column_slice(&change) / width));
            }
            let inverse = jacobian.transpose().lu().try_inverse().ok_or(Fault::Unresolved)?;
            if value.norm <= 2.0 * value.error {
                let root = self.point(&point, dense::norm(inverse.as_slice()) * (value.norm + value.error))?;
                return Ok(Vector { size: root.norm.max(value.size), ..root });
            }
            let rows = inverse.as_slice().chunks_exact(dimension);
            let step: dense::Coordinates = rows.map(|row| dense::dot(row, &value.coordinates)).collect();
            let mut length = 1.0;
            (point, value) = loop {
                let next = dense::moved(&point, -length, &step);
                let there = at(self, &next)?;
                match there.norm < value.norm {
                    true => break (next, there),
                    false if length < 1e-6 => return Err(Fault::Unresolved),
                    false => length /= 2.0,
                }
            };
        }
        Err(Fault::Unresolved)
    }
}
