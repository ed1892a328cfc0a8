//! `verify run FILE…`

use std::io;
use std::path::{Path, PathBuf};

use super::files::{self, Existing};
use super::inputs::{self, Reading};
use super::instances::{Instances, with_progress};
use super::output::{self, Format, Outcome, Presentation};
use crate::check::{self, Ran, Status};
use crate::elaborate::Theory;
use crate::numeric::{self, InstanceId, Options};
use crate::report::{findings, github, json, terminal, wording};
use crate::source::{Diagnostic, Span};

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
            let has_errors = theory.has_errors();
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
