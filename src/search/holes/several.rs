//! One hole that must suit several inequalities: the links of a chain, or the cases of a maximum.

use super::tightness::Tightness;
use super::{Answer, Question, Unfilled, claims, constant, filled, show, sides};
use crate::kernel::{Normalizer, Rejection};
use crate::term::{Formula, Op, Symbol, Term};

/// The best value of one of the links that suits them all.
pub fn fill_links(question: &Question, hole: Symbol) -> Result<Answer, Unfilled> {
    let (claims, mut failure) = (claims(question), None);
    let proof = |claim: &Formula, value: Term| show(question.assumptions, &filled(claim, &[(hole, value)])).ok();
    for &goal in &claims {
        let wants_instance = question.wants_instance && goal == question.goal;
        match constant::fill(&Question { goal, wants_instance, ..*question }, hole) {
            Ok(answer) if claims.iter().all(|other| *other == goal || proof(other, answer.values[0].1).is_some()) => {
                if goal == question.goal {
                    return Ok(answer);
                }
                let value = answer.values[0].1;
                let proof = proof(question.goal, value).ok_or(Rejection("a proof was lost"))?;
                let tightness = Tightness::remark(format!("the value is decided by `{goal}`"));
                return Ok(Answer::single(hole, value, proof, tightness));
            }
            outcome => failure = failure.or(outcome.err()),
        }
    }
    Err(failure
        .unwrap_or_else(|| Unfilled::new(format!("no one value of {hole} was found for all the links that share it"))))
}

/// The weakest of the cases' best values.
pub fn fill_cases(question: &Question, hole: Symbol, cases: &sides::Cases) -> Result<Answer, Unfilled> {
    let Question { assumptions, goal, .. } = *question;
    if !cases.are_few() {
        return Err(Unfilled::new("the claim has too many cases"));
    }
    let largest = sides::helps(goal.fact, hole.into())
        .ok_or_else(|| Unfilled::new("beside a maximum or minimum, the hole must stand in front of one term"))?;
    let claims = cases.facts.map(|case| Formula::new(goal.conditions.clone(), case));
    let answer = |at: usize| constant::fill(&Question { goal: &claims[at], ..*question }, hole);
    let answers = [answer(0)?, answer(1)?];
    let [first, second] = answers.each_ref().map(|answer| answer.values[0].1);
    let value = match (is_at_least(first, second), is_at_least(second, first)) {
        (false, false) => Term::new(if largest { Op::Max } else { Op::Min }, &[first, second]),
        (is_larger, _) => {
            if is_larger == largest {
                first
            } else {
                second
            }
        }
    };
    let proof = |at: usize| match answers[at].values[0].1 == value {
        true => Ok(answers[at].proof.clone()),
        false => show(assumptions, &filled(&claims[at], &[(hole, value)]))
            .map_err(|reason| Unfilled::unproved(hole, value, &reason)),
    };
    let proof = cases.prove(assumptions, &goal.conditions, &[(hole, value)], [&proof(0)?, &proof(1)?])?;
    Ok(match answers.into_iter().find(|answer| answer.values[0].1 == value) {
        Some(deciding) => Answer { proof, ..deciding },
        None => Answer::single(hole, value, proof, Tightness::not_shown()),
    })
}

/// Whether it plainly is, for positive parameters.
pub fn is_at_least(one: Term, other: Term) -> bool {
    Normalizer::default().form(one - other).is_ok_and(|gap| {
        let parts = gap.denominator().iter().map(|(factor, _)| factor).chain([gap.numerator()]);
        parts.flat_map(|part| part.terms()).all(|(_, value)| value.is_positive())
    })
}
