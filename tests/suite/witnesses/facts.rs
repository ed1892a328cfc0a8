//! Classes, minimizers, subgradients, sets and `for all` assumptions.

use optverify::algebra::Rat;
use optverify::kernel::at_points;
use optverify::kernel::witness::{Case, Consistent, End, Interval, Object, Rejection};
use optverify::term::{Sort, Symbol, Term};

use super::{Draft, curve, rationals};

const ABS: (&str, &str) = ("0", "0 -1  0 1");
const HUBER: (&str, &str) = ("-1 1", "0 -1  1 0  0 1");
const WELLS: (&str, &str) = ("-1 1", "1 2  -1 0  1 -2");

/// Checks that the fact is taken as an assumption exactly if it holds, and refuted exactly if it does not.
#[track_caller]
fn decides(declarations: &str, fact: &str, holds: bool, fill: impl Fn(Draft) -> Draft) {
    let assumed = fill(Draft::new(&format!("{declarations}\nassume {fact}\nlemma: 1 <= 0")));
    let claimed = fill(Draft::new(&format!("{declarations}\nlemma: {fact}")));
    if holds {
        assumed.accepted();
        claimed.rejected(Rejection::Step);
    } else {
        assumed.breaks_an_assumption();
        claimed.accepted();
    }
}

fn interval(low: i64, high: i64) -> Object {
    Object::Box(vec![Interval { low: End::At(low.into()), high: End::At(high.into()) }])
}

#[test]
fn classes_of_functions() {
    for (class, (knots, lines), holds) in [
        ("convex", ABS, true),
        ("convex", ("0", "0 1  0 -1"), false),
        ("convex", WELLS, false),
        ("differentiable", HUBER, true),
        ("differentiable", ABS, false),
        ("strongly_convex(1)", ("0", "1 -1  2 1"), true),
        ("strongly_convex(3/2)", ("0", "1 -1  2 1"), false),
        ("strongly_convex(0)", ABS, false),
        ("smooth(1)", WELLS, true),
        ("smooth(1)", ("", "-2 0"), false),
        ("smooth(1)", ("", "2 0"), false),
        ("smooth(9)", ABS, false),
        ("smooth(0)", ("", "0 1"), false),
        ("upper_smooth(1)", ("", "-2 0"), true),
        ("upper_smooth(1/2)", HUBER, false),
        ("upper_smooth(1)", ("0", "0 1  0 -1"), false),
        ("lower_smooth(0)", ("", "5 0"), true),
        ("lower_smooth(1/2)", WELLS, false),
        ("lower_smooth(-1)", ("", "5 0"), false),
        ("lipschitz(1)", HUBER, true),
        ("lipschitz(99/100)", HUBER, false),
        ("lipschitz(1)", ("0", "0 0  0 -2"), false),
        ("lipschitz(1)", ("", "0 2"), false),
        ("lipschitz(1000)", ("0", "0 0  1/1000 0"), false),
    ] {
        decides("function f", &format!("f is {class}"), holds, |draft| draft.function("f", &[], knots, lines));
    }
}

#[test]
fn slopes_of_coordinates_add_in_squares() {
    let fill = |draft: Draft| {
        let plane = Object::Function(Rat::ZERO, vec![curve("", "0 3"), curve("0", "0 -4  0 1")]);
        draft.object("f", &[], plane).edit(|witness| witness.dimension = 2)
    };
    decides("function f", "f is lipschitz(5)", true, fill);
    decides("function f", "f is lipschitz(4.9)", false, fill);
}

#[test]
fn classes_of_defined_functions() {
    let fill = |draft: Draft| draft.function("f", &[], WELLS.0, WELLS.1).set("z", "3");
    let shifted =
        "function f: differentiable\nvector z\ndefine g(u) = f(u - z) + ||u||^2/2\ndefine h(u) = f(u) + 2 ||u - z||";
    for (fact, holds) in [
        ("g is convex", true),
        ("g is smooth(2)", true),
        ("g is smooth(1.9)", false),
        ("g is strongly_convex(1/100)", false),
        ("h is differentiable", false),
        ("grad g(z) = z", true),
        ("grad g(2 z) = z", false),
    ] {
        decides(shifted, fact, holds, fill);
    }
}

#[test]
fn a_function_that_is_not_piecewise_quadratic_decides_no_class() {
    for body in ["||u||^4", "sqrt(1 + ||u||^2)", "1/(1 + ||u||^2)", "exp(||u||^2)"] {
        Draft::new(&format!("define g(u) = {body}\nlemma: g is convex")).rejected(Rejection::Step);
        Draft::new(&format!("define g(u) = {body}\nassume g is smooth(1)\nlemma: 1 <= 0")).breaks_an_assumption();
    }
    let mixed = Draft::new("vector z\ndefine g(u) = ||u||^2 - <u, z>^2\nassume g is convex\nlemma: 1 <= 0");
    mixed.set("z", "1 1").edit(|witness| witness.dimension = 2).breaks_an_assumption();
    decides("vector x\ndefine g(u) = ||u||^4", "grad g(x) = 16 x", true, |draft| draft.set("x", "2"));
}

#[test]
fn classes_of_operators() {
    for (class, rows, holds) in [
        ("monotone", ["0 -1 5", "1 0 0"], true),
        ("monotone", ["1 3 0", "0 1 0"], false),
        ("monotone", ["0 0 0", "0 -1 0"], false),
        ("strongly_monotone(1)", ["1 -7 0", "7 1 0"], true),
        ("strongly_monotone(1/100)", ["0 -1 0", "1 0 0"], false),
        ("lipschitz(5)", ["3 -4 0", "4 3 0"], true),
        ("lipschitz(4.9)", ["3 -4 0", "4 3 0"], false),
        ("lipschitz(3/2)", ["1 1 0", "1 1 0"], false),
        ("cocoercive(1/2)", ["1 -1 0", "1 1 0"], true),
        ("cocoercive(0.51)", ["1 -1 0", "1 1 0"], false),
        ("cocoercive(0)", ["1 0 0", "0 1 0"], false),
    ] {
        decides("operator A", &format!("A is {class}"), holds, |draft| {
            draft.object("A", &[], Object::Affine(rows.map(rationals).into())).edit(|witness| witness.dimension = 2)
        });
    }
    let reflection = "set C\ndefine R(u) = 2 proj(C, u) - u";
    decides(reflection, "R is lipschitz(1)", true, |draft| draft.object("C", &[], interval(0, 1)));
    decides(reflection, "R is monotone", false, |draft| draft.object("C", &[], interval(0, 1)));
}

#[test]
fn minimizers_are_global() {
    for (fact, (knots, lines), point, holds) in [
        ("x minimizes f", WELLS, "-2", true),
        ("x minimizes f", WELLS, "0", false),
        ("x minimizes f", ("-1 1", "1 2  -1 0  1/2 -3/2"), "-2", false),
        ("x minimizes f", ("1", "1 0  -1 2"), "0", false),
        ("x minimizes f", ("-5", "0 1/100  0 0"), "0", false),
        ("x minimizes f", ("5", "0 0  0 -1/100"), "0", false),
        ("x minimizes f", ("", "0 0"), "7", true),
        ("x minimizes f over C", ("", "0 1"), "1", true),
        ("x minimizes f over C", ("", "0 1"), "2", false),
        ("x minimizes f over C", ("", "0 1"), "0", false),
        ("x minimizes f over C", ("", "-1 3/2"), "1", false),
        ("x in C", ABS, "3", true),
        ("x in C", ABS, "31/10", false),
    ] {
        decides("function f\nset C\nvector x", fact, holds, |draft| {
            draft.function("f", &[], knots, lines).object("C", &[], interval(1, 3)).set("x", point)
        });
    }
}

#[test]
fn subgradients_prox_and_projections() {
    for (fact, holds) in [
        ("x in subgrad h(0 x)", true),
        ("-x in subgrad h(0 x)", true),
        ("1.01 x in subgrad h(0 x)", false),
        ("-1.01 x in subgrad h(0 x)", false),
        ("x/2 in subgrad h(x)", false),
        ("prox(2, h, x) = 0", true),
        ("prox(2, h, 5 x) = 3 x", true),
        ("prox(2, h, -5 x) = -3 x", true),
        ("prox(2, h, 5 x) = 4 x", false),
        ("prox(0, h, x) = x", false),
        ("proj(C, 5 x) = 3 x", true),
        ("proj(C, -x) = x", true),
        ("proj(C, 2 x) = x", false),
    ] {
        decides("function h: convex\nset C\nvector x", fact, holds, |draft| {
            draft.function("h", &[], ABS.0, ABS.1).object("C", &[], interval(1, 3)).set("x", "1")
        });
    }
}

#[test]
fn slabs_have_members_and_projections() {
    let fill = |normal: &'static str| {
        move |draft: Draft| {
            let slab = Object::Slab(rationals(normal), Interval { low: End::ZERO, high: End::At(Rat::from(2)) });
            draft.object("C", &[], slab).set("x", "4 2").set("y", "2 0").edit(|witness| witness.dimension = 2)
        }
    };
    for (fact, holds) in
        [("y in C", true), ("x in C", false), ("-y in C", false), ("proj(C, x) = y", true), ("proj(C, y) = x", false)]
    {
        decides("set C\nvector x, y", fact, holds, fill("1 1"));
    }
    fill("0 0")(Draft::new("set C\nvector x, y\nassume x in C\nlemma: x = y")).breaks_an_assumption();
    let lowest = Draft::new("set C\nvector x, y\ndefine g(u) = ||u - y||^2\nlemma: y minimizes g over C");
    fill("1 1")(lowest).rejected(Rejection::Step);
}

#[test]
fn for_all_assumptions_hold_everywhere() {
    for (assumption, (knots, lines), holds) in [
        ("for all u: f(u) >= -1", WELLS, true),
        ("for all u: f(u) > -1", WELLS, false),
        ("for all u: f(u) >= -10^9", ("", "0 1/1000"), false),
        ("for all u: ||grad f(u)||^2 >= 2 f(u)", ("", "1 0"), true),
        ("for all u: ||grad f(u)||^2 >= f(u)/1000", HUBER, false),
        ("for all u: if ||u|| <= 1 then ||grad f(u)||^2 >= 2 f(u)", HUBER, true),
        ("for all u: if ||u|| <= 1.01 then ||grad f(u)||^2 >= 2 f(u)", HUBER, false),
        ("for all u, v: ||grad f(u) - grad f(v)|| <= ||u - v||", HUBER, true),
        ("for all u, v: ||grad f(u) - grad f(v)|| <= 0.99 ||u - v||", HUBER, false),
        ("for all u, v: f(u) >= f(v) + <grad f(v), u - v>", ("0", "0 0  1 0"), true),
        ("for all u, v: f(u) >= f(v) + <grad f(v), u - v>", WELLS, false),
        ("for all u: f(u)/f(u) = 1", HUBER, false),
        ("for all u: if 1/f(u) < 0 then f(u) <= 0", HUBER, false),
    ] {
        let text = format!("function f: differentiable\nassume {assumption}\nlemma: 1 <= 0");
        let draft = Draft::new(&text).function("f", &[], knots, lines);
        assert_eq!(draft.check().err(), (!holds).then_some(Rejection::Assumption(1)), "{assumption}");
    }
}

#[test]
fn malformed_data_is_rejected() {
    let good = Draft::new("nat N\nfunction f\nset C\nvector x\nassume x in C\nlemma: f(x) <= N");
    let good =
        good.set("N", "0").set("x", "1").function("f", &[], "", "0 1").object("C", &[], interval(0, 1)).accepted();
    good.clone().set("N", "-1").rejected(Rejection::Step);
    good.clone().set("N", "1/2").rejected(Rejection::Step);
    good.clone().set("x", "1 1").breaks_an_assumption();
    good.clone().object("C", &[], interval(1, 0)).breaks_an_assumption();
    good.clone().function("f", &[], "1 0", "0 1  0 1  0 1").rejected(Rejection::Step);
    good.clone().function("f", &[], "0", "0 1").rejected(Rejection::Step);
    good.clone().object("f", &[], Object::Affine(vec![rationals("1 0")])).rejected(Rejection::Step);
    good.clone().edit(|witness| witness.dimension = 0).rejected(Rejection::Malformed);
    good.clone().edit(|witness| witness.dimension = 2).breaks_an_assumption();
    good.edit(|witness| witness.names.clear()).breaks_an_assumption();
}

#[test]
fn conditions_must_be_defined_and_hold() {
    let draft = Draft::new("real a\nlemma: if 1/a >= 1 then a >= 1").set("a", "1/2").accepted();
    draft.clone().set("a", "0").rejected(Rejection::Conditions);
    draft.clone().set("a", "-1").rejected(Rejection::Conditions);
    draft.clone().set("a", "1").rejected(Rejection::Step);
    let consistent = |draft: Draft| Consistent::new(draft.witness.clone(), &[], &draft.goal().conditions).is_ok();
    assert!(consistent(draft.clone().set("a", "1")));
    assert_eq!(Consistent::from(draft.check().unwrap()).witness(), &draft.witness);
    assert!(!consistent(draft.set("a", "2")));
}

#[test]
fn a_range_of_values_must_fail_throughout() {
    let any = |open| Object::Any(Interval { low: End::ZERO, high: End::At(Rat::ONE) }, open);
    let draft = Draft::new("real a\nassume a > 0\nlemma: a^2 >= a");
    draft.clone().object("a", &[], any([true, true])).accepted();
    draft.clone().object("a", &[], any([true, false])).rejected(Rejection::Step);
    draft.object("a", &[], any([false, true])).breaks_an_assumption();
}

#[test]
fn a_definition_that_fails_at_the_given_points_refutes_its_fact() {
    for (fact, values, is_refuted) in [
        ("g is smooth(10)", ["2", "0", "0"], true),
        ("g is smooth(16)", ["2", "0", "0"], false),
        ("g is strongly_convex(1)", ["1/4", "0", "1/2"], true),
        ("g is convex", ["1", "0", "2"], false),
        ("g is convex", ["1", "0", "1/2"], false),
        ("x minimizes g", ["0", "0", "0"], true),
        ("x minimizes g over C", ["0", "0", "0"], false),
        ("x minimizes g over C", ["2", "0", "0"], false),
    ] {
        let draft = Draft::new(&format!("vector x\nset C\ndefine g(u) = ||u||^4\nlemma: {fact}"));
        let mut draft = draft.set("x", "1").object("C", &[], interval(1, 3));
        for (name, value) in at_points(draft.goal()).unwrap().variables.into_iter().zip(values) {
            draft.witness.names.insert(name, vec![Case::Given(Vec::new(), Object::Numbers(rationals(value)))]);
        }
        assert_eq!(draft.check().is_ok(), is_refuted, "{fact}");
    }
}

#[test]
fn functions_in_the_plane_are_read_along_both_axes() {
    let fill = |draft: Draft| {
        let plane = Object::Function(Rat::ZERO, vec![curve("1", "1 1  2 0"), curve("-1 0", "3 -1  4 0  5 0")]);
        draft.object("f", &[], plane).set("x", "3 4").edit(|witness| witness.dimension = 2)
    };
    for (fact, holds) in [
        ("g is smooth(10)", true),
        ("g is smooth(9.9)", false),
        ("g is strongly_convex(2)", true),
        ("g is strongly_convex(2.1)", false),
        ("||x|| = 5", true),
        ("||x 2|| + ||2 x|| = 20", true),
    ] {
        decides("function f\nvector x\ndefine g(u) = 2 f(u)", fact, holds, fill);
    }
}

#[test]
fn each_member_and_each_place_in_a_sum_has_its_own_function() {
    let fill = |draft: Draft| {
        let draft = draft.chances("i", 0, "1/2 1/2").function("f", &[Some(0)], "", "1 0");
        draft.function("f", &[Some(1)], "", "3 0").function("h", &[], "", "5 0").set("x", "1")
    };
    let names = "random i\nfunction f_i, h: differentiable\nvector x\ndefine g_i(u) = 2 f_i(u)";
    decides(names, "E[grad f_i(x)] + grad h(x) = 7 x", true, fill);
    decides(names, "E[grad g_i(x)] = 4 x", true, fill);
}

#[test]
fn affine_operators_have_their_constants_and_all_their_minors() {
    let fill = |draft: Draft| draft.object("A", &[], Object::Affine(vec![rationals("2 3")])).set("x", "1");
    decides("operator A\nvector x", "A(x) = 5 x", true, fill);
    let matrix = |rows: [&'static str; 2]| {
        move |draft: Draft| {
            draft.object("A", &[], Object::Affine(rows.map(rationals).into())).edit(|it| it.dimension = 2)
        }
    };
    for (rows, holds) in [
        (["-1 0 0", "0 0 0"], false),
        (["-1 0 0", "0 -1 0"], false),
        (["1 2 0", "2 1 0"], false),
        (["1 2 0", "2 3 0"], false),
        (["1 2 0", "2 4 0"], true),
        (["4 -2 0", "-2 1 0"], true),
        (["3 -2 0", "-2 1 0"], false),
    ] {
        decides("operator A", "A is monotone", holds, matrix(rows));
    }
}

#[test]
fn an_object_must_fit_its_name() {
    let assuming = |fact: &str| {
        let names = "index k\nreal a, t_k\nfunction f\noperator A\nset C\nvector x\ndefine g(u) = k ||u||^2";
        Draft::new(&format!("{names}\nassume {fact}\nlemma: k < 0")).set("x", "1").set("k", "1")
    };
    let line = Object::Function(Rat::ZERO, vec![curve("", "0 1")]);
    assuming("A(x) = A(x)").object("A", &[], line).breaks_an_assumption();
    assuming("f(x) = f(x)").object("f", &[], Object::Function(Rat::ZERO, Vec::new())).breaks_an_assumption();
    assuming("x in C").object("C", &[], Object::Box(Vec::new())).breaks_an_assumption();
    for (low, high) in [(End::Above, End::Above), (End::Below, End::Below), (End::At(Rat::ONE), End::ZERO)] {
        let empty = Object::Box(vec![Interval { low, high }]);
        assuming("proj(C, x) = proj(C, x)").object("C", &[], empty).breaks_an_assumption();
    }
    let point = Symbol::local(Sort::Vector, 0);
    let square = Term::from(point).norm_squared();
    let given =
        |fact: &str, name: &str, body: Term| assuming(fact).object(name, &[], Object::Term(Term::lambda(point, body)));
    given("f(x) = 1", "f", square).accepted();
    given("A(x) = A(x)", "A", square).breaks_an_assumption();
    given("f(x) = k", "f", square * assuming("a = a").name("k", 0)).breaks_an_assumption();
    given("f(x) = 1", "f", Term::from(1) / square).has_a_bad_name();
    let (nothing, any) = (Interval::point(Rat::ONE), Interval::upward_of(Rat::ZERO));
    assuming("a >= 0").object("a", &[], Object::Any(nothing, [true, true])).breaks_an_assumption();
    assuming("t_k >= 0").object("t", &[None], Object::Any(any, [true, true])).breaks_an_assumption();
}

#[test]
fn curved_pieces_and_knots_away_from_zero() {
    for (fact, holds) in [
        ("prox(1/2, h, 0 x) = 3/2 x", true),
        ("3 x minimizes h", true),
        ("2 x minimizes h", false),
        ("4 x minimizes h", false),
        ("x in subgrad f(x)", true),
        ("-x in subgrad f(x)", true),
        ("x in subgrad f(x/2)", false),
        ("f(2 x) + h(x) = -5", true),
    ] {
        decides("function f, h: convex\nvector x", fact, holds, |draft| {
            draft.function("f", &[], "1", "0 -1  0 1").function("h", &[], "", "2 -6").set("x", "1")
        });
    }
}
