//! What the search for one claim's holes may do. Work is counted, never timed, in units of about a nanosecond.

use std::cell::Cell;

use crate::kernel::{Rejection, TOO_LARGE};
use crate::search::proof::budget;

/// Enough for a plain method over the most [`STEPS`] in wide floats.
pub const WORK: u64 = 40 * SECOND;
pub const SECOND: u64 = 1000 * MILLISECOND;
pub const MILLISECOND: u64 = 1000 * MICROSECOND;
const MICROSECOND: u64 = 1000;
/// The most that the normal forms of one model may take, since they all stay in memory.
const MODEL_WORK: u64 = 1500 * MILLISECOND;

/// A size that a search may not pass.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const STEPS: Limit = Limit { most: 200, what: "steps" };
pub const VECTORS: Limit = Limit { most: 420, what: "vectors" };
pub const FACTS: Limit = Limit { most: 1600, what: "inequalities" };
/// Averaging makes a term of every fact.
pub const AVERAGED_FACTS: Limit = Limit { most: 400, what: "inequalities with expectations" };
pub const CANDIDATE_FACTS: Limit = Limit { most: 1_000_000, what: "inequalities to choose from" };
pub const COEFFICIENTS: Limit = Limit { most: 1_000_000, what: "coefficients in its inequalities" };
pub const CASES: Limit = Limit { most: 256, what: "cases of `min`, `max` and `abs`" };

thread_local! {
    static LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
    static PASSED: Cell<Option<Limit>> = const { Cell::new(None) };
}

impl Limit {
    /// Fails past the limit, and notes it for [`within`] to name.
    pub fn check(self, count: usize) -> Result<(), Rejection> {
        if count <= self.most {
            return Ok(());
        }
        PASSED.set(Some(self));
        Err(Rejection("the worst case is too large"))
    }
}

/// Runs `search` with this much work, or on what is left if a search is under way. Also says which limit it reached.
pub fn within<T>(work: u64, search: impl FnOnce() -> T) -> (T, Option<String>) {
    struct Restore(Option<u64>, Option<Limit>);
    impl Drop for Restore {
        fn drop(&mut self) {
            self.0.into_iter().for_each(|left| LEFT.set(left));
            PASSED.set(self.1);
        }
    }
    let is_outermost = LEFT.get() > WORK;
    let _restore = Restore(is_outermost.then(|| LEFT.replace(work)), PASSED.take());
    let found = search();
    let passed = PASSED.get().map(|Limit { most, what }| format!("a worst case may have at most {most} {what}"));
    (found, is_spent().then(|| "the search for a value used up its budget of work".into()).or(passed))
}

/// Takes from the budget; `None` once it is used up.
pub fn spend(work: u64) -> Option<()> {
    LEFT.set(LEFT.get().saturating_sub(work));
    (!is_spent()).then_some(())
}

pub fn is_spent() -> bool {
    LEFT.get() == 0
}

/// Pays for this many exact products and sums. Long numbers also draw on the work of [`crate::algebra::work`].
pub fn spend_on_terms(count: usize) -> Option<()> {
    spend(150 * count as u64)
}

/// Builds a model, and pays for its normal forms.
pub fn on_model<T>(build: impl FnOnce() -> Result<T, Rejection>) -> Result<T, Rejection> {
    let before = budget::left();
    let model = budget::at_most((MODEL_WORK.min(LEFT.get()) / MICROSECOND) as usize, || Some(build()));
    spend((before - budget::left()) as u64 * MICROSECOND);
    model.unwrap_or(Err(TOO_LARGE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::holes::program::{Fact, Problem, Quadratic, Slot, Solver};

    #[test]
    fn a_solve_ends_with_the_budget_which_inner_searches_share() {
        let (square, signed) = (|| Quadratic::unit(Slot::Inner(0, 0)), |form| Fact { form, is_equation: false });
        let problem = Problem { vectors: 1, goal: square(), holes: Vec::new(), facts: vec![signed(square())] };
        let solve = || Solver { tick: &|_| () }.any_certificate(&problem).is_some();
        assert_eq!(within(SECOND, solve), (true, None));
        let ((found, _), limit) = within(MICROSECOND / 10, || within(SECOND, solve));
        assert!(!found && limit.unwrap().contains("budget") && !is_spent());
    }
}
