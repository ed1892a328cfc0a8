//! Draws all the functions, operators and sets of an instance together. Minimizers are planted rather than
//! computed: the terms of a minimized sum share a center, and their slopes there are made to cancel.

use std::rc::Rc;
use std::sync::Arc;

use super::function::{Function, Shape};
use super::operator::Operator;
use super::profile::Range;
use super::{ConvexSet, Functions, Limits, OperatorLimits, Regression, Weights};
use crate::numeric::Family;
use crate::numeric::dense::{self, Coordinates};
use crate::numeric::genes::Genes;

/// What the assumptions ask for, in numbers.
pub struct Blueprint<'a> {
    pub centers: &'a [Coordinates],
    pub functions: Vec<FunctionPlan<'a>>,
    pub operators: Vec<OperatorPlan<'a>>,
    /// The name and center of each set, and whether it must be bounded.
    pub sets: Vec<(&'a str, usize, bool)>,
    pub goals: Vec<Goal>,
    pub family: Option<Family>,
    /// Whether functions must have no hidden dips, because some assumption about them can only be sampled.
    pub is_floored: bool,
    /// A user's samples, and the function that is their loss.
    pub samples: Option<(Arc<Regression>, usize)>,
}

pub struct FunctionPlan<'a> {
    pub name: &'a str,
    pub center: usize,
    /// `None` for a single function.
    pub weights: Option<&'a Weights>,
    /// One for each member.
    pub members: Vec<Limits>,
    pub mean: Limits,
    /// Whether the members must all have one slope at the center.
    pub agree: bool,
}

pub struct OperatorPlan<'a> {
    pub name: &'a str,
    pub center: usize,
    pub weights: Option<&'a Weights>,
    pub members: Vec<OperatorLimits>,
    /// The mean value at the center as a multiple of the center, if the assumptions fix it.
    pub anchor: Option<f64>,
}

/// A weighted sum of functions that must be stationary at its center.
pub struct Goal {
    pub terms: Vec<(f64, usize)>,
    pub set: Option<usize>,
    pub is_minimum: bool,
}

pub struct Landscape {
    pub functions: Vec<Rc<Functions>>,
    pub families: Vec<Family>,
    pub operators: Vec<Vec<Operator>>,
    /// Each set, with a normal at its center.
    pub sets: Vec<(ConvexSet, Coordinates)>,
}

impl Blueprint<'_> {
    fn dimension(&self) -> usize {
        self.centers[0].len()
    }

    /// `None` if the limits cannot be met. The caller checks the limits of sums, and the goals.
    pub fn build(&self, genes: Genes) -> Option<Landscape> {
        let set = |&(name, center, is_bounded): &(&str, usize, bool)| {
            ConvexSet::draw(genes.of("set").of(name), &self.centers[center], is_bounded)
        };
        let sets: Vec<_> = self.sets.iter().map(set).collect();
        let is_calm = genes.of("calm").chance(0.25);
        let (mut functions, mut families) = (Vec::new(), Vec::new());
        for (at, (plan, slope)) in self.functions.iter().zip(self.slopes(genes, &sets, is_calm)).enumerate() {
            let (drawn, family) = self.function(genes.of("function").of(plan.name), at, slope, is_calm)?;
            functions.push(Rc::new(drawn));
            families.push(family);
        }
        let operators =
            self.operators.iter().map(|plan| self.operator(genes.of("operator").of(plan.name), plan, is_calm));
        Some(Landscape { functions, families, operators: operators.collect::<Option<_>>()?, sets })
    }

    /// The mean slope of each function at its center.
    fn slopes(&self, genes: Genes, sets: &[(ConvexSet, Coordinates)], is_calm: bool) -> Vec<Coordinates> {
        let limits = self.functions.iter().flat_map(|plan| plan.members.iter().chain([&plan.mean]));
        let steepest = limits.map(|limits| limits.slope).fold(f64::INFINITY, f64::min);
        let length = |genes: Genes| match is_calm || genes.of("level").chance(0.4) {
            true => 0.0,
            false if steepest.is_finite() => steepest * genes.fraction(),
            false => genes.magnitude(),
        };
        let draw = |genes: Genes| dense::scaled(length(genes), &genes.direction(self.dimension()));
        let mut slopes: Vec<_> = self.functions.iter().map(|plan| draw(genes.of("slope").of(plan.name))).collect();
        let mut is_settled = vec![false; slopes.len()];
        let mut goals: Vec<_> = self.goals.iter().collect();
        goals.sort_by_key(|goal| (goal.set.is_some(), goal.terms.len()));
        for goal in goals {
            if let Some(&(weight, free)) = goal.terms.iter().find(|(weight, at)| *weight != 0.0 && !is_settled[*at]) {
                let push = |set: usize| dense::scaled(length(genes.of("push")), &sets[set].1);
                let mut rest = goal.set.map_or_else(|| dense::zeros(self.dimension()), push);
                for (weight, other) in goal.terms.iter().filter(|(_, at)| *at != free) {
                    dense::add_scaled(&mut rest, *weight, &slopes[*other]);
                }
                slopes[free] = dense::scaled(-1.0 / weight, &rest);
            }
            goal.terms.iter().for_each(|(_, at)| is_settled[*at] = true);
        }
        slopes
    }

    fn function(&self, genes: Genes, at: usize, slope: Coordinates, is_calm: bool) -> Option<(Functions, Family)> {
        let plan = &self.functions[at];
        let (center, single) = (&self.centers[plan.center], Weights::uniform(1));
        let weights = plan.weights.unwrap_or(&single);
        match &self.samples {
            Some((loss, which)) if *which == at => {
                let ridge = plan.members[0].lower.max(plan.mean.lower).max(0.0);
                return Some((Functions::of_samples(loss.clone(), ridge, plan.weights.is_some()), loss.family));
            }
            Some(_) if !plan.members[0].differentiable && plan.members[0].lower <= 0.0 => {
                let lasso = Function::norm(center, 0.01 * genes.magnitude(), false);
                return Some((Functions::Generated(vec![lasso; weights.count]), Family::Nonsmooth));
            }
            _ => {}
        }
        let is_minimized = self.goals.iter().any(|goal| goal.is_minimum && goal.terms.iter().any(|term| term.1 == at));
        let mut mean = plan.mean;
        if is_minimized && weights.count > 1 && genes.of("convex mean").chance(0.5) {
            mean.lower = mean.lower.max(0.0);
        }
        let floored = mean.lower < 0.0 && (is_minimized || self.is_floored || genes.of("floored").chance(0.6));
        let steepest = |member: usize| plan.members[member].slope.min(mean.slope);
        let family = self.family_for(genes, plan);
        let is_fitted = matches!(family, Family::LeastSquares | Family::Logistic | Family::LogSumExp);
        let is_uniform = is_fitted || weights.count == 1 || genes.of("uniform").chance(0.5);
        let columns = if is_uniform { 1 } else { center.len() };
        let curvatures = |column: usize| curvatures(genes.of("range").at(column as u64), &plan.members, mean, weights);
        let curvatures = (0..columns).map(curvatures).collect::<Option<Vec<_>>>()?;
        let scatter = weights.scatter(genes.of("scatter"), center.len());
        let widest = scatter.iter().map(|vector| dense::norm(vector)).fold(1.0, f64::max);
        let spread = match (0..weights.count).map(steepest).fold(f64::INFINITY, f64::min) - dense::norm(&slope) {
            _ if is_calm || plan.agree => 0.0,
            f64::INFINITY => genes.of("spread").magnitude(),
            room => room.max(0.0) * genes.of("spread").fraction() / widest,
        };
        let samples = if weights.count > 1 { 1 } else { genes.of("samples").pick(&[1, 2, 4]) * center.len().min(8) };
        let member = |member: usize| {
            let genes = genes.at(member as u64);
            let range = |coordinate: usize| {
                let (low, high) = curvatures[coordinate % columns][member];
                Range { low, high, floored, bounded: steepest(member).is_finite() }
            };
            let shape =
                Shape::draw(genes, family, &(0..center.len()).map(range).collect::<Vec<_>>(), is_uniform, samples);
            let offset = genes.of("offset").pick(&[0.0, 0.0, 1.0, -1.0]) * genes.of("height").magnitude();
            let wanted = Limits {
                slope: steepest(member),
                upper: plan.members[member].upper.min(mean.upper),
                ..plan.members[member]
            };
            Function::new(shape, wanted, center, dense::moved(&slope, spread, &scatter[member]), offset)
        };
        Some((Functions::Generated((0..weights.count).map(member).collect()), family))
    }

    fn family_for(&self, genes: Genes, plan: &FunctionPlan) -> Family {
        use Family::*;
        let any = |test: fn(&Limits) -> bool| plan.members.iter().chain([&plan.mean]).any(test);
        let (is_smooth, is_bounded) = (any(|limits| limits.differentiable), any(|limits| limits.slope.is_finite()));
        let smooth = [
            Quadratic,
            Quadratic,
            Quadratic,
            Quadratic,
            Huber,
            Huber,
            Piecewise,
            Piecewise,
            Piecewise,
            Wavy,
            Logistic,
            LeastSquares,
            LogSumExp,
        ];
        let family = match self.family {
            Some(family) if self.samples.is_none() => family,
            _ if !is_smooth && genes.of("kinked").chance(0.55) => Nonsmooth,
            _ if !is_smooth => genes.of("family").pick(&[Quadratic, Quadratic, Huber, Piecewise]),
            _ => genes.of("family").pick(&smooth),
        };
        match family {
            Nonsmooth if is_smooth => Piecewise,
            LeastSquares if is_bounded => Piecewise,
            Quadratic if is_bounded && self.family.is_none() => Huber,
            family => family,
        }
    }

    fn operator(&self, genes: Genes, plan: &OperatorPlan, is_calm: bool) -> Option<Vec<Operator>> {
        let (center, single) = (&self.centers[plan.center], Weights::uniform(1));
        let mean = match plan.anchor.or(genes.of("anchor").pick(&[Some(0.0), Some(0.0), Some(1.0), None, None])) {
            Some(multiple) => dense::scaled(multiple, center),
            None => genes.of("value").vector(center.len()),
        };
        let spread = if is_calm { 0.0 } else { genes.of("spread").magnitude() };
        let scatter = plan.weights.unwrap_or(&single).scatter(genes.of("scatter"), center.len());
        let member = |(at, (limits, shift)): (u64, (&OperatorLimits, Coordinates))| {
            Operator::draw(genes.at(at), *limits, center, dense::moved(&mean, spread, &shift))
        };
        (0..).zip(plan.members.iter().zip(scatter)).map(member).collect()
    }
}

/// A finite range of curvatures for each member, within its own limits, such that the mean is within `mean`.
fn curvatures(genes: Genes, members: &[Limits], mean: Limits, weights: &Weights) -> Option<Vec<(f64, f64)>> {
    let reach = genes.of("reach").magnitude();
    let finite = |bounds: [f64; 2]| bounds.into_iter().find(|bound| bound.is_finite()).unwrap_or(0.0);
    let widest = |own: &Limits| {
        let high = if own.upper.is_finite() {
            own.upper
        } else {
            finite([mean.upper, mean.lower.max(own.lower)]).max(0.0) + reach
        };
        let low = if own.lower.is_finite() { own.lower } else { -high.abs() * reach };
        (low <= high + 8.0 * f64::EPSILON * high.abs()).then_some((low.min(high), high))
    };
    let widest = members.iter().map(widest).collect::<Option<Vec<_>>>()?;
    let (floor, ceiling): (Vec<_>, Vec<_>) = widest.into_iter().unzip();
    // Moves all values the same share of the way to their ends, until their mean is `target`.
    let blend = |values: &[f64], ends: &[f64], target: f64| -> Vec<f64> {
        let (from, to) = (weights.mean(|at| values[at]), weights.mean(|at| ends[at]));
        let share = if from == to { 0.0 } else { ((target - from) / (to - from)).clamp(0.0, 1.0) };
        values.iter().zip(ends).map(|(value, end)| value + share * (end - value)).collect()
    };
    let mut lows = floor.clone();
    if weights.mean(|at| lows[at]) < mean.lower {
        let is_tight = weights.count == 1 || genes.of("tight").chance(0.5);
        lows = (0..weights.count).map(|at| genes.at(at as u64).between(floor[at], ceiling[at])).collect();
        lows = blend(&lows, &ceiling, mean.lower);
        lows = blend(&lows, &floor, if is_tight { mean.lower } else { mean.upper });
    }
    let highs = blend(&ceiling, &lows, mean.upper);
    Some(lows.into_iter().zip(highs).map(|(low, high)| (low, high.max(low))).collect())
}
