//! The exact equations that a certificate's multipliers are known, or chosen, to satisfy.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::sparse::Insertion;
use super::squares::decompose;
use super::{Certificate, Echelon, Problem, Slot, Sparse, Vector};
use crate::algebra::Rat;
use crate::search::holes::limits;
use crate::search::solver::interior::{Inequality, Point};
use crate::search::solver::{Real, Wide, dyadic};

/// Linear in the unknowns, which are the constant 1, then the holes, then the facts' multipliers.
pub type Row = Sparse<usize>;

/// The equations have no solution or force a negative sign, or the work for solving them is used up.
pub struct Empty;

/// The goal less the facts, slot by slot.
struct Residual {
    holes: usize,
    /// Which unknowns must be nonnegative.
    signed: Vec<bool>,
    constant: Row,
    /// The coefficients of the numbers, which must cancel.
    numbers: Vec<Row>,
    /// For each vector, its row of the symmetric matrix.
    matrix: Vec<Vec<(usize, Row)>>,
}

#[derive(Clone)]
pub struct Face {
    residual: Rc<Residual>,
    equations: Echelon,
    /// For each equation, the slot whose coefficient it cancels.
    sources: Vec<Option<Slot>>,
    kept: Vec<bool>,
    /// Each dropped coordinate, with the other entries of a null vector of the matrix that is 1 there.
    dropped: Vec<(usize, Vector)>,
}

/// A face as a matrix inequality in its free unknowns, and what that inequality's parts stand for.
pub struct Reduced {
    pub inequality: Inequality,
    pub unknowns: Vec<usize>,
    /// The unknown that each sign row is; 0 for the residual's constant.
    pub signs: Vec<usize>,
    pub coordinates: Vec<usize>,
}

impl Face {
    /// Cancels the numbers, and imposes all that this evidently forces.
    pub fn new(problem: &Problem) -> Result<Face, Empty> {
        let mut slots: BTreeMap<Slot, Vec<(usize, Rat)>> = BTreeMap::new();
        let given = [&problem.goal].into_iter().chain(&problem.holes).map(|form| (form, false));
        for (unknown, (form, is_fact)) in given.chain(problem.facts.iter().map(|fact| (&fact.form, true))).enumerate() {
            limits::spend_on_terms(form.terms().len()).ok_or(Empty)?;
            for (slot, value) in form.terms() {
                slots.entry(*slot).or_default().push((unknown, if is_fact { -value } else { value.clone() }));
            }
        }
        let mut signed = vec![false; 1 + problem.holes.len()];
        signed.extend(problem.facts.iter().map(|fact| !fact.is_equation));
        let matrix = vec![Vec::new(); problem.vectors];
        let mut residual =
            Residual { holes: problem.holes.len(), signed, constant: Row::default(), numbers: Vec::new(), matrix };
        let mut numbers = Vec::new();
        for (slot, terms) in slots {
            let row: Row = terms.into_iter().collect();
            match slot {
                Slot::One => residual.constant = row,
                Slot::Scalar(_) => numbers.push((slot, row)),
                Slot::Inner(a, b) if a == b => residual.matrix[a].push((a, row)),
                Slot::Inner(a, b) => {
                    let half: Row = row.times(Rat::new(1, 2)).collect();
                    residual.matrix[a].push((b, half.clone()));
                    residual.matrix[b].push((a, half));
                }
            }
        }
        residual.numbers = numbers.iter().map(|(_, row)| row.clone()).collect();
        let (equations, kept) = (Echelon::default(), vec![true; problem.vectors]);
        let mut face = Face { residual: Rc::new(residual), equations, sources: Vec::new(), kept, dropped: Vec::new() };
        numbers.iter().rev().try_for_each(|(slot, row)| face.impose(row, Some(*slot), &[]))?;
        face.simplify()?;
        Ok(face)
    }

    pub fn unknowns(&self) -> usize {
        self.residual.signed.len()
    }

    pub fn freedom(&self) -> usize {
        self.unknowns() - self.equations.rank() - 1
    }

    pub fn is_free(&self, unknown: usize) -> bool {
        !self.equations.is_pivot(unknown)
    }

    /// The unknown's value, if the equations leave it only one.
    pub fn pinned(&self, unknown: usize) -> Option<Rat> {
        let row = self.equations.reduce(&Row::unit(unknown));
        row.keys().all(|key| key == 0).then(|| row.get(0).cloned().unwrap_or(Rat::ZERO))
    }

    pub fn pin(&mut self, unknown: usize, value: &Rat) -> Result<(), Empty> {
        self.impose(&[(0, -value), (unknown, Rat::ONE)].into_iter().collect(), None, &[])
    }

    /// Adds `row = 0`. If rough `values` are known it is solved for a large term, which rounding the rest upsets least.
    fn impose(&mut self, row: &Row, source: Option<Slot>, values: &[Wide]) -> Result<(), Empty> {
        limits::spend_on_terms(row.terms().len()).ok_or(Empty)?;
        let holes = self.residual.holes;
        let choose = |row: &Row| {
            let size =
                |(key, value): &(usize, Rat)| values.get(*key).map_or(0.0, |at| at.magnitude() * value.to_f64().abs());
            let multipliers = || row.terms().iter().filter(|term| term.0 > holes);
            let largest = multipliers().map(size).fold(0.0, f64::max);
            let pivot = multipliers().find(|term| size(term) >= largest / 8.0).map(|term| term.0);
            pivot.or(row.keys().next_back().filter(|key| *key > 0))
        };
        match self.equations.insert(row, choose) {
            Insertion::Added => self.sources.push(source),
            Insertion::Redundant => {}
            Insertion::Refused => return Err(Empty),
        }
        Ok(())
    }

    fn sign_row(&self, unknown: usize) -> Row {
        if unknown == 0 { self.residual.constant.clone() } else { Row::unit(unknown) }
    }

    /// The reduced rows that must be nonnegative, by their names in [`Reduced::signs`].
    fn sign_rows(&self) -> impl Iterator<Item = (usize, Row)> {
        let signed = (0..self.unknowns()).filter(|&unknown| unknown == 0 || self.residual.signed[unknown]);
        signed.map(|unknown| (unknown, self.equations.reduce(&self.sign_row(unknown))))
    }

    fn coordinates(&self) -> Vec<usize> {
        (0..self.kept.len()).filter(|&a| self.kept[a]).collect()
    }

    fn row_of(&self, a: usize) -> impl Iterator<Item = &(usize, Row)> {
        self.residual.matrix[a].iter().filter(|(b, _)| self.kept[*b])
    }

    /// Makes sign rows zero, and matrix-vector products. Each vector is 1 at the coordinate that comes with it.
    pub fn restrict(&mut self, signs: &[usize], null: Vec<(usize, Vector)>, values: &[Wide]) -> Result<(), Empty> {
        signs.iter().try_for_each(|&unknown| self.impose(&self.sign_row(unknown), None, values))?;
        for (at, rest) in null {
            let weight = |b: usize| if b == at { Some(&Rat::ONE) } else { rest.get(b) };
            for a in self.coordinates().into_iter().rev() {
                let terms = self.row_of(a).filter_map(|(b, row)| Some(row.times(weight(*b)?.clone())));
                self.impose(&terms.flatten().collect(), None, values)?;
            }
            self.kept[at] = false;
            self.dropped.push((at, rest));
        }
        Ok(())
    }

    /// Imposes what signs alone force, and drops the directions on which the matrix is zero, so that an interior is left.
    pub fn simplify(&mut self) -> Result<(), Empty> {
        loop {
            let before = (self.equations.rank(), self.dropped.len());
            let mut is_zero = vec![false; self.unknowns()];
            for (unknown, row) in self.sign_rows().collect::<Vec<_>>() {
                is_zero[unknown] = self.vanishes(&row)? && unknown > 0;
            }
            // Elimination can hide that the multipliers left on a number all pull one way.
            for row in &self.residual.clone().numbers {
                let left: Row = row.terms().iter().filter(|(key, _)| !is_zero[*key]).cloned().collect();
                if !self.vanishes(&left)? {
                    self.vanishes(&left.times(Rat::from(-1)).collect())?;
                }
            }
            for a in self.coordinates() {
                let diagonal = self.row_of(a).find(|(b, _)| *b == a).map(|(_, row)| self.equations.reduce(row));
                if self.vanishes(&diagonal.unwrap_or_default())? {
                    // Last first, so that where one equation is redundant the earliest vector is the one left at zero.
                    for (b, row) in self.row_of(a).cloned().collect::<Vec<_>>().into_iter().rev() {
                        self.impose(&row, Some(Slot::inner(a, b)), &[])?;
                    }
                    self.kept[a] = false;
                    self.dropped.push((a, Vector::default()));
                }
            }
            if before == (self.equations.rank(), self.dropped.len()) {
                break;
            }
        }
        self.drop_idle_directions()
    }

    /// For a row that must be nonnegative: whether it cannot be positive. Its terms are then made zero.
    fn vanishes(&mut self, row: &Row) -> Result<bool, Empty> {
        let never =
            row.terms().iter().all(|(key, value)| value.is_negative() && (*key == 0 || self.residual.signed[*key]));
        if never {
            row.keys().try_for_each(|key| self.impose(&Row::unit(key), None, &[]))?;
        }
        Ok(never)
    }

    /// Drops a coordinate for each vector that the matrix annihilates whatever the unknowns, such as a translation.
    fn drop_idle_directions(&mut self) -> Result<(), Empty> {
        let coordinates = self.coordinates();
        let mut conditions = Echelon::default();
        for &a in coordinates.iter().rev() {
            let mut terms = Vec::new();
            for (b, row) in self.row_of(a) {
                terms.extend(self.equations.reduce(row).terms().iter().map(|(key, value)| (*key, *b, value.clone())));
            }
            terms.sort_by_key(|term| term.0);
            for group in terms.chunk_by(|left, right| left.0 == right.0) {
                let condition = group.iter().map(|(_, b, value)| (*b, value.clone())).collect();
                conditions.insert(&condition, |row| row.keys().next_back());
                if limits::is_spent() {
                    return Err(Empty);
                }
            }
        }
        for at in coordinates.into_iter().filter(|&a| !conditions.is_pivot(a)) {
            let mut vector = vec![Rat::ZERO; self.kept.len()];
            vector[at] = Rat::ONE;
            conditions.complete(&mut vector);
            self.kept[at] = false;
            self.dropped.push((at, vector.into_iter().enumerate().filter(|term| term.0 != at).collect()));
        }
        Ok(())
    }

    /// The inequality's objective is left for the caller to set.
    pub fn reduced(&self) -> Reduced {
        let unknowns: Vec<usize> = (0..self.unknowns()).filter(|&unknown| !self.equations.is_pivot(unknown)).collect();
        let coordinates = self.coordinates();
        let place = |among: &[usize], key: usize| among.partition_point(|other| *other < key);
        let renumber =
            |row: &Row| row.terms().iter().map(|(key, value)| (place(&unknowns, *key), value.clone())).collect();
        let open = self.sign_rows().filter(|(_, row)| row.keys().any(|key| key > 0));
        let (signs, rows) = open.map(|(unknown, row)| (unknown, renumber(&row))).unzip();
        let mut entries = Vec::new();
        for (r, &a) in coordinates.iter().enumerate() {
            for (b, row) in self.row_of(a).filter(|(b, _)| *b <= a) {
                let row = self.equations.reduce(row);
                entries.extend((!row.is_zero()).then(|| ((r, place(&coordinates, *b)), renumber(&row))));
            }
        }
        let (count, size) = (unknowns.len(), coordinates.len());
        let inequality = Inequality { unknowns: count, objective: 0, maximize: false, signs: rows, size, entries };
        Reduced { inequality, unknowns, signs, coordinates }
    }

    /// The values of the slots that a dual point stands for, but for those that are 0 or left open.
    pub fn slots(&self, reduced: &Reduced, point: &Point, cost: f64) -> Vec<(Slot, Wide)> {
        let mut slots = Vec::new();
        let mut unexplained = vec![Wide::ZERO; self.unknowns()];
        unexplained[reduced.unknowns[reduced.inequality.objective]] = cost.into();
        let mut explain = |row: &Row, weight: Wide| {
            row.terms()
                .iter()
                .for_each(|(key, value)| unexplained[*key] = unexplained[*key] - weight * Wide::near(value));
        };
        for (&unknown, &dual) in reduced.signs.iter().zip(&point.sign_duals) {
            explain(&self.sign_row(unknown), dual);
            slots.extend((unknown == 0).then_some((Slot::One, dual)));
        }
        let coordinates = &reduced.coordinates;
        for (&a, duals) in coordinates.iter().zip(point.matrix_dual.chunks(coordinates.len().max(1))) {
            self.row_of(a).for_each(|(b, row)| explain(row, duals[coordinates.partition_point(|other| other < b)]));
            slots.extend(
                coordinates.iter().zip(duals).filter(|(b, _)| **b <= a).map(|(&b, &dual)| (Slot::Inner(a, b), dual)),
            );
        }
        for (source, weight) in self.sources.iter().zip(self.equations.weights(unexplained)) {
            slots.extend(
                source.map(|slot| (slot, if matches!(slot, Slot::Inner(..)) { weight * 0.5.into() } else { weight })),
            );
        }
        slots
    }

    /// Values for all unknowns, from those of the reduced ones.
    pub fn expand(&self, reduced: &Reduced, values: &[Wide]) -> Vec<Wide> {
        let mut all = vec![Wide::ZERO; self.unknowns()];
        reduced.unknowns.iter().zip(values).for_each(|(&unknown, &value)| all[unknown] = value);
        self.equations.complete_roughly(&mut all);
        all
    }

    /// The certificate whose free unknowns are `values` cut to this many bits, if that is one.
    pub fn round(&self, values: &[Wide], bits: u32) -> Option<Certificate> {
        let free = |(unknown, value): (usize, &Wide)| {
            if self.equations.is_pivot(unknown) { Rat::ZERO } else { dyadic(*value, bits) }
        };
        let mut values: Vec<Rat> = values.iter().enumerate().map(free).collect();
        self.equations.complete(&mut values);
        let constant = self.residual.constant.at(&values);
        if constant.is_negative()
            || values.iter().zip(&self.residual.signed).any(|(value, signed)| *signed && value.is_negative())
        {
            return None;
        }
        let entries =
            |a: usize| self.row_of(a).map(|(b, row)| (*b, row.at(&values))).filter(|entry| !entry.1.is_zero());
        let matrix = (0..self.kept.len()).map(|a| if self.kept[a] { entries(a).collect() } else { BTreeMap::new() });
        let mut squares = decompose(matrix.collect(), bits + 4)?;
        for (_, vector) in &mut squares {
            for (at, rest) in self.dropped.iter().rev() {
                let overlap = vector.terms().iter().filter_map(|(b, value)| Some(value * rest.get(*b)?));
                *vector = vector.plus(-overlap.fold(Rat::ZERO, |sum, part| sum + part), &Vector::unit(*at));
            }
        }
        let multipliers = values.split_off(1 + self.residual.holes);
        Some(Certificate { holes: values.split_off(1), multipliers, constant, squares, null: self.dropped.clone() })
    }
}
