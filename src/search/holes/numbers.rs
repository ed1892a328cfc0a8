//! Values and tidy spellings of formulas in the parameters.

use super::sample::Setting;
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, render_monomial};
use crate::search::factored;
use crate::search::solver::{Real, Wide, dyadic, exact};
use crate::term::{Op, Sort, Term};

/// A power with more bits than this is worked out in floats.
const LONGEST_POWER: u64 = 100_000;

/// The term's value: exact if it is rational, to 100 bits under square roots, and to 50 under other functions.
pub fn evaluate(term: Term, setting: &Setting) -> Option<Rat> {
    if let Some(value) = setting.get(&term).or(term.as_number()) {
        return Some(value.clone());
    }
    if let Some(body) = term.unfold() {
        return evaluate(body, setting);
    }
    let args = term.args().iter().map(|arg| evaluate(*arg, setting)).collect::<Option<Vec<Rat>>>()?;
    let rough = |value: f64| value.is_finite().then(|| exact(value));
    match (term.op(), &args[..]) {
        (Op::Add, _) => args.into_iter().reduce(|a, b| a + b),
        (Op::Mul, _) => args.into_iter().reduce(|a, b| a * b),
        (Op::Min, _) => args.into_iter().min(),
        (Op::Max, _) => args.into_iter().max(),
        (Op::Neg, [a]) => Some(-a),
        (Op::Abs, [a]) => Some(a.abs()),
        (Op::Ceil, [a]) => Some(a.ceil()),
        (Op::Floor, [a]) => Some(a.floor()),
        (Op::Div, [a, b]) => (!b.is_zero()).then(|| a / b),
        (Op::Sqrt, [a]) => (!a.is_negative()).then(|| a.sqrt().unwrap_or_else(|| dyadic(Wide::near(a).sqrt(), 100))),
        (Op::Exp, [a]) => rough(libm::exp(a.to_f64())),
        (Op::Log, [a]) => rough(libm::log(a.to_f64())),
        (Op::Pow, [a, b]) => {
            match b.to_i64().filter(|power| a.bits().saturating_mul(power.unsigned_abs()) <= LONGEST_POWER) {
                Some(power @ 0..=1000) => Some(a.pow(power as u32)),
                Some(power @ -1000..0) => (!a.is_zero()).then(|| a.recip().pow(-power as u32)),
                _ => rough(libm::pow(a.to_f64(), b.to_f64())),
            }
        }
        _ => None,
    }
}

/// What the form tends to as `variable` grows, if that is finite.
pub fn limit(form: &Form, variable: Term) -> Option<Form> {
    form.substitute(variable, &Form::variable(variable).recip()?)?.substitute(variable, &Form::zero())
}

/// The form as a product of factors, each written so that it is positive at `setting`.
pub fn tidy(form: &Form, setting: &Setting) -> Term {
    factored(form, spell, |factor| evaluate(factor, setting).is_some_and(|value| value.is_negative()))
}

/// A polynomial by rising degree, with a positive term first if it has one.
fn spell(poly: &Poly<Term>) -> Term {
    let mut terms = poly.terms().to_vec();
    terms.sort_by_cached_key(|(monomial, _)| (monomial.degree(), render_monomial(monomial).to_string()));
    if let Some(at) = terms.iter().position(|(_, value)| value.is_positive()) {
        terms[..=at].rotate_right(1);
    }
    let mut parts = Vec::new();
    for (monomial, value) in terms {
        let power = |&(atom, power): &(Term, u32)| if power == 1 { atom } else { atom.pow(i64::from(power)) };
        let mut factors: Vec<Term> = monomial.powers().iter().map(power).collect();
        factors.sort_by_cached_key(Term::to_string);
        if !value.abs().is_one() {
            factors.insert(0, value.abs().into());
        }
        parts.push(if value.is_negative() { -Term::product(&factors) } else { Term::product(&factors) });
    }
    Term::total(Sort::Real, &parts)
}

/// A square root with the squares taken out of it, for the region of which there are these samples.
pub fn tidy_root(form: &Form, settings: &[Setting]) -> Term {
    let setting = &settings[0];
    let (content, factors) = form.numerator().factors();
    let halved = |factors: &[(Poly<Term>, u32)]| {
        factors.iter().fold(Form::one(), |all, (factor, power)| all * Form::from(factor.pow(power / 2)))
    };
    let plain = content.abs().sqrt().or_else(|| content.numerator().abs().sqrt().filter(|_| content.is_integer()));
    let outside = halved(&factors).scale(&plain.unwrap_or(Rat::ONE))
        * halved(form.denominator()).recip().unwrap_or_else(Form::one);
    let Some(inside) = outside.pow(2).recip().map(|inverse| form * inverse) else { return 0.into() };
    let negative = evaluate(tidy(&outside, setting), setting).is_some_and(|value| value.is_negative());
    let outside = tidy(&if negative { -&outside } else { outside }, setting);
    let changes_sign = settings.iter().any(|at| evaluate(outside, at).is_some_and(|value| value.is_negative()));
    let outside = if changes_sign { outside.under(Op::Abs) } else { outside };
    if let Some(below) = inside.recip().filter(|below| below.as_poly().is_some() && below.as_constant().is_none()) {
        let root = tidy(&below, setting).under(Op::Sqrt);
        return match (outside.view(), outside.as_number()) {
            ((Op::Div, &[top, bottom]), _) => top / (bottom * root),
            (_, Some(number)) if !number.is_integer() => {
                Term::from(number.numerator()) / (Term::from(number.denominator()) * root)
            }
            _ => outside / root,
        };
    }
    match tidy(&inside, setting) {
        one if one == 1.into() => outside,
        inside if outside == 1.into() => inside.under(Op::Sqrt),
        inside => outside * inside.under(Op::Sqrt),
    }
}
