//! Draws and expectations. Outcomes are enumerated while there are few, and sampled beyond that.

use super::track::Track;
use super::{Machine, Value};
use crate::numeric::ball::{Ball, Fault, Open, Outcome};
use crate::numeric::genes::mix;
use crate::numeric::program::{Address, NodeId};

/// The most outcomes of several draws that are enumerated. A single draw always is.
const MAX_OUTCOMES: usize = 64;
const PARTICLES: u64 = 32;
/// Each path keeps its recent iterates, so beyond this dimension they would not fit in memory.
const MAX_SAMPLED_DIMENSION: usize = 10_000;
/// A shaken run confirms a violation, on this many fresh paths.
const CONFIRMING_PARTICLES: u64 = 128;
/// The error of a sampled mean, in standard errors. A violation must exceed twice that.
const STANDARD_ERRORS: f64 = 3.0;

/// One outcome of the draws from some step on, and the elements that depend on them.
pub struct Frame {
    pub from: [i64; 3],
    pub tracks: Vec<Track>,
    /// Identifies the outcome, together with all that came before it.
    world: u64,
    draws: Draws,
}

enum Draws {
    Seeded(u64),
    /// Always this member.
    Constant(usize),
    /// The draws that were needed so far, in that order.
    Listed {
        choices: Vec<Choice>,
        has_overflowed: bool,
    },
}

struct Choice {
    key: (u64, [i64; 3]),
    population: usize,
    member: usize,
}

impl Frame {
    pub fn seeded(from: [i64; 3], seed: u64) -> Frame {
        Frame { from, tracks: Vec::new(), world: seed, draws: Draws::Seeded(seed) }
    }

    pub fn constant(member: usize, world: u64) -> Frame {
        Frame { draws: Draws::Constant(member), ..Frame::seeded([0; 3], world) }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn world(&self) -> u64 {
        self.frames.last().map_or(0, |frame| frame.world)
    }

    /// The frame that decides what is drawn at a step, or what is known just before it.
    #[inline]
    pub(super) fn owner(&self, step: [i64; 3], is_drawn: bool) -> usize {
        let key = |[first, second, third]: [i64; 3]| (first, second, third);
        self.frames
            .iter()
            .rposition(|frame| key(step) > key(frame.from) || (is_drawn && step == frame.from))
            .unwrap_or(0)
    }

    #[inline]
    pub fn draw(&mut self, stream: u64, population: usize, step: [i64; 3]) -> Outcome<usize> {
        let (owner, weights) = (self.owner(step, true), &self.weights);
        match &mut self.frames[owner].draws {
            _ if weights[population].count == 1 => Ok(0),
            Draws::Seeded(seed) => {
                let position = (step[0] as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (step[2] as u64) << 40;
                Ok(weights[population].member(mix(mix(*seed ^ stream, position), step[1] as u64)))
            }
            Draws::Constant(member) => Ok(*member % weights[population].count),
            Draws::Listed { choices, has_overflowed } => {
                if let Some(choice) = choices.iter().find(|choice| choice.key == (stream, step)) {
                    return Ok(choice.member);
                }
                let outcomes: usize = choices.iter().map(|choice| weights[choice.population].count).product();
                *has_overflowed = outcomes > 1 && outcomes * weights[population].count > MAX_OUTCOMES;
                choices.push(Choice { key: (stream, step), population, member: 0 });
                if *has_overflowed { Err(Fault::TooManyOutcomes) } else { Ok(0) }
            }
        }
    }

    pub(super) fn expect(&mut self, body: NodeId, address: &Address) -> Outcome<Value> {
        let (from, node) = (self.place(address)?.step, &self.program.nodes[body]);
        if !node.is_random || self.weights.iter().all(|weights| weights.count == 1) {
            return self.value(body);
        }
        let draws = Draws::Listed { choices: Vec::new(), has_overflowed: false };
        self.frames.push(Frame { draws, ..Frame::seeded(from, 0) });
        let exact = if node.is_vector {
            let mean = self.build(|machine, total| {
                machine.enumerate(body, &mut |value, probability| {
                    value.vector().map(|vector| total.add(probability, &vector))
                })
            });
            mean.map(Value::Vector)
        } else {
            let mut mean = Ball::ZERO;
            let done = self.enumerate(body, &mut |value, probability| {
                value.number().map(|number| mean = mean + probability * number)
            });
            done.map(|()| Value::Number(mean))
        };
        match self.frames.pop().map(|frame| frame.draws) {
            Some(Draws::Listed { has_overflowed: true, .. })
                if node.is_vector || self.dimension > MAX_SAMPLED_DIMENSION =>
            {
                Err(Fault::Unresolved)
            }
            Some(Draws::Listed { has_overflowed: true, .. }) => self.sample(body, from).map(Value::Number),
            _ => exact,
        }
    }

    /// Evaluates `body` on every outcome of the top frame, counting through its choices like an odometer.
    fn enumerate(&mut self, body: NodeId, visit: &mut dyn FnMut(Value, Ball) -> Outcome<()>) -> Outcome<()> {
        let top = self.frames.len() - 1;
        loop {
            self.frames[top].world = mix(1, self.identity());
            self.frames[top].tracks.iter_mut().for_each(Track::clear);
            let value = self.value(body)?;
            let Draws::Listed { choices, .. } = &mut self.frames[top].draws else { return Err(Fault::Unresolved) };
            let probability = |choice: &Choice| self.weights[choice.population].probability(choice.member);
            visit(value, choices.iter().map(probability).fold(Ball::ONE, |product, factor| product * factor))?;
            while choices.pop_if(|choice| choice.member + 1 == self.weights[choice.population].count).is_some() {}
            match choices.last_mut() {
                Some(choice) => choice.member += 1,
                None => return Ok(()),
            }
        }
    }

    /// A Monte Carlo mean. Unconditional ones all use the same paths, which go on from where they stopped.
    fn sample(&mut self, body: NodeId, from: [i64; 3]) -> Outcome<Ball> {
        let count = if self.recipe.shake == 0 { PARTICLES } else { CONFIRMING_PARTICLES };
        let is_shared = from == [0; 3];
        let seed = mix(
            self.recipe.genes.of("particles").seed() ^ self.recipe.shake,
            if is_shared { 0 } else { self.world() ^ from[0] as u64 ^ (from[1] as u64) << 32 },
        );
        let mut particles = if is_shared { std::mem::take(&mut self.particles) } else { Vec::new() };
        if particles.is_empty() {
            particles = (0..count).map(|particle| Frame::seeded(from, mix(seed, particle))).collect();
        }
        let mut values = Vec::new();
        for particle in std::mem::take(&mut particles) {
            self.frames.push(particle);
            values.push(self.number(body));
            particles.extend(self.frames.pop());
        }
        if is_shared {
            self.particles = particles;
        }
        estimate(&values.into_iter().collect::<Outcome<Vec<_>>>()?)
    }
}

/// The mean of samples, which stays open on each side where they do not rule out a heavy tail.
fn estimate(values: &[Ball]) -> Outcome<Ball> {
    let count = values.len() as f64;
    let mean = values.iter().map(|value| value.value).sum::<f64>() / count;
    let variance = values.iter().map(|value| (value.value - mean) * (value.value - mean)).sum::<f64>() / (count - 1.0);
    let carried =
        values.iter().map(|value| if value.is_sampled() { value.error } else { 2048.0 * value.error }).sum::<f64>()
            / count;
    let open = match values
        .iter()
        .fold((true, true), |(above, below), one| (above && one.value >= -one.error, below && one.value <= one.error))
    {
        (true, false) => Open::ABOVE,
        (false, true) => Open::BELOW,
        _ => Open::BOTH,
    };
    let open = values.iter().fold(open, |open, value| open.or(value.open));
    Ball { value: mean, error: STANDARD_ERRORS * (variance / count).sqrt() + carried + 1e-9 * mean.abs(), open }
        .finite()
}
