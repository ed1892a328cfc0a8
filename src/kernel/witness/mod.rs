//! The `refuted` verdict. Trusted: exact, with no floats and no I/O. docs/witnesses.md justifies its rules.
//!
//! One evaluator serves for concrete values and for "all values": a variable becomes an unknown, and a
//! comparison that depends on unknowns stops the evaluation, which is then repeated for each answer.

mod data;
mod eliminate;
mod facts;
mod functions;
mod interval;
mod model;
mod names;
mod number;
mod reals;
mod spline;
mod universal;

use std::fmt;

pub use data::{Case, Curve, Object, Subject, Witness};
pub use facts::Margins;
pub use interval::{End, Interval};
pub use model::{Model, Value};
pub use number::Number;
pub use spline::Spline;

use super::at_points;
use crate::term::{Formula, Op, Symbol, Term};

/// The work that [`Refuted::new`] and [`Consistent::new`] allow; a unit is about one operation on small numbers.
pub const WORK_LIMIT: u64 = 20_000_000;

/// Why a term is undefined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    ZeroDivisor,
    NegativeRoot,
    Logarithm,
    NegativeIndex,
    EmptyRange,
    ProxStep,
}

/// Why an evaluation gave no value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// Throughout the current case, with the innermost undefined term once that is known.
    Undefined(Cause, Option<Term>),
    /// It depends on whether this constraint holds.
    Split(Box<eliminate::Constraint>),
    /// It depends on this draw.
    Draw(Box<names::Draw>),
    Missing(Symbol),
    Malformed(&'static str),
    Undecided(&'static str),
}

pub type Checked<T> = Result<T, Stop>;

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Stop {
        Stop::Undefined(cause, None)
    }
}

impl Stop {
    fn within(self, term: Term) -> Stop {
        if let Stop::Undefined(cause, None) = self { Stop::Undefined(cause, Some(term)) } else { self }
    }

    /// For terms of the witness's own, whose being undefined says nothing about the step.
    fn undecided(self) -> Stop {
        if let Stop::Undefined(..) = self { Stop::Undecided("the witness has an undefined term") } else { self }
    }
}

/// Why a witness was not accepted.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rejection {
    Malformed,
    /// This name was not shown to be defined and within its bounds at every index, or sees a draw too early.
    Name(Symbol),
    /// The assumption at this position was not shown to hold.
    Assumption(usize),
    /// The conditions were not shown to hold.
    Conditions,
    /// The step was not shown to fail.
    Step,
}

/// How a step fails in a witness.
#[derive(Clone, PartialEq, Debug)]
pub enum Failure {
    /// A relation is false. Each side is a number or the coordinates of a vector, exact or enclosed.
    Sides(Vec<Interval>, Vec<Interval>),
    /// Some other fact is false.
    False,
    Undefined(Cause, Term),
}

/// The verdict that a step is false or undefined in a model of its assumptions and conditions.
#[derive(Clone, Debug)]
pub struct Refuted {
    witness: Witness,
    failure: Failure,
}

/// The verdict that assumptions and conditions have a model.
#[derive(Clone, Debug)]
pub struct Consistent(Witness);

impl Refuted {
    pub fn new(witness: Witness, assumptions: &[&Formula], goal: &Formula) -> Result<Refuted, Rejection> {
        Refuted::within(witness, assumptions, goal, &mut { WORK_LIMIT })
    }

    /// As [`Refuted::new`], taking the work from `budget`.
    pub fn within(
        witness: Witness,
        assumptions: &[&Formula],
        goal: &Formula,
        budget: &mut u64,
    ) -> Result<Refuted, Rejection> {
        let mut model = Model::new(&witness, *budget);
        let failure = model.refutes(assumptions, goal);
        *budget = model.reals.work;
        Ok(Refuted { failure: failure?, witness })
    }

    pub fn witness(&self) -> &Witness {
        &self.witness
    }

    pub fn failure(&self) -> &Failure {
        &self.failure
    }
}

impl Consistent {
    pub fn new(witness: Witness, assumptions: &[&Formula], conditions: &[Term]) -> Result<Consistent, Rejection> {
        Refuted::new(witness, assumptions, &Formula::new(conditions.to_vec(), Term::falsehood())).map(Consistent::from)
    }

    pub fn witness(&self) -> &Witness {
        &self.0
    }
}

/// A counterexample is a model of the step's assumptions and conditions.
impl From<Refuted> for Consistent {
    fn from(refuted: Refuted) -> Consistent {
        Consistent(refuted.witness)
    }
}

impl Model<'_> {
    fn refutes(&mut self, assumptions: &[&Formula], goal: &Formula) -> Result<Failure, Rejection> {
        if !universal::is_well_formed(goal) {
            return Err(Rejection::Malformed);
        }
        self.meets(assumptions)?;
        self.opaque = names::Opaque::Never;
        if !matches!(self.on_outcome(|model| model.all_hold(&goal.conditions)), Ok(true)) {
            return Err(Rejection::Conditions);
        }
        match (self.on_outcome(|model| model.all_hold(&[goal.fact])), goal.fact.view()) {
            (Err(Stop::Undefined(cause, term)), _) => Ok(Failure::Undefined(cause, term.unwrap_or(goal.fact))),
            (Ok(false), (Op::Relation(_), &[left, right])) => {
                let mut side = |term| {
                    let value = self.value(term).map_err(|_| Rejection::Step)?;
                    Ok(value.iter().map(|number| self.reals.enclose(number)).collect())
                };
                Ok(Failure::Sides(side(left)?, side(right)?))
            }
            (Ok(false), _) => Ok(Failure::False),
            (Err(_), _) if self.fails_at_points(goal) => Ok(Failure::False),
            _ => Err(Rejection::Step),
        }
    }

    /// Whether the definition of the step's fact is false at the witness's own points.
    fn fails_at_points(&mut self, goal: &Formula) -> bool {
        at_points(goal).is_some_and(|Formula { conditions, fact, .. }| {
            matches!(self.on_outcome(|model| Ok(model.all_hold(&conditions)? && !model.all_hold(&[fact])?)), Ok(true))
        })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Cause::ZeroDivisor => "a divisor is zero",
            Cause::NegativeRoot => "a root of a negative number is taken",
            Cause::Logarithm => "a logarithm of a number that is not positive is taken",
            Cause::NegativeIndex => "an index is negative",
            Cause::EmptyRange => "a minimum or maximum is taken over nothing",
            Cause::ProxStep => "the step of a prox is not positive",
        })
    }
}
