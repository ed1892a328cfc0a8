//! A witness in the making: the numbers that the search may change, and what is built from them.

use std::rc::Rc;

use super::dice::Dice;
use super::forms::{self, Form, Kind, Limits};
use super::implicit::second_axis;
use super::plan::{Plan, chance_name, is_added};
use super::problem::Problem;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, End, Interval, Model, Number, Object, Subject, Witness};
use crate::term::{Map, Op, Relation, Role, Sort, Symbol};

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
}

/// The forms of each coordinate of each member in turn, and the members' values at 0.
#[derive(Clone)]
pub struct Family {
    pub forms: Vec<Form>,
    heights: Vec<Rat>,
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
    pub fn sample(
        problem: &'p Problem<'p>,
        plan: &'p Plan,
        dimension: Option<usize>,
        dice: &mut Dice,
    ) -> Candidate<'p> {
        let has = |sort: Sort| plan.names.iter().any(|name| name.sort() == sort);
        let dimension = match dimension {
            Some(dimension) => dimension.clamp(1, 4),
            _ if has(Sort::Operator) && dice.dares(100) => dice.pick(&[1, 2, 2]),
            _ if has(Sort::Vector) && dice.dares(if has(Sort::Function) { 10 } else { 70 }) => {
                dice.pick(&[2, 2, 2, 2, 3, 3, 4])
            }
            _ => 1,
        };
        let witness = Witness { dimension, horizon: 1, precision: 24, ..Witness::default() };
        let stances = (0..plan.requirements.len()).map(|at| stance(plan, at, dice)).collect();
        let mut candidate = Candidate { problem, plan, witness, families: Map::default(), knobs: Rc::new([]), stances };
        let mut knobs = Vec::new();
        for population in &plan.populations {
            let first = if dice.dares(45) {
                dice.ratio(&[(1, 3), (2, 3), (1, 5), (4, 5), (1, 10), (1, 100)])
            } else {
                Rat::new(1, 2)
            };
            let chances = match () {
                _ if dice.chance(25) => vec![Rat::ONE],
                _ if population.serial() < 1 << 16 && dice.dares(8) => vec![Rat::new(1, 3); 3],
                _ => vec![first.clone(), Rat::ONE - first],
            };
            knobs.extend((chances.len() == 2).then_some(Knob { name: chance_name(*population), place: Place::Chance }));
            candidate.witness.populations.insert(*population, chances);
        }
        for name in &plan.names {
            let places = match name.sort() {
                Sort::Function | Sort::Operator => candidate.sample_family(*name, dice),
                _ if *name == second_axis() => {
                    let axis = (0..dimension).map(|at| Rat::from(i64::from(at == 1))).collect();
                    candidate.witness.names.insert(*name, vec![Case::Given(Vec::new(), Object::Numbers(axis))]);
                    Vec::new()
                }
                Sort::Set => candidate.sample_set(*name, dice),
                _ => candidate.sample_values(*name, dice),
            };
            knobs.extend(places.into_iter().map(|place| Knob { name: *name, place }));
        }
        candidate.witness.recurrences = plan.recurrences.iter().map(|name| (*name, Vec::new())).collect();
        candidate.knobs = knobs.into();
        candidate.balance_coins();
        candidate.rebuild(None);
        candidate
    }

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
    fn patterns(&self, name: Symbol) -> Vec<Vec<Option<i64>>> {
        name.subscripts().iter().fold(vec![Vec::new()], |patterns, sort| {
            let options: Vec<Option<i64>> =
                self.members(*sort).map_or(vec![None], |count| (0..count as i64).map(Some).collect());
            patterns.iter().flat_map(|start| options.iter().map(move |next| [&start[..], &[*next]].concat())).collect()
        })
    }

    pub fn members(&self, sort: Sort) -> Option<usize> {
        if let Sort::Draw(population) = sort { self.witness.populations.get(&population).map(Vec::len) } else { None }
    }

    fn sample_family(&mut self, name: Symbol, dice: &mut Dice) -> Vec<Place> {
        let (members, is_function) = (self.patterns(name).len(), name.sort() == Sort::Function);
        let each = if is_function { self.witness.dimension } else { 1 };
        let mut forms: Vec<Form> = (0..members * each).map(|_| dice.form()).collect();
        if members == 2 && dice.chance(35) {
            for at in 0..each {
                forms[at].numbers[forms::TILT] = dice.size();
                forms[each + at] = forms[at].clone();
                forms[each + at].numbers[forms::TILT] = -&forms[at].numbers[forms::TILT];
            }
        }
        let heights = (0..members).map(|_| if dice.dares(35) { dice.nonzero() } else { Rat::ZERO }).collect();
        let is_smooth = self
            .problem
            .traits
            .iter()
            .any(|known| known.function.head() == Some(name) && known.class.implies_differentiable());
        let idle =
            |position: usize| position == forms::JUMP && (is_smooth || !is_function && self.witness.dimension == 1);
        let mut places: Vec<Place> = Vec::new();
        for (at, form) in forms.iter().enumerate() {
            places.extend(
                (0..forms::NUMBERS)
                    .filter(|position| form.uses(*position) && !idle(*position))
                    .map(|position| Place::Form(at, position)),
            );
        }
        places.extend((0..members).filter(|_| is_function).map(Place::Height));
        self.families.insert(name, Family { forms, heights });
        places
    }

    fn sample_set(&mut self, name: Symbol, dice: &mut Dice) -> Vec<Place> {
        let mut range = || {
            let (low, length) = (if dice.chance(50) { Rat::ZERO } else { dice.nonzero() }, dice.size());
            match dice.below(8) {
                0 | 1 => Interval::LINE,
                2 => Interval::upward_of(low),
                3 | 4 => Interval { low: End::At(-&length), high: End::At(length) },
                _ => Interval { high: End::At(&low + length), low: End::At(low) },
            }
        };
        let ranges: Vec<Interval> = (0..self.witness.dimension).map(|_| range()).collect();
        let ends = |(at, range): (usize, &Interval)| {
            [range.low.finite().map(|_| Place::End(at, false)), range.high.finite().map(|_| Place::End(at, true))]
        };
        let places = ranges.iter().enumerate().flat_map(ends).flatten().collect();
        self.witness.names.insert(name, vec![Case::Given(vec![None; name.subscripts().len()], Object::Box(ranges))]);
        places
    }

    fn sample_values(&mut self, name: Symbol, dice: &mut Dice) -> Vec<Place> {
        let rules = self.plan.rules_of(name);
        let mut cases: Vec<Case> = rules.iter().cloned().map(Case::Rule).collect();
        let mut places = Vec::new();
        if !self.plan.determines(name) {
            let indexes: Vec<usize> =
                (0..name.subscripts().len()).filter(|at| name.subscripts()[*at] == Sort::Natural).collect();
            let start = |rule| {
                Subject::of(rule)?.slots.last().filter(|(variable, _)| variable.is_some()).map(|(_, start)| *start)
            };
            let prefix = match rules.iter().filter(|rule| rule.conditions.is_empty()).find_map(start) {
                Some(start) => (start - 1).clamp(0, 4),
                None if indexes.is_empty()
                    || dice.chance(if self.plan.signs.get(&name) == Some(&Relation::Greater) { 50 } else { 20 }) =>
                {
                    0
                }
                None => 1 + dice.count().min(5),
            };
            self.witness.horizon = self.witness.horizon.max(prefix as u32 + 1);
            let varying = (!indexes.is_empty()).then(|| dice.pick(&indexes));
            for pattern in self.patterns(name) {
                for index in (0..prefix).map(Some).chain([None]) {
                    let mut at = pattern.clone();
                    varying.into_iter().for_each(|varying| at[varying] = index);
                    let numbers = self.numbers_for(name, prefix > 0 && index.is_none() && rules.is_empty(), dice);
                    let count = if matches!(name.sort(), Sort::Draw(_)) { 0 } else { numbers.len() };
                    places.extend((0..count).map(|coordinate| Place::Entry(cases.len(), coordinate)));
                    cases.push(Case::Given(at, Object::Numbers(numbers)));
                }
            }
        }
        self.witness.names.insert(name, cases);
        places
    }

    fn numbers_for(&self, name: Symbol, is_tail: bool, dice: &mut Dice) -> Vec<Rat> {
        let sign = self.plan.signs.get(&name);
        // Most functions are centered at 0, so that is where a point that an equation singles out is likely to be.
        let pins = |fact: &crate::term::Formula| {
            matches!(fact.fact.op(), Op::Minimizes | Op::Relation(Relation::Equal))
                && fact.fact.mentions(name)
                && fact.fact.args()[0].checked_sort() != Some(Sort::Real)
        };
        let zero_percent = match () {
            _ if is_tail || is_added(name) && matches!(name.name(), "slack" | "error") => 65,
            _ if name.subscripts().is_empty()
                && !is_added(name)
                && self.plan.requirements.iter().any(|required| pins(&required.formula)) =>
            {
                65
            }
            _ => 18,
        };
        vec![match name.sort() {
            Sort::Vector => return dice.vector(self.witness.dimension, zero_percent),
            Sort::Natural => Rat::from(dice.count().max(i64::from(sign == Some(&Relation::Greater)))),
            Sort::Draw(_) => Rat::from(dice.below(self.members(name.sort()).unwrap_or(1)) as i64),
            _ if is_added(name) && name.name() == "factor" => dice.ratio(&[(1, 1), (1, 1), (1, 2), (2, 1)]),
            _ if self.plan.shaping.contains(&name) && sign == Some(&Relation::Greater) && dice.chance(40) => Rat::ONE,
            _ if sign == Some(&Relation::Greater) => dice.size(),
            _ if sign.is_some() => dice.number(zero_percent).abs(),
            _ => dice.number(zero_percent),
        }]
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
        if self.families.contains_key(&knob.name) {
            self.rebuild(Some(knob.name));
        } else if self.plan.shaping.contains(&knob.name) {
            self.rebuild(None);
        }
        Some(())
    }

    /// Makes one form a plain quadratic, and says whether it was not one.
    pub fn flatten(&mut self, name: Symbol, at: usize) -> bool {
        let old =
            self.families.get_mut(&name).map(|family| std::mem::replace(&mut family.forms[at].kind, Kind::Quadratic));
        self.rebuild(Some(name));
        old.is_some_and(|old| old != Kind::Quadratic)
    }

    fn balance_coins(&mut self) {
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
    fn rebuild(&mut self, only: Option<Symbol>) {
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
                if known.class == crate::term::Class::StronglyConvex { range.high } else { range.low }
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

pub fn stance(plan: &Plan, at: usize, dice: &mut Dice) -> Stance {
    let requirement = &plan.requirements[at];
    let inset = match () {
        _ if dice.chance(if requirement.is_bound { 75 } else { 50 }) => Rat::ZERO,
        _ if dice.dares(40) => dice.ratio(&[(1, 10), (1, 100), (9, 10), (1, 4), (99, 100)]),
        _ => dice.ratio(&[(1, 2), (3, 4)]),
    };
    let tight = dice.chance(match requirement.owners.len() {
        _ if requirement.is_bound => 70,
        0 | 1 => 5,
        _ if matches!(requirement.formula.fact.op(), Op::Relation(_)) => 30,
        _ => 15,
    });
    Stance { owner: if dice.dares(30) { dice.below(requirement.owners.len()) } else { 0 }, tight, inset }
}
