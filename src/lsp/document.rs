//! An open file. Each edit starts a check of its own and cancels the one before.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::actions::Repairs;
use super::{Client, places};
use crate::check::{self, Cache, Checked, Request, guarded, on_workers};
use crate::document::{Format, has_statements};
use crate::elaborate::{self, Theory};

/// Long searches start only once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Document {
    cache: Arc<Cache>,
    latest: Option<Arc<Revision>>,
}

/// One state of a file's text, and what has been worked out about it so far.
pub struct Revision {
    pub uri: String,
    pub text: String,
    pub version: Option<i64>,
    pub stale: AtomicBool,
    pub repairs: Repairs,
    theory: OnceLock<Theory>,
    first_check_ended: OnceLock<()>,
    checked: Mutex<Option<Arc<Checked>>>,
}

impl Document {
    pub fn latest(&self) -> Option<Arc<Revision>> {
        self.latest.clone()
    }

    pub fn revise(&mut self, uri: &str, text: &str, version: Option<i64>, client: &Arc<Client>) {
        self.cancel();
        let revision = Arc::new(Revision {
            uri: uri.to_owned(),
            text: text.to_owned(),
            version,
            stale: false.into(),
            repairs: Repairs::default(),
            theory: OnceLock::new(),
            first_check_ended: OnceLock::new(),
            checked: Mutex::default(),
        });
        self.latest = Some(revision.clone());
        let (cache, client) = (self.cache.clone(), client.clone());
        std::thread::spawn(move || {
            if let Err(fault) = on_workers(|| guarded(|| revision.check(&cache, &client))) {
                client.notify("window/showMessage", json!({"type": 1, "message": fault}));
            }
            revision.first_check_ended.get_or_init(|| ());
        });
    }

    pub fn check_again(&mut self, client: &Arc<Client>) {
        if let Some(latest) = self.latest() {
            self.revise(&latest.uri, &latest.text, latest.version, client);
        }
    }

    pub fn pulls_in(&self, uri: &str) -> bool {
        let theory = self.latest.as_ref().and_then(|latest| latest.theory.get());
        let saved = places::uri(&places::path(uri));
        theory.is_some_and(|theory| theory.sources.files.iter().skip(1).any(|file| places::uri(&file.path) == saved))
    }

    fn cancel(&self) {
        self.latest.iter().for_each(|latest| latest.stale.store(true, Ordering::Relaxed));
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Revision {
    pub fn is_stale(&self) -> bool {
        self.stale.load(Ordering::Relaxed)
    }

    pub fn theory(&self) -> &Theory {
        self.theory.get_or_init(|| {
            let path = places::path(&self.uri);
            // An editor sends every LaTeX and Markdown file that it opens, most of which are not meant for us.
            let is_prose = Format::named(&path).is_some() && !has_statements(&self.text);
            if is_prose { Theory::default() } else { elaborate::read_text(&path, &self.text) }
        })
    }

    /// The latest verdicts, waiting for the first if need be. `None` if the text changed before they came.
    pub fn checked(&self) -> Option<Arc<Checked>> {
        self.first_check_ended.wait();
        self.checked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn check(&self, cache: &Cache, client: &Client) {
        if self.theory().sources.files.is_empty() {
            return client.board.post(self, None, client);
        }
        for hasty in [true, false] {
            let request = Request { cancel: &self.stale, hasty, ..Request::new(cache) };
            let checked = Arc::new(check::recheck(self.theory().clone(), &request));
            if self.is_stale() {
                return;
            }
            *self.checked.lock().unwrap_or_else(PoisonError::into_inner) = Some(checked.clone());
            self.first_check_ended.get_or_init(|| ());
            client.board.post(self, Some(&checked), client);
            if !hasty && checked.steps.iter().any(|step| !step.holes().is_empty()) {
                client.refresh_hints();
            }
            if !checked.steps.iter().any(|step| step.verdict.is_pending()) {
                return;
            }
            std::thread::sleep(PAUSE);
        }
    }
}
