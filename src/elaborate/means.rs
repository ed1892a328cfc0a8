//! `1/n sum_{i=1}^n` over a draw, which is a mean.

use super::Elaborator;
use super::folds::range;
use super::terms::{Row, extent};
use crate::syntax::{Atom, Bracket, Chain, Factor, Joint, Product, Reading, Sum, is_expectation, is_operator_word};
use crate::term::{Op, Sort, Symbol, Term};

/// The factors without their divisor `count`, if they have it.
fn without_divisor(row: &[Factor], count: &str) -> Option<Vec<Factor>> {
    let mut row = row.to_vec();
    for at in 0..row.len() {
        let divides = row[at].joint == Joint::Over;
        let Factor { atom, scripts, .. } = &mut row[at];
        if let (Atom::Fraction(parts), false, true) = (atom, divides, scripts.is_empty())
            && let Some(bottom) = without_factor(&parts[1], count)
        {
            parts[1] = bottom;
        } else if let Some(divisor) = without_factor(&row[at], count).filter(|_| divides) {
            row[at] = Factor { joint: Joint::Over, ..divisor };
        } else if !divides && row[at].name() == Some(count) && row[at].is_inverse() {
            row[at] = Factor { joint: row[at].joint, ..Factor::number("1", row[at].span) };
        } else {
            continue;
        }
        return Some(row);
    }
    None
}

fn without_factor(divisor: &Factor, count: &str) -> Option<Factor> {
    let one = Factor::number("1", divisor.span);
    if divisor.bare_name() == Some(count) {
        return Some(one);
    }
    let mut divisor = divisor.clone();
    divisor.inside(&[Bracket::Brace, Bracket::Round])?;
    let Atom::Group(group) = &mut divisor.atom else { return None };
    let [Chain { first: Sum { terms, .. }, .. }] = &mut group.items[..] else { return None };
    let [Product { factors, .. }] = &mut terms[..] else { return None };
    let at = factors.iter().position(|factor| factor.bare_name() == Some(count) && factor.joint != Joint::Over)?;
    factors[at] = Factor { joint: Joint::Times, ..one };
    Some(divisor)
}

impl Elaborator {
    /// For `sum_i`, `sum_{i=1}^n` or `sum_{i=0}^{n-1}` over a declared draw: the draw, and the name of the count.
    pub(super) fn population(&self, word: &Factor) -> Option<(Symbol, String)> {
        if let (Some("sum"), Some(name), None) =
            (word.name(), word.subscript().and_then(Factor::bare_name), word.superscript())
        {
            return Some((self.scope.index(name).filter(|draw| draw.sort() != Sort::Natural)?, "n".to_owned()));
        }
        let (name, (lower, false), (upper, left_out)) = range(word).filter(|_| word.name() == Some("sum"))? else {
            return None;
        };
        let draw = self.scope.index(name.name()?).filter(|draw| draw.sort() != Sort::Natural)?;
        let upper = match upper.factor().map(Factor::items).as_deref() {
            Some([only]) => only.first.clone(),
            _ => upper,
        };

        let count = match &upper.terms[..] {
            [count] if lower.is_number(if left_out { "0" } else { "1" }) => count,
            [count, Product { negative: true, factors }]
                if lower.is_number("0") && !left_out && matches!(&factors[..], [one] if one.is_number("1")) =>
            {
                count
            }
            _ => return None,
        };
        let [count] = &count.factors[..] else { return None };
        Some((draw, count.bare_name()?.to_owned()))
    }

    /// A product such as `eta/n sum_{i=1}^n X`, in which the sum and the divisor together are a mean.
    pub(super) fn average(&mut self, row: Row) -> Option<Reading<Term>> {
        let at = row.iter().position(|word| word.name() == Some("sum"))?;
        if row[at].joint == Joint::Over || row[at].negative || (0..at).any(|word| self.reaches_on(&row[word..])) {
            return None;
        }
        let Some((draw, count)) = self.population(&row[at]) else { return self.average_by_other_letter(row, at) };
        let mean = match without_divisor(&row[..at], &count) {
            Some(weight) => self.mean_with_weight(&weight, draw, &row[at..]),
            // In `sum_{i=1}^n 1/n X` the divisor leads the summand.
            None => {
                let mut first = without_divisor(row.get(at + 1..at + 2)?, &count)?;
                let is_one = |part: &Factor| matches!(&part.atom, Atom::Fraction(parts) if parts.iter().all(|one| one.is_number("1")));
                first.pop_if(|only| is_one(only) && row.get(at + 2).is_some_and(|next| next.joint == Joint::Beside));
                let one = [Factor::number("1", row[at].span)];
                let weight = if at == 0 { &one[..] } else { &row[..at] };
                self.mean_with_weight(weight, draw, &[&row[at..=at], &first, &row[at + 2..]].concat())
            }
        };
        // With a declared count, the sum may be an ordinary one whose index hides the draw.
        (mean.is_ok() || self.scope.name(&count, 0).is_none()).then_some(mean)
    }

    /// Whether a row starts with a word, such as `max_j` or a bare `E`, whose body the mean belongs to.
    fn reaches_on(&self, row: Row) -> bool {
        // In `\log 2 \cdot X` the logarithm has its argument before the dot.
        let is_served = row.get(2).is_some_and(|next| matches!(next.joint, Joint::Times | Joint::Dot));
        let is_word = row[0].name().is_some_and(|name| is_expectation(name) || is_operator_word(name) && !is_served);
        range(&row[0]).is_some() || is_word && self.lookup(&row[0]).is_none() && row[1].group().is_none()
    }

    /// `1/n sum_{j=1}^n f_j`, where `f` is a family and `j` is no declared draw.
    fn average_by_other_letter(&mut self, row: Row, at: usize) -> Option<Reading<Term>> {
        let (name, ..) = range(&row[at])?;
        let letter =
            name.name().filter(|letter| self.scope.index(letter).is_none_or(|index| index.sort() == Sort::Natural))?;
        let mut population = None;
        let mut is_member = |factor: &Factor| {
            let is_indexed = factor.subscript().and_then(Factor::bare_name) == Some(letter);
            let family = self.lookup(factor).filter(|_| is_indexed);
            population = family
                .and_then(|(family, ..)| family.subscript_sorts().pop())
                .filter(|sort| matches!(sort, Sort::Draw(_)));
            population.is_some()
        };
        row[at + 1..].iter().find_map(|factor| factor.find(&mut is_member))?;
        let mean = self.scoped(|this| {
            this.bind_variable(letter, population.unwrap_or(Sort::Natural), name.span);
            this.average(row).transpose()
        });
        mean.transpose()
    }

    /// `\frac{\sum_{i=1}^n X}{n}`.
    pub(super) fn averaged_fraction(&mut self, top: &Factor, bottom: &Factor) -> Option<Reading<Term>> {
        let [only] = top.inside(&[Bracket::Brace])? else { return None };
        let row = only.term()?.factors().filter(|row| row[0].name() == Some("sum"))?;
        let weight = [Factor::number("1", top.span), Factor { joint: Joint::Over, ..bottom.clone() }];
        self.average(&[&weight, row].concat())
    }

    fn mean_with_weight(&mut self, weight: Row, draw: Symbol, row: Row) -> Reading<Term> {
        let weight = self.product(weight).and_then(|term| self.expect(term, Sort::Real, extent(weight)))?;
        let mean = self.body(&row[0], &row[1..])?.term.mean_over(draw);
        let one = Term::from(1);
        Ok(match weight.view() {
            _ if weight == one / 1 || weight == one => mean,
            (Op::Div, &[top, bottom]) if bottom == one => top * mean,
            (Op::Mul, [others @ .., last]) if *last == one / 1 => Term::product(others) * mean,
            _ => weight * mean,
        })
    }
}
