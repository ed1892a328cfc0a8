//! Shows that a value cannot be improved, by a counterexample to a stronger one.

use super::numbers::evaluate;
use super::program::{Solver, Vector};
use super::sample::Sample;
use super::shape::{Shape, is_helper};
use super::worst::Worst;
use super::{Question, filled, limits, line, points};
use crate::algebra::Rat;
use crate::kernel::negation;
use crate::kernel::witness::Refuted;
use crate::search::solver::simplest_between;
use crate::search::{Effort, witness};
use crate::term::{Formula, Op, Relation, Term};

const NOT_SHOWN: &str =
    "not shown to be tight: the solver finds no better value, but no instance was found that rules one out";
const CUT_SHORT: &str = "not shown to be tight: the search stopped before it had tried all the class inequalities";
/// A blind search for an instance is made only in a model with no more numbers and vectors than this.
const FEW_ATOMS: usize = 14;
/// Stronger values are tried at about twice the reciprocals of these, relatively.
const CLOSENESS: [i64; 2] = [1_000_000, 10_000];

/// A value for a claim's hole.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub shape: &'a Shape,
    pub value: Term,
    /// Whether larger values are the stronger.
    pub rises: bool,
    /// The null vectors of its certificate, if that is exact.
    pub null: Option<&'a [(usize, Vector)]>,
}

/// What to say of a value, and the instance that shows it.
pub struct Tightness {
    pub remark: String,
    pub worst: Option<String>,
    pub tight: bool,
}

impl Tightness {
    pub fn remark(remark: String) -> Tightness {
        Tightness { remark, worst: None, tight: false }
    }

    pub fn not_shown() -> Tightness {
        Tightness::remark(NOT_SHOWN.into())
    }
}

enum Evidence {
    Attains,
    /// The claim fails for this value on a witness.
    Fails(Rat),
    /// It does on points that meet the class inequalities.
    FailsOnPoints(Rat),
}

struct Judge<'a> {
    question: &'a Question<'a>,
    bound: Bound<'a>,
    /// The value at the sample's setting, and the equations that give that setting.
    here: Rat,
    pins: Vec<Term>,
}

pub fn judge(question: &Question, bound: Bound, sample: &mut Sample, worst: &Worst) -> Tightness {
    let Some(here) = evaluate(bound.value, sample.setting).filter(|_| question.wants_instance) else {
        return Tightness::not_shown();
    };
    if limits::spend(10 * limits::MILLISECOND).is_none() {
        return Tightness::remark(CUT_SHORT.into());
    }
    let mut named: Vec<_> =
        sample.setting.iter().filter(|(name, _)| name.head().is_some() && !is_helper(**name)).collect();
    named.sort_by_cached_key(|(name, _)| name.to_string());
    let pins = named.iter().map(|(name, at)| name.equals((*at).clone())).collect();
    let judge = Judge { question, bound, here, pins };
    let Some((evidence, instance)) = judge.on_witness(sample, worst).or_else(|| judge.on_points(sample)) else {
        return Tightness::remark((if worst.complete { NOT_SHOWN } else { CUT_SHORT }).into());
    };
    let listed: Vec<String> = named.iter().map(|(name, at)| format!("{name} = {at}")).collect();
    let (place, caveat) = match listed.is_empty() {
        true => (String::new(), ""),
        false => (format!(" at {}", listed.join(", ")), "; other values of the parameters were not checked"),
    };
    let within = |failing: &Rat| {
        let gap = ((failing - &judge.here) / judge.step()).to_f64().abs();
        format!("within {}{gap:.0e} of the best", if judge.here.is_zero() { "" } else { "a relative " })
    };
    let hole = bound.shape.hole;
    let remark = match &evidence {
        Evidence::Attains => format!("tight{place}: this instance attains the bound"),
        Evidence::Fails(failing) => {
            format!("{}{place}: on this instance the claim fails for {hole} = {failing}", within(failing))
        }
        Evidence::FailsOnPoints(failing) => format!(
            "{} that the class inequalities give{place}: these points meet them all, and fail for {hole} = {failing}",
            within(failing)
        ),
    };
    Tightness { remark: remark + caveat, worst: Some(instance), tight: matches!(evidence, Evidence::Attains) }
}

impl Judge<'_> {
    fn step(&self) -> Rat {
        if self.here.is_zero() { Rat::ONE } else { self.here.abs() }
    }

    fn stronger(&self, parts: i64) -> Rat {
        let direction = if self.bound.rises { 1 } else { -1 };
        let moved = |share: i64| &self.here + self.step() * Rat::new(direction * share, 2 * parts);
        simplest_between(&moved(3), &moved(4))
    }

    fn claim(&self, value: Term) -> Formula {
        let Formula { conditions, fact, .. } = filled(self.question.goal, &[(self.bound.shape.hole, value)]);
        Formula::new([&conditions[..], &self.pins].concat(), fact)
    }

    /// What an instance that attains the bound refutes. It fails a stronger value too, so the hole has an effect on it.
    fn strict_claim(&self) -> Option<Formula> {
        let Formula { mut conditions, fact, .. } = self.claim(self.bound.value);
        let strictly = match fact.op() {
            Op::Relation(Relation::LessEqual) => Relation::Less,
            Op::Relation(Relation::GreaterEqual) => Relation::Greater,
            _ => return None,
        };
        conditions.push(negation(self.claim(self.stronger(100).into()).fact)?);
        Some(Formula::new(conditions, fact.args()[0].relate(strictly, fact.args()[1])))
    }

    /// An instance with explicit functions, which the kernel checks.
    fn on_witness(&self, sample: &Sample, worst: &Worst) -> Option<(Evidence, String)> {
        let assumptions = self.question.assumptions;
        let instances = worst.rounds.last()?.estimate.instances().filter(|_| sample.model.centred.is_empty());
        let laid = instances.and_then(|instances| line::cases(sample, &instances, self.bound.null));
        let searched = |goal: &Formula| {
            (sample.model.atoms.len() <= FEW_ATOMS).then(|| witness::refute(assumptions, goal, Effort::Quick))?
        };
        let shown = |refuted: Refuted, goal: &Formula| witness::describe(&refuted, assumptions, goal);
        let strict = self.strict_claim();
        let built = |given: &Vec<_>, goal: &Formula| witness::complete(assumptions, goal, 1, given);
        let mut givens = Vec::new();
        for given in laid.into_iter().chain(std::iter::once_with(|| line::extremes(sample)).flatten()) {
            if let Some(attained) = strict.as_ref().and_then(|goal| Some(shown(built(&given, goal)?, goal))) {
                return Some((Evidence::Attains, attained));
            }
            givens.push(given);
        }
        if let Some(attained) = strict.as_ref().and_then(|goal| Some(shown(searched(goal)?, goal))) {
            return Some((Evidence::Attains, attained));
        }
        let weakest = self.claim(self.stronger(CLOSENESS[1]).into());
        let found = givens.iter().find_map(|given| built(given, &weakest)).or_else(|| searched(&weakest))?;
        let nearby = CLOSENESS.map(|parts| self.stronger(parts));
        let nearby = nearby.map(|failing| (Evidence::Fails(failing.clone()), self.claim(failing.into())));
        strict.map(|goal| (Evidence::Attains, goal)).into_iter().chain(nearby).find_map(|(evidence, goal)| {
            Some((evidence, shown(Refuted::new(found.witness().clone(), assumptions, &goal).ok()?, &goal)))
        })
    }

    fn on_points(&self, sample: &mut Sample) -> Option<(Evidence, String)> {
        let (solver, shape) = (Solver { tick: self.question.progress }, self.bound.shape);
        let failing = self.stronger(CLOSENESS[0]);
        let points = points::failing(solver, sample, shape.hole, &shape.restated(&failing, sample.setting)?)?;
        Some((Evidence::FailsOnPoints(failing), points))
    }
}
