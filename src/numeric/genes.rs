//! The random choices that make up an instance. Each is a pure function of the instance's name and of
//! the choice's own label, so instances can be replayed, and a mutation changes a few choices only.

use super::InstanceId;
use super::dense::{self, Coordinates};

/// Hashes two words into one, with the finalizer of SplitMix64.
#[inline]
pub fn mix(key: u64, word: u64) -> u64 {
    let state = (key.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

/// A hash as a number in [0, 1).
#[inline]
pub fn unit_of(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

pub struct Genome {
    base: u64,
    mutations: Vec<u64>,
    /// Whether numbers are small powers of two, on which arithmetic is exact and edges are met exactly.
    round: bool,
}

impl Genome {
    pub fn new(seed: u64, id: &InstanceId) -> Genome {
        let base = mix(mix(0, seed), id.number.into());
        let mutations = id.mutations.iter().map(|mutation| mix(base, (*mutation).into())).collect();
        Genome { base, mutations, round: id.number.is_multiple_of(3) }
    }

    pub fn genes(&self) -> Genes<'_> {
        Genes { genome: self, key: 0 }
    }
}

/// A labelled choice, and the root of more.
#[derive(Clone, Copy)]
pub struct Genes<'a> {
    genome: &'a Genome,
    key: u64,
}

impl Genes<'_> {
    #[inline]
    pub fn of(self, label: &str) -> Self {
        self.at(label.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into())))
    }

    #[inline]
    pub fn at(self, position: u64) -> Self {
        Genes { key: mix(self.key, position), ..self }
    }

    /// A number in [0, 1).
    pub fn unit(self) -> f64 {
        self.genome.mutations.iter().fold(unit_of(mix(self.genome.base, self.key)), |unit, mutation| {
            let hash = mix(*mutation, self.key);
            // A mutation draws a few choices again, or nudges many.
            let (share, stride) = [(8, 0.0), (24, 0.0), (64, 0.3), (128, 0.06)][(mutation % 4) as usize];
            match hash % 256 < share {
                false => unit,
                true if stride == 0.0 => unit_of(hash),
                true => (unit + stride * (unit_of(hash) - 0.5)).clamp(0.0, 1.0 - f64::EPSILON),
            }
        })
    }

    pub fn seed(self) -> u64 {
        self.unit().to_bits()
    }

    pub fn chance(self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn pick<T: Copy>(self, choices: &[T]) -> T {
        choices[(self.unit() * choices.len() as f64) as usize]
    }

    pub fn sign(self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    /// A positive number, most often near 1.
    pub fn magnitude(self) -> f64 {
        if self.genome.round {
            return self.pick(&[0.125, 0.25, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 4.0, 16.0]);
        }
        let centered = 2.0 * self.unit() - 1.0;
        libm::exp(centered * (1.5 + 2.5 * centered * centered))
    }

    /// A number strictly between 0 and 1, often near either.
    pub fn inside(self) -> f64 {
        if self.genome.round {
            return self.pick(&[0.0625, 0.125, 0.25, 0.25, 0.5, 0.5, 0.5, 0.75, 0.875]);
        }
        let unit = self.unit();
        0.002 + 0.996 * unit * unit * (3.0 - 2.0 * unit)
    }

    /// A number from 0 to 1, each end included a quarter of the time.
    pub fn fraction(self) -> f64 {
        self.of("end").pick(&[Some(0.0), None, None, Some(1.0)]).unwrap_or_else(|| self.inside())
    }

    pub fn between(self, low: f64, high: f64) -> f64 {
        let fraction = self.fraction();
        if fraction == 1.0 { high } else { low + fraction * (high - low) }
    }

    /// A vector of length 1, up to rounding; often along an axis.
    pub fn direction(self, dimension: usize) -> Coordinates {
        let mut vector = dense::zeros(dimension);
        if dimension > 1 && !self.of("axis").chance(0.25) {
            (0..).zip(&mut vector).for_each(|(at, value)| *value = self.at(at).unit() - 0.5);
        }
        match dense::norm(&vector) {
            0.0 => vector[(self.of("which").unit() * dimension as f64) as usize] = self.of("sign").sign(),
            length => vector.iter_mut().for_each(|value| *value /= length),
        }
        vector
    }

    pub fn vector(self, dimension: usize) -> Coordinates {
        dense::scaled(self.of("length").magnitude(), &self.direction(dimension))
    }
}
