//! Each kind of sign, whole and damaged.

use optverify::kernel::Sign::{self, Fact, Product, Sum};
use optverify::kernel::{Rule, Theorem};
use optverify::term::{Op, Sort, Term};

use super::{assert_says, granted, read};

fn combine(facts: &[&str], goal: &str, sign: Sign) -> Option<Theorem> {
    let inputs: Vec<Theorem> = facts.iter().map(|fact| granted(fact)).collect();
    Theorem::new(Rule::Combine { goal: read(goal), sign, facts: facts.len() }, &inputs).ok()
}

/// Facts, a goal, and whether the sign shows it from them.
#[track_caller]
fn judge(sign: Sign, cases: &[(&[&str], &str, bool)]) {
    for (facts, goal, shown) in cases {
        assert_eq!(combine(facts, goal, sign.clone()).is_some(), *shown, "{facts:?} |- {goal}");
    }
}

fn term(text: &str) -> Sign {
    Sign::Term(read(text))
}

#[test]
fn a_fact_gives_no_more_than_it_says() {
    let relations = [">", ">=", "=", "!=", "<=", "<"];
    let follows = [(">", ">="), (">", "!="), ("=", ">=")];
    for (given, wanted) in relations[..4].iter().flat_map(|given| relations.map(|wanted| (*given, wanted))) {
        let shown = given == wanted || follows.contains(&(given, wanted));
        judge(Fact(0), &[(&[&format!("a {given} b")], &format!("a {wanted} b"), shown)]);
    }
    judge(Fact(0), &[(&["b < a"], "a > b", true), (&["a > b"], "a > c", false), (&[], "a > b", false)]);
    judge(Fact(0), &[(&["a > a"], "f is convex", false)]);
    judge(Fact(0), &[(&["f is convex"], "0 >= 0", false), (&["a > 0"], "f is convex", false)]);
    judge(Fact(0), &[(&["a > a"], "false", true), (&["a >= a"], "false", false), (&["a > b"], "false", false)]);
}

#[test]
fn only_a_constant_has_an_evident_sign() {
    judge(term("2"), &[(&[], "2 > 0", true), (&[], "2 = 0", false), (&[], "3 > 0", false)]);
    judge(Sign::Term((-2).into()), &[(&[], "-2 != 0", true), (&[], "-2 >= 0", false)]);
    judge(term("0"), &[(&[], "a >= a", true), (&[], "a > a", false), (&[], "false", false)]);
    judge(term("a"), &[(&[], "a >= 0", false), (&[], "a != 0", false), (&[], "a = 0", false)]);
    let loose = Term::new(Op::Bound(0, Sort::Real), &[]);
    judge(Product(vec![term("0"), Sign::Term(loose)]), &[(&[], "0 = 0", false)]);
    judge(Sign::Term(Term::zero(Sort::Vector)), &[(&[], "u = u", true), (&[], "u = v", false)]);
    let theorem = combine(&["a = 0"], "0 = 0", Product(vec![term("0"), term("1/b")])).unwrap();
    assert_says(&theorem, &["b != 0"], "0 = 0");
}

/// Whatever the kernel concludes must hold for the small values that meet the facts, and the converse.
#[test]
fn sums_and_products_have_exactly_the_signs_that_their_parts_force() {
    let kinds: [(&str, &[i32]); 4] = [(">", &[1]), (">=", &[0, 1]), ("=", &[0]), ("!=", &[-2, -1, 1])];
    for ((left, lefts), (right, rights)) in kinds.iter().flat_map(|left| kinds.map(|right| (*left, right))) {
        let facts = [format!("a {left} 0"), format!("b {right} 0")];
        let facts = [facts[0].as_str(), facts[1].as_str()];
        for (wanted, allowed) in kinds {
            let forced = |join: fn(i32, i32) -> i32| {
                lefts.iter().all(|a| rights.iter().all(|b| allowed.contains(&join(*a, *b).signum())))
            };
            judge(Sum(vec![Fact(0), Fact(1)]), &[(&facts, &format!("a + b {wanted} 0"), forced(|a, b| a + b))]);
            judge(Product(vec![Fact(0), Fact(1)]), &[(&facts, &format!("a b {wanted} 0"), forced(|a, b| a * b))]);
        }
    }
    judge(Product(vec![term("b"), Fact(0)]), &[(&["a >= 0"], "a b >= 0", false), (&["a = 0"], "a b = 0", true)]);
    judge(Sum(vec![term("b"), Fact(0)]), &[(&["a > 0"], "a + b >= 0", false)]);
}

#[test]
fn a_square_is_strict_only_away_from_zero() {
    judge(
        Sign::Square(term("a").into()),
        &[(&[], "a^2 >= 0", true), (&[], "a^2 > 0", false), (&[], "a^2 <= 0", false)],
    );
    judge(
        Sign::Square(term("u - v").into()),
        &[(&[], "||u||^2 + ||v||^2 >= 2 <u, v>", true), (&[], "||u - v||^2 > 0", false)],
    );
    judge(
        Sign::Square(Fact(0).into()),
        &[(&["a != 0"], "a^2 > 0", true), (&["a >= 0"], "a^2 > 0", false), (&["a >= 0"], "a^2 = 0", false)],
    );
}

#[test]
fn only_what_is_not_zero_is_inverted() {
    judge(
        Sign::Inverse(Fact(0).into()),
        &[
            (&["a > 0"], "1/a > 0", true),
            (&["a >= 0"], "1/a >= 0", false),
            (&["a != 0"], "1/a > 0", false),
            (&["a != 0"], "1/a != 0", true),
            (&["a = 0"], "1/a = 0", false),
        ],
    );
}

#[test]
fn strictness_needs_both_halves_of_one_value() {
    judge(
        Sign::Strict([Fact(0), Fact(1)].into()),
        &[
            (&["a >= 0", "a != 0"], "a > 0", true),
            (&["a >= 0", "b != 0"], "a > 0", false),
            (&["a >= 0", "a >= 0"], "a > 0", false),
            (&["a != 0", "a != 0"], "a > 0", false),
        ],
    );
}

#[test]
fn squares_are_compared_only_for_a_nonnegative_side() {
    judge(
        Sign::Dominates([Fact(0), Fact(1)].into(), read("b")),
        &[
            (&["a >= 0", "a^2 >= b^2"], "a >= b", true),
            (&["a >= 0", "a^2 > b^2"], "a > b", true),
            (&["a > 0", "a^2 >= b^2"], "a > b", false),
            (&["a != 0", "a^2 >= b^2"], "a >= b", false),
            (&["a >= 0", "a^2 != b^2"], "a >= b", false),
            (&["a >= 0", "a^2 >= c^2"], "a >= b", false),
        ],
    );
}

#[test]
fn a_bernstein_form_is_strict_only_if_it_is_at_both_ends() {
    let form = |coefficients: &[&str]| {
        Sign::Bernstein([Fact(0), Fact(1), Fact(2)].into(), coefficients.iter().map(|text| term(text)).collect())
    };
    let closed = &["a >= 0", "a <= 1", "1 > 0"][..];
    judge(form(&["1", "0", "1"]), &[(closed, "a^2 + (1 - a)^2 > 0", true), (closed, "a^2 > 0", false)]);
    judge(
        form(&["0", "1"]),
        &[(closed, "a >= 0", true), (closed, "a > 0", false), (&["a > 0", "a <= 1", "1 > 0"], "a > 0", true)],
    );
    judge(form(&["1", "0"]), &[(closed, "1 > a", false), (&["a >= 0", "a < 1", "1 > 0"], "1 > a", true)]);
    judge(form(&["0", "0"]), &[(&["a > 0", "a < 1", "1 > 0"], "0 > 0", false)]);
    judge(form(&["0", "b"]), &[(closed, "a b >= 0", false)]);
    let wide = &["a >= 0", "a <= 2", "2 > 0"][..];
    judge(form(&["0", "1"]), &[(wide, "a/2 >= 0", true), (wide, "2 a >= 0", false)]);
    judge(form(&[]), &[(closed, "0 >= 0", false)]);
    judge(
        form(&["0", "1"]),
        &[
            (&["a != 0", "a <= 1", "1 > 0"], "a >= 0", false),
            (&["a >= 0", "1 != a", "1 > 0"], "a >= 0", false),
            (&["a >= 0", "b >= 0", "1 > 0"], "a >= 0", false),
            (&["a >= 0", "b >= 0", "a + b >= 0"], "a/(a + b) >= 0", false),
        ],
    );
}
