//! True steps of many kinds, which the search has to prove.

use std::path::Path;

use rayon::prelude::*;

use crate::program::inputs_in;

#[test]
fn every_step_in_the_provable_files_is_proved() {
    let files = inputs_in(Path::new("tests/provable"));
    assert!(!files.is_empty());
    let unproved = files.par_iter().flat_map_iter(|file| {
        let checked = optverify::check_file(file);
        let line = |span| checked.theory.sources.position(span).line;
        let missed = checked.steps.iter().filter(|step| !step.verdict.is_proved());
        let lines: Vec<usize> = missed.map(|step| line(checked.theory.entries[step.id].span)).collect();
        (checked.status() != optverify::Status::Passed).then_some((file, lines))
    });
    assert_eq!(unproved.collect::<Vec<_>>(), []);
}

#[test]
fn many_conditional_lemmas_do_not_starve_a_later_step() {
    let lemmas = (1..=30).map(|n| format!("lemma: if a > {n}, b > 0 then log(a) + sqrt(b) > 0\n"));
    let text = format!("real a, b\n{}lemma: min(a, b) max(a, b) = a b", lemmas.collect::<String>());
    assert!(optverify::check_text("many.txt", &text).steps.iter().all(|step| step.verdict.is_proved()));
}
