//! The identity in a certificate, as weighted facts and squares.

use super::{LineId, is_about_parameters};
use crate::algebra::Poly;
use crate::kernel::{Form, Normalizer, Sign, Theorem, coordinates, render_monomial};
use crate::term::{Op, Sort, Term};

/// The slack of an inequality is the sum of these parts, once the equations are put in.
#[derive(Clone, Debug, Default)]
pub struct Combination {
    pub parts: Vec<(Term, Part)>,
    pub equations: Vec<LineId>,
    /// The facts that give the weights their signs.
    pub signs: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The slack of this line.
    Fact(LineId),
    /// The square of a number, or the squared norm of a vector.
    Square(Term),
    /// The weight by itself.
    One,
}

struct Splitter<'a> {
    facts: &'a [Theorem],
    normalizer: Normalizer,
    tell: &'a mut dyn FnMut(&Theorem) -> LineId,
    combination: Combination,
}

pub(super) fn combination(
    sign: &Sign,
    facts: &[Theorem],
    equations: &[Theorem],
    tell: &mut dyn FnMut(&Theorem) -> LineId,
) -> Combination {
    let mut normalizer = Normalizer::default();
    let equations = equations.iter().filter(|equation| normalizer.add_equation(equation).is_ok()).map(&mut *tell);
    let combination = Combination { equations: equations.collect(), ..Combination::default() };
    let mut splitter = Splitter { facts, normalizer, tell, combination };
    splitter.split(sign, 1.into());
    let mut combination = splitter.combination;
    combination.parts.iter_mut().for_each(|(weight, _)| *weight = tidy(*weight));
    combination.parts.retain(|(weight, _)| *weight != 0.into());
    combination
}

impl Splitter<'_> {
    fn value(&mut self, sign: &Sign) -> Term {
        let facts: Vec<Term> = self.facts.iter().map(Theorem::conclusion).collect();
        sign.value(&facts, &mut self.normalizer).expect("the kernel has accepted this certificate")
    }

    fn add(&mut self, weight: Term, part: Part) {
        match self.combination.parts.iter_mut().find(|(_, other)| *other == part) {
            Some((total, _)) => *total = *total + weight,
            None => self.combination.parts.push((weight, part)),
        }
    }

    fn split(&mut self, sign: &Sign, weight: Term) {
        let value = self.value(sign);
        match sign {
            Sign::Sum(parts) => parts.iter().for_each(|part| self.split(part, weight)),
            Sign::Product(factors) if !factors.is_empty() => {
                let values: Vec<Term> = factors.iter().map(|factor| self.value(factor)).collect();
                let core = values.iter().rposition(|value| !is_about_parameters(*value)).unwrap_or(factors.len() - 1);
                let others = (0..factors.len()).filter(|at| *at != core);
                others.clone().for_each(|at| self.note_signs(&factors[at]));
                self.split(&factors[core], others.fold(weight, |weight, at| weight * values[at]));
            }
            Sign::Strict(both) => self.split(&both[0], weight),
            Sign::Fact(at) if !is_about_parameters(value) => {
                let line = (self.tell)(&self.facts[*at]);
                self.add(weight, Part::Fact(line));
            }
            Sign::Square(inner) if !is_about_parameters(value) => {
                let base = self.value(inner);
                self.add(weight, Part::Square(tidy(base)));
            }
            _ => {
                self.note_signs(sign);
                self.add(weight * value, Part::One);
            }
        }
    }

    fn note_signs(&mut self, sign: &Sign) {
        let inner: Vec<&Sign> = match sign {
            Sign::Fact(at) => return self.note_sources(&self.facts[*at]),
            Sign::Term(_) => return,
            Sign::Sum(parts) | Sign::Product(parts) => parts.iter().collect(),
            Sign::Square(inner) | Sign::Inverse(inner) => vec![inner],
            Sign::Strict(both) | Sign::Dominates(both, _) => both.iter().collect(),
            Sign::Bernstein(ends, parts) => ends.iter().chain(parts).collect(),
        };
        inner.into_iter().for_each(|sign| self.note_signs(sign));
    }

    fn note_sources(&mut self, theorem: &Theorem) {
        let fact = theorem.conclusion();
        if !fact.symbols().is_empty() && !self.combination.signs.contains(&fact) {
            self.combination.signs.push(fact);
        }
    }
}

/// The same value with like terms collected and factors taken out.
fn tidy(term: Term) -> Term {
    let Ok(form) = Normalizer::default().form(term) else { return term };
    if !term.is(Sort::Vector) {
        return factored(&form);
    }
    let part = |(vector, coefficient): (Term, Poly<Term>)| {
        weighted(factored(&Form::over(coefficient, form.denominator())), vector)
    };
    let mut parts: Vec<Term> = coordinates(&form).into_iter().map(part).collect();
    parts.sort_by_key(|part| *part.op() == Op::Neg);
    Term::total(Sort::Vector, &parts)
}

/// The product, without a factor 1 and with any minus sign in front.
pub fn weighted(weight: Term, term: Term) -> Term {
    match weight.view() {
        (Op::Neg, &[size]) => -weighted(size, term),
        _ if weight == 1.into() => term,
        _ if term == 1.into() => weight,
        _ => weight * term,
    }
}

fn factored(form: &Form) -> Term {
    if form.is_zero() {
        return 0.into();
    }
    let (mut constant, above) = form.numerator().factors();
    let mut written = |factors: &[(Poly<Term>, u32)]| -> Vec<Term> {
        let mut factors = factors.to_vec();
        factors.sort_by_key(|(factor, _)| factor.terms().len());
        let write = |(factor, power): &(Poly<Term>, u32)| {
            // `1 - L eta` reads better than `-(L eta - 1)`.
            let flips =
                constant.is_negative() && power % 2 == 1 && factor.terms().iter().any(|(_, by)| by.is_negative());
            constant = if flips { -&constant } else { constant.clone() };
            let base = polynomial(factor, flips);
            if *power == 1 { base } else { base.pow(i64::from(*power)) }
        };
        factors.iter().map(write).collect()
    };
    let (mut above, mut below) = (written(&above), written(form.denominator()));
    let size = constant.abs();
    for (factors, number) in [(&mut above, size.numerator()), (&mut below, size.denominator())] {
        factors.splice(0..0, (!number.is_one()).then(|| number.into()));
    }
    let size = if below.is_empty() { Term::product(&above) } else { Term::product(&above) / Term::product(&below) };
    if constant.is_negative() { -size } else { size }
}

fn polynomial(poly: &Poly<Term>, negated: bool) -> Term {
    let mut terms: Vec<Term> = Vec::new();
    for (monomial, by) in poly.terms() {
        let size = weighted(by.abs().into(), render_monomial(monomial));
        terms.push(if by.is_negative() == negated { size } else { -size });
    }
    terms.sort_by_key(|term| *term.op() == Op::Neg);
    Term::total(Sort::Real, &terms)
}
