//! Assumptions that restrict a value. Each goes to one number, whose range it narrows.

use std::cmp::Reverse;

use super::shape::{replace, zero_of};
use super::{Element, Fraction, MOST_TARGETS, Planner, Source, Trust, at_zero, is_discrete};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

impl Planner<'_> {
    /// Names with less seniority are chosen first: constants of classes, then the rest in order of declaration.
    pub(super) fn seniority(&self, symbol: Symbol) -> (bool, usize) {
        let declared = self.premises.declared;
        let position = declared.iter().position(|other| *other == symbol);
        let position =
            position.map_or(declared.len(), |at| if self.premises.is_reversed { declared.len() - 1 - at } else { at });
        let mut constants = self.plan.requirements.iter().filter_map(|requirement| requirement.constant);
        (!constants.any(|constant| constant.mentions(symbol)), position)
    }

    /// The free numbers in a relation, the best to give it to first.
    fn free_numbers(&self, fact: Term) -> Vec<Element> {
        let mut targets = Element::all(&[fact]);
        targets.retain(|target| target.term.is(Sort::Real) && target.binds().is_some() && !self.is_determined(*target));
        targets.sort_by_cached_key(|target| {
            let is_bare = !self.premises.is_reversed && fact.args().contains(&target.term);
            Reverse((
                target.is_sequence().then(|| target.lag()),
                !target.term.args().is_empty(),
                is_bare,
                self.seniority(target.symbol),
            ))
        });
        targets.dedup_by_key(|target| target.term);
        targets.truncate(MOST_TARGETS);
        targets
    }

    /// Where a relation bounds the distance of a free vector from some point, makes that distance a free number.
    pub(super) fn aim_vector(&mut self, formula: &Formula) -> Option<()> {
        let (Op::Relation(_), [left, _]) = formula.fact.view() else { return None };
        if !left.is(Sort::Real) || !formula.variables.iter().all(|variable| is_discrete(*variable)) {
            return None;
        }
        if formula.variables.is_empty() && !self.free_numbers(formula.fact).is_empty() {
            return None;
        }
        let norms = formula.fact.subterms().into_iter().filter(|term| *term.op() == Op::Norm && term.is_closed());
        let mut choices: Vec<_> = norms
            .flat_map(|norm| Element::all(norm.args()).into_iter().map(move |one| (one, norm.args()[0])))
            .collect();
        let latest =
            Element::all(&[formula.fact]).iter().filter(|one| one.term.is(Sort::Vector)).map(|one| one.lag()).max()?;
        choices.retain(|(target, _)| {
            let is_ruled = self.plan.rules.iter().any(|rule| rule.target.overlaps(*target));
            target.term.is(Sort::Vector) && target.lag() == latest && !is_ruled
        });
        choices.sort_by_cached_key(|(target, _)| {
            Reverse((target.symbol.role() == Role::Drawn, target.is_sequence(), self.seniority(target.symbol)))
        });
        choices
            .into_iter()
            .take(MOST_TARGETS)
            .find_map(|(target, vector)| self.spread(target, &[], zero_of(vector, target.term)?))
    }

    pub(super) fn take_inequality(&mut self, formula: &Formula) -> Option<Trust> {
        let (Op::Relation(relation), [left, _]) = formula.fact.view() else { return None };
        if !left.is(Sort::Real) || *relation == Relation::NotEqual {
            return None;
        }
        let fact = self.inline(formula.fact, false);
        let mut targets = self.free_numbers(fact).into_iter();
        let owner = targets.by_ref().find(|target| self.restrict(*target, &formula.conditions, fact, false).is_some());
        // Other free sequences in it leave room for the owner to be 0.
        let mut rest = owner.map_or(fact, |owner| replace(fact, owner.term, 0.into()));
        for other in
            targets.filter(|other| other.is_sequence() && owner.is_some_and(|owner| owner.symbol != other.symbol))
        {
            let is_later = |one: &Element| one.symbol == other.symbol && one.lag() > other.lag();
            if !Element::all(&[fact]).iter().any(is_later)
                && self.restrict(other, &formula.conditions, rest, true).is_some()
            {
                rest = replace(rest, other.term, 0.into());
            }
        }
        let zeros = at_zero(&formula.variables);
        let leaves_start = owner.is_none_or(|owner| self.is_defined(owner));
        if (leaves_start || !owner.is_some_and(Element::is_sequence)) && !zeros.is_empty() {
            // A sequence that follows a recurrence may still have a free start.
            let mut first = |term: Term| self.expander.expand(term.substitute(&zeros));
            let (fact, conditions) =
                (first(formula.fact), formula.conditions.iter().map(|one| first(*one)).collect::<Vec<_>>());
            let starts = self.free_numbers(fact).into_iter().filter(|target| target.is_sequence() || leaves_start);
            starts.into_iter().find_map(|target| self.restrict(target, &conditions, fact, false));
        }
        owner.map(|_| Trust::Solved)
    }

    fn restrict(&mut self, target: Element, conditions: &[Term], fact: Term, is_soft: bool) -> Option<()> {
        let (difference, relation) = fact.as_difference()?;
        let fraction = Fraction::of(difference, target.term).or_else(|| {
            let is_root = |side: &Term| matches!(side.op(), Op::Norm | Op::Abs | Op::Sqrt);
            let squared = fact.with_args(&fact.args().iter().map(|side| side.pow(2)).collect::<Vec<_>>());
            Fraction::of(squared.as_difference().filter(|_| fact.args().iter().any(is_root))?.0, target.term)
        })?;
        let terms: Vec<_> = fraction.terms().collect();
        let is_usable = self.can_use(target, &[&terms, conditions].concat());
        is_usable.then(|| self.add(target, conditions, Source::Bound { fraction, relation, is_soft }, &terms))
    }
}
