//! The solver's worst instance, laid on a line and given explicit functions. Most worst cases are one-dimensional.

use super::curve::{self, Node};
use super::model::curvatures;
use super::numbers::evaluate;
use super::program::{Instance, Slot, Vector, rational_entries};
use super::sample::{Sample, Setting};
use super::shape::is_helper;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Curve, End, Interval, Object};
use crate::kernel::{Normalizer, Theorem, lower_curvature, upper_curvature};
use crate::search::solver::{Wide, dyadic, simplest_rational};
use crate::term::{Class, Op, Role, Sort, Symbol, Term};

/// Values of names, to be completed to a witness, from an instance as seen late and early on the solver's path.
/// `null` spans the exact worst cases, if those are known.
pub fn cases(
    sample: &Sample,
    instances: &[Instance; 2],
    null: Option<&[(usize, Vector)]>,
) -> Option<Vec<(Symbol, Case)>> {
    let entry = |at: usize, slot: Slot| instances[at].get(&slot).copied().unwrap_or(0.0);
    let lasts = |slot: Slot| entry(0, slot) > 0.5 * entry(1, slot);
    let steady = (0..sample.vectors.len()).filter(|&a| lasts(Slot::Inner(a, a)));
    let axis = steady.clone().find(|&a| sample.model.inputs.contains(&sample.vectors[a])).or(steady.clone().next())?;
    let along = |a: usize| {
        // A gradient that a set absorbs has inner products with the points of that set only.
        let mut others = [axis].into_iter().chain(steady.clone());
        let b = others.find(|&b| instances[0].contains_key(&Slot::inner(a, b))).unwrap_or(axis);
        [0, 1].map(|at| Wide::from(entry(at, Slot::inner(a, b)) / entry(at, Slot::inner(b, axis))))
    };
    let noise = |a: usize| 1e-9 * (entry(1, Slot::Inner(a, a)) / entry(1, Slot::Inner(axis, axis))).sqrt();
    let units: Vec<(usize, Vector)> = (0..sample.vectors.len()).map(|a| (a, Vector::default())).collect();
    let directions = null.unwrap_or(&units);
    // Only the ratios of the directions' weights are read from floats, and most worst cases have one direction.
    let unit = along(
        directions.iter().map(|(a, _)| *a).rfind(|&a| (null.is_some() || a == axis) && lasts(Slot::Inner(a, a)))?,
    );
    let estimates: Vec<[Wide; 2]> = directions.iter().map(|(a, _)| [0, 1].map(|at| along(*a)[at] / unit[at])).collect();
    let noises = || directions.iter().map(|(a, _)| noise(*a) / unit[0].magnitude());
    let exact = [0.003, 0.1].into_iter().find_map(|caution| rational_entries(&estimates, noises(), caution));
    let weights = exact.unwrap_or_else(|| estimates.iter().map(|[late, _]| dyadic(*late, 24)).collect());
    let parts =
        directions.iter().zip(weights).flat_map(|((a, rest), weight)| rest.times(weight.clone()).chain([(*a, weight)]));
    let coordinates: Vector = parts.collect();
    let coordinates: Vector = coordinates.times(coordinates.get(axis)?.recip()).collect();
    // Without a constant in the facts, the instance may be of any size.
    let square = entry(0, Slot::Inner(axis, axis));
    let size = if lasts(Slot::One) { (square / entry(0, Slot::One)).sqrt() } else { 1.0 };
    let (scale, size) = (size * size / square, simplest_rational(size * (1.0 - 1e-7), size * (1.0 + 1e-7)));

    let mut normalizer = sample.model.known.normalizer.fresh();
    let mut read = |term: Term| sample.set(&*normalizer.form(term).ok()?);
    let coordinates: Vec<Rat> =
        (0..sample.vectors.len()).map(|a| coordinates.get(a).map_or(Rat::ZERO, |value| value * &size)).collect();
    let place = |atom: Term| if atom.is(Sort::Vector) { sample.image(atom).at(&coordinates) } else { Rat::ZERO };
    let height =
        |atom: Term| dyadic((scale * sample.find(atom).map_or(0.0, |at| entry(0, Slot::Scalar(at)))).into(), 40);
    // Where the claim does not care how far away the minimizer is, it is wherever the function turns.
    let in_goal = |point: Term| {
        sample.model.goal.variables().iter().any(|atom| *atom.op() == Op::Inner && atom.args().contains(&point))
    };
    let minimizers =
        sample.model.known.facts.iter().map(Theorem::conclusion).filter(|fact| *fact.op() == Op::Minimizes);
    let unplaced: Vec<Term> = minimizers
        .filter(|fact| {
            curvatures(&sample.model.known, fact.args()[1])
                .iter()
                .all(|class| class.is_some_and(|class| *class.op() != Op::Is(Class::StronglyConvex)))
        })
        .map(|fact| fact.args()[0])
        .filter(|point| !in_goal(*point) && !lasts(Slot::One))
        .collect();
    let mut maps: Vec<(Term, Vec<Node>)> = Vec::new();
    for &[map, point, slope] in
        sample.model.oracles.iter().filter(|[map, point, _]| map.head().is_some() && !unplaced.contains(point))
    {
        let value = if map.is(Sort::Function) { read(map.at(point))?.evaluate(height).to_f64() } else { 0.0 };
        let node = (read(point)?.evaluate(place), read(slope)?.evaluate(place), value);
        match maps.iter_mut().find(|(other, _)| *other == map) {
            Some((_, nodes)) => nodes.push(node),
            None => maps.push((map, vec![node])),
        }
    }
    let mut objects = Vec::new();
    for (map, nodes) in maps {
        let [lower, upper] = curvatures(&sample.model.known, map);
        let [least, most] = [lower.and_then(lower_curvature), upper.and_then(upper_curvature)]
            .map(|bound| read(bound?.1)?.as_constant());
        objects.push((
            map,
            if map.is(Sort::Operator) {
                curve::operator(nodes)
            } else {
                curve::function(nodes, &least?, most.as_ref(), !unplaced.is_empty())
            },
        ));
    }
    for &input in sample.model.inputs.iter().filter(|input| !unplaced.contains(input)) {
        objects.push((input, Object::Numbers(vec![read(input)?.evaluate(place)])));
    }
    let mut sets: Vec<(Term, Interval)> = Vec::new();
    for &(set, point) in sample.model.members.iter().filter(|(_, point)| !unplaced.contains(point)) {
        let at = End::At(read(point)?.evaluate(place));
        match sets.iter_mut().find(|(other, _)| *other == set) {
            Some((_, hull)) => {
                *hull = Interval { low: hull.low.clone().min(at.clone()), high: hull.high.clone().max(at) }
            }
            None => sets.push((set, Interval { low: at.clone(), high: at })),
        }
    }
    objects.extend(sets.into_iter().map(|(set, hull)| (set, Object::Box(vec![hull]))));
    Some(as_cases(sample, objects))
}

/// For a model with one function, family or operator: the lines of its extreme slopes through 0, with the iterates,
/// or else one point, at 1.
/// Where several instances are worst the solver gives a blend, which lies on no line, of what are often these.
pub fn extremes(sample: &Sample) -> Vec<Vec<(Symbol, Case)>> {
    let model = sample.model;
    let mut declared = model.oracles.iter().map(|[map, ..]| *map).filter(|map| map.head().is_some());
    let Some(map) = declared.next().filter(|map| declared.all(|other| other.head() == map.head())) else {
        return Vec::new();
    };
    let mut slopes = Vec::new();
    for fact in model.known.facts.iter().map(Theorem::conclusion) {
        let (Op::Is(class), &[subject, constant]) = fact.view() else { continue };
        let constant =
            model.known.normalizer.fresh().form(constant).ok().and_then(|form| sample.set(&form)?.as_constant());
        let Some(constant) = constant.filter(|constant| subject.head() == map.head() && constant.is_positive()) else {
            continue;
        };
        match class {
            Class::StronglyConvex | Class::StronglyMonotone | Class::UpperSmooth => slopes.push(constant),
            Class::Cocoercive => slopes.push(constant.recip()),
            Class::Lipschitz if map.is(Sort::Operator) => slopes.extend([-&constant, constant]),
            _ => {}
        }
    }
    let moving: Vec<Term> = model.inputs.iter().copied().filter(|input| input.mentions_process()).collect();
    let starts: Vec<&[Term]> = if moving.is_empty() { model.inputs.chunks(1).take(3).collect() } else { vec![&moving] };
    let with = |slope: Rat, moved: &[Term]| {
        let line = [slope, Rat::ZERO];
        let object = match map.is(Sort::Operator) {
            true => Object::Affine(vec![line.to_vec()]),
            false => Object::Function(Rat::ZERO, vec![Curve { knots: Vec::new(), lines: vec![line] }]),
        };
        let start = |input: &Term| (*input, Object::Numbers(vec![i64::from(moved.contains(input)).into()]));
        as_cases(sample, model.inputs.iter().map(start).chain([(map, object)]).collect())
    };
    slopes.iter().flat_map(|slope| starts.iter().map(|moved| with(slope.clone(), moved))).collect()
}

fn as_cases(sample: &Sample, mut objects: Vec<(Term, Object)>) -> Vec<(Symbol, Case)> {
    objects.extend(sample.setting.iter().map(|(name, value)| (*name, Object::Numbers(vec![value.clone()]))));
    // A step from any index may as well start at 0.
    let indexes = objects
        .iter()
        .flat_map(|(name, _)| name.symbols())
        .filter(|name| name.sort() == Sort::Natural && name.role() == Role::Variable);
    let start: Setting = indexes.map(|index| ((*index).into(), Rat::ZERO)).collect();
    objects.extend(start.keys().map(|index| (*index, Object::Numbers(vec![Rat::ZERO]))));
    let subscript = |term: &Term| evaluate(Normalizer::default().canonical(*term).ok()?, &start)?.to_i64();
    let case = |(name, object): (Term, Object)| {
        Some((
            name.head().filter(|_| !is_helper(name))?,
            Case::Given(name.args().iter().map(subscript).collect(), object),
        ))
    };
    objects.into_iter().filter_map(case).collect()
}
