//! LaTeX, Markdown and notebooks.

mod displays;
mod finding;
mod guesses;
mod macros;
mod pointers;

use std::fs;

use optverify::elaborate::{Theory, read_text};

use super::reading::{errors, steps};

const NAMES: [&str; 5] = ["real a, b, c, L", "index k", "real t_k", "vector x, y, x_k", "function f: smooth(L)"];

fn latex(body: &str) -> Theory {
    read_text("t.tex", &(NAMES.map(|line| format!("% verify: {line}\n")).concat() + body))
}

fn markdown(body: &str) -> Theory {
    read_text("t.md", &(NAMES.map(|line| format!("<!-- verify: {line} -->\n")).concat() + body))
}

#[track_caller]
fn states(theory: &Theory, expected: &[&str]) {
    let text = &theory.sources.files[0].text;
    assert_eq!(errors(theory), [""; 0], "{text}");
    assert_eq!(steps(theory), expected, "{text}");
}

#[track_caller]
fn fails(theory: &Theory, expected: &str) {
    let errors = errors(theory);
    assert!(errors.len() == 1 && errors[0].contains(expected), "wanted {expected}, got {errors:?}");
}

/// Saves files in a folder whose name has a space.
fn saved(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("my notes").tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}
