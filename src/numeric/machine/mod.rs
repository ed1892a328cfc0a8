//! One instance of a program. Everything is computed on demand, and the same whenever it is asked for.

mod compare;
mod elements;
mod evaluate;
mod expectation;
mod free;
mod landscape;
mod range;
mod root;
mod stride;
mod sweep;
mod track;

use std::rc::Rc;
use std::sync::Arc;

pub use compare::Gap;
pub use elements::Place;
pub use sweep::{DENSE_TUPLES, Flow, Indexes};

use super::Options;
use super::ball::{Ball, Fault, Outcome};
use super::dense::{self, Coordinates, Vector};
use super::genes::{Genes, mix};
use super::models::{Landscape, Regression, Weights};
use super::program::{Program, Slot};
use crate::term::Symbol;
use expectation::Frame;

/// How many recent values are kept.
const MEMO_SIZE: usize = 128;

#[derive(Clone, Debug)]
pub enum Value {
    Number(Ball),
    Vector(Vector),
}

impl Value {
    pub fn number(self) -> Outcome<Ball> {
        if let Value::Number(number) = self { Ok(number) } else { Err(Fault::Unresolved) }
    }

    pub fn vector(self) -> Outcome<Vector> {
        if let Value::Vector(vector) = self { Ok(vector) } else { Err(Fault::Unresolved) }
    }
}

/// What an instance is made from.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub samples: Option<&'a Arc<Regression>>,
    pub genes: Genes<'a>,
    /// Whether natural parameters may be large.
    pub is_long: bool,
    /// A natural parameter with a value of its own.
    pub pinned: Option<(Symbol, u64)>,
    /// If not 0, seeds a disturbance of every iterate far above its rounding error, and fresh samples.
    pub shake: u64,
}

pub struct Machine<'a> {
    pub recipe: Recipe<'a>,
    pub program: &'a Program,
    pub dimension: usize,
    pub weights: Vec<Weights>,
    /// Roughly the number of nodes evaluated so far. Evaluation stops once it passes `limit`.
    pub work: u64,
    pub limit: u64,
    /// The largest first, second and third index of any element so far.
    pub furthest: [i64; 3],
    /// More points for vector variables to be sampled around.
    pub landmarks: Vec<Vector>,
    /// If set, collects the points at which functions and operators are evaluated.
    pub visited: Option<Vec<Vector>>,
    slots: Vec<Value>,
    /// For each slot, the whole number in it, or else a word that identifies its value.
    keys: Vec<i64>,
    constants: Vec<Option<Value>>,
    memo: Vec<Option<(u64, Value)>>,
    /// What is not random, then the current path, then one frame for each expectation under way.
    frames: Vec<Frame>,
    /// The paths on which unconditional expectations are sampled.
    particles: Vec<Frame>,
    landscape: Option<Rc<Landscape>>,
    noises: Vec<Option<Rc<[Coordinates]>>>,
    /// How many elements are being computed, one for the other.
    depth: usize,
    identities: u64,
}

impl<'a> Machine<'a> {
    pub fn new(recipe: Recipe<'a>) -> Machine<'a> {
        let Recipe { program, options, samples, genes, .. } = recipe;
        let dimension = samples.map(|samples| samples.dimension()).or(options.dimension);
        // A search for a failing point is reliable only in few dimensions.
        let most = if program.sampled_assumptions().next().is_some() { 2 } else { usize::MAX };
        let dimension =
            dimension.unwrap_or_else(|| genes.of("dimension").pick(&[1, 1, 1, 1, 2, 2, 2, 3, 3, 5]).min(most));
        let fitted = program.fitted.and_then(|fitted| program.functions[fitted].population);
        let weights = program.populations.iter().enumerate().map(|(at, label)| {
            let genes = genes.of("population").of(label);
            match samples.filter(|_| fitted == Some(at)).map(|samples| samples.samples()).or(options.components) {
                Some(count) => Weights::uniform(count),
                None => Weights::draw(genes, genes.of("count").pick(&[1, 1, 2, 2, 2, 2, 2, 3, 3, 4])),
            }
        });
        let mut machine = Machine {
            recipe,
            program,
            dimension,
            weights: weights.collect(),
            work: 0,
            limit: u64::MAX,
            furthest: [0; 3],
            landmarks: Vec::new(),
            visited: None,
            slots: vec![Value::Number(Ball::ZERO); program.slots],
            keys: vec![0; program.slots],
            constants: vec![None; program.nodes.len()],
            memo: vec![None; MEMO_SIZE],
            frames: vec![Frame::seeded([0; 3], 0)],
            particles: Vec::new(),
            landscape: None,
            noises: vec![None; program.unknowns.len()],
            depth: 0,
            identities: 0,
        };
        machine.follow_path(0);
        machine
    }

    /// Switches to another outcome of all the draws. Paths 1 to 4 always draw one member, which tests extremes.
    pub fn follow_path(&mut self, path: u64) {
        self.frames.truncate(1);
        let seed = mix(self.recipe.genes.of("path").seed(), path);
        self.frames.push(if (1..=4).contains(&path) {
            Frame::constant(path as usize - 1, seed)
        } else {
            Frame::seeded([0; 3], seed)
        });
    }

    /// Allows this much more work.
    pub fn allow(&mut self, work: u64) {
        self.limit = self.work.saturating_add(work);
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work += work as u64;
        if self.work > self.limit { Err(Fault::Exhausted) } else { Ok(()) }
    }

    fn identity(&mut self) -> u64 {
        self.identities += 1;
        self.identities
    }

    pub fn point(&mut self, coordinates: &[f64], error: f64) -> Outcome<Vector> {
        Vector::new(coordinates.into(), error, self.identity())
    }

    fn origin(&mut self) -> Outcome<Vector> {
        self.point(&dense::zeros(self.dimension), 0.0)
    }

    #[inline]
    pub fn set_whole(&mut self, slot: Slot, value: i64) {
        self.keys[slot] = value;
        self.slots[slot] = Value::Number(Ball::exact(value as f64));
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        self.keys[slot] = match &value {
            Value::Number(number) => number.value.to_bits() as i64,
            Value::Vector(vector) => vector.identity as i64,
        };
        self.slots[slot] = value;
    }

    pub fn whole(&self, slot: Slot) -> i64 {
        self.keys[slot]
    }

    pub fn get(&self, slot: Slot) -> &Value {
        &self.slots[slot]
    }

    /// Runs `body`, which may change the slot, and then puts the slot back.
    #[inline]
    fn scoped<T>(&mut self, slot: Slot, body: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.keys[slot], std::mem::replace(&mut self.slots[slot], Value::Number(Ball::ZERO)));
        let result = body(self);
        (self.keys[slot], self.slots[slot]) = saved;
        result
    }
}
