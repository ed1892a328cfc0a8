//! The work that is left to the task on this thread. It is counted, never timed, so every machine stops at one place.
//!
//! A unit is about one product of two short terms. Callers look at what is left and give up when it is gone. Arithmetic
//! cannot fail, so it goes into debt, and past a limit on that it unwinds to where the work was granted.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

/// Enough for a task that has run out of work to finish the operation that it is in.
const MOST_DEBT: i64 = 50_000;

thread_local!(static LEFT: Cell<i64> = const { Cell::new(i64::MAX) });

struct TooDeepInDebt;

fn signed(work: usize) -> i64 {
    i64::try_from(work).unwrap_or(i64::MAX)
}

/// The task's result, unless its arithmetic was cut off, and the work that it left.
fn granting<T>(work: i64, task: impl FnOnce() -> T) -> (Option<T>, i64) {
    let outer = LEFT.replace(work);
    let result = panic::catch_unwind(AssertUnwindSafe(task));
    let left = LEFT.replace(outer);
    match result {
        Ok(value) => (Some(value), left),
        Err(cause) if cause.is::<TooDeepInDebt>() => (None, left.min(0)),
        Err(cause) => panic::resume_unwind(cause),
    }
}

/// Runs `task` with this much work, at no cost to the enclosing task. It must stay on this thread.
pub fn with_work<T>(work: usize, task: impl FnOnce() -> T) -> Option<T> {
    granting(signed(work), task).0
}

/// Runs `task` with at most this much of the work that is left.
pub fn with_part_of_work<T>(most: usize, task: impl FnOnce() -> T) -> Option<T> {
    let part = LEFT.get().min(signed(most));
    let (result, unused) = granting(part, task);
    LEFT.set(LEFT.get() - part + unused);
    result
}

/// Takes from the work that is left, without going into debt, and returns the rest.
pub fn use_work(work: usize) -> usize {
    let left = LEFT.get();
    LEFT.set(left - signed(work).min(left.max(0)));
    usize::try_from(LEFT.get().max(0)).unwrap_or(usize::MAX)
}

/// Pays for an operation that cannot fail, before it is made.
#[inline]
pub fn pay(work: usize) {
    if work > 0 {
        match LEFT.get().saturating_sub(signed(work)) {
            left if left < -MOST_DEBT => panic::resume_unwind(Box::new(TooDeepInDebt)),
            left => LEFT.set(left),
        }
    }
}
