//! Seeded slips in written proofs, and invented steps.

use fastrand::Rng;
use optverify::elaborate::{Item, Theory};

pub const KINDS: [&str; 6] = ["constant", "sign", "index", "relation", "assumption", "invented"];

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
    ],
    &[(" + ", &[" - "]), (" - ", &[" + "])],
    &[
        ("_k", &["_{k+1}", "_0", "_{k-1}"]),
        ("k+1", &["k", "k+2"]),
        ("k-1", &["k", "k-2"]),
        ("_0", &["_1"]),
        ("^k", &["^{k+1}", "^{k-1}"]),
        ("j=0", &["j=1"]),
    ],
    &[("<= ", &[">= ", "< ", "= "]), (">= ", &["<= ", "> ", "= "]), (" = ", &[" < ", " <= ", " >= "])],
];

/// Declarations, the quantities that a step may compare, and their coefficients.
const SETTINGS: [(&str, &[&str], &[&str]); 5] = [
    (
        "real L, eta\nfunction f: convex, smooth(L)\nvector x^*\nassume x^* minimizes f\nassume 0 < eta <= 1/L\nindex k\nvector x_k\nassume x_{k+1} = x_k - eta grad f(x_k)",
        &[
            "(f(x_k) - f(x^*))",
            "(f(x_{k+1}) - f(x^*))",
            "eta ||grad f(x_k)||^2",
            "||grad f(x_{k+1})||^2/L",
            "L ||x_k - x^*||^2",
            "L ||x_{k+1} - x^*||^2",
            "<grad f(x_k), x_k - x^*>",
        ],
        &["", "", "2", "1/2", "L eta", "(1 - L eta/2)"],
    ),
    (
        "real L, eta\nindex k\nrandom i, i_k\nfunction f_i: convex, smooth(L)\ndefine f(u) = E[f_i(u)]\nvector x^*, x_k\nassume x^* minimizes f\nassume 0 < eta <= 1/L\nassume x_{k+1} = x_k - eta grad f_{i_k}(x_k)",
        &[
            "(f(x_k) - f(x^*))",
            "E_k[f(x_{k+1}) - f(x^*)]",
            "eta E_k[||grad f_{i_k}(x_k)||^2]",
            "eta ||grad f(x_k)||^2",
            "eta E[||grad f_i(x^*)||^2]",
            "||x_k - x^*||^2/eta",
            "E_k[||x_{k+1} - x^*||^2]/eta",
            "E[||x_k - x^*||^2]/eta",
        ],
        &["", "", "2", "4", "1/2"],
    ),
    (
        "real eta\nfunction h: convex\nset C\nvector u, v\nassume eta > 0",
        &[
            "||u - v||^2",
            "||prox(eta, h, u) - prox(eta, h, v)||^2",
            "<prox(eta, h, u) - prox(eta, h, v), u - v>",
            "||proj(C, u) - proj(C, v)||^2",
            "||u - proj(C, u)||^2",
            "||u - proj(C, v)||^2",
            "eta (h(u) - h(prox(eta, h, u)))",
            "||u - prox(eta, h, u)||^2",
        ],
        &["", "", "2", "1/2"],
    ),
    (
        "real a, b\nassume 0 < a <= 1\nassume b >= 0",
        &[
            "1",
            "a",
            "b",
            "a b",
            "b^2",
            "1/a",
            "sqrt(a)",
            "sqrt(a + b)",
            "max(a, b)",
            "abs(a - b)",
            "exp(-a)",
            "log(1 + b)",
            "a/(1 + b)",
        ],
        &["", "", "2", "1/2", "a"],
    ),
    (
        "real q\nindex k, j\nreal t_k\nassume 0 < q < 1\nassume t_k >= 0\nassume t_{k+1} <= q t_k",
        &[
            "t_k",
            "t_0",
            "t_{k+1}",
            "q^k t_0",
            "k t_k",
            "(sum_{j=0}^{k} t_j)",
            "(sum_{j=0}^{k-1} t_{j+1})",
            "t_0/(1 - q)",
            "(min_{j=0}^{k} t_j)",
        ],
        &["", "", "2", "q", "(1 - q)"],
    ),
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
    let weaker = if written.starts_with("assume") { String::new() } else { written.replace("convex, ", "") };
    text.replace_range(statement.start..statement.end, &weaker);
    // A hint must not name what has gone.
    let unhinted: Vec<&str> = text.lines().map(|line| line.split("  by ").next().unwrap_or(line)).collect();
    (weaker != written).then(|| (unhinted.join("\n"), position))
}

/// A file with one step.
pub fn invent(rng: &mut Rng) -> Option<(String, usize)> {
    let (declarations, quantities, coefficients) = pick(rng, &SETTINGS)?;
    let mut side = |most: u8| {
        let parts =
            (0..rng.u8(1..=most)).map(|_| Some(format!("{} ({})", pick(rng, coefficients)?, pick(rng, quantities)?)));
        Some(parts.collect::<Option<Vec<_>>>()?.join(" + "))
    };
    Some((format!("{declarations}\nlemma: {} <= {}\n", side(2)?, side(3)?), 0))
}
