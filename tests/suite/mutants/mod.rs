//! The prover against two independent judges, on steps that nobody has vetted.
//!
//! `VERIFY_CASES` sets the number of distinct cases and `VERIFY_SEED` the first seed. `VERIFY_PROOFS` names another
//! folder of proofs to change, `VERIFY_KIND` the kinds of case, and `VERIFY_MISSES` a folder for those that stay unknown.

mod invented;
mod slips;
mod wild;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use optverify::check::{self, Cache, Request};
use optverify::elaborate::{EntryId, Item, Theory, read_file, read_text};
use optverify::search::{Effort, witness};
use optverify::source::Severity;
use optverify::term::{Formula, Set, Term};
use optverify::{certificate, numeric};
use slips::KINDS;

/// After this many tries in a row give nothing new, a kind of case has run out.
const TRIES: usize = 400;

struct Case {
    text: String,
    /// It ends with the step to judge.
    theory: Theory,
    /// The position of the proof that was changed.
    original: Option<usize>,
}

fn originals() -> Vec<Theory> {
    let folder = env::var("VERIFY_PROOFS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/proofs").into());
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "txt"));
    paths.sort();
    paths.iter().map(|path| read_file(path)).collect()
}

/// What makes two cases the same: the step and its assumptions.
fn content(theory: &Theory, id: EntryId) -> Vec<Term> {
    let Item::Step(step) = &theory.entries[id].item else { return Vec::new() };
    theory.assumptions(id).map(|(_, formula)| formula).chain([&step.formula]).map(Formula::closed).collect()
}

fn generate(rng: &mut Rng, kind: usize, originals: &[Theory]) -> Option<Case> {
    let original = (!matches!(KINDS[kind], "invented" | "wild")).then(|| rng.usize(..originals.len()));
    let (text, position) = match original {
        Some(at) => slips::mutate(rng, kind, &originals[at])?,
        None if KINDS[kind] == "wild" => (wild::invent(rng), 0),
        None => (invented::invent(rng)?, 0),
    };
    let mut theory = read_text("mutant.txt", &text);
    let id = theory.steps().nth(position)?.0;
    theory.entries.truncate(id + 1);
    let is_read = theory.diagnostics.iter().all(|found| found.severity != Severity::Error);
    is_read.then_some(Case { text, theory, original })
}

/// The theory without the earlier steps that `is_wanted` turns down.
fn thinned(theory: &Theory, is_wanted: impl Fn(&optverify::elaborate::Entry) -> bool) -> Theory {
    let mut thinned = theory.clone();
    for entry in thinned.entries.iter_mut().rev().skip(1) {
        if matches!(entry.item, Item::Step(_)) && !is_wanted(entry) {
            entry.item = Item::Unchecked { reason: String::new() };
        }
    }
    thinned
}

/// What became of the step, or how the judges disagree.
fn judge(theory: &Theory, cache: &Cache) -> Result<&'static str, String> {
    let id = theory.entries.len() - 1;
    let request = Request { runs: None, cache, cancel: &AtomicBool::new(false), hasty: false, progress: &|_| () };
    let checked = check::recheck(thinned(theory, |entry| entry.visible_until > id), &request);
    certificate::recheck(&checked.theory, certificate::write(&checked).as_bytes())
        .map_err(|refusal| refusal.message)?;
    let step = checked.steps.iter().find(|step| step.id == id).unwrap();
    let assumptions: Vec<&Formula> = theory.assumptions(id).map(|(_, formula)| formula).collect();
    let goal = step.filled.as_ref().map_or(&theory.steps().last().unwrap().1.formula, |filled| &filled.goal);
    let is_violated =
        || check::run(thinned(theory, |_| false), &numeric::Options::brief()).runs.steps[&id].violations > 0;
    match step.verdict.name() {
        "proved" if is_violated() => Err("proved, yet a numeric run violates it".into()),
        "proved" if witness::refute(&assumptions, goal, Effort::Quick).is_some() => Err("proved and refuted".into()),
        "unknown" if is_violated() => Ok("unknown-violated"),
        verdict => Ok(verdict),
    }
}

#[test]
fn no_proved_mutant_is_violated_or_refuted() {
    let setting = |name: &str, usual: usize| env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (first, cases) = (setting("VERIFY_SEED", 0), setting("VERIFY_CASES", 24));
    let (mut tally, mut disagreements) = (BTreeMap::<_, usize>::new(), Vec::new());
    let mut slowest = (Duration::ZERO, first);
    check::on_workers(|| {
        let originals = originals();
        let caches: Vec<Cache> = originals.iter().map(|_| Cache::default()).collect();
        let mut seen: Set<Vec<Term>> =
            originals.iter().flat_map(|theory| theory.steps().map(|(id, _)| content(theory, id))).collect();
        let is_wanted = |kind: &usize| env::var("VERIFY_KIND").map_or(true, |wanted| wanted.contains(KINDS[*kind]));
        let (mut kinds, spare): (Vec<usize>, _) = ((0..KINDS.len()).filter(is_wanted).collect(), Cache::default());
        for seed in first.. {
            if kinds.is_empty() || tally.values().sum::<usize>() == cases {
                break;
            }
            let (mut rng, kind) = (Rng::with_seed(seed as u64), kinds[seed % kinds.len()]);
            let mut tries = (0..TRIES).filter_map(|_| generate(&mut rng, kind, &originals));
            let Some(case) = tries.find(|case| seen.insert(content(&case.theory, case.theory.entries.len() - 1)))
            else {
                kinds.retain(|other| *other != kind);
                continue;
            };
            let line = case.theory.sources.position(case.theory.entries.last().unwrap().span).line;
            let started = Instant::now();
            let verdict = judge(&case.theory, case.original.map_or(&spare, |at| &caches[at])).unwrap_or_else(|fault| {
                disagreements.push(format!("seed {seed}, line {line}: {fault}\n{}", case.text));
                "disagreement"
            });
            slowest = slowest.max((started.elapsed(), seed));
            *tally.entry((KINDS[kind], verdict)).or_default() += 1;
            if tally.values().sum::<usize>().is_multiple_of(500) {
                println!("so far: {tally:?}; the slowest, with its seed: {slowest:.1?}");
            }
            if let (false, Ok(folder)) = (matches!(verdict, "proved" | "refuted"), env::var("VERIFY_MISSES")) {
                fs::write(format!("{folder}/{verdict}-{}-{seed}-line{line}.txt", KINDS[kind]), case.text).unwrap();
            }
        }
    });
    tally.iter().for_each(|((kind, verdict), count)| println!("{kind:12}{verdict:18}{count}"));
    println!("the slowest case, with its seed: {slowest:.1?}");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(["proved", "refuted"].iter().all(|wanted| tally.keys().any(|(_, verdict)| verdict == wanted)));
}
