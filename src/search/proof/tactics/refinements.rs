//! Facts that are too costly to offer to every goal: series for `exp` and `log`, the tower property, and new points.

use super::abstraction::coefficient;
use crate::kernel::{Form, Schema, Theorem, render};
use crate::rewrite::reachable;
use crate::search::proof::context::{Context, Depth};
use crate::search::proof::law::Standing;
use crate::search::proof::linear::has_quantity;
use crate::search::solver::simplest_rational;
use crate::term::{Op, Role, Sort, Term};

/// The degree of the series for the exponential of a constant.
const LONG_SERIES: i64 = 19;

impl Context {
    pub(super) fn by_series(&self, goal: Term) -> Option<Theorem> {
        let form = self.plain_form(goal.as_difference()?.0)?;
        let mut facts = Vec::new();
        for atom in form.variables() {
            match atom.view() {
                (Op::Exp, &[exponent]) => facts.extend(self.series(exponent)),
                (Op::Log, &[value]) => {
                    let Some(guess) = self.likely_logarithm(&form, atom) else { continue };
                    let near = guess.under(Op::Exp);
                    facts.extend([[value, near], [near, value]].map(|pair| self.axiom(Schema::LogTangent, &pair)));
                    facts.extend(self.series(guess));
                }
                _ => {}
            }
        }
        let facts: Vec<Theorem> = facts.into_iter().flatten().collect();
        (!facts.is_empty()).then(|| self.knowing(facts).deeper().deeper().prove(goal, Depth::Wide))?
    }

    /// Bounds on an exponential from both sides.
    fn series(&self, exponent: Term) -> [Option<Theorem>; 3] {
        let degree = Term::from(if exponent.as_number().is_some() { LONG_SERIES } else { 3 });
        [
            self.axiom(Schema::ExpTaylor, &[exponent, degree]),
            self.axiom(Schema::ExpTaylor, &[-exponent, degree]),
            self.axiom(Schema::ExpOfSum, &[exponent, -exponent]),
        ]
    }

    /// A constant's logarithm, roughly, or the value of a logarithm at which the goal is tight.
    fn likely_logarithm(&self, goal: &Form, logarithm: Term) -> Option<Term> {
        if let Some(value) = logarithm.args()[0].as_number().filter(|value| value.is_positive()) {
            let near = Some(libm::log(value.to_f64())).filter(|near| near.is_finite())?;
            return Some(simplest_rational(near - 1e-5, near + 1e-5).into());
        }
        let tight = Form::variable(logarithm) - goal * coefficient(goal, logarithm).recip()?;
        tight.variables().iter().all(|atom| *atom.op() != Op::Log).then(|| render(&tight, Sort::Real))
    }

    /// Conditions each expectation first on the past of a draw under it, so that noise that is centred then drops out.
    pub(super) fn by_tower(&self, goal: Term) -> Option<Theorem> {
        let mut facts = Vec::new();
        for mean in reachable(&[goal]).into_iter().filter(|term| *term.op() == Op::Expect) {
            let is_drawn = |term: &Term| term.head().is_some_and(|name| name.role() == Role::Drawn);
            let inside = self.plain(mean.args()[0]);
            for drawn in inside.subterms().into_iter().filter(|term| term.is_closed() && is_drawn(term)) {
                facts.extend(self.axiom(Schema::Tower, &[&[mean], drawn.args()].concat()));
            }
        }
        let seeds: Vec<Term> = facts.iter().map(Theorem::conclusion).collect();
        let conditioned = |equation: &Term| {
            let inner = goal.transform(|term, _| (term == equation.args()[0]).then_some(equation.args()[1]));
            self.restated(self.by_combination(inner, &[], Depth::Quick).ok()?, goal)
        };
        seeds.first()?;
        self.knowing(facts)
            .by_combination(goal, &seeds, Depth::Quick)
            .ok()
            .or_else(|| seeds.iter().find_map(conditioned))
    }

    /// A goal about constants alone, from what is assumed of functions at a named point and one unit away from it.
    pub(super) fn by_probing(&self, goal: Term) -> Option<Theorem> {
        let facts: Vec<Term> = self
            .laws
            .iter()
            .filter(|known| known.standing <= Standing::Assumed)
            .map(|known| known.law.formula.fact)
            .collect();
        let is_fixed = |term: &Term| {
            *term.op() == Op::Apply && term.symbols().iter().all(|name| !name.is_variable() && !name.is_local())
        };
        let values = reachable(&facts).into_iter().filter(is_fixed).take(3).filter(|_| !has_quantity(goal));
        let near = |value: Term| {
            let (function, point) = (value.args()[0], value.args()[1]);
            [
                Some(value),
                Some(function.at(point + Term::new(Op::UnitVector, &[]))),
                value.is(Sort::Real).then(|| function.gradient_at(point)),
            ]
        };
        let seeds: Vec<Term> = values.flat_map(near).flatten().collect();
        seeds.first().and_then(|_| self.by_combination(goal, &seeds, Depth::Wide).ok())
    }
}
