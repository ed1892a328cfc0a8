//! One constant for every number of steps: guessed from the first few, and then proved for all.

use super::numbers::{limit, tidy};
use super::sample::Setting;
use super::several::is_at_least;
use super::tightness::Tightness;
use super::{Answer, Question, Unfilled, conjecture, constant, filled, general_proof, sides};
use crate::algebra::Rat;
use crate::kernel::Normalizer;
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// How many best values a trend is fitted to.
const TREND_STEPS: i64 = 7;

/// The number of steps that a claim spans from the start, as `k` in `f(x_k) - f(x^*) <= ?c/k`.
/// A fixed number that is only a subscript is more likely waiting for a value.
pub fn count(fact: Term) -> Option<Symbol> {
    let counts: Vec<Symbol> = fact.symbols().iter().copied().filter(|name| name.sort() == Sort::Natural).collect();
    let [count] = counts[..] else { return None };
    let (mut pending, mut subscripts, mut is_factor) = (vec![fact], Vec::new(), false);
    while let Some(term) = pending.pop() {
        match (term.view(), term.unfold()) {
            _ if !term.mentions(count) => {}
            (_, Some(body)) => pending.push(body),
            ((Op::Symbol(_), []), _) => is_factor = true,
            ((Op::Symbol(_), args), _) => subscripts.extend((!subscripts.contains(&args)).then_some(args)),
            ((_, args), _) => pending.extend(args),
        }
    }
    (subscripts.len() <= 1 && (is_factor || count.role() == Role::Variable)).then_some(count)
}

/// `None` if the first steps have no best value either.
pub fn fill(question: &Question, hole: Symbol, count: Symbol) -> Option<Result<Answer, Unfilled>> {
    let Question { assumptions, goal, .. } = *question;
    let after = |steps: i64, wants_instance: bool| {
        let conditions = [&goal.conditions[..], &[Term::from(count).equals(steps)]].concat();
        let goal = &Formula::new(conditions, goal.fact.substitute(&[(count, steps.into())]));
        constant::fill(&Question { goal, wants_instance, ..*question }, hole).ok()
    };
    let best = |steps: i64| Some((steps, after(steps, false)?.values[0].1));
    let first = (1..=2).find_map(best)?;
    let (steps, value) = match sides::helps(goal.fact, hole.into()) {
        None => (Some(first.0), first.1),
        Some(largest) => {
            let mut known = vec![first, best(first.0 + 1)?];
            if known[0].1 != known[1].1 {
                known.extend((first.0 + 2..=TREND_STEPS).map_while(best));
            }
            let endless = trend(count, &known).map(|value| (None, value));
            let all = best(0).into_iter().chain(known).map(|(steps, value)| (Some(steps), value)).chain(endless);
            all.reduce(|kept, next| {
                let is_weaker = if largest { is_at_least(next.1, kept.1) } else { is_at_least(kept.1, next.1) };
                if is_weaker && next.1 != kept.1 { next } else { kept }
            })?
        }
    };
    let origin = steps.map_or(format!("as {count} grows"), |steps| format!("at {count} = {steps}"));
    let proof = general_proof(assumptions, &filled(goal, &[(hole, value)]), true).map_err(|_| {
        let why = format!("it was not proved for all {count}; it is needed {origin}");
        Unfilled::unproved(hole, value, &why)
    });
    Some(proof.map(|proof| match steps.and_then(|steps| after(steps, question.wants_instance)) {
        Some(deciding) => {
            let remarks = deciding.remarks.iter().map(|remark| format!("{origin}, {remark}")).collect();
            Answer { proof, remarks, ..deciding }
        }
        None => {
            let remark = format!("not shown to be tight: the best values of the first steps tend to this {origin}");
            Answer::single(hole, value, proof, Tightness::remark(remark))
        }
    }))
}

/// The limit of the closed form that fits the values.
fn trend(count: Symbol, values: &[(i64, Term)]) -> Option<Term> {
    let values: Vec<_> = values.iter().map(|(steps, value)| (Rat::from(*steps), *value)).collect();
    let form = Normalizer::default().form(conjecture(count.into(), &values)?).ok()?;
    Some(tidy(&limit(&form, count.into())?, &Setting::default())).filter(|value| !value.mentions(count))
}
