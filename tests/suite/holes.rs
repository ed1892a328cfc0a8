//! Best constants, worst cases, sweeps and potential functions.

use optverify::{Checked, Status, Verdict};

use crate::program::Folder;

const SMOOTH: &str = "function f: convex, smooth(1)\nvector x^*\nassume x^* minimizes f\nindex k, j\nvector x_k, y_k\n";
const DESCENT: &str = "assume x_{k+1} = x_k - grad f(x_k)\n";
const WORST_CASE: &str = include_str!("../../docs/constants/worst_case.txt");

fn check(text: &str) -> Checked {
    optverify::check_text("test.txt", text)
}

/// For each step: the values of its holes, with `!` if an instance attains the bound, or why there are none.
fn values(text: &str) -> Vec<String> {
    let checked = check(text);
    assert!(checked.status() != Status::BadInput, "{:?}", checked.diagnostics);
    let show = |step: &optverify::check::CheckedStep| match (&step.filled, &step.verdict) {
        (Some(filled), Verdict::Proved(_)) => {
            let values: Vec<String> = filled.values.iter().map(|(_, value)| value.to_string()).collect();
            values.join(", ") + if filled.tight { "!" } else { "" }
        }
        (_, Verdict::Unknown(why)) => format!("{why:?}"),
        (_, verdict) => verdict.name().to_owned(),
    };
    checked.steps.iter().map(show).collect()
}

fn assert_near(value: &str, expected: f64) {
    let found = value.parse::<optverify::algebra::Rat>().unwrap_or_else(|_| panic!("{value}")).to_f64();
    assert!((-1e-8..1e-6).contains(&(found / expected - 1.0)), "{found} for {expected}");
}

/// Each line with a hole ends with `#= VALUE`, as [`values`] spells it. An instance is optional without `!`.
fn assert_labelled(text: &str) {
    let claims: Vec<(&str, &str)> = text.lines().filter_map(|line| line.split_once("#= ")).collect();
    let found = values(text);
    assert_eq!(found.len(), claims.len());
    let wrong: Vec<_> = claims
        .iter()
        .zip(found)
        .filter(|((_, expected), found)| expected != found && *expected != found.trim_end_matches('!'))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn single_steps_of_many_methods() {
    assert_labelled(include_str!("samples/constants/steps.txt"));
}

#[test]
fn holes_beside_maxima_norms_and_numbers() {
    assert_labelled(include_str!("samples/constants/shapes.txt"));
}

#[test]
fn holes_beside_expectations() {
    assert_labelled(include_str!("samples/constants/random.txt"));
}

#[test]
fn worst_cases_of_many_methods() {
    assert_labelled(include_str!("samples/constants/worst.txt"));
}

#[test]
fn a_bound_in_several_dimensions_comes_with_points_that_break_a_stronger_one() {
    let checked = check(
        "operator A: strongly_monotone(1), lipschitz(2)\nvector x, y
        lemma: ||x - y - (A(x) - A(y))/4||^2 <= ?c ||x - y||^2",
    );
    let filled = checked.steps[0].filled.as_ref().unwrap();
    assert_eq!((filled.values[0].1.to_string().as_str(), filled.tight), ("3/4", false));
    assert!(filled.remarks[0].starts_with("within a relative 2e-6 of the best that the class"), "{:?}", filled.remarks);
    // A rotation by 60 degrees, scaled by 2.
    assert_eq!(filled.worst.as_deref(), Some("roughly y = 0, A(y) = 0, x = (1, 0), A(x) = (1, 1.73)"));
}

#[test]
fn an_unproved_value_may_lean_on_proved_steps_only() {
    let setting = "real m\nfunction f: smooth(1)\nassume for all u: f(u) >= m\nindex k, j\nvector x_k\n";
    let claim = "lemma: sum_{j=0}^{k} ||grad f(x_j)||^2 <= ?c (f(x_0) - m)";
    let after = |gain: &str| {
        values(&format!("{setting}{DESCENT}lemma: f(x_{{k+1}}) <= f(x_k) - {gain} ||grad f(x_k)||^2\n{claim}"))
    };
    assert_eq!(after("1/2")[1].trim_end_matches('!'), "2");
    let broken = after("1");
    assert_eq!(broken[0], "refuted");
    assert!(broken[1].trim_end_matches('!') == "2" || broken[1].contains("seems to be 2,"), "{broken:?}");
}

#[test]
fn a_long_recurrence_of_irrational_steps_is_enclosed() {
    let method = "real t_k\nassume t_0 = 1, t_{k+1} = (1 + sqrt(1 + 4 t_k^2))/2, y_0 = x_0
        assume x_{k+1} = y_k - grad f(y_k), y_{k+1} = x_{k+1} + (t_k - 1)/t_{k+1} (x_{k+1} - x_k)
        lemma: f(x_14) - f(x^*) <= ?c ||x_0 - x^*||^2";
    // The worst function has one slope along the whole path, which the method follows for this distance.
    let (mut t, mut x, mut y) = (1.0_f64, 0.0, 0.0);
    for _ in 0..14 {
        let next = (1.0 + (1.0 + 4.0 * t * t).sqrt()) / 2.0;
        (t, x, y) = (next, y + 1.0, y + 1.0 + (t - 1.0) / next * (y + 1.0 - x));
    }
    assert_near(&values(&format!("{SMOOTH}{method}"))[0], 1.0 / (4.0 * x + 2.0));
}

#[test]
fn an_irrational_step_may_stand_inside_a_projection() {
    let text = "function f: convex, lipschitz(1)\nset C\nvector x^*\nassume x^* minimizes f over C\nindex k, j
        vector x_k, g_k\nassume g_k in subgrad f(x_k), x_{k+1} = proj(C, x_k - 1/sqrt(6) g_k), ||x_0 - x^*|| <= 1
        lemma: min_{j=0}^{5} (f(x_j) - f(x^*)) <= ?c";
    assert_near(&values(text)[0], 1.0 / 6.0_f64.sqrt());
}

#[test]
fn weights_are_shared_by_claims_and_may_stand_beside_an_index() {
    let claims = "define V_k = k (f(x_k) - f(x^*)) + ?a ||x_k - x^*||^2
        lemma: V_{k+1} <= V_k\nlemma: V_k <= (k + 1)/2 ||x_k - x^*||^2";
    assert_eq!(values(&format!("{SMOOTH}{DESCENT}{claims}")), ["1/2", "1/2"]);
}

#[test]
fn worst_cases_are_exact_and_attained() {
    let claims = "lemma: f(x_7) - f(x^*) <= ?c ||x_0 - x^*||^2
        lemma: ||grad f(x_3)||^2 <= ?c (f(x_0) - f(x^*))
        lemma: ||grad f(x_4)|| <= ?c ||x_0 - x^*||
        lemma: ||x_0 - x^*||^2 >= ?c (f(x_2) - f(x^*))";
    assert_eq!(values(&format!("{SMOOTH}{DESCENT}{claims}")), ["1/30!", "2/7!", "1/5!", "10!"]);
}

#[test]
fn units_do_not_matter() {
    for (smoothness, expected) in [("L", "L/14!"), ("7 * 10^9", "500000000!"), ("1/10^9", "1/14000000000!")] {
        let setting = SMOOTH.replace("smooth(1)", &format!("smooth({smoothness})"));
        let update = format!("assume x_{{k+1}} = x_k - grad f(x_k)/({smoothness})\n");
        assert_eq!(
            values(&format!("real L\n{setting}{update}lemma: f(x_3) - f(x^*) <= ?c ||x_0 - x^*||^2")),
            [expected]
        );
    }
    let strong = SMOOTH.replace("convex", "strongly_convex(9/10)");
    assert_eq!(
        values(&format!("{strong}{DESCENT}lemma: ||x_8 - x^*||^2 <= ?c ||x_0 - x^*||^2")),
        ["1/10000000000000000!"]
    );
}

#[test]
fn distant_inequalities_are_added_when_violated() {
    let text = "function f: convex, lipschitz(1)\nvector x^*\nassume x^* minimizes f\nindex k\nvector x_k, g_k
        assume g_k in subgrad f(x_k), ||x_0 - x^*|| <= 1, x_{k+1} = x_k - 1/2 g_k
        lemma: f(x_6) - f(x^*) <= ?c";
    // The last iterate's bound is known through this recurrence (Zamani and Glineur).
    let s = (0..6).fold(1.0, |s: f64, _| s + 1.0 / s);
    assert_near(&values(text)[0], (s * s / 2.0 - 6.0) / 2.0 + 1.0 / (s * s));
}

#[test]
fn composite_and_operator_methods() {
    let composite = SMOOTH
        .replace("assume x^* minimizes f", "function h: convex\ndefine F(u) = f(u) + h(u)\nassume x^* minimizes F");
    let method = "assume x_{k+1} = prox(1, h, x_k - grad f(x_k))\nlemma: F(x_3) - F(x^*) <= ?c ||x_0 - x^*||^2";
    assert_eq!(values(&format!("{composite}{method}")), ["1/12!"]);
    let resolvent = "operator A: monotone\nvector x^*\nassume A(x^*) = 0\nindex k\nvector x_k
        assume x_{k+1} = x_k - A(x_{k+1})\nlemma: ||x_3 - x_2||^2 <= ?c ||x_0 - x^*||^2";
    assert_eq!(values(resolvent), ["4/27"]);
}

#[test]
fn irrational_step_sizes_get_a_nearby_rational() {
    let text =
        format!("{SMOOTH}assume x_{{k+1}} = x_k - 1/sqrt(2) grad f(x_k)\nlemma: f(x_2) - f(x^*) <= ?c ||x_0 - x^*||^2");
    assert_near(&values(&text)[0], 1.0 / (8.0 / 2.0_f64.sqrt() + 2.0));
}

#[test]
fn a_value_can_be_pasted_and_a_stronger_one_is_not_proved() {
    let claims =
        "lemma: f(x_9) - f(x^*) <= 1/38 ||x_0 - x^*||^2\nlemma: f(x_9) - f(x^*) <= 0.026315789 ||x_0 - x^*||^2";
    let checked = check(&format!("{SMOOTH}{DESCENT}{claims}"));
    assert_eq!(checked.steps.iter().map(|step| step.verdict.is_proved()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn formulas_have_their_cases_and_roots() {
    let text = "real L, mu, eta\nfunction f: strongly_convex(mu), smooth(L)\nassume mu < L, eta > 0\nvector x, y
        lemma: ||x - y - eta (grad f(x) - grad f(y))||^2 <= ?c ||x - y||^2
        lemma: <grad f(x) - grad f(y), x - y> >= ?c ||x - y||^2 + 1/(L + mu) ||grad f(x) - grad f(y)||^2
        lemma: ||x - y||^2 <= <grad f(x) - grad f(y), x - y>/?c
        lemma: <x, y> <= ?c ||x|| ||y||
        lemma: ||eta x + y||^2 = ?c ||x||^2 + 2 eta <x, y> + ||y||^2";
    assert_eq!(values(text), ["max((L eta - 1)^2, (1 - eta mu)^2)!", "L mu/(L + mu)!", "mu!", "1!", "eta^2"]);
}

#[test]
fn a_minimizer_that_plays_no_part_does_not_spoil_a_formula() {
    let setting = SMOOTH.replace("smooth(1)", "smooth(L)");
    let step =
        "assume 0 < eta <= 1/L, x_{k+1} = x_k - eta grad f(x_k)\nlemma: f(x_{k+1}) <= f(x_k) - ?c ||grad f(x_k)||^2";
    assert_eq!(values(&format!("real L, eta\n{setting}{step}")), ["eta (2 - L eta)/2!"]);
}

#[test]
fn expectations_are_split_into_means_and_variances() {
    let text = "index k\nrandom i, i_k\nfunction f_i: strongly_convex(1/4), smooth(1)\nvector x^*, x_k
        assume grad f_i(x^*) = 0, x_{k+1} = x_k - grad f_{i_k}(x_k)
        lemma: E_k[||x_{k+1} - x^*||^2] <= ?c ||x_k - x^*||^2";
    assert_eq!(values(text), ["9/16!"]);
}

#[test]
fn links_that_share_a_hole_get_one_value() {
    let found = values("vector u, v\nlemma: 2 <u, v> <= ?c (||u||^2 + ||v||^2) <= 3 (||u||^2 + ||v||^2)");
    assert!(found == ["1!", "1"] || found == ["3", "3!"], "{found:?}");
}

#[test]
fn a_claim_with_no_best_value_says_why() {
    let cases = [
        ("||u||^2 <= ?c ||v||^2", "may be false for every value"),
        ("<u, v> < ?c (||u||^2 + ||v||^2)", "strict inequality"),
        ("||u||^2 + ?c >= ?c", "cancels"),
        ("<u, v> <= ?a ||u||^2 + ?b ||v||^2", "cannot both be best"),
        ("||u - ?c v||^2 <= ||u||^2", "not linear"),
    ];
    for (claim, reason) in cases {
        let found = values(&format!("vector u, v\nlemma: {claim}"));
        assert!(found[0].contains(reason), "{claim}: {found:?}");
    }
}

#[test]
fn a_formula_knows_that_the_lower_curvature_is_the_smaller() {
    let descent =
        "real mu, L, eta\nfunction f: strongly_convex(mu), smooth(L)\nvector x, x^*\nassume x^* minimizes f, eta > 0\n";
    let claim = "||x - eta grad f(x) - x^*||^2 <= ?c ||x - x^*||^2\n";
    let found = values(&format!("{descent}lemma: {claim}lemma: if eta <= 1/L then {claim}"));
    assert_eq!(found, ["max((L eta - 1)^2, (1 - eta mu)^2)!", "(1 - eta mu)^2!"]);
}

#[test]
fn a_far_subscript_is_like_any_other() {
    let claim = "nat N\nassume N = 2^{63} - 1\nlemma: f(x_{k+N}) - f(x^*) <= ?c ||x_{k+N} - x^*||^2";
    assert_eq!(values(&format!("{SMOOTH}{claim}"))[0].trim_end_matches('!'), "1/2");
}

#[test]
fn a_worst_case_past_a_limit_is_refused_by_name() {
    let terms: Vec<String> = (0..20).map(|at| format!("abs(<x_{{{at}}}, y_0>)")).collect();
    let cases = format!("lemma: {} <= ?c ||y_0||^2", terms.join(" + "));
    let potential = "define V_k = f(x_k) - f(x^*) + ?a ||x_k - x^*||^2\nlemma: V_{k+50} <= ?rho V_k";
    let claims = [
        (cases.as_str(), "256 cases"),
        (potential, "1600 inequalities"),
        ("lemma: f(x_{201}) - f(x^*) <= ?c ||x_0 - x^*||^2", "200 steps"),
        ("lemma: min_{j=0}^{10^9} ||x^*/(j + 1)||^2 <= ?c ||x^*||^2", "1600 inequalities"),
        ("lemma: sum_{j=0}^{499} f(j x^*) - 500 f(x^*) <= ?c ||x^*||^2", "420 vectors"),
    ];
    for (claim, limit) in claims {
        let found = values(&format!("{SMOOTH}{DESCENT}{claim}"));
        assert!(found[0].contains(limit), "{claim}: {found:?}");
    }
}

#[test]
fn potentials_come_with_lines_that_check_when_pasted() {
    let text = include_str!("../../docs/constants/potentials.txt");
    let checked = check(text);
    let rates: Vec<String> = checked.steps.iter().map(|step| step.holes().last().unwrap().1.to_string()).collect();
    assert_eq!(rates[0], "289/400");
    // No potential can beat the rate on a quadratic of the least curvature, which for Nesterov's method is (3/4)².
    assert!((0.5625..0.58).contains(&rates[2].parse::<optverify::algebra::Rat>().unwrap().to_f64()));
    let mut listings = checked.steps.iter().map(|step| step.filled.as_ref().unwrap().remarks.last().unwrap());
    let mut pasted = String::new();
    for line in text.lines().filter(|line| !line.contains("define V")) {
        pasted += if line.contains("?rho") { listings.next().unwrap().split_once('\n').unwrap().1 } else { line };
        pasted += "\n";
    }
    assert_eq!(check(&pasted).status(), Status::Passed, "{pasted}");
}

#[test]
fn settings_are_exact_and_must_fit_the_file() {
    let folder = Folder::with(&[("gd.txt", WORST_CASE)]);
    let with = |settings: &[&str]| {
        let options = settings.iter().flat_map(|setting| ["--set", setting]);
        folder.verify(&["--no-run", "gd.txt"].into_iter().chain(options).collect::<Vec<_>>())
    };
    assert!(with(&["N=2", "h=0.1", "L=7"]).out.contains("?c = 5/2\n"));
    assert!(with(&[]).out.contains("--set N=10"));
    assert_eq!(with(&["N=2", "h=3"]).code, 3);
    for settings in [&["M=2"][..], &["N=1/2"], &["N=1", "N=2"], &["N"]] {
        assert_eq!(with(settings).code, 2, "{settings:?}");
    }
}

#[test]
fn a_sweep_gives_a_table_a_plot_and_a_conjecture() {
    let folder = Folder::with(&[("gd.txt", WORST_CASE)]);
    let swept =
        folder.verify(&["sweep", "gd.txt", "--over", "N=1..5", "--set", "h=1", "--set", "L=2", "--plot", "c.svg"]);
    assert_eq!(swept.code, 0, "{swept:?}");
    assert!(swept.out.contains("4  1/9") && swept.out.ends_with("not proved: ?c = 1/(1 + 2 N)\n"), "{}", swept.out);
    assert!(folder.read("c.svg").contains("<polyline"));
    for range in ["N=5..1", "N=1..9999", "M=1..2", "N=0.5"] {
        assert_eq!(folder.verify(&["sweep", "gd.txt", "--over", range]).code, 2, "{range}");
    }
    assert_eq!(folder.verify(&["sweep", "gd.txt", "--over", "N=1", "--plot", "gd.txt"]).code, 2);
    assert_eq!(folder.read("gd.txt"), WORST_CASE);
}
