//! Text for a terminal. It always carries colour; the stream that it is written to decides whether to keep that.

use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use unicode_width::UnicodeWidthStr;

use super::findings::{self, Finding, Kind};
use super::{understood, wording};
use crate::check::{Checked, CheckedStep, Ran, Status};
use crate::elaborate::{EntryId, Item, Theory};
use crate::source::{Sources, Span};
use crate::term;

/// The characters of a step's text that the list of steps shows.
const STEP_WIDTH: usize = 60;
/// The bytes in the longest line that a finding quotes.
const LONGEST_QUOTE: usize = 10_000;
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// How much to print.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Detail {
    /// Leaves out the steps that are proved.
    Quiet,
    #[default]
    Normal,
    /// Also explains the steps that only inherit a problem.
    Verbose,
}

struct Row {
    id: EntryId,
    verdict: &'static str,
    remark: String,
    /// Lines to print under it, each in its style.
    extra: Vec<(Style, String)>,
}

pub fn check(checked: &Checked, detail: Detail) -> String {
    let theory = &checked.theory;
    let row = |step: &CheckedStep| Row {
        id: step.id,
        verdict: step.verdict.name(),
        remark: wording::remark(checked, step),
        extra: (wording::hole_values(step).into_iter().map(|value| (BOLD, value)))
            .chain(wording::hole_remarks(step).into_iter().map(|remark| (Style::new(), remark)))
            .collect(),
    };
    let shown = checked
        .steps
        .iter()
        .filter(|step| detail != Detail::Quiet || !step.verdict.is_proved() || !step.holes().is_empty());
    let mut findings = findings::of_check(checked);
    findings.retain(|finding| detail == Detail::Verbose || !finding.is_echo);
    let mut text = page(theory, &shown.map(row).collect::<Vec<_>>(), &findings);
    text.extend(wording::displays(theory).map(|displays| displays + "\n"));
    if let Some(runs) = checked.runs.as_ref().filter(|runs| !runs.steps.is_empty() && detail != Detail::Quiet) {
        text += &format!("{}\n", wording::runs_summary(runs));
    }
    text + &closing_line(theory, checked.status(), &wording::summary(checked))
}

/// `command` is what was run, so that a violation can say how to repeat it.
pub fn run(ran: &Ran, command: &str, detail: Detail) -> String {
    let row = |id: &EntryId| {
        let runs = &ran.runs.steps[id];
        Row { id: *id, verdict: wording::runs_verdict(runs), remark: wording::runs_remark(runs), extra: vec![] }
    };
    let rows: Vec<Row> =
        ran.steps.iter().map(row).filter(|row| detail != Detail::Quiet || row.verdict != "held").collect();
    page(&ran.theory, &rows, &findings::of_run(ran, command))
        + &closing_line(&ran.theory, ran.status(), &wording::ran_summary(ran))
}

fn page(theory: &Theory, rows: &[Row], findings: &[Finding]) -> String {
    let mut text = String::new();
    for rows in rows.chunk_by(|before, after| theory.entries[before.id].span.file == theory.entries[after.id].span.file)
    {
        text += &format!("{}\n", table(theory, rows));
    }
    findings.iter().fold(text, |text, finding| text + &render(&theory.sources, finding) + "\n\n")
}

fn colour(verdict: &str) -> Style {
    match verdict {
        "proved" | "held" => AnsiColor::Green.on_default(),
        "refuted" | "violated" => AnsiColor::BrightRed.on_default().bold(),
        _ => AnsiColor::Yellow.on_default().bold(),
    }
}

fn closing_line(theory: &Theory, status: Status, summary: &str) -> String {
    let style = colour(match status {
        Status::Passed => "proved",
        Status::Undecided => "unknown",
        Status::Failed | Status::BadInput => "refuted",
    });
    format!("{}: {style}{summary}{style:#}\n", printable(wording::path(theory, Span::default())))
}

fn table(theory: &Theory, rows: &[Row]) -> String {
    let place = |row: &Row| {
        let position = theory.sources.position(theory.entries[row.id].span);
        format!("{}:{}", position.line, position.column)
    };
    let cells: Vec<[String; 3]> =
        rows.iter().map(|row| [place(row), row.verdict.into(), step_text(theory, row.id)]).collect();
    let [places, verdicts, steps] = [0, 1, 2].map(|at| cells.iter().map(|cells| cells[at].width()).max().unwrap_or(0));
    let mut text = format!("{BOLD}{}{BOLD:#}\n", printable(wording::path(theory, theory.entries[rows[0].id].span)));
    for (row, [place, verdict, step]) in rows.iter().zip(&cells) {
        let style = colour(verdict);
        let _ = write!(text, "  {FAINT}{place:places$}{FAINT:#}  {style}{verdict:verdicts$}{style:#}  {step}");
        if !row.remark.is_empty() {
            let _ = write!(text, "{:gap$}  {FAINT}{}{FAINT:#}", "", printable(&row.remark), gap = steps - step.width());
        }
        text.push('\n');
        for (style, line) in row.extra.iter().flat_map(|(style, lines)| lines.lines().map(move |line| (style, line))) {
            let _ = writeln!(text, "{:indent$}{style}{line}{style:#}", "", indent = places + verdicts + 8);
        }
    }
    text
}

/// A step on one short line. A link that continues a chain starts at its relation.
fn step_text(theory: &Theory, id: EntryId) -> String {
    let entry = &theory.entries[id];
    let text = match &entry.item {
        Item::Step(step) => {
            let name = entry.name.iter().filter(|_| step.claim == id).map(|name| format!("{name}: "));
            let indent = step.continues_chain.then(|| "  ".to_owned());
            name.chain(indent).chain([understood::link(step, term::Style::Ascii)]).collect()
        }
        _ => theory.sources.text(entry.statement).split_whitespace().collect::<Vec<_>>().join(" "),
    };
    let cut = text.char_indices().nth(STEP_WIDTH).and(text.char_indices().nth(STEP_WIDTH - 1));
    printable(&cut.map_or(text.clone(), |(end, _)| format!("{}…", text[..end].trim_end())))
}

/// Control characters in a user's text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|next: char| next.is_control() && next != '\n', "\u{fffd}")
}

/// One finding with the lines that it points at.
pub fn render(sources: &Sources, finding: &Finding) -> String {
    let level = match finding.kind {
        Kind::Error | Kind::Refuted | Kind::Violated => Level::ERROR,
        Kind::Warning | Kind::Unknown => Level::WARNING,
        Kind::Note => Level::NOTE,
    };
    let notes = finding.notes.iter().map(|(word, text)| Level::NOTE.with_name(*word).message(printable(text)));
    let group = Group::with_title(level.with_name(finding.kind.name()).primary_title(&finding.title));
    // The empty span at the very start stands for the file as a whole.
    if finding.span == Span::default() {
        return Renderer::styled()
            .render(&[group.element(Origin::path(printable(&sources.files[0].path))).elements(notes)]);
    }
    let primary = (finding.span, AnnotationKind::Primary, finding.label.as_deref());
    let related = finding.related.iter().map(|(span, label)| (*span, AnnotationKind::Context, Some(label.as_str())));
    let mut marks: Vec<Mark> = [primary].into_iter().chain(related).collect();
    let is_quotable = |span: Span| {
        let file = &sources.files[span.file];
        [span.start, span.end].iter().all(|offset| file.line(file.line_of(*offset)).len() <= LONGEST_QUOTE)
    };
    if !is_quotable(finding.span) {
        let place = sources.position(finding.span);
        let origin =
            Origin::path(printable(&sources.files[finding.span.file].path)).line(place.line).char_column(place.column);
        return Renderer::styled().render(&[group.element(origin).elements(notes)]);
    }
    marks.retain(|(span, ..)| is_quotable(*span));
    marks.sort_by_key(|(span, ..)| (span.file != finding.span.file, span.file));
    let snippets = marks.chunk_by(|before, after| before.0.file == after.0.file).map(|marks| snippet(sources, marks));
    Renderer::styled().render(&[group.elements(snippets).elements(notes)])
}

type Mark<'a> = (Span, AnnotationKind, Option<&'a str>);

/// Only the lines between the marks are handed over, so that a finding costs the same in a file of any length.
fn snippet<'a>(sources: &'a Sources, marks: &[Mark]) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let file = &sources.files[marks[0].0.file];
    let within = |offset: usize| file.text.floor_char_boundary(offset);
    let first = marks.iter().map(|(span, ..)| within(span.start)).min().unwrap_or(0);
    let last = marks.iter().map(|(span, ..)| within(span.end.max(span.start))).max().unwrap_or(0);
    let (start, end) = (file.line(file.position(first).line).start, file.line(file.position(last).line).end);
    // A carriage return on its own also ends a line; the renderer knows only line feeds.
    let text = &file.text[start..end];
    let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
    let annotation = |(span, kind, label): &Mark| {
        kind.span(within(span.start) - start..within(span.end.max(span.start)) - start).label(label.map(printable))
    };
    Snippet::source(text)
        .path(printable(&file.path))
        .line_start(file.position(start).line)
        .annotations(marks.iter().map(annotation))
}
