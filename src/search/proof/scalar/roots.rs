//! Changes of variables that free square roots from their relations, as μ = q² L does for q = √(μ/L).
//!
//! The kernel's normal form undoes them, so they leave no trace in a certificate.

use crate::algebra::Poly;
use crate::kernel::{Form, Normalizer};
use crate::term::{Op, Term};

#[derive(Clone, Default)]
pub struct Roots {
    /// In order: a variable, its power (1 or 2), and that power's value.
    substitutions: Vec<(Term, u32, Form)>,
    /// The roots that remain, with their squares.
    pub squares: Vec<(Term, Form)>,
}

/// The roots and absolute values among the atoms, and under them, innermost first.
fn roots_in(atoms: &[Term], normalizer: &mut Normalizer, found: &mut Vec<(Term, Form)>) {
    for &atom in atoms {
        let square = match atom.view() {
            (Op::Sqrt, &[value]) => value,
            (Op::Abs, &[value]) => value * value,
            _ => continue,
        };
        if let Some(square) = normalizer.form(square).ok().filter(|_| found.iter().all(|(root, _)| *root != atom)) {
            roots_in(&square.variables(), normalizer, found);
            found.push((atom, (*square).clone()));
        }
    }
}

impl Roots {
    /// `only_squared` says which variables may be eliminated through their squares alone.
    pub fn new(
        atoms: &[Term],
        normalizer: &mut Normalizer,
        eliminable: impl Fn(Term) -> bool,
        only_squared: impl Fn(Term) -> bool,
    ) -> Roots {
        let (mut found, mut roots) = (Vec::new(), Roots::default());
        roots_in(atoms, normalizer, &mut found);
        found.sort_by_cached_key(|(root, _)| root.subterms().len());
        for (root, square) in found {
            let Some(square) = roots.apply(&square) else { continue };
            let relation = &square - Form::variable(root).pow(2);
            let solve_for = |variable: Term| {
                let coefficients = relation.numerator().coefficients_in(variable);
                let power = coefficients.len() as u32 - 1;
                let (lead, is_root) = (coefficients.last()?, matches!(variable.op(), Op::Sqrt | Op::Abs));
                // Only factors of the denominator are known to be nonzero; a monomial in names is usual, but a root is often zero.
                let fits = !is_root
                    && eliminable(variable)
                    && lead.terms().len() == 1
                    && lead.variables().iter().all(|factor| *factor == root || *factor.op() != Op::Sqrt)
                    && (power == 1 || (power == 2 && coefficients[1].is_zero() && only_squared(variable)));
                let value = -&Form::from(coefficients[0].clone()) * Form::from(lead.clone()).recip()?;
                fits.then_some(((power, lead.degree(), lead.degree_in(root)), (variable, power, value)))
            };
            match square
                .variables()
                .into_iter()
                .filter_map(solve_for)
                .min_by_key(|(cost, _)| *cost)
                .filter(|_| *root.op() == Op::Sqrt)
            {
                Some((_, substitution)) => roots.substitutions.push(substitution),
                None => roots.squares.push((root, square)),
            }
        }
        let squares = std::mem::take(&mut roots.squares);
        roots.squares = squares.into_iter().filter_map(|(root, square)| Some((root, roots.apply(&square)?))).collect();
        roots
    }

    /// Writes one inner product through this norm, so that the norm's powers stay powers.
    pub fn free_norm(&mut self, norm: Term, normalizer: &mut Normalizer) -> Option<()> {
        let relation = self.apply(&(&*normalizer.form(norm.pow(2)).ok()? - Form::variable(norm).pow(2)))?;
        let (product, slope) =
            relation.as_poly()?.variables().into_iter().filter(|atom| *atom.op() == Op::Inner).find_map(|atom| {
                let [_, slope] = &relation.numerator().coefficients_in(atom)[..] else { return None };
                Some((atom, slope.as_constant()?))
            })?;
        self.substitutions.push((product, 1, Form::variable(product) - relation.scale(&slope.recip())));
        Some(())
    }

    /// The variables that were eliminated through their squares, with those squares.
    pub fn eliminated_squares(&self) -> impl Iterator<Item = (Term, Option<Form>)> {
        self.substitutions
            .iter()
            .filter(|(_, power, _)| *power == 2)
            .map(|(variable, _, value)| (*variable, self.apply(value)))
    }

    /// The form in the new variables; `None` if it has an odd power of a variable of which only the square is known.
    pub fn apply(&self, form: &Form) -> Option<Form> {
        let mut form = form.clone();
        for (variable, power, value) in &self.substitutions {
            if !form.variables().contains(variable) {
                continue;
            }
            form = match power {
                1 => form.substitute(*variable, value)?,
                _ => {
                    let below = form
                        .denominator()
                        .iter()
                        .fold(Poly::one(), |product, (factor, power)| product * factor.pow(*power));
                    let [top, bottom] = [form.numerator(), &below].map(|poly| with_square(poly, *variable, value));
                    Some(top * bottom.recip()?).filter(|form| !form.variables().contains(variable))?
                }
            };
        }
        Some(self.reduce(form))
    }

    /// The form without squares of the remaining roots above the line.
    pub fn reduce(&self, mut form: Form) -> Form {
        for (root, square) in self.squares.iter().rev() {
            if form.numerator().degree_in(*root) > 1 {
                form = with_square(form.numerator(), *root, square) * Form::over(Poly::one(), form.denominator());
            }
        }
        form
    }
}

fn with_square(poly: &Poly<Term>, variable: Term, square: &Form) -> Form {
    poly.coefficients_in(variable).chunks(2).rev().fold(Form::zero(), |sum, pair| {
        let odd = pair.get(1).map_or_else(Poly::zero, |coefficient| coefficient * Poly::variable(variable));
        sum * square + Form::from(&pair[0] + odd)
    })
}
