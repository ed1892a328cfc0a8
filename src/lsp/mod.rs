//! The language server. The main loop only routes messages; checks and answers run on threads of their own.

mod actions;
mod diagnostics;
mod document;
mod hover;
mod navigation;
mod places;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::check::{Status, guarded, on_workers};
use diagnostics::Board;
use document::{Document, Revision};

/// The editor, as far as any thread may talk to it.
struct Client {
    send: Box<dyn Fn(Message) + Send + Sync>,
    capabilities: Value,
    board: Board,
    requests_sent: AtomicI32,
}

impl Client {
    fn notify(&self, method: &str, params: Value) {
        (self.send)(Notification::new(method.into(), params).into());
    }

    fn refresh_hints(&self) {
        if self.capabilities["workspace"]["inlayHint"]["refreshSupport"] == true {
            let id = self.requests_sent.fetch_add(1, Ordering::Relaxed);
            (self.send)(Request::new(id.into(), "workspace/inlayHint/refresh".into(), Value::Null).into());
        }
    }
}

struct Server {
    client: Arc<Client>,
    /// By URI.
    documents: BTreeMap<String, Document>,
}

/// Serves one editor over standard input and output, until it says to exit or goes away.
pub fn serve() -> Result<Status, String> {
    let (connection, threads) = Connection::stdio();
    let (id, editor) =
        connection.initialize_start().map_err(|error| format!("the editor did not start a session: {error}"))?;
    connection.initialize_finish(id, description()).map_err(|error| error.to_string())?;
    // Checks that are still running must not keep the output open at the end, so they hold the sender weakly.
    let sender = Arc::new(connection.sender.clone());
    let weak = Arc::downgrade(&sender);
    let send = Box::new(move |message| drop(weak.upgrade().map(|sender| sender.send(message))));
    let capabilities = editor["capabilities"].clone();
    let client = Arc::new(Client { send, capabilities, board: Board::default(), requests_sent: 0.into() });
    let mut server = Server { client, documents: BTreeMap::new() };
    let mut status = Status::Failed;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == "shutdown" => {
                status = Status::Passed;
                (server.client.send)(Response::new_ok(request.id, Value::Null).into());
            }
            Message::Request(request) => server.answer(request),
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => server.notice(&notification),
            Message::Response(_) => {}
        }
    }
    drop((server, sender, connection));
    threads.join().map_err(|error| format!("the connection to the editor broke: {error}"))?;
    Ok(status)
}

fn description() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "serverInfo": {"name": "verify", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": {},
            "documentSymbolProvider": true,
            "inlayHintProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        },
    })
}

impl Server {
    fn notice(&mut self, notification: &Notification) {
        let about = &notification.params["textDocument"];
        let Some(uri) = about["uri"].as_str() else { return };
        let last_change = notification.params["contentChanges"].as_array().and_then(|changes| changes.last());
        match (notification.method.as_str(), last_change.unwrap_or(about)["text"].as_str()) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                let document = self.documents.entry(uri.to_owned()).or_default();
                document.revise(uri, text, about["version"].as_i64(), &self.client);
            }
            // A file that others pull in is read from disk, so they see a change once it is saved.
            ("textDocument/didSave", _) => {
                let readers = self.documents.values_mut().filter(|document| document.pulls_in(uri));
                readers.for_each(|document| document.check_again(&self.client));
            }
            ("textDocument/didClose", _) => {
                self.documents.remove(uri);
                self.client.board.withdraw(uri, &self.client);
            }
            _ => {}
        }
    }

    fn answer(&self, Request { id, method, params }: Request) {
        let handler: fn(&Revision, &Value) -> Option<Value> = match method.as_str() {
            "textDocument/hover" => hover::hover,
            "textDocument/inlayHint" => hover::hole_values,
            "textDocument/codeAction" => actions::quick_fixes,
            "textDocument/definition" => navigation::definition,
            "textDocument/completion" => navigation::completions,
            "textDocument/documentSymbol" => navigation::outline,
            _ => {
                let why = format!("verify does not answer {method}");
                return (self.client.send)(Response::new_err(id, ErrorCode::MethodNotFound as i32, why).into());
            }
        };
        let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        let (revision, client) = (document.and_then(Document::latest), self.client.clone());
        std::thread::spawn(move || {
            let answer = on_workers(|| guarded(|| handler(revision.as_deref()?, &params)));
            (client.send)(Message::Response(match answer {
                Err(fault) => Response::new_err(id, ErrorCode::InternalError as i32, fault),
                Ok(None) if revision.is_some_and(|revision| revision.is_stale()) => {
                    Response::new_err(id, ErrorCode::ContentModified as i32, "the text has changed".into())
                }
                Ok(answer) => Response::new_ok(id, answer),
            }));
        });
    }
}
