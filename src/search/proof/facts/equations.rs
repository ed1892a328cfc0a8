//! Turns update rules and other equations into rewrite rules.

use crate::algebra::Poly;
use crate::kernel::{Form, Schema, Sign, Theorem, choices, is_natural, render};
use crate::search::proof::budget;
use crate::search::proof::law::{Known, Standing};
use crate::search::proof::linear::is_quantity;
use crate::search::proof::scalar::Roots;
use crate::search::proof::workspace::{Fact, Once, Workspace, summation_index};
use crate::term::{Fold, Op, Relation, Sort, Term};

/// The most steps of a recurrence that are unfolded.
const LONGEST_UNFOLDING: usize = 64;

impl Workspace<'_> {
    fn defining_laws(&self) -> Vec<(Known, usize)> {
        let usable =
            |known: &&Known| known.standing <= Standing::Assumed && (!self.numbers_only || known.law.is_scalar());
        self.context
            .laws
            .iter()
            .rev()
            .filter(usable)
            .filter_map(|known| Some((known.clone(), known.law.defined_side()?)))
            .collect()
    }

    /// The equations that give a value to one name, such as `eta = 1/L` or `x_0 = s`.
    pub fn add_fixed_equations(&mut self) {
        let mut fixed = self.defining_laws();
        fixed.retain(|(known, _)| known.law.formula.variables.is_empty());
        // Subscripts have to be settled before the names that they are on, and a name before a fixed point has it.
        fixed.sort_by_key(|(known, side)| {
            let sides = known.law.formula.fact.args();
            (!sides[*side].is_natural(), occurs(sides[*side], sides[1 - side]))
        });
        for (known, side) in fixed {
            known.law.instance(&[]).into_iter().for_each(|theorem| self.define(theorem, side));
        }
    }

    /// Rewrites with the recurrences that match a term of the graph, and with the gradients of defined functions.
    pub fn unfold(&mut self) {
        let mut laws = self.defining_laws();
        laws.retain(|(known, _)| !known.law.formula.variables.is_empty());
        for round in 0..LONGEST_UNFOLDING {
            let size = self.graph.terms().len();
            for (Known { law, .. }, side) in &laws {
                let name = law.formula.fact.args()[*side];
                let Some(trigger) = law.triggers().iter().find(|trigger| trigger.term == name) else { continue };
                for binding in trigger.matches(&mut self.graph, usize::MAX) {
                    let values =
                        law.formula.variables.iter().map(|variable| {
                            binding.iter().find(|(bound, _)| bound == variable).map(|(_, value)| *value)
                        });
                    let Some(values) = values.collect::<Option<Vec<Term>>>() else { continue };
                    let steps_back = values.iter().any(|value| !self.graph.holds(*value, usize::MAX));
                    let values: Vec<Term> = values.into_iter().map(|value| self.canonical(value)).collect();
                    if self.may_unfold(&values, steps_back, round)
                        && self.is_new(Once::Equation, &[&[law.formula.fact], &values[..]].concat())
                    {
                        law.instance(&values).into_iter().for_each(|theorem| self.define(theorem, *side));
                    }
                }
            }
            if self.graph.terms().len() == size || budget::spend(self.graph.terms().len() - size).is_none() {
                break;
            }
        }
        let gradients: Vec<Term> =
            self.graph.terms().iter().filter(|term| *term.op() == Op::Gradient).map(|term| term.args()[0]).collect();
        gradients.into_iter().for_each(|function| self.differentiate(function));
    }

    fn may_unfold(&mut self, values: &[Term], steps_back: bool, round: usize) -> bool {
        values.iter().filter(|value| value.is(Sort::Real)).all(|value| {
            let in_sum = value.symbols().iter().any(|symbol| symbol.is_local());
            match self.normalizer.form(*value) {
                Ok(form) if is_natural(&form) => self.unfolds_fully || !(in_sum && steps_back),
                _ => {
                    (!steps_back
                        || (self.unfolds_fully
                            && round == 0
                            && !self.graph.terms().contains(&summation_index().into())))
                        && !in_sum
                        && self.context.check(value.at_least(0)).is_some()
                }
            }
        })
    }

    pub fn differentiate(&mut self, function: Term) {
        if function.head().is_none() && self.is_new(Once::Equation, &[function]) {
            self.context
                .axiom(Schema::GradientFormula, &[function])
                .into_iter()
                .for_each(|formula| _ = self.normalizer.add_equation(&formula));
        }
    }

    /// Replaces the name on one side of an equation by the other side, unless that would loop.
    fn define(&mut self, theorem: Theorem, side: usize) {
        let fact = theorem.conclusion();
        let (name, value) = (fact.args()[side], fact.args()[1 - side]);
        let oriented = match side {
            0 => Some(theorem),
            _ => Theorem::combine(
                name.equals(value),
                Sign::Product(vec![Sign::Term((-1).into()), Sign::Fact(0)]),
                &[theorem],
                &Default::default(),
            )
            .ok(),
        };
        let Some(theorem) = oriented.and_then(|theorem| self.context.settle(theorem)) else { return };
        self.graph.equate(&theorem, &mut self.normalizer);
        let is_free =
            self.normalizer.form(name).ok().and_then(|form| form.as_variable()).filter(|atom| atom.op() == name.op());
        let keeps_sort = !name.is_natural() || value.is_whole();
        let replaced = keeps_sort
            && is_free.is_some_and(|atom| !occurs(atom, self.canonical(value)))
            && self.normalizer.add_equation(&theorem).is_ok();
        if replaced && name.is(Sort::Real) && !fact.symbols().iter().any(|symbol| symbol.is_local()) {
            self.add_axiom(Schema::Nonnegative, &[name], &[], 1.0);
        }
        self.add(theorem, 1.0);
    }

    /// Solves a settled equation for one of its atoms, if one will do.
    pub fn add_equality(&mut self, theorem: &Theorem) {
        let Some((difference, _)) = theorem.conclusion().as_difference() else { return };
        let Some(form) = self.normalizer.form(difference).ok().filter(|form| !form.is_zero()) else { return };
        self.graph.equate(theorem, &mut self.normalizer);
        let atoms = form.variables();
        let is_number = |atom: &Term| {
            !is_quantity(*atom)
                || (matches!(atom.op(), Op::Fold(_)) && !atom.subterms()[1..].iter().any(|part| is_quantity(*part)))
        };
        let is_extreme = |atom: &Term| matches!(atom.op(), Op::Fold(Fold::Min | Fold::Max));
        let mut solvable: Vec<Term> = match difference.is(Sort::Vector) {
            true => atoms.iter().copied().filter(|atom| atom.is(Sort::Vector)).collect(),
            false if atoms.iter().all(is_number) => {
                atoms.iter().copied().filter(|atom| !matches!(atom.op(), Op::Sqrt | Op::Abs)).collect()
            }
            false => atoms.iter().copied().filter(is_extreme).collect(),
        };
        solvable.retain(|atom| {
            form.numerator().degree_in(*atom) == 1 && atoms.iter().all(|other| other == atom || !occurs(*atom, *other))
        });
        // A name that stands for a bound variable has to keep standing for it.
        solvable.retain(|atom| {
            !atom.head().is_some_and(|name| name.is_local())
                && difference.symbols().iter().all(|symbol| !symbol.is_local() || atom.mentions(*symbol))
        });
        let coefficient = |atom: Term| form.numerator().coefficients_in(atom).swap_remove(1);
        solvable.sort_by_cached_key(|atom| {
            (
                atom.is_natural() && atom.head().is_some(),
                atom.head().is_some(),
                coefficient(*atom).degree(),
                std::cmp::Reverse(atom.subterms().len()),
            )
        });
        for atom in solvable.into_iter().take(3) {
            let slope = coefficient(atom);
            let Some(inverse) = Form::from(slope.clone()).recip() else { continue };
            let sort = atom.checked_sort().unwrap_or(Sort::Real);
            let value = render(&(Form::from(&slope * Poly::variable(atom) - form.numerator()) * &inverse), sort);
            let scale = Form::over(Poly::one(), form.denominator()).recip().map(|below| below * inverse);
            let sign =
                Sign::Product(vec![Sign::Term(render(&scale.unwrap_or_else(Form::one), Sort::Real)), Sign::Fact(0)]);
            let solved =
                Theorem::combine(atom.equals(value), sign, std::slice::from_ref(theorem), &self.normalizer).ok();
            let keeps_sort = atom.head().is_none_or(|name| name.sort() != Sort::Natural) || value.is_whole();
            if let Some(solved) = solved.filter(|_| keeps_sort).and_then(|solved| self.context.settle(solved)) {
                self.add_axiom(Schema::Nonnegative, &[atom], &[], 1.0);
                if self.normalizer.add_equation(&solved).is_ok() {
                    return;
                }
            }
        }
    }

    /// Replaces a `min`, `max` or `abs` by the value that it must choose; whether it did.
    pub fn decide_choice(&mut self, atom: Term) -> bool {
        let Some((values, relation)) = choices(atom).filter(|_| self.is_new(Once::Equation, &[atom])) else {
            return false;
        };
        (0..2).any(|at| {
            let made = self
                .context
                .check(values[at].relate(relation, values[1 - at]))
                .and_then(|order| self.context.axiom_from(Schema::ChoiceMade, &[atom, values[at]], &[order]));
            made.is_some_and(|made| self.normalizer.add_equation(&made).is_ok())
        })
    }

    /// Writes a root through the others where it can be, as sqrt(s/mu) is sqrt(mu s)/mu.
    pub fn add_root_equations(&mut self) {
        if self.graph.terms().iter().filter(|term| *term.op() == Op::Sqrt).count() < 2 {
            return;
        }
        let mut atoms = self.atoms();
        atoms.retain(|atom| *atom.op() == Op::Sqrt);
        for (root, square) in Roots::new(&atoms, &mut self.normalizer, |atom| !is_quantity(atom), |_| false).squares {
            let Some(size) = square_root(&square).filter(|_| self.is_new(Once::Equation, &[root])) else { continue };
            let size = render(&size, Sort::Real);
            let equation = [size, -size].into_iter().find_map(|value| {
                let squares = |large: Term, small: Term| {
                    let facts = [self.context.check(large.at_least(0))?];
                    let sign = Sign::Dominates(Box::new([Sign::Fact(0), Sign::Term(0.into())]), small);
                    Theorem::combine(large.at_least(small), sign, &facts, &self.normalizer).ok()
                };
                let at_most = self.context.restated(squares(value, root)?, root.at_most(value))?;
                self.context.axiom_from(Schema::Antisymmetry, &[root, value], &[at_most, squares(root, value)?])
            });
            equation.into_iter().for_each(|equation| _ = self.normalizer.add_equation(&equation));
        }
    }

    /// Equations between atoms that the graph has merged by congruence and the normal form has not.
    pub fn add_congruences(&mut self) {
        let opaque = |term: Term| {
            matches!(
                term.op(),
                Op::Apply | Op::Prox | Op::Project | Op::Sqrt | Op::Exp | Op::Log | Op::Abs | Op::Ceil | Op::Norm
            )
        };
        for (first, second) in self.graph.congruent_pairs(opaque) {
            if self.canonical(first) != self.canonical(second) && self.is_new(Once::Equation, &[first, second]) {
                self.graph
                    .explain(first, second, &self.normalizer)
                    .into_iter()
                    .for_each(|theorem| self.add(theorem, 1.0));
            }
        }
    }

    /// A fact that says `-c ||v||^2 >= 0`, as on the boundary of a class, gives the equation `v = 0`.
    pub fn add_vanishing_vectors(&mut self) {
        let theorems: Vec<Theorem> = self.facts.iter().map(|Fact { theorem, .. }| theorem.clone()).collect();
        for theorem in theorems {
            let Some((difference, Relation::GreaterEqual)) = theorem.conclusion().as_difference() else { continue };
            let Ok(form) = self.normalizer.form(difference) else { continue };
            let products = form.numerator().collect(|atom| *atom.op() == Op::Inner);
            let pairs: Option<Vec<_>> = products
                .iter()
                .map(|(monomial, value)| {
                    if let [(atom, 1)] = monomial.powers() {
                        Some((atom.args()[0], atom.args()[1], value))
                    } else {
                        None
                    }
                })
                .collect();
            let Some(&(pivot, _, lead)) = pairs.iter().flatten().find(|(u, v, _)| u == v) else { continue };
            let row = pairs.iter().flatten().filter(|(u, v, _)| *u == pivot || *v == pivot);
            let terms: Vec<Term> = row
                .map(|(u, v, value)| {
                    render(&value.scale(&(1 + i64::from(u == v)).into()).into(), Sort::Real)
                        * if *u == pivot { *v } else { *u }
                })
                .collect();
            let (vector, zero) = (Term::total(Sort::Vector, &terms), Term::zero(Sort::Vector));
            let factor = Form::over(Poly::one(), form.denominator())
                .recip()
                .map(|below| render(&(below * Form::from(lead.scale(&(-4).into()))), Sort::Real));
            let Some(factor) = factor.filter(|factor| {
                self.normalizer.form(*factor * difference + vector.dot(vector)).is_ok_and(|rest| rest.is_zero())
            }) else {
                continue;
            };
            let vanishes = self.context.check(factor.at_least(0)).and_then(|sign| {
                let short = Theorem::combine(
                    (vector - zero).norm_squared().at_most(0),
                    Sign::Product(vec![Sign::Fact(0), Sign::Fact(1)]),
                    &[sign, theorem],
                    &self.normalizer,
                );
                self.context.axiom_from(Schema::ZeroDistance, &[vector, zero], &[short.ok()?])
            });
            vanishes.into_iter().for_each(|equation| self.add(equation, 1.0));
        }
    }
}

fn occurs(atom: Term, within: Term) -> bool {
    atom.symbols().iter().all(|symbol| within.mentions(*symbol)) && within.subterms().contains(&atom)
}

fn square_root(form: &Form) -> Option<Form> {
    let below = Form::over(Poly::one(), form.denominator());
    Some(Form::from((form * below.recip()?.pow(2)).as_poly()?.square_root()?) * below)
}
