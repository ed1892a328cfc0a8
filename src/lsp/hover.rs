//! What the editor shows beside the text: a step's verdict under the pointer, and the values of holes.

use serde_json::{Value, json};

use super::document::Revision;
use super::navigation;
use super::places::{self, touches};
use crate::check::explain::explain;
use crate::check::{Checked, CheckedStep, advice};
use crate::elaborate::Item;
use crate::report::explanation::{self, LONGEST_SHOWN, Told};
use crate::report::{findings, understood, wording};
use crate::source::Span;
use crate::term::Style;

/// The step whose link is at an offset: the last one of the statement there whose own text has begun.
pub fn step_at(checked: &Checked, offset: usize) -> Option<&CheckedStep> {
    let entry = |step: &CheckedStep| &checked.theory.entries[step.id];
    let start = |step: &CheckedStep| match &entry(step).item {
        Item::Step(stated) if !stated.continues_chain => stated.sides.map_or(entry(step).span, |(left, _)| left).start,
        _ => entry(step).span.start,
    };
    // The indentation before a link belongs to it, and not to the line above.
    let rest = checked.theory.sources.files.first()?.text.get(offset..)?;
    let offset = offset + rest.len() - rest.trim_start_matches([' ', '\t', '&']).len();
    let mut steps = checked.steps.iter().filter(|step| touches(entry(step).statement, offset));
    steps.clone().rfind(|step| start(step) <= offset).or_else(|| steps.next())
}

pub fn hover(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, offset) = revision.locate(&params["position"])?;
    let (checked, theory) = (revision.checked()?, revision.theory());
    let understood = |id| understood::statement(theory, id, Style::Ascii);
    let name = navigation::name_at(theory, offset);
    let mut blocks: Vec<String> = name.iter().map(|name| format!("{} is {}", name.text, name.description)).collect();
    match step_at(&checked, offset) {
        Some(step) => blocks.extend([understood(step.id), verdict(&checked, step)]),
        None => blocks.extend(
            (0..theory.entries.len()).filter(|id| touches(theory.entries[*id].statement, offset)).map(understood),
        ),
    }
    // Inside a fence that it cannot close, the user's text stays text.
    let fenced = |block: &String| format!("```text\n{}\n```\n", block.replace("```", "'''"));
    let value: String = blocks.iter().map(fenced).collect();
    (!blocks.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": value}}))
}

fn verdict(checked: &Checked, step: &CheckedStep) -> String {
    match findings::of_check(checked).iter().find(|finding| finding.step == Some(step.id)) {
        Some(finding) => finding.message(),
        None => {
            let proved = format!("proved: {}", wording::remark(checked, step));
            let told = explain(checked, step).map(|argument| explanation::told(&checked.theory, step.id, &argument));
            let shown = |told: &Vec<Told>| match told.len() {
                ..=LONGEST_SHOWN => explanation::text(told).trim_end().to_owned(),
                lines => format!("its proof has {lines} lines; `verify explain` prints them"),
            };
            let argument = told.iter().map(shown).collect();
            let advice =
                advice::of_step(checked, step).iter().map(|note| format!("advice: {}", note.message)).collect();
            [vec![proved], wording::hole_values(step), wording::hole_remarks(step), advice, argument]
                .concat()
                .join("\n")
        }
    }
}

pub fn hole_values(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, from) = revision.locate(&params["range"]["start"])?;
    let (_, to) = revision.locate(&params["range"]["end"])?;
    let checked = revision.checked()?;
    let sources = &checked.theory.sources;
    let hint = |step: &CheckedStep| {
        let entry = &checked.theory.entries[step.id];
        let sides = if let Item::Step(stated) = &entry.item { stated.sides } else { None };
        let end: Span = sides.map_or(entry.statement, |(_, right)| right);
        let is_shown = !step.holes().is_empty() && end.file == 0 && (from..=to).contains(&end.end);
        let label = wording::hole_values(step).join(", ");
        is_shown.then(
            || json!({"position": places::position(&sources.files[0], end.end), "label": label, "paddingLeft": true}),
        )
    };
    Some(checked.steps.iter().filter_map(hint).collect())
}
