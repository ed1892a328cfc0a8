//! Weights that make a definition a potential function, with the best rate.
//!
//! The claims are linear in the weights once the rate is fixed, so the rate is found by bisection.

use super::listing::{listing, pruned};
use super::model::{Model, Quantity, Units, is_hole};
use super::numbers::{evaluate, tidy};
use super::program::{Problem, Solver};
use super::sample::{Sample, Setting};
use super::shape::is_affine;
use super::{Answer, Question, Unfilled, claims, filled, holes_in, show};
use crate::algebra::Rat;
use crate::kernel::{Form, Normalizer, render};
use crate::search::solver::{exact, recognize, simplest_rational};
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// A potential must be at least one of these shares of its terms without a hole, the first that costs no rate.
/// Were it merely nonnegative, it could vanish on the slowest function and so hide that function's rate.
const SHARES: [i64; 4] = [1, 2, 10, 100];
/// The rate is located to this relative accuracy, and then given up to twice as much room.
const ACCURACY: f64 = 3e-7;
/// Where an index is a factor, the weights are found for these values of it and then proved for all.
const INDEXES: [i64; 6] = [0, 1, 2, 3, 10, 10_000];

/// The uses of definitions that have holes, outermost only.
pub fn calls(fact: Term) -> Vec<Term> {
    let mut found = Vec::new();
    fact.transform(|term, _| {
        let Op::Call(definition) = term.op() else { return None };
        let open = definition.body().symbols().iter().any(|name| is_hole(*name));
        found.extend((open && !found.contains(&term)).then_some(term));
        open.then_some(term)
    });
    found
}

/// The one hole to optimize, if there is one, and whether smaller values of it are the stronger.
type Rate = Option<(Symbol, bool)>;

/// Claims that share their weights.
struct System<'a> {
    solver: Solver<'a>,
    /// Those of the claims, and from this position on those of the bounds on the potentials.
    models: Vec<Model>,
    first_bound: usize,
    weights: Vec<Symbol>,
    rate: Rate,
}

/// Stands for the share in the bounds on the potentials.
fn share() -> Symbol {
    Symbol::new("", 1, Sort::Real, Role::Hole, &[])
}

pub fn fill(question: &Question) -> Result<Answer, Unfilled> {
    let model = |claim: &Formula| Model::new(question.assumptions, &claim.conditions, claim.fact);
    let (mut models, mut used, mut refusal) = (Vec::new(), Vec::new(), None);
    for claim in claims(question) {
        match model(claim).map_err(Unfilled::from).and_then(numeric) {
            Ok(model) => {
                models.push(model);
                used.push(claim);
            }
            Err(reason) => refusal = Some(reason),
        }
    }
    if let (true, Some(reason)) = (used.is_empty(), refusal) {
        return Err(reason);
    }
    let (rate, weights) = roles(&used, &models)?;
    let bounds = bounds(&used, &weights);
    for bound in &bounds {
        models.push(numeric(model(bound)?)?);
    }
    let system = System { solver: Solver { tick: question.progress }, first_bound: used.len(), models, weights, rate };
    let mut values = system.solve()?;
    let goal = filled(question.goal, &values);
    if !holes_in(goal.fact).is_empty() {
        return Err(Unfilled::new(
            "this claim cannot take part in the search for the weights; paste the weights in first",
        ));
    }
    let failed = |claim: &Formula, reason| Unfilled::new(format!("weights were found, but for `{claim}` {reason}"));
    for bound in bounds.iter().map(|bound| filled(bound, &values)) {
        show(question.assumptions, &bound).map_err(|reason| failed(&bound, reason))?;
    }
    let proof = show(question.assumptions, &goal).map_err(|reason| failed(&goal, reason))?;
    let mut remarks = Vec::new();
    if let Some((rate, _)) = rate.filter(|(rate, _)| question.goal.fact.mentions(*rate)) {
        remarks.push(format!(
            "the search found no weights for a {rate} better by a millionth, but that there are none is not proved"
        ));
    }
    remarks.push(listing(&bounds.iter().chain(used).collect::<Vec<_>>(), &values));
    values.retain(|(hole, _)| question.goal.fact.mentions(*hole));
    Ok(Answer { values, proof, remarks, worst: None, tight: false })
}

/// A model whose parameters are indexes or mere scales, and which the updates connect.
fn numeric(model: Model) -> Result<Model, Unfilled> {
    model.check_region()?;
    let is_plain = |atom: Term| atom.head().is_some() || holes_in(atom).is_empty();
    if model.open_count().is_some() || !model.goal.variables().into_iter().all(is_plain) {
        return Err(Unfilled::new("weights are found for claims about a few steps, as `V_{k+1} <= ?rho V_k` is"));
    }
    let units = Units::of(&model, &[share()]);
    let is_scale = |name: &Term| units.scales.iter().any(|(scale, _)| scale == name);
    let open: Vec<&Term> = model.parameters.iter().filter(|name| !is_index(name)).collect();
    if open.iter().copied().all(is_scale) {
        return Ok(model);
    }
    let names: Vec<String> = open.iter().filter(|name| name.head().is_some()).map(ToString::to_string).collect();
    Err(Unfilled::new(match names.is_empty() {
        true => format!("no weights were searched for: {}", super::formula::IRRATIONAL),
        false => {
            format!("weights are found for numeric parameters only; give {} values with `--set`", names.join(", "))
        }
    }))
}

fn is_index(parameter: &Term) -> bool {
    parameter.head().is_some_and(|name| name.sort() == Sort::Natural && name.role() == Role::Variable)
}

/// The settings at which the weights must work: scales are 1, and indexes take a few of their values.
fn settings(model: &Model) -> Vec<Setting> {
    let at = |index: &i64| -> Setting {
        model.parameters.iter().map(|name| (*name, if is_index(name) { (*index).into() } else { Rat::ONE })).collect()
    };
    if !model.parameters.iter().any(is_index) {
        return vec![at(&0)];
    }
    let allowed = |setting: &Setting| {
        let indexes = setting.iter().filter(|(name, _)| is_index(name)).map(|(name, at)| (*name, at.clone())).collect();
        model.allows(|form| evaluate(render(form, Sort::Real), &indexes))
    };
    INDEXES.iter().map(at).filter(allowed).collect()
}

/// The rate is the hole that stands outside the definitions, and on one side of its claim only.
fn roles(claims: &[&Formula], models: &[Model]) -> Result<(Rate, Vec<Symbol>), Unfilled> {
    let mut weights = holes_in(Term::new(Op::Add, &claims.iter().map(|claim| claim.fact).collect::<Vec<_>>()));
    let in_definition =
        |hole: Symbol| claims.iter().flat_map(|claim| calls(claim.fact)).any(|call| call.mentions(hole));
    let on_both_sides =
        |hole: Symbol| claims.iter().any(|claim| claim.fact.args().iter().all(|side| side.mentions(hole)));
    let rates: Vec<Symbol> = weights.extract_if(.., |hole| !in_definition(*hole) && !on_both_sides(*hole)).collect();
    if let [first, second, ..] = rates[..] {
        return Err(Unfilled::new(format!(
            "{first} and {second} cannot both be best; give one a value, or make it a weight in a `define`"
        )));
    }
    let at_rate = |form: &Form, value: Rat| at_values(form, rates.first().map(|rate| (*rate, value)).as_slice());
    if !models.iter().all(|model| at_rate(&model.goal, Rat::new(3, 7)).is_some_and(|form| is_affine(&form))) {
        return Err(Unfilled::new(
            "the claim is not linear in the weights; put each hole in front of a term of its own",
        ));
    }
    // With the weights at 1 a potential's terms are positive, so their total shows which way the rate loosens the claim.
    let slack = |rate: Symbol, value: Rat| {
        let forms = models.iter().filter_map(|model| {
            at_rate(&model.goal, value.clone()).filter(|_| model.goal.variables().contains(&rate.into()))
        });
        let worth = |atom: Term| match atom.view() {
            (Op::Inner, &[a, b]) => Rat::from(i64::from(a == b)),
            _ => Rat::from(i64::from(atom.mentions_process() || atom.head().is_some())),
        };
        forms.fold(Rat::ZERO, |total, form| total + form.numerator().evaluate(worth))
    };
    Ok((rates.first().map(|&rate| (rate, slack(rate, Rat::new(1, 2)) >= slack(rate, Rat::new(1, 3)))), weights))
}

/// What makes each definition a potential: it is nonnegative, and bounds a share of its terms without a hole.
fn bounds(claims: &[&Formula], weights: &[Symbol]) -> Vec<Formula> {
    let zeros: Vec<(Symbol, Term)> = weights.iter().map(|hole| (*hole, 0.into())).collect();
    let mut uses: Vec<(Term, &Formula)> =
        claims.iter().flat_map(|claim| calls(claim.fact).into_iter().map(move |call| (call, *claim))).collect();
    uses.retain(|(call, _)| call.is(Sort::Real) && call.is_closed());
    uses.sort_by_cached_key(|(call, _)| (call.op().clone(), call.to_string().len()));
    uses.dedup_by_key(|(call, _)| call.op());
    let mut bounds = Vec::new();
    for (call, claim) in uses {
        let fixed = pruned(call.substitute(&zeros));
        let anchored = Normalizer::default().form(fixed).is_ok_and(|form| !form.is_zero());
        let facts = [call.at_least(0)].into_iter().chain(anchored.then(|| call.at_least(Term::from(share()) * fixed)));
        bounds.extend(facts.map(|fact| Formula::new(claim.conditions.clone(), fact)));
    }
    bounds
}

fn at_values(form: &Form, values: &[(Symbol, Rat)]) -> Option<Form> {
    values
        .iter()
        .try_fold(form.clone(), |form, (hole, value)| form.substitute((*hole).into(), &Form::constant(value.clone())))
}

impl System<'_> {
    fn problem(&self, fixed: &[(Symbol, Rat)]) -> Option<Problem> {
        self.problem_of(&self.models, fixed)
    }

    fn problem_of(&self, models: &[Model], fixed: &[(Symbol, Rat)]) -> Option<Problem> {
        let mut whole = Problem::default();
        for model in models {
            let goal = at_values(&model.goal, fixed)?;
            for setting in settings(model) {
                let mut sample = Sample::new(model, &setting)?;
                whole.join(&sample.whole_problem(&sample.set(&goal)?, &self.weights)?.0)?;
            }
        }
        Some(whole)
    }

    /// A value that was found with the scales at 1, with their powers.
    fn restored(&self, hole: Symbol, value: Rat) -> Term {
        let model = self.models.iter().find(|model| model.goal.variables().contains(&hole.into()));
        let scaled = model.and_then(|model| {
            let units = Units::of(model, &[share()]);
            Normalizer::default().form(units.unit(Quantity::Atom(hole.into())) * value.clone()).ok()
        });
        scaled.map_or(value.into(), |form| tidy(&form, &Setting::default()))
    }

    fn fixed(&self, rate: &Rat, part: i64) -> Vec<(Symbol, Rat)> {
        self.rate.iter().map(|(hole, _)| (*hole, rate.clone())).chain([(share(), Rat::new(1, part))]).collect()
    }

    fn seems_feasible(&self, rate: &Rat, part: i64) -> bool {
        self.problem(&self.fixed(rate, part)).is_some_and(|problem| self.solver.seems_feasible(&problem))
    }

    /// Rates to try, best first.
    fn rates(&self) -> Option<Vec<Rat>> {
        let Some((_, minimize)) = self.rate else { return Some(vec![Rat::ZERO]) };
        let works = |rate: f64| self.seems_feasible(&exact(rate), SHARES[SHARES.len() - 1]);
        let sizes = || (0..8).map(|power| libm::scalbn(1.0, power * power));
        let (mut good, mut bad) = match minimize {
            true if works(0.0) => return Some(vec![Rat::ZERO]),
            true => (sizes().find(|size| works(*size))?, 0.0),
            false => (works(0.0).then_some(0.0)?, sizes().find(|size| !works(*size))?),
        };
        // A rate with a long denominator takes more digits to recognize.
        let tight = [ACCURACY, ACCURACY / 1e3].into_iter().find_map(|accuracy| {
            for _ in 0..60 {
                if (good - bad).abs() > accuracy * good.abs() {
                    let middle = (good + bad) / 2.0;
                    *(if works(middle) { &mut good } else { &mut bad }) = middle;
                }
            }
            recognize(((good + bad) / 2.0).into(), (good - bad).abs())
        });
        let room = (if minimize { ACCURACY } else { -ACCURACY }) * good;

        Some(tight.into_iter().chain([simplest_rational(good + room / 2.0, good + 2.0 * room)]).collect())
    }

    fn solve(&self) -> Result<Vec<(Symbol, Term)>, Unfilled> {
        let none = || {
            let bounds =
                self.problem_of(&self.models[self.first_bound..], &self.fixed(&Rat::ZERO, SHARES[SHARES.len() - 1]));
            Unfilled::new(match bounds.is_some_and(|problem| self.solver.seems_feasible(&problem)) {
                true => {
                    "no weights make this a potential function; add terms to it, such as inner products or the previous iterate"
                }
                false => {
                    "no weights make the potential nonnegative; subtract the least value from each function's value"
                }
            })
        };
        for rate in self.rates().ok_or_else(none)? {
            for part in SHARES.into_iter().filter(|part| self.seems_feasible(&rate, *part)) {
                let fixed = self.fixed(&rate, part);
                let Some(weights) = self.problem(&fixed).and_then(|problem| self.solver.simplest_holes(&problem))
                else {
                    continue;
                };
                let values: Vec<_> = self.weights.iter().copied().zip(weights).chain(fixed).collect();
                if self.models.iter().all(|model| at_values(&model.goal, &values).is_some_and(|form| form.is_zero())) {
                    return Err(Unfilled::new(
                        "all weights 0 would do; write one term of the potential without a hole",
                    ));
                }
                return Ok(values.into_iter().map(|(hole, value)| (hole, self.restored(hole, value))).collect());
            }
        }
        Err(none())
    }
}
