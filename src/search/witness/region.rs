//! Widens a counterexample to a whole range of a parameter, such as `eta < 1/L`.

use super::climb::search;
use super::plan::{Approach, added_name};
use super::problem::Problem;
use super::{Effort, refute};
use crate::algebra::Rat;
use crate::kernel::witness::{Case, End, Interval, Model, Object, Refuted, Witness};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// The work for each of the few ranges that are tried.
const WORK: u64 = 60_000;

/// A condition `p < b`, `p > b` or `p = b` on a parameter that is assumed to lie in (0, bound]. The kernel
/// has accepted a counterexample for every such `p` that meets it, and every positive value of the name in `b`.
pub fn failing_condition(refuted: &Refuted, assumptions: &[&Formula], goal: &Formula) -> Option<Term> {
    let problem = Problem::new(assumptions, goal);
    let is_parameter = |name: &Symbol| {
        name.sort() == Sort::Real && name.subscripts().is_empty() && problem.sign(*name) == Some(Relation::Greater)
    };
    problem.facts.iter().rev().filter(|fact| fact.variables.is_empty() && fact.conditions.is_empty()).find_map(|fact| {
        let (Op::Relation(Relation::LessEqual), &[parameter, bound]) = fact.fact.view() else { return None };
        let name = parameter.head().filter(is_parameter)?;
        let scale = match bound.symbols() {
            [] => None,
            [scale] if is_parameter(scale) && *scale != name => Some(*scale),
            _ => return None,
        };
        let family = scaled(refuted.witness(), &problem, scale)?;
        let fails = |low: &Rat, high: &Rat, high_open: bool| {
            let (mut witness, share) = (family.clone(), added_name("share", 0, Sort::Real, Role::Fixed, &[]));
            let range = Interval { low: End::At(low.clone()), high: End::At(high.clone()) };
            let object =
                if low == high { Object::Numbers(vec![low.clone()]) } else { Object::Any(range, [true, high_open]) };
            witness.names.insert(share, vec![Case::Given(Vec::new(), object)]);
            witness.names.insert(name, rule(name, Term::from(share) * bound));
            Refuted::within(witness, assumptions, goal, &mut { WORK }).is_ok()
        };
        let (zero, half, one) = (Rat::ZERO, Rat::new(1, 2), Rat::ONE);
        let (half_bound, relate) = (halved(bound), |relation, bound| parameter.relate(relation, bound));
        let (inside, outside) = match (fails(&zero, &one, true), fails(&one, &one, false)) {
            (true, true) => return None,
            (true, false) => (relate(Relation::Less, bound), parameter.equals(bound)),
            (false, true) if fails(&half, &one, false) => {
                (parameter.exceeds(half_bound), parameter.at_most(half_bound))
            }
            (false, true) => (parameter.equals(bound), relate(Relation::Less, bound)),
            _ if fails(&zero, &half, true) => (relate(Relation::Less, half_bound), parameter.at_least(half_bound)),
            _ => return None,
        };
        // Naming a range suggests that the step is sound elsewhere, so that must be possible and not known to be false.
        let conditions = [&goal.conditions[..], &[outside]].concat();
        let elsewhere = refute(assumptions, &Formula { conditions: conditions.clone(), ..goal.clone() }, Effort::Quick);
        let possibility = Formula::new(conditions, Term::falsehood());
        let is_possible =
            || search(&Problem::new(assumptions, &possibility), &[Approach::Equations], 3, WORK / 4).is_some();
        (elsewhere.is_none() && is_possible()).then_some(inside)
    })
}

fn rule(name: Symbol, value: Term) -> Vec<Case> {
    vec![Case::Rule(Formula::new(Vec::new(), Term::from(name).equals(value)))]
}

fn halved(bound: Term) -> Term {
    match bound.view() {
        (Op::Number(value), _) => (value / Rat::from(2)).into(),
        (Op::Div, &[top, bottom]) if top == 2.into() => Term::from(1) / bottom,
        (Op::Div, &[top, bottom]) if bottom.head().is_some() => top / (Term::from(2) * bottom),
        _ => bound / 2,
    }
}

/// The witness for every positive value of `scale`, with the functions and their constants in proportion to it.
fn scaled(witness: &Witness, problem: &Problem, scale: Option<Symbol>) -> Option<Witness> {
    let (mut family, Some(scale)) = (witness.clone(), scale) else { return Some(witness.clone()) };
    let value = |name: Symbol| Model::new(witness, WORK).number(name.into()).ok()?.exact().cloned();
    let factor = Term::from(scale) / Term::from(value(scale)?);
    let classes = problem.assumptions.iter().filter(|formula| matches!(formula.fact.op(), Op::Is(_)));
    for constant in
        classes.filter_map(|formula| formula.fact.args().get(1)?.head()).filter(|name| name.subscripts().is_empty())
    {
        family.names.insert(constant, rule(constant, factor * value(constant)?));
    }
    family.names.insert(scale, vec![Case::Given(Vec::new(), Object::Any(Interval::upward_of(Rat::ZERO), [true; 2]))]);
    let (point, mut copies) = (Symbol::local(Sort::Vector, 0), 0);
    for (name, cases) in witness.names.iter().filter(|(name, _)| matches!(name.sort(), Sort::Function | Sort::Operator))
    {
        let mut members = Vec::new();
        for case in cases {
            let Case::Given(at, object) = case else { return None };
            let copy = added_name("unscaled", copies, name.sort(), Role::Fixed, &[]);
            copies += 1;
            family.names.insert(copy, vec![Case::Given(Vec::new(), object.clone())]);
            members.push(Case::Given(
                at.clone(),
                Object::Term(Term::lambda(point, factor * Term::from(copy).at(point.into()))),
            ));
        }
        family.names.insert(*name, members);
    }
    Some(family)
}
