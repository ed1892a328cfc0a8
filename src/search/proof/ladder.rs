//! Proves one relation from ever more facts, the cheapest and likeliest first.

use super::budget;
use super::combine::conclude;
use super::context::{Context, Depth};
use super::facts::{Selection, Sharpness, is_norm_or_extreme};
use super::law::Standing;
use super::linear::{Nonlinear, Obstacle};
use super::workspace::{Fact, Workspace, summation_index};
use crate::kernel::{Schema, Sign, Theorem};
use crate::term::{Op, Relation, Sort, Term};

/// One round of gathering facts.
#[derive(Clone, Copy)]
struct Rung {
    depth: Depth,
    laws: Selection,
    classes: Option<Sharpness>,
    /// Whether the terms of the instances so far count as the goal's own.
    spreads: bool,
}

const RUNGS: [Rung; 9] = [
    Rung { depth: Depth::Side, laws: Selection::Numbers, classes: None, spreads: false },
    Rung { depth: Depth::Quick, laws: Selection::Cited, classes: None, spreads: false },
    Rung { depth: Depth::Quick, laws: Selection::Assumed, classes: Some(Sharpness::Textbook), spreads: false },
    Rung { depth: Depth::Quick, laws: Selection::Hinted, classes: None, spreads: true },
    Rung { depth: Depth::Side, laws: Selection::Near, classes: Some(Sharpness::Textbook), spreads: false },
    Rung { depth: Depth::Quick, laws: Selection::Near, classes: Some(Sharpness::Interpolation), spreads: false },
    Rung { depth: Depth::Quick, laws: Selection::Related, classes: None, spreads: true },
    Rung { depth: Depth::Wide, laws: Selection::Related, classes: Some(Sharpness::Interpolation), spreads: false },
    Rung { depth: Depth::Wide, laws: Selection::All, classes: Some(Sharpness::Exhaustive), spreads: false },
];

/// A relation as inequalities to prove, and the axiom that then gives it.
struct Targets {
    pending: Vec<Term>,
    proved: Vec<Theorem>,
    finish: Option<Schema>,
}

impl Targets {
    fn new(goal: Term) -> Targets {
        let (pending, finish) = match goal.view() {
            (Op::Relation(Relation::Equal), &[a, b]) if a.is(Sort::Vector) => {
                (vec![(a - b).norm_squared().at_most(0)], Some(Schema::ZeroDistance))
            }
            (Op::Relation(Relation::Equal), &[a, b]) => (vec![a.at_most(b), a.at_least(b)], Some(Schema::Antisymmetry)),
            _ => (vec![goal], None),
        };
        Targets { pending, proved: Vec::new(), finish }
    }
}

impl Context {
    /// Proves a relation, or falsehood, by combining facts. `seeds` are terms to treat as the goal's own.
    pub fn by_combination(&self, goal: Term, seeds: &[Term], depth: Depth) -> Result<Theorem, Obstacle> {
        Workspace::new(self, goal, seeds, false, false).climb(depth)
    }

    /// The facts that the first attempts at this goal would combine.
    pub fn nearby_facts(&self, goal: Term) -> Vec<Fact> {
        let mut workspace = Workspace::new(self, goal, &[], false, false);
        let mut own_terms = workspace.graph.terms().len();
        RUNGS[..5].iter().for_each(|rung| workspace.gather(rung, &mut own_terms));
        workspace.facts
    }

    /// A combination with recurrences unfolded under sums too.
    pub fn by_unfolding(&self, goal: Term) -> Option<Theorem> {
        Workspace::new(self, goal, &[], false, true).climb(Depth::Quick).ok()
    }

    /// Sums the one hinted law over the goal's ranges, and uses all else only at the ends.
    pub fn by_telescoping(&self, goal: Term, seeds: &[Term]) -> Option<Theorem> {
        let mut workspace = Workspace::new(self, goal, seeds, false, !seeds.is_empty());
        let mut own_terms = workspace.graph.terms().len();
        RUNGS[..2].iter().for_each(|rung| workspace.gather(rung, &mut own_terms));
        workspace.has_all_summands = true;
        workspace.climb(Depth::Quick).ok()
    }

    /// Sums the one-step facts over the first `count` steps, plainly and weighted by the step.
    pub fn by_summing(&self, goal: Term, count: Term, seeds: &[Term], unfolds: bool) -> Option<Theorem> {
        let mut workspace = Workspace::new(self, goal, seeds, false, unfolds);
        let last = workspace.canonical(count - 1);
        workspace.ranges.push(last);
        workspace.weights.push(summation_index().into());
        workspace.climb(Depth::Quick).ok()
    }
}

impl Workspace<'_> {
    fn climb(&mut self, depth: Depth) -> Result<Theorem, Obstacle> {
        let mut targets = Targets::new(self.goal);
        if let Some(identity) = self.as_identity() {
            return Ok(identity);
        }
        let (mut own_terms, mut tried, mut obstacle) = (self.graph.terms().len(), None, Obstacle::default());
        let has_hints = self.context.laws.iter().any(|known| known.hinted && known.standing != Standing::Supposed);
        self.add_class_constants();
        for rung in RUNGS.iter().filter(|rung| rung.depth <= depth) {
            if matches!(rung.laws, Selection::Cited | Selection::Assumed) && !has_hints {
                continue;
            }
            budget::spend(100).ok_or_else(Obstacle::default)?;
            self.gather(rung, &mut own_terms);
            if let Some(identity) = self.as_identity() {
                return Ok(identity);
            }
            let skips = rung.laws == Selection::Numbers && has_hints && depth > Depth::Side;
            let state = (self.facts.len() + self.vector_equations, rung.depth == Depth::Wide);
            if skips || tried.replace(state) == Some(state) {
                continue;
            }
            let has_norms = self.atoms().iter().any(is_norm_or_extreme);
            let modes = [
                Some(Nonlinear::InGoal),
                (rung.depth == Depth::Wide || (has_norms && rung.laws > Selection::Numbers))
                    .then_some(Nonlinear::Everywhere),
            ];
            for mode in modes.into_iter().flatten() {
                while let Some(&target) = targets.pending.last() {
                    match self.solve(target, mode, if depth >= Depth::Wide { 4 } else { 2 }) {
                        Ok(theorem) => targets.proved.push(theorem),
                        Err(found) => {
                            obstacle.join(found);
                            break;
                        }
                    }
                    targets.pending.pop();
                }
            }
            if targets.pending.is_empty() {
                let finished = targets.finish.map_or(targets.proved.last().cloned(), |schema| {
                    self.context.axiom_from(schema, self.goal.args(), &targets.proved)
                });
                return finished.ok_or(obstacle);
            }
        }
        Err(obstacle)
    }

    fn gather(&mut self, rung: &Rung, own_terms: &mut usize) {
        self.add_instances(rung.laws, *own_terms);
        if rung.laws == Selection::Numbers {
            self.first_terms = self.graph.terms().len();
        }
        if rung.spreads {
            *own_terms = self.graph.terms().len();
            if !self.has_expectations() {
                self.note_expectations();
            }
            self.add_instances(Selection::Hinted, *own_terms);
        }
        if let Some(sharpness) = rung.classes {
            self.add_class_facts(sharpness, *own_terms);
            if self.context.splits > 0 || rung.depth == Depth::Wide {
                self.add_vanishing_vectors();
            }
        }
        self.add_congruences();
        self.add_root_equations();
        self.add_atom_facts(&[]);
        if rung.laws >= Selection::Related {
            self.note_weights(rung.depth == Depth::Wide);
        }
        let before = self.graph.terms().len();
        self.add_sum_facts();
        // The ends of telescopes are terms of the goal in all but name.
        if self.graph.terms().len() > before && rung.laws >= Selection::Hinted {
            *own_terms = if rung.spreads { self.graph.terms().len() } else { *own_terms };
        }
        self.add_norm_facts();
        self.add_growth_facts(&[], rung.laws);
        self.add_atom_facts(&[]);
    }

    /// The goal, if its sides are equal by the graph or by the normal form.
    fn as_identity(&mut self) -> Option<Theorem> {
        let (difference, relation) = self.goal.as_difference()?;
        let (left, right) = (self.goal.args()[0], self.goal.args()[1]);
        if !matches!(relation, Relation::Equal | Relation::GreaterEqual) {
            return None;
        }
        let explained =
            (relation == Relation::Equal).then(|| self.graph.explain(left, right, &self.normalizer)).flatten();
        explained.and_then(|theorem| self.context.settle(theorem)).or_else(|| {
            self.normalizer.form(difference).ok().filter(|form| form.is_zero())?;
            conclude(self.goal, Sign::Term(difference.zero_like()), &[], &self.normalizer, self.context)
        })
    }
}
