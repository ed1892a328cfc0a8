//! The files that are timed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Fallible;

pub const SOUND: &str = "proofs/svrg.txt";
pub const FLAWED: &str = "proofs/flawed/svrg.txt";
pub const WORST_CASE: &str = "docs/constants/worst_case.txt";

/// The files that were named, or else those directly in a folder.
pub fn named_or_in(named: &[PathBuf], folder: &str) -> Fallible<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(if named.is_empty() { paths } else { named.to_vec() })
}

/// A file in this many sections. Each declares its names anew, so no search serves another.
pub fn repeated(path: impl AsRef<Path>, times: usize) -> Fallible<String> {
    let text = fs::read_to_string(&path)?;
    let (open, close) = match path.as_ref().extension().and_then(|ending| ending.to_str()) {
        Some("tex") => ("% verify: ", ""),
        Some("md") => ("<!-- verify: ", " -->"),
        _ => ("", ""),
    };
    let (preamble, body) = text.split_at(text.find(r"\begin{document}").unwrap_or(0));
    let body = body.replace(r"\begin{document}", "").replace(r"\end{document}", "");
    Ok(preamble.to_owned() + &format!("{open}section{close}\n{body}\n{open}end{close}\n").repeat(times))
}

const SETTING: [&str; 6] = [
    r"real L, \eta",
    "function f: convex, smooth(L)",
    "index k",
    "vector x^*, x_k",
    r"assume x^* minimizes f, 0 < \eta \le 1/L",
    r"assume x_{k+1} = x_k - \eta \nabla f(x_k)",
];

/// Distinct true claims about gradient descent.
fn claims(count: usize) -> impl Iterator<Item = String> {
    (1..=count).map(|n| match n % 2 {
        0 => format!(r"f(x_{{k+1}}) \le f(x_k) - \eta/(2 + 1/{n}) \|\nabla f(x_k)\|^2"),
        _ => format!(r"\|x_{{k+1}} - x^*\|^2 \le (1 + 1/{n}) \|x_k - x^*\|^2"),
    })
}

/// Lemmas in one scope, so that each is offered those before it.
pub fn lemmas(count: usize) -> String {
    SETTING.join("\n") + &claims(count).map(|claim| format!("\nlemma: {claim}")).collect::<String>()
}

/// The same as displays.
pub fn as_paper(count: usize) -> String {
    let setting = SETTING.iter().map(|statement| format!("% verify: {statement}\n"));
    setting.chain(claims(count).map(|claim| format!("\\[ {claim} \\]\n"))).collect()
}
