//! Runs `verify` on input that is past a limit, or that asks for endless work, with 1 GB of address space.
//!
//! Each case must end with a verdict or an error, never with a signal or a panic. An argument selects cases by name.

use std::process::{Command, ExitCode};
use std::{env, fs};

const NAMES: &str = "index j, k, m, n\nreal a, b, c, t_k\nvector u, v, x_k\nfunction f: convex, smooth(1)\n";
const DESCENT: &str = "assume x_{k+1} = x_k - grad f(x_k)\n";
const TEX: &str = "% verify: real a\n";
const MARKDOWN: &str = "<!-- verify: real a -->\n";
const HEADER: &str = r#"{"format":"verify-certificates","version":1,"symbols":[],"statements":[],"terms":["#;
const MILLION: usize = 1_000_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// A name for the `at`-th of many things, in letters.
fn word(at: usize) -> String {
    at.to_string()
        .bytes()
        .map(|digit| char::from(digit - b'0' + b'a'))
        .fold("zz".into(), |word, next| format!("{word}{next}"))
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn proof_files() -> Vec<(&'static str, String)> {
    let doubling = |at| format!("define {} = {} {1} + 1\n", word(at + 1), word(at));
    let composing = |at| format!("define {}(w) = {}(w) + {1}(w + u)\n", word(at + 1), word(at));
    let claims = [
        ("size", "# comment\n".repeat(2 * MILLION)),
        ("long-line", format!("lemma: {}a >= 0", "a + ".repeat(MILLION / 4))),
        ("brackets", format!("lemma: {} >= 0", nested("(", "a", ")", 40_000))),
        ("unclosed", format!("lemma: {}", "(".repeat(90_000)).repeat(20)),
        ("bars", format!("lemma: {} >= 0", "|".repeat(90_000))),
        ("angles", format!("lemma: {} >= 0", nested("<", "u", ", u> u", 60))),
        ("signs", format!("lemma: {}a >= 0", "-".repeat(90_000))),
        ("prefixes", format!("lemma: {}a >= 0", "sqrt ".repeat(15_000))),
        ("sections", "section\n".repeat(200_000)),
        ("errors", "lemma: ) (\n".repeat(150_000)),
        ("digits", format!("lemma: {} >= 0", "9".repeat(90_000))),
        ("exponent", "lemma: 2^{10^9} >= 0".into()),
        ("tower", "lemma: 9^{9^{9^{9^9}}} >= a".into()),
        ("high-power", "lemma: (a + b + c + 1)^{9999} >= a".into()),
        ("powers-of-powers", "lemma: (((a + 3)^{9999})^{9999})^{9999} >= a".into()),
        ("hidden-exponent", "nat N\nassume N = 10^9\nlemma: 2^N >= 3^N".into()),
        ("constant-base", "lemma: (2^{9999} 6^{9999})^k <= 2^k".into()),
        ("roots", format!("assume a > 0\nlemma: {} <= a", nested("sqrt(1 + ", "a", ")", 60))),
        ("exponentials", format!("lemma: {} <= a", nested("exp(", "a", ")", 60))),
        ("fractions", format!("assume a > 0\nlemma: {} <= a", nested("1/(b^2 + c^2 + a + ", "a", ")", 60))),
        ("squares", format!("lemma: {} > b^2", nested("(", "a - c", ")^2 - b", 50))),
        ("choices", format!("lemma: {} >= -1", nested("abs(b - ", "a", ")", 60))),
        ("subscript", format!("{DESCENT}lemma: f(x_{{1000000}}) <= f(x_0)")),
        ("unrolling", format!("{DESCENT}lemma: f(x_{{9999}}) <= f(x_0) - 1/9 ||grad f(x_1)||^2")),
        ("hidden-subscript", format!("nat N\nassume N = 10^{{12}}\n{DESCENT}lemma: f(x_N) >= f(x_0)")),
        ("long-sum", "lemma: sum_{j=0}^{10^9} t_j^2 >= 1".into()),
        ("sums", "lemma: sum_{j=0}^{1999} sum_{m=0}^{1999} sum_{n=0}^{1999} t_{j+m+n} >= 0".into()),
        ("product", "lemma: prod_{j=0}^{1999} (t_j + a) >= 0".into()),
        ("harmonic", "assume a > 0\nlemma: sum_{j=0}^{1999} 1/(a + j) >= 0".into()),
        ("definitions", format!("define zza = a\n{}lemma: {} >= 0", lines(200, doubling), word(200))),
        ("definitions-within", format!("define zza = a\n{}lemma: {} >= 1", lines(14, doubling), word(14))),
        ("functions", format!("define zza(w) = f(w)\n{}lemma: {} is convex", lines(12, composing), word(12))),
        ("gradients", format!("lemma: f({}) <= f(u)", nested("u - grad f(", "u", ")", 60))),
        ("points", format!("lemma: {}0 >= 300 f(299/2 u)", lines(300, |at| format!("f({at} u) + ")))),
        ("assumptions", lines(20_000, |at| format!("assume a + {at} b >= {at}\n")) + "lemma: a >= 1"),
        ("assumptions-within", lines(990, |at| format!("assume a + {at} b >= {at}\n")) + "lemma: a >= 1"),
        ("scopes", lines(5000, |at| format!("assume a >= -{at}\nlemma: 1 = 1\n"))),
        ("long-fraction", "assume a = (3^{9999} + 1)^5/(7^{9999} + 2)^3\nlemma: a >= 1".into()),
        ("implicit-power", "assume t_{k+1} - t_k^{9999} = 1/3\nlemma: t_9 <= 1".into()),
        ("long-division", "assume a > 0, b > 0\nlemma: (1 + (2/(k + a b + 1/3))^{12} + a/(a + b))^2 >= 2 c".into()),
        ("long-square", "assume a > 0, b > 0, 0 < c < 1\nlemma: ((a + b + 36)^{12} + 31 c + k)^2 > (k - 40)^3".into()),
        ("steps", "lemma: a^2 >= 0\n".repeat(100_000)),
        ("steps-within", lines(990, |at| format!("assume a >= -{at}\n")) + &"lemma: 1 = 1\n".repeat(1000)),
        ("chain", format!("lemma: a^2{}", lines(3000, |at| format!(" <= a^2 + {at}")))),
        ("equal-terms", format!("lemma: {}a <= 0", "2 a + ".repeat(5000))),
        ("hole-range", "lemma: min_{j=0}^{10^9} f(j u) - f(0 u) <= ?r ||u||^2".into()),
        ("hole-points", "lemma: sum_{j=0}^{1999} (f(j u) - f(v)) <= ?r (||u||^2 + ||v||^2)".into()),
        (
            "hole-cases",
            format!("lemma: {}0 <= ?r (||u||^2 + ||v||^2)", lines(20, |at| format!("abs(<u + {at} v, u>) + "))),
        ),
        ("hole-steps", format!("{DESCENT}lemma: f(x_{{9999}}) - f(v) <= ?r ||x_0 - v||^2")),
        ("names", lines(50_000, |at| format!("real {}\n", word(at))) + "lemma: a >= a"),
    ];
    claims.into_iter().map(|(name, text)| (name, format!("{NAMES}{text}\n"))).collect()
}

/// Delimiters that are never closed, or never opened.
const STRAYS: [(&str, &str); 12] = [
    ("open-displays", "\\[ "),
    ("open-inline", "\\( "),
    ("dollars", "$ a $$ "),
    ("open-environments", "\\begin{align} "),
    ("ends", "\\[ \\end{"),
    ("braces", "{"),
    ("open-comments", "<!-- "),
    ("ticks", "``` ` "),
    ("tildes", "~"),
    ("open-macros", "\\newcommand{\\a}["),
    ("labels", "\\[ a = a \\label{ \\]\n"),
    ("paragraphs", "\\[ a\n\n"),
];

fn documents() -> Vec<(&'static str, String)> {
    let doubling = lines(60, |at| format!("\\def\\{}{{\\{} \\{1}}}\n", word(at + 1), word(at)));
    let mut texts = vec![
        ("size", "words ".repeat(3 * MILLION)),
        ("endless-macro", "\\def\\a{\\a}\n\\[ \\a \\]\n".repeat(10_000)),
        ("growing-macro", "\\def\\a#1{\\a{#1#1}}\n\\[ \\a{a} \\]\n".repeat(1000)),
        ("doubling-macros", format!("\\def\\zza{{a}}\n{doubling}\\[ \\{} = a \\]\n", word(60))),
        ("groups", format!("\\[ {} = a \\]", nested("\\frac{1}{", "a", "}", 9000))),
        ("rows", format!("\\begin{{align}} a {}\\end{{align}}", "&= a \\\\\n".repeat(MILLION / 4))),
        ("displays", "\\[ a = a \\]\n".repeat(MILLION / 2)),
    ];
    texts.extend(STRAYS.map(|(name, stray)| (name, stray.repeat(3 * MILLION / stray.len()))));
    texts
}

fn certificates() -> Vec<(&'static str, String)> {
    let number = r#"{"Op":[{"Number":"1"},[]]}"#;
    let chain = |count, node: fn(usize) -> String| format!("{HEADER}{number}{}]}}", lines(count, node));
    vec![
        ("size", " ".repeat(70 * MILLION)),
        ("nesting", format!("{HEADER}{}", "[".repeat(10 * MILLION))),
        ("digits", format!(r#"{HEADER}{{"Op":[{{"Number":"{}"}},[]]}}]}}"#, "7".repeat(10 * MILLION))),
        ("deep-term", chain(MILLION / 2, |at| format!(r#",{{"Op":["Neg",[{at}]]}}"#))),
        ("shared-term", chain(1000, |at| format!(r#",{{"Op":["Add",[{at},{at}]]}}"#))),
        ("many-terms", chain(MILLION / 3, |at| format!(r#",{{"Op":[{{"Number":"{at}"}},[]]}}"#))),
        ("wide-term", format!(r#"{HEADER}{number},{{"Op":["Add",[{}0]]}}]}}"#, "0,".repeat(7 * MILLION))),
    ]
}

/// The user and system time of a shell's children, from what its `times` printed.
fn processor_seconds(times: &str) -> Option<f64> {
    let seconds = |time: &str| {
        let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
        Some(60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?)
    };
    times.lines().last()?.split(' ').map(seconds).sum()
}

/// Prints how the run ended and its processor time, and says whether it ended in good order.
fn run(name: &str, arguments: &[&str], folder: &std::path::Path) -> bool {
    let script = r#"ulimit -v 1000000 && ulimit -t 10 && "$0" "$@"; status=$?; times > times; exit $status"#;
    let capped = ["-c", script, env!("CARGO_BIN_EXE_verify")];
    let output = Command::new("sh").args(capped).args(arguments).current_dir(folder).output().expect("sh runs");
    let times = fs::read_to_string(folder.join("times")).expect("sh wrote its times");
    let seconds = processor_seconds(&times).expect("the times are as POSIX has them");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let headline = said.lines().find(|line| line.starts_with("error")).or(said.lines().last()).unwrap_or_default();
    println!("{name:26}{seconds:6.2} s  {}  {headline:.100}", output.status);
    matches!(output.status.code(), Some(0..=3)) && !said.contains("a fault in verify")
}

fn main() -> ExitCode {
    let wanted = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir().expect("a folder can be made");
    fs::write(folder.path().join("source.txt"), "lemma: 1 = 1\n").expect("the folder is writable");
    let kinds = [
        ("txt", "", proof_files as fn() -> _),
        ("tex", TEX, documents),
        ("md", MARKDOWN, documents),
        ("json", "", certificates),
    ];
    let mut all_orderly = true;
    for (ending, start, cases) in kinds {
        for (name, text) in cases() {
            let name = format!("{name}.{ending}");
            if name.contains(&wanted) {
                fs::write(folder.path().join(&name), start.to_owned() + &text).expect("the folder is writable");
                let command: &[&str] = if ending == "json" { &["recheck", "source.txt"] } else { &[] };
                all_orderly &= run(&name, &[command, &[&name]].concat(), folder.path());
            }
        }
    }
    if all_orderly { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
