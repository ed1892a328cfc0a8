//! Input files, places in them, and the messages that point at those places.

mod excerpt;
pub mod limits;
mod load;

pub use excerpt::Excerpt;
pub use load::{check, load};

/// A range of bytes in the text of one file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Span {
    /// A position in [`Sources::files`].
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The smallest span that covers both, which macros may have put in either order.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// One decoded input file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
    line_starts: Vec<usize>,
    /// How many characters start before each block, so that a column costs the same in a line of any length.
    characters_before: Vec<usize>,
}

const BLOCK: usize = 1024;

fn characters(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
    bytes.iter().filter(|byte| !is_continuation(**byte)).count()
}

impl SourceFile {
    pub fn new(path: String, text: String) -> SourceFile {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let line_starts = std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        let mut characters_before = vec![0];
        for (at, block) in bytes.chunks(BLOCK).enumerate() {
            characters_before.push(characters_before[at] + characters(block));
        }
        SourceFile { path, text, line_starts, characters_before }
    }

    /// The bytes of a line, counted from 1, with its line ending. A line past the last is empty.
    pub fn line(&self, line: usize) -> std::ops::Range<usize> {
        let start = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start(line.saturating_sub(1))..start(line)
    }

    /// The line of a byte, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = |end: usize| {
            self.characters_before[end / BLOCK] + characters(&self.text.as_bytes()[end - end % BLOCK..end])
        };
        Position {
            line,
            column: before(self.text.floor_char_boundary(offset)) - before(self.line_starts[line - 1]) + 1,
        }
    }
}

/// The file that was asked for, followed by those that it pulled in.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    /// Paths, each with a text that is taken in place of what is saved there.
    pub unsaved: Vec<(String, String)>,
}

impl Sources {
    /// Adds a file and returns its number.
    pub fn add(&mut self, path: String, text: String) -> usize {
        let text = self.unsaved.iter().find(|(other, _)| *other == path).map_or(text, |(_, text)| text.clone());
        self.files.push(SourceFile::new(path, text));
        self.files.len() - 1
    }

    pub fn position(&self, span: Span) -> Position {
        self.files[span.file].position(span.start)
    }

    /// `path:line:column`.
    pub fn place(&self, span: Span) -> String {
        let Position { line, column } = self.position(span);
        format!("{}:{line}:{column}", self.files[span.file].path)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start..span.end]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A message about a place in the input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// Other places that explain it.
    pub related: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, span, message: message.into(), related: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, span, message)
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.related.push((span, label.into()));
        self
    }
}

pub fn errors(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
}

/// The candidate that `word` most likely misspells.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = word.chars().count() / 3;
    let lowered = word.to_lowercase();
    let close = candidates.into_iter().filter(|other| other.len().abs_diff(word.len()) <= allowed && other.len() < 100);
    let scored = close.map(|other| (strsim::osa_distance(&lowered, &other.to_lowercase()), other));
    scored.filter(|(distance, other)| *distance <= allowed && *other != word).min().map(|(_, other)| other)
}
