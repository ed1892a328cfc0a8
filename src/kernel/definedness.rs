//! The facts under which a term is defined.

use std::cell::RefCell;
use std::rc::Rc;

use super::normal::steps_averaging;
use crate::algebra::Rat;
use crate::term::{Class, Fold, Map, Op, Relation, Role, Sort, Symbol, Term};

#[derive(Clone, Copy, PartialEq)]
struct Condition {
    fact: Term,
    sufficient: bool,
    necessary: bool,
}

/// Facts that together make the term defined.
pub fn obligations(term: Term) -> Vec<Term> {
    conditions(term).iter().filter(|condition| condition.sufficient).map(|condition| condition.fact).collect()
}

/// Facts that hold wherever the term is defined.
pub fn promises(term: Term) -> Vec<Term> {
    conditions(term).iter().filter(|condition| condition.necessary).map(|condition| condition.fact).collect()
}

fn conditions(term: Term) -> Rc<[Condition]> {
    thread_local!(static KNOWN: RefCell<Map<Term, Rc<[Condition]>>> = RefCell::default());
    KNOWN.with_borrow(|known| known.get(&term).cloned()).unwrap_or_else(|| {
        let mut found = Vec::new();
        for condition in own_conditions(term).into_iter().chain(inherited_conditions(term)) {
            if !found.contains(&condition) && !holds_by_shape(condition.fact) {
                found.push(condition);
            }
        }
        KNOWN.with_borrow_mut(|known| known.entry(term).or_insert(found.into()).clone())
    })
}

fn holds_by_shape(fact: Term) -> bool {
    match fact.as_difference() {
        Some((value, Relation::GreaterEqual)) if value.is_natural() => true,
        Some((value, relation)) => relation != Relation::Equal && value.as_number().is_some_and(Rat::is_positive),
        None => false,
    }
}

/// What the operation at the top asks of its arguments.
fn own_conditions(term: Term) -> Vec<Condition> {
    let exact = |fact: Term| Condition { fact, sufficient: true, necessary: true };
    let enough = |fact: Term| Condition { necessary: false, ..exact(fact) };
    let nonzero = |value: Term| value.relate(Relation::NotEqual, 0);
    let whole = |value: &Term| (!value.is_whole()).then(|| enough(Term::falsehood()));
    let index = |value: &Term| whole(value).into_iter().chain([exact(value.at_least(0))]);
    match term.view() {
        (Op::Symbol(_), subscripts) => {
            subscripts.iter().filter(|subscript| subscript.is(Sort::Real)).flat_map(index).collect()
        }
        (Op::Call(definition), args) => {
            let natural = definition.parameters().iter().zip(args).filter(|(name, _)| name.sort() == Sort::Natural);
            natural.flat_map(|(_, value)| index(value)).collect()
        }
        (Op::Expect, [_, step @ ..]) => {
            let random = step.iter().any(|value| value.mentions_process()).then(|| enough(Term::falsehood()));
            step.iter().flat_map(index).chain(random).collect()
        }
        (Op::Div, &[_, divisor]) => vec![exact(nonzero(divisor))],
        (Op::Sqrt, &[value]) => vec![exact(value.at_least(0))],
        (Op::Log, &[value]) => vec![exact(value.exceeds(0))],
        (Op::Pow, &[base, exponent]) => {
            let root = (!exponent.is_whole()).then(|| enough(base.at_least(0)));
            let inverse = !holds_by_shape(exponent.at_least(0));
            root.into_iter()
                .chain(inverse.then(|| exact(nonzero(base).given(&[exponent.relate(Relation::Less, 0)]))))
                .collect()
        }
        (Op::Gradient, &[function]) => vec![enough(function.has_class(Class::Differentiable, None))],
        (Op::Subgradient, &[function, _]) => vec![enough(function.has_class(Class::Convex, None))],
        (Op::Prox, &[step, function, _]) => {
            vec![exact(step.exceeds(0)), enough(function.has_class(Class::Convex, None))]
        }
        (Op::Fold(kind), &[lower, upper, _]) => {
            let nonempty = matches!(kind, Fold::Min | Fold::Max).then(|| exact(lower.at_most(upper)));
            let random = lower.mentions_process().then(|| enough(Term::falsehood()));
            [whole(&lower), whole(&upper), nonempty, random].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

/// What the arguments, and the bodies of definitions and binders, ask in turn.
fn inherited_conditions(term: Term) -> Vec<Condition> {
    let of = |parts: &[Term]| parts.iter().flat_map(|part| conditions(*part).to_vec()).collect::<Vec<_>>();
    let impossible = Condition { fact: Term::falsehood(), sufficient: true, necessary: false };
    match (term.view(), term.open(&[])) {
        // A defined function needs to be defined only at the point where it is applied.
        ((Op::Apply, &[function, point]), _) if term.unfold().is_some() => {
            let mut found = of(&[point, term.unfold().unwrap_or(point)]);
            if let (Op::Call(_), subscripts) = function.view() {
                found.extend(own_conditions(function).into_iter().chain(of(subscripts)));
            }
            found
        }
        // A gradient is worked out from the body, so it may have a value where the function has none elsewhere.
        ((Op::Gradient, args), _) => {
            let local = |condition: Condition| Condition {
                necessary: condition.necessary && !matches!(condition.fact.op(), Op::ForAll(_)),
                ..condition
            };
            of(args).into_iter().map(local).collect()
        }
        // Facts are about one outcome, and an expectation needs its term defined on all of them.
        ((Op::Expect, args), _) => {
            let everywhere = |condition: Condition| match condition.fact.mentions_process() {
                true => Condition { fact: on_every_outcome(condition.fact), necessary: false, ..condition },
                false => condition,
            };
            of(args).into_iter().map(everywhere).collect()
        }
        ((Op::Fold(_), &[lower, upper, body]), Some((offset, _))) => {
            let index = if lower == 0.into() { offset.into() } else { lower + offset };
            let mut found = of(&[lower, upper]);
            for condition in of(&[body.instantiate(index)]) {
                let varies = condition.fact.mentions(offset);
                found.extend((!varies).then_some(Condition { necessary: false, ..condition }));
                let fact = condition.fact.given(&[index.at_most(upper)]).for_all(&[offset]);
                found.push(Condition { fact, sufficient: condition.sufficient && varies, ..condition });
            }
            found
        }
        ((Op::Lambda | Op::Mean(_), _), Some((variable, body))) => {
            let close = |condition: Condition| match condition.fact.mentions(variable) {
                true => Condition { fact: condition.fact.for_all(&[variable]), ..condition },
                false => condition,
            };
            // Class facts treat a function's argument as held fixed, which an expectation would not.
            let averaged = *term.op() == Op::Lambda && !steps_averaging(body, variable).is_empty();
            of(&[body]).into_iter().map(close).chain(averaged.then_some(impossible)).collect()
        }
        // A compound fact is true or false whether or not its parts are defined.
        ((Op::Implies | Op::ForAll(_), _), _) => Vec::new(),
        ((_, args), _) => of(&[args, term.unfold().as_slice()].concat()),
    }
}

/// A fact that is not random and implies this one on every outcome: it holds whatever values the random terms take.
fn on_every_outcome(fact: Term) -> Term {
    if let (Op::ForAll(_), Some((variable, body))) = (fact.op(), fact.open(&[])) {
        return on_every_outcome(body).for_all(&[variable]);
    }
    let hides_process = |term: &Term| matches!(term.op(), Op::Call(definition) if definition.body().mentions_process());
    let is_random = |term: &Term| {
        let drawn = term.head().is_some_and(|name| matches!(name.role(), Role::Adapted | Role::Drawn));
        term.is_closed() && (drawn || (*term.op() == Op::Expect && term.mentions_process()))
    };
    let (mut general, mut variables) = (fact, Vec::new());
    let is_random_sum = |term: &Term| *term.op() == Op::Fold(Fold::Sum) && term.is_closed() && term.mentions_process();
    let first = |fact: Term, test: &dyn Fn(&Term) -> bool| fact.subterms().into_iter().find(test);
    while let Some(term) =
        first(general, &|term| hides_process(term) || is_random(term)).or_else(|| first(general, &is_random_sum))
    {
        let value = term.unfold().unwrap_or_else(|| {
            let variable = Symbol::fresh(term.checked_sort().unwrap_or(Sort::Real), &[general]);
            variables.push(variable);
            // A sum of squares is the square of some number.
            if is_random_sum(&term) && is_square(term.args()[2]) {
                Term::from(variable).pow(2)
            } else {
                variable.into()
            }
        });
        general = general.transform(|other, _| (other == term).then_some(value));
    }
    let held = variables.iter().all(|variable| steps_averaging(general, *variable).is_empty());
    if held && !general.mentions_process() { general.for_all(&variables) } else { Term::falsehood() }
}

fn is_square(term: Term) -> bool {
    match term.view() {
        (Op::Pow, &[_, exponent]) => exponent == 2.into(),
        (op, factors) => *op == Op::Mul && factors.iter().all(|factor| is_square(*factor)),
    }
}
