//! Reads a draft back, and withdraws the guesses that would be errors.

use std::path::Path;

use super::{Options, Theory, read_text, read_text_with};
use crate::document;
use crate::source::{self, Diagnostic, Sources};

/// One error can hide another, so a draft is read up to this many times.
const ROUNDS: usize = 12;
/// The numbers of the draft and of its document among the sources.
const DRAFT: usize = 0;
const DOCUMENT: usize = 1;

/// The text of a proof file for the document at `path`, to be saved beside it; or why there is none.
pub fn draft(path: &Path, options: &Options) -> Result<String, String> {
    let text = source::load(path).map_err(|error| format!("cannot read this file: {error}"))?;
    let alone = read_text_with(&path.to_string_lossy(), &text, options);
    let slips: Vec<usize> =
        source::errors(&alone.diagnostics).filter(|slip| slip.span.file == 0).map(|slip| slip.span.start).collect();
    let mut sources = Sources::default();
    let file = sources.add(path.to_string_lossy().into_owned(), text);
    let mut lines = document::draft(file, options, &mut sources)?;
    let read = |lines: &[String]| read_text(&path.with_extension("verify.txt").to_string_lossy(), &lines.join("\n"));

    for _ in 0..ROUNDS {
        let (theory, before) = (read(&lines), lines.clone());
        for error in source::errors(&theory.diagnostics) {
            let at = culprit(&theory, error, &before).filter(|at| lines[*at] == before[*at]);
            at.into_iter().for_each(|at| mend(&mut lines[at], error));
        }
        if lines == before {
            break;
        }
    }
    let with_skips = |misfits: &[usize]| {
        let list = misfits.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let skip = (!misfits.is_empty()).then(|| format!("skip lines {list} \"it does not fit the guessed names\""));
        lines.iter().cloned().chain(skip).chain(["check all\n".to_owned()]).collect::<Vec<_>>()
    };
    let mut misfits = Vec::new();
    for _ in 0..ROUNDS {
        let (theory, count) = (read(&with_skips(&misfits)), misfits.len());
        let own = source::errors(&theory.diagnostics)
            .filter(|error| error.span.file == DOCUMENT && !slips.contains(&error.span.start));
        misfits.extend(own.map(|error| theory.sources.position(error.span).line));
        misfits.sort_unstable();
        misfits.dedup();
        if misfits.len() == count {
            break;
        }
    }
    Ok(with_skips(&misfits).join("\n"))
}

/// The position of the assumption that an error comes from.
fn culprit(theory: &Theory, error: &Diagnostic, lines: &[String]) -> Option<usize> {
    let line = theory.sources.position(error.span).line;
    let given = |text: &String| text.strip_prefix("given lines ")?.split(' ').next()?.parse::<usize>().ok();
    match error.span.file {
        DRAFT => Some(line - 1).filter(|at| lines.get(*at).is_some_and(|text| text.starts_with("assume "))),
        DOCUMENT => lines.iter().rposition(|text| given(text).is_some_and(|first| first <= line)),
        _ => None,
    }
}

/// Starts an assumption at the index where it is defined, or else makes it a comment.
fn mend(line: &mut String, error: &Diagnostic) {
    let start = error.help.as_ref().and_then(|help| help.strip_prefix("start it with `")?.strip_suffix(" then`"));
    *line = match (start.filter(|_| !line.contains(" if ")), line.strip_prefix("assume ")) {
        (Some(start), Some(fact)) => format!("assume {start} then {fact}"),
        (Some(start), None) => line.replacen("    #", &format!(" {start}    #"), 1),
        (None, _) => format!("# {line}"),
    };
}
