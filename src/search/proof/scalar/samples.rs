//! Points of a region, in floats. They steer the search and prove nothing.

use std::hash::BuildHasher;

use super::region::Constraint;
use crate::algebra::Poly;
use crate::algebra::work::pay;
use crate::kernel::Form;
use crate::term::Term;

/// Relative to the size of its terms, a value this small counts as zero.
const ROUNDING: f64 = 1e-13;

/// A value for each variable of a region. Other variables get a value that depends only on their name.
#[derive(Clone, Debug)]
pub struct Sample {
    values: Vec<(Term, f64)>,
    seed: u64,
}

/// How far from the middle of its range each variable is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Moderate,
    Wide,
    /// On the boundary, often.
    Extreme,
}

impl Sample {
    fn get(&self, variable: Term) -> Option<f64> {
        self.values.iter().find(|(known, _)| *known == variable).map(|(_, value)| *value)
    }

    fn of(&self, variable: Term) -> f64 {
        self.get(variable).unwrap_or_else(|| {
            fastrand::Rng::with_seed(self.seed ^ rustc_hash::FxBuildHasher.hash_one(variable)).f64() * 4.0 - 2.0
        })
    }

    /// The sample with one variable multiplied by `factor`, whether or not that stays in the region.
    pub fn stretched(&self, variable: Term, factor: f64) -> Sample {
        Sample { values: [&[(variable, self.of(variable) * factor)], &self.values[..]].concat(), seed: self.seed }
    }

    /// The polynomial's value, and the sum of the sizes of its terms.
    fn measure(&self, poly: &Poly<Term>) -> (f64, f64) {
        pay(poly.terms().len() / 8);
        poly.terms().iter().fold((0.0, 0.0), |(sum, size), (monomial, coefficient)| {
            let powers = monomial.powers().iter().map(|&(variable, power)| (self.of(variable), power));
            let term = powers.fold(coefficient.to_f64(), |product, (value, power)| {
                (0..power).fold(product, |product, _| product * value)
            });
            (sum + term, size + term.abs())
        })
    }

    /// The polynomial's value, which is exactly zero if it is within rounding of that.
    pub fn poly(&self, poly: &Poly<Term>) -> f64 {
        let (value, size) = self.measure(poly);
        if value.abs() <= ROUNDING * size { 0.0 } else { value }
    }

    pub fn form(&self, form: &Form) -> f64 {
        form.denominator().iter().fold(self.poly(form.numerator()), |value, (factor, power)| {
            let divisor = self.poly(factor);
            (0..*power).fold(value, |value, _| value / divisor)
        })
    }

    fn meets(&self, constraint: &Constraint) -> bool {
        let value = self.poly(&constraint.poly);
        value > 0.0 || (value == 0.0 && !constraint.why.strict)
    }

    pub fn refutes(&self, poly: &Poly<Term>, strict: bool) -> bool {
        let (value, size) = self.measure(poly);
        if strict {
            value <= 1e-3 * ROUNDING * size && (value == 0.0 || value < -ROUNDING * size)
        } else {
            value < -1e3 * ROUNDING * size
        }
    }
}

/// Draws the variables one after another, each within what the constraints leave it.
pub struct Sampler<'a> {
    /// Each constraint with its variables.
    constraints: Vec<(&'a Constraint, Vec<Term>)>,
    squares: &'a [(Term, Form)],
    order: Vec<Term>,
    random: fastrand::Rng,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(constraints: &'a [Constraint], squares: &'a [(Term, Form)]) -> Sampler<'a> {
        let constraints: Vec<_> =
            constraints.iter().map(|constraint| (constraint, constraint.poly.variables())).collect();
        let mut order: Vec<Term> = constraints
            .iter()
            .flat_map(|(_, variables)| variables.clone())
            .chain(squares.iter().flat_map(|(_, square)| square.variables()))
            .collect();
        order.sort_unstable();
        order.dedup();
        order.retain(|variable| squares.iter().all(|(root, _)| root != variable));
        Sampler { constraints, squares, order, random: fastrand::Rng::with_seed(1) }
    }

    pub fn draw(&mut self, spread: Spread) -> Option<Sample> {
        for attempt in 0..24 {
            let mut sample = Sample { values: Vec::new(), seed: self.random.u64(..) };
            let Some(stuck) = (0..self.order.len()).find(|at| !self.assign(self.order[*at], &mut sample, spread))
            else {
                return self.complete(&mut sample, 0).then_some(sample);
            };
            // The variable that was left no room goes first, so that the others make room for it.
            self.order[..=stuck].rotate_right(1);
            if attempt % 6 == 5 {
                self.random.shuffle(&mut self.order);
            }
        }
        None
    }

    /// Starts anywhere, or at a known point, and moves one variable at a time until no constraint fails.
    pub fn wander(&mut self, start: Option<&Sample>, spread: Spread) -> Option<Sample> {
        let anywhere = || Sample { values: self.order.iter().map(|variable| (*variable, 1.0)).collect(), seed: 1 };
        let (mut sample, all) = (start.cloned().unwrap_or_else(anywhere), self.constraints.clone());
        for step in 0..12 * self.order.len() {
            sample.values.retain(|(variable, _)| self.order.contains(variable));
            let is_inside = self.complete(&mut sample, 0);
            if is_inside && step >= self.order.len() {
                return Some(sample);
            }
            let failing: Vec<_> = all.iter().filter(|(constraint, _)| !sample.meets(constraint)).collect();
            let culprit = self.random.choice(failing).cloned();
            let movable = self
                .order
                .iter()
                .filter(|variable| culprit.as_ref().is_none_or(|(_, variables)| variables.contains(variable)));
            let variable = self
                .random
                .choice(movable.copied().collect::<Vec<_>>())
                .or_else(|| self.random.choice(self.order.clone()))?;
            let before = sample.clone();
            sample.values.retain(|(known, _)| *known != variable && self.order.contains(known));
            if !self.assign(variable, &mut sample, spread) {
                // Meeting the one constraint at the cost of others gets out of a corner.
                self.constraints = culprit.into_iter().collect();
                sample.values.retain(|(known, _)| *known != variable && self.order.contains(known));
                if is_inside || !self.assign(variable, &mut sample, Spread::Moderate) {
                    sample = before;
                }
                self.constraints = all.clone();
            }
        }
        None
    }

    /// Computes the roots that can now be computed, and checks what the values from position `from` on decide.
    fn complete(&self, sample: &mut Sample, from: usize) -> bool {
        for (root, square) in self.squares {
            if sample.get(*root).is_none() && square.variables().iter().all(|variable| sample.get(*variable).is_some())
            {
                sample.values.push((*root, sample.form(square).sqrt()));
            }
        }
        let fresh = &sample.values[from..];
        let decided = self.constraints.iter().filter(|(_, variables)| {
            fresh.iter().any(|(variable, _)| variables.contains(variable))
                && variables.iter().all(|variable| sample.get(*variable).is_some())
        });
        fresh.iter().all(|(_, value)| value.is_finite())
            && decided.into_iter().all(|(constraint, _)| sample.meets(constraint))
    }

    fn assign(&mut self, variable: Term, sample: &mut Sample, spread: Spread) -> bool {
        let (mut low, mut high, mut turning_points) = (f64::NEG_INFINITY, f64::INFINITY, Vec::new());
        for (constraint, variables) in &self.constraints {
            if variables.contains(&variable)
                && variables.iter().all(|other| *other == variable || sample.get(*other).is_some())
            {
                match constraint
                    .poly
                    .coefficients_in(variable)
                    .iter()
                    .map(|coefficient| sample.poly(coefficient))
                    .collect::<Vec<_>>()[..]
                {
                    [b, a] if a > 0.0 => low = low.max(-b / a),
                    [b, a] if a < 0.0 => high = high.min(-b / a),
                    [c, b, a] if b * b >= 4.0 * a * c && a != 0.0 => {
                        turning_points
                            .extend([-1.0, 1.0].map(|side| (side * (b * b - 4.0 * a * c).sqrt() - b) / (2.0 * a)));
                    }
                    _ => {}
                }
            }
        }
        let mut cuts: Vec<f64> =
            turning_points.into_iter().filter(|cut| low <= *cut && *cut <= high).chain([low, high]).collect();
        cuts.sort_by(f64::total_cmp);
        let from = sample.values.len();
        (0..if low > high + 1e-12 * low.abs() { 0 } else { 10 }).any(|attempt| {
            let piece = self.random.usize(1..cuts.len());
            let spread = if attempt < 3 {
                spread
            } else if attempt < 7 {
                Spread::Wide
            } else {
                Spread::Extreme
            };
            sample.values.truncate(from);
            sample.values.push((variable, self.between(cuts[piece - 1], cuts[piece], spread)));
            self.complete(sample, from)
        })
    }

    fn between(&mut self, low: f64, high: f64, spread: Spread) -> f64 {
        let (uniform, flip) = (self.random.f64(), self.random.bool());
        let stretch = match spread {
            Spread::Moderate => 0.5 + 1.3 * uniform,
            Spread::Wide => (0.6 + 0.8 * uniform) * [0.07, 0.25, 1.0, 4.0, 14.0][self.random.usize(..5)],
            Spread::Extreme => (0.6 + 0.8 * uniform) * [0.0, 0.0, 0.004, 1.0, 250.0][self.random.usize(..5)],
        };
        let share = stretch / (1.0 + stretch);
        match (low.is_finite(), high.is_finite()) {
            (true, true) if flip => low + share * (high - low),
            (true, true) => high - share * (high - low),
            (true, false) => low + stretch * low.abs().max(1.0),
            (false, true) => high - stretch * high.abs().max(1.0),
            (false, false) => stretch * if flip { 1.0 } else { -1.0 },
        }
    }
}
