//! Members, outcomes, expectations, and what a name may depend on.

use optverify::kernel::witness::{Refuted, Rejection};
use optverify::term::{Formula, Op, Relation, Term};

use super::Draft;

/// A walk `x_k` whose steps are 2 with probability 1/3 and -1 otherwise.
fn walk(rest: &str) -> Draft {
    let draft = Draft::new(&format!(
        "index k\nrandom i, i_k\nvector a_i, x_k, y_k, z\nreal t_k\nrandom vector g_k
         assume noise: g_k = a_{{i_k}}\nassume step: x_{{k+1}} = x_k + g_k\n{rest}"
    ));
    let draft = draft.chances("i", 0, "1/3 2/3").entry("a", &[Some(0)], "2").entry("a", &[Some(1)], "-1");
    draft.rule("noise").rule("step").entry("x", &[None], "0").recurrence("x", 1, &[]).set("k", "2")
}

#[test]
fn probabilities_are_positive_and_add_up_to_one() {
    let good = walk("lemma: E[||a_i||^2] <= 1").accepted();
    for chances in ["1/3 1/3", "1 0", "3/2 -1/2", ""] {
        good.clone().chances("i", 0, chances).rejected(Rejection::Malformed);
    }
}

#[test]
fn expectations_average_what_is_not_given() {
    for fact in [
        "E[x_k] = 0",
        "E[||x_k||^2] = 2 k",
        "E_k[x_{k+1}] = x_k",
        "E_k[||x_{k+2}||^2] = ||x_k||^2 + 4",
        "E_{k+1}[x_{k+1}] = x_{k+1}",
        "E[||E_k[x_{k+3}]||^2] = 2 k",
        "E_k[E[x_k]] = 0",
        "E[<a_i, g_k>] = 0",
        "E[<g_k, g_k>] = 2",
    ] {
        walk(&format!("lemma: {fact}")).rejected(Rejection::Step);
    }
    for fact in ["E[x_k] = x_k", "E_k[x_{k+1}] = x_{k+1}", "E[||x_k||]^2 = E[||x_k||^2]"] {
        walk(&format!("lemma: {fact}")).accepted();
    }
}

#[test]
fn the_step_fails_on_the_given_outcome() {
    let draft = walk("lemma: ||g_k|| >= 2");
    let draw = draft.name("i", 1);
    let drawing = |step, member| draft.clone().edit(|witness| witness.outcome = vec![(draw, vec![step], member)]);
    drawing(2, 1).accepted();
    drawing(2, 0).rejected(Rejection::Step);
    drawing(1, 1).rejected(Rejection::Step);
    drawing(2, 2).rejected(Rejection::Step);
    walk("lemma: 0 ||a_i|| >= 2").entry("a", &[None], "1").set("i", "1/2").rejected(Rejection::Step);
    walk("lemma: ||a_i|| >= 2").set("i", "1").accepted().set("i", "2").rejected(Rejection::Step);
}

#[test]
fn assumptions_hold_for_every_member_and_outcome() {
    for (assumption, holds) in [
        ("||a_i|| <= 2", true),
        ("||a_i|| >= 2", false),
        ("||g_k|| >= 1", true),
        ("||g_k|| >= 2", false),
        ("E_k[g_k] = 0", true),
        ("E_k[x_{k+1}] = x_k", true),
        ("E[x_{k+1}] = x_k", false),
        ("E[||x_k + g_k||^2] <= E[||x_k||^2] + 2", true),
        ("E[||x_k + g_k||^2] <= E[||x_k||^2] + 1.9", false),
        ("E[||x_k||^2] <= 1000", false),
        ("E[||x_k + g_k||^2]/2 <= E[||x_k||^2]/2 + 1", true),
        ("2 E[||x_k + g_k||^2] <= 2 E[||x_k||^2] + 4", true),
        ("if k >= 3 then E[(1 + ||x_k||^2)^2]/E[1 + ||x_k||^2] = E[1 + ||x_k||^2 + <x_k, g_k>]", false),
        ("if k >= 3 then E[x_k] = x_k", false),
        ("if k >= 3 then E[||x_k + g_k||^2] <= ||E[x_k]||^2 + 2", false),
        ("if k >= 3 then E[||x_k||^2] E[<x_k, g_k + x_k>] = E[||x_k||^4]", false),
    ] {
        let verdict = walk(&format!("assume {assumption}\nlemma: 1 <= 0")).check();
        assert_eq!(verdict.err(), (!holds).then_some(Rejection::Assumption(2)), "{assumption}");
    }
}

#[test]
fn a_name_sees_only_earlier_draws() {
    for (rule, allowed) in [
        ("y_k = x_k", true),
        ("y_k = E_k[x_{k+1}]", true),
        ("z = x_0", true),
        ("z = E[x_2]", true),
        ("y_k = g_k", false),
        ("y_k = a_{i_k}", false),
        ("y_k = x_{k+1}", false),
        ("y_k = E_{k+1}[x_{k+1}]", false),
        ("z = x_1", false),
        ("t_k = ||x_k||", false),
    ] {
        let draft = walk(&format!("lemma rule: {rule}\nlemma: 1 <= 0")).rule("rule");
        if allowed {
            draft.accepted();
        } else {
            draft.clone().has_a_bad_name();
            draft.chances("i", 0, "1").accepted();
        }
    }
}

#[test]
fn a_defined_name_at_a_random_index_refutes_nothing() {
    let fact = "V_{abs(ceil(||x_k||))} = E[||x_{abs(ceil(||x_k||))}||^2]";
    walk(&format!("define V_k = E[||x_k||^2]\nlemma: {fact}")).rejected(Rejection::Step);
}

#[test]
fn an_expectation_of_a_sum_to_any_index_is_not_taken_for_the_sum() {
    let fact = "E[sum_{j=0}^{k} ||g_j||^2] = E_{k+1}[sum_{j=0}^{k} ||g_j||^2]";
    walk(&format!("index j\nassume if k >= 1 then {fact}\nlemma: 1 <= 0"))
        .edit(|it| it.horizon = 0)
        .breaks_an_assumption();
}

/// No file gives these: an average of nonzero values may be zero, and a random condition picks out some outcomes.
#[test]
fn conditioning_serves_only_linear_relations_on_all_outcomes() {
    let draft = walk("lemma: if k >= 1 then k >= 0\nlemma: <g_0, z> > 0\nlemma: 1 <= 0").set("z", "1");
    let steps: Vec<&Formula> = draft.theory.steps().map(|(_, step)| &step.formula).collect();
    let [k, g, z] = [("k", 0), ("g", 1), ("z", 0)].map(|(name, subscripts)| draft.name(name, subscripts));
    let at = |step: Term| Term::new(Op::Symbol(g), &[step]);
    let mean = (at(k.into()) + at(0.into()) * 1).dot(z.into()).expect(&[]);
    let late = steps[0].conditions[0];
    for formula in [
        Formula::new(vec![late], mean.relate(Relation::NotEqual, 0)),
        Formula::new(vec![late, steps[1].fact], mean.exceeds(0)),
    ] {
        assert_eq!(
            Refuted::new(draft.witness.clone(), &[&formula], draft.goal()).err(),
            Some(Rejection::Assumption(0))
        );
    }
}
