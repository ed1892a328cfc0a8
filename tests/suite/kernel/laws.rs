//! Each law of the normal form where it holds, and beside it where it does not.

use optverify::kernel::{Normalizer, Rule, Sign, Theorem, is_known_at, obligations, promises};
use optverify::term::{Definition, Fold, Op, Role, Sort, Symbol, Term};

use super::{alike, all, name, read};

/// Each line is `left == right` or `left <> right`.
#[track_caller]
fn compare(lines: &str) {
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (left, right) = line.split_once(" == ").or(line.split_once(" <> ")).unwrap();
        assert_eq!(alike(read(left), read(right)), line.contains(" == "), "{line}");
    }
}

#[test]
fn laws_of_powers_and_roots() {
    compare(
        "
        a^{k+1} == a a^k
        a^{k-1} <> a^k/a
        a^{b+c} <> a^b a^c
        2^{b-c} == 2^b/2^c
        2^{b/2} <> 2^b
        (9/44)^k == 3^{2 k}/(2^{2 k} 11^k)
        1^b == 1
        2^b <> 1
        11^b <> 1
        (1/2)^b <> 2^b
        4^b 2^{-b} == 2^b
        4^b <> 2^b
        2^{b+1} == 2 (2^b)
        (3/11)^{b+1} == 3/11 (3/11)^b
        a^b <> 1
        a^0 == 1
        1/(a b^2) == a^{-1} b^{-2}
        1/a^{1/2} == sqrt(a)/a
        a^{3/2} == a sqrt(a)
        a^{1/3} <> 1
        exp(a)^b == exp(a b)
        ||u||^4 == <u, u>^2
        ||u||^3 == <u, u> ||u||
        abs(a)^3 == a^2 abs(a)
        (1 + sqrt(a))^3 == 1 + 3 a + (3 + a) sqrt(a)
        sqrt(a^2) <> a
        sqrt(a^2/b^4) == abs(a/b^2)
        sqrt(a^2/b) <> abs(a)
        sqrt(a^2/b^3) <> abs(a/b)
        ||a u|| == abs(a) ||u||
        ||a u|| <> a ||u||
        ||-3 u|| == 3 ||u||
        <u, v> w <> <u, w> v
        ",
    );
}

#[test]
fn laws_of_other_functions() {
    compare(
        "
        abs(-2) + sqrt(9) + exp(0) + log(1) + ceil(1/2) + floor(-1/2) == 6
        ceil(1/2) == 1
        floor(a) == -ceil(-a)
        exp(log(a)) + log(exp(b)) == a + b
        max(a, a + 1) + 2 min(b + 1, b) == a + 1 + 2 b
        max(a, b) == max(b, a)
        max(a, b) <> min(a, b)
        f(u - u) == f(0)
        ",
    );
}

#[test]
fn laws_of_ranges() {
    compare(
        "
        sum_{n=0}^{N} (t_{n+1} - t_n) + sum_{n=0}^{N} t_n == sum_{n=1}^{N+1} t_n
        sum_{n=2}^{N+3} t_n == sum_{n=0}^{N-1} t_{n+2} + t_{N+2} + t_{N+3}
        sum_{n=k}^{N} a <> (N - k + 1) a
        sum_{n=k}^{N} a == max(N - k + 1, 0) a
        sum_{n=1}^{N} a == N a
        sum_{n=0}^{N-k} t_n <> sum_{n=0}^{N-k-1} t_n + t_{N-k}
        sum_{n=1}^{N} (a + b t_n)/(c t_n) == a/c sum_{n=1}^{N} 1/t_n + N b/c
        sum_{n=1}^{N} <u, x_n> == <u, sum_{n=1}^{N} x_n>
        sum_{n=1}^{N} <u, x_n>^2 <> <u, sum_{n=1}^{N} x_n>
        sum_{n=1}^{N} <u, x_n> x_n == sum_{n=1}^{N} <x_n, u> x_n
        sum_{n=1}^{N} <u, x_n> A(x_n) <> sum_{n=1}^{N} <u, A(x_n)> x_n
        sum_{n=1}^{N} <u, x_n> v <> sum_{n=1}^{N} <v, x_n> u
        prod_{n=1}^{2} t_n == t_1 t_2
        min_{n=1}^{2} t_n == min(t_1, t_2)
        max_{n=0}^{N} t_n <> max(max_{n=0}^{N-1} t_n, t_N)
        E[f_i(u) sum_{n=1}^{N} f_i(x_0) t_n] == E[f_i(u) f_i(x_0)] sum_{n=1}^{N} t_n
        E[<x_k, sum_{n=1}^{N} x_n>] == sum_{n=1}^{N} E[<x_k, x_n>]
        E[f(x_k) sum_{n=1}^{N} f(x_n)] == sum_{n=1}^{N} E[f(x_k) f(x_n)]
        E[(sum_{n=1}^{N} f(x_n))^2] <> sum_{n=1}^{N} E[f(x_n)]
        E[sum_{n=1}^{N} f(x_n)/f(x_k)] <> sum_{n=1}^{N} E[f(x_n)]
        E[(sum_{n=1}^{N} f(x_n))/f(x_k)] <> sum_{n=1}^{N} E[f(x_n)]
        ",
    );
    let vectors = Normalizer::default().canonical(read("sum_{n=1}^{N} <u, x_n> v")).unwrap();
    assert!(vectors.is(Sort::Vector));
}

#[test]
fn laws_of_expectations() {
    compare(
        "
        E_k[f(x_k) f(x_{k+1})] == f(x_k) E_k[f(x_{k+1})]
        E[f(x_k) f(x_{k+1})] <> E[f(x_k)] E[f(x_{k+1})]
        E[f(x_k) f_{i_k}(x_{k+1})] == E[f(x_k) E_k[f_{i_k}(x_{k+1})]]
        E[<x_k, x_{k+1}>] == E[<x_k, E_k[x_{k+1}]>]
        E_j[f(x_k) f_{i_k}(u)] <> E_j[f(x_k)] E[f_i(u)]
        E_k[f_{i_k}(x_k)] == E_k[f_i(x_k)]
        E_k[f_{i_k}(x_{k+1})] <> E_k[f_i(x_{k+1})]
        E_j[f_{i_k}(u)] <> E[f_i(u)]
        E[f_{i_k}(u) f_{i_j}(u)] <> E[f_i(u)]^2
        E[f_{i_k}(u) f_{i_{k+1}}(u)] == E[f_i(u)]^2
        E[f_{i_k}(u) f_{i_{k+1}}(u)] <> E[f_i(u)^2]
        E[f_i(u)^2] <> E[f_i(u)]^2
        E[E_k[f(x_j)]] == E[f(x_j)]
        E_0[f(x_j)] == E[f(x_j)]
        E_k[f(x_j)] <> E[f(x_j)]
        E_k[E_j[f(x_N)]] <> E_k[f(x_N)]
        E_{k+1}[E_k[f(x_N)]] == E_k[f(x_N)]
        E_k[E_{k+1}[f(x_N)]^2] <> E_{k+1}[f(x_N)]^2
        ",
    );
}

#[test]
fn what_leaves_a_sum_must_be_defined_by_itself() {
    let identity =
        |goal: Term| Theorem::new(Rule::Combine { goal, sign: Sign::Sum(Vec::new()), facts: 0 }, &[]).unwrap();
    let sum = read("sum_{n=1}^{N} 1/(a + n - n)");
    let twice = identity((sum + sum).equals(sum * 2));
    assert!(twice.hypotheses().iter().any(|fact| alike(*fact, read("a != 0"))), "{twice:?}");
}

#[test]
fn a_random_step_is_never_settled() {
    let (random, value) = (read("abs(ceil(f(x_1)))"), read("f(x_k)"));
    assert!(!is_known_at(value.expect(&[random]), &all(&["k"])));
    assert!(!is_known_at(value, &[random + read("k")]));
    assert!(Normalizer::default().form(value.expect(&[random])).is_err());
    assert!(!Normalizer::default().precedes(&[random], &[random]));
}

#[test]
fn an_ignored_argument_still_decides_whether_a_fact_is_true() {
    let ignoring = Definition::new("g", &[Symbol::local(Sort::Real, 0)], 0, 1.into());
    let fact = Term::new(Op::Call(ignoring), &[read("log(f(x_{k+1}))")]).exceeds(0);
    assert!(!is_known_at(fact, &all(&["k"])));
    assert!(is_known_at(fact, &all(&["k + 1"])));
}

#[test]
fn a_gradient_promises_nothing_of_other_points() {
    let everywhere = |facts: Vec<Term>| facts.iter().any(|fact| alike(*fact, read("for all z: f(z) > 0")));
    let gradient = read("r").gradient_at(read("u"));
    assert!(everywhere(obligations(gradient)) && !everywhere(promises(gradient)));
    assert!(everywhere(promises(read("r is convex"))));
}

#[test]
fn only_a_name_of_the_process_is_settled_at_a_step() {
    let fixed = Symbol::new("e", 0, Sort::Real, Role::Fixed, &[Sort::Natural, read("i").checked_sort().unwrap()]);
    assert!(is_known_at(Term::new(Op::Symbol(fixed), &all(&["N", "i_k"])), &all(&["k + 1"])));
    assert!(!is_known_at(Term::new(Op::Symbol(fixed), &all(&["0", "i_k"])), &all(&["k"])));
}

#[test]
fn a_sum_whose_limit_is_drawn_stays_inside_the_mean() {
    let sum = Term::fold(Fold::Sum, name("j"), 0.into(), read("ceil(f_i(u))"), read("t_j"));
    let normal = Normalizer::default().canonical(sum.mean_over(name("i"))).unwrap();
    assert!(matches!(normal.op(), Op::Mean(_)), "{normal:?}");
}

#[test]
fn a_random_condition_that_cannot_be_stated_for_all_outcomes_is_never_met() {
    for term in ["E[log(prod_{n=0}^{N} f(x_n))]", "E[log(prod_{n=0}^{N} (sum_{m=0}^{n} f(x_m)))]"] {
        assert_eq!(obligations(read(term)), [Term::falsehood()], "{term}");
    }
}

#[test]
fn only_closed_numbers_and_vectors_have_forms() {
    for term in [read("f"), read("a > 0"), Term::new(Op::Bound(0, Sort::Real), &[])] {
        assert!(Normalizer::default().form(term).is_err());
    }
}

#[test]
fn only_a_random_sum_of_squares_counts_as_nonnegative_under_an_expectation() {
    let asks = |term: &str, fact: &str| obligations(read(term)).iter().any(|own| alike(*own, read(fact)));
    assert!(asks("E[sqrt(a + sum_{n=0}^{k} t_n^2 ||x_n||^2)]", "for all real z: a + z^2 >= 0"));
    for body in ["f(x_n)", "t_n ||x_n||^2", "f(x_n)^3", "-||x_n||^2", "(||x_n||^2 - 1)"] {
        assert!(asks(&format!("E[sqrt(sum_{{n=0}}^{{k}} ({body}))]"), "for all real z: z >= 0"), "{body}");
    }
}
