//! `verify --certificates` and `verify recheck`.

use optverify::certificate::{Confirmed, recheck};
use optverify::elaborate::read_text;
use serde_json::{Value, json};

use crate::program::Folder;

pub const SOURCE: &str = include_str!("samples/version-1.txt");
pub const SAVED: &str = include_str!("samples/version-1.json");

const TRUE: &str = "real a, b\nassume a > 0\nassume b >= a\nlemma: b > 0\nlemma: 1/b <= 1/a\n";

pub fn verdicts(source: &str, json: &str) -> Result<String, String> {
    let letter = |(_, verdict): &(_, Confirmed)| match verdict {
        Confirmed::Proved(..) => 'P',
        Confirmed::Refuted(_) => 'R',
        Confirmed::Unknown => 'U',
    };
    let verdicts = recheck(&read_text("sample.txt", source), json.as_bytes()).map_err(|refusal| refusal.message)?;
    Ok(verdicts.iter().map(letter).collect())
}

/// Why the sample is rejected after this change.
#[track_caller]
fn refusal(change: impl FnOnce(&mut Value)) -> String {
    let mut file: Value = serde_json::from_str(SAVED).unwrap();
    change(&mut file);
    verdicts(SOURCE, &file.to_string()).unwrap_err()
}

fn statements<'a>(file: &'a mut Value, kind: &str) -> Vec<&'a mut Value> {
    file["statements"].as_array_mut().unwrap().iter_mut().filter_map(|statement| statement.get_mut(kind)).collect()
}

#[test]
fn certificates_of_the_first_release_stay_readable() {
    assert_eq!(verdicts(SOURCE, SAVED).unwrap(), "PPPRUPRP");
    assert_eq!(verdicts(&format!("# A new comment.\n\n{}", SOURCE.replace("eta", "η")), SAVED).unwrap(), "PPPRUPRP");
}

#[test]
fn a_changed_source_makes_them_stale() {
    for (before, after) in
        [("<= 1/L", "<= 2/L"), ("convex, ", ""), ("f(x_k) <= f(x_0)", "f(x_k) < f(x_0)"), ("if a >= 1 then", "")]
    {
        assert!(verdicts(&SOURCE.replace(before, after), SAVED).unwrap_err().contains("stale"), "{before}");
    }
    assert!(verdicts(&format!("{SOURCE}lemma: a = a\n"), SAVED).unwrap_err().contains("incomplete"));
    assert!(verdicts(SOURCE.rsplit_once("lemma").unwrap().0, SAVED).unwrap_err().contains("stale"));
}

#[test]
fn an_assumption_that_has_left_the_scope_does_not_serve() {
    let source = |block: &str| format!("real a\nsection\nassume a > 1\n{block}\n");
    let inside = optverify::certificate::write(&optverify::check_text("a.txt", &source("lemma: a > 0\nend")));
    assert!(verdicts(&source("end\nlemma: a > 0"), &inside).unwrap_err().contains("neither assumed nor proved"));
}

#[test]
fn altered_certificates_are_rejected() {
    assert!(refusal(|file| file["version"] = 2.into()).contains("version 2"));
    assert!(refusal(|file| file["format"] = "other".into()).contains("not a file that"));
    assert!(refusal(|file| drop(file["statements"].as_array_mut().unwrap().pop())).contains("incomplete"));
    assert!(refusal(|file| file["terms"][0] = json!({"Op": ["Neg", [0]]})).contains("before it is given"));
    assert!(refusal(|file| file["terms"][0] = json!({"Op": ["Neg", []]})).contains("do not fit"));
    assert!(refusal(|file| file["terms"][0] = json!({"Op": [{"Number": "1/0"}, []]})).contains("malformed"));
    assert!(refusal(|file| statements(file, "Proved")[0]["inferences"] = json!([])).contains("before it is given"));
    assert!(refusal(|file| statements(file, "Proved")[1]["theorem"] = 0.into()).contains("another fact"));
    assert!(refusal(|file| statements(file, "Refuted")[0]["witness"]["names"] = json!([])).contains("counterexample"));
    for (rule, why) in [("Suppose", "left over"), ("Premise", "neither assumed nor proved")] {
        let begging = refusal(|file| {
            let mut proved = statements(file, "Proved");
            let count: usize = proved.iter().map(|step| step["inferences"].as_array().unwrap().len()).sum();
            let last = proved.pop().unwrap();
            let before = count - last["inferences"].as_array().unwrap().len();
            let fact = last["claim"]["fact"].clone();
            (last["inferences"], last["theorem"], last["holes"]) =
                (json!([[{rule: fact}, []]]), before.into(), json!([]));
        });
        assert!(begging.contains(why), "{begging}");
    }
    let parameter = |file: &mut Value| statements(file, "Proved").pop().unwrap()["holes"][0][0] = 0.into();
    assert!(refusal(parameter).contains("other than a hole"));
}

#[test]
fn a_term_that_is_too_deep_is_refused() {
    let deep = refusal(|file| {
        let terms = file["terms"].as_array_mut().unwrap();
        terms.push(json!({"Op": [{"Number": "1"}, []]}));
        (0..5000).for_each(|_| terms.push(json!({"Op": ["Neg", [terms.len() - 1]]})));
    });
    assert!(deep.contains("past the limit"), "{deep}");
}

#[test]
fn recheck_exits_as_the_check_did() {
    let (wrong, open) = (format!("{TRUE}lemma: b > a\n"), "<!-- verify: real a -->\n\n$$\\int_0^1 a = a$$\n");
    let folder = Folder::with(&[("true.txt", TRUE), ("wrong.txt", &wrong), ("open.md", open)]);
    for (file, code, words) in
        [("true.txt", 0, "2 proved"), ("wrong.txt", 1, "wrong.txt:6:10: refuted"), ("open.md", 3, "1 unknown")]
    {
        assert_eq!(folder.verify(&["--no-run", "--certificates", "out.json", file]).code, code);
        let ended = folder.verify(&["recheck", file, "out.json"]);
        assert!(ended.code == code && ended.out.contains(words), "{ended:?}");
    }
    for certificates in ["out.json", "absent.json", "wrong.txt"] {
        assert_eq!(folder.verify(&["recheck", "true.txt", certificates]).code, 2);
    }
}

#[test]
fn saving_loses_nothing() {
    let folder =
        Folder::with(&[("a.txt", TRUE), ("b.txt", TRUE), ("broken.txt", "lemma: c > 0\n"), ("out.json", "earlier")]);
    for arguments in [&["a.txt", "a.txt"][..], &["out.json", "broken.txt"], &["out.json", "a.txt", "b.txt"]] {
        assert_eq!(folder.verify(&[&["--no-run", "--certificates"], arguments].concat()).code, 2);
    }
    assert_eq!([folder.read("a.txt"), folder.read("out.json")], [TRUE, "earlier"]);
}

#[test]
fn the_proof_of_many_unrolled_steps_can_be_saved() {
    let source = "function f: convex, smooth(1)\nindex k\nvector x_k\nassume x_{k+1} = x_k - grad f(x_k)
        lemma: f(x_{30}) <= f(x_{29})";
    let saved = optverify::certificate::write(&optverify::check_text("long.txt", source));
    assert_eq!(verdicts(source, &saved).unwrap(), "P");
}
