//! Continuous piecewise quadratic functions on the line.

use std::cmp::Ordering;

use super::interval::{End, Interval};
use super::number::Number;
use super::reals::Reals;
use super::{Checked, Stop};
use crate::algebra::Rat;

/// `curvature t^2/2 + slope t + height`.
#[derive(Clone, Debug)]
pub struct Piece {
    pub curvature: Number,
    pub slope: Number,
    pub height: Number,
}

/// A continuous function that is 0 at 0, with one piece before, between and after its ascending knots.
#[derive(Clone, Debug)]
pub struct Spline {
    pub knots: Vec<Rat>,
    pub pieces: Vec<Piece>,
}

impl Piece {
    pub fn value(&self, point: &Number) -> Number {
        (&self.curvature * point * Number::from(Rat::new(1, 2)) + &self.slope) * point + &self.height
    }

    pub fn derivative(&self, point: &Number) -> Number {
        &self.curvature * point + &self.slope
    }
}

impl Spline {
    /// The function whose derivative is `curvature t + slope` on each piece.
    pub fn new(knots: Vec<Rat>, lines: impl Iterator<Item = [Number; 2]>) -> Checked<Spline> {
        let mut pieces: Vec<_> =
            lines.map(|[curvature, slope]| Piece { curvature, slope, height: Number::ZERO }).collect();
        if pieces.len() != knots.len() + 1 || !knots.is_sorted_by(|left, right| left < right) {
            return Err(Stop::Malformed("the knots of a function do not fit its pieces"));
        }
        let origin = knots.partition_point(Rat::is_negative);
        let outward = (origin..knots.len()).map(|at| (at, at + 1)).chain((0..origin).rev().map(|at| (at + 1, at)));
        for (from, to) in outward {
            let knot = Number::from(&knots[from.min(to)]);
            pieces[to].height = pieces[from].value(&knot) - pieces[to].value(&knot);
        }
        Ok(Spline { knots, pieces })
    }

    /// The derivatives just before and just after each knot.
    pub fn corners(&self) -> impl Iterator<Item = [Number; 2]> {
        let sides = |(knot, pair): (&Rat, &[Piece])| [&pair[0], &pair[1]].map(|piece| piece.derivative(&knot.into()));
        self.knots.iter().zip(self.pieces.windows(2)).map(sides)
    }

    /// The piece before the first knot that passes the test, or else the last.
    fn first_piece(&self, mut test: impl FnMut(&Number) -> Checked<bool>) -> Checked<&Piece> {
        for (knot, piece) in self.knots.iter().zip(&self.pieces) {
            if test(&knot.into())? {
                return Ok(piece);
            }
        }
        Ok(&self.pieces[self.knots.len()])
    }

    /// A piece that contains the point; at a knot, either one.
    pub(super) fn piece(&self, reals: &mut Reals, point: &Number) -> Checked<&Piece> {
        self.first_piece(|knot| reals.leans_below(point, knot))
    }

    /// The derivative from the right, or from the left.
    pub(super) fn derivative(&self, reals: &mut Reals, point: &Number, right: bool) -> Checked<Number> {
        Ok(self.first_piece(|knot| reals.is_positive(&(knot - point), right))?.derivative(point))
    }

    /// The proximal point of a convex function, for a positive step.
    pub(super) fn prox(&self, reals: &mut Reals, step: &Number, point: &Number) -> Checked<Number> {
        let mut found = Number::ZERO;
        for (at, piece) in self.pieces.iter().enumerate() {
            found = (point - step * &piece.slope) * reals.inverse(&(Number::ONE + step * &piece.curvature))?;
            if at > 0 && reals.leans_below(&found, &(&self.knots[at - 1]).into())? {
                return Ok((&self.knots[at - 1]).into());
            }
            if at < self.knots.len() && reals.leans_below(&found, &(&self.knots[at]).into())? {
                break;
            }
        }
        Ok(found)
    }

    /// The least value over the range, and the point nearest 0 (the lower of two) that has it.
    pub(super) fn lowest(&self, reals: &mut Reals, range: &Interval) -> Checked<Option<[Number; 2]>> {
        let (first, last) = (&self.pieces[0], &self.pieces[self.knots.len()]);
        for (endless, piece, outward) in [(range.low == End::Below, first, -1), (range.high == End::Above, last, 1)] {
            let growth = [piece.curvature.clone(), &piece.slope * Number::from(outward)];
            if endless && reals.compare_lists(&growth, &[])?.is_lt() {
                return Ok(None);
            }
        }
        let ends = [&range.low, &range.high].into_iter().filter_map(End::finite);
        let mut points: Vec<Number> = ends.chain(&self.knots).map(Number::from).chain([Number::ZERO]).collect();
        for piece in &self.pieces {
            if reals.is_positive(&piece.curvature, true)? {
                points.push(-&piece.slope * reals.inverse(&piece.curvature)?);
            }
        }
        let mut best: Option<[Number; 3]> = None;
        for point in points {
            let point = reals.clamp(point, range)?;
            let rank = [self.piece(reals, &point)?.value(&point), &point * &point, point];
            if best.as_ref().map_or(Ok(Ordering::Less), |best| reals.compare_lists(&rank, best))?.is_lt() {
                best = Some(rank);
            }
        }
        Ok(best.map(|[value, _, point]| [value, point]))
    }
}
