//! What classes say of their constants together, as in μ ≤ L. It narrows the region that a formula must fit.

use super::{Answer, Question, Unfilled, filled, general_proof};
use crate::kernel::{Proof, Rule, Theorem};
use crate::term::{Class, Formula, Op, Relation, Sort, Term};

const MOST_ORDERINGS: usize = 4;

/// Answers the question with the orderings as conditions of its goal, and then takes them out of the proof.
pub fn supposing(
    question: &Question,
    fill: impl FnOnce(&Question) -> Result<Answer, Unfilled>,
) -> Result<Answer, Unfilled> {
    let Question { assumptions, goal, .. } = *question;
    let prove = |fact: Term| general_proof(assumptions, &Formula::new(goal.conditions.clone(), fact), false).ok();
    let lemmas: Vec<Theorem> =
        unstated(question).into_iter().filter_map(|fact| Some(prove(fact)?.theorem().clone())).collect();
    if lemmas.is_empty() {
        return fill(question);
    }
    let conditions = goal.conditions.iter().copied().chain(lemmas.iter().map(Theorem::conclusion)).collect();
    let answer = fill(&Question { goal: &Formula::new(conditions, goal.fact), ..*question })?;
    let theorem = Theorem::new(Rule::Cut, &[std::slice::from_ref(answer.proof.theorem()), &lemmas].concat())?;
    Ok(Answer { proof: Proof::new(theorem, &filled(goal, &answer.values))?, ..answer })
}

/// That a lower constant is at most an upper one of the same function or operator, unless the file settles that.
fn unstated(question: &Question) -> Vec<Term> {
    let plain = question.assumptions.iter().filter(|formula| formula.conditions.is_empty()).map(|formula| formula.fact);
    let facts: Vec<Term> = plain.chain(question.goal.conditions.iter().copied()).collect();
    let constants = |wanted: fn(Class, Term) -> bool| {
        facts.iter().filter_map(move |fact| match fact.view() {
            (Op::Is(class), &[subject, constant]) if wanted(*class, subject) => Some((subject, constant)),
            _ => None,
        })
    };
    let is_lower = |class, _| matches!(class, Class::StronglyConvex | Class::StronglyMonotone);
    let is_upper = |class, subject: Term| match class {
        Class::Lipschitz => subject.is(Sort::Operator),
        _ => matches!(class, Class::Smooth | Class::UpperSmooth),
    };
    let has_value = |constant: Term| {
        let gives = |fact: &Term| matches!(fact.view(), (Op::Relation(Relation::Equal), &[name, value]) if name == constant && value.symbols().is_empty());
        constant.symbols().is_empty() || facts.iter().any(gives)
    };
    let is_open = |pair: &[Term; 2]| {
        let compares = |fact: &Term| {
            matches!(fact.op(), Op::Relation(_)) && pair.iter().all(|constant| fact.args().contains(constant))
        };
        !pair.iter().copied().all(has_value) && !facts.iter().any(compares)
    };
    let pairs = constants(is_lower).flat_map(|(subject, low)| {
        constants(is_upper).filter(move |(other, _)| *other == subject).map(move |(_, high)| [low, high])
    });
    pairs.take(MOST_ORDERINGS).filter(is_open).map(|[low, high]| low.at_most(high)).collect()
}
