//! Sparse exact vectors, and Gaussian elimination on them.

use std::collections::BTreeMap;

use crate::algebra::Rat;
use crate::search::holes::limits;
use crate::search::solver::{Real, Wide};
use crate::term::Map;

/// Nonzero coefficients, in the order of their keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse<K>(Vec<(K, Rat)>);

impl<K> Default for Sparse<K> {
    fn default() -> Self {
        Sparse(Vec::new())
    }
}

impl<K: Ord + Copy> FromIterator<(K, Rat)> for Sparse<K> {
    /// Sums the coefficients of equal keys.
    fn from_iter<I: IntoIterator<Item = (K, Rat)>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                kept.1 = &kept.1 + &later.1;
            }
            later.0 == kept.0
        });
        terms.retain(|term| !term.1.is_zero());
        // Products of dense vectors cancel down to a small part of their terms.
        terms.shrink_to(2 * terms.len() + 16);
        Sparse(terms)
    }
}

impl<K: Ord + Copy> Sparse<K> {
    pub fn unit(key: K) -> Self {
        Sparse(vec![(key, Rat::ONE)])
    }

    pub fn terms(&self) -> &[(K, Rat)] {
        &self.0
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> {
        self.0.iter().map(|term| term.0)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: K) -> Option<&Rat> {
        self.0.binary_search_by_key(&key, |term| term.0).ok().map(|at| &self.0[at].1)
    }

    /// The terms, each times `factor`.
    pub fn times(&self, factor: Rat) -> impl Iterator<Item = (K, Rat)> {
        self.0.iter().map(move |(key, value)| (*key, value * &factor))
    }

    pub fn plus(&self, factor: Rat, other: &Self) -> Self {
        self.0.iter().cloned().chain(other.times(factor)).collect()
    }
}

impl Sparse<usize> {
    pub fn at(&self, values: &[Rat]) -> Rat {
        let terms = self.0.iter().filter(|(key, _)| !values[*key].is_zero());
        terms.fold(Rat::ZERO, |sum, (key, value)| sum + value * &values[*key])
    }
}

/// Homogeneous linear equations in triangular form: each is solved for a pivot that no later one mentions.
#[derive(Clone, Default)]
pub struct Echelon {
    rows: Vec<Solved>,
    by_pivot: Map<usize, usize>,
}

/// `equation = scale · (pivot + rest) + Σ factor · (pivot + rest of an earlier row)`.
#[derive(Clone)]
struct Solved {
    pivot: usize,
    rest: Sparse<usize>,
    scale: Rat,
    earlier: Vec<(usize, Rat)>,
}

/// What became of an equation.
#[derive(PartialEq, Debug)]
pub enum Insertion {
    Added,
    Redundant,
    /// It is not redundant, and none of its unknowns may be a pivot.
    Refused,
}

impl Echelon {
    pub fn is_pivot(&self, unknown: usize) -> bool {
        self.by_pivot.contains_key(&unknown)
    }

    pub fn rank(&self) -> usize {
        self.rows.len()
    }

    /// The row with every pivot eliminated.
    pub fn reduce(&self, row: &Sparse<usize>) -> Sparse<usize> {
        self.eliminate(row).0
    }

    fn eliminate(&self, row: &Sparse<usize>) -> (Sparse<usize>, Vec<(usize, Rat)>) {
        let (mut free, mut used) = (Vec::with_capacity(row.0.len()), Vec::new());
        let mut pending: BTreeMap<usize, Rat> = BTreeMap::new();
        let mut add = |pending: &mut BTreeMap<usize, Rat>, (key, value): (usize, Rat)| match self.by_pivot.get(&key) {
            Some(&at) => drop(pending.entry(at).and_modify(|sum| *sum = &*sum + &value).or_insert(value)),
            None => free.push((key, value)),
        };
        row.0.iter().cloned().for_each(|term| add(&mut pending, term));
        while let Some((at, factor)) = pending.pop_first() {
            if !factor.is_zero() {
                let rest = &self.rows[at].rest;
                limits::spend_on_terms(rest.0.len());
                rest.times(-&factor).for_each(|term| add(&mut pending, term));
                used.push((at, factor));
            }
        }
        (free.into_iter().collect(), used)
    }

    /// Adds `row = 0`, solved for the unknown that `choose` picks from the reduced row.
    pub fn insert(&mut self, row: &Sparse<usize>, choose: impl Fn(&Sparse<usize>) -> Option<usize>) -> Insertion {
        let (reduced, earlier) = self.eliminate(row);
        if reduced.is_zero() {
            return Insertion::Redundant;
        }
        let Some((pivot, scale)) = choose(&reduced).and_then(|pivot| Some((pivot, reduced.get(pivot)?.clone()))) else {
            return Insertion::Refused;
        };
        let rest = Sparse(reduced.times(scale.recip()).filter(|term| term.0 != pivot).collect());
        self.by_pivot.insert(pivot, self.rows.len());
        self.rows.push(Solved { pivot, rest, scale, earlier });
        Insertion::Added
    }

    /// Sets the pivots so that the equations hold.
    pub fn complete(&self, values: &mut [Rat]) {
        for row in self.rows.iter().rev() {
            values[row.pivot] = -row.rest.at(values);
        }
    }

    /// [`Echelon::complete`] in floats.
    pub fn complete_roughly(&self, values: &mut [Wide]) {
        for row in self.rows.iter().rev() {
            values[row.pivot] =
                row.rest.0.iter().fold(Wide::ZERO, |sum, (key, by)| sum - values[*key] * Wide::near(by));
        }
    }

    /// The weights, one for each added equation, with which their sum agrees with `target` on the pivots.
    pub fn weights(&self, mut target: Vec<Wide>) -> Vec<Wide> {
        let mut weights = Vec::with_capacity(self.rows.len());
        for row in &self.rows {
            let weight = target[row.pivot];
            row.rest.0.iter().for_each(|(key, value)| target[*key] = target[*key] - weight * Wide::near(value));
            weights.push(weight);
        }
        for (at, row) in self.rows.iter().enumerate().rev() {
            let weight = weights[at] / Wide::near(&row.scale);
            row.earlier.iter().for_each(|(at, value)| weights[*at] = weights[*at] - weight * Wide::near(value));
            weights[at] = weight;
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(values: [i64; 3]) -> Sparse<usize> {
        values.into_iter().map(Rat::from).enumerate().collect()
    }

    #[test]
    fn solves_and_recombines_equations() {
        let mut equations = Echelon::default();
        let mut insert = |values| equations.insert(&row(values), |row| row.keys().find(|key| *key > 0));
        let outcomes = [[-5, 2, 1], [-1, -1, 1], [-6, 1, 2], [0, 1, 2]].map(&mut insert);
        assert_eq!(outcomes, [Insertion::Added, Insertion::Added, Insertion::Redundant, Insertion::Refused]);
        let mut values = [Rat::ONE, Rat::ZERO, Rat::ZERO];
        equations.complete(&mut values);
        assert_eq!(values[1..], [Rat::new(4, 3), Rat::new(7, 3)]);
        let weights = equations.weights([0.0, 1.0, 5.0].map(Wide::from).to_vec());
        assert!((weights[0].narrow() - 2.0).abs() < 1e-15 && (weights[1].narrow() - 3.0).abs() < 1e-15);
    }
}
