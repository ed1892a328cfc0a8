//! Functions and operators on the line that take given values.

use crate::algebra::Rat;
use crate::kernel::witness::{Curve, Object};
use crate::search::solver::simplest_rational;
use crate::term::{Op, Sort, Symbol, Term};

/// A point, the derivative or the operator's value there, and roughly the function's value.
pub type Node = (Rat, Rat, f64);

/// A function with curvature between `least` and `most` through the nodes, as far as they allow one.
///
/// Between two nodes the curvature is the least but for one stretch of the most, or one kink if there is no most.
/// The derivatives decide how long that stretch is, and the values where it lies. Beyond the nodes the curvature is the
/// most if the function is to be `steep` there.
pub fn function(mut nodes: Vec<Node>, least: &Rat, most: Option<&Rat>, steep: bool) -> Object {
    nodes.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));
    let through = |curvature: &Rat, point: &Rat, slope: &Rat| [curvature.clone(), slope - curvature * point];
    let outer = most.filter(|_| steep).unwrap_or(least).clone().max(Rat::ZERO);
    let mut slope = nodes[0].1.clone();
    let mut curve = Curve { knots: Vec::new(), lines: vec![through(&outer, &nodes[0].0, &slope)] };
    for pair in nodes.windows(2) {
        let (start, width) = (&pair[0].0, &pair[1].0 - &pair[0].0);
        let mut excess = (&pair[1].1 - &slope - least * &width).max(Rat::ZERO);
        let range = most.map(|most| most - least);
        excess = range.iter().map(|range| range * &width).fold(excess, Rat::min);
        let length = range.filter(Rat::is_positive).map_or(Rat::ZERO, |range| &excess / range);
        let highest = (&slope + least * &width / Rat::from(2)) * &width + &excess * (&width - &length / Rat::from(2));
        let share = (highest.to_f64() - (pair[1].2 - pair[0].2)) / (&excess * (&width - &length)).to_f64();
        let share =
            if share > 1e-3 { simplest_rational(share.min(1.0) - 1e-4, share.min(1.0) + 1e-4) } else { Rat::ZERO };
        let ramp = start + share * (&width - &length);
        extend(&mut curve, start, through(least, start, &slope));
        if let Some(most) = most {
            extend(&mut curve, &ramp, through(most, &ramp, &(&slope + least * (&ramp - start))));
        }
        slope = slope + least * &width + excess;
        extend(&mut curve, &(ramp + length), through(least, &pair[1].0, &slope));
    }
    let end = &nodes[nodes.len() - 1].0;
    extend(&mut curve, end, through(&outer, end, &slope));
    Object::Function(Rat::ZERO, vec![curve])
}

/// Goes on along another line from `knot`.
fn extend(curve: &mut Curve, knot: &Rat, line: [Rat; 2]) {
    if curve.knots.last() == Some(knot) {
        curve.knots.pop();
        curve.lines.pop();
    }
    if curve.lines.last() != Some(&line) {
        curve.knots.push(knot.clone());
        curve.lines.push(line);
    }
}

/// The operator that joins the nodes by straight lines.
pub fn operator(mut nodes: Vec<Node>) -> Object {
    nodes.sort_by(|a, b| a.0.cmp(&b.0));
    nodes.dedup_by(|a, b| a.0 == b.0);
    let slopes: Vec<Rat> = nodes.windows(2).map(|pair| (&pair[1].1 - &pair[0].1) / (&pair[1].0 - &pair[0].0)).collect();
    let first = slopes.first().cloned().unwrap_or(Rat::ZERO);
    let height = &nodes[0].1 - &first * &nodes[0].0;
    let (point, unit) = (Symbol::local(Sort::Vector, 0), Term::new(Op::UnitVector, &[]));
    let along = unit.dot(point.into());
    let bend = |(pair, node): (&[Rat], &Node)| {
        (pair[0] != pair[1])
            .then(|| Term::from(&pair[1] - &pair[0]) * Term::new(Op::Max, &[along - node.0.clone(), 0.into()]))
    };
    let bends: Vec<Term> = slopes.windows(2).zip(&nodes[1..]).filter_map(bend).collect();
    if bends.is_empty() {
        return Object::Affine(vec![vec![first, height]]);
    }
    let straight = [(!first.is_zero()).then(|| Term::from(first) * along), (!height.is_zero()).then(|| height.into())];
    let parts: Vec<Term> = straight.into_iter().flatten().chain(bends).collect();
    Object::Term(Term::lambda(point, Term::total(Sort::Real, &parts) * unit))
}
