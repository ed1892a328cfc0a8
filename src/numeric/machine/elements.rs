//! The elements of sequences, by their rules.

use smallvec::SmallVec;

use super::range::Range;
use super::stride::LEAST_STEPS;
use super::track::Outer;
use super::{Machine, Value};
use crate::numeric::ball::{Ball, EPSILON, Fault, Outcome};
use crate::numeric::dense::{self, LEAST_ERROR, Vector};
use crate::numeric::genes::{mix, unit_of};
use crate::numeric::program::{Address, Matcher, Rule, Source, Unknown};
use crate::term::Sort;

/// Rules that nest deeper than this go round in a circle.
pub const MAX_DEPTH: usize = 48;
/// Worst-case bounds grow exponentially along a recurrence, though real errors seldom do. So an iterate is stored
/// with at most this many roundings of error, and a violation counts only if it survives shaking.
const ROUNDINGS: f64 = 64.0;
/// How many times its error an iterate is moved when it is shaken.
const SHAKE: f64 = 4096.0;

/// The error with which an iterate is stored, if its terms had this size.
pub fn stored_error(error: f64, size: f64) -> f64 {
    error.min(ROUNDINGS * EPSILON * size + LEAST_ERROR)
}

/// Which element: its indexes, padded with zeros, and its member.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Place {
    pub step: [i64; 3],
    pub member: i64,
}

impl Place {
    /// The row of a track, and the position in it.
    #[inline]
    fn split(self, depth: usize) -> (Outer, i64) {
        let ([first, second, third], member) = (self.step, self.member);
        match depth {
            0 => ([0; 3], member),
            1 => ([0, 0, member], first),
            2 => ([first, 0, member], second),
            _ => ([first, second, member], third),
        }
    }

    pub fn key(self) -> u64 {
        self.step.iter().fold(self.member as u64, |key, index| mix(key, *index as u64))
    }
}

/// What the rules that do not determine an element say of it.
#[derive(Default)]
pub struct Restrictions {
    pub range: Range,
    pub soft: SmallVec<Range, 1>,
    pub sets: SmallVec<usize, 1>,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn place(&mut self, address: &Address) -> Outcome<Place> {
        let mut place = Place::default();
        for (index, subscript) in place.step.iter_mut().zip(&address.indexes) {
            *index = self.subscript(*subscript)?;
        }
        if let Some(member) = address.member {
            place.member = self.subscript(member)?;
        }
        Ok(place)
    }

    #[inline]
    pub(super) fn addressed(&mut self, unknown: usize, address: &Address) -> Outcome<Value> {
        let place = self.place(address)?;
        self.element(unknown, place)
    }

    #[inline]
    pub fn element(&mut self, id: usize, place: Place) -> Outcome<Value> {
        let unknown = &self.program.unknowns[id];
        let frame = if unknown.is_random { self.owner(place.step, unknown.is_drawn) } else { 0 };
        let (outer, position) = place.split(unknown.depth);
        match self.frames[frame].tracks.get(id).and_then(|track| track.get(outer, position)) {
            Some(value) => Ok(value.clone()),
            None => self.missing(id, place, frame),
        }
    }

    fn missing(&mut self, id: usize, place: Place, frame: usize) -> Outcome<Value> {
        if self.depth >= MAX_DEPTH {
            return Err(Fault::Invalid);
        }
        if self.frames[frame].tracks.is_empty() {
            self.frames[frame].tracks.resize(self.program.unknowns.len(), Default::default());
        }
        self.depth += 1;
        let value = self.catch_up(id, place, frame).and_then(|()| self.by_rules(id, place));
        self.depth -= 1;
        // An assumption says that its terms are defined.
        let value = value.map_err(|fault| if fault == Fault::Undefined { Fault::Invalid } else { fault })?;
        let (outer, position) = place.split(self.program.unknowns[id].depth);
        self.furthest = std::array::from_fn(|at| self.furthest[at].max(place.step[at]));
        let capacity = (2048 / self.dimension).clamp(16, 256);
        self.frames[frame].tracks[id].put(outer, position, value.clone(), capacity);
        Ok(value)
    }

    /// Computes the elements before `place` in order, so that a recurrence never recurses far.
    #[inline]
    fn catch_up(&mut self, id: usize, place: Place, frame: usize) -> Outcome<()> {
        let Unknown { depth, is_recurrent, .. } = self.program.unknowns[id];
        if !is_recurrent {
            return Ok(());
        }
        let ((outer, position), from) = (place.split(depth), self.frames[frame].from);
        let mut start = self.frames[frame].tracks[id].frontier(outer, position);
        if start == 0 && depth > 1 {
            for epoch in self.frames[frame].tracks[id].epoch_before(outer).unwrap_or(0).max(from[0]) + 1..outer[0] {
                self.element(id, Place { step: [epoch, 0, 0], ..place })?;
            }
        }
        if start < position && from[..depth - 1] == place.step[..depth - 1] {
            start = start.max(from[depth - 1]);
        }
        if (position - start).max(0) as u64 > self.limit.saturating_sub(self.work) {
            return Err(Fault::Exhausted);
        }
        let at = |index: i64| {
            let mut earlier = place;
            earlier.step[depth - 1] = index;
            earlier
        };
        // The last few elements go the usual way, so that they are all at hand.
        let landing = position - 2;
        if landing - start >= LEAST_STEPS
            && let Some(value) = self.stride(id, at(start), landing - start)?
        {
            self.frames[frame].tracks[id].forget(outer);
            self.frames[frame].tracks[id].put(outer, landing, value, 1);
            start = landing;
        }
        (start..position).try_for_each(|index| self.element(id, at(index)).map(drop))
    }

    fn by_rules(&mut self, id: usize, place: Place) -> Outcome<Value> {
        self.spend(2)?;
        let unknown = &self.program.unknowns[id];
        if let Some((_, value)) = self.recipe.pinned.filter(|(symbol, _)| *symbol == unknown.symbol) {
            return Ok(Value::Number(Ball::exact(value as f64)));
        }
        let mut restrictions = None;
        for rule in &unknown.rules {
            if let Some(value) = self.matching(rule, 0, id, place, &mut restrictions)? {
                return self.settle(unknown, place, value);
            }
        }
        let value = self.free(unknown, place, restrictions.map(|boxed| *boxed).unwrap_or_default())?;
        self.settle(unknown, place, value)
    }

    /// Binds the rule's variables from subscript `at` on, and applies it if they match.
    fn matching(
        &mut self,
        rule: &Rule,
        at: usize,
        id: usize,
        place: Place,
        found: &mut Option<Box<Restrictions>>,
    ) -> Outcome<Option<Value>> {
        let (slot, value) = match rule.indexes.get(at) {
            Some(&Matcher::Bind { slot, stride, offset }) => match place.step[at] - offset {
                rest if rest >= 0 && stride == 1 => (slot, rest),
                rest if rest >= 0 && rest % stride == 0 => (slot, rest / stride),
                _ => return Ok(None),
            },
            Some(&Matcher::Equal(subscript)) => {
                let is_equal = self.subscript(subscript)? == place.step[at];
                return if is_equal { self.matching(rule, at + 1, id, place, found) } else { Ok(None) };
            }
            None => match rule.member.filter(|_| at == rule.indexes.len()) {
                Some(slot) => (slot, place.member),
                None => return self.apply(rule, id, place, found),
            },
        };
        let saved = self.keys[slot];
        self.set_whole(slot, value);
        let result = self.matching(rule, at + 1, id, place, found);
        self.set_whole(slot, saved);
        result
    }

    fn apply(
        &mut self,
        rule: &Rule,
        id: usize,
        place: Place,
        found: &mut Option<Box<Restrictions>>,
    ) -> Outcome<Option<Value>> {
        if !rule.guards.is_empty() && self.conditions(&rule.guards)? == Some(false) {
            return Ok(None);
        }
        let vector = match &rule.source {
            // An iterate is stored anyway, so the cache of recent values need not hold it.
            Source::Value(node) if self.program.nodes[*node].is_vector => self.compute_vector(*node)?,
            Source::Value(node) => return Ok(Some(Value::Number(self.number(*node)?))),
            Source::Given(value) => {
                let is_short = value.to_bits().trailing_zeros() >= 20;
                return Ok(Some(Value::Number(Ball::new(*value, if is_short { 0.0 } else { EPSILON * value.abs() }))));
            }
            Source::Center(center) => self.point(&self.center(*center), 0.0)?,
            Source::Argmin(parts, set) => {
                let (objective, landscape) = (self.objective(parts, Ball::ONE)?, self.landscape()?.clone());
                let (least, error) =
                    objective.minimize(set.map(|set| &landscape.sets[set].0), &mut |work| self.spend(work))?;
                let least = self.point(&least, error)?;
                Vector { size: least.norm.max(error / (16.0 * EPSILON)), ..least }
            }
            Source::Root(slot, residual) => self.root(*slot, *residual)?,
            Source::Direction => self.direction(&self.program.unknowns[id], place)?,
            Source::Noise(population) => self.noise(id, *population, place)?,
            Source::Within(set) => {
                found.get_or_insert_default().sets.push(*set);
                return Ok(None);
            }
            Source::Bound(bound) => return self.restrict(bound, found.get_or_insert_default()).map(|()| None),
        };
        Ok(Some(Value::Vector(vector)))
    }

    /// Makes a computed value fit to be stored.
    #[inline]
    fn settle(&mut self, unknown: &Unknown, place: Place, value: Value) -> Outcome<Value> {
        let shake = if unknown.is_recurrent { self.recipe.shake } else { 0 };
        let jolt = |coordinate: usize| SHAKE * (unit_of(mix(mix(shake, place.key()), coordinate as u64)) - 0.5);
        match value {
            Value::Number(number) if number.is_sampled() => Err(Fault::Unresolved),
            Value::Number(number) if unknown.symbol.sort() == Sort::Natural => {
                let whole = Ball::exact(number.whole()? as f64);
                let is_natural = whole.value >= 0.0 && (whole.value - number.value).abs() <= 2.0 * number.error;
                if is_natural { Ok(Value::Number(whole)) } else { Err(Fault::Invalid) }
            }
            Value::Number(Ball { value, error, .. }) if unknown.is_recurrent && error < 1e-6 * value.abs() => {
                let moved = if shake == 0 { value } else { value + jolt(0) * error };
                Ok(Value::Number(Ball::new(moved, error.min(ROUNDINGS * EPSILON * value.abs()))))
            }
            Value::Vector(mut vector) if unknown.is_recurrent && vector.error > 0.0 => {
                let error = stored_error(vector.error, vector.size);
                if shake != 0 {
                    let jolts: dense::Coordinates = (0..self.dimension).map(jolt).collect();
                    vector = self.point(&dense::moved(&vector.coordinates, vector.error, &jolts), error)?;
                }
                Ok(Value::Vector(Vector { error, size: vector.norm, ..vector }))
            }
            value => Ok(value),
        }
    }
}
