//! One inequality as a combination of facts and squares, with multipliers that depend on the parameters.
//!
//! Floats only choose which linear equations to impose; the multipliers are solved for exactly.

mod certify;
mod columns;
mod forced;
mod gram;
mod pin;
mod sampled;
mod system;

pub use columns::{Nonlinear, has_quantity, is_quantity};
use columns::{Problem, Reach};

use super::context::Context;
use super::scalar::Row;
use crate::algebra::Poly;
use crate::kernel::{Form, Normalizer, Sign, Theorem};
use crate::search::proof::budget;
use crate::term::Term;

/// `goal ≥ 0`, `goal > 0`, or a contradiction among the rows.
pub struct Inequality<'a> {
    /// `None` asks for a contradiction.
    pub goal: Option<Form>,
    pub strict: bool,
    pub rows: &'a [Row],
    /// For each row: how reluctant the search is to use it.
    pub costs: &'a [f64],
    pub nonlinear: Nonlinear,
    /// How many times a certificate that fails somewhere in the region is sought again.
    pub retries: usize,
}

/// A sign with the goal's value. Its facts count the rows' theorems first, and then `squares`.
pub struct Certificate {
    pub sign: Sign,
    pub squares: Vec<Theorem>,
    /// Whether it is instead a strict sign with value zero, because the rows cannot all hold.
    pub absurd: bool,
}

/// Why there is no certificate.
#[derive(Default)]
pub struct Obstacle {
    /// A polynomial whose sign, if it were known, would let a certificate through.
    pub undecided: Option<Poly<Term>>,
    /// Whether a certificate was found for the goal without its strictness.
    pub lacks_strictness: bool,
}

impl Obstacle {
    pub fn join(&mut self, other: Obstacle) {
        self.undecided = self.undecided.take().or(other.undecided);
        self.lacks_strictness |= other.lacks_strictness;
    }
}

pub fn certify(
    inequality: &Inequality,
    theorems: usize,
    normalizer: &mut Normalizer,
    context: &Context,
) -> Result<Certificate, Obstacle> {
    let setting = columns::Setting::new(inequality, normalizer).ok_or_else(Obstacle::default)?;
    let found = Attempt { setting: &setting, inequality, theorems, normalizer, context }.certify();
    budget::spend(setting.region.work.take());
    found
}

struct Attempt<'a> {
    setting: &'a columns::Setting,
    inequality: &'a Inequality<'a>,
    /// How many theorems the rows rest on.
    theorems: usize,
    normalizer: &'a mut Normalizer,
    context: &'a Context,
}

impl Attempt<'_> {
    fn certify(&mut self) -> Result<Certificate, Obstacle> {
        let region = &self.setting.region;
        if let Some(sign) = self.setting.scalar_certificate(self.inequality) {
            return Ok(Certificate { sign, squares: Vec::new(), absurd: false });
        }
        if let Some(sign) = region.contradiction() {
            return Ok(Certificate { sign, squares: Vec::new(), absurd: true });
        }
        let mut obstacle = Obstacle::default();
        for reach in [Reach::Goal, Reach::All] {
            let Some(problem) = self.setting.problem(self.inequality, reach, self.normalizer, self.context) else {
                continue;
            };
            budget::spend(region.work.take());
            match self.solve(problem) {
                Ok(certificate) => return Ok(certificate),
                Err(found) => obstacle.join(found),
            }
        }
        Err(obstacle)
    }

    fn solve(&mut self, mut problem: Problem) -> Result<Certificate, Obstacle> {
        let region = &self.setting.region;
        let samples = region.samples();
        let mut active: Vec<_> = samples.iter().take(3).filter(|sample| problem.is_finite_at(sample)).collect();
        let mut obstacle = Obstacle::default();
        for _ in 0..=self.inequality.retries {
            let multipliers = match pin::multipliers(&problem, &active, region) {
                Ok(multipliers) => multipliers,
                // No one certificate may serve everywhere; one that serves at a point shows where to split.
                Err(pin::Failure::NoCommonCertificate) if active.len() > 1 && obstacle.undecided.is_none() => {
                    active.truncate(1);
                    let local = pin::multipliers(&problem, &active, region).map_err(|_| Obstacle::default())?;
                    return certify::assemble(&problem, &local, region, self.theorems, self.normalizer, self.context)
                        .map_err(|unsigned| unsigned.obstacle(region));
                }
                Err(_) => break,
            };
            let unsigned =
                match certify::assemble(&problem, &multipliers, region, self.theorems, self.normalizer, self.context) {
                    Ok(certificate) => return Ok(certificate),
                    Err(unsigned) => unsigned,
                };
            obstacle.join(unsigned.obstacle(region));
            let is_new = |sample: &&_| !active.iter().any(|known| std::ptr::eq(*known, *sample));
            let failing = samples
                .iter()
                .filter(is_new)
                .find(|sample| sample.form(&unsigned.0) < 0.0 && problem.is_finite_at(sample));
            // Where no sample shows the fault, it lies on the boundary, and other facts may avoid it.
            let costliest = multipliers
                .iter()
                .map(|(at, _)| *at)
                .max_by(|a, b| problem.facts[*a].cost.total_cmp(&problem.facts[*b].cost));
            match (failing, costliest) {
                (Some(failing), _) => active.push(failing),
                (None, Some(costliest)) => drop(problem.facts.remove(costliest)),
                (None, None) => break,
            }
        }
        Err(obstacle)
    }
}
