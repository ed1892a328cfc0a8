//! Certificates for problems in which nothing is to be optimized.

use super::face::{Face, Reduced};
use super::optimum::SMALL;
use super::vanishing::optimal_face;
use super::{Certificate, Problem, Solver};
use crate::algebra::Rat;
use crate::search::holes::limits;
use crate::search::solver::interior::{Accuracy, Path};
use crate::search::solver::{Real, Wide, simplest_rational};

/// How often the search moves on to a smaller face.
const MOST_REDUCTIONS: usize = 4;

/// The sign of the best margin by which a face's inequality holds; 0 if that is within the error.
fn margin_sign(reduced: &Reduced, path: &Path) -> i8 {
    let margin = path.best.values[reduced.inequality.objective].narrow();
    if margin.abs() <= 2.0 * path.best.error { 0 } else { margin.signum() as i8 }
}

impl Solver<'_> {
    fn deepest(&self, face: &Face, wide: bool) -> (Reduced, Path) {
        let mut reduced = face.reduced();
        reduced.inequality = reduced.inequality.with_margin();
        let accuracy = Accuracy { relative: 0.1, absolute: if wide { 1e-20 } else { 1e-9 }, wide };
        let path = self.follow(&reduced.inequality, accuracy);
        (reduced, path)
    }

    /// Whether the problem has a certificate, as far as floats can tell.
    pub fn seems_feasible(&self, problem: &Problem) -> bool {
        let Ok(face) = Face::new(problem) else { return false };
        let mut signs = [false, true]
            .into_iter()
            .map(|wide| self.deepest(&face, wide))
            .map(|(reduced, path)| margin_sign(&reduced, &path));
        signs.find(|sign| *sign != 0).is_none_or(|sign| sign > 0)
    }

    pub fn any_certificate(&self, problem: &Problem) -> Option<Certificate> {
        Some(self.settle(Face::new(problem).ok()?)?.1)
    }

    /// Values of the holes that have a certificate, each as simple as the earlier ones allow.
    pub fn simplest_holes(&self, problem: &Problem) -> Option<Vec<Rat>> {
        let (mut face, mut certificate) = self.settle(Face::new(problem).ok()?)?;
        for hole in 1..=problem.holes.len() {
            if !face.is_free(hole) || limits::is_spent() {
                continue;
            }
            let known = certificate.holes[hole - 1].to_f64();
            let [low, high] = [false, true].map(|maximize| {
                let end = self.estimate_on(face.clone(), hole, maximize, false);
                let end = if end.error < 1e-4 || end.failure.is_some() {
                    end
                } else {
                    self.estimate_on(face.clone(), hole, maximize, true)
                };
                end.failure
                    .map_or(end.value.narrow(), |_| known + (if maximize { 2.0 } else { -2.0 }) * (1.0 + known.abs()))
            });
            let inset = ((high - low) / 8.0).min(low.abs().min(high.abs()) / 2.0);
            let zero = (low.min(-high).abs() * 1e-9 >= low.max(-high)).then_some(Rat::ZERO);
            let inside = [inset, (high - low) / 3.0].map(|inset| simplest_rational(low + inset, high - inset));
            if let Some(found) =
                zero.into_iter().chain(inside).find_map(|value| self.settle_pinned(&face, hole, &value))
            {
                (face, certificate) = found;
            }
        }
        Some(certificate.holes)
    }

    pub(super) fn settle_pinned(&self, face: &Face, unknown: usize, value: &Rat) -> Option<(Face, Certificate)> {
        let mut face = face.clone();
        face.pin(unknown, value).and_then(|()| face.simplify()).ok()?;
        self.settle(face)
    }

    /// Rounds a point deep inside the face; where it has no inside, moves on to the smaller face that holds it all.
    pub(super) fn settle(&self, mut face: Face) -> Option<(Face, Certificate)> {
        for _ in 0..=MOST_REDUCTIONS {
            if face.freedom() == 0 {
                return face.round(&vec![Wide::from(1.0); face.unknowns()], 90).map(|found| (face, found));
            }
            let mut smaller = None;
            for wide in [false, true] {
                let (reduced, path) = self.deepest(&face, wide);
                let sign = margin_sign(&reduced, &path);
                if sign < 0 {
                    return None;
                }
                let values = face.expand(&reduced, &path.best.values);
                if let Some(found) =
                    [8, 20, 44, 90].into_iter().filter(|_| sign > 0).find_map(|bits| face.round(&values, bits))
                {
                    return Some((face, found));
                }
                smaller = (wide || reduced.coordinates.len() > SMALL)
                    .then(|| optimal_face(&face, &reduced, &path, true))
                    .flatten();
                if smaller.is_some() {
                    break;
                }
            }
            face = smaller?;
            face.simplify().ok()?;
        }
        None
    }
}
