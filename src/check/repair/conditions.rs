//! Conditions on the parameters, and assumptions on the functions, that a step may be missing.

use super::change::{Change, Kind, LAST_RESORT};
use super::coefficients::scaled;
use super::names::Names;
use super::trial::is_long;
use super::variants::variants;
use crate::check::context::Context;
use crate::check::explain::is_about_parameters;
use crate::elaborate::{Entry, EntryId, Item};
use crate::kernel::obligations;
use crate::term::{Class, Op, Relation, Role, Set, Sort, Symbol, Term};

/// How many entries on either side of a step are read for conditions, and how many of those are tried.
const NEARBY: usize = 40;
const MOST_NEARBY: usize = 4;
/// How many conditions, bounds on parameters and constants of classes give rise to changes.
const MOST_FACTS: usize = 32;

pub(super) fn propose(context: &Context, id: EntryId) -> Vec<Change> {
    let goal = &context.step(id).formula;
    let assumptions = context.assumptions(id);
    let plain = assumptions.iter().filter(|formula| formula.conditions.is_empty()).map(|formula| formula.fact);
    let known: Vec<Term> = plain.chain(goal.conditions.iter().copied()).collect();
    let names = Names::at(context.theory, id);

    let mut conditions = on_parameters(goal.fact, &known, &names);
    conditions.extend(goal.conditions.iter().filter(|condition| !is_long(**condition)).take(MOST_FACTS).flat_map(
        |condition| {
            let changed = variants(*condition, &names).into_iter();
            changed.filter(|change| change.kinds != [Kind::Sign]).map(|change| (change.cost + 20, change.fact))
        },
    ));
    // To make a parameter vanish is to give up the case that the step is about.
    let cost = |fact: Term| if fact == fact.args()[0].equals(0) { LAST_RESORT + 110 } else { 65 };
    conditions.extend(stated_nearby(context, id).into_iter().map(|fact| (cost(fact), fact)));
    let condition = |(cost, fact)| Change { condition: Some(fact), ..Change::new(Kind::Condition, cost, goal.fact) };
    let assumption = |(cost, fact)| Change { assumption: Some(fact), ..Change::new(Kind::Assumption, cost, goal.fact) };
    conditions.retain(|(_, fact)| fact.is_closed() && !fact.mentions_process());
    let mut changes: Vec<Change> = conditions.into_iter().map(condition).collect();
    changes.extend(on_functions(goal.fact, &known, &names).into_iter().map(assumption));
    changes.sort_by_key(|change| change.cost);
    let mut seen: Set<Term> = known.into_iter().collect();
    changes.retain(|change| change.premise().is_some_and(|fact| seen.insert(fact)));
    changes
}

/// What other claims and later assumptions ask of the parameters in scope, the nearest first.
fn stated_nearby(context: &Context, id: EntryId) -> Vec<Term> {
    let (theory, goal) = (context.theory, context.stated(id).closed);
    let declared = |(_, entry): (_, &Entry)| if let Item::Declaration(name) = entry.item { Some(name) } else { None };
    let in_scope: Set<Symbol> = theory.visible(id).filter_map(declared).collect();
    let mut nearby: Vec<EntryId> = (id.saturating_sub(NEARBY)..theory.entries.len().min(id + NEARBY)).collect();
    nearby.sort_by_key(|other| other.abs_diff(id));
    let asked = nearby.into_iter().flat_map(|other| match &theory.entries[other].item {
        Item::Step(step) => step.formula.conditions.clone(),
        Item::Assumption(assumed) if other > id && assumed.formula.conditions.is_empty() => vec![assumed.formula.fact],
        _ => Vec::new(),
    });
    let mut seen = Set::default();
    let fits = |fact: &Term| {
        let is_known = |name: &Symbol| {
            in_scope.contains(name) && (!name.is_variable() || context.step(id).formula.variables.contains(name))
        };
        let is_related = fact.symbols().iter().any(|name| goal.mentions(*name));
        matches!(fact.op(), Op::Relation(_)) && fact.symbols().iter().all(is_known) && is_related && seen.insert(*fact)
    };
    asked.filter(|fact| !fact.mentions_process()).filter(fits).take(MOST_NEARBY).collect()
}

fn on_parameters(fact: Term, known: &[Term], names: &Names) -> Vec<(u32, Term)> {
    let mut found = Vec::new();
    let mut bounds: Vec<(Term, Term)> = Vec::new();
    for known in known.iter().filter(|known| is_about_parameters(**known)) {
        match known.view() {
            (Op::Relation(Relation::LessEqual | Relation::Less), &[low, high])
            | (Op::Relation(Relation::GreaterEqual | Relation::Greater), &[high, low]) => bounds.push((low, high)),
            _ => {}
        }
    }
    for (name, bound) in bounds.into_iter().filter(|(low, _)| low.head().is_some()).take(MOST_FACTS) {
        let half = scaled(bound, 2.into(), true);
        found.extend([(20, name.equals(bound)), (22, name.relate(Relation::Less, bound)), (24, name.at_most(half))]);
        found.extend([(66, name.equals(half)), (66, name.at_most(scaled(bound, 4.into(), true)))]);
    }
    for name in fact.symbols().iter().filter(|name| name.sort() == Sort::Natural && name.subscripts().is_empty()) {
        found.extend([(21, 1), (62, 2)].map(|(cost, least)| (cost, Term::from(*name).at_least(least))));
    }
    for needed in obligations(fact) {
        found.push(match needed.view() {
            (Op::Relation(Relation::NotEqual), &[left, right]) => (26, left.exceeds(right)),
            _ => (26, needed),
        });
    }
    let constant = |wanted: &'static [Class]| {
        let of = move |known: &Term| matches!(known.op(), Op::Is(class) if wanted.contains(class));
        known.iter().copied().filter(of).filter_map(|known| known.args().get(1).copied()).take(MOST_FACTS)
    };
    let upper: Vec<Term> = constant(&[Class::Smooth, Class::UpperSmooth, Class::Lipschitz]).collect();
    let lower: Vec<Term> = constant(&[Class::StronglyConvex, Class::StronglyMonotone]).collect();
    found.extend(lower.iter().flat_map(|low| upper.iter().map(|high| (28, low.relate(Relation::Less, *high)))));
    for &name in &names.parameters {
        found.extend([(25, name.exceeds(0)), (27, name.at_least(0)), (72, name.at_most(1)), (72, name.at_least(1))]);
        found.push((LAST_RESORT + 110, name.equals(0)));
        let is_step_size = !upper.contains(&name) && !lower.contains(&name);
        for &high in upper.iter().filter(|_| is_step_size) {
            let [long, longest] = [1, 2].map(|top| Term::from(top) / high);
            found.extend([(52, name.at_most(longest)), (53, name.at_most(long)), (64, name.equals(long))]);
        }
    }
    found
}

fn on_functions(fact: Term, known: &[Term], names: &Names) -> Vec<(u32, Term)> {
    let mut found = Vec::new();
    let constants = || names.parameters.iter().copied().filter(|name| fact.mentions(name.symbols()[0]));
    for &function in &names.functions {
        let classes: &[Class] = if function.is(Sort::Function) {
            found.push((30, function.has_class(Class::Convex, None)));
            let points =
                names.vectors.iter().filter(|point| point.head().is_some_and(|name| name.role() == Role::Fixed));
            // A name such as `x^*` is meant as a minimizer; to make any other point one would empty the step.
            let starred = points.filter(|point| point.symbols()[0].name().ends_with('*') && function.args().is_empty());
            found.extend(starred.map(|point| (68, Term::new(Op::Minimizes, &[*point, function]))));
            &[Class::StronglyConvex, Class::Smooth, Class::Lipschitz]
        } else {
            found.push((30, function.has_class(Class::Monotone, None)));
            let lipschitz = known.iter().filter(|known| *known.op() == Op::Is(Class::Lipschitz));
            let inverses = lipschitz.map(|known| Term::from(1) / known.args()[1]);
            found.extend(inverses.map(|inverse| (56, function.has_class(Class::Cocoercive, Some(inverse)))));
            &[Class::StronglyMonotone, Class::Lipschitz]
        };
        for class in classes {
            let is_new = !known.iter().any(|known| *known.op() == Op::Is(*class) && known.args()[0] == function);
            let free = constants().filter(|name| is_new && !known.iter().any(|known| gives_a_role(*known, *name)));
            found.extend(free.map(|name| (58, function.has_class(*class, Some(name)))));
        }
    }
    found
}

/// Whether a fact makes the name a step size, or the constant of another class.
fn gives_a_role(fact: Term, name: Term) -> bool {
    match fact.view() {
        (Op::Relation(_), &[left, right]) => left == name && *right.op() == Op::Div,
        (Op::Is(_), &[_, constant]) => constant == name,
        _ => false,
    }
}
