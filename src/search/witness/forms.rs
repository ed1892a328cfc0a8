//! Families of functions and operators, each described by a few numbers.

use crate::algebra::Rat;
use crate::kernel::witness::Curve;
use crate::term::Class;

/// How many of a form's curvatures are its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One curvature; for an operator, a scaled rotation.
    Quadratic,
    /// One on each side of the center.
    Halves,
    /// One near the center and one far from it.
    Huber,
    /// Near and far, on each side.
    Free,
}

/// Positions in [`Form::numbers`]. Curvatures and slopes are in units of the class's constant.
pub const INNER: usize = 0;
pub const TILT: usize = 1;
pub const CENTER: usize = 2;
pub const JUMP: usize = 3;
pub const OTHER: usize = 4;
pub const WIDTH: usize = 5;
const FAR_LEFT: usize = 6;
const NEAR_LEFT: usize = 7;
pub const NUMBERS: usize = 8;

#[derive(Clone)]
pub struct Form {
    pub kind: Kind,
    pub numbers: [Rat; NUMBERS],
}

/// What the classes of a function allow.
#[derive(Default)]
pub struct Limits {
    lowest: Option<Rat>,
    highest: Option<Rat>,
    steepest: Option<Rat>,
    differentiable: bool,
    convex: bool,
}

impl Limits {
    pub fn add(&mut self, class: Class, constant: Rat) {
        let least = |known: &mut Option<Rat>| {
            *known = Some(known.take().map_or(constant.clone(), |old| old.min(constant.clone())))
        };
        match class {
            Class::Smooth | Class::UpperSmooth => least(&mut self.highest),
            Class::Lipschitz => least(&mut self.steepest),
            _ => {}
        }
        self.lowest = self.lowest.take().max(match class {
            Class::Convex | Class::StronglyConvex => Some(constant),
            Class::Smooth | Class::LowerSmooth => Some(-constant),
            _ => None,
        });
        self.differentiable |= class.implies_differentiable();
        self.convex |= matches!(class, Class::Convex | Class::StronglyConvex);
    }

    fn curvature(&self, units: &Rat, is_even: bool) -> Rat {
        // With a floor and no ceiling, most pieces would end up on the floor, and be one quadratic.
        if let (Some(lowest), None, false) = (&self.lowest, &self.highest, is_even)
            && lowest.is_positive()
        {
            return lowest * (Rat::ONE + units.abs());
        }
        let wanted = self.highest.as_ref().map_or(units.clone(), |highest| (units * highest).min(highest.clone()));
        self.lowest.clone().map_or(wanted.clone(), |lowest| lowest.max(wanted))
    }
}

impl Form {
    /// Whether this number has any effect.
    pub fn uses(&self, position: usize) -> bool {
        position <= [JUMP, OTHER, WIDTH, NEAR_LEFT][self.kind as usize]
    }

    /// `share` is this coordinate's part of the Lipschitz constant.
    pub fn curve(&self, limits: &Limits, share: &Rat) -> Curve {
        let number = |position: usize| &self.numbers[position];
        let order = match self.kind {
            Kind::Quadratic => [INNER; 4],
            Kind::Halves => [OTHER, OTHER, INNER, INNER],
            Kind::Huber => [OTHER, INNER, INNER, OTHER],
            Kind::Free => [FAR_LEFT, NEAR_LEFT, INNER, OTHER],
        };
        let is_even = self.kind == Kind::Quadratic;
        let mut curvatures = order.map(|position| limits.curvature(number(position), is_even));
        let steepest = limits.steepest.as_ref().map(|steepest| steepest * share);
        if steepest.is_some() {
            let flat: &[usize] = if self.kind < Kind::Huber { &[0, 1, 2, 3] } else { &[0, 3] };
            flat.iter().for_each(|at| curvatures[*at] = Rat::ZERO);
        }
        let unit = steepest.clone().unwrap_or(Rat::ONE);
        let jump = match (limits.differentiable, limits.convex) {
            (true, _) => Rat::ZERO,
            (_, true) => number(JUMP).abs() * &unit,
            _ => number(JUMP) * &unit,
        };
        let (center, tilt) = (number(CENTER), number(TILT) * unit);
        let width = if number(WIDTH).is_zero() { Rat::ONE } else { number(WIDTH).abs() };
        let (left, right) = (center - &width, center + &width);
        let (before, after) = (&tilt - &jump, &tilt + &jump);
        let (far_before, far_after) = (&before - &curvatures[1] * &width, &after + &curvatures[2] * &width);
        let anchors = [(&left, far_before), (center, before), (center, after), (&right, far_after)];
        let largest = anchors.iter().map(|(_, slope)| slope.abs()).max().unwrap_or(Rat::ZERO);
        let scale = steepest
            .filter(|steepest| steepest.is_positive() && largest > *steepest)
            .map_or(Rat::ONE, |steepest| steepest / largest);
        let mut curve = Curve { knots: Vec::new(), lines: Vec::new() };
        for (at, ((point, slope), curvature)) in anchors.iter().zip(&curvatures).enumerate() {
            let line = [curvature * &scale, (slope - curvature * *point) * &scale];
            if curve.lines.last() != Some(&line) {
                curve.knots.extend(at.checked_sub(1).map(|at| [&left, center, &right][at].clone()));
                curve.lines.push(line);
            }
        }
        curve
    }

    /// The rows of an affine operator that turns the first two coordinates and sends the center to the tilt.
    pub fn affine(&self, dimension: usize) -> Vec<Vec<Rat>> {
        let own = |position: usize, fallback: Rat| {
            if self.uses(position) { self.numbers[position].clone() } else { fallback }
        };
        let (scale, turn) = (&self.numbers[INNER], &self.numbers[JUMP]);
        let entry = |row: usize, column: usize| match (row, column) {
            (0, 1) => -turn,
            (1, 0) => own(WIDTH, turn.clone()),
            (1, 1) => own(OTHER, scale.clone()),
            _ if row == column => scale.clone(),
            _ => Rat::ZERO,
        };
        let constant = |row: usize| if row == 0 { self.numbers[TILT].clone() } else { Rat::ZERO } - entry(row, 0) * &self.numbers[CENTER];
        (0..dimension)
            .map(|row| (0..dimension).map(|column| entry(row, column)).chain([constant(row)]).collect())
            .collect()
    }
}
