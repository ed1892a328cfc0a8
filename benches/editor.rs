//! The time from an edit to fresh diagnostics through `verify lsp`: `cargo bench --bench editor [-- FILE]`.
//!
//! Each edit rewrites one inequality to an equivalent one that has not been seen before. The file is the largest
//! in proofs/, once as it is and once repeated in ten sections.

use std::error::Error;
use std::fs;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use optverify::elaborate::read_text;
use serde_json::{Value, json};

const EDITS: usize = 40;

type Fallible<T> = Result<T, Box<dyn Error>>;

fn main() -> Fallible<()> {
    let named = std::env::args().skip(1).find(|word| !word.starts_with('-')).map(PathBuf::from);
    let path = named.map_or_else(largest_proof, Ok)?;
    let text = fs::read_to_string(&path)?;
    for (label, text) in [("as it is", text.clone()), ("ten times", format!("section\n{text}\nend\n").repeat(10))] {
        let (mut first, mut complete): (Vec<_>, Vec<_>) = latencies(&text)?.into_iter().unzip();
        first.sort();
        complete.sort();
        println!(
            "{}, {label}: median {:.1?} to fresh diagnostics (slowest {:.1?}), {:.1?} until nothing is pending",
            path.display(),
            first[EDITS / 2],
            first[EDITS - 1],
            complete[EDITS / 2],
        );
    }
    Ok(())
}

fn largest_proof() -> Fallible<PathBuf> {
    let paths = fs::read_dir("proofs")?.flatten().map(|entry| entry.path());
    let proofs = paths.filter(|path| path.extension().is_some_and(|ending| ending == "txt"));
    Ok(proofs.max_by_key(|path| fs::metadata(path).map_or(0, |found| found.len())).ok_or("proofs/ has no proof")?)
}

/// For each edit: how long the first diagnostics took, and the last.
fn latencies(text: &str) -> Fallible<Vec<(Duration, Duration)>> {
    let theory = read_text("bench.txt", text);
    let signs = theory.steps().map(|(id, _)| theory.entries[id].span);
    let places: Vec<usize> = signs.filter(|sign| theory.sources.text(*sign) == "<=").map(|sign| sign.end).collect();
    let mut command = Command::new(env!("CARGO_BIN_EXE_verify"));
    let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().ok_or("no input")?;
    let mut output = BufReader::new(server.stdout.take().ok_or("no output")?);
    Message::from(Request::new(0.into(), "initialize".into(), json!({"capabilities": {}}))).write(&mut input)?;
    let mut tell =
        |method: &str, params: Value| Message::from(Notification::new(method.into(), params)).write(&mut input);
    tell("initialized", json!({}))?;
    let mut latencies = Vec::new();
    for version in 0..=EDITS {
        let (before, after) =
            text.split_at(*places.get(version * places.len() / (EDITS + 1)).ok_or("no `<=` to edit")?);
        let edited = format!("{before} {version} - {version} + {after}");
        let document = json!({"uri": "file:///bench.txt", "version": version, "text": text});
        let started = Instant::now();
        match version {
            0 => tell("textDocument/didOpen", json!({"textDocument": document}))?,
            _ => {
                tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": edited}]}))?
            }
        }
        let mut first = None;
        loop {
            let Message::Notification(posted) = Message::read(&mut output)?.ok_or("the server ended")? else {
                continue;
            };
            let first = *first.get_or_insert(started.elapsed());
            if posted.params["diagnostics"].as_array().into_iter().flatten().all(|found| found["code"] != "pending") {
                latencies.extend((version > 0).then(|| (first, started.elapsed())));
                break;
            }
        }
    }
    server.kill()?;
    server.wait()?;
    Ok(latencies)
}
