//! Relations between values that carry errors.

use std::cmp::Ordering;

use super::{Machine, Value};
use crate::numeric::ball::{Ball, Fault, Outcome};
use crate::numeric::program::Comparison;
use crate::term::Relation;

/// How many times its rounding error a failure must be. The room is for parameters that are within
/// rounding of their assumptions, and for errors that build up along a recurrence.
const MARGIN: f64 = 4096.0;

/// The two sides of a relation, and the room between them.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// For vectors, the norms.
    pub left: Ball,
    pub right: Ball,
    pub relation: Relation,
    /// Negative where the relation fails.
    pub slack: Ball,
}

impl Gap {
    pub fn is_strict(&self) -> bool {
        matches!(self.relation, Relation::Less | Relation::Greater | Relation::NotEqual)
    }

    fn decide(&self, sign: Option<Ordering>) -> Option<bool> {
        sign.map(|sign| sign.is_gt() || (sign.is_eq() && !self.is_strict()))
    }

    /// `None` if the errors leave it open.
    pub fn holds(&self) -> Option<bool> {
        self.decide(self.slack.sign_beyond(4.0 * self.slack.error))
    }

    pub fn clearly_fails(&self) -> bool {
        let margin = match self.slack.is_sampled() {
            true => 2.0 * self.slack.error + 1e-6 * self.size(),
            false => MARGIN * self.slack.error,
        };
        self.decide(self.slack.sign_beyond(margin)) == Some(false)
    }

    pub fn size(&self) -> f64 {
        self.left.value.abs() + self.right.value.abs()
    }

    /// From -1, with all the room there could be, to 1, for a gross failure.
    pub fn tightness(&self) -> f64 {
        -self.slack.value / (self.size() + MARGIN * self.slack.error.min(1e-6 * self.size()) + f64::MIN_POSITIVE)
    }

    /// The side that an inequality says is smaller, and the other.
    pub fn ordered(&self) -> Option<(Ball, Ball)> {
        match self.relation {
            Relation::LessEqual | Relation::Less => Some((self.left, self.right)),
            Relation::GreaterEqual | Relation::Greater => Some((self.right, self.left)),
            _ => None,
        }
    }
}

impl Machine<'_> {
    pub fn gap(&mut self, comparison: &Comparison) -> Outcome<Gap> {
        let (left, right, excess) = match (self.value(comparison.left)?, self.value(comparison.right)?) {
            (Value::Vector(left), Value::Vector(right)) => {
                let difference = self.build(|_, total| {
                    total.add(Ball::ONE, &left);
                    total.add(-Ball::ONE, &right);
                    Ok(())
                })?;
                let is_same = left.error + right.error == 0.0 && left.coordinates == right.coordinates;
                (left.length(), right.length(), if is_same { Ball::ZERO } else { difference.length() })
            }
            (left, right) => {
                let (left, right) = (left.number()?, right.number()?);
                (left, right, (left - right).finite()?)
            }
        };
        let slack = match comparison.relation {
            Relation::Equal => -excess.abs(),
            Relation::NotEqual => excess.abs(),
            Relation::LessEqual | Relation::Less => -excess,
            Relation::GreaterEqual | Relation::Greater => excess,
        };
        Ok(Gap { left, right, relation: comparison.relation, slack })
    }

    /// Whether all the conditions hold, which includes being defined. `None` if one is too close to call.
    pub fn conditions(&mut self, conditions: &[Comparison]) -> Outcome<Option<bool>> {
        let mut all = Some(true);
        for condition in conditions {
            match self.gap(condition).map(|gap| gap.holds()) {
                Ok(Some(false)) | Err(Fault::Undefined) => return Ok(Some(false)),
                Ok(own) => all = all.and(own),
                Err(fault) => return Err(fault),
            }
        }
        Ok(all)
    }
}
