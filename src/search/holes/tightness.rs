//! Shows that a value cannot be improved, by a counterexample to a stronger one.

use super::numbers::evaluate;
use super::program::Vector;
use super::sample::Sample;
use super::worst::Worst;
use super::{Question, filled, line};
use crate::algebra::Rat;
use crate::kernel::negation;
use crate::kernel::witness::Refuted;
use crate::search::solver::simplest_between;
use crate::search::{Effort, witness};
use crate::term::{Formula, Op, Relation, Symbol, Term};

pub const NOT_SHOWN: &str =
    "not shown to be tight: the solver finds no better value, but no instance was found that rules one out";
const CUT_SHORT: &str = "not shown to be tight: the search stopped before it had tried all the class inequalities";
/// A blind search for an instance is made only in a model with no more numbers and vectors than this.
const FEW_ATOMS: usize = 14;

/// A value for a claim's hole.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub hole: Symbol,
    pub value: Term,
    /// Whether larger values are the stronger.
    pub rises: bool,
    /// Whether it is thought to be the optimum itself.
    pub exact: bool,
    /// The null vectors of its certificate, if that is exact.
    pub null: Option<&'a [(usize, Vector)]>,
}

/// What to say of a value, and the instance that shows it.
pub struct Tightness {
    pub remark: String,
    pub worst: Option<(Refuted, Formula)>,
    pub tight: bool,
}

pub fn judge(question: &Question, bound: Bound, sample: &Sample, worst: &Worst) -> Tightness {
    let (found, hole) = (instance(question, bound, sample, worst), bound.hole);
    let mut named: Vec<String> = sample
        .setting
        .iter()
        .filter(|(name, _)| name.head().is_some())
        .map(|(name, at)| format!("{name} = {at}"))
        .collect();
    named.sort();
    let (place, caveat) = match named.is_empty() {
        true => (String::new(), ""),
        false => (format!(" at {}", named.join(", ")), "; other values of the parameters were not checked"),
    };
    let remark = match &found {
        Some((None, _)) => format!("tight{place}: this instance attains the bound{caveat}"),
        Some((Some(failing), _)) => {
            let gap = evaluate(bound.value, sample.setting)
                .map_or(f64::NAN, |value| (failing - &value).to_f64() / value.to_f64())
                .abs();
            let distance = if gap < 1e-3 {
                format!("within a relative {gap:.0e} of the best")
            } else {
                "not shown to be tight".into()
            };
            format!("{distance}{place}: on this instance the claim fails for {hole} = {failing}{caveat}")
        }
        None => (if worst.complete { NOT_SHOWN } else { CUT_SHORT }).to_owned(),
    };
    Tightness { remark, tight: matches!(found, Some((None, _))), worst: found.map(|(_, instance)| instance) }
}

/// An instance that attains the value, or else one on which the nearby value that comes with it fails.
fn instance(
    question: &Question,
    bound: Bound,
    sample: &Sample,
    worst: &Worst,
) -> Option<(Option<Rat>, (Refuted, Formula))> {
    let Bound { hole, value, rises, exact, null } = bound;
    let (Op::Relation(relation @ (Relation::LessEqual | Relation::GreaterEqual)), _) = question.goal.fact.view() else {
        return None;
    };
    let here = evaluate(value, sample.setting)?;
    let pins: Vec<Term> = sample
        .setting
        .iter()
        .filter(|(name, _)| name.head().is_some())
        .map(|(name, at)| name.equals(at.clone()))
        .collect();
    let claim = |value: Term, more: &[Term]| {
        let Formula { conditions, fact, .. } = filled(question.goal, &[(hole, value)]);
        Formula::new([&conditions, &pins, more].concat(), fact)
    };
    let step = if here.is_zero() { Rat::ONE } else { here.abs() };
    let stronger = |parts: i64, direction: i64| {
        let moved = |share: i64| &here + &step * Rat::new(direction * share, 2 * parts);
        simplest_between(&moved(3), &moved(4))
    };
    let direction = if rises { 1 } else { -1 };
    let given = worst
        .rounds
        .last()?
        .estimate
        .instances()
        .filter(|_| sample.model.centred.is_empty())
        .and_then(|instances| line::cases(sample, &instances, null));
    let built = |goal: &Formula| witness::complete(question.assumptions, goal, 1, given.as_ref()?);
    let searched = |goal: &Formula| {
        (sample.model.atoms.len() <= FEW_ATOMS).then(|| witness::refute(question.assumptions, goal, Effort::Quick))?
    };
    if exact {
        // Failing a stronger value too, the instance is not one of those on which the hole has no effect.
        let Formula { conditions, fact, .. } =
            claim(value, &[negation(claim(stronger(100, direction).into(), &[]).fact)?]);
        let strictly = if *relation == Relation::LessEqual { Relation::Less } else { Relation::Greater };
        let goal = Formula::new(conditions, fact.args()[0].relate(strictly, fact.args()[1]));
        if let Some(refuted) = built(&goal).or_else(|| searched(&goal)) {
            return Some((None, (refuted, goal)));
        }
    }
    let weakest = claim(stronger(10, direction).into(), &[]);
    let found = built(&weakest).or_else(|| searched(&weakest))?;
    [1_000_000, 10_000, 100, 10].into_iter().find_map(|parts| {
        let failing = stronger(parts, direction);
        let goal = claim(failing.clone().into(), &[]);
        Some((Some(failing), (Refuted::new(found.witness().clone(), question.assumptions, &goal).ok()?, goal)))
    })
}
