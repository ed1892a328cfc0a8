//! The work that a search may do, in units of about a microsecond. It is counted, never timed, so that every
//! machine stops at the same place. Normal forms draw on the same budget.

use crate::kernel::{use_work, with_work};

pub const QUICK: usize = 80_000;
pub const FULL: usize = 1_000_000;
/// The kernel counts work in smaller units.
const KERNEL_UNITS: usize = 3;

/// Runs `search` on a budget of its own, which costs the enclosing one nothing.
pub fn within<T>(budget: usize, search: impl FnOnce() -> T) -> T {
    with_work(budget * KERNEL_UNITS, search)
}

pub fn left() -> usize {
    use_work(0) / KERNEL_UNITS
}

/// Takes from the budget; `None` once it is used up.
pub fn spend(work: usize) -> Option<()> {
    (use_work(work.saturating_mul(KERNEL_UNITS)) > 0).then_some(())
}

/// Runs `search` with at most this share of the budget that is left.
pub fn with_share<T>(divisor: usize, search: impl FnOnce() -> T) -> T {
    let share = left() / divisor;
    let (found, unused) = within(share, || (search(), left()));
    spend(share - unused);
    found
}
