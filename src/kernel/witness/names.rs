//! The values of names: given entries, rules, draws and expectations.

use std::mem::{replace, take};

use smallvec::SmallVec;

use super::interval::{End, Interval};
use super::model::{Model, Value};
use super::number::Number;
use super::reals::Kind;
use super::{Case, Cause, Checked, Object, Stop, Subject};
use crate::algebra::Rat;
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// A draw such as `i_k` at one step.
#[derive(Clone, Debug)]
pub struct Draw {
    pub name: Symbol,
    pub step: Value,
}

/// All that is drawn before a step and, if `inclusive`, at it.
#[derive(Clone)]
pub(super) struct Moment {
    step: Value,
    inclusive: bool,
}

#[derive(Clone)]
pub(super) struct Entry {
    name: Symbol,
    at: Value,
    value: Value,
}

/// Which entries of recurrences, at steps that vary, are taken as unknowns within their bounds.
pub(super) enum Opaque {
    Never,
    /// Those at earlier steps: the hypothesis of the induction that shows every entry to be defined.
    Before(Value),
    /// Those whose last varying index has at most this constant part. Sound once that induction is done.
    UpTo(Rat),
}

impl Moment {
    /// What this entry may depend on.
    fn of(name: Symbol, at: &[Number]) -> Moment {
        let step = if matches!(name.role(), Role::Adapted | Role::Drawn) { step_of(name, at) } else { Value::new() };
        Moment { step, inclusive: name.role() == Role::Drawn }
    }
}

/// The subscripts that are indexes.
pub(super) fn step_of(name: Symbol, at: &[Number]) -> Value {
    at.iter().zip(name.subscripts()).filter(|(_, sort)| **sort == Sort::Natural).map(|(at, _)| at.clone()).collect()
}

impl<'w> Model<'w> {
    pub(super) fn chances(&self, sort: Sort) -> Checked<&'w [Rat]> {
        let members = if let Sort::Draw(population) = sort { self.witness.populations.get(&population) } else { None };
        members.map(Vec::as_slice).ok_or(Stop::Malformed("a population has no probabilities"))
    }

    /// Whether all that is known at `early` is known at `late`.
    fn within(&mut self, early: &Moment, late: &Moment) -> Checked<bool> {
        Ok(self.reals.compare_lists(&early.step, &late.step)?.then(early.inclusive.cmp(&late.inclusive)).is_le())
    }

    /// The value of a subscript, which is an index or a member.
    pub(super) fn index(&mut self, subscript: Term) -> Checked<Number> {
        let index = self.number(subscript)?;
        if !index.exact().map_or_else(|| subscript.is_whole(), Rat::is_integer) {
            return Err(Stop::Undecided("an index is not known to be whole"));
        }
        if self.reals.is_positive(&index, false)? { Ok(index) } else { Err(Cause::NegativeIndex.into()) }
    }

    pub(super) fn indexes(&mut self, subscripts: &[Term]) -> Checked<Value> {
        subscripts.iter().map(|subscript| self.index(*subscript)).collect()
    }

    pub(super) fn name(&mut self, name: Symbol, subscripts: &[Term]) -> Checked<Value> {
        if let Some((_, value)) = self.variables.iter().rev().find(|(variable, _)| *variable == name) {
            return Ok(value.clone());
        }
        let at = self.indexes(subscripts)?;
        if self.random
            && let Some(reader) = self.reader.clone()
            && !self.within(&Moment::of(name, &at), &reader)?
        {
            return Err(Stop::Malformed("a name depends on a draw that it may not see"));
        }
        if name.role() == Role::Drawn && matches!(name.sort(), Sort::Draw(_)) {
            return Ok(SmallVec::from([(self.drawn(Draw { name, step: at })? as i64).into()]));
        }
        // Working upward keeps the stack shallow at a late index.
        if let (None, Some(last @ 4..)) = (&self.reader, at.last().and_then(Number::whole))
            && self.witness.recurrences.contains_key(&name)
            && name.subscripts().last() == Some(&Sort::Natural)
        {
            let known =
                self.entries.iter().rev().find(|entry| entry.name == name).and_then(|entry| entry.at.last()?.whole());
            for early in known.unwrap_or(0)..last {
                self.reals.spend(1)?;
                self.entry(name, at[..at.len() - 1].iter().cloned().chain([early.into()]).collect())?;
            }
        }
        self.entry(name, at)
    }

    fn drawn(&mut self, draw: Draw) -> Checked<usize> {
        if draw.name.subscripts().iter().any(|sort| *sort != Sort::Natural) {
            return Err(Stop::Undecided("a draw is indexed by a draw"));
        }
        for (other, member) in &self.outcome {
            if other.name == draw.name && self.reals.compare_lists(&other.step, &draw.step)?.is_eq() {
                return Ok(*member);
            }
        }
        if self.chances(draw.name.sort())?.len() == 1 { Ok(0) } else { Err(Stop::Draw(Box::new(draw))) }
    }

    /// Whether the whole number `index` is `start` or, if `endless`, beyond it.
    fn fits(&mut self, index: &Number, start: i64, endless: bool) -> Checked<bool> {
        let offset = index - Number::from(start);
        Ok(self.reals.is_positive(&offset, false)?
            && (endless || self.reals.is_positive(&(Number::ONE - offset), true)?))
    }

    /// The object of a case that gives one at these subscripts.
    pub(super) fn given_at(&mut self, case: &'w Case, at: &[Number]) -> Checked<Option<&'w Object>> {
        let Case::Given(pattern, object) = case else { return Ok(None) };
        for (wanted, index) in pattern.iter().zip(at) {
            if wanted.map_or(Ok(false), |wanted| self.fits(index, wanted, false).map(|fits| !fits))? {
                return Ok(None);
            }
        }
        Ok(Some(object))
    }

    pub(super) fn cases(&self, name: Symbol) -> &'w [Case] {
        self.witness.names.get(&name).filter(|_| name.role() != Role::Hole).map_or(&[], Vec::as_slice)
    }

    pub(super) fn entry(&mut self, name: Symbol, at: Value) -> Checked<Value> {
        let cases = self.cases(name);
        if !matches!(cases, [Case::Given(..)]) {
            self.reals.spend(2 + self.entries.len() / 16)?;
            if let Some(entry) = self.entries.iter().rev().find(|entry| entry.name == name && entry.at == at) {
                return Ok(entry.value.clone());
            }
        }
        if let Some(value) = self.unknown_entry(name, &at)? {
            return Ok(value);
        }
        for case in cases {
            let value = match (self.given_at(case, &at)?, case) {
                (Some(Object::Numbers(numbers)), _) => numbers.iter().map(Number::from).collect(),
                (Some(Object::Any(range, open)), _) if range.low < range.high && at.is_empty() => {
                    SmallVec::from([self.reals.unknown(Kind::Entry(name, Vec::new(), 0), range.clone(), *open)])
                }
                (None, Case::Rule(rule)) => {
                    let outside = (take(&mut self.variables), self.reader.replace(Moment::of(name, &at)));
                    let value = self.nested(|model| model.follow(rule, name, &at));
                    (self.variables, self.reader) = outside;
                    let Some(value) = value.map_err(Stop::undecided)? else { continue };
                    self.entries.push(Entry { name, at: at.clone(), value: value.clone() });
                    value
                }
                _ => continue,
            };
            return self.fitting(name.sort(), value, case);
        }
        Err(Stop::Missing(name))
    }

    /// The value, if a name of this sort can have it.
    fn fitting(&mut self, sort: Sort, value: Value, case: &Case) -> Checked<Value> {
        let whole_by_shape = || matches!(case, Case::Rule(rule) if rule.fact.args()[1].is_whole());
        let fits = match (sort, &value[..]) {
            (Sort::Vector, coordinates) => coordinates.len() == self.witness.dimension,
            (Sort::Real, [_]) => true,
            (Sort::Natural, [number]) => {
                number.exact().map_or_else(whole_by_shape, Rat::is_integer) && self.reals.is_positive(number, false)?
            }
            (Sort::Draw(_), [member]) => (0..self.chances(sort)?.len() as i64).contains(&member.whole().unwrap_or(-1)),
            _ => false,
        };
        if fits { Ok(value) } else { Err(Stop::Malformed("a value does not fit its name")) }
    }

    /// The value that a rule gives an entry, if it applies there.
    fn follow(&mut self, rule: &Formula, name: Symbol, at: &[Number]) -> Checked<Option<Value>> {
        let subject = Subject::of(rule).filter(|subject| subject.name == name);
        for ((variable, start), index) in
            subject.ok_or(Stop::Malformed("a rule has no subject"))?.slots.into_iter().zip(at)
        {
            if !self.fits(index, start, variable.is_some())? {
                return Ok(None);
            }
            self.variables.extend(variable.map(|variable| (variable, SmallVec::from([index - Number::from(start)]))));
        }
        if !self.all_hold(&rule.conditions)? {
            return Ok(None);
        }
        Ok(Some(match rule.fact.view() {
            (Op::Minimizes, [_, function, set @ ..]) => {
                let lowest = self.lowest(*function, set.first().copied())?;
                lowest
                    .ok_or(Stop::Undecided("a function has no minimizer"))?
                    .into_iter()
                    .map(|[_, point]| point)
                    .collect()
            }
            (Op::InSubdifferential, &[_, function, point]) => self.extreme_subgradient(function, point, true)?,
            (_, sides) => self.value(sides[1])?,
        }))
    }

    fn unknown_entry(&mut self, name: Symbol, at: &[Number]) -> Checked<Option<Value>> {
        let Some(varying) = at.iter().rfind(|index| index.exact().is_none()) else { return Ok(None) };
        let Some(bounds) = self.witness.recurrences.get(&name) else { return Ok(None) };
        let opaque = match &self.opaque {
            Opaque::Never => false,
            Opaque::Before(step) => self.reals.compare_lists(&step_of(name, at), step)?.is_lt(),
            Opaque::UpTo(last) => varying.parts()[0].constant_term() <= *last,
        };
        if !opaque {
            return Ok(None);
        }
        for given in self.given.clone() {
            if !self.within(&Moment::of(name, at), &given)? {
                return Err(Stop::Undecided("an expectation reaches back to every earlier draw"));
            }
        }
        let (mut range, mut open) = (Interval::LINE, [false; 2]);
        for (relation, bound) in bounds {
            let (end, excluded) = (End::At(bound.clone()), matches!(relation, Relation::Greater | Relation::Less));
            match relation {
                Relation::Greater | Relation::GreaterEqual => (range.low, open[0]) = (end, excluded),
                Relation::Less | Relation::LessEqual => (range.high, open[1]) = (end, excluded),
                Relation::Equal | Relation::NotEqual => {}
            }
        }
        let size = if name.sort() == Sort::Vector { self.witness.dimension } else { 1 };
        let mut unknown =
            |coordinate| self.reals.unknown(Kind::Entry(name, at.to_vec(), coordinate), range.clone(), open);
        Ok(Some((0..size).map(|coordinate| range.exact().map_or_else(|| unknown(coordinate), Number::from)).collect()))
    }

    pub(super) fn expect(&mut self, body: Term, step: &[Term]) -> Checked<Value> {
        if step.iter().any(|index| index.mentions_process()) {
            return Err(Stop::Undecided("an expectation is taken at a random step"));
        }
        let step = self.indexes(step)?;
        if !self.random {
            return self.value(body);
        }
        let given = Moment { step, inclusive: false };
        let (mut outcome, mut entries) = (Vec::new(), Vec::new());
        for (draw, member) in self.outcome.clone() {
            outcome.extend(self.within(&Moment::of(draw.name, &draw.step), &given)?.then_some((draw, member)));
        }
        for entry in self.entries.clone() {
            self.reals.spend(2)?;
            entries.extend(self.within(&Moment::of(entry.name, &entry.at), &given)?.then_some(entry));
        }
        // The average depends only on what is given, so a rule that may see that much may read anything inside.
        let reader = self.reader.clone();
        if reader.as_ref().map_or(Ok(false), |reader| self.within(&given, reader))? {
            self.reader = None;
        }
        let outside = (replace(&mut self.outcome, outcome), replace(&mut self.entries, entries), reader);
        self.given.push(given.clone());
        let average = self.average(body, &given);
        self.given.pop();
        (self.outcome, self.entries, self.reader) = outside;
        average
    }

    /// Averages over each draw that the body turns out to need and that is not given.
    fn average(&mut self, body: Term, given: &Moment) -> Checked<Value> {
        match self.value(body) {
            Err(Stop::Draw(draw)) if !self.within(&Moment::of(draw.name, &draw.step), given)? => {
                self.mean(draw.name.sort(), |model, member| {
                    model.branch(|model| {
                        model.outcome.push(((*draw).clone(), member));
                        model.average(body, given)
                    })
                })
            }
            result => result,
        }
    }

    /// Runs `work` on the witness's own outcome.
    pub fn on_outcome<T>(&mut self, mut work: impl FnMut(&mut Self) -> Checked<T>) -> Checked<T> {
        loop {
            let draw = match work(self) {
                Err(Stop::Draw(draw)) => *draw,
                result => return result,
            };
            let step = draw.step.iter().map(Number::whole).collect::<Option<Vec<_>>>();
            let step = step.ok_or(Stop::Undecided("the outcome is not known at a step that varies"))?;
            let listed = self.witness.outcome.iter().find(|(name, at, _)| *name == draw.name && *at == step);
            let member = listed.map_or(0, |(_, _, member)| *member);
            if member >= self.chances(draw.name.sort())?.len() {
                return Err(Stop::Malformed("the outcome draws no member"));
            }
            self.outcome.push((draw, member));
        }
    }
}
