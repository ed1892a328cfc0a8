//! The table of classes, and the axioms of convex analysis.

use super::{Schema, Statement};
use crate::kernel::obligations;
use crate::term::{Class, Formula, Op, Role, Sort, Symbol, Term, gradient};

/// For a class that bounds curvature from below: the function and the bound.
pub fn lower_curvature(fact: Term) -> Option<(Term, Term)> {
    match fact.view() {
        (Op::Is(Class::Convex), &[f]) => Some((f, 0.into())),
        (Op::Is(Class::StronglyConvex), &[f, mu]) => Some((f, mu)),
        (Op::Is(Class::LowerSmooth | Class::Smooth), &[f, l]) => Some((f, -l)),
        _ => None,
    }
}

/// For a class that bounds curvature from above: the function and the bound.
pub fn upper_curvature(fact: Term) -> Option<(Term, Term)> {
    match fact.view() {
        (Op::Is(Class::UpperSmooth | Class::Smooth), &[f, l]) => Some((f, l)),
        _ => None,
    }
}

fn convexity(fact: Term) -> Option<(Term, Term)> {
    lower_curvature(fact).filter(|_| matches!(fact.op(), Op::Is(Class::Convex | Class::StronglyConvex)))
}

/// The part of a fact's definition that speaks of no point.
fn preconditions(fact: Term) -> Vec<Term> {
    match fact.view() {
        (Op::Is(class), [f, constant @ ..]) => {
            let sign =
                constant.first().map(|c| if *class == Class::LowerSmooth { c.at_least(0) } else { c.exceeds(0) });
            sign.into_iter()
                .chain(class.implies_differentiable().then(|| f.has_class(Class::Differentiable, None)))
                .collect()
        }
        (Op::Minimizes, &[x, _, set]) => vec![member(x, set)],
        _ => Vec::new(),
    }
}

/// The facts that this one includes.
pub fn consequences(fact: Term) -> Vec<Term> {
    let weaker = match fact.view() {
        (Op::Is(Class::Smooth), &[f, l]) => {
            vec![f.has_class(Class::UpperSmooth, Some(l)), f.has_class(Class::LowerSmooth, Some(l))]
        }
        (Op::Is(Class::StronglyConvex), &[f, _]) => vec![f.has_class(Class::Convex, None)],
        _ => Vec::new(),
    };
    [preconditions(fact), weaker].concat()
}

/// The sorts of the values that a fact's definition quantifies over.
fn quantified(fact: Term) -> &'static [Sort] {
    match fact.op() {
        Op::Is(Class::Convex | Class::StronglyConvex) => &[Sort::Vector, Sort::Vector, Sort::Real],
        Op::Is(_) => &[Sort::Vector, Sort::Vector],
        Op::Member => &[],
        _ => &[Sort::Vector],
    }
}

/// A fact's definition at particular values.
fn meaning(fact: Term, values: &[Term]) -> Option<Statement> {
    let inequality = match (fact.view(), values) {
        ((Op::Is(_), _), &[u, v, t]) => {
            let ((f, mu), s) = (convexity(fact)?, Term::from(1) - t);
            let chord = t * f.at(u) + s * f.at(v) - mu / 2 * t * s * (u - v).norm_squared();
            return Some((vec![t.at_least(0), t.at_most(1)], f.at(t * u + s * v).at_most(chord)));
        }
        ((Op::Is(class), &[f, ref constant @ ..]), &[u, v]) => {
            let (distance, change) = ((u - v).norm_squared(), f.at(u) - f.at(v));
            match (class, constant) {
                (Class::Smooth, &[l]) => (f.gradient_at(u) - f.gradient_at(v)).norm_squared().at_most(l * l * distance),
                (Class::UpperSmooth, &[l]) => bregman(f, u, v).at_most(l / 2 * distance),
                (Class::LowerSmooth, &[l]) => bregman(f, u, v).at_least(-l / 2 * distance),
                (Class::Lipschitz, &[g]) if f.is(Sort::Function) => change.at_most(g * (u - v).under(Op::Norm)),
                (Class::Lipschitz, &[g]) => change.norm_squared().at_most(g * g * distance),
                (Class::Monotone, []) => change.dot(u - v).at_least(0),
                (Class::StronglyMonotone, &[mu]) => change.dot(u - v).at_least(mu * distance),
                (Class::Cocoercive, &[beta]) => change.dot(u - v).at_least(beta * change.norm_squared()),
                _ => return None,
            }
        }
        ((Op::Minimizes, &[x, f, ref set @ ..]), &[u]) => {
            return Some((set.iter().map(|set| member(u, *set)).collect(), f.at(x).at_most(f.at(u))));
        }
        ((Op::InSubdifferential, &[g, f, x]), &[u]) => f.at(u).at_least(f.at(x) + g.dot(u - x)),
        ((Op::Member, &[x, set]), []) => Term::new(Op::Project, &[set, x]).equals(x),
        _ => return None,
    };
    Some((Vec::new(), inequality))
}

/// A step with its fact's definition in place of the fact, at variables that no file can declare. Wherever this
/// is defined and false, so is the step.
pub fn at_points(step: &Formula) -> Option<Formula> {
    let variable = |(sort, name): (&Sort, &str)| Term::from(Symbol::new(name, u32::MAX, *sort, Role::Variable, &[]));
    let values: Vec<Term> = quantified(step.fact).iter().zip(["p", "q", "t"]).map(variable).collect();
    let (conditions, inequality) = meaning(step.fact, &values).filter(|_| !values.is_empty())?;
    Some(Formula::new([&step.conditions[..], &conditions].concat(), inequality))
}

fn bregman(f: Term, u: Term, v: Term) -> Term {
    f.at(u) - f.at(v) - f.gradient_at(v).dot(u - v)
}

fn member(point: Term, set: Term) -> Term {
    Term::new(Op::Member, &[point, set])
}

fn subgradient(g: Term, f: Term, x: Term) -> Term {
    Term::new(Op::InSubdifferential, &[g, f, x])
}

/// `value + mu/2 ||step||^2`.
fn plus_curvature(value: Term, mu: Term, step: Term) -> Term {
    if mu == 0.into() { value } else { value + mu / 2 * step.norm_squared() }
}

pub(super) fn statement(schema: Schema, terms: &[Term]) -> Option<Statement> {
    let convex = |f: Term| f.has_class(Class::Convex, None);
    let first = *terms.first()?;
    Some(match (schema, first.view(), &terms[1..]) {
        (Schema::Meaning, _, values) => {
            let (conditions, inequality) = meaning(first, values)?;
            ([&[first], &conditions[..]].concat(), inequality)
        }
        (Schema::Introduction, _, []) => {
            let mut values = vec![first];
            for sort in quantified(first) {
                values.push(Symbol::fresh(*sort, &values).into());
            }
            let variables: Vec<Symbol> = values[1..].iter().filter_map(|value| value.head()).collect();
            let (conditions, inequality) = meaning(first, &values[1..])?;
            (
                [obligations(first), preconditions(first), vec![inequality.given(&conditions).for_all(&variables)]]
                    .concat(),
                first,
            )
        }
        (Schema::Consequence, _, &[included]) if consequences(first).contains(&included) => (vec![first], included),
        (Schema::TwoSided, _, &[l]) => {
            let class = |class: Class| first.has_class(class, Some(l));
            (vec![class(Class::UpperSmooth), class(Class::LowerSmooth)], class(Class::Smooth))
        }
        (Schema::Differentiable | Schema::GradientFormula, _, []) => {
            let formula = gradient(first)?;
            let says = if schema == Schema::Differentiable {
                first.has_class(Class::Differentiable, None)
            } else {
                first.under(Op::Gradient).equals(formula)
            };
            ([obligations(first), obligations(formula)].concat(), says)
        }
        (Schema::Support, _, &[g, x, u]) => {
            let (f, mu) = convexity(first)?;
            (vec![first, subgradient(g, f, x)], f.at(u).at_least(plus_curvature(f.at(x) + g.dot(u - x), mu, u - x)))
        }
        (Schema::Interpolation, _, &[upper, u, v]) => {
            let ((f, least), (same, most)) = (lower_curvature(first)?, upper_curvature(upper)?);
            let excess = f.gradient_at(u) - f.gradient_at(v) - least * (u - v);
            let gap = bregman(f, u, v) - least / 2 * (u - v).norm_squared();
            (f == same).then(|| (vec![first, upper], ((most - least) * gap * 2).at_least(excess.norm_squared())))?
        }
        (Schema::GradientIsSubgradient, _, &[x]) => (vec![convex(first)], subgradient(first.gradient_at(x), first, x)),
        (Schema::SubgradientExists, _, &[x]) => {
            (Vec::new(), subgradient(Term::new(Op::Subgradient, &[first, x]), first, x))
        }
        (Schema::SubgradientIsGradient, (Op::InSubdifferential, &[g, f, x]), []) => {
            (vec![first], g.equals(f.gradient_at(x)))
        }
        (Schema::ShortGradient, (Op::Is(Class::Lipschitz), &[f, bound]), rest) => match *rest {
            [x] => (vec![first], f.gradient_at(x).norm_squared().at_most(bound * bound)),
            [x, g] => (vec![first, subgradient(g, f, x)], g.norm_squared().at_most(bound * bound)),
            _ => return None,
        },
        (Schema::ProxOptimality, (Op::Prox, &[eta, h, x]), []) => {
            (Vec::new(), subgradient((x - first) / eta, h, first))
        }
        (Schema::ProjectionInside, (Op::Project, &[set, _]), []) => (Vec::new(), member(first, set)),
        (Schema::ProjectionAngle, (Op::Project, &[set, x]), &[u]) => {
            (vec![member(u, set)], (x - first).dot(u - first).at_most(0))
        }
        (Schema::Stationary, (Op::Minimizes, &[x, f]), []) => (vec![first], f.gradient_at(x).equals(x.zero_like())),
        (Schema::Stationary, (Op::Minimizes, &[x, f, set]), &[u]) => {
            (vec![first, member(u, set)], f.gradient_at(x).dot(u - x).at_least(0))
        }
        (Schema::CompositeOptimality, (Op::Minimizes, &[x, whole, ref set @ ..]), &[f, class, ref point @ ..]) => {
            let ((h, mu), any) = (convexity(class)?, Symbol::fresh(Sort::Vector, terms));
            let parts = whole.at(any.into()).equals(f.at(any.into()) + h.at(any.into())).for_all(&[any]);
            match (set, point) {
                ([], []) => (vec![first, parts, class], subgradient(-f.gradient_at(x), h, x)),
                (&[set], &[u]) => {
                    let tangent = plus_curvature(h.at(x) - f.gradient_at(x).dot(u - x), mu, u - x);
                    (vec![first, parts, class, member(u, set)], h.at(u).at_least(tangent))
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}
