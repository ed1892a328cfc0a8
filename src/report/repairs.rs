//! Repairs as numbered diffs, and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};
use serde_json::{Value, json};

use super::terminal::printable;
use super::wording::{self, counted, lines};
use crate::check::repair::{Edit, Repair, edited};
use crate::elaborate::Theory;
use crate::source::{Sources, Span};

/// The characters of a long line that stay on either side of what changes in it.
const CONTEXT: usize = 48;

/// What a repair does to other steps.
pub fn effects(theory: &Theory, repair: &Repair) -> Vec<String> {
    let from = theory.entries[repair.step].span;
    let mut effects = Vec::new();
    if !repair.clears.is_empty() {
        let mut clears = repair.clears.clone();
        clears.sort_by_key(|id| theory.entries[*id].span);
        effects.push(format!(
            "also clears {} ({})",
            counted(clears.len(), "other finding"),
            lines(theory, &clears, from)
        ));
    }
    if !repair.unsettles.is_empty() {
        effects.push(format!("the next link ({}) must then change too", lines(theory, &repair.unsettles, from)));
    }
    effects
}

/// One repair. `number` is what `verify fix --apply` takes.
pub fn text(theory: &Theory, repair: &Repair, number: Option<usize>) -> String {
    let (span, heading) = (theory.entries[repair.step].span, AnsiColor::Green.on_default().bold());
    let (place, number) = (theory.sources.place(span), number.map(|number| format!(" {number}")));
    let title = printable(&format!("{place} {}", repair.title));
    format!("{heading}repair{}{heading:#}: {title}\n{}", number.unwrap_or_default(), body(theory, repair))
}

/// The diff, and what it does to other steps.
pub fn body(theory: &Theory, repair: &Repair) -> String {
    let mut text = diff(&theory.sources, &repair.edits, theory.entries[repair.step].span.file);
    let by_hand = repair.edits.is_empty().then(|| format!("make this change by hand; proved is: {}", repair.goal));
    for note in effects(theory, repair).into_iter().chain(by_hand) {
        let _ = writeln!(text, "  = {}", printable(&note));
    }
    text
}

fn diff(sources: &Sources, edits: &[Edit], own_file: usize) -> String {
    let mut hunks: BTreeMap<(usize, usize), (usize, Vec<Edit>)> = BTreeMap::new();
    for edit @ (span, _) in edits {
        let file = &sources.files[span.file];
        let (last, edits) = hunks.entry((span.file, file.line_of(span.start))).or_default();
        *last = file.line_of(span.end).max(*last);
        edits.push(edit.clone());
    }
    let mut text = String::new();
    for ((at, first), (last, edits)) in hunks {
        let file = &sources.files[at];
        let (start, end) = (file.line(first).start, file.line(last).end);
        let Some(whole) = edited(sources, at, &edits) else { continue };
        let (old, new) = (&file.text[start..end], &whole[start..whole.len() - (file.text.len() - end)]);
        let (old, new) = match new.strip_suffix(old).filter(|added| added.ends_with('\n')) {
            Some(added) => (String::new(), added.to_owned()),
            None => abridged(old.trim_end(), new.trim_end()),
        };
        text.extend((at != own_file).then(|| format!("  in {}\n", printable(&file.path))));
        for (sign, colour, lines) in [('-', AnsiColor::Red, old), ('+', AnsiColor::Green, new)] {
            let style: Style = colour.on_default();
            for (line, content) in (first..).zip(lines.lines()) {
                let _ = writeln!(text, "{line:>5} {style}{sign} {}{style:#}", printable(&content.replace('\t', " ")));
            }
        }
    }
    text
}

/// Two texts without most of what they share at either end.
fn abridged(old: &str, new: &str) -> (String, String) {
    let (old, new): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
    let before = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let after = old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(|(old, new)| old == new).count();
    let [before, after] = [before, after].map(|shared| if shared > 2 * CONTEXT { shared - CONTEXT } else { 0 });
    let dots = |cut: usize| if cut > 0 { "…" } else { "" };
    let cut =
        |text: &[char]| [dots(before), &String::from_iter(&text[before..text.len() - after]), dots(after)].concat();
    (cut(&old), cut(&new))
}

pub fn json(theory: &Theory, repair: &Repair, number: usize) -> Value {
    let place = |span: Span| {
        let position = theory.sources.position(span);
        json!({"path": wording::path(theory, span), "line": position.line, "column": position.column})
    };
    let steps = |ids: &[usize]| ids.iter().map(|id| place(theory.entries[*id].span)).collect::<Vec<_>>();
    let edit = |(span, new): &Edit| json!({"at": place(*span), "old": theory.sources.text(*span), "new": new});
    json!({
        "number": number,
        "step": place(theory.entries[repair.step].span),
        "title": repair.title,
        "kinds": repair.kinds,
        "proved": repair.goal.to_string(),
        "edits": repair.edits.iter().map(edit).collect::<Vec<_>>(),
        "clears": steps(&repair.clears),
        "unsettles": steps(&repair.unsettles),
    })
}
