//! Instances of assumptions and earlier claims at the terms of the goal.

use crate::kernel::{Theorem, is_natural};
use crate::rewrite::{Binding, reachable};
use crate::search::proof::budget;
use crate::search::proof::law::{Known, Law, Standing, is_fold, is_special};
use crate::search::proof::linear::is_quantity;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Op, Role, Sort, Symbol, Term};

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

const VALUES_PER_VARIABLE: usize = 5;
const INSTANCES_PER_LAW: usize = 16;

struct Candidate {
    known: Known,
    values: Vec<Term>,
    /// The share of the instance's named terms that the goal has.
    overlap: f64,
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

    fn candidates(&mut self, known: &Known, count: usize) -> Vec<Candidate> {
        let law = &known.law;
        let mut matches: Vec<Vec<Binding>> =
            law.triggers().iter().map(|trigger| trigger.matches(&mut self.graph, count)).collect();
        matches.extend(law.folds().iter().filter_map(|fold| self.matching_ranges(*fold, law, count)));
        matches.iter_mut().flatten().flatten().for_each(|(_, value)| *value = self.canonical_value(*value));
        let landmarks = law.landmarks().iter().filter(|term| self.graph.holds(**term, count)).count();
        let mut assignments: Vec<Vec<Term>> = vec![Vec::new()];
        for &variable in &law.formula.variables {
            let values = self.values_for(variable, law, &matches, count, known.hinted);
            assignments = assignments
                .iter()
                .flat_map(|start| values.iter().map(move |value| [&start[..], &[*value]].concat()))
                .take(200)
                .collect();
        }
        let mut candidates: Vec<Candidate> = assignments
            .into_iter()
            .map(|values| {
                let agrees = |binding: &Binding| {
                    binding.iter().all(|pair| {
                        law.formula.variables.iter().copied().zip(values.iter().copied()).any(|own| own == *pair)
                    })
                };
                let present = matches.iter().filter(|bindings| bindings.iter().any(agrees)).count();
                // Fixed terms such as the minimizer are in most laws, so they say little.
                let weight = if matches.is_empty() { 1.0 } else { 0.25 };
                let overlap = (present as f64 + weight * landmarks as f64)
                    / (matches.len() as f64 + weight * law.landmarks().len() as f64).max(0.25);
                let overlap = if present == matches.len().max(1) { overlap.max(0.8) } else { overlap };
                Candidate { known: known.clone(), values, overlap: if self.is_aimless() { 1.0 } else { overlap } }
            })
            .collect();
        candidates.sort_by(|a, b| b.overlap.total_cmp(&a.overlap));
        candidates.truncate(INSTANCES_PER_LAW);
        candidates
    }

    /// The values of the index in a fold's upper limit at which its range is as long as that of a like fold here.
    fn matching_ranges(&mut self, fold: Term, law: &Law, count: usize) -> Option<Vec<Binding>> {
        let length = |fold: Term| fold.args()[1] - fold.args()[0];
        let index = *law.formula.variables.iter().find(|index| fold.args()[1].mentions(**index))?;
        let offset = Some(self.context.plain(length(fold) - index)).filter(|offset| !offset.mentions(index))?;
        let is_sequence = |name: &&Symbol| !name.subscripts().is_empty();
        let sequences: Vec<&Symbol> = fold.symbols().iter().filter(is_sequence).collect();
        let is_like = |other: &&Term| {
            matches!(other.op(), Op::Fold(_))
                && (other.args()[2] == fold.args()[2] || sequences.iter().any(|name| other.mentions(**name)))
        };
        Some(
            self.graph
                .terms()
                .iter()
                .take(count)
                .filter(is_like)
                .map(|other| vec![(index, length(*other) - offset)])
                .collect(),
        )
    }

    /// Whether any contradiction is sought, with no goal to say where it may lie.
    fn is_aimless(&self) -> bool {
        self.goal == Term::falsehood() && self.context.splits == 0
    }

    /// Subscripts are normalized; points stay as they were written, which keeps their facts small.
    fn canonical_value(&mut self, value: Term) -> Term {
        if value.is(Sort::Real) { self.canonical(value) } else { value }
    }

    fn values_for(
        &mut self,
        variable: Symbol,
        law: &Law,
        matches: &[Vec<Binding>],
        count: usize,
        eager: bool,
    ) -> Vec<Term> {
        let mut votes: Vec<(Term, usize)> = Vec::new();
        for (_, value) in matches.iter().flatten().flatten().filter(|(bound, _)| *bound == variable) {
            match votes.iter_mut().find(|(known, _)| known == value) {
                Some((_, count)) => *count += 1,
                None => votes.push((*value, 1)),
            }
        }
        votes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut values: Vec<Term> = votes.into_iter().map(|(value, _)| value).collect();
        let terms = &self.graph.terms()[..count.min(self.graph.terms().len())];
        let names =
            |sort: Sort| terms.iter().copied().filter(move |term| term.head().is_some_and(|name| name.sort() == sort));
        let absurd = self.is_aimless();
        let has_nested_folds = self.goal.subterms().into_iter().any(|term| is_fold(term) && !term.is_closed());
        match variable.sort() {
            Sort::Natural => {
                let unnamed = law.triggers().iter().all(|trigger| trigger.term.head().is_none()) && law.is_scalar();
                values.extend((values.is_empty() && self.goal.mentions(variable)).then_some(Term::from(variable)));
                if unnamed || (values.is_empty() && eager) {
                    values.extend(names(Sort::Natural));
                }
                values.extend((values.is_empty() && (law.is_scalar() || eager) || absurd).then_some(Term::from(0)));
                values.extend(absurd.then_some(Term::from(1)));
                let is_limit = !has_nested_folds && law.folds().iter().any(|fold| fold.args()[1].mentions(variable));
                values.retain(|value| {
                    let in_sum = value.symbols().iter().any(|symbol| symbol.is_local());
                    // A claim about a whole range is not summed once more.
                    !(in_sum && is_limit && !self.is_inside_sum())
                        && value.is_whole()
                        && (self.normalizer.form(*value).is_ok_and(|form| is_natural(&form))
                            || (!in_sum
                                && value.as_number().is_none()
                                && self.context.check(value.at_least(0)).is_some()))
                });
            }
            Sort::Draw(_) if values.is_empty() || eager => {
                values.extend(names(variable.sort()).filter(|draw| draw.mentions_process()));
                values.push(Symbol::local(variable.sort(), 0).into());
            }
            Sort::Vector if values.is_empty() || eager => {
                values.extend(terms.iter().filter(|term| matches!(term.op(), Op::Project | Op::Prox)));
                values.extend(
                    names(Sort::Vector)
                        .filter(|name| eager || name.head().is_some_and(|name| name.role() != Role::Drawn)),
                );
                values
                    .extend([Term::zero(Sort::Vector), Term::new(Op::UnitVector, &[])].into_iter().filter(|_| absurd));
            }
            Sort::Real if values.is_empty() => values.extend(names(Sort::Real).chain([0.into(), 1.into()])),
            _ => {}
        }
        let mut seen = Vec::new();
        values.retain(|value| {
            let shape = self.canonical(*value);
            !seen.contains(&shape) && {
                seen.push(shape);
                true
            }
        });
        values.truncate(VALUES_PER_VARIABLE * if law.formula.variables.len() == 1 { 2 } else { 1 });
        values
    }
}
