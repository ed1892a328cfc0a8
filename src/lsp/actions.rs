//! Quick fixes. They are looked for only when the editor asks, so they never delay a verdict.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::{Value, json};

use super::document::Revision;
use super::hover::step_at;
use crate::check::repair::{Reach, Repair, Repairer};
use crate::check::{Cache, Checked, CheckedStep};
use crate::elaborate::{EntryId, Options};
use crate::report::{repairs, wording};
use crate::source::Span;
use crate::term::{Map, Style};

/// A title, and the text to put in place of each span.
type Fix = (String, Vec<(Span, String)>);

/// The repairs of each step, before and after the long searches end. Some editors ask at every move of the cursor.
#[derive(Default)]
pub struct Repairs(Mutex<Map<(EntryId, bool), Search>>);
type Search = Arc<OnceLock<Vec<Fix>>>;

pub fn quick_fixes(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, offset) = revision.locate(&params["range"]["start"])?;
    let checked = revision.checked()?;
    let step = step_at(&checked, offset);
    let fixes = step
        .into_iter()
        .flat_map(|step| filled_holes(&checked, step).into_iter().chain(repaired(revision, &checked, step)));
    Some(fixes.map(|fix| action(revision, fix)).collect())
}

fn repaired(revision: &Revision, checked: &Checked, step: &CheckedStep) -> Vec<Fix> {
    let key = (step.id, checked.steps.iter().any(|step| step.verdict.is_pending()));
    let once = revision.repairs.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
    once.get_or_init(|| search(revision, checked, step)).clone()
}

fn search(revision: &Revision, checked: &Checked, step: &CheckedStep) -> Vec<Fix> {
    let (options, cache) = (Options::default(), Cache::default());
    let found = Repairer::new(checked, &options, &cache, &revision.stale).repairs(&[step], Reach::Several);
    let fix = |repair: Repair| {
        let title = [vec![format!("Repair: {}", repair.title)], repairs::effects(&checked.theory, &repair)].concat();
        (title.join("; "), repair.edits)
    };
    found.into_iter().filter(|repair| repair.is_writable(&checked.theory)).map(fix).collect()
}

fn action(revision: &Revision, (title, edits): Fix) -> Value {
    let mut changes = std::collections::BTreeMap::<String, Vec<Value>>::new();
    for (span, text) in edits {
        changes.entry(revision.uri_of(span)).or_default().push(json!({"range": revision.range(span), "newText": text}));
    }
    json!({"title": title, "kind": "quickfix", "edit": {"changes": changes}})
}

/// Writes the values of a step's holes into its statement, if they all stand there.
fn filled_holes(checked: &Checked, step: &CheckedStep) -> Option<Fix> {
    let statement = checked.theory.entries[step.id].statement;
    let text = checked.theory.sources.text(statement);
    let style = if checked.theory.displays.is_some() { Style::Latex } else { Style::Ascii };
    let mut edits = Vec::new();
    for (hole, value) in step.holes() {
        let (written, before) = (hole.to_string(), edits.len());
        let places = text.match_indices(&written).map(|(at, _)| (at, at + written.len()));
        for (start, end) in places.filter(|(_, end)| !text[*end..].starts_with(char::is_alphanumeric)) {
            let span = Span { start: statement.start + start, end: statement.start + end, ..statement };
            edits.push((span, format!("({})", value.show(style))));
        }
        (edits.len() > before).then_some(())?;
    }
    (!edits.is_empty()).then(|| (format!("Fill in {}", wording::hole_values(step).join(", ")), edits))
}
