//! The share of refuted steps that get a repair: `cargo bench --bench repairs -- FILE…`.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use optverify::check::repair::{Reach, Repairer};
use optverify::check::{Cache, on_workers};
use optverify::elaborate::Options;

fn main() {
    let (mut refuted, mut repaired, mut writable) = (0, 0, 0);
    for path in std::env::args().skip(1).filter(|word| !word.starts_with("--")) {
        let checked = optverify::check_file(&path);
        let (options, cache, cancel) = (Options::default(), Cache::default(), AtomicBool::new(false));
        for step in checked.steps.iter().filter(|step| step.verdict.name() == "refuted") {
            let start = Instant::now();
            let found =
                on_workers(|| Repairer::new(&checked, &options, &cache, &cancel).repairs(&[step], Reach::Several));
            let line = checked.theory.sources.position(checked.theory.entries[step.id].span).line;
            let has_edits = found.first().is_some_and(|repair| !repair.edits.is_empty());
            let title =
                found.first().map_or("no repair".into(), |repair| format!("{:?} {}", repair.kinds, repair.title));
            let by_hand = if has_edits || found.is_empty() { "" } else { " (by hand)" };
            println!("{path}:{line}: {} ms: {title}{by_hand}", start.elapsed().as_millis());
            refuted += 1;
            repaired += usize::from(!found.is_empty());
            writable += usize::from(has_edits);
        }
    }
    println!("{repaired} of {refuted} refuted steps have a repair, {writable} of them with a diff");
}
