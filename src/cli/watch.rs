//! `verify watch FILE…`

use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use super::check::Arguments;
use super::output::{self, Format, Outcome};
use super::{files, inputs, repairs};
use crate::check::{self, Cache, Request};

/// Looking at a few files this often costs nothing, and works on any drive and with any editor's way of saving.
const PAUSE: Duration = Duration::from_millis(50);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let found = fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}

fn stamped(paths: impl Iterator<Item = PathBuf>) -> Vec<(Stamp, PathBuf)> {
    paths.map(|path| (stamp(&path), path)).collect()
}

/// Checks the files, and again whenever one changes that they read, until the process is stopped.
pub fn execute(arguments: &Arguments) -> Outcome {
    let (cache, runs) = (Cache::default(), arguments.runs());
    let request = Request { runs: runs.as_ref(), ..Request::new(&cache) };
    let is_screen = arguments.presentation.format() == Format::Text && std::io::stdout().is_terminal();
    loop {
        // Stamps are taken before the work, so that a save during it is not missed.
        let paths = inputs::files(&arguments.files)?;
        let mut watched = stamped(paths.iter().chain(&arguments.files).cloned());
        let mut text = String::from(if is_screen { CLEAR_SCREEN } else { "" });
        let mut failed = Vec::new();
        for (position, path) in paths.iter().enumerate() {
            let theory = arguments.settings.apply(arguments.reading.read(path));
            watched.extend(stamped(files::paths(&theory.sources).skip(1).map(Path::to_owned)));
            let checked = check::recheck(theory, &request);
            text += arguments.presentation.separator(position);
            text += &arguments.render(&checked);
            failed.extend(arguments.presentation.shows_repairs().then_some(checked).filter(repairs::has_refuted));
        }
        output::print(&text)?;
        // A save ends the search for repairs, so that they never hold up the next verdicts.
        let changed = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !changed.load(Ordering::Relaxed) {
                    std::thread::sleep(PAUSE);
                    changed.fetch_or(watched.iter().any(|(before, path)| stamp(path) != *before), Ordering::Relaxed);
                }
            });
            let repairs = repairs::after_check(&failed, &arguments.reading.options(), &changed);
            let printed =
                output::print(&(repairs + if is_screen { "\nwatching for changes; Ctrl-C ends\n" } else { "" }));
            changed.fetch_or(printed.is_err(), Ordering::Relaxed);
            printed
        })?;
        // An editor may empty or move a file before it writes the new text.
        std::thread::sleep(PAUSE / 2);
    }
}
