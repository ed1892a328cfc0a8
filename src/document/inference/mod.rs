//! Guesses from a document's formulas which names are vectors, numbers, functions and indexes.

mod votes;

use std::collections::BTreeMap;

use crate::source::Span;
use crate::syntax::{Chain, Factor, Formula, Script, is_foreign, is_operator_word};
use crate::term::Set;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Guess {
    Number,
    Vector,
    Function,
    Set,
    Operator,
    /// It multiplies vectors and is never seen to be a number, so it is left undeclared.
    Matrix,
}

/// A name with its label, if any, and how many indexes it takes.
type Key = (String, usize);

#[derive(Clone, Default)]
pub struct Evidence {
    votes: [usize; 6],
    /// Whether it is ever a divisor or under a root.
    is_scalar: bool,
    pub has_gradient: bool,
    /// Whether its index is a bare superscript.
    raised: bool,
    /// Whether it ever has the subscript `i` or `i_k`.
    is_family: bool,
    pub first: Span,
}

#[derive(Default)]
pub struct Inventory {
    pub names: BTreeMap<Key, Evidence>,
    /// The sorts after the last round.
    settled: BTreeMap<Key, Guess>,
    /// Names that stand in subscripts and limits.
    indexes: BTreeMap<String, Span>,
    /// Whether an expectation appears, in which case `i` is a draw.
    is_random: bool,
}

const COUNTERS: [&str; 11] = ["k", "t", "j", "i", "s", "n", "m", "r", "tau", "ell", "l"];
const HORIZONS: [&str; 5] = ["N", "T", "K", "M", "S"];

impl Evidence {
    pub fn guess(&self) -> Guess {
        let [number, vector, function, set, operator, matrix] = self.votes;
        match () {
            _ if !self.has_gradient && operator > number + vector + function => Guess::Operator,
            _ if self.has_gradient && !self.is_scalar || function > number + vector => Guess::Function,
            _ if set > 0 && !self.is_scalar => Guess::Set,
            _ if 3 * matrix > number && !self.is_scalar => Guess::Matrix,
            _ if vector > number => Guess::Vector,
            _ => Guess::Number,
        }
    }
}

fn is_counter(name: &str) -> bool {
    COUNTERS.contains(&name) || HORIZONS.contains(&name)
}

/// Whether a script is built from indexes and numbers, rather than being a label.
fn is_indexing(script: &Factor) -> bool {
    let mut letters = 0;
    let foreign = script.find(&mut |part| {
        letters += usize::from(part.name().is_some());
        part.name().is_some_and(|name| !is_counter(name))
    });
    foreign.is_none() && !(letters > 2 && script.items().len() == 1 && script.items()[0].first.terms.len() == 1)
}

fn is_transposed(factor: &Factor) -> bool {
    factor.scripts.iter().any(|script| {
        matches!(script, Script::Transpose) || matches!(script, Script::Sup(letter) if letter.bare_name() == Some("T"))
    })
}

fn is_word(name: &str) -> bool {
    is_operator_word(name)
        || is_foreign(name)
        || name.starts_with("\\mathbb")
        || matches!(name, "E" | "e" | "O" | "\\mathcal{O}" | "\\dots" | "Pi")
}

impl Inventory {
    pub fn of<'a>(formulas: impl Iterator<Item = &'a Formula> + Clone) -> Inventory {
        let mut inventory = Inventory::default();
        for _ in 0..3 {
            inventory.names.values_mut().for_each(|evidence| evidence.votes = [0; 6]);
            formulas.clone().flat_map(Formula::chains).for_each(|chain| inventory.chain(chain));
            let is_seen = |(_, evidence): &(&Key, &Evidence)| evidence.votes != [0; 6];
            inventory.settled =
                inventory.names.iter().filter(is_seen).map(|(key, evidence)| (key.clone(), evidence.guess())).collect();
        }
        inventory
    }

    pub fn key(&self, factor: &Factor) -> Option<Key> {
        let mut name = factor.marked_name().filter(|name| !is_word(name))?.into_owned();
        let mut count = 0;
        match factor.subscript() {
            Some(sub) if is_indexing(sub) => count = sub.items().len(),
            Some(sub) => name = format!("{name}_{{{}}}", sub.label()?),
            None => {}
        }
        let sup = factor.superscript().filter(|sup| is_indexing(sup) && !is_transposed(factor));
        let raised = self.names.get(&(name.clone(), count + 1)).is_some_and(|evidence| evidence.raised);
        count += sup.map_or(0, |sup| sup.bracketed_index().map_or(usize::from(raised), <[Chain]>::len));
        Some((name, count))
    }

    pub fn sort(&self, factor: &Factor) -> Option<Guess> {
        self.settled.get(&self.key(factor)?).copied()
    }

    /// Whether every name in the formula has a sort that its uses support, and nearly agree on.
    pub fn is_sure(&self, formula: &Formula) -> bool {
        let mut is_doubtful = |factor: &Factor| {
            let evidence = self
                .key(factor)
                .filter(|(name, _)| !self.indexes.contains_key(name))
                .and_then(|key| self.names.get(&key));
            evidence.is_some_and(|evidence| {
                let (most, all) = (evidence.votes[evidence.guess() as usize], evidence.votes.iter().sum::<usize>());
                most < 2 || all - most > 1 || evidence.votes[Guess::Function as usize] % most > 0
            })
        };
        formula.chains().flat_map(Chain::sides).all(|side| side.find(&mut is_doubtful).is_none())
    }

    pub fn has_draws(&self) -> bool {
        self.is_random
    }

    /// The indexes that declarations use as subscripts.
    fn placeholders(&self) -> Vec<&str> {
        let used =
            COUNTERS.into_iter().filter(|name| self.indexes.contains_key(*name) && !(self.has_draws() && *name == "i"));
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
            1 if self.has_draws() && evidence.is_family => format!("{name}_i"),
            1 => format!("{name}{}{indexes}", if evidence.raised { '^' } else { '_' }),
            _ => format!("{name}_{{{indexes}}}"),
        }
    }

    /// The names of one sort, but for indexes and `f^*`-like names that need no declaration.
    pub fn of_sort(&self, guess: Guess) -> impl Iterator<Item = (&Key, &Evidence)> {
        let is_own = |(name, count): &Key| !(self.indexes.contains_key(name) && (*count == 0 || name == "i"));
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
            placeholders.first().filter(|_| self.has_draws()).map(|step| (format!("random i, i_{step}"), place("i"))),
        );
        lines
    }

    /// One declaration for each name, with where it is first used.
    pub fn declarations(&self) -> Vec<(String, Span)> {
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
                let random =
                    if guess == Guess::Vector && self.is_random && !evidence.is_family { "random " } else { "" };
                let classes = if evidence.has_gradient { ": differentiable" } else { "" };
                (format!("{random}{keyword} {}{classes}", self.spelled(key)), evidence.first)
            }));
        }
        lines
    }
}
