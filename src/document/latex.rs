//! Finds the formulas and `verify` comments of a LaTeX file and of the files that it reads.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tex::{Group, Input, Tex, Unit, nesting};
use super::{Math, Part, Scanner, Setting, is_display, statement_start};
use crate::source::{self, Diagnostic, Excerpt, Severity, Span, limits};
use crate::syntax::{Fault, Reading, too_long};

/// Environments whose contents are not LaTeX, or are not printed.
const VERBATIM: [&str; 6] = ["verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents"];

/// What closes a formula.
#[derive(PartialEq)]
enum Closer<'a> {
    Dollar,
    Dollars,
    Command(&'a str),
    Environment(&'a str),
}

/// Whether to go on after a file.
#[derive(PartialEq)]
enum Flow {
    Continue,
    Stop,
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The main file that `% !TEX root = …` or the class `subfiles` names.
fn named_root(text: &str) -> Option<&str> {
    text.lines().take(20).find_map(|line| {
        let magic = line.split_once('=').filter(|(key, _)| key.to_lowercase().replace(' ', "").ends_with("%!texroot"));
        let class = || line.trim().strip_prefix("\\documentclass[")?.strip_suffix("]{subfiles}");
        magic.map(|(_, path)| path.trim()).or_else(class)
    })
}

impl Scanner<'_> {
    /// Takes the macros that the main file defines before it reads `file`.
    pub(super) fn read_main(&mut self, file: usize, main: Option<&Path>) {
        let path = PathBuf::from(&self.sources.files[file].path);
        self.folder = path.parent().map(Path::to_owned).unwrap_or_default();
        let named = named_root(&self.sources.files[file].text).map(|root| self.folder.join(root));
        let named = named.and_then(|root| [root.with_extension("tex"), root].into_iter().find(|root| root.is_file()));
        self.reading = vec![identity(&path)];
        let Some(main) = main.map(Path::to_owned).or(named).filter(|main| identity(main) != self.reading[0]) else {
            return;
        };
        self.folder = main.parent().map(Path::to_owned).unwrap_or_default();
        let reported = self.diagnostics.len();
        let read = self.include(&main, Span { file, start: 0, end: 0 }, true);
        self.diagnostics.truncate(reported);
        self.parts.clear();
        self.diagnostics.extend(read.err().map(|fault| *fault.diagnostic));
    }

    pub(super) fn latex(&mut self, file: usize) {
        self.prose(file, false);
    }

    /// With `for_macros`, reading stops where the main file reads the document itself.
    fn include(&mut self, path: &Path, span: Span, for_macros: bool) -> Reading<Flow> {
        let (identity, shown) = (identity(path), path.display());
        if for_macros && self.reading[0] == identity {
            return Ok(Flow::Stop);
        }
        if self.reading.contains(&identity) {
            return Err(Fault::malformed(span, format!("`{shown}` includes itself")));
        }
        let bytes: usize = self.sources.files.iter().map(|file| file.text.len()).sum();
        if self.sources.files.len() > limits::INCLUDED_FILES
            || self.reading.len() > limits::NESTING
            || bytes > limits::FILE_BYTES
        {
            let (files, size) = (limits::INCLUDED_FILES, limits::FILE_BYTES >> 20);
            let message =
                format!("the document is past its limit of {files} files, {} deep, or {size} MiB", limits::NESTING);
            self.diagnostics.push(Diagnostic::error(span, message));
            return Ok(Flow::Stop);
        }
        let text =
            source::load(path).map_err(|error| Fault::malformed(span, format!("cannot read `{shown}`: {error}")))?;
        let file = self.sources.add(shown.to_string(), text);
        self.reading.push(identity);
        let flow = self.prose(file, for_macros);
        self.reading.pop();
        Ok(flow)
    }

    fn find(&self, name: &str, extension: &str, beside: usize) -> Option<PathBuf> {
        let name = name.trim().trim_matches('"');
        let own = Path::new(&self.sources.files[beside].path).parent().unwrap_or(Path::new(""));
        let places =
            [self.folder.as_path(), own].map(|folder| [folder.join(format!("{name}.{extension}")), folder.join(name)]);
        places.into_iter().flatten().find(|path| path.is_file())
    }

    fn prose(&mut self, file: usize, for_macros: bool) -> Flow {
        let length = self.sources.files[file].text.len();
        let mut input = Input::of_text(Rc::new(self.whole(file)), 0..length);
        let (mut reached, mut spent, mut awaits_argument) = (0, 0, false);
        while let Some(token) = input.next().filter(|_| !self.is_full()) {
            // What a macro produces stands where the macro does, so this is new text.
            if token.span.start >= reached {
                (reached, spent) = (token.span.end, 0);
            }
            if token.is_blank() && !matches!(token.unit, Unit::Comment(_)) {
                continue;
            }
            let is_argument = awaits_argument;
            awaits_argument = match &token.unit {
                Unit::Comment(_) | Unit::Char('[' | '<' | '*') => is_argument,
                Unit::Command(name) => {
                    !matches!(&**name, "begin" | "end" | "[" | "]")
                        && !name.ends_with("command")
                        && !name.ends_with("def")
                }
                _ => token.is('}'),
            };
            let outcome = match &token.unit {
                Unit::Char('{') => {
                    self.macros.open(if is_argument { Group::Argument } else { Group::Braces });
                    continue;
                }
                Unit::Char('}') => {
                    self.macros.close(&Group::Braces);
                    continue;
                }
                Unit::Comment(_) => {
                    self.comment(&token);
                    continue;
                }
                Unit::Char('$') => match input.next_if(|next| next.is('$')) {
                    Some(_) => self.formula(&mut input, token.span, Closer::Dollars),
                    None => self.formula(&mut input, token.span, Closer::Dollar),
                },
                Unit::Command(name) | Unit::Primitive(name) => match &**name {
                    "endinput" => break,
                    "end" => match input.word() {
                        word if word == "document" => break,
                        word => {
                            self.macros.close(&Group::Named(word));
                            continue;
                        }
                    },
                    name => self.command(name, token.span, &mut input, &mut spent, for_macros),
                },
                _ => {
                    input.skip_words();
                    continue;
                }
            };
            if input.ran_out {
                let fault =
                    Fault::malformed(token.span, "what starts here never ends, so the rest of the file is not read");
                self.parts.push(Part::Comment(Err(fault)));
                break;
            }
            match outcome {
                Ok(Flow::Stop) => return Flow::Stop,
                Ok(Flow::Continue) => {}
                Err(fault) => {
                    input.drop_expansions();
                    spent = 0;
                    self.parts.push(Part::Comment(Err(fault)));
                }
            }
        }
        Flow::Continue
    }

    fn comment(&mut self, token: &Tex) {
        let Unit::Comment(text) = &token.unit else { return };
        let Some(start) = statement_start(text) else { return };
        if let Some(next) = self.continuation(token.span) {
            let fault = Fault::malformed(next, "this comment seems to continue the statement above it");
            return self.parts.push(Part::Comment(Err(fault.help("keep a statement on one line"))));
        }
        let mut excerpt = Excerpt::default();
        excerpt.copy(&text[start..], Span { start: (token.span.start + 1 + start).min(token.span.end), ..token.span });
        let input = Input::of_text(Rc::new(excerpt), 0..text.len() - start);
        let statement = self.expand(input);
        self.parts.push(Part::Comment(statement));
    }

    /// The comment on the next line, if it starts with a sign and a term, as the rest of a wrapped formula does.
    fn continuation(&self, comment: Span) -> Option<Span> {
        let file = &self.sources.files[comment.file];
        let line = file.line(file.line_of(comment.start) + 1);
        let text = file.text[line.clone()].trim().strip_prefix('%')?.trim_start();
        let term =
            ["+", "- ", "= ", "\\le ", "\\leq ", "\\ge ", "\\geq "].iter().find_map(|sign| text.strip_prefix(sign))?;
        let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
        let is_term = term.contains(char::is_alphanumeric) && !term.split_whitespace().any(is_word);
        is_term.then_some(Span { start: line.start, end: line.start + file.text[line].trim_end().len(), ..comment })
    }

    fn command(
        &mut self,
        name: &str,
        span: Span,
        input: &mut Input,
        spent: &mut usize,
        for_macros: bool,
    ) -> Reading<Flow> {
        match name {
            "[" => return self.formula(input, span, Closer::Command("]")),
            "(" => return self.formula(input, span, Closer::Command(")")),
            "begin" => return self.environment(span, input, spent),
            "verb" | "lstinline" => {
                input.next_if(|next| next.is('*'));
                if let Some(Tex { unit: Unit::Char(delimiter), .. }) = input.next() {
                    input.skip_past(&if delimiter == '{' { '}' } else { delimiter }.to_string());
                }
            }
            "url" | "href" => input.skip_past("}"),
            "iffalse" => skip_branch(input),
            // In a macro's body, as in a loop that defines a macro for each letter.
            "ifx" if *spent > 0 => _ = self.macros.step(name, span, input, spent)?,
            "begingroup" | "bgroup" => self.macros.open(Group::Named("\\begingroup".into())),
            "endgroup" | "egroup" => self.macros.close(&Group::Named("\\begingroup".into())),
            "input" | "include" | "subfile" | "import" | "subimport" => {
                let folder = if name.ends_with("import") { input.word() } else { String::new() };
                let name = Path::new(&folder).join(self.file_name(input)?).to_string_lossy().into_owned();
                if let Some(path) = self.find(&name, "tex", span.file) {
                    return self.include(&path, span, for_macros);
                }
                let message = format!("cannot find `{name}`, so its macros and formulas are not read");
                if self.parts.iter().any(|part| matches!(part, Part::Comment(_))) {
                    return Err(Fault::malformed(span, message));
                }
                self.diagnostics.push(Diagnostic::new(Severity::Warning, span, message));
            }
            "usepackage" | "RequirePackage" | "documentclass" | "LoadClass" => {
                input.optional('[', ']');
                for package in input.word().split(',').map(str::trim) {
                    self.macros.use_package(package);
                    let found = self.find(package, if name.ends_with("ackage") { "sty" } else { "cls" }, span.file);
                    let is_new = |path: &PathBuf| self.sources.files.iter().all(|file| Path::new(&file.path) != path);
                    if let Some(path) = found.filter(is_new) {
                        // A package's displays and slips are not the author's.
                        let (parts, reported) = (self.parts.len(), self.diagnostics.len());
                        self.include(&path, span, for_macros)?;
                        self.parts.truncate(parts);
                        self.diagnostics.truncate(reported);
                    }
                }
            }
            _ if self.macros.define(name, span, input) => {}
            _ if self.macros.shapes_document(name) => _ = self.macros.step(name, span, input, spent)?,
            _ => {}
        }
        Ok(Flow::Continue)
    }

    /// `\input{name}` or `\input name`.
    fn file_name(&mut self, input: &mut Input) -> Reading<String> {
        let tokens = match input.optional('{', '}') {
            Some((tokens, _)) => tokens,
            None => input
                .by_ref()
                .skip_while(Tex::is_blank)
                .take_while(|next| matches!(next.unit, Unit::Char(_)) && !next.is_blank())
                .collect(),
        };
        Ok(self.macros.expand(Input::of(tokens))?.text().replace("{}", ""))
    }

    fn environment(&mut self, span: Span, input: &mut Input, spent: &mut usize) -> Reading<Flow> {
        let name = input.word();
        let own = format!("begin {name}");
        if VERBATIM.contains(&name.trim_end_matches('*')) {
            input.skip_past(&format!("\\end{{{name}}}"));
        } else if is_display(&name) {
            if name == "empheq" {
                input.optional('[', ']');
            }
            if name.contains("alignat") || name.starts_with("IEEE") || name == "empheq" {
                input.argument();
            }
            return self.formula(input, span, Closer::Environment(&name));
        } else if self.macros.shapes_document(&own) {
            self.macros.step(&own, span, input, spent)?;
        } else {
            self.macros.open(Group::Named(name));
        }
        Ok(Flow::Continue)
    }

    /// Reads a formula up to what closes it. Like TeX, it gives up at a blank line.
    fn formula(&mut self, input: &mut Input, open: Span, closer: Closer) -> Reading<Flow> {
        let setting =
            if matches!(closer, Closer::Dollar | Closer::Command(")")) { Setting::Inline } else { Setting::Display };
        let (mut tokens, mut depth, mut spent) = (Vec::new(), 0usize, 0);
        let close = loop {
            // Past this length the formula is refused, and only its end is still wanted.
            tokens.truncate(limits::STATEMENT_BYTES + 1);
            let Some(token) = input.next().filter(|next| next.unit != Unit::Paragraph) else { break None };
            match (&token.unit, &closer) {
                (Unit::Char('$'), Closer::Dollar) if depth == 0 => break Some(token.span),
                (Unit::Char('$'), Closer::Dollars) if let Some(second) = input.next_if(|next| next.is('$')) => {
                    break Some(second.span);
                }
                (Unit::Command(name) | Unit::Primitive(name), Closer::Command(close)) if **name == **close => {
                    break Some(token.span);
                }
                // A stray `$` must not swallow a display.
                (Unit::Command(name), _) if setting == Setting::Inline && opens_display(name, input) => {
                    input.push(vec![token]);
                    break None;
                }
                (Unit::Command(name), _) if &**name == "end" => {
                    let Some((name, end)) = input.argument() else { break None };
                    let own = format!("end {}", Tex::text(&name));
                    if closer == Closer::Environment(&own["end ".len()..]) {
                        break Some(end);
                    }
                    if !(self.macros.shapes_document(&own) && self.macros.step(&own, end, input, &mut spent)?) {
                        let brace = |brace| [Tex { unit: Unit::Char(brace), span: end }];
                        tokens.extend([token].into_iter().chain(brace('{')).chain(name).chain(brace('}')));
                    }
                }
                (Unit::Command(name), _) if self.macros.shapes_document(name) => {
                    _ = self.macros.step(name, token.span, input, &mut spent)?
                }
                (Unit::Comment(_), _) => self.comment(&token),
                _ => {
                    depth = (depth + usize::from(token.is('{'))).saturating_sub(usize::from(token.is('}')));
                    tokens.push(token);
                }
            }
        };
        match close {
            Some(_) if tokens.len() > limits::STATEMENT_BYTES => {
                self.parts.push(Part::Math(Math { span: open, text: Err(too_long(open)), setting }));
            }
            Some(close) => {
                let group = Group::Named("$".into());
                self.macros.open(group.clone());
                self.math(Input::of(tokens), open.to(close), setting);
                self.macros.close(&group);
            }
            None => {
                let fault = Fault::malformed(open, "this formula is not closed before the end of its paragraph");
                if setting == Setting::Inline {
                    self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..*fault.diagnostic });
                } else {
                    self.parts.push(Part::Math(Math { span: open, text: Err(fault), setting }));
                }
            }
        }
        Ok(Flow::Continue)
    }
}

/// Whether this command, with what follows it, starts a display.
fn opens_display(command: &str, input: &mut Input) -> bool {
    if command != "begin" {
        return command == "[";
    }
    let ahead: Vec<Tex> = input.by_ref().take(20).collect();
    let found = Tex::text(&ahead).trim_start_matches('{').split('}').next().is_some_and(is_display);
    input.push(ahead);
    found
}

/// Skips to the `\else` or `\fi` of an `\iffalse`.
fn skip_branch(input: &mut Input) {
    let mut depth = 0;
    for token in input.by_ref() {
        match token.command().unwrap_or_default() {
            "else" | "fi" if depth == 0 => return,
            name => depth += nesting(name),
        }
    }
    input.ran_out = true;
}
