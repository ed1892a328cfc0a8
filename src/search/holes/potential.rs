//! Weights that make a definition a potential function, with the best rate.
//!
//! The claims are linear in the weights once the rate is fixed, so the rate is found by bisection.

use super::model::{Model, is_hole};
use super::program::{Problem, Solver};
use super::sample::{Sample, Setting};
use super::shape::is_affine;
use super::{Answer, Question, Unfilled, claims, filled, holes_in, show};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Normalizer};
use crate::search::solver::{exact, recognize, simplest_rational};
use crate::term::{Definition, Formula, Op, Sort, Style, Symbol, Term};

/// A potential must be at least one of these shares of its terms without a hole, the first that costs no rate.
/// Were it merely nonnegative, it could vanish on the slowest function and so hide that function's rate.
const SHARES: [i64; 4] = [1, 2, 10, 100];
/// The rate is located to this relative accuracy, and then given up to twice as much room.
const ACCURACY: f64 = 3e-7;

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
    /// Each claim's difference, and its problem but for the goal.
    models: Vec<Model>,
    weights: Vec<Symbol>,
    rate: Rate,
}

/// Stands for the share in the bounds on the potentials.
fn share() -> Symbol {
    Symbol::new("", 1, Sort::Real, crate::term::Role::Hole, &[])
}

pub fn fill(question: &Question) -> Result<Answer, Unfilled> {
    let model = |claim: &Formula| Model::new(question.assumptions, &claim.conditions, &[claim.fact]);
    let (mut models, mut used, mut refusal) = (Vec::new(), Vec::new(), None);
    for claim in claims(question) {
        match model(claim).map_err(Unfilled::from).and_then(numeric) {
            Ok(model) => (models.push(model), used.push(claim)).0,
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
    let system = System { solver: Solver { tick: question.progress }, models, weights, rate };
    let mut values = system.solve()?;
    let goal = filled(question.goal, &values);
    if !holes_in(goal.fact).is_empty() {
        return Err(Unfilled(
            "this claim cannot take part in the search for the weights; paste the weights in first".into(),
        ));
    }
    let failed = |claim: &Formula, reason| Unfilled(format!("weights were found, but for `{claim}` {reason}"));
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
    Ok(Answer { values, goal, proof, remarks, worst: None, tight: false })
}

fn numeric(model: Model) -> Result<Model, Unfilled> {
    model.check_region()?;
    let names: Vec<String> = model.parameters.iter().map(Term::to_string).collect();
    let reason =
        format!("weights are found for rational parameters only; give {} values with `--set`", names.join(", "));
    if names.is_empty() { Ok(model) } else { Err(Unfilled(reason)) }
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
        return Err(Unfilled(format!(
            "{first} and {second} cannot both be best; give one a value, or make it a weight in a `define`"
        )));
    }
    let at_rate = |form: &Form, value: Rat| {
        rates
            .iter()
            .try_fold(form.clone(), |form, rate| form.substitute((*rate).into(), &Form::constant(value.clone())))
    };
    if !models.iter().all(|model| at_rate(&model.goals[0], Rat::new(3, 7)).is_some_and(|form| is_affine(&form))) {
        return Err(Unfilled(
            "the claim is not linear in the weights; put each hole in front of a term of its own".into(),
        ));
    }
    // With the weights at 1 a potential's terms are positive, so their total shows which way the rate loosens the claim.
    let slack = |rate: Symbol, value: Rat| {
        let forms = models.iter().filter_map(|model| {
            at_rate(&model.goals[0], value.clone()).filter(|_| model.goals[0].variables().contains(&rate.into()))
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

/// The term without its summands of weight 0 and its factors 1.
fn pruned(term: Term) -> Term {
    let (zero, args): (_, Vec<Term>) = (term.zero_like(), term.args().iter().map(|arg| pruned(*arg)).collect());
    let without = |unit: Term| args.iter().copied().filter(|arg| *arg != unit).collect::<Vec<_>>();
    match term.op() {
        Op::Mul | Op::Neg if args.contains(&0.into()) => zero,
        Op::Mul => Term::product(&without(1.into())),
        Op::Add => Term::total(term.checked_sort().unwrap_or(Sort::Real), &without(zero)),
        _ => term.with_args(&args),
    }
}

impl System<'_> {
    fn problem(&self, fixed: &[(Symbol, Rat)]) -> Option<Problem> {
        let (mut whole, setting) = (Problem::default(), Setting::default());
        for model in &self.models {
            let set = |form: Form, (hole, value): &(Symbol, Rat)| {
                form.substitute((*hole).into(), &Form::constant(value.clone()))
            };
            let goal: Poly<Term> = fixed.iter().try_fold((*model.goals[0]).clone(), set)?.as_poly()?.clone();
            whole.join(&Sample::new(model, &setting)?.whole_problem(&goal, &self.weights).0);
        }
        Some(whole)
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
        for _ in 0..60 {
            if (good - bad).abs() > ACCURACY * good.abs() {
                let middle = (good + bad) / 2.0;
                *(if works(middle) { &mut good } else { &mut bad }) = middle;
            }
        }
        let room = (if minimize { ACCURACY } else { -ACCURACY }) * good;
        let tight = recognize(((good + bad) / 2.0).into(), (good - bad).abs());
        Some(tight.into_iter().chain([simplest_rational(good + room / 2.0, good + 2.0 * room)]).collect())
    }

    fn solve(&self) -> Result<Vec<(Symbol, Term)>, Unfilled> {
        let none = || {
            Unfilled("no weights make this a potential function; add terms to it, such as inner products or the previous iterate".into())
        };
        for rate in self.rates().ok_or_else(none)? {
            for part in SHARES.into_iter().filter(|part| self.seems_feasible(&rate, *part)) {
                let fixed = self.fixed(&rate, part);
                let Some(weights) = self.problem(&fixed).and_then(|problem| self.solver.simplest_holes(&problem))
                else {
                    continue;
                };
                let values: Vec<_> = self.weights.iter().copied().zip(weights).chain(fixed).collect();
                let at_values = |form: &Form| {
                    values.iter().try_fold(form.clone(), |form, (hole, value)| {
                        form.substitute((*hole).into(), &Form::constant(value.clone()))
                    })
                };
                if self.models.iter().all(|model| at_values(&model.goals[0]).is_some_and(|form| form.is_zero())) {
                    return Err(Unfilled(
                        "all weights 0 would do; write one term of the potential without a hole".into(),
                    ));
                }
                return Ok(values.into_iter().map(|(hole, value)| (hole, value.into())).collect());
            }
        }
        Err(none())
    }
}

/// The definitions and claims with their holes filled, as lines of a proof file.
fn listing(claims: &[&Formula], values: &[(Symbol, Term)]) -> String {
    let (mut definitions, mut lemmas) = (Vec::new(), Vec::new());
    for claim in claims {
        let open = calls(claim.fact);
        let fact = claim.fact.transform(|term, _| {
            let (Op::Call(old), true) = (term.op(), open.contains(&term)) else { return None };
            let new =
                Definition::new(old.name(), old.parameters(), old.subscripts(), pruned(old.body().substitute(values)));
            definitions.push(format!("define {}", new.show(Style::Ascii)));
            Some(Term::new(Op::Call(new), term.args()))
        });
        lemmas.push(format!("lemma: {}", Formula::new(claim.conditions.clone(), pruned(fact.substitute(values)))));
    }
    let mut lines = vec!["with the holes filled, to paste into the file:".to_owned()];
    for line in definitions.into_iter().chain(lemmas) {
        lines.extend((!lines.contains(&line)).then_some(line));
    }
    lines.join("\n")
}
