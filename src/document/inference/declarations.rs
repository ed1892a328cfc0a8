//! The declarations that say what was inferred.

use super::{COUNTERS, Evidence, Guess, HORIZONS, Inventory, Key};
use crate::document::script::Writer;
use crate::source::Span;
use crate::syntax::{Body, Origin, Statement};
use crate::term::Set;

impl Inventory {
    /// The indexes that declarations use as subscripts.
    fn placeholders(&self) -> Vec<&str> {
        let used = COUNTERS
            .into_iter()
            .filter(|name| self.indexes.contains_key(*name) && !(self.has_draws() && *name == self.draw));
        let spare = ["k", "j", "r", "q", "p", "u", "w"]
            .into_iter()
            .filter(|name| !self.indexes.contains_key(*name) && !self.names.contains_key(&((*name).to_owned(), 0)));
        let needed = self.names.keys().map(|(_, count)| *count).max().unwrap_or(0).max(usize::from(self.has_draws()));
        let mut all: Vec<&str> = used.collect();
        all.extend(spare.take(needed.saturating_sub(all.len())));
        all
    }

    /// How a name is declared.
    pub fn spelled(&self, (name, count): &Key) -> String {
        let evidence = &self.names[&(name.clone(), *count)];
        let indexes = self.placeholders().into_iter().take(*count).collect::<Vec<_>>().join(",");
        match count {
            0 => name.clone(),
            1.. if name.contains('_') => {
                let is_member = *count == 1 && self.has_draws() && evidence.is_family();
                format!("{name}^{{({})}}", if is_member { self.draw } else { &indexes })
            }
            1 if self.has_draws() && evidence.is_family() => format!("{name}_{}", self.draw),
            1 => format!("{name}{}{indexes}", if evidence.raised { '^' } else { '_' }),
            _ => format!("{name}_{{{indexes}}}"),
        }
    }

    /// The names of one sort, but for indexes and `f^*`-like names that need no declaration.
    pub fn of_sort(&self, guess: Guess) -> impl Iterator<Item = (&Key, &Evidence)> {
        let is_own = |(name, count): &Key| !(self.indexes.contains_key(name) && (*count == 0 || name == self.draw));
        self.names.iter().filter(move |(key, evidence)| evidence.guess() == guess && is_own(key))
    }

    /// The declarations of the indexes and draws.
    pub fn counters(&self) -> Vec<(String, Span)> {
        let placeholders = self.placeholders();
        let horizons: Set<&str> = HORIZONS.into_iter().filter(|name| self.indexes.contains_key(*name)).collect();
        let place = |name: &str| self.indexes.get(name).copied().unwrap_or_default();
        let mut lines: Vec<_> = placeholders.iter().map(|name| (format!("index {name}"), place(name))).collect();
        lines.extend(
            HORIZONS
                .into_iter()
                .filter(|name| horizons.contains(name))
                .map(|name| (format!("nat {name}"), place(name))),
        );
        lines.extend(
            placeholders
                .first()
                .filter(|_| self.has_draws())
                .map(|step| (format!("random {0}, {0}_{step}", self.draw), place(self.draw))),
        );
        lines
    }

    /// One declaration for each name, with where it is first used.
    pub fn statements(&self) -> Vec<Statement> {
        let mut lines = self.counters();
        for (guess, keyword) in [
            (Guess::Number, "real"),
            (Guess::Vector, "vector"),
            (Guess::Set, "set"),
            (Guess::Function, "function"),
            (Guess::Operator, "operator"),
        ] {
            lines.extend(self.of_sort(guess).map(|(key, evidence)| {
                // Nothing says which vectors are random, so a proof must allow that all are.
                let random = if guess == Guess::Vector
                    && self.is_random
                    && !evidence.is_family()
                    && !(evidence.is_known && key.1 > 0)
                {
                    "random "
                } else {
                    ""
                };
                let classes = if evidence.has_gradient { ": differentiable" } else { "" };
                (format!("{random}{keyword} {}{classes}", self.spelled(key)), evidence.first)
            }));
        }
        let mut writer = Writer::default();
        lines.into_iter().for_each(|(text, span)| writer.infer(&text, span));
        let mut statements = writer.script.statements;
        // A name that cannot be spelled stays undeclared.
        statements.retain(|statement| matches!(statement.body, Body::Declare { .. }));
        statements.iter_mut().for_each(|statement| statement.origin = Origin::Inferred);
        statements
    }
}
