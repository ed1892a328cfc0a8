//! The value of a term in a witness.

use std::rc::Rc;

use smallvec::SmallVec;

use super::eliminate::Constraint;
use super::functions::Shape;
use super::interval::Interval;
use super::names::{Draw, Entry, Moment, Opaque};
use super::number::{Number, dot};
use super::reals::{Kind, Reals};
use super::{Cause, Checked, Stop, Witness};
use crate::algebra::Rat;
use crate::term::{Definition, Fold, Op, Sort, Symbol, Term};

/// Deeper nesting is refused, to bound the stack. It also ends rules that go round in a circle.
const MAX_DEPTH: usize = 160;
const LONGEST_LIST: i64 = 12;

/// A number, a member, or the coordinates of a vector.
pub type Value = SmallVec<Number, 2>;

/// Evaluates terms and facts. Using it proves nothing: only [`super::Refuted::new`] checks a witness.
pub struct Model<'w> {
    pub(super) witness: &'w Witness,
    pub reals: Reals,
    /// The values of free variables and of the parameters of open definitions; later ones hide earlier ones.
    pub variables: Vec<(Symbol, Value)>,
    pub(super) bound: Vec<Value>,
    /// The draws made so far, and their members.
    pub outcome: Vec<(Draw, usize)>,
    /// Results that hold in the current case and outcome.
    pub(super) entries: Vec<Entry>,
    pub(super) shapes: Vec<(Term, Value, Rc<Shape>)>,
    /// Whether any draw has two outcomes.
    pub(super) random: bool,
    /// What the entry whose rule is being evaluated may depend on.
    pub(super) reader: Option<Moment>,
    /// What each enclosing expectation is given.
    pub(super) given: Vec<Moment>,
    pub(super) opaque: Opaque,
    depth: usize,
}

impl<'w> Model<'w> {
    pub fn new(witness: &'w Witness, work: u64) -> Model<'w> {
        Model {
            witness,
            reals: Reals::new(witness.precision, work),
            variables: Vec::new(),
            bound: Vec::new(),
            outcome: Vec::new(),
            entries: Vec::new(),
            shapes: Vec::new(),
            random: witness.populations.values().any(|members| members.len() > 1),
            reader: None,
            given: Vec::new(),
            opaque: Opaque::Never,
            depth: 0,
        }
    }

    /// Runs `work` one level deeper, and afterwards unbinds the variables that it bound.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Stop::Undecided("terms or rules nest too deeply"));
        }
        self.reals.spend(1)?;
        let (variables, bound) = (self.variables.len(), self.bound.len());
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.variables.truncate(variables);
        self.bound.truncate(bound);
        result
    }

    /// Runs `work`, and afterwards forgets what it supposed, drew and computed.
    pub(super) fn branch<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let kept = [self.reals.case.len(), self.outcome.len(), self.entries.len(), self.shapes.len()];
        let result = self.nested(work);
        self.reals.case.truncate(kept[0]);
        self.outcome.truncate(kept[1]);
        self.entries.truncate(kept[2]);
        self.shapes.truncate(kept[3]);
        result
    }

    /// Whether `check` passes for every value of the unknowns and every outcome.
    pub fn always(&mut self, check: &mut dyn FnMut(&mut Self) -> Checked<bool>) -> Checked<bool> {
        let options: Vec<(Option<Constraint>, _)> = match self.nested(&mut *check) {
            Err(Stop::Split(side)) => vec![(Some(side.negated()), None), (Some(*side), None)],
            Err(Stop::Draw(draw)) => (0..self.chances(draw.name.sort())?.len())
                .map(|member| (None, Some(((*draw).clone(), member))))
                .collect(),
            decided => return decided,
        };
        for (side, drawn) in options {
            let passed = self.branch(|model| {
                model.reals.case.extend(side);
                model.outcome.extend(drawn);
                model.always(check)
            })?;
            if !passed {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn number(&mut self, term: Term) -> Checked<Number> {
        Ok(self.value(term)?.swap_remove(0))
    }

    /// The value of a well-sorted number, vector or draw.
    pub fn value(&mut self, term: Term) -> Checked<Value> {
        if let Some(value) = term.as_number() {
            return Ok(SmallVec::from([value.into()]));
        }
        let mut value = self.nested(|model| model.compute(term)).map_err(|stop| stop.within(term))?;
        for number in &mut value {
            *number = self.reals.settle(std::mem::replace(number, Number::ZERO))?;
        }
        Ok(value)
    }

    fn compute(&mut self, term: Term) -> Checked<Value> {
        match term.view() {
            (Op::Symbol(name), subscripts) => self.name(*name, subscripts),
            (Op::Bound(index, _), _) => {
                self.bound.iter().rev().nth(*index as usize).cloned().ok_or(Stop::Malformed("a term is not closed"))
            }
            (Op::Call(definition), args) => self.call(*definition, args, |model, body| model.value(body)),
            (Op::Add | Op::Mul | Op::Neg | Op::Div, args) => self.arithmetic(term.op(), args),
            (Op::Apply, &[function, point]) => self.value(point).and_then(|point| self.apply(function, point)),
            (Op::Fold(kind), &[lower, upper, _]) => self.fold(term, *kind, lower, upper),
            (Op::Mean(population), &[body]) => self.mean(Sort::Draw(*population), |model, member| {
                model.bound.push(SmallVec::from([(member as i64).into()]));
                model.value(body)
            }),
            (Op::Expect, [body, step @ ..]) => self.expect(*body, step),
            _ if term.is(Sort::Vector) => self.vector(term),
            _ => Ok(SmallVec::from([self.scalar(term)?])),
        }
    }

    fn arithmetic(&mut self, op: &Op, args: &[Term]) -> Checked<Value> {
        let mut result = self.value(args[0])?;
        for arg in &args[1..] {
            let next = self.value(*arg)?;
            result = match op {
                Op::Add => plus(&result, &next),
                Op::Div => scaled(&result, &self.reals.inverse(&next[0])?),
                _ if arg.is(Sort::Vector) => scaled(&next, &result[0]),
                _ => scaled(&result, &next[0]),
            };
            if args.len() > 2 {
                result = result.into_iter().map(|number| self.reals.settle(number)).collect::<Checked<_>>()?;
            }
        }
        Ok(if *op == Op::Neg { result.iter().map(|number| -number).collect() } else { result })
    }

    fn scalar(&mut self, term: Term) -> Checked<Number> {
        if let (Op::Pow, &[base, exponent]) = term.view()
            && let (Op::Norm, &[vector], Some(2)) = (base.op(), base.args(), exponent.as_number().and_then(Rat::to_i64))
        {
            return self.value(vector).map(|vector| dot(&vector, &vector));
        }
        let args = term.args().iter().map(|arg| self.value(*arg)).collect::<Checked<SmallVec<Value, 2>>>()?;
        let (reals, number) = (&mut self.reals, |at: usize| args[at][0].clone());
        match term.op() {
            Op::Inner => Ok(dot(&args[0], &args[1])),
            Op::Norm if args[0].len() > 1 => reals.sqrt(&dot(&args[0], &args[0])),
            Op::Norm | Op::Abs => reals.abs(number(0)),
            Op::Pow => reals.power(&number(0), &number(1)),
            Op::Sqrt => reals.sqrt(&number(0)),
            Op::Exp => reals.exp(number(0)),
            Op::Log => reals.log(number(0)),
            Op::Floor => reals.floor(&number(0)),
            Op::Ceil => Ok(-&reals.floor(&-&number(0))?),
            Op::Min => reals.min(number(0), number(1)),
            Op::Max => reals.max(number(0), number(1)),
            _ => Err(Stop::Malformed("a term has no value")),
        }
    }

    /// Runs `work` on the body of a definition.
    pub(super) fn call<T>(
        &mut self,
        definition: Definition,
        args: &[Term],
        work: impl FnOnce(&mut Self, Term) -> Checked<T>,
    ) -> Checked<T> {
        let mut values = SmallVec::<(Symbol, Value), 2>::new();
        for (parameter, arg) in definition.parameters().iter().zip(args) {
            // An abbreviation would put a random index under its expectations, where a value is held fixed.
            if parameter.sort() == Sort::Natural && arg.mentions_process() {
                return Err(Stop::Undecided("a defined name has a random index"));
            }
            let value =
                if parameter.sort() == Sort::Natural { SmallVec::from([self.index(*arg)?]) } else { self.value(*arg)? };
            values.push((*parameter, value));
        }
        self.nested(|model| {
            model.variables.extend(values);
            work(model, definition.body())
        })
    }

    /// The average of what `work` gives for each member.
    pub(super) fn mean(
        &mut self,
        sort: Sort,
        mut work: impl FnMut(&mut Self, usize) -> Checked<Value>,
    ) -> Checked<Value> {
        let mut sum = None;
        for (member, chance) in self.chances(sort)?.iter().enumerate() {
            let share = scaled(&self.nested(|model| work(model, member))?, &chance.into());
            sum = Some(sum.map_or(share.clone(), |sum: Value| plus(&sum, &share)));
        }
        sum.ok_or(Stop::Malformed("a population is empty"))
    }

    fn body_at(&mut self, binder: Term, index: Number) -> Checked<Value> {
        self.nested(|model| {
            model.bound.push(SmallVec::from([index]));
            model.value(binder.args()[2])
        })
    }

    fn fold(&mut self, term: Term, kind: Fold, lower: Term, upper: Term) -> Checked<Value> {
        if !lower.is_whole() || !upper.is_whole() {
            return Err(Stop::Undecided("a limit is not known to be whole"));
        }
        let first = self.number(lower)?;
        let count = self.number(upper)? - &first + Number::ONE;
        if !self.reals.is_positive(&count, true)? {
            return match kind {
                Fold::Sum => self.value(term.zero_like()),
                Fold::Product => Ok(SmallVec::from([Number::ONE])),
                Fold::Min | Fold::Max => Err(Cause::EmptyRange.into()),
            };
        }
        // Of a range whose length varies, the terms below the horizon are taken one by one, and the rest as one.
        let early = first.whole().map_or(0, |first| i64::from(self.witness.horizon).saturating_sub(first).max(0));
        // So are those of a long range of unknowns, where only definedness and bounds are wanted.
        let is_long = count.whole() > Some(LONGEST_LIST) && matches!(self.opaque, Opaque::Before(_));
        let is_vague = is_long && self.body_at(term, first.clone())?.iter().any(|number| number.exact().is_none());
        let length = count.whole().filter(|_| !is_vague);
        let has_rest = length.is_none();
        let listed = length.unwrap_or(
            early * i64::from(matches!(self.reals.is_positive(&(&count - Number::from(early)), true), Ok(true))),
        );
        let part = |model: &mut Self, offset: i64| match &first + Number::from(offset) {
            index if offset < listed => model.body_at(term, index),
            start => model.endless_fold(term, kind, &start, &(&count - Number::from(offset))),
        };
        let mut result = part(self, 0)?;
        for offset in 1..listed + i64::from(has_rest) {
            let next = part(self, offset)?;
            for (total, next) in result.iter_mut().zip(next) {
                let combined = match kind {
                    Fold::Sum => &*total + next,
                    Fold::Product => &*total * next,
                    Fold::Min => self.reals.min(total.clone(), next)?,
                    Fold::Max => self.reals.max(total.clone(), next)?,
                };
                *total = self.reals.settle(combined)?;
            }
        }
        Ok(result)
    }

    /// A nonempty fold whose length varies: exact for a constant body, and otherwise known only by its sign.
    fn endless_fold(&mut self, term: Term, kind: Fold, first: &Number, count: &Number) -> Checked<Value> {
        if !self.given.is_empty() && term.mentions_process() {
            return Err(Stop::Undecided("an expectation reaches back to every earlier draw"));
        }
        let offset = self.reals.any_index();
        let (mut bodies, mut signs) = (Vec::new(), [true; 2]);
        let all_cases = self.always(&mut |model| {
            if model.reals.is_positive(&(count - Number::ONE - &offset), false)? {
                let body = model.body_at(term, first + &offset)?;
                for (sign, strict) in signs.iter_mut().zip([false, true]) {
                    *sign &= body.iter().all(|number| matches!(model.reals.is_positive(number, strict), Ok(true)));
                }
                bodies.push(body);
            }
            Ok(true)
        });
        all_cases.map_err(Stop::undecided)?;
        bodies.dedup();
        match (&bodies[..], kind) {
            ([], _) => Err(Stop::Undecided("a range is not known to be nonempty")),
            ([body], Fold::Sum) if body.iter().all(|number| number.exact().is_some()) => Ok(scaled(body, count)),
            ([body, ..], _) => {
                let scope = self.variables.iter().map(|(_, value)| value).chain(&self.bound);
                let scope: Vec<Number> = scope.flatten().chain([first]).cloned().collect();
                let names = self.variables.iter().map(|(name, _)| *name).collect::<Vec<_>>();
                let range = if signs[0] { Interval::upward_of(Rat::ZERO) } else { Interval::LINE };
                let kinds = (0..body.len()).map(|at| Kind::Fold(term, names.clone(), scope.clone(), at));
                Ok(kinds.map(|kind| self.reals.unknown(kind, range.clone(), [signs[1], false])).collect())
            }
        }
    }
}

pub(super) fn plus(left: &[Number], right: &[Number]) -> Value {
    left.iter().zip(right).map(|(left, right)| left + right).collect()
}

pub(super) fn scaled(value: &[Number], factor: &Number) -> Value {
    value.iter().map(|number| number * factor).collect()
}
