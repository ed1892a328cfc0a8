//! The solver's worst instance, laid on a line and given explicit functions. Most worst cases are one-dimensional.

use super::curve::{self, Node};
use super::model::curvatures;
use super::numbers::evaluate;
use super::program::{Instance, Slot, rational_entries};
use super::sample::{Sample, Setting};
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Object};
use crate::kernel::{Normalizer, lower_curvature, upper_curvature};
use crate::search::solver::{Wide, dyadic, simplest_rational};
use crate::term::{Role, Sort, Symbol, Term};

/// Values of names, to be completed to a witness, from an instance as seen late and early on the solver's path.
pub fn cases(sample: &Sample, instances: &[Instance; 2]) -> Option<Vec<(Symbol, Case)>> {
    let entry = |at: usize, slot: Slot| instances[at].get(&slot).copied().unwrap_or(0.0);
    let lasts = |slot: Slot| entry(0, slot) > 0.5 * entry(1, slot);
    let mut steady = (0..sample.vectors.len()).filter(|&a| lasts(Slot::Inner(a, a)));
    let axis = steady.clone().find(|&a| sample.model.inputs.contains(&sample.vectors[a])).or(steady.next())?;
    let along =
        |a: usize| [0, 1].map(|at| Wide::from(entry(at, Slot::inner(a, axis)) / entry(at, Slot::Inner(axis, axis))));
    let estimates: Vec<[Wide; 2]> = (0..sample.vectors.len()).map(along).collect();
    let noise = |a: usize| 1e-9 * (entry(1, Slot::Inner(a, a)) / entry(1, Slot::Inner(axis, axis))).sqrt();
    let exact = [0.003, 0.1]
        .into_iter()
        .find_map(|caution| rational_entries(&estimates, (0..estimates.len()).map(noise), caution));
    let coordinates = exact.unwrap_or_else(|| estimates.iter().map(|[late, _]| dyadic(*late, 24)).collect());
    // Without a constant in the facts, the instance may be of any size.
    let square = entry(0, Slot::Inner(axis, axis));
    let size = if lasts(Slot::One) { (square / entry(0, Slot::One)).sqrt() } else { 1.0 };
    let (scale, size) = (size * size / square, simplest_rational(size * (1.0 - 1e-7), size * (1.0 + 1e-7)));

    let mut normalizer = sample.model.known.normalizer.fresh();
    let mut read = |term: Term| sample.set(&*normalizer.form(term).ok()?);
    let place =
        |atom: Term| sample.find(atom).and_then(|at| coordinates.get(at)).map_or(Rat::ZERO, |value| value * &size);
    let height =
        |atom: Term| dyadic((scale * sample.find(atom).map_or(0.0, |at| entry(0, Slot::Scalar(at)))).into(), 40);
    let mut maps: Vec<(Term, Vec<Node>)> = Vec::new();
    for &[map, point, slope] in sample.model.oracles.iter().filter(|[map, ..]| map.head().is_some()) {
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
                curve::function(nodes, &least?, most.as_ref())
            },
        ));
    }
    for &input in &sample.model.inputs {
        objects.push((input, Object::Numbers(vec![read(input)?.evaluate(place)])));
    }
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
        Some((name.head()?, Case::Given(name.args().iter().map(subscript).collect(), object)))
    };
    Some(objects.into_iter().filter_map(case).collect())
}
