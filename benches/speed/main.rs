//! Times every feature, and prints the tables of docs/performance.md: `cargo bench --bench speed [-- PART [FILE…]]`.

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

const PARTS: [(&str, Part); 8] = [
    ("proofs", commands::proofs),
    ("commands", commands::features),
    ("threads", commands::threads),
    ("library", library::features),
    ("steps", library::steps),
    ("editor", editor::features),
    ("reading", reading::papers),
    ("repairs", repairs::share),
];

fn main() -> Fallible {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let wanted = words.next();
    let files: Vec<PathBuf> = words.map(PathBuf::from).collect();
    let parts: Vec<_> = PARTS.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name)).collect();
    if parts.is_empty() {
        return Err(format!("the parts are {}", PARTS.map(|(name, _)| name).join(", ")).into());
    }
    parts.into_iter().try_for_each(|(name, part)| {
        println!("\n## {name}");
        part(&files)
    })
}
