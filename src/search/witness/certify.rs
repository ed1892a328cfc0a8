//! Puts a candidate that passed the screen to the kernel, with bounds for its recurrences.

use super::candidate::Candidate;
use super::line::near;
use super::screen::{Budget, estimate};
use crate::algebra::Rat;
use crate::kernel::witness::{Refuted, Rejection, Witness};
use crate::term::{Map, Op, Relation, Sort, Symbol, Term};

/// The most work for computing one recurrence's first entries.
const SAMPLE_WORK: u64 = 20_000;

type Bounds = Vec<(Relation, Rat)>;

impl Candidate<'_> {
    pub fn submit(&self, budget: &mut Budget) -> Option<Refuted> {
        let mut witness = self.witness.clone();
        // Without their bounds, recurring numbers can use up any budget before the witness is rejected.
        let wants_bounds = self.plan.recurrences.iter().any(|name| name.sort() == Sort::Real);
        let held_back = if wants_bounds { budget.left / 4 * 3 } else { 0 };
        budget.left -= held_back;
        let verdict = self.ask(&witness, budget);
        budget.left += held_back;
        let rejection = match verdict {
            Ok(refuted) => return Some(refuted),
            Err(rejection) => rejection,
        };
        if matches!(rejection, Rejection::Step | Rejection::Conditions) {
            witness.precision = witness.precision.max(256);
            return self.ask(&witness, budget).ok();
        }
        let concerns_recurrences = |at: usize| {
            let names = self.plan.closure(self.problem.assumptions[at].fact.symbols().iter().copied());
            names.iter().any(|name| self.plan.recurrences.contains(name))
        };
        if self.plan.recurrences.is_empty()
            || matches!(rejection, Rejection::Assumption(at) if !concerns_recurrences(at))
        {
            return None;
        }
        // Bounds on numbers come first: they are quick to check, and are what most rules need to be defined.
        let mut left: Map<Symbol, Vec<Bounds>> = Map::default();
        [false, true].into_iter().find_map(|of_vectors| {
            let known = left.len();
            for name in self.plan.recurrences.iter().filter(|name| (name.sort() == Sort::Vector) == of_vectors) {
                let mut options = guesses(&self.early_values(*name, budget));
                // A vector is mostly wanted within a distance, which takes both ends.
                options.sort_by_key(|bounds| of_vectors && bounds.len() == 2);
                left.insert(*name, options);
            }
            (left.len() > known).then(|| self.submit_with_bounds(&mut left, budget))?
        })
    }

    /// Each name has its last guess, and one that the induction cannot keep gives way to the one before.
    fn submit_with_bounds(&self, left: &mut Map<Symbol, Vec<Bounds>>, budget: &mut Budget) -> Option<Refuted> {
        let mut witness = self.witness.clone();
        loop {
            witness
                .recurrences
                .extend(left.iter().map(|(name, left)| (*name, left.last().cloned().unwrap_or_default())));
            match self.ask(&witness, budget) {
                Ok(refuted) => return Some(refuted),
                Err(Rejection::Name(name)) => {
                    let options = left.get_mut(&name)?;
                    let failed = options.pop()?;
                    options.retain(|other| *other != failed);
                }
                Err(_) => return None,
            }
        }
    }

    fn ask(&self, witness: &Witness, budget: &mut Budget) -> Result<Refuted, Rejection> {
        let allowed = budget.left / 2;
        let mut left = allowed;
        let verdict = Refuted::within(witness.clone(), self.problem.assumptions, self.problem.goal, &mut left);
        budget.left -= allowed - left;
        verdict
    }

    /// The coordinates of a recurrence's first entries, on every outcome.
    fn early_values(&self, name: Symbol, budget: &mut Budget) -> Vec<Rat> {
        let mut values = Vec::new();
        let mut share = Budget { left: SAMPLE_WORK };
        self.evaluate(&mut share, |model| {
            for index in 0..5 {
                let last = name.subscripts().iter().rposition(|sort| *sort == Sort::Natural);
                let at: Vec<Term> =
                    (0..name.subscripts().len()).map(|at| if Some(at) == last { index } else { 0 }.into()).collect();
                let all_outcomes = model.always(&mut |model| {
                    let entry = model.value(Term::new(Op::Symbol(name), &at))?;
                    values.extend(entry.iter().filter_map(|number| estimate(model, number).ok()));
                    Ok(true)
                });
                if all_outcomes.is_err() {
                    break;
                }
            }
        });
        budget.spend(SAMPLE_WORK - share.left);
        values
    }
}

/// Bounds that a sequence which starts with these values may keep, the tightest last.
fn guesses(values: &[Rat]) -> Vec<Bounds> {
    let (Some(low), Some(high)) = (values.iter().min(), values.iter().max()) else { return Vec::new() };
    if !high.is_positive() && low.is_negative() {
        let mirror = |(relation, bound): (Relation, Rat)| match relation {
            Relation::Greater => (Relation::Less, -bound),
            Relation::GreaterEqual => (Relation::LessEqual, -bound),
            _ => (Relation::GreaterEqual, -bound),
        };
        let mirrored = guesses(&values.iter().map(|value| -value).collect::<Vec<_>>());
        return mirrored.into_iter().map(|bounds| bounds.into_iter().map(mirror).collect()).collect();
    }
    let outward =
        |end: &Rat, by: i64| if end.bits() <= 12 { end.clone() } else { near(&(end + end.abs() / Rat::from(by)), 20) };
    let (low, high) = (outward(low, -10), outward(high, 10));
    let (above, below) =
        (|end: &Rat| (Relation::GreaterEqual, end.clone()), |end: &Rat| (Relation::LessEqual, end.clone()));
    let sign = if low.is_positive() { (Relation::Greater, Rat::ZERO) } else { above(&low) };
    let (size, whole) = (low.abs().max(high.abs()), high.floor() + Rat::ONE);
    let double = &size * Rat::from(2);
    vec![
        vec![above(&low.clone().min(Rat::ZERO))],
        vec![above(&-&double), below(&double)],
        vec![above(&-&size), below(&size)],
        vec![above(&low.clone().min(Rat::ZERO)), below(&high)],
        vec![sign.clone()],
        vec![sign.clone(), below(&double)],
        vec![sign, below(&high)],
        vec![above(&low)],
        vec![above(&low), below(&double)],
        vec![above(&low), below(&whole)],
        vec![above(&low), below(&high)],
    ]
}
