//! Shows that polynomial constraints have no real solution, by eliminating the latest unknown.
//!
//! Each step replaces the constraints by cases, one of which any solution satisfies. So `true` is
//! always right, and `false` says nothing.

use super::Checked;
use super::interval::End;
use super::number::Unknown;
use super::reals::{Kind, Reals};
use crate::algebra::{Poly, Rat};

/// Deeper eliminations are given up, to bound the stack.
const MAX_DEPTH: usize = 24;

/// `value > 0` if `strict`, and `value >= 0` otherwise.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Constraint {
    pub value: Poly<Unknown>,
    pub strict: bool,
}

type Case = Vec<Constraint>;

impl Constraint {
    pub(super) fn new(value: Poly<Unknown>, strict: bool) -> Constraint {
        Constraint { value: if value.is_zero() { value } else { value.scale(&value.content().abs().recip()) }, strict }
    }

    pub(super) fn negated(&self) -> Constraint {
        Constraint { value: -&self.value, strict: !self.strict }
    }

    /// If the constraint says that `unknown` is above (`true`) or below some point free of it: both.
    pub(super) fn as_bound(&self, unknown: Unknown) -> Option<(bool, Poly<Unknown>)> {
        let [rest, slope] = &self.value.coefficients_in(unknown)[..] else { return None };
        let slope = slope.as_constant()?;
        Some((slope.is_positive(), rest.scale(&-slope.recip())))
    }
}

fn weak(value: &Poly<Unknown>) -> Constraint {
    Constraint::new(value.clone(), false)
}

fn strict(value: &Poly<Unknown>) -> Constraint {
    Constraint::new(value.clone(), true)
}

impl Reals {
    /// Whether no point of the current case meets the constraint.
    pub(super) fn excludes(&mut self, constraint: Constraint) -> Checked<bool> {
        match self.by_ranges(&constraint)? {
            Some(holds) => Ok(!holds),
            None => self.impossible([&self.case[..], &[constraint]].concat(), 0),
        }
    }

    fn by_ranges(&mut self, constraint: &Constraint) -> Checked<Option<bool>> {
        self.spend(constraint.value.terms().iter().map(|(_, value)| 16 + value.bits() as usize).sum::<usize>() + 4)?;
        self.pay_for_terms(constraint.value.terms().len())?;
        let range = self.range(&constraint.value);
        let passes = |end: &End| if constraint.strict { *end > End::ZERO } else { *end >= End::ZERO };
        Ok((passes(&range.low) == passes(&range.high)).then(|| passes(&range.low)))
    }

    fn impossible(&mut self, constraints: Case, depth: usize) -> Checked<bool> {
        let mut open = Case::new();
        for constraint in constraints {
            let opposite = -&constraint.value;
            match self.by_ranges(&constraint)? {
                Some(false) => return Ok(true),
                None if open.iter().any(|other| other.value == opposite && (other.strict || constraint.strict)) => {
                    return Ok(true);
                }
                None if !open.contains(&constraint) => open.push(constraint),
                _ => {}
            }
        }
        let latest = open.iter().flat_map(|constraint| constraint.value.variables()).max();
        let Some(unknown) = latest.filter(|_| depth < MAX_DEPTH) else { return Ok(false) };
        let (mut involved, mut rest): (Case, Case) = open.into_iter().partition(|c| c.value.degree_in(unknown) > 0);
        let meaning = &self.unknowns[unknown];
        if let Kind::Root(square) = &meaning.kind {
            let last = involved.pop().expect("the unknown occurs");
            let cases = without_root(&Constraint { value: self.reduce(last.value), ..last }, unknown, square);
            return self.all_impossible(&[rest, involved].concat(), cases, depth);
        }
        let above = |end: &Rat| Poly::variable(unknown) - Poly::constant(end.clone());
        involved.extend(meaning.range.low.finite().map(|low| Constraint::new(above(low), meaning.open[0])));
        involved.extend(meaning.range.high.finite().map(|high| Constraint::new(-&above(high), meaning.open[1])));
        let (bounds, curved): (Case, Case) = involved.into_iter().partition(|c| c.as_bound(unknown).is_some());
        let points: Vec<_> = bounds.iter().filter_map(|bound| Some((bound.as_bound(unknown)?, bound.strict))).collect();
        for ((_, low), low_strict) in points.iter().filter(|((lower, _), _)| *lower) {
            for ((_, high), high_strict) in points.iter().filter(|((lower, _), _)| !lower) {
                rest.push(Constraint::new(high - low, *low_strict || *high_strict));
            }
        }
        for constraint in &curved {
            if self.all_impossible(&rest, where_largest(constraint, unknown, &bounds), depth)? {
                return Ok(true);
            }
        }
        self.impossible(rest, depth + 1)
    }

    fn all_impossible(&mut self, shared: &[Constraint], cases: Vec<Case>, depth: usize) -> Checked<bool> {
        for case in cases {
            if !self.impossible([&case[..], shared].concat(), depth + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// `a + b sqrt(square)` is positive only if the larger of its terms is, or both are.
fn without_root(constraint: &Constraint, root: Unknown, square: &Poly<Unknown>) -> Vec<Case> {
    let [a, b] = &constraint.value.coefficients_in(root)[..] else { return vec![vec![constraint.clone()]] };
    let like = |value: &Poly<Unknown>| Constraint::new(value.clone(), constraint.strict);
    let excess = a * a - b * b * square;
    let mut cases = vec![vec![like(a), like(&excess)], vec![like(b), like(&-&excess)]];
    cases.extend(constraint.strict.then(|| vec![strict(a), strict(b)]));
    cases
}

/// If the constraint holds somewhere within the bounds, it holds where its value is largest: at an end,
/// at a vertex, far out, or everywhere.
fn where_largest(constraint: &Constraint, unknown: Unknown, bounds: &[Constraint]) -> Vec<Case> {
    let like = |value: &Poly<Unknown>| Constraint::new(value.clone(), constraint.strict);
    let ends: Vec<_> = bounds.iter().filter_map(|bound| Some((bound.as_bound(unknown)?, bound.strict))).collect();
    let (a, b, c) = match &constraint.value.coefficients_in(unknown)[..] {
        [c, b] => (Poly::zero(), b.clone(), c.clone()),
        [c, b, a] => (a.clone(), b.clone(), c.clone()),
        _ => {
            // Past degree 2, expand at an end, or on both sides of 0. Some coefficient must be positive, unless
            // the value is zero: at the end itself, or everywhere if that is excluded.
            let both_ways = [true, false].map(|upward| ((upward, Poly::zero()), false));
            let rays = if ends.is_empty() { &both_ways[..] } else { &ends[..1] };
            let expand = |((upward, start), excluded): &((bool, Poly<Unknown>), bool)| {
                let point = if *upward { start + Poly::variable(unknown) } else { start - Poly::variable(unknown) };
                let coefficients = constraint.value.substitute(unknown, &point).coefficients_in(unknown);
                let zero = coefficients[..if *excluded { coefficients.len() } else { 1 }].iter().map(like).collect();
                coefficients.iter().map(|value| vec![strict(value)]).chain([zero]).collect::<Vec<Case>>()
            };
            return rays.iter().flat_map(expand).collect();
        }
    };
    let mut cases = vec![vec![weak(&a), weak(&-&a), weak(&b), weak(&-&b), like(&c)]];
    for ((_, point), excluded) in &ends {
        // An excluded end matters only if the value there is larger than at some solution.
        let at = |other: &Constraint, strict| Constraint::new(other.value.substitute(unknown, point), strict);
        let within = bounds.iter().map(|bound| at(bound, bound.strict && !excluded));
        cases.push(within.chain([at(constraint, constraint.strict || *excluded)]).collect());
    }
    let twice = a.scale(&Rat::from(2));
    let at_vertex = |bound: &Constraint| {
        let line = bound.value.coefficients_in(unknown);
        Constraint::new(&line[1] * &b - &line[0] * &twice, bound.strict)
    };
    let discriminant = &b * &b - (&twice * &c).scale(&Rat::from(2));
    cases.push([strict(&-&a), like(&discriminant)].into_iter().chain(bounds.iter().map(at_vertex)).collect());
    for (upward, slope) in [(true, b.clone()), (false, -&b)] {
        if ends.iter().all(|((lower, _), _)| *lower == upward) {
            cases.extend([vec![strict(&a)], vec![weak(&a), strict(&slope)]]);
        }
    }
    cases
}
