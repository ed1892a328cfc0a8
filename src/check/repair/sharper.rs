//! A stronger constant for a step that is true.

use super::change::Kind;
use super::rewrites::{self, Names};
use super::trial::{Facts, Trial};
use crate::check::context::Context;
use crate::elaborate::EntryId;
use crate::search::Effort;
use crate::term::{Formula, Op, Relation, Term};

/// Changes of a constant up to this cost are small whole factors.
const PLAIN_FACTOR: u32 = 55;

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
    let best = rewrites::holes(stated).into_iter().filter_map(|open| solver.filled(&open));
    let mut plain = rewrites::variants(stated.fact, &Names::default());
    plain.retain(|change| change.kinds == [Kind::Constant] && change.cost <= PLAIN_FACTOR);
    plain.sort_by_key(|change| std::cmp::Reverse(change.cost));
    best.chain(plain).map(|change| change.fact).filter(|fact| fact.args()[0] == left).find(|fact| {
        let (stronger, claim) = (goal(fact.args()[1].relate(weakly, right)), goal(*fact));
        !trial.is_spent()
            && !trial.is_refuted(&stronger, None)
            && !trial.is_refuted(&claim, None)
            && trial.is_refuted(&goal(fact.args()[1].equals(right)), None)
            && trial.prove(&stronger, None, Effort::Quick).is_some()
            && [Effort::Quick, Effort::Full].into_iter().any(|effort| trial.prove(&claim, None, effort).is_some())
    })
}
