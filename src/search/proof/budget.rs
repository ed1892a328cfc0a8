//! The work that a search may do, in units of about a microsecond. Normal forms and arithmetic draw on the same budget.

use crate::algebra::work::{use_work, with_part_of_work, with_work};

pub const SIDE: usize = 20_000;
pub const QUICK: usize = 80_000;
pub const FULL: usize = 1_500_000;
const FIRST_TRY: usize = 40_000;
/// The kernel counts work in smaller units.
const KERNEL_UNITS: usize = 3;

/// Runs `search` on a budget of its own, which costs the enclosing one nothing.
pub fn within<T>(budget: usize, search: impl FnOnce() -> Option<T>) -> Option<T> {
    with_work(budget * KERNEL_UNITS, search)?
}

pub fn left() -> usize {
    use_work(0) / KERNEL_UNITS
}

/// Takes from the budget; `None` once it is used up.
pub fn spend(work: usize) -> Option<()> {
    (use_work(work.saturating_mul(KERNEL_UNITS)) > 0).then_some(())
}

/// Runs `search` with this share of the budget that is left, or with more if that share would be of no use.
pub fn with_share<T>(divisor: usize, search: impl FnOnce() -> Option<T>) -> Option<T> {
    at_most((left() / divisor).max(QUICK.min(left() / 2)), search)
}

/// Runs `search` with no more of the budget than this.
pub fn at_most<T>(work: usize, search: impl FnOnce() -> Option<T>) -> Option<T> {
    with_part_of_work(work.saturating_mul(KERNEL_UNITS), search)?
}

/// The first result among the attempts. All get a little work first, so that one costly failure cannot starve the rest.
pub fn first_success<T>(attempts: impl IntoIterator<Item = impl Fn() -> Option<T>>) -> Option<T> {
    let mut unfinished = Vec::new();
    for attempt in attempts {
        let before = spend(10).map(|()| left())?;
        if let Some(found) = at_most(FIRST_TRY.min(before / 3), &attempt) {
            return Some(found);
        }
        unfinished.extend((before > 4 * FIRST_TRY && before - left() > FIRST_TRY / 3).then_some(attempt));
    }
    let count = unfinished.len();
    unfinished.into_iter().enumerate().find_map(|(at, attempt)| with_share((count - at).min(4), attempt))
}
