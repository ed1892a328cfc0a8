//! The words that apply to what follows them: `grad`, `prox`, `log` and the like.

use super::Elaborator;
use super::factors::{arguments, powers};
use super::folds::is_inverse;
use super::names::Reference;
use super::scope::{Known, Meaning};
use super::terms::{Operand, Row};
use crate::source::Span;
use crate::syntax::{Atom, Chain, Factor, Fault, FaultKind, Joint, Reading, Script, Sum, is_operator_word, is_order};
use crate::term::{self, Fold, Op, Sort, Symbol, Term};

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

    /// `f'(x)`, where `f'` is not declared.
    fn derivative(&mut self, word: &Factor, row: &mut Row) -> Reading<Option<Operand>> {
        let mut function = word.clone();
        let Some(prime) = word.scripts.iter().position(|script| matches!(script, Script::Mark(mark) if mark == "'"))
        else {
            return Ok(None);
        };
        function.scripts.remove(prime);
        if !self.names_a(&function, Sort::Function) {
            return Ok(None);
        }
        self.gradient_of(word.span, &function, row).map(Some)
    }

    fn gradient(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
        if word.superscript().is_some_and(|power| power.bare_name() != Some("T")) {
            return Err(Fault::outside(word.span, "higher derivatives are outside the language"));
        }
        let Some((function, rest)) = row.split_first().filter(|(next, _)| next.joint == Joint::Beside) else {
            return Err(Fault::malformed(word.span, "a function is missing after this gradient sign"));
        };
        *row = rest;
        let mut function = function.clone();
        if let Some(sub) = word.subscript() {
            let sort = self.lookup(sub).and_then(|(binding, ..)| binding.sort());
            let of_one_point = self.names_a(&function, Sort::Function);
            match sort {
                // `\nabla_i f` is the gradient of `f_i`.
                Some(Sort::Draw(_)) if function.subscript().is_none() => {
                    function.scripts.push(Script::Sub(sub.clone()))
                }
                Some(Sort::Vector) if of_one_point => {}
                None if of_one_point && sub.name().is_some_and(|name| !matches!(name, "i" | "j" | "k")) => {}
                _ => return Err(Fault::outside(word.span, "a partial gradient is outside the language")),
            }
        }
        let operand = self.gradient_of(word.span, &function, row)?;
        // In `\nabla_x f(2 x)` the chain rule may be meant.
        if word.subscript().is_some()
            && matches!(operand.term.view(), (Op::Apply, [_, point]) if matches!(point.op(), Op::Add | Op::Mul))
        {
            self.doubt =
                Some(format!("`{}` has two readings, with and without the chain rule", self.written(operand.span)));
        }
        self.scripted(operand, powers(word, false))
    }

    fn gradient_of(&mut self, sign: Span, function: &Factor, row: &mut Row) -> Reading<Operand> {
        let span = sign.to(function.span);
        if let Some([inside]) = function.group().map(|group| &group.items[..]) {
            let term = self.map_of(&inside.first, Some(Sort::Function)).map_err(|fault| match fault.kind {
                FaultKind::IllTyped => Fault::outside(span, "the gradient of a term is outside the language")
                    .help("`define` it as a function"),
                _ => fault,
            })?;
            self.require_gradient(term, function.span)?;
            return self.applied(term.under(Op::Gradient), &Factor { span, ..function.clone() }, false, row);
        }
        if function.name().is_none() {
            return Err(Fault::outside(span, "the gradient of a term is outside the language"));
        }
        let reference = self.reference(function)?;
        if reference.arguments() == 0 {
            let term = self.expect(reference.term(&[]), Sort::Function, function.span)?;
            self.require_gradient(term, function.span)?;
            return self.applied(term.under(Op::Gradient), &Factor { span, ..function.clone() }, reference.raised, row);
        }
        let (mut values, group) = self.call_arguments(&reference, function, row)?;
        let vectors: Vec<usize> = (0..values.len()).filter(|at| values[*at].is(Sort::Vector)).collect();
        let [at] = vectors[..] else {
            let message = format!("`{}` does not have exactly one vector argument", self.written(function.span));
            return Err(
                Fault::ill_typed(span, message).help("`define` a function of one vector, and take its gradient")
            );
        };
        let variable = Symbol::fresh(Sort::Vector, &values);
        let point = std::mem::replace(&mut values[at], variable.into());
        let term = self.expect(Term::lambda(variable, reference.term(&values)), Sort::Function, function.span)?;
        self.require_gradient(term, function.span)?;
        self.scripted(Operand::new(term.gradient_at(point), span.to(group.span)), &group.scripts)
    }

    fn is_differentiable(&self, function: Term) -> bool {
        let stated = |known: &Known| matches!(known, Known::Differentiable(op) if op == function.op());
        if *function.op() != Op::Lambda && self.scope.known.iter().any(stated) {
            return true;
        }
        term::gradient(function).is_some_and(|gradient| {
            let mut inner = gradient.subterms().into_iter().filter(|part| *part.op() == Op::Gradient);
            inner.all(|part| part.args()[0].head().is_none() || self.is_differentiable(part.args()[0]))
        })
    }

    fn require_gradient(&mut self, function: Term, span: Span) -> Reading<()> {
        self.sizes.check(function, span)?;
        if self.is_differentiable(function) {
            return Ok(());
        }
        let name = self.written(span);
        let message = format!("`{name}` is not known to be differentiable");
        if self.scope.known.iter().any(|known| matches!(known, Known::LostClass)) {
            return Err(Fault::new(FaultKind::Inherited, span, format!("because of an earlier error, {message}")));
        }
        let kind = if self.is_inferred() { FaultKind::Outside } else { FaultKind::Malformed };
        Err(Fault::new(kind, span, message).help(match function.head() {
            Some(_) => format!("declare it `differentiable` or `smooth(L)`, or use `g in subgrad {name}(x)`"),
            None => "each function in its body must be differentiable, and `abs`, `max`, `min` and `||v||` are not"
                .to_owned(),
        }))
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

    fn exactly<'a>(&self, count: usize, name: &Factor, row: &mut Row<'a>) -> Reading<(&'a [Chain], &'a Factor)> {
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
            if row.first().is_none_or(|next| next.joint != Joint::Beside) {
                return Err(Fault::malformed(
                    word.span,
                    format!("a term is missing after `{}`", self.written(word.span)),
                ));
            }
            let argument = self.operand(row)?;
            let is_word = |next: &Factor| next.name().is_some_and(is_operator_word);
            let reaches = |next: &&Factor| {
                next.joint == Joint::Beside && !is_word(next) && (!next.spaced || self.in_document() || op != Op::Sqrt)
            };
            if let Some(next) = row.first().filter(reaches) {
                let [name, first, second] = [word.span, argument.span, next.span].map(|span| self.written(span));
                return Err(self.ambiguous(
                    word.span.to(next.span),
                    &format!("{name}({first} {second})"),
                    &format!("{name}({first}) {second}"),
                ));
            }
            (self.expect(argument.term, Sort::Real, argument.span)?, argument.span, &[][..])
        };
        let term = match word.subscript() {
            Some(base) if op == Op::Log => argument.under(Op::Log) / self.number(base)?.under(Op::Log),
            Some(sub) => return Err(Fault::malformed(sub.span, "this subscript means nothing here")),
            None => argument.under(op),
        };
        self.scripted(Operand::new(term, word.span.to(span)), powers(word, false).chain(scripts))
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
        self.scripted(Operand::new(term, word.span.to(group.span)), &group.scripts)
    }

    fn prox(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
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
            || !is_inverse(factor)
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
            factors.insert(0, Factor::new(Atom::Number("1".into()), function.span));
        }
        let step = self.product(&factors)?;
        Ok((self.expect(step, Sort::Real, scaled.span)?, self.map_of(&function.into(), Some(Sort::Function))?))
    }

    fn projection(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
        let (items, group) = self.exactly(if word.subscript().is_some() { 1 } else { 2 }, word, row)?;
        let set = self.typed_item(&word.subscript().map_or(items.into(), Factor::items)[0], Sort::Set)?;
        let point = self.typed_item(&items[items.len() - 1], Sort::Vector)?;
        self.scripted(Operand::new(Term::new(Op::Project, &[set, point]), word.span.to(group.span)), &group.scripts)
    }
}
