//! Puts a candidate that passed the screen to the kernel, with bounds for its recurrences.

use super::candidate::Candidate;
use super::screen::{Budget, estimate};
use crate::algebra::Rat;
use crate::kernel::witness::{Refuted, Rejection, Witness};
use crate::term::{Op, Relation, Sort, Symbol, Term};

type Bounds = Vec<(Relation, Rat)>;

/// How many kinds of bounds [`guess`] knows.
const GUESSES: usize = 5;

impl Candidate<'_> {
    pub fn submit(&self, budget: &mut Budget) -> Option<Refuted> {
        let mut witness = self.witness.clone();
        let rejection = match self.ask(&witness, budget) {
            Ok(refuted) => return Some(refuted),
            Err(rejection) => rejection,
        };
        if matches!(rejection, Rejection::Step | Rejection::Conditions) {
            witness.precision = 256;
            return self.ask(&witness, budget).ok();
        }
        let ranges: Vec<(Symbol, Vec<Rat>)> =
            self.plan.recurrences.iter().map(|name| (*name, self.early_values(*name, budget))).collect();
        let mut tried = vec![witness.recurrences.clone()];
        for kind in 0..GUESSES {
            witness.recurrences = ranges.iter().map(|(name, values)| (*name, guess(kind, values))).collect();
            // A bound that the induction cannot keep is dropped, since the others may do without it.
            while !tried.contains(&witness.recurrences) {
                tried.push(witness.recurrences.clone());
                match self.ask(&witness, budget) {
                    Ok(refuted) => return Some(refuted),
                    Err(Rejection::Name(name)) => witness.recurrences.get_mut(&name).and_then(Vec::pop),
                    Err(_) => None,
                };
            }
        }
        None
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
        self.evaluate(budget, |model| {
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
        values
    }
}

/// Bounds that a sequence which starts with these values may keep; the less likely one is last.
fn guess(kind: usize, values: &[Rat]) -> Bounds {
    let (Some(low), Some(high)) = (values.iter().min(), values.iter().max()) else { return Vec::new() };
    if !high.is_positive() && low.is_negative() {
        let mirror = |relation| match relation {
            Relation::Greater => Relation::Less,
            Relation::GreaterEqual => Relation::LessEqual,
            _ => Relation::GreaterEqual,
        };
        let mirrored = guess(kind, &values.iter().map(|value| -value).collect::<Vec<_>>());
        return mirrored.into_iter().map(|(relation, bound)| (mirror(relation), -bound)).collect();
    }
    let sign = (if low.is_positive() { Relation::Greater } else { Relation::GreaterEqual }, low.clone().min(Rat::ZERO));
    let size = low.abs().max(high.abs());
    let within = |low: Rat, high: Rat| vec![(Relation::GreaterEqual, low), (Relation::LessEqual, high)];
    match kind {
        0 => vec![sign, (Relation::LessEqual, high.clone())],
        1 => within(low.clone(), high.clone()),
        2 => within(-&size, size),
        3 => vec![sign, (Relation::LessEqual, high.floor() + Rat::ONE)],
        _ => within(&size * Rat::from(-2), size * Rat::from(2)),
    }
}
