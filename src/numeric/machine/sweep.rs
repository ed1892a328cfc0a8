//! Going through values of a formula's variables: small indexes first, and vectors near the points that matter.

use smallvec::SmallVec;

use super::{Machine, Value};
use crate::numeric::ball::{Ball, Fault, Outcome};
use crate::numeric::dense::{self, Vector};
use crate::numeric::genes::Genes;
use crate::numeric::program::{Quantifier, Slot};

/// With several indexes, no sweep visits every tuple beyond this.
pub const DENSE_TUPLES: i64 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Stop,
}

/// The values that an index takes: all up to `dense`, then ever fewer up to `last`.
#[derive(Clone, Copy, Debug)]
pub struct Indexes {
    pub dense: i64,
    pub last: i64,
}

type Visit<'v, 'a> = dyn FnMut(&mut Machine<'a>) -> Outcome<Flow> + 'v;

impl Indexes {
    pub fn sparse(last: i64) -> Indexes {
        Indexes { dense: 4, last }
    }

    pub fn values(self) -> impl Iterator<Item = i64> {
        let next = move |index: &i64| {
            let stride = if *index < self.dense { 1 } else { (index / (self.dense / 4).max(1)).max(1) };
            (*index < self.last).then(|| (index + stride).min(self.last))
        };
        std::iter::successors(Some(0), next)
    }
}

impl<'a> Machine<'a> {
    /// Visits values of all the variables, with `probes` samples of the continuous ones at each.
    pub fn sweep(
        &mut self,
        over: &Quantifier,
        indexes: Indexes,
        probes: u64,
        visit: &mut Visit<'_, 'a>,
    ) -> Outcome<Flow> {
        if over.indexes.is_empty() && over.draws.is_empty() && !over.is_continuous() {
            return visit(self);
        }
        let slots = over.indexes.iter().chain(&over.reals).map(|(_, slot)| *slot);
        let slots = slots.chain(over.draws.iter().map(|(slot, _)| *slot)).chain(over.vectors.iter().copied());
        let saved: SmallVec<_, 4> = slots.map(|slot| (slot, self.keys[slot], self.slots[slot].clone())).collect();
        let mut round = 0;
        let flow = self.sweep_indexes(over, indexes, &mut |machine| {
            machine.sweep_draws(&over.draws, &mut |machine| {
                round += 1;
                machine.sweep_points(over, round, probes, visit)
            })
        });
        for (slot, key, value) in saved {
            (self.keys[slot], self.slots[slot]) = (key, value);
        }
        flow
    }

    /// Goes through tuples in shells, each with a larger greatest index than the one before.
    fn sweep_indexes(&mut self, over: &Quantifier, indexes: Indexes, visit: &mut Visit<'_, 'a>) -> Outcome<Flow> {
        let count = over.indexes.len() as u32;
        if count == 0 {
            return visit(self);
        }
        let indexes = if count > 1 { Indexes { dense: indexes.dense.min(DENSE_TUPLES), ..indexes } } else { indexes };
        let mut values: SmallVec<i64, 32> = SmallVec::new();
        for newest in indexes.values() {
            if count == 1 {
                values.clear();
            }
            values.push(newest);
            for tuple in 0..values.len().saturating_pow(count) {
                let digit =
                    |position: u32| values[tuple / values.len().saturating_pow(count - 1 - position) % values.len()];
                self.spend(1)?;
                if (0..count).any(|position| digit(position) == newest) {
                    (0..).zip(&over.indexes).for_each(|(position, (_, slot))| self.set_whole(*slot, digit(position)));
                    if visit(self)? == Flow::Stop {
                        return Ok(Flow::Stop);
                    }
                }
            }
        }
        Ok(Flow::Continue)
    }

    fn sweep_draws(&mut self, draws: &[(Slot, usize)], visit: &mut Visit<'_, 'a>) -> Outcome<Flow> {
        let [(slot, population), rest @ ..] = draws else { return visit(self) };
        for member in 0..self.weights[*population].count {
            self.set_whole(*slot, member as i64);
            if self.sweep_draws(rest, visit)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    fn sweep_points(&mut self, over: &Quantifier, round: u64, probes: u64, visit: &mut Visit<'_, 'a>) -> Outcome<Flow> {
        if !over.is_continuous() {
            return visit(self);
        }
        let mut landmarks = vec![self.point(&self.center(0), 0.0)?];
        for node in &over.landmarks {
            match self.vector(*node) {
                Ok(landmark) => landmarks.push(landmark),
                Err(Fault::Undefined | Fault::Unresolved) => {}
                Err(fault) => return Err(fault),
            }
        }
        landmarks.extend(self.landmarks.iter().cloned());
        for probe in 0..probes {
            // Half of the probes are the landmarks themselves, as long as these last.
            let exact = Some((probe / 2) as usize).filter(|at| probe % 2 == 1 && *at < landmarks.len());
            let exact = exact.map(|at| (at + round as usize - 1) % landmarks.len());
            self.probe(over, self.recipe.genes.of("probe").at(round).at(probe), &landmarks, exact)?;
            if visit(self)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    fn probe(&mut self, over: &Quantifier, genes: Genes, landmarks: &[Vector], exact: Option<usize>) -> Outcome<()> {
        self.spend(6)?;
        for (at, (_, slot)) in (0..).zip(&over.reals) {
            let genes = genes.of("real").at(at);
            let value = if genes.of("unit").chance(0.5) {
                genes.fraction()
            } else {
                genes.of("sign").sign() * genes.magnitude()
            };
            self.set(*slot, Value::Number(Ball::exact(value)));
        }
        let mut previous = None;
        for (at, slot) in (0..).zip(&over.vectors) {
            let genes = genes.at(at);
            let near = &landmarks[(genes.of("near").unit() * landmarks.len() as f64) as usize];
            let base = previous.as_ref().filter(|_| genes.of("chained").chance(0.4)).unwrap_or(near);
            let point = match exact.filter(|_| at == 0) {
                Some(landmark) => landmarks[landmark].clone(),
                None => {
                    let radius =
                        genes.of("radius").pick(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0 / 32.0, 1.0 / 1024.0, 32.0, 1024.0]);
                    self.point(&dense::moved(&base.coordinates, radius, &genes.vector(self.dimension)), 0.0)?
                }
            };
            self.set(*slot, Value::Vector(point.clone()));
            previous = Some(point);
        }
        Ok(())
    }
}
