//! Functions of one variable that are 0 at 0 and have 0 among their slopes there.

use super::Limits;
use crate::numeric::Family;
use crate::numeric::genes::Genes;

/// From `start` on, the slope first rises by `jump` and then grows at the rate `curvature`.
#[derive(Clone, Copy, Debug)]
struct Piece {
    start: f64,
    jump: f64,
    curvature: f64,
}

/// One half of the line, going away from 0.
#[derive(Clone, Copy, Debug)]
struct Side([Piece; 3]);

/// Quadratic pieces, plus `wave (1 - cos(frequency t)) / frequency^2`.
#[derive(Clone, Debug)]
pub struct Profile {
    right: Side,
    left: Side,
    wave: f64,
    frequency: f64,
    /// Which subgradient is returned at 0: from -1 for the least to 1 for the greatest.
    lean: f64,
}

/// The curvatures to draw from, both finite.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    /// Whether 0 should be a global minimizer.
    pub floored: bool,
    /// Whether the slope must be bounded.
    pub bounded: bool,
}

impl Side {
    fn new(knots: [f64; 2], jumps: [f64; 2], curvatures: [f64; 3]) -> Side {
        let (starts, jumps) = ([0.0, knots[0], knots[0] + knots[1]], [jumps[0], jumps[1], 0.0]);
        Side(std::array::from_fn(|at| Piece { start: starts[at], jump: jumps[at], curvature: curvatures[at] }))
    }

    fn draw(genes: Genes, family: Family, range: Range) -> Side {
        let Range { low, high, .. } = range;
        let flat = low.max(0.0).min(high);
        let least = if range.floored { flat } else { low };
        let last = if range.bounded { flat } else { genes.of("last").between(least, high) };
        let knots = [genes.of("knot").magnitude(), genes.of("second knot").magnitude()];
        match family {
            Family::Huber => Side::new(knots, [0.0; 2], [high, flat, flat]),
            Family::Nonsmooth => {
                let jump = |label, chance| {
                    if genes.of(label).chance(chance) { genes.of(label).at(0).magnitude() } else { 0.0 }
                };
                let curvature = if genes.of("curved").chance(0.25) { last } else { flat };
                Side::new(knots, [jump("kink", 0.85), jump("second kink", 0.25)], [curvature; 3])
            }
            Family::Piecewise => {
                // Worst cases tend to switch between the extreme curvatures.
                let (first, second) = match genes.of("extreme").chance(0.4) {
                    true => (high, low),
                    false => (genes.of("first").between(least, high), genes.of("second").between(low, high)),
                };
                // A floor needs the slope to stay nonnegative.
                let length = match range.floored && second < 0.0 {
                    true => genes.of("descent").between(0.5, 1.0) * first.max(0.0) * knots[0] / -second,
                    false => knots[1],
                };
                Side::new([knots[0], length], [0.0; 2], [first, second, last])
            }
            _ => Side::new(knots, [0.0; 2], [last; 3]),
        }
    }

    fn ends(&self) -> impl Iterator<Item = (Piece, f64)> {
        self.0.into_iter().zip([self.0[1].start, self.0[2].start, f64::INFINITY])
    }

    fn value_and_slope(&self, distance: f64) -> (f64, f64) {
        let (mut value, mut slope) = (0.0, 0.0);
        for (piece, end) in self.ends().take_while(|(piece, _)| piece.start < distance) {
            let length = distance.min(end) - piece.start;
            slope += piece.jump;
            value += length * (slope + piece.curvature * length / 2.0);
            slope += piece.curvature * length;
        }
        (value, slope)
    }

    /// The least and the greatest slope.
    fn slopes(&self) -> (f64, f64) {
        let (mut slope, mut least, mut greatest) = (0.0, 0.0f64, 0.0f64);
        for (piece, end) in self.ends() {
            slope += piece.jump;
            greatest = greatest.max(slope);
            if piece.curvature != 0.0 {
                slope += piece.curvature * (end - piece.start);
            }
            (least, greatest) = (least.min(slope), greatest.max(slope));
        }
        (least, greatest)
    }

    /// Where `distance + step * slope` reaches `target`.
    fn prox(&self, step: f64, mut target: f64) -> f64 {
        for (piece, end) in self.ends() {
            target -= step * piece.jump;
            let rate = 1.0 + step * piece.curvature;
            if target <= rate * (end - piece.start) {
                return piece.start + target.max(0.0) / rate;
            }
            target -= rate * (end - piece.start);
        }
        f64::NAN
    }
}

impl Profile {
    pub fn draw(genes: Genes, family: Family, range: Range) -> Profile {
        let frequency = genes.of("frequency").magnitude();
        let (mut wave, mut inner) = (0.0, range);
        if family == Family::Wavy {
            let middle =
                if range.bounded { 0.0 } else { genes.of("middle").inside() * (range.high - range.low.max(0.0)) };
            let middle = (middle + range.low.max(0.0)).min(range.high);
            wave = (middle - range.low).min(range.high - middle).max(0.0);
            inner = Range { low: middle, high: middle, ..range };
        }
        let right = Side::draw(genes, family, inner);
        let is_even = !matches!(family, Family::Piecewise | Family::Nonsmooth) || genes.of("even").chance(0.5);
        let left = if is_even { right } else { Side::draw(genes.of("left"), family, inner) };
        Profile { right, left, wave, frequency, lean: genes.of("lean").between(-1.0, 1.0) }
    }

    /// `weight |t|`.
    pub fn absolute(weight: f64) -> Profile {
        let side = Side::new([1.0; 2], [weight, 0.0], [0.0; 3]);
        Profile { right: side, left: side, wave: 0.0, frequency: 1.0, lean: 0.0 }
    }

    /// The even profile with this one's right side.
    pub fn mirrored(self) -> Profile {
        Profile { left: self.right, lean: 0.0, ..self }
    }

    fn side(&self, point: f64) -> (&Side, f64) {
        if point < 0.0 { (&self.left, -1.0) } else { (&self.right, 1.0) }
    }

    pub fn value(&self, point: f64) -> f64 {
        let half = if self.wave > 0.0 { libm::sin(self.frequency * point / 2.0) / self.frequency } else { 0.0 };
        self.side(point).0.value_and_slope(point.abs()).0 + 2.0 * self.wave * half * half
    }

    pub fn slope(&self, point: f64) -> f64 {
        if point == 0.0 {
            return self.lean * self.side(self.lean).0.0[0].jump;
        }
        let (side, sign) = self.side(point);
        let ripple = if self.wave > 0.0 { self.wave * libm::sin(self.frequency * point) / self.frequency } else { 0.0 };
        sign * side.value_and_slope(point.abs()).1 + ripple
    }

    pub fn has_prox(&self) -> bool {
        self.wave == 0.0 && self.limits().lower >= 0.0
    }

    pub fn prox(&self, step: f64, point: f64) -> f64 {
        let (side, sign) = self.side(point);
        sign * side.prox(step, point.abs())
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.right.0.iter().chain(&self.left.0)
    }

    /// The sum of the jumps in slope.
    pub fn kink(&self) -> f64 {
        self.pieces().map(|piece| piece.jump).sum()
    }

    /// The largest curvature in size, kinks aside.
    pub fn steepness(&self) -> f64 {
        self.pieces().map(|piece| piece.curvature.abs()).fold(0.0, f64::max) + self.wave
    }

    /// Whether 0 is a global minimizer.
    pub fn is_floored(&self) -> bool {
        self.right.slopes().0 >= 0.0 && self.left.slopes().0 >= 0.0
    }

    pub fn limits(&self) -> Limits {
        let curvatures = || self.pieces().map(|piece| piece.curvature);
        let differentiable = self.kink() == 0.0;
        let slopes = [self.right.slopes(), self.left.slopes()].map(|(least, greatest)| greatest.max(-least));
        Limits {
            lower: curvatures().fold(f64::INFINITY, f64::min) - self.wave,
            upper: if differentiable { curvatures().fold(f64::MIN, f64::max) + self.wave } else { f64::INFINITY },
            slope: slopes[0].max(slopes[1]) + self.wave / self.frequency,
            differentiable,
        }
    }
}
