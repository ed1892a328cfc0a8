//! Each use of a name votes for a sort, given the sorts that the last round settled on.

use super::{Evidence, Guess, Inventory, drawn_argument, is_transposed, is_word, power};
use crate::syntax::{Atom, Bracket, Chain, Factor, Joint, Script, Sign, Sum, is_expectation};
use crate::term::Relation;

impl Inventory {
    fn vote(&mut self, factor: &Factor, guess: Option<Guess>) -> Option<&mut Evidence> {
        let mut key = self.key(factor)?;
        let power = power(factor);
        let raises = guess == Some(Guess::Vector)
            && factor.subscript().is_none()
            && key.1 == 0
            && power.is_some_and(|sup| self.is_indexing(sup) && !sup.is_number("2"));
        key.1 += usize::from(raises);
        for script in [factor.subscript(), factor.superscript()].into_iter().flatten() {
            if key.1 > 0 && self.is_indexing(script) {
                self.note_indexes(script);
            }
        }
        let evidence = self.names.entry(key).or_insert_with(|| Evidence { first: factor.span, ..Evidence::default() });
        evidence.raised |= raises;
        let is_drawn =
            factor.subscript().and_then(|sub| sub.find(&mut |part| part.name() == Some(self.draw))).is_some();
        let is_next = |index: &Factor| {
            index.indexes().iter().any(|item| matches!(&item.first.terms[..], [_, shift] if !shift.negative))
        };
        evidence.is_known |=
            self.document.is_some() && factor.subscript().or(factor.superscript()).is_some_and(is_next);
        evidence.drawn += if is_drawn { 1 } else { -1 };
        guess.into_iter().for_each(|guess| evidence.votes[guess as usize] += 1);
        Some(evidence)
    }

    fn note_indexes(&mut self, script: &Factor) {
        script.find(&mut |part| {
            if let Some(name) = part.name().filter(|name| self.is_counter(name)) {
                self.indexes.entry(name.to_owned()).or_insert(part.span);
            }
            false
        });
    }

    pub(super) fn chain(&mut self, chain: &Chain) {
        let is_argmin = |side: &Sum| side.terms[0].factors[0].name() == Some("argmin");
        if chain.sides().any(is_argmin) {
            for side in chain.sides() {
                self.sum(side, Some(if is_argmin(side) { Guess::Number } else { Guess::Vector }));
            }
            return;
        }
        if let [link] = &chain.links[..]
            && link.sign == Sign::In
        {
            let is_set = link.right.factor().is_some_and(|set| self.vote(set, Some(Guess::Set)).is_some());
            let is_subgradient = link.right.terms[0].factors[0].name() == Some("subgrad");
            self.sum(&chain.first, (is_set || is_subgradient).then_some(Guess::Vector));
            if is_subgradient {
                self.sum(&link.right, None);
            }
            return;
        }
        let is_order = |relation| !matches!(relation, Relation::Equal | Relation::NotEqual);
        let orders = chain.links.iter().any(|link| matches!(link.sign, Sign::Compare(relation) if is_order(relation)));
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
            Some("argmin") if row[at].subscript().is_some() => false,
            Some(_) => {
                is_word(&row[at])
                    || after_sign
                    || drawn_argument(&row[at + 1]).is_some_and(|(draw, _)| draw == self.draw)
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
            if is_call || !is_word(factor) {
                found.push((at, sort));
            }
            at += 1 + usize::from(is_call);
        }
        found
    }

    fn has_gradient(&self, factor: &Factor) -> bool {
        self.key(factor).and_then(|key| self.names.get(&key)).is_some_and(|evidence| evidence.has_gradient)
    }

    /// As in `f(x) - f(y)`, whose norm is an absolute value.
    fn adds_function_values(&self, sum: &Sum) -> bool {
        self.sort_of_sum(sum) == Some(Guess::Number)
            && sum.terms.iter().all(|term| self.is_call(&term.factors, 0) && self.has_gradient(&term.factors[0]))
    }

    fn is_function(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.settled(&(name.to_owned(), 0)) == Some(Guess::Function))
    }

    fn sum(&mut self, sum: &Sum, sort: Option<Guess>) {
        let sort = sort.or_else(|| self.sort_of_sum(sum).filter(|_| sum.terms.len() > 1));
        sum.terms.iter().for_each(|term| self.product(&term.factors, sort));
    }

    fn product(&mut self, row: &[Factor], sort: Option<Guess>) {
        for word in row.iter().filter(|word| is_word(word)) {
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
                let is_increment = name.len() > "Delta".len() && name.starts_with("Delta");
                name != "L" && !is_increment && name.trim_start_matches("\\mathcal{").starts_with(char::is_uppercase)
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
        self.is_random |= word.name().is_some_and(is_expectation);
        for script in [word.subscript(), word.superscript()].into_iter().flatten() {
            match word.name() {
                Some("proj" | "Pi") => {
                    _ = script.items()[0].factor().map(|set| self.vote(set, Some(Guess::Set)).is_some())
                }
                Some("argmin") => self.chain(&script.items()[0]),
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
            .filter(|sub| sub.name() == Some(self.draw));
        head.scripts.extend(component.filter(|_| row[at].subscript().is_none()).cloned().map(Script::Sub));
        let mut items = row[at + 1].group().map_or(&[][..], |group| &group.items);
        // And `f(x; i)` is `f_i(x)`.
        if let Some((_, place)) =
            drawn_argument(&row[at + 1]).filter(|(draw, _)| *draw == self.draw && head.subscript().is_none())
        {
            head.scripts.extend(items[place].factor().cloned().map(Script::Sub));
            items = std::slice::from_ref(&items[1 - place]);
        }
        let head = &head;
        let is_numeric = is_word(head) && !matches!(head.name(), Some("prox" | "proj" | "Pi"));
        let of_numbers = items.iter().any(|item| {
            item.factor()
                .and_then(Factor::bare_name)
                .is_some_and(|name| self.is_counter(name) && self.indexes.contains_key(name))
        });
        let is_gradient = at > 0 && row[at - 1].name() == Some("grad");
        let guess = if is_vector && !is_gradient { Guess::Operator } else { Guess::Function };
        if let Some(evidence) = self.vote(head, (!of_numbers).then_some(guess)) {
            evidence.calls_with_numbers += usize::from(of_numbers);
            evidence.has_gradient |= is_gradient;
        }
        items.iter().for_each(|item| {
            self.sum(&item.first, Some(if is_numeric || of_numbers { Guess::Number } else { Guess::Vector }))
        });
    }

    fn factor(&mut self, factor: &Factor, sort: Option<Guess>, is_scalar: bool) {
        let power = power(factor);
        let sort =
            if power.is_some() && (factor.name().is_none() || sort.is_none()) { Some(Guess::Number) } else { sort };
        match &factor.atom {
            Atom::Name(_) => self.vote(factor, sort).into_iter().for_each(|evidence| evidence.is_scalar |= is_scalar),
            Atom::Group(group) => {
                let inner = match group.bracket {
                    Bracket::Norm if self.adds_function_values(&group.items[0].first) => Some(Guess::Number),
                    Bracket::Norm | Bracket::Angle => Some(Guess::Vector),
                    bracket if bracket.is_plain() => sort.filter(|sort| *sort != Guess::Matrix),
                    _ => Some(Guess::Number),
                };
                for name in group.given.iter().filter_map(Chain::factor) {
                    if !name.name().is_some_and(|name| name.starts_with("\\mathcal") || name == "F") {
                        self.vote(name, Some(Guess::Vector)).into_iter().for_each(|evidence| evidence.is_known = true);
                    }
                }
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
}
