//! What to run, and how hard.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::Data;
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Role, Sort};

pub(super) const MAX_DIMENSION: usize = 100_000;
const MAX_COMPONENTS: usize = 100_000;
/// A bound on the coordinates of all the generated functions of an instance, each of which takes some 200 bytes.
const MAX_SIZE: usize = 1_000_000;
const MAX_INSTANCES: usize = 1_000_000;
const MAX_ITERATIONS: u64 = 1_000_000_000;

/// Called with the work done so far and the total, from any thread.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// A field left at `None` varies from instance to instance.
#[derive(Clone)]
pub struct Options {
    /// Whether to run long horizons, search for worst instances and fit rates.
    pub thorough: bool,
    pub seed: u64,
    /// How many instances to run for each set of assumptions. By default, fewer the larger they are.
    pub instances: Option<usize>,
    pub dimension: Option<usize>,
    /// The number of members in each population.
    pub components: Option<usize>,
    /// The largest index at which steps are checked.
    pub iterations: Option<u64>,
    pub family: Option<Family>,
    /// Values of real and natural parameters, by ASCII name.
    pub values: Vec<(String, f64)>,
    /// Samples whose loss is the objective, in place of generated functions.
    pub data: Option<Arc<Data>>,
    /// Run this one instance, as named by a [`Violation`](super::Violation).
    pub replay: Option<InstanceId>,
    pub progress: Option<Progress>,
}

impl Options {
    /// The run that follows the verdicts.
    pub fn brief() -> Options {
        Options { thorough: false, ..Options::thorough() }
    }

    pub fn thorough() -> Options {
        Options {
            thorough: true,
            seed: 0,
            instances: None,
            dimension: None,
            components: None,
            iterations: None,
            family: None,
            values: Vec::new(),
            data: None,
            replay: None,
            progress: None,
        }
    }

    /// Why these options cannot be used with `theory`, if they cannot.
    pub fn check(&self, theory: &Theory) -> Result<(), String> {
        let within = |name: &str, value: Option<u64>, limit: u64| match value {
            Some(value) if value == 0 || value > limit => Err(format!("{name} must be from 1 to {limit}, not {value}")),
            _ => Ok(()),
        };
        within("the dimension", self.dimension.map(|value| value as u64), MAX_DIMENSION as u64)?;
        within("the number of components", self.components.map(|value| value as u64), MAX_COMPONENTS as u64)?;
        within("the number of instances", self.instances.map(|value| value as u64), MAX_INSTANCES as u64)?;
        within("the number of iterations", self.iterations, MAX_ITERATIONS)?;
        let size = self.dimension.unwrap_or(1) as u64 * most_members(theory, self.components.unwrap_or(1) as u64);
        within("the dimension times the number of functions and components", Some(size), MAX_SIZE as u64)?;
        if let Some(data) = &self.data {
            if self.family == Some(Family::Logistic) && !data.is_binary() {
                return Err("logistic regression needs data with exactly two distinct labels".to_owned());
            }
            if self.dimension.is_some() || self.components.is_some() {
                return Err("the data fixes the dimension and the number of components".to_owned());
            }
            if !matches!(self.family, None | Some(Family::LeastSquares | Family::Logistic | Family::Huber)) {
                return Err("with data, the family must be least-squares, logistic or huber".to_owned());
            }
        }
        self.values.iter().try_for_each(|(name, value)| check_value(theory, name, *value))
    }
}

/// The most functions and operators in any one scope, where each family has `components` members.
fn most_members(theory: &Theory, components: u64) -> u64 {
    let (mut visible, mut total, mut most) = (Vec::<(EntryId, u64)>::new(), 0, components);
    for (id, entry) in theory.entries.iter().enumerate() {
        if let Item::Declaration(name) = entry.item
            && matches!(name.sort(), Sort::Function | Sort::Operator)
        {
            while let Some((_, members)) = visible.pop_if(|(until, _)| *until <= id) {
                total -= members;
            }
            let members =
                if name.subscripts().iter().any(|sort| matches!(sort, Sort::Draw(_))) { components } else { 1 };
            visible.push((entry.visible_until, members));
            total += members;
            most = most.max(total);
        }
    }
    most
}

fn check_value(theory: &Theory, name: &str, value: f64) -> Result<(), String> {
    let parameters = || {
        theory.entries.iter().filter_map(|entry| match entry.item {
            Item::Declaration(symbol) if symbol.role() == Role::Fixed => {
                matches!(symbol.sort(), Sort::Real | Sort::Natural).then_some(symbol)
            }
            _ => None,
        })
    };
    match parameters().find(|symbol| symbol.name() == name) {
        None => {
            let mut names: Vec<_> = parameters().map(|symbol| symbol.name()).collect();
            names.sort_unstable();
            names.dedup();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Err(format!("`{name}` is not a declared real or nat; the file declares {known}"))
        }
        Some(_) if !value.is_finite() => Err(format!("the value of `{name}` must be finite")),
        Some(symbol) if symbol.sort() == Sort::Natural && (value < 0.0 || value.fract() != 0.0) => {
            Err(format!("`{name}` is a natural number, so it cannot be {value}"))
        }
        Some(_) => Ok(()),
    }
}

/// A kind of generated function. Where the assumptions rule it out, a function is a quadratic or piecewise one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Family {
    Quadratic,
    LeastSquares,
    Logistic,
    Huber,
    LogSumExp,
    /// Quadratic pieces that meet smoothly, convex or not.
    Piecewise,
    /// Lasso, hinge and norm terms.
    Nonsmooth,
    /// A quadratic plus a cosine, which may have many local minima or satisfy the PL inequality.
    Wavy,
}

impl Family {
    pub const ALL: [Family; 8] = {
        use Family::*;
        [Quadratic, LeastSquares, Logistic, Huber, LogSumExp, Piecewise, Nonsmooth, Wavy]
    };

    pub fn name(self) -> &'static str {
        match self {
            Family::Quadratic => "quadratic",
            Family::LeastSquares => "least-squares",
            Family::Logistic => "logistic",
            Family::Huber => "huber",
            Family::LogSumExp => "log-sum-exp",
            Family::Piecewise => "piecewise",
            Family::Nonsmooth => "nonsmooth",
            Family::Wavy => "wavy",
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Family {
    type Err = String;

    fn from_str(text: &str) -> Result<Family, String> {
        let found = Family::ALL.into_iter().find(|family| family.name() == text);
        found.ok_or_else(|| format!("the families are {}", Family::ALL.map(Family::name).join(", ")))
    }
}

/// Names an instance for a given seed and options: its number, then the changes that the search made, as in `17.3.40`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct InstanceId {
    pub number: u32,
    pub mutations: Vec<u32>,
}

impl fmt::Display for InstanceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.number)?;
        self.mutations.iter().try_for_each(|mutation| write!(out, ".{mutation}"))
    }
}

impl FromStr for InstanceId {
    type Err = String;

    fn from_str(text: &str) -> Result<InstanceId, String> {
        match text.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok([number, mutations @ ..]) => Ok(InstanceId { number: *number, mutations: mutations.to_vec() }),
            _ => Err("an instance is whole numbers joined by dots, such as 17 or 17.3.40".to_owned()),
        }
    }
}
