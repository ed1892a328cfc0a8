//! TeX's groups, at whose end the definitions made in them end.

use std::rc::Rc;

use super::expand::Macro;
use crate::source::limits;

#[derive(Clone, PartialEq, Eq)]
pub enum Group {
    Braces,
    /// Braces after a command, which may well use what they hold outside any group.
    Argument,
    /// From `\begin` to `\end`; `\begingroup` and formulas have names of their own.
    Named(String),
}

/// A name, and what it meant before a definition.
type Hidden = (Rc<str>, Option<Rc<Macro>>);

#[derive(Default)]
pub struct Groups {
    /// Each with the number of definitions that were hidden when it began.
    open: Vec<(Group, usize)>,
    hidden: Vec<Option<Hidden>>,
    /// Whether the next definition outlasts all groups.
    pub is_global: bool,
}

impl Groups {
    pub fn open(&mut self, group: Group) {
        self.open.push((group, self.hidden.len()));
    }

    pub fn record(&mut self, name: Rc<str>, meaning: Option<Rc<Macro>>) {
        if std::mem::take(&mut self.is_global) {
            let recent = self.hidden.iter_mut().rev().take(limits::FACTORS);
            recent.for_each(|slot| _ = slot.take_if(|(other, _)| *other == name));
        } else if !self.open.is_empty() {
            self.hidden.push(Some((name, meaning)));
        }
    }

    /// What the group hid, latest first. A closing brace also ends an argument; an end without a start does nothing.
    pub fn close(&mut self, group: &Group) -> Vec<Hidden> {
        let ends = |(open, _): &(Group, usize)| open == group || (open, group) == (&Group::Argument, &Group::Braces);
        let Some(depth) = self.open.iter().rev().take(limits::NESTING).position(ends) else { return Vec::new() };
        match self.open.drain(self.open.len() - 1 - depth..).next() {
            Some((Group::Argument, _)) | None => Vec::new(),
            Some((_, first)) => self.hidden.drain(first..).rev().flatten().collect(),
        }
    }
}
