//! Each axiom, against its statement as a textbook has it.

use optverify::kernel::Schema::{self, *};
use optverify::kernel::{Proof, Rule, Theorem};
use optverify::term::{Class, Formula, Op, Relation, Sort, Symbol, Term};

use super::{all, assert_says, read, says};

type Texts = &'static [&'static str];

const DF: &str = "f is differentiable";
const SUM: &str = "sum_{n=0}^{N} t_n";
const LEAST: &str = "min_{n=0}^{N} t_n";

/// A schema, its terms, all that it must ask for, and what it then says.
#[rustfmt::skip]
const STATEMENTS: &[(Schema, Texts, Texts, &str)] = &[
    (Cases, &["1/a <= b", "c >= 0"], &["a != 0", "if 1/a <= b then c >= 0", "if 1/a > b then c >= 0"], "c >= 0"),
    (Cases, &["a < b", "c >= 0"], &["if a < b then c >= 0", "if a >= b then c >= 0"], "c >= 0"),
    (Cases, &["a > b", "c >= 0"], &["if a > b then c >= 0", "if a <= b then c >= 0"], "c >= 0"),
    (Cases, &["a >= b", "c >= 0"], &["if a >= b then c >= 0", "if a < b then c >= 0"], "c >= 0"),
    (Absurd, &["a > b"], &["false"], "a > b"),
    (Induction, &["for all nat n: t_n > 0"], &["t_0 > 0", "for all nat n: if t_n > 0 then t_{n+1} > 0"], "for all nat n: t_n > 0"),
    (Antisymmetry, &["a", "b"], &["a <= b", "b <= a"], "a = b"),
    (Nonnegative, &["exp(a)"], &[], "exp(a) > 0"),
    (Nonnegative, &["sqrt(a)"], &["a >= 0"], "sqrt(a) >= 0"),
    (Nonnegative, &["abs(a)"], &[], "abs(a) >= 0"),
    (Nonnegative, &["||u||"], &[], "||u|| >= 0"),
    (Nonnegative, &["k N"], &[], "k N >= 0"),
    (AtLeastOne, &["N - k"], &["N > k"], "N >= k + 1"),
    (ZeroDistance, &["u", "v"], &["||u - v||^2 <= 0"], "u = v"),
    (CauchySchwarz, &["u/a", "v"], &["a != 0"], "<u/a, v> <= ||u/a|| ||v||"),
    (Triangle, &["u", "v"], &[], "||u + v|| <= ||u|| + ||v||"),
    (ChoiceBound, &["max(a, b)", "a"], &[], "max(a, b) >= a"),
    (ChoiceBound, &["min(a, b)", "b"], &[], "min(a, b) <= b"),
    (ChoiceBound, &["abs(a)", "-a"], &[], "abs(a) >= -a"),
    (ChoiceMade, &["max(a, b)", "b"], &["b >= a"], "max(a, b) = b"),
    (ChoiceMade, &["min(a, b)", "a"], &["a <= b"], "min(a, b) = a"),
    (ChoiceMade, &["abs(a)", "a"], &["a >= -a"], "abs(a) = a"),
    (CeilAbove, &["a"], &[], "ceil(a) >= a"),
    (CeilBelow, &["a"], &[], "ceil(a) < a + 1"),
    (ExpTangent, &["a", "b"], &[], "exp(a) >= exp(b) + exp(b) (a - b)"),
    (ExpTaylor, &["a", "3"], &[], "exp(a) >= 1 + a + a^2/2 + a^3/6"),
    (Tower, &["E_k[||x_{k+2}||]", "k + 1"], &[], "E_k[||x_{k+2}||] = E_k[E_{k+1}[||x_{k+2}||]]"),
    (ExpOfSum, &["a", "b"], &[], "exp(a + b) = exp(a) exp(b)"),
    (LogTangent, &["a", "b"], &["a > 0", "b > 0", "b != 0"], "log(a) <= log(b) + a/b - 1"),
    (LogOfProduct, &["a", "b"], &["a > 0", "b > 0", "a b > 0"], "log(a b) = log(a) + log(b)"),
    (PowerAsExp, &["a", "k"], &["a > 0"], "a^k = exp(k log(a))"),
    (PowerNonnegative, &["a", "k"], &["a >= 0"], "a^k >= 0"),
    (PowerPositive, &["a", "k"], &["a > 0"], "a^k > 0"),
    (PowerMonotone, &["a", "b", "k"], &["a >= 0", "a <= b", "k >= 0"], "a^k <= b^k"),
    (PowerOfSum, &["a", "b", "k"], &["a >= 0", "if b < 0 then a NONZERO", "if b + k < 0 then a NONZERO"], "a^{b + k} = a^b a^k"),
    (PowerOfProduct, &["a", "b", "0.3"], &["a >= 0", "b >= 0", "a b >= 0"], "(a b)^{0.3} = a^{0.3} b^{0.3}"),
    (EmptyRange, &["sum_{n=k}^{N} t_n"], &["k > N"], "sum_{n=k}^{N} t_n = 0"),
    (EmptyRange, &["prod_{n=k}^{N} t_n"], &["k > N"], "prod_{n=k}^{N} t_n = 1"),
    (SplitRange, &[SUM, "k"], &["0 <= k + 1", "k <= N"], "sum_{n=0}^{N} t_n = sum_{n=0}^{k} t_n + sum_{n=k+1}^{N} t_n"),
    (SplitRange, &["prod_{n=j}^{N} t_n", "k"], &["j <= k + 1", "k <= N"], "prod_{n=j}^{N} t_n = (prod_{n=j}^{k} t_n) (prod_{n=k+1}^{N} t_n)"),
    (SplitRange, &[LEAST, "k"], &["0 <= k + 1", "k <= N", "k + 1 <= N"], "min_{n=0}^{N} t_n = min(min_{n=0}^{k} t_n, min_{n=k+1}^{N} t_n)"),
    (ExtremeBound, &[LEAST, "k"], &["0 <= k", "k <= N"], "min_{n=0}^{N} t_n <= t_k"),
    (ExtremeBound, &["max_{n=j}^{N} t_n", "k"], &["j <= k", "k <= N", "j <= N"], "max_{n=j}^{N} t_n >= t_k"),
    (ExtremeAttained, &["min_{n=1}^{N} t_n", "a > 0"], &["1 <= N", "for all nat m: if 1 + m <= N, min_{n=1}^{N} t_n = t_{1+m} then a > 0"], "a > 0"),
    (Meaning, &["f is convex", "u", "v", "c"], &["f is convex", "c >= 0", "c <= 1"], "f(c u + (1 - c) v) <= c f(u) + (1 - c) f(v)"),
    (Meaning, &["f is strongly_convex(mu)", "u", "v", "c"], &["f is strongly_convex(mu)", "c >= 0", "c <= 1"],
        "f(c u + (1 - c) v) - mu/2 ||c u + (1 - c) v||^2 <= c (f(u) - mu/2 ||u||^2) + (1 - c) (f(v) - mu/2 ||v||^2)"),
    (Meaning, &["f is smooth(L)", "u", "v"], &["f is smooth(L)", DF], "||grad f(u) - grad f(v)||^2 <= L^2 ||u - v||^2"),
    (Meaning, &["f is upper_smooth(L)", "u", "v"], &["f is upper_smooth(L)", DF], "f(u) <= f(v) + <grad f(v), u - v> + L/2 ||u - v||^2"),
    (Meaning, &["f is lower_smooth(L)", "u", "v"], &["f is lower_smooth(L)", DF], "f(u) >= f(v) + <grad f(v), u - v> - L/2 ||u - v||^2"),
    (Meaning, &["f is lipschitz(L)", "u", "v"], &["f is lipschitz(L)"], "f(u) - f(v) <= L ||u - v||"),
    (Meaning, &["A is lipschitz(L)", "u", "v"], &["A is lipschitz(L)"], "||A(u) - A(v)||^2 <= L^2 ||u - v||^2"),
    (Meaning, &["A is monotone", "u", "v"], &["A is monotone"], "<A(u) - A(v), u - v> >= 0"),
    (Meaning, &["A is strongly_monotone(mu)", "u", "v"], &["A is strongly_monotone(mu)"], "<A(u) - A(v), u - v> >= mu ||u - v||^2"),
    (Meaning, &["A is cocoercive(b)", "u", "v"], &["A is cocoercive(b)"], "<A(u) - A(v), u - v> >= b ||A(u) - A(v)||^2"),
    (Meaning, &["u minimizes f", "v"], &["u minimizes f"], "f(u) <= f(v)"),
    (Meaning, &["u minimizes f over C", "v"], &["u minimizes f over C", "v in C"], "f(u) <= f(v)"),
    (Meaning, &["w in subgrad f(u)", "v"], &["w in subgrad f(u)"], "f(v) >= f(u) + <w, v - u>"),
    (Meaning, &["u in C"], &["u in C"], "proj(C, u) = u"),
    (Introduction, &["f is convex"], &["for all vector y, vector z, real zz: if zz >= 0, zz <= 1 then f(zz y + (1 - zz) z) <= zz f(y) + (1 - zz) f(z)"], "f is convex"),
    (Introduction, &["f is smooth(L)"], &["L > 0", DF, "for all y, z: ||grad f(y) - grad f(z)||^2 <= L^2 ||y - z||^2"], "f is smooth(L)"),
    (Introduction, &["f is lower_smooth(L)"], &["L >= 0", DF, "for all y, z: f(y) >= f(z) + <grad f(z), y - z> - L/2 ||y - z||^2"], "f is lower_smooth(L)"),
    (Introduction, &["u minimizes r"], &["for all z: f(z) > 0", "for all z: r(u) <= r(z)"], "u minimizes r"),
    (Introduction, &["u minimizes f over C"], &["u in C", "for all z: if z in C then f(u) <= f(z)"], "u minimizes f over C"),
    (Consequence, &["f is smooth(L)", "f is lower_smooth(L)"], &["f is smooth(L)"], "f is lower_smooth(L)"),
    (Consequence, &["f is strongly_convex(mu)", "mu > 0"], &["f is strongly_convex(mu)"], "mu > 0"),
    (Consequence, &["f is strongly_convex(mu)", "f is convex"], &["f is strongly_convex(mu)"], "f is convex"),
    (Introduction, &["u in C"], &["proj(C, u) = u"], "u in C"),
    (TwoSided, &["f", "L"], &["f is upper_smooth(L)", "f is lower_smooth(L)"], "f is smooth(L)"),
    (Differentiable, &["q"], &[DF], "q is differentiable"),
    (Differentiable, &["r"], &[DF, "for all z: f(z) > 0", "for all z: f(z) NONZERO"], "r is differentiable"),
    (Support, &["f is strongly_convex(mu)", "w", "u", "v"], &["f is strongly_convex(mu)", "w in subgrad f(u)"], "f(v) >= f(u) + <w, v - u> + mu/2 ||v - u||^2"),
    (Interpolation, &["f is convex", "f is smooth(L)", "u", "v"], &["f is convex", "f is smooth(L)", DF],
        "2 L (f(u) - f(v) - <grad f(v), u - v>) >= ||grad f(u) - grad f(v)||^2"),
    (Interpolation, &["f is lower_smooth(c)", "f is upper_smooth(L)", "u", "v"], &["f is lower_smooth(c)", "f is upper_smooth(L)", DF],
        "2 (L + c) (f(u) - f(v) - <grad f(v), u - v> + c/2 ||u - v||^2) >= ||grad f(u) - grad f(v) + c (u - v)||^2"),
    (GradientIsSubgradient, &["f", "u"], &["f is convex", DF], "grad f(u) in subgrad f(u)"),
    (SubgradientIsGradient, &["w in subgrad f(u)"], &["w in subgrad f(u)", DF], "w = grad f(u)"),
    (ShortGradient, &["f is lipschitz(L)", "u"], &["f is lipschitz(L)", DF], "||grad f(u)||^2 <= L^2"),
    (ShortGradient, &["f is lipschitz(L)", "u", "w"], &["f is lipschitz(L)", "w in subgrad f(u)"], "||w||^2 <= L^2"),
    (ProxOptimality, &["prox(a, h, u)"], &["a > 0", "a != 0", "h is convex"], "(u - prox(a, h, u))/a in subgrad h(prox(a, h, u))"),
    (ProjectionInside, &["proj(C, u)"], &[], "proj(C, u) in C"),
    (ProjectionAngle, &["proj(C, u)", "v"], &["v in C"], "<u - proj(C, u), v - proj(C, u)> <= 0"),
    (Stationary, &["u minimizes f"], &["u minimizes f", DF], "grad f(u) = 0"),
    (Stationary, &["u minimizes f over C", "v"], &["u minimizes f over C", "v in C", DF], "<grad f(u), v - u> >= 0"),
    (CompositeOptimality, &["u minimizes q", "f", "h is convex"], &["u minimizes q", "for all z: q(z) = f(z) + h(z)", "h is convex", DF],
        "-grad f(u) in subgrad h(u)"),
    (CompositeOptimality, &["u minimizes q over C", "f", "h is strongly_convex(mu)", "v"],
        &["u minimizes q over C", "for all z: q(z) = f(z) + h(z)", "h is strongly_convex(mu)", "v in C", DF],
        "h(v) >= h(u) - <grad f(u), v - u> + mu/2 ||v - u||^2"),
];

/// Terms at which a schema would be false.
#[rustfmt::skip]
const MISFITS: &[(Schema, Texts)] = &[
    (Cases, &["u = v", "a > 0"]), (Cases, &["f is convex", "a > 0"]),
    (ExpTaylor, &["a", "2"]), (ExpTaylor, &["a", "-1"]), (ExpTaylor, &["a", "k"]),
    (Tower, &["E_{k+1}[||x_{k+2}||]", "k"]), (Tower, &["E_k[||x_{k+2}||]", "j"]), (Tower, &["a", "k"]),
    (Induction, &["for all real s: s >= 0"]), (Induction, &["t_k > 0"]),
    (Antisymmetry, &["u", "v"]),
    (Nonnegative, &["a"]), (Nonnegative, &["k - 1"]), (Nonnegative, &["log(a)"]), (Nonnegative, &["ceil(a)"]),
    (Nonnegative, &["sum_{n=k-2}^{N} n"]), (Nonnegative, &["(-1)^k"]),
    (AtLeastOne, &["a"]), (AtLeastOne, &["k/2"]), (AtLeastOne, &["2^{-k}"]),
    (ChoiceBound, &["max(a, b)", "c"]), (ChoiceMade, &["a + b", "a"]),
    (EmptyRange, &[LEAST]), (ExtremeBound, &[SUM, "k"]), (ExtremeBound, &[LEAST, "a"]), (ExtremeAttained, &[SUM, "a > 0"]),
    (ExtremeBound, &[LEAST, "ceil(||x_k||)"]),
    (Meaning, &["f is smooth(L)", "u", "v", "c"]), (Meaning, &["f is convex", "u", "v"]), (Meaning, &["a > 0", "u"]),
    (Introduction, &[DF]), (Introduction, &["a > 0"]),
    (Consequence, &["f is upper_smooth(L)", "f is smooth(L)"]), (Consequence, &["f is lower_smooth(L)", "L > 0"]),
    (Consequence, &["f is convex", DF]), (Consequence, &["f is lipschitz(L)", DF]),
    (Differentiable, &["f"]), (GradientFormula, &["f"]),
    (Support, &["f is lower_smooth(L)", "w", "u", "v"]),
    (Interpolation, &["h is convex", "f is smooth(L)", "u", "v"]), (Interpolation, &["f is convex", "f is lipschitz(L)", "u", "v"]),
    (Interpolation, &["f is upper_smooth(L)", "f is smooth(L)", "u", "v"]),
    (ShortGradient, &["f is smooth(L)", "u"]), (ShortGradient, &["A is lipschitz(L)", "u"]),
    (ProxOptimality, &["proj(C, u)"]), (ProjectionInside, &["u"]), (ProjectionAngle, &["prox(a, h, u)", "v"]),
    (Stationary, &["u minimizes f over C"]), (SubgradientIsGradient, &["u in C"]),
    (CompositeOptimality, &["u minimizes q over C", "f", "h is convex"]), (CompositeOptimality, &["u minimizes q", "f", "h is smooth(L)"]),
];

fn axiom(schema: Schema, terms: &[Term]) -> Option<Theorem> {
    Theorem::new(Rule::Axiom(schema.at(terms)), &[]).ok()
}

/// Files cannot say `!=` inside another fact, so `NONZERO` stands for it.
fn need(text: &str) -> Term {
    let Some(start) = text.strip_suffix("NONZERO") else { return read(text) };
    read(&format!("{start} = 0")).transform(|term, _| match term.view() {
        (Op::Relation(Relation::Equal), &[left, right]) => Some(left.relate(Relation::NotEqual, right)),
        _ => None,
    })
}

#[test]
fn each_axiom_says_the_right_thing_and_asks_for_all_that_it_needs() {
    let wrong = STATEMENTS.iter().filter_map(|(schema, terms, needs, conclusion)| {
        let (theorem, needs) = (axiom(*schema, &all(terms)), needs.iter().map(|text| need(text)).collect::<Vec<_>>());
        let right = theorem.as_ref().is_some_and(|theorem| says(theorem, &needs, read(conclusion)));
        (!right).then(|| format!("{schema:?} {terms:?}: {theorem:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn an_axiom_proves_nothing_while_one_need_is_missing() {
    for (schema, terms, ..) in STATEMENTS {
        let theorem = axiom(*schema, &all(terms)).unwrap();
        let proves = |conditions| Proof::new(theorem.clone(), &Formula::new(conditions, theorem.conclusion())).is_ok();
        assert!(proves(theorem.hypotheses().to_vec()));
        for missing in theorem.hypotheses() {
            assert!(!proves(theorem.hypotheses().iter().copied().filter(|need| need != missing).collect()));
        }
    }
}

#[test]
fn axioms_about_terms_that_files_cannot_write() {
    let [f, q, u] = ["f", "q", "u"].map(read);
    assert!(says(&axiom(UnitVector, &[]).unwrap(), &[], read("unit").norm_squared().equals(1)));
    let chosen = Term::new(Op::InSubdifferential, &[Term::new(Op::Subgradient, &[f, u]), f, u]);
    assert!(says(&axiom(SubgradientExists, &[f, u]).unwrap(), &[f.has_class(Class::Convex, None)], chosen));
    let formula = axiom(GradientFormula, &[q]).unwrap();
    let &[left, right] = formula.conclusion().args() else { panic!() };
    assert_eq!((left, formula.hypotheses()), (q.under(Op::Gradient), &[read(DF)][..]));
    assert!(super::alike(right.at(u), read("2 u + grad f(u)")));
}

#[test]
fn a_norm_is_not_differentiable() {
    let point = Symbol::local(Sort::Vector, 0);
    let norm = Term::from(point).under(Op::Norm);
    for body in [norm, norm.pow(1), read("u").dot(point.into()).under(Op::Abs)] {
        assert!(axiom(Differentiable, &[Term::lambda(point, body)]).is_none(), "{body:?}");
    }
    let root = axiom(Differentiable, &[Term::lambda(point, norm.pow(2).under(Op::Sqrt))]).unwrap();
    assert!(
        root.hypotheses().contains(&(norm.pow(2).under(Op::Sqrt) * 2).relate(Relation::NotEqual, 0).for_all(&[point]))
    );
}

#[test]
fn a_range_splits_only_at_a_whole_number() {
    assert!(axiom(SplitRange, &all(&[SUM, "a"])).unwrap().hypotheses().contains(&Term::falsehood()));
    assert_says(&axiom(Nonnegative, &all(&["sum_{n=0}^{N} n"])).unwrap(), &[], "sum_{n=0}^{N} n >= 0");
}

#[test]
fn terms_that_do_not_fit_are_rejected() {
    for (schema, terms) in MISFITS {
        assert!(axiom(*schema, &all(terms)).is_none(), "{schema:?} {terms:?}");
    }
    let [set, loose] = [read("u in C").args()[1], Term::new(Op::Bound(0, Sort::Real), &[])];
    for (schema, terms, ..) in STATEMENTS {
        let terms = all(terms);
        assert!(
            axiom(*schema, &[]).is_none() && axiom(*schema, &[&terms[..], &[set]].concat()).is_none(),
            "{schema:?}"
        );
        for (at, wrong) in (0..terms.len()).flat_map(|at| [(at, set), (at, loose), (at, set + set)]) {
            let mut damaged = terms.clone();
            damaged[at] = wrong;
            assert!(axiom(*schema, &damaged).is_none(), "{schema:?} {damaged:?}");
        }
    }
    assert!(Theorem::new(Rule::Axiom(UnitVector.at(&[])), &[super::suppose("a > 0")]).is_err());
}

#[test]
fn every_schema_is_tested_and_documented() {
    // The reader's complaint lists the variants.
    let complaint = serde_json::from_str::<Schema>("\"?\"").unwrap_err().to_string();
    let names: Vec<&str> = complaint.split('`').skip(3).step_by(2).collect();
    assert!(names.len() > 40, "{complaint}");
    let tested = STATEMENTS.iter().map(|row| row.0).chain([UnitVector, SubgradientExists, GradientFormula]);
    let tested: Vec<String> = tested.map(|schema| format!("{schema:?}")).collect();
    for name in names {
        assert!(tested.iter().any(|other| other == name), "{name} has no test");
        assert!(
            include_str!("../../../docs/trust.md").contains(&format!("`{name}`")),
            "{name} is not in docs/trust.md"
        );
    }
}
