//! Guesses from a document's formulas which names are vectors, numbers, functions and indexes.

use std::collections::BTreeMap;

use crate::source::Span;
use crate::syntax::{Atom, Bracket, Chain, Factor, Formula, Joint, Script, Sign, Sum, is_foreign, is_operator_word};
use crate::term::{Relation, Set};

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

    fn vote(&mut self, factor: &Factor, guess: Option<Guess>) -> Option<&mut Evidence> {
        let mut key = self.key(factor)?;
        let power = factor.superscript().filter(|sup| sup.bracketed_index().is_none() && !is_transposed(factor));
        let raises = guess == Some(Guess::Vector)
            && factor.subscript().is_none()
            && key.1 == 0
            && power.is_some_and(|sup| is_indexing(sup) && !sup.is_number("2"));
        key.1 += usize::from(raises);
        for script in [factor.subscript(), factor.superscript()]
            .into_iter()
            .flatten()
            .filter(|script| key.1 > 0 && is_indexing(script))
        {
            self.note_indexes(script);
        }
        let evidence = self.names.entry(key).or_insert_with(|| Evidence { first: factor.span, ..Evidence::default() });
        evidence.raised |= raises;
        evidence.is_family |=
            factor.subscript().and_then(|sub| sub.find(&mut |part| part.name() == Some("i"))).is_some();
        guess.into_iter().for_each(|guess| evidence.votes[guess as usize] += 1);
        Some(evidence)
    }

    fn note_indexes(&mut self, script: &Factor) {
        script.find(&mut |part| {
            if let Some(name) = part.name().filter(|name| is_counter(name)) {
                self.indexes.entry(name.to_owned()).or_insert(part.span);
            }
            false
        });
    }

    fn chain(&mut self, chain: &Chain) {
        if let [link] = &chain.links[..]
            && link.sign == Sign::In
        {
            let is_set = link.right.factor().is_some_and(|set| self.vote(set, Some(Guess::Set)).is_some());
            let is_subgradient = link.right.terms[0].factors[0].name() == Some("subgrad");
            self.sum(&chain.first, (is_set || is_subgradient).then_some(Guess::Vector));
            return if is_subgradient {
                self.sum(&link.right, None)
            };
        }
        let orders = chain.links.iter().any(|link| matches!(link.sign, Sign::Compare(relation) if !matches!(relation, Relation::Equal | Relation::NotEqual)));
        let sort = if orders { Some(Guess::Number) } else { chain.sides().find_map(|side| self.sort_of_sum(side)) };
        chain.sides().for_each(|side| self.sum(side, sort));
    }

    fn sort_of_sum(&self, sum: &Sum) -> Option<Guess> {
        sum.terms.iter().filter(|term| !term.factors[0].is_number("0")).find_map(|term| {
            let sorts: Vec<_> = self.operands(&term.factors).into_iter().map(|(_, sort)| sort).collect();
            match sorts.iter().filter(|sort| **sort == Some(Guess::Vector)).count() {
                _ if term.factors.iter().any(|factor| matches!(factor.scripts.last(), Some(Script::Transpose))) => {
                    Some(Guess::Number)
                }
                _ if sorts.last().is_none_or(Option::is_none) => None,
                1 => Some(Guess::Vector),
                _ => Some(Guess::Number),
            }
        })
    }

    /// Whether the factor at `at` is a function or word that the next one is the argument of.
    fn is_call(&self, row: &[Factor], at: usize) -> bool {
        let Some(items) = row
            .get(at + 1)
            .filter(|next| next.joint == Joint::Beside)
            .and_then(Factor::group)
            .map(|group| &group.items)
        else {
            return false;
        };
        let after_sign = at > 0 && matches!(row[at - 1].name(), Some("grad" | "subgrad"));
        let is_lone_name = items.len() == 1
            && items[0].factor().is_some_and(|only| {
                only.name().is_some() && (only.superscript().is_none() || row[at + 1].scripts.is_empty())
            });
        match row[at].name() {
            Some("E" | "\\mathbb{E}" | "sum" | "prod" | "grad") | None => false,
            Some("min" | "max") => row[at].subscript().is_none(),
            Some(name) => {
                is_word(name)
                    || after_sign
                    || matches!(self.sort(&row[at]), Some(Guess::Function | Guess::Operator))
                    || is_lone_name && row[at + 1].scripts.is_empty()
            }
        }
    }

    /// Where each operand of a product starts, and its sort if that is known.
    fn operands(&self, row: &[Factor]) -> Vec<(usize, Option<Guess>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(factor) = row.get(at) {
            let is_call = self.is_call(row, at);
            let gives_vector =
                at > 0 && row[at - 1].name() == Some("grad") || matches!(factor.name(), Some("prox" | "proj" | "Pi"));
            let sort = match &factor.atom {
                _ if is_call && (gives_vector || is_transposed(&row[at + 1])) => Some(Guess::Vector),
                _ if is_call && self.key(factor).is_some() => {
                    self.sort(factor).map(|sort| if sort == Guess::Operator { Guess::Vector } else { Guess::Number })
                }
                _ if is_call => Some(Guess::Number),
                Atom::Name(_)
                    if factor.marked_name().is_some_and(|name| name.ends_with("^*"))
                        && self.is_function(factor.name()) =>
                {
                    Some(Guess::Number)
                }
                Atom::Name(_) => self.sort(factor).filter(|sort| matches!(sort, Guess::Number | Guess::Vector)),
                Atom::Group(group)
                    if group.bracket.is_plain() && (factor.superscript().is_none() || is_transposed(factor)) =>
                {
                    self.sort_of_sum(&group.items[0].first)
                }
                Atom::Fraction(parts) => self.operands(&parts[..1]).first().and_then(|(_, sort)| *sort),
                _ => Some(Guess::Number),
            };
            if is_call || !factor.name().is_some_and(is_word) {
                found.push((at, sort));
            }
            at += 1 + usize::from(is_call);
        }
        found
    }

    fn has_gradient(&self, factor: &Factor) -> bool {
        self.key(factor).and_then(|key| self.names.get(&key)).is_some_and(|evidence| evidence.has_gradient)
    }

    fn is_function(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.settled.get(&(name.to_owned(), 0)) == Some(&Guess::Function))
    }

    fn sum(&mut self, sum: &Sum, sort: Option<Guess>) {
        let sort = sort.or_else(|| self.sort_of_sum(sum).filter(|_| sum.terms.len() > 1));
        sum.terms.iter().for_each(|term| self.product(&term.factors, sort));
    }

    fn product(&mut self, row: &[Factor], sort: Option<Guess>) {
        for word in row.iter().filter(|word| word.name().is_some_and(is_word)) {
            self.word(word);
        }
        let operands = self.operands(row);
        let ends = |at: usize| &row[at + usize::from(self.is_call(row, at))];
        let transposed = operands.iter().position(|(at, sort)| {
            is_transposed(ends(*at))
                && (*sort != Some(Guess::Number) || ends(*at).superscript().is_none())
                && *at + 1 < row.len()
        });
        let vectors = operands.iter().filter(|(_, sort)| *sort == Some(Guess::Vector)).count();
        let last = operands.iter().rposition(|(at, _)| row[*at].joint != Joint::Over);
        for (place, (at, known)) in operands.iter().copied().enumerate() {
            let factor = &row[at];
            let is_vector = known == Some(Guess::Vector) && (sort != Some(Guess::Number) || vectors > 1)
                || transposed.is_some_and(|first| place == first || Some(place) == last)
                || sort == Some(Guess::Vector) && Some(place) == last && (vectors == 0 || operands.len() == 1);
            let before_vector = operands.get(place + 1).is_some_and(|(_, next)| *next == Some(Guess::Vector))
                || transposed.is_some_and(|first| place >= first && Some(place) != last);
            let is_capital = factor.name().is_some_and(|name| {
                name != "L" && name.trim_start_matches("\\mathcal{").starts_with(char::is_uppercase)
            });
            let wanted = match () {
                _ if is_capital
                    && (before_vector || sort.is_none() && operands.len() > 1)
                    && !self.is_call(row, at) =>
                {
                    Some(Guess::Matrix)
                }
                _ if is_vector => Some(Guess::Vector),
                _ => (sort.is_some() || vectors > 0).then_some(Guess::Number),
            };
            if self.is_call(row, at) {
                self.call(row, at, is_vector);
            } else {
                self.factor(factor, wanted, factor.joint == Joint::Over);
            }
        }
    }

    fn word(&mut self, word: &Factor) {
        self.is_random |= matches!(word.name(), Some("E" | "\\mathbb{E}"));
        for script in [word.subscript(), word.superscript()].into_iter().flatten() {
            match word.name() {
                Some("proj" | "Pi") => _ = self.vote(script, Some(Guess::Set)),
                Some("prox") => {
                    let items = script.items();
                    if let Some((function, step)) = items[0].first.factors().and_then(<[Factor]>::split_last) {
                        self.vote(function, Some(Guess::Function))
                            .into_iter()
                            .for_each(|evidence| evidence.votes[Guess::Function as usize] += 9);
                        self.product(step, Some(Guess::Number));
                    }
                }
                Some("e") => self.factor(script, Some(Guess::Number), true),
                _ => self.note_indexes(script),
            }
        }
    }

    fn call(&mut self, row: &[Factor], at: usize, is_vector: bool) {
        let mut head = row[at].clone();
        // `\nabla_i f` is the gradient of `f_i`.
        let component = row[..at]
            .last()
            .filter(|sign| sign.name() == Some("grad"))
            .and_then(Factor::subscript)
            .filter(|sub| sub.name() == Some("i"));
        head.scripts.extend(component.filter(|_| row[at].subscript().is_none()).cloned().map(Script::Sub));
        let (head, items) = (&head, row[at + 1].group().map_or(&[][..], |group| &group.items));
        let is_numeric = head.name().is_some_and(|name| is_word(name) && !matches!(name, "prox" | "proj" | "Pi"));
        let of_numbers = items.iter().any(|item| {
            item.factor()
                .and_then(Factor::bare_name)
                .is_some_and(|name| is_counter(name) && self.indexes.contains_key(name))
        });
        let is_gradient = at > 0 && row[at - 1].name() == Some("grad");
        let guess = if is_vector && !is_gradient { Guess::Operator } else { Guess::Function };
        if let Some(evidence) = self.vote(head, Some(if of_numbers { Guess::Matrix } else { guess })) {
            evidence.has_gradient |= is_gradient;
        }
        items.iter().for_each(|item| {
            self.sum(&item.first, Some(if is_numeric || of_numbers { Guess::Number } else { Guess::Vector }))
        });
    }

    fn factor(&mut self, factor: &Factor, sort: Option<Guess>, is_scalar: bool) {
        let power = factor.superscript().filter(|sup| sup.bracketed_index().is_none() && !is_transposed(factor));
        let sort =
            if power.is_some() && (factor.name().is_none() || sort.is_none()) { Some(Guess::Number) } else { sort };
        match &factor.atom {
            Atom::Name(_) => self.vote(factor, sort).into_iter().for_each(|evidence| evidence.is_scalar |= is_scalar),
            Atom::Group(group) => {
                let inner =
                    match group.bracket {
                        Bracket::Norm
                            if self.sort_of_sum(&group.items[0].first) == Some(Guess::Number)
                                && group.items[0].first.terms.iter().all(|term| {
                                    self.is_call(&term.factors, 0) && self.has_gradient(&term.factors[0])
                                }) =>
                        {
                            Some(Guess::Number)
                        }
                        Bracket::Norm | Bracket::Angle => Some(Guess::Vector),
                        bracket if bracket.is_plain() => sort.filter(|sort| *sort != Guess::Matrix),
                        _ => Some(Guess::Number),
                    };
                for item in &group.items {
                    self.sum(&item.first, inner);
                    let factors = item.first.terms.iter().flat_map(|term| &term.factors);
                    for name in factors.filter(|_| is_scalar && group.bracket.is_plain()) {
                        self.key(name)
                            .and_then(|key| self.names.get_mut(&key))
                            .into_iter()
                            .for_each(|evidence| evidence.is_scalar = true);
                    }
                }
            }
            Atom::Fraction(parts) | Atom::Root(parts) => {
                self.factor(&parts[0], sort.filter(|sort| *sort != Guess::Matrix), false);
                self.factor(&parts[1], Some(Guess::Number), true);
            }
            Atom::Number(_) | Atom::Hole(_) => {}
        }
        if let Some(power) = power.filter(|_| sort != Some(Guess::Vector)) {
            self.factor(power, Some(Guess::Number), true);
        }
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
