//! What the search finds, and how it is shown.

use optverify::algebra::Rat;
use optverify::kernel::witness::{Case, Failure, Object, Refuted};
use optverify::search::Effort;
use optverify::search::witness::{complete, describe, failing_condition, model, plot, refute};

use super::{Draft, curve, rationals, read};

const DESCENT: &str = "real L, eta\nfunction f: smooth(L)\nassume 0 < eta <= 1/L\nindex k\nvector x_k
assume x_{k+1} = x_k - eta grad f(x_k)";

fn counterexample(draft: &Draft) -> Refuted {
    let find = |effort| refute(&draft.assumptions(), draft.goal(), effort);
    find(Effort::Quick).or_else(|| find(Effort::Full)).expect("a counterexample")
}

/// Every step of the file that ends in `# false` is refuted, and the others are not.
fn judge(text: &str) {
    let theory = read(text);
    for (id, step) in theory.steps() {
        let line = text.lines().nth(theory.sources.position(theory.entries[id].span).line - 1).unwrap();
        let assumptions: Vec<_> = theory.assumptions(id).map(|(_, formula)| formula).collect();
        let (find, is_false) = (|effort| refute(&assumptions, &step.formula, effort), line.ends_with("# false"));
        let found = find(Effort::Quick).or_else(|| is_false.then(|| find(Effort::Full))?);
        assert_eq!(found.is_some(), is_false, "{line}");
        if let Some(refuted) = found {
            assert!(Refuted::new(refuted.witness().clone(), &assumptions, &step.formula).is_ok(), "{line}");
            assert!(describe(&refuted, &assumptions, &step.formula).contains(" = "), "{line}");
        }
    }
}

#[test]
fn steps_about_numbers_and_vectors() {
    judge(include_str!("numbers.txt"));
}

#[test]
fn steps_of_deterministic_methods() {
    judge(include_str!("methods.txt"));
}

#[test]
fn steps_of_stochastic_methods() {
    judge(include_str!("stochastic.txt"));
}

#[test]
fn steps_with_noise_and_nested_loops() {
    judge(include_str!("noise.txt"));
}

#[test]
fn a_slip_in_the_descent_lemma_gets_a_plain_counterexample_and_its_range() {
    let draft = Draft::new(&format!("{DESCENT}\nlemma: f(x_{{k+1}}) <= f(x_k) - 1/(2 L) ||grad f(x_k)||^2"));
    let (refuted, assumptions) = (counterexample(&draft), draft.assumptions());
    assert_eq!(describe(&refuted, &assumptions, draft.goal()), "f(x) = x^2/2, L = 1, eta = 1/2, x_0 = 1, k = 0");
    let Failure::Sides(left, right) = refuted.failure() else { panic!("{:?}", refuted.failure()) };
    assert_eq!([left[0].to_string(), right[0].to_string()], ["1/8", "0"]);
    assert_eq!(failing_condition(&refuted, &assumptions, draft.goal()).unwrap().to_string(), "eta < 1/L");
    assert_eq!(counterexample(&draft).witness(), refuted.witness());
    let picture = plot(&refuted, draft.goal()).unwrap();
    assert!(picture.points.contains(&("x_{k+1}".to_owned(), 0.5)), "{:?}", picture.points);
    assert!(picture.graphs[0].1.iter().all(|(x, y)| (x * x / 2.0 - y).abs() < 1e-12));
}

#[test]
fn no_range_is_named_for_a_step_that_fails_elsewhere_too() {
    for step in ["f(x_{k+1}) >= f(x_k)", "if eta = 1/L then f(x_{k+1}) <= f(x_k) - eta ||grad f(x_k)||^2"] {
        let draft = Draft::new(&format!("{DESCENT}\nlemma: {step}"));
        assert_eq!(failing_condition(&counterexample(&draft), &draft.assumptions(), draft.goal()), None, "{step}");
    }
}

#[test]
fn descriptions_give_what_no_rule_does() {
    let shown = |draft: Draft| describe(&draft.check().unwrap(), &draft.assumptions(), draft.goal());
    let twice = Draft::new("index k\nreal a_k\nassume copy: a_1 = a_0\nassume step: a_{k+2} = a_k\nlemma: a_k <= 0");
    let twice = twice.rule("copy").rule("step").entry("a", &[Some(0)], "3").entry("a", &[None], "7");
    assert_eq!(shown(twice.recurrence("a", 1, &[]).set("k", "5")), "a_0 = 3, k = 5");
    let free = Draft::new("index k\nreal a_k\nlemma: a_k <= 0").entry("a", &[Some(0)], "0").entry("a", &[Some(1)], "2");
    assert_eq!(shown(free.entry("a", &[None], "0").set("k", "1")), "a_1 = 2, a_k = 0 otherwise, k = 1");
    for (knots, lines, formula) in [
        ("0", "0 -1  0 1", "abs(x)"),
        ("0", "0 0  1 0", "max(x, 0)^2/2"),
        ("1", "2 -3  0 1", "min(x - 1, 0)^2 - 2 min(x - 1, 0) + x - 3"),
        ("-1 1", "0 -1  1 0  0 1", "[-x - 1/2 up to -1, then x^2/2 up to 1, then x - 1/2]"),
    ] {
        let draft = Draft::new("function f\nlemma: f(0) > 0").function("f", &[], knots, lines);
        assert_eq!(shown(draft), format!("f(x) = {formula}"));
    }
}

#[test]
fn models_exist_only_for_consistent_assumptions() {
    let has_model = |rest: &str| {
        let draft = Draft::new(&format!("{DESCENT}\nreal mu\nassume f is strongly_convex(mu)\n{rest}"));
        model(&draft.assumptions(), &draft.goal().conditions).is_some()
    };
    assert!(has_model("lemma: if k >= 100 L/mu, f(x_k) > 3 then 0 <= 1"));
    assert!(!has_model("lemma: if mu > L then 0 <= 1"));
    assert!(!has_model("assume f(x_{k+1}) <= f(x_k) - 1\nlemma: 0 <= 1"));
}

#[test]
fn given_values_are_completed() {
    let draft = Draft::new(&format!("{DESCENT}\nassume L = 1, eta = 1/2\nlemma: f(x_100) <= 0"));
    let from = |start: &str| {
        let function = Case::Given(Vec::new(), Object::Function(Rat::ZERO, vec![curve("", "1 0")]));
        let first = Case::Given(vec![Some(0)], Object::Numbers(rationals(start)));
        complete(&draft.assumptions(), draft.goal(), 1, &[(draft.name("f", 0), function), (draft.name("x", 1), first)])
    };
    let Failure::Sides(left, _) = from("1").unwrap().failure().clone() else { panic!() };
    assert_eq!(left[0].exact(), Some(&Rat::new(1, 2).pow(201)));
    assert!(from("0").is_none());
}
