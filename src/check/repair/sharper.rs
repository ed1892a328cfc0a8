//! A stronger constant for a step that is true.

use super::coefficients::{additive_terms, scaled, with_hole};
use super::trial::{Facts, Trial};
use crate::check::context::Context;
use crate::elaborate::EntryId;
use crate::search::Effort;
use crate::term::{Formula, Op, Relation, Term};

/// The terms of the right side that are tried.
const MOST_TERMS: usize = 3;
/// A term has slack if it can change by one part in this many.
const LEAST_SLACK: i64 = 16;

/// The step's fact with another constant on the right. It is proved, implies the step, and differs from it.
pub(in crate::check) fn sharper(context: &Context, facts: &Facts, id: EntryId) -> Option<Term> {
    let stated = &context.step(id).formula;
    let (Op::Relation(relation), &[left, right]) = stated.fact.view() else { return None };
    let weakly = match relation {
        Relation::LessEqual | Relation::Less => Relation::LessEqual,
        Relation::GreaterEqual | Relation::Greater => Relation::GreaterEqual,
        _ => return None,
    };
    let goal = |fact| Formula::new(stated.conditions.clone(), fact);
    let (solver, mut trial) = (Trial::new(context, facts, id), Trial::new(context, facts, id));
    let mut is_sharper = |fact: &Term| {
        let (stronger, claim) = (goal(fact.args()[1].relate(weakly, right)), goal(*fact));
        !trial.is_refuted(&stronger, None)
            && !trial.is_refuted(&claim, None)
            && trial.is_refuted(&goal(fact.args()[1].equals(right)), None)
            && [claim, stronger].iter().all(|goal| trial.prove(goal, None, Effort::Quick).is_some())
    };
    let on_the_right =
        additive_terms(stated.fact).into_iter().filter(|(_, rebuild)| rebuild(left.zero_like()).args()[0] == left);
    on_the_right.take(MOST_TERMS).find_map(|(term, rebuild)| {
        let times = |top: i64, bottom: i64| rebuild(scaled(scaled(term, top.into(), false), bottom.into(), true));
        // Most constants are sharp, and one small change shows that at little cost.
        let shrinks = [true, false].into_iter().find(|shrinks| {
            is_sharper(&times(if *shrinks { LEAST_SLACK - 1 } else { LEAST_SLACK + 1 }, LEAST_SLACK))
        })?;
        let best = solver.filled(&goal(rebuild(with_hole(term)))).map(|(change, _)| change.fact);
        let plain = [(8, 1), (4, 1), (3, 1), (2, 1), (3, 2), (4, 3), (8, 7)];
        let plain = plain.map(|(large, small)| if shrinks { times(small, large) } else { times(large, small) });
        best.into_iter().chain(plain).find(&mut is_sharper)
    })
}
