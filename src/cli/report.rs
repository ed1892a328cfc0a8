//! `verify report FILE`

use std::path::{Path, PathBuf};

use super::files::{self, Existing};
use super::inputs::Reading;
use super::instances::{Instances, with_progress};
use super::output::{self, Outcome};
use super::repairs;
use crate::check;
use crate::report::html;
use crate::report::terminal::{self, Detail};

#[derive(clap::Args)]
pub struct Arguments {
    /// A proof file, or a LaTeX or Markdown document
    file: PathBuf,
    /// Where to write the page; - is standard output [default: FILE with the ending .report.html]
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
    /// Leave out the numeric runs and their plots
    #[arg(long)]
    no_run: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    instances: Instances,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let theory = self.reading.read(&self.file);
        let target = self.output.clone().unwrap_or_else(|| self.file.with_extension("report.html"));
        files::spare_inputs(&target, files::paths(&theory.sources).chain(self.instances.data.as_deref()))?;
        let options = self.instances.options()?;
        if !theory.entries.is_empty() {
            options.check(&theory)?;
        }
        let checked = check::check(theory, (!self.no_run).then(|| with_progress(&options)).as_ref());
        let mut summary = terminal::check(&checked, Detail::Quiet);
        if !checked.steps.is_empty() {
            let repairs = repairs::of_root_causes(&checked, &self.reading.options(), usize::MAX, &false.into());
            files::write(&target, Existing::Replace, &html::page(&checked, &repairs))?;
            summary += &terminal::printable(&format!("wrote {}\n", target.display()));
        }
        if checked.steps.is_empty() || target != Path::new("-") {
            output::print(&summary)?;
        }
        Ok(checked.status())
    }
}
