//! Weighted sums of functions and simple terms: their constants, and their minimizers.

use std::rc::Rc;

use super::function::Function;
use super::{ConvexSet, Functions, Limits, Weights};
use crate::numeric::ball::{Ball, EPSILON, Fault, Outcome};
use crate::numeric::dense::{self, Coordinates, Total, Vector};

/// `sum of weighted members + quadratic/2 ||u||^2 + <linear, u>`.
#[derive(Clone)]
pub struct Objective {
    members: Vec<Member>,
    quadratic: f64,
    linear: Coordinates,
    /// A bound on the error of `linear`.
    error: f64,
    /// The largest relative error of a weight.
    slip: f64,
}

#[derive(Clone)]
struct Member {
    weight: f64,
    functions: Rc<Functions>,
    which: Which,
}

#[derive(Clone)]
enum Which {
    One(usize),
    Mean(Weights),
}

impl Member {
    fn each(&self) -> impl Iterator<Item = (f64, usize)> {
        let (members, weights) = match &self.which {
            Which::One(member) => (*member..member + 1, None),
            Which::Mean(weights) => (0..weights.count, Some(weights)),
        };
        members
            .map(move |member| (self.weight * weights.map_or(1.0, |weights| weights.probability(member).value), member))
    }

    fn only(&self) -> Option<usize> {
        match &self.which {
            Which::One(member) => Some(*member),
            Which::Mean(weights) => (weights.count == 1).then_some(0),
        }
    }

    fn is_smooth(&self) -> bool {
        self.each().all(|(_, member)| self.functions.limits(member).differentiable)
    }
}

impl Objective {
    pub fn new(dimension: usize) -> Objective {
        Objective { members: Vec::new(), quadratic: 0.0, linear: dense::zeros(dimension), error: 0.0, slip: 0.0 }
    }

    fn weigh(&mut self, weight: Ball) -> f64 {
        if weight.error > 0.0 {
            self.slip = self.slip.max(weight.error / weight.value.abs());
        }
        weight.value
    }

    fn add(&mut self, weight: Ball, functions: Rc<Functions>, which: Which) {
        if !weight.is_zero() {
            let weight = self.weigh(weight);
            self.members.push(Member { weight, functions, which });
        }
    }

    pub fn add_member(&mut self, weight: Ball, functions: Rc<Functions>, member: usize) {
        self.add(weight, functions, Which::One(member));
    }

    pub fn add_mean(&mut self, weight: Ball, functions: Rc<Functions>, weights: &Weights) {
        self.add(weight, functions, Which::Mean(weights.clone()));
    }

    /// Adds `weight <vector, u>`.
    pub fn add_linear(&mut self, weight: Ball, vector: &Vector) {
        dense::add_scaled(&mut self.linear, weight.value, &vector.coordinates);
        self.error += weight.value.abs() * (vector.error + EPSILON * vector.norm) + weight.error * vector.norm;
    }

    /// Adds `weight/2 ||u||^2`.
    pub fn add_square(&mut self, weight: Ball) {
        self.quadratic += self.weigh(weight);
    }

    /// Adds `weight ||u||`.
    pub fn add_norm(&mut self, weight: Ball) {
        let norm = Function::norm(&dense::zeros(self.linear.len()), 1.0, true);
        self.add_member(weight, Rc::new(Functions::Generated(vec![norm])), 0);
    }

    /// What is certain of the sum, and the size of the curvatures that were added up.
    pub fn limits(&self) -> (Limits, f64) {
        let slope = if self.quadratic == 0.0 { dense::norm(&self.linear) } else { f64::INFINITY };
        let mut limits = Limits { lower: f64::INFINITY, upper: f64::NEG_INFINITY, slope, differentiable: true };
        let (mut scale, mut bounds) = (self.quadratic.abs(), vec![(self.quadratic, self.quadratic); self.linear.len()]);
        let mut include = |weight: f64, own: Limits, curvatures: &dyn Fn(usize) -> (f64, f64)| {
            limits.slope += weight.abs() * own.slope;
            limits.differentiable &= own.differentiable;
            for (coordinate, bound) in bounds.iter_mut().enumerate() {
                let (lower, upper) = curvatures(coordinate);
                let (lower, upper) = if weight < 0.0 { (upper, lower) } else { (lower, upper) };
                *bound = (bound.0 + weight * lower, bound.1 + weight * upper);
            }
        };
        for term in &self.members {
            let functions = &term.functions;
            scale += term.each().map(|(weight, member)| weight.abs() * functions.steepness(member)).sum::<f64>();
            match (&term.which, functions.limits_of_mean()) {
                (Which::Mean(_), Some(mean)) => include(term.weight, mean, &|_| (mean.lower, mean.upper)),
                _ => term.each().for_each(|(weight, member)| {
                    include(weight, functions.limits(member), &|at| functions.curvatures(member, at));
                }),
            }
        }
        for (lower, upper) in bounds {
            (limits.lower, limits.upper) = (limits.lower.min(lower), limits.upper.max(upper));
        }
        let terms: usize = self.members.iter().map(|term| term.each().count()).sum();
        (limits, scale * (1.0 + terms as f64 / 16.0))
    }

    pub fn meets(&self, wanted: Limits) -> bool {
        let (limits, scale) = self.limits();
        limits.meet(wanted, scale)
    }

    fn is_convex(&self) -> bool {
        self.meets(Limits { lower: 0.0, ..Limits::NONE })
    }

    /// Whether the common center of the members minimizes their sum over a set with this normal there.
    pub fn is_least_at_center(&self, normal: &[f64]) -> bool {
        let (mut slope, mut size, mut is_above) = (dense::zeros(normal.len()), 0.0, true);
        for term in &self.members {
            for (weight, member) in term.each() {
                let Some((tangent, is_below)) = term.functions.tangent(member).filter(|_| weight > 0.0) else {
                    return false;
                };
                dense::add_scaled(&mut slope, weight, tangent);
                size += weight * dense::norm(tangent);
                is_above &= is_below;
            }
        }
        let rest = dense::moved(&slope, (-dense::dot(&slope, normal)).max(0.0), normal);
        dense::norm(&rest) <= 16.0 * dense::rounding(normal.len()) * size && (is_above || self.is_convex())
    }

    /// A minimizer and an estimate of its error. `spend` is told of each round's cost, and may stop the search.
    pub fn minimize(
        mut self,
        set: Option<&ConvexSet>,
        spend: &mut dyn FnMut(usize) -> Outcome<()>,
    ) -> Outcome<(Coordinates, f64)> {
        // At most one term is handled by its prox; the rest need gradients.
        let has_prox =
            |term: &Member| term.weight > 0.0 && term.only().is_some_and(|only| term.functions.has_prox(only));
        let is_alone = self.members.len() == 1 && self.quadratic > 0.0;
        let simple = self.members.iter().position(|term| has_prox(term) && (is_alone || !term.is_smooth()));
        let simple = simple.filter(|_| set.is_none()).map(|at| self.members.remove(at));
        let prox = |step: f64, point: &[f64]| match (&simple, set) {
            (Some(term), _) => term.functions.prox(term.only()?, step * term.weight, point),
            (_, Some(set)) => {
                Some((set.project(point), dense::rounding(point.len()) * (set.size() + dense::norm(point))))
            }
            _ => Some((point.into(), EPSILON * dense::norm(point))),
        };
        if self.members.is_empty() && self.quadratic > 0.0 {
            let target = dense::scaled(-1.0 / self.quadratic, &self.linear);
            let (point, error) = prox(1.0 / self.quadratic, &target).ok_or(Fault::Unresolved)?;
            let slipped = 2.0 * self.slip * (dense::norm(&target) + dense::norm(&point));
            return Ok((point, error + self.error / self.quadratic + slipped));
        }
        if let (true, 0.0, Some(set)) = (self.members.is_empty(), self.quadratic, set) {
            let point = set.lowest(&self.linear).ok_or(Fault::Invalid)?;
            let turn = self.error / (dense::norm(&self.linear) + f64::MIN_POSITIVE);
            return Ok((point, (dense::rounding(self.linear.len()) + 2.0 * turn.min(1.0)) * set.size()));
        }
        if !self.members.iter().all(Member::is_smooth) || !self.is_convex() {
            return Err(Fault::Unresolved);
        }
        self.descend(&prox, spend)
    }

    /// Accelerated proximal gradient steps, restarted whenever momentum points uphill, until a step is within rounding.
    fn descend(
        &self,
        prox: &impl Fn(f64, &[f64]) -> Option<(Coordinates, f64)>,
        spend: &mut dyn FnMut(usize) -> Outcome<()>,
    ) -> Outcome<(Coordinates, f64)> {
        const ROUNDS: usize = 20_000;
        let (Limits { lower, upper, .. }, _) = self.limits();
        let step = if upper > 0.0 { 1.0 / upper } else { 1.0 };
        let cost: usize = self.members.iter().map(|term| term.each().count() * term.functions.cost()).sum();
        let (mut point, mut ahead, mut age) = (dense::zeros(self.linear.len()), dense::zeros(self.linear.len()), 0.0);
        for _ in 0..ROUNDS {
            spend(cost + 4)?;
            let at = Vector::new(ahead[..].into(), 0.0, 0)?;
            let mut gradient = dense::moved(&self.linear, self.quadratic, &ahead);
            let mut total =
                Total { coordinates: &mut gradient, size: self.quadratic.abs() * at.norm, error: self.error };
            for term in &self.members {
                term.each().for_each(|(weight, member)| {
                    term.functions.add_gradient(member, &at, Ball::exact(weight), &mut total)
                });
            }
            let (floor, noise) = (step * EPSILON * total.size, step * (total.error + self.slip * total.size));
            let (next, rounding) = prox(step, &dense::moved(&ahead, -step, &gradient)).ok_or(Fault::Unresolved)?;
            let (stride, progress) = (dense::moved(&next, -1.0, &ahead), dense::moved(&next, -1.0, &point));
            if dense::norm(&stride) <= 4.0 * (floor + rounding) {
                // Without strong convexity the number of rounds that were needed stands in for the condition number.
                let condition = if lower > 0.0 { (upper / lower).min(1e6) } else { (age + 10.0) * (age + 10.0) };
                return Ok((next, 2.0 * condition * (dense::norm(&stride) + noise + rounding)));
            }
            age = if dense::dot(&stride, &progress) < 0.0 { 0.0 } else { age + 1.0 };
            ahead = dense::moved(&next, (age - 1.0f64).max(0.0) / (age + 2.0), &progress);
            point = next;
        }
        Err(Fault::Unresolved)
    }
}
