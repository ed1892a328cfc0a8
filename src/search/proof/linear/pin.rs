//! Finds exact multipliers: picks the facts to use, then imposes linear equations until none is free.

use std::collections::BTreeSet;

use super::columns::Problem;
use super::sampled::Sampled;
use super::system::{Affine, ONE, System, add_multiple};
use crate::algebra::Poly;
use crate::kernel::Form;
use crate::search::proof::budget;
use crate::search::proof::scalar::{Region, Sample};
use crate::search::solver::simplest_rational;
use crate::term::{Relation, Sort, Symbol, Term};

pub(super) enum Failure {
    /// At some sample the facts do not give the goal.
    Infeasible,
    /// They do at each sample, but no multipliers were found that serve at all of them.
    NoCommonCertificate,
}

/// Each fact that is used, by position, with its multiplier.
pub(super) fn multipliers(
    problem: &Problem,
    samples: &[&Sample],
    region: &Region,
) -> Result<Vec<(usize, Form)>, Failure> {
    let all: Vec<usize> = (0..problem.facts.len()).collect();
    let whole = samples.first().and_then(|_| System::new(problem, &all, samples)).ok_or(Failure::Infeasible)?;
    let mut system = if whole.multipliers.len() > 2 {
        narrowed(problem, &whole, samples).ok_or(Failure::Infeasible)?
    } else {
        whole
    };
    system.eliminate(&region.roots).ok_or(Failure::Infeasible)?;
    let mut checked = false;
    while !system.unknowns().is_empty() {
        let sampled: Vec<Sampled> = samples.iter().map(|sample| system.at(sample)).collect();
        let inside = sampled[0].feasible(None).ok_or(if checked {
            Failure::NoCommonCertificate
        } else {
            Failure::Infeasible
        })?;
        checked = true;
        let mut tried: Vec<Affine> = Vec::new();
        let powers = std::iter::once_with(|| power_laws(&system, &sampled[0], &inside, samples[0])).flatten();
        let pinned =
            candidates(&system, problem, &sampled[0], &inside, samples[0]).chain(powers).find_map(|equation| {
                let size: usize = equation.values().map(Form::size).sum();
                budget::spend(size * size / 16).filter(|_| size < 400)?;
                let lead = equation.iter().next().filter(|(unknown, _)| **unknown != ONE)?.1.recip()?;
                let equation: Affine = equation.into_iter().map(|(unknown, value)| (unknown, value * &lead)).collect();
                if tried.contains(&equation) {
                    return None;
                }
                tried.push(equation.clone());
                sampled.iter().all(|sampled| sampled.feasible(Some(&equation)).is_some()).then_some(())?;
                let mut next = system.clone();
                next.zero.push(equation);
                next.eliminate(&region.roots).map(|()| next)
            });
        system = pinned.ok_or(Failure::NoCommonCertificate)?;
    }
    Ok(system.multipliers.into_iter().filter_map(|(at, (mut affine, _))| Some((at, affine.remove(&ONE)?))).collect())
}

/// The system for a few facts that suffice at every sample.
fn narrowed(problem: &Problem, whole: &System, samples: &[&Sample]) -> Option<System> {
    let (mut support, mut system): (Vec<usize>, Option<System>) = (Vec::new(), None);
    for sample in samples {
        if system.as_ref().is_some_and(|system| system.at(sample).feasible(None).is_some()) {
            continue;
        }
        let sampled = whole.at(sample);
        let cost = |at: usize| match problem.facts[at].relation {
            Relation::Equal => 0.0,
            // Slightly different costs break ties between equally good certificates.
            _ => {
                problem.facts[at].cost
                    * (1.0 + (at * 7 % 16) as f64 / 64.0)
                    * if support.contains(&at) { 0.05 } else { 1.0 }
            }
        };
        let (values, sure) = sampled.cheapest(cost)?;
        if !sure {
            sampled.feasible(None)?;
        }
        let largest = values.iter().fold(1e-3_f64, |largest, value| largest.max(value.abs()));
        let mut last_size = usize::MAX;
        (support, system) = [1e-2, 1e-4, 1e-6, -1.0].into_iter().find_map(|share| {
            let used = sampled
                .unknowns
                .iter()
                .zip(&values)
                .filter(|(at, value)| value.abs() > share * largest || support.contains(at));
            let wider: Vec<usize> = used.map(|(at, _)| *at).collect();
            (std::mem::replace(&mut last_size, wider.len()) != wider.len()).then_some(())?;
            let system =
                System::new(problem, &wider, samples).filter(|system| system.at(sample).feasible(None).is_some())?;
            Some((wider, Some(system)))
        })?;
    }
    system
}

/// Equations to try, the likeliest to hold in a neat certificate first.
fn candidates<'a>(
    system: &'a System,
    problem: &'a Problem,
    sampled: &'a Sampled,
    inside: &'a [f64],
    sample: &'a Sample,
) -> impl Iterator<Item = Affine> + 'a {
    let mut multipliers: Vec<(&usize, &(Affine, bool))> = system.multipliers.iter().collect();
    multipliers.sort_by(|a, b| problem.facts[*b.0].cost.total_cmp(&problem.facts[*a.0].cost));
    let unused = multipliers.clone().into_iter().map(|(_, (affine, _))| affine.clone());
    let diagonal = system.matrices.iter().flatten().filter_map(|row| row.last()).cloned();
    let pairs = || {
        system.matrices.iter().flat_map(|matrix| {
            (0..matrix.len()).flat_map(move |a| (0..a).map(move |b| [&matrix[a][a], &matrix[b][b], &matrix[a][b]]))
        })
    };
    let off_diagonal = pairs().map(|[_, _, ab]| ab.clone());
    // Where a 2×2 minor is largest; a tight bound has it touch zero there.
    let stationary = pairs().flat_map(|[aa, bb, ab]| {
        sampled.unknowns.iter().map(move |unknown| {
            let mut derivative = Affine::new();
            for (differentiated, other, factor) in [(aa, bb, 1), (bb, aa, 1), (ab, ab, -2)] {
                differentiated
                    .get(unknown)
                    .into_iter()
                    .for_each(|slope| add_multiple(&mut derivative, &slope.scale(&factor.into()), other));
            }
            derivative
        })
    });
    let singular = system
        .matrices
        .iter()
        .filter(|matrix| matrix.len() > 1)
        .flat_map(|matrix| determinant_factors(matrix, &sampled.unknowns));
    let is_numeric =
        system.matrices.iter().flatten().flatten().flat_map(Affine::values).all(|value| value.as_constant().is_some());
    // A multiplier as a simple number, or as a simple multiple of what would cancel one of the goal's terms.
    let simple = sampled.unknowns.iter().enumerate().flat_map(move |(position, unknown)| {
        let ratios = problem.facts[*unknown]
            .linear
            .iter()
            .filter_map(|(column, value)| Some(problem.goal.get(column)? * value.recip()?));
        let units = [Form::one()].into_iter().chain(ratios.filter(move |_| !is_numeric).take(3));
        units.flat_map(move |unit| {
            roundings(*unknown, sampled.unscaled(position, inside), unit, sample).take(if is_numeric { 4 } else { 2 })
        })
    });
    unused.chain(diagonal).chain(off_diagonal).chain(stationary).chain(singular).chain(simple)
}

/// The equations that make a multiplier with this value at the sample a simple multiple of `unit`, the roughest first.
fn roundings(unknown: usize, value: f64, unit: Form, sample: &Sample) -> impl Iterator<Item = Affine> + use<> {
    let value = value / sample.form(&unit);
    [0.3, 0.03, 1e-3, 1e-6].into_iter().filter(move |_| value.is_finite()).map(move |error| {
        let guess = simplest_rational(value - error * value.abs(), value + error * value.abs());
        Affine::from([(unknown, Form::one()), (ONE, unit.scale(&-guess))])
    })
}

/// Each multiplier as a product of powers of the parameters, read off from how it moves with each of them.
fn power_laws(system: &System, sampled: &Sampled, inside: &[f64], sample: &Sample) -> Vec<Affine> {
    const STRETCH: f64 = 1.2;
    let entries = system.matrices.iter().flatten().flatten().flat_map(Affine::values);
    let parameters: BTreeSet<Term> = entries.flat_map(Form::variables).collect();
    let mut units = vec![Form::one(); sampled.unknowns.len()];
    for &parameter in parameters.iter().take(6) {
        let moved = system.at(&sample.stretched(parameter, STRETCH));
        let Some(values) = moved.feasible(None) else { continue };
        for (at, unit) in units.iter_mut().enumerate() {
            let power =
                (libm::log(moved.unscaled(at, &values) / sampled.unscaled(at, inside)) / libm::log(STRETCH)).round();
            let factor = Form::variable(parameter).pow(power.abs().min(4.0) as u32);
            *unit = &*unit * if power < 0.0 { factor.recip().unwrap_or(factor) } else { factor };
        }
    }
    let units = sampled.unknowns.iter().zip(units).enumerate();
    units
        .flat_map(|(at, (unknown, unit))| roundings(*unknown, sampled.unscaled(at, inside), unit, sample).take(3))
        .collect()
}

/// With one unknown left: the factors of the matrix's determinant, and of its derivative, that are linear in it.
fn determinant_factors(matrix: &[Vec<Affine>], unknowns: &[usize]) -> Vec<Affine> {
    let &[unknown] = unknowns else { return Vec::new() };
    let t: Term = Symbol::local(Sort::Real, u32::MAX).into();
    let part = |affine: &Affine, at: usize| affine.get(&at).cloned().unwrap_or_else(Form::zero);
    let mut rows: Vec<Vec<Form>> = matrix
        .iter()
        .map(|row| row.iter().map(|entry| part(entry, unknown) * Form::variable(t) + part(entry, ONE)).collect())
        .collect();
    let mut found = Vec::new();
    while let Some(last) = rows.pop().filter(|row| row.iter().map(Form::size).sum::<usize>() < 150) {
        let pivot = &last[rows.len()];
        let Some(inverse) = pivot.recip() else { continue };
        let slope = Some(pivot.numerator().derivative(t)).filter(|slope| slope.degree_in(t) == 1);
        for factor in pivot.numerator().factors().1.into_iter().map(|(factor, _)| factor).chain(slope) {
            if let [constant, linear] = &factor.coefficients_in(t)[..] {
                found.push(
                    [(unknown, linear), (ONE, constant)]
                        .into_iter()
                        .filter(|(_, poly)| !poly.is_zero())
                        .map(|(at, poly)| (at, Poly::clone(poly).into()))
                        .collect(),
                );
            }
        }
        for (a, row) in rows.iter_mut().enumerate() {
            row.iter_mut().zip(&last).for_each(|(entry, other)| *entry = &*entry - &last[a] * other * &inverse);
        }
    }
    found
}
