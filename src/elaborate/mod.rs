//! Names, types and scopes: turns what was read into a [`Theory`].

mod theory;

pub use theory::{Assumption, Entry, EntryId, Hint, Item, Step, Theory};
