//! The values of holes as one parameter runs through a list.

use super::holes::has_holes;
use super::settings::{parameter, with_settings};
use super::{Checked, Request, Status, Unknown, Verdict, recheck};
use crate::algebra::Rat;
use crate::elaborate::{EntryId, Theory};
use crate::search::holes::{conjecture, is_hole, number};
use crate::term::{Symbol, Term};

pub struct Sweep {
    pub name: String,
    pub places: Vec<Rat>,
    pub columns: Vec<Column>,
    /// The check at the first place, for the errors that it found.
    pub first: Checked,
    pub status: Status,
}

/// One hole of one step.
pub struct Column {
    pub step: EntryId,
    pub hole: Symbol,
    /// At each place: the proved value, or why there is none.
    pub cells: Vec<Result<Cell, String>>,
    /// A closed form that fits all the values.
    pub conjecture: Option<Term>,
}

pub struct Cell {
    pub value: Term,
    /// The value as a number, unless it depends on other parameters.
    pub number: Option<Rat>,
    /// Whether an instance attains it.
    pub tight: bool,
}

/// `done` is called after each place.
pub fn sweep(theory: &Theory, name: &str, places: &[Rat], request: &Request, done: &dyn Fn()) -> Result<Sweep, String> {
    let mut columns = Vec::new();
    for (step, stated) in
        theory.steps().filter(|(id, step)| has_holes(&step.formula) && parameter(theory, *id, name).is_some())
    {
        let mut holes: Vec<Symbol> =
            stated.formula.fact.symbols().iter().copied().filter(|name| is_hole(*name)).collect();
        holes.sort_by_key(|hole| hole.name());
        columns.extend(holes.into_iter().map(|hole| Column { step, hole, cells: Vec::new(), conjecture: None }));
    }
    let (mut first, mut status) = (None, Status::Passed);
    for place in places {
        let checked = recheck(with_settings(theory.clone(), &[(name.to_owned(), place.clone())])?, request);
        columns.iter_mut().for_each(|column| column.cells.push(cell(&checked, column.step, column.hole)));
        status = status.max(checked.status());
        first.get_or_insert(checked);
        done();
    }
    for column in &mut columns {
        let point = |(place, cell): (&Rat, &Result<Cell, String>)| Some((place.clone(), cell.as_ref().ok()?.value));
        let points: Option<Vec<_>> = places.iter().zip(&column.cells).map(point).collect();
        column.conjecture = points.and_then(|points| conjecture(parameter(theory, column.step, name)?.into(), &points));
    }
    let first = first.ok_or_else(|| format!("there is no value of `{name}` to sweep over"))?;
    Ok(Sweep { name: name.to_owned(), places: places.to_vec(), columns, first, status })
}

fn cell(checked: &Checked, id: EntryId, hole: Symbol) -> Result<Cell, String> {
    let step = checked.steps.iter().find(|step| step.id == id).ok_or("the step was not checked")?;
    match (&step.verdict, step.holes().iter().find(|(other, _)| *other == hole)) {
        (_, Some(&(_, value))) => {
            Ok(Cell { value, number: number(value), tight: step.filled.as_ref().is_some_and(|filled| filled.tight) })
        }
        (Verdict::Unknown(Unknown::Stopped(reason)), _) => Err(reason.clone()),
        (verdict, _) => Err(verdict.name().to_owned()),
    }
}
