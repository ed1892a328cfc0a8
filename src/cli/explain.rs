//! `verify explain FILE:LINE` and `verify advise FILE`

use std::path::PathBuf;

use super::fix::print_errors;
use super::inputs::Reading;
use super::output::{self, Outcome};
use super::show::file_and_line;
use crate::check::explain::explain;
use crate::check::{self, CheckedStep, Status, advice};
use crate::report::findings::{self, Finding};
use crate::report::{explanation, finer, terminal, understood, wording};

#[derive(clap::Args)]
pub struct Arguments {
    /// The line of a step; a column picks one of several steps on it
    #[arg(value_name = "FILE:LINE[:COLUMN]")]
    place: PathBuf,
    /// Print the proof as LaTeX
    #[arg(long)]
    latex: bool,
    /// Print the proof as a proof file with finer steps
    #[arg(long, conflicts_with = "latex")]
    steps: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct Advise {
    /// A proof file, or a LaTeX or Markdown document
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let (path, line) = file_and_line(&self.place);
        let line = line.ok_or_else(|| format!("say which step to explain, as in {}:12", path.display()))?;
        let checked = check::check(self.reading.read(&path), None);
        let (theory, there) = (&checked.theory, understood::entries_at(&checked.theory, line));
        let mut steps: Vec<&CheckedStep> = checked.steps.iter().filter(|step| there.contains(&step.id)).collect();
        let position = |step: &CheckedStep| theory.sources.position(theory.entries[step.id].span);
        let prefix = format!("{}:{line}:", path.display());
        if let Some(column) = self.place.to_str().and_then(|place| place.strip_prefix(&prefix)?.parse::<usize>().ok()) {
            steps = Vec::from_iter(steps.into_iter().min_by_key(|step| position(step).column.abs_diff(column)));
        }
        if steps.is_empty() {
            print_errors(&checked)?;
            return Err(format!("{} has no step at line {line}", path.display()).into());
        }
        let (findings, mut status, mut texts) = (findings::of_check(&checked), Status::Passed, Vec::new());
        for &step in &steps {
            let Some(argument) = explain(&checked, step) else {
                let why = findings.iter().filter(|finding| finding.step == Some(step.id));
                texts.extend(why.map(|finding| terminal::render(&theory.sources, finding) + "\n"));
                status = status.max(if step.verdict.name() == "refuted" { Status::Failed } else { Status::Undecided });
                continue;
            };
            let (told, at) = (explanation::told(theory, step.id, &argument), position(step));
            let place = format!("{}:{}:{}", wording::path(theory, theory.entries[step.id].span), at.line, at.column);
            texts.push(terminal::printable(&if self.steps {
                let (text, again) = finer::proof_file(&checked, step, &argument);
                status = status.max(again.min(Status::Undecided));
                let caveat = if again == Status::Passed { "" } else { "# Not every step below was proved again.\n" };
                format!("section\n# {place}\n{caveat}{text}end\n")
            } else if self.latex {
                format!("% {place}\n{}", explanation::latex(&told))
            } else {
                format!("{place} is proved:\n{}", explanation::text(&told))
            }));
        }
        output::print(&texts.join("\n"))?;
        Ok(status)
    }
}

impl Advise {
    pub fn execute(&self) -> Outcome {
        let checked = check::check(self.reading.read(&self.file), None);
        print_errors(&checked)?;
        let notes = advice::of_file(&checked);
        let render = |note| terminal::render(&checked.theory.sources, &Finding::from(note)) + "\n\n";
        let count = wording::counted(notes.len(), "note");
        let summary = format!("{}: {}; {count}\n", self.file.display(), wording::summary(&checked));
        output::print(&(notes.iter().map(render).collect::<String>() + &terminal::printable(&summary)))?;
        Ok(checked.status())
    }
}
