//! The files that a command reads, and how it reads them.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::Failure;
use crate::document::{self, Format};
use crate::elaborate::{self, Theory};
use crate::source;

#[derive(clap::Args)]
pub struct Reading {
    /// The LaTeX file whose preamble defines the macros of a chapter
    #[arg(long, value_name = "FILE", help_heading = "Documents")]
    main: Option<PathBuf>,
    /// Also check the inline formulas that state a relation
    #[arg(long, help_heading = "Documents")]
    inline: bool,
}

impl Reading {
    pub fn options(&self) -> elaborate::Options {
        elaborate::Options { main: self.main.clone(), inline: self.inline }
    }

    /// The options as they would be typed.
    pub fn words(&self) -> Vec<String> {
        let main = self.main.iter().flat_map(|main| ["--main".to_owned(), main.display().to_string()]);
        main.chain(self.inline.then(|| "--inline".to_owned())).collect()
    }

    pub fn read(&self, path: &Path) -> Theory {
        elaborate::read_file_with(path, &self.options())
    }
}

/// The paths, with each folder replaced by the proof files and annotated documents under it, in order of name.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { files_under(path)? } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(
                format!("{} has no proof file, and no document with a `verify:` comment", path.display()).into()
            );
        }
        files.extend(found);
    }
    Ok(files)
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut entries = entries.map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        // A link to a folder is not followed, since it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path())?);
        } else {
            files.extend(Some(entry.path()).filter(|path| is_input(path)));
        }
    }
    Ok(files)
}

fn is_input(path: &Path) -> bool {
    match Format::named(&path.to_string_lossy()) {
        // One that cannot be read is taken, so that the check says so.
        Some(_) => source::load(path).ok().is_none_or(|text| document::has_statements(&text)),
        None => path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt") || ending == "proof"),
    }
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
