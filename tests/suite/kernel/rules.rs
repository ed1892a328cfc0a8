//! Each rule, used rightly once and then in each way that would prove something false.

use optverify::kernel::{Lift, Proof, Proved, Rule, Sign, Theorem};
use optverify::term::{Formula, Op, Sort, Symbol, Term};

use super::{all, assert_says, granted, name, read, suppose};

#[track_caller]
fn apply(rule: Rule, inputs: &[Theorem]) -> Theorem {
    Theorem::new(rule, inputs).unwrap()
}

#[track_caller]
fn rejects(rule: Rule, inputs: &[Theorem]) {
    let result = Theorem::new(rule, inputs);
    assert!(result.is_err(), "{result:?}");
}

/// The fact, resting on one hypothesis.
fn under(hypothesis: &str, fact: &str) -> Theorem {
    let formula = Formula::new(vec![read(hypothesis)], read(fact));
    let premise = apply(Rule::Premise(formula.closed()), &[]);
    let open =
        formula.variables.iter().fold(premise, |theorem, name| apply(Rule::Instantiate((*name).into()), &[theorem]));
    apply(Rule::Detach, &[open])
}

#[test]
fn premises_and_hypotheses_are_recorded() {
    let both = apply(Rule::Cut, &[granted("a > 0"), suppose("b > 0")]);
    assert_eq!((both.premises(), both.hypotheses()), (&[read("a > 0")][..], &[read("b > 0")][..]));
    rejects(Rule::Premise(read("t_k > 0")), &[]);
    let loose = Term::new(Op::Bound(0, Sort::Real), &[]).exceeds(0);
    for wrong in [read("a"), read("u").exceeds(0), loose] {
        rejects(Rule::Premise(wrong), &[]);
        rejects(Rule::Suppose(wrong), &[]);
        rejects(Rule::Discharge(wrong), &[granted("a > 0")]);
    }
}

#[test]
fn every_rule_counts_its_inputs() {
    let fact = read("a > 0");
    let one = [
        Rule::Promised(fact),
        Rule::Instantiate(fact),
        Rule::Generalize(name("k")),
        Rule::Detach,
        Rule::Discharge(fact),
        Rule::Lift(Lift::Expect(Vec::new())),
    ];
    for rule in one {
        rejects(rule.clone(), &[]);
        rejects(rule, &[suppose("a > 0"), suppose("a > 0")]);
    }
    rejects(Rule::Premise(fact), &[suppose("a > 0")]);
    rejects(Rule::Suppose(fact), &[suppose("a > 0")]);
    rejects(Rule::Cut, &[]);
    rejects(Rule::Rewrite(name("k"), fact), &[suppose("a = b")]);
    rejects(Rule::Combine { goal: fact, sign: Sign::Fact(0), facts: 2 }, &[suppose("a > 0")]);
}

#[test]
fn a_fact_promises_only_what_it_cannot_be_defined_without() {
    assert_says(&apply(Rule::Promised(read("a != 0")), &[granted("1/a > b")]), &[], "a != 0");
    assert_says(&apply(Rule::Promised(read("k - 1 >= 0")), &[suppose("t_{k-1} > 0")]), &["t_{k-1} > 0"], "k - 1 >= 0");
    for (fact, promise) in [
        ("1/a > b", "a > 0"),
        ("sqrt(a) > b", "a > 0"),
        ("a^b > 0", "a >= 0"),
        ("sum_{n=1}^{N} 1/a > b", "a != 0"),
        ("if b > 0 then 1/a > 0", "a != 0"),
        ("E[1/||x_k||] > 0", "for all z: ||z|| > 0"),
        ("E[log(||x_k||)] > 0", "for all z: ||z|| > 0"),
        ("E[log(||x_k||)] > 0", "false"),
        ("||grad f(u)|| > 0", "f is differentiable"),
        ("r(u) > 0", "for all z: f(z) > 0"),
    ] {
        rejects(Rule::Promised(read(promise)), &[suppose(fact)]);
    }
}

#[test]
fn an_instance_is_defined_and_has_the_right_sort() {
    let naturals = || [granted("for all nat n: t_n > 0")];
    assert_says(&apply(Rule::Instantiate(read("k - 1")), &naturals()), &["k >= 1"], "t_{k-1} > 0");
    for wrong in ["a", "k/2", "u", "ceil(||x_k||)"] {
        rejects(Rule::Instantiate(read(wrong)), &naturals());
    }
    assert_says(&apply(Rule::Instantiate(read("u/a")), &[granted("for all z: f(z) > 0")]), &["a != 0"], "f(u/a) > 0");
    rejects(Rule::Instantiate(read("a")), &[granted("a > 0")]);
}

#[test]
fn a_random_value_does_not_enter_an_expectation_that_would_average_it() {
    let point = Symbol::local(Sort::Vector, 0);
    let fact = Term::from(point).dot(read("x_{k+1}")).expect(&[read("k")]).exceeds(0).for_all(&[point]);
    let universal = [apply(Rule::Suppose(fact), &[])];
    apply(Rule::Instantiate(read("x_k")), &universal);
    rejects(Rule::Instantiate(read("x_{k+1}")), &universal);
    rejects(Rule::Instantiate(read("x_j")), &universal);
    rejects(Rule::Instantiate(read("grad f_{i_k}(u)")), &universal);
}

#[test]
fn only_an_unconstrained_variable_is_generalized() {
    assert_says(
        &apply(Rule::Generalize(name("k")), &[under("a > 0", "t_k > 0")]),
        &["a > 0"],
        "for all nat n: t_n > 0",
    );
    rejects(Rule::Generalize(name("k")), &[under("k >= 1", "t_k > 0")]);
    rejects(Rule::Generalize(name("a")), &[granted("a > 0")]);
    rejects(Rule::Generalize(name("N")), &[granted("N > 0")]);
}

#[test]
fn conditions_are_never_lost() {
    let detached = apply(Rule::Detach, &[granted("if a > 0 then b > 0")]);
    assert_says(&detached, &["a > 0"], "b > 0");
    rejects(Rule::Detach, &[granted("a > b")]);
    assert_says(&apply(Rule::Discharge(read("a > 0")), std::slice::from_ref(&detached)), &[], "if a > 0 then b > 0");
    assert_says(
        &apply(Rule::Discharge(read("c > 0")), std::slice::from_ref(&detached)),
        &["a > 0"],
        "if c > 0 then b > 0",
    );
    assert_says(&apply(Rule::Cut, &[detached.clone(), under("c > 0", "a > 0")]), &["c > 0"], "b > 0");
    assert_says(&apply(Rule::Cut, &[detached.clone(), granted("a >= 0")]), &["a > 0"], "b > 0");
    let circle = [detached, under("c > 0", "a > 0"), under("a > 0", "c > 0")];
    assert_says(&apply(Rule::Cut, &circle), &["a > 0", "c > 0"], "b > 0");
}

#[test]
fn rewriting_needs_an_equation_that_holds_where_it_is_used() {
    let slot = Symbol::local(Sort::Vector, 0);
    let value = read("f").at(slot.into());
    let rule = |context: Term| Rule::Rewrite(slot, context.exceeds(0));
    assert_says(&apply(rule(value), &[suppose("u = v"), granted("f(u) > 0")]), &["u = v"], "f(v) > 0");
    rejects(rule(value), &[suppose("u = v"), granted("f(w) > 0")]);
    rejects(Rule::Rewrite(name("u"), read("f(u) > 0")), &[suppose("u = v"), granted("f(u) > 0")]);
    let number = Symbol::local(Sort::Real, 0);
    rejects(Rule::Rewrite(number, Term::from(number).exceeds(0)), &[suppose("a >= b"), granted("a > 0")]);
    apply(rule(value.expect(&[])), &[granted("x_k = u"), granted("E[f(x_k)] > 0")]);
    rejects(rule(value.expect(&[])), &[suppose("x_k = u"), granted("E[f(x_k)] > 0")]);
}

#[test]
fn a_lifted_fact_holds_throughout_what_is_averaged() {
    let given_k = || Rule::Lift(Lift::Expect(all(&["k"])));
    assert_says(&apply(given_k(), &[under("f(x_k) > 0", "f(x_{k+1}) > a")]), &["f(x_k) > 0"], "E_k[f(x_{k+1})] > a");
    rejects(given_k(), &[suppose("f(x_{k+1}) > 0")]);
    rejects(given_k(), &[suppose("f_{i_k}(u) > 0")]);
    rejects(Rule::Lift(Lift::Expect(Vec::new())), &[suppose("f(x_k) > 0")]);
    rejects(given_k(), &[granted("f(x_k) != 0")]);
    rejects(given_k(), &[granted("x_k in C")]);
    assert_says(&apply(Rule::Lift(Lift::Expect(all(&["k - 1"]))), &[granted("a > 0")]), &["k >= 1"], "a > 0");
    assert_says(&apply(Rule::Lift(Lift::Mean(name("i"))), &[granted("f_i(u) > a")]), &[], "E[f_i(u)] > a");
    rejects(Rule::Lift(Lift::Mean(name("i"))), &[suppose("f_i(u) > a")]);
}

#[test]
fn a_sum_is_lifted_over_its_own_range() {
    let sum = |last: &str| Rule::Lift(Lift::Sum(name("k"), read(last)));
    assert_says(&apply(sum("N"), &[under("k <= N", "t_k >= 0")]), &[], "sum_{n=0}^{N} t_n >= 0");
    assert_says(&apply(sum("N - 1"), &[granted("t_k > 0")]), &["N >= 1"], "sum_{n=0}^{N-1} t_n > 0");
    assert_says(&apply(sum("ceil(1/a)"), &[granted("t_k = 0")]), &["a != 0"], "sum_{n=0}^{ceil(1/a)} t_n = 0");
    rejects(sum("N + 1"), &[under("k <= N", "t_k >= 0")]);
    rejects(sum("N"), &[under("k >= 1", "t_k >= 0")]);
    rejects(sum("k"), &[under("k <= k", "t_k >= 0")]);
    rejects(sum("a"), &[granted("t_k >= 0")]);
    rejects(Rule::Lift(Lift::Sum(Symbol::local(Sort::Real, 0), read("N"))), &[granted("a >= 0")]);
}

#[test]
fn equations_serve_the_normal_form_only_where_they_hold() {
    let equal = |goal: &str| Rule::Combine { goal: read(goal), sign: Sign::Sum(Vec::new()), facts: 0 };
    assert_says(&apply(equal("f(x_k) = f(u)"), &[suppose("x_k = u")]), &["x_k = u"], "f(x_k) = f(u)");
    apply(equal("E[f(x_k)] = f(u)"), &[granted("x_k = u")]);
    rejects(equal("E[f(x_k)] = f(u)"), &[suppose("x_k = u")]);
    apply(equal("<2 u, 3 v> = 6 c"), &[granted("<u, v> = c")]);
    rejects(equal("a = b"), &[granted("a >= b")]);
    rejects(equal("a = b"), &[granted("a^2 = b")]);
    rejects(equal("a = b"), &[granted("2 a = b")]);
    rejects(equal("sum_{n=0}^{N-1} t_n = 0"), &[suppose("t_k = 0")]);
    let local = read("t_k = 0").substitute(&[(name("k"), Symbol::local(Sort::Natural, 0).into())]);
    rejects(equal("sum_{n=0}^{N-1} t_n = 0"), &[apply(Rule::Suppose(local), &[])]);
    optverify::check::on_workers(|| rejects(equal("a = 0"), &[granted("a = a + a")]));
}

#[test]
fn cancelling_keeps_the_conditions_of_what_was_cancelled() {
    let identity = |goal: &str| apply(Rule::Combine { goal: read(goal), sign: Sign::Sum(Vec::new()), facts: 0 }, &[]);
    for (goal, needs) in [
        ("a/a = 1", &["a != 0"][..]),
        ("sqrt(a)^2 = a", &["a >= 0"]),
        ("exp(log(a)) = a", &["a > 0"]),
        ("0 t_{k-1} = 0", &["k >= 1"]),
        ("p_{k-1}(u) = ||u||^2", &["k >= 1"]),
        ("p_{abs(ceil(1/a))}(u) = ||u||^2", &["a != 0"]),
        ("0 ||prox(a, h, u)|| = 0", &["a > 0", "h is convex"]),
        ("0 min_{n=1}^{N} t_n = 0", &["1 <= N"]),
        ("0 E[log(f(x_k))] = 0", &["for all z: f(z) > 0"]),
        ("0 sum_{n=1}^{N} log(t_n) = 0", &["for all nat n: if 1 + n <= N then t_{1+n} > 0"]),
    ] {
        assert_says(&identity(goal), needs, goal);
    }
    let each_member = read("f_i is differentiable").for_all(&[name("i")]);
    assert_eq!(identity("0 E[||grad f_{i_k}(x_k)||] = 0").hypotheses(), [each_member]);
}

#[test]
fn a_verdict_rests_on_what_is_in_scope() {
    let formula = |text: &str| Formula::new(Vec::new(), read(text));
    let (first, second) = (formula("a > 0"), formula("b > 0"));
    let link = Formula::new(vec![first.fact], second.fact);
    assert!(Proof::new(granted("a > 0"), &second).is_err());
    assert!(Proof::new(suppose("a > 0"), &first).is_err());
    let proof = Proof::new(apply(Rule::Cut, &[under("a > 0", "b > 0"), granted("a > 0")]), &second).unwrap();
    let proved = Proved::new(&proof, &second, &[&first, &link], &[]).unwrap();
    assert!(Proved::new(&proof, &second, &[&first], &[]).is_err());
    assert!(Proved::new(&proof, &first, &[&first, &link], &[]).is_err());
    let cited = Proof::new(granted("b > 0"), &second).unwrap();
    assert_eq!(Proved::new(&cited, &second, &[&first, &link], &[&proved]).unwrap().assumptions().len(), 2);
    assert!(Proved::new(&cited, &second, &[&first], &[&proved]).is_err());
    assert!(Proved::new(&cited, &second, &[&first, &link], &[]).is_err());
    assert_eq!(cited.premises(), [second.fact]);
    let quantified = Formula { variables: vec![name("b")], ..second.clone() };
    assert!(Proved::new(&cited, &quantified, &[&second], &[]).is_err());
}
