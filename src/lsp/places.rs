//! Between our places and the protocol's: URIs, lines from 0, and columns in UTF-16 units.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use super::document::Revision;
use crate::source::{SourceFile, Span};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

pub fn path(uri: &str) -> String {
    let path = percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri)).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').to_owned() } else { path.into_owned() }
}

pub fn uri(path: &str) -> String {
    let mut plain = std::path::PathBuf::new();
    for part in std::path::Path::new(path).components() {
        if part != std::path::Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    let path = plain.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

pub fn position(file: &SourceFile, offset: usize) -> Value {
    let line = file.position(offset).line;
    let before = &file.text[file.line(line).start..file.text.floor_char_boundary(offset)];
    json!({"line": line - 1, "character": before.encode_utf16().count()})
}

impl Revision {
    pub fn uri_of(&self, span: Span) -> String {
        if span.file == 0 { self.uri.clone() } else { uri(&self.theory().sources.files[span.file].path) }
    }

    pub fn range(&self, span: Span) -> Value {
        let file = &self.theory().sources.files[span.file];
        json!({"start": position(file, span.start), "end": position(file, span.end)})
    }

    pub fn location(&self, span: Span) -> Value {
        json!({"uri": self.uri_of(span), "range": self.range(span)})
    }

    /// The text that spans in this file refer to, and the offset of a position in it. One past its line is at that line's end.
    pub fn locate(&self, position: &Value) -> Option<(&str, usize)> {
        let file = self.theory().sources.files.first()?;
        let (line, mut units) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let (text, start) = (&file.text, file.line(line.saturating_add(1)).start);
        let passed = text[start..].chars().take_while(|next| {
            let fits = units >= next.len_utf16() && !matches!(next, '\r' | '\n');
            units = units.saturating_sub(next.len_utf16());
            fits
        });
        Some((text, start + passed.map(char::len_utf8).sum::<usize>()))
    }
}

/// Whether a span of the open file touches an offset.
pub fn touches(span: Span, offset: usize) -> bool {
    span.file == 0 && (span.start..=span.end).contains(&offset)
}
