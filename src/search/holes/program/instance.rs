//! Exact values of the slots that meet all the facts and fail the goal.

use std::collections::BTreeMap;

use super::{Echelon, Fact, Problem, Quadratic, Slot, Solver, Vector};
use crate::algebra::Rat;

impl Solver<'_> {
    /// The inner products are those of some vectors, [`Slot::One`] is positive, and missing slots are 0.
    ///
    /// This is a problem of the usual kind: the slots are its holes, and the facts' values its multipliers.
    pub fn counterexample(&self, facts: &[Fact], goal: &Quadratic, vectors: usize) -> Option<BTreeMap<Slot, Rat>> {
        let signed = |form: Quadratic| Fact { form, is_equation: false };
        let strict = [signed(goal.times(Rat::from(-1)).collect()), signed(Quadratic::unit(Slot::One))];
        let all: Vec<&Fact> = strict.iter().chain(facts).collect();
        let matters = essential(&all);
        let mut columns: BTreeMap<Slot, Vec<(Slot, Rat)>> = BTreeMap::new();
        for slot in (0..vectors).flat_map(|a| (0..=a).map(move |b| Slot::Inner(a, b))).filter(|slot| matters(*slot)) {
            let twice = matches!(slot, Slot::Inner(a, b) if a != b);
            columns.insert(slot, vec![(slot, Rat::from(1 + i64::from(twice)))]);
        }
        for (number, fact) in all.iter().enumerate() {
            for (slot, value) in fact.form.terms().iter().filter(|(slot, _)| matters(*slot)) {
                columns.entry(*slot).or_default().push((Slot::Scalar(number), value.clone()));
            }
        }
        let slacks = all.iter().enumerate().filter(|(_, fact)| !fact.is_equation);
        let problem = Problem {
            vectors,
            goal: Quadratic::default(),
            holes: columns.values().map(|column| column.iter().cloned().collect()).collect(),
            facts: slacks.map(|(number, _)| signed(Quadratic::unit(Slot::Scalar(number)))).collect(),
        };
        let found = self.any_certificate(&problem)?;
        let is_strict = found.multipliers[..strict.len()].iter().all(Rat::is_positive);
        is_strict.then(|| columns.into_keys().zip(found.holes).collect())
    }
}

/// Where vectors, or numbers, can be shifted together without effect, the earliest may be 0 and does not matter.
fn essential(facts: &[&Fact]) -> impl Fn(Slot) -> bool + use<> {
    let (mut vectors, mut numbers) = (Echelon::default(), Echelon::default());
    for fact in facts {
        let (mut rows, mut plain): (BTreeMap<usize, Vec<_>>, Vec<_>) = Default::default();
        for (slot, value) in fact.form.terms() {
            match *slot {
                Slot::Inner(a, b) => {
                    [(a, b), (b, a)].into_iter().for_each(|(a, b)| rows.entry(a).or_default().push((b, value.clone())))
                }
                Slot::Scalar(at) => plain.push((at, value.clone())),
                Slot::One => {}
            }
        }
        let last = |row: &Vector| row.keys().next_back();
        for row in rows.into_values() {
            vectors.insert(&row.into_iter().collect(), last);
        }
        numbers.insert(&plain.into_iter().collect(), last);
    }
    move |slot| match slot {
        Slot::One => true,
        Slot::Scalar(at) => numbers.is_pivot(at),
        Slot::Inner(a, b) => vectors.is_pivot(a) && vectors.is_pivot(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With ‖a‖² ≤ 1 and ‖b‖² ≤ 4: an instance on which ⟨a, b⟩ exceeds the bound.
    fn exceeding(bound: Rat) -> Option<BTreeMap<Slot, Rat>> {
        let at_most = |slot: Slot, bound: Rat| [(Slot::One, bound), (slot, Rat::from(-1))].into_iter().collect();
        let facts = [(0, 1), (1, 4)]
            .map(|(a, size)| Fact { form: at_most(Slot::Inner(a, a), Rat::from(size)), is_equation: false });
        Solver { tick: &|_| () }.counterexample(&facts, &at_most(Slot::Inner(1, 0), bound), 2)
    }

    #[test]
    fn only_a_false_bound_has_a_counterexample() {
        let bound = Rat::new(1_999_999, 1_000_000);
        let found = exceeding(bound.clone()).unwrap();
        let [a, both, b] = [(0, 0), (1, 0), (1, 1)].map(|(a, b)| &found[&Slot::Inner(a, b)] / &found[&Slot::One]);
        assert!(a <= Rat::ONE && b <= Rat::from(4) && both > bound && both.pow(2) <= a * b);
        assert_eq!(exceeding(Rat::from(2)), None);
        assert_eq!(exceeding(Rat::from(3)), None);
    }
}
