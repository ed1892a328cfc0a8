//! The numbers that an unknown may take: unions of intervals, from inequalities of degree at most two.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Machine;
use super::elements::Restrictions;
use super::sweep::{Flow, Indexes};
use crate::numeric::ball::{Ball, Fault, Outcome};
use crate::numeric::genes::Genes;
use crate::numeric::program::{Bound, NodeId};
use crate::term::Relation;

/// How many points a bound for all vectors is taken over.
const PROBES: u64 = 24;

#[derive(Clone, Copy, Debug)]
struct End {
    at: Ball,
    is_included: bool,
}

#[derive(Clone, Copy, Debug)]
struct Interval {
    low: End,
    high: End,
}

/// In ascending order.
#[derive(Clone, Debug)]
pub struct Range(SmallVec<Interval, 2>);

impl End {
    const LOWEST: End = End { at: Ball::exact(f64::NEG_INFINITY), is_included: false };
    const HIGHEST: End = End { at: Ball::exact(f64::INFINITY), is_included: false };

    fn is_finite(self) -> bool {
        self.at.value.is_finite()
    }

    /// Ends within rounding of each other are equal.
    fn compare(self, other: End) -> Ordering {
        match self.is_finite() && other.is_finite() {
            true => (self.at - other.at).sign().unwrap_or(Ordering::Equal),
            false => self.at.value.total_cmp(&other.at.value),
        }
    }

    /// The one that lies further in this direction.
    fn further(self, other: End, direction: Ordering) -> End {
        match self.compare(other) {
            Ordering::Equal => {
                let at = if self.at.error <= other.at.error { self.at } else { other.at };
                End { at, is_included: self.is_included && other.is_included }
            }
            order if order == direction => self,
            _ => other,
        }
    }
}

impl Default for Range {
    fn default() -> Range {
        Range(SmallVec::from([Interval { low: End::LOWEST, high: End::HIGHEST }]))
    }
}

/// The real roots in ascending order, double ones twice, and the sign far to the right.
/// A coefficient within rounding of 0 counts as 0.
fn roots([constant, linear, square]: [Ball; 3]) -> Outcome<(SmallVec<Ball, 4>, Ordering)> {
    let sign = |ball: Ball| ball.sign().unwrap_or(Ordering::Equal);
    if sign(square).is_eq() {
        let is_flat = sign(linear).is_eq();
        return Ok(if is_flat {
            (SmallVec::from([]), sign(constant))
        } else {
            (SmallVec::from([(-constant).over(linear)?]), sign(linear))
        });
    }
    let middle = -linear * Ball::exact(0.5);
    let discriminant = middle * middle - square * constant;
    let mut roots: SmallVec<Ball, 4> = match sign(discriminant) {
        Ordering::Less => SmallVec::from([]),
        Ordering::Equal => smallvec::from_elem(middle.over(square)?, 2),
        Ordering::Greater => {
            let far = if middle.value < 0.0 { middle - discriminant.sqrt()? } else { middle + discriminant.sqrt()? };
            SmallVec::from([far.over(square)?, constant.over(far)?])
        }
    };
    roots.sort_by(|left, right| left.value.total_cmp(&right.value));
    Ok((roots, sign(square)))
}

impl Range {
    /// Where a ratio of polynomials is greater than 0, at least 0, or equal to it.
    fn solving(top: [Ball; 3], bottom: [Ball; 3], relation: Relation) -> Outcome<Range> {
        let ((zeros, top_sign), (poles, bottom_sign)) = (roots(top)?, roots(bottom)?);
        let allows_zero = relation != Relation::Greater;
        if top_sign.is_eq() || bottom_sign.is_eq() {
            return Ok(if allows_zero && bottom_sign.is_ne() { Range::default() } else { Range(SmallVec::from([])) });
        }
        let zeros = zeros.into_iter().map(|at| End { at, is_included: allows_zero });
        if relation == Relation::Equal {
            return Ok(Range(zeros.map(|end| Interval { low: end, high: end }).collect()));
        }
        let mut ends: SmallVec<End, 6> =
            zeros.chain(poles.into_iter().map(|at| End { at, is_included: false })).collect();
        ends.extend([End::LOWEST, End::HIGHEST]);
        ends.sort_by(|left, right| left.at.value.total_cmp(&right.at.value));
        // The sign alternates from each end to the next.
        let first = (ends.len() + usize::from(top_sign != bottom_sign)) % 2;
        Ok(Range(ends[first..].as_chunks().0.iter().map(|&[low, high]| Interval { low, high }).collect()))
    }

    pub fn and(&self, other: &Range) -> Range {
        let meet = |one: &Interval, other: &Interval| {
            let (low, high) =
                (one.low.further(other.low, Ordering::Greater), one.high.further(other.high, Ordering::Less));
            match low.compare(high) {
                Ordering::Less => Some(Interval { low, high }),
                Ordering::Equal if low.is_included && high.is_included => {
                    let only = low.further(high, Ordering::Less);
                    Some(Interval { low: only, high: only })
                }
                _ => None,
            }
        };
        let mut joined: SmallVec<Interval, 2> = SmallVec::new();
        for next in self.0.iter().flat_map(|one| other.0.iter().filter_map(move |other| meet(one, other))) {
            let touches = |last: &&mut Interval| {
                last.high.compare(next.low).is_eq() && (last.high.is_included || next.low.is_included)
            };
            match joined.last_mut().filter(touches) {
                Some(last) => last.high = next.high,
                None => joined.push(next),
            }
        }
        Range(joined)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn interval(&self, genes: Genes) -> Option<Interval> {
        let is_last = self.0.len() < 2 || genes.of("last").chance(0.75);
        if is_last { self.0.last().copied() } else { Some(genes.of("interval").pick(&self.0)) }
    }

    /// A number in the range, often at an end. `decay` draws it toward the lower end.
    pub fn pick(&self, genes: Genes, decay: f64) -> Option<Ball> {
        let Interval { low, high } = self.interval(genes)?;
        // Numbers at 0 tend to make everything else trivial.
        let odds = |end: End| if end.at.is_zero() { 0.12 } else { 0.35 };
        let edge = genes.of("edge").unit();
        if low.at == high.at || (low.is_included && edge < odds(low)) {
            return Some(low.at);
        }
        if high.is_included && decay == 1.0 && edge > 1.0 - odds(high) {
            return Some(high.at);
        }
        let away = |end: End| {
            let is_relative = end.at.value != 0.0 && genes.of("relative").chance(0.6);
            decay * genes.magnitude() * if is_relative { end.at.value.abs() } else { 1.0 }
        };
        Some(Ball::exact(match (low.is_finite(), high.is_finite()) {
            (true, true) => low.at.value + decay * genes.inside() * (high.at.value - low.at.value),
            (true, false) => low.at.value + away(low),
            (false, true) => high.at.value - away(high),
            (false, false) => {
                genes.of("sign").pick(&[0.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0]) * decay * genes.magnitude()
            }
        }))
    }

    /// A natural number in the range, often the least.
    pub fn pick_natural(&self, genes: Genes, is_long: bool) -> Option<Ball> {
        let naturals =
            Range(SmallVec::from([Interval { low: End { at: Ball::ZERO, is_included: true }, high: End::HIGHEST }]));
        let Interval { low, high } = self.and(&naturals).interval(genes)?;
        let inward = |end: End, sign: f64| match end.is_included {
            true => sign * (sign * end.at.value - 2.0 * end.at.error).ceil(),
            false => sign * ((sign * end.at.value + 2.0 * end.at.error).floor() + 1.0),
        };
        let (least, greatest) = (inward(low, 1.0), inward(high, -1.0));
        let extra = genes.pick(if is_long { &[0, 8, 16, 30, 60, 120][..] } else { &[0, 0, 0, 1, 1, 2, 3, 5] });
        (least <= greatest).then(|| Ball::exact((least + f64::from(extra)).min(greatest) + 0.0))
    }
}

impl Machine<'_> {
    fn coefficients(&mut self, nodes: [Option<NodeId>; 3]) -> Outcome<[Ball; 3]> {
        let mut values = [Ball::ZERO; 3];
        for (value, node) in values.iter_mut().zip(nodes) {
            *value = node.map_or(Ok(Ball::ZERO), |node| self.number(node))?;
        }
        if values.iter().any(|value| value.is_sampled()) { Err(Fault::Unresolved) } else { Ok(values) }
    }

    pub(super) fn restrict(&mut self, bound: &Bound, restrictions: &mut Restrictions) -> Outcome<()> {
        let (mut range, mut is_first) = (Range::default(), true);
        // Probes are not points that the algorithm visits.
        let visited = self.visited.take();
        let swept = self.sweep(&bound.over, Indexes::sparse(64), PROBES, &mut |machine| {
            if machine.conditions(&bound.over.conditions)? == Some(false) {
                return Ok(Flow::Continue);
            }
            let coefficients =
                machine.coefficients(bound.top).and_then(|top| Ok((top, machine.coefficients(bound.bottom)?)));
            machine.spend(4)?;
            match coefficients.and_then(|(top, bottom)| Range::solving(top, bottom, bound.relation)) {
                Ok(own) => range = range.and(&own),
                Err(Fault::Unresolved) if !is_first => {}
                Err(fault) => return Err(fault),
            }
            is_first = false;
            Ok(Flow::Continue)
        });
        self.visited = visited;
        swept?;
        if bound.is_soft {
            restrictions.soft.push(range)
        } else {
            restrictions.range = restrictions.range.and(&range)
        }
        Ok(())
    }
}
