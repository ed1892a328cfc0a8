//! Instances of assumptions and earlier claims at the terms of the goal.

use super::matching::Candidate;
use crate::kernel::Theorem;
use crate::rewrite::reachable;
use crate::search::proof::budget;
use crate::search::proof::law::{Known, Law, Standing, is_fold, is_special};
use crate::search::proof::linear::is_quantity;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Op, Sort, Term};

/// Which laws are instantiated.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Selection {
    /// The facts about numbers, and the conditions of the goal.
    Numbers,
    /// The hinted laws, each where it fits the goal best.
    Cited,
    /// Those and the assumptions.
    Assumed,
    Hinted,
    /// The assumptions, and the claims most of whose terms the goal has.
    Near,
    /// Every claim that shares a term with the goal.
    Related,
    /// The links inside chains too.
    All,
}

impl Workspace<'_> {
    /// Instantiates at the graph's first `count` terms.
    pub fn add_instances(&mut self, selection: Selection, count: usize) {
        let mut candidates = Vec::new();
        let mut claims_seen = 0;
        for known in self.context.laws.iter().rev() {
            let (law, earlier) = (&known.law, known.standing >= Standing::Proved);
            let is_update = !earlier && law.defined_side().is_some();
            let is_condition = self.numbers_only && !earlier && !law.is_scalar() && self.bounds_a_quantity(law);
            let basic = (law.is_scalar() || is_condition) && known.standing != Standing::Link;
            let is_scored = !self.numbers_only && !law.is_constant();
            let is_aside =
                if earlier && !known.hinted && law.is_scalar() && !is_scored && selection < Selection::Related {
                    (self.context.shared.tier.get() > 1 && !law.formula.conditions.is_empty())
                        || !self.shares(law, is_special)
                        || !self.shares(law, is_fold)
                } else {
                    let is_deep = self.context.shared.tier.get() > 1 && !law.formula.variables.is_empty();
                    let is_costly = is_deep
                        || (!known.hinted && selection < Selection::Related && law.is_scalar() && law.relates_steps());
                    (self.numbers_only && !self.shares(law, is_fold)) || (is_costly && !self.shares(law, is_special))
                };
            let wanted = match selection {
                _ if is_aside => false,
                _ if matches!(law.formula.fact.op(), Op::Is(_)) || is_update || (self.numbers_only && !basic) => false,
                Selection::Numbers => {
                    (basic && (!earlier || known.hinted || self.numbers_only || law.formula.variables.is_empty()))
                        || known.standing == Standing::Supposed
                }
                Selection::Cited => known.hinted && known.standing != Standing::Link,
                Selection::Assumed => !earlier,
                Selection::Hinted => basic || (known.hinted && known.standing != Standing::Link),
                Selection::Near | Selection::Related => known.hinted || known.standing != Standing::Link,
                Selection::All => true,
            };
            // Only the latest claims are looked through, so that time grows linearly with a file's length.
            claims_seen += usize::from(wanted && earlier && !known.hinted);
            if wanted && (!earlier || known.hinted || claims_seen <= if selection == Selection::All { 400 } else { 60 })
            {
                // A step usually rests on the claims just before it.
                let bonus = if earlier && claims_seen <= 3 { 0.4 } else { 0.0 };
                let least = if law.formula.variables.is_empty() { 1.5 * bonus } else { 0.0 };
                // A claim about two steps would match its own instances, without end.
                let count = if earlier && selection < Selection::All && law.relates_steps() {
                    count.min(self.first_terms)
                } else {
                    count
                };
                let mut found = self.candidates(known, count);
                let best = found.first().map_or(0.0, |best| best.overlap);
                found.retain(|candidate| selection != Selection::Cited || candidate.overlap == best);
                candidates.extend(found.into_iter().map(|candidate| Candidate {
                    overlap: (candidate.overlap * (1.0 + bonus) + bonus / 2.0).max(least),
                    ..candidate
                }));
            }
        }
        let is_urgent = |candidate: &Candidate| {
            let Known { law, standing, hinted } = &candidate.known;

            *hinted
                || *standing <= Standing::Assumed
                || (law.is_scalar()
                    && (law.is_constant() || candidate.overlap > if self.numbers_only { 0.3 } else { 0.99 }))
        };
        let (least, most) = match selection {
            Selection::Numbers | Selection::Cited | Selection::Assumed | Selection::Hinted => (1.0, 0),
            Selection::Near => (0.6, 8),
            Selection::Related => (0.25, 24),
            Selection::All => (0.01, 48),
        };
        candidates.retain(|candidate| {
            !self.has_all_summands || !candidate.values.iter().any(|value| value.mentions(summation_index()))
        });
        let (urgent, mut optional): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_urgent);
        optional.retain(|candidate| candidate.overlap >= least);
        optional.sort_by(|a, b| b.overlap.total_cmp(&a.overlap));
        optional.truncate(most);
        let mut theorems = Vec::new();
        for Candidate { known, values, .. } in urgent.into_iter().rev().chain(optional) {
            let key = [&[known.law.formula.fact], &known.law.formula.conditions[..], &values].concat();
            let instance = self.is_new(Once::Instance, &key).then(|| known.law.instance(&values)).flatten();
            // The conditions of a claim that was only met by chance get little work.
            let is_cheap = known.standing >= Standing::Proved && !known.hinted;
            let work = if known.law.is_scalar() { 0 } else { budget::SIDE / 5 };
            let conditions_hold = |theorem: Theorem| {
                self.context.settle_by(theorem, |condition| {
                    self.context.check(condition).or_else(|| budget::at_most(work, || self.context.show(condition)))
                })
            };
            let instance = if is_cheap
                && !known.law.formula.conditions.is_empty()
                && !values.iter().any(|value| value.mentions(summation_index()))
            {
                instance.and_then(conditions_hold)
            } else {
                instance
            };
            let cost = if known.hinted {
                0.3
            } else if known.standing == Standing::Link {
                1.5
            } else {
                0.8
            };
            theorems.extend(instance.map(|theorem| (theorem, cost)));
        }
        theorems.iter().for_each(|(theorem, _)| self.add_term(theorem.conclusion()));
        self.unfold();
        theorems.into_iter().for_each(|(theorem, cost)| self.add(theorem, cost));
    }

    /// Whether a law without variables speaks of a quantity that is here, as `||v|| > 0` does of `log(||v||)`.
    fn bounds_a_quantity(&self, law: &Law) -> bool {
        let mut quantities = self.graph.terms().iter().filter(|term| is_quantity(**term));
        let gap =
            law.formula.fact.as_difference().filter(|(gap, _)| gap.is(Sort::Real) && law.formula.variables.is_empty());
        let form = quantities.clone().next().and(gap).and_then(|(gap, _)| self.context.plain_form(gap));
        form.map(|form| reachable(&form.variables()))
            .is_some_and(|parts| quantities.any(|quantity| parts.contains(quantity)))
    }

    /// Whether the law has no term of a kind, or has one with an operation that the goal has too.
    fn shares(&self, law: &Law, is_of_kind: fn(Term) -> bool) -> bool {
        let own = || law.irregular_terms().iter().filter(|term| is_of_kind(**term));
        let is_shared = |other: &Term| is_of_kind(*other) && own().any(|term| term.op() == other.op());
        own().next().is_none() || self.graph.terms().iter().any(is_shared)
    }
}
