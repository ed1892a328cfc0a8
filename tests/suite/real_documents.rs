//! Two public documents with real slips, checked from the proof files in tests/documents.
//! The documents are not ours to ship, so these tests run only on request.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::program::{command, finish};

/// For each line, the first letters of its verdicts by column; and the lines with errors.
/// A step that is checked in two sections has two letters.
fn findings(name: &str) -> (String, Vec<u64>) {
    let ended = finish(&mut command(Path::new("tests/documents"), &["--json", "--no-run", name]));
    let report: Value = serde_json::from_str(&ended.out).unwrap();
    let line = |item: &Value| item["line"].as_u64().unwrap();
    let mut verdicts: BTreeMap<u64, String> = BTreeMap::new();
    for step in report["steps"].as_array().unwrap() {
        verdicts.entry(line(step)).or_default().push_str(&step["verdict"].as_str().unwrap()[..1]);
    }
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    let verdicts: Vec<String> = verdicts.iter().map(|(line, letters)| format!("{line}:{letters}")).collect();
    (verdicts.join(" "), errors.map(line).collect())
}

#[test]
#[ignore = "needs the documents that tests/documents names"]
fn notes_on_gradient_descent() {
    let expected = "84:p 100:rp 104:pppppprp 114:u 119:rp 123:pprr 127:u 135:pprpuu 140:rp 144:p 148:p 152:pppp 156:rp \
                    160:rrpp 164:pprp 169:p 173:rp 181:rrrrrprp 186:p 190:rp 194:rp 198:rprp 202:rprp 215:p 219:pppppp \
                    223:pppp";
    assert_eq!(findings("gd-notes.txt"), (expected.to_owned(), vec![]));
}

#[test]
#[ignore = "needs the documents that tests/documents names"]
fn the_first_repair_of_each_slip_is_the_one_that_was_meant() {
    let descent = [(104, "holds if eta = 1/L"), (123, "sum_{j=0}^{N-1}"), (160, "`<=` for `=`"), (181, "`<=` for `<`")];
    let signs = [29, 33, 83, 105].map(|line| (line, ">` flipped"));
    let means = [79, 87, 91, 101].map(|line| (line, "holds in expectation"));
    let svrg = [&[(21, "`<=` for `=`"), (59, "holds if f_i is convex")][..], &signs, &means].concat();
    for (name, meant) in [("gd-notes.txt", &descent[..]), ("svrg-notes.txt", &svrg)] {
        let ended = finish(&mut command(Path::new("tests/documents"), &["fix", "--json", name]));
        let listing: Value = serde_json::from_str(&ended.out).unwrap();
        for (line, words) in meant {
            let first = listing["repairs"].as_array().unwrap().iter().find(|repair| repair["step"]["line"] == *line);
            assert!(first.unwrap()["title"].as_str().unwrap().contains(words), "{name}:{line}: {first:?}");
        }
    }
}

#[test]
#[ignore = "needs the documents that tests/documents names"]
fn notes_on_svrg() {
    let expected = "7:p 11:ppp 17:p 21:pprp 25:p 29:rr 33:rr 41:rppp 45:pp 51:ppppr 59:rp 65:p 79:r 83:prp 87:rppp 91:rp \
                    101:r 105:prp";
    assert_eq!(findings("svrg-notes.txt"), (expected.to_owned(), vec![45, 59]));
}
