//! The values of nodes. A vector is accumulated in one buffer, however long its formula.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{MEMO_SIZE, Machine, Value};
use crate::numeric::ball::{Ball, EPSILON, Fault, Outcome};
use crate::numeric::dense::{self, Total, Vector};
use crate::numeric::genes::mix;
use crate::numeric::program::{Callee, Code, Keep, Node, NodeId, Parts, Slot, Subscript};
use crate::term::Fold;

/// How many visited points are remembered.
const MAX_VISITED: usize = 256;

impl Machine<'_> {
    pub fn value(&mut self, id: NodeId) -> Outcome<Value> {
        if self.program.nodes[id].is_vector {
            self.vector(id).map(Value::Vector)
        } else {
            self.number(id).map(Value::Number)
        }
    }

    #[inline]
    pub fn number(&mut self, id: NodeId) -> Outcome<Ball> {
        match (&self.constants[id], &self.program.nodes[id]) {
            (Some(Value::Number(number)), _) | (_, Node { code: Code::Number(number), .. }) => Ok(*number),
            (_, node) if node.keep == Keep::Never => self.compute_number(node),
            (_, node) => self.kept(id, |machine| machine.compute_number(node).map(Value::Number))?.number(),
        }
    }

    #[inline]
    pub fn vector(&mut self, id: NodeId) -> Outcome<Vector> {
        match &self.program.nodes[id] {
            Node { code: Code::Element(unknown, address), keep: Keep::Never, .. } => {
                self.addressed(*unknown, address)?.vector()
            }
            node if node.keep == Keep::Never => self.compute_vector(id),
            _ => self.kept(id, |machine| machine.compute_vector(id).map(Value::Vector))?.vector(),
        }
    }

    fn kept(&mut self, id: NodeId, compute: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        let node = &self.program.nodes[id];
        if node.keep == Keep::Always {
            if self.constants[id].is_none() {
                self.constants[id] = Some(compute(self)?);
            }
            return self.constants[id].clone().ok_or(Fault::Unresolved);
        }
        let world = if node.is_random { self.world() } else { 0 };
        let key = node.slots.iter().fold(world ^ (id as u64) << 32, |key, slot| mix(key, self.keys[*slot] as u64));
        let key = if node.slots.is_empty() { mix(key, 0) } else { key };
        match &self.memo[key as usize % MEMO_SIZE] {
            Some((known, value)) if *known == key => Ok(value.clone()),
            _ => {
                let value = compute(self)?;
                self.memo[key as usize % MEMO_SIZE] = Some((key, value.clone()));
                Ok(value)
            }
        }
    }

    #[inline]
    pub(super) fn subscript(&mut self, subscript: Subscript) -> Outcome<i64> {
        let value = match subscript {
            Subscript::Shifted(slot, offset) => self.keys[slot] + offset,
            Subscript::Fixed(value) => value,
            Subscript::Computed(node) => self.number(node)?.whole()?,
        };
        if value < 0 { Err(Fault::Undefined) } else { Ok(value) }
    }

    /// The member that is called. A sequence of functions has the same one at every index.
    #[inline]
    pub(super) fn member(&mut self, callee: &Callee) -> Outcome<usize> {
        Ok(self.place(&callee.address)?.member as usize)
    }

    #[inline]
    fn argument(&mut self, id: NodeId) -> Outcome<Vector> {
        let point = self.vector(id)?;
        if let Some(visited) = &mut self.visited
            && visited.iter().all(|other| other.identity != point.identity)
        {
            if visited.len() == MAX_VISITED {
                visited.remove(MAX_VISITED / 2);
            }
            visited.push(point.clone());
        }
        Ok(point)
    }

    fn compute_number(&mut self, node: &Node) -> Outcome<Ball> {
        self.spend(1)?;
        match &node.code {
            Code::Variable(slot) => self.slots[*slot].clone().number(),
            Code::Element(unknown, address) => self.addressed(*unknown, address)?.number(),
            Code::Draw { stream, population, address } => {
                let step = self.place(address)?.step;
                Ok(Ball::exact(self.draw(*stream, *population, step)? as f64))
            }
            Code::Add(terms) => terms.iter().try_fold(Ball::ZERO, |sum, term| Ok(sum + self.number(*term)?))?.finite(),
            Code::Mul(factors, _) => self.product(Ball::ONE, factors),
            Code::Neg(inner) => Ok(-self.number(*inner)?),
            Code::Div(top, bottom) => self.number(*top)?.over(self.number(*bottom)?),
            Code::Pow(base, exponent) => self.number(*base)?.pow(self.number(*exponent)?),
            Code::Inner(left, right) => {
                let first = self.vector(*left)?;
                Ok(if left == right { first.dot(&first) } else { first.dot(&self.vector(*right)?) })
            }
            Code::Norm(inner) => Ok(self.vector(*inner)?.length()),
            Code::Sqrt(inner) => self.number(*inner)?.sqrt(),
            Code::Abs(inner) => Ok(self.number(*inner)?.abs()),
            Code::Exp(inner) => self.number(*inner)?.exp(),
            Code::Log(inner) => self.number(*inner)?.log(),
            Code::Floor(inner) => self.number(*inner)?.floor(),
            Code::Max(left, right) => Ok(self.number(*left)?.max(self.number(*right)?)),
            Code::Value(callee, point) => {
                let (member, point) = (self.member(callee)?, self.argument(*point)?);
                let functions = &self.landscape()?.functions[callee.model];
                let (cost, value) = (functions.cost(), functions.value(member, &point));
                self.spend(cost)?;
                value.finite()
            }
            Code::Let { slot, argument, body } => self.call(*slot, *argument, *body)?.number(),
            Code::Fold { kind, slot, lower, upper, body } => {
                let mut result: Option<Ball> = None;
                let combine = match kind {
                    Fold::Sum => std::ops::Add::add,
                    Fold::Product => std::ops::Mul::mul,
                    Fold::Min => Ball::min,
                    Fold::Max => Ball::max,
                };
                self.over_range(*slot, *lower, *upper, |machine| {
                    let term = machine.number(*body)?;
                    result = Some(result.map_or(term, |so_far| combine(so_far, term)));
                    Ok(())
                })?;
                let empty =
                    [(Fold::Sum, Ball::ZERO), (Fold::Product, Ball::ONE)].into_iter().find(|(other, _)| other == kind);
                result.or(empty.map(|(_, value)| value)).ok_or(Fault::Undefined)?.finite()
            }
            Code::Mean { population, slot, body } => {
                let mut mean = Ball::ZERO;
                self.over_members(*slot, *population, |machine, probability| {
                    mean = mean + probability * machine.number(*body)?;
                    Ok(())
                })?;
                mean.finite()
            }
            Code::Expect(body, address) => self.expect(*body, address)?.number(),
            _ => Err(Fault::Unresolved),
        }
    }

    #[inline]
    fn product(&mut self, first: Ball, factors: &[NodeId]) -> Outcome<Ball> {
        factors.iter().try_fold(first, |product, factor| Ok(product * self.number(*factor)?))?.finite()
    }

    fn call(&mut self, slot: Slot, argument: NodeId, body: NodeId) -> Outcome<Value> {
        let argument = self.vector(argument)?;
        self.scoped(slot, |machine| {
            machine.set(slot, Value::Vector(argument));
            machine.value(body)
        })
    }

    fn over_range(
        &mut self,
        slot: Slot,
        lower: NodeId,
        upper: NodeId,
        mut visit: impl FnMut(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut range = self.number(lower)?.whole()?..=self.number(upper)?.whole()?;
        // A sum that is sure to run out of work need not start.
        if (range.end() - range.start()).max(0) as u64 > self.limit.saturating_sub(self.work) {
            return Err(Fault::Exhausted);
        }
        self.scoped(slot, |machine| {
            range.try_for_each(|index| {
                machine.set_whole(slot, index);
                machine.spend(1).and_then(|()| visit(machine))
            })
        })
    }

    #[inline]
    fn over_members(
        &mut self,
        slot: Slot,
        population: usize,
        mut visit: impl FnMut(&mut Self, Ball) -> Outcome<()>,
    ) -> Outcome<()> {
        self.scoped(slot, |machine| {
            (0..machine.weights[population].count).try_for_each(|member| {
                machine.set_whole(slot, member as i64);
                visit(machine, machine.weights[population].probability(member))
            })
        })
    }

    /// A new vector that `fill` adds up.
    #[inline]
    pub(super) fn build(&mut self, fill: impl FnOnce(&mut Self, &mut Total) -> Outcome<()>) -> Outcome<Vector> {
        let mut coordinates: Rc<[f64]> = std::iter::repeat_n(0.0, self.dimension).collect();
        let mut total = Total::new(Rc::get_mut(&mut coordinates).ok_or(Fault::Unresolved)?);
        fill(self, &mut total)?;
        let (size, error) = (total.size, total.error);
        let vector = Vector::new(coordinates, error, self.identity())?;
        Ok(Vector { size: size.max(vector.norm), ..vector })
    }

    pub(super) fn compute_vector(&mut self, id: NodeId) -> Outcome<Vector> {
        match &self.program.nodes[id].code {
            Code::Zero => self.origin(),
            Code::Variable(slot) => self.slots[*slot].clone().vector(),
            Code::Element(unknown, address) => self.addressed(*unknown, address)?.vector(),
            Code::Let { slot, argument, body } => self.call(*slot, *argument, *body)?.vector(),
            Code::Expect(body, address) => self.expect(*body, address)?.vector(),
            Code::Prox { step, parts, point } => self.prox(*step, parts, *point),
            Code::Project(set, point) => {
                let point = self.vector(*point)?;
                self.project(*set, &point)
            }
            _ => self.build(|machine, total| machine.add_terms(id, Ball::ONE, total)),
        }
    }

    pub(super) fn project(&mut self, set: usize, point: &Vector) -> Outcome<Vector> {
        let set = &self.landscape()?.sets[set].0;
        let (projected, size) = (set.project(&point.coordinates), set.size());
        let rounding = if size > 0.0 { dense::rounding(self.dimension) * (size + point.norm) } else { 0.0 };
        let projected = self.point(&projected, point.error + rounding)?;
        Ok(Vector { size: projected.norm.max(size + point.size), ..projected })
    }

    fn prox(&mut self, step: NodeId, parts: &Parts, point: NodeId) -> Outcome<Vector> {
        let (step, point) = (self.number(step)?, self.vector(point)?);
        if step.sign().ok_or(Fault::Unresolved)? != Ordering::Greater {
            return Err(Fault::Undefined);
        }
        let mut objective = self.objective(parts, step)?;
        objective.add_square(Ball::ONE);
        objective.add_linear(-Ball::ONE, &Vector { error: 0.0, ..point.clone() });
        let (least, error) = objective.minimize(None, &mut |work| self.spend(work))?;
        let least = self.point(&least, error + point.error)?;
        Ok(Vector { size: least.norm.max(point.size + error / (16.0 * EPSILON)), ..least })
    }

    /// Adds `factor` times a vector to `total`.
    #[inline]
    fn add(&mut self, id: NodeId, factor: Ball, total: &mut Total) -> Outcome<()> {
        let node = &self.program.nodes[id];
        if node.keep == Keep::IfBuilt && !matches!(node.code, Code::Project(..)) {
            return self.add_terms(id, factor, total);
        }
        total.add(factor, &self.vector(id)?);
        Ok(())
    }

    fn add_terms(&mut self, id: NodeId, factor: Ball, total: &mut Total) -> Outcome<()> {
        self.spend(1)?;
        let certain = |factor: Ball| if factor.is_sampled() { Err(Fault::Unresolved) } else { Ok(factor) };
        match &self.program.nodes[id].code {
            Code::Add(terms) => terms.iter().try_for_each(|term| self.add(*term, factor, total)),
            Code::Neg(inner) => self.add(*inner, -factor, total),
            Code::Mul(factors, Some(vector)) => {
                let factor = certain(self.product(factor, factors)?)?;
                self.add(*vector, factor, total)
            }
            Code::Div(top, bottom) => {
                let factor = certain(factor.over(self.number(*bottom)?)?)?;
                self.add(*top, factor, total)
            }
            Code::Gradient(callee, point) => {
                let (member, point) = (self.member(callee)?, self.argument(*point)?);
                let functions = &self.landscape()?.functions[callee.model];
                functions.add_gradient(member, &point, factor, total);
                let cost = functions.cost();
                self.spend(cost)
            }
            Code::Operator(callee, point) => {
                let (member, point) = (self.member(callee)?, self.argument(*point)?);
                self.landscape()?.operators[callee.model][member].add_to(&point, factor, total);
                self.spend(2)
            }
            Code::Fold { slot, lower, upper, body, .. } => {
                self.over_range(*slot, *lower, *upper, |machine| machine.add(*body, factor, total))
            }
            Code::Mean { population, slot, body } => self.over_members(*slot, *population, |machine, probability| {
                machine.add(*body, factor * probability, total)
            }),
            _ => Err(Fault::Unresolved),
        }
    }
}
