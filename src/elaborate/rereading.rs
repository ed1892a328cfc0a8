//! A letter may have one sort in most of a document and another in one formula. Where names were inferred,
//! a formula that cannot be read is tried again with names inferred from itself.

use super::Elaborator;
use super::facts::Fact;
use crate::syntax::{FaultKind, Formula, Origin, Reading, Statement};

impl Elaborator {
    /// Declarations under which more of the formula is read than under those in scope.
    pub(super) fn better_names(&mut self, formula: &Formula) -> Option<Vec<Statement>> {
        let inventory = self.inventory.clone()?;
        let attempt = self.attempt(formula);
        let faults = faults_in(&attempt, formula);
        if faults.is_empty() && formula.chains().count() == formula.facts.len() {
            self.facts_read = attempt.ok();
        }
        // Sorts that clash though the whole document agrees on them are a slip.
        if faults.is_empty() || self.origin == Origin::Inferred && faults.contains(&FaultKind::Clash) {
            return None;
        }
        let before = self.theory.entries.len();
        let tried = inventory.rereadings(formula).into_iter().map(|names| {
            let known = self.theory.names.len();
            let left = self.with_names(&names, |this| faults_in(&this.attempt(formula), formula));
            self.theory.entries.truncate(before);
            self.theory.names.truncate(known);
            (left, names)
        });
        let is_error = |kind: &FaultKind| matches!(kind, FaultKind::Clash | FaultKind::Malformed);
        let better = tried.filter(|(left, _)| left.len() < faults.len() && !left.iter().any(is_error));
        better.min_by_key(|(left, _)| left.len()).map(|(_, names)| names)
    }

    /// Reads a formula, and leaves no trace of it.
    fn attempt(&mut self, formula: &Formula) -> Reading<Vec<Fact>> {
        let (mark, doubt) = (self.scope.mark(), self.doubt.clone());
        let (names, uses) = (self.theory.names.len(), self.theory.uses.len());
        let facts = self.formula(formula, &mut Vec::new());
        self.leave(mark);
        self.theory.names.truncate(names);
        self.theory.uses.truncate(uses);
        (self.doubt, self.products) = (doubt, 0);
        facts
    }
}

/// One for each step that was not read.
fn faults_in(attempt: &Reading<Vec<Fact>>, formula: &Formula) -> Vec<FaultKind> {
    match attempt {
        Ok(facts) => facts.iter().filter_map(|fact| Some(fact.term.as_ref().err()?.kind.clone())).collect(),
        Err(fault) => vec![fault.kind.clone(); formula.facts.iter().map(|chain| chain.links.len().max(1)).sum()],
    }
}
