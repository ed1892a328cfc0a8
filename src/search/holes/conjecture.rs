//! A closed form for the values of a sweep. It fits them, and is not proved.

use super::fit;
use super::numbers::{evaluate, tidy, tidy_root};
use super::sample::Setting;
use crate::algebra::Rat;
use crate::kernel::{Form, Normalizer};
use crate::search::solver::{Real, Wide, recognize};
use crate::term::{Op, Term};

/// How many more values than coefficients a closed form must fit.
const SPARE: usize = 2;
/// A value that has no closed form is proved to within this, relatively, and so is its square.
const ROUNDING: f64 = 2e-6;

/// A formula in `variable` that gives each value at its place. Other parameters may occur as a common factor.
pub fn conjecture(variable: Term, values: &[(Rat, Term)]) -> Option<Term> {
    let mut normalizer = Normalizer::default();
    let first = normalizer.form(values.first()?.1).ok().filter(|first| !first.is_zero())?;
    let unit = tidy(&first.scale(&first.numerator().content().recip()), &Setting::default());
    let number =
        |(place, value): &(Rat, Term)| Some((place.clone(), normalizer.form(*value / unit).ok()?.as_constant()?));
    let formula = of_numbers(variable, &values.iter().map(number).collect::<Option<Vec<_>>>()?)?;
    Some(match formula.view() {
        _ if unit == 1.into() => formula,
        (Op::Div, &[top, bottom]) if top == 1.into() => unit / bottom,
        _ => unit * formula,
    })
}

/// A power, a quotient of polynomials, or a root of one.
fn of_numbers(variable: Term, values: &[(Rat, Rat)]) -> Option<Term> {
    let at = |place: &Rat| Setting::from_iter([(variable, place.clone())]);
    let last = at(&values.last()?.0);
    let rooted = || {
        let square = |(place, value): &(Rat, Rat)| {
            let square = Wide::near(&value.pow(2));
            Some((place.clone(), recognize(square, ROUNDING * square.magnitude())?))
        };
        Some(tidy_root(
            &rational(variable, &values.iter().map(square).collect::<Option<Vec<_>>>()?)?,
            std::slice::from_ref(&last),
        ))
    };
    let fits = |formula: &Term| {
        let near = |(place, value): &(Rat, Rat)| {
            Some((evaluate(*formula, &at(place))? - value).abs().to_f64() <= ROUNDING * value.abs().to_f64())
        };
        values.iter().all(|point| near(point) == Some(true))
    };
    let quotient = || rational(variable, values).map(|form| tidy(&form, &last));
    [quotient(), geometric(variable, values), rooted()].into_iter().flatten().find(fits)
}

fn rational(variable: Term, values: &[(Rat, Rat)]) -> Option<Form> {
    let mut observations = values.iter().map(|(place, value)| (vec![place.clone()], Wide::near(value), 0.0));
    let equation = fit::equation(&[variable], SPARE, &mut || observations.next())?;
    let [(form, 0, _)] = &fit::solutions(&equation)[..] else { return None };
    let gives = |(place, value): &(Rat, Rat)| {
        form.substitute(variable, &Form::constant(place.clone())).and_then(|at| at.as_constant()).as_ref()
            == Some(value)
    };
    values.iter().all(gives).then(|| form.clone())
}

fn geometric(variable: Term, values: &[(Rat, Rat)]) -> Option<Term> {
    let [(start, first), (next, second), rest @ ..] = values else { return None };
    if rest.len() < SPARE || first.is_zero() || !(next - start).is_one() {
        return None;
    }
    let ratio = Term::from(second / first);
    let factor = evaluate(Term::from(first.clone()) / ratio.pow(start.clone()), &Setting::default())?;
    Some(if factor.is_one() { ratio.pow(variable) } else { Term::from(factor) * ratio.pow(variable) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::solver::simplest_rational;
    use crate::term::{Role, Sort, Symbol};

    fn guess(count: i64, value: impl Fn(i64) -> Rat) -> Option<String> {
        let steps = Symbol::new("N", 0, Sort::Natural, Role::Fixed, &[]);
        let values: Vec<_> = (1..=count).map(|n| (n.into(), value(n).into())).collect();
        conjecture(steps.into(), &values).map(|formula| formula.to_string())
    }

    #[test]
    fn fits_quotients_powers_and_roots() {
        assert_eq!(guess(5, |n| Rat::new(1, 4 * n + 2)).unwrap(), "1/(2 (1 + 2 N))");
        assert_eq!(guess(4, |n| Rat::new(1, 4).pow(n as u32)).unwrap(), "(1/4)^N");
        let root = |n: i64| 1.0 / ((n + 1) as f64).sqrt();
        assert_eq!(guess(8, |n| simplest_rational(root(n), root(n) * 1.000_000_9)).unwrap(), "1/sqrt(1 + N)");
    }

    #[test]
    fn too_few_values_or_one_stray_value_give_nothing() {
        assert_eq!(guess(3, |n| Rat::new(1, 4 * n + 2)), None);
        assert_eq!(guess(9, |n| Rat::new(1, 4 * n + 2 + i64::from(n == 9))), None);
    }
}
