//! Assumptions that determine a value: equations, means of random vectors, subgradients and minimizers.

use std::cmp::Reverse;

use super::shape::{affine, contains, replace, zero_of};
use super::{Element, Fraction, MOST_TARGETS, Part, Planner, Source, Trust, any_element};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

fn sides(formula: &Formula) -> Option<[Term; 2]> {
    if let (Op::Relation(Relation::Equal), &[left, right]) = formula.fact.view() { Some([left, right]) } else { None }
}

fn has_sort(element: &Element, like: Term) -> bool {
    element.symbol.role() != Role::Hole && element.term.checked_sort() == like.checked_sort()
}

fn is_scattered(symbol: Symbol) -> bool {
    let has_draw = symbol.subscripts().iter().any(|sort| matches!(sort, Sort::Draw(_)));
    symbol.sort() == Sort::Vector && (symbol.role() == Role::Drawn || has_draw)
}

impl Planner<'_> {
    /// An equation with variables, one side of which is the latest element in it. These go first.
    pub(super) fn take_recurrence(&mut self, formula: &Formula) -> Option<Trust> {
        let [left, right] = sides(formula).filter(|_| !formula.variables.is_empty())?;
        let latest =
            Element::all(&[left, right]).iter().filter(|one| has_sort(one, left)).map(|one| one.lag()).max()?;
        [(left, right), (right, left)].into_iter().find_map(|(side, value)| {
            let target = Element::of(side).filter(|target| target.lag() == latest && !self.is_defined(*target))?;
            self.define(target, formula, value)
        })
    }

    fn define(&mut self, target: Element, formula: &Formula, value: Term) -> Option<Trust> {
        self.try_add(target, &formula.conditions, Source::Value(value), &[value]).map(|()| Trust::Rule)
    }

    pub(super) fn take_equation(&mut self, formula: &Formula) -> Option<Trust> {
        let [left, right] = sides(formula)?;
        let inlined = [left, right].map(|side| self.inline(side, true));
        let solved = self.solve(formula, [left, right]).or_else(|| self.solve(formula, inlined));
        // A rule that overlaps another still serves for the elements that the other leaves out.
        solved.or_else(|| self.define(Element::of(left)?, formula, right).map(|_| Trust::None))
    }

    fn solve(&mut self, formula: &Formula, [left, right]: [Term; 2]) -> Option<Trust> {
        let mut targets = Element::all(&[left, right]);
        targets.retain(|target| has_sort(target, left) && !target.is_averaged && !self.is_defined(*target));
        targets.sort_by_cached_key(|target| {
            let side = [left, right].iter().position(|side| *side == target.term).unwrap_or(2);
            (Reverse(target.is_sequence().then(|| target.lag())), side, Reverse(self.seniority(target.symbol)))
        });
        targets.into_iter().take(MOST_TARGETS).find_map(|target| {
            let bare = [(left, right), (right, left)].into_iter().find(|(side, _)| *side == target.term);
            match bare.filter(|(_, value)| !contains(*value, target.term)) {
                Some((_, value)) => self.define(target, formula, value),
                None if left.is(Sort::Real) => self.solve_number(target, formula, left - right),
                None => match zero_of(left - right, target.term) {
                    Some(value) => self.define(target, formula, value),
                    None => self.solve_implicit(target, formula, left - right),
                },
            }
        })
    }

    fn solve_number(&mut self, target: Element, formula: &Formula, difference: Term) -> Option<Trust> {
        let fraction = Fraction::of(difference, target.term)?;
        let terms: Vec<_> = fraction.terms().collect();
        let source = Source::Bound { fraction, relation: Relation::Equal, is_soft: false };
        self.try_add(target, &formula.conditions, source, &terms).map(|()| Trust::Solved)
    }

    fn solve_implicit(&mut self, target: Element, formula: &Formula, difference: Term) -> Option<Trust> {
        let variable = Symbol::fresh(Sort::Vector, &[difference]);
        let source = Source::Root(variable, replace(difference, target.term, variable.into()));
        let needs = replace(difference, target.term, Term::zero(Sort::Vector));
        self.try_add(target, &formula.conditions, source, &[needs]).map(|()| Trust::Solved)
    }

    /// Subgradients, and minimizers that could not be planted.
    pub(super) fn take_inclusion(&mut self, formula: &Formula) -> Option<Trust> {
        match formula.fact.view() {
            (Op::Minimizes, &[point, function, ref set @ ..]) => {
                let target = Element::of(point).filter(|target| !self.is_defined(*target))?;
                let Some(parts) = Part::all(function) else {
                    // A stationary point may well be a minimizer; sampling decides.
                    return self.solve_implicit(target, formula, function.gradient_at(point)).and(None);
                };
                let source = Source::Argmin(parts, set.first().copied());
                self.try_add(target, &formula.conditions, source, &[&[function], set].concat())
                    .map(|()| Trust::Guaranteed)
            }
            (Op::InSubdifferential, &[slope, function, point]) => {
                let free = Element::of(point).filter(|target| !self.is_defined(*target));
                if let Some((target, (factor, rest))) = free.zip(affine(slope, point)) {
                    let (step, rest) = (Term::from(-1) / factor, rest.unwrap_or(Term::zero(Sort::Vector)));
                    return self.define(target, formula, Term::new(Op::Prox, &[step, function, step * rest]));
                }
                let chosen = slope.equals(Term::new(Op::Subgradient, &[function, point]));
                let equation = Formula::new(formula.conditions.clone(), chosen);
                if *slope.op() == Op::ZeroVector {
                    let minimum =
                        Formula::new(formula.conditions.clone(), Term::new(Op::Minimizes, &[point, function]));
                    return self.plant(&minimum).or_else(|| self.take_inclusion(&minimum));
                }
                let solved = self.take_mean(&equation).or_else(|| self.solve(&equation, [slope, chosen.args()[1]]));
                solved.map(|trust| {
                    if trust == Trust::Rule && function.head().is_some() { Trust::Guaranteed } else { Trust::Solved }
                })
            }
            _ => None,
        }
    }

    /// An equation for the mean of a random vector makes the vector that mean plus noise.
    pub(super) fn take_mean(&mut self, formula: &Formula) -> Option<Trust> {
        let [left, right] = sides(formula).filter(|[left, _]| left.is(Sort::Vector))?;
        let is_free =
            |symbol: &Symbol| is_scattered(*symbol) && any_element(*symbol).is_some_and(|any| !self.is_defined(any));
        let symbol = *formula.fact.symbols().iter().find(|symbol| is_free(symbol))?;
        let difference = without_means(left - right, symbol, formula.fact);
        let target = Element::all(&[difference]).into_iter().find(|element| element.symbol == symbol)?;
        let mean = zero_of(difference, target.term).filter(|_| difference != left - right)?;
        self.spread(target, &formula.conditions, mean).map(|()| Trust::Rule)
    }

    /// Makes `target` equal to `base` plus a free length times a random vector.
    pub(super) fn spread(&mut self, target: Element, guards: &[Term], base: Term) -> Option<()> {
        let (role, is_noise) = (target.symbol.role(), is_scattered(target.symbol));
        let length = self.helper(target, Sort::Real, if role == Role::Drawn { Role::Adapted } else { role }, false);
        let direction = self.helper(target, Sort::Vector, role, true);
        let value = base + length.term * direction.term;
        self.try_add(target, guards, Source::Value(value), &[value])?;
        self.spread.push(target);
        self.add(any_element(direction.symbol)?, &[], if is_noise { Source::Noise } else { Source::Direction }, &[]);
        let fraction = Fraction::of(length.term, length.term)?;
        self.add(length, &[], Source::Bound { fraction, relation: Relation::GreaterEqual, is_soft: false }, &[]);
        Some(())
    }

    /// A random vector that nothing determines is a free mean plus noise.
    pub(super) fn scatter_free_vectors(&mut self) {
        let drawn = self
            .premises
            .declared
            .iter()
            .filter(|symbol| symbol.role() == Role::Drawn && symbol.sort() == Sort::Vector);
        for target in drawn.filter_map(|symbol| any_element(*symbol)) {
            if !self.plan.rules.iter().any(|rule| rule.target.symbol == target.symbol) {
                let mean = self.helper(target, Sort::Vector, Role::Adapted, false);
                self.spread(target, &[], mean.term);
            }
        }
    }

    pub(super) fn take_membership(&mut self, formula: &Formula) -> Option<Trust> {
        let (Op::Member, &[point, set]) = formula.fact.view() else { return None };
        self.try_add(Element::of(point)?, &formula.conditions, Source::Within(set), &[set]).and(None)
    }

    /// Replaces numbers, and vectors that have a free length, by the values that their rules give them.
    pub(super) fn inline(&mut self, mut term: Term, through_recurrences: bool) -> Term {
        for _ in 0..if through_recurrences { 1 } else { 4 } {
            let next = term.transform(|inner, _| {
                let symbol = inner.head()?;
                self.plan.rules.iter().filter(|rule| rule.target.symbol == symbol && rule.guards.is_empty()).find_map(
                    |rule| {
                        let Source::Value(value) = rule.source else { return None };
                        let is_spread = self.spread.contains(&rule.target);
                        let is_wanted = (inner.is(Sort::Real) || is_spread)
                            && (through_recurrences || !self.plan.is_recurrent(symbol) || is_spread);
                        rule.target.matched(inner).filter(|_| is_wanted).map(|values| value.substitute(&values))
                    },
                )
            });
            if next == term {
                break;
            }
            term = self.expander.expand(next);
        }
        term
    }
}

/// The term without the means and expectations around `symbol`.
fn without_means(term: Term, symbol: Symbol, avoid: Term) -> Term {
    match term.view() {
        _ if !term.mentions(symbol) => term,
        (Op::Expect, [body, ..]) => without_means(*body, symbol, avoid),
        (Op::Mean(_), _) => term.open(&[avoid]).map_or(term, |(_, body)| without_means(body, symbol, avoid)),
        (Op::Add | Op::Neg | Op::Mul | Op::Div, args) => {
            term.with_args(&args.iter().map(|arg| without_means(*arg, symbol, avoid)).collect::<Vec<_>>())
        }
        _ => term,
    }
}
