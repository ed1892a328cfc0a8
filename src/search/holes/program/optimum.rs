//! Solves a problem in floats, and turns the solution into a certificate.

use super::face::{Face, Reduced};
use super::vanishing::optimal_face;
use super::{Certificate, Problem, Slot};
use crate::algebra::Rat;
use crate::search::holes::limits;
use crate::search::solver::interior::{self, Accuracy, Inequality, Path, Point};
use crate::search::solver::{Failure, Real, Wide, exact, recognize, simplest_between};
use crate::term::Map;

/// A value with no exact certificate is given up to this much room, relatively.
const ROOM: f64 = 9e-7;
/// Wide floats cost little up to this many vectors.
pub(super) const SMALL: usize = 24;

/// Tells `tick` how far each solve has come.
#[derive(Clone, Copy)]
pub struct Solver<'a> {
    pub tick: &'a dyn Fn(f64),
}

/// The float optimum of a problem's first hole.
pub struct Estimate {
    face: Face,
    reduced: Reduced,
    /// None if equations alone decide the value.
    path: Option<Path>,
    maximize: bool,
    pub wide: bool,
    /// Whether floats chose the face. Its instances then lack the inner products with the dropped directions.
    pub narrowed: bool,
    pub failure: Option<Failure>,
    pub value: Wide,
    /// Relative to the value.
    pub error: f64,
}

/// Values of the slots at which the goal is nearly tight; those that are missing are 0.
pub type Instance = Map<Slot, f64>;

impl Estimate {
    /// The worst instance as seen at the end of the path and well before it.
    pub fn instances(&self) -> Option<[Instance; 2]> {
        let (path, cost) = (self.path.as_ref()?, if self.maximize { -1.0 } else { 1.0 });
        let read = |point: &Point| {
            self.face
                .slots(&self.reduced, point, cost)
                .into_iter()
                .map(|(slot, value)| (slot, value.narrow()))
                .collect()
        };
        Some([read(&path.best), read(&path.earlier)])
    }

    /// The facts' multipliers at the end of the path.
    pub fn multipliers(&self) -> Option<Vec<Wide>> {
        Some(self.face.expand(&self.reduced, &self.path.as_ref()?.best.values).split_off(2))
    }

    /// Whether the value shrank to nothing.
    fn is_zero(&self) -> bool {
        self.value.magnitude() == 0.0
            || self.error > 1e-3
                && self
                    .path
                    .as_ref()
                    .is_some_and(|path| path.best.error < (if self.wide { 1e-24 } else { 1e-15 }) * path.start_gap)
    }

    /// The value, or 0 if it shrank to nothing; `None` if the solver failed.
    pub fn limit(&self) -> Option<Wide> {
        let value = if self.is_zero() { Some(Wide::ZERO) } else { (self.error < 2e-5).then_some(self.value) };
        value.filter(|_| self.failure.is_none())
    }
}

impl Solver<'_> {
    pub(super) fn follow(&self, inequality: &Inequality, accuracy: Accuracy) -> Path {
        interior::follow(inequality, accuracy, &|share, work| {
            (self.tick)(share);
            limits::spend(work).is_some()
        })
    }

    pub fn estimate(&self, problem: &Problem, maximize: bool, wide: bool) -> Result<Estimate, Failure> {
        let face = Face::new(problem).map_err(|_| Failure::Infeasible)?;
        let estimate = self.estimate_on(face, 1, maximize, wide);
        // A path that never gets inside may be on a face with no inside, which a smaller face then replaces.
        let outside = estimate.failure.is_none()
            && estimate.error > (if wide { 1e-15 } else { ROOM / 4.0 })
            && estimate.path.as_ref().is_some_and(|path| path.feasible.is_empty());
        let smaller = outside.then(|| self.settle(estimate.face.clone())).flatten().map(|(face, _)| face);
        let smaller = smaller.filter(|face| face.freedom() < estimate.face.freedom());
        Ok(smaller.map_or(estimate, |face| Estimate { narrowed: true, ..self.estimate_on(face, 1, maximize, wide) }))
    }

    pub(super) fn estimate_on(&self, face: Face, unknown: usize, maximize: bool, wide: bool) -> Estimate {
        let mut reduced = face.reduced();
        if let Some(value) = face.pinned(unknown) {
            return Estimate {
                face,
                reduced,
                path: None,
                maximize,
                wide,
                narrowed: false,
                failure: None,
                value: Wide::near(&value),
                error: 0.0,
            };
        }
        let objective = reduced.unknowns.partition_point(|other| *other < unknown);
        (reduced.inequality.objective, reduced.inequality.maximize) = (objective, maximize);
        let accuracy = Accuracy { relative: if wide { 1e-22 } else { 1e-9 }, absolute: 0.0, wide };
        let path = self.follow(&reduced.inequality, accuracy);
        let (value, failure) = (path.best.values[objective], path.failure);
        let error = path.best.error / value.magnitude();
        Estimate { face, reduced, path: Some(path), maximize, wide, narrowed: false, failure, value, error }
    }

    /// A certificate for the optimum itself if it is a recognizable rational, with `true`; else for one just beside it.
    pub fn certify(&self, estimate: &Estimate) -> Option<(Certificate, bool)> {
        let Some(path) = &estimate.path else { return Some((self.settle(estimate.face.clone())?.1, true)) };
        if let Some(tight) = self.tight(estimate, path) {
            return Some((tight, true));
        }
        let looks_rational =
            recognize(estimate.value, estimate.value.magnitude() * estimate.error.max(1e-9) * 3.0).is_some();
        let refine = || self.certify(&self.estimate_on(estimate.face.clone(), 1, estimate.maximize, true));
        if !estimate.wide
            && (looks_rational
                || estimate.reduced.coordinates.len() <= SMALL && estimate.reduced.unknowns.len() <= 4 * SMALL)
        {
            return refine().or_else(|| Some((self.loose(estimate, path)?, false)));
        }
        self.loose(estimate, path).map(|loose| (loose, false)).or_else(|| if estimate.wide { None } else { refine() })
    }

    fn tight(&self, estimate: &Estimate, path: &Path) -> Option<Certificate> {
        if estimate.is_zero() && estimate.failure.is_none() {
            return self.settle_at(estimate, &Rat::ZERO);
        }
        let limit = estimate.limit()?;
        let mut face = optimal_face(&estimate.face, &estimate.reduced, path, false)?;
        let miss = (Wide::near(&face.pinned(1)?) - limit).magnitude();
        if miss > limit.magnitude() * (2.0 * estimate.error + 1e-20) {
            return None;
        }
        let values = estimate.face.expand(&estimate.reduced, &path.best.values);
        [14, 30]
            .into_iter()
            .find_map(|bits| face.round(&values, bits))
            .or_else(|| Some(self.settle(face.simplify().ok().map(|()| face)?)?.1))
    }

    fn loose(&self, estimate: &Estimate, path: &Path) -> Option<Certificate> {
        let limit = estimate.limit().filter(|_| estimate.error < ROOM / 4.0)?;
        let outward = if estimate.maximize { -limit.magnitude() } else { limit.magnitude() };
        let beside = |room: f64| exact(limit.narrow() + room * outward);
        // The simplest value may leave too little room for rounding.
        let mut values: Vec<Rat> = [ROOM / 1e3, ROOM / 30.0]
            .map(|least| simplest_between(&beside(least.max(2.0 * estimate.error)), &beside(ROOM - estimate.error)))
            .into();
        values.dedup();
        values.into_iter().find_map(|value| self.beside(estimate, path, &value))
    }

    fn beside(&self, estimate: &Estimate, path: &Path, value: &Rat) -> Option<Certificate> {
        let (limit, outward) = (estimate.value, if estimate.maximize { -1.0 } else { 1.0 });
        // Between the optimum and an earlier feasible point, the matrix is definite by a fair margin.
        let beyond = |values: &&Vec<Wide>| (values[1] - Wide::near(value)).narrow() * outward > 0.0;
        let inside = path.feasible.iter().rfind(beyond).and_then(|earlier| {
            let share = (Wide::near(value) - limit) / (earlier[1] - limit);
            let mixed: Vec<Wide> =
                path.best.values.iter().zip(earlier).map(|(&best, &earlier)| best + share * (earlier - best)).collect();
            let (values, mut face) = (estimate.face.expand(&estimate.reduced, &mixed), estimate.face.clone());
            face.pin(1, value).ok()?;
            [44, 60, 90].into_iter().find_map(|bits| face.round(&values, bits))
        });
        inside.or_else(|| self.settle_at(estimate, value))
    }

    /// A certificate for this value of the hole.
    pub fn settle_at(&self, estimate: &Estimate, value: &Rat) -> Option<Certificate> {
        Some(self.settle_pinned(&estimate.face, 1, value)?.1)
    }
}
