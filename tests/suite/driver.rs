//! What steps may lean on, contradictions and root causes, through the library.

use std::sync::atomic::AtomicBool;

use optverify::check::{Cache, Request, Unknown, guarded, recheck};
use optverify::elaborate::{EntryId, read_text};
use optverify::report::wording;
use optverify::source::Severity;
use optverify::{Checked, Status, Verdict};

fn check(text: &str) -> Checked {
    optverify::check_text("test.txt", text)
}

fn verdicts(checked: &Checked) -> Vec<&str> {
    checked.steps.iter().map(|step| step.verdict.name()).collect()
}

fn lines(checked: &Checked, ids: &[EntryId]) -> Vec<usize> {
    ids.iter().map(|id| checked.theory.sources.position(checked.theory.entries[*id].span).line).collect()
}

fn diagnostics(checked: &Checked) -> Vec<(usize, Severity)> {
    checked.diagnostics.iter().map(|found| (checked.theory.sources.position(found.span).line, found.severity)).collect()
}

#[test]
fn a_wrong_step_makes_no_other_pass_and_is_named_as_the_root() {
    let checked = check("real a\nlemma: a >= 3\nlemma: a >= 2\nlemma: a + 1 >= 2\nlemma: a^2 >= 0");
    assert_eq!(verdicts(&checked), ["refuted", "refuted", "refuted", "proved"]);
    let roots: Vec<_> = checked.steps.iter().map(|step| lines(&checked, &step.inherits)).collect();
    assert_eq!(roots, [vec![], vec![2], vec![2], vec![]]);
}

#[test]
fn a_true_step_is_proved_again_without_the_wrong_one_that_it_cites() {
    let checked = check("real a, b\nlemma wrong: a^2 + b^2 >= 2 a b + 1\nlemma: a^2 + b^2 >= 2 a b by wrong");
    assert_eq!(verdicts(&checked), ["refuted", "proved"]);
    assert!(checked.steps[1].uses.is_empty());
}

#[test]
fn two_separate_mistakes_are_two_problems() {
    let checked = check("real a, b\nlemma: a >= 1\nlemma: b >= 1");
    assert_eq!(verdicts(&checked), ["refuted", "refuted"]);
    assert!(checked.steps.iter().all(|step| step.inherits.is_empty()));
}

#[test]
fn a_false_identity_explains_only_steps_that_use_it() {
    let checked = check("real a, b\nlemma: a/2 + b = (a + b)/2\nlemma: a b^2 = a^2 b^2\nlemma: 2 (a/2 + b) = a + b");
    let roots: Vec<_> = checked.steps.iter().map(|step| lines(&checked, &step.inherits)).collect();
    assert_eq!(roots, [vec![], vec![], vec![2]]);
}

#[test]
fn an_absurd_step_is_not_the_root_of_unrelated_mistakes() {
    let checked = check("vector u, v\nlemma: ||u||^2 + 1 <= 0\nlemma: <u, v> >= 0\nlemma: ||u||^2 + 1 <= ||v||^2");
    let roots: Vec<_> = checked.steps.iter().map(|step| lines(&checked, &step.inherits)).collect();
    assert_eq!(roots, [vec![], vec![], vec![2]]);
}

#[test]
fn an_unknown_step_says_what_became_of_the_lines_that_would_give_it() {
    let mut checked = check("real a, b\nlemma: a >= 1\nlemma: b >= 1\nlemma: a + b >= 2");
    let mut remark_once_unknown = |at: usize| {
        checked.steps[at].verdict = Verdict::Unknown(Unknown::Stopped(String::new()));
        wording::remark(&checked, &checked.steps[2])
    };
    assert_eq!(remark_once_unknown(2), "would follow from lines 2, 3, which are refuted");
    assert_eq!(remark_once_unknown(0), "would follow from lines 2, 3, but line 3 is refuted");
    assert_eq!(remark_once_unknown(1), "would follow from lines 2, 3, which are unknown too");
}

#[test]
fn a_result_points_to_the_slip_in_the_derivation_below_it() {
    let text = "real a, b, c\nassume a <= b\nlemma: a <= c\nlemma: a\n <= b\n <= c";
    let checked = check(text);
    assert_eq!(verdicts(&checked), ["refuted", "proved", "refuted"]);
    assert_eq!((lines(&checked, &checked.steps[0].inherits), checked.steps[2].inherits.len()), (vec![6], 0));
}

#[test]
fn a_step_that_takes_the_same_condition_for_granted_inherits_the_mistake() {
    let checked = check(
        "real L, eta\nassume L > 0, 0 < eta <= 1/L\nvector u, v\nlemma: eta ||u||^2 >= ||u||^2/L\nlemma: eta ||v||^2 >= ||v||^2/L",
    );
    assert_eq!(lines(&checked, &checked.steps[1].inherits), [4]);
}

#[test]
fn a_true_theorem_with_a_broken_proof_is_reported_as_that() {
    let checked = check("real a, b\ntheorem: 2 a b <= a^2 + b^2\nproof\n have a b <= 0\n have 0 <= a^2 + b^2\nqed");
    assert_eq!(verdicts(&checked), ["proved", "refuted", "proved"]);
    assert_eq!(checked.diagnostics[0].message, "this claim is true, but its proof is broken");
    assert_eq!(diagnostics(&checked), [(2, Severity::Note)]);
    assert_eq!(checked.status(), Status::Failed);
}

#[test]
fn a_have_keeps_the_conditions_that_it_used() {
    let checked = check("index k\ntheorem: if k >= 1 then 0 >= 1\nproof\n have k >= 1\nqed");
    assert_eq!(verdicts(&checked), ["refuted", "proved"]);
}

#[test]
fn a_contradiction_is_blamed_on_the_assumption_that_first_completes_one() {
    let text = "real a, b\nsection\nassume a >= 1\nlemma: a >= 0\nassume a <= 0\nassume b > 0, b < 0\nlemma: a = a\nend\nlemma: a = a";
    let checked = check(text);
    assert_eq!(diagnostics(&checked), [(5, Severity::Error)]);
    assert_eq!(verdicts(&checked), ["proved", "unknown", "proved"]);
    assert!(matches!(checked.steps[1].verdict, Verdict::Unknown(Unknown::Contradiction(_))));
    assert_eq!(checked.status(), Status::BadInput);
}

#[test]
fn a_contradiction_above_several_sections_is_reported_once() {
    let section = "section\nassume b > 0\nlemma: b > 0\nend\n";
    let checked = check(&format!("real a, b\nassume a > 0, a < 0\n{section}{section}"));
    assert_eq!(diagnostics(&checked), [(2, Severity::Error)]);
    assert_eq!(verdicts(&checked), ["unknown", "unknown"]);
}

#[test]
fn assumptions_of_separate_sections_do_not_contradict_each_other() {
    let checked = check("real a\nsection\nassume a > 0\nlemma: a >= 0\nend\nsection\nassume a < 0\nlemma: a <= 0\nend");
    assert_eq!((checked.status(), diagnostics(&checked)), (Status::Passed, vec![]));
}

#[test]
fn impossible_conditions_get_one_warning() {
    let checked = check("real a, b\nassume a < 0\nlemma: if a > 1 then b = 7 = a");
    assert_eq!((checked.status(), diagnostics(&checked)), (Status::Passed, vec![(3, Severity::Warning)]));
}

#[test]
fn a_file_without_a_claim_is_bad_input() {
    for text in ["", "real a\nassume a > 0"] {
        assert_eq!(diagnostics(&check(text)), [(1, Severity::Error)]);
    }
}

#[test]
fn a_filled_hole_serves_later_steps_with_its_value() {
    let checked = check("vector u, v\nlemma: <u, v> <= ||u||^2 + ?c ||v||^2\nlemma: <u, v> <= ||u||^2 + ||v||^2/5");
    assert_eq!(verdicts(&checked), ["proved", "refuted"]);
    assert_eq!(checked.steps[0].holes()[0].1.to_string(), "1/4");
}

#[test]
fn a_remembered_proof_goes_with_the_assumption_that_it_needed() {
    let cache = Cache::default();
    let request = Request::new(&cache);
    let edits = [("a >= 2", "proved"), ("a >= 0", "refuted"), ("a >= 2", "proved")];
    for (assumption, verdict) in edits {
        let text = format!("real a\nassume {assumption}\nlemma: a >= 1\nlemma: 2 a >= 2");
        assert_eq!(verdicts(&recheck(read_text("test.txt", &text), &request)), [verdict; 2]);
    }
}

#[test]
fn a_cancelled_check_claims_nothing() {
    let cache = Cache::default();
    let request = Request { cancel: &AtomicBool::new(true), ..Request::new(&cache) };
    assert!(recheck(read_text("test.txt", "real a\nlemma: a = a"), &request).steps[0].verdict.is_pending());
}

#[test]
fn a_panic_becomes_a_reason() {
    let fault = guarded(|| panic!("no eigenvalue for {}", 3)).unwrap_err();
    assert_eq!(fault, "a fault in verify stopped the work (no eigenvalue for 3)");
}

#[test]
fn the_search_ends_on_a_true_step_with_many_squares_inside_each_other() {
    let nested = format!("{}a - c{}", "(".repeat(50), ")^2 + b".repeat(50));
    let checked = check(&format!("real a, b, c\nassume b < 0\nlemma: ({nested})^2 + b^2 > 0"));
    assert!(matches!(verdicts(&checked)[..], ["proved" | "unknown"]));
}
