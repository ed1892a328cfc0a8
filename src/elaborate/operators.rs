//! The words that apply to what follows them: `grad`, `prox`, `log` and the like.

use super::Elaborator;
use super::factors::{arguments, powers};
use super::names::Reference;
use super::scope::Meaning;
use super::terms::{Operand, Row};
use crate::syntax::{Chain, Factor, Fault, Joint, Reading, Sum, is_operator_word, is_order};
use crate::term::{Fold, Op, Sort, Symbol, Term};

impl Elaborator {
    /// The value of a word that names an operation; `None` for any other name.
    pub(super) fn operation(&mut self, word: &Factor, row: &mut Row) -> Reading<Option<Operand>> {
        let (sub, sup) = (word.subscript(), word.superscript());
        let name = word.marked_name().unwrap_or_default();
        let called = row.first().is_some_and(|next| next.group().is_some());
        let has_range = sup.is_some() && sub.is_some_and(|sub| !sub.items()[0].links.is_empty());
        let operand = match &*name {
            "grad" => self.gradient(word, row),
            "E" | "\\mathbb{E}" => self.expectation(word, row),
            "sum" => self.fold(Fold::Sum, word, row),
            "prod" => self.fold(Fold::Product, word, row),
            "Sigma" if has_range => self.fold(Fold::Sum, word, row),
            "Pi" if has_range => self.fold(Fold::Product, word, row),
            "min" | "inf" if sub.is_some() => self.fold(Fold::Min, word, row),
            "max" | "sup" if sub.is_some() => self.fold(Fold::Max, word, row),
            "min" | "inf" if let Some(value) = self.least_value(row) => Ok(Operand::new(value, word.span)),
            "min" => self.extremum(Op::Min, word, row),
            "max" => self.extremum(Op::Max, word, row),
            "sqrt" => self.elementary(Op::Sqrt, word, row),
            "abs" => self.elementary(Op::Abs, word, row),
            "exp" => self.elementary(Op::Exp, word, row),
            "log" => self.elementary(Op::Log, word, row),
            "ceil" => self.elementary(Op::Ceil, word, row),
            "floor" => self.elementary(Op::Floor, word, row),
            "prox" => self.prox(word, row),
            "proj" => self.projection(word, row),
            "Pi" | "P" | "\\mathcal{P}" | "pi"
                if sub.is_some_and(|sub| sub.items()[0].factor().is_some_and(|set| self.names_a(set, Sort::Set))) =>
            {
                self.projection(word, row)
            }
            "e" if sub.is_none() && sup.is_some() && self.scope.name("e", 1).is_none() => {
                let exponent = sup.map_or(Ok(1.into()), |exponent| self.number(exponent))?;
                self.scripted(Operand::new(exponent.under(Op::Exp), word.span), powers(word, true))
            }
            _ if called && word.name().is_some_and(|name| is_order(name) || matches!(name, "Omega" | "Theta")) => {
                Err(self.foreign(word))
            }
            "\\mathbb{P}" => Err(self.foreign(word)),
            "subgrad" => {
                Err(Fault::outside(word.span, "a subdifferential or partial derivative is outside the language here")
                    .help("a subgradient is stated as `g in subgrad f(x)`"))
            }
            "argmin" => Err(Fault::outside(word.span, "`argmin` must be the whole right side of `=` or `in`")),
            "inf" | "sup" => {
                Err(Fault::outside(word.span, format!("`{name}` over all points is outside the language")))
            }
            _ => return self.derivative(word, row),
        };
        operand.map(Some)
    }

    pub(super) fn names_a(&self, factor: &Factor, sort: Sort) -> bool {
        self.lookup(factor).is_some_and(|(binding, ..)| binding.sort() == Some(sort))
    }

    pub(super) fn call_arguments<'a>(
        &mut self,
        reference: &Reference,
        name: &Factor,
        row: &mut Row<'a>,
    ) -> Reading<(Vec<Term>, &'a Factor)> {
        let count = reference.arguments();
        let (items, group) = self.exactly(count, name, row)?;
        let Meaning::Definition(definition, _) = reference.binding.meaning else { return Ok((Vec::new(), group)) };
        let parameters = &definition.parameters()[definition.subscripts()..];
        let values = items.iter().zip(parameters).map(|(item, parameter)| self.typed_item(item, parameter.sort()));
        Ok((values.collect::<Reading<_>>()?, group))
    }

    pub(super) fn exactly<'a>(
        &self,
        count: usize,
        name: &Factor,
        row: &mut Row<'a>,
    ) -> Reading<(&'a [Chain], &'a Factor)> {
        arguments(row).filter(|(items, _)| items.len() == count).ok_or_else(|| {
            let plural = if count == 1 { "" } else { "s" };
            Fault::ill_typed(
                name.span,
                format!("`{}` takes {count} argument{plural} in brackets", self.written(name.span)),
            )
        })
    }

    /// A function or operator: a name, or a sum such as `f + h`.
    pub(super) fn map_of(&mut self, sum: &Sum, sort: Option<Sort>) -> Reading<Term> {
        let is_map =
            |this: &Self, factor: &Factor| this.names_a(factor, Sort::Function) || this.names_a(factor, Sort::Operator);
        let term = match sum.factors() {
            Some([_]) if sum.factor().is_some_and(|only| only.name().is_some()) => self.sum(sum)?,
            Some([grad, _]) if grad.name() == Some("grad") => self.sum(sum)?,
            _ if sum.find(&mut |factor| is_map(self, factor)).is_none() => self.sum(sum)?,
            _ => {
                let point = Symbol::local(Sort::Vector, u32::MAX - self.scope.bindings().len() as u32);
                let outer = self.implicit_point.replace(point.into());
                let value = self.sum(sum);
                self.implicit_point = outer;
                let value = value?;
                self.sizes.check(value, sum.span)?;
                if value.mentions(point) { Term::lambda(point, value) } else { value }
            }
        };
        self.expect(
            term,
            sort.unwrap_or(if term.is(Sort::Operator) { Sort::Operator } else { Sort::Function }),
            sum.span,
        )
    }

    fn elementary(&mut self, op: Op, word: &Factor, row: &mut Row) -> Reading<Operand> {
        let (argument, span, scripts) = if let Some((items, group)) = arguments(row) {
            let [only] = items else { return Err(Fault::ill_typed(group.span, "this takes one number")) };
            (self.typed_item(only, Sort::Real)?, group.span, &group.scripts[..])
        } else {
            let argument = self.bare_argument(op == Op::Sqrt, word, row)?;
            (self.expect(argument.term, Sort::Real, argument.span)?, argument.span, &[][..])
        };
        let term = match word.subscript() {
            Some(base) if op == Op::Log => argument.under(Op::Log) / self.number(base)?.under(Op::Log),
            Some(sub) => return Err(Fault::malformed(sub.span, "this subscript means nothing here")),
            None => argument.under(op),
        };
        self.scripted(Operand::new(term, word.span.to(span)), powers(word, false).chain(scripts))
    }

    /// The `a` of `log a`, unless what follows it may belong to it.
    fn bare_argument(&mut self, is_root: bool, word: &Factor, row: &mut Row) -> Reading<Operand> {
        self.require_body(word, row)?;
        let argument = self.operand(row)?;
        let is_tight = |next: &Factor| !next.spaced || self.in_document();
        let (next, joint) = match row.first() {
            Some(next) if next.joint == Joint::Over && !is_root && is_tight(next) => (next, "/"),
            Some(next) if next.name().is_some_and(is_operator_word) => return Ok(argument),
            Some(next) if next.joint == Joint::Beside && (is_tight(next) || !is_root) => (next, " "),
            _ => return Ok(argument),
        };
        let [name, first, second] = [word.span, argument.span, next.span].map(|span| self.written(span));
        let (inside, outside) = (format!("{name}({first}{joint}{second})"), format!("{name}({first}){joint}{second}"));
        // A rate such as `log T/T` is far likelier than `log(T/T)`.
        if joint == "/" && argument.term.as_number().is_none() {
            self.doubt = Some(format!("`{name} {first}/{second}` has two readings: `{outside}`, or `{inside}`"));
            return Ok(argument);
        }
        Err(self.ambiguous(word.span.to(next.span), &inside, &outside))
    }

    /// The `f` of `inf f`, if it has a minimizer.
    fn least_value(&mut self, row: &mut Row) -> Option<Term> {
        let [function] = *row else { return None };
        let function = self.reference(function).ok().filter(|function| function.arguments() == 0)?;
        let value = self.minimum(function.term(&[]), <[Term]>::is_empty)?;
        *row = &[];
        Some(value)
    }

    fn extremum(&mut self, op: Op, word: &Factor, row: &mut Row) -> Reading<Operand> {
        let Some((items @ [_, _, ..], group)) = arguments(row) else {
            let fault = Fault::outside(word.span, "a minimum or maximum over all points is outside the language");
            return Err(fault.help("write `max(a, b)` or `max_{j=0}^{k} a_j`"));
        };
        let mut term = self.typed_item(&items[0], Sort::Real)?;
        for item in &items[1..] {
            term = Term::new(op.clone(), &[term, self.typed_item(item, Sort::Real)?]);
            self.sizes.check(term, group.span)?;
        }
        self.scripted(Operand::new(term, word.span.to(group.span)), powers(word, false).chain(&group.scripts))
    }
}
