//! `verify show FILE[:LINE]`

use std::path::{Path, PathBuf};

use super::inputs::Reading;
use super::output::{self, Outcome};
use crate::check::Status;
use crate::elaborate::{EntryId, Item};
use crate::report::findings::Finding;
use crate::report::{terminal, understood};
use crate::source::Severity;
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

/// Splits `FILE:LINE` or `FILE:LINE:COLUMN`, unless a file has that whole name.
pub fn file_and_line(place: &Path) -> (PathBuf, Option<usize>) {
    let split = |text: &str| {
        let (file, number) = text.rsplit_once(':')?;
        Some((file.to_owned(), number.parse::<usize>().ok()?))
    };
    match place.to_str().filter(|_| !place.exists()).and_then(split) {
        Some(last) => {
            let (file, line) = split(&last.0).unwrap_or(last);
            (file.into(), Some(line))
        }
        None => (place.to_owned(), None),
    }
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
        output::print(&terminal::printable(&understood::listing(&theory, &ids, style)))?;
        let errors: Vec<_> = theory.diagnostics.iter().filter(|found| found.severity == Severity::Error).collect();
        for error in &errors {
            output::print(&format!("\n{}\n", terminal::render(&theory.sources, &Finding::from(*error))))?;
        }
        match line {
            _ if !errors.is_empty() => Ok(Status::BadInput),
            Some(line) if ids.is_empty() => Err(format!("{} has no statement at line {line}", path.display()).into()),
            _ => Ok(Status::Passed),
        }
    }
}
