//! What an editor waits for from `verify lsp`, on the largest proof file and on ten times that.

use std::fs;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use optverify::elaborate::read_text;
use serde_json::{Value, json};

use crate::timing::{Ms, median, once, row};
use crate::{Fallible, commands, inputs};

const EDITS: usize = 40;
const URI: &str = "file:///bench.txt";

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    version: usize,
}

impl Editor {
    fn start() -> Fallible<Editor> {
        let mut server = commands::verify(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut editor =
            Editor { replies: BufReader::new(server.stdout.take().ok_or("no output")?), server, version: 0 };
        editor.ask("initialize", json!({"capabilities": {}}))?;
        editor.send(Notification::new("initialized".into(), json!({})))?;
        Ok(editor)
    }

    fn send(&mut self, message: impl Into<Message>) -> Fallible {
        Ok(message.into().write(self.server.stdin.as_mut().ok_or("no input")?)?)
    }

    fn next(&mut self) -> Fallible<Message> {
        Ok(Message::read(&mut self.replies)?.ok_or("the server ended")?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Fallible<Duration> {
        once(|| {
            self.send(Request::new(0.into(), method.into(), params))?;
            while !matches!(self.next()?, Message::Response(_)) {}
            Ok(())
        })
    }

    /// How long the first diagnostics of a new text take, and those in which nothing is pending.
    fn write(&mut self, text: &str) -> Fallible<(Duration, Duration)> {
        let document = json!({"uri": URI, "version": self.version});
        let (method, params) = match self.version {
            0 => ("didOpen", json!({"textDocument": {"uri": URI, "version": 0, "text": text}})),
            _ => ("didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]})),
        };
        self.version += 1;
        let (started, mut first) = (Instant::now(), None);
        self.send(Notification::new(format!("textDocument/{method}"), params))?;
        loop {
            let Message::Notification(posted) = self.next()? else { continue };
            let first = *first.get_or_insert(started.elapsed());
            if posted.params["diagnostics"].as_array().into_iter().flatten().all(|found| found["code"] != "pending") {
                return Ok((first, started.elapsed()));
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// The median of each kind of wait. Each edit rewrites one inequality to an equivalent one that is new to the server.
fn session(text: &str) -> Fallible<Vec<(&'static str, Duration)>> {
    let theory = read_text("bench.txt", text);
    let signs = theory.steps().map(|(id, _)| theory.entries[id].span);
    let signs: Vec<_> = signs.filter(|sign| theory.sources.text(*sign) == "<=").collect();
    let mut editor = Editor::start()?;
    let mut waits = vec![("opening the file", editor.write(text)?.1)];
    for edit in 0..EDITS {
        let sign = *signs.get(edit * signs.len() / EDITS).ok_or("no `<=` to edit")?;
        let (before, after) = text.split_at(sign.end);
        let (first, complete) = editor.write(&format!("{before} {edit} - {edit} + {after}"))?;
        waits.extend([("an edit, to fresh diagnostics", first), ("an edit, until nothing is pending", complete)]);
        let at = theory.sources.position(sign);
        let at = json!({"line": at.line - 1, "character": at.column - 1});
        let params = json!({"textDocument": {"uri": URI}, "position": at, "range": {"start": at, "end": at}});
        for (name, method) in [
            ("hover, with the explanation", "hover"),
            ("completion", "completion"),
            ("go to definition", "definition"),
            ("outline", "documentSymbol"),
            ("hole values", "inlayHint"),
        ] {
            waits.push((name, editor.ask(&format!("textDocument/{method}"), params.clone())?));
        }
        if edit % 8 == 4 {
            waits.push(("a slip, to fresh diagnostics", editor.write(&format!("{before} -1 + {after}"))?.0));
            waits.push(("its quick fixes", editor.ask("textDocument/codeAction", params)?));
        }
    }
    let mut medians: Vec<(&str, Duration)> = Vec::new();
    for (name, _) in &waits {
        let times = waits.iter().filter(|(other, _)| other == name).map(|(_, time)| *time);
        medians.extend(medians.iter().all(|(other, _)| other != name).then(|| (*name, median(times.collect()))));
    }
    Ok(medians)
}

pub fn features(named: &[PathBuf]) -> Fallible {
    let paths = inputs::named_or_in(named, "proofs")?.into_iter();
    let proofs = paths.filter(|path| path.extension().is_some_and(|ending| ending == "txt"));
    let path = proofs.max_by_key(|path| fs::metadata(path).map_or(0, |found| found.len())).ok_or("no proof file")?;
    let (usual, tenfold) = (session(&inputs::repeated(&path, 1)?)?, session(&inputs::repeated(&path, 10)?)?);
    row("the file", path.display(), "");
    usual.into_iter().zip(tenfold).for_each(|((name, usual), (_, tenfold))| row(name, Ms(usual), Ms(tenfold)));
    Ok(())
}
