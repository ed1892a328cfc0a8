//! `verify --certificates OUT FILE` and `verify recheck FILE OUT`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::files::{self, Existing};
use super::inputs::Reading;
use super::output::{self, Failure, Outcome};
use super::settings::Settings;
use crate::certificate::{self, Confirmed, Refusal};
use crate::check::{Checked, Status, guarded};
use crate::elaborate::{EntryId, Theory};
use crate::report::findings::Finding;
use crate::report::{terminal, wording};
use crate::source::{self, Diagnostic};

#[derive(clap::Args)]
pub struct Arguments {
    /// The proof file or document
    file: PathBuf,
    /// What `verify --certificates` wrote for it
    certificates: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Reading,
}

/// Writes certificates only after they have passed their own recheck.
pub fn save(out: &Path, checked: &Checked) -> Result<(), Failure> {
    let unwritten = |why: &str| format!("{} was not written: {why}", out.display());
    files::spare_inputs(out, files::paths(&checked.theory.sources))?;
    if checked.status() == Status::BadInput {
        return Err(unwritten("the file has errors").into());
    }
    let json = certificate::write(checked);
    recheck(&checked.theory, json.as_bytes()).map_err(|refusal| unwritten(&refusal.message))?;
    files::write(out, Existing::Replace, &json)
}

fn recheck(theory: &Theory, json: &[u8]) -> Result<Vec<(EntryId, Confirmed)>, Refusal> {
    guarded(|| certificate::recheck(theory, json))?
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let theory = self.settings.apply(self.reading.read(&self.file));
        if theory.has_errors() {
            return source::errors(&theory.diagnostics).try_fold(Status::BadInput, |_, error| complain(&theory, error));
        }
        let (mut json, path) = (Vec::new(), self.certificates.display());
        File::open(&self.certificates)
            .and_then(|file| file.take(certificate::FILE_BYTES as u64 + 1).read_to_end(&mut json))
            .map_err(|error| format!("cannot read {path}: {error}"))?;
        match recheck(&theory, &json) {
            Ok(verdicts) if verdicts.is_empty() => Err(format!("{} has no claim to check", self.file.display()).into()),
            Ok(verdicts) => report(&theory, verdicts),
            Err(Refusal { entry: None, message }) => Err(format!("{path}: {message}").into()),
            Err(Refusal { entry: Some(id), message }) => {
                let help = format!("`verify --certificates {path} {}` writes them anew", self.file.display());
                complain(&theory, &Diagnostic::error(theory.entries[id].span, message).with_help(help))
            }
        }
    }
}

fn complain(theory: &Theory, error: &Diagnostic) -> Outcome {
    output::print(&format!("{}\n", terminal::render(&theory.sources, &Finding::from(error))))?;
    Ok(Status::BadInput)
}

fn report(theory: &Theory, mut verdicts: Vec<(EntryId, Confirmed)>) -> Outcome {
    verdicts.sort_by_key(|(id, _)| theory.entries[*id].span);
    let (mut text, mut statuses) = (String::new(), Vec::new());
    for (id, verdict) in &verdicts {
        let (status, words) = match verdict {
            Confirmed::Proved(_, holes) => {
                let values = holes.iter().map(|(hole, value)| format!(", with {hole} = {value}"));
                (Status::Passed, values.fold("proved".to_owned(), |words, value| words + &value))
            }
            Confirmed::Refuted(refuted) => {
                (Status::Failed, format!("refuted: {}", wording::failure(refuted.failure())))
            }
            Confirmed::Unknown => (Status::Undecided, "unknown: it has no certificate".to_owned()),
        };
        text += &format!("{}: {words}\n", theory.sources.place(theory.entries[*id].span));
        statuses.push(status);
    }
    let [proved, refuted, unknown] = [Status::Passed, Status::Failed, Status::Undecided]
        .map(|wanted| statuses.iter().filter(|status| **status == wanted).count());
    text += &format!("rechecked by the kernel: {proved} proved, {refuted} refuted, {unknown} unknown\n");
    output::print_plain(&text)?;
    Ok(statuses.into_iter().fold(Status::Passed, Status::max))
}
