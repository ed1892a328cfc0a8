//! Cheap checks of a candidate at a few indexes and points.

use smallvec::SmallVec;

use super::candidate::Candidate;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Checked, Model, Number, Object, Stop, Value};
use crate::term::{Formula, Relation, Sort, Symbol, Term};

/// The most values of its variables at which a fact is screened.
const MAX_INSTANCES: usize = 96;
/// What making a model and adjusting a candidate cost, in the kernel's units.
const OVERHEAD: u64 = 24;

pub type Instance = Vec<(Symbol, Value)>;

/// The work that is left.
pub struct Budget {
    pub left: u64,
}

/// How well one margin is met.
#[derive(Clone)]
pub struct Gap {
    /// Should be zero for `Equal`, and otherwise above it.
    pub slack: Rat,
    pub relation: Relation,
    pub met: bool,
}

/// How the step fares.
pub enum Standing {
    Fails,
    /// With this slack, and that slack relative to the terms that it is made of.
    Holds(Rat, f64),
    Unknown,
}

impl Budget {
    /// Says whether any work is left afterwards.
    pub fn spend(&mut self, work: u64) -> bool {
        self.left = self.left.saturating_sub(work);
        self.left > 0
    }
}

impl Gap {
    fn new(model: &mut Model, margin: &Number, relation: Relation) -> Checked<Gap> {
        let (met, value) = (model.reals.relates(margin, relation)?, estimate(model, margin)?);
        Ok(match relation {
            Relation::Less => Gap { slack: -value, relation: Relation::Greater, met },
            Relation::LessEqual => Gap { slack: -value, relation: Relation::GreaterEqual, met },
            _ => Gap { slack: value, relation, met },
        })
    }

    /// Lower is worse. An equation that holds is never the tightest.
    pub fn rank(&self) -> (bool, bool, &Rat) {
        (self.met, self.met && self.relation == Relation::Equal, &self.slack)
    }
}

/// The number itself if it is rational, and otherwise one near it.
pub fn estimate(model: &mut Model, number: &Number) -> Checked<Rat> {
    if let Some(exact) = number.exact() {
        return Ok(exact.clone());
    }
    model.reals.work = model.reals.work.saturating_sub(100);
    let range = model.reals.enclose(number);
    let low = range.low.finite().ok_or(Stop::Undecided("a value is not bounded"))?;
    let rounded = num_rational::BigRational::from_float(low.to_f64() as f32);
    Ok(rounded.map_or(low.clone(), Rat::from))
}

pub fn gaps(model: &mut Model, formula: &Formula, instance: &Instance) -> Option<SmallVec<Gap, 2>> {
    let mut gaps = SmallVec::new();
    model.variables.clone_from(instance);
    let all_outcomes = model.always(&mut |model| {
        if model.all_hold(&formula.conditions)? {
            let margins = model.margins(formula.fact)?;
            let found: Checked<SmallVec<Gap, 2>> =
                margins.iter().map(|(margin, relation)| Gap::new(model, margin, *relation)).collect();
            gaps.extend(found?);
        }
        Ok(true)
    });
    all_outcomes.ok().map(|_| gaps)
}

impl Candidate<'_> {
    pub fn evaluate<T>(&self, budget: &mut Budget, work: impl FnOnce(&mut Model) -> T) -> T {
        let allowed = budget.left;
        let mut model = Model::new(&self.witness, allowed);
        let result = work(&mut model);
        budget.spend(allowed - model.reals.work + OVERHEAD);
        result
    }

    pub fn estimate(&self, term: Term, budget: &mut Budget) -> Option<Rat> {
        self.evaluate(budget, |model| {
            model.on_outcome(|model| model.number(term).and_then(|value| estimate(model, &value))).ok()
        })
    }

    /// The instance of a formula, and the position among its margins, that fares worst. The outer `None`
    /// means that some instance has no value.
    pub fn worst(&self, formula: &Formula, budget: &mut Budget) -> Option<Option<(Instance, usize, Gap)>> {
        let instances = self.instances(formula, || self.probes());
        self.evaluate(budget, |model| {
            let mut worst: Option<(&Instance, usize, Gap)> = None;
            for instance in &instances {
                for (position, gap) in gaps(model, formula, instance)?.into_iter().enumerate() {
                    if worst.as_ref().is_none_or(|(_, _, known)| gap.rank() < known.rank()) {
                        worst = Some((instance, position, gap));
                    }
                }
            }
            Some(worst.map(|(instance, position, gap)| (instance.clone(), position, gap)))
        })
    }

    /// Whether a fact about all points holds very far out. Adjusting a constant to one such point would not do.
    pub fn holds_far_out(&self, formula: &Formula, budget: &mut Budget) -> bool {
        let far =
            |times: i64| (0..self.witness.dimension as i64).map(|at| Number::from(times * (1 + at) * 65_536)).collect();
        let points = formula.variables.iter().filter(|variable| variable.sort() == Sort::Vector).count();
        points == 0 || {
            // Two points need to be far from each other on one side too, as they can be in a ray.
            let instances = self.instances(formula, || [1, -1, 2, -2].into_iter().take(2 * points).map(far).collect());
            let holds = |model: &mut Model, instance| {
                gaps(model, formula, instance).is_some_and(|gaps| gaps.iter().all(|gap| gap.met))
            };
            self.evaluate(budget, |model| instances.iter().all(|instance| holds(model, instance)))
        }
    }

    fn instances(&self, formula: &Formula, points: impl Fn() -> Vec<Value>) -> Vec<Instance> {
        let is_random =
            formula.fact.mentions_process() && self.witness.populations.values().any(|members| members.len() > 1);
        let recurs = formula.fact.symbols().iter().any(|name| self.plan.rules.contains_key(name));
        let last = i64::from(self.witness.horizon)
            + if is_random {
                0
            } else if recurs {
                2
            } else {
                -i64::from(formula.fact.symbols().len() <= 2)
            };
        formula.variables.iter().fold(vec![Instance::new()], |instances, variable| {
            let whole = |count: i64| (0..count).map(|value| SmallVec::from([Number::from(value)])).collect();
            let values: Vec<Value> = match variable.sort() {
                Sort::Natural => whole(last + 1),
                Sort::Real => [0, 1, -1, 2, 100, -100]
                    .map(Rat::from)
                    .into_iter()
                    .chain([Rat::new(1, 2)])
                    .map(|value| SmallVec::from([value.into()]))
                    .collect(),
                Sort::Vector => points(),
                sort => whole(self.members(sort).unwrap_or(1) as i64),
            };
            let pairs = instances
                .iter()
                .flat_map(|start| values.iter().map(|value| [&start[..], &[(*variable, value.clone())]].concat()));
            pairs.step_by((instances.len() * values.len()).div_ceil(MAX_INSTANCES).max(1) | 1).collect()
        })
    }

    /// Points at which facts about all points tend to be tightest: ends, knots, vertices and far out.
    fn probes(&self) -> Vec<Value> {
        let dimension = self.witness.dimension;
        let mut axes: Vec<Vec<Rat>> = vec![[0, 1, 16, -16].map(Rat::from).into(); dimension];
        for case in self.witness.names.values().flatten() {
            for (at, axis) in axes.iter_mut().enumerate() {
                match case {
                    Case::Given(_, Object::Box(ranges)) => axis.extend(
                        [&ranges[at].low, &ranges[at].high].into_iter().filter_map(|end| end.finite().cloned()),
                    ),
                    Case::Given(_, Object::Function(_, curves)) => {
                        axis.extend(curves[at].knots.iter().cloned());
                        axis.extend(
                            curves[at]
                                .lines
                                .iter()
                                .filter(|[curvature, _]| !curvature.is_zero())
                                .map(|[curvature, slope]| -(slope / curvature)),
                        );
                    }
                    _ => {}
                }
            }
        }
        axes.into_iter().fold(vec![Value::new()], |points, mut axis| {
            axis.sort();
            axis.dedup();
            let longer = points
                .iter()
                .flat_map(|start| axis.iter().map(|next| start.iter().cloned().chain([next.into()]).collect()));
            longer.take(MAX_INSTANCES).collect()
        })
    }

    /// Evaluates the step on every outcome, and keeps one on which it fails.
    pub fn standing(&mut self, budget: &mut Budget) -> Standing {
        let (mut tightest, mut outcome): (Option<(Rat, f64)>, _) = (None, Vec::new());
        let holds = self.evaluate(budget, |model| {
            model.always(&mut |model| {
                let measured = match self.measure(model) {
                    Err(Stop::Undefined(..)) => None,
                    measured => Some(measured?).filter(|(gap, _)| gap.met),
                };
                let Some((gap, size)) = measured else {
                    let steps = model.outcome.iter().map(|(draw, member)| {
                        (draw.name, draw.step.iter().filter_map(Number::whole).collect(), *member)
                    });
                    outcome = steps.collect();
                    return Ok(false);
                };
                let relative =
                    if size > 0.0 && gap.relation != Relation::Equal { gap.slack.to_f64() / size } else { 2.0 };
                if tightest.as_ref().is_none_or(|(_, known)| relative < *known) {
                    tightest = Some((gap.slack, relative));
                }
                Ok(true)
            })
        });
        self.witness.outcome = outcome;
        match (holds, tightest) {
            (Ok(false), _) => Standing::Fails,
            (Ok(true), Some((slack, relative))) => Standing::Holds(slack, relative),
            _ => Standing::Unknown,
        }
    }

    /// The step's worst margin, and the size of the terms in it.
    fn measure(&self, model: &mut Model) -> Checked<(Gap, f64)> {
        let fact = self.problem.goal.fact;
        if let Some(relation) = self.problem.relation {
            let (mut slack, mut size) = (Number::ZERO, 0.0);
            for (part, added) in &self.problem.parts {
                let value = model.number(*part)?;
                size += estimate(model, &value)?.to_f64().abs();
                slack = if *added { slack + value } else { slack - value };
            }
            return Ok((Gap::new(model, &slack, relation)?, size));
        }
        let margins = model.margins(fact)?;
        let gaps =
            margins.iter().map(|(margin, relation)| Gap::new(model, margin, *relation)).collect::<Checked<Vec<_>>>()?;
        let size = gaps.iter().map(|gap| gap.slack.to_f64().abs()).sum();
        let worst = gaps.into_iter().min_by(|left, right| left.rank().cmp(&right.rank()));
        Ok((worst.unwrap_or(Gap { slack: Rat::ZERO, relation: Relation::Equal, met: true }), size))
    }

    /// The step's slack on the outcome where that is least.
    pub fn slack(&self, budget: &mut Budget) -> Option<Rat> {
        let step = Formula { variables: Vec::new(), conditions: Vec::new(), fact: self.problem.goal.fact };
        self.evaluate(budget, |model| gaps(model, &step, &Instance::new()))?.into_iter().map(|gap| gap.slack).min()
    }
}
