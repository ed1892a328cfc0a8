//! Times every feature, and prints the table of docs/performance.md: `cargo bench --bench speed [-- PART [FILE…]]`.

mod commands;
mod editor;
mod inputs;
mod library;
mod reading;
mod repairs;
mod timing;

use std::path::PathBuf;

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A part takes the files that follow its name in the place of its usual ones, if it reads any.
type Part = fn(&[PathBuf]) -> Fallible;

/// Each with its name on the command line, and its heading in the table.
const PARTS: [(&str, &str, Part); 8] = [
    ("proofs", "`verify FILE`", commands::proofs),
    ("commands", "Other commands", commands::features),
    ("threads", "Threads", commands::threads),
    ("library", "The library", library::features),
    ("steps", "Single steps", library::steps),
    ("editor", "The language server", editor::features),
    ("reading", "Reading documents", reading::papers),
    ("repairs", "Repairs", repairs::share),
];

fn main() -> Fallible {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let wanted = words.next();
    let files: Vec<PathBuf> = words.map(PathBuf::from).collect();
    let parts: Vec<_> = PARTS.iter().filter(|(name, ..)| wanted.as_ref().is_none_or(|wanted| wanted == name)).collect();
    if parts.is_empty() {
        return Err(format!("the parts are {}", PARTS.map(|(name, ..)| name).join(", ")).into());
    }
    timing::header();
    parts.into_iter().try_for_each(|(_, heading, part)| {
        timing::row(&format!("**{heading}**"), "", "");
        part(&files)
    })
}
