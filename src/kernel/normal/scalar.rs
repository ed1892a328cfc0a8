//! Normal forms of quotients, powers, roots and the other functions of numbers.

use super::{Form, Normalizer, Outcome, Rejection, coordinates, is_natural, render, render_monomial};
use crate::algebra::{Monomial, Poly, Rat};
use crate::term::{Op, Sort, Term};

const ZERO_DIVISOR: Rejection = Rejection("a divisor is zero");

impl Normalizer {
    /// Inverts factor by factor, so that a product that was written factored stays so.
    pub(super) fn reciprocal_of(&mut self, term: Term) -> Outcome<Form> {
        match term.view() {
            (Op::Mul, factors) => factors.iter().try_fold(Form::one(), |product, factor| {
                let inverse = self.reciprocal_of(*factor)?;
                self.multiply(&product, &inverse)
            }),
            (Op::Pow, &[base, exponent])
                if *base.op() != Op::Norm
                    && exponent.as_number().is_some_and(|power| power.is_integer() && power.is_positive()) =>
            {
                self.power(base, -exponent)
            }
            _ => {
                let inverse = self.form(term).and_then(|form| self.inverse(&form))?;
                self.without_squared_roots(inverse)
            }
        }
    }

    fn inverse(&mut self, form: &Form) -> Outcome<Form> {
        self.charge(form, form)?;
        form.recip().ok_or(ZERO_DIVISOR)
    }

    /// The square of a root, a norm or an absolute value.
    fn square_of(&mut self, atom: Term) -> Outcome<Form> {
        let inner = atom.args()[0];
        let square = match atom.op() {
            Op::Norm => inner.dot(inner),
            Op::Abs => inner * inner,
            _ => inner,
        };
        Ok((*self.form(square)?).clone())
    }

    /// Replaces the squares of roots above the line, and moves a lone root from below it to above.
    pub(super) fn without_squared_roots(&mut self, mut form: Form) -> Outcome<Form> {
        let is_root = |atom: &Term| matches!(atom.op(), Op::Sqrt | Op::Norm | Op::Abs);
        loop {
            let below = form
                .denominator()
                .iter()
                .find_map(|(factor, _)| factor.as_variable().filter(|atom| *atom.op() == Op::Sqrt));
            if let Some(root) = below {
                let square = Form::from(Poly::term(Monomial::power(root, 2), Rat::ONE));
                form = form * square * self.square_of(root).and_then(|inner| self.inverse(&inner))?;
                continue;
            }
            let mut powers = form.numerator().terms().iter().flat_map(|(monomial, _)| monomial.powers());
            let Some(&(root, _)) = powers.find(|(atom, power)| *power > 1 && is_root(atom)) else { return Ok(form) };
            let square = self.square_of(root)?;
            let mut reduced = Form::zero();
            for pair in form.numerator().coefficients_in(root).chunks(2).rev() {
                self.charge(&reduced, &square)?;
                let odd = pair.get(1).map_or_else(Poly::zero, |coefficient| coefficient * Poly::variable(root));
                reduced = reduced * &square + Form::from(&pair[0] + odd);
            }
            form = reduced * Form::over(Poly::one(), form.denominator());
        }
    }

    fn raise(&mut self, base: &Form, exponent: &Rat) -> Outcome<Form> {
        let power = exponent.to_i64().ok_or(Rejection("an exponent is too large"))?;
        let mut square = if power < 0 { self.inverse(base)? } else { base.clone() };
        let (mut product, mut remaining) = (Form::one(), power.unsigned_abs());
        while remaining > 0 {
            if remaining % 2 == 1 {
                product = self.multiply(&product, &square)?;
            }
            remaining /= 2;
            if remaining > 0 {
                square = self.multiply(&square, &square)?;
            }
        }
        Ok(product)
    }

    pub(super) fn power(&mut self, base: Term, exponent: Term) -> Outcome<Form> {
        let power = self.form(exponent)?;
        if let Some(constant) = power.as_constant() {
            let (halved, doubled) = (&constant / Rat::from(2), &constant * Rat::from(2));
            let reduced = match base.view() {
                (Op::Norm, &[vector]) if halved.is_integer() => Some((vector.dot(vector), halved)),
                _ if constant.is_integer() => Some((base, constant)),
                _ => doubled.is_integer().then(|| (base.under(Op::Sqrt), doubled)),
            };
            if let Some((base, constant)) = reduced {
                let base = self.form(base)?;
                return self.raise(&base, &constant);
            }
        }
        let form = self.form(base)?;
        if let Some((Op::Exp, &[inner])) = form.as_variable().map(Term::view) {
            return self.elementary(&Op::Exp, inner * exponent);
        }
        // The law a^(m + n) = a^m a^n needs a positive base, or natural exponents.
        let positive = form.as_constant().filter(Rat::is_positive);
        let splits = |poly: &&Poly<Term>| {
            poly.terms().iter().all(|(_, value)| value.is_integer()) && (positive.is_some() || is_natural(&power))
        };
        let base = render(&form, Sort::Real);
        let Some(parts) = power.as_poly().filter(splits) else {
            return if base == 1.into() { Ok(Form::one()) } else { self.atom(base.pow(render(&power, Sort::Real))) };
        };
        let bases = positive.map_or_else(|| vec![(base, 1)], |value| small_factors(&value));
        let mut product = Form::one();
        for (monomial, times) in parts.terms() {
            for &(base, multiplicity) in &bases {
                let once = if monomial.is_one() {
                    (*self.form(base)?).clone()
                } else {
                    self.atom(base.pow(render_monomial(monomial)))?
                };
                let factor = self.raise(&once, &(times * Rat::from(multiplicity)))?;
                product = self.multiply(&product, &factor)?;
            }
        }
        Ok(product)
    }

    pub(super) fn elementary(&mut self, op: &Op, inner: Term) -> Outcome<Form> {
        let form = self.form(inner)?;
        let sort = if *op == Op::Norm { Sort::Vector } else { Sort::Real };
        let exact = form.as_constant().and_then(|value| match op {
            Op::Norm | Op::Abs => Some(value.abs()),
            Op::Sqrt => value.sqrt(),
            Op::Exp => value.is_zero().then_some(Rat::ONE),
            Op::Log => value.is_one().then_some(Rat::ZERO),
            Op::Ceil => Some(value.ceil()),
            _ => None,
        });
        if let Some(value) = exact {
            return Ok(Form::constant(value));
        }
        match (op, form.as_variable().map(Term::view)) {
            (Op::Exp, Some((Op::Log, &[value]))) | (Op::Log, Some((Op::Exp, &[value]))) => {
                Ok((*self.form(value)?).clone())
            }
            (Op::Sqrt, _) if let Some(root) = exact_root(&form) => self.elementary(&Op::Abs, render(&root, sort)),
            (Op::Floor, _) => Ok(-&self.elementary(&Op::Ceil, -inner)?),
            (Op::Norm, _) if let Some((factor, rest)) = common_factor(&form) => Ok((*self
                .form(render(&factor, Sort::Real).under(Op::Abs) * render(&rest, sort).under(Op::Norm))?)
            .clone()),
            (Op::Norm | Op::Abs, _) => {
                let content = form.numerator().content();
                Ok(self.atom(render(&form.scale(&content.recip()), sort).under(op.clone()))?.scale(&content.abs()))
            }
            _ => self.atom(render(&form, sort).under(op.clone())),
        }
    }

    pub(super) fn extreme(&mut self, op: &Op, left: Term, right: Term) -> Outcome<Form> {
        let (left, right) = (self.form(left)?, self.form(right)?);
        if let Some(gap) = (&*left - &*right).as_constant() {
            return Ok(if gap.is_positive() == (*op == Op::Max) { (*left).clone() } else { (*right).clone() });
        }
        let (left, right) = (render(&left, Sort::Real), render(&right, Sort::Real));
        self.atom(Term::new(op.clone(), &[left.min(right), left.max(right)]))
    }
}

/// A positive rational as powers of small primes and of what remains, so that 4^k and (1/2)^k meet 2^k.
fn small_factors(value: &Rat) -> Vec<(Term, i64)> {
    let mut factors = Vec::new();
    for (mut rest, direction) in [(value.numerator(), 1), (value.denominator(), -1)] {
        for prime in [2, 3, 5, 7].map(Rat::from) {
            let mut multiplicity = 0;
            while rest.bits() <= 256 && (&rest / &prime).is_integer() {
                rest = rest / &prime;
                multiplicity += direction;
            }
            factors.extend((multiplicity != 0).then(|| (prime.into(), multiplicity)));
        }
        factors.extend((!rest.is_one()).then(|| (rest.into(), direction)));
    }
    factors
}

/// A vector as a number that is not constant, times a vector with polynomial coordinates.
fn common_factor(vector: &Form) -> Option<(Form, Form)> {
    let shared = coordinates(vector).iter().fold(Poly::zero(), |shared, (_, coordinate)| shared.gcd(coordinate));
    let (rest, factor) = (vector.numerator().divide(&shared)?, Form::over(shared, vector.denominator()));
    factor.as_constant().is_none().then(|| (factor, rest.into()))
}

/// A form whose square this is.
fn exact_root(form: &Form) -> Option<Form> {
    let halve = |(factor, power): &(Poly<Term>, u32)| (power % 2 == 0).then(|| (factor.clone(), power / 2));
    Some(Form::over(
        form.numerator().square_root()?,
        &form.denominator().iter().map(halve).collect::<Option<Vec<_>>>()?,
    ))
}
