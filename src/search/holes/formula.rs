//! The best constant as a formula: solve at many settings, and fit each smooth piece near one of them.

use fastrand::Rng;

use super::certificate::monomial;
use super::constant::{explain, optimize};
use super::model::{Model, Quantity, Units};
use super::numbers::{evaluate, tidy, tidy_root};
use super::program::Solver;
use super::sample::{Sample, Setting};
use super::{Unfilled, fit};
use crate::algebra::Rat;
use crate::kernel::{Form, Normalizer, render};
use crate::search::solver::{Failure, Real, Wide, dyadic, exact};
use crate::term::{Op, Relation, Sort, Symbol, Term};

const SETTINGS: usize = 40;
const MOST_PIECES: usize = 5;
/// Beyond this many numbers and vectors, the hundreds of solves would take too long.
const MOST_ATOMS: usize = 30;

struct Search<'a> {
    solver: Solver<'a>,
    model: &'a Model,
    units: &'a Units,
    hole: Symbol,
    /// The parameters that are left when the scales are 1.
    variables: Vec<Term>,
    /// How terms in the parameters compare with zero.
    bounds: Vec<(Term, Relation)>,
    random: Rng,
}

/// The formula, and a setting that the assumptions allow.
pub fn find(solver: Solver, model: &Model, units: &Units, hole: Symbol) -> Result<(Term, Setting), Unfilled> {
    let names: Vec<Term> = model.parameters.iter().copied().filter(|atom| atom.head().is_some()).collect();
    let variables: Vec<Term> =
        names.iter().copied().filter(|name| units.scales.iter().all(|(scale, _)| scale != name)).collect();
    let listed = names.iter().map(Term::to_string).collect::<Vec<_>>().join(", ");
    let give_up = |what: &str| Unfilled(format!("{what}; give {listed} values with `--set` to get a proved number"));
    if model.atoms.len() > MOST_ATOMS {
        return Err(give_up("a formula is searched for only over a few steps"));
    }
    let bounds = model.region.iter().map(|(form, relation)| (render(form, Sort::Real), *relation)).collect();
    let mut search = Search { solver, model, units, hole, variables, bounds, random: Rng::with_seed(6) };
    let settings = search.settings(&names, false);
    let (mut observed, mut failures) = (Vec::new(), Vec::new());
    for setting in settings {
        match search.value(&setting, false) {
            Ok((value, _)) => observed.push((setting, value.narrow())),
            Err(Failure::Stalled) => {}
            // Where every value would do, the setting is one that no instance has.
            Err(Failure::Unbounded) if !observed.is_empty() => {}
            Err(failure) => failures.push((setting, failure)),
        }
    }
    match failures.first() {
        Some((_, failure)) if observed.is_empty() => return Err(explain(*failure, model)),
        Some((setting, failure @ Failure::Infeasible)) if failures.len() > SETTINGS / 10 => {
            let at: Vec<String> = names.iter().map(|name| format!("{name} = {:.3}", setting[name].to_f64())).collect();
            return Err(Unfilled(format!("at {}, {}", at.join(", "), explain(*failure, model).0)));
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
        match [4, 32].into_iter().find_map(|closeness| search.piece(setting, *value, closeness)) {
            Some(piece) => pieces.push(piece),
            None => misses += 1,
        }
    }
    let formula =
        join(&pieces, &observed).ok_or_else(|| give_up("no formula was found that fits the best constant"))?;
    let mut allowed = search.settings(&names, true).into_iter().chain(observed.into_iter().map(|(setting, _)| setting));
    let complete = allowed.find_map(|setting| {
        search.completed(&setting).filter(|_| evaluate(formula, &setting).is_some_and(|value| !value.is_zero()))
    });
    Ok((formula, complete.unwrap_or_default()))
}

/// Inequalities must hold strictly, since a setting on the boundary has no neighbourhood.
fn holds((bound, relation): &(Term, Relation), setting: &Setting) -> bool {
    evaluate(*bound, setting).is_some_and(|value| match relation {
        Relation::Equal => value.is_zero(),
        Relation::NotEqual => !value.is_zero(),
        _ => value.is_positive(),
    })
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
    /// The setting with values for the roots and other functions of its names.
    fn completed(&self, names: &Setting) -> Option<Setting> {
        let atoms = self.model.parameters.iter().map(|atom| Some((*atom, evaluate(*atom, names)?)));
        atoms.chain(names.clone().into_iter().map(Some)).collect()
    }

    /// The best constant, and its relative error.
    fn value(&self, names: &Setting, wide: bool) -> Result<(Wide, f64), Failure> {
        let setting = self.completed(names).ok_or(Failure::Stalled)?;
        let mut sample = Sample::new(self.model, &setting).ok_or(Failure::Stalled)?;
        let (_, _, worst) = optimize(self.solver, &mut sample, self.hole, wide)?;
        let estimate = &worst.rounds[0].estimate;
        let value = estimate.limit().ok_or(Failure::Stalled)?;
        let error = if value == Wide::ZERO { 0.0 } else { estimate.error };
        if error < (if wide { 1e-10 } else { 1e-6 }) { Ok((value, error)) } else { Err(Failure::Stalled) }
    }

    /// Settings all over the region, half of them near its boundary, where pieces are narrow; or one `simple` one.
    fn settings(&mut self, parameters: &[Term], simple: bool) -> Vec<Setting> {
        let mut names = parameters.to_vec();
        for atom in self.bounds.iter().flat_map(|(bound, _)| bound.subterms()).filter(|term| term.head().is_some()) {
            names.extend((!names.contains(&atom)).then_some(atom));
        }
        let allowed = |setting: &Setting| self.bounds.iter().all(|bound| holds(bound, setting));
        let (mut found, mut outside): (Vec<Setting>, Option<Setting>) = (Vec::new(), None);
        for attempt in 0..4000_u32 {
            let spread = 2.0 + f64::from(attempt) / 200.0;
            let mut draw = |name: &Term| {
                if simple {
                    return (
                        *name,
                        Rat::from(2).pow(self.random.u32(..=attempt.min(12) / 2))
                            / Rat::from(2).pow(attempt.min(12) / 4),
                    );
                }
                let negative = self.variables.contains(name) && self.random.u8(..4) == 0;
                let size = dyadic(libm::exp2(spread * (2.0 * self.random.f64() - 1.0)).into(), 9);
                (*name, if negative { -size } else { size })
            };
            let mut setting: Setting = names.iter().map(&mut draw).collect();
            if !allowed(&setting) {
                outside = Some(setting);
                continue;
            }
            if let Some(mut outside) = outside.take().filter(|_| found.len() >= SETTINGS / 2) {
                for _ in 0..self.random.u8(3..7) {
                    let middle: Setting =
                        names.iter().map(|name| (*name, (&setting[name] + &outside[name]) / Rat::from(2))).collect();
                    if allowed(&middle) { setting = middle } else { outside = middle }
                }
            }
            found.push(setting);
            if found.len() == if simple || self.variables.is_empty() { 1 } else { SETTINGS } {
                break;
            }
        }
        found
    }

    /// A quantity divided by its unit.
    fn pure(&self, quantity: Term) -> Term {
        quantity / monomial(self.units, &self.units.powers(Quantity::Atom(quantity)))
    }

    /// The formula that holds within `1 / closeness` of a setting, relatively.
    fn piece(&mut self, setting: &Setting, value: f64, closeness: i64) -> Option<Term> {
        let centre = self
            .variables
            .iter()
            .map(|name| Some(evaluate(self.pure(*name), setting)?.to_f64()))
            .collect::<Option<Vec<f64>>>()?;
        let (mut random, mut failures) = (self.random.fork(), 0);
        let rescaled = |at: &[Rat]| -> Setting {
            let scales = self.units.scales.iter().map(|(scale, _)| (*scale, Rat::ONE));
            self.variables.iter().copied().zip(at.iter().cloned()).chain(scales).collect()
        };
        let middle = rescaled(&centre.iter().map(|at| exact(*at)).collect::<Vec<_>>());
        let bounds: Vec<_> = self.bounds.iter().filter(|bound| holds(bound, &middle)).collect();
        let equation = fit::equation(&self.variables, 3, &mut || {
            while failures < 200 {
                let mut near =
                    |at: &f64| dyadic((at * (1.0 + (2.0 * random.f64() - 1.0) / closeness as f64)).into(), 16);
                let at: Vec<Rat> = centre.iter().map(&mut near).collect();
                let setting = rescaled(&at);
                match bounds.iter().all(|bound| holds(bound, &setting)).then(|| self.value(&setting, true)) {
                    Some(Ok((value, error))) => return Some((at, value, error)),
                    Some(Err(_)) => failures += 10,
                    None => failures += 1,
                }
            }
            None
        })?;
        let unit = monomial(self.units, &self.units.powers(Quantity::Atom(self.hole.into())));
        let restored = |form: &Form, unit: Term| {
            let term =
                render(form, Sort::Real).transform(|term, _| self.variables.contains(&term).then(|| self.pure(term)));
            Normalizer::default().form(term * unit).ok()
        };
        let spell = |(rational, sign, radicand): &(Form, i64, Form)| {
            let rational = restored(rational, unit)?;
            let root = tidy_root(&*restored(radicand, unit.pow(2))?, setting);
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
