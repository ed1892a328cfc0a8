//! The best value of a claim's one hole.

use super::certificate::replay;
use super::model::{Model, Quantity, Units};
use super::numbers::{evaluate, tidy};
use super::program::Solver;
use super::sample::{Sample, Setting};
use super::shape::{Shape, identity};
use super::tightness::{Bound, Tightness};
use super::worst::{self, explain, optimize};
use super::{Answer, Question, Unfilled, contraction, filled, formula, general_proof, several, show, sides, tightness};
use crate::algebra::Rat;
use crate::kernel::{Normalizer, Proof, Rejection, render};
use crate::search::solver::{Failure, Real, simplest_between};
use crate::term::{Op, Relation, Sort, Symbol, Term};

/// With no more numbers and vectors than this, an irrational value is first looked for as a square root.
const FEW_ATOMS: usize = 8;

pub fn fill(question: &Question, hole: Symbol) -> Result<Answer, Unfilled> {
    let Question { assumptions, goal, .. } = *question;
    if *goal.fact.op() == Op::Relation(Relation::Equal)
        && let Ok(model) = Model::exact(assumptions, &goal.conditions, goal.fact)
        && let Some(value) = identity(&model.goal, hole)
    {
        let value = tidy(&value, &Setting::default());
        let tightness = Tightness::remark("no other value makes the two sides the same".into());
        return Ok(Answer::single(hole, value, proof(question, hole, value, true)?, tightness));
    }
    if let Some(cases) = sides::Cases::of(goal.fact) {
        return several::fill_cases(question, hole, &cases);
    }
    let shape = Shape::of(question, hole)?;
    let mut model = shape.model(question, false)?;
    model.check_region()?;
    if model.goal.numerator().degree_in(hole.into()) == 0 {
        return Err(Unfilled::new("the assumptions make the term with the hole zero, so no value is best"));
    }
    let by_formula = |model: &Model, thorough: bool| match model.is_rounded {
        true => by_formula(question, &shape, &shape.model(question, true)?, thorough),
        false => by_formula(question, &shape, model, thorough),
    };
    let units = Units::of(&model, &[]);
    if units.scales.len() < model.parameters.len() || !shape.norms.is_empty() {
        return contraction::fill(question, &shape, &model).map_or_else(|| by_formula(&model, true), Ok);
    }
    let closed_form = |model: &Model| (model.atoms.len() <= FEW_ATOMS).then(|| by_formula(model, false).ok())?;
    let units = if model.has_short_step() && model.prefer_gradients() { Units::of(&model, &[]) } else { units };
    let mut answer = certified(question, &shape, &mut model, &units, &closed_form);
    if matches!(answer, Err(Uncertified::Inaccurate(_))) && model.prefer_gradients() {
        let units = Units::of(&model, &[]);
        answer = certified(question, &shape, &mut model, &units, &closed_form);
    }
    answer.or_else(
        |(Uncertified::Inaccurate(reason) | Uncertified::Other(reason))| {
            if model.parameters.is_empty() { Err(reason) } else { by_formula(&model, true) }
        },
    )
}

/// The claim with this value, by the search that any claim gets.
fn proof(question: &Question, hole: Symbol, value: Term, thorough: bool) -> Result<Proof, Unfilled> {
    let (assumptions, goal) = (question.assumptions, filled(question.goal, &[(hole, value)]));
    general_proof(assumptions, &goal, false)
        .or_else(|reason| if thorough { show(assumptions, &goal) } else { Err(reason) })
        .map_err(|reason| Unfilled::unproved(hole, value, &reason))
}

fn by_formula(question: &Question, shape: &Shape, model: &Model, thorough: bool) -> Result<Answer, Unfilled> {
    let (solver, hole) = (Solver { tick: question.progress }, shape.hole);
    let (value, settings) = formula::find(solver, model, &Units::of(model, &[]), hole)?;
    let (value, setting) = (shape.constant(value, &settings).ok_or_else(unsolvable)?, &settings[0]);
    let proved = |value: Term| Ok((value, proof(question, hole, value, thorough)?));
    // A limit of best values that can be proved is the weakest of them.
    let (value, proof) = match shape.free_of_norms(value, setting)[..] {
        [same] if same == value => proved(without_pole(value, &settings)),
        ref limits => limits.iter().find_map(|limit| proved(*limit).ok()).ok_or_else(|| {
            Unfilled::new(format!(
                "the best factor seems to be {value}, which depends on the vectors; square the norms"
            ))
        }),
    }?;
    Ok(Answer::single(hole, value, proof, judge_at(question, shape, model, value, setting)))
}

/// Whether a formula is tight at one setting.
pub fn judge_at(question: &Question, shape: &Shape, model: &Model, value: Term, setting: &Setting) -> Tightness {
    let judged = || {
        let mut sample = Sample::new(model, setting).filter(|_| question.wants_instance)?;
        let (maximize, worst) = optimize(Solver { tick: question.progress }, &mut sample, shape.hole, true).ok()?;
        let bound = Bound { shape, value, rises: maximize == shape.keeps_order(setting), null: None };
        Some(tightness::judge(question, bound, &mut sample, &worst))
    };
    judged().unwrap_or_else(Tightness::not_shown)
}

/// A minimum of positive pieces, of which one is infinite somewhere, as the reciprocal of a maximum.
fn without_pole(value: Term, settings: &[Setting]) -> Term {
    let (Op::Min, pieces) = value.view() else { return value };
    let forms: Vec<_> = pieces.iter().filter_map(|piece| Normalizer::default().form(*piece).ok()).collect();
    let somewhere =
        |term: Term, test: fn(&Rat) -> bool| settings.iter().filter_map(|at| evaluate(term, at)).any(|at| test(&at));
    let divisors =
        forms.iter().flat_map(|form| form.denominator()).map(|(factor, _)| render(&factor.clone().into(), Sort::Real));
    let has_pole = divisors
        .into_iter()
        .any(|divisor| somewhere(divisor, Rat::is_negative) && somewhere(divisor, Rat::is_positive));
    let inverses: Vec<Term> = forms.iter().filter_map(|form| Some(tidy(&form.recip()?, &settings[0]))).collect();
    match has_pole && inverses.len() == pieces.len() && !somewhere(value, Rat::is_negative) {
        true => Term::from(1) / Term::new(Op::Max, &inverses),
        false => value,
    }
}

fn unsolvable() -> Unfilled {
    Unfilled::new("the term around the hole cannot be solved for it; put the hole in front of a term")
}

enum Uncertified {
    /// Better-conditioned unknowns might succeed.
    Inaccurate(Unfilled),
    Other(Unfilled),
}

impl<Reason: Into<Unfilled>> From<Reason> for Uncertified {
    fn from(reason: Reason) -> Uncertified {
        Uncertified::Other(reason.into())
    }
}

/// Where rescaling sets every parameter to 1, one numeric certificate serves for all their values.
/// If it is not for the optimum itself, `closed_form` may give a better answer.
fn certified(
    question: &Question,
    shape: &Shape,
    model: &mut Model,
    units: &Units,
    closed_form: &dyn Fn(&Model) -> Option<Answer>,
) -> Result<Answer, Uncertified> {
    let (solver, hole) = (Solver { tick: question.progress }, shape.hole);
    let setting: Setting = model.parameters.iter().map(|parameter| (*parameter, Rat::ONE)).collect();
    let mut sample = Sample::new(model, &setting).ok_or(Rejection("a divisor is zero"))?;
    let (maximize, worst) = optimize(solver, &mut sample, hole, false).map_err(|failure| match failure {
        Failure::Stalled => Uncertified::Inaccurate(explain(failure, model)),
        _ => explain(failure, model).into(),
    })?;
    let certify = |round: &'_ worst::Round| solver.certify(&round.estimate).map(|found| (found, round.picks.clone()));
    let found = certify(&worst.rounds[0]).or_else(|| worst.rounds[1..].last().and_then(certify));
    let ((certificate, exact), picks) = found.ok_or_else(|| {
        Uncertified::Inaccurate(match worst.rounds[0].estimate.limit().map(Real::narrow) {
            Some(near) if near != 0.0 => {
                Unfilled::new(format!("the best value is near {near:.7e}, but no exact certificate was found"))
            }
            _ => explain(Failure::Stalled, model),
        })
    })?;
    if !exact && let Some(answer) = closed_form(model) {
        return Ok(answer);
    }
    let unit = units.unit(Quantity::Atom(hole.into()));
    let value = tidy(&*Normalizer::default().form(unit * certificate.holes[0].clone())?, &setting);
    let lemma = replay(&sample, units, shape.fact.substitute(&[(hole, value)]), &picks, &certificate)?;
    let constant = |value: Term| shape.constant(value, std::slice::from_ref(&setting)).ok_or_else(unsolvable);
    let mut value = constant(value)?;
    if let Some(near) = evaluate(value, &Setting::default()).filter(|_| !exact && value.as_number().is_none()) {
        let weaker =
            &certificate.holes[0] + certificate.holes[0].abs() * Rat::new(if maximize { -1 } else { 1 }, 10_000_000);
        let far = evaluate(constant(weaker.into())?, &setting).ok_or_else(unsolvable)?;
        value = simplest_between(&((&near * Rat::from(9) + &far) / Rat::from(10)), &far).into();
    }
    let (rises, null) = (maximize == shape.keeps_order(&setting), exact.then_some(&certificate.null[..]));
    let tightness = tightness::judge(question, Bound { shape, value, rises, null }, &mut sample, &worst);
    let (goal, lemma) = (filled(question.goal, &[(hole, value)]), model.known.close(lemma)?);
    let theorem = model.known.conclude(goal.fact, lemma);
    let theorem = theorem.ok_or_else(|| Unfilled::unproved(hole, value, "the claim with it was not proved"))?;
    Ok(Answer::single(hole, value, Proof::new(theorem, &goal)?, tightness))
}
