//! A witness in the making: the numbers that the search may change, and what is built from them.

use std::rc::Rc;

use super::forms::{Form, Kind, Limits};
use super::plan::Plan;
use super::problem::Problem;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, End, Interval, Model, Number, Object, Witness};
use crate::term::{Class, Map, Role, Sort, Symbol};

/// The most work that evaluating a class's constant may take.
const CONSTANT_WORK: u64 = 10_000;

/// One number that the search may change.
#[derive(Clone, Copy, PartialEq)]
pub struct Knob {
    pub name: Symbol,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A case of the name, and a coordinate.
    Entry(usize, usize),
    /// A form of the function, and a position in it.
    Form(usize, usize),
    /// A member's value at 0.
    Height(usize),
    /// A coordinate of a set, and whether its upper end.
    End(usize, bool),
    /// The probability of member 0.
    Chance,
}

/// How a candidate meets one requirement.
#[derive(Clone)]
pub struct Stance {
    /// Which owner is adjusted first.
    pub owner: usize,
    /// Whether it is adjusted even if the requirement holds.
    pub tight: bool,
    /// How far inside the boundary it is put, relative to its size.
    pub inset: Rat,
    /// Whether it held when last screened, and nothing that it depends on has changed since.
    pub is_settled: bool,
}

/// The forms of each coordinate of each member in turn, and the members' values at 0.
#[derive(Clone)]
pub struct Family {
    pub forms: Vec<Form>,
    pub heights: Vec<Rat>,
}

#[derive(Clone)]
pub struct Candidate<'p> {
    pub problem: &'p Problem<'p>,
    pub plan: &'p Plan,
    pub witness: Witness,
    pub families: Map<Symbol, Family>,
    pub knobs: Rc<[Knob]>,
    pub stances: Vec<Stance>,
}

impl<'p> Candidate<'p> {
    /// Gives names these values for good.
    pub fn pin(&mut self, given: &[(Symbol, Case)]) {
        for (name, case) in given.iter().rev() {
            let last = if let Case::Given(at, _) = case { at.iter().flatten().max().copied() } else { None };
            let position = if last.is_some() { 0 } else { self.plan.rules_of(*name).len() };
            self.witness.names.entry(*name).or_default().insert(position, case.clone());
            self.witness.horizon = self.witness.horizon.max(last.map_or(0, |last| last as u32 + 1));
            self.families.remove(name);
        }
        self.knobs =
            self.knobs.iter().copied().filter(|knob| given.iter().all(|(name, _)| *name != knob.name)).collect();
        self.stances.iter_mut().for_each(|stance| stance.tight = false);
        self.rebuild(None);
    }

    /// One pattern for each choice of members, with every index left open.
    pub fn patterns(&self, name: Symbol) -> Vec<Vec<Option<i64>>> {
        name.subscripts().iter().fold(vec![Vec::new()], |patterns, sort| {
            let options: Vec<Option<i64>> =
                self.members(*sort).map_or(vec![None], |count| (0..count as i64).map(Some).collect());
            patterns.iter().flat_map(|start| options.iter().map(move |next| [&start[..], &[*next]].concat())).collect()
        })
    }

    pub fn members(&self, sort: Sort) -> Option<usize> {
        if let Sort::Draw(population) = sort { self.witness.populations.get(&population).map(Vec::len) } else { None }
    }

    pub fn get(&self, knob: Knob) -> Option<Rat> {
        match (knob.place, knob.name.sort()) {
            (Place::Form(at, position), _) => Some(&self.families.get(&knob.name)?.forms[at].numbers[position]),
            (Place::Height(member), _) => Some(&self.families.get(&knob.name)?.heights[member]),
            (Place::Chance, Sort::Draw(population)) => self.witness.populations.get(&population)?.first(),
            (place, _) => match (place, self.witness.names.get(&knob.name)?.get(place.case())?) {
                (Place::Entry(_, coordinate), Case::Given(_, Object::Numbers(numbers))) => numbers.get(coordinate),
                (Place::End(at, high), Case::Given(_, Object::Box(ranges))) => {
                    if high {
                        ranges[at].high.finite()
                    } else {
                        ranges[at].low.finite()
                    }
                }
                _ => None,
            },
        }
        .cloned()
    }

    /// Changes a number and what is built from it, unless it cannot take that value.
    pub fn set(&mut self, knob: Knob, value: &Rat) -> Option<()> {
        if value.is_negative() && self.plan.signs.contains_key(&knob.name) {
            return None;
        }
        let value = value.clone();
        match (knob.place, knob.name.sort()) {
            (Place::Form(at, position), _) => self.families.get_mut(&knob.name)?.forms[at].numbers[position] = value,
            (Place::Height(member), _) => self.families.get_mut(&knob.name)?.heights[member] = value,
            (Place::Chance, Sort::Draw(population)) if value.is_positive() && value < Rat::ONE => {
                self.witness.populations.insert(population, vec![value.clone(), Rat::ONE - value]);
                self.balance_coins();
            }
            (_, Sort::Natural) if value.is_negative() || !value.is_integer() => return None,
            (place, _) => match (place, self.witness.names.get_mut(&knob.name)?.get_mut(place.case())?) {
                (Place::Entry(_, coordinate), Case::Given(_, Object::Numbers(numbers))) => numbers[coordinate] = value,
                (Place::End(at, high), Case::Given(_, Object::Box(ranges))) => {
                    let (end, Interval { low, high: top }) = (End::At(value), ranges[at].clone());
                    ranges[at] = if high {
                        Interval { low: low.min(end.clone()), high: end }
                    } else {
                        Interval { high: top.max(end.clone()), low: end }
                    };
                }
                _ => return None,
            },
        }
        self.unsettle(knob.name);
        if self.families.contains_key(&knob.name) {
            self.rebuild(Some(knob.name));
        } else if self.plan.shaping.contains(&knob.name) {
            self.rebuild(None);
        }
        Some(())
    }

    pub fn set_kind(&mut self, name: Symbol, at: usize, kind: Kind) -> Option<()> {
        self.families.get_mut(&name)?.forms[at].kind = kind;
        self.unsettle(name);
        self.rebuild(Some(name));
        Some(())
    }

    fn unsettle(&mut self, name: Symbol) {
        for (stance, requirement) in self.stances.iter_mut().zip(&self.plan.requirements) {
            stance.is_settled &= !requirement.inputs.contains(&name);
        }
    }

    pub fn balance_coins(&mut self) {
        for coin in &self.plan.coins {
            let Sort::Draw(population) = coin.subscripts()[0] else { continue };
            let first = &self.witness.populations[&population][0];
            let values = [(Rat::ONE - first) * Rat::from(2), first * Rat::from(-2)]
                .into_iter()
                .zip(0..self.witness.populations[&population].len() as i64);
            let cases =
                values.map(|(value, member)| Case::Given(vec![Some(member)], Object::Numbers(vec![value]))).collect();
            self.witness.names.insert(*coin, cases);
        }
    }

    /// Builds one family, or all, from its forms and the constants of its classes.
    pub fn rebuild(&mut self, only: Option<Symbol>) {
        let dimension = self.witness.dimension;
        let shares: &[(i64, i64)] =
            [&[(1, 1)][..], &[(4, 5), (3, 5)], &[(2, 3), (2, 3), (1, 3)], &[(1, 2); 4]][dimension - 1];
        for (name, family) in self.families.iter().filter(|(name, _)| only.is_none_or(|only| only == **name)) {
            let object = |(member, at): (usize, Vec<Option<i64>>)| {
                if name.sort() == Sort::Operator {
                    return Case::Given(at, Object::Affine(family.forms[member].affine(dimension)));
                }
                let limits = self.limits(*name, &at);
                let curves = family.forms[member * dimension..]
                    .iter()
                    .zip(shares)
                    .map(|(form, share)| form.curve(&limits, &Rat::new(share.0, share.1)));
                Case::Given(at, Object::Function(family.heights[member].clone(), curves.collect()))
            };
            let cases = self.patterns(*name).into_iter().enumerate().map(object).collect();
            self.witness.names.insert(*name, cases);
        }
    }

    fn limits(&self, name: Symbol, at: &[Option<i64>]) -> Limits {
        let (mut limits, mut model) = (Limits::default(), Model::new(&self.witness, CONSTANT_WORK));
        for known in self.problem.traits.iter().filter(|known| known.function.head() == Some(name)) {
            let variables = known
                .function
                .args()
                .iter()
                .filter_map(|variable| variable.head())
                .filter(|name| name.role() == Role::Variable);
            model.variables = variables
                .zip(at)
                .map(|(variable, at)| (variable, [Number::from(at.unwrap_or(0))].into_iter().collect()))
                .collect();
            let constant = known
                .constant
                .and_then(|constant| model.number(constant).ok())
                .map(|constant| model.reals.enclose(&constant));
            let safe = |range: Interval| {
                if known.class == Class::StronglyConvex { range.high } else { range.low }
            };
            limits.add(known.class, constant.map(safe).and_then(|end| end.finite().cloned()).unwrap_or(Rat::ZERO));
        }
        limits
    }
}

impl Place {
    fn case(self) -> usize {
        if let Place::Entry(case, _) = self { case } else { 0 }
    }
}
