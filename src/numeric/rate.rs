//! Claimed and observed rates, for steps that bound the iterates by a function of the index.

use libm::log;

use super::campaign::LONG_HORIZON;
use super::genes::Genome;
use super::machine::{Indexes, Machine, Recipe};
use super::plan::Element;
use super::program::Check;
use super::scope::{Context, Scope};
use super::{CurvePoint, Decay, InstanceId, Rate};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// How many instances are traced, besides those that came nearest to failing.
pub const CANDIDATES: usize = 10;
/// How many changes to the slowest of them are tried.
const MUTATIONS: u32 = 16;
/// The work for one curve, for each index up to the horizon.
const WORK: u64 = 150;

/// The index, or the natural parameter, in which a formula claims a rate.
fn index_of(formula: &Formula) -> Option<Symbol> {
    let (small, large) = match formula.fact.view() {
        (Op::Relation(Relation::LessEqual | Relation::Less), &[small, large]) => (small, large),
        (Op::Relation(Relation::GreaterEqual | Relation::Greater), &[large, small]) => (small, large),
        _ => return None,
    };
    let moving = |side: Term| -> Vec<Sort> {
        let elements = Element::all(&[side]).into_iter();
        elements
            .filter(|one| one.indexes().any(|index| index.as_number().is_none()))
            .map(|one| one.symbol.sort())
            .collect()
    };
    let (in_small, in_large) = (moving(small), moving(large));
    // A bound on vectors may use weights such as t_k.
    let is_weight = |sort: &Sort| *sort == Sort::Real && in_small.contains(&Sort::Vector);
    let is_index =
        |symbol: &&Symbol| symbol.sort() == Sort::Natural && symbol.subscripts().is_empty() && small.mentions(**symbol);
    let mut indexes = formula.fact.symbols().iter().filter(is_index);
    let index = *indexes.clone().find(|symbol| symbol.role() == Role::Variable).or_else(|| indexes.next())?;
    let is_rate =
        !in_small.is_empty() && in_large.iter().all(is_weight) && formula.variables.iter().all(|other| *other == index);
    is_rate.then_some(index)
}

/// The rate on the instance whose decay is slowest, compared with the claimed one.
pub fn fit<'a>(
    context: &Context,
    scope: &Scope,
    step: usize,
    candidates: impl Iterator<Item = &'a InstanceId>,
) -> Option<Rate> {
    let index = index_of(&scope.steps[step].1)?;
    let rate_on = |id: &InstanceId| {
        let genome = Genome::new(context.options.seed, id);
        let recipe = scope.recipe(context, id, &genome)?;
        let [check] = &recipe.program.steps[step].as_ref()?[..] else { return None };
        let curve = trace(context, recipe, id, check, index);
        let (claimed, speed, fall) = measure(&curve)?;
        let mut setting = Machine::new(recipe).setting().ok()?;
        setting.values.retain(|(name, _)| name != index.name());
        let observed = Some(match claimed {
            Decay::Linear(factor) => Decay::Linear(libm::pow(factor, speed)),
            Decay::Power(exponent) => Decay::Power(exponent * speed),
        });
        // A short or nearly flat curve says little.
        let rank = (curve.len() < 6, fall < log(10.0), curve.len() < 12, matches!(claimed, Decay::Linear(..0.3)));
        Some(((rank, speed), id.clone(), Rate { index: index.name().to_owned(), claimed, observed, curve, setting }))
    };
    let slower = |one: (_, _, _), other: (_, _, _)| if PartialOrd::lt(&other.0, &one.0) { other } else { one };
    let mut slowest = candidates.filter_map(rate_on).reduce(slower)?;
    let is_searched = context.options.replay.is_none() && context.size() == (1, 1);
    for mutation in (0..MUTATIONS).filter(|_| is_searched) {
        if let Some(other) = rate_on(&slowest.1.mutated(mutation)) {
            slowest = slower(slowest, other);
        }
    }
    Some(slowest.2)
}

/// Both sides at growing indexes, for as long as they stand clear of their errors.
fn trace(context: &Context, recipe: Recipe, id: &InstanceId, check: &Check, index: Symbol) -> Vec<CurvePoint> {
    let horizon = context.options.iterations.unwrap_or(LONG_HORIZON);
    let (mut curve, mut machine) = (Vec::new(), Machine::new(recipe));
    let mut allowance = WORK * horizon.max(LONG_HORIZON) * context.size().1.div_ceil(3) as u64;
    for at in (Indexes { dense: 16, last: horizon as i64 }).values() {
        if index.role() != Role::Variable {
            machine = Machine::new(Recipe { pinned: Some((index, at as u64)), ..recipe });
        }
        if index.role() != Role::Variable || at == 0 {
            machine.allow(context.budget(id).admission);
            match machine.admit() {
                Err(_) if index.role() == Role::Variable => break,
                Err(_) => continue,
                Ok(_) => {}
            }
        }
        let start = machine.work;
        machine.allow(allowance);
        check.over.indexes.iter().for_each(|(_, slot)| machine.set_whole(*slot, at));
        if machine.conditions(&check.over.conditions) == Ok(Some(false)) {
            continue;
        }
        let sides = machine.gap(&check.comparison).ok().and_then(|gap| gap.ordered());
        allowance = allowance.saturating_sub(machine.work - start);
        let is_clear = |side: super::ball::Ball| {
            side.value > 1e-100 && side.error < side.value * if side.is_sampled() { 1.0 } else { 1e-3 }
        };
        match sides.filter(|(small, large)| is_clear(*small) && is_clear(*large)) {
            Some((small, large)) => curve.push(CurvePoint {
                index: at as u64,
                observed: small.value,
                error: small.error,
                claimed: large.value,
            }),
            None if at > 2 || !curve.is_empty() => break,
            None => {}
        }
    }
    curve
}

/// The claimed decay; how many times as fast the observed side fell, starting from the first claimed value;
/// and the logarithm of the claimed fall.
fn measure(curve: &[CurvePoint]) -> Option<(Decay, f64, f64)> {
    let slope = |from: &CurvePoint, to: &CurvePoint, axis: fn(f64) -> f64| {
        log(to.claimed / from.claimed) / (axis(to.index as f64) - axis(from.index as f64))
    };
    let at_share = |curve: &[CurvePoint], share: u64| {
        let last = curve.last()?.index;
        curve.iter().rfind(|point| point.index > 0 && point.index <= last / share).copied()
    };
    let floor = curve.last()?.claimed;
    // Where the bound levels off at a floor of noise, the rate is that of the way down.
    let later = curve.iter().skip_while(|point| point.index == 0).collect::<Vec<_>>();
    let steepest = later.windows(2).map(|pair| slope(pair[0], pair[1], log)).fold(0.0, f64::min);
    let is_level = slope(&at_share(curve, 2)?, curve.last()?, log) > 0.6 * steepest;
    let curve =
        if is_level { &curve[..curve.iter().take_while(|point| point.claimed > 4.0 * floor).count()] } else { curve };
    let (first, quarter, half, last) = (curve.first()?, at_share(curve, 4)?, at_share(curve, 2)?, curve.last()?);
    let fall = log(first.claimed / last.claimed);
    let change = |axis: fn(f64) -> f64| (slope(&half, last, axis) / slope(&quarter, &half, axis) - 1.0).abs();
    let claimed = match change(|index| index) < change(log) {
        true => Decay::Linear(libm::exp(slope(&half, last, |index| index))),
        false => Decay::Power(slope(&half, last, log)),
    };
    (fall > 0.0 && last.claimed < half.claimed).then(|| (claimed, log(first.claimed / last.observed) / fall, fall))
}
