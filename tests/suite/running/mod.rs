//! The numeric runs, through the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use optverify::elaborate::{Theory, read_text};
use optverify::numeric::{self, Data, Decay, Family, Options, Runs, StepRuns};

const DESCENT: &str = "real L, mu, eta
function f: strongly_convex(mu), smooth(L)
index k
vector x^*, x_k
assume x^* minimizes f, 0 < eta <= 1/L
assume x_{k+1} = x_k - eta grad f(x_k)
";

fn theory(text: &str) -> Theory {
    let theory = read_text("input.txt", text);
    assert_eq!(theory.diagnostics, []);
    theory
}

fn descent(claims: &str) -> Theory {
    theory(&format!("{DESCENT}{claims}"))
}

fn thorough(instances: usize) -> Options {
    Options { instances: Some(instances), ..Options::thorough() }
}

fn quick(instances: usize) -> Options {
    Options { instances: Some(instances), ..Options::brief() }
}

fn values(pairs: &[(&str, f64)]) -> Vec<(String, f64)> {
    pairs.iter().map(|(name, value)| (name.to_string(), *value)).collect()
}

fn only(runs: Runs) -> StepRuns {
    assert_eq!(runs.steps.len(), 1);
    runs.steps.into_values().next().unwrap()
}

/// The lines whose steps were never exercised, or were violated unless marked as false, or the reverse.
fn misjudged<'a>(text: &'a str, options: &Options) -> Vec<&'a str> {
    let theory = theory(text);
    let lines: Vec<_> = text.lines().collect();
    let judged = numeric::run(&theory, options).steps.into_iter();
    let judged = judged.map(|(id, runs)| (lines[theory.sources.position(theory.entries[id].span).line - 1], runs));
    let is_wrong =
        |(line, runs): &(&str, StepRuns)| runs.instances == 0 || line.ends_with("# false") != (runs.violations > 0);
    judged.filter(is_wrong).map(|(line, _)| line).collect()
}

#[test]
fn false_steps_are_caught_and_true_ones_hold_for_many_methods() {
    let options = Options { iterations: Some(8), ..thorough(32) };
    assert_eq!(misjudged(include_str!("methods.txt"), &options), [""; 0]);
}

#[test]
fn rounding_overflow_and_noise_raise_no_alarm() {
    assert_eq!(misjudged(include_str!("quiet.txt"), &thorough(12)), [""; 0]);
}

#[test]
fn every_family_has_the_constants_that_it_is_asked_for() {
    let text = "real L, l, mu, G
function f: strongly_convex(mu), smooth(L)
function g: upper_smooth(L), lower_smooth(l)
function h: convex, lipschitz(G)
vector x, x^*
assume x^* minimizes g
lemma: f is strongly_convex(mu), f is smooth(L), g is upper_smooth(L), g is lower_smooth(l)
lemma: h is convex, h is lipschitz(G), x^* minimizes g
lemma: grad f(x) in subgrad f(x), x - prox(1, h, x) in subgrad h(prox(1, h, x))
lemma: prox(1/L, f, x) + grad f(prox(1/L, f, x))/L = x
lemma: f is smooth(L/2)    # false";
    for family in Family::ALL {
        assert_eq!(misjudged(text, &Options { family: Some(family), ..quick(40) }), [""; 0], "{family}");
    }
}

#[test]
fn a_step_without_instances_says_why() {
    let runs = only(numeric::run(&descent("lemma: if eta > 2/L then f(x_1) <= f(x_0)"), &Options::brief()));
    assert_eq!((runs.instances, runs.violations), (0, 0));
    assert!(runs.not_exercised.unwrap().contains("no instance was found"));
}

#[test]
fn an_undefined_step_is_a_violation_without_sides() {
    let theory = descent("lemma: f(x_k) - f(x^*) <= ||x_0 - x^*||^2/(2 eta k)");
    let violation = only(numeric::run(&theory, &Options::brief())).violation.unwrap();
    assert_eq!(violation.sides, None);
    assert_eq!(violation.setting.values.last(), Some(&("k".to_owned(), 0.0)));
}

#[test]
fn a_violation_is_found_again_by_its_name() {
    let theory = descent("lemma: ||x_{k+1} - x^*||^2 <= (1 - mu/L) ||x_k - x^*||^2");
    for options in [Options::brief(), Options { seed: 5, ..thorough(16) }] {
        let violation = only(numeric::run(&theory, &options)).violation.unwrap();
        let replay = Some(violation.instance.to_string().parse().unwrap());
        let again = only(numeric::run(&theory, &Options { replay, seed: options.seed, ..Options::thorough() }));
        assert_eq!((again.instances, again.violation), (1, Some(violation)));
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let theory = descent("lemma: ||x_k - x^*||^2 <= (1 - mu eta)^k ||x_0 - x^*||^2\nlemma: f(x_1) <= f(x_0)/2");
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| numeric::run(&theory, &thorough(16)))
    });
    assert_eq!(one, three);
}

#[test]
fn the_worst_rate_of_gradient_descent_is_the_square_of_the_usual_bound() {
    let theory = descent("lemma: ||x_k - x^*||^2 <= (1 - mu eta)^k ||x_0 - x^*||^2");
    let options = Options { values: values(&[("L", 10.0), ("mu", 1.0), ("eta", 0.1)]), ..thorough(32) };
    let rate = only(numeric::run(&theory, &options)).rate.unwrap();
    assert_eq!(rate.to_string(), "claimed 0.90 a step, worst observed 0.81 a step");
    assert!(rate.curve.len() > 12 && rate.curve.iter().all(|point| point.observed <= point.claimed * 1.000001));
}

#[test]
fn a_sublinear_bound_is_fitted_as_a_power() {
    let theory = descent("lemma: if k >= 1 then f(x_k) - f(x^*) <= ||x_0 - x^*||^2/(2 eta k)");
    let claimed = only(numeric::run(&theory, &thorough(16))).rate.unwrap().claimed;
    assert!(matches!(claimed, Decay::Power(exponent) if (exponent + 1.0).abs() < 1e-9));
}

#[test]
fn a_wrong_rate_beyond_enumeration_is_caught_by_sampling() {
    let text = "index k\nrandom i, i_k\nreal c_i\nvector x_k, v
assume ||v|| = 1, x_0 = 0, x_{k+1} = x_k + c_{i_k} v
lemma: E[||x_40||^2] <= 2 E[c_i^2]";
    let runs = only(numeric::run(&theory(text), &Options { components: Some(3), ..thorough(8) }));
    assert!(runs.violation.unwrap().sampled);
}

#[test]
fn progress_reaches_its_total() {
    let left = Arc::new(AtomicU64::new(1));
    let shared = left.clone();
    let progress: numeric::Progress = Arc::new(move |done, total| shared.store(total - done, Ordering::Relaxed));
    numeric::run(&descent("lemma: f(x_1) <= f(x_0)"), &Options { progress: Some(progress), ..Options::brief() });
    assert_eq!(left.load(Ordering::Relaxed), 0);
}

#[test]
fn least_squares_on_data_has_the_minimizer_that_is_known() {
    let data = Data::from_csv("a,b,y\n1,0,2\n0,2,2\n1,2,4\n0,0,0\n").unwrap();
    let text = "real L\nfunction f: convex, smooth(L)\nvector x^*\nassume x^* minimizes f
lemma: f(x^*) = 0\nlemma: ||x^*||^2 = 5\nlemma: f(0) = 3\nlemma: ||x^*||^2 = 5.001    # false";
    assert_eq!(misjudged(text, &Options { data: Some(Arc::new(data)), ..thorough(2) }), [""; 0]);
}

#[test]
fn a_trajectory_lists_each_iterate_and_draw_of_nested_loops() {
    let text = "nat m\nindex s, k\nrandom i, i_{s,k}\nfunction f_i: convex, smooth(1)\nvector w_s, x_{s,k}
assume x_{s,0} = w_s, x_{s,k+1} = x_{s,k} - grad f_{i_{s,k}}(x_{s,k}), w_{s+1} = x_{s,m}";
    let data = Some(Arc::new(Data::from_libsvm("3 1:1\n5 1:1\n7 1:1").unwrap()));
    let options = Options { data, iterations: Some(2), values: values(&[("m", 300.0)]), ..Options::thorough() };
    let mut out = Vec::new();
    numeric::write_trajectory(&theory(text), &options, &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    let value = |start: &str| out.lines().find_map(|line| line.strip_prefix(start)).unwrap().parse::<f64>().unwrap();
    // A unit step on one sample lands on its label.
    for (draw, next) in [("i,0,0,", "x,0,1,"), ("i,0,299,", "w,1,,"), ("i,1,150,", "x,1,151,"), ("i,1,299,", "x,2,0,")]
    {
        assert!((value(next) - (1.0 + 2.0 * value(draw))).abs() < 1e-12, "{next}");
    }
}

#[test]
fn data_is_read_as_people_save_it() {
    let expected = Data::new(vec![1.0, 0.0, 0.5, 2.0], vec![1.0, -1.0]).unwrap();
    for text in [
        "1,0,1\n0.5,2,-1",
        "\u{feff}a,b,c\r\n1, 0, 1\r\n\r\n\"0.5\",2,-1\r\n",
        ",y,a,b\n0,1,1,0\n1,-1,.5,2\n",
        "a, cm;b;y\r1;0;1\r0.5;2;−1",
        "1\t0\t1\n0.5\t2\t-1",
        "\"a;b\",c,y\n1,0,1\n0.5,2,-1",
    ] {
        assert_eq!(Data::from_csv(text).as_ref(), Ok(&expected), "{text}");
    }
    for text in ["+1 1:1 # note\n\n-1 2:2 1:5e-1\r\n", "1 qid:3 0:1\r-1 0:0.5 1:2"] {
        assert_eq!(Data::from_libsvm(text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn bad_data_and_options_are_refused_with_the_cause() {
    let refusals = [
        (Data::from_csv("1,2\n3,,4"), "line 2: 3 columns"),
        (Data::from_csv("1,2\n3,nan"), "line 2: `nan`"),
        (Data::from_csv("Survey\n1,2\n3,4"), "line 1: this row has one column"),
        (Data::from_csv("1;2\n3,5;4"), "line 2: `3,5` has a comma"),
        (Data::from_csv("a,b\n1,yes"), "`yes` is not a finite number, in column 2"),
        (Data::from_csv(""), "no samples"),
        (Data::from_libsvm("1 1:1 1:2"), "given twice"),
        (Data::from_libsvm("1 2"), "expected index:value"),
        (Data::from_libsvm("1 100000000:1"), "limit of 100000"),
        (Data::from_libsvm(&"1 100000:1\n".repeat(2001)), "limit of 200000000"),
    ];
    for (result, cause) in refusals {
        assert!(result.unwrap_err().contains(cause), "{cause}");
    }
    let check = |options: Options| options.check(&descent("")).unwrap_err();
    assert!(check(Options { values: values(&[("l", 1.0)]), ..Options::brief() }).contains("L, eta, mu"));
    assert!(check(Options { dimension: Some(0), ..Options::brief() }).contains("from 1"));
    assert!(check(Options { dimension: Some(1000), components: Some(1001), ..Options::brief() }).contains("1000000"));
}

#[test]
fn work_past_a_limit_is_refused_by_name() {
    let names: Vec<String> = (1..=250).map(|length| "a".repeat(length)).collect();
    let declarations: String =
        ["b", "c", "d", "e"].map(|end| format!("real {}{end}\n", names.join(&format!("{end}, ")))).concat();
    let claims: String = (0..210).map(|at| format!("lemma: if ab > {at} then ab > 0\n")).collect();
    let scopes = theory(&(declarations + &claims));
    let last = numeric::run(&scopes, &quick(1)).steps.pop_last().unwrap().1;
    assert!(last.not_exercised.unwrap().contains("limit of 200000"));
    let endless =
        theory("index k, j\nreal t_k\nassume t_{k+1} = sum_{j=0}^{10^{12} floor(k/50)} t_k\nlemma: t_0 = t_0");
    assert!(numeric::iterates(&endless, &quick(1), "t", &mut |_, _| ()).unwrap_err().contains("operations"));
}

#[test]
fn skipping_over_iterates_gives_the_bits_of_taking_them_one_by_one() {
    let last = |epoch_end: &str| {
        let text = include_str!("../../../benches/running/svrg.txt").replace("= x_{s,m}", epoch_end);
        let values = values(&[("m", 100.0), ("L", 1.0), ("mu", 0.01), ("eta", 0.01)]);
        let options = Options { dimension: Some(11), components: Some(5), iterations: Some(3), values, ..quick(1) };
        let mut last = Vec::new();
        numeric::iterates(&theory(&text), &options, "w", &mut |_, point| last = point.to_vec()).unwrap();
        last
    };
    assert_eq!(last("= x_{s,m}"), last("= 0 (sum_{k=0}^{m} x_{s,k}) + x_{s,m}"));
}
