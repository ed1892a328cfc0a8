//! The best constant as a formula: solve at many settings, and fit each smooth piece near one of them.

use super::model::{Model, Quantity, Units};
use super::numbers::{evaluate, tidy, tidy_root};
use super::program::Solver;
use super::region::{Region, SETTINGS};
use super::sample::{Sample, Setting};
use super::worst::{explain, optimize};
use super::{Unfilled, fit};
use crate::kernel::Form;
use crate::search::solver::{Failure, Real, Wide};
use crate::term::{Op, Symbol, Term};

const MOST_PIECES: usize = 5;
/// Beyond this many numbers and vectors, the hundreds of solves would take too long.
const MOST_ATOMS: usize = 30;
/// The fitting stops after this much work, where a solve costs the square of its number of facts.
const WORK: usize = 300_000;

/// Advice where the only parameters are numbers that could not be rounded.
pub const IRRATIONAL: &str = "an irrational number may stand in an update only, so write a nearby fraction elsewhere";

struct Search<'a> {
    solver: Solver<'a>,
    region: Region<'a>,
    hole: Symbol,
    work: usize,
}

/// The formula, and settings that the assumptions allow, a simple one first.
pub fn find(solver: Solver, model: &Model, units: &Units, hole: Symbol) -> Result<(Term, Vec<Setting>), Unfilled> {
    let region = Region::new(model, units);
    let names = region.names.clone();
    let listed = names.iter().map(Term::to_string).collect::<Vec<_>>().join(", ");
    let give_up = |what: &str| match listed.is_empty() {
        true => Unfilled::new(format!("{what}; {IRRATIONAL}")),
        false => Unfilled::new(format!("{what}; give {listed} values with `--set` to get a proved number")),
    };
    if model.atoms.len() > MOST_ATOMS {
        return Err(give_up("a formula is searched for only over a few steps"));
    }
    let mut search = Search { solver, region, hole, work: 0 };
    let settings = search.region.settings(false);
    let (mut observed, mut failures) = (Vec::new(), Vec::new());
    for setting in settings {
        match search.value(&setting, false) {
            Ok((value, _)) => observed.push((setting, value.narrow())),
            Err(Failure::Stalled) => {}
            Err(failure) => failures.push((setting, failure)),
        }
    }
    // Where every value would do, the setting is one that no instance has.
    failures.retain(|(_, failure)| observed.is_empty() || *failure != Failure::Unbounded);
    match failures.first() {
        Some((_, failure)) if observed.is_empty() => return Err(explain(*failure, model)),
        Some((setting, failure @ Failure::Infeasible)) if failures.len() > SETTINGS / 10 => {
            let at: Vec<String> = names.iter().map(|name| format!("{name} = {:.3}", setting[name].to_f64())).collect();
            return Err(Unfilled::new(format!("at {}, {}", at.join(", "), explain(*failure, model).reason)));
        }
        _ if observed.is_empty() => return Err(give_up("no values of the parameters were found at which to solve")),
        _ => {}
    }
    let mut pieces: Vec<Term> = Vec::new();
    let mut misses = 0;
    for (setting, value) in &observed {
        if pieces.iter().any(|piece| meets(*piece, setting, *value)) || pieces.len() == MOST_PIECES || misses > 3 {
            continue;
        }
        match [4.0, 32.0].into_iter().find_map(|closeness| search.piece(setting, *value, closeness)) {
            Some(piece) => pieces.push(piece),
            None => misses += 1,
        }
    }
    let formula =
        join(&pieces, &observed).ok_or_else(|| give_up("no formula was found that fits the best constant"))?;
    let allowed = search.region.settings(true).into_iter().chain(observed.into_iter().map(|(setting, _)| setting));
    let mut settings: Vec<Setting> = allowed.filter_map(|setting| search.region.completed(&setting)).collect();
    settings.sort_by_cached_key(|setting| evaluate(formula, setting).is_none_or(|value| value.is_zero()));
    Ok((formula, settings))
}

fn meets(formula: Term, setting: &Setting, value: f64) -> bool {
    evaluate(formula, setting).is_some_and(|found| (found.to_f64() - value).abs() <= 3e-6 * value.abs())
}

/// A continuous function is the largest of some smallest of its pieces.
fn join(pieces: &[Term], observed: &[(Setting, f64)]) -> Option<Term> {
    let over = |op: Op, terms: &[Term]| terms.iter().copied().reduce(|a, b| Term::new(op.clone(), &[a, b]));
    let mut groups: Vec<Vec<Term>> = Vec::new();
    for (setting, value) in observed {
        let reaches = |piece: &Term| {
            meets(*piece, setting, *value) || evaluate(*piece, setting).is_some_and(|at| at.to_f64() > *value)
        };
        groups.push(pieces.iter().copied().filter(reaches).collect());
    }
    groups.sort_by_key(Vec::len);
    let mut least: Vec<Vec<Term>> = Vec::new();
    for group in groups {
        if !least.iter().any(|other| other.iter().all(|piece| group.contains(piece))) {
            least.push(group);
        }
    }
    let mixed = over(Op::Max, &least.iter().filter_map(|group| over(Op::Min, group)).collect::<Vec<_>>());
    let fits = |formula: &Term| observed.iter().all(|(setting, value)| meets(*formula, setting, *value));
    [over(Op::Max, pieces), over(Op::Min, pieces), mixed].into_iter().flatten().find(fits)
}

impl Search<'_> {
    /// The best constant, and its relative error.
    fn value(&mut self, names: &Setting, wide: bool) -> Result<(Wide, f64), Failure> {
        let setting = self.region.completed(names).ok_or(Failure::Stalled)?;
        let mut sample = Sample::new(self.region.model, &setting).ok_or(Failure::Stalled)?;
        let (_, worst) = optimize(self.solver, &mut sample, self.hole, wide)?;
        let spent = worst.rounds.iter().filter(|_| wide).map(|round| round.picks.len().pow(2));
        self.work += spent.sum::<usize>();
        let estimate = &worst.rounds[0].estimate;
        let value = estimate.limit().ok_or(Failure::Stalled)?;
        let error = if value == Wide::ZERO { 0.0 } else { estimate.error };
        if error < (if wide { 1e-10 } else { 1e-6 }) { Ok((value, error)) } else { Err(Failure::Stalled) }
    }

    /// The formula that holds within `1 / closeness` of a setting, relatively.
    fn piece(&mut self, setting: &Setting, value: f64, closeness: f64) -> Option<Term> {
        let (mut near, mut failures) = (self.region.near(setting, closeness)?, 0);
        let equation = fit::equation(&self.region.variables.clone(), 3, &mut || {
            while failures < 20 && self.work < WORK {
                let (at, setting) = near.next()?;
                match self.value(&setting, true) {
                    Ok((value, error)) => return Some((at, value, error)),
                    Err(_) => failures += 1,
                }
            }
            None
        })?;
        let (region, units) = (&self.region, self.region.units);
        let unit = units.unit(Quantity::Atom(self.hole.into()));
        let spell = |(rational, sign, radicand): &(Form, i64, Form)| {
            // A unit may have roots of the scales, which read better under one sign.
            let has_root = |form: &Form| form.variables().iter().any(|atom| *atom.op() == Op::Sqrt);
            let (square, rational) =
                (region.restored(&rational.pow(2), unit.pow(2))?, region.restored(rational, unit)?);
            if *sign == 0 && value > 0.0 && has_root(&rational) && !has_root(&square) {
                return Some(tidy_root(&square, std::slice::from_ref(setting)));
            }
            let root = tidy_root(&*region.restored(radicand, unit.pow(2))?, std::slice::from_ref(setting));
            let root = if *sign < 0 { -root } else { root };
            Some(match (*sign == 0, rational.is_zero()) {
                (true, _) => tidy(&rational, setting),
                (false, true) => root,
                (false, false) => tidy(&rational, setting) + root,
            })
        };
        fit::solutions(&equation).iter().filter_map(spell).find(|piece| meets(*piece, setting, value))
    }
}
