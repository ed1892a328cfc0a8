//! Seeded random choices that start with the plainest values.

use super::forms::{self, Form, Kind};
use crate::algebra::Rat;
use crate::search::solver::simplest_between;

pub struct Dice {
    rng: fastrand::Rng,
    /// In percent, how often a choice departs from its plainest value.
    pub daring: u32,
    /// Whether candidates are proving costly, so that most should have nothing random.
    pub is_frugal: bool,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice { rng: fastrand::Rng::with_seed(seed), daring: 0, is_frugal: false }
    }

    /// Drawn as a `u32`, so that it does not depend on the size of a word.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count.max(1) as u32) as usize
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// True for `percent` of the choices that depart.
    pub fn dares(&mut self, percent: u32) -> bool {
        self.chance(self.daring * percent / 100)
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn ratio(&mut self, options: &[(i64, i64)]) -> Rat {
        let (top, bottom) = self.pick(options);
        Rat::new(top, bottom)
    }

    pub fn size(&mut self) -> Rat {
        if self.daring > 50 && self.dares(25) {
            self.ratio(&[
                (1, 10),
                (10, 1),
                (1, 100),
                (100, 1),
                (3, 4),
                (3, 2),
                (1, 3),
                (9, 10),
                (5, 1),
                (1, 16),
                (16, 1),
                (9, 1),
            ])
        } else if self.dares(100) {
            self.ratio(&[(1, 1), (2, 1), (1, 2), (2, 1), (1, 2), (4, 1), (1, 4), (3, 1)])
        } else {
            Rat::ONE
        }
    }

    pub fn nonzero(&mut self) -> Rat {
        let size = self.size();
        if self.chance(40) { -size } else { size }
    }

    /// Zero in `percent` of cases.
    pub fn number(&mut self, percent: u32) -> Rat {
        if self.chance(percent) { Rat::ZERO } else { self.nonzero() }
    }

    pub fn vector(&mut self, dimension: usize, zero_percent: u32) -> Vec<Rat> {
        let axis = self.chance(50).then(|| self.below(dimension));
        let length = self.number(zero_percent);
        let coordinate = |at| match axis {
            Some(axis) if axis != at => Rat::ZERO,
            None if at > 0 && !length.is_zero() => self.number(20),
            _ => length.clone(),
        };
        (0..dimension).map(coordinate).collect()
    }

    pub fn count(&mut self) -> i64 {
        if self.daring > 80 && self.chance(12) {
            self.pick(&[4, 5, 6, 8, 10, 16])
        } else if self.dares(60) {
            self.pick(&[2, 2, 3, 4])
        } else {
            self.pick(&[0, 1])
        }
    }

    fn curvature(&mut self) -> Rat {
        if self.dares(40) {
            self.ratio(&[(1, 2), (1, 2), (1, 4), (3, 4), (2, 1), (-1, 2), (1, 10), (9, 10), (4, 1), (3, 5)])
        } else {
            self.ratio(&[(1, 1), (1, 1), (1, 1), (0, 1), (0, 1), (-1, 1)])
        }
    }

    pub fn form(&mut self) -> Form {
        let kind = if self.dares(55) {
            self.pick(&[Kind::Halves, Kind::Huber, Kind::Huber, Kind::Free])
        } else {
            Kind::Quadratic
        };
        let mut numbers = [(); forms::NUMBERS].map(|()| self.curvature());
        if kind != Kind::Quadratic && self.chance(60) {
            // A Huber function or one-sided square, a flat bottom, or two wells.
            let (inner, other) = self.pick(&[(1, 0), (1, 0), (1, 0), (0, 1), (-1, 1)]);
            (numbers[forms::INNER], numbers[forms::OTHER]) = (inner.into(), other.into());
        }
        numbers[forms::TILT] =
            self.number(if numbers[forms::INNER].is_positive() || kind != Kind::Quadratic { 70 } else { 45 });
        numbers[forms::CENTER] = if self.dares(20) { self.nonzero() } else { Rat::ZERO };
        numbers[forms::JUMP] = if self.chance(55) { self.size() } else { Rat::ZERO };
        numbers[forms::WIDTH] = self.size();
        Form { kind, numbers }
    }

    /// A value near the given one, or a fresh one.
    pub fn nudge(&mut self, value: &Rat) -> Rat {
        match self.below(10) {
            _ if value.is_zero() => self.nonzero(),
            0 => Rat::ZERO,
            1 => -value,
            2 => self.nonzero(),
            3..=5 => value * self.ratio(&[(2, 1), (1, 2), (4, 1), (1, 4)]),
            _ => {
                let near = value * self.ratio(&[(3, 2), (2, 3), (5, 4), (4, 5), (11, 10), (9, 10), (41, 40), (39, 40)]);
                let play = (&near - value).abs() / Rat::from(3);
                simplest_between(&(&near - &play), &(&near + &play))
            }
        }
    }
}
