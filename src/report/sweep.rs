//! A sweep as a table or as JSON.

use serde_json::{Value, json};

use super::terminal::printable;
use super::wording::path;
use crate::check::{Cell, Column, Sweep};
use crate::numeric::rounded;
use crate::source::Span;
use crate::term::Style;

fn line(sweep: &Sweep, column: &Column) -> usize {
    let theory = &sweep.first.theory;
    theory.sources.position(theory.entries[column.step].span).line
}

/// `?c at line 9`.
pub fn heading(sweep: &Sweep, column: &Column) -> String {
    format!("{} at line {}", column.hole, line(sweep, column))
}

/// One table for each hole.
pub fn text(sweep: &Sweep) -> String {
    sweep.columns.iter().map(|column| table(sweep, column)).collect::<Vec<_>>().join("\n")
}

fn table(sweep: &Sweep, column: &Column) -> String {
    let mut rows = vec![[sweep.name.clone(), heading(sweep, column), String::new(), String::new()]];
    for (place, cell) in sweep.places.iter().zip(&column.cells) {
        rows.push(match cell {
            Ok(Cell { value, number, tight }) => {
                let decimal = number.as_ref().map(|number| rounded(number.to_f64())).unwrap_or_default();
                [
                    place.to_string(),
                    value.to_string(),
                    decimal,
                    match (tight, number) {
                        (false, _) => "proved",
                        (true, Some(_)) => "proved, tight",
                        (true, None) => "proved, tight at one setting",
                    }
                    .to_owned(),
                ]
            }
            Err(reason) => [place.to_string(), "unknown".to_owned(), String::new(), reason.clone()],
        });
    }
    let [first, second, third] = [0, 1, 2].map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let mut lines: Vec<String> =
        rows.iter().map(|[a, b, c, d]| format!("{a:>first$}  {b:second$}  {c:third$}  {d}")).collect();
    lines.extend(
        column.conjecture.map(|formula| format!("conjecture, fitted and not proved: {} = {formula}", column.hole)),
    );
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

pub fn json(sweep: &Sweep) -> Value {
    let cell = |(place, cell): (&crate::algebra::Rat, &Result<Cell, String>)| match cell {
        Ok(cell) => {
            json!({"at": place.to_string(), "verdict": "proved", "value": cell.value.show(Style::Explicit), "tight": cell.tight})
        }
        Err(reason) => json!({"at": place.to_string(), "verdict": "unknown", "reason": reason}),
    };
    let column = |column: &Column| {
        json!({
            "line": line(sweep, column),
            "hole": column.hole.name(),
            "values": sweep.places.iter().zip(&column.cells).map(cell).collect::<Value>(),
            "conjecture": column.conjecture.map(|formula| formula.show(Style::Explicit)),
        })
    };
    let holes: Value = sweep.columns.iter().map(column).collect();
    json!({"path": path(&sweep.first.theory, Span::default()), "parameter": sweep.name, "holes": holes})
}
