//! The Markdown cells of a Jupyter notebook, with places in the notebook's own text.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Format, Scanner};
use crate::source::{Diagnostic, Excerpt, Span};

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// A string, or a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

/// Appends the strings in some valid JSON that starts at `origin`.
fn unescape(json: &str, origin: Span, page: &mut Excerpt) {
    let (mut at, mut in_string) = (0, false);
    while let Some(character) = json[at..].chars().next() {
        let length = match &json.as_bytes()[at..] {
            [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _, b'\\', b'u', ..] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        };
        let (written, span) =
            (&json[at..at + length], Span { start: origin.start + at, end: origin.start + at + length, ..origin });
        match character {
            '"' => in_string = !in_string,
            '\\' => page.insert(
                &serde_json::from_str(&format!("\"{written}\"")).unwrap_or_else(|_| "\u{FFFD}".to_owned()),
                span,
            ),
            _ if in_string => page.copy(written, span),
            _ => {}
        }
        at += length;
    }
}

impl Scanner<'_> {
    pub(super) fn notebook(&mut self, file: usize) {
        let text = &self.sources.files[file].text;
        let cells = match serde_json::from_str::<Notebook>(text.trim_start_matches('\u{FEFF}')) {
            Ok(notebook) => notebook.cells,
            Err(error) => {
                let start = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                let span = Span { file, start, end: start };
                return self.diagnostics.push(Diagnostic::error(span, format!("this is not a notebook: {error}")));
            }
        };
        let page = |cell: Cell| {
            let (json, mut page) = (cell.source.get(), Excerpt::default());
            let start = json.as_ptr().addr() - text.as_ptr().addr();
            unescape(json, Span { file, start, end: start }, &mut page);
            page
        };
        let pages: Vec<Excerpt> = cells.into_iter().filter(|cell| cell.cell_type == "markdown").map(page).collect();
        pages.into_iter().for_each(|page| self.markdown(page, Format::Notebook));
    }
}
