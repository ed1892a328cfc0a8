//! The one printer of terms, names and formulas. `Display` gives ASCII that the language reads back.

mod facts;
mod names;
mod values;

use std::fmt;

use super::{Definition, Formula, Sort, Symbol, Term};

/// A way to spell terms.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Style {
    /// As in a proof file: `eta (1 - L eta/2)`.
    Ascii,
    /// ASCII with every `*` written out, for other programs: `eta*(1 - L*eta/2)`.
    Explicit,
    /// `\eta \left(1 - \frac{L \eta}{2}\right)`.
    Latex,
}

impl Style {
    fn pick<T>(self, ascii: T, latex: T) -> T {
        if self == Style::Latex { latex } else { ascii }
    }
}

impl Term {
    pub fn show(self, style: Style) -> String {
        if self.is(Sort::Fact) { style.fact(self) } else { style.value(self).text }
    }
}

impl Symbol {
    /// The name, without subscripts.
    pub fn show(self, style: Style) -> String {
        style.symbol(self)
    }
}

impl Formula {
    /// Indexes and plain draws stay free, as they are in a file.
    pub fn show(&self, style: Style) -> String {
        let mut bound = self.variables.clone();
        bound.retain(|variable| !matches!(variable.sort(), Sort::Natural | Sort::Draw(_)));
        style.statement(&bound, &self.conditions, self.fact)
    }
}

impl Definition {
    /// The equation of a `define` statement.
    pub fn show(self, style: Style) -> String {
        style.definition(self)
    }
}

macro_rules! display_as_ascii {
    ($($shown:ty),*) => {$(
        impl fmt::Display for $shown {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.pad(&self.show(Style::Ascii))
            }
        }
    )*};
}

display_as_ascii!(Term, Symbol, Formula, Definition);
