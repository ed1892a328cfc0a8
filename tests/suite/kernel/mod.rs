//! What the kernel must reject, and that what it accepts says the right thing.

mod algebra;
mod axioms;
mod evaluation;
mod gradients;
mod laws;
mod normal_form;
mod rules;
mod signs;
mod terms;
mod work;

use std::collections::BTreeMap;
use std::sync::Mutex;

use optverify::elaborate::read_text;
use optverify::kernel::{Normalizer, Rule, Theorem};
use optverify::term::{Op, Relation, Sort, Symbol, Term};

const NAMES: &str = "
index k, j
nat N
real a, b, c, L, mu, t_k
vector u, v, w, x_k
random i, i_k
function f, h, f_i: convex, differentiable
operator A
set C
define q(z) = ||z||^2 + f(z)
define r(z) = log(f(z))
define p_k(z) = ||z||^2
";

fn claim(text: &str) -> Option<Term> {
    static READ: Mutex<BTreeMap<String, Option<Term>>> = Mutex::new(BTreeMap::new());
    *READ.lock().unwrap().entry(text.into()).or_insert_with(|| elaborate(text))
}

fn elaborate(text: &str) -> Option<Term> {
    let theory = read_text("names.txt", &format!("{NAMES}lemma: {text}\n"));
    let formula = &theory.steps().last()?.1.formula;
    Some(if text.starts_with("for all") { formula.closed() } else { formula.fact.given(&formula.conditions) })
}

/// A fact or term over [`NAMES`]. A `for all` is closed over every variable.
fn read(text: &str) -> Term {
    match (text, text.split_once(" != ")) {
        ("false", _) => Term::falsehood(),
        ("unit", _) => Term::new(Op::UnitVector, &[]),
        ("f" | "h" | "q" | "r", _) => read(&format!("{text} is convex")).args()[0],
        ("i" | "i_k", _) => read(&format!("f_{{{text}}}(u)")).args()[0].args()[0],
        (_, Some((left, right))) => read(left).relate(Relation::NotEqual, read(right)),
        _ => claim(text).or_else(|| Some(claim(&format!("{text} = {text}"))?.args()[0])).expect(text),
    }
}

fn all(texts: &[&str]) -> Vec<Term> {
    texts.iter().map(|text| read(text)).collect()
}

fn name(text: &str) -> Symbol {
    read(text).head().unwrap()
}

fn suppose(text: &str) -> Theorem {
    Theorem::new(Rule::Suppose(read(text)), &[]).unwrap()
}

/// The fact with no hypothesis, at its free variables.
fn granted(text: &str) -> Theorem {
    let formula = optverify::term::Formula::new(Vec::new(), read(text));
    let premise = Theorem::new(Rule::Premise(formula.closed()), &[]).unwrap();
    formula
        .variables
        .iter()
        .fold(premise, |theorem, variable| Theorem::new(Rule::Instantiate((*variable).into()), &[theorem]).unwrap())
}

/// Whether two facts or terms differ only by the laws of the normal form.
fn alike(left: Term, right: Term) -> bool {
    let same = |left: Term, right: Term| Normalizer::default().form(left - right).is_ok_and(|form| form.is_zero());
    match (left.as_difference(), right.as_difference()) {
        _ if left == right => true,
        (Some((left, relation)), Some((right, other))) if left.checked_sort().is_some() => {
            relation == other && (same(left, right) || (relation == Relation::Equal && same(left, -right)))
        }
        _ if left.is(Sort::Real) || left.is(Sort::Vector) => same(left, right),
        _ if left.op() != right.op() || left.args().len() != right.args().len() => false,
        _ => match left.open(&[right]) {
            Some((variable, body)) => alike(body, right.args()[0].instantiate(variable.into())),
            None => left.args().iter().zip(right.args()).all(|(left, right)| alike(*left, *right)),
        },
    }
}

fn says(theorem: &Theorem, hypotheses: &[Term], conclusion: Term) -> bool {
    let covers = |these: &[Term], those: &[Term]| those.iter().all(|that| these.iter().any(|this| alike(*this, *that)));
    alike(theorem.conclusion(), conclusion)
        && covers(theorem.hypotheses(), hypotheses)
        && covers(hypotheses, theorem.hypotheses())
}

#[track_caller]
fn assert_says(theorem: &Theorem, hypotheses: &[&str], conclusion: &str) {
    assert!(says(theorem, &all(hypotheses), read(conclusion)), "{theorem:?} is not {hypotheses:?} |- {conclusion}");
}
