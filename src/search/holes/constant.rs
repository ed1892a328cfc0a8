//! The best value of a claim's one hole.

use super::certificate::{monomial, replay};
use super::model::{Model, Quantity, Units};
use super::numbers::{evaluate, tidy};
use super::program::{Problem, Slot, Solver};
use super::sample::{Sample, Setting};
use super::shape::{Shape, identity};
use super::tightness::{Bound, Tightness};
use super::worst::{self, Worst};
use super::{Answer, Question, Unfilled, claims, filled, formula, general_proof, show, tightness};
use crate::algebra::Rat;
use crate::kernel::{Normalizer, Proof, Rejection};
use crate::search::solver::{Failure, Real, simplest_between};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

pub fn fill(question: &Question, hole: Symbol) -> Result<Answer, Unfilled> {
    let by_general_search = |value: Term, remark: &str| {
        let goal = filled(question.goal, &[(hole, value)]);
        let proof = general_proof(question.assumptions, &goal, true);
        let proof = proof.map_err(|reason| Unfilled(format!("the best value seems to be {value}, but {reason}")))?;
        Ok(Answer {
            values: vec![(hole, value)],
            goal,
            proof,
            remarks: vec![remark.to_owned()],
            worst: None,
            tight: false,
        })
    };
    if *question.goal.fact.op() == Op::Relation(Relation::Equal)
        && let Ok(model) = Model::new(question.assumptions, &question.goal.conditions, &[question.goal.fact])
        && let Some(value) = identity(&model.goals[0], hole)
    {
        return by_general_search(tidy(&value, &Setting::default()), "no other value makes the two sides the same");
    }
    let shape = Shape::of(question.goal.fact, hole)?;
    let mut model =
        Model::new(question.assumptions, &[&question.goal.conditions[..], &shape.lengths].concat(), &[shape.fact])?;
    model.check_region()?;
    let solver = Solver { tick: question.progress };
    let units = Units::of(&model, &[]);
    if units.scales.len() == model.parameters.len() && shape.lengths.is_empty() {
        let answer = certified(question, &shape, &mut model, &units, solver);
        if model.parameters.is_empty() || answer.is_ok() {
            return answer;
        }
    }
    let (value, setting) = formula::find(solver, &model, &units, hole)?;
    let value = shape.constant(value, &setting).ok_or_else(unsolvable)?;
    let is_length = |name: &Symbol| shape.lengths.iter().any(|fact| fact.args()[0] == (*name).into());
    if value.symbols().iter().any(is_length) {
        return Err(Unfilled(format!(
            "the best factor seems to be {value}, which depends on the vectors; square the norms"
        )));
    }
    let answer = by_general_search(value, tightness::NOT_SHOWN)?;
    if !shape.lengths.is_empty() {
        return Ok(answer);
    }
    let solved = Sample::new(&model, &setting)
        .and_then(|mut sample| Some((optimize(solver, &mut sample, hole, true).ok()?, sample)));
    let Some(((_, maximize, worst), sample)) = solved else { return Ok(answer) };
    let Tightness { remark, worst, tight } = tightness::judge(
        question,
        Bound { hole, value, rises: maximize == shape.keeps_order(&setting), exact: true, null: None },
        &sample,
        &worst,
    );
    Ok(Answer { remarks: vec![remark], worst, tight, ..answer })
}

/// For a hole that several links share: the best value of one of them that suits them all.
pub fn fill_shared(question: &Question, hole: Symbol) -> Result<Answer, Unfilled> {
    let (claims, mut failure) = (claims(question), None);
    let proof = |claim: &Formula, value: Term| show(question.assumptions, &filled(claim, &[(hole, value)])).ok();
    for &goal in &claims {
        match fill(&Question { goal, ..*question }, hole) {
            Ok(answer) if claims.iter().all(|other| *other == goal || proof(other, answer.values[0].1).is_some()) => {
                if goal == question.goal {
                    return Ok(answer);
                }
                let (values, remarks) = (answer.values, vec![format!("the value is decided by `{goal}`")]);
                let proof = proof(question.goal, values[0].1).ok_or(Rejection("a proof was lost"))?;
                return Ok(Answer {
                    goal: filled(question.goal, &values),
                    values,
                    proof,
                    remarks,
                    worst: None,
                    tight: false,
                });
            }
            outcome => failure = failure.or(outcome.err()),
        }
    }
    Err(failure
        .unwrap_or_else(|| Unfilled(format!("no one value of {hole} was found for all the links that share it"))))
}

fn unsolvable() -> Unfilled {
    Unfilled("the term around the hole cannot be solved for it; put the hole in front of a term".into())
}

/// The sample's problem, whether larger values of the hole are the stronger, and the worst case.
pub fn optimize(
    solver: Solver,
    sample: &mut Sample,
    hole: Symbol,
    wide: bool,
) -> Result<(Problem, bool, Worst), Failure> {
    let goal = sample.set(&sample.model.goals[0]).ok_or(Failure::Stalled)?;
    let problem = sample.problem(&goal, &[hole]);
    // The hole multiplies a squared norm, a gap from the minimum or a number, with one sign or the other.
    let terms = problem.holes[0].terms();
    let trace = terms
        .iter()
        .filter(|(slot, _)| matches!(slot, Slot::Inner(a, b) if a == b))
        .map(|(_, value)| value.to_f64())
        .sum::<f64>();
    let last = terms.iter().rfind(|(slot, _)| !matches!(slot, Slot::Inner(..)));
    let maximize = last.map_or(trace, |(_, value)| value.to_f64()) < 0.0;
    match worst::solve(solver, sample, &problem, maximize, wide) {
        Err(Failure::Unbounded) => {
            worst::solve(solver, sample, &problem, !maximize, wide).map(|worst| (problem, !maximize, worst))
        }
        outcome => outcome.map(|worst| (problem, maximize, worst)),
    }
}

pub fn explain(failure: Failure, model: &Model) -> Unfilled {
    let has_start = model.atoms.iter().any(|atom| atom.head().is_some() && atom.args() == [0.into()]);
    let open_count = model
        .atoms
        .iter()
        .flat_map(|atom| atom.symbols())
        .find(|name| name.sort() == Sort::Natural && (name.role() == Role::Fixed || has_start));
    Unfilled(match (failure, open_count) {
        (Failure::Infeasible, Some(count)) => format!("no constant was found for all {count}; give it a value, as in `--set {count}=10`, or try `verify sweep`"),
        (Failure::Infeasible, None) => "no constant makes the claim follow from the class inequalities at its points; it may be false for every value".into(),
        (Failure::Unbounded, _) => "the claim seems to hold for every value of the hole, so none is best".into(),
        (Failure::Stalled, _) => "the solver did not reach the accuracy that a proof of the best constant needs".into(),
    })
}

/// Where rescaling sets every parameter to 1, one numeric certificate serves for all their values.
fn certified(
    question: &Question,
    shape: &Shape,
    model: &mut Model,
    units: &Units,
    solver: Solver,
) -> Result<Answer, Unfilled> {
    let setting: Setting = model.parameters.iter().map(|parameter| (*parameter, Rat::ONE)).collect();
    let mut sample = Sample::new(model, &setting).ok_or(Rejection("a divisor is zero"))?;
    let (_, maximize, worst) =
        optimize(solver, &mut sample, shape.hole, false).map_err(|failure| explain(failure, model))?;
    let certify = |round: &'_ worst::Round| solver.certify(&round.estimate).map(|found| (found, round.picks.clone()));
    let first = certify(&worst.rounds[0]);
    let retry = worst.rounds.len() > 1 && first.is_none();
    let found = if retry { worst.rounds.last().and_then(certify) } else { first };
    let near = worst.rounds[0].estimate.value.narrow();
    let ((certificate, exact), picks) = found
        .ok_or_else(|| Unfilled(format!("the best value is near {near:.7e}, but no exact certificate was found")))?;
    let unit = monomial(units, &units.powers(Quantity::Atom(shape.hole.into())));
    let value = tidy(&*Normalizer::default().form(unit * certificate.holes[0].clone())?, &setting);
    let lemma = replay(&sample, units, shape.fact.substitute(&[(shape.hole, value)]), &picks, &certificate)?;
    let mut value = shape.constant(value, &setting).ok_or_else(unsolvable)?;
    if let Some(near) = evaluate(value, &Setting::default()).filter(|_| !exact && value.as_number().is_none()) {
        let weaker =
            &certificate.holes[0] + certificate.holes[0].abs() * Rat::new(if maximize { -1 } else { 1 }, 10_000_000);
        let far =
            shape.constant(weaker.into(), &setting).and_then(|far| evaluate(far, &setting)).ok_or_else(unsolvable)?;
        value = simplest_between(&((&near * Rat::from(9) + &far) / Rat::from(10)), &far).into();
    }
    let Tightness { remark, worst, tight } = tightness::judge(
        question,
        Bound {
            hole: shape.hole,
            value,
            rises: maximize == shape.keeps_order(&setting),
            exact,
            null: exact.then_some(&certificate.null),
        },
        &sample,
        &worst,
    );
    let (goal, lemma) = (filled(question.goal, &[(shape.hole, value)]), model.known.close(lemma)?);
    let theorem = model.known.conclude(goal.fact, lemma);
    let theorem = theorem
        .ok_or_else(|| Unfilled(format!("the best value seems to be {value}, but the claim with it was not proved")))?;
    Ok(Answer {
        values: vec![(shape.hole, value)],
        proof: Proof::new(theorem, &goal)?,
        goal,
        remarks: vec![remark],
        worst,
        tight,
    })
}
