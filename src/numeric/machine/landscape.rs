//! The functions, operators and sets of an instance: what is asked of them, and whether they deliver.

use std::rc::Rc;

use super::Machine;
use super::elements::MAX_DEPTH;
use super::sweep::{Flow, Indexes};
use crate::numeric::ball::{Ball, Fault, Outcome};
use crate::numeric::dense::{self, Coordinates};
use crate::numeric::models::{
    self, Blueprint, FunctionPlan, Landscape, Limits, Objective, OperatorLimits, OperatorPlan,
};
use crate::numeric::plan::Reach;
use crate::numeric::program::{Callee, Goal, Model, NodeId, Parts, Piece, Requirement};
use crate::term::Class;

impl Machine<'_> {
    pub(super) fn center(&self, center: usize) -> Coordinates {
        let genes = self.recipe.genes.of("center").of(&self.program.centers[center]);
        let is_origin = self.recipe.samples.is_some() || genes.of("origin").chance(0.6);
        if is_origin { dense::zeros(self.dimension) } else { genes.vector(self.dimension) }
    }

    #[inline]
    pub fn landscape(&mut self) -> Outcome<&Rc<Landscape>> {
        if self.landscape.is_none() {
            self.depth += 1;
            let landscape = if self.depth > MAX_DEPTH { Err(Fault::Invalid) } else { self.draw_landscape() };
            self.depth -= 1;
            self.landscape = Some(Rc::new(landscape?));
        }
        self.landscape.as_ref().ok_or(Fault::Invalid)
    }

    fn constant(&mut self, constant: Option<NodeId>) -> Outcome<f64> {
        constant.map_or(Ok(0.0), |constant| Ok(self.number(constant)?.value))
    }

    /// The classes of each member that come from requirements with this reach.
    fn classes(&mut self, model: &Model, member: usize, reach: Reach) -> Outcome<Vec<(Class, f64)>> {
        let mut classes = Vec::new();
        let is_wished = |at: usize| self.recipe.genes.of("wish").of(&model.label).at(at as u64).chance(0.7);
        let applies = |(at, own): &(usize, &Requirement)| {
            own.reach == reach || (own.reach == Reach::Wish && reach == Reach::Mean && is_wished(*at))
        };
        for (_, requirement) in model.requirements.iter().enumerate().filter(applies).collect::<Vec<_>>() {
            let saved: Vec<_> = requirement.slots.iter().map(|slot| (*slot, self.keys[*slot])).collect();
            requirement.slots.iter().for_each(|slot| self.set_whole(*slot, member as i64));
            let constant = self.constant(requirement.constant);
            saved.into_iter().for_each(|(slot, value)| self.set_whole(slot, value));
            classes.push((requirement.class, constant?));
        }
        Ok(classes)
    }

    fn members<T: Copy>(
        &mut self,
        model: &Model,
        reach: Reach,
        none: T,
        and: fn(T, Class, f64) -> T,
    ) -> Outcome<Vec<T>> {
        let count =
            model.population.filter(|_| reach == Reach::Members).map_or(1, |population| self.weights[population].count);
        let fold = |classes: Vec<(Class, f64)>| {
            classes.into_iter().fold(none, |limits, (class, constant)| and(limits, class, constant))
        };
        (0..count).map(|member| self.classes(model, member, reach).map(fold)).collect()
    }

    #[cold]
    fn draw_landscape(&mut self) -> Outcome<Landscape> {
        let (program, weights) = (self.program, self.weights.clone());
        let centers: Vec<_> = (0..program.centers.len()).map(|center| self.center(center)).collect();
        let mut blueprint = Blueprint {
            centers: &centers,
            functions: Vec::new(),
            operators: Vec::new(),
            sets: program.sets.iter().map(|set| (set.label.as_str(), set.center, set.is_restricted)).collect(),
            goals: program.goals.iter().map(|goal| self.goal(goal)).collect::<Outcome<_>>()?,
            family: self.recipe.options.family,
            is_floored: program.sampled_assumptions().next().is_some(),
            samples: self.recipe.samples.cloned().zip(program.fitted),
        };
        for model in &program.functions {
            let (name, center, weights) = (model.label.as_str(), model.center, model.population.map(|at| &weights[at]));
            let members = self.members(model, Reach::Members, Limits::NONE, Limits::and)?;
            let mean = self.members(model, Reach::Mean, Limits::NONE, Limits::and)?[0];
            blueprint.functions.push(FunctionPlan { name, center, weights, members, mean, agree: model.is_restricted });
        }
        for model in &program.operators {
            let (name, center, weights) = (model.label.as_str(), model.center, model.population.map(|at| &weights[at]));
            let members = self.members(model, Reach::Members, OperatorLimits::NONE, OperatorLimits::and)?;
            blueprint.operators.push(OperatorPlan { name, center, weights, members, anchor: model.anchor });
        }
        blueprint.build(self.recipe.genes).ok_or(Fault::Invalid)
    }

    fn goal(&mut self, goal: &Goal) -> Outcome<models::Goal> {
        let mut terms: Vec<(f64, usize)> = Vec::new();
        for (weight, piece) in &goal.parts {
            let (Piece::Mean { model, .. } | Piece::Member(Callee { model, .. })) = piece else { continue };
            let weight = self.number(*weight)?.value;
            match terms.iter_mut().find(|term| term.1 == *model) {
                Some(term) => term.0 += weight,
                None => terms.push((weight, *model)),
            }
        }
        Ok(models::Goal { terms, set: goal.set, is_minimum: goal.is_minimum })
    }

    /// `scale` times the sum of the parts.
    pub(super) fn objective(&mut self, parts: &Parts, scale: Ball) -> Outcome<Objective> {
        let mut objective = Objective::new(self.dimension);
        for (weight, piece) in parts {
            self.spend(4)?;
            let weight = scale * self.number(*weight)?;
            match piece {
                Piece::Member(callee) => {
                    let member = self.member(callee)?;
                    objective.add_member(weight, self.landscape()?.functions[callee.model].clone(), member);
                }
                Piece::Mean { model, population } => {
                    let functions = self.landscape()?.functions[*model].clone();
                    objective.add_mean(weight, functions, &self.weights[*population]);
                }
                Piece::Square => objective.add_square(weight),
                Piece::Linear(vector) => objective.add_linear(weight, &self.vector(*vector)?),
                Piece::Norm => objective.add_norm(weight),
            }
        }
        Ok(objective)
    }

    /// Checks, from the bounds that the models carry, every class and every planted minimizer.
    pub fn certify(&mut self) -> Outcome<()> {
        let (program, landscape) = (self.program, self.landscape()?.clone());
        let require = |holds: bool| if holds { Ok(Flow::Continue) } else { Err(Fault::Invalid) };
        for certified in &program.certified {
            self.sweep(&certified.over, Indexes::sparse(8), 4, &mut |machine| {
                let wanted = Limits::NONE.and(certified.class, machine.constant(certified.constant)?);
                require(machine.objective(&certified.parts, Ball::ONE)?.meets(wanted))
            })?;
        }
        for goal in program.goals.iter().filter(|goal| goal.is_minimum) {
            let normal = goal.set.map_or_else(|| dense::zeros(self.dimension), |set| landscape.sets[set].1.clone());
            self.sweep(&goal.over, Indexes::sparse(0), 1, &mut |machine| {
                require(machine.objective(&goal.parts, Ball::ONE)?.is_least_at_center(&normal))
            })?;
        }
        Ok(())
    }
}
