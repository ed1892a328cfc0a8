//! Quick fixes. They are looked for only when the editor asks, so they never delay a verdict.

use serde_json::{Value, json};

use super::document::Revision;
use super::hover::step_at;
use crate::check::{Checked, CheckedStep};
use crate::source::Span;

/// A title, and the text to put in place of each span.
type Fix = (String, Vec<(Span, String)>);

pub fn quick_fixes(revision: &Revision, params: &Value) -> Option<Value> {
    let (_, offset) = revision.locate(&params["range"]["start"])?;
    let checked = revision.checked()?;
    let fixes = step_at(&checked, offset).map(|step| filled_holes(&checked, step)).unwrap_or_default();
    Some(fixes.into_iter().map(|fix| action(revision, fix)).collect())
}

fn action(revision: &Revision, (title, edits): Fix) -> Value {
    let mut changes = std::collections::BTreeMap::<String, Vec<Value>>::new();
    for (span, text) in edits {
        changes.entry(revision.uri_of(span)).or_default().push(json!({"range": revision.range(span), "newText": text}));
    }
    json!({"title": title, "kind": "quickfix", "edit": {"changes": changes}})
}

fn filled_holes(_checked: &Checked, _step: &CheckedStep) -> Vec<Fix> {
    Vec::new()
}
