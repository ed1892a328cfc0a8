//! Many instances of one scope: drawn at random, then mutated toward the worst case of each step.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::genes::Genome;
use super::machine::Indexes;
use super::scope::{Context, Scope};
use super::trial::{Budget, Finding, Trial};
use super::{Family, InstanceId, StepRuns, Violation, rate};

const BRIEF_INSTANCES: usize = 8;
const THOROUGH_INSTANCES: usize = 240;
/// The horizon of long instances, unless the options set one.
pub const LONG_HORIZON: u64 = 1000;
/// How many instances run between two looks at the tallies. It is fixed, so that threads do not matter.
const BATCH: usize = 48;
/// From how many instances the search for a step's worst case starts.
const LEADERS: usize = 5;

/// What all instances so far showed about one step.
#[derive(Default)]
struct Tally {
    runs: StepRuns,
    /// For each choice of families, the instance that came nearest to failing; the nearest first.
    leaders: Vec<(f64, InstanceId, Vec<Family>)>,
    /// The first instances that exercised it.
    first: Vec<InstanceId>,
}

/// What one instance showed: a finding or none for each step that was asked about.
#[derive(Default)]
struct Outcome {
    findings: Option<Vec<Option<Finding>>>,
    families: Vec<Family>,
    work: u64,
}

pub struct Campaign<'a> {
    context: &'a Context<'a>,
    scope: &'a Scope,
    /// Told of each share of the campaign that is done.
    advance: &'a (dyn Fn(f64) + Sync),
}

pub struct Summary {
    pub steps: Vec<StepRuns>,
    pub instances: usize,
    pub families: BTreeSet<Family>,
}

impl Tally {
    fn add(&mut self, id: &InstanceId, families: &[Family], finding: Finding) {
        let runs = &mut self.runs;
        runs.instances += 1;
        runs.worst_ratio = runs.worst_ratio.into_iter().chain(finding.ratio).reduce(f64::max);
        if let Some(violation) = finding.violation {
            runs.violations += 1;
            runs.violation = runs.violation.take().into_iter().chain([violation]).min_by_key(complexity);
        }
        let rank = self.leaders.partition_point(|leader| leader.0 >= finding.tightness);
        if self.leaders[..rank].iter().all(|leader| leader.2 != families || families.is_empty()) {
            self.leaders.retain(|leader| leader.2 != families || families.is_empty());
            self.leaders.insert(rank, (finding.tightness, id.clone(), families.to_vec()));
        }
        self.leaders.truncate(LEADERS);
        if self.first.len() < rate::CANDIDATES {
            self.first.push(id.clone());
        }
    }
}

fn complexity(violation: &Violation) -> impl Ord + use<> {
    let setting = &violation.setting;
    let digits = setting.values.iter().map(|(_, value)| super::rounded(*value).len()).sum::<usize>();
    (violation.sampled, setting.dimension, setting.components, digits)
}

impl Context<'_> {
    fn instances(&self) -> usize {
        let (dimension, components) = self.size();
        let usual = if self.options.thorough { THOROUGH_INSTANCES } else { BRIEF_INSTANCES };
        self.options.instances.unwrap_or((usual * 16 / (dimension * components).max(16)).max(2))
    }

    pub fn budget(&self, id: &InstanceId) -> Budget {
        let (options, scale) = (self.options, self.size().1.div_ceil(3) as u64);
        let horizon = options.iterations.unwrap_or(LONG_HORIZON);
        // With few instances, each must go the whole way.
        let is_long = id.is_long() || options.replay.is_some() || self.instances() < 8;
        let (dense, last, probes, soft, hard) = match (options.thorough, is_long) {
            (false, _) => (3, 12, 3, 400, 5_000),
            (true, false) => (12, 64, 6, 3_000, 25_000),
            (true, true) => (12, horizon, 6, 40 * horizon.max(LONG_HORIZON), 700 * horizon.max(LONG_HORIZON)),
        };
        let indexes = Indexes { dense, last: last.min(horizon) as i64 };
        let solving = if self.samples.is_some() { 200_000 * scale } else { 0 };
        Budget { indexes, probes, soft: soft * scale.isqrt(), hard: hard * scale, admission: 100_000 * scale + solving }
    }
}

impl<'a> Campaign<'a> {
    pub fn new(context: &'a Context, scope: &'a Scope, advance: &'a (dyn Fn(f64) + Sync)) -> Campaign<'a> {
        Campaign { context, scope, advance }
    }

    fn attempt(&self, id: &InstanceId, steps: &[usize]) -> Outcome {
        let genome = Genome::new(self.context.options.seed, id);
        let Some(recipe) = self.scope.recipe(self.context, id, &genome) else { return Outcome::default() };
        let mut trial = match Trial::begin(recipe, id, self.context.budget(id)) {
            Ok(trial) => trial,
            Err(work) => return Outcome { work, ..Outcome::default() },
        };
        let exercise = |step: &usize| trial.exercise(recipe.program.steps[*step].as_ref()?);
        let findings = Some(steps.iter().map(exercise).collect());
        let families = trial.machine.landscape().map(|landscape| landscape.families.clone()).unwrap_or_default();
        Outcome { findings, families, work: trial.machine.work }
    }

    pub fn run(&self) -> Summary {
        let options = self.context.options;
        let mut summary = Summary { steps: Vec::new(), instances: 0, families: BTreeSet::new() };
        let mut tallies: Vec<Tally> = self.scope.steps.iter().map(|_| Tally::default()).collect();
        let program = self.scope.program(self.context, &InstanceId { number: 0, mutations: Vec::new() });
        let runnable: Vec<_> =
            (0..tallies.len()).filter(|step| program.is_some_and(|program| program.steps[*step].is_some())).collect();
        self.draw(&runnable, &mut tallies, &mut summary);
        let share = 0.5 / tallies.len() as f64;
        tallies.par_iter_mut().enumerate().for_each(|(step, tally)| {
            if options.thorough && options.replay.is_none() && tally.runs.violations == 0 {
                self.search(step, tally);
            }
            if options.thorough {
                let candidates = tally.first.iter().chain(tally.leaders.iter().map(|leader| &leader.1));
                tally.runs.rate = rate::fit(self.context, self.scope, step, candidates);
            }
            (self.advance)(share);
        });
        for (step, Tally { mut runs, .. }) in tallies.into_iter().enumerate() {
            let reason = match program {
                None => "an assumption in scope has a form that cannot be run",
                _ if !runnable.contains(&step) => "it has a hole, or another term that cannot be run",
                _ if summary.instances == 0 => "no instance was found that meets the assumptions and conditions",
                _ => "no instance met its conditions, or could evaluate it, within the budget",
            };
            runs.not_exercised = (runs.instances == 0).then(|| reason.to_owned());
            summary.steps.push(runs);
        }
        summary
    }

    /// Draws instances until enough are admitted, then goes on for the steps that few of them exercised.
    fn draw(&self, runnable: &[usize], tallies: &mut [Tally], summary: &mut Summary) {
        let (options, wanted) = (self.context.options, self.context.instances());
        let numbered = (0..)
            .map(|number| InstanceId { number, mutations: Vec::new() })
            .filter(|id| options.thorough || !id.is_long());
        let mut ids: Box<dyn Iterator<Item = InstanceId>> = match &options.replay {
            Some(id) => Box::new([id.clone()].into_iter()),
            None => Box::new(numbered.take(16 * wanted.max(BRIEF_INSTANCES))),
        };
        // Work that shows nothing new is limited: on rejected instances, and on steps that lag.
        let brief = 30_000 * wanted.div_ceil(BRIEF_INSTANCES) as i64;
        let mut patience = (if options.thorough { 40_000_000 } else { brief }) * self.context.size().1 as i64;
        let mut reported = 0.0;
        while patience > 0 {
            let is_extra = summary.instances >= wanted;
            let steps: Vec<_> = runnable
                .iter()
                .copied()
                .filter(|step| !is_extra || tallies[*step].runs.instances < wanted.div_ceil(16))
                .collect();
            let batch: Vec<_> =
                ids.by_ref().take(if is_extra { wanted } else { wanted - summary.instances }.min(BATCH)).collect();
            if steps.is_empty() || batch.is_empty() {
                break;
            }
            let outcomes: Vec<_> = batch.par_iter().map(|id| self.attempt(id, &steps)).collect();
            for (id, outcome) in batch.iter().zip(outcomes) {
                if is_extra || outcome.findings.is_none() {
                    patience -= outcome.work as i64;
                }
                let Some(findings) = outcome.findings else { continue };
                summary.instances += usize::from(!is_extra || findings.iter().any(Option::is_some));
                summary.families.extend(&outcome.families);
                for (step, finding) in steps.iter().zip(findings) {
                    finding.into_iter().for_each(|finding| tallies[*step].add(id, &outcome.families, finding));
                }
            }
            let done = 0.5 * (summary.instances as f64 / wanted as f64).min(1.0);
            (self.advance)(done - std::mem::replace(&mut reported, done));
        }
        (self.advance)(0.5 - reported);
    }

    /// Hill climbing from each of the instances that came nearest to failing.
    fn search(&self, step: usize, tally: &mut Tally) {
        let wanted = self.context.instances();
        for (mut best, mut id, families) in tally.leaders.clone() {
            let (mut work, mut worst) = (0, None);
            for mutation in 0..(wanted / 4) as u32 {
                let next = id.mutated(mutation);
                let outcome = self.attempt(&next, &[step]);
                work += outcome.work;
                match outcome.findings.and_then(|mut findings| findings.pop()?) {
                    Some(finding) if finding.violation.is_some() => return tally.add(&next, &families, finding),
                    Some(finding) if finding.tightness > best => {
                        (best, id, worst) = (finding.tightness, next, Some(finding))
                    }
                    _ => {}
                }
                if work > 800 * wanted as u64 {
                    break;
                }
            }
            worst.into_iter().for_each(|finding| tally.add(&id, &families, finding));
        }
    }
}
