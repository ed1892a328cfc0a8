//! The normal form: a term as a rational function of atoms.
//!
//! Wherever a term is defined, the equations in use hold and the side conditions are met, its form is
//! defined and has the same value. A vector's form is linear in vector atoms.

mod expectation;
mod linear;
mod scalar;
mod work;

use std::rc::Rc;

pub use expectation::{is_known_at, steps_averaging};
pub use work::TOO_LARGE;

use super::{Rejection, Theorem};
use crate::algebra::work::pay;
use crate::algebra::{Monomial, Poly, Rat, RatFn};
use crate::term::{Map, Op, Relation, Set, Sort, Term};

pub type Form = RatFn<Term>;
type Outcome<T> = Result<T, Rejection>;

const DEEPEST: usize = 3000;

/// Proved equations, each read as a rule that replaces an atom.
#[derive(Clone, Default)]
struct Equations {
    /// Each theorem, with the earlier ones that reduced its left side to the atom.
    theorems: Vec<(Theorem, Vec<usize>)>,
    by_atom: Map<Term, usize>,
    /// An equation that holds on some outcomes only is of no use under an expectation.
    rests_on_an_outcome: bool,
}

/// Computes normal forms modulo a set of equations, and remembers what they relied on.
#[derive(Clone, Default)]
pub struct Normalizer {
    equations: Rc<Equations>,
    forms: Map<Term, Rc<Form>>,
    used: Set<usize>,
    side_conditions: Vec<Term>,
    work: usize,
    depth: usize,
}

impl Normalizer {
    /// A normalizer with the same equations that has not relied on anything yet.
    pub fn fresh(&self) -> Normalizer {
        Normalizer { equations: self.equations.clone(), ..Normalizer::default() }
    }

    /// From now on, replaces the theorem's left side, which must reduce to an atom, by its right side.
    pub fn add_equation(&mut self, theorem: &Theorem) -> Outcome<()> {
        let (Op::Relation(Relation::Equal), &[left, _]) = theorem.conclusion().view() else {
            return Err(Rejection("a rewrite rule must be an equation"));
        };
        // Binders are opened with local variables, about which nothing may be supposed.
        if theorem.hypotheses().iter().any(|fact| fact.symbols().iter().any(|symbol| symbol.is_local())) {
            return Err(Rejection("an equation supposes something of a local variable"));
        }
        let mut probe = self.fresh();
        let atom = if left.is(Sort::Operator) { Some(probe.canonical(left)?) } else { probe.form(left)?.as_variable() };
        let atom =
            atom.filter(|_| probe.side_conditions.is_empty()).ok_or(Rejection("an equation's left side is no atom"))?;
        let needs = probe.used.iter().copied().collect();
        drop(probe);
        let equations = Rc::make_mut(&mut self.equations);
        equations.rests_on_an_outcome |= !theorem.hypotheses().iter().all(|fact| is_known_at(*fact, &[]));
        equations.by_atom.insert(atom, equations.theorems.len());
        equations.theorems.push((theorem.clone(), needs));
        self.forms.clear();
        Ok(())
    }

    /// The equations relied on so far, in the order in which they were added.
    pub(super) fn used_equations(&self) -> Vec<Theorem> {
        let mut used = self.used.clone();
        for (at, (_, needs)) in self.equations.theorems.iter().enumerate().rev() {
            if used.contains(&at) {
                used.extend(needs);
            }
        }
        let theorems = self.equations.theorems.iter().enumerate();
        theorems.filter(|(at, _)| used.contains(at)).map(|(_, (theorem, _))| theorem.clone()).collect()
    }

    pub(super) fn side_conditions(&self) -> &[Term] {
        &self.side_conditions
    }

    /// The form of a closed number or vector.
    pub fn form(&mut self, term: Term) -> Outcome<Rc<Form>> {
        if let Some(known) = self.forms.get(&term) {
            return Ok(known.clone());
        }
        if !term.is_closed() || !(term.is(Sort::Real) || term.is(Sort::Vector)) {
            return Err(Rejection("only closed numbers and vectors have a normal form"));
        }
        // Work is paid for first, since equations that loop never get as far as a result.
        self.spend(if self.depth > DEEPEST { 100 * DEEPEST } else { 8 })?;
        if self.depth > DEEPEST {
            return Err(Rejection("a term or its equations are nested too deeply"));
        }
        self.depth += 1;
        let form = self.compute(term);
        self.depth -= 1;
        let form = form?;
        self.spend(form.size())?;
        self.forms.insert(term, form.clone());
        Ok(form)
    }

    fn compute(&mut self, term: Term) -> Outcome<Rc<Form>> {
        if let Some(body) = term.unfold() {
            return self.form(body);
        }
        Ok(Rc::new(match term.view() {
            (Op::Number(value), _) => Form::constant(value.clone()),
            (Op::ZeroVector, _) => Form::zero(),
            (Op::Add, parts) => {
                let parts = parts.iter().map(|part| self.form(*part)).collect::<Outcome<Vec<_>>>()?;
                self.add(parts.iter().map(|part| &**part))?
            }
            (Op::Neg, &[inner]) => -&*self.form(inner)?,
            (Op::Mul, factors) => factors.iter().try_fold(Form::one(), |product, factor| {
                let factor = self.form(*factor)?;
                self.multiply(&product, &factor)
            })?,
            (Op::Div, &[top, bottom]) => {
                let (top, inverse) = (self.form(top)?, self.reciprocal_of(bottom)?);
                self.multiply(&top, &inverse)?
            }
            (Op::Inner, &[left, right]) => {
                let (left, right) = (self.form(left)?, self.form(right)?);
                self.inner(&left, &right)?
            }
            (Op::Pow, &[base, exponent]) => self.power(base, exponent)?,
            (Op::Norm | Op::Abs | Op::Sqrt | Op::Exp | Op::Log | Op::Ceil | Op::Floor, &[inner]) => {
                self.elementary(term.op(), inner)?
            }
            (Op::Min | Op::Max, &[left, right]) => self.extreme(term.op(), left, right)?,
            (Op::Fold(kind), _) => self.fold(*kind, term)?,
            (Op::Mean(_), _) => self.mean(term)?,
            (Op::Expect, [inner, step @ ..]) => self.expectation(*inner, step)?,
            _ => {
                let args = term.args().iter().map(|arg| self.canonical(*arg)).collect::<Outcome<Vec<_>>>()?;
                let rebuilt = term.with_args(&args);
                match rebuilt.unfold() {
                    Some(body) => return self.form(body),
                    None => self.atom(rebuilt)?,
                }
            }
        }))
    }

    /// One spelling for all terms with this term's normal form, of any sort but facts.
    pub fn canonical(&mut self, term: Term) -> Outcome<Term> {
        match term.checked_sort() {
            Some(sort @ (Sort::Real | Sort::Vector)) => Ok(render(&*self.form(term)?, sort)),
            _ if term.op().binds().is_some() => Ok(term),
            _ => {
                let args = term.args().iter().map(|arg| self.canonical(*arg)).collect::<Outcome<Vec<_>>>()?;
                let rebuilt = term.with_args(&args);
                Ok(self.replacement(rebuilt).unwrap_or(rebuilt))
            }
        }
    }

    fn replacement(&mut self, atom: Term) -> Option<Term> {
        let at = *self.equations.by_atom.get(&atom)?;
        self.used.insert(at);
        Some(self.equations.theorems[at].0.conclusion().args()[1])
    }

    /// The form of a term that no law simplifies further.
    fn atom(&mut self, atom: Term) -> Outcome<Form> {
        match self.replacement(atom) {
            Some(value) => Ok((*self.form(value)?).clone()),
            None => Ok(Form::variable(atom)),
        }
    }

    fn add<'a>(&mut self, parts: impl Iterator<Item = &'a Form> + Clone) -> Outcome<Form> {
        self.charge_for_sum(parts.clone())?;
        self.without_squared_roots(Form::sum(parts))
    }

    /// The product of two forms, at most one of them a vector.
    fn multiply(&mut self, left: &Form, right: &Form) -> Outcome<Form> {
        self.charge(left, right)?;
        self.without_squared_roots(left * right)
    }

    fn inner(&mut self, left: &Form, right: &Form) -> Outcome<Form> {
        self.charge(left, right)?;
        let (rows, columns) = (coordinates(left), coordinates(right));
        self.spend(4 * rows.len() * columns.len())?;
        let (mut terms, mut rewritten) = (Vec::new(), Vec::new());
        for (u, row) in &rows {
            for (v, column) in &columns {
                let atom = (*u).min(*v).dot((*u).max(*v));
                if self.equations.by_atom.contains_key(&atom) {
                    rewritten.push(self.atom(atom)? * Form::from(row * column));
                } else {
                    terms.extend((row * column).times_term(&Monomial::power(atom, 1), &Rat::ONE).into_terms());
                }
            }
        }
        rewritten.push(Poly::from_terms(terms).into());
        let below = Form::over(Poly::one(), left.denominator()) * Form::over(Poly::one(), right.denominator());
        self.without_squared_roots(Form::sum(&rewritten) * below)
    }
}

/// The vector atoms in a vector's form, each with the numerator of its coefficient.
pub fn coordinates(vector: &Form) -> Vec<(Term, Poly<Term>)> {
    let groups = vector.numerator().collect(|atom| atom.is(Sort::Vector));
    groups.into_iter().map(|(atom, coefficient)| (render_monomial(&atom), coefficient)).collect()
}

/// A term of this sort with this form.
pub fn render(form: &Form, sort: Sort) -> Term {
    let top = if form.is_zero() { Term::zero(sort) } else { render_poly(form.numerator()) };
    let below: Vec<Term> =
        form.denominator().iter().map(|(factor, power)| raised(render_poly(factor), *power)).collect();
    if below.is_empty() { top } else { top / Term::product(&below) }
}

pub fn render_poly(poly: &Poly<Term>) -> Term {
    pay(poly.terms().len() / 32 * 128);
    let render_term = |(monomial, value): &(Monomial<Term>, Rat)| match (monomial.is_one(), value.is_one()) {
        (true, _) => value.clone().into(),
        (_, true) => render_monomial(monomial),
        _ => Term::from(value.clone()) * render_monomial(monomial),
    };
    Term::total(Sort::Real, &poly.terms().iter().map(render_term).collect::<Vec<_>>())
}

pub fn render_monomial(monomial: &Monomial<Term>) -> Term {
    Term::product(&monomial.powers().iter().map(|&(atom, power)| raised(atom, power)).collect::<Vec<_>>())
}

fn raised(base: Term, power: u32) -> Term {
    if power == 1 { base } else { base.pow(i64::from(power)) }
}

/// Whether a form is one of 0, 1, 2, …, judging by its shape.
pub fn is_natural(form: &Form) -> bool {
    let natural = |(monomial, value): &(Monomial<Term>, Rat)| {
        value.is_integer() && value.is_positive() && monomial.powers().iter().all(|(atom, _)| atom.is_natural())
    };
    form.as_poly().is_some_and(|poly| poly.terms().iter().all(natural))
}
