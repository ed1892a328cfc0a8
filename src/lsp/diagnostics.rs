//! Findings as the editor's diagnostics.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::Client;
use super::document::Revision;
use crate::check::Checked;
use crate::report::findings::{self, Finding};
use crate::source::Severity;
use crate::term::Set;

/// Diagnostics by the URI of the file that they point into.
type Posting = BTreeMap<String, Vec<Value>>;

/// What each open file has posted. A proof file also posts in the document that it checks, and the editor
/// keeps only one list for each file, so the lists are joined here.
#[derive(Default)]
pub struct Board(Mutex<BTreeMap<String, Posting>>);

impl Board {
    pub fn post(&self, revision: &Revision, checked: Option<&Checked>, client: &Client) {
        let mut posting = Posting::from([(revision.uri.clone(), Vec::new())]);
        let steps = checked.iter().flat_map(|checked| &checked.steps);
        let pending: Set<_> = steps.filter(|step| step.verdict.is_pending()).map(|step| step.id).collect();
        for finding in checked.map(findings::of_check).unwrap_or_default() {
            let is_pending = finding.step.is_some_and(|id| pending.contains(&id));
            posting.entry(revision.uri_of(finding.span)).or_default().push(diagnostic(revision, &finding, is_pending));
        }
        self.replace(&revision.uri, Some((revision, posting)), client);
    }

    pub fn withdraw(&self, owner: &str, client: &Client) {
        self.replace(owner, None, client);
    }

    fn replace(&self, owner: &str, new: Option<(&Revision, Posting)>, client: &Client) {
        // Looking under the lock keeps a stale check from posting after a fresh one.
        let mut board = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if new.as_ref().is_some_and(|(revision, _)| revision.is_stale()) {
            return;
        }
        let mut touched = board.remove(owner).unwrap_or_default();
        let version = new.as_ref().and_then(|(revision, _)| revision.version);
        if let Some((_, posting)) = new {
            touched.extend(posting.keys().map(|uri| (uri.clone(), Vec::new())));
            board.insert(owner.to_owned(), posting);
        }
        for uri in touched.keys() {
            let all: Vec<&Value> = board.values().filter_map(|posting| posting.get(uri)).flatten().collect();
            let mut params = json!({"uri": uri, "diagnostics": all});
            if let Some(version) = version.filter(|_| uri == owner) {
                params["version"] = version.into();
            }
            client.notify("textDocument/publishDiagnostics", params);
        }
    }
}

fn diagnostic(revision: &Revision, finding: &Finding, is_pending: bool) -> Value {
    let severity = match finding.severity() {
        _ if is_pending => 4,
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    let related =
        finding.related.iter().map(|(span, label)| json!({"location": revision.location(*span), "message": label}));
    json!({
        "range": revision.range(finding.span),
        "severity": severity,
        "source": "verify",
        "code": if is_pending { "pending" } else { finding.kind.name() },
        "message": if is_pending { finding.title.clone() } else { finding.message() },
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}
