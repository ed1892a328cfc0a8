//! `verify show FILE[:LINE]`

use std::path::PathBuf;

use super::inputs::{Reading, file_and_line};
use super::output::{self, Outcome};
use crate::check::Status;
use crate::elaborate::{EntryId, Item};
use crate::report::findings::Finding;
use crate::report::{terminal, understood};
use crate::source;
use crate::term::Style;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, for all its statements, or one of its lines
    #[arg(value_name = "FILE[:LINE]")]
    place: PathBuf,
    /// Also print the declarations and assumptions in scope at the line
    #[arg(long)]
    context: bool,
    /// Print formulas as LaTeX
    #[arg(long)]
    latex: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let (path, line) = file_and_line(&self.place);
        let theory = self.reading.read(&path);
        let all = || (0..theory.entries.len()).collect();
        let mut ids: Vec<EntryId> = line.map_or_else(all, |line| understood::entries_at(&theory, line));
        if let Some(first) = ids.first().copied().filter(|_| self.context) {
            let visible = theory
                .visible(first)
                .filter(|(_, entry)| !matches!(entry.item, Item::Step(_) | Item::Unchecked { .. }));
            ids.extend(visible.map(|(id, _)| id));
        }
        let style = if self.latex { Style::Latex } else { Style::Ascii };
        output::print_plain(&understood::listing(&theory, &ids, style))?;
        for error in source::errors(&theory.diagnostics) {
            output::print(&format!("\n{}\n", terminal::render(&theory.sources, &Finding::from(error))))?;
        }
        match line {
            _ if theory.has_errors() => Ok(Status::BadInput),
            Some(line) if ids.is_empty() => Err(format!("{} has no statement at line {line}", path.display()).into()),
            _ => Ok(Status::Passed),
        }
    }
}
