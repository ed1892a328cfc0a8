//! Finds the formulas in LaTeX, Markdown and notebooks, and turns them into statements.

mod arrows;
mod assembly;
mod comments;
mod display;
mod draft;
mod inference;
mod latex;
mod markdown;
mod notation;
mod notebook;
mod phrases;
mod pointers;
mod ranges;
mod rows;
mod script;
mod tex;
mod wrapping;

use std::path::{Path, PathBuf};

pub use draft::draft;
pub use inference::Inventory;
pub use script::{Script, Treatment};

use crate::source::{Diagnostic, Excerpt, Sources, Span, limits};
use crate::syntax::{self, Reading};

/// How documents are read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file whose preamble defines the macros of a chapter.
    pub main: Option<PathBuf>,
    /// Also check the inline formulas that state a relation.
    pub inline: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Latex,
    Markdown,
    Notebook,
    PlainText,
}

/// What a document holds, in order, with its macros expanded.
enum Part {
    /// The text after `verify:`.
    Comment(Reading<Excerpt>),
    Math(Math),
}

struct Math {
    /// With its delimiters.
    span: Span,
    text: Reading<Excerpt>,
    setting: Setting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Display,
    Inline,
    /// `$$` inside a sentence, in a file that has no other inline formulas.
    InSentence,
}

/// Reads files into parts.
struct Scanner<'a> {
    sources: &'a mut Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
    macros: tex::Macros,
    parts: Vec<Part>,
    /// The length of all formulas so far.
    math_bytes: usize,
    /// The files being read, outermost first.
    reading: Vec<PathBuf>,
    /// Where `\input` looks first.
    folder: PathBuf,
}

fn is_display(environment: &str) -> bool {
    let name = environment.trim_end_matches('*');
    let plain = matches!(name, "equation" | "displaymath" | "gather" | "multline" | "dmath" | "empheq");
    plain || matches!(name, "align" | "alignat" | "flalign" | "xalignat" | "xxalignat" | "eqnarray" | "IEEEeqnarray")
}

/// Where the statement starts in a comment that begins with `verify:`.
fn statement_start(comment: &str) -> Option<usize> {
    let text = comment.trim_start_matches(|first: char| first == '%' || first.is_whitespace());
    let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    // A slip in the marker must not hide an assumption.
    let misspelt = || word.len() < 8 && strsim::osa_distance(word, "verify") == 1;
    let statement = rest.trim_start().strip_prefix([':', '：']).map(str::trim_start);
    let has_keyword = |text: &&str| text.split_whitespace().next().is_some_and(syntax::Keyword::is_one);
    let statement = match word.eq_ignore_ascii_case("verify") {
        true => statement.or(Some(rest.trim_start()).filter(has_keyword)),
        false => statement.filter(|_| misspelt()).filter(has_keyword),
    };
    Some(comment.len() - statement?.len())
}

/// Whether a document seems to have a `verify:` comment, judged without reading it.
pub fn has_statements(text: &str) -> bool {
    text.split(['%', '-']).any(|comment| statement_start(comment).is_some())
}

impl Part {
    fn math(&self) -> Option<&Math> {
        if let Part::Math(math) = self { Some(math) } else { None }
    }
}

impl Format {
    pub fn named(path: &str) -> Option<Format> {
        match Path::new(path).extension()?.to_str()?.to_lowercase().as_str() {
            "tex" | "ltx" | "latex" => Some(Format::Latex),
            "md" | "markdown" | "qmd" | "rmd" | "mdx" => Some(Format::Markdown),
            "ipynb" => Some(Format::Notebook),
            _ => None,
        }
    }
}

impl<'a> Scanner<'a> {
    fn new(sources: &'a mut Sources, diagnostics: &'a mut Vec<Diagnostic>) -> Scanner<'a> {
        let macros = tex::Macros::new();
        Scanner {
            sources,
            diagnostics,
            macros,
            parts: Vec::new(),
            math_bytes: 0,
            reading: Vec::new(),
            folder: PathBuf::new(),
        }
    }

    fn whole(&self, file: usize) -> Excerpt {
        let text = &self.sources.files[file].text;
        let mut excerpt = Excerpt::default();
        // A lone carriage return ends a line too.
        let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        excerpt.copy(&lines.join("\r\n"), Span { file, start: 0, end: text.len() });
        excerpt
    }

    fn scan(&mut self, file: usize, main: Option<&Path>) -> Vec<Part> {
        let format = Format::named(&self.sources.files[file].path).unwrap_or(Format::PlainText);
        self.read_main(file, main);
        match format {
            Format::Latex => self.latex(file),
            Format::Markdown | Format::PlainText => self.markdown(self.whole(file), format),
            Format::Notebook => self.notebook(file),
        }
        if self.is_full() {
            let (count, size) = (limits::FORMULAS, limits::MATH_BYTES >> 20);
            let message = format!("this document has more formulas than the limit of {count}, or of {size} MiB");
            self.parts = vec![Part::Comment(Err(syntax::Fault::malformed(Span { file, start: 0, end: 0 }, message)))];
        }
        std::mem::take(&mut self.parts)
    }

    fn is_full(&self) -> bool {
        self.parts.len() > limits::FORMULAS || self.math_bytes > limits::MATH_BYTES
    }

    fn expand(&mut self, input: tex::Input) -> Reading<Excerpt> {
        self.macros.expand(input).inspect(|excerpt| self.math_bytes += excerpt.text().len())
    }

    /// Makes a display one more row of the last, if it starts with a relation and nothing stands between them.
    fn continue_chain(&mut self, row: &Excerpt, span: Span) -> bool {
        let Some(Part::Math(Math { span: last, text: Ok(text), setting: Setting::Display })) = self.parts.last_mut()
        else {
            return false;
        };
        let between = self.sources.files[span.file].text.get(last.end..span.start).filter(|_| last.file == span.file);
        let is_adjacent =
            between.is_some_and(|between| between.chars().all(|blank| blank.is_whitespace() || blank == '>'));
        let continues = is_adjacent
            && text.text().len() + row.text().len() < limits::STATEMENT_BYTES / 2
            && rows::starts_with_relation(row);
        if continues {
            text.insert("\\\\ ", Span { end: span.start, ..span });
            text.append(row, 0..row.text().len());
            *last = last.to(span);
        }
        continues
    }

    /// Adds a formula, unless it only defines macros.
    fn math(&mut self, input: tex::Input, span: Span, setting: Setting) {
        let text = self.expand(input);
        if let (Ok(text), Setting::Display) = (&text, setting)
            && self.continue_chain(text, span)
        {
            return;
        }
        if !text
            .as_ref()
            .is_ok_and(|text| text.text().trim_matches(|blank: char| blank.is_whitespace() || blank == '\\').is_empty())
        {
            self.parts.push(Part::Math(Math { span, text, setting }));
        }
    }
}

/// The statements of a file of any kind.
pub fn read(file: usize, options: &Options, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) -> Script {
    let source = &sources.files[file];
    if Format::named(&source.path).is_none() {
        if source.text.len() > limits::MATH_BYTES {
            let message = format!("this file is larger than the limit of {} MiB", limits::MATH_BYTES >> 20);
            diagnostics.push(Diagnostic::error(Span { file, start: 0, end: 0 }, message));
            return Script::default();
        }
        let mut slips = Vec::new();
        let passages = syntax::passages(&source.text, file, &mut slips);
        let points = passages.iter().any(|passage| passage.keyword == Some(syntax::Keyword::Document));
        let claims = source.text.lines().any(|line| {
            ["lemma", "theorem"].iter().any(|word| line.trim_start().starts_with(word) && line.contains(':'))
        });
        let has_displays = |passage: &syntax::Passage| {
            ["$$", "\\[", "\\begin{"].iter().any(|open| passage.excerpt.text().contains(open))
        };
        let starts_plainly = passages.first().is_some_and(|first| first.keyword.is_some());
        if points || claims && starts_plainly || !passages.iter().any(has_displays) {
            diagnostics.extend(slips);
            return pointers::read(&passages, file, options, Scanner::new(sources, diagnostics));
        }
    }
    let parts = Scanner::new(sources, diagnostics).scan(file, options.main.as_deref());
    comments::read(&parts, options, diagnostics)
}
