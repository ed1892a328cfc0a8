//! The terms, equations and facts gathered for one goal.

use super::budget;
use super::context::{Context, axiom, cut};
use super::linear::{self};
use crate::kernel::{Lift, Normalizer, Rule, Schema, Sign, Theorem, is_known_at, is_natural, promises};
use crate::rewrite::Graph;
use crate::term::{Fold, Op, Relation, Set, Sort, Symbol, Term};

/// A settled theorem, and how reluctant the search is to use it.
pub struct Fact {
    pub theorem: Theorem,
    pub cost: f64,
}

pub struct Workspace<'a> {
    pub context: &'a Context,
    pub graph: Graph,
    pub normalizer: Normalizer,
    pub goal: Term,
    /// How many of the graph's terms come from the goal, its conditions and their updates.
    pub first_terms: usize,
    /// Whether only laws about numbers are used.
    pub numbers_only: bool,
    /// Whether recurrences are unfolded under sums, and at indexes that are positive only by assumption.
    pub unfolds_fully: bool,
    /// Whether no more laws or classes are used under sums.
    pub has_all_summands: bool,
    pub facts: Vec<Fact>,
    /// How many equations between vectors were added. They act through the normalizer, and are not among the facts.
    pub vector_equations: usize,
    /// Subgradient, membership and minimizer facts, not yet settled.
    pub geometry: Vec<Theorem>,
    /// Facts about the index of a sum, not yet settled.
    pub summands: Vec<Fact>,
    /// The last indexes of the ranges that facts are summed over, and the weights that they get.
    pub ranges: Vec<Term>,
    pub weights: Vec<Term>,
    /// The steps of the goal's expectations.
    steps: Vec<&'static [Term]>,
    /// Whether the goal has a random term outside of all expectations.
    pathwise: bool,
    /// What has been tried, so that each stage adds only what is new.
    seen: Set<(u8, Vec<Term>)>,
}

/// The index that stands for the bound variable of a sum.
pub fn summation_index() -> Symbol {
    Symbol::local(Sort::Natural, 0)
}

/// The kinds of thing that are done once.
#[derive(Clone, Copy)]
pub enum Once {
    Fact,
    Instance,
    Axiom,
    Atom,
    Summed,
    Equation,
}

impl<'a> Workspace<'a> {
    /// `seeds` are terms to treat as if the goal had them.
    pub fn new(
        context: &'a Context,
        goal: Term,
        seeds: &[Term],
        numbers_only: bool,
        unfolds_fully: bool,
    ) -> Workspace<'a> {
        let (graph, normalizer, facts, geometry, summands, ranges, weights, steps, seen) = Default::default();
        let mut workspace = Workspace {
            context,
            graph,
            normalizer,
            goal,
            first_terms: usize::MAX,
            numbers_only,
            unfolds_fully,
            has_all_summands: false,
            facts,
            vector_equations: 0,
            geometry,
            summands,
            ranges,
            weights,
            steps,
            pathwise: true,
            seen,
        };
        workspace.add_fixed_equations();
        [&[goal], seeds].concat().into_iter().for_each(|term| workspace.add_term(term));
        workspace.unfold();
        if let Some(difference) = goal.as_difference().map(|(difference, _)| difference) {
            // The normal form splits terms off sums, and these need their facts too.
            if workspace.graph.terms().iter().any(|term| matches!(term.op(), Op::Fold(_))) {
                workspace.atoms_of(difference).into_iter().for_each(|atom| workspace.add_term(atom));
                workspace.unfold();
            }
            workspace.note_expectations();
            workspace.pathwise = workspace.steps.is_empty() || !is_known_at(difference, &[]);
        }

        workspace
    }

    pub fn note_expectations(&mut self) {
        for term in self.graph.terms() {
            if let (Op::Expect, [_, step @ ..]) = term.view() {
                self.steps.extend((!self.steps.contains(&step)).then_some(step));
            }
        }
    }

    /// Whether the goal is itself about one term of a sum, as a side condition there is.
    pub fn is_inside_sum(&self) -> bool {
        self.numbers_only || self.goal.mentions(summation_index())
    }

    pub fn has_expectations(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn is_new(&mut self, kind: Once, key: &[Term]) -> bool {
        budget::spend(1).is_some() && self.seen.insert((kind as u8, key.to_vec()))
    }

    pub fn add_term(&mut self, term: Term) {
        self.graph.add(term, &mut self.normalizer);
    }

    pub fn canonical(&mut self, term: Term) -> Term {
        self.normalizer.canonical(term).unwrap_or(term)
    }

    pub fn atoms_of(&mut self, term: Term) -> Vec<Term> {
        self.normalizer.form(term).map(|form| form.variables()).unwrap_or_default()
    }

    pub fn goal_atoms(&mut self) -> Vec<Term> {
        self.goal.as_difference().map(|(difference, _)| self.atoms_of(difference)).unwrap_or_default()
    }

    /// The atoms of the goal, then those of the facts.
    pub fn atoms(&mut self) -> Vec<Term> {
        let differences: Vec<Term> =
            self.facts.iter().filter_map(|fact| fact.theorem.conclusion().as_difference()).map(|pair| pair.0).collect();
        let mut atoms = self.goal_atoms();
        differences.into_iter().for_each(|difference| atoms.extend(self.atoms_of(difference)));
        let mut seen = Set::default();
        atoms.retain(|atom| seen.insert(*atom));
        atoms
    }

    /// Adds an axiom, once, some of whose needs are these theorems.
    pub fn add_axiom(&mut self, schema: Schema, terms: &[Term], needs: &[Theorem], cost: f64) {
        if self.is_new(Once::Axiom, &[&[(schema as i64).into()], terms].concat()) {
            axiom(schema.at(terms))
                .and_then(|theorem| cut(theorem, needs))
                .into_iter()
                .for_each(|theorem| self.add(theorem, cost));
        }
    }

    /// Adds a theorem whose hypotheses may still have to be shown.
    pub fn add(&mut self, theorem: Theorem, cost: f64) {
        let fact = theorem.conclusion();
        if budget::spend(40).is_none() || !self.is_new(Once::Fact, &[fact]) {
            return;
        }
        match fact.op() {
            Op::Relation(_) => {}
            Op::Member | Op::InSubdifferential | Op::Minimizes => return self.geometry.push(theorem),
            _ => return,
        }
        let in_sum = fact.mentions(summation_index()) && !self.is_inside_sum();
        if in_sum && fact.args()[0].is(Sort::Real) {
            return self.summands.push(Fact { theorem, cost });
        }
        let Some(theorem) = self.context.settle(theorem) else { return };
        if *fact.op() == Op::Relation(Relation::Equal) {
            self.add_equality(&theorem);
            self.vector_equations += usize::from(fact.args()[0].is(Sort::Vector));
        }
        if fact.args()[0].is(Sort::Real) {
            self.add_corollaries(&theorem, cost);
            let lifted = self.averaged(theorem, self.context);
            self.facts.extend(lifted.into_iter().map(|theorem| Fact { theorem, cost }));
        }
    }

    /// What a fact promises by being defined, and its sharper form if it is about whole numbers.
    fn add_corollaries(&mut self, theorem: &Theorem, cost: f64) {
        for promise in promises(theorem.conclusion()) {
            if matches!(promise.op(), Op::Relation(_))
                && promise
                    .as_difference()
                    .is_some_and(|(value, _)| self.atoms_of(value).into_iter().all(|atom| !linear::is_quantity(atom)))
            {
                Theorem::new(Rule::Promised(promise), std::slice::from_ref(theorem))
                    .into_iter()
                    .for_each(|promised| self.add(promised, cost));
            }
        }
        if let Some((gap, Relation::Greater)) = theorem.conclusion().as_difference().filter(|(gap, _)| gap.is_whole()) {
            let positive =
                Theorem::combine(gap.exceeds(0), Sign::Fact(0), std::slice::from_ref(theorem), &Normalizer::default());
            self.add_axiom(Schema::AtLeastOne, &[gap], positive.ok().as_slice(), cost);
        }
    }

    /// The fact averaged over the draws that stand for bound ones, then under each of the goal's expectations.
    pub fn averaged(&self, theorem: Theorem, context: &Context) -> Vec<Theorem> {
        let mut draws: Vec<Symbol> = theorem
            .conclusion()
            .symbols()
            .iter()
            .copied()
            .filter(|symbol| symbol.is_local() && matches!(symbol.sort(), Sort::Draw(_)))
            .collect();
        draws.sort_by_key(|draw| std::cmp::Reverse(draw.serial()));
        let Some(theorem) =
            draws.into_iter().try_fold(theorem, |theorem, draw| context.lift(&theorem, &Lift::Mean(draw)))
        else {
            return Vec::new();
        };
        let fact = theorem.conclusion();
        let applies = |step: &[Term]| {
            step.iter().all(|index| !index.mentions(summation_index()) || fact.mentions(summation_index()))
        };
        let (random, known): (Vec<&[Term]>, Vec<_>) =
            self.steps.iter().filter(|step| applies(step)).partition(|step| !is_known_at(fact, step));
        let lifted = random.into_iter().filter_map(|step| context.lift(&theorem, &Lift::Expect(step.to_vec())));
        lifted.chain((self.pathwise || !known.is_empty()).then(|| theorem.clone())).collect()
    }

    /// Sums the facts about a sum's index over each range, with each weight.
    pub fn sum_summands(&mut self) {
        let index = summation_index();
        for (last, weight) in self
            .ranges
            .clone()
            .into_iter()
            .flat_map(|last| {
                [None].into_iter().chain(self.weights.iter().copied().map(Some)).map(move |weight| (last, weight))
            })
            .collect::<Vec<_>>()
        {
            let lift = Lift::Sum(index, last);
            let inside = self.context.within(&lift);
            for at in 0..self.summands.len() {
                let (summand, cost) = (self.summands[at].theorem.clone(), self.summands[at].cost);
                if !self.is_new(Once::Summed, &[summand.conclusion(), last, weight.unwrap_or(1.into())])
                    || budget::spend(20).is_none()
                {
                    continue;
                }
                // The normal form splits off the last term of such a range, and that term needs its facts too.
                if cost < 0.5 && self.normalizer.form(last).is_ok_and(|last| is_natural(&last)) {
                    self.add_term(summand.conclusion().substitute(&[(index, last)]));
                }
                let weighted = weight.map_or(Some(summand.clone()), |weight| {
                    let (difference, relation) = summand.conclusion().as_difference()?;
                    let relation = if relation == Relation::Equal { relation } else { Relation::GreaterEqual };
                    let sign = Sign::Product(vec![Sign::Fact(0), Sign::Fact(1)]);
                    Theorem::combine(
                        (weight * difference).relate(relation, 0),
                        sign,
                        &[inside.check(weight.at_least(0))?, summand],
                        &Normalizer::default(),
                    )
                    .ok()
                });
                let averaged =
                    weighted.and_then(|theorem| inside.settle(theorem)).map(|theorem| self.averaged(theorem, &inside));
                let summed = averaged.into_iter().flatten().filter_map(|theorem| inside.lift(&theorem, &lift));
                self.facts.extend(summed.map(|theorem| Fact { theorem, cost }));
            }
        }
    }

    /// Notes the ranges of the sums among the atoms.
    pub fn note_ranges(&mut self, atoms: &[Term]) {
        for term in atoms.iter().flat_map(|atom| atom.subterms()) {
            if let (Op::Fold(Fold::Sum), &[_, last, _]) = term.view() {
                let usable = last.is_closed() && !last.symbols().iter().any(|symbol| symbol.is_local());
                self.ranges.extend((usable && !self.ranges.contains(&last)).then_some(last));
            }
        }
    }
}
