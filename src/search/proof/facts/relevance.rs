//! Which laws are worth instantiating at each stage of a search, and which of their instances.

use super::matching::Candidate;
use crate::rewrite::reachable;
use crate::search::proof::law::{Known, Law, Standing, is_fold, is_special};
use crate::search::proof::linear::is_quantity;
use crate::search::proof::workspace::{Workspace, summation_index};
use crate::term::{Op, Sort, Term};

/// A step usually rests on the claims just before it, so this many get a bonus.
const RECENT_CLAIMS: usize = 3;
const RECENT_BONUS: f64 = 0.4;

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

impl Selection {
    /// Only the latest claims are looked through, so that time grows linearly with a file's length.
    fn most_claims(self) -> usize {
        if self == Selection::All { 400 } else { 60 }
    }

    /// Of the instances that could be done without: the least overlap with the goal, and how many are taken.
    fn optional_instances(self) -> (f64, usize) {
        match self {
            Selection::Numbers | Selection::Cited | Selection::Assumed | Selection::Hinted => (1.0, 0),
            Selection::Near => (0.6, 8),
            Selection::Related => (0.25, 24),
            Selection::All => (0.01, 48),
        }
    }
}

impl Candidate {
    pub(super) fn is_summand(&self) -> bool {
        self.values.iter().any(|value| value.mentions(summation_index()))
    }
}

impl Workspace<'_> {
    /// The instances to add at the graph's first `count` terms: all that are urgent, then the best of the rest.
    pub(super) fn relevant_instances(&mut self, selection: Selection, count: usize) -> Vec<Candidate> {
        let (mut candidates, mut claims_seen) = (Vec::new(), 0);
        for known in self.context.laws.iter().rev() {
            if !self.is_selected(known, selection) || self.is_beside_the_point(known, selection) {
                continue;
            }
            claims_seen += usize::from(known.is_met_by_chance());
            if !known.is_met_by_chance() || claims_seen <= selection.most_claims() {
                let bonus = if known.is_claim() && claims_seen <= RECENT_CLAIMS { RECENT_BONUS } else { 0.0 };
                candidates.extend(self.scored(known, selection, count, bonus));
            }
        }
        candidates.retain(|candidate| !self.has_all_summands || !candidate.is_summand());
        let (urgent, mut optional): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|candidate| self.is_urgent(candidate));
        let (least, most) = selection.optional_instances();
        optional.retain(|candidate| candidate.overlap >= least);
        optional.sort_by(|a, b| b.overlap.total_cmp(&a.overlap));
        urgent.into_iter().rev().chain(optional.into_iter().take(most)).collect()
    }

    fn is_selected(&self, known: &Known, selection: Selection) -> bool {
        let (law, is_link) = (&known.law, known.standing == Standing::Link);
        let is_condition = || self.numbers_only && !known.is_claim() && self.bounds_a_quantity(law);
        let is_basic = !is_link && (law.is_scalar() || is_condition());
        // Classes and updates have ways of their own into the workspace.
        let is_update = !known.is_claim() && law.defined_side().is_some();
        if matches!(law.formula.fact.op(), Op::Is(_)) || is_update || (self.numbers_only && !is_basic) {
            return false;
        }
        match selection {
            Selection::Numbers => {
                let is_near = !known.is_met_by_chance() || self.numbers_only || law.formula.variables.is_empty();
                (is_basic && is_near) || known.standing == Standing::Supposed
            }
            Selection::Cited => known.hinted && !is_link,
            Selection::Assumed => !known.is_claim(),
            Selection::Hinted => is_basic || (known.hinted && !is_link),
            Selection::Near | Selection::Related => known.hinted || !is_link,
            Selection::All => true,
        }
    }

    /// Whether a law would bring in roots, sums or conditions that the goal has no use for.
    fn is_beside_the_point(&self, known: &Known, selection: Selection) -> bool {
        let law = &known.law;
        let is_nested = self.context.shared.tier.get() > 1;
        let is_early_guess = !known.hinted && law.is_scalar() && selection < Selection::Related;
        // Such a claim is taken whatever its overlap, so nothing else would keep it out.
        if is_early_guess && known.is_claim() && (self.numbers_only || law.is_constant()) {
            let has_conditions = !law.formula.conditions.is_empty();
            return (is_nested && has_conditions) || !self.shares(law, is_special) || !self.shares(law, is_fold);
        }
        let is_costly = (is_nested && !law.formula.variables.is_empty()) || (is_early_guess && law.relates_steps());
        (self.numbers_only && !self.shares(law, is_fold)) || (is_costly && !self.shares(law, is_special))
    }

    fn scored(&mut self, known: &Known, selection: Selection, count: usize, bonus: f64) -> Vec<Candidate> {
        // A claim about two steps would match its own instances, without end.
        let may_loop = known.is_claim() && selection < Selection::All && known.law.relates_steps();
        let mut found = self.candidates(known, if may_loop { count.min(self.first_terms) } else { count });
        let best = found.first().map_or(0.0, |best| best.overlap);
        found.retain(|candidate| selection != Selection::Cited || candidate.overlap == best);
        let least = if known.law.formula.variables.is_empty() { 1.5 * bonus } else { 0.0 };
        for candidate in &mut found {
            candidate.overlap = (candidate.overlap * (1.0 + bonus) + bonus / 2.0).max(least);
        }
        found
    }

    fn is_urgent(&self, candidate: &Candidate) -> bool {
        let (law, enough) = (&candidate.known.law, if self.numbers_only { 0.3 } else { 0.99 });
        !candidate.known.is_met_by_chance() || (law.is_scalar() && (law.is_constant() || candidate.overlap > enough))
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
