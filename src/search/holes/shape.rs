//! Restates a claim so that its hole is a coefficient of a quadratic inequality.

use super::model::{Model, is_hole, is_parameter, roots};
use super::numbers::{evaluate, limit, tidy, tidy_root};
use super::sample::Setting;
use super::{Question, Unfilled};
use crate::algebra::{Monomial, Poly, Rat};
use crate::kernel::{Form, Normalizer, Schema, render};
use crate::term::{Class, Fold, Op, Relation, Role, Sort, Symbol, Term};

pub struct Shape {
    /// An inequality that is affine in the hole, and from which the claim follows.
    pub fact: Term,
    pub hole: Symbol,
    /// The terms in the claim's own hole that stand in the place of the hole in `fact`, innermost first.
    layers: Vec<Term>,
    /// Facts about what `fact` has in place of unknown numbers, and of the norms that squaring would not remove.
    pub norms: Vec<Term>,
    /// `fact` before it was multiplied out.
    written: Term,
}

/// Whether a form is `a + b · hole`, for all the holes together.
pub fn is_affine(form: &Form) -> bool {
    let open = |atom: Term| atom.symbols().iter().any(|name| is_hole(*name));
    let plain = |(monomial, _): &(Monomial<Term>, Poly<Term>)| {
        monomial.degree() <= 1 && monomial.powers().iter().all(|(atom, _)| atom.head().is_some_and(is_hole))
    };
    form.numerator().collect(open).iter().all(plain)
        && form.denominator().iter().all(|(factor, _)| !factor.variables().into_iter().any(open))
}

/// Whether no term of a form has two factors that depend on vectors, roots aside. A least norm counts as a root.
fn has_no_product(form: &Form) -> bool {
    let counts = |atom: Term| !is_parameter(atom) && !atom.head().is_some_and(is_hole) && !is_root(atom);
    form.numerator().collect(counts).iter().all(|(monomial, _)| monomial.degree() <= 1)
}

fn is_root(atom: Term) -> bool {
    match atom.view() {
        (Op::Fold(Fold::Min | Fold::Max), [_, _, body]) => is_root(*body),
        (Op::Min | Op::Max, parts) => parts.iter().all(|part| is_root(*part)),
        (op, _) => matches!(op, Op::Norm | Op::Sqrt),
    }
}

fn is_quadratic(form: &Form) -> bool {
    let is_open = |atom: Term| is_root(atom) && !is_parameter(atom);
    let squared = |(monomial, rest): &(Monomial<Term>, Poly<Term>)| {
        let alone = rest.variables().into_iter().all(|atom| is_parameter(atom) || atom.head().is_some_and(is_hole));
        monomial.is_one() || alone && matches!(monomial.powers(), [(_, 2)])
    };
    has_no_product(form) && form.numerator().collect(is_open).iter().all(squared)
}

/// For a relation between norms or roots: that between the squares of its sides, if that is quadratic.
pub fn squared(fact: Term) -> Option<Term> {
    let has_root = difference(fact).ok()?.variables().into_iter().any(|atom| is_root(atom) && !is_parameter(atom));
    let squared = has_root.then(|| fact.with_args(&[0, 1].map(|side| fact.args()[side].pow(2))))?;
    let is_done = |form: &Form| roots(form).is_empty() && is_quadratic(form);
    (!is_done(&difference(fact).ok()?) && is_done(&difference(squared).ok()?)).then_some(squared)
}

fn difference(fact: Term) -> Result<Form, Unfilled> {
    let (difference, _) =
        fact.as_difference().ok_or_else(|| Unfilled::new("a hole must stand in a relation or a class"))?;
    Ok((*Normalizer::default().form(difference)?).clone())
}

/// The value that makes an equation an identity, if one does.
pub fn identity(difference: &Form, hole: Symbol) -> Option<Form> {
    let form = Some(difference).filter(|form| is_affine(form))?;
    let [constant, slope] = &form.numerator().coefficients_in(hole.into())[..] else { return None };
    let value = -&Form::from(constant.clone()) * Form::from(slope.clone()).recip()?;
    value.variables().into_iter().all(is_parameter).then_some(value)
}

impl Shape {
    pub fn of(question: &Question, hole: Symbol) -> Result<Shape, Unfilled> {
        let claim = question.goal.fact;
        let open = Term::from(hole);
        let fact = inequality(claim.substitute(&[(hole, open)]))?;
        let mut shape = Shape { fact, hole, layers: Vec::new(), norms: Vec::new(), written: fact };
        if !is_affine(&difference(fact)?) {
            let is_number = |term: &Term| {
                term.is(Sort::Real)
                    && term.is_closed()
                    && term.symbols().iter().all(|name| matches!(name.sort(), Sort::Real | Sort::Natural))
            };
            if let Some(layer) = fact.subterms().into_iter().find(|term| term.mentions(hole) && is_number(term)) {
                let stand_in = Symbol::new("", 0, Sort::Real, Role::Hole, &[]);
                let replaced = fact.transform(|term, _| (term == layer).then(|| stand_in.into()));
                if !replaced.mentions(hole) {
                    shape.fact = replaced.substitute(&[(stand_in, open)]);
                    shape.layers.push(layer);
                }
            }
        }
        if difference(shape.fact)?.denominator().iter().any(|(factor, _)| factor.degree_in(open) > 0) {
            shape.replace(Term::from(1) / open, Term::from(1) / open);
        }
        shape.written = shape.fact;
        let linear = difference(shape.fact)?;
        if let Some(lifted) = lifted(&linear, &unknowns(question, &linear, hole)) {
            shape.fact = lifted.at_least(0);
            shape.norms.push(helper("1", 0, Sort::Vector).norm_squared().equals(1));
        } else if let Some(squared) = squared(shape.fact) {
            shape.fact = squared;
            shape.replace(open.under(Op::Sqrt), open.pow(2));
        } else if !roots(&linear).is_empty() {
            shape.replace_norms(linear);
        }
        let form = difference(shape.fact)?;
        if !is_affine(&form) || !roots(&form).is_empty() {
            return Err(Unfilled::new(
                "the claim is not linear in its hole, even when squared; put the hole in front of a term",
            ));
        }
        if form.numerator().degree_in(open) == 0 {
            return Err(Unfilled::new("the hole cancels out of the claim, so no value is best"));
        }
        // Without the roots and quotients of the hole, the fact is defined for all its values.
        if !shape.layers.is_empty() {
            shape.fact = render(&form, Sort::Real).at_least(0);
        }
        Ok(shape)
    }

    /// The model of `fact`. Unless it is to be `exact`, irrational steps are rounded.
    pub fn model(&self, question: &Question, exact: bool) -> Result<Model, Unfilled> {
        let (build, conditions) = (if exact { Model::exact } else { Model::new }, &question.goal.conditions[..]);
        Ok(Model {
            written: self.written,
            ..build(question.assumptions, &[conditions, &self.norms].concat(), self.fact)?
        })
    }

    /// A norm on the smaller side is its vector's largest inner product with one of length at most 1. Any other root
    /// becomes a parameter, which serves if the best constant turns out not to depend on it.
    fn replace_norms(&mut self, mut form: Form) {
        for (serial, root) in (0..).zip(roots(&form)) {
            let [direction, length] = [Sort::Vector, Sort::Real].map(|sort| helper(&root.to_string(), serial, sort));
            let is_small = form.numerator().derivative(root).terms().iter().all(|(_, value)| value.is_negative());
            let along = (is_small && *root.op() == Op::Norm)
                .then(|| form.substitute(root, &*Normalizer::default().form(root.args()[0].dot(direction)).ok()?));
            if let Some(linear) = along.flatten().filter(has_no_product) {
                form = linear;
                self.norms.push(direction.norm_squared().at_most(1));
            } else if let Some(named) = form.substitute(root, &Form::variable(length)) {
                form = named;
                self.norms.extend([length.exceeds(0), root.pow(2).equals(length.pow(2))]);
            }
        }
        self.fact = render(&form, Sort::Real).at_least(0);
    }

    /// The value, or if it depends on roots that became parameters, its limits as each of them shrinks or grows.
    pub fn free_of_norms(&self, value: Term, setting: &Setting) -> Vec<Term> {
        let lengths = self.norms.iter().map(|fact| fact.args()[0]).filter(|length| length.head().is_some());
        let ends = |value: Term, length: Term| -> Vec<Term> {
            let form = Normalizer::default().form(value).ok();
            let ends = form.iter().flat_map(|form| [form.substitute(length, &Form::zero()), limit(form, length)]);
            ends.flatten().map(|end| tidy(&end, setting)).collect()
        };
        lengths.fold(vec![value], |values, length| {
            let is_free = |value: &Term| !value.subterms().contains(&length);
            let freed =
                values.into_iter().flat_map(|value| if is_free(&value) { vec![value] } else { ends(value, length) });
            freed.filter(is_free).collect()
        })
    }

    /// The constant of the restated fact, for one of the claim.
    pub fn restated(&self, value: &Rat, setting: &Setting) -> Option<Rat> {
        let wrapped = |value: Rat, layer: &Term| evaluate(layer.substitute(&[(self.hole, value.into())]), setting);
        self.layers.iter().try_fold(value.clone(), wrapped)
    }

    /// Writes the hole as `by`, so that the new hole means `meaning`.
    fn replace(&mut self, by: Term, meaning: Term) {
        self.fact = self.fact.substitute(&[(self.hole, by)]);
        self.layers.push(meaning);
    }

    /// The claim's constant, for a constant of the restated fact. The settings are samples of the region.
    pub fn constant(&self, value: Term, settings: &[Setting]) -> Option<Term> {
        if self.layers.is_empty() {
            return Some(value);
        }
        let setting = settings.first()?;
        if let (Op::Max | Op::Min, &[a, b]) = value.view() {
            let op = if self.keeps_order(setting) == (*value.op() == Op::Max) { Op::Max } else { Op::Min };
            return Some(Term::new(op, &[self.constant(a, settings)?, self.constant(b, settings)?]));
        }
        let solved = self.layers.iter().rev().try_fold(value, |value, layer| self.invert(*layer, value, settings))?;
        let form = Normalizer::default().form(solved).ok()?;
        Some(if form.variables().iter().all(|atom| atom.head().is_some()) { tidy(&form, setting) } else { solved })
    }

    /// Whether the claim's constant grows with that of the restated fact.
    pub fn keeps_order(&self, setting: &Setting) -> bool {
        let at = |part: i64| evaluate(self.constant(Rat::new(1, part).into(), std::slice::from_ref(setting))?, setting);
        at(3) < at(2)
    }

    /// Solves `layer = value` for the hole, taking nonnegative roots.
    fn invert(&self, layer: Term, value: Term, settings: &[Setting]) -> Option<Term> {
        if layer == self.hole.into() {
            return Some(value);
        }
        let (open, others): (Vec<Term>, Vec<Term>) = layer.args().iter().partition(|arg| arg.mentions(self.hole));
        let [inner] = open[..] else { return None };
        let first = inner == layer.args()[0];
        let value = match layer.op() {
            Op::Add => value - Term::total(Sort::Real, &others),
            Op::Mul => value / Term::product(&others),
            Op::Neg => -value,
            Op::Div if first => value * others[0],
            Op::Div => others[0] / value,
            Op::Sqrt => value.pow(2),
            Op::Pow if others[0] == 2.into() && first => tidy_root(&*Normalizer::default().form(value).ok()?, settings),
            Op::Pow if first => root(value, others[0], &settings[0]),
            _ => return None,
        };
        self.invert(inner, value, settings)
    }
}

/// No file declares this many names.
const FIRST_HELPER: u32 = u32::MAX / 8;

/// A name that only the restated fact has.
fn helper(name: &str, number: u32, sort: Sort) -> Term {
    Symbol::new(name, FIRST_HELPER + number, sort, Role::Fixed, &[]).into()
}

pub fn is_helper(term: Term) -> bool {
    term.head().is_some_and(|name| name.role() == Role::Fixed && name.serial() >= FIRST_HELPER)
}

/// The numbers of which nothing is assumed, if one of them is bound by `for all` or multiplies the hole.
/// The constant is then to serve for all their values.
fn unknowns(question: &Question, form: &Form, hole: Symbol) -> Vec<Term> {
    let stated = question.assumptions.iter().map(|formula| formula.closed()).chain(question.goal.conditions.clone());
    let stated: Vec<Term> = stated.collect();
    let is_free =
        |name: Symbol| name.sort() == Sort::Real && !is_hole(name) && !stated.iter().any(|fact| fact.mentions(name));
    let mut free = form.variables();
    free.retain(|atom| atom.head().is_some_and(is_free));
    let slope = form.numerator().derivative(hole.into()).variables();
    if !free.iter().any(|atom| slope.contains(atom)) {
        free.retain(|atom| atom.head().is_some_and(|name| name.role() == Role::Variable));
    }
    free
}

/// A quadratic in these numbers as one in vectors, with a unit vector for 1. Either is nonnegative just if the other is.
fn lifted(form: &Form, numbers: &[Term]) -> Option<Term> {
    let is_plain = |atom: &Term| is_parameter(*atom) || atom.head().is_some_and(is_hole);
    if numbers.is_empty() || !form.variables().iter().all(is_plain) {
        return None;
    }
    let mut parts = Vec::new();
    for (monomial, rest) in form.numerator().collect(|atom| numbers.contains(&atom)) {
        let factor = render(&Form::over(rest, form.denominator()), Sort::Real);
        if monomial.degree() > 2 || factor.subterms().iter().any(|term| numbers.contains(term)) {
            return None;
        }
        let vector = |atom: Term| helper(&atom.to_string(), 0, Sort::Vector);
        let vectors = monomial.powers().iter().flat_map(|(atom, power)| vec![vector(*atom); *power as usize]);
        let vectors: Vec<Term> = vectors.chain([vector(1.into()); 2]).collect();
        parts.push(factor * vectors[0].dot(vectors[1]));
    }
    Some(Term::total(Sort::Real, &parts))
}

/// The root, as a rational if it is one.
fn root(value: Term, degree: Term, setting: &Setting) -> Term {
    let root = value.pow(Term::from(1) / degree);
    let rational = || {
        let near = evaluate(root, &Setting::default())?.to_f64();
        let guess = Term::from(crate::search::solver::simplest_rational(near * (1.0 - 1e-13), near * (1.0 + 1e-13)));
        (evaluate(guess.pow(degree), setting) == evaluate(value, setting)).then_some(guess)
    };
    rational().unwrap_or(root)
}

/// The inequality that decides the claim's constant.
fn inequality(claim: Term) -> Result<Term, Unfilled> {
    let [u, v] = ["u", "v"].map(|name| Term::from(Symbol::new(name, u32::MAX / 4, Sort::Vector, Role::Variable, &[])));
    let refusal = |reason: &str| Err(Unfilled::new(reason));
    match claim.view() {
        (Op::Relation(Relation::Less | Relation::Greater), _) => {
            refusal("a strict inequality has no best constant; write `<=` or `>=`")
        }
        (Op::Relation(Relation::Equal), &[left, right]) if left.is(Sort::Real) => Ok(left.at_most(right)),
        (Op::Relation(Relation::Equal), _) => {
            refusal("no constant makes the two vectors the same by algebra and the updates alone")
        }
        (Op::Is(Class::StronglyConvex), &[f, mu]) => {
            Ok((f.gradient_at(u) - f.gradient_at(v)).dot(u - v).at_least(mu * (u - v).norm_squared()))
        }
        (Op::Is(_), _) => match Schema::Meaning.at(&[claim, u, v]).statement() {
            Some((_, meaning)) => Ok(meaning.transform(|term, _| match term.view() {
                (Op::Mul, &[a, b]) if a == b => Some(a.pow(2)),
                _ => None,
            })),
            None => refusal("this class has no constant to find"),
        },
        _ => Ok(claim),
    }
}
