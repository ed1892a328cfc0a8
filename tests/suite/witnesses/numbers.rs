//! Undefined terms, irrational values, and inequalities for all values.

use optverify::algebra::Rat;
use optverify::kernel::witness::{Cause, End, Failure, Interval, Object, Refuted, Rejection};
use optverify::term::{Fold, Formula, Op, Sort, Term};

use super::Draft;

fn failure(step: &str) -> Result<Failure, Rejection> {
    let draft = Draft::new(&format!("index j\nreal a_j\ndefine b_j = j\nlemma: {step}")).entry("a", &[None], "1");
    draft.check().map(|refuted| refuted.failure().clone())
}

#[test]
fn undefined_terms_refute() {
    for (term, cause) in [
        ("0 (1/0)", Cause::ZeroDivisor),
        ("0^{-1}", Cause::ZeroDivisor),
        ("0^{-1/2}", Cause::ZeroDivisor),
        ("1/(sqrt(8) - 2 sqrt(2))", Cause::ZeroDivisor),
        ("sqrt(-1)", Cause::NegativeRoot),
        ("(-8)^{1/3}", Cause::NegativeRoot),
        ("log(0)", Cause::Logarithm),
        ("sum_{j=0}^{1} a_{j-1}", Cause::NegativeIndex),
        ("sum_{j=0}^{1} b_{j-1}", Cause::NegativeIndex),
        ("min_{j=1}^{0} a_j", Cause::EmptyRange),
    ] {
        assert!(
            matches!(failure(&format!("{term} = {term}")), Ok(Failure::Undefined(found, _)) if found == cause),
            "{term}"
        );
    }
}

#[test]
fn true_statements_about_numbers_are_not_refuted() {
    for step in [
        "0^0 = 1",
        "0^{1/2} = 0",
        "(-2)^{-3} = -1/8",
        "sqrt(0) = 0",
        "sum_{j=3}^{1} 1/0 = 0",
        "prod_{j=3}^{1} 0 = 1",
        "prod_{j=1}^{4} j = 24",
        "sum_{j=1}^{4} j = 10",
        "max_{j=0}^{3} (j (3 - j)) = 2",
        "sqrt(2) sqrt(3) = sqrt(6)",
        "4^{3/2} = 8",
        "8^{1/3} = 2",
        "exp(log(3)) = 3",
        "log(6) <= log(2) + log(3)",
        "exp(1)^2 >= exp(2)",
        "ceil(sqrt(2)^2) = 2",
        "prod_{j=1}^{9999} j^j > 0",
        "floor(3/2) + min(1, 2) + 2 max(1, 2) = 6",
        "1/((1 + sqrt(2)) (1 + sqrt(3))) + 1/(1 + sqrt(2)) = (2 + sqrt(3))/((1 + sqrt(2)) (1 + sqrt(3)))",
        "1/(1 + sqrt(2)) + 1/(1 + sqrt(3)) = (2 + sqrt(2) + sqrt(3))/((1 + sqrt(2)) (1 + sqrt(3)))",
        "exp(4096) >= 2^{5909}",
        "exp(5000) >= 2^{7000}",
        "exp(-5000) > 0",
        "exp(-5000) <= 1",
        "1/(1 - sqrt(2)) <= 0",
        "1/(1 - sqrt(2)) = -1 - sqrt(2)",
        "floor(sqrt(2) sqrt(8)) = 4",
    ] {
        assert_eq!(failure(step), Err(Rejection::Step), "{step}");
    }
}

#[test]
fn false_statements_about_irrationals_are_refuted() {
    for step in [
        "sqrt(2) sqrt(3) < sqrt(6)",
        "sqrt(10^{30} + 1) <= 10^{15}",
        "exp(1) <= 2.71828",
        "log(2) >= 0.69315",
        "2^{1/3} >= 1.26",
        "ceil(log(3)) = 1",
        "floor(3/2) + min(1, 2) + 2 max(1, 2) < 6",
        "exp(1)^2 - exp(1) <= 4",
    ] {
        assert!(matches!(failure(step), Ok(Failure::Sides(..))), "{step}");
    }
}

#[test]
fn long_fractions_are_enclosed() {
    assert_eq!(failure("(2/3)^{900} (3/2)^{900} <= 1"), Err(Rejection::Step));
    assert_eq!(failure("(2/3)^{900} (3/2)^{900} >= 1"), Err(Rejection::Step));
    let Ok(Failure::Sides(left, _)) = failure("(2/3)^{900} <= 0") else { panic!() };
    let exact = Rat::new(2, 3).pow(900);
    assert!(left[0].low.finite().unwrap() < &exact && &exact < left[0].high.finite().unwrap());
}

#[test]
fn enclosures_contain_the_value_and_are_narrow() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (top, bottom) = (rng.i32(1..300), rng.i32(10..200));
        let value = f64::from(top) / f64::from(bottom);
        let functions = [
            ("exp(", libm::exp(value)),
            ("exp(-", libm::exp(-value)),
            ("log(", libm::log(value)),
            ("sqrt(", libm::sqrt(value)),
        ];
        for (function, expected) in functions {
            let Ok(Failure::Sides(left, _)) = failure(&format!("{function}{top}/{bottom}) <= -9")) else { panic!() };
            let [low, high] = [&left[0].low, &left[0].high].map(|end| end.finite().unwrap().to_f64());
            let play = 1e-14 * expected.abs();
            assert!(low <= expected + play && expected - play <= high, "{function}{value})");
            assert!(high - low <= 1e-5 * expected.abs().max(1.0), "{function}{value})");
        }
    }
}

/// An accepted `for all` assumption must hold on a grid, and many true ones must be accepted.
#[test]
fn inequalities_for_all_values_agree_with_a_grid() {
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(2), 0);
    let monomials = ["1", "s", "t", "s^2", "s t", "t^2", "s^3", "abs(s)", "sqrt(t^2)"];
    let values = |s: &Rat, t: &Rat| [Rat::ONE, s.clone(), t.clone(), s * s, s * t, t * t, s.pow(3), s.abs(), t.abs()];
    let grid: Vec<Rat> = (-8..=8)
        .map(|count| Rat::new(count, 2))
        .chain([Rat::from(-99), Rat::from(99), Rat::new(1, 9), Rat::new(-1, 9)])
        .collect();
    for _ in 0..600 {
        let mut inequality = || {
            let terms: Vec<(i64, usize)> =
                (0..rng.u32(1..4)).map(|_| (rng.i64(-2..4), rng.u32(..9) as usize)).collect();
            let sum: Vec<String> =
                terms.iter().map(|(factor, at)| format!("({factor}) ({})", monomials[*at])).collect();
            let strict = rng.bool();
            let holds = move |s: &Rat, t: &Rat| {
                let sum =
                    terms.iter().fold(Rat::ZERO, |sum, (factor, at)| sum + Rat::from(*factor) * &values(s, t)[*at]);
                sum.is_positive() || sum.is_zero() && !strict
            };
            (format!("{} {} 0", sum.join(" + "), if strict { ">" } else { ">=" }), holds)
        };
        let [(first, first_holds), (second, second_holds), (fact, fact_holds)] = [(); 3].map(|()| inequality());
        let text = format!("assume for all real s, real t: if {first}, {second} then {fact}\nlemma: 1 <= 0");
        if Draft::new(&text).check().is_ok() {
            accepted += 1;
            for (s, t) in grid.iter().flat_map(|s| grid.iter().map(move |t| (s, t))) {
                assert!(!first_holds(s, t) || !second_holds(s, t) || fact_holds(s, t), "{text}\nat {s}, {t}");
            }
        }
    }
    assert!(accepted > 150, "{accepted}");
}

#[test]
fn coarse_enclosures_still_contain_the_value() {
    let tops = (1..40).map(|top| 256 * top).chain(4090..4200).chain((4200..17_000).step_by(29));
    for (top, precision) in tops.flat_map(|top| [(top, 8), (top, 11)]) {
        let value = f64::from(top) / 4096.0;
        let terms = [
            ("exp(", libm::exp(value)),
            ("exp(-", libm::exp(-value)),
            ("log(", libm::log(value)),
            ("sqrt(", libm::sqrt(value)),
        ];
        for (function, expected) in terms {
            let draft = Draft::new(&format!("lemma: {function}{top}/4096) <= -9")).edit(|it| it.precision = precision);
            let Failure::Sides(left, _) = draft.check().unwrap().failure().clone() else { panic!() };
            let [low, high] = [&left[0].low, &left[0].high].map(|end| end.finite().unwrap().to_f64());
            assert!(low <= expected && expected <= high, "{function}{value})");
        }
    }
}

#[test]
fn assumptions_about_all_numbers_are_accepted_only_if_true() {
    for (fact, holds) in [
        ("if s >= 0 then s t^2 >= 0", true),
        ("if s <= 0, t <= 0 then s t >= 0", true),
        ("if s >= 0 then s t >= 0", false),
        ("if s >= 1 then s^3 >= 1", true),
        ("if s >= 1 then (s - 2)^3 >= 0", false),
        ("if s >= 1 then s^3 <= 9", false),
        ("if s <= -1 then s^3 >= -9", false),
        ("if s > 0 then 1/s <= 1000", false),
        ("if s >= 1 then s t <= 1000", false),
        ("if s >= 1, t >= 1 then s t >= t", true),
        ("exp(s) <= 1000", false),
        ("if s <= 0 then s^3 >= 0", false),
        ("2^s >= 1", false),
        ("if s >= 0 then sqrt(s)^3 = s sqrt(s)", true),
        ("if s >= 0 then (1 + sqrt(s))^3 = 1 + 3 s + (3 + s) sqrt(s)", true),
    ] {
        let draft = Draft::new(&format!("assume for all real s, real t: {fact}\nlemma: 1 <= 0"));
        assert_eq!(draft.check().is_ok(), holds, "{fact}");
    }
}

#[test]
fn bounds_of_a_power_or_exponential_may_be_attained() {
    for fact in ["exp(k) > 1", "0^k = 0", "exp(1/(k + 1)) >= 2", "if k >= 1 then exp(1/k) <= 2"] {
        let draft = Draft::new(&format!("index k\nassume {fact}\nlemma: 1 <= 0"));
        draft.edit(|witness| witness.horizon = 0).breaks_an_assumption();
    }
}

#[test]
fn a_check_ends_when_its_work_is_spent() {
    let draft = Draft::new("index j\nlemma: sum_{j=1}^{100} j <= 0").accepted();
    assert!(Refuted::within(draft.witness.clone(), &[], draft.goal(), &mut 50).is_err());
}

/// No file gives these, but the kernel does not rely on that.
#[test]
fn malformed_formulas_are_rejected() {
    let draft = Draft::new("index k\nreal a\nlemma: k >= 1").set("k", "0").set("a", "5/2").accepted();
    assert_eq!(draft.check().unwrap().witness(), &draft.witness);
    let check = |goal: Formula| Refuted::new(draft.witness.clone(), &[], &goal).err();
    let loose = Term::new(Op::Bound(0, Sort::Real), &[]).exceeds(0);
    for fact in [draft.goal().fact, loose, 1.into()] {
        let unlisted = Formula { variables: Vec::new(), conditions: Vec::new(), fact };
        assert_eq!(check(unlisted), Some(Rejection::Malformed));
    }
    let sum = Term::fold(Fold::Sum, draft.name("k", 0), 0.into(), draft.name("a", 0).into(), 1.into());
    assert_eq!(check(Formula::new(Vec::new(), sum.at_most(0))), Some(Rejection::Step));
}

#[test]
fn the_enclosure_of_a_range_contains_both_ends() {
    let range = Interval { low: End::At(Rat::new(1, 4)), high: End::At(Rat::new(1, 2)) };
    for (term, ends) in [("exp(-a)", [-0.5, -0.25].map(libm::exp)), ("log(a)", [0.25, 0.5].map(libm::log))] {
        let draft = Draft::new(&format!("real a\nlemma: {term} <= -9")).edit(|witness| witness.precision = 8);
        let refuted = draft.object("a", &[], Object::Any(range.clone(), [false; 2])).check().unwrap();
        let Failure::Sides(left, _) = refuted.failure() else { panic!() };
        let [low, high] = [&left[0].low, &left[0].high].map(|end| end.finite().unwrap().to_f64());
        assert!(low <= ends[0] && ends[1] <= high, "{term}");
    }
    let near_zero = Object::Any(Interval { low: End::ZERO, ..range }, [true, false]);
    Draft::new("real a\nlemma: exp(1/a) >= 100").object("a", &[], near_zero).rejected(Rejection::Step);
}

/// At these values the first term of the series is exact, so rounding hides no error in the rest.
#[test]
fn logarithms_are_enclosed_to_a_few_units() {
    for units in 1..85 {
        let text = format!("lemma: log({}/{}) <= -9", 256 + units, 256 - units);
        let refuted = Draft::new(&text).edit(|witness| witness.precision = 8).check().unwrap();
        let Failure::Sides(left, _) = refuted.failure() else { panic!() };
        let [low, high] = [&left[0].low, &left[0].high].map(|end| end.finite().unwrap().to_f64());
        let expected = 2.0 * libm::atanh(f64::from(units) / 256.0);
        assert!(low <= expected && expected <= high && high - low <= 16.0 / 256.0, "{text}");
    }
}
