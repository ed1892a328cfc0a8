//! Calls of the library, and the time that single steps take.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use optverify::check::explain::explain;
use optverify::check::{self, Cache, Request, advice, on_workers};
use optverify::elaborate::{EntryId, Item, Theory, read_file, read_text};
use optverify::report::{html, json};
use optverify::{Checked, Verdict, check_text};

use crate::Fallible;
use crate::inputs::{self, SOUND};
use crate::timing::{Ms, at_both_sizes, median, once, row, time};

fn timed<T>(mut work: impl FnMut() -> T) -> Fallible<Duration> {
    time(|| {
        black_box(work());
        Ok(())
    })
}

pub fn features(_: &[PathBuf]) -> Fallible {
    let (usual, tenfold) = (inputs::repeated(SOUND, 1)?, inputs::repeated(SOUND, 10)?);
    let checked = [check_text("a.txt", &usual), check_text("a.txt", &tenfold)];
    let text = |times| if times == 1 { &usual } else { &tenfold };
    let checked = |times| &checked[usize::from(times > 1)];
    at_both_sizes("`read_text`", |times| timed(|| read_text("a.txt", text(times))))?;
    at_both_sizes("`check_text`", |times| timed(|| check_text("a.txt", text(times))))?;
    at_both_sizes("`recheck`, with nothing changed", |times| {
        let cache = Cache::default();
        let again = || check::recheck(checked(times).theory.clone(), &Request::new(&cache));
        again();
        timed(again)
    })?;
    at_both_sizes("`explain`, for each step", |times| {
        timed(|| checked(times).steps.iter().map(|step| explain(checked(times), step)).collect::<Vec<_>>())
    })?;
    at_both_sizes("`advice::of_file`", |times| timed(|| on_workers(|| advice::of_file(checked(times)))))?;
    at_both_sizes("`json::check`", |times| timed(|| json::check(checked(times)).to_string()))?;
    at_both_sizes("`html::page`", |times| timed(|| html::page(checked(times), &[])))
}

/// The theory with only those steps that pass a test.
fn with_steps(theory: &Theory, keep: impl Fn(EntryId) -> bool) -> Theory {
    let mut fewer = theory.clone();
    for (id, _) in theory.steps().filter(|(id, _)| !keep(*id)) {
        fewer.entries[id].item = Item::Unchecked { reason: String::new() };
    }
    fewer
}

/// How much longer a check takes than the same check does once the cache has all its searches.
fn fresh_work(theory: Theory, cache: &Cache) -> Fallible<(Duration, Checked)> {
    let mut checked = None;
    let mut run = || {
        once(|| {
            checked = Some(check::recheck(theory.clone(), &Request::new(cache)));
            Ok(())
        })
    };
    let taken = run()?.saturating_sub(run()?);
    Ok((taken, checked.ok_or("nothing was checked")?))
}

/// Steps are added to their file one by one. Unknown ones come from asking for a file's last claim without its lemmas.
pub fn steps(named: &[PathBuf]) -> Fallible {
    let (mut all, mut unknown) = (Vec::new(), Vec::new());
    for path in inputs::named_or_in(named, "proofs")? {
        let (theory, cache, alone) = (read_file(&path), Cache::default(), Cache::default());
        let place =
            |id: EntryId| format!("{}:{}", path.display(), theory.sources.position(theory.entries[id].span).line);
        for cache in [&cache, &alone] {
            check::recheck(with_steps(&theory, |_| false), &Request::new(cache));
        }
        for (id, _) in theory.steps() {
            all.push((fresh_work(with_steps(&theory, |other| other <= id), &cache)?.0, place(id)));
        }
        let (last, _) = theory.steps().last().ok_or("a file has no step")?;
        let (taken, checked) = fresh_work(with_steps(&theory, |other| other == last), &alone)?;
        let is_unknown = checked.step(last).is_some_and(|step| matches!(step.verdict, Verdict::Unknown(_)));
        unknown.extend(is_unknown.then(|| (taken, place(last))));
    }
    for (name, steps) in [("steps", all), ("unknown steps", unknown)] {
        let Some((slowest, place)) = steps.iter().max() else { continue };
        row(
            &format!("the median of {} {name}", steps.len()),
            Ms(median(steps.iter().map(|(taken, _)| *taken).collect())),
            "",
        );
        row(&format!("the slowest of them, {place}"), Ms(*slowest), "");
    }
    Ok(())
}
