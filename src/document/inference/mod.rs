//! Guesses from a document's formulas which names are vectors, numbers, functions and indexes.

mod declarations;
mod votes;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::source::Span;
use crate::syntax::{Chain, Factor, Formula, Script, Statement, greek, is_foreign, is_operator_word, is_order};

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
pub type Key = (String, usize);

#[derive(Clone, Default)]
pub struct Evidence {
    votes: [usize; 6],
    /// Whether it is ever a divisor or under a root.
    is_scalar: bool,
    pub has_gradient: bool,
    /// Whether its index is a bare superscript.
    raised: bool,
    /// By how many its uses with a draw as their index outnumber the others.
    drawn: isize,
    /// How often it is called with a number, as no function of the language is.
    calls_with_numbers: usize,
    /// Whether an expectation is conditioned on it, or it is an iterate, and so is known before its step's draw.
    is_known: bool,
    pub first: Span,
}

#[derive(Default)]
pub struct Inventory {
    pub names: BTreeMap<Key, Evidence>,
    /// The sorts after the last round.
    settled: BTreeMap<Key, Guess>,
    /// Names that stand in subscripts and limits.
    indexes: BTreeMap<String, Span>,
    /// Whether an expectation appears, or a function with a draw as its last argument.
    is_random: bool,
    /// The letter that is then the draw.
    pub draw: &'static str,
    /// For a single formula: what its whole document says.
    document: Option<Rc<Inventory>>,
    /// Whether the document's sorts hold here until the formula shows otherwise.
    is_guided: bool,
}

/// The most rounds of voting; each starts from the sorts of the last.
const ROUNDS: usize = 3;
const COUNTERS: [&str; 11] = ["k", "t", "j", "i", "s", "n", "m", "r", "tau", "ell", "l"];
const HORIZONS: [&str; 5] = ["N", "T", "K", "M", "S"];

impl Evidence {
    fn is_family(&self) -> bool {
        self.drawn > 0
    }

    pub fn calls(&self) -> usize {
        self.votes[Guess::Function as usize]
    }

    pub fn guess(&self) -> Guess {
        let [number, vector, function, set, operator, matrix] = self.votes;
        match () {
            _ if !self.has_gradient && self.calls_with_numbers > number + vector + function + operator => Guess::Matrix,
            _ if !self.has_gradient && operator > number + vector + function => Guess::Operator,
            _ if self.has_gradient && !self.is_scalar || function > number + vector => Guess::Function,
            _ if set > 0 && !self.is_scalar => Guess::Set,
            _ if 3 * matrix > number && !self.is_scalar => Guess::Matrix,
            _ if vector > number => Guess::Vector,
            _ => Guess::Number,
        }
    }
}

fn is_transposed(factor: &Factor) -> bool {
    factor.scripts.iter().any(|script| {
        matches!(script, Script::Transpose) || matches!(script, Script::Sup(letter) if letter.bare_name() == Some("T"))
    })
}

/// Whether a factor is a word of the language, or outside it, rather than a name.
fn is_word(factor: &Factor) -> bool {
    factor.name().is_some_and(|name| {
        is_operator_word(name)
            || is_foreign(name)
            || is_order(name)
            || name.starts_with("\\mathbb")
            || matches!(name, "E" | "\\dots" | "Pi" | "dom")
            || name == "e" && factor.subscript().is_none()
    })
}

/// The word in `x^{new}`.
fn raised_label(factor: &Factor) -> Option<&str> {
    let is_label = |name: &&str| name.len() > 1 && name.chars().all(char::is_alphabetic) && greek(name).is_none();
    factor.superscript()?.bare_name().filter(is_label)
}

/// The superscript, unless it is an index in brackets, a label or a transposition.
fn power(factor: &Factor) -> Option<&Factor> {
    let is_other = is_transposed(factor) || raised_label(factor).is_some();
    factor.superscript().filter(|sup| sup.bracketed_index().is_none() && !is_other)
}

/// The letter of the draw in the arguments `(x, \xi)`, `(\xi, x)` or `(x; i_k)`, and which of the two it is.
fn drawn_argument(factor: &Factor) -> Option<(&'static str, usize)> {
    let [first, last] = &factor.group()?.items[..] else { return None };
    let among = |item: &Chain, letters: &[&'static str]| {
        letters.iter().copied().find(|letter| item.factor().and_then(Factor::name) == Some(letter))
    };
    among(last, &["xi", "zeta", "i"]).map(|draw| (draw, 1)).or_else(|| Some((among(first, &["xi", "zeta"])?, 0)))
}

impl Inventory {
    pub fn of<'a>(formulas: impl Iterator<Item = &'a Formula> + Clone) -> Inventory {
        Inventory::default().counted(formulas)
    }

    /// Other ways to declare the names of one of the document's formulas.
    pub fn rereadings(self: &Rc<Inventory>, formula: &Formula) -> [Vec<Statement>; 2] {
        [true, false].map(|is_guided| {
            let is_random = is_guided && self.is_random;
            let own = Inventory { document: Some(self.clone()), is_guided, is_random, ..Inventory::default() };
            own.counted([formula].into_iter()).statements()
        })
    }

    fn counted<'a>(mut self, formulas: impl Iterator<Item = &'a Formula> + Clone) -> Inventory {
        let mut sides = formulas.clone().flat_map(Formula::chains).flat_map(Chain::sides);
        let arguments = sides.find_map(|side| side.find(&mut |factor| drawn_argument(factor).is_some()));
        let draw = arguments.and_then(drawn_argument).map(|(draw, _)| draw);
        let usual = self.document.as_ref().filter(|_| self.is_guided).map_or("i", |document| document.draw);
        (self.draw, self.is_random) = (draw.unwrap_or(usual), self.is_random || draw.is_some());
        for _ in 0..ROUNDS {
            self.names
                .values_mut()
                .for_each(|evidence| (evidence.votes, evidence.drawn, evidence.calls_with_numbers) = ([0; 6], 0, 0));
            formulas.clone().flat_map(Formula::chains).for_each(|chain| self.chain(chain));
            self.defer_to_document();
            let is_seen = |(_, evidence): &(&Key, &Evidence)| evidence.votes != [0; 6];
            let settled =
                self.names.iter().filter(is_seen).map(|(key, evidence)| (key.clone(), evidence.guess())).collect();
            if std::mem::replace(&mut self.settled, settled) == self.settled {
                break;
            }
        }
        self
    }

    /// The document decides where the formula has no say, and what it takes for a matrix stays one.
    fn defer_to_document(&mut self) {
        let Some(document) = &self.document else { return };
        for (key, own) in &mut self.names {
            let Some(usual) = document.names.get(key) else { continue };
            let is_called = matches!(own.guess(), Guess::Function | Guess::Operator);
            let is_matrix = usual.guess() == Guess::Matrix && usual.votes[Guess::Matrix as usize] > 0;
            if own.votes == [0; 6] || is_matrix && !own.is_scalar && !is_called {
                own.votes = usual.votes;
            }
            // Within one formula, a name that is called once is called wherever brackets follow it.
            own.votes[Guess::Function as usize] *= 2;
            own.raised |= usual.raised;
        }
    }

    fn is_counter(&self, name: &str) -> bool {
        COUNTERS.contains(&name) || HORIZONS.contains(&name) || name == self.draw
    }

    /// Whether a script is built from indexes and numbers, rather than being a label.
    fn is_indexing(&self, script: &Factor) -> bool {
        let mut letters = 0;
        let foreign = script.find(&mut |part| {
            letters += usize::from(part.name().is_some());
            part.name().is_some_and(|name| !self.is_counter(name))
        });
        foreign.is_none() && !(letters > 2 && script.items().len() == 1 && script.items()[0].first.terms.len() == 1)
    }

    pub fn key(&self, factor: &Factor) -> Option<Key> {
        let mut name = factor.marked_name().filter(|_| !is_word(factor))?.into_owned();
        let mut count = 0;
        if let Some(label) = raised_label(factor) {
            name = format!("{name}^{{{label}}}");
        }
        match factor.subscript() {
            Some(sub) if self.is_indexing(sub) => count = sub.items().len(),
            Some(sub) => name = format!("{name}_{{{}}}", sub.label()?),
            None => {}
        }
        let sup = factor.superscript().filter(|sup| self.is_indexing(sup) && !is_transposed(factor));
        let mut inventories = [Some(self), self.document.as_deref()].into_iter().flatten();
        let raised = sup.is_some()
            && inventories.any(|any| any.names.get(&(name.clone(), count + 1)).is_some_and(|evidence| evidence.raised));
        count += sup.map_or(0, |sup| sup.bracketed_index().map_or(usize::from(raised), <[Chain]>::len));
        Some((name, count))
    }

    pub fn sort(&self, factor: &Factor) -> Option<Guess> {
        self.settled(&self.key(factor)?)
    }

    fn settled(&self, key: &Key) -> Option<Guess> {
        let usual = || self.document.as_ref().filter(|_| self.is_guided)?.settled.get(key);
        self.settled.get(key).or_else(usual).copied()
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
                most < 2 + (all - most) || all - most > 1 || evidence.votes[Guess::Function as usize] % most > 0
            })
        };
        formula.chains().flat_map(Chain::sides).all(|side| side.find(&mut is_doubtful).is_none())
    }

    /// Whether the name is declared as an `index`.
    pub fn is_index(&self, name: &str) -> bool {
        self.indexes.contains_key(name) && COUNTERS.contains(&name)
    }

    pub fn has_draws(&self) -> bool {
        self.is_random
    }
}
