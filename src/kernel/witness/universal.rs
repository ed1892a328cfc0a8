//! Checks that a witness meets assumptions at every index, point, member and outcome.

use smallvec::SmallVec;

use super::interval::Interval;
use super::model::{Model, Value};
use super::names::{Opaque, step_of};
use super::number::Number;
use super::{Case, Checked, Object, Rejection, Subject, Witness};
use crate::algebra::Rat;
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

const MAX_DIMENSION: usize = 6;

type Check<'a, 'w> = dyn FnMut(&mut Model<'w>, &[Value]) -> Checked<bool> + 'a;

/// Whether the formula is closed and well sorted, and lists its variables.
pub(super) fn is_well_formed(formula: &Formula) -> bool {
    formula.conditions.iter().chain([&formula.fact]).all(|fact| {
        let listed = |name: &Symbol| name.role() != Role::Variable || formula.variables.contains(name);
        fact.is(Sort::Fact) && fact.is_closed() && fact.symbols().iter().all(listed)
    })
}

impl Witness {
    fn is_well_formed(&self) -> bool {
        let distribution = |chances: &Vec<Rat>| {
            chances.iter().all(Rat::is_positive) && chances.iter().fold(Rat::ZERO, |sum, chance| sum + chance).is_one()
        };
        let fits = |name: &Symbol, case: &Case| match case {
            Case::Given(at, _) => at.len() == name.subscripts().len() && at.iter().flatten().all(|index| *index >= 0),
            Case::Rule(rule) => is_well_formed(rule) && Subject::of(rule).is_some_and(|subject| subject.name == *name),
        };
        (1..=MAX_DIMENSION).contains(&self.dimension)
            && self.populations.values().all(distribution)
            && self.recurrences.keys().all(|name| self.names.contains_key(name))
            && self.names.iter().all(|(name, cases)| cases.iter().all(|case| fits(name, case)))
    }

    /// Whether the formula is the rule that gives its subject's value at all values of its variables.
    fn follows(&self, formula: &Formula) -> bool {
        Subject::of(formula).filter(|subject| subject.covers(formula)).is_some_and(|subject| {
            let first =
                self.names.get(&subject.name).and_then(|cases| cases.iter().find(|case| subject.overlaps(case)));
            matches!(first, Some(Case::Rule(rule)) if rule == formula)
        })
    }
}

impl<'w> Model<'w> {
    /// Succeeds only if the witness gives each name a value that it may have, and meets every assumption.
    pub(super) fn meets(&mut self, assumptions: &[&Formula]) -> Result<(), Rejection> {
        if !self.witness.is_well_formed() || !assumptions.iter().all(|formula| is_well_formed(formula)) {
            return Err(Rejection::Malformed);
        }
        for name in self.witness.names.keys() {
            if !matches!(self.is_total(*name), Ok(true)) {
                return Err(Rejection::Name(*name));
            }
        }
        match assumptions.iter().position(|formula| !self.witness.follows(formula) && !self.satisfies(formula)) {
            Some(position) => Err(Rejection::Assumption(position)),
            None => Ok(()),
        }
    }

    /// Whether `check` passes for all values of these sorts.
    fn for_all(&mut self, sorts: &[Sort], chosen: &[Value], check: &mut Check<'_, 'w>) -> Checked<bool> {
        let Some((sort, sorts)) = sorts.split_first() else { return self.branch(|model| check(model, chosen)) };
        let (count, rest): (i64, Option<Value>) = match sort {
            Sort::Natural => {
                let horizon = i64::from(self.witness.horizon);
                (horizon, Some(SmallVec::from([self.reals.any_index() + Number::from(horizon)])))
            }
            Sort::Real => (0, Some(SmallVec::from([self.reals.anything(Interval::LINE)]))),
            Sort::Vector => {
                (0, Some((0..self.witness.dimension).map(|_| self.reals.anything(Interval::LINE)).collect()))
            }
            _ => (self.chances(*sort)?.len() as i64, None),
        };
        for value in (0..count).map(|value| SmallVec::from([value.into()])).chain(rest) {
            if !self.for_all(sorts, &[chosen, &[value]].concat(), check)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One name's share of the induction over steps: if all earlier entries of recurrences are defined and
    /// within their bounds, then so are its entries at this step.
    fn is_total(&mut self, name: Symbol) -> Checked<bool> {
        let bounds = self.witness.recurrences.get(&name);
        for case in self.cases(name) {
            if let Case::Given(_, Object::Term(function)) = case {
                self.opaque = Opaque::Never;
                self.cells(*function)?;
            }
        }
        if bounds.is_none() && self.cases(name).iter().all(|case| matches!(case, Case::Given(..))) {
            return Ok(true);
        }
        self.for_all(name.subscripts(), &[], &mut |model, at| {
            let at: Value = at.iter().flatten().cloned().collect();
            model.opaque = Opaque::Before(step_of(name, &at));
            model.always(&mut |model| {
                let value = model.entry(name, at.clone())?;
                let margins = bounds.into_iter().flatten().flat_map(|(relation, bound)| {
                    value.iter().map(move |number| (number - Number::from(bound), *relation))
                });
                model.all_met(&margins.collect())
            })
        })
    }

    fn satisfies(&mut self, formula: &Formula) -> bool {
        let sorts: Vec<Sort> = formula.variables.iter().map(|variable| variable.sort()).collect();
        let mut facts = vec![formula.fact];
        if self.random && !formula.conditions.iter().any(|condition| condition.mentions_process()) {
            facts.extend(conditioned(formula.fact).filter(|fact| *fact != formula.fact));
        }
        let satisfied = self.for_all(&sorts, &[], &mut |model, values| {
            model.variables.extend(formula.variables.iter().copied().zip(values.iter().cloned()));
            // Unfolding the rules further back shows more, and costs more.
            let varies = values.iter().flatten().any(|number| number.exact().is_none());
            let lags = if varies && !model.witness.recurrences.is_empty() { 0..3 } else { 0..1 };
            Ok(lags.flat_map(|lag| facts.iter().map(move |fact| (lag, *fact))).any(|(lag, fact)| {
                model.opaque = Opaque::UpTo((i64::from(model.witness.horizon) - lag).into());
                let mut check =
                    |model: &mut Model| Ok(!model.all_hold(&formula.conditions)? || model.all_hold(&[fact])?);
                matches!(model.branch(|model| model.always(&mut check)), Ok(true))
            }))
        });
        matches!(satisfied, Ok(true))
    }
}

/// For a relation that is linear in total expectations, the same with each conditioned on the step of a
/// name that is drawn in it. By the tower rule, that implies the relation.
fn conditioned(fact: Term) -> Option<Term> {
    fn linear(term: Term, step: &[Term]) -> Option<Term> {
        let random = term.args().iter().filter(|arg| arg.mentions_process()).count();
        match term.view() {
            _ if !term.mentions_process() => return Some(term),
            (Op::Expect, &[body]) => return Some(body.expect(step)),
            (Op::Call(_), _) => return linear(term.unfold()?, step),
            (Op::Relation(Relation::NotEqual), _) => return None,
            (Op::Relation(_) | Op::Add | Op::Neg, _) => {}
            (Op::Mul, _) if random == 1 => {}
            (Op::Div, [_, divisor]) if !divisor.mentions_process() => {}
            _ => return None,
        }
        Some(term.with_args(&term.args().iter().map(|arg| linear(*arg, step)).collect::<Option<Vec<_>>>()?))
    }
    let is_drawn = |term: &Term| term.is_closed() && term.head().is_some_and(|name| name.role() == Role::Drawn);
    let step = fact.subterms().into_iter().find(is_drawn)?.args();
    step.iter().all(|index| index.is_natural() && !index.mentions_process()).then(|| linear(fact, step))?
}
