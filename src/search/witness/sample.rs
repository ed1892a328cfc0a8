//! Draws a fresh candidate.

use std::rc::Rc;

use super::candidate::{Candidate, Family, Knob, Place, Stance};
use super::dice::Dice;
use super::forms::{self, Form};
use super::implicit::second_axis;
use super::plan::{ADDED, Plan, chance_name, is_added, purpose};
use super::problem::Problem;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, End, Interval, Object, Subject, Witness};
use crate::term::{Formula, Map, Op, Relation, Sort, Symbol};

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
                _ if dice.chance(if *problem.goal.fact.op() == Op::False || dice.is_frugal { 85 } else { 25 }) => {
                    vec![Rat::ONE]
                }
                _ if population.serial() < ADDED && dice.dares(8) => vec![Rat::new(1, 3); 3],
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
        let is_raised = dice.dares(30);
        let heights = (0..members).map(|_| if is_raised { dice.number(20) } else { Rat::ZERO }).collect();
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
        let everywhere = vec![None; name.subscripts().len()];
        let is_minimized_over = |fact: &Formula| *fact.fact.op() == Op::Minimizes && fact.fact.mentions(name);
        if ranges.len() > 1 && !self.problem.facts.iter().any(is_minimized_over) && dice.chance(50) {
            let normal = (0..ranges.len()).map(|_| dice.nonzero()).collect();
            let range = if dice.chance(40) { Interval::point(Rat::ZERO) } else { ranges[0].clone() };
            self.witness.names.insert(name, vec![Case::Given(everywhere, Object::Slab(normal, range))]);
            return Vec::new();
        }
        let ends = |(at, range): (usize, &Interval)| {
            [range.low.finite().map(|_| Place::End(at, false)), range.high.finite().map(|_| Place::End(at, true))]
        };
        let places = ranges.iter().enumerate().flat_map(ends).flatten().collect();
        self.witness.names.insert(name, vec![Case::Given(everywhere, Object::Box(ranges))]);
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
                None if purpose(name) == "slack" && dice.chance(60) => 0,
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
        let pins = |fact: &Formula| {
            matches!(fact.fact.op(), Op::Minimizes | Op::Relation(Relation::Equal))
                && fact.fact.mentions(name)
                && fact.fact.args()[0].checked_sort() != Some(Sort::Real)
        };
        let zero_percent = match () {
            _ if is_tail || matches!(purpose(name), "slack" | "error" | "growth" | "past") => 65,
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
            _ if purpose(name) == "factor" => dice.ratio(&[(1, 1), (1, 1), (1, 2), (2, 1)]),
            _ if self.plan.shaping.contains(&name) && sign == Some(&Relation::Greater) && dice.chance(40) => Rat::ONE,
            _ if sign == Some(&Relation::Greater) => dice.size(),
            _ if sign.is_some() => dice.number(zero_percent).abs(),
            _ => dice.number(zero_percent),
        }]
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
    Stance {
        owner: if dice.dares(30) { dice.below(requirement.owners.len()) } else { 0 },
        tight,
        inset,
        is_settled: false,
    }
}
