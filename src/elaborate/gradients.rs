//! `grad f(x)` in its spellings, and whether that gradient is known to exist.

use super::Elaborator;
use super::factors::powers;
use super::scope::Known;
use super::terms::{Operand, Row};
use crate::source::Span;
use crate::syntax::{Factor, Fault, FaultKind, Joint, Reading, Script};
use crate::term::{self, Op, Sort, Symbol, Term};

impl Elaborator {
    /// `f'(x)`, where `f'` is not declared.
    pub(super) fn derivative(&mut self, word: &Factor, row: &mut Row) -> Reading<Option<Operand>> {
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

    pub(super) fn gradient(&mut self, word: &Factor, row: &mut Row) -> Reading<Operand> {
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
}
