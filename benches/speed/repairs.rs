//! The share of refuted steps that get a repair, and how long the search takes.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use optverify::check::repair::{Reach, Repairer};
use optverify::check::{Cache, on_workers};
use optverify::elaborate::Options;

use crate::timing::{Ms, median, row};
use crate::{Fallible, inputs};

pub fn share(named: &[PathBuf]) -> Fallible {
    let (mut times, mut repaired, mut writable, mut missed) = (Vec::new(), 0, 0, Vec::new());
    for path in inputs::named_or_in(named, "proofs/flawed")? {
        let checked = optverify::check_file(&path);
        let (options, cache, cancel) = (Options::default(), Cache::default(), AtomicBool::new(false));
        for step in checked.steps.iter().filter(|step| step.verdict.is_refuted()) {
            let start = Instant::now();
            let found =
                on_workers(|| Repairer::new(&checked, &options, &cache, &cancel).repairs(&[step], Reach::Several));
            times.push(start.elapsed());
            repaired += usize::from(!found.is_empty());
            writable += usize::from(found.iter().any(|repair| !repair.edits.is_empty()));
            let line = checked.theory.sources.position(checked.theory.entries[step.id].span).line;
            missed.extend(found.is_empty().then(|| format!("{}:{line}", path.display())));
        }
    }
    row("refuted steps with a proved repair", format!("{repaired} of {}", times.len()), "");
    row("those with a diff", writable, "");
    row("the median search", Ms(median(times.clone())), "");
    row("the slowest search", Ms(times.into_iter().max().unwrap_or_default()), "");
    missed.iter().for_each(|place| eprintln!("no repair for {place}"));
    Ok(())
}
