//! Which subscripts and draws a term reaches, found by trying small values of its indexes.
//! This only finds errors: the kernel decides for itself what is defined and what is random.

use std::cmp::Ordering;

use super::Elaborator;
use super::expectation::plain_draws;
use crate::source::Span;
use crate::syntax::{Fault, Reading};
use crate::term::{Op, Relation, Role, Sort, Symbol, Term};

/// Stands for every `nat`; larger than the values tried for an index.
const TYPICAL: i64 = 7;
const TRIED: i64 = 4;
const MOST_INDEXES: usize = 3;
const VISITS: usize = 20_000;

/// Values for the indexes.
#[derive(Clone)]
struct Trial(Vec<(Symbol, i64)>);

/// A name with subscripts, somewhere inside a term.
struct Reached {
    name: Term,
    /// The ranges around it, which must not be empty.
    guards: Vec<Term>,
    /// The steps of the expectations around it.
    given: Vec<&'static [Term]>,
}

/// All that was drawn before this step.
type Horizon = Vec<i64>;

impl Trial {
    fn all(terms: &[Term]) -> Vec<Trial> {
        let is_index = |symbol: &&Symbol| symbol.role() == Role::Variable && symbol.sort() == Sort::Natural;
        let mut indexes: Vec<Symbol> = terms.iter().flat_map(|term| term.symbols()).filter(is_index).copied().collect();
        indexes.sort_by_key(|index| (index.name(), index.serial()));
        indexes.dedup();
        indexes.into_iter().take(MOST_INDEXES).fold(vec![Trial(Vec::new())], |trials, index| {
            let extended = |trial: &Trial, value| Trial([&trial.0[..], &[(index, value)]].concat());
            trials.iter().flat_map(|trial| (0..TRIED).map(move |value| extended(trial, value))).collect()
        })
    }

    fn value(&self, term: Term) -> Option<i64> {
        let mut args = term.args().iter().map(|arg| self.value(*arg));
        match term.op() {
            Op::Number(number) => number.to_i64(),
            Op::Symbol(symbol) if symbol.sort() == Sort::Natural => {
                Some(self.0.iter().find(|(index, _)| index == symbol).map_or(TYPICAL, |(_, value)| *value))
            }
            Op::Call(_) => self.value(term.unfold()?),
            Op::Add => args.try_fold(0i64, |total, arg| total.checked_add(arg?)),
            Op::Mul => args.try_fold(1i64, |total, arg| total.checked_mul(arg?)),
            Op::Neg => args.next()??.checked_neg(),
            Op::Min => Some(args.next()??.min(args.next()??)),
            Op::Max => Some(args.next()??.max(args.next()??)),
            Op::Pow => args.next()??.checked_pow(args.next()??.try_into().ok()?),
            _ => None,
        }
    }

    /// Whether a condition is known to hold, or says nothing about the indexes.
    fn meets(&self, condition: &Term) -> bool {
        let gap = condition.as_difference().and_then(|(gap, relation)| Some((self.value(gap)?, relation)));
        match gap {
            Some((gap, Relation::Equal)) => gap == 0,
            Some((gap, Relation::Greater)) => gap > 0,
            Some((gap, _)) => gap >= 0,
            None => !self.0.iter().any(|(index, _)| condition.mentions(*index)),
        }
    }

    /// The first step whose draws are not among those before, or with `inclusive` up to, this one.
    fn horizon(&self, step: &[Term], inclusive: bool, depth: usize) -> Horizon {
        let mut step: Vec<i64> = step.iter().map(|index| self.value(*index).unwrap_or(TYPICAL)).collect();
        let inclusive = inclusive || step.iter().skip(depth).any(|index| *index > 0);
        step.resize(depth, 0);
        if let Some(last) = step.last_mut().filter(|_| inclusive) {
            *last = last.saturating_add(1);
        }
        step
    }

    fn needs(&self, reached: &Reached, depth: usize) -> Horizon {
        let own = match reached.name.head().map(Symbol::role) {
            Some(role @ (Role::Adapted | Role::Drawn)) if reached.guards.iter().all(|guard| self.meets(guard)) => {
                self.horizon(reached.name.args(), role == Role::Drawn, depth)
            }
            _ => vec![0; depth],
        };
        reached.given.iter().map(|step| self.horizon(step, false, depth)).fold(own, Ord::min)
    }
}

fn reached(term: Term) -> Vec<Reached> {
    let mut found = Vec::new();
    let mut pending = vec![Reached { name: term, guards: Vec::new(), given: Vec::new() }];
    for _ in 0..VISITS {
        let Some(Reached { name: term, mut guards, mut given }) = pending.pop() else { break };
        let inner = match term.view() {
            (Op::Symbol(_), [_, ..]) => {
                found.push(Reached { name: term, guards: guards.clone(), given: given.clone() });
                term.args().to_vec()
            }
            (Op::Fold(_), &[lower, upper, body]) => {
                guards.push(lower.at_most(upper));
                vec![body.instantiate(lower), body.instantiate(upper)]
            }
            (Op::Expect, [body, step @ ..]) => {
                given.push(step);
                vec![*body]
            }
            (_, args) => term.unfold().map_or_else(|| args.to_vec(), |body| vec![body]),
        };
        let has_subscripts = |term: &Term| term.symbols().iter().any(|symbol| !symbol.subscripts().is_empty());
        let inner = inner.into_iter().rev().filter(has_subscripts);
        pending.extend(inner.map(|name| Reached { name, guards: guards.clone(), given: given.clone() }));
    }
    found
}

/// The trials for a fact that meet its conditions.
fn trials(fact: Term, conditions: &[Term]) -> impl Iterator<Item = Trial> {
    let all = Trial::all(&[&[fact], conditions].concat());
    all.into_iter().filter(|trial| conditions.iter().all(|condition| trial.meets(condition)))
}

impl Elaborator {
    pub(super) fn check_subscripts(&self, fact: Term, conditions: &[Term], span: Span) -> Reading<()> {
        let mut names = reached(fact);
        names.retain(|reached| !reached.name.args().iter().all(|index| index.is_natural() || !index.is(Sort::Real)));
        let subscripts =
            names.iter().flat_map(|reached| reached.name.args().iter().map(move |index| (reached, *index)));
        for (reached, subscript) in subscripts {
            for trial in trials(fact, conditions).filter(|trial| reached.guards.iter().all(|guard| trial.meets(guard)))
            {
                let Some(value) = trial.value(subscript).filter(|value| *value < 0) else { continue };
                let name = reached.name;
                match trial.0.iter().find(|(index, _)| subscript.mentions(*index)) {
                    Some((index, at)) => {
                        let message = format!("this assumption reaches a negative index: `{name}` at {index} = {at}");
                        let has_parameter = subscript.symbols().iter().any(|symbol| symbol.role() != Role::Variable);
                        let bound = if has_parameter {
                            format!("{subscript} >= 0")
                        } else {
                            format!("{index} >= {}", at - value)
                        };
                        return Err(Fault::malformed(span, message).help(format!("start it with `if {bound} then`")));
                    }
                    None if subscript.symbols().is_empty() => {
                        return Err(Fault::malformed(
                            span,
                            format!("this assumption reaches a negative index: `{name}`"),
                        )
                        .help("sequences start at 0"));
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// What in `term` depends on a draw that `owner` may not depend on. No owner may depend on none.
    fn excess_draw(&self, term: Term, owner: Option<Term>, conditions: &[Term]) -> Option<Term> {
        let allowed = owner.map_or_else(Vec::new, plain_draws);
        if let Some(draw) = plain_draws(term).into_iter().find(|draw| !allowed.contains(draw)) {
            return Some(draw.into());
        }
        let depth = Some(self.scope.step_depth()).filter(|depth| *depth > 0 && term.mentions_process())?;
        let (names, own) = (reached(term), owner.map_or_else(Vec::new, reached));
        trials(owner.map_or(term, |owner| owner.equals(term)), conditions).find_map(|trial| {
            let allowed = own.iter().map(|own| trial.needs(own, depth)).fold(vec![0; depth], Ord::max);
            names.iter().find(|reached| trial.needs(reached, depth) > allowed).map(|reached| reached.name)
        })
    }

    pub(super) fn check_not_random(&self, condition: Term, earlier: &[Term], span: Span) -> Reading<()> {
        let Some(cause) = self.excess_draw(condition, None, earlier) else { return Ok(()) };
        let fault =
            Fault::malformed(span, format!("the condition of an `if` must not be random, but it depends on `{cause}`"));
        Err(fault.help("state it in expectation, or `assume` it in a section"))
    }

    /// An assumed equation must not make a name depend on a draw that it cannot depend on.
    pub(super) fn check_dependence(&self, fact: Term, conditions: &[Term], span: Span) -> Reading<()> {
        let (Op::Relation(Relation::Equal), &[left, right]) = fact.view() else { return Ok(()) };
        let is_name = |side: Term| side.head().is_some_and(|name| name.role() != Role::Variable);
        let (name, value) = if is_name(left) { (left, right) } else { (right, left) };
        let Some(cause) = self.excess_draw(value, Some(name), conditions).filter(|_| is_name(name)) else {
            return Ok(());
        };
        let is_plain = cause.head().is_some_and(|draw| draw.role() == Role::Variable);
        let (rule, help) = match name.head().map(Symbol::role) {
            Some(Role::Adapted | Role::Drawn) if is_plain => {
                ("cannot depend on a plain draw", "draw at each step, with `random i_k`")
            }
            Some(Role::Adapted) => (
                "may depend only on what was drawn before its step",
                "use `define`, or declare it as a `random vector`",
            ),
            Some(Role::Drawn) => ("may not depend on later draws", "use `define`"),
            _ => ("is not random", "use `define` for a name that follows a draw"),
        };
        Err(Fault::malformed(span, format!("`{name}` {rule}, but this equation makes it depend on `{cause}`"))
            .help(help))
    }

    /// The step that is never before the others.
    pub(super) fn latest(&self, steps: Vec<Vec<Term>>) -> Option<Vec<Term>> {
        let (trials, depth) = (Trial::all(&steps.concat()), self.scope.step_depth());
        let last = trials.last()?;
        steps.into_iter().max_by_key(|step| last.horizon(step, false, depth))
    }

    /// How the last draw that a term depends on compares with that of this step.
    pub(super) fn steps_ahead(&self, term: Term, step: &[Term]) -> Ordering {
        let (names, depth) = (reached(term), self.scope.step_depth());
        let compare = |trial: &Trial| {
            let needs = names.iter().map(|reached| trial.needs(reached, depth)).fold(vec![0; depth], Ord::max);
            needs.cmp(&trial.horizon(step, true, depth))
        };
        Trial::all(&[&[term], step].concat()).iter().map(compare).max().unwrap_or(Ordering::Equal)
    }
}
