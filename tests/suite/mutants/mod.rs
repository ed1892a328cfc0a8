//! The prover against two independent judges, on steps that nobody has vetted.
//!
//! `VERIFY_CASES` sets the number of cases and `VERIFY_SEED` the first seed. `VERIFY_MISSES` names a folder for
//! those that stay unknown.

mod generator;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use fastrand::Rng;
use generator::KINDS;
use optverify::check::{self, Cache, Request};
use optverify::elaborate::{EntryId, Item, Theory, read_file, read_text};
use optverify::search::{Effort, witness};
use optverify::source::Severity;
use optverify::term::Formula;
use optverify::{certificate, numeric};

fn originals() -> Vec<(Theory, Cache)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/proofs")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "txt"));
    paths.sort();
    paths.iter().map(|path| (read_file(path), Cache::default())).collect()
}

/// The theory up to its step at this position, if it can be read.
fn cut_after(text: &str, position: usize) -> Option<(Theory, EntryId)> {
    let mut theory = read_text("mutant.txt", text);
    let id = theory.steps().nth(position)?.0;
    theory.entries.truncate(id + 1);
    theory.diagnostics.iter().all(|found| found.severity != Severity::Error).then_some((theory, id))
}

fn is_violated(theory: &Theory, id: EntryId) -> bool {
    let mut alone = theory.clone();
    for entry in alone.entries[..id].iter_mut().filter(|entry| matches!(entry.item, Item::Step(_))) {
        entry.item = Item::Unchecked { reason: String::new() };
    }
    check::run(alone, &numeric::Options::brief()).runs.steps[&id].violations > 0
}

/// What became of the step, or how the judges disagree.
fn judge(theory: Theory, id: EntryId, cache: &Cache) -> Result<&'static str, String> {
    let request = Request { runs: None, cache, cancel: &AtomicBool::new(false), hasty: false, progress: &|_| () };
    let checked = check::recheck(theory, &request);
    let (theory, step) = (&checked.theory, checked.steps.iter().find(|step| step.id == id).unwrap());
    certificate::recheck(theory, certificate::write(&checked).as_bytes()).map_err(|refusal| refusal.message)?;
    let assumptions: Vec<&Formula> = theory.assumptions(id).map(|(_, formula)| formula).collect();
    let goal = step.filled.as_ref().map_or(&theory.steps().last().unwrap().1.formula, |filled| &filled.goal);
    match step.verdict.name() {
        "proved" if is_violated(theory, id) => Err("proved, yet a numeric run violates it".into()),
        "proved" if witness::refute(&assumptions, goal, Effort::Quick).is_some() => Err("proved and refuted".into()),
        "unknown" if is_violated(theory, id) => Ok("unknown-violated"),
        verdict => Ok(verdict),
    }
}

#[test]
fn no_proved_mutant_is_violated_or_refuted() {
    let setting = |name: &str, usual: u64| env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (first, cases) = (setting("VERIFY_SEED", 0), setting("VERIFY_CASES", 24));
    let (mut tally, mut disagreements) = (BTreeMap::<_, usize>::new(), Vec::new());
    check::on_workers(|| {
        let originals = originals();
        for seed in first..first + cases {
            let (mut rng, kind) = (Rng::with_seed(seed), seed as usize % KINDS.len());
            let mut attempt = || {
                let (original, cache) = rng.choice(&originals)?;
                let (text, position) = if KINDS[kind] == "invented" {
                    generator::invent(&mut rng)
                } else {
                    generator::mutate(&mut rng, kind, original)
                }?;
                cut_after(&text, position).map(|(theory, id)| (text, theory, id, cache))
            };
            let (text, theory, id, cache) = (0..1000).find_map(|_| attempt()).expect("some change can be read");
            let line = theory.sources.position(theory.entries[id].span).line;
            let verdict = judge(theory, id, cache).unwrap_or_else(|fault| {
                disagreements.push(format!("seed {seed}, line {line}: {fault}\n{text}"));
                "disagreement"
            });
            *tally.entry((KINDS[kind], verdict)).or_default() += 1;
            if let (false, Ok(folder)) = (matches!(verdict, "proved" | "refuted"), env::var("VERIFY_MISSES")) {
                fs::write(format!("{folder}/{verdict}-{}-{seed}-line{line}.txt", KINDS[kind]), text).unwrap();
            }
        }
    });
    tally.iter().for_each(|((kind, verdict), count)| println!("{kind:12}{verdict:18}{count}"));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(["proved", "refuted"].iter().all(|wanted| tally.keys().any(|(_, verdict)| verdict == wanted)));
}
