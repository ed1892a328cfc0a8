//! Whether an instance meets its assumptions: a check before it is run, and a harder one before it accuses a step.

use super::ball::{Ball, Fault, Outcome};
use super::dense;
use super::machine::{DENSE_TUPLES, Flow, Gap, Indexes, Machine, Place, Value};
use super::plan::Trust;
use super::program::{Check, Matcher, Quantifier, Rule};

/// From this index on, iterates may have converged or overflowed, so a tie or an overflow does not reject.
const LATE: i64 = 12;
/// The least horizon to which assumptions are confirmed.
const FAR: i64 = 256;
/// How many outcomes of the draws a pathwise assumption is confirmed on.
const PATHS: u64 = 12;

/// The work spent on confirming what holds by construction.
const SPOT_CHECK: u64 = 1500;

#[derive(Clone, Copy)]
struct Effort {
    indexes: Indexes,
    probes: u64,
    /// How many moves a local search for a failing point makes.
    moves: u64,
}

/// Whether the instance can show a violation. One that is in doubt can still show that a step holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Sound,
    InDoubt,
}

impl Machine<'_> {
    pub fn admit(&mut self) -> Outcome<Standing> {
        for (id, unknown) in self.program.unknowns.iter().enumerate() {
            let is_single = |rule: &Rule| rule.indexes.iter().all(|index| matches!(index, Matcher::Equal(_)));
            if unknown.rules.iter().any(is_single) {
                self.element(id, Place::default())?;
            }
        }
        self.certify()?;
        let mut standing = Standing::Sound;
        for (check, trust) in &self.program.assumptions {
            let indexes = match trust {
                Trust::Guaranteed => continue,
                Trust::Rule => Indexes::sparse(1),
                _ if check.over.is_continuous() || check.over.indexes.len() > 1 => Indexes::sparse(2),
                _ => Indexes::sparse(16),
            };
            if self.verify(check, Effort { indexes, probes: 24, moves: 12 })? == Standing::InDoubt {
                standing = Standing::InDoubt;
            }
        }
        Ok(standing)
    }

    /// Confirms the assumptions about indexes far beyond `furthest`, and samples those that the models guarantee.
    pub fn confirm_sequences(&mut self, furthest: i64, allowance: u64) -> Outcome<()> {
        let far = FAR.max(2 * furthest);
        for (check, trust) in &self.program.assumptions {
            let nodes = [check.comparison.left, check.comparison.right].map(|node| &self.program.nodes[node]);
            let (is_random, is_single) = (nodes.iter().any(|node| node.is_random), check.over.indexes.len() == 1);
            let indexes = match trust {
                Trust::Guaranteed if check.over.is_continuous() => Indexes::sparse(3),
                _ if check.over.is_continuous() => continue,
                Trust::Guaranteed | Trust::Rule if !is_single => Indexes::sparse(3),
                Trust::Guaranteed | Trust::Rule => Indexes { dense: 16, last: 16.max(furthest) },
                _ if is_single => Indexes { dense: 32.max(furthest), last: far },
                _ => Indexes::sparse(16),
            };
            let is_open = matches!(trust, Trust::None | Trust::Solved);
            self.allow(if is_open { allowance } else { SPOT_CHECK });
            match self.insist(check, Effort { indexes, probes: 8, moves: 0 }) {
                Err(Fault::Exhausted) if !is_open => {}
                other => other?,
            }
            if is_open && is_random {
                for path in (0..PATHS).rev() {
                    self.follow_path(path);
                    self.insist(
                        check,
                        Effort { indexes: Indexes { dense: 16, last: indexes.last.min(32) }, probes: 8, moves: 0 },
                    )?;
                }
            } else if is_open && is_single && check.over.draws.is_empty() && self.is_running_out(check, far) {
                return Err(Fault::Invalid);
            }
        }
        Ok(())
    }

    /// Searches for a point at which an assumption about all points fails, starting from the landmarks too.
    /// One with indexes is searched at each of them up to `furthest`, since a violation may rest on any.
    pub fn confirm_points(&mut self, furthest: i64) -> Outcome<()> {
        let probes = 48 + 2 * self.landmarks.len() as u64;
        let indexes = Indexes { dense: furthest.max(4), last: furthest.max(8) };
        let effort = Effort { indexes, probes, moves: 100 * self.dimension.min(10) as u64 };
        self.program.sampled_assumptions().try_for_each(|check| match check.over.indexes.len() {
            2.. if furthest > DENSE_TUPLES => Err(Fault::Invalid),
            _ => self.insist(check, effort),
        })
    }

    fn insist(&mut self, check: &Check, effort: Effort) -> Outcome<()> {
        if self.verify(check, effort)? == Standing::Sound { Ok(()) } else { Err(Fault::Invalid) }
    }

    /// Whether an inequality may fail beyond the horizon: its room shrinks so steadily that it would be used up,
    /// or its smaller side falls at a pace that a positive number cannot keep up, and so may turn.
    fn is_running_out(&mut self, check: &Check, far: i64) -> bool {
        let gaps = [far / 4, far / 2, far - 2, far - 1, far].map(|index| {
            self.set_whole(check.over.indexes[0].1, index);
            self.gap(&check.comparison)
        });
        let [Ok(a), Ok(b), Ok(c), Ok(d), Ok(e)] = gaps else { return false };
        let smaller =
            |gap: Gap| gap.ordered().map(|(small, _)| small).filter(|small| small.value > 0.0).unwrap_or(Ball::ZERO);
        let gaps = [a, b, c, d, e];
        heads_below_zero(gaps.map(|gap| gap.slack)) || heads_below_zero(gaps.map(smaller))
    }

    fn verify(&mut self, check: &Check, effort: Effort) -> Outcome<Standing> {
        let (mut standing, mut record) = (Standing::Sound, f64::NEG_INFINITY);
        self.sweep(&check.over, effort.indexes, effort.probes, &mut |machine| {
            let Some(gap) = machine.assumed(check)? else { return Ok(Flow::Continue) };
            if gap.holds().is_none() && (check.distrusts_ties || gap.slack.is_sampled()) {
                standing = Standing::InDoubt;
            }
            if check.over.is_continuous() && gap.slack.value > 8.0 * gap.slack.error {
                // The most promising points get the longest searches.
                let moves = if gap.tightness() > record { effort.moves } else { effort.moves / 16 };
                record = record.max(gap.tightness());
                machine.climb(check, gap, moves)?;
            }
            Ok(Flow::Continue)
        })?;
        Ok(standing)
    }

    /// Fails if the assumption does at the current values of its variables. `None` if it says nothing there.
    fn assumed(&mut self, check: &Check) -> Outcome<Option<Gap>> {
        let is_late = check.over.indexes.iter().any(|(_, slot)| self.whole(*slot) >= LATE);
        let gap = match self.conditions(&check.over.conditions) {
            Ok(Some(false)) => return Ok(None),
            other => other.and_then(|_| self.gap(&check.comparison)),
        };
        match gap {
            Ok(gap) if gap.holds().unwrap_or(is_late || !gap.is_strict()) => Ok(Some(gap)),
            Err(Fault::Unresolved) if is_late => Ok(None),
            Err(Fault::Exhausted) => Err(Fault::Exhausted),
            _ => Err(Fault::Invalid),
        }
    }

    /// Moves the continuous variables toward less room, with strides that grow while that works.
    fn climb(&mut self, check: &Check, mut best: Gap, moves: u64) -> Outcome<()> {
        let slots: Vec<_> = continuous_slots(&check.over).collect();
        let mut stride = 0.5;
        for attempt in 0..moves {
            let (slot, genes) = (slots[attempt as usize % slots.len()], self.recipe.genes.of("climb").at(attempt));
            let before = self.get(slot).clone();
            let moved = match &before {
                Value::Number(number) => {
                    Value::Number(Ball::exact(number.value + stride * genes.sign() * (1.0 + number.value.abs())))
                }
                Value::Vector(point) if point.norm > 1e9 => return Ok(()),
                Value::Vector(point) => {
                    let direction = genes.direction(self.dimension);
                    Value::Vector(
                        self.point(&dense::moved(&point.coordinates, stride * (0.01 + point.norm), &direction), 0.0)?,
                    )
                }
            };
            self.set(slot, moved);
            let is_tighter = |gap: &Gap| match gap.tightness() - best.tightness() {
                change if change.abs() < 1e-9 => gap.slack.value < best.slack.value,
                change => change > 0.0,
            };
            match self.assumed(check)?.filter(is_tighter) {
                Some(gap) => (best, stride) = (gap, (2.5 * stride).min(30.0)),
                None => {
                    self.set(slot, before);
                    stride *= 0.75;
                }
            }
        }
        Ok(())
    }
}

/// Extrapolates from a quarter and half of the horizon and its last three indexes, as if the fall from each index
/// to its double were the same share of the one before.
fn heads_below_zero([quarter, half, third_last, second_last, last]: [Ball; 5]) -> bool {
    let (earlier, later) = (quarter - half, half - last);
    let (fall, fall_before) = (second_last - last, third_last - second_last);
    let is_steady = fall.value > 16.0 * fall.error && (fall.value - fall_before.value).abs() < 0.1 * fall.value;
    let still_to_lose = later.value * later.value / (earlier.value - later.value);
    let levels_off = later.value > 0.0 && (0.0..=1.5 * last.value.max(0.0) + last.error).contains(&still_to_lose);
    (is_steady || (later.value > 16.0 * later.error && earlier.value > 0.0)) && !levels_off
}

pub fn continuous_slots(over: &Quantifier) -> impl Iterator<Item = usize> {
    over.reals.iter().map(|(_, slot)| *slot).chain(over.vectors.iter().copied())
}
