//! Finds where a function of one rational changes sign, from a few of its values.

use crate::algebra::Rat;
use crate::search::solver::simplest_between;

type Point = (Rat, Rat);

/// A simple rational within one part in `parts` of the value.
pub fn near(value: &Rat, parts: i64) -> Rat {
    let play = value.abs() / Rat::from(parts);
    simplest_between(&(value - &play), &(value + &play))
}

pub struct Line<'a> {
    function: &'a mut dyn FnMut(&Rat) -> Option<Rat>,
    /// Whether only 0, 1, 2, … may be tried.
    whole: bool,
    seen: Vec<Point>,
}

impl<'a> Line<'a> {
    pub fn new(start: Point, whole: bool, function: &'a mut dyn FnMut(&Rat) -> Option<Rat>) -> Line<'a> {
        Line { function, whole, seen: vec![start] }
    }

    pub fn at(&mut self, point: &Rat) -> Option<Rat> {
        if let Some((_, value)) = self.seen.iter().find(|(other, _)| other == point) {
            return Some(value.clone());
        }
        if self.whole && (point.is_negative() || !point.is_integer()) {
            return None;
        }
        let value = (self.function)(point)?;
        self.seen.push((point.clone(), value.clone()));
        Some(value)
    }

    /// The first guess that is a root. Long fractions are slow to evaluate, so such a guess is tried only if
    /// `fit` gives it again from a simple point near it.
    fn first_root(&mut self, guesses: Vec<Rat>, fit: impl Fn(&Point) -> Vec<Rat>) -> Option<Rat> {
        guesses.into_iter().find(|guess| {
            let mut is_confirmed = || {
                let nearby = near(guess, 20);
                let is_new = self.seen.iter().take(3).all(|(point, _)| *point != nearby);
                nearby == *guess
                    || !is_new
                    || self.at(&nearby).is_some_and(|value| fit(&(nearby, value)).contains(guess))
            };
            (guess.bits() <= 10 || guess.bits() < 200 && is_confirmed())
                && self.at(guess).is_some_and(|value| value.is_zero())
        })
    }

    /// A root, or else a point with a positive value near a change of sign. It is exact for functions that
    /// are linear, quadratic or a quotient of two lines.
    pub fn boundary(&mut self) -> Option<Rat> {
        let (start, first) = self.seen[0].clone();
        if first.is_zero() {
            return Some(start);
        }
        let unit = if start.is_zero() || self.whole { Rat::ONE } else { start.clone() };
        self.at(&(&start + &unit));
        if let [a, b] = &self.seen.clone()[..] {
            let whole = self.whole;
            let fit =
                |other: &Point| Vec::from_iter(secant(a, other).map(|root| if whole { root.ceil() } else { root }));
            if let Some(root) = self.first_root(fit(b), fit) {
                return Some(root);
            }
        }
        for offset in [Rat::new(-1, 2), Rat::from(-1), Rat::from(2)] {
            if self.seen.len() < 3 {
                self.at(&(&start + &unit * offset));
            }
        }
        if self.seen.iter().all(|(_, value)| *value == first) {
            return None;
        }
        if let ([a, b, c, ..], false) = (&self.seen.clone()[..], self.whole) {
            let fit = |other: &Point| -> Vec<Rat> {
                quadratic_roots(a, b, other).into_iter().chain(reciprocal_root(a, b, other)).collect()
            };
            let mut guesses = fit(c);
            guesses.sort_by_key(|guess| (guess - &start).abs());
            if let Some(root) = self.first_root(guesses, fit) {
                return Some(root);
            }
        }
        self.expand(&start, &unit);
        self.bisect()
    }

    /// The two neighbours nearest the start between which the sign changes, the positive one first.
    fn bracket(&self) -> Option<(Point, Point)> {
        let mut points = self.seen.clone();
        points.sort();
        let changes = points.windows(2).filter(|pair| pair[0].1.is_negative() != pair[1].1.is_negative());
        let pair = changes.min_by_key(|pair| (&pair[0].0 + &pair[1].0 - &self.seen[0].0 * Rat::from(2)).abs())?;
        let at = usize::from(pair[0].1.is_negative());
        Some((pair[at].clone(), pair[1 - at].clone()))
    }

    /// Goes outward or toward zero, whichever brings the value nearer zero, while it does.
    fn expand(&mut self, start: &Rat, unit: &Rat) {
        let outward = self.at(&(start + unit)).is_some_and(|value| value.abs() <= self.seen[0].1.abs());
        let mut nearest = self.seen[0].1.abs();
        let doublings = if self.whole { [1, 2, 3, 4, 5, 6, 7, 8] } else { [2, 4, 8, 16, 32, 64, 128, 256] };
        for factor in doublings.map(|doublings| Rat::from(2).pow(doublings)) {
            let point = match outward {
                _ if self.bracket().is_some() => return,
                true => start + unit * factor,
                false if self.whole => (start / factor).floor(),
                false if start.is_zero() => -factor,
                false => start / factor,
            };
            match self.at(&point).map(|value| value.abs()) {
                Some(distance) if distance < nearest => nearest = distance,
                _ => return,
            }
        }
    }

    fn bisect(&mut self) -> Option<Rat> {
        for _ in 0..6 {
            let (good, bad) = self.bracket()?;
            let width = (&good.0 - &bad.0).abs();
            let settled = if self.whole { width.is_one() } else { &width * Rat::from(24) < good.0.abs() };
            if good.1.is_zero() || settled {
                break;
            }
            let (middle, play) = ((&good.0 + &bad.0) / Rat::from(2), width / Rat::from(5));
            let point =
                if self.whole { middle.floor() } else { simplest_between(&(&middle - &play), &(&middle + &play)) };
            if self.at(&point).is_none() {
                break;
            }
        }
        self.bracket().map(|(good, _)| good.0)
    }
}

fn secant(a: &Point, b: &Point) -> Option<Rat> {
    (a.1 != b.1).then(|| &a.0 - &a.1 * (&b.0 - &a.0) / (&b.1 - &a.1))
}

/// The roots of the parabola through three points; for an irrational one, a rational on each side.
fn quadratic_roots(a: &Point, b: &Point, c: &Point) -> Vec<Rat> {
    let slope = |from: &Point, to: &Point| (&to.1 - &from.1) / (&to.0 - &from.0);
    let bend = (slope(b, c) - slope(a, b)) / (&c.0 - &a.0);
    if bend.is_zero() {
        return secant(a, b).into_iter().collect();
    }
    let vertex = (&a.0 + &b.0 - slope(a, b) / &bend) / Rat::from(2);
    let square = (&a.0 - &vertex).pow(2) - &a.1 / bend;
    if let Some(offset) = square.sqrt() {
        return vec![&vertex + &offset, vertex - offset];
    }
    let Some(offset) = num_rational::BigRational::from_float(libm::sqrt(square.to_f64())).map(Rat::from) else {
        return Vec::new();
    };
    let roots = [&vertex + &offset, vertex - offset];
    roots.iter().flat_map(|root| [Rat::new(49, 50), Rat::new(51, 50)].map(|part| near(&(root * part), 60))).collect()
}

/// The root of the quotient of two lines that passes through three points.
fn reciprocal_root(a: &Point, b: &Point, c: &Point) -> Option<Rat> {
    // Such a map keeps cross-ratios, here those of (root, a, b, c) and (0, their values).
    let (top, bottom) = (&a.1 * (&b.1 - &c.1) * (&b.0 - &a.0), &c.1 * (&b.1 - &a.1) * (&b.0 - &c.0));
    (top != bottom).then(|| (&top * &c.0 - &bottom * &a.0) / (top - bottom))
}
