//! Where a new condition or assumption may be written. Reading the edits back decides which place is right.

use super::Edit;
use crate::check::scope::step_at;
use crate::document::Format;
use crate::elaborate::{EntryId, Theory};
use crate::source::{SourceFile, Span};
use crate::term::{Style, Term};

/// The lines above a display's first formula in which its opening is sought.
const OPENING_WITHIN: usize = 6;

/// The format of the file that was asked for; `None` for a proof file.
pub(super) fn format(theory: &Theory) -> Option<Format> {
    Format::named(&theory.sources.files[0].path)
}

fn insertion(file: usize, at: usize, text: String) -> Edit {
    (Span { file, start: at, end: at }, text)
}

fn text_of(file: &SourceFile, line: usize) -> &str {
    &file.text[file.line(line)]
}

/// A new line above this one, with its indentation and its line ending.
fn line_above(theory: &Theory, at: usize, line: usize, text: &str) -> Edit {
    let file = &theory.sources.files[at];
    let old = text_of(file, line);
    let indent = &old[..old.len() - old.trim_start_matches([' ', '\t', '>']).len()];
    let ending = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    insertion(at, file.line(line).start, format!("{indent}{text}{ending}"))
}

/// Ways to add a fact: as a condition of the step's claim alone, or else as an assumption above it.
pub(super) fn of_premise(theory: &Theory, id: EntryId, fact: Term, as_condition: bool) -> Vec<Edit> {
    let statement = theory.entries[id].statement;
    match format(theory) {
        Some(Format::Latex) => in_document(theory, statement, fact, as_condition, ("%", "")),
        Some(Format::Markdown) => in_document(theory, statement, fact, as_condition, ("<!--", " -->")),
        Some(_) => Vec::new(),
        None if statement.file != 0 => at_pointer(theory, theory.sources.position(statement).line, fact, as_condition),
        None if as_condition => in_claim(theory, statement, fact),
        None => {
            // A proof may not assume, so the assumption goes above its theorem.
            let outside = |id: &EntryId| step_at(theory, *id).is_some_and(|step| !step.is_have);
            let theorem = (id..theory.entries.len()).find(outside).unwrap_or(id);
            let mut line = theory.sources.position(theory.entries[theorem].statement).line;
            while line > 1 && text_of(&theory.sources.files[0], line - 1).trim_start().starts_with('#') {
                line -= 1;
            }
            vec![line_above(theory, 0, line, &format!("assume {fact}"))]
        }
    }
}

fn in_claim(theory: &Theory, statement: Span, fact: Term) -> Vec<Edit> {
    let text = theory.sources.text(statement);
    let at = |offset, text| insertion(statement.file, statement.start + offset, text);
    let joined =
        text.match_indices("then").take(1).map(|(end, _)| at(text[..end].trim_end().len(), format!(", {fact}")));
    let colons = text.match_indices(':').take(2).map(|(colon, _)| colon + 1).collect::<Vec<_>>();
    let starts = colons.into_iter().rev().chain(text.find(char::is_whitespace));
    joined.chain(starts.map(|start| at(start, format!(" if {fact} then")))).collect()
}

fn in_document(theory: &Theory, display: Span, fact: Term, as_condition: bool, marks: (&str, &str)) -> Vec<Edit> {
    let (file, first) = (&theory.sources.files[display.file], theory.sources.position(display).line);
    let opens = |line: &usize| [r"\begin", r"\[", "$$", "```"].iter().any(|mark| text_of(file, *line).contains(mark));
    let (fact, (open, close)) = (fact.show(Style::Latex), marks);
    let mut edits = Vec::new();
    for line in (1..=first).rev().take(OPENING_WITHIN).filter(opens) {
        let above = (1..line).rfind(|line| !text_of(file, *line).trim().is_empty());
        let conditions = above.filter(|line| text_of(file, *line).contains("verify: if"));
        let comment = |word| format!("{open} verify: {word} {fact}{close}");
        edits.push(match conditions {
            Some(line) if as_condition => {
                let kept = text_of(file, line).trim_end().trim_end_matches("-->").trim_end();
                insertion(display.file, file.line(line).start + kept.len(), format!(", {fact}"))
            }
            _ => {
                let word = if as_condition { "if" } else { "assume" };
                line_above(theory, display.file, conditions.unwrap_or(line), &comment(word))
            }
        });
    }
    edits
}

/// At each `check` of the proof file that may point to this line of the document. The last comes first, since an
/// assumption above an earlier one would reach the step too, and others on the way.
fn at_pointer(theory: &Theory, target: usize, fact: Term, as_condition: bool) -> Vec<Edit> {
    let file = &theory.sources.files[0];
    let covers = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|first: usize| first <= target + OPENING_WITHIN)
            && last.parse().is_ok_and(|last: usize| target <= last + OPENING_WITHIN)
    };
    let mut edits = Vec::new();
    for line in (1..=file.line_of(file.text.len())).rev() {
        let text = text_of(file, line).split('#').next().unwrap_or_default().trim_end();
        let words: Vec<&str> = text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
        if words.first() == Some(&"check") && (!words.contains(&"lines") || words.iter().any(|word| covers(word))) {
            let joint = if words.contains(&"if") { "," } else { " if" };
            edits.push(match as_condition {
                true => insertion(0, file.line(line).start + text.len(), format!("{joint} {fact}")),
                false => line_above(theory, 0, line, &format!("assume {fact}")),
            });
        }
    }
    edits
}
