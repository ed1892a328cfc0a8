//! Numbers, functions, operators and sets as text.

use std::fmt;

use crate::algebra::Rat;
use crate::kernel::witness::{Curve, End, Interval, Number, Object, Spline};
use crate::term::Sort;

/// Longer fractions are shown as decimals.
const READABLE_BITS: u64 = 100;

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

pub fn show_object(label: &str, sort: Sort, object: &Object) -> String {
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
        Object::Box(ranges) => format!("{label} = {}", ranges.iter().map(show_range).collect::<Vec<_>>().join(" x ")),
        Object::Slab(normal, range) => {
            let letters = letters(normal.len());
            let height = combination(normal.iter().cloned().zip(letters.iter().map(|letter| letter.to_string())));
            format!("{label} = {{{}: {height} in {}}}", show_value(letters), show_range(range))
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
    let Some(spline) = spline_of(curve) else { return String::new() };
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

pub fn spline_of(curve: &Curve) -> Option<Spline> {
    Spline::new(curve.knots.clone(), curve.lines.iter().map(|line| line.each_ref().map(Number::from))).ok()
}

fn show_range(range: &Interval) -> String {
    match (&range.low, &range.high) {
        (End::At(low), End::At(high)) => format!("[{low}, {high}]"),
        (End::At(low), _) => format!("[{low}, inf)"),
        (_, End::At(high)) => format!("(-inf, {high}]"),
        _ => "(-inf, inf)".to_owned(),
    }
}
