//! Proof files: what each spelling means, and what each slip is told.

use optverify::elaborate::{Hint, Item, Theory, read_text};
use optverify::source::Severity;
use optverify::term::{Formula, Op, Role};
use proptest::prelude::*;

const NAMES: &str = "real a, b, L, eta, L_max, c1\nnat N\nindex k, j\nreal t_k\nvector x, y, x^*, x_k, \\tilde x\n\
                     function f: smooth(L)\nfunction h: convex\nset C\nassume x^* minimizes f\n";

pub fn errors(theory: &Theory) -> Vec<String> {
    let errors = theory.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let show = |error: &optverify::source::Diagnostic| {
        let place = theory.sources.position(error.span);
        format!("{}:{}: {} ({})", place.line, place.column, error.message, error.help.as_deref().unwrap_or_default())
    };
    errors.map(show).collect()
}

/// Each step as it was understood; a `?` marks one that is not refutable.
pub fn steps(theory: &Theory) -> Vec<String> {
    let show = |entry: &optverify::elaborate::Entry| match &entry.item {
        Item::Step(step) => Some(format!("{}{}", step.formula, if step.refutable { "" } else { " ?" })),
        Item::Unchecked { reason } => Some(format!("unchecked: {reason}")),
        _ => None,
    };
    theory.entries.iter().filter_map(show).collect()
}

fn read(text: &str) -> Theory {
    let theory = read_text("test.txt", text);
    assert_eq!(errors(&theory), [""; 0], "{text}");
    theory
}

fn formulas(claim: &str) -> Vec<Formula> {
    read(&format!("{NAMES}lemma: {claim}")).steps().map(|(_, step)| step.formula.clone()).collect()
}

#[track_caller]
fn fails(text: &str, expected: &str) -> Theory {
    let theory = read_text("test.txt", text);
    let errors = errors(&theory);
    assert!(errors.len() == 1 && errors[0].contains(expected), "{text:.300}\nwanted {expected}, got {errors:?}");
    theory
}

#[test]
fn spellings_agree() {
    let same = [
        ("2 L eta >= 0", r"2Lη ≥ 0"),
        ("2 L eta >= 0", r"2 \cdot L \times \eta \geqslant 0"),
        ("L/2 = 1/2", r"\frac L2 = \tfrac12"),
        ("a/b = 1/2", r"\frac ab = ½"),
        ("eta/2 ||x||^2 = 0", r"\frac\eta2 \left\lVert \mathbf{x} \right\rVert^2_2 = 0"),
        ("(a/b) L = 0", "a/b L = 0"),
        ("-(a^2) = L^{-1}", "-a² = L^-1"),
        ("a^{k+1} = a^2", "a^(k+1) = a**2"),
        ("0.001 = 250", "1e-3 = 2.5e2"),
        ("x_{k+1} = x_{10}", "xₖ₊₁ = x_10"),
        ("x_{k+1} = x_k", "x^{(k+1)} = x^k"),
        ("x_{k+1} = x_k", "x^{[k+1]} = {x}_{k}"),
        ("||x - x^*||^2 = a ||x||", "‖x − x*‖² = a*‖x‖"),
        ("||x^*|| <= a ||x||", "||x*|| <= a*||x||"),
        ("x^* = x^*", r"x^\star = x_{\ast}"),
        ("f(x^*) <= f(x^*)", "f(x*) <= f^*"),
        (r"\tilde x = \tilde x", "\\widetilde{\\bm x} = x\u{303}"),
        ("<x, y> = <x^*, y>", r"x^T y = x^{*\top} y"),
        ("<x, y> = <x_k, y>", "x · y = x^{(k)T} y"),
        ("<x_k, y> = 2 <x, y>", r"x^\top_k y = 2<x,y>"),
        ("<x, y> = 0", "<x,y>=0"),
        ("<grad f(x), y> = 0", r"f'(x)^{\mathsf T} y = 0"),
        ("0 < a, b > 0", "0<a, b>0"),
        ("0 < a, b >= 1", "0<a,b>=1"),
        ("a > 0, b > 0", "a, b > 0"),
        ("0 < a, a <= 1", r"a \in (0, 1]"),
        ("abs(a) abs(b) = abs(||x|| - ||y||)", "|a||b| = |||x|| - ||y|||"),
        ("||x - (a ||y|| y)|| = 0", "||x - a ||y|| y|| = 0"),
        ("sqrt(a) = exp(b)", r"\sqrt a = e^{b}"),
        ("max(a, b) = ceil(a) + floor(b)", r"\max\{a, b\} = \lceil a \rceil + ⌊b⌋"),
        ("log(a)/log(2) = (log(a))^2", r"\log_2 a = \ln(a)^2"),
        ("(sum_{j=0}^{N} (a t_j)) + b = 0", r"\sum\limits^N_{j=0} a t_j + b = 0"),
        ("min_{j=0}^{k-1} t_j = max_{j=1}^{k} t_j", r"\min_{0 \le j < k} t_j = \max_{j=1,\dots,k} t_j"),
        ("prox(eta, h, x) = proj(C, x)", r"\operatorname{prox}_{\eta h}(x) = \Pi_C(x)"),
        ("prox(1/L, h, x) = y", r"\mathrm{prox}_{h/L}(x) = y"),
        ("y in subgrad h(x)", r"y \in \partial h(x)"),
        ("x minimizes f over C", r"x = \arg\min_{u \in C} f(u)"),
        ("-grad f(x) in subgrad h(x)", "0 in grad f(x) + subgrad h(x)"),
        ("(y - x)/eta in subgrad h(x)", "y in x + eta subgrad h(x)"),
        ("(sum_{j=0}^{N} (-t_j)) + b = 0", "sum_{j=0}^N -t_j + b = 0"),
        ("f(x^*) = f(x^*)", r"\inf f = \min_u f(u)"),
        ("f is convex, f is smooth(a)", "f is convex, smooth(a)"),
        ("if k >= 1 then t_k > 0", "for all k >= 1: t_k > 0"),
        ("L_max = c1", r"L_{\max} = c1"),
        ("f(x) <= (a + b)", "ｆ（x）\u{A0}＜＝ （a ＋ b）。"),
    ];
    for (plain, other) in same {
        assert_eq!(formulas(plain), formulas(other), "{other}");
    }
}

#[test]
fn what_is_printed_reads_back() {
    let claims = [
        "for all real s, vector u: if s > 0 then ||u/s||^2 >= -(a - b) <u, x_{k+1}>",
        r"prod_{j=1}^{k} t_j^2 <= (1 - a/L)^{k+1} f(\tilde x) + ceil(a) * 2",
        "a != b",
    ];
    for claim in claims {
        assert_eq!(formulas(&formulas(claim)[0].to_string()), formulas(claim));
    }
}

#[test]
fn bound_names_hide_without_capture() {
    let theory =
        read("index k, j\nreal a_k\ndefine D = a_k\nlemma: sum_{k=0}^{j} D = 0\nvector x\nlemma: for all x: x = 0");
    let [(_, sum), (_, all)] = theory.steps().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(sum.formula.variables.iter().map(|name| name.name()).collect::<Vec<_>>(), ["j", "k"]);
    assert_eq!(all.formula.variables.len(), 1);
}

#[test]
fn expectations_bind_what_is_random() {
    let names = "index k\nrandom i, i_k\nfunction f_i\nvector x_k, y\nreal a\n";
    let left =
        |claim: &str| read(&format!("{names}lemma: {claim} = 0")).steps().next().unwrap().1.formula.fact.args()[0];
    assert!(matches!(left("E[f_i(y)]").op(), Op::Mean(_)));
    assert!(matches!(left("E[f_i(x_k)]").view(), (Op::Expect, [mean]) if matches!(mean.op(), Op::Mean(_))));
    assert!(matches!(left(r"\frac1n \sum_{i=1}^n f_i(x_k)").op(), Op::Mean(_)), "an average holds the iterate fixed");
    assert_eq!(left("a/n sum_{i=0}^{n-1} f_i(y)"), left("a E_i[f_i(y)]"));
    assert_eq!(left("E_{i_k}[f_{i_k}(x_k)]"), left("E_k[f_{i_k}(x_k)]"));
    assert_eq!(left("f(y; i) f(x_k, i_k)"), left("f_i(y) f_{i_k}(x_k)"));
    assert_eq!(left("E||x_k||^2"), left("E[||x_k||^2]"));
    assert_eq!(left("E[f_i(y)]^2"), left("(E[f_i(y)])^2"));
    assert_eq!(left("E[f_{i_k}(x_k) | x_k]"), left("E_k[f_{i_k}(x_k)]"));
    fails(&format!("{names}lemma: E[f_{{i_k}}(x_k) | \\mathcal F_{{k+1}}] = 0"), "two readings");
}

#[test]
fn random_vectors_are_not_independent() {
    for declarations in
        ["random vector g, v\nrandom i", "random i\nrandom vector g, v", "random vector g\nrandom i\nrandom vector v"]
    {
        let theory = read(&format!("{declarations}\nreal a_i\nlemma: a_i <g, v> = 0"));
        assert_eq!(theory.steps().next().unwrap().1.formula.variables.len(), 1, "{declarations}");
    }
}

#[test]
fn a_proof_is_seen_by_its_claim_alone() {
    let theory =
        read("real a\ntheorem t: if a > 0 then a >= 0 by h\nproof\n have h: a + 1 > 0 by t\nqed\nlemma: a = a by t");
    let [(have, inner), (theorem, outer), (_, later)] = theory.steps().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((inner.inherited_conditions, &inner.hints[0].0), (1, &Hint::Entries(vec![])));
    assert_eq!((&outer.hints[0].0, &later.hints[0].0), (&Hint::Entries(vec![have]), &Hint::Entries(vec![theorem])));
    assert_eq!(theory.entries[have].visible_until, theorem + 1);
}

#[test]
fn holes_belong_to_their_claim_or_definition() {
    let theory = read("real a\ndefine V = ?w a\nlemma: V <= ?c, ?w >= 0\nlemma: a <= ?c");
    let holes = |(_, step): (_, &optverify::elaborate::Step)| -> Vec<_> {
        step.formula.fact.symbols().iter().filter(|name| name.role() == Role::Hole).copied().collect()
    };
    let holes: Vec<_> = theory.steps().map(holes).collect();
    assert!(holes[0].contains(&holes[1][0]) && !holes[0].contains(&holes[2][0]));
}

#[test]
fn an_edit_leaves_other_terms_alone() {
    let last = |text: &str| read(text).steps().last().unwrap().1.formula.clone();
    let claim = "real a\nlemma: for all u: ||u|| >= a";
    assert_eq!(last(claim), last(&format!("real b\nlemma: for all u: ||u|| >= b\n{claim}")));
}

#[test]
fn uses_point_to_declarations() {
    let theory = read("real eta\nassume small: eta < 1\nlemma: \\eta < 2 by small");
    let line = |span| theory.sources.position(span).line;
    let uses: Vec<_> =
        theory.uses.iter().map(|(span, name)| (line(*span), line(theory.names[*name].declaration))).collect();
    assert_eq!(uses, [(2, 1), (3, 1), (3, 2)]);
}

#[test]
fn a_slip_in_a_claim_is_one_error_and_no_step() {
    let slips = [
        ("a =< b", "10:10: `=<` is not a relation (write `<=`)"),
        ("a => b", "write `>=`"),
        ("1/2L = a", "`1/(2 L)` and `(1/2) L`"),
        ("a^b^2 = 1", "two readings"),
        ("log 2 a = 1", "two readings"),
        ("log 1/a = 1", "`log(1/a)` and `log(1)/a`"),
        ("a in (0, 1)^2", "a vector belongs here"),
        ("a^1/2 = 1", "two readings"),
        ("sum_{j=0}^k-1 t_j = 0", "upper limit"),
        ("1 000 = a", "side by side"),
        ("a <= (b + (a) <= b", "10:13: this `(` is never closed"),
        ("||(x - y|| = 0", "10:10: this `(` is never closed"),
        ("a <= b)", "closes nothing"),
        ("a + <= b", "a term is missing after `+`"),
        ("if a > 0, b > 0", "no `then`"),
        ("a + b", "a term, not a fact"),
        ("a > 0\n b > 0", "11:2: this line has two readings"),
        ("etta > 0", "did you mean `eta`?"),
        ("Leta > 0", "write `L eta`"),
        ("t > 0", "`t` is not declared"),
        ("t^2 > 0", "`t` is not declared"),
        ("x y = 0", "`<u, v>`"),
        ("x^2 = 0", "power of a vector"),
        ("x = 1", "left side is a vector"),
        ("||x||_1 = 0", "Euclidean"),
        ("t_{k/2} = 0", "whole number"),
        ("f = 0", "apply it to a point"),
        ("f(x, y) = 0", "takes one point"),
        ("grad h(x) = 0", "not known to be differentiable"),
        ("f is monotone", "not a class of a function"),
        ("f is L-smooth", "constant in brackets"),
        ("a = 2^{10^9}", "limit of 10000"),
        ("a = (10^1000)^1000", "more bits"),
        ("x_{1000000} = 0", "limit of 10000"),
        ("a = b \u{FFFD}", "not valid UTF-8"),
    ];
    for (claim, expected) in slips {
        let theory = fails(&format!("{NAMES}lemma: {claim}\nlemma: a = a"), expected);
        assert_eq!(steps(&theory), ["a = a"], "{claim}");
    }
}

#[test]
fn a_lost_assumption_blocks_refutation_in_its_scope() {
    let slips = [
        ("assume a > (0", "never closed"),
        ("assume q > a", "`q` is not declared"),
        ("assume t_k = t_{k-1}", "if k >= 1 then"),
        ("assume a < ?c", "hole"),
        ("real q > 0", "only lists names"),
        ("function g: smoth(a)", "did you mean `smooth`?"),
        ("vector (z", "never closed"),
    ];
    for (statement, expected) in slips {
        let theory = fails(&format!("{NAMES}section\n{statement}\nlemma: a = 1\nend\nlemma: a = 2"), expected);
        assert_eq!(steps(&theory), ["a = 1 ?", "a = 2"], "{statement}");
    }
}

#[test]
fn one_slip_does_not_cascade() {
    let slips = [
        ("real a\nlemma: a = 1\nasume a > 0\nlemma: a > 0", "3:1: `asume` is not a keyword"),
        ("real a\nlemma: q > a\nlemma: q > 0\nassume q < 1", "2:8: `q` is not declared"),
        ("real L\nfunction f: smoth(L)\nvector x\nlemma: grad f(x) = 0", "not a class"),
        ("real a\ndefine c = (a\nlemma: c = a", "never closed"),
        ("vector x_k\nlemma: x_0 = x_1", "`index k`"),
        ("real a\nassume h: a > (0\nlemma: a > 0 by h", "never closed"),
        ("real a\nlemma: for all u: u + a = u\nproof\nhave u = u\nqed", "cannot be added"),
        ("real a\nlemma: a = a\nproof\nhave a = a\nlemma: a = a\nproof\nqed", "3:1: this proof has no `qed`"),
        ("section\nreal a\nlemma: a = a", "no `end`"),
    ];
    for (text, expected) in slips {
        fails(text, expected);
    }
}

#[test]
fn a_failed_declaration_leaves_no_other_meaning_behind() {
    let slips = [
        ("random i_k\nindex k\nvector x_k\nlemma: E[x_1] = x_1", "move its declaration above"),
        ("index k\nrandom i_k,\nvector x_k\nlemma: E[x_1] = x_1", "a term is missing"),
        ("index k\nvector x_k\ndefine m = E[x_1]\nrandom vector g_k\nlemma: m = x_1", "comes after an expectation"),
        ("index k\nsection\nreal k\nlemma: k >= 0\nend", "already declared"),
    ];
    for (text, expected) in slips {
        assert_eq!(fails(text, expected).steps().count(), 0, "{text}");
    }
}

#[test]
fn declarations_that_would_change_the_meaning_are_refused() {
    let draws = "index s, k\nrandom i, i_k\nfunction f_i: differentiable\nvector x_k, w\n";
    let slips = [
        ("index k\nvector x_k, x_0", "already a member"),
        ("index k\nvector x_0\nvector x_k", "includes `x_0`"),
        ("index k\nreal a_k\ndefine a_0 = 1", "already a member"),
        ("index k\ndefine a_{k+1} = 1", "bare indexes"),
        ("real L\nlemma: L > 0\nproof\nfunction f: smooth(L)\nqed", "may not assume"),
        ("index k\nvector x_k\nassume E[x_k] = 0\nrandom i_k", "comes after an expectation"),
        (&format!("{draws}assume w = x_3"), "`w` is not random"),
        (&format!("{draws}assume x_{{k+1}} = grad f_i(x_k)"), "plain draw"),
        (&format!("{draws}lemma: if ||x_k|| > 1 then w = 0"), "must not be random"),
        (&format!("{draws}define g(u) = E[||u - x_k||]"), "holds the arguments fixed"),
    ];
    for (text, expected) in slips {
        fails(text, expected);
    }
    read(&format!(
        "{draws}assume x_0 = w\nassume if k >= 2 then x_k = x_{{k-2}}\nlemma: if ||x_0|| > E[||x_k||] then w = 0"
    ));
    read("index s, k\nrandom i\nnat m_s\nreal L_i\nfunction f_i: smooth(L_i)\nvector x_{s,k}\nlemma: x_{s,m_s} = 0");
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: String = (1..40).map(|n| format!("define g{n}(u) = g{0}(g{0}(u))\n", n - 1)).collect();
    let past = [
        format!("lemma: {}1{} = 1", "(".repeat(20_000), ")".repeat(20_000)),
        format!("lemma: {}1{} = 1", "{".repeat(20_000), "}".repeat(20_000)),
        format!("lemma: {}2 = 1", "\\sqrt".repeat(10_000)),
        format!("lemma: {}1 = 1", "1/".repeat(20_000)),
        format!("lemma: {}1 = 1", "1 + ".repeat(50_000)),
        format!("lemma: {} = 1", "9".repeat(5000)),
        format!("define g0(u) = u + u\n{doubling}"),
        "section\n".repeat(1000),
        "assume 1 > 0\n".repeat(1001),
        "lemma: 1 > 0\n".repeat(20_001),
        " ".repeat((2 << 20) + 1),
        " ".repeat((16 << 20) + 1),
    ];
    for text in past {
        fails(&text, "limit");
    }
    read(&format!("section\n{0}end\n{0}", "assume 1 > 0\n".repeat(1000)));
    // The deepest input that is allowed fits on a test thread's stack.
    read(&format!("lemma: {}1{} = 1", "\\frac{1}{(".repeat(31), ")}".repeat(31)));
}

#[rustfmt::skip]
pub const FRAGMENTS: [&str; 72] = [
    "a", "x", "x_k", "f", "f(x)", "k", "i", "C", "2", "0", "?c", "+", "-", "*", "/", "^", "_", "'", "(", ")", "[", "]", "{", "}",
    "|", "||", "<", ">", "=", "<=", ",", ":", ".", " ", " ", "\n", "²", "η", "\u{303}", "sum", "_{j=0}^k", "min", "E", "grad", "prox",
    " in ", " is ", " by ", " if ", " then ", "for all ", "\\frac", "\\sqrt", "\\left", "\\right", "\\text", "\\tilde", "\\underset",
    "\\top", "\\\\", "&", "\\quad", "\\dots", "\\forall", "\\implies", "\\arg\\min", "\\mid", ":=", "\nassume ", "\ndefine ", "\nreal ", "\nproof\n",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_well_sorted_steps_or_a_message(parts in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..14), at in 0..14usize) {
        let (left, right) = parts.split_at(at.min(parts.len()));
        let formula = format!("{} = {}", left.concat(), right.concat());
        let comments: String = NAMES.lines().map(|line| format!("% verify: {line}\n")).collect();
        for (path, text) in [("t.txt", format!("{NAMES}random i\nlemma: {formula}")), ("t.tex", format!("{comments}\\[{formula}\\]")), ("t.md", format!("$${formula}$$"))] {
            let theory = read_text(path, &text);
            prop_assert!(errors(&theory).len() + steps(&theory).len() > 0 || formula.contains(":="), "{text}");
            prop_assert!(theory.steps().all(|(_, step)| step.formula.closed().checked_sort().is_some()), "{text}");
        }
    }
}
