//! `verify init DOCUMENT`

use std::path::PathBuf;

use super::inputs::Reading;
use super::output::{self, Outcome};
use crate::check::Status;
use crate::elaborate;

#[derive(clap::Args)]
pub struct Arguments {
    /// A LaTeX or Markdown document; the proof file goes beside it, with the ending .verify.txt
    document: PathBuf,
    /// Print the draft instead of writing it
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let draft = elaborate::draft(&self.document, &self.reading.options());
        let draft = draft.map_err(|why| format!("{}: {why}", self.document.display()))?;
        if self.print {
            return output::print_plain(&draft).map(|()| Status::Passed);
        }
        super::new::create(&self.document.with_extension("verify.txt"), &draft)
    }
}
