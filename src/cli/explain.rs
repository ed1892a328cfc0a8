//! `verify explain FILE[:LINE]`

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::inputs::{Reading, file_and_line};
use super::output::{self, Outcome};
use crate::check::explain::explain;
use crate::check::{self, Checked, CheckedStep, Status, guarded};
use crate::report::findings::{self, Finding};
use crate::report::{explanation, finer, terminal, understood};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, for all its steps, or the line of one; a column picks among the steps on a line
    #[arg(value_name = "FILE[:LINE[:COLUMN]]")]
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

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let (path, line) = file_and_line(&self.place);
        let checked = check::check(self.reading.read(&path), None);
        let steps = line.map_or_else(|| checked.steps.iter().collect(), |line| self.steps_at(&checked, &path, line));
        if steps.is_empty() || line.is_none() {
            output::print_errors(&checked.theory.sources, &checked.diagnostics)?;
        }
        if let (Some(line), []) = (line, &steps[..]) {
            return Err(format!("{} has no step at line {line}", path.display()).into());
        }
        let findings = findings::of_check(&checked);
        let explain = |step: &&CheckedStep| guarded(|| self.explained(&checked, step, &findings));
        let explained: Vec<(String, Status)> = steps.par_iter().map(explain).collect::<Result<_, _>>()?;
        let (texts, mut statuses): (Vec<String>, Vec<Status>) = explained.into_iter().unzip();
        output::print(&texts.join("\n"))?;
        statuses.extend(line.is_none().then(|| checked.status()));
        Ok(statuses.into_iter().max().unwrap_or(Status::BadInput))
    }

    fn steps_at<'a>(&self, checked: &'a Checked, path: &Path, line: usize) -> Vec<&'a CheckedStep> {
        let theory = &checked.theory;
        let steps = understood::entries_at(theory, line).into_iter().filter_map(|id| checked.step(id));
        let prefix = format!("{}:{line}:", path.display());
        let column = self.place.to_str().and_then(|place| place.strip_prefix(&prefix)?.parse::<usize>().ok());
        let distance = |step: &CheckedStep| {
            column.map(|column| theory.sources.position(theory.entries[step.id].span).column.abs_diff(column))
        };
        let nearest = steps.clone().map(distance).min();
        steps.filter(|step| Some(distance(step)) == nearest).collect()
    }

    /// A step that is not proved gets its finding instead, as a comment where the output is a file.
    fn explained(&self, checked: &Checked, step: &CheckedStep, findings: &[Finding]) -> (String, Status) {
        let theory = &checked.theory;
        let place = theory.sources.place(theory.entries[step.id].span);
        let comment = |text: &str| -> String {
            let mark = if self.latex { '%' } else { '#' };
            text.lines().map(|line| terminal::printable(&format!("{mark} {line}\n"))).collect()
        };
        let Some(argument) = explain(checked, step) else {
            let show = |finding: &Finding| match self.latex || self.steps {
                true => comment(&format!("{place}: {}", finding.message())),
                false => terminal::render(&theory.sources, finding) + "\n",
            };
            return (
                findings.iter().filter(|found| found.step == Some(step.id)).map(show).collect(),
                step.verdict.status(),
            );
        };
        if self.steps {
            let (text, again) = finer::proof_file(checked, step, &argument);
            let caveat = if again == Status::Passed { "" } else { "\nNot every step below was proved again." };
            return (
                format!("section\n{}{text}end\n", comment(&(place.clone() + caveat))),
                again.min(Status::Undecided),
            );
        }
        let told = explanation::told(theory, step.id, &argument);
        let text = match self.latex {
            true => comment(&place) + &explanation::latex(&told),
            false => format!("{place} is proved:\n{}", explanation::text(&told)),
        };
        (terminal::printable(&text), Status::Passed)
    }
}
