//! The instances of indexed assumptions over the steps that a claim spans.

use super::Known;
use super::family::variable;
use super::known::instance;
use crate::algebra::Rat;
use crate::kernel::{Form, Rejection, Rule, Theorem, render};
use crate::search::holes::limits::STEPS;
use crate::term::{Formula, Op, Relation, Role, Set, Sort, Symbol, Term};

/// The most instances of one assumption.
const MOST_INSTANCES: usize = 2000;
/// How far from its index an assumption's subscripts are looked for.
const REACH: i64 = 3;
/// A number whose value has more bits keeps its name, since a recurrence may double the bits at each step.
const LONGEST_VALUE: u64 = 10_000;
/// Stands for an offset that is larger still, or no whole number.
const FAR: i64 = 1 << 40;

pub struct Unrolled {
    /// The names that the claim depends on.
    pub symbols: Set<Symbol>,
    /// Earliest step first. Vectors that an assumption quantifies over are left as [`variable`]s.
    pub facts: Vec<Theorem>,
}

/// The subscripts `base + first`, …, `base + last`.
#[derive(Clone)]
struct Stretch {
    base: Form,
    first: i64,
    last: i64,
}

pub fn unroll(known: &mut Known, goals: &[Term]) -> Result<Unrolled, Rejection> {
    let symbols = connected(known, goals);
    let relevant = |fact: Term| {
        let has_sequence = fact.symbols().iter().any(is_sequence);
        fact.symbols().iter().any(|name| symbols.contains(name) && (is_sequence(name) || !has_sequence))
    };
    let mut facts: Vec<(i64, i64, Theorem)> = Vec::new();
    let matters =
        |theorem: &&Theorem| relevant(theorem.conclusion()) || known.conditions.contains(&theorem.conclusion());
    for theorem in known.facts.iter().filter(matters).cloned().collect::<Vec<_>>() {
        if !define_number(known, &theorem) {
            facts.push((latest(known, theorem.conclusion())?, -REACH, theorem));
        }
    }
    let mut stretches = Vec::new();
    for term in goals.iter().chain(&known.conditions.clone()) {
        widen(&mut stretches, subscripts(known, *term)?);
    }
    stretches.iter().try_for_each(|stretch| STEPS.check((stretch.last - stretch.first).max(0) as usize))?;
    let general = known.assumptions.iter().filter(|formula| !formula.variables.is_empty() && relevant(stated(formula)));
    let (numbers, others): (Vec<Formula>, Vec<Formula>) =
        general.cloned().partition(|formula| is_about_numbers(formula.fact));
    let own = goals.iter().flat_map(|goal| goal.symbols()).filter(|name| name.role() == Role::Variable).copied();
    let any = others.iter().flat_map(|formula| &formula.variables).map(|name| variable(name.sort(), 0));
    let mut draws: Vec<Term> =
        own.chain(any).filter(|name| matches!(name.sort(), Sort::Draw(_))).map(Term::from).collect();
    draws.sort_unstable();
    draws.dedup();
    // Step sizes may be read a little ahead of the iterates.
    let ahead: Vec<Stretch> =
        stretches.iter().map(|stretch| Stretch { last: stretch.last + 1, ..stretch.clone() }).collect();
    for (formulas, stretches) in [(numbers, ahead), (others, stretches)] {
        let mut found = Vec::new();
        for formula in &formulas {
            found.extend(instances(known, formula, &stretches, &draws)?);
        }
        found.sort_by_key(|(step, index, _)| (*step, *index));
        facts.extend(found.into_iter().filter(|(_, _, theorem)| !define_number(known, theorem)));
    }
    facts.sort_by_key(|(step, index, _)| (*step, *index));
    for (_, _, class) in facts.iter().filter(|(_, _, theorem)| matches!(theorem.conclusion().op(), Op::Is(_))) {
        known.learn(class.clone())?;
    }
    Ok(Unrolled { symbols, facts: facts.into_iter().map(|(_, _, theorem)| theorem).collect() })
}

/// The fact with its conditions, which alone may name the set that it is about.
fn stated(formula: &Formula) -> Term {
    formula.fact.given(&formula.conditions)
}

fn is_number(symbol: &Symbol) -> bool {
    matches!(symbol.sort(), Sort::Real | Sort::Natural)
}

fn is_sequence(name: &Symbol) -> bool {
    !name.subscripts().is_empty() && name.sort() == Sort::Vector
}

fn is_about_numbers(fact: Term) -> bool {
    fact.symbols().iter().all(is_number)
}

/// The names that assumptions tie to those of the goals. An update counts only if what it updates does.
fn connected(known: &Known, goals: &[Term]) -> Set<Symbol> {
    let names = |term: &Term| {
        term.symbols().iter().copied().filter(|name| name.role() != Role::Variable || name.sort() == Sort::Vector)
    };
    let mut symbols: Set<Symbol> = goals.iter().chain(&known.conditions).flat_map(names).collect();
    loop {
        let before = symbols.len();
        for fact in known.assumptions.iter().map(stated) {
            let links = |name: &Symbol| match fact.symbols() {
                all if all.iter().any(is_sequence) => is_sequence(name),
                _ => is_about_numbers(fact) || !is_number(name),
            };
            if fact.symbols().iter().any(|name| links(name) && symbols.contains(name)) {
                symbols.extend(names(&fact));
            }
        }
        if symbols.len() == before {
            return symbols;
        }
    }
}

/// Uses an equation that gives a number by a rational formula to replace that number from now on.
fn define_number(known: &mut Known, theorem: &Theorem) -> bool {
    let (Op::Relation(Relation::Equal), &[left, right]) = theorem.conclusion().view() else { return false };
    let (Ok(name), Ok(value)) = (known.form(left), known.form(right)) else { return false };
    let Some(name) = name.as_variable().filter(|_| is_about_numbers(theorem.conclusion())) else { return false };
    value.numerator().terms().iter().map(|(_, coefficient)| coefficient.bits()).sum::<u64>() <= LONGEST_VALUE
        && value.variables().iter().all(|atom| *atom != name && atom.head().is_some())
        && known.normalizer.add_equation(theorem).is_ok()
}

/// Each subscript of a sequence in the term, as a form without constant and a whole number.
fn subscripts(known: &mut Known, term: Term) -> Result<Vec<(Form, i64)>, Rejection> {
    let mut found = Vec::new();
    let (mut pending, mut seen) = (vec![term], Set::default());
    while let Some(term) = pending.pop() {
        if !seen.insert(term) || term.symbols().iter().all(|name| name.subscripts().is_empty()) {
            continue;
        }
        match (term.view(), term.unfold()) {
            (_, Some(body)) => pending.push(body),
            ((Op::Symbol(_), args), _) => {
                for subscript in args.iter().filter(|arg| arg.is(Sort::Real) && arg.is_closed()) {
                    let form = known.form(*subscript)?;
                    let offset = form.numerator().constant_term();
                    found.push((
                        &*form - Form::constant(offset.clone()),
                        offset.to_i64().filter(|offset| (-FAR..FAR).contains(offset)).unwrap_or(FAR),
                    ));
                }
            }
            ((Op::Fold(_), &[lower, upper, body]), _) => {
                pending.extend([lower, upper].map(|limit| body.instantiate(limit)))
            }
            ((_, args), _) => pending.extend(args),
        }
    }
    Ok(found)
}

fn latest(known: &mut Known, term: Term) -> Result<i64, Rejection> {
    Ok(subscripts(known, term)?.iter().map(|(_, offset)| *offset).max().unwrap_or(-REACH))
}

fn widen(stretches: &mut Vec<Stretch>, subscripts: Vec<(Form, i64)>) {
    for (base, offset) in subscripts {
        match stretches.iter_mut().find(|stretch| stretch.base == base) {
            Some(stretch) => (stretch.first, stretch.last) = (stretch.first.min(offset), stretch.last.max(offset)),
            None => stretches.push(Stretch { first: if base.is_zero() { 0 } else { offset }, last: offset, base }),
        }
    }
}

/// The instances whose subject lies in a stretch, each with the step of that subject and the sum of its indexes.
fn instances(
    known: &mut Known,
    formula: &Formula,
    stretches: &[Stretch],
    draws: &[Term],
) -> Result<Vec<(i64, i64, Theorem)>, Rejection> {
    let mut indexes = Vec::new();
    for stretch in stretches {
        let base = render(&stretch.base, Sort::Real);
        for offset in stretch.first - REACH..=stretch.last + REACH {
            let index = match (stretch.base.is_zero(), offset) {
                (true, _) => Term::from(offset),
                (false, 0) => base,
                _ => base + Rat::from(offset),
            };
            let bounded =
                known.conditions.iter().any(|condition| base.symbols().iter().any(|name| condition.mentions(*name)));
            indexes
                .extend((index.is_natural() || bounded && known.holds(index.at_least(0))).then_some((offset, index)));
        }
    }
    let mut choices: Vec<(i64, Vec<Term>)> = vec![(0, Vec::new())];
    for (at, name) in formula.variables.iter().enumerate() {
        let options = match name.sort() {
            Sort::Natural => indexes.clone(),
            Sort::Vector => vec![(0, variable(Sort::Vector, at).into())],
            sort => {
                draws.iter().copied().filter(|draw| draw.is(sort) && sort != Sort::Real).map(|draw| (0, draw)).collect()
            }
        };
        let extended = |(sum, values): &(i64, Vec<Term>)| {
            options.iter().map(|(offset, value)| (sum + offset, [&values[..], &[*value]].concat())).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(extended).take(MOST_INSTANCES).collect();
    }
    let general = Theorem::new(Rule::Premise(formula.closed()), &[])?;
    let mut found = Vec::new();
    for (sum, values) in choices {
        let theorem = instance(&general, &values)?;
        let fact = theorem.conclusion();
        let subject = fact.args().first().copied().filter(|left| left.head().is_some() && !left.args().is_empty());
        let Ok(places) = subscripts(known, subject.unwrap_or(fact)) else { continue };
        let step = places.iter().map(|(_, offset)| *offset).max();
        let within = |(base, offset): &(Form, i64)| {
            stretches.iter().any(|stretch| stretch.base == *base && (stretch.first..=stretch.last).contains(offset))
        };
        let open = |fact: &Term| values.iter().any(|value| value.is(Sort::Vector) && fact.mentions(value.symbols()[0]));
        if places.iter().all(within) && theorem.hypotheses().iter().all(|fact| open(fact) || known.holds(*fact)) {
            found.push((step.unwrap_or(-REACH), sum, theorem));
        }
    }
    Ok(found)
}
