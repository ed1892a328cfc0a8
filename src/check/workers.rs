//! The threads that checks run on, and the net under them.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::algebra::work::with_work;

/// Terms and proofs are walked recursively. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will be caught and reported with a step, so that a panic hook can stay quiet.
pub fn panic_is_caught() -> bool {
    GUARDED.get()
}

/// Runs untrusted work. A panic in it becomes a message.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    result.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        format!("a fault in verify stopped the work ({})", message.unwrap_or("no message"))
    })
}

/// As [`guarded`], for work on this thread alone, whose exact arithmetic stops at a limit.
pub fn bounded<T>(limit: usize, work: impl FnOnce() -> T) -> Result<T, String> {
    guarded(|| with_work(limit, work))?.ok_or_else(|| "its exact arithmetic passed the limit on work".into())
}

/// Runs `work` with one deep-stacked thread for each core. Separate calls get separate threads, so that a stale
/// search never holds up a fresh one.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).start_handler(|_| IS_WORKER.set(true));
    match (!IS_WORKER.get()).then(|| workers.build()) {
        Some(Ok(workers)) => workers.install(work),
        _ => work(),
    }
}
