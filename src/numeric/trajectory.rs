//! The iterates of one instance, in order. Memory does not grow with their number.

use std::io::Write;

use super::ball::{Fault, Outcome};
use super::genes::Genome;
use super::machine::{Machine, Place, Value};
use super::plan::Expander;
use super::program::Unknown;
use super::scope::{Context, Scope};
use super::{InstanceId, Options};
use crate::elaborate::{Item, Theory};
use crate::term::Sort;

const ATTEMPTS: u32 = 512;
const STEPS: u64 = 100;
const EPOCHS: u64 = 10;
/// The work for one element, with all the earlier ones that it needs anew.
const ELEMENT_WORK: u64 = 200_000_000;

/// Calls `use_it` with the replayed instance, or else the first that meets the assumptions, in the first
/// scope that has the most vector recurrences.
fn with_instance<T>(
    theory: &Theory,
    options: &Options,
    use_it: impl FnOnce(&mut Machine) -> Result<T, String>,
) -> Result<T, String> {
    let (context, mut expander) = (Context::new(options), Expander::default());
    let numbered = (0..ATTEMPTS).map(|number| InstanceId { number, mutations: Vec::new() });
    let ids: Vec<_> = options.replay.clone().map_or_else(|| numbered.collect(), |id| vec![id]);
    let is_claim = |id: &usize| theory.entries.get(*id).is_some_and(|entry| matches!(entry.item, Item::Step(_)));
    let ends =
        (1..=theory.entries.len()).filter(|id| *id == theory.entries.len() || (is_claim(id) && !is_claim(&(id - 1))));
    let recurrences = |scope: &Scope| {
        let unknowns = scope.program(&context, &ids[0]).map_or(&[][..], |program| &program.unknowns);
        unknowns.iter().filter(|unknown| unknown.is_recurrent && unknown.symbol.sort() == Sort::Vector).count()
    };
    let scopes = ends.rev().map(|id| Scope::at(theory, id, &mut expander));
    let scope = scopes.max_by_key(recurrences).ok_or("the file declares nothing to run")?;
    for id in &ids {
        let genome = Genome::new(options.seed, id);
        let Some(recipe) = scope.recipe(&context, id, &genome) else { continue };
        let mut machine = Machine::new(recipe);
        machine.allow(context.budget(id).admission);
        if machine.admit().is_ok() {
            return use_it(&mut machine);
        }
    }
    Err("no instance was found that meets the assumptions".to_owned())
}

fn coordinates(value: &Value) -> &[f64] {
    match value {
        Value::Number(number) => std::slice::from_ref(&number.value),
        Value::Vector(vector) => &vector.coordinates,
    }
}

fn element(machine: &mut Machine, id: usize, place: Place) -> Result<Value, String> {
    machine.allow(ELEMENT_WORK);
    explain(machine.element(id, place), machine.program.unknowns[id].symbol.name(), place.step[0])
}

fn explain<T>(outcome: Outcome<T>, name: &str, index: i64) -> Result<T, String> {
    outcome.map_err(|fault| match fault {
        Fault::Unresolved => format!("`{name}` overflows, or cannot be computed accurately, at index {index}"),
        Fault::Exhausted => {
            format!("`{name}` passes the limit of {ELEMENT_WORK} operations for one value, at index {index}")
        }
        _ => format!("`{name}` has no value that meets the assumptions at index {index}"),
    })
}

/// Runs the recurrences on one instance, and shows `visit` each element of the sequence `name`, which has one index.
pub fn iterates(
    theory: &Theory,
    options: &Options,
    name: &str,
    visit: &mut dyn FnMut(u64, &[f64]),
) -> Result<(), String> {
    with_instance(theory, options, |machine| {
        let id =
            machine.program.unknowns.iter().position(|unknown| unknown.symbol.name() == name && unknown.depth == 1);
        let id = id.ok_or_else(|| format!("no assumption is about a sequence `{name}` with one index"))?;
        (0..=options.iterations.unwrap_or(STEPS) as i64).try_for_each(|index| {
            let value = element(machine, id, Place { step: [index, 0, 0], member: 0 })?;
            visit(index as u64, coordinates(&value));
            Ok(())
        })
    })
}

/// Runs the recurrences on one instance, and writes its parameters, draws and iterates as CSV.
pub fn write_trajectory(theory: &Theory, options: &Options, out: &mut dyn Write) -> Result<(), String> {
    with_instance(theory, options, |machine| {
        let is_shown = |unknown: &Unknown| !unknown.is_helper && unknown.symbol.subscripts().len() == unknown.depth;
        let shown: Vec<_> =
            machine.program.unknowns.iter().enumerate().filter(|(_, unknown)| is_shown(unknown)).collect();
        let depth = shown.iter().map(|(_, unknown)| unknown.depth).max().unwrap_or(0);
        match depth {
            0 => return Err("no assumption is about a sequence, so there is no trajectory".to_owned()),
            3.. => return Err("trajectories have at most two nested loops".to_owned()),
            _ => {}
        }
        let mut table = Table { writer: csv::Writer::from_writer(out), dimension: machine.dimension, shown };
        let values = (1..=machine.dimension).map(|coordinate| format!("value{coordinate}"));
        table.write(["name", "index", "inner"].map(str::to_owned).into_iter().chain(values))?;
        table.rows(machine, &[])?;
        let last = options.iterations.unwrap_or(if depth == 2 { EPOCHS } else { STEPS }) as i64;
        for index in 0..=last {
            table.rows(machine, &[index])?;
            if depth == 2 {
                let length = if index < last { table.epoch_length(machine, index)? } else { 0 };
                (0..=length).try_for_each(|inner| table.rows(machine, &[index, inner]))?;
            }
        }
        table.writer.flush().map_err(|error| error.to_string())
    })
}

struct Table<'a, 'w> {
    writer: csv::Writer<&'w mut dyn Write>,
    dimension: usize,
    shown: Vec<(usize, &'a Unknown)>,
}

impl Table<'_, '_> {
    fn write(&mut self, cells: impl Iterator<Item = String>) -> Result<(), String> {
        let cells = cells.chain(std::iter::repeat(String::new())).take(3 + self.dimension);
        self.writer.write_record(cells).map_err(|error| error.to_string())
    }

    /// One row for each name and each draw that has this many indexes.
    fn rows(&mut self, machine: &mut Machine, indexes: &[i64]) -> Result<(), String> {
        let place = Place { step: std::array::from_fn(|at| indexes.get(at).copied().unwrap_or(0)), member: 0 };
        let start = |name: &str| {
            let [index, inner] = [0, 1].map(|at| indexes.get(at).map_or_else(String::new, i64::to_string));
            [name.to_owned(), index, inner].into_iter()
        };
        for (id, unknown) in self.shown.clone().into_iter().filter(|(_, unknown)| unknown.depth == indexes.len()) {
            let value = element(machine, id, place)?;
            self.write(
                start(unknown.symbol.name()).chain(coordinates(&value).iter().map(|value| format!("{value:?}"))),
            )?;
        }
        for (symbol, stream, population) in
            machine.program.draws.iter().filter(|draw| draw.0.subscripts().len() == indexes.len())
        {
            let member = explain(machine.draw(*stream, *population, place.step), symbol.name(), place.step[0])?;
            self.write(start(symbol.name()).chain([(member + 1).to_string()]))?;
        }
        Ok(())
    }

    /// How far the inner loop must go for the next epoch to start.
    fn epoch_length(&self, machine: &mut Machine, epoch: i64) -> Result<i64, String> {
        for (id, _) in self.shown.iter().filter(|(_, unknown)| unknown.depth > 0) {
            element(machine, *id, Place { step: [epoch + 1, 0, 0], member: 0 })?;
        }
        Ok(machine.furthest[1])
    }
}
