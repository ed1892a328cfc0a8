//! The functions that stand for declared names.

use std::ops;
use std::sync::Arc;

use super::profile::{Profile, Range};
use super::{Limits, Regression};
use crate::numeric::Family;
use crate::numeric::ball::{Ball, EPSILON};
use crate::numeric::dense::{self, Coordinates, Total, Vector};
use crate::numeric::genes::Genes;

/// A function of the offset from a center, where it is 0 and has 0 as a subgradient.
#[derive(Clone, Debug)]
pub enum Shape {
    /// One profile for each coordinate, after a reflection in the plane normal to `mirror`.
    Separable { profiles: Vec<Profile>, mirror: Option<Coordinates> },
    /// A convex profile of the norm.
    Radial(Profile),
    /// `weight` times a loss less its tangent at 0, plus `ridge/2` times the squared norm.
    Fitted { loss: Regression, weight: f64, ridge: f64, level: f64, tangent: Coordinates },
}

/// `offset + <tilt, y> + scale shape(y)`, where `y` is the point less `center`.
#[derive(Clone, Debug)]
pub struct Function {
    shape: Shape,
    scale: f64,
    center: Coordinates,
    tilt: Coordinates,
    offset: f64,
    limits: Limits,
    sizes: Sizes,
}

/// Bounds on the numbers that evaluation rounds.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    value: f64,
    slope: f64,
    curvature: f64,
    /// The relative error.
    rounding: f64,
}

/// A declared function, or each member of a declared family.
#[derive(Clone, Debug)]
pub enum Functions {
    Generated(Vec<Function>),
    /// The loss of each sample, or of all together, plus `ridge/2` times the squared norm.
    Samples {
        loss: Arc<Regression>,
        ridge: f64,
        is_family: bool,
        sizes: Sizes,
    },
}

fn reflected(mirror: &Option<Coordinates>, mut vector: Coordinates) -> Coordinates {
    if let Some(normal) = mirror {
        let factor = -2.0 * dense::dot(normal, &vector);
        dense::add_scaled(&mut vector, factor, normal);
    }
    vector
}

impl Shape {
    /// `ranges` has the curvatures of each coordinate; unless `is_uniform`, they differ.
    pub fn draw(genes: Genes, family: Family, ranges: &[Range], is_uniform: bool, samples: usize) -> Shape {
        let (range, dimension) = (ranges[0], ranges.len());
        let is_fitted = matches!(family, Family::LeastSquares | Family::Logistic | Family::LogSumExp);
        let samples = if family == Family::LogSumExp { samples.max(2) } else { samples };
        if is_fitted && let Some(loss) = Regression::draw(genes, family, dimension, samples) {
            let ridge = if range.floored || range.bounded { range.low.max(0.0).min(range.high) } else { range.low };
            let (origin, mut tangent) = (dense::zeros(dimension), dense::zeros(dimension));
            loss.add_gradient(0..samples, &origin, 1.0, &mut tangent);
            let (weight, level) = ((range.high - ridge) / loss.limits(true).upper, loss.value(0..samples, &origin));
            return Shape::Fitted { loss, weight, ridge, level, tangent };
        }
        let may_turn = is_uniform && dimension > 1;
        if may_turn
            && matches!(family, Family::Huber | Family::Nonsmooth)
            && range.low >= 0.0
            && genes.of("radial").chance(0.4)
        {
            return Shape::Radial(Profile::draw(genes, family, range).mirrored());
        }
        let profiles = (0..).zip(ranges).map(|(at, range)| Profile::draw(genes.at(at), family, *range)).collect();
        let mirror = (may_turn && genes.of("turned").chance(0.5)).then(|| genes.of("mirror").direction(dimension));
        Shape::Separable { profiles, mirror }
    }

    fn profiles(&self) -> &[Profile] {
        match self {
            Shape::Separable { profiles, .. } => profiles,
            Shape::Radial(profile) => std::slice::from_ref(profile),
            Shape::Fitted { .. } => &[],
        }
    }

    fn limits(&self) -> Limits {
        if let Shape::Fitted { loss, weight, ridge, .. } = self {
            let Limits { upper, slope, .. } = loss.limits(true);
            let slope = if *ridge == 0.0 && slope.is_finite() { 2.0 * weight * slope } else { f64::INFINITY };
            return Limits { lower: *ridge, upper: ridge + weight * upper, slope, differentiable: true };
        }
        let each = self.profiles().iter().map(Profile::limits);
        let together = |all: Limits, one: Limits| Limits {
            lower: all.lower.min(one.lower),
            upper: all.upper.max(one.upper),
            slope: libm::hypot(all.slope, one.slope),
            differentiable: all.differentiable && one.differentiable,
        };
        each.reduce(together).unwrap_or(Limits::NONE)
    }

    fn sizes(&self, dimension: usize) -> Sizes {
        if let Shape::Fitted { loss, weight, ridge, .. } = self {
            return Sizes::of_loss(loss, 2.0 * weight, *ridge, loss.samples());
        }
        let slope = self.profiles().iter().map(Profile::kink).sum();
        let curvature = self.profiles().iter().map(Profile::steepness).fold(0.0, f64::max);
        Sizes { value: 0.0, slope, curvature, rounding: dense::rounding(dimension) }
    }

    fn value(&self, offset: Coordinates) -> f64 {
        match self {
            Shape::Separable { profiles, mirror } => {
                profiles.iter().zip(reflected(mirror, offset)).map(|(profile, at)| profile.value(at)).sum()
            }
            Shape::Radial(profile) => profile.value(dense::norm(&offset)),
            Shape::Fitted { loss, weight, ridge, level, tangent } => {
                let excess = loss.value(0..loss.samples(), &offset) - level - dense::dot(tangent, &offset);
                weight * excess + ridge / 2.0 * dense::dot(&offset, &offset)
            }
        }
    }

    /// Sends each coordinate, or the norm, through a map that its profile determines.
    fn along_profiles(&self, offset: Coordinates, map: impl Fn(&Profile, f64) -> f64) -> Coordinates {
        match (self, dense::norm(&offset)) {
            (Shape::Separable { profiles, mirror }, _) => {
                let turned = reflected(mirror, offset);
                reflected(mirror, profiles.iter().zip(turned).map(|(profile, at)| map(profile, at)).collect())
            }
            (Shape::Radial(profile), length) if length > 0.0 => dense::scaled(map(profile, length) / length, &offset),
            _ => offset,
        }
    }

    fn gradient(&self, offset: Coordinates) -> Coordinates {
        let Shape::Fitted { loss, weight, ridge, tangent, .. } = self else {
            return self.along_profiles(offset, Profile::slope);
        };
        let mut gradient = dense::moved(&dense::scaled(*ridge, &offset), -weight, tangent);
        loss.add_gradient(0..loss.samples(), &offset, *weight, &mut gradient);
        gradient
    }
}

impl Sizes {
    fn of_loss(loss: &Regression, weight: f64, ridge: f64, terms: usize) -> Sizes {
        let (value, slope) = loss.sizes();
        let (curvature, rounding) =
            (weight * loss.steepness() + ridge.abs(), dense::rounding(loss.dimension() + terms));
        Sizes { value: weight * value, slope: weight * slope, curvature, rounding }
    }

    fn slope_at(self, distance: f64) -> f64 {
        self.slope + self.curvature * distance
    }
}

impl Function {
    /// Scales the shape down if it would be steeper than `wanted` allows, and up to that limit if nothing else bounds it.
    pub fn new(shape: Shape, wanted: Limits, center: &[f64], tilt: Coordinates, offset: f64) -> Function {
        let (own, sizes, lean) = (shape.limits(), shape.sizes(center.len()), dense::norm(&tilt));
        let most = if wanted.upper.is_finite() || own.lower != 0.0 { 1.0 } else { 1e6 };
        let is_capped = wanted.slope.is_finite() && own.slope.is_finite() && own.slope > 0.0;
        let scale = if is_capped { ((wanted.slope - lean) / own.slope).clamp(0.0, most) } else { 1.0 };
        let times = |bound: f64| if bound.is_finite() { scale * bound } else { bound };
        let limits = Limits { lower: times(own.lower), upper: times(own.upper), slope: times(own.slope) + lean, ..own };
        let sizes = Sizes {
            value: scale * sizes.value + offset.abs(),
            slope: scale * sizes.slope + lean,
            curvature: scale * sizes.curvature,
            ..sizes
        };
        Function { shape, scale, center: center.into(), tilt, offset, limits, sizes }
    }

    /// The norm about `center`, or the sum of the absolute values of the coordinates; times `weight`.
    pub fn norm(center: &[f64], weight: f64, is_euclidean: bool) -> Function {
        let profile = Profile::absolute(weight);
        let shape = match is_euclidean {
            true => Shape::Radial(profile),
            false => Shape::Separable { profiles: vec![profile; center.len()], mirror: None },
        };
        Function::new(shape, Limits::NONE, center, dense::zeros(center.len()), 0.0)
    }

    fn offset_of(&self, point: &[f64]) -> Coordinates {
        dense::moved(point, -1.0, &self.center)
    }
}

impl Functions {
    pub fn of_samples(loss: Arc<Regression>, ridge: f64, is_family: bool) -> Functions {
        let sizes = Sizes::of_loss(&loss, 1.0, ridge, if is_family { 1 } else { loss.samples() });
        Functions::Samples { loss, ridge, is_family, sizes }
    }

    fn rows(loss: &Regression, is_family: bool, member: usize) -> ops::Range<usize> {
        if is_family { member..member + 1 } else { 0..loss.samples() }
    }

    pub fn value(&self, member: usize, point: &Vector) -> Ball {
        let (value, distance, sizes) = match self {
            Functions::Generated(members) => {
                let function = &members[member];
                let offset = function.offset_of(&point.coordinates);
                let (distance, linear) = (dense::norm(&offset), dense::dot(&function.tilt, &offset));
                (function.scale * function.shape.value(offset) + linear + function.offset, distance, function.sizes)
            }
            Functions::Samples { loss, ridge, is_family, sizes } => {
                let value = loss.value(Functions::rows(loss, *is_family, member), &point.coordinates);
                (value + ridge / 2.0 * point.norm * point.norm, point.norm, *sizes)
            }
        };
        let slope = sizes.slope_at(distance + point.error);
        Ball::new(value, sizes.rounding * (sizes.value + slope * distance) + slope * point.error)
    }

    /// Adds `factor` times the gradient, or a subgradient where there is none.
    #[inline]
    pub fn add_gradient(&self, member: usize, point: &Vector, factor: Ball, total: &mut Total) {
        let (distance, sizes) = match self {
            Functions::Generated(members) => {
                let function = &members[member];
                let offset = function.offset_of(&point.coordinates);
                let distance = dense::norm(&offset);
                let gradient = dense::moved(&function.tilt, function.scale, &function.shape.gradient(offset));
                dense::add_scaled(total.coordinates, factor.value, &gradient);
                (distance, function.sizes)
            }
            Functions::Samples { loss, ridge, is_family, sizes } => {
                let rows = Functions::rows(loss, *is_family, member);
                loss.add_gradient(rows, &point.coordinates, factor.value, total.coordinates);
                if *ridge != 0.0 {
                    dense::add_scaled(total.coordinates, factor.value * ridge, &point.coordinates);
                }
                (point.norm, *sizes)
            }
        };
        let size = sizes.slope_at(distance);
        total.account(factor, size, sizes.rounding * size + sizes.curvature * point.error);
    }

    /// The proximal point and its rounding error, where there is a closed form.
    pub fn prox(&self, member: usize, step: f64, point: &[f64]) -> Option<(Coordinates, f64)> {
        let function = self.generated(member).filter(|_| self.has_prox(member))?;
        let offset = dense::moved(&function.offset_of(point), -step, &function.tilt);
        let size = dense::norm(&offset) + step * dense::norm(&function.tilt);
        let moved = function.shape.along_profiles(offset, |profile, at| profile.prox(step * function.scale, at));
        let error = function.sizes.rounding * size + EPSILON * dense::norm(&function.center);
        Some((dense::moved(&function.center, 1.0, &moved), error))
    }

    pub fn has_prox(&self, member: usize) -> bool {
        let profiles = self.generated(member).map_or(&[][..], |function| function.shape.profiles());
        !profiles.is_empty() && profiles.iter().all(Profile::has_prox)
    }

    fn generated(&self, member: usize) -> Option<&Function> {
        if let Functions::Generated(members) = self { members.get(member) } else { None }
    }

    pub fn limits(&self, member: usize) -> Limits {
        match self {
            Functions::Generated(members) => members[member].limits,
            Functions::Samples { loss, ridge, is_family, .. } => Functions::with_ridge(loss.limits(!is_family), *ridge),
        }
    }

    /// For a family of samples: the limits of the mean, which are better than the mean of the limits.
    pub fn limits_of_mean(&self) -> Option<Limits> {
        let Functions::Samples { loss, ridge, .. } = self else { return None };
        Some(Functions::with_ridge(loss.limits(true), *ridge))
    }

    fn with_ridge(limits: Limits, ridge: f64) -> Limits {
        let slope = if ridge == 0.0 { limits.slope } else { f64::INFINITY };
        Limits { lower: ridge, upper: limits.upper + ridge, slope, ..limits }
    }

    /// Bounds on one entry of a diagonal matrix below the Hessian, and of one above it.
    pub fn curvatures(&self, member: usize, coordinate: usize) -> (f64, f64) {
        if let Some(Function { shape: Shape::Separable { profiles, mirror: None }, scale, .. }) = self.generated(member)
        {
            let Limits { lower, upper, .. } = profiles[coordinate].limits();
            return (scale * lower, if upper.is_finite() { scale * upper } else { upper });
        }
        let limits = self.limits(member);
        (limits.lower, limits.upper)
    }

    /// The largest curvature in size, kinks aside.
    pub fn steepness(&self, member: usize) -> f64 {
        match self {
            Functions::Generated(members) => members[member].sizes.curvature,
            Functions::Samples { sizes, .. } => sizes.curvature,
        }
    }

    /// A subgradient at the center, and whether the function stays above that tangent everywhere.
    pub fn tangent(&self, member: usize) -> Option<(&[f64], bool)> {
        let function = self.generated(member)?;
        let profiles = function.shape.profiles();
        let is_below =
            function.limits.lower >= 0.0 || (!profiles.is_empty() && profiles.iter().all(Profile::is_floored));
        Some((&function.tilt, is_below))
    }

    /// How many rows one evaluation reads.
    pub fn cost(&self) -> usize {
        match self {
            Functions::Samples { loss, is_family: false, .. } => loss.samples(),
            Functions::Samples { .. } => 1,
            Functions::Generated(members) => match &members[0].shape {
                Shape::Fitted { loss, .. } => 3 + loss.samples(),
                _ => 3,
            },
        }
    }
}
