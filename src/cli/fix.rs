//! `verify fix FILE[:LINE]`

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use serde_json::json;

use super::files::{self, Existing};
use super::inputs::{Reading, file_and_line};
use super::output::{self, Failure, Outcome};
use crate::check::repair::{Edit, Reach, Repair, Repairer, edited, read_edited};
use crate::check::{self, Cache, Checked, CheckedStep, Request, Status};
use crate::elaborate::{EntryId, Options, Theory};
use crate::report::{repairs, terminal, understood, wording};
use crate::source;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, for all its refuted steps, or one of its lines
    #[arg(value_name = "FILE[:LINE]")]
    place: PathBuf,
    /// Write the repairs with these numbers into the file
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', conflicts_with = "json")]
    apply: Vec<usize>,
    /// Write the smallest repair of each root cause into the file
    #[arg(long, conflicts_with_all = ["apply", "json"])]
    all: bool,
    /// List the repairs as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let (path, line) = file_and_line(&self.place);
        let (cache, cancel, options) = (&Cache::default(), &AtomicBool::new(false), self.reading.options());
        let request = Request::new(cache);
        let checked = check::recheck(self.reading.read(&path), &request);
        let mut steps: Vec<&CheckedStep> = checked.steps.iter().collect();
        if let Some(line) = line {
            let there = understood::entries_at(&checked.theory, line);
            steps.retain(|step| there.contains(&step.id));
            if steps.is_empty() && checked.status() != Status::BadInput {
                return Err(format!("{} has no step at line {line}", path.display()).into());
            }
        }
        steps.retain(|step| step.verdict.is_refuted());
        let found = Repairer::new(&checked, &options, cache, cancel).repairs(&steps, Reach::Several);
        if self.apply.is_empty() && !self.all {
            self.list(&checked, &steps, &found)?;
            return Ok(checked.status());
        }
        output::print_errors(&checked.theory.sources, &checked.diagnostics)?;
        let chosen = if self.all { smallest(&checked, &found) } else { numbered(&found, &self.apply)? };
        if chosen.is_empty() {
            output::print("There is no repair to apply; nothing was changed.\n")?;
            return Ok(checked.status());
        }
        apply(&checked, &chosen, &options, &request)
    }

    fn list(&self, checked: &Checked, refuted: &[&CheckedStep], found: &[Repair]) -> Result<(), Failure> {
        let theory = &checked.theory;
        let mut left: Vec<EntryId> = refuted.iter().map(|step| step.id).collect();
        left.retain(|id| found.iter().all(|repair| repair.step != *id && !repair.clears.contains(id)));
        let path = &theory.sources.files[0].path;
        if self.json {
            let found: Vec<_> = found.iter().zip(1..).map(|(repair, at)| repairs::json(theory, repair, at)).collect();
            let errors: Vec<&String> = source::errors(&checked.diagnostics).map(|error| &error.message).collect();
            let counts = (refuted.len(), refuted.len() - left.len());
            let listing =
                json!({"path": path, "refuted": counts.0, "repaired": counts.1, "repairs": found, "errors": errors});
            return output::print(&format!("{listing}\n"));
        }
        output::print_errors(&checked.theory.sources, &checked.diagnostics)?;
        let mut text: String =
            found.iter().zip(1..).map(|(repair, at)| repairs::text(theory, repair, Some(at)) + "\n").collect();
        if !left.is_empty() {
            let lines = wording::lines(theory, &left, theory.entries[left[0]].span);
            text += &terminal::printable(&format!("No repair was found for {lines}.\n"));
        }
        text += match (refuted, found) {
            ([], _) => "There is no refuted step to repair.\n",
            (_, []) => "",
            _ => "Nothing was changed. Add `--apply NUMBER` to write a repair, or `--all` for the smallest of each.\n",
        };
        output::print(&text)
    }
}

fn numbered<'a>(found: &'a [Repair], numbers: &[usize]) -> Result<Vec<&'a Repair>, Failure> {
    let mut chosen: Vec<&Repair> = Vec::new();
    for number in std::collections::BTreeSet::from_iter(numbers) {
        let repair = number.checked_sub(1).and_then(|at| found.get(at));
        let repair =
            repair.ok_or(format!("there is no repair {number}; {} found", wording::counted(found.len(), "repair")))?;
        if repair.edits.is_empty() {
            return Err(format!("repair {number} must be made by hand; nothing was changed").into());
        }
        if chosen.iter().any(|other| other.step == repair.step) {
            return Err(format!("repair {number} is for the same step as another; choose one of them").into());
        }
        chosen.push(repair);
    }
    Ok(chosen)
}

/// Root causes first, and then what those repairs leave refuted.
fn smallest<'a>(checked: &Checked, found: &'a [Repair]) -> Vec<&'a Repair> {
    let inherits = |id| checked.steps.iter().any(|step| step.id == id && !step.inherits.is_empty());
    let mut open: Vec<&Repair> = found.iter().filter(|repair| repair.is_writable(&checked.theory)).collect();
    open.sort_by_key(|repair| inherits(repair.step));
    let mut chosen: Vec<&Repair> = Vec::new();
    for repair in open {
        let covers = |other: &&Repair| other.step == repair.step || other.clears.contains(&repair.step);
        let edits = edits_of(&[&chosen[..], &[repair]].concat());
        let fits = edits.iter().all(|(span, _)| edited(&checked.theory.sources, span.file, &edits).is_some());
        chosen.extend((fits && !chosen.iter().any(covers)).then_some(repair));
    }
    chosen
}

fn edits_of(chosen: &[&Repair]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = chosen.iter().flat_map(|repair| repair.edits.clone()).collect();
    edits.sort();
    edits.dedup();
    edits
}

/// Writes the file only once the repairs, taken together, have been checked.
fn apply(checked: &Checked, chosen: &[&Repair], options: &Options, request: &Request) -> Outcome {
    let (theory, edits) = (&checked.theory, edits_of(chosen));
    let refuse = |why: &str| Failure::from(format!("{why}; nothing was changed"));
    let file = edits[0].0.file;
    let path = &theory.sources.files[file].path;
    if !chosen.iter().all(|repair| repair.is_writable(theory)) {
        return Err(refuse("a document that a proof file points into is never edited"));
    }
    if edits.iter().any(|(span, _)| span.file != file) {
        return Err(refuse("these repairs are in several files; apply them one file at a time"));
    }
    let both = edited(&theory.sources, file, &edits).zip(read_edited(theory, &edits, options));
    let (text, revised) = both.ok_or_else(|| refuse("these repairs edit the same text; apply them one at a time"))?;
    let after = check::recheck(revised, request);
    let errors = |checked: &Checked| source::errors(&checked.diagnostics).count();
    let holds = |repair: &&Repair| {
        let moved = same_step(theory, &after.theory, repair.step);
        after.steps.iter().any(|step| Some(step.id) == moved && step.verdict.is_proved())
    };
    if errors(&after) > errors(checked) || !chosen.iter().all(holds) {
        return Err(refuse("these repairs do not hold together; apply them one at a time"));
    }
    let saved = fs::read(path).map_err(|error| refuse(&format!("cannot read {path}: {error}")))?;
    let mark =
        saved.strip_suffix(theory.sources.files[file].text.as_bytes()).and_then(|mark| str::from_utf8(mark).ok());
    let mark = mark.filter(|mark| ["", "\u{feff}"].contains(mark));
    let mark =
        mark.ok_or_else(|| refuse(&format!("{path} is not saved as UTF-8, or has changed since it was read")))?;
    files::write(Path::new(path), Existing::Replace, &format!("{mark}{text}"))?;
    let done: String = chosen.iter().map(|repair| repairs::text(theory, repair, None) + "\n").collect();
    let summary =
        format!("Wrote {} to {path}: {}\n", wording::counted(chosen.len(), "repair"), wording::summary(&after));
    output::print(&(done + &terminal::printable(&summary)))?;
    Ok(after.status())
}

fn same_step(before: &Theory, after: &Theory, id: EntryId) -> Option<EntryId> {
    before.steps().zip(after.steps()).find(|((old, _), _)| *old == id).map(|(_, (new, _))| new)
}
