//! A witness in words, and as a plot.

use std::fmt;

use super::plan::is_added;
use super::problem::{Problem, expanded_subterms};
use super::screen::estimate;
use crate::algebra::Rat;
use crate::kernel::witness::{Case, Curve, End, Interval, Model, Number, Object, Refuted, Spline, WORK_LIMIT, Witness};
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// Longer fractions are shown as decimals.
const READABLE_BITS: u64 = 100;
const PLOT_SAMPLES: i64 = 96;

/// The functions and points of a witness on the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// Each function's name and its graph, from left to right.
    pub graphs: Vec<(String, Vec<(f64, f64)>)>,
    /// The points that the step names.
    pub points: Vec<(String, f64)>,
}

impl fmt::Display for Interval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.exact(), self.low.finite(), self.high.finite()) {
            (Some(exact), ..) if exact.bits() <= READABLE_BITS => write!(out, "{exact}"),
            (_, Some(low), Some(high)) => {
                let middle = ((low + high) / Rat::from(2)).to_f64();
                let rounded: f64 = format!("{middle:.5e}").parse().unwrap_or(middle);
                if (1e-4..1e9).contains(&rounded.abs()) || rounded == 0.0 {
                    write!(out, "about {rounded}")
                } else {
                    write!(out, "about {rounded:e}")
                }
            }
            (_, Some(low), _) => write!(out, "at least {low}"),
            (_, _, Some(high)) => write!(out, "at most {high}"),
            _ => out.write_str("some number"),
        }
    }
}

/// A number, or the coordinates of a vector in parentheses.
pub fn show_value(coordinates: &[impl fmt::Display]) -> String {
    let shown: Vec<String> = coordinates.iter().map(ToString::to_string).collect();
    if shown.len() == 1 { shown.concat() } else { format!("({})", shown.join(", ")) }
}

/// One line from which a reader can redo the counterexample, such as `f(x) = x, L = 1, eta = 1/4, x_0 = 1, k = 0`.
/// What the assumptions' own recurrences determine is left out, and members count from 1.
pub fn describe(refuted: &Refuted, assumptions: &[&Formula], goal: &Formula) -> String {
    let (witness, problem) = (refuted.witness(), Problem::new(assumptions, goal));
    let mut added: Vec<Symbol> = witness
        .names
        .keys()
        .copied()
        .filter(|name| is_added(*name) && !["coin", "axis"].contains(&name.name()))
        .collect();
    added.sort_by_key(|name| name.serial());
    let mut names = [entangled(&problem), added].concat();
    names.sort_by_key(|name| match name.sort() {
        _ if name.role() == Role::Variable => 5,
        _ if is_added(*name) => 4,
        Sort::Function | Sort::Operator | Sort::Set => 0,
        Sort::Real | Sort::Natural => 1,
        _ => 2,
    });
    let mut parts: Vec<String> = Vec::new();
    let functions =
        names.iter().take_while(|name| matches!(name.sort(), Sort::Function | Sort::Operator | Sort::Set)).count();
    for name in &names[..functions] {
        parts.extend(describe_name(witness, *name, assumptions));
    }
    for population in super::problem::populations(names.iter().copied()) {
        let chances = witness.populations.get(&population).filter(|chances| chances.len() > 1);
        parts.extend(chances.map(|chances| format!("{} has probabilities {}", population.name(), show_value(chances))));
    }
    for name in &names[functions..] {
        parts.extend(describe_name(witness, *name, assumptions));
    }
    for (name, step, member) in &witness.outcome {
        let draw = Term::new(Op::Symbol(*name), &step.iter().map(|index| Term::from(*index)).collect::<Vec<_>>());
        parts.push(match coin_values(witness, *name) {
            Some(values) => format!("{draw} = {}", values[*member]),
            None => format!("{draw} = {}", member + 1),
        });
    }
    if parts.is_empty() { "any values".to_owned() } else { parts.join(", ") }
}

/// The names of the step, and those that assumptions tie to them.
fn entangled(problem: &Problem) -> Vec<Symbol> {
    let names_of = |formula: &Formula| formula.fact.given(&formula.conditions).symbols();
    let mut found = names_of(problem.goal).to_vec();
    let mut open: Vec<Vec<Symbol>> = problem
        .assumptions
        .iter()
        .map(|formula| names_of(formula).iter().copied().filter(|name| name.role() != Role::Variable).collect())
        .collect();
    while let Some(at) = open.iter().position(|names| names.iter().any(|name| found.contains(name))) {
        found.extend(open.swap_remove(at));
    }
    problem.names.iter().copied().filter(|name| found.contains(name)).collect()
}

/// The values of the coin that this added draw tosses.
fn coin_values(witness: &Witness, toss: Symbol) -> Option<Vec<Rat>> {
    let (_, cases) = witness.names.iter().find(|(name, _)| is_added(toss) && name.subscripts() == [toss.sort()])?;
    cases
        .iter()
        .map(|case| if let Case::Given(_, Object::Numbers(values)) = case { values.first().cloned() } else { None })
        .collect()
}

fn describe_name(witness: &Witness, name: Symbol, assumptions: &[&Formula]) -> Vec<String> {
    let cases = witness.names.get(&name).map_or(&[][..], Vec::as_slice);
    let is_plain = name.subscripts().is_empty() && matches!(name.sort(), Sort::Real | Sort::Natural | Sort::Vector);
    if is_plain && let Some(value) = value_of(witness, name.into()) {
        return match cases {
            [Case::Rule(rule), ..] if value.iter().any(|number| number.exact().is_none()) => {
                vec![rule.fact.to_string()]
            }
            _ => vec![format!("{} = {}", Term::from(name), show_value(&value))],
        };
    }
    let mut parts = Vec::new();
    for (position, case) in cases.iter().enumerate() {
        match case {
            Case::Rule(rule) if assumptions.contains(&rule) && *rule.fact.op() != Op::InSubdifferential => {}
            // These only solve an assumption for its latest point.
            Case::Rule(rule) if rule.fact.subterms().iter().any(|term| *term.op() == Op::UnitVector) => {}
            Case::Rule(rule) => parts.push(describe_rule(witness, rule)),
            Case::Given(at, object) => {
                let (label, remark) = label(name, at, &cases[..position]);
                parts.push(format!("{}{remark}", describe_object(&label, name.sort(), object)));
            }
        }
    }
    parts
}

fn describe_rule(witness: &Witness, rule: &Formula) -> String {
    if *rule.fact.op() == Op::InSubdifferential {
        return format!("{} the largest subgradient", rule.fact.args()[0]);
    }
    let mut remarks = String::new();
    let fact = rule.fact.transform(|term, _| {
        let toss =
            *term.args().first().filter(|_| term.head().is_some_and(|name| is_added(name) && name.name() == "coin"))?;
        let (name, Sort::Draw(population)) = (toss.head()?, toss.head()?.sort()) else { return None };
        let (values, chances) = (coin_values(witness, name)?, witness.populations.get(&population)?);
        let shown = Term::new(
            Op::Symbol(Symbol::new("toss", name.serial(), Sort::Real, Role::Fixed, name.subscripts())),
            toss.args(),
        );
        remarks = match &values[..] {
            [first, second] => format!(" ({shown} is {first} with probability {} and otherwise {second})", chances[0]),
            _ => format!(" ({shown} is 0)"),
        };
        Some(shown)
    });
    format!("{fact}{remarks}")
}

/// How to write the entries that a case gives, and what to add after their value.
fn label(name: Symbol, at: &[Option<i64>], earlier: &[Case]) -> (String, &'static str) {
    let stepped = |position: usize| {
        let steps =
            |case: &Case| matches!(case, Case::Rule(rule) if *rule.fact.args()[0].args()[position].op() == Op::Add);
        earlier.iter().any(steps)
    };
    let mut remark = "";
    let mut subscript = |(position, (index, sort)): (usize, (&Option<i64>, &Sort))| match (index, sort) {
        (Some(member), Sort::Draw(_)) => Term::from(member + 1),
        (Some(index), _) => Term::from(*index),
        (None, _) if stepped(position) => {
            let given = |case: &&Case| matches!(case, Case::Given(other, _) if other[position].is_some());
            Term::from(earlier.iter().filter(given).count() as i64)
        }
        (None, _) => {
            let same_member =
                |other: &[Option<i64>]| other.iter().zip(at).all(|(other, own)| own.is_none() || other == own);
            if earlier.iter().any(|case| if let Case::Given(other, _) = case { same_member(other) } else { true }) {
                remark = " otherwise";
            }
            let letter = if position + 1 == at.len() { "k" } else { "s" };
            Symbol::new(letter, 0, Sort::Natural, Role::Variable, &[]).into()
        }
    };
    let subscripts: Vec<Term> = at.iter().zip(name.subscripts()).enumerate().map(&mut subscript).collect();
    let plain = Symbol::new(name.name(), name.serial(), name.sort(), Role::Fixed, &vec![Sort::Natural; at.len()]);
    (Term::new(Op::Symbol(plain), &subscripts).to_string(), remark)
}

fn describe_object(label: &str, sort: Sort, object: &Object) -> String {
    let letters = |count: usize| if count == 1 { &["x"][..] } else { &["u", "v", "w", "z", "p", "q"][..count] };
    match object {
        Object::Numbers(member) if matches!(sort, Sort::Draw(_)) => format!("{label} = {}", &member[0] + Rat::ONE),
        Object::Numbers(numbers) => format!("{label} = {}", show_value(numbers)),
        Object::Function(at_zero, curves) => {
            let letters = letters(curves.len());
            let mut parts: Vec<String> = curves
                .iter()
                .zip(letters)
                .enumerate()
                .map(|(at, (curve, letter))| formula_of(curve, if at == 0 { at_zero } else { &Rat::ZERO }, letter))
                .collect();
            parts.retain(|part| part != "0");
            format!(
                "{label}({}) = {}",
                letters.join(", "),
                if parts.is_empty() { "0".to_owned() } else { parts.join(" + ").replace("+ -", "- ") }
            )
        }
        Object::Affine(rows) => {
            let letters = letters(rows.len());
            let row = |row: &Vec<Rat>| {
                combination(
                    row.iter().cloned().zip(letters.iter().map(|letter| letter.to_string()).chain([String::new()])),
                )
            };
            format!("{label}({}) = {}", letters.join(", "), show_value(&rows.iter().map(row).collect::<Vec<_>>()))
        }
        Object::Box(ranges) => {
            let range = |range: &Interval| match (&range.low, &range.high) {
                (End::At(low), End::At(high)) => format!("[{low}, {high}]"),
                (End::At(low), _) => format!("[{low}, inf)"),
                (_, End::At(high)) => format!("(-inf, {high}]"),
                _ => "(-inf, inf)".to_owned(),
            };
            format!("{label} = {}", ranges.iter().map(range).collect::<Vec<_>>().join(" x "))
        }
        Object::Term(term) => format!("{label} = {term}"),
        Object::Any(range, _) => format!("{label} is {range}"),
    }
}

/// A sum of multiples of the given factors, in which an empty factor is 1.
fn combination(terms: impl IntoIterator<Item = (Rat, String)>) -> String {
    let mut text = String::new();
    for (coefficient, factor) in terms.into_iter().filter(|(coefficient, _)| !coefficient.is_zero()) {
        text += match (text.is_empty(), coefficient.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let size = coefficient.abs();
        text += &match () {
            _ if factor.is_empty() => size.to_string(),
            _ if size.is_one() => factor,
            _ if size.numerator().is_one() => format!("{factor}/{}", size.denominator()),
            _ => format!("{size} {factor}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

fn formula_of(curve: &Curve, at_zero: &Rat, letter: &str) -> String {
    let lines = curve.lines.iter().map(|line| line.each_ref().map(Number::from));
    let Ok(spline) = Spline::new(curve.knots.clone(), lines) else { return String::new() };
    let exact = |number: &Number| number.exact().cloned().unwrap_or(Rat::ZERO);
    let half = Rat::new(1, 2);
    let pieces: Vec<[Rat; 3]> = spline
        .pieces
        .iter()
        .map(|piece| [exact(&piece.curvature) * &half, exact(&piece.slope), exact(&piece.height) + at_zero])
        .collect();
    let powers =
        |piece: &[Rat; 3]| piece.clone().into_iter().zip([format!("{letter}^2"), letter.to_owned(), String::new()]);
    match (&pieces[..], &curve.knots[..]) {
        ([only], _) => combination(powers(only)),
        ([left, right], [knot]) => {
            let offset = combination([(Rat::ONE, letter.to_owned()), (-knot, String::new())]);
            if left[0] == right[0] {
                let middle = [0, 1, 2].map(|order| (&left[order] + &right[order]) * &half);
                return combination(
                    [((&right[1] - &left[1]) * &half, format!("abs({offset})"))].into_iter().chain(powers(&middle)),
                );
            }
            let jump = (&right[0] - &left[0]) * knot * Rat::from(2) + &right[1] - &left[1];
            let (base, other, side, sign) = if left[0].abs() <= right[0].abs() {
                (left, right, "max", Rat::ONE)
            } else {
                (right, left, "min", -Rat::ONE)
            };
            let extra = [
                (&other[0] - &base[0], format!("{side}({offset}, 0)^2")),
                (jump * sign, format!("{side}({offset}, 0)")),
            ];
            combination(extra.into_iter().chain(powers(base)))
        }
        _ => {
            let limits = curve.knots.iter().map(|knot| format!("up to {knot}, then ")).chain([String::new()]);
            let text: String = pieces
                .iter()
                .zip(limits)
                .map(|(piece, limit)| format!("{} {limit}", combination(powers(piece))))
                .collect();
            format!("[{}]", text.trim_end())
        }
    }
}

fn value_of(witness: &Witness, term: Term) -> Option<Vec<Interval>> {
    let mut model = Model::new(witness, WORK_LIMIT / 100);
    let value = model.on_outcome(|model| model.value(term)).ok()?;
    Some(value.iter().map(|number| model.reals.enclose(number)).collect())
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
    functions.sort_by_key(|name| name.name());
    let mut graphs = Vec::new();
    for name in functions {
        for case in witness.names.get(&name)? {
            let Case::Given(members, Object::Function(at_zero, curves)) = case else { continue };
            let spline = Spline::new(
                curves[0].knots.clone(),
                curves[0].lines.iter().map(|line| line.each_ref().map(Number::from)),
            )
            .ok()?;
            let sample = |count: i64| {
                let place = &start + &step * Rat::from(count);
                let value = spline.pieces[spline.knots.partition_point(|knot| *knot < place)].value(&(&place).into());
                Some((place.to_f64(), (value.exact()? + at_zero).to_f64()))
            };
            graphs.push((label(name, members, &[]).0, (0..=PLOT_SAMPLES).filter_map(sample).collect()));
        }
    }
    let points = points.into_iter().map(|(name, place)| (name, place.to_f64())).collect();
    (!graphs.is_empty()).then_some(Plot { graphs, points })
}
