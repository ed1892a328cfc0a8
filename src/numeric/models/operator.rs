//! Operators that rotate and scale pairs of coordinates, and bend the rest one by one.

use super::profile::{Profile, Range};
use crate::numeric::Family;
use crate::numeric::ball::Ball;
use crate::numeric::dense::{self, Coordinates, Total, Vector};
use crate::numeric::genes::Genes;
use crate::term::Class;

#[derive(Clone, Copy, Debug)]
pub struct OperatorLimits {
    monotone: f64,
    lipschitz: f64,
    /// The reciprocal of the constant of cocoercivity.
    reach: f64,
}

impl OperatorLimits {
    pub const NONE: OperatorLimits =
        OperatorLimits { monotone: f64::NEG_INFINITY, lipschitz: f64::INFINITY, reach: f64::INFINITY };

    pub fn and(mut self, class: Class, constant: f64) -> OperatorLimits {
        match class {
            Class::Lipschitz => self.lipschitz = self.lipschitz.min(constant),
            Class::StronglyMonotone => self.monotone = self.monotone.max(constant),
            _ => self.monotone = self.monotone.max(0.0),
        }
        if class == Class::Cocoercive {
            self.reach = self.reach.min(1.0 / constant);
        }
        self
    }
}

#[derive(Clone, Debug)]
pub struct Operator {
    center: Coordinates,
    at_center: Coordinates,
    /// Each multiplies a pair of coordinates as a complex number.
    turns: Vec<(f64, f64)>,
    /// The slopes of these act on the other coordinates.
    bends: Vec<Profile>,
    lipschitz: f64,
}

impl Operator {
    /// `None` if no operator meets the limits.
    pub fn draw(genes: Genes, limits: OperatorLimits, center: &[f64], at_center: Coordinates) -> Option<Operator> {
        let asked = limits.lipschitz.min(limits.reach);
        let high = if asked.is_finite() { asked } else { limits.monotone.max(0.0) + genes.of("scale").magnitude() };
        let low = limits.monotone.max(-high);
        if low > high * (1.0 + 4.0 * f64::EPSILON) {
            return None;
        }
        let pairs = if genes.of("turns").chance(0.75) { center.len() / 2 } else { 0 };
        let turn = |genes: Genes| {
            let real = genes.of("real").between(low, high);
            let square = if limits.reach.is_finite() { (high * high).min(real * limits.reach) } else { high * high };
            let share = genes.of("full").pick(&[1.0, 1.0, -1.0, genes.inside()]);
            (real, share * (square - real * real).max(0.0).sqrt())
        };
        let range = Range { low, high, floored: false, bounded: false };
        let bend = |genes: Genes| Profile::draw(genes, genes.pick(&[Family::Quadratic, Family::Piecewise]), range);
        Some(Operator {
            center: center.into(),
            at_center,
            turns: (0..pairs as u64).map(|at| turn(genes.of("turn").at(at))).collect(),
            bends: (2 * pairs..center.len()).map(|at| bend(genes.of("bend").at(at as u64))).collect(),
            lipschitz: high,
        })
    }

    pub fn add_to(&self, point: &Vector, factor: Ball, total: &mut Total) {
        let offset = dense::moved(&point.coordinates, -1.0, &self.center);
        let (paired, single) = offset.split_at(2 * self.turns.len());
        let turned = paired
            .as_chunks()
            .0
            .iter()
            .zip(&self.turns)
            .flat_map(|([x, y], (real, imaginary))| [real * x - imaginary * y, imaginary * x + real * y]);
        let bent = single.iter().zip(&self.bends).map(|(value, bend)| bend.slope(*value));
        let image: Coordinates = turned.chain(bent).zip(&self.at_center).map(|(value, base)| value + base).collect();
        dense::add_scaled(total.coordinates, factor.value, &image);
        let size = self.lipschitz * dense::norm(&offset) + dense::norm(&self.at_center);
        total.account(factor, size, self.lipschitz * point.error + dense::rounding(0) * size);
    }
}
