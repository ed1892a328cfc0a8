//! The probabilities of the members of a finite population.

use crate::numeric::ball::{Ball, EPSILON};
use crate::numeric::dense::{self, Coordinates};
use crate::numeric::genes::{Genes, unit_of};

#[derive(Clone, Debug)]
pub struct Weights {
    pub count: usize,
    /// The probability of member 0, if it differs from that of the others.
    first: Option<f64>,
}

impl Weights {
    pub fn uniform(count: usize) -> Weights {
        Weights { count, first: None }
    }

    pub fn draw(genes: Genes, count: usize) -> Weights {
        let is_skewed = (2..=4).contains(&count) && genes.of("skewed").chance(0.3);
        Weights { count, first: is_skewed.then(|| genes.pick(&[0.0625, 0.125, 0.25, 0.75])) }
    }

    pub fn probability(&self, member: usize) -> Ball {
        let (mass, sharers) = match self.first {
            None => (1.0, self.count),
            Some(first) if member == 0 => (first, 1),
            Some(first) => (1.0 - first, self.count - 1),
        };
        let value = mass / sharers as f64;
        Ball::new(value, if sharers.is_power_of_two() { 0.0 } else { EPSILON * value })
    }

    /// The member that a random word selects.
    #[inline]
    pub fn member(&self, hash: u64) -> usize {
        let among = |count: usize| (((hash & 0xffff_ffff) * count as u64) >> 32) as usize;
        match self.first {
            None => among(self.count),
            Some(first) if unit_of(hash) < first => 0,
            Some(_) => 1 + among(self.count - 1),
        }
    }

    pub fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        (0..self.count).map(|member| self.probability(member).value * value(member)).sum()
    }

    /// One vector for each member, with mean 0 and, unless they are all 0, mean square 1.
    pub fn scatter(&self, genes: Genes, dimension: usize) -> Vec<Coordinates> {
        let mut vectors: Vec<_> = (0..self.count).map(|member| genes.at(member as u64).vector(dimension)).collect();
        if let [first, second, ..] = &mut vectors[..]
            && dense::norm(&dense::moved(first, -1.0, second)) < 0.1 * dense::norm(first)
        {
            *second = dense::scaled(-1.0, first);
        }
        let mut mean = dense::zeros(dimension);
        for (member, vector) in vectors.iter().enumerate() {
            dense::add_scaled(&mut mean, self.probability(member).value, vector);
        }
        vectors.iter_mut().for_each(|vector| dense::add_scaled(vector, -1.0, &mean));
        let spread = self.mean(|member| dense::dot(&vectors[member], &vectors[member])).sqrt();
        vectors.iter().map(|vector| dense::scaled(if spread > 0.0 { 1.0 / spread } else { 0.0 }, vector)).collect()
    }
}
