//! `verify run FILE…`

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::files::{self, Existing};
use super::inputs::{self, Reading};
use super::output::{self, Failure, Format, Outcome, Presentation};
use super::progress::Bar;
use crate::check::{self, Ran, Status};
use crate::elaborate::Theory;
use crate::numeric::{self, Data, Family, InstanceId, Options};
use crate::report::{findings, github, json, terminal, wording};
use crate::source::{Diagnostic, Severity, Span};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 every step held, 1 a step was violated, 2 bad input, 3 a step was never exercised."
)]
pub struct Arguments {
    /// Proof files, LaTeX or Markdown documents, or folders of them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
    /// Write the iterates of one instance as CSV; - is standard output
    #[arg(long, value_name = "OUT.csv")]
    trajectory: Option<PathBuf>,
    /// Run only the instance that a violation named
    #[arg(long, value_name = "ID")]
    replay: Option<InstanceId>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    instances: Instances,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Instances")]
pub struct Instances {
    /// The seed of all random choices [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// How many instances to run for each set of assumptions
    #[arg(long, value_name = "N")]
    instances: Option<usize>,
    /// The dimension of the vectors [default: varies]
    #[arg(long, value_name = "D")]
    dimension: Option<usize>,
    /// The number of members that a draw chooses from [default: varies]
    #[arg(long, value_name = "N")]
    components: Option<usize>,
    /// The largest index at which steps are tried [default: varies]
    #[arg(long, value_name = "K")]
    iterations: Option<u64>,
    /// The kind of function to generate [default: all that meet the assumptions]
    #[arg(long, value_parser = PossibleValuesParser::new(Family::ALL.map(Family::name)).try_map(|name| name.parse::<Family>()))]
    family: Option<Family>,
    /// Fix a parameter, as in L=10 or eta=1/3; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, f64)>,
    /// Take the objective from samples in a LIBSVM or CSV file
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, f64), String> {
    super::settings::assignment(text).map(|(name, value)| (name, value.to_f64()))
}

impl Instances {
    pub fn options(&self) -> Result<Options, Failure> {
        let defaults = Options::thorough();
        Ok(Options {
            seed: self.seed.unwrap_or(defaults.seed),
            instances: self.instances,
            dimension: self.dimension,
            components: self.components,
            iterations: self.iterations,
            family: self.family,
            values: self.values.clone(),
            data: self.data.as_deref().map(Data::read).transpose()?.map(Arc::new),
            ..defaults
        })
    }

    /// The options on which an instance depends, as they would be typed.
    pub fn words(&self) -> Vec<String> {
        fn word(name: &str, value: Option<impl ToString>) -> Vec<String> {
            value.map(|value| vec![format!("--{name}"), value.to_string()]).unwrap_or_default()
        }
        let mut words = [
            word("seed", self.seed),
            word("dimension", self.dimension),
            word("components", self.components),
            word("iterations", self.iterations),
            word("family", self.family),
            word("data", self.data.as_deref().map(Path::display)),
        ]
        .concat();
        words.extend(self.values.iter().flat_map(|(name, value)| word("set", Some(format!("{name}={value}")))));
        words
    }
}

/// The options with a progress bar, which shows on a terminal once a run proves long and goes when they are dropped.
pub fn with_progress(options: &Options) -> Options {
    let bar = Bar::new("running");
    let progress = move |done: u64, total: u64| bar.show(done as f64 / total as f64);
    Options { progress: Some(Arc::new(progress)), ..options.clone() }
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let paths = inputs::files(&self.files)?;
        if self.trajectory.is_some() && paths.len() > 1 {
            return Err("--trajectory takes one proof file at a time".to_owned().into());
        }
        let options = Options { replay: self.replay.clone(), ..self.instances.options()? };
        let mut status = Status::Passed;
        for (position, path) in paths.iter().enumerate() {
            let theory = self.reading.read(path);
            let has_errors = theory.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
            let ran = match options.check(&theory) {
                Ok(()) => check::run(theory, &with_progress(&options)),
                Err(why) if !has_errors && paths.len() == 1 && self.presentation.format() == Format::Text => {
                    return Err(why.into());
                }
                Err(why) => refused(theory, why),
            };
            status = status.max(ran.status());
            if self.trajectory.as_deref() != Some(Path::new("-")) || ran.status() == Status::BadInput {
                output::print(&(self.presentation.separator(position).to_owned() + &self.render(&ran)))?;
            }
            if let Some(output) = self.trajectory.as_ref().filter(|_| !has_errors && options.check(&ran.theory).is_ok())
            {
                files::spare_inputs(output, files::paths(&ran.theory.sources).chain(self.instances.data.as_deref()))?;
                files::write_with(output, Existing::Replace, |out| {
                    numeric::write_trajectory(&ran.theory, &options, out).map_err(io::Error::other)
                })?;
            }
        }
        Ok(status)
    }

    fn render(&self, ran: &Ran) -> String {
        let command = findings::run_command(&ran.theory, &[self.reading.words(), self.instances.words()].concat());
        match self.presentation.format() {
            Format::Text => terminal::run(ran, &command, self.presentation.detail()),
            Format::Json => format!("{}\n", json::run(ran)),
            Format::Github => {
                let annotations = github::annotations(&ran.theory.sources, &findings::of_run(ran, &command));
                format!("{annotations}{}\n", wording::ran_summary(ran))
            }
        }
    }
}

/// The result for a file that the options do not fit.
fn refused(theory: Theory, why: String) -> Ran {
    let mut diagnostics = theory.diagnostics.clone();
    diagnostics.push(Diagnostic::error(Span::default(), why));
    Ran { theory, steps: Vec::new(), runs: numeric::Runs::default(), diagnostics }
}
