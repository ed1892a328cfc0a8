//! What is known at which step, and normal forms of conditional expectations.

use super::linear::{Piece, pieces};
use super::{Form, Normalizer, Outcome, Rejection, is_natural};
use crate::term::{Op, Role, Set, Sort, Symbol, Term};

/// Whether a term's value is settled by the draws before `step`.
pub fn is_known_at(term: Term, step: &[Term]) -> bool {
    !term.mentions_process() || Normalizer::default().is_known_at(term, step, &mut Set::default())
}

/// The steps of the expectations in `term` that average over an occurrence of `variable`.
pub fn steps_averaging(term: Term, variable: Symbol) -> Vec<&'static [Term]> {
    let (mut steps, mut pending, mut seen) = (Vec::new(), vec![term], Set::default());
    while let Some(term) = pending.pop() {
        if term.mentions(variable) && seen.insert(term) {
            if let (Op::Expect, [_, step @ ..]) = term.view() {
                steps.push(step);
            }
            pending.extend(term.args().iter().copied().chain(term.unfold()));
        }
    }
    steps
}

/// The step at which a name of the process is drawn, or before which it is settled.
fn step_of(term: Term) -> Vec<Term> {
    term.args().iter().copied().filter(|subscript| subscript.is(Sort::Real)).collect()
}

/// The first step at which the operation at the top of a term is settled, if it is random at all.
fn settled_at(term: Term) -> Option<Vec<Term>> {
    match term.view() {
        (Op::Expect, [_, step @ ..]) => Some(step.to_vec()),
        (Op::Symbol(symbol), _) if symbol.role() == Role::Adapted => Some(step_of(term)),
        (Op::Symbol(symbol), _) if symbol.role() == Role::Drawn => {
            let mut step = step_of(term);
            let last = step.pop().unwrap_or(0.into());
            step.push(last + 1);
            Some(step)
        }
        _ => None,
    }
}

impl Normalizer {
    /// Whether `early` is no later than `late` for all values of their indexes.
    pub fn precedes(&mut self, early: &[Term], late: &[Term]) -> bool {
        if early.iter().chain(late).any(|index| index.mentions_process()) {
            return false;
        }
        for (at, index) in early.iter().enumerate() {
            let Ok(gap) = self.form(late.get(at).copied().unwrap_or(0.into()) - *index) else { return false };
            if !is_natural(&gap) || gap.numerator().constant_term().is_positive() {
                return is_natural(&gap);
            }
        }
        true
    }

    fn is_known_at(&mut self, term: Term, step: &[Term], known: &mut Set<Term>) -> bool {
        if !term.mentions_process() || known.contains(&term) {
            return true;
        }
        let settled = settled_at(term).map(|own| self.precedes(&own, step));
        let parts = match (term.view(), term.unfold(), term.open(step)) {
            ((Op::Expect, _), ..) if settled == Some(true) => Vec::new(),
            ((Op::Symbol(_), _), ..) if settled == Some(false) => return false,
            ((Op::Expect, [_, own @ ..]), ..) if own.iter().any(|index| index.mentions_process()) => return false,
            // An argument that the body ignores still decides whether the term is defined.
            ((_, args), Some(body), _) => [&[body], args].concat(),
            // Counting down from the upper limit reaches the whole range, and never a later step.
            ((Op::Fold(_), &[lower, upper, body]), _, Some((back, _))) => {
                vec![lower, upper, body.instantiate(upper - back)]
            }
            (_, _, Some((_, body))) => vec![body],
            ((_, args), ..) => args.to_vec(),
        };
        let all = parts.into_iter().all(|part| self.is_known_at(part, step, known));
        known.extend(all.then_some(term));
        all
    }

    pub(super) fn expectation(&mut self, inner: Term, step: &[Term]) -> Outcome<Form> {
        if self.equations.rests_on_an_outcome || step.iter().any(|index| index.mentions_process()) {
            return Err(Rejection("an expectation meets a random condition or step"));
        }
        let mut step = step.iter().map(|index| self.canonical(*index)).collect::<Outcome<Vec<_>>>()?;
        while step.pop_if(|last| *last == 0.into()).is_some() {}
        let (form, mut known) = (self.form(inner)?, Set::default());
        let pieces = pieces(&form, |atom| !self.is_known_at(atom, &step, &mut known));
        self.reassemble(pieces, |this, piece| {
            if piece.inside == 1.into() {
                return Ok(Form::one());
            }
            let simpler = (piece.with_sum_outside(|limit| !limit.mentions_process(), &step, |term| term.expect(&step)))
                .or_else(|| this.by_tower(piece.inside, &step))
                .or_else(|| this.by_independence(piece.inside, &step))
                .or_else(|| this.by_conditioning(piece, &step));
            match simpler {
                Some(term) => Ok((*this.form(term)?).clone()),
                None => this.atom(piece.inside.expect(&step)),
            }
        })
    }

    /// The expectation of a later expectation is the expectation itself.
    fn by_tower(&mut self, inside: Term, step: &[Term]) -> Option<Term> {
        let (Op::Expect, [inner, later @ ..]) = inside.view() else { return None };
        self.precedes(step, later).then(|| inner.expect(step))
    }

    /// Draws that are the last random thing in a term are averaged with the rest held fixed.
    fn by_independence(&mut self, inside: Term, step: &[Term]) -> Option<Term> {
        let is_draw = |term: &Term| {
            term.is_closed()
                && term.head().is_some_and(|name| name.role() == Role::Drawn && matches!(name.sort(), Sort::Draw(_)))
        };
        let draws: Vec<Term> = inside.subterms().into_iter().filter(is_draw).collect();
        draws.iter().find_map(|last| {
            let (mut held, mut variables) = (inside, Vec::new());
            for &draw in draws.iter().filter(|draw| draw.args() == last.args()) {
                let variable = Symbol::fresh(draw.checked_sort()?, &[held]);
                held = held.transform(|term, _| {
                    if term == draw { Some(variable.into()) } else { (*term.op() == Op::Expect).then_some(term) }
                });
                variables.push(variable);
            }
            let drawn_at = step_of(*last);
            let free = variables.iter().all(|variable| steps_averaging(held, *variable).is_empty());
            (held != inside
                && free
                && self.precedes(step, &drawn_at)
                && self.is_known_at(held, &drawn_at, &mut Set::default()))
            .then(|| variables.iter().fold(held, |term, variable| term.mean_over(*variable)).expect(step))
        })
    }

    /// Conditions first on a later step at which some factors, but not all, are known.
    fn by_conditioning(&mut self, piece: &Piece, step: &[Term]) -> Option<Term> {
        let halves = |&(atom, power): &(Term, u32)| {
            if *atom.op() == Op::Inner && power == 1 { atom.args().to_vec() } else { vec![atom] }
        };
        let factors: Vec<Term> = piece.monomial.powers().iter().flat_map(halves).collect();
        let mut best: Option<(usize, Vec<Term>)> = None;
        for later in piece.inside.subterms().into_iter().filter(|term| term.is_closed()).filter_map(settled_at) {
            let mut known = Set::default();
            let count = factors.iter().filter(|factor| self.is_known_at(**factor, &later, &mut known)).count();
            let improves = best
                .as_ref()
                .is_none_or(|(most, step)| count > *most || (count == *most && self.precedes(&later, step)));
            if 0 < count
                && count < factors.len()
                && improves
                && self.precedes(step, &later)
                && !self.precedes(&later, step)
            {
                best = Some((count, later));
            }
        }
        let conditioned = self.canonical(piece.inside.expect(&best?.1)).ok()?;
        (*conditioned.op() != Op::Expect).then(|| conditioned.expect(step))
    }
}
