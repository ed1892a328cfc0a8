//! Finds the formulas and `verify` comments of Markdown and of plain text.
//!
//! A Markdown parser would lose the displays that hold a line such as `=` or `+ x`, so this looks only
//! for delimiters, code and comments.

use std::ops::Range;
use std::rc::Rc;

use super::tex::Input;
use super::{Format, Math, Part, Scanner, Setting, is_display, statement_start};
use crate::source::{Excerpt, limits};
use crate::syntax::Fault;

/// How MyST, Liquid and MathJax's own HTML mark a display.
const TAGS: [(&str, &str); 3] =
    [(":::{math}", ":::"), ("% math %}", "{% endmath %}"), ("<script type=\"math/tex; mode=display\">", "</script>")];

enum Found {
    Comment(Range<usize>),
    Formula { whole: Range<usize>, inside: Range<usize>, setting: Setting },
    Unclosed(Range<usize>),
}

/// Whether the character can stand before a line's text, as a mark of a quote or a list.
fn is_margin(character: char) -> bool {
    character.is_whitespace() || character.is_ascii_digit() || ">-*+.):\u{FEFF}".contains(character)
}

fn line_before(text: &str, at: usize) -> &str {
    let recent = &text[text.ceil_char_boundary(at.saturating_sub(200))..at];
    recent.rsplit(['\n', '\r']).next().unwrap_or(recent)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length)
}

/// The text from `at` that a formula could cover.
fn window(text: &str, at: usize, length: usize) -> &str {
    &text[at..text.floor_char_boundary(at + length)]
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|character| character.is_whitespace() || character == '>')
}

/// The body of a MyST directive, after its lines such as `:label: descent`.
fn without_options(text: &str, Range { mut start, end }: Range<usize>) -> Range<usize> {
    while text[start..end].trim_start().starts_with(':') {
        start = line_end(text, end - text[start..end].trim_start().len()).min(end);
    }
    start..end
}

struct Finder<'a> {
    text: &'a str,
    has_code: bool,
    /// How many MyST directives are open.
    directives: usize,
    unclosed: usize,
    found: Vec<Found>,
}

impl Finder<'_> {
    fn run(&mut self) {
        let mut at = 0;
        while let Some(skipped) =
            self.text[at..].find(['$', '\\', '`', '~', '<', '%', ':']).filter(|_| self.found.len() <= limits::FORMULAS)
        {
            at += skipped;
            let rest = &self.text[at..];
            at = match rest.as_bytes() {
                [b'<', b'!', b'-', b'-', ..] => self.comment(at),
                [b'`' | b'~', ..] if self.has_code => self.code(at),
                _ if let Some((open, close)) = TAGS.iter().find(|(open, _)| rest.starts_with(open)) => {
                    self.tagged(at, open, close)
                }
                [b'$', b'$', ..] => self.display(at, "$$", "$$"),
                [b'$', ..] => self.inline(at, "$", "$"),
                [b'\\', b'\\', b'[', ..] if self.has_code && line_before(self.text, at).chars().all(is_margin) => {
                    self.display(at, "\\\\[", "\\\\]")
                }
                [b'\\', b'\\', b'(', ..] if self.has_code => self.inline(at, "\\\\(", "\\\\)"),
                [b'\\', b'[', ..] => self.display(at, "\\[", "\\]"),
                [b'\\', b'(', ..] => self.inline(at, "\\(", "\\)"),
                [b'\\', b'$' | b'\\' | b'`', ..] => at + 2,
                [b'\\', ..] => self.command(at),
                [b'%', ..] if !self.has_code && statement_start(window(self.text, at, 40)).is_some() => {
                    let end = line_end(self.text, at);
                    self.found.push(Found::Comment(at..end));
                    end
                }
                _ => at + 1,
            };
        }
    }

    fn comment(&mut self, at: usize) -> usize {
        let start = at + "<!--".len();
        let Some(length) = self.text[start..].find("-->") else {
            self.found.push(Found::Unclosed(at..start));
            return self.text.len();
        };
        // Some write `<!--- … --->`.
        let inside = self.text[start..start + length].trim_start_matches('-');
        let end = start + length;
        let kept = if inside.len() < length { inside.trim_end_matches('-') } else { inside };
        self.found.push(Found::Comment(end - inside.len()..end - inside.len() + kept.len()));
        end
    }

    /// A fenced block, which may be mathematics, or a code span.
    fn code(&mut self, at: usize) -> usize {
        let mark = self.text.as_bytes()[at];
        let after = at + self.text[at..].bytes().take_while(|byte| *byte == mark).count();
        let fence = &self.text[at..after];
        if fence.len() < 3
            || !line_before(self.text, at).chars().all(is_margin)
            || self.text[after..line_end(self.text, after)].contains('`')
        {
            let line = window(self.text, after, 2000).lines().next().unwrap_or_default();
            return line.find(fence).filter(|_| mark == b'`').map_or(after, |length| after + length + fence.len());
        }
        let start = line_end(self.text, after);
        let language = self.text[after..start].trim();
        let is_math = matches!(language.split_whitespace().next(), Some("math" | "{math}" | "katex" | "{=latex}"));
        // A MyST directive such as `{prf:theorem}` holds ordinary Markdown.
        let is_directive = [
            "{prf:",
            "{admonition",
            "{note",
            "{tip",
            "{important",
            "{proof",
            "{theorem",
            "{dropdown",
            "{exercise",
            "{solution",
        ];
        if is_directive.iter().any(|name| language.starts_with(name)) {
            self.directives += 1;
            return start;
        }
        if language.is_empty() && self.directives > 0 {
            self.directives -= 1;
            return start;
        }
        let mut closers = self.text[start..].match_indices(fence).map(|(length, _)| start + length);
        let Some(end) = closers.find(|end| line_before(self.text, *end).chars().all(is_margin)) else {
            self.found.push(Found::Unclosed(at..after));
            return self.text.len();
        };
        let close = line_end(self.text, end);
        if is_math {
            let inside = without_options(self.text, start..end);
            self.found.push(Found::Formula { whole: at..close, inside, setting: Setting::Display });
        }
        close
    }

    fn display(&mut self, at: usize, open: &str, close: &str) -> usize {
        let start = at + open.len();
        let ahead = window(self.text, start, limits::STATEMENT_BYTES);
        let inside = ahead.find(close).map(|length| &ahead[..length]);
        // Prose after a blank line shows that the delimiter that was found opens the next display.
        let is_prose = |line: &str| {
            line.contains("<!--")
                || line.trim_start().starts_with('#')
                || !line.contains("\\text") && line.contains('$')
                || !line.contains(['\\', '=', '^', '_', '<', '+', '(', '{', '}'])
                    && line.chars().filter(|letter| letter.is_alphabetic()).count() > 8
        };
        let runs_on = |inside: &&str| inside.lines().skip(1).skip_while(|line| !is_blank(line)).any(is_prose);
        let Some(inside) = inside.filter(|inside| !runs_on(inside)) else {
            self.found.push(Found::Unclosed(at..start));
            self.unclosed += 1;
            return if self.unclosed > limits::ERRORS { self.text.len() } else { start };
        };
        let end = start + inside.len() + close.len();
        let has_words = |text: &str| {
            !text.trim_start().starts_with(['{', '(', '<'])
                && text.chars().any(|letter| letter.is_alphabetic() || letter == '|')
        };
        let after = window(self.text, end, 200).lines().next().unwrap_or_default();
        let in_sentence = !inside.contains('\n')
            && (has_words(line_before(self.text, at).rsplit("$$").next().unwrap_or_default())
                || has_words(after.split("$$").next().unwrap_or_default()));
        // `\[1\]` is how Markdown writes a citation.
        let is_citation =
            open == "\\[" && self.has_code && in_sentence && !inside.contains(['\\', '=', '<', '>', '^', '_']);
        let setting = if in_sentence && open == "$$" && self.has_code { Setting::InSentence } else { Setting::Display };
        if !is_citation {
            self.found.push(Found::Formula { whole: at..end, inside: start..start + inside.len(), setting });
        }
        end
    }

    fn tagged(&mut self, at: usize, open: &str, close: &str) -> usize {
        let end = self.display(at, open, close);
        if let Some(Found::Formula { inside, .. }) = self.found.last_mut() {
            *inside = without_options(self.text, inside.clone());
        }
        end
    }

    fn inline(&mut self, at: usize, open: &str, close: &str) -> usize {
        let start = at + open.len();
        let ahead = window(self.text, start, 2000);
        let ahead = ahead.find(open).filter(|_| open != close).map_or(ahead, |next| &ahead[..next]);
        let Some(inside) = ahead.find(close).map(|length| &ahead[..length]) else { return start };
        let end = start + inside.len() + close.len();
        // A lone `$` is a price, and must not swallow a display or a comment.
        let takes_display =
            close == "$" && self.text[end..].starts_with('$') && (inside.contains('\n') || inside.ends_with(' '));
        if takes_display
            || inside.contains("<!--")
            || inside.contains("```")
            || inside.contains("\\[")
            || inside.lines().skip(1).any(is_blank)
        {
            return start;
        }
        let ticks = usize::from(inside.len() > 2 && inside.starts_with('`') && inside.ends_with('`'));
        self.found.push(Found::Formula {
            whole: at..end,
            inside: start + ticks..start + inside.len() - ticks,
            setting: Setting::Inline,
        });
        end
    }

    /// A bare environment, or a definition outside any formula.
    fn command(&mut self, at: usize) -> usize {
        let ahead = window(self.text, at, 40);
        let environment = ahead.strip_prefix("\\begin{").and_then(|rest| rest.split_once('}')).map(|(name, _)| name);
        if let Some(name) = environment.filter(|name| is_display(name) || matches!(*name, "aligned" | "split")) {
            let end = self.display(at, &format!("\\begin{{{name}}}"), &format!("\\end{{{name}}}"));
            if let Some(Found::Formula { whole, inside, .. }) = self.found.last_mut() {
                *inside = whole.clone();
            }
            return end;
        }
        if ["\\newcommand", "\\renewcommand", "\\def\\", "\\DeclareMathOperator"]
            .iter()
            .any(|word| ahead.starts_with(word))
        {
            let line = at..line_end(self.text, at);
            self.found.push(Found::Formula { whole: line.clone(), inside: line.clone(), setting: Setting::Inline });
            return line.end;
        }
        at + 1
    }
}

/// A formula without the `>` that a block quote puts before each of its lines.
fn unquoted(page: &Rc<Excerpt>, inside: Range<usize>, depth: usize) -> Input {
    if depth == 0 {
        return Input::of_text(page.clone(), inside);
    }
    let (mut excerpt, mut at) = (Excerpt::default(), inside.start);
    for (number, line) in page.text()[inside].split_inclusive('\n').enumerate() {
        let quotes = if number == 0 { 0 } else { depth };
        let own = (0..quotes)
            .fold(line, |rest, _| rest.trim_start_matches([' ', '\t', '\u{A0}']).strip_prefix('>').unwrap_or(rest));
        at += line.len();
        excerpt.append(page, at - own.len()..at);
    }
    let length = excerpt.text().len();
    Input::of_text(Rc::new(excerpt), 0..length)
}

impl Scanner<'_> {
    pub(super) fn markdown(&mut self, page: Excerpt, format: Format) {
        let page = Rc::new(page);
        let text = page.text();
        let mut finder =
            Finder { text, has_code: format != Format::PlainText, directives: 0, unclosed: 0, found: Vec::new() };
        finder.run();
        let has_inline =
            finder.found.iter().any(|found| matches!(found, Found::Formula { setting: Setting::Inline, .. }));
        if text.contains("\\require{physics}") {
            self.macros.use_package("physics");
        }
        if finder.found.len() > limits::FORMULAS {
            self.math_bytes += limits::MATH_BYTES + 1;
        }
        for found in finder.found {
            if self.is_full() {
                return;
            }
            match found {
                Found::Comment(range) => {
                    if let Some(start) = statement_start(&text[range.clone()]) {
                        let statement = self.expand(Input::of_text(page.clone(), range.start + start..range.end));
                        self.parts.push(Part::Comment(statement));
                    }
                }
                Found::Formula { whole, inside, setting } => {
                    let margin = line_before(text, whole.start).chars().take_while(|first| is_margin(*first));
                    let input = unquoted(&page, inside, margin.filter(|mark| *mark == '>').count());
                    let setting = if setting == Setting::InSentence && has_inline { Setting::Display } else { setting };
                    self.math(input, page.span(whole), setting);
                }
                Found::Unclosed(range) => {
                    let span = page.span(range.clone());
                    let fault = Fault::malformed(
                        span,
                        format!("this `{}` is never closed", window(text, range.start, range.len().min(40))),
                    );
                    self.parts.push(match text[range].starts_with(['$', '\\']) {
                        true => Part::Math(Math { span, text: Err(fault), setting: Setting::Display }),
                        false => Part::Comment(Err(fault)),
                    });
                }
            }
        }
    }
}
