//! Text gathered from several places, which remembers where each part came from.

use std::ops::Range;

use super::Span;

/// A statement without its comments, or a formula with its macros expanded.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    start: usize,
    origin: Span,
    /// Whether the piece is the text at `origin`, byte for byte.
    verbatim: bool,
}

impl Excerpt {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends the text that stands at `origin`.
    pub fn copy(&mut self, text: &str, origin: Span) {
        match self.pieces.last_mut() {
            Some(last) if last.verbatim && (last.origin.file, last.origin.end) == (origin.file, origin.start) => {
                last.origin.end = origin.end;
            }
            _ => self.pieces.push(Piece { start: self.text.len(), origin, verbatim: true }),
        }
        self.text.push_str(text);
    }

    /// Appends text that stands for what is at `origin`, such as the body of a macro.
    pub fn insert(&mut self, text: &str, origin: Span) {
        if !self.pieces.last().is_some_and(|last| !last.verbatim && last.origin == origin) {
            self.pieces.push(Piece { start: self.text.len(), origin, verbatim: false });
        }
        self.text.push_str(text);
    }

    /// Appends a range of another excerpt.
    pub fn append(&mut self, other: &Excerpt, range: Range<usize>) {
        for (at, character) in other.text[range.clone()].char_indices() {
            let place = range.start + at..range.start + at + character.len_utf8();
            self.insert(&other.text[place.clone()], other.span(place));
        }
    }

    /// Where a range of the text came from.
    pub fn span(&self, range: Range<usize>) -> Span {
        let Some(first) = self.pieces.partition_point(|piece| piece.start <= range.start).checked_sub(1) else {
            return Span::default();
        };
        // Most ranges lie within one piece.
        let later = self.pieces[first + 1..].iter().take_while(|piece| piece.start < range.end).last();
        let within = |piece: &Piece| {
            let place = |offset: usize| (piece.origin.start + offset.saturating_sub(piece.start)).min(piece.origin.end);
            if piece.verbatim {
                Span { file: piece.origin.file, start: place(range.start), end: place(range.end) }
            } else {
                piece.origin
            }
        };
        let start = within(&self.pieces[first]);
        later.map_or(start, |last| start.to(within(last)))
    }

    /// Where the text came from, without the blanks around it.
    pub fn whole(&self) -> Span {
        let end = self.text.trim_end().len();
        self.span(end - self.text.trim().len()..end)
    }
}
