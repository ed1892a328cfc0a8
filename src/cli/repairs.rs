//! The repairs that come with a check or a report, without `verify fix`.

use std::sync::atomic::AtomicBool;

use crate::check::repair::{Reach, Repair, Repairer};
use crate::check::{Cache, Checked};
use crate::elaborate::Options;
use crate::report::repairs;

/// The root causes for which a plain check looks for a repair.
const SHOWN_WITH_CHECK: usize = 8;

pub fn has_refuted(checked: &Checked) -> bool {
    checked.steps.iter().any(|step| step.verdict.is_refuted())
}

/// The smallest repair for each of the first few root causes.
pub fn of_root_causes(checked: &Checked, options: &Options, most: usize, cancel: &AtomicBool) -> Vec<Repair> {
    let roots = checked.steps.iter().filter(|step| step.verdict.is_refuted() && step.inherits.is_empty());
    Repairer::new(checked, options, &Cache::default(), cancel)
        .repairs(&Vec::from_iter(roots.take(most)), Reach::Smallest)
}

/// What follows the verdicts of a check.
pub fn after_check(failed: &[Checked], options: &Options, cancel: &AtomicBool) -> String {
    let mut text = String::new();
    for checked in failed.iter().take(SHOWN_WITH_CHECK) {
        let found = of_root_causes(checked, options, SHOWN_WITH_CHECK.div_ceil(failed.len()), cancel);
        text.extend(found.iter().map(|repair| format!("\n{}", repairs::text(&checked.theory, repair, None))));
    }
    let more = "\n`verify fix FILE` looks for more repairs, and applies those that you choose.\n";
    if text.is_empty() { text } else { text + more }
}
