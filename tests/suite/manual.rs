//! Runs every example in the README and in docs/. Each page has a folder of its own, with a copy of proofs/, docs/
//! and the sample documents.
//!
//! | block | what happens |
//! | --- | --- |
//! | `verify NAME`, `latex NAME` | it is saved under that name; with `continued`, it is appended |
//! | `verify excerpt PATH` | each of its lines must be in that file |
//! | `verify`, `latex`, or unmarked and starting with a statement | it must read without error, and have every step proved |
//! | `console` | each `$ verify` is run, and must print the lines below it, in order; `…` stands for any text |
//! | any other | each line that calls `verify` is run, and must not be bad input |
//!
//! `INSTA_UPDATE=always cargo test recorded_output` writes today's output into the pages.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use crate::program::Folder;

const STATEMENTS: [&str; 12] = [
    "real", "nat", "index", "vector", "function", "operator", "set", "random", "define", "assume", "lemma", "document",
];

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn fits(shown: &str, line: &str) -> bool {
    match shown.split_once('…') {
        None => shown == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            line.char_indices().map(|(at, _)| at).chain([line.len()]).any(|at| fits(rest, &line[at..]))
        }),
    }
}

fn shows(shown: &str, printed: &str) -> bool {
    let mut lines = printed.lines();
    shown.lines().all(|shown| lines.any(|line| fits(shown.trim_end(), line.trim_end())))
}

/// What to show of an output that has changed. A line with `…` stays while it fits. If one starts with `…`, the
/// exchange is an excerpt and stays as short: each line that no longer fits gives way to the likest printed one.
fn renewed(shown: &str, printed: &str) -> String {
    let lines: Vec<&str> = if shown.lines().any(|line| line.starts_with('…')) {
        let likest = |old| {
            let likeness = |new: &&str| strsim::normalized_levenshtein(old, new);
            printed.lines().max_by(|one, other| likeness(one).total_cmp(&likeness(other))).unwrap_or_default()
        };
        shown.lines().map(|old| if shows(old, printed) { old } else { likest(old) }).collect()
    } else {
        printed.lines().map(|new| shown.lines().find(|old| fits(old, new)).unwrap_or(new)).collect()
    };
    Some(lines.join("\n")).filter(|text| shows(text, printed)).unwrap_or_else(|| printed.to_owned())
}

/// The output of a command, which must not be bad input. A redirection or comment after it is left out.
fn run(folder: &Folder, command: &str) -> String {
    let words = command.split_whitespace().skip(1).take_while(|word| !word.starts_with(['#', '>']));
    // A watch never ends, and starts as a check does.
    let ended = folder.verify(&words.filter(|word| *word != "watch").collect::<Vec<_>>());
    assert_ne!(ended.code, 2, "`{command}` gave {}{}", ended.out, ended.err);
    ended.out
}

/// The session, with the output of each command that does not print what is shown.
fn replayed(folder: &Folder, session: &str) -> String {
    let replay = |exchange: &str| {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let printed = if command.starts_with("verify ") { run(folder, command) } else { shown.to_owned() };
        format!("$ {command}\n{}\n", if shows(shown, &printed) { shown.to_owned() } else { renewed(shown, &printed) })
    };
    let exchanges = format!("\n{session}").split("\n$ ").skip(1).map(replay).collect::<Vec<_>>();
    exchanges.iter().map(|exchange| exchange.trim_end().to_owned() + "\n").collect()
}

fn check_alone(folder: &Folder, name: &str, text: &str) {
    fs::write(folder.path(name), text).unwrap();
    let ended = folder.verify(&["--no-run", name]);
    let only_declares = ended.out.contains("this file has no claim") && ended.out.trim_end().ends_with(": 1 error");
    let only_skips = ended.code == 3 && text.contains("skip ") && ended.out.contains(" 1 unknown");
    assert!(ended.code == 0 || only_declares || only_skips, "{text}\ngave {}", ended.out);
}

/// The page with what its commands print today.
fn current(page: &str) -> String {
    let folder = Folder::with(&[]);
    ["proofs", "docs"].into_iter().for_each(|name| copy(Path::new(name), &folder.path(name)));
    copy(Path::new("tests/suite/samples/manual"), &folder.path(""));
    let mut parts: Vec<String> = page.split("\n```").map(str::to_owned).collect();
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (marks, text) =
            block.split_once('\n').map(|(marks, text)| (marks.to_owned(), format!("{text}\n"))).unwrap();
        let is_proof = STATEMENTS.iter().any(|word| text.split_whitespace().next() == Some(word));
        match marks.split_whitespace().collect::<Vec<_>>()[..] {
            ["console"] => *block = format!("console\n{}", replayed(&folder, &text).trim_end()),
            ["verify", "excerpt", path] => assert!(text.lines().all(|line| folder.read(path).contains(line)), "{text}"),
            ["verify" | "latex", name] => fs::write(folder.path(name), text).unwrap(),
            ["verify" | "latex", name, "continued"] => {
                fs::write(folder.path(name), folder.read(name) + "\n" + &text).unwrap()
            }
            ["latex"] => check_alone(&folder, "example.tex", &text),
            ["verify"] => check_alone(&folder, "example.txt", &text),
            [] if is_proof => check_alone(&folder, "example.txt", &text),
            _ => {
                let commands = text
                    .lines()
                    .map(|line| line.trim_start_matches("- run: ").replace("cargo run --release --", "verify"));
                commands.filter(|line| line.starts_with("verify ")).for_each(|command| drop(run(&folder, &command)));
            }
        }
    }
    parts.join("\n```")
}

/// The name makes `INSTA_UPDATE=always cargo test recorded_output` renew the pages with the snapshots.
#[test]
fn each_example_gives_its_recorded_output() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let pages: Vec<_> = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect();
    let renews = std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always");
    let stale = pages.par_iter().with_max_len(1).filter_map(|path| {
        let page = fs::read_to_string(path).unwrap();
        let current = Some(current(&page)).filter(|current| *current != page)?;
        let (shown, printed) = page.lines().zip(current.lines()).find(|(old, new)| old != new).unwrap_or_default();
        let difference = format!("{}\n- {shown}\n+ {printed}\n", path.display());
        if renews {
            fs::write(path, &current).unwrap();
        }
        (!renews).then_some(difference)
    });
    let stale: String = stale.collect();
    assert!(stale.is_empty(), "{stale}If this is meant: INSTA_UPDATE=always cargo test recorded_output");
}

#[test]
fn renewing_keeps_what_a_page_leaves_out() {
    assert_eq!(renewed("one by …\ntwo by a", "one by a, b\ntwo by b\nthree"), "one by …\ntwo by b\nthree");
    assert_eq!(renewed("…\nwrote 2 files", "a long list\nof things\nwrote 3 files"), "…\nwrote 3 files");
}

#[test]
fn shown_lines_must_be_printed_in_order() {
    assert!(shows("a … c\nd", "x\na b b c\ny\nd\n"));
    assert!(!shows("d\na … c", "a b c\nd\n") && !shows("a … c", "a b c d") && !shows("a", "ab"));
}
