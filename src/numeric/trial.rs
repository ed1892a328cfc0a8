//! Steps on one instance.

use super::admission::{Standing, continuous_slots};
use super::ball::{Fault, Outcome};
use super::machine::{Flow, Gap, Indexes, Machine, Place, Recipe, Value};
use super::program::{Check, Slot};
use super::{InstanceId, Setting, Violation};
use crate::term::Sort;

/// The least relative failure that counts where an assumption could only be sampled, and so may be slightly off.
const SAMPLED_MARGIN: f64 = 1e-3;

/// How far one step is followed on one instance.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub indexes: Indexes,
    /// Samples of the vector variables at each index.
    pub probes: u64,
    /// No further index is begun after this much work.
    pub soft: u64,
    /// Evaluation is abandoned after this much.
    pub hard: u64,
    /// The work allowed for checking the assumptions.
    pub admission: u64,
}

/// What one instance showed about one step.
#[derive(Clone, Debug)]
pub struct Finding {
    /// How near the step came to failing; see [`Gap::tightness`].
    pub tightness: f64,
    pub ratio: Option<f64>,
    pub violation: Option<Violation>,
}

/// Values of the variables at which a step seems to fail.
struct Suspect<'a> {
    check: &'a Check,
    wholes: Vec<(Slot, i64)>,
    others: Vec<(Slot, Value)>,
    /// `None` if the step is undefined there.
    gap: Option<Gap>,
}

pub struct Trial<'a> {
    pub machine: Machine<'a>,
    id: &'a InstanceId,
    budget: Budget,
    standing: Standing,
    /// Up to which index the assumptions on sequences have been confirmed.
    confirmed: Option<i64>,
}

impl<'a> Trial<'a> {
    /// Fails, with the work that was spent, if the instance does not meet the assumptions.
    pub fn begin(recipe: Recipe<'a>, id: &'a InstanceId, budget: Budget) -> Result<Trial<'a>, u64> {
        let mut machine = Machine::new(recipe);
        machine.allow(budget.admission);
        let standing = machine.admit().map_err(|_| machine.work)?;
        Ok(Trial { machine, id, budget, standing, confirmed: None })
    }

    /// `None` if the instance did not exercise the step.
    pub fn exercise(&mut self, checks: &'a [Check]) -> Option<Finding> {
        let mut finding = Finding { tightness: -1.0, ratio: None, violation: None };
        let mut exercised = 0;
        for check in checks {
            let (is_exercised, suspect) = self.follow(check, &mut finding).ok()?;
            exercised += usize::from(is_exercised);
            let Some(suspect) = suspect else { continue };
            match self.confirm(&suspect) {
                Ok(violation) => {
                    suspect.gap.iter().for_each(|gap| finding.note(gap, true));
                    return Some(Finding { violation: Some(violation), ..finding });
                }
                // It held for as long as floats could follow it.
                Err(Fault::Unresolved) => {}
                _ => return None,
            }
        }
        (exercised == checks.len()).then_some(finding)
    }

    /// Whether the check was evaluated at all, and where it first seems to fail.
    fn follow(&mut self, check: &'a Check, finding: &mut Finding) -> Outcome<(bool, Option<Suspect<'a>>)> {
        let (budget, start) = (self.budget, self.machine.work);
        let (mut is_exercised, mut suspect, mut misses) = (false, None, 0);
        self.machine.allow(budget.hard);
        let least = if self.machine.program.sampled_assumptions().next().is_some() { SAMPLED_MARGIN } else { 0.0 };
        let swept = self.machine.sweep(&check.over, budget.indexes, budget.probes, &mut |machine| {
            let (is_certain, gap) = match machine.conditions(&check.over.conditions) {
                Ok(Some(false)) => return Ok(Flow::Continue),
                Ok(holds) => (holds.is_some(), machine.gap(&check.comparison)),
                Err(fault) => (false, Err(fault)),
            };
            match gap {
                Ok(gap) if !gap.clearly_fails() || (gap.slack.value < 0.0 && gap.tightness() < least) => {
                    is_exercised = true;
                    finding.note(&gap, false);
                }
                Ok(_) | Err(Fault::Undefined) if is_certain => {
                    suspect = Some(Suspect::here(machine, check, gap.ok()));
                    return Ok(Flow::Stop);
                }
                Ok(_) | Err(Fault::Undefined | Fault::Unresolved) => misses += 1,
                Err(fault) => return Err(fault),
            }
            Ok(if machine.work - start > budget.soft || misses > 40 { Flow::Stop } else { Flow::Continue })
        });
        match swept {
            Err(Fault::Invalid) => Err(Fault::Invalid),
            _ => Ok((is_exercised, suspect)),
        }
    }

    /// A suspect becomes a violation if it survives shaking, and the instance a harder check of its assumptions.
    fn confirm(&mut self, suspect: &Suspect) -> Outcome<Violation> {
        let require = |holds: bool| if holds { Ok(()) } else { Err(Fault::Unresolved) };
        if self.standing == Standing::InDoubt {
            return Err(Fault::Invalid);
        }
        let is_sampled = suspect.gap.is_some_and(|gap| gap.slack.is_sampled());
        let allowance = 8 * self.budget.hard + 3 * self.budget.admission;
        let (mut furthest, mut visited) = (0, Vec::new());
        for shake in 1..=if is_sampled { 1 } else { 3 } {
            let mut shaken = Machine::new(Recipe { shake, ..self.machine.recipe });
            shaken.allow(allowance);
            shaken.visited = Some(Vec::new());
            let again = suspect.evaluate(&mut shaken);
            self.machine.work += shaken.work;
            require(match (suspect.gap, again) {
                (None, again) => matches!(again, Err(Fault::Undefined)),
                (Some(gap), Ok(again)) => {
                    let drift = (again.slack.value - gap.slack.value).abs();
                    again.clearly_fails() && (is_sampled || drift <= 0.1 * gap.slack.value.abs())
                }
                _ => false,
            })?;
            (furthest, visited) = (shaken.furthest.into_iter().max().unwrap_or(0), shaken.visited.unwrap_or_default());
        }
        if self.confirmed.is_none_or(|confirmed| confirmed < furthest) {
            self.standing = Standing::InDoubt;
            let confirmed = self.machine.confirm_sequences(furthest, allowance);
            self.machine.follow_path(0);
            confirmed?;
            (self.standing, self.confirmed) = (Standing::Sound, Some(furthest.max(16)));
        }
        let landmarks = visited.iter().map(|point| self.machine.point(&point.coordinates, 0.0)).collect::<Outcome<_>>();
        self.machine.landmarks = landmarks?;
        self.machine.allow(allowance);
        let confirmed = self.machine.confirm_points(furthest);
        self.machine.landmarks.clear();
        confirmed?;
        let mut setting = self.machine.setting()?;
        setting.values.extend(suspect.variables());
        let sides = suspect.gap.map(|gap| (gap.left.value, gap.right.value));
        Ok(Violation { instance: self.id.clone(), sides, sampled: is_sampled, setting })
    }
}

impl Finding {
    fn note(&mut self, gap: &Gap, fails: bool) {
        // A tie, such as both sides being the start, says nothing about how near the step is to failing.
        if gap.slack.value.abs() > 8.0 * gap.slack.error || gap.slack.is_sampled() {
            self.tightness = self.tightness.max(gap.tightness());
        }
        let Some((small, large)) = gap.ordered() else { return };
        let precision = if gap.slack.is_sampled() { 0.3 } else { 1e-6 };
        if small.value > 0.0 && gap.slack.error < precision * large.value {
            // What passes 1 by rounding or noise alone is 1.
            let ratio = (small.value / large.value).min(if fails { f64::MAX } else { 1.0 });
            self.ratio = Some(self.ratio.map_or(ratio, |worst| worst.max(ratio)));
        }
    }
}

impl<'a> Suspect<'a> {
    fn here(machine: &Machine, check: &'a Check, gap: Option<Gap>) -> Suspect<'a> {
        let wholes =
            check.over.indexes.iter().map(|(_, slot)| *slot).chain(check.over.draws.iter().map(|(slot, _)| *slot));
        let others = continuous_slots(&check.over).map(|slot| (slot, machine.get(slot).clone())).collect();
        Suspect { check, wholes: wholes.map(|slot| (slot, machine.whole(slot))).collect(), others, gap }
    }

    fn evaluate(&self, machine: &mut Machine) -> Outcome<Gap> {
        self.wholes.iter().for_each(|(slot, value)| machine.set_whole(*slot, *value));
        for (slot, value) in &self.others {
            let value = match value {
                Value::Vector(point) => Value::Vector(machine.point(&point.coordinates, point.error)?),
                number => number.clone(),
            };
            machine.set(*slot, value);
        }
        match machine.conditions(&self.check.over.conditions)? {
            Some(true) => machine.gap(&self.check.comparison),
            _ => Err(Fault::Unresolved),
        }
    }

    fn variables(&self) -> impl Iterator<Item = (String, f64)> {
        let over = &self.check.over;
        let reals = over
            .reals
            .iter()
            .zip(&self.others)
            .filter_map(|((name, _), (_, value))| Some((name, value.clone().number().ok()?.value)));
        let indexes = over.indexes.iter().zip(&self.wholes).map(|((name, _), (_, value))| (name, *value as f64));
        reals.chain(indexes).map(|(name, value)| (name.name().to_owned(), value))
    }
}

impl Machine<'_> {
    pub fn setting(&mut self) -> Outcome<Setting> {
        let (program, families) = (self.program, self.landscape()?.families.clone());
        let functions = program.functions.iter().map(|model| model.symbol.name().to_owned()).zip(families).collect();
        let mut parameters: Vec<_> =
            program.unknowns.iter().enumerate().map(|(id, unknown)| (unknown.symbol, id)).collect();
        parameters.retain(|(symbol, id)| {
            symbol.sort() != Sort::Vector && symbol.subscripts().is_empty() && !program.unknowns[*id].is_helper
        });
        parameters.sort_by_key(|(symbol, _)| symbol.serial());
        let value = |(symbol, id): (crate::term::Symbol, usize)| {
            Ok((symbol.name().to_owned(), self.element(id, Place::default())?.number()?.value))
        };
        let values = parameters.into_iter().map(value).collect::<Outcome<_>>()?;
        Ok(Setting {
            dimension: self.dimension,
            components: self.weights.first().map(|weights| weights.count),
            functions,
            values,
        })
    }
}
