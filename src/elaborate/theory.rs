//! What a file declares, assumes and claims.

use crate::source::{self, Diagnostic, Sources, Span};
use crate::term::{Class, Definition, Formula, Symbol};

/// A position in [`Theory::entries`].
pub type EntryId = usize;

/// A file as it was understood.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    pub sources: Sources,
    /// In the order of checking, which is source order except that a proof's entries come before the
    /// steps of the claim that it proves.
    pub entries: Vec<Entry>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every declared, defined or bound name, and every name of an assumption or claim.
    pub names: Vec<Name>,
    /// Each place where a name is used, with its position in `names`.
    pub uses: Vec<(Span, usize)>,
    /// What became of the displays, if a document was read.
    pub displays: Option<Displays>,
}

#[derive(Clone, Debug)]
pub struct Name {
    /// A spelling that can be typed, such as `eta` or `x_k`.
    pub text: String,
    /// What it is, such as "a vector" or "a claim".
    pub description: &'static str,
    pub declaration: Span,
    /// From its declaration to the end of its block or binder.
    pub scope: Span,
}

/// Each display of a document is counted once.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Displays {
    pub checked: usize,
    pub given: usize,
    pub skipped: usize,
    /// Malformed, or at least partly outside the language.
    pub not_understood: usize,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub item: Item,
    /// The declared name, the relation sign of a link, or the keyword of another fact.
    pub span: Span,
    /// The whole statement or display.
    pub statement: Span,
    /// The name of the assumption or claim that the entry belongs to.
    pub name: Option<String>,
    /// The first later entry that cannot see this one. A `have` is seen by the steps of its theorem.
    pub visible_until: EntryId,
}

#[derive(Clone, Debug)]
pub enum Item {
    Declaration(Symbol),
    Definition(Definition),
    /// One link or fact of an `assume`, or one class of a declaration.
    Assumption(Assumption),
    Step(Step),
    /// A formula outside the language. It counts as an unknown step.
    Unchecked {
        reason: String,
    },
}

#[derive(Clone, Debug)]
pub struct Assumption {
    pub formula: Formula,
}

/// One link of a chain in a claim, or one other fact in it.
#[derive(Clone, Debug)]
pub struct Step {
    /// For a `have`, the conditions start with those of its theorem.
    pub formula: Formula,
    /// How many of the conditions come from the theorem around a `have`.
    pub inherited_conditions: usize,
    pub hints: Vec<(Hint, Span)>,
    /// The first step of this step's statement.
    pub claim: EntryId,
    /// Whether the step's left side is the right side of the entry before it.
    pub continues_chain: bool,
    pub is_have: bool,
    /// The two sides of a relation.
    pub sides: Option<(Span, Span)>,
    /// False where the file may have assumptions that were not read, so that a counterexample to those
    /// that were would prove nothing.
    pub refutable: bool,
    /// Why the step is not refutable, and what would help.
    pub caveat: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Hint {
    /// The assumptions or steps of one named statement; empty if it names the claim being proved.
    Entries(Vec<EntryId>),
    Class(Class),
    Induction,
}

impl Theory {
    pub fn has_errors(&self) -> bool {
        source::errors(&self.diagnostics).next().is_some()
    }

    /// The earlier entries that are in scope at `id`.
    pub fn visible(&self, id: EntryId) -> impl DoubleEndedIterator<Item = (EntryId, &Entry)> {
        self.entries[..id].iter().enumerate().filter(move |(_, entry)| entry.visible_until > id)
    }

    /// The assumptions that are in scope at `id`.
    pub fn assumptions(&self, id: EntryId) -> impl Iterator<Item = (EntryId, &Formula)> {
        self.visible(id).filter_map(|(id, entry)| match &entry.item {
            Item::Assumption(assumption) => Some((id, &assumption.formula)),
            _ => None,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = (EntryId, &Step)> {
        self.entries.iter().enumerate().filter_map(|(id, entry)| match &entry.item {
            Item::Step(step) => Some((id, step)),
            _ => None,
        })
    }
}
