//! The values of a law's variables at which it fits the goal, and how well it does.

use crate::kernel::is_natural;
use crate::rewrite::Binding;
use crate::search::proof::law::{Known, Law, is_fold};
use crate::search::proof::workspace::Workspace;
use crate::term::{Op, Role, Sort, Symbol, Term};

const VALUES_PER_VARIABLE: usize = 5;
const INSTANCES_PER_LAW: usize = 16;

pub(super) struct Candidate {
    pub known: Known,
    pub values: Vec<Term>,
    /// The share of the instance's named terms that the goal has.
    pub overlap: f64,
}

impl Workspace<'_> {
    pub(super) fn candidates(&mut self, known: &Known, count: usize) -> Vec<Candidate> {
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
        // A direction such as `u - x` may match a point of a set, though it is none.
        let lacks_members = |values: &[Term]| {
            let is_member = |condition: &Term| *condition.op() == Op::Member && condition.args()[0] == variable.into();
            law.formula.conditions.iter().any(is_member) && values.iter().all(|value| *value.op() == Op::Add)
        };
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
            Sort::Vector if values.is_empty() || eager || lacks_members(&values) => {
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
