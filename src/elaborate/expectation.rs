//! `E`, `E_k` and `E[X | …]`.

use super::Elaborator;
use super::factors::powers;
use super::scope::Known;
use super::terms::{Operand, Row};
use crate::source::Span;
use crate::syntax::{self, Atom, Bracket, Chain, Factor, Fault, Group, Joint, Reading, Sign};
use crate::term::{Op, Role, Sort, Symbol, Term};

/// The plain draws that a term depends on.
pub fn plain_draws(term: Term) -> Vec<Symbol> {
    let is_plain = |symbol: &&Symbol| symbol.role() == Role::Variable && matches!(symbol.sort(), Sort::Draw(_));
    let mut draws: Vec<Symbol> = term.symbols().iter().filter(is_plain).copied().collect();
    draws.sort_by_key(|draw| (draw.name(), draw.serial()));
    draws
}

fn successor(index: Term) -> Term {
    match index.view() {
        (Op::Add, &[next, last]) if last == -Term::from(1) => next,
        _ => index + 1,
    }
}

/// A factor's group, or the one bracket that its braces hold.
fn printed_group(factor: &Factor) -> Option<&Group> {
    let group = factor.group()?;
    let inner = match &group.items[..] {
        [only] if group.bracket == Bracket::Brace && group.given.is_empty() => only.factor(),
        _ => None,
    };
    inner.filter(|inner| inner.scripts.is_empty()).and_then(printed_group).or(Some(group))
}

impl Elaborator {
    pub(super) fn expectation(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
        if self.in_document() && word.superscript().is_some_and(|power| !matches!(power.atom, Atom::Number(_))) {
            return Err(self.ambiguous(word.span, "E_k[…]", "E[…]^k").help("write one of them"));
        }
        let bracketed =
            row.first().filter(|next| next.joint == Joint::Beside).and_then(|next| Some((next, printed_group(next)?)));
        // Braces are not printed, so `E{\|g\|}^2` averages the square.
        let is_printed = |(_, group): &(_, &Group)| {
            group.bracket != Bracket::Brace || !group.given.is_empty() || !self.in_document()
        };
        let Some((brackets, group)) = bracketed.filter(is_printed) else {
            // Without brackets it reaches to the next `E`.
            let is_expectation = |factor: &Factor| factor.name().is_some_and(syntax::is_expectation);
            let leading = row.iter().take_while(|factor| is_expectation(factor)).count();
            let end = row.iter().skip(leading).position(is_expectation).map_or(row.len(), |at| at + leading);
            if let Some((braces, _)) = bracketed.filter(|_| end > 1) {
                self.doubt_braces(braces);
            }
            let body = self.body(word, row.split_off(..end).unwrap_or_default())?;
            let term = self.average_of(body.term, word, &[], body.span)?;
            return self.scripted(Operand { term, ..body }, powers(word, false));
        };
        *row = &row[1..];
        let span = word.span.to(brackets.span);
        let [only] = &group.items[..] else { return Err(Fault::malformed(span, "an expectation takes one term")) };
        let body = self.item(only)?;
        self.sizes.check(body, span)?;
        let continues = !brackets.scripts.is_empty() || row.first().is_some_and(|next| next.joint == Joint::Beside);
        if self.in_document() && continues && !matches!(group.bracket, Bracket::Square | Bracket::Curly) {
            self.doubt =
                Some(format!("`{}` has two readings: the expectation may reach past the bracket", self.written(span)));
        }
        let term = self.average_of(self.arithmetic(body, only.span())?, word, &group.given, span)?;
        self.scripted(Operand::new(term, span), powers(word, false).chain(&brackets.scripts))
    }

    fn average_of(&mut self, body: Term, word: &Factor, given: &[Chain], span: Span) -> Reading<Term> {
        if self.is_inferred() && plain_draws(body).is_empty() && !body.mentions_process() {
            let fault = Fault::outside(span, "this expectation needs assumptions that say what is random");
            return Err(fault.help("`verify init` drafts them"));
        }
        let mut step = Vec::new();
        for item in word.subscript().map(Factor::items).as_deref().unwrap_or_default() {
            // `E_{i \sim D}` is `E_i`.
            let term = if matches!(&item.links[..], [link] if link.sign == Sign::DrawnFrom) {
                self.sum(&item.first)
            } else {
                self.item(item)
            }?;
            match (term.head(), term.checked_sort()) {
                (Some(draw), Some(Sort::Draw(_))) if draw.role() == Role::Variable && given.is_empty() => {
                    if word.subscript().is_some_and(|sub| sub.items().len() > 1) {
                        return Err(Fault::outside(word.span, "write one `E_i` for each draw"));
                    }
                    return Ok(body.mean_over(draw));
                }
                (Some(draw), _) if draw.role() == Role::Drawn => {
                    step = term.args().to_vec();
                    // `E_{i_k}` is `E_k` if nothing else is left to average over.
                    let draws = self.scope.known.iter().filter(|known| matches!(known, Known::StepDraw(_))).count();
                    if !plain_draws(body).is_empty() || self.steps_ahead(body, &step).is_gt() {
                        return Err(self.ambiguous(span, "E_k[…]", "the mean over that one draw").help("write `E_k`"));
                    }
                    if draws > 1 {
                        self.doubt =
                            Some(format!("`{}` was read as the mean over all draws of its step", self.written(span)));
                    }
                }
                (_, Some(Sort::Vector)) if self.in_document() => {
                    return Err(self
                        .ambiguous(span, "the mean over that vector", "the mean given it")
                        .help("write `E_k` or `E`"));
                }
                _ => step
                    .push(self.expect(term, Sort::Real, item.span()).and_then(|index| self.whole(index, item.span()))?),
            }
        }
        if !given.is_empty() {
            step = self.condition(given, body, span)?;
        }
        let mean = plain_draws(body).into_iter().rev().fold(body, Term::mean_over);
        if !mean.mentions_process() {
            return Ok(mean);
        }
        if self.scope.step_depth() == 0 {
            self.scope.known.push(Known::IdleExpectation(span));
            return Ok(mean);
        }
        if self.arguments.iter().any(|argument| argument.head().is_some_and(|name| body.mentions(name))) {
            let message =
                "in a defined function, `E` can average over plain draws only, since it holds the arguments fixed";
            return Err(
                Fault::malformed(span, message).help("make the iterate an argument, or define a sequence instead")
            );
        }
        Ok(mean.expect(&step))
    }

    /// The step that `| x_k` or `| \mathcal F_k` stands for.
    fn condition(&mut self, given: &[Chain], body: Term, span: Span) -> Reading<Vec<Term>> {
        let outside = || {
            Fault::outside(span, "this condition is outside the language")
                .help("write `E_k[…]`, or give it a `notation`")
        };
        let mut steps = Vec::new();
        for item in given.iter().filter(|item| !item.first.is_dots()) {
            let factor = item.factor().ok_or_else(outside)?;
            if self.lookup(factor).is_some() {
                let term = self.item(item)?;
                match term.head().map(Symbol::role) {
                    Some(Role::Adapted) => steps.push(term.args().to_vec()),
                    // The draws up to step k are the past of step k + 1.
                    Some(Role::Drawn)
                        if given.len() > 2
                            && let [index] = term.args() =>
                    {
                        steps.push(vec![successor(*index)])
                    }
                    Some(Role::Fixed) => {}
                    _ => return Err(outside()),
                }
            } else if factor.name().is_some_and(|name| name.starts_with("\\mathcal") || name == "F") {
                let indexes = factor.subscript().or(factor.superscript()).ok_or_else(outside)?.items();
                steps.push(indexes.iter().map(|index| self.typed_item(index, Sort::Natural)).collect::<Reading<_>>()?);
            } else {
                return Err(outside());
            }
        }
        let step = self.latest(steps).ok_or_else(outside)?;
        // Authors differ on whether the past at k includes draw k. If the body looks one step ahead, it does not.
        let ahead = self.steps_ahead(body, &step);
        if ahead.is_gt()
            || ahead.is_lt()
                && plain_draws(body).is_empty()
                && given.iter().any(|item| item.factor().is_some_and(|name| self.lookup(name).is_none()))
        {
            return Err(self
                .ambiguous(span, "E_k[…]", "E_{k+1}[…]")
                .help("write one of them, or give it a `notation`"));
        }
        Ok(step)
    }
}
