//! A proof file, which may point into a document beside it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::script::{Request, Script, Treatment, Writer, conditions, labelled, labels, states_relation};
use super::tex::Input;
use super::{Math, Options, Part, Scanner, Setting};
use crate::source::{self, SourceFile, Span, nearest};
use crate::syntax::{Dialect, Fault, FaultKind, Keyword, Origin, Passage, Reading};

struct Document {
    file: usize,
    formulas: Vec<Math>,
    /// The positions of those that stand in `file` itself.
    own: Vec<usize>,
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    writer: Writer,
    /// An error here was reported at the `document` statement.
    document: Option<Reading<Document>>,
}

pub fn read(passages: &[Passage], file: usize, options: &Options, scanner: Scanner) -> Script {
    let folder = Path::new(&scanner.sources.files[file].path).parent().map(Path::to_owned).unwrap_or_default();
    let mut reader = Reader { scanner, writer: Writer::default(), document: None };
    for passage in passages {
        let outcome = match passage.keyword {
            Some(Keyword::Document) => reader.open(passage, &folder, options),
            Some(Keyword::Given | Keyword::Check | Keyword::Skip) => reader.point(passage),
            _ => reader.expanded(passage).map(|passage| reader.writer.statement(&passage, Dialect::Words)),
        };
        if let Err(fault) = outcome {
            reader.writer.fail(fault);
        }
    }
    reader.writer.script
}

fn line_range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|range| !range.is_empty())
}

impl Reader<'_> {
    /// The document's macros work in the proof file too.
    fn expanded<'p>(&mut self, passage: &'p Passage) -> Reading<std::borrow::Cow<'p, Passage>> {
        let text = passage.excerpt.text();
        if self.document.is_none() || !text.contains('\\') {
            return Ok(std::borrow::Cow::Borrowed(passage));
        }
        let excerpt = self.scanner.macros.expand(Input::of_text(Rc::new(passage.excerpt.clone()), 0..text.len()))?;
        Ok(std::borrow::Cow::Owned(Passage { excerpt, ..*passage }))
    }

    /// `document "chapter.tex"`, perhaps with `main "book.tex"`.
    fn open(&mut self, passage: &Passage, folder: &Path, options: &Options) -> Reading<()> {
        let span = passage.excerpt.whole();
        self.document = Some(Err(Fault::new(FaultKind::Inherited, span, "the document was not read")));
        let words: Vec<&str> = passage.rest().split(['"', '“', '”']).map(str::trim).collect();
        let (name, main): (&str, Option<PathBuf>) = match words[..] {
            ["", name, ""] => (name, options.main.clone()),
            ["", name, "main", main, ""] => (name, Some(folder.join(main))),
            _ => return Err(Fault::malformed(span, "write `document \"paper.tex\"`, with the name in quotes")),
        };
        let path = folder.join(name);
        let text = if path.is_file() { source::load(&path) } else { Err(std::io::ErrorKind::NotFound.into()) };
        let text =
            text.map_err(|error| Fault::malformed(span, format!("cannot read `{}`: {error}", path.display())))?;
        let file = self.scanner.sources.add(path.to_string_lossy().into_owned(), text);
        let mut formulas = Vec::new();
        self.writer.script.displays.get_or_insert_default();
        for part in self.scanner.scan(file, main.as_deref()) {
            match part {
                Part::Math(math) => {
                    self.writer.count(&math, Treatment::Skipped);
                    formulas.push(math);
                }
                Part::Comment(Err(fault)) => self.writer.fail(fault),
                Part::Comment(Ok(_)) => {}
            }
        }
        let own = (0..formulas.len()).filter(|at| formulas[*at].span.file == file).collect();
        self.document = Some(Ok(Document { file, formulas, own }));
        Ok(())
    }

    /// `given`, `check` or `skip`, then `[inline] lines …`, `label …` or `all`, then `if …` or a reason.
    fn point(&mut self, passage: &Passage) -> Reading<()> {
        let passage = self.expanded(passage)?;
        let (span, rest) = (passage.excerpt.whole(), passage.rest());
        let (rest, reason) = rest
            .split_once('"')
            .map_or((rest, None), |(rest, reason)| (rest, Some(reason.trim().trim_end_matches('"'))));
        let is_word =
            |at: &usize| rest[..*at].ends_with(char::is_whitespace) && rest[at + 2..].starts_with(char::is_whitespace);
        let condition = rest.match_indices("if").map(|(at, _)| at).find(is_word);
        let conditions =
            condition.map_or(Ok(Vec::new()), |at| conditions(&passage.excerpt, passage.body + at + 2, Dialect::Words));
        let request = match passage.keyword {
            Some(Keyword::Given) => Request::Given(conditions),
            Some(Keyword::Check) => Request::Check(conditions),
            _ => Request::Skip(reason.map(str::to_owned)),
        };
        let place = rest[..condition.unwrap_or(rest.len())].trim();
        let (inline, place) = place.strip_prefix("inline").map_or((false, place), |place| (true, place.trim_start()));
        let (kind, list) = place.split_once(char::is_whitespace).unwrap_or((place, ""));
        let missing = Fault::malformed(span, "no `document` is named before this");
        let document = self.document.as_ref().ok_or(missing)?.as_ref().map_err(Fault::clone)?;
        let mut pointer = Pointer { document, writer: &mut self.writer, request, inline, span };
        list.split(',').map(str::trim).try_for_each(|item| match (kind, line_range(item)) {
            ("all", _) if item.is_empty() => {
                pointer.all();
                Ok(())
            }
            ("line" | "lines", Some(lines)) => pointer.lines(&self.scanner.sources.files[document.file], lines, item),
            ("label" | "labels", _) if !item.is_empty() => pointer.label(item),
            _ => Err(Fault::malformed(span, "point at displays with `lines 84-104`, `label eq:descent` or `all`")),
        })
    }
}

/// One `given`, `check` or `skip`.
struct Pointer<'a> {
    document: &'a Document,
    writer: &'a mut Writer,
    request: Request,
    inline: bool,
    span: Span,
}

impl Pointer<'_> {
    fn wants(&self, math: &Math) -> bool {
        match math.setting {
            Setting::Display => !self.inline,
            _ => self.inline && states_relation(math),
        }
    }

    fn all(&mut self) {
        let is_fresh = |math: &&Math| !self.writer.mentioned.contains(&math.span) && self.wants(math);
        let fresh: Vec<&Math> = self.document.formulas.iter().filter(is_fresh).collect();
        let mentioned = self.writer.mentioned.clone();
        for math in fresh {
            self.writer.formulas(math, &self.request, Origin::Display, |stated| {
                stated.iter().map(|formula| !mentioned.contains(&formula.span)).collect()
            });
        }
    }

    fn lines(&mut self, source: &SourceFile, lines: RangeInclusive<usize>, written: &str) -> Reading<()> {
        let Document { file, formulas, own } = self.document;
        let (start, end) = (source.line(*lines.start()).start, source.line(*lines.end()).end);

        let overlaps = |span: Span| span.file == *file && span.start < end && span.end > start;
        let later = own[own.partition_point(|at| formulas[*at].span.end <= start)..].iter().map(|at| &formulas[*at]);
        let found: Vec<&Math> = later.take_while(|math| overlaps(math.span)).filter(|math| self.wants(math)).collect();
        if found.is_empty() {
            let what = if self.inline { "inline formula with a relation" } else { "display" };
            let fault = Fault::malformed(self.span, format!("`{}` has no {what} on line {written}", source.path));
            return Err(if self.inline { fault } else { fault.help("for an inline formula, write `inline lines`") });
        }
        for math in found {
            self.writer.formulas(math, &self.request, Origin::Display, |stated| {
                let none = !stated.iter().any(|formula| overlaps(formula.span));
                stated.iter().map(|formula| none || overlaps(formula.span)).collect()
            });
        }
        Ok(())
    }

    fn label(&mut self, wanted: &str) -> Reading<()> {
        let place = |math| labels(math).into_iter().find(|(label, _)| label == wanted).map(|(_, place)| (math, place));
        let Some((math, place)) = self.document.formulas.iter().find_map(place) else {
            let all: Vec<_> = self.document.formulas.iter().flat_map(labels).collect();
            let fault = Fault::malformed(self.span, format!("no display has the label `{wanted}`"));
            return Err(match nearest(wanted, all.iter().map(|(label, _)| label.as_str())) {
                Some(near) => fault.help(format!("did you mean `{near}`?")),
                None => fault,
            });
        };
        let is_only = labels(math).len() == 1;
        self.writer.formulas(math, &self.request, Origin::Display, |stated| {
            (0..stated.len()).map(|at| is_only || at == labelled(stated, place)).collect()
        });
        Ok(())
    }
}
