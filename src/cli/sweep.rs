//! `verify sweep FILE --over N=1..10`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use super::files::{self, Existing};
use super::inputs::Reading;
use super::output::{self, Outcome};
use super::progress::Bar;
use super::settings::{self, Settings};
use crate::algebra::Rat;
use crate::check::{self, Cache, Request, Status};
use crate::report::terminal::{self, Detail};
use crate::report::{html, json, sweep};

const MOST_PLACES: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A proof file with a hole
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The parameter and its values, as in N=1..10, eta=0.1..1.9:0.2 or N=1,2,4,8
    #[arg(long, value_name = "NAME=VALUES", value_parser = range)]
    over: (String, Vec<Rat>),
    #[command(flatten)]
    settings: Settings,
    /// Also draw the values; - is standard output
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    /// Print one JSON object instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

fn range(text: &str) -> Result<(String, Vec<Rat>), String> {
    let (name, values) = settings::split(text)?;
    let mut places = Vec::new();
    for part in values.split(',') {
        let (ends, step) = part.split_once(':').unwrap_or((part, "1"));
        let (first, last) = ends.split_once("..").unwrap_or((ends, ends));
        let (first, last, step) = (settings::number(first)?, settings::number(last)?, settings::number(step)?);
        if !step.is_positive() || first > last {
            return Err(format!("`{part}` must rise, by a positive step"));
        }
        let all = std::iter::successors(Some(first), |place| Some(place + &step));
        places.extend(all.take_while(|place| *place <= last).take(MOST_PLACES + 1));
        if places.len() > MOST_PLACES {
            return Err(format!("a sweep may have at most {MOST_PLACES} values"));
        }
    }
    places.sort();
    places.dedup();
    Ok((name, places))
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let (name, places) = &self.over;
        if self.settings.values.iter().any(|(other, _)| other == name) {
            return Err(format!("`{name}` cannot be both set and swept").into());
        }
        let theory = self.settings.apply(self.reading.read(&self.file));
        let cache = Cache::default();
        let request = Request::new(&cache);
        if theory.has_errors() {
            return self.refuse(&check::recheck(theory, &Request { cancel: &AtomicBool::new(true), ..request }));
        }
        if let Some(plot) = &self.plot {
            files::spare_inputs(plot, files::paths(&theory.sources))?;
        }
        let (bar, done) = (Bar::new("sweeping"), std::cell::Cell::new(0.0));
        let swept = check::sweep(&theory, name, places, &request, &|| {
            bar.show(done.replace(done.get() + 1.0) / places.len() as f64)
        })?;
        drop(bar);
        if swept.first.status() == Status::BadInput {
            return self.refuse(&swept.first);
        }
        if self.plot.as_deref() != Some("-".as_ref()) {
            output::print(&if self.json { format!("{}\n", sweep::json(&swept)) } else { sweep::text(&swept) })?;
        }
        if let Some(plot) = &self.plot {
            files::write(plot, Existing::Replace, &html::sweep_picture(&swept))?;
        }
        Ok(swept.status)
    }

    /// Reports the errors of a file, as a check does.
    fn refuse(&self, checked: &check::Checked) -> Outcome {
        let errors = check::Checked { steps: Vec::new(), ..checked.clone() };
        output::print(&if self.json {
            format!("{}\n", json::check(&errors))
        } else {
            terminal::check(&errors, Detail::Quiet)
        })?;
        Ok(Status::BadInput)
    }
}
