//! Names, types and scopes: turns what was read into a [`Theory`].

mod blocks;
mod claims;
mod declare;
mod expectation;
mod facts;
mod folds;
mod names;
mod operators;
mod reach;
mod scope;
mod size;
mod terms;
mod theory;

use std::path::Path;

pub use theory::{Assumption, Displays, Entry, EntryId, Hint, Item, Name, Step, Theory};

use crate::source::{self, Diagnostic, Span};
use crate::syntax::{self, Dialect, Origin};
use crate::term::{Set, Term};

/// Reads a proof file or a document. All that goes wrong is among the theory's diagnostics.
pub fn read_file(path: &Path) -> Theory {
    let name = path.to_string_lossy();
    match source::load(path) {
        Ok(text) => read_text(&name, &text),
        Err(error) => refusal(&name, format!("cannot read this file: {error}")),
    }
}

/// Reads `text` as if it were the file at `path`, beside which the files that it names are looked for.
pub fn read_text(path: &str, text: &str) -> Theory {
    let mut theory = Theory::default();
    let file = theory.sources.add(path.to_owned(), text.to_owned());
    let passages = syntax::passages(text, file, &mut theory.diagnostics);
    let statements: Vec<_> = passages.iter().map(|passage| syntax::statement(passage, Dialect::Words)).collect();
    Elaborator::new(theory).run(&statements)
}

fn refusal(path: &str, message: String) -> Theory {
    let mut theory = Theory::default();
    theory.sources.add(path.to_owned(), String::new());
    theory.diagnostics.push(Diagnostic::error(Span::default(), message));
    theory
}

struct Elaborator {
    theory: Theory,
    scope: scope::Scope,
    blocks: Vec<blocks::Block>,
    sizes: size::Sizes,
    /// The statement being read.
    statement: Span,
    origin: Origin,
    /// Why the term being read may mean something else.
    doubt: Option<String>,
    /// The arguments of the function whose body is being read.
    arguments: Vec<Term>,
    /// In `f + h is convex`, the point at which `f` and `h` are taken.
    implicit_point: Option<Term>,
    /// The names that were reported as undeclared, or that a statement with an error may have declared.
    undeclared: Set<scope::Key>,
}
