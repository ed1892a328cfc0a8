//! `verify advise FILE`

use std::path::PathBuf;

use super::inputs::Reading;
use super::output::{self, Outcome};
use crate::check::{self, advice};
use crate::report::findings::Finding;
use crate::report::{terminal, wording};

#[derive(clap::Args)]
pub struct Arguments {
    /// A proof file, or a LaTeX or Markdown document
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let checked = check::check(self.reading.read(&self.file), None);
        output::print_errors(&checked.theory.sources, &checked.diagnostics)?;
        output::print_plain(&format!("{}: {}\n", self.file.display(), wording::summary(&checked)))?;
        let notes = advice::of_file(&checked);
        let render = |note| format!("\n{}\n", terminal::render(&checked.theory.sources, &Finding::from(note)));
        let text: String = notes.iter().map(render).collect();
        output::print(if notes.is_empty() { "There is nothing to advise.\n" } else { &text })?;
        Ok(checked.status())
    }
}
