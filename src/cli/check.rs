//! `verify FILE…`

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::inputs::{self, Reading};
use super::output::{self, Format, Outcome, Presentation};
use super::progress::Bar;
use super::repairs;
use super::settings::Settings;
use crate::check::{self, Cache, Checked, Request, Status};
use crate::numeric;
use crate::report::{findings, github, json, terminal, wording};
use crate::source::Span;

#[derive(clap::Args)]
#[group(id = "check")]
pub struct Arguments {
    /// Proof files, LaTeX or Markdown documents, or folders of them
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Leave out the short numeric run
    #[arg(long)]
    no_run: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub presentation: Presentation,
    #[command(flatten)]
    pub reading: Reading,
}

impl Arguments {
    pub fn execute(&self, certificates: Option<&Path>) -> Outcome {
        let files = inputs::files(&self.files)?;
        if certificates.is_some() && files.len() > 1 {
            return Err("--certificates takes one file at a time".to_owned().into());
        }
        let runs = self.runs();
        let (mut status, mut printed) = (Status::Passed, 0);
        let mut failed = Vec::new();
        // A few files at a time keep all cores busy, while results still appear as they come.
        for files in files.chunks(2 * rayon::current_num_threads()) {
            let bar = Bar::new("solving");
            let check = |path: &PathBuf| {
                let cache = Cache::default();
                let request =
                    Request { runs: runs.as_ref(), progress: &|share| bar.show(share), ..Request::new(&cache) };
                check::recheck(self.settings.apply(self.reading.read(path)), &request)
            };
            let results: Vec<Checked> = files.par_iter().map(check).collect();
            drop(bar);
            for checked in results {
                output::print(&(self.presentation.separator(printed).to_owned() + &self.render(&checked)))?;
                certificates.map(|out| super::certificates::save(out, &checked)).transpose()?;
                status = status.max(checked.status());
                printed += 1;
                failed.extend(self.presentation.shows_repairs().then_some(checked).filter(repairs::has_refuted));
            }
        }
        // Repairs are looked for only once every verdict is out.
        output::print(&repairs::after_check(&failed, &self.reading.options(), &false.into()))?;
        Ok(status)
    }

    pub fn runs(&self) -> Option<numeric::Options> {
        (!self.no_run).then(numeric::Options::brief)
    }

    pub fn render(&self, checked: &Checked) -> String {
        match self.presentation.format() {
            Format::Text => terminal::check(checked, self.presentation.detail()),
            Format::Json => format!("{}\n", json::check(checked)),
            Format::Github => {
                let path = wording::path(&checked.theory, Span::default());
                let annotations = github::annotations(&checked.theory.sources, &findings::of_check(checked));
                format!("{annotations}checked {path:?}: {}\n", wording::summary(checked))
            }
        }
    }
}
