//! Edits of the source that may spell a change of a formula. Reading them back decides which one does.

use super::Edit;
use super::change::{Change, Kind, differences};
use super::names::Names;
use super::rewrites::averaged;
use crate::check::scope::step_at;
use crate::elaborate::{self, EntryId, Options, Theory};
use crate::source::{Sources, Span};
use crate::term::{Op, Relation, Style, Term};

/// The edits within a side that are tried before the side is written anew.
const MOST_SMALL_EDITS: usize = 16;

/// The text of a file after those of the edits that are in it; `None` if two of them overlap.
pub fn edited(sources: &Sources, file: usize, edits: &[Edit]) -> Option<String> {
    let mut edits: Vec<&Edit> = edits.iter().filter(|(span, _)| span.file == file).collect();
    edits.sort_by_key(|(span, _)| *span);
    let (old, mut new, mut done) = (&sources.files[file].text, String::new(), 0);
    for (span, text) in edits {
        new.extend([old.get(done..span.start)?, text]);
        done = span.end;
    }
    Some(new + old.get(done..)?)
}

/// The theory as it would be read after the edits. No file is written.
pub fn read_edited(theory: &Theory, edits: &[Edit], options: &Options) -> Option<Theory> {
    let files = theory.sources.files.iter().enumerate();
    let texts = files.map(|(at, file)| Some((file.path.clone(), edited(&theory.sources, at, edits)?)));
    Some(elaborate::read_unsaved(texts.collect::<Option<_>>()?, options))
}

/// Ways to write the changed fact, the least intrusive first.
pub(super) fn of_fact(theory: &Theory, id: EntryId, change: &Change) -> Vec<Vec<Edit>> {
    let (entry, Some(step)) = (&theory.entries[id], step_at(theory, id)) else { return Vec::new() };
    let (old, new) = (step.formula.fact, change.fact);
    let is_document = theory.displays.is_some() && (entry.span.file != 0 || super::placing::format(theory).is_some());
    let style =
        if is_document || theory.sources.text(entry.statement).contains('\\') { Style::Latex } else { Style::Ascii };
    let places = differences(old, new);
    match (&change.expectation, new.op(), step.sides) {
        (Some(given), ..) => vec![expectation(theory, id, given, style)],
        (_, Op::Relation(relation), _) if old.op() != new.op() => {
            vec![vec![new_relation(&theory.sources, entry.span, *relation, style)]]
        }
        (.., sides) => {
            let at = usize::from(old.args()[0] == new.args()[0]);
            let side = sides.map(|(left, right)| with_sizing(&theory.sources, [left, right][at]));
            let within = side.unwrap_or(entry.statement);
            let mut edits =
                if change.kinds.contains(&Kind::Sign) { signs(&theory.sources, within) } else { Vec::new() };
            for (old, new) in places.iter().rev().filter(|(old, new)| old.is_closed() && new.is_closed()) {
                edits.extend(replacements(&theory.sources, within, *old, *new, style));
            }
            edits.truncate(MOST_SMALL_EDITS);
            if change.kinds.contains(&Kind::Shift) {
                edits.extend(shifts(&theory.sources, within).into_iter().take(MOST_SMALL_EDITS));
            }
            edits.extend(side.map(|side| (side, new.args()[at].show(style))));
            edits.into_iter().map(|edit| vec![edit]).collect()
        }
    }
}

/// The relation as this file writes it, with the text after it kept apart and in its column.
fn new_relation(sources: &Sources, old: Span, relation: Relation, style: Style) -> Edit {
    let (file, plain) = (&sources.files[old.file].text, relation.show(style));
    let mut new = match (sources.text(old).is_ascii(), relation) {
        (false, Relation::LessEqual) => "≤".into(),
        (false, Relation::GreaterEqual) => "≥".into(),
        _ if style == Style::Latex && file.contains(r"\leq") => format!("{plain}q"),
        _ => plain.to_owned(),
    };
    let after = &file[old.end..];
    new.extend((style == Style::Latex && after.starts_with(char::is_alphabetic)).then_some(' '));
    let takes_a_space = new.chars().count() > sources.text(old).chars().count() && after.starts_with("  ");
    (Span { end: old.end + usize::from(takes_a_space), ..old }, new)
}

/// A side together with the `\left` or `\big` before it, which the reader passes over but LaTeX needs in place.
fn with_sizing(sources: &Sources, side: Span) -> Span {
    let before = sources.files[side.file].text[..side.start].trim_end();
    let is_sizing = |name: &str| {
        ["left", "mleft", "big", "bigg"].contains(&name.strip_suffix('l').unwrap_or(name).to_lowercase().as_str())
    };
    let command = before.rfind('\\').filter(|at| is_sizing(&before[at + 1..]));
    Span { start: command.unwrap_or(side.start), ..side }
}

/// Each braced script with one added or taken away, for an index that is written in a way of the author's own.
fn shifts(sources: &Sources, within: Span) -> Vec<Edit> {
    let (mut edits, mut open, text) = (Vec::new(), Vec::new(), sources.text(within));
    for (at, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            open.push(text[..at].ends_with(['_', '^']));
        } else if open.pop() == Some(true) {
            let end = Span { start: within.start + at, end: within.start + at, ..within };
            edits.extend(["-1", "+1"].map(|by| match text[..at].strip_suffix(by) {
                Some(rest) => (Span { start: within.start + rest.len(), ..end }, String::new()),
                None => (end, by.to_owned()),
            }));
        }
    }
    edits
}

fn signs(sources: &Sources, within: Span) -> Vec<Edit> {
    let flip = |(at, sign): (usize, &str)| {
        let span = Span { start: within.start + at, end: within.start + at + sign.len(), ..within };
        (span, if sign != "+" { "+" } else { "-" }.to_owned())
    };
    let flips = sources.text(within).match_indices(['+', '-', '−']).map(flip);
    let mut edits: Vec<Edit> = flips.collect();
    edits
        .iter_mut()
        .filter(|(span, sign)| span.start == within.start && sign == "+")
        .for_each(|(_, sign)| sign.clear());
    edits
}

/// Each place where `old` is written as the printer would, but for spaces, with `new` in its place.
fn replacements(sources: &Sources, within: Span, old: Term, new: Term, style: Style) -> Vec<Edit> {
    let letters: Vec<(usize, char)> =
        sources.text(within).char_indices().filter(|(_, next)| !next.is_whitespace()).collect();
    let sought: Vec<char> = old.show(style).chars().filter(|next| !next.is_whitespace()).collect();
    let (mut edits, new) = (Vec::new(), new.show(style));
    for found in letters.windows(sought.len().max(1)).filter(|found| found.iter().map(|(_, next)| next).eq(&sought)) {
        let ((start, _), (last, letter)) = (found[0], found[found.len() - 1]);
        let span = Span { start: within.start + start, end: within.start + last + letter.len_utf8(), ..within };
        edits.extend(fitted(sources, span, &new, style));
    }
    edits
}

/// The ways to put `new` in a place, with the braces and brackets that it needs there, the neatest first.
fn fitted(sources: &Sources, place: Span, new: &str, style: Style) -> Vec<Edit> {
    let text = &sources.files[place.file].text;
    let (before, after) = (&text[..place.start], &text[place.end..]);
    let is_inside =
        |openings: &[&str], closing| openings.iter().any(|it| before.ends_with(it)) && after.starts_with(closing);
    let wider = || Span { start: place.start - 1, end: place.end + 1, ..place };
    let script = new.replace(" + ", "+").replace(" - ", "-");
    if before.ends_with(['_', '^']) {
        vec![(place, if new.len() > 1 { format!("{{{script}}}") } else { script })]
    } else if is_inside(&["_{", "^{"], '}') {
        let bare = (new.len() == 1).then(|| (wider(), script.clone()));
        bare.into_iter().chain([(place, script)]).collect()
    } else {
        let bare =
            (style == Style::Ascii && is_inside(&["/("], ')') && !new.contains(' ')).then(|| (wider(), new.to_owned()));
        bare.into_iter().chain([(place, new.to_owned())]).collect()
    }
}

/// Averages each side of the step's whole chain, so that its other links stay true.
fn expectation(theory: &Theory, id: EntryId, given: &[Term], style: Style) -> Vec<Edit> {
    let continues = |id: &EntryId| step_at(theory, *id).is_some_and(|step| step.continues_chain);
    let first = (0..=id).rfind(|id| !continues(id)).unwrap_or(id);
    let indexes: Vec<String> = given.iter().map(|index| index.show(style)).collect();
    let subscript = match &indexes[..] {
        [] => String::new(),
        [index] if index.len() == 1 => format!("_{index}"),
        _ => format!("_{{{}}}", indexes.join(",")),
    };
    let opening = format!("{}{subscript}[", if style == Style::Latex { r"\mathbb{E}" } else { "E" });
    let (names, mut edits) = (Names::at(theory, id), Vec::new());
    let links = [first].into_iter().chain((first + 1..theory.entries.len()).take_while(continues));
    for step in links.filter_map(|id| step_at(theory, id)) {
        let spans = step
            .sides
            .into_iter()
            .flat_map(|(left, right)| [left, right])
            .map(|side| with_sizing(&theory.sources, side));
        for (span, side) in spans.zip(step.formula.fact.args()).skip(usize::from(step.continues_chain)) {
            if averaged(*side, given, &names) != *side {
                edits.push((Span { end: span.start, ..span }, opening.clone()));
                edits.push((Span { start: span.end, ..span }, "]".into()));
            }
        }
    }
    edits
}
