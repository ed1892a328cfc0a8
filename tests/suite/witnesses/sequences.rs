//! Whole sequences: rules, tails, bounds and nested loops.

use optverify::kernel::witness::Rejection;
use optverify::term::Relation::{Greater, GreaterEqual, LessEqual};

use super::Draft;

/// A sequence `a_k` that starts at `start` and follows the statement named `step`.
fn recurring(statements: &str, start: &str) -> Draft {
    let draft = Draft::new(&format!("index k, j\nreal a_k, b_k\n{statements}\nlemma: 1 <= 0"));
    draft.rule("step").entry("a", &[None], start).recurrence("a", 1, &[])
}

#[test]
fn a_state_must_be_reached_from_the_start() {
    let text = "index k\nreal a_k\nassume a_0 = 0\nassume step: a_{k+1} = (a_k + 1)/2\nlemma: a_k < 3/4";
    let good = Draft::new(text).rule("step").entry("a", &[None], "0").recurrence("a", 1, &[]).set("k", "2").accepted();
    good.clone().set("k", "1").rejected(Rejection::Step);
    good.entry("a", &[None], "1").rejected(Rejection::Assumption(0));
    let jumps = Draft::new(text).entry("a", &[Some(5)], "2").rule("step").entry("a", &[None], "0");
    jumps.recurrence("a", 1, &[]).set("k", "5").rejected(Rejection::Assumption(1));
}

#[test]
fn a_tail_must_meet_the_assumptions_for_ever() {
    let text = "index k\nreal a_k, c\nassume a_k >= 0\nassume step: a_{k+1} <= a_k - c\nlemma: a_0 <= 0";
    let good = Draft::new(text).entry("a", &[Some(0)], "5").entry("a", &[None], "0").set("c", "0").accepted();
    good.set("c", "1").rejected(Rejection::Assumption(1));
    let falls = "assume step: a_{k+1} = a_k - 1\nassume a_k >= 0";
    recurring(falls, "1000000").rejected(Rejection::Assumption(1));
    recurring(falls, "1000000").recurrence("a", 1, &[(GreaterEqual, 0)]).has_a_bad_name();
}

#[test]
fn a_sum_to_any_index_is_exact_only_for_a_constant_tail() {
    let summable =
        Draft::new("index k, j\nreal a_k\nassume sum_{j=0}^{k} a_j <= 3\nlemma: a_0 <= 2").entry("a", &[Some(0)], "3");
    summable.clone().entry("a", &[None], "0").accepted().entry("a", &[Some(0)], "4").breaks_an_assumption();
    summable.clone().entry("a", &[None], "1/1000000").entry("a", &[Some(0)], "5/2").breaks_an_assumption();
    summable.entry("a", &[Some(40)], "1").entry("a", &[None], "0").breaks_an_assumption();
}

#[test]
fn a_rule_must_be_defined_at_every_index() {
    recurring("assume step: a_{k+1} = a_k + 1/(k + 1)", "0").accepted();
    recurring("assume step: a_{k+1} = a_k + 1/(k - 1000)", "0").has_a_bad_name();
    recurring("assume step: a_{k+1} = sqrt(a_k) - 1", "10000").has_a_bad_name();
    recurring("lemma step: a_{k+1} = a_k + a_{k-1}", "1").has_a_bad_name();
    recurring("assume step: if k >= 1 then a_{k+1} = a_k + a_{k-1}", "1").accepted();
    recurring("assume step: if 1/(k - 7) > 0 then a_{k+1} = a_k", "1").has_a_bad_name();
    recurring("assume step: a_{k+1} = sum_{j=0}^{k} a_j", "1").accepted();
    recurring("assume step: a_{k+1} = sum_{j=0}^{k} a_j/(j - 50)", "1").has_a_bad_name();
    recurring("assume step: a_{k+1} = 1/(50 - sum_{j=0}^{k} 1)", "1").has_a_bad_name();
    recurring("assume step: a_{k+1} = 1/(2^k - 1024)", "1").has_a_bad_name();
}

#[test]
fn rules_may_not_go_round_in_a_circle() {
    recurring("assume step: a_k = a_k + 1", "0").has_a_bad_name();
    recurring("assume step: a_k = a_{k+1} + 1", "0").has_a_bad_name();
    recurring("assume step: a_{k+1} = 1 + sum_{j=0}^{k+1} abs(a_j)", "0").has_a_bad_name();
    let pair = recurring("assume step: a_{k+1} = b_{k+1} + 1\nassume other: b_k = a_k", "0");
    pair.rule("other").recurrence("b", 1, &[]).has_a_bad_name();
}

#[test]
fn bounds_need_their_base_and_their_step() {
    let halves = "assume step: a_{k+1} = a_k/2\nassume 1/a_k >= 1";
    let good = recurring(halves, "1").recurrence("a", 1, &[(Greater, 0), (LessEqual, 1)]).accepted();
    good.clone().entry("a", &[None], "2").has_a_bad_name();
    good.clone().recurrence("a", 1, &[(GreaterEqual, 1), (LessEqual, 1)]).has_a_bad_name();
    good.recurrence("a", 1, &[(GreaterEqual, 0), (LessEqual, 1)]).rejected(Rejection::Assumption(1));
}

#[test]
fn every_equation_of_a_name_must_hold() {
    let both = |other: &str| recurring(&format!("assume step: a_{{k+1}} = a_k + 2\nassume other: {other}"), "0");
    both("a_{k+2} = a_k + 4").rule("other").accepted();
    both("a_{k+2} = a_k + 5").rule("other").rejected(Rejection::Assumption(1));
    both("a_9 = 17").rule("other").rejected(Rejection::Assumption(1));
    both("a_0 = 1").rule("other").rejected(Rejection::Assumption(1));
    recurring("assume step: a_{k+1} = j", "0").set("j", "0").rejected(Rejection::Assumption(0));
    recurring("assume step: a_0 = j", "0").set("j", "0").rejected(Rejection::Assumption(0));
    let diagonal = Draft::new("index s, k\nreal c_{s,k}\nassume step: c_{k,k} = k\nassume c_{1,0} = 0\nlemma: 1 <= 0");
    diagonal.entry("c", &[Some(1), Some(1)], "0").rule("step").rejected(Rejection::Assumption(0));
}

#[test]
fn closed_forms_are_checked_at_every_index() {
    for (assumption, form, holds) in [
        ("a_{k+1} < a_k", "1/sqrt(k + 1)", true),
        ("a_k >= 1/1000", "1/sqrt(k + 1)", false),
        ("a_{k+1}^2 - a_{k+1} <= a_k^2", "(k + 2)/2", true),
        ("a_{k+1}^2 - a_{k+1} <= a_k^2", "(k + 2)/1.999", false),
        ("a_{k+1} = a_k/3", "(1/3)^k", true),
        ("a_k >= 10^{-9}", "(1/3)^k", false),
        ("a_k >= 0", "(-2)^k", false),
        ("a_k >= 0", "(k - 30)^2 - 1", false),
        ("a_k > 0", "k", false),
        ("if j <= k then a_j <= a_k", "k^2", true),
        ("if j <= k then a_j <= a_k", "k (100 - k)", false),
    ] {
        let text = format!("index k, j\nreal a_k\nassume {assumption}\nlemma form: a_k = {form}\nlemma: 1 <= 0");
        assert_eq!(
            Draft::new(&text).rule("form").check().err(),
            (!holds).then_some(Rejection::Assumption(0)),
            "{text}"
        );
    }
}

#[test]
fn a_sequence_of_counts_stays_whole() {
    let counts = |next: &str| {
        let draft = Draft::new(&format!("index k\nnat m_k\nassume step: m_{{k+1}} = {next}\nlemma: 1 <= 0"));
        draft.rule("step").entry("m", &[None], "1024").recurrence("m", 1, &[(GreaterEqual, 0)])
    };
    counts("2 m_k").accepted();
    counts("m_k/2").has_a_bad_name();
    counts("m_k - 1").has_a_bad_name();
}

#[test]
fn loops_nest() {
    let nested = |restart: &str| {
        let text = format!(
            "index s, k\nreal w_s, x_{{s,k}}\nassume start: x_{{s,0}} = w_s\nassume inner: x_{{s,k+1}} = x_{{s,k}} + 1
             assume outer: w_{{s+1}} = {restart}\nlemma: w_s <= 5"
        );
        let draft = Draft::new(&text).rule("start").rule("inner").rule("outer").entry("w", &[None], "0");
        draft.recurrence("x", 2, &[]).recurrence("w", 1, &[]).set("s", "2")
    };
    nested("x_{s,3}").accepted().set("s", "1").rejected(Rejection::Step);
    nested("x_{s+1,3}").has_a_bad_name();
}

#[test]
fn a_long_sum_of_earlier_entries_is_defined_if_each_term_is() {
    let summing = |term: &str| recurring(&format!("assume step: a_{{k+1}} = sum_{{j=0}}^{{999}} {term}"), "1");
    summing("a_k/(j + 1)").accepted();
    summing("a_k/(j - 999)").has_a_bad_name();
    summing("a_k/1000").recurrence("a", 1, &[(Greater, 0)]).accepted();
    summing("a_k (500 - j^2)").recurrence("a", 1, &[(Greater, 0)]).has_a_bad_name();
}

#[test]
fn a_sum_of_varying_terms_is_known_only_by_their_common_sign() {
    for (fact, holds) in [
        ("sum_{j=0}^{k} j^2 >= 0", true),
        ("sum_{j=0}^{k} (5 - j) >= 0", false),
        ("sum_{j=0}^{k} min(1, 5 - j) >= 0", false),
        ("sum_{j=2}^{k+2} j = (k + 1) (k + 2)", false),
        ("sum_{j=2}^{k+2} j <= sum_{j=2}^{k+2} j", true),
        ("sum_{j=3}^{k} 2 = 2 max(k - 2, 0)", true),
    ] {
        assert_eq!(Draft::new(&format!("index k, j\nassume {fact}\nlemma: 1 <= 0")).check().is_ok(), holds, "{fact}");
    }
}

#[test]
fn a_rule_that_is_an_assumption_holds_by_construction() {
    let rooted = |more: &str| {
        let text = format!(
            "index k\nreal a_k\nassume step: a_{{k+1}} = log(2 + a_k^2) + sum_{{j=0}}^{{k}} a_j\n{more}\nlemma: 1 <= 0"
        );
        Draft::new(&text.replace("index k", "index k, j"))
    };
    let finish = |draft: Draft| draft.rule("step").entry("a", &[None], "1").recurrence("a", 1, &[]);
    finish(rooted("").entry("a", &[Some(0)], "1")).accepted();
    finish(rooted("").entry("a", &[Some(1)], "1")).breaks_an_assumption();
    finish(rooted("lemma late: a_{k+3} = 0").rule("late")).breaks_an_assumption();
    finish(rooted("").entry("a", &[None], "1")).breaks_an_assumption();
}

#[test]
fn only_terms_within_a_range_are_listed() {
    let draft = Draft::new("index k, j\nreal a_k\nassume if k >= 3 then sum_{j=0}^{k-3} a_j = 1\nlemma: 1 <= 0");
    let draft = draft.edit(|witness| witness.horizon = 3);
    draft.entry("a", &[Some(1)], "1").entry("a", &[None], "0").breaks_an_assumption();
}

#[test]
fn every_coordinate_of_a_recurrence_is_bounded() {
    let toward = |bound: &str| {
        let text = format!(
            "index k\nvector x_k, z\nassume step: x_{{k+1}} = (x_k + z)/2\nassume <x_k, z> <= {bound}\nlemma: 1 <= 0"
        );
        let draft = Draft::new(&text).rule("step").entry("x", &[None], "0 0").set("z", "1 1");
        draft.recurrence("x", 1, &[(GreaterEqual, 0), (LessEqual, 1)]).edit(|witness| witness.dimension = 2)
    };
    toward("2").accepted();
    toward("1.99").breaks_an_assumption();
}

#[test]
fn a_case_must_fit_its_name() {
    let good = recurring("assume step: a_{k+1} = a_k", "1").accepted();
    good.clone().entry("a", &[Some(-1)], "0").rejected(Rejection::Malformed);
    let (own, other) = (good.name("a", 1), good.name("b", 1));
    let copied = good.edit(|witness| _ = witness.names.insert(other, witness.names[&own].clone()));
    copied.rejected(Rejection::Malformed);
}
