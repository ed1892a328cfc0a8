//! The changes to the formula of a step: its relation, its sides as a whole, and the variants of their parts.

use super::change::{Change, FAR_FETCHED, Kind, LAST_RESORT};
use super::coefficients::with_arg;
use super::names::Names;
use super::trial::Facts;
use super::variants::variants;
use crate::check::context::Context;
use crate::check::scope::step_at;
use crate::elaborate::EntryId;
use crate::term::{Op, Relation, Role, Set, Sort, Symbol, Term};

/// The earlier steps whose sides are tried.
const MOST_BOUNDS: usize = 4;
/// The cost of `<=` for `=`.
const LOOSENED_EQUATION: u32 = 39;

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
