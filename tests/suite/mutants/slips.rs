//! Seeded slips in written proofs.

use fastrand::Rng;
use optverify::elaborate::{Item, Theory};

pub const KINDS: [&str; 7] = ["constant", "sign", "index", "relation", "assumption", "invented", "wild"];

/// For each of the first four kinds, what may be mistaken for what.
const SLIPS: [&[(&str, &[&str])]; 4] = [
    &[
        ("2 ", &["", "3 ", "4 ", "1.99 "]),
        ("/2", &["", "/3", "/4", "/2.01"]),
        ("1 ", &["2 ", "0 ", "0.5 "]),
        ("4 ", &["2 ", "3 ", "5 "]),
        ("eta ", &["2 eta ", "eta/2 ", "eta^2 "]),
        ("L ", &["2 L ", "L/2 ", "L^2 "]),
        ("mu ", &["2 mu ", "mu/2 ", "L "]),
        ("||^2", &["||", "||^2/2", "||^2/1.05"]),
        ("E[", &["[", "0.9 E[", "1.1 E["]),
        ("(1", &["(2", "(0.95", "(1.05"]),
    ],
    &[(" + ", &[" - "]), (" - ", &[" + "])],
    &[
        ("_k", &["_{k+1}", "_0", "_{k-1}"]),
        ("k+1", &["k", "k+2"]),
        ("k-1", &["k", "k-2"]),
        ("_0", &["_1"]),
        ("^k", &["^{k+1}", "^{k-1}"]),
        ("j=0", &["j=1"]),
        ("x^*", &["x_0", "x_k"]),
        ("_j", &["_{j+1}", "_0", "_k"]),
        ("j+1", &["j", "j+2"]),
        ("E_k[", &["E[", "E_{k+1}[", "["]),
        ("_s", &["_{s+1}", "_0"]),
        ("s+1", &["s", "s+2"]),
    ],
    &[("<= ", &[">= ", "< ", "= "]), (">= ", &["<= ", "> ", "= "]), (" = ", &[" < ", " <= ", " >= "])],
];

/// How an assumption may be weakened. The empty text stands for dropping it.
const WEAKER: [(&str, &str); 12] = [
    ("", ""),
    ("", ""),
    ("", ""),
    ("convex, ", ""),
    ("strongly_convex(mu)", "convex"),
    (" smooth(L)", " smooth(2 L)"),
    (" smooth(L)", " upper_smooth(L)"),
    ("<= ", "<= 2 "),
    ("<= ", "<= 1.05 "),
    (" < ", " <= "),
    (" > ", " >= "),
    (" = ", " <= "),
];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> Option<T> {
    rng.choice(items).copied()
}

/// A changed proof, and the position of the step to judge. `None` if this try found nothing to change.
pub fn mutate(rng: &mut Rng, kind: usize, original: &Theory) -> Option<(String, usize)> {
    let mut text = original.sources.files[0].text.clone();
    let (id, step) = pick(rng, &original.steps().collect::<Vec<_>>())?;
    let position = original.steps().position(|(other, _)| other == id)?;
    if let Some(slips) = SLIPS.get(kind) {
        let (right, wrong) = pick(rng, slips)?;
        let (start, end) = step.sides.map(|(left, right)| (left.start, right.end))?;
        let at = start + pick(rng, &text.get(start..end)?.match_indices(right).collect::<Vec<_>>())?.0;
        text.replace_range(at..at + right.len(), pick(rng, wrong)?);
        return Some((text, position));
    }
    let assumed = original.visible(id).filter(|(_, entry)| matches!(entry.item, Item::Assumption(_)));
    let statement = pick(rng, &assumed.collect::<Vec<_>>())?.1.statement;
    let written = original.sources.text(statement);
    let weaker = match pick(rng, &WEAKER)? {
        ("", _) if written.starts_with("assume") => String::new(),
        (strong, weak) => written.replacen(strong, weak, 1),
    };
    text.replace_range(statement.start..statement.end, &weaker);
    // A hint must not name what has gone.
    let unhinted: Vec<&str> = text.lines().map(|line| line.split("  by ").next().unwrap_or(line)).collect();
    (weaker != written).then(|| (unhinted.join("\n"), position))
}
