//! A witness on the line, as points to draw.

use super::describe::label;
use super::problem::expanded_subterms;
use super::screen::estimate;
use super::show::spline_of;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Model, Object, Refuted, WORK_LIMIT};
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

const PLOT_SAMPLES: i64 = 96;

/// The functions and points of a witness on the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// Each function's name and its graph, from left to right.
    pub graphs: Vec<(String, Vec<(f64, f64)>)>,
    /// The points that the step names.
    pub points: Vec<(String, f64)>,
}

/// The functions of a witness on the line, around the points that the step names; `None` if it has none.
pub fn plot(refuted: &Refuted, goal: &Formula) -> Option<Plot> {
    let witness = Some(refuted.witness()).filter(|witness| witness.dimension == 1)?;
    let at = |term: Term| {
        let mut model = Model::new(witness, WORK_LIMIT / 100);
        model.on_outcome(|model| model.number(term).and_then(|number| estimate(model, &number))).ok()
    };
    let terms = expanded_subterms(goal.fact);
    let arguments = terms.iter().filter(|term| *term.op() == Op::Apply).map(|term| term.args()[1]);
    let named = terms.iter().copied().filter(|term| term.head().is_some_and(|name| name.role() != Role::Drawn));
    let mut points: Vec<(String, Rat)> = Vec::new();
    for point in arguments.chain(named).filter(|term| term.is(Sort::Vector) && term.is_closed()) {
        let name = point.to_string();
        points.extend(at(point).filter(|_| points.iter().all(|(other, _)| *other != name)).map(|place| (name, place)));
    }
    let places = points.iter().map(|(_, place)| place.clone());
    let (low, high) = (places.clone().min().unwrap_or(Rat::ZERO), places.max().unwrap_or(Rat::ZERO));
    let border = if low == high { low.abs().max(Rat::ONE) } else { (&high - &low) / Rat::from(2) };
    let (start, step) = (&low - &border, (high - low + &border * Rat::from(2)) / Rat::from(PLOT_SAMPLES));
    let mut functions: Vec<Symbol> =
        goal.fact.symbols().iter().copied().filter(|name| name.sort() == Sort::Function).collect();
    if functions.is_empty() {
        functions.extend(witness.names.keys().filter(|name| name.sort() == Sort::Function));
    }
    functions.sort_by_key(|name| name.name());
    let mut graphs = Vec::new();
    for name in functions {
        for case in witness.names.get(&name)? {
            let Case::Given(members, Object::Function(at_zero, curves)) = case else { continue };
            let spline = spline_of(&curves[0])?;
            let sample = |count: i64| {
                let place = &start + &step * Rat::from(count);
                let value = spline.pieces[spline.knots.partition_point(|knot| *knot < place)].value(&(&place).into());
                Some((place.to_f64(), (value.exact()? + at_zero).to_f64()))
            };
            graphs.push((label(name, members), (0..=PLOT_SAMPLES).filter_map(sample).collect()));
        }
    }
    let points = points.into_iter().map(|(name, place)| (name, place.to_f64())).collect();
    (!graphs.is_empty()).then_some(Plot { graphs, points })
}
