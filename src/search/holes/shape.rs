//! Restates a claim so that its hole is a coefficient of a quadratic inequality.

use super::Unfilled;
use super::model::{is_hole, is_parameter, roots};
use super::numbers::{evaluate, tidy, tidy_root};
use super::sample::Setting;
use crate::algebra::{Monomial, Poly, Rat};
use crate::kernel::{Form, Normalizer, Schema, render};
use crate::term::{Class, Fold, Op, Relation, Role, Sort, Symbol, Term};

pub struct Shape {
    /// An inequality that is affine in the hole, and from which the claim follows.
    pub fact: Term,
    pub hole: Symbol,
    /// The terms in the claim's own hole that stand in the place of the hole in `fact`, innermost first.
    layers: Vec<Term>,
    /// Facts about what `fact` has in place of the norms that squaring would not remove.
    pub norms: Vec<Term>,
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
        fact.as_difference().ok_or_else(|| Unfilled("a hole must stand in a relation or a class".into()))?;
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
    pub fn of(claim: Term, hole: Symbol) -> Result<Shape, Unfilled> {
        let open = Term::from(hole);
        let fact = inequality(claim.substitute(&[(hole, open)]))?;
        let mut shape = Shape { fact, hole, layers: Vec::new(), norms: Vec::new() };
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
        let linear = difference(shape.fact)?;
        if let Some(squared) = squared(shape.fact) {
            shape.fact = squared;
            shape.replace(open.under(Op::Sqrt), open.pow(2));
        } else if !roots(&linear).is_empty() {
            shape.replace_norms(linear);
        }
        let form = difference(shape.fact)?;
        if !is_affine(&form) || !roots(&form).is_empty() {
            return Err(Unfilled(
                "the claim is not linear in its hole, even when squared; put the hole in front of a term".into(),
            ));
        }
        if form.numerator().degree_in(open) == 0 {
            return Err(Unfilled("the hole cancels out of the claim, so no value is best".into()));
        }
        // Without the roots and quotients of the hole, the fact is defined for all its values.
        if !shape.layers.is_empty() {
            shape.fact = render(&form, Sort::Real).at_least(0);
        }
        Ok(shape)
    }

    /// A norm on the smaller side is its vector's largest inner product with one of length at most 1. Any other root
    /// becomes a parameter, which serves if the best constant turns out not to depend on it.
    fn replace_norms(&mut self, mut form: Form) {
        for (serial, root) in (u32::MAX / 8..).zip(roots(&form)) {
            let name = |sort: Sort| Term::from(Symbol::new(&root.to_string(), serial, sort, Role::Fixed, &[]));
            let (direction, length) = (name(Sort::Vector), name(Sort::Real));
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

    /// Whether a value depends on a root that became a parameter.
    pub fn names_a_norm(&self, value: Term) -> bool {
        self.norms.iter().filter_map(|fact| fact.args()[0].head()).any(|length| value.mentions(length))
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
    let [u, v] =
        [0, 1].map(|serial| Term::from(Symbol::new("v", u32::MAX / 4 + serial, Sort::Vector, Role::Variable, &[])));
    let refusal = |reason: &str| Err(Unfilled(reason.into()));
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
