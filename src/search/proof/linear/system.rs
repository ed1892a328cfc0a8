//! What the multipliers must satisfy, as quantities that are affine in the multipliers not yet fixed.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::{CONSTANT, Column, Problem};
use crate::algebra::Rat;
use crate::kernel::Form;
use crate::search::proof::budget;
use crate::search::proof::scalar::{Roots, Sample};
use crate::term::Relation;

/// The coefficients of the multipliers, by the position of their facts; [`ONE`] stands for the constant.
pub(super) type Affine = BTreeMap<usize, Form>;
pub(super) const ONE: usize = usize::MAX;

pub(super) fn add_multiple(sum: &mut Affine, factor: &Form, other: &Affine) {
    for (unknown, value) in other {
        let total = sum.remove(unknown).map_or_else(|| factor * value, |own| own + factor * value);
        sum.extend((!total.is_zero()).then_some((*unknown, total)));
    }
}

#[derive(Clone)]
pub(super) struct System {
    /// Each fact's multiplier, and whether it has to be nonnegative.
    pub multipliers: BTreeMap<usize, (Affine, bool)>,
    pub zero: Vec<Affine>,
    /// The lower triangles of the matrices that have to be positive semidefinite.
    pub matrices: Vec<Vec<Vec<Affine>>>,
}

impl System {
    /// The system for the facts at the positions in `support`; `None` if it is evidently infeasible.
    pub fn new(problem: &Problem, support: &[usize], samples: &[&Sample]) -> Option<System> {
        let mut residual: BTreeMap<&Column, Affine> =
            problem.goal.iter().map(|(column, value)| (column, Affine::from([(ONE, value.clone())]))).collect();
        for &at in support {
            for (column, value) in &problem.facts[at].linear {
                residual.entry(column).or_default().insert(at, -value);
            }
        }
        let signed = |at: usize| problem.facts[at].relation != Relation::Equal;
        let multipliers = support.iter().map(|&at| (at, (Affine::from([(at, Form::one())]), signed(at)))).collect();
        let mut system = System { multipliers, zero: Vec::new(), matrices: Vec::new() };
        if problem.seeks_contradiction {
            // The strict facts and the constant carry a total weight of 1.
            let mut weight = residual.get(&CONSTANT).cloned().unwrap_or_default();
            let strict = support
                .iter()
                .filter(|at| problem.facts[**at].relation == Relation::Greater)
                .map(|at| (*at, Form::one()));
            add_multiple(&mut weight, &Form::one(), &strict.chain([(ONE, -&Form::one())]).collect());
            system.zero.push(weight);
        }
        let triangle = |size: usize| (1..=size).map(|length| vec![Affine::new(); length]).collect();
        system.matrices = problem.blocks.iter().map(|block| triangle(block.vectors.len())).collect();
        for (column, affine) in residual {
            match *column {
                Column::Free(_) => system.zero.push(affine),
                Column::Entry { block, row, column } if row == column => system.matrices[block][row][row] = affine,
                Column::Entry { block, row, column } => {
                    system.matrices[block][row][column] =
                        affine.into_iter().map(|(at, value)| (at, value.scale(&Rat::new(1, 2)))).collect();
                }
            }
        }
        system.drop_forced_zeros(samples)?;
        system.drop_redundant_vectors(samples[0]);
        Some(system)
    }

    pub fn unknowns(&self) -> Vec<usize> {
        let all: BTreeSet<usize> = self.multipliers.values().flat_map(|(affine, _)| affine.keys()).copied().collect();
        all.into_iter().filter(|unknown| *unknown != ONE).collect()
    }

    fn affines(&mut self) -> impl Iterator<Item = &mut Affine> {
        self.multipliers
            .values_mut()
            .map(|(affine, _)| affine)
            .chain(&mut self.zero)
            .chain(self.matrices.iter_mut().flatten().flatten())
    }

    /// Removes the multipliers that would push a quantity in a direction from which nothing brings it back.
    fn drop_forced_zeros(&mut self, samples: &[&Sample]) -> Option<()> {
        loop {
            self.drop_empty_rows();
            let one_way = |affine: &Affine, side: f64| {
                let pushes = |(at, value): (&usize, &Form)| {
                    (*at == ONE || self.multipliers[at].1)
                        && samples.iter().all(|sample| side * sample.form(value) > 0.0)
                };
                !affine.is_empty() && affine.iter().all(pushes)
            };
            let diagonal =
                self.matrices.iter().flatten().filter_map(|row| row.last()).filter(|affine| one_way(affine, -1.0));
            let equations = self.zero.iter().filter(|affine| {
                one_way(affine, 1.0) || one_way(affine, -1.0) || (affine.len() == 1 && !affine.contains_key(&ONE))
            });
            let forced: BTreeSet<usize> = diagonal.chain(equations).flat_map(Affine::keys).copied().collect();
            if forced.is_empty() || forced.contains(&ONE) {
                return forced.is_empty().then_some(());
            }
            self.multipliers.retain(|at, _| !forced.contains(at));
            self.affines().for_each(|affine| affine.retain(|at, _| !forced.contains(at)));
        }
    }

    /// A zero on the diagonal forces a zero row.
    fn drop_empty_rows(&mut self) {
        for matrix in &mut self.matrices {
            while let Some(at) = matrix.iter().position(|row| row.last().is_some_and(Affine::is_empty)) {
                self.zero.extend(remove_vector(matrix, at));
            }
        }
        self.zero.retain(|affine| !affine.is_empty());
    }

    /// Where every quantity is blind to some direction, such as a shift of all points, one vector can go.
    fn drop_redundant_vectors(&mut self, sample: &Sample) {
        for matrix in self.matrices.iter_mut().filter(|matrix| matrix.len() > 1) {
            let size = matrix.len();
            let mut columns: Vec<BTreeMap<(usize, usize), f64>> = vec![BTreeMap::new(); size];
            for (row, column) in (0..size).flat_map(|row| (0..=row).map(move |column| (row, column))) {
                for (unknown, value) in &matrix[row][column] {
                    let value = sample.form(value);
                    columns[row].insert((*unknown, column), value);
                    columns[column].insert((*unknown, row), value);
                }
            }
            let dot = |a: usize, b: usize| {
                columns[a].iter().filter_map(|(key, value)| Some(value * columns[b].get(key)?)).sum::<f64>()
            };
            let mut gram: Vec<Vec<f64>> = (0..size).map(|a| (0..size).map(|b| dot(a, b)).collect()).collect();
            // The vector that meets the most others, usually the minimizer, is the best to drop.
            let mut order: Vec<usize> = (0..size).collect();
            order.sort_by_key(|at| columns[*at].len());
            let (sizes, mut redundant): (Vec<f64>, _) = ((0..size).map(|at| gram[at][at]).collect(), Vec::new());
            for (done, &pivot) in order.iter().enumerate() {
                if gram[pivot][pivot] <= 1e-13 * sizes[pivot] {
                    redundant.push(pivot);
                    continue;
                }
                for (&a, &b) in order[done + 1..].iter().flat_map(|a| order[done + 1..].iter().map(move |b| (a, b))) {
                    gram[a][b] -= gram[a][pivot] * gram[pivot][b] / gram[pivot][pivot];
                }
            }
            redundant.sort_unstable();
            redundant.into_iter().rev().for_each(|at| drop(remove_vector(matrix, at)));
        }
    }

    /// Solves the equations exactly, with all that they force in turn; `None` if they have no solution.
    pub fn eliminate(&mut self, roots: &Roots) -> Option<()> {
        loop {
            self.drop_empty_rows();
            let choices = self.zero.iter().enumerate().flat_map(|(at, affine)| {
                affine.iter().filter(|(unknown, _)| **unknown != ONE).map(move |(unknown, value)| {
                    ((value.numerator().terms().len(), affine.len(), value.numerator().degree()), at, *unknown)
                })
            });
            let Some((_, at, unknown)) = choices.min() else { return self.zero.is_empty().then_some(()) };
            let mut equation = self.zero.swap_remove(at);
            let pivot = equation.remove(&unknown).filter(|pivot| pivot.size() < 400)?;
            budget::spend(pivot.size().pow(2) / 8)?;
            let factor = -&pivot.recip()?;
            equation.values_mut().for_each(|value| *value = roots.reduce(&*value * &factor));
            let size: usize = equation.values().map(Form::size).sum();
            for affine in self.affines() {
                if let Some(coefficient) = affine.remove(&unknown) {
                    budget::spend(1 + size * coefficient.size() / 4).filter(|_| size < 3000)?;
                    add_multiple(affine, &coefficient, &equation);
                    if !roots.squares.is_empty() {
                        affine.values_mut().for_each(|value| *value = roots.reduce(value.clone()));
                        affine.retain(|_, value| !value.is_zero());
                    }
                }
            }
        }
    }
}

/// Removes a row and its column, and returns their entries.
fn remove_vector(matrix: &mut Vec<Vec<Affine>>, at: usize) -> Vec<Affine> {
    let mut entries = matrix.remove(at);
    entries.extend(matrix[at..].iter_mut().map(|row| row.remove(at)));
    entries
}
