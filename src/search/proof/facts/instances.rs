//! Instances of assumptions and earlier claims at the terms of the goal.

use super::Selection;
use super::matching::Candidate;
use crate::kernel::Theorem;
use crate::search::proof::budget;
use crate::search::proof::law::{Known, Standing};
use crate::search::proof::workspace::{Once, Workspace};

impl Workspace<'_> {
    /// Instantiates at the graph's first `count` terms.
    pub fn add_instances(&mut self, selection: Selection, count: usize) {
        let candidates = self.relevant_instances(selection, count);
        let theorems: Vec<(Theorem, f64)> = candidates
            .iter()
            .filter_map(|candidate| Some((self.new_instance(candidate)?, reluctance(&candidate.known))))
            .collect();
        theorems.iter().for_each(|(theorem, _)| self.add_term(theorem.conclusion()));
        self.unfold();
        theorems.into_iter().for_each(|(theorem, cost)| self.add(theorem, cost));
    }

    fn new_instance(&mut self, candidate: &Candidate) -> Option<Theorem> {
        let (law, values) = (&candidate.known.law, &candidate.values);
        let key = [&[law.formula.fact], &law.formula.conditions[..], values].concat();
        let instance = self.is_new(Once::Instance, &key).then(|| law.instance(values))??;
        if !candidate.known.is_met_by_chance() || law.formula.conditions.is_empty() || candidate.is_summand() {
            return Some(instance);
        }
        // The conditions of a claim that was only met by chance get little work.
        let work = if law.is_scalar() { 0 } else { budget::SIDE / 5 };
        self.context.settle_by(instance, |condition| {
            self.context.check(condition).or_else(|| budget::at_most(work, || self.context.show(condition)))
        })
    }
}

/// The cost of using an instance, by which the solver chooses among certificates.
fn reluctance(known: &Known) -> f64 {
    match known.standing {
        _ if known.hinted => 0.3,
        Standing::Link => 1.5,
        _ => 0.8,
    }
}
