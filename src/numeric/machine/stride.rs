//! A tight loop for crossing many steps of a recurrence that combines its last element, gradients and fixed
//! vectors. It does the same arithmetic in the same order as evaluating each step would, in two buffers.

use std::rc::Rc;

use super::elements::{Place, stored_error};
use super::{Machine, Value};
use crate::numeric::ball::{Ball, Fault, Outcome};
use crate::numeric::dense::{Total, Vector};
use crate::numeric::program::{Address, Callee, Code, Keep, Matcher, NodeId, Rule, Slot, Source, Subscript};

/// Fewer steps than this are not worth setting up for.
pub const LEAST_STEPS: i64 = 32;

/// One term of the update. A point of `None` is the last element.
struct Summand {
    factor: Ball,
    point: Option<Vector>,
    /// If the term is a gradient at the point: the function, and its member.
    gradient: Option<(usize, Member)>,
}

#[derive(Clone, Copy)]
enum Member {
    Fixed(usize),
    Drawn { stream: u64, population: usize },
}

/// The update of one sequence, while its outer indexes stay as they are.
struct Update {
    unknown: usize,
    /// The slot of each index; the last is the one that moves.
    slots: Vec<Slot>,
    summands: Vec<Summand>,
}

impl Update {
    /// Whether an address is that of the step that the update starts from.
    fn is_current(&self, address: &Address) -> bool {
        let is_slot = |(index, slot): (&Subscript, &Slot)| matches!(index, Subscript::Shifted(own, 0) if own == slot);
        address.member.is_none()
            && address.indexes.len() == self.slots.len()
            && address.indexes.iter().zip(&self.slots).all(is_slot)
    }
}

/// The slots of a rule for `x_{s,k+1}`, and its value.
fn successor(rule: &Rule) -> Option<(Vec<Slot>, NodeId)> {
    let slot = |(at, index): (usize, &Matcher)| match *index {
        Matcher::Bind { slot, stride: 1, offset } if offset == i64::from(at + 1 == rule.indexes.len()) => Some(slot),
        _ => None,
    };
    let Source::Value(node) = rule.source else { return None };
    let slots = rule.indexes.iter().enumerate().map(slot).collect::<Option<_>>()?;
    (rule.guards.is_empty() && rule.member.is_none()).then_some((slots, node))
}

impl Machine<'_> {
    /// The element `steps` steps after the one at `from`, if the sequence's rule has the right form.
    pub(super) fn stride(&mut self, unknown: usize, from: Place, steps: i64) -> Outcome<Option<Value>> {
        let is_start = |rule: &&Rule| matches!(rule.indexes.last(), Some(Matcher::Equal(Subscript::Fixed(0))));
        let rule = self.program.unknowns[unknown].rules.iter().find(|rule| !is_start(rule)).and_then(successor);
        let is_sum = |node: &NodeId| {
            self.program.nodes[*node].is_vector && matches!(self.program.nodes[*node].code, Code::Add(_))
        };
        let Some((slots, node)) = rule.filter(|(_, node)| is_sum(node) && self.recipe.shake == 0) else {
            return Ok(None);
        };
        let first = self.element(unknown, from)?.vector()?;
        let saved: Vec<_> = slots.iter().map(|slot| (*slot, self.keys[*slot])).collect();
        slots.iter().zip(from.step).for_each(|(slot, index)| self.set_whole(*slot, index));
        let mut update = Update { unknown, slots, summands: Vec::new() };
        let is_flat = self.flatten(node, Ball::ONE, &mut update).is_some();
        saved.into_iter().for_each(|(slot, index)| self.set_whole(slot, index));
        if is_flat {
            self.repeat(&update, first, from.step, steps).map(|last| Some(Value::Vector(last)))
        } else {
            Ok(None)
        }
    }

    fn moves(&self, node: NodeId, update: &Update) -> bool {
        update.slots.last().is_some_and(|slot| self.program.nodes[node].slots.contains(slot))
    }

    fn fixed_number(&mut self, node: NodeId, update: &Update) -> Option<Ball> {
        if self.moves(node, update) { None } else { self.number(node).ok().filter(|number| !number.is_sampled()) }
    }

    fn operand(&mut self, node: NodeId, update: &Update) -> Option<Option<Vector>> {
        match &self.program.nodes[node].code {
            Code::Element(unknown, address) if *unknown == update.unknown && update.is_current(address) => Some(None),
            _ if self.moves(node, update) => None,
            _ => self.vector(node).ok().map(Some),
        }
    }

    fn called(&self, callee: &Callee, update: &Update) -> Option<Member> {
        match callee.address.member {
            _ if !callee.address.indexes.is_empty() => None,
            None => Some(Member::Fixed(0)),
            Some(Subscript::Computed(node)) => match &self.program.nodes[node].code {
                Code::Draw { stream, population, address } if update.is_current(address) => {
                    Some(Member::Drawn { stream: *stream, population: *population })
                }
                _ => None,
            },
            Some(_) => None,
        }
    }

    fn flatten(&mut self, id: NodeId, mut factor: Ball, update: &mut Update) -> Option<()> {
        let node = &self.program.nodes[id];
        let (point, gradient) = match (&node.code, node.keep) {
            (Code::Add(terms), Keep::IfBuilt) => {
                return terms.iter().try_for_each(|term| self.flatten(*term, factor, update));
            }
            (Code::Neg(inner), Keep::IfBuilt) => return self.flatten(*inner, -factor, update),
            (Code::Mul(numbers, Some(vector)), Keep::IfBuilt) => {
                for number in numbers {
                    factor = factor * self.fixed_number(*number, update)?;
                }
                return self.flatten(*vector, factor, update);
            }
            (Code::Div(top, bottom), Keep::IfBuilt) => {
                factor = factor.over(self.fixed_number(*bottom, update)?).ok()?;
                return self.flatten(*top, factor, update);
            }
            (Code::Gradient(callee, point), Keep::IfBuilt) => {
                (*point, Some((callee.model, self.called(callee, update)?)))
            }
            (Code::Operator(..), Keep::IfBuilt) => return None,
            _ => (id, None),
        };
        let point = self.operand(point, update)?;
        update.summands.push(Summand { factor, point, gradient });
        Some(())
    }

    fn repeat(&mut self, update: &Update, first: Vector, mut step: [i64; 3], steps: i64) -> Outcome<Vector> {
        let landscape = self.landscape()?.clone();
        let cost = |summand: &Summand| 1 + summand.gradient.map_or(0, |(model, _)| landscape.functions[model].cost());
        self.spend(update.summands.iter().map(cost).sum::<usize>().saturating_mul(steps as usize))?;
        let mut last = Vector { coordinates: first.coordinates[..].into(), ..first };
        let mut spare: Rc<[f64]> = last.coordinates[..].into();
        for _ in 0..steps {
            let coordinates = Rc::get_mut(&mut spare).ok_or(Fault::Unresolved)?;
            coordinates.fill(0.0);
            let mut total = Total::new(coordinates);
            for Summand { factor, point, gradient } in &update.summands {
                let point = point.as_ref().unwrap_or(&last);
                let Some((model, member)) = *gradient else {
                    total.add(*factor, point);
                    continue;
                };
                let member = match member {
                    Member::Fixed(member) => member,
                    Member::Drawn { stream, population } => self.draw(stream, population, step)?,
                };
                landscape.functions[model].add_gradient(member, point, *factor, &mut total);
            }
            let (size, error) = (total.size, total.error);
            let next = Vector::new(spare, error, 0)?;
            let error = stored_error(next.error, size.max(next.norm));
            spare = std::mem::replace(&mut last, Vector { error, ..next }).coordinates;
            step[update.slots.len() - 1] += 1;
        }
        Ok(Vector { identity: self.identity(), ..last })
    }
}
