//! Proximal steps and projections.

use super::Elaborator;
use super::terms::{Operand, Row};
use crate::syntax::{Chain, Factor, Fault, Joint, Reading, Sum};
use crate::term::{Op, Sort, Term};

impl Elaborator {
    pub(super) fn prox(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
        let (items, group) = self.exactly(if word.subscript().is_some() { 1 } else { 3 }, word, row)?;
        let mut parts = word.subscript().map_or_else(Vec::new, |sub| sub.items().into_owned());
        parts.extend(word.superscript().into_iter().flat_map(|sup| sup.items().into_owned()));
        parts.extend_from_slice(items);
        let (step, function) = match &parts[..] {
            [function, step, _] if function.factor().is_some_and(|name| self.names_a(name, Sort::Function)) => {
                (self.typed_item(step, Sort::Real)?, self.map_of(&function.first, Some(Sort::Function))?)
            }
            [step, function, _] => {
                (self.typed_item(step, Sort::Real)?, self.map_of(&function.first, Some(Sort::Function))?)
            }
            [scaled, _] => self.scaled_function(&scaled.first)?,
            _ => return Err(Fault::malformed(word.span, "write `prox(eta, h, x)` or `prox_{eta h}(x)`")),
        };
        let point = self.typed_item(&items[items.len() - 1], Sort::Vector)?;
        self.scripted(
            Operand::new(Term::new(Op::Prox, &[step, function, point]), word.span.to(group.span)),
            &group.scripts,
        )
    }

    /// `(I + eta subgrad h)^{-1}(x)`, which is a proximal step.
    pub(super) fn resolvent(&mut self, factor: &Factor, row: &mut Row) -> Option<Reading<Operand>> {
        let [Chain { first: Sum { terms, .. }, .. }] = &factor.group()?.items[..] else { return None };
        let [identity, scaled] = &terms[..] else { return None };
        let is_identity = matches!(&identity.factors[..], [name] if matches!(name.bare_name(), Some("I" | "Id")) && self.lookup(name).is_none());
        let [step @ .., sign, function] = &scaled.factors[..] else { return None };
        if !is_identity
            || identity.negative
            || scaled.negative
            || sign.bare_name() != Some("subgrad")
            || sign.joint == Joint::Over
            || !factor.is_inverse()
        {
            return None;
        }
        let mut read = || {
            let step = if step.is_empty() { 1.into() } else { self.product(step)? };
            let step = self.expect(step, Sort::Real, factor.span)?;
            let function = self.map_of(&function.clone().into(), Some(Sort::Function))?;
            let (items, group) = self.exactly(1, factor, row)?;
            let term = Term::new(Op::Prox, &[step, function, self.typed_item(&items[0], Sort::Vector)?]);
            self.scripted(Operand::new(term, factor.span.to(group.span)), &group.scripts)
        };
        Some(read())
    }

    /// The step size and the function in the subscript of `prox_{eta h}`.
    fn scaled_function(&mut self, scaled: &Sum) -> Reading<(Term, Term)> {
        let mut factors = scaled.factors().unwrap_or_default().to_vec();
        let Some(at) =
            factors.iter().position(|factor| self.names_a(factor, Sort::Function) && factor.joint != Joint::Over)
        else {
            return Ok((1.into(), self.map_of(scaled, Some(Sort::Function))?));
        };
        let function = factors.remove(at);
        if factors.first().is_none_or(|first| first.joint == Joint::Over) {
            factors.insert(0, Factor::number("1", function.span));
        }
        let step = self.product(&factors)?;
        Ok((self.expect(step, Sort::Real, scaled.span)?, self.map_of(&function.into(), Some(Sort::Function))?))
    }

    pub(super) fn projection(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
        if word.superscript().is_some() || word.subscript().is_some_and(|sub| sub.items().len() > 1) {
            return Err(Fault::outside(word.span, "projections other than the Euclidean one are outside the language"));
        }
        let (items, group) = self.exactly(if word.subscript().is_some() { 1 } else { 2 }, word, row)?;
        let set = self.typed_item(&word.subscript().map_or(items.into(), Factor::items)[0], Sort::Set)?;
        let point = self.typed_item(&items[items.len() - 1], Sort::Vector)?;
        self.scripted(Operand::new(Term::new(Op::Project, &[set, point]), word.span.to(group.span)), &group.scripts)
    }
}
