//! What the runs found.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Family, InstanceId};
use crate::elaborate::EntryId;

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Runs {
    /// One entry for every step of the theory.
    pub steps: BTreeMap<EntryId, StepRuns>,
    /// How many instances met their assumptions and were run.
    pub instances: usize,
    /// The kinds of function among them.
    pub families: BTreeSet<Family>,
}

#[derive(Clone, PartialEq, Debug, Default)]
pub struct StepRuns {
    /// The instances that met the assumptions and exercised the step.
    pub instances: usize,
    /// Those of them on which it failed, beyond rounding and noise.
    pub violations: usize,
    /// For an inequality with positive sides, the largest ratio of the smaller side to the larger, as claimed.
    pub worst_ratio: Option<f64>,
    /// The simplest violation.
    pub violation: Option<Violation>,
    /// For a bound on the iterates in terms of the index. Only thorough runs fit rates.
    pub rate: Option<Rate>,
    /// Why `instances` is 0, if it is.
    pub not_exercised: Option<String>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Violation {
    /// With this as [`Options::replay`](super::Options::replay) and the same seed, dimension, components,
    /// iterations, family, values and data, a run finds the violation again.
    pub instance: InstanceId,
    /// The left and right side, or their norms if they are vectors; `None` if the step is undefined.
    /// For a fact that is no relation, the sides of the inequality that defines it.
    pub sides: Option<(f64, f64)>,
    /// Whether a side is a Monte Carlo estimate.
    pub sampled: bool,
    pub setting: Setting,
}

/// An instance in brief. It displays as `huber f, dimension 1, L = 1, eta = 0.25, k = 0`.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Setting {
    pub dimension: usize,
    /// `None` if nothing is drawn.
    pub components: Option<usize>,
    /// The name and family of each function.
    pub functions: Vec<(String, Family)>,
    /// Parameters, then indexes.
    pub values: Vec<(String, f64)>,
}

/// The run that came closest to a claimed rate.
#[derive(Clone, PartialEq, Debug)]
pub struct Rate {
    /// The name of the index, or of the natural number, that the curve runs over.
    pub index: String,
    pub claimed: Decay,
    /// Of the same kind as `claimed`: the rate that leads from the first claimed value to the last observed one.
    pub observed: Option<Decay>,
    /// In ascending order of index. All values are positive and finite.
    pub curve: Vec<CurvePoint>,
    pub setting: Setting,
}

/// [`Decay::describe`] writes it as `0.90 a step` or `k^-1.00`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Decay {
    /// Multiplied by this factor at each step.
    Linear(f64),
    /// The index to this power.
    Power(f64),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct CurvePoint {
    pub index: u64,
    pub observed: f64,
    /// How far off `observed` may be, from rounding and sampling.
    pub error: f64,
    pub claimed: f64,
}

impl Decay {
    pub fn describe(self, index: &str) -> String {
        match self {
            Decay::Linear(factor) => {
                // Two significant digits of the distance from 0 or 1.
                let zeros = -libm::log10((1.0 - factor).abs().min(factor).max(1e-9));
                format!("{factor:.*} a step", (zeros.ceil() as usize + 1).max(2))
            }
            Decay::Power(exponent) => format!("{index}^{exponent:.2}"),
        }
    }
}

/// `claimed 0.90 a step, worst observed 0.81 a step`.
impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "claimed {}", self.claimed.describe(&self.index))?;
        self.observed.map_or(Ok(()), |observed| write!(out, ", worst observed {}", observed.describe(&self.index)))
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.functions.iter().try_for_each(|(name, family)| write!(out, "{family} {name}, "))?;
        write!(out, "dimension {}", self.dimension)?;
        if let Some(count) = self.components {
            write!(out, ", {count} component{}", if count == 1 { "" } else { "s" })?;
        }
        self.values.iter().try_for_each(|(name, value)| write!(out, ", {name} = {}", rounded(*value)))
    }
}

/// A number to six significant digits.
pub fn rounded(value: f64) -> String {
    let short: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if short == 0.0 || (1e-4..1e9).contains(&short.abs()) { format!("{}", short + 0.0) } else { format!("{short:e}") }
}
