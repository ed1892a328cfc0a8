//! Guesses a formula from values that are known to ten or twenty digits.

use crate::algebra::{Monomial, Poly, Rat};
use crate::kernel::Form;
use crate::search::solver::dense::{add_scaled, dot};
use crate::search::solver::{Real, Wide, recognize};
use crate::term::Term;

const MOST_COEFFICIENTS: usize = 64;

/// Values of the variables, that of the function there, and its relative error.
pub type Observation = (Vec<Rat>, Wide, f64);

/// The coefficients of 1, `c` and `c²` in an equation for the function `c`.
pub type Equation = [Poly<Term>; 3];

/// The simplest polynomial equation that a function meets. `observe` gives a new observation on each call,
/// and an equation must fit `spare` more of them than it has coefficients.
pub fn equation(
    variables: &[Term],
    spare: usize,
    observe: &mut dyn FnMut() -> Option<Observation>,
) -> Option<Equation> {
    let mut observations = Vec::new();
    let rational = (0..=10).flat_map(|degree| {
        [[degree, 0], [0, degree], [degree, degree.min(2)], [degree, degree]]
            .map(|[above, below]| [Some(above), Some(below), None])
    });
    let algebraic = (1..=6).flat_map(|degree| [[Some(degree), None, Some(degree)], [Some(degree); 3]]);
    let mut shapes: Vec<Vec<(Monomial<Term>, usize)>> =
        rational.chain(algebraic).map(|degrees| terms(variables, degrees)).collect();
    shapes.sort_by_key(Vec::len);
    shapes.dedup();
    for shape in shapes.iter().take_while(|shape| shape.len() <= MOST_COEFFICIENTS) {
        while observations.len() < shape.len() + spare {
            observations.push(observe()?);
        }
        let column = |(monomial, power): &(Monomial<Term>, usize)| -> Vec<Wide> {
            let entry = |(at, value, _): &Observation| {
                let factors = variables
                    .iter()
                    .zip(at)
                    .flat_map(|(name, at)| vec![Wide::near(at); monomial.degree_in(*name) as usize]);
                factors.chain(vec![*value; *power]).fold(Wide::from(1.0), |product, factor| product * factor)
            };
            observations.iter().map(entry).collect()
        };
        let negligible = observations.iter().fold(1e-15, |most, (_, _, error)| f64::max(most, 10.0 * error));
        if let Some(weights) = dependency(&shape.iter().map(column).collect::<Vec<_>>(), negligible) {
            let part = |power: usize| {
                let terms = shape.iter().zip(&weights).filter(|(term, _)| term.1 == power);
                Poly::from_terms(terms.map(|(term, weight)| (term.0.clone(), weight.clone())).collect())
            };
            return Some([0, 1, 2].map(part));
        }
    }
    None
}

/// The monomials up to each degree, paired with the powers 0, 1 and 2 of the function, lowest degree first.
fn terms(variables: &[Term], degrees: [Option<u32>; 3]) -> Vec<(Monomial<Term>, usize)> {
    let mut terms = Vec::new();
    for (power, most) in degrees.into_iter().enumerate().filter_map(|(power, most)| Some((power, most?))) {
        let mut monomials = vec![Monomial::one()];
        for &name in variables {
            let raised = |base: &Monomial<Term>| {
                (1..=most - base.degree()).map(|by| base.times(&Monomial::power(name, by))).collect::<Vec<_>>()
            };
            monomials.extend(monomials.iter().flat_map(raised).take(MOST_COEFFICIENTS).collect::<Vec<_>>());
        }
        terms.extend(monomials.into_iter().map(|monomial| (monomial, power)));
    }
    terms.sort_by_key(|(monomial, power)| (monomial.degree(), *power));
    terms
}

/// Simple rational weights with which the first few columns sum to zero.
fn dependency(columns: &[Vec<Wide>], negligible: f64) -> Option<Vec<Rat>> {
    let length = |column: &[Wide]| dot(column, column).sqrt().narrow();
    // Each orthogonalized column, followed by the weights that make it from the given ones.
    let mut basis: Vec<Vec<Wide>> = Vec::new();
    for (at, column) in columns.iter().enumerate() {
        let rows = column.len();
        let mut rest: Vec<Wide> =
            column.iter().copied().chain((0..columns.len()).map(|other| f64::from(other == at).into())).collect();
        for earlier in &basis {
            let share = dot(&rest[..rows], &earlier[..rows]) / dot(&earlier[..rows], &earlier[..rows]);
            add_scaled(&mut rest, -share, earlier);
        }
        if length(&rest[..rows]) > negligible * length(column) {
            basis.push(rest);
            continue;
        }
        return [1e-16, 1e-13, 1e-10, 1e-7, 1e-5].into_iter().find_map(|error| {
            let simple = |(weight, other): (&Wide, &Vec<Wide>)| match weight.magnitude() * length(other)
                <= error * length(column)
            {
                true => Some(Rat::ZERO),
                false => recognize(*weight, error * weight.magnitude()),
            };
            let weights = rest[rows..].iter().zip(columns).map(simple).collect::<Option<Vec<Rat>>>()?;
            let mut sum = vec![Wide::ZERO; rows];
            weights.iter().zip(columns).for_each(|(weight, other)| add_scaled(&mut sum, Wide::near(weight), other));
            (length(&sum) <= negligible * length(column)).then_some(weights)
        });
    }
    None
}

/// The solutions of an equation, each as `rational + sign · √radicand`.
pub fn solutions([constant, linear, square]: &Equation) -> Vec<(Form, i64, Form)> {
    let form = |poly: &Poly<Term>| Form::from(poly.clone());
    match (form(square).recip(), form(linear).recip()) {
        (Some(inverse), _) => {
            let middle = (form(linear) * &inverse).scale(&Rat::new(-1, 2));
            let radicand = middle.pow(2) - form(constant) * inverse;
            match square_root(&radicand) {
                Some(root) => [&middle + &root, &middle - &root].map(|solution| (solution, 0, Form::zero())).into(),
                None => [1, -1].map(|sign| (middle.clone(), sign, radicand.clone())).into(),
            }
        }
        (None, Some(inverse)) => vec![(-&(form(constant) * inverse), 0, Form::zero())],
        (None, None) => Vec::new(),
    }
}

/// Values on both sides of a kink meet the product of the two pieces' equations, whose radicand is a square.
fn square_root(form: &Form) -> Option<Form> {
    let below = form.denominator().iter().fold(Poly::one(), |all, (factor, power)| all * factor.pow(*power));
    Some(Form::from((form.numerator() * &below).square_root()?) * Form::from(below).recip()?)
}
