//! `verify explain` and `verify advise`.

use std::path::Path;

use crate::program::{Folder, command, finish};

const DESCENT: &str = "real L, eta\nfunction f: convex, smooth(L)\nassume 0 < eta <= 1/L\nindex k, j\nvector x_k, x^*\n\
                       assume update: x_{k+1} = x_k - eta grad f(x_k)\n";

fn explained(text: &str, options: &[&str]) -> String {
    let place = format!("a.txt:{}", text.lines().count());
    let ended = Folder::with(&[("a.txt", text)]).verify(&[&["explain", &place], options].concat());
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.out
}

fn advice(text: &str) -> Vec<String> {
    let ended = Folder::with(&[("a.txt", text)]).verify(&["advise", "a.txt"]);
    let notes =
        ended.out.lines().filter_map(|line| line.strip_prefix("note: ").or(line.trim().strip_prefix("= help: ")));
    notes.map(str::to_owned).collect()
}

#[test]
fn the_square_that_remains_is_named() {
    let text = explained("vector u, v\nlemma: 2 <u, v> <= ||u||^2 + ||v||^2", &[]);
    assert!(
        ["||u - v||^2", "||v - u||^2"].iter().any(|square| text.contains(&format!("what remains is {square} >= 0"))),
        "{text}"
    );
}

#[test]
fn facts_come_with_their_points_and_weights() {
    let text = explained(
        "function f: convex, differentiable\nvector u, v\nlemma: 3 f(u) >= 3 f(v) + 3 <grad f(v), u - v>",
        &[],
    );
    assert!(text.contains("by the convexity of f, at v and u") && text.contains("by (1) with weight 3"), "{text}");
}

#[test]
fn a_telescoping_sum_is_told_without_its_bookkeeping() {
    let lemmas = "lemma one: f(x_{k+1}) <= f(x_k) - eta/2 ||grad f(x_k)||^2\n\
                  lemma: eta/2 sum_{j=0}^{k-1} ||grad f(x_j)||^2 <= f(x_0) - f(x_k) by one";
    let text = explained(&format!("{DESCENT}{lemmas}"), &[]);
    assert!(!text.contains("splitting") && !text.contains("-1+"), "{text}");
}

#[test]
fn a_chain_is_cited_for_its_ends() {
    let chain = "index k\nreal a_k, b_k\nassume a_{k+1} <= b_k <= a_k/2\nlemma down: a_{k+1}\n <= b_k\n <= a_k/2\n";
    let text = explained(&format!("{chain}lemma: a_k <= a_0/2^k by induction, down"), &[]);
    assert!(text.contains("a_{j+1} <= a_j/2") && !text.contains("b_"), "{text}");
}

#[test]
fn latex_keeps_names_as_text() {
    let text =
        explained("real a\nassume at_least: a >= 1\nvector u\nlemma: a ||u||^2 >= 0\nlemma: a >= 0", &["--latex"]);
    assert!(text.contains("\\begin{proof}\nBy at\\_least (line 2),\n\\[ a \\ge 1. \\tag{1} \\]"), "{text}");
}

#[test]
fn a_step_that_is_not_proved_has_no_explanation() {
    let folder = Folder::with(&[("a.txt", "real a\nlemma: a^2 >= 0 >= a")]);
    let codes = ["a.txt:2", "a.txt:2:12", "a.txt:2:17", "a.txt:1", "b.txt:1"]
        .map(|place| folder.verify(&["explain", place]).code);
    assert_eq!(codes, [1, 0, 1, 2, 2]);
    assert!(folder.verify(&["explain", "a.txt:2:17"]).out.contains("counterexample"));
}

fn finer_steps_are_accepted(path: &str) {
    let ended = finish(&mut command(Path::new("."), &["explain", "--steps", path]));
    assert_eq!(ended.code, 0, "{path}: {}", ended.out);
    let (before, again) = (optverify::check_file(path), optverify::check_text("steps.txt", &ended.out));
    assert_eq!(again.status(), optverify::Status::Passed, "{path}");
    assert_eq!(ended.out.matches("\nqed\n").count(), before.steps.len(), "{path}");
    assert!(ended.out.matches("\n  have ").count() >= before.steps.len(), "{path}");
}

#[test]
fn finer_steps_are_proved_again() {
    ["proofs/descent.txt", "proofs/forward_step.md"].into_iter().for_each(finer_steps_are_accepted);
}

#[test]
fn finer_steps_keep_a_variable_that_only_a_later_link_has() {
    let bound = "f(u) + <grad f(x_k), x_k - u>";
    let lemmas = format!(
        "lemma low: for all u: f(x_{{k+1}}) <= f(x_k) <= {bound}\nlemma: for all u: f(x_{{k+1}}) <= {bound} by low"
    );
    assert!(
        explained(&format!("{DESCENT}{lemmas}"), &["--steps"]).contains("lemma low: for all u: f(x_{k+1}) <= f(x_k)\n")
    );
}

#[test]
#[ignore = "slow without optimization"]
fn finer_steps_of_every_proof_are_proved_again() {
    let paths = std::fs::read_dir("proofs").unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).for_each(|path| finer_steps_are_accepted(path.to_str().unwrap()));
}

#[test]
fn what_a_proof_does_not_need_is_pointed_out() {
    let descent = "f(x_{k+1}) <= f(x_k) - eta/2 ||grad f(x_k)||^2";
    let smooth = DESCENT.replace("convex, ", "");
    assert_eq!(advice(&format!("{smooth}theorem: {descent} by smooth")), [""; 0]);
    assert_eq!(
        advice(&format!("{smooth}assume x^* minimizes f\nlemma: {descent}")),
        ["no step uses `x^* minimizes f`"]
    );
    let condition = "this claim is proved without its condition `k >= 1`";
    assert_eq!(advice(&format!("{smooth}lemma: if k >= 1 then {descent}")), [condition]);
    let convexity = "lemma: f(x_0) >= f(x_1) + <grad f(x_1), x_0 - x_1> by convex";
    let notes = advice(&format!("{DESCENT}theorem: {descent} by convex\n{convexity}"));
    let wrong_reason = "this step follows from `f is smooth(L)`, not from `convex`";
    assert_eq!(notes, ["this theorem is proved without `f is convex`", wrong_reason]);
}

#[test]
fn only_a_loose_constant_is_improved() {
    let bound = |constant| advice(&format!("vector u, v\nlemma: <u, v> <= ||u||^2 + {constant} ||v||^2"));
    assert_eq!(bound("3")[1], "this is proved too: <u, v> <= ||u||^2 + 1/4 ||v||^2");
    assert_eq!(bound("1/4"), [""; 0]);
}

#[test]
fn an_assumption_is_not_called_idle_above_an_unproved_step() {
    assert_eq!(advice("real a, b\nassume b > 0\nlemma: a^2 >= 0\nlemma: a b >= 1"), [""; 0]);
}

#[test]
fn a_proof_that_unrolls_many_steps_only_names_its_facts() {
    let text = explained(&format!("{DESCENT}assume eta = 1/L\nlemma: f(x_{{30}}) <= f(x_{{29}})"), &[]);
    assert!(text.contains("too long to show, from lines 2") && text.len() < 1000, "{text}");
}
