//! The protocol's corners. tests/editor/neovim.lua covers the features, from a real editor.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::program::Folder;

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: Folder,
}

impl Editor {
    fn start(files: &[(&str, &str)]) -> Editor {
        let folder = Folder::with(files);
        let mut server = folder.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Editor { replies: BufReader::new(server.stdout.take().unwrap()), server, folder };
        editor.ask("initialize", json!({"capabilities": {}}));
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.path(name).display())
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Response {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            if let Message::Response(response) = Message::read(&mut self.replies).unwrap().unwrap() {
                return response;
            }
        }
    }

    fn write(&mut self, name: &str, version: usize, text: &str) {
        let document = json!({"uri": self.uri(name), "version": version, "text": text});
        match version {
            0 => self.tell("textDocument/didOpen", json!({"textDocument": document})),
            _ => self
                .tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]})),
        }
    }

    /// The next diagnostics for a file in which nothing is pending.
    fn diagnostics(&mut self, name: &str) -> Value {
        loop {
            if let Message::Notification(Notification { method, params }) =
                Message::read(&mut self.replies).unwrap().unwrap()
            {
                assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
                if params["uri"] == self.uri(name) && !params.to_string().contains("pending") {
                    return params;
                }
            }
        }
    }

    fn quit(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn fast_typing_ends_with_the_diagnostics_of_the_last_text() {
    let text =
        "vector u, v\nlemma both: ‖u + v‖² ≤ 2‖u‖² + 2‖v‖²\ntheorem: ⟨u, v⟩ ≥ 0\nproof\n have 0 ≤ 1 by both\nqed\n";
    let mut editor = Editor::start(&[]);
    let typed: Vec<&str> = text.char_indices().map(|(end, _)| &text[..end]).chain([text]).collect();
    typed.iter().enumerate().for_each(|(version, text)| editor.write("a.txt", version, text));
    let mut latest = editor.diagnostics("a.txt");
    while latest["version"] != typed.len() - 1 {
        let next = editor.diagnostics("a.txt");
        assert!(next["version"].as_u64() >= latest["version"].as_u64());
        latest = next;
    }
    assert_eq!(latest["diagnostics"].as_array().unwrap().len(), 1);
    assert_eq!(latest["diagnostics"][0]["code"], "refuted");
    editor.quit();
}

#[test]
fn every_request_is_answered_on_half_typed_text() {
    let text = "vector u\r\ndefine g(v) = ‖v‖²\r\ntheorem t: 𝔼[g(u)] ≥ 0\r\nproof\r\n have g(u) ≥ 0 by t\r\nqed";
    let mut editor = Editor::start(&[]);
    for (version, (end, _)) in text.char_indices().step_by(3).enumerate() {
        editor.write("a.txt", version, &text[..end]);
        let position = json!({"line": version % 7, "character": version});
        let range = json!({"start": position, "end": {"line": 99, "character": 0}});
        let params = json!({"textDocument": {"uri": editor.uri("a.txt")}, "position": position, "range": range});
        for method in ["hover", "definition", "completion", "documentSymbol", "inlayHint", "codeAction"] {
            let reply = editor.ask(&format!("textDocument/{method}"), params.clone()).response_result;
            assert!(reply.is_ok(), "{method} on {:?}: {reply:?}", &text[..end]);
        }
    }
    assert!(editor.ask("textDocument/rename", json!({})).response_result.is_err());
    editor.quit();
}

#[test]
fn columns_count_utf16_units() {
    let mut editor = Editor::start(&[]);
    editor.write("a.txt", 0, "random i\nfunction f_i\nvector x\nlemma: 𝔼[f_i(x)] ≥ 0\n");
    let range = &editor.diagnostics("a.txt")["diagnostics"][0]["range"];
    assert_eq!(*range, json!({"start": {"line": 3, "character": 18}, "end": {"line": 3, "character": 19}}));
    editor.quit();
}

#[test]
fn a_proof_file_marks_the_document_that_it_checks_until_it_is_closed() {
    let mut editor = Editor::start(&[("notes.md", "Text\n\n$$ a^2 \\ge a $$\n")]);
    editor.write("check.txt", 0, "document \"notes.md\"\nreal a\ncheck lines 3\n");
    assert_eq!(editor.diagnostics("notes.md")["diagnostics"][0]["range"]["start"]["line"], 2);
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("check.txt")}}));
    assert_eq!(editor.diagnostics("notes.md")["diagnostics"], json!([]));
    editor.quit();
}
