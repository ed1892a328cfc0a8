//! Names, types and scopes: turns what was read into a [`Theory`].

mod blocks;
mod claims;
mod declare;
mod draft;
mod expectation;
mod factors;
mod facts;
mod folds;
mod gradients;
mod means;
mod names;
mod operators;
mod predicates;
mod proximal;
mod reach;
mod rereading;
mod scope;
mod size;
mod terms;
mod theory;

use std::path::Path;
use std::rc::Rc;

pub use draft::draft;
pub use theory::{Assumption, Displays, Entry, EntryId, Hint, Item, Name, Step, Theory};

use crate::document;
pub use crate::document::Options;
use crate::source::{self, Diagnostic, Span};
use crate::syntax::Origin;
use crate::term::{Map, Set, Term};

/// Reads a proof file or a document. All that goes wrong is among the theory's diagnostics.
pub fn read_file(path: &Path) -> Theory {
    read_file_with(path, &Options::default())
}

/// Reads `text` as if it were the file at `path`, beside which the files that it names are looked for.
pub fn read_text(path: &str, text: &str) -> Theory {
    read_text_with(path, text, &Options::default())
}

pub fn read_file_with(path: &Path, options: &Options) -> Theory {
    let name = path.to_string_lossy();
    match source::load(path) {
        Ok(text) => read_text_with(&name, &text, options),
        Err(error) => refusal(&name, format!("cannot read this file: {error}")),
    }
}

pub fn read_text_with(path: &str, text: &str, options: &Options) -> Theory {
    if let Err(error) = source::check(text) {
        return refusal(path, format!("cannot read this file: {error}"));
    }
    read_unsaved(vec![(path.to_owned(), text.to_owned())], options)
}

/// Reads the first of these paths. Each has this text, whatever is saved there.
pub fn read_unsaved(files: Vec<(String, String)>, options: &Options) -> Theory {
    let mut theory = Theory::default();
    let (path, text) = files.first().cloned().unwrap_or_default();
    let file = theory.sources.add(path, text);
    theory.sources.unsaved = files;
    let script = document::read(file, options, &mut theory.sources, &mut theory.diagnostics);
    Elaborator::new(theory).run(&script)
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
    /// The first kind come with the position of their diagnostic.
    undeclared: Map<scope::Key, Option<usize>>,
    assuming: bool,
    /// How many products were read for this statement, second tries included.
    products: usize,
    display: blocks::Display,
    /// The statements that were not wholly understood.
    misread: Set<Span>,
    /// What was inferred about the names of a document without declarations.
    inventory: Option<Rc<document::Inventory>>,
    /// The facts of the statement, if trying those names has read them already.
    facts_read: Option<Vec<facts::Fact>>,
}
