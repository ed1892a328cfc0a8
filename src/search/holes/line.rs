//! The solver's worst instance, laid on a line and given explicit functions. Most worst cases are one-dimensional.

use super::curve::{self, Node};
use super::model::{Model, curvatures};
use super::numbers::evaluate;
use super::program::{Instance, Slot, Vector, rational_entries};
use super::sample::{Sample, Setting};
use super::shape::is_helper;
use crate::algebra::{Poly, Rat};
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
    let mut line = Line::new(sample, instances, null)?;
    let mut objects = line.maps()?;
    for &input in sample.model.inputs.iter().filter(|input| !line.unplaced.contains(input)).collect::<Vec<_>>() {
        objects.push((input, Object::Numbers(vec![line.place(input)?])));
    }
    objects.extend(line.sets()?);
    Some(as_cases(sample, objects))
}

/// An instance whose vectors are numbers.
struct Line<'a> {
    sample: &'a Sample<'a>,
    instance: &'a Instance,
    normalizer: Normalizer,
    /// One for each of the sample's vectors.
    coordinates: Vec<Rat>,
    /// The factor from the instance's numbers to those on the line.
    scale: f64,
    /// The minimizers that are left to fall wherever their function turns.
    unplaced: Vec<Term>,
}

impl<'a> Line<'a> {
    fn new(sample: &'a Sample, instances: &'a [Instance; 2], null: Option<&[(usize, Vector)]>) -> Option<Line<'a>> {
        let entry = |at: usize, slot: Slot| instances[at].get(&slot).copied().unwrap_or(0.0);
        let lasts = |slot: Slot| entry(0, slot) > 0.5 * entry(1, slot);
        let steady = (0..sample.vectors.len()).filter(|&a| lasts(Slot::Inner(a, a)));
        let axis =
            steady.clone().find(|&a| sample.model.inputs.contains(&sample.vectors[a])).or(steady.clone().next())?;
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
        let estimates: Vec<[Wide; 2]> =
            directions.iter().map(|(a, _)| [0, 1].map(|at| along(*a)[at] / unit[at])).collect();
        let noises = || directions.iter().map(|(a, _)| noise(*a) / unit[0].magnitude());
        let exact = [0.003, 0.1].into_iter().find_map(|caution| rational_entries(&estimates, noises(), caution));
        let weights = exact.unwrap_or_else(|| estimates.iter().map(|[late, _]| dyadic(*late, 24)).collect());
        let parts = directions
            .iter()
            .zip(weights)
            .flat_map(|((a, rest), weight)| rest.times(weight.clone()).chain([(*a, weight)]));
        let coordinates: Vector = parts.collect();
        let coordinates: Vector = coordinates.times(coordinates.get(axis)?.recip()).collect();
        // Without a constant in the facts, the instance may be of any size.
        let square = entry(0, Slot::Inner(axis, axis));
        let size = if lasts(Slot::One) { (square / entry(0, Slot::One)).sqrt() } else { 1.0 };
        let (scale, size) = (size * size / square, simplest_rational(size * (1.0 - 1e-7), size * (1.0 + 1e-7)));

        let coordinates: Vec<Rat> =
            (0..sample.vectors.len()).map(|a| coordinates.get(a).map_or(Rat::ZERO, |value| value * &size)).collect();
        let unplaced = if lasts(Slot::One) { Vec::new() } else { distant_minimizers(sample.model) };
        let normalizer = sample.model.known.normalizer.fresh();
        Some(Line { sample, instance: &instances[0], normalizer, coordinates, scale, unplaced })
    }

    fn read(&mut self, term: Term) -> Option<Poly<Term>> {
        self.sample.set(&*self.normalizer.form(term).ok()?)
    }

    /// Where a vector lies.
    fn place(&mut self, vector: Term) -> Option<Rat> {
        let form = self.read(vector)?;
        let place =
            |atom: Term| if atom.is(Sort::Vector) { self.sample.image(atom).at(&self.coordinates) } else { Rat::ZERO };
        Some(form.evaluate(place))
    }

    /// Roughly the value of a function at a point.
    fn height(&mut self, value: Term) -> Option<f64> {
        let form = self.read(value)?;
        let entry = |atom: Term| self.instance.get(&Slot::Scalar(self.sample.find(atom)?)).copied();
        Some(form.evaluate(|atom| dyadic((self.scale * entry(atom).unwrap_or(0.0)).into(), 40)).to_f64())
    }

    /// Each declared function and operator, through the points at which it is asked.
    fn maps(&mut self) -> Option<Vec<(Term, Object)>> {
        let (model, mut maps) = (self.sample.model, Vec::<(Term, Vec<Node>)>::new());
        for &[map, point, slope] in &model.oracles {
            if map.head().is_none() || self.unplaced.contains(&point) {
                continue;
            }
            let value = if map.is(Sort::Function) { self.height(map.at(point))? } else { 0.0 };
            let node = (self.place(point)?, self.place(slope)?, value);
            match maps.iter_mut().find(|(other, _)| *other == map) {
                Some((_, nodes)) => nodes.push(node),
                None => maps.push((map, vec![node])),
            }
        }
        let object = |(map, nodes): (Term, Vec<Node>)| {
            if map.is(Sort::Operator) {
                return Some((map, curve::operator(nodes)));
            }
            let [lower, upper] = curvatures(&model.known, map);
            let [least, most] = [lower.and_then(lower_curvature), upper.and_then(upper_curvature)]
                .map(|bound| self.read(bound?.1)?.as_constant());
            Some((map, curve::function(nodes, &least?, most.as_ref(), !self.unplaced.is_empty())))
        };
        maps.into_iter().map(object).collect()
    }

    /// Each set, as the hull of its points.
    fn sets(&mut self) -> Option<Vec<(Term, Object)>> {
        let mut sets: Vec<(Term, Interval)> = Vec::new();
        for &(set, point) in &self.sample.model.members {
            if self.unplaced.contains(&point) {
                continue;
            }
            let at = End::At(self.place(point)?);
            match sets.iter_mut().find(|(other, _)| *other == set) {
                Some((_, hull)) => {
                    *hull = Interval { low: hull.low.clone().min(at.clone()), high: hull.high.clone().max(at) }
                }
                None => sets.push((set, Interval { low: at.clone(), high: at })),
            }
        }
        Some(sets.into_iter().map(|(set, hull)| (set, Object::Box(vec![hull]))).collect())
    }
}

/// The minimizers that may be any distance away, for all that the goal and the classes say.
fn distant_minimizers(model: &Model) -> Vec<Term> {
    let in_goal =
        |point: Term| model.goal.variables().iter().any(|atom| *atom.op() == Op::Inner && atom.args().contains(&point));
    let may_be_flat = |function: Term| {
        curvatures(&model.known, function)
            .iter()
            .all(|class| class.is_some_and(|class| *class.op() != Op::Is(Class::StronglyConvex)))
    };
    let minimizers = model.known.facts.iter().map(Theorem::conclusion).filter(|fact| *fact.op() == Op::Minimizes);
    minimizers
        .filter(|fact| may_be_flat(fact.args()[1]))
        .map(|fact| fact.args()[0])
        .filter(|point| !in_goal(*point))
        .collect()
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
