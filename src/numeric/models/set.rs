//! Boxes and balls.

use crate::numeric::dense::{self, Coordinates};
use crate::numeric::genes::Genes;

#[derive(Clone, Debug)]
pub enum ConvexSet {
    /// Bounds may be infinite, so this covers half-spaces and the whole space.
    Box {
        lower: Coordinates,
        upper: Coordinates,
    },
    Ball {
        middle: Coordinates,
        radius: f64,
    },
}

impl ConvexSet {
    /// A set that contains `center`, and a vector in its normal cone there, of length 1 or 0.
    pub fn draw(genes: Genes, center: &[f64], is_bounded: bool) -> (ConvexSet, Coordinates) {
        let is_on_edge = genes.of("edge").chance(0.5);
        let mut normal = genes.of("normal").direction(center.len());
        let set = if genes.of("ball").chance(0.35) {
            let radius = genes.of("radius").magnitude();
            let depth = if is_on_edge { radius } else { radius * genes.of("depth").inside() };
            ConvexSet::Ball { middle: dense::moved(center, -depth, &normal), radius }
        } else {
            let is_open = !is_bounded && genes.of("open").chance(0.3);
            let bounds = |label: &str, sign: f64| {
                let reach = |at: usize| match is_on_edge && sign * normal[at] > 0.0 {
                    true => 0.0,
                    false if is_open => f64::INFINITY,
                    false => genes.of(label).at(at as u64).magnitude(),
                };
                (0..center.len()).map(|at| center[at] + sign * reach(at)).collect()
            };
            ConvexSet::Box { lower: bounds("lower", -1.0), upper: bounds("upper", 1.0) }
        };
        if !is_on_edge {
            normal.fill(0.0);
        }
        (set, normal)
    }

    /// The size of the numbers that a projection rounds.
    pub fn size(&self) -> f64 {
        match self {
            ConvexSet::Box { .. } => 0.0,
            ConvexSet::Ball { middle, radius } => dense::norm(middle) + radius,
        }
    }

    pub fn project(&self, point: &[f64]) -> Coordinates {
        match self {
            ConvexSet::Box { lower, upper } => {
                (0..point.len()).map(|at| point[at].max(lower[at]).min(upper[at])).collect()
            }
            ConvexSet::Ball { middle, radius } => {
                let offset = dense::moved(point, -1.0, middle);
                let distance = dense::norm(&offset);
                if distance <= *radius { point.into() } else { dense::moved(middle, radius / distance, &offset) }
            }
        }
    }

    /// A point of the set with the least inner product with `slope`, if there is one.
    pub fn lowest(&self, slope: &[f64]) -> Option<Coordinates> {
        let point: Coordinates = match self {
            _ if dense::norm(slope) == 0.0 => self.project(slope),
            ConvexSet::Box { lower, upper } => {
                (0..slope.len()).map(|at| if slope[at] > 0.0 { lower[at] } else { upper[at] }).collect()
            }
            ConvexSet::Ball { middle, radius } => dense::moved(middle, -radius / dense::norm(slope), slope),
        };
        point.iter().all(|value| value.is_finite()).then_some(point)
    }
}
