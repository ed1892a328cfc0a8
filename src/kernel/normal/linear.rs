//! Normal forms of sums and means: only what is independent of the bound variable moves out.

use super::{Form, Normalizer, Outcome, Rejection, is_natural, render, render_monomial};
use crate::algebra::{Monomial, Poly, Rat};
use crate::kernel::obligations;
use crate::term::{Fold, Op, Sort, Symbol, Term};

/// The most terms that are written out, or split off the end of a range.
const LONGEST_EXPANSION: i64 = 2000;

/// One term of a form, split for a linear operator: `outside * inside`, or
/// `outside * <inside, partner>`, where only `inside` varies.
pub(super) struct Piece {
    outside: Form,
    partner: Option<Term>,
    pub monomial: Monomial<Term>,
    pub inside: Term,
}

/// Splits a form into pieces whose varying parts have no sum or constant factor left.
pub(super) fn pieces(form: &Form, mut varies: impl FnMut(Term) -> bool) -> Vec<Piece> {
    let varying: Vec<Term> = form.variables().into_iter().filter(|atom| varies(*atom)).collect();
    let factors = form.denominator().iter().cloned();
    let (within, without): (Vec<_>, Vec<_>) =
        factors.partition(|(factor, _)| varying.iter().any(|atom| factor.degree_in(*atom) > 0));
    // Each group cancels on its own, so that one term's divisor does not end up under the others.
    let groups = match within.is_empty() {
        true => vec![(Monomial::one(), form.numerator().clone())],
        false => form.numerator().collect(|atom| within.iter().all(|(factor, _)| factor.degree_in(atom) == 0)),
    };
    let mut pieces = Vec::new();
    for (shared, coefficient) in groups {
        let group = Form::over(coefficient.times_term(&shared, &Rat::ONE), &within);
        for (mut monomial, outside) in group.numerator().collect(|atom| varying.contains(&atom)) {
            let mut partner = None;
            if monomial.powers().iter().all(|(atom, _)| atom.is(Sort::Real))
                && outside.variables().iter().all(|atom| atom.is(Sort::Real))
            {
                let half_fixed = monomial.powers().iter().find_map(|&(atom, power)| match atom.view() {
                    (Op::Inner, &[u, v]) if power == 1 => {
                        [(u, v), (v, u)].into_iter().find(|(_, fixed)| !varies(*fixed)).map(|pair| (atom, pair))
                    }
                    _ => None,
                });
                if let Some((atom, (moving, fixed))) = half_fixed {
                    monomial = monomial.partition(|other| other == atom).1.times(&Monomial::power(moving, 1));
                    partner = Some(fixed);
                }
            }
            let inside = render(&Form::over(Poly::term(monomial.clone(), Rat::ONE), group.denominator()), Sort::Real);
            pieces.push(Piece { outside: Form::over(outside, &without), partner, monomial, inside });
        }
    }
    pieces
}

impl Piece {
    /// A sum among the factors, or on one side of an inner product, whose limits pass the test.
    pub(super) fn sum_factor(&self, fixed: impl Fn(Term) -> bool) -> Option<(Term, impl Fn(Term) -> Term)> {
        let is_sum =
            |term: &Term| *term.op() == Op::Fold(Fold::Sum) && term.args()[..2].iter().all(|limit| fixed(*limit));
        let atoms = self.monomial.powers().iter().filter(|(_, power)| *power == 1);
        let (atom, sum, other) = atoms.into_iter().find_map(|&(atom, _)| match atom.view() {
            (Op::Inner, &[u, v]) => {
                [(u, v), (v, u)].into_iter().find(|(sum, _)| is_sum(sum)).map(|(sum, other)| (atom, sum, Some(other)))
            }
            _ => is_sum(&atom).then_some((atom, atom, None)),
        })?;
        let rest = render_monomial(&self.monomial.partition(|other| other == atom).1);
        (self.inside == render_monomial(&self.monomial))
            .then_some((sum, move |term: Term| rest * other.map_or(term, |other| term.dot(other))))
    }

    /// The piece with a sum in it moved outside of the linear operator `apply`.
    pub(super) fn with_sum_outside(
        &self,
        fixed: impl Fn(Term) -> bool,
        avoid: &[Term],
        apply: impl Fn(Term) -> Term,
    ) -> Option<Term> {
        let (sum, around) = self.sum_factor(fixed)?;
        let (variable, body) = sum.open(&[&[self.inside], avoid].concat())?;
        Some(Term::fold(Fold::Sum, variable, sum.args()[0], sum.args()[1], apply(around(body))))
    }
}

impl Normalizer {
    /// Puts the pieces back together, with `apply`'s answer for each varying part.
    pub(super) fn reassemble(
        &mut self,
        pieces: Vec<Piece>,
        mut apply: impl FnMut(&mut Self, &Piece) -> Outcome<Form>,
    ) -> Outcome<Form> {
        let mut parts = Vec::new();
        for piece in pieces {
            let mut value = apply(self, &piece)?;
            if let Some(partner) = piece.partner {
                value = self.inner(&value, &Form::variable(partner))?;
            }
            parts.push(self.multiply(&piece.outside, &value)?);
        }
        self.add(parts.iter())
    }

    pub(super) fn mean(&mut self, mean: Term) -> Outcome<Form> {
        let (draw, body) = self.open(mean)?;
        let pieces = pieces(&*self.form(body)?, |atom| atom.mentions(draw));
        self.reassemble(pieces, |this, piece| {
            if !piece.inside.mentions(draw) {
                return Ok(Form::one());
            }
            match piece.with_sum_outside(|limit| !limit.mentions(draw), &[], |term| term.mean_over(draw)) {
                Some(sum) => Ok((*this.form(sum)?).clone()),
                // The order within an atom depends on the variable that it was opened with, so it gets its own.
                None => match piece.inside.mean_over(draw) {
                    mean if Symbol::fresh(draw.sort(), &[mean]) == draw => this.atom(mean),
                    mean => Ok((*this.form(mean)?).clone()),
                },
            }
        })
    }

    fn open(&self, binder: Term) -> Outcome<(Symbol, Term)> {
        binder.open(&[]).ok_or(Rejection("a binder has no body"))
    }

    /// Ranges are shifted to start at 0, and a constant number of last terms is split off.
    pub(super) fn fold(&mut self, kind: Fold, fold: Term) -> Outcome<Form> {
        let &[lower, upper, body] = fold.args() else { return Err(Rejection("a range needs two limits")) };
        let offset = self.open(fold)?.0;
        let value_at = |offset: Term| body.instantiate(if lower == 0.into() { offset } else { lower + offset });
        let count = self.form(upper - lower + 1)?;
        // An index that is written out must not be random, or an expectation in the body would average over it.
        if lower.mentions_process() || count.variables().iter().any(|atom| atom.mentions_process()) {
            return Err(Rejection("a range has a random limit"));
        }
        let constant = count.numerator().constant_term();
        let rest = &*count - Form::constant(constant.clone());
        let extremal = matches!(kind, Fold::Min | Fold::Max);
        let splits = rest.is_zero() || (!extremal && constant.is_positive() && is_natural(&rest));
        if let Some(last) =
            constant.to_i64().filter(|last| splits && *last <= LONGEST_EXPANSION && !(extremal && *last > 2))
        {
            let start = render(&rest, Sort::Real);
            let mut parts: Vec<Term> = (0..last).map(|at| value_at(start + at)).collect();
            parts.extend((!rest.is_zero()).then(|| fold.with_args(&[lower, lower + start - 1, body])));
            let choose = |op: Op| parts.iter().copied().reduce(|left, right| Term::new(op.clone(), &[left, right]));
            let whole = match kind {
                Fold::Sum => Some(Term::total(Sort::Real, &parts)),
                Fold::Product => Some(Term::product(&parts)),
                Fold::Min => choose(Op::Min),
                Fold::Max => choose(Op::Max),
            };
            return Ok((*self.form(whole.ok_or(Rejection("an empty range has no extreme"))?)?).clone());
        }
        let last = render(&(&*count - Form::one()), Sort::Real);
        let over_range = |value: Term| Term::fold(kind, offset, 0.into(), last, value);
        if last.mentions(offset) {
            return Err(Rejection("an equation brought a bound variable into a limit"));
        }
        let value = self.form(value_at(offset.into()))?;
        if kind != Fold::Sum {
            return self.atom(over_range(render(&value, Sort::Real)));
        }
        let pieces = pieces(&value, |atom| atom.mentions(offset));
        // An empty sum is defined even if its terms are not, so what moves out must be defined by itself.
        for moved in
            pieces.iter().flat_map(|piece| [render(&piece.outside, Sort::Real)].into_iter().chain(piece.partner))
        {
            for condition in obligations(moved) {
                let locals: Vec<Symbol> =
                    condition.symbols().iter().copied().filter(|symbol| symbol.is_local()).collect();
                self.side_conditions.push(if condition.mentions_process() {
                    Term::falsehood()
                } else {
                    condition.for_all(&locals)
                });
            }
        }
        self.reassemble(pieces, |this, piece| match piece.inside.mentions(offset) {
            true => this.atom(over_range(piece.inside)),
            false if is_natural(&count) => Ok((*count).clone()),
            false => this.extreme(&Op::Max, last + 1, 0.into()),
        })
    }
}
