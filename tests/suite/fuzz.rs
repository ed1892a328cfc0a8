//! Seeded damage to each kind of input. `VERIFY_CASES` asks for a longer run.

use std::panic::catch_unwind;

use fastrand::Rng;
use optverify::check::on_workers;
use optverify::elaborate::read_text;
use optverify::report::findings::Finding;
use optverify::report::{terminal, understood};
use optverify::term::Style;
use serde_json::{Value, json};

use crate::certificates::{SAVED, SOURCE, verdicts};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "{", "}", "[", "]", "||", "|", "<", ">", "<=", "=", "^", "_", "^{-1}", "/0", "?", "?c", ",", ":", "'", "\"", "#", "\n", "\r\n", "\t",
    "sum_{j=0}^{k}", "min_", "E[", "E_k", "grad ", "prox(", "sqrt", " if ", " then ", "for all ", " by ", " is ", " in ", "10^{10^9}", "x_{1000000}",
    "\nproof\n", "\nqed\n", "\nsection\n", "\nend\n", "\ndefine ", "\nassume ", "\nrandom ", "\nhave ", "\nnotation ", "\ncheck lines 0-",
    "\\", "\\\\", "&", "$", "$$", "%", "\\[", "\\]", "\\frac", "\\left(", "\\right", "\\begin{align}", "\\end{align}", "\\text{", "\\label{",
    "\\def\\a{\\a\\a}\\a", "\\newcommand{\\b}[2]{#3}\\b", "\\iffalse", "\n% verify: ", "<!-- verify: ", "-->", "```",
    "∇", "‖", "²", "⟨", "𝔼", "é", "\u{301}", "\u{feff}", "\u{200b}", "\0",
];

fn cases(usual: u64) -> u64 {
    std::env::var("VERIFY_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

fn damaged(rng: &mut Rng, text: &str) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.u8(1..8) {
        let mut stretch = |longest: usize| {
            let start = rng.usize(..=letters.len());
            start..letters.len().min(start + rng.usize(..longest))
        };
        let (short, long, copied) = (stretch(3), stretch(30), letters[stretch(30)].to_vec());
        match rng.u8(..12) {
            0 => letters.truncate(long.start),
            1 | 2 => drop(letters.drain(long)),
            3..6 => drop(letters.splice(short, copied)),
            6 => drop(letters.splice(short, rng.choice(PIECES).unwrap().repeat(rng.usize(..300)).chars())),
            _ => drop(letters.splice(short, rng.choice(PIECES).unwrap().chars())),
        }
    }
    letters.into_iter().collect()
}

/// Fails with the seeds at which `case` panics.
fn survives(count: u64, case: impl Fn(&mut Rng) + Sync + std::panic::RefUnwindSafe) {
    let panics = |seed: &u64| catch_unwind(|| case(&mut Rng::with_seed(*seed))).is_err();
    assert_eq!(on_workers(|| (0..count).filter(panics).collect::<Vec<_>>()), [0; 0]);
}

/// All that is read must be well sorted, and all that is said about it must be printable at its place.
fn reads(path: &str, originals: &[&str]) {
    survives(cases(150), |rng| {
        let original = rng.choice(originals).unwrap();
        let theory = read_text(path, &damaged(rng, original));
        for (_, step) in theory.steps() {
            let fact = step.formula.closed();
            assert!(fact.is_closed() && fact.is(optverify::term::Sort::Fact), "{fact:?}");
        }
        for diagnostic in &theory.diagnostics {
            assert!(!terminal::render(&theory.sources, &Finding::from(diagnostic)).is_empty());
        }
        understood::listing(&theory, &(0..theory.entries.len()).collect::<Vec<_>>(), Style::Latex);
    });
}

#[test]
fn damaged_proof_files_are_read_without_a_panic() {
    reads(
        "fuzz.txt",
        &[SOURCE, include_str!("../../proofs/strongly_convex.txt"), include_str!("../../proofs/flawed/svrg.txt")],
    );
}

#[test]
fn damaged_documents_are_read_without_a_panic() {
    reads("fuzz.tex", &[include_str!("../../proofs/proximal_point.tex")]);
    reads("fuzz.md", &[include_str!("../../proofs/forward_step.md")]);
}

/// Changes one value somewhere inside `value`.
fn alter(rng: &mut Rng, value: &mut Value) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let at = rng.usize(..fields.len());
            alter(rng, fields.values_mut().nth(at).unwrap());
        }
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match rng.u8(..16) {
                0 => drop(items.remove(at)),
                1 => items.insert(at, items[other].clone()),
                2 => items[at] = items[other].clone(),
                _ => alter(rng, &mut items[at]),
            }
        }
        Value::Number(number) => {
            let near = number.as_u64().unwrap_or(0);
            *value = rng
                .choice([
                    0,
                    near.saturating_add(1),
                    near.saturating_sub(1),
                    near / 2,
                    u32::MAX.into(),
                    i64::MAX as u64,
                    u64::MAX,
                ])
                .unwrap()
                .into();
        }
        Value::String(text) if text.parse::<optverify::algebra::Rat>().is_ok() => {
            *value = rng.choice(["0", "-1", "1/3", "7", "99999999999999999999"]).unwrap().into();
        }
        Value::String(_) => {
            *value = rng
                .choice([
                    "Add", "Mul", "Div", "Pow", "Min", "Less", "Equal", "Real", "Natural", "Variable", "Drawn", "Cut",
                    "Square",
                ])
                .unwrap()
                .into()
        }
        _ => *value = rng.choice([json!(0), json!([0]), json!("1"), Value::Null]).unwrap(),
    }
}

#[test]
fn damaged_certificates_never_change_a_verdict() {
    let (saved, whole): (Value, _) = (serde_json::from_str(SAVED).unwrap(), verdicts(SOURCE, SAVED).unwrap());
    survives(cases(200), |rng| {
        let mut file = saved.clone();
        let table =
            rng.choice(["symbols", "terms", "terms", "statements", "statements", "statements", "statements"]).unwrap();
        alter(rng, &mut file[table]);
        let json = if rng.u8(..10) == 0 { damaged(rng, SAVED) } else { file.to_string() };
        assert!(verdicts(SOURCE, &json).ok().is_none_or(|verdicts| verdicts == whole));
    });
}
