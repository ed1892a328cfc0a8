//! Changes to the formula of a step, each in one place.

use super::change::{Change, FAR_FETCHED, Kind, LAST_RESORT};
use super::trial::Facts;
use crate::algebra::Rat;
use crate::check::context::Context;
use crate::check::scope::step_at;
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Formula, Op, Relation, Role, Set, Sort, Symbol, Term};

/// A formula with more distinct parts than this is changed only as a whole.
const MOST_PARTS: usize = 300;
/// The terms of a step whose coefficient is solved for.
const MOST_HOLES: usize = 3;
/// The earlier steps whose sides are tried.
const MOST_BOUNDS: usize = 4;

/// The cost of `<=` for `=`.
const LOOSENED_EQUATION: u32 = 39;

/// The cost of flipping a term that has no inner product, whose order is so easily mistaken.
pub(super) const SIGN: u32 = 44;

/// What a change may bring into a step.
#[derive(Default)]
pub(super) struct Names {
    pub parameters: Vec<Term>,
    pub vectors: Vec<Term>,
    /// Functions and operators; a family stands with its plain draw.
    pub functions: Vec<Term>,
    /// Abbreviations for numbers without an index.
    abbreviations: Vec<Term>,
    /// Declared and defined sequences with one index.
    sequences: Vec<Op>,
    has_step_draws: bool,
}

impl Names {
    pub fn at(theory: &Theory, id: EntryId) -> Names {
        let (mut names, mut draws) = (Names::default(), Vec::<Symbol>::new());
        for (_, entry) in theory.visible(id) {
            let (op, indexes) = match entry.item {
                Item::Declaration(name) => {
                    names.has_step_draws |= name.role() == Role::Drawn;
                    draws.extend((name.role() == Role::Variable).then_some(name));
                    (Op::Symbol(name), name.subscripts().to_vec())
                }
                Item::Definition(name) => (Op::Call(name), name.parameters().iter().map(|name| name.sort()).collect()),
                _ => continue,
            };
            let term = match indexes[..] {
                [] => Term::new(op, &[]),
                [Sort::Natural] => {
                    names.sequences.push(op);
                    continue;
                }
                [sort @ Sort::Draw(_)] => match draws.iter().find(|draw| draw.sort() == sort) {
                    Some(draw) => Term::new(op, &[Term::from(*draw)]),
                    None => continue,
                },
                _ => continue,
            };
            match (term.checked_sort(), term.head().map(Symbol::sort)) {
                (_, Some(Sort::Real)) if indexes.is_empty() => names.parameters.push(term),
                (Some(Sort::Real), None) => names.abbreviations.push(term),
                (Some(Sort::Vector), _) => names.vectors.push(term),
                (Some(Sort::Function | Sort::Operator), _) => names.functions.push(term),
                _ => {}
            }
        }
        names
    }
}

pub(super) fn propose(context: &Context, facts: &Facts, id: EntryId) -> Vec<Change> {
    let (fact, names) = (context.step(id).formula.fact, Names::at(context.theory, id));
    let mut changes = [brackets(fact), variants(fact, &names)].concat();
    // What both sides share was carried along, and is seldom the slip.
    changes
        .iter_mut()
        .filter(|change| shared_terms(change.fact) < shared_terms(fact))
        .for_each(|change| change.cost += 30);
    // An equation hardly comes true by chance, so a change that keeps it is likelier than another relation.
    if *fact.op() == Op::Relation(Relation::Equal) {
        changes
            .iter_mut()
            .filter(|change| change.cost < FAR_FETCHED)
            .for_each(|change| change.cost = LOOSENED_EQUATION - 10 + change.cost / 10);
    }
    changes.extend([relations(fact), expectations(fact, &names)].concat());
    changes
        .iter_mut()
        .filter(|change| turns_the_chain(context, id, change.fact))
        .for_each(|change| change.cost += LAST_RESORT);
    changes.extend(earlier_bounds(context, facts, id));
    changes.sort_by_key(|change| change.cost);
    let mut seen = Set::from_iter([fact]);
    changes.retain(|change| change.fact.is(Sort::Fact) && seen.insert(change.fact));
    changes
}

/// How many of the terms that are added up on the left also stand on the right.
fn shared_terms(fact: Term) -> usize {
    let terms = |side: &'static Term| if *side.op() == Op::Add { side.args() } else { std::slice::from_ref(side) };
    let [left, right] = fact.args() else { return 0 };
    terms(left).iter().filter(|term| terms(right).contains(term)).count()
}

/// Whether a new relation points against the links beside it, so that their chain would no longer compare its ends.
fn turns_the_chain(context: &Context, id: EntryId, fact: Term) -> bool {
    let rises = |fact: Term| match fact.op() {
        Op::Relation(Relation::Less | Relation::LessEqual) => Some(true),
        Op::Relation(Relation::Greater | Relation::GreaterEqual) => Some(false),
        _ => None,
    };
    let continues = |id: &EntryId| step_at(context.theory, *id).is_some_and(|step| step.continues_chain);
    let before = (0..id).rev().take_while(|earlier| continues(&(earlier + 1)));
    let mut others = before.chain((id + 1..context.theory.entries.len()).take_while(continues));
    let opposes = |other| rises(context.step(other).formula.fact).zip(rises(fact)).is_some_and(|(old, new)| old != new);
    fact.op() != context.step(id).formula.fact.op() && others.any(opposes)
}

fn relations(fact: Term) -> Vec<Change> {
    use Relation::{Equal, Greater, GreaterEqual, Less, LessEqual};
    let (Op::Relation(relation), &[left, right]) = fact.view() else { return Vec::new() };
    let others: &[(u32, Relation)] = match relation {
        Equal => &[(LOOSENED_EQUATION, LessEqual), (LOOSENED_EQUATION + 1, GreaterEqual)],
        Less => &[(10, LessEqual), (LAST_RESORT, Greater), (LAST_RESORT, GreaterEqual)],
        Greater => &[(10, GreaterEqual), (LAST_RESORT, Less), (LAST_RESORT, LessEqual)],
        LessEqual => &[(LAST_RESORT, GreaterEqual)],
        _ => &[(LAST_RESORT, LessEqual)],
    };
    others.iter().map(|(cost, other)| Change::new(Kind::Relation, *cost, left.relate(*other, right))).collect()
}

/// `E[side]` as the reader builds it, or the side itself if nothing in it is random.
pub(super) fn averaged(side: Term, step: &[Term], names: &Names) -> Term {
    let draws = side.symbols().iter().filter(|name| name.role() == Role::Variable);
    let mean = draws.fold(side, |side, draw| side.mean_over(*draw));
    let is_averaged = matches!(side.view(), (Op::Expect, [_, given @ ..]) if given == step);
    if names.has_step_draws && side.mentions_process() && !is_averaged { mean.expect(step) } else { mean }
}

fn expectations(fact: Term, names: &Names) -> Vec<Change> {
    let is_index = |name: &&Symbol| name.sort() == Sort::Natural && name.role() == Role::Variable;
    let indexes: Vec<Term> = fact.symbols().iter().filter(is_index).map(|name| Term::from(*name)).collect();
    let mut steps: Vec<Vec<Term>> = match indexes[..] {
        _ if !names.has_step_draws => Vec::new(),
        [one, other] => vec![vec![one, other], vec![other, one]],
        _ => indexes.iter().map(|index| vec![*index]).collect(),
    };
    steps.push(Vec::new());
    let change = |step: Vec<Term>| {
        let sides: Vec<Term> = fact.args().iter().map(|side| averaged(*side, &step, names)).collect();
        let cost = if step.is_empty() { 16 } else { 15 };
        Change { expectation: Some(step), ..Change::new(Kind::Expectation, cost, fact.with_args(&sides)) }
    };
    steps.into_iter().filter(|_| matches!(fact.op(), Op::Relation(_))).map(change).collect()
}

/// The step with one side taken from an earlier step or chain that shares its other side, the latest first.
fn earlier_bounds(context: &Context, facts: &Facts, id: EntryId) -> Vec<Change> {
    let (step, fact) = (context.step(id), context.step(id).formula.fact);
    let (Op::Relation(_), &[left, right]) = fact.view() else { return Vec::new() };
    let (mut same_start, mut same_end, mut start) = (Vec::new(), Vec::new(), left);
    for id in context.scopes.of(id).earlier.iter() {
        let earlier = context.step(*id);
        let (Op::Relation(_), &[from, to]) = earlier.formula.fact.view() else { continue };
        start = if earlier.continues_chain { start } else { from };
        if facts.proved(*id).is_some() && earlier.claim != step.claim {
            same_start.extend((start == left).then(|| fact.with_args(&[left, to])));
            same_end.extend((to == right && !right.symbols().is_empty()).then(|| fact.with_args(&[start, right])));
        }
    }
    let changed = same_start.into_iter().rev().chain(same_end.into_iter().rev());
    let changed = changed.filter(|changed| *changed != fact && changed.is(Sort::Fact)).take(MOST_BOUNDS);
    changed.map(|fact| Change::new(Kind::Bound, LAST_RESORT + 95, fact)).collect()
}

/// A side with a factor that reaches one term further, as when a macro brings no brackets: `t a - b` for `t (a - b)`.
fn brackets(fact: Term) -> Vec<Change> {
    let mut changes = Vec::new();
    for (at, side) in fact.args().iter().enumerate().filter(|(_, side)| *side.op() == Op::Add) {
        for (place, pair) in side.args().windows(2).enumerate() {
            let (is_negative, first) =
                if *pair[0].op() == Op::Neg { (true, pair[0].args()[0]) } else { (false, pair[0]) };
            let (Op::Mul, [factors @ .., last]) = first.view() else { continue };
            let wider = Term::product(&[factors, &[*last + pair[1]]].concat());
            let terms = [&side.args()[..place], &[if is_negative { -wider } else { wider }], &side.args()[place + 2..]];
            changes.push(Change::new(Kind::Brackets, 58, with_arg(fact, at, Term::total(Sort::Real, &terms.concat()))));
        }
    }
    changes
}

/// The fact with one sign, index, constant or name changed.
pub(super) fn variants(fact: Term, names: &Names) -> Vec<Change> {
    if fact.subterms().len() > MOST_PARTS {
        return Vec::new();
    }
    let mut changes = inside(fact, names);
    for (term, rebuild) in additive_terms(fact) {
        let mut scale = |cost, factor: Term, divide| {
            let halfway = factor.as_number().map(|_| rebuild(midpoint(term, scaled(term, factor, divide))));
            changes
                .push(Change { halfway, ..Change::new(Kind::Constant, cost, rebuild(scaled(term, factor, divide))) });
        };
        for divide in [false, true] {
            [(46, 2), (54, 3), (55, 4), (74, 8)].into_iter().for_each(|(cost, by)| scale(cost, by.into(), divide));
            names.parameters.iter().chain(&names.abbreviations).for_each(|name| scale(76, *name, divide));
        }
    }
    changes
}

fn midpoint(one: Term, other: Term) -> Term {
    (one + other) / 2
}

/// The terms that are added up on either side, those on the right first, each with the fact around it.
pub(super) fn additive_terms(fact: Term) -> Vec<(Term, impl Fn(Term) -> Term)> {
    let mut found = Vec::new();
    for (at, &side) in fact.args().iter().enumerate().rev().filter(|_| matches!(fact.op(), Op::Relation(_))) {
        let places = if *side.op() == Op::Add { side.args().len() } else { 0 };
        for place in (0..places).rev().map(Some).chain([None]) {
            let rebuild = move |new| with_arg(fact, at, place.map_or(new, |place| with_arg(side, place, new)));
            found.push((place.map_or(side, |place| side.args()[place]), rebuild));
        }
    }
    found.retain(|(term, _)| *term != term.zero_like());
    found
}

/// The goal with a hole for the coefficient of one term on the right, those terms first that have one.
pub(super) fn holes(goal: &Formula) -> Vec<Formula> {
    let mut terms = additive_terms(goal.fact);
    terms.sort_by_key(|(term, _)| {
        let size = if *term.op() == Op::Neg { term.args()[0] } else { *term };
        without_coefficient(size) == Some(size)
    });
    let open = terms.into_iter().map(|(term, rebuild)| rebuild(with_hole(term)));
    let on_the_right = open.filter(|fact| fact.args()[0] == goal.fact.args()[0]).take(MOST_HOLES);
    on_the_right.map(|fact| Formula::new(goal.conditions.clone(), fact)).collect()
}

/// The term with a hole in the place of its parameters.
pub(super) fn with_hole(term: Term) -> Term {
    let hole = Term::from(Symbol::new("c", u32::MAX, Sort::Real, Role::Hole, &[]));
    match term.view() {
        (Op::Neg, &[size]) => -with_hole(size),
        _ => without_coefficient(term).map_or(hole, |rest| hole * rest),
    }
}

fn without_coefficient(term: Term) -> Option<Term> {
    let is_parameter = |name: &Symbol| name.sort() == Sort::Real && name.subscripts().is_empty();
    match term.view() {
        _ if term.symbols().iter().all(is_parameter) => None,
        (Op::Mul, factors) => {
            Some(Term::product(&factors.iter().filter_map(|factor| without_coefficient(*factor)).collect::<Vec<_>>()))
        }
        (Op::Div, &[top, bottom]) => {
            let top = without_coefficient(top).unwrap_or(1.into());
            Some(without_coefficient(bottom).map_or(top, |bottom| top / bottom))
        }
        _ => Some(term),
    }
}

fn with_arg(term: Term, at: usize, new: Term) -> Term {
    let mut args = term.args().to_vec();
    args[at] = new;
    let one = Term::from(1);
    match (term.op(), &args[..]) {
        (Op::Div | Op::Pow, &[first, second]) if second == one => first,
        (Op::Mul, _) if new == one => Term::product(&[&args[..at], &args[at + 1..]].concat()),
        (Op::Add, _) if new == new.zero_like() => {
            Term::total(term.checked_sort().unwrap_or(Sort::Real), &[&args[..at], &args[at + 1..]].concat())
        }
        _ => term.with_args(&args),
    }
}

/// The term times a factor, or divided by it, as a person would write that.
pub(super) fn scaled(term: Term, factor: Term, divide: bool) -> Term {
    let numbers = term.as_number().zip(factor.as_number());
    if let Some(smaller) = factor.as_number().filter(|_| divide).and_then(|by| cancelled(term, by)) {
        return smaller;
    }
    match (term.view(), numbers) {
        _ if factor == 1.into() => term,
        (_, Some((value, by))) if !divide => (value * by).into(),
        ((Op::Neg, &[inner]), _) => -scaled(inner, factor, divide),
        ((Op::Div, &[top, bottom]), _) if divide => top / scaled(bottom, factor, false),
        ((Op::Div, &[top, bottom]), _) => match factor.as_number().and_then(|by| cancelled(bottom, by)) {
            Some(smaller) => with_arg(term, 1, smaller),
            None => scaled(top, factor, false) / bottom,
        },
        ((Op::Mul, &[first, ..]), _) if first.as_number().is_some() || *first.op() == Op::Div => {
            with_arg(term, 0, scaled(first, factor, divide))
        }
        _ if divide => term / factor,
        _ if term == 1.into() => factor,
        _ if term == factor => term.pow(2),
        ((Op::Number(_), _), _) => term * factor,
        ((Op::Mul, factors), _) => Term::product(&[&[factor], factors].concat()),
        _ => factor * term,
    }
}

/// The term with its leading number divided, if that stays whole.
fn cancelled(term: Term, by: &Rat) -> Option<Term> {
    match term.view() {
        (Op::Number(value), _) => Some(value / by).filter(Rat::is_integer).map(Term::from),
        (Op::Mul | Op::Div, &[first, ..]) => Some(with_arg(term, 0, cancelled(first, by)?)),
        _ => None,
    }
}

fn shifted(index: Term, by: i64) -> Term {
    let offset = |term: Term| match term.view() {
        (Op::Neg, [inner]) => inner.as_number().map(|value| -value),
        _ => term.as_number().cloned(),
    };
    let (rest, last) = match index.view() {
        (Op::Add, [rest @ .., last]) if offset(*last).is_some() => (rest.to_vec(), offset(*last)),
        _ if offset(index).is_some() => (Vec::new(), offset(index)),
        _ => (vec![index], None),
    };
    let total = last.unwrap_or(Rat::ZERO) + Rat::from(by);
    let last = if total.is_negative() { -Term::from(-&total) } else { total.clone().into() };
    Term::total(Sort::Real, &rest.into_iter().chain((!total.is_zero()).then_some(last)).collect::<Vec<_>>())
}

/// Changes below the top of a term, those further right first.
fn inside(term: Term, names: &Names) -> Vec<Change> {
    let mut changes = Vec::new();
    for (at, &arg) in term.args().iter().enumerate().rev() {
        let is_index = match term.op() {
            Op::Symbol(_) | Op::Call(_) | Op::Fold(_) | Op::Expect => arg.is(Sort::Real) && arg.is_whole(),
            _ => arg.is_whole() && (arg.as_number().is_none() && *arg.op() != Op::Neg) && !term.is_whole(),
        };
        let mut here = Vec::new();
        if is_index {
            let shifts = [-1, 1].map(|by| shifted(arg, by)).into_iter().filter(|index| *index.op() != Op::Neg);
            here.extend(shifts.map(|index| Change::new(Kind::Shift, 35, index)));
        }
        if !is_index || !matches!(term.op(), Op::Symbol(_) | Op::Call(_) | Op::Fold(_) | Op::Expect) {
            here.extend(sign(term, arg));
            here.extend(replacements(term, at, names));
            here.extend(inside(arg, names));
        }
        let whole = |part| with_arg(term, at, part);
        changes.extend(here.into_iter().map(|change| Change {
            fact: whole(change.fact),
            halfway: change.halfway.map(whole),
            ..change
        }));
    }
    changes
}

fn sign(parent: Term, term: Term) -> Option<Change> {
    let is_signed = matches!(parent.op(), Op::Add | Op::Relation(_)) || *term.op() == Op::Neg;
    let cost = if term.subterms().iter().any(|part| *part.op() == Op::Inner) { 32 } else { SIGN };
    let flipped = if *term.op() == Op::Neg { term.args()[0] } else { -term };
    let change = Change { halfway: Some(term.zero_like()), ..Change::new(Kind::Sign, cost, flipped) };
    (is_signed && term != term.zero_like()).then_some(change)
}

fn replacements(parent: Term, at: usize, names: &Names) -> Vec<Change> {
    let term = parent.args()[at];
    let named = |cost, others: Vec<Term>| -> Vec<Change> {
        let others = others.into_iter().filter(|other| other.checked_sort() == term.checked_sort());
        others.map(|other| Change::new(Kind::Name, cost, other)).collect()
    };
    let sequences = |index: &[Term]| names.sequences.iter().map(|op| Term::new(op.clone(), index)).collect();
    let is_power = *parent.op() == Op::Pow;
    match term.view() {
        (Op::Number(value), _) if is_power && at == 1 => {
            let others = [value - Rat::ONE, value + Rat::ONE].into_iter().filter(|other| !other.is_zero());
            named(60, others.map(Term::from).collect())
        }
        (Op::Number(value), _) if !value.is_zero() => {
            let others = [value * Rat::from(2), value / Rat::from(2), value + Rat::ONE, value - Rat::ONE];
            let others =
                others.into_iter().filter(|other| !other.is_zero() && other.is_integer() == value.is_integer());
            let change =
                |other| Change { halfway: Some(midpoint(term, other)), ..Change::new(Kind::Constant, 45, other) };
            others.map(Term::from).map(change).collect()
        }
        (Op::Norm, _) if !is_power => named(60, vec![term.pow(2)]),
        (Op::Sqrt, [inner]) => named(60, vec![*inner]),
        (Op::Symbol(_) | Op::Call(_), []) if term.is(Sort::Real) => {
            let powers = if is_power { Vec::new() } else { named(61, vec![term.pow(2), term.under(Op::Sqrt)]) };
            [powers, named(78, [&names.parameters[..], &names.abbreviations[..]].concat())].concat()
        }
        (Op::Symbol(_) | Op::Call(_), [index]) if index.is(Sort::Real) => named(80, sequences(&[*index])),
        (Op::Symbol(_) | Op::Call(_), _) => named(80, [&names.vectors[..], &names.functions[..]].concat()),
        // A gradient where the direction of the method belongs.
        (Op::Apply, [_, point]) if term.is(Sort::Vector) => {
            [named(70, sequences(point.args())), named(80, names.vectors.clone())].concat()
        }
        _ => Vec::new(),
    }
}
