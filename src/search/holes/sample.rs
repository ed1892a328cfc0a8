//! A model at one choice of its parameters.

use super::limits::{self, CANDIDATE_FACTS, COEFFICIENTS, FACTS, VECTORS};
use super::model::{Model, is_hole};
use super::program::{Fact, Instance, Problem, Quadratic, Slot, Vector};
use crate::algebra::{Poly, Rat};
use crate::kernel::{Form, Lift, render, render_monomial};
use crate::term::{Map, Op, Sort, Symbol, Term};

/// A value for each parameter.
pub type Setting = Map<Term, Rat>;

/// One fact: a family, and a member of each of its groups.
pub type Pick = (usize, [usize; 2]);

/// An atom of a template.
#[derive(Clone, Copy)]
enum Part {
    /// A position among the values of a group's member.
    Open(usize, usize),
    /// A position in [`Family::fixed`].
    Fixed(usize),
}

/// A number is a [`Quadratic`]; a vector is one too, with the slot `Scalar(a)` for vector `a`.
struct Family {
    /// Coefficients of the constant, of numbers, and of inner products.
    terms: Vec<(Rat, Vec<Part>)>,
    fixed: Vec<Quadratic>,
    members: [Vec<Vec<Quadratic>>; 2],
}

pub struct Sample<'a> {
    pub model: &'a Model,
    pub setting: &'a Setting,
    pub vectors: Vec<Term>,
    pub scalars: Vec<Term>,
    positions: Map<Term, usize>,
    /// The atoms that gave their place among the vectors to a stand-in, in terms of the vectors.
    replaced: Map<Term, Vector>,
    families: Vec<Family>,
}

impl<'a> Sample<'a> {
    /// `None` if a divisor is zero there, or the model is past a limit.
    pub fn new(model: &'a Model, setting: &'a Setting) -> Option<Sample<'a>> {
        let (vectors, scalars, positions, replaced, families) = Default::default();
        let mut sample = Sample { model, setting, vectors, scalars, positions, replaced, families };
        for atom in &model.atoms {
            sample.position(*atom);
        }
        let choices = |family: &super::model::Family| family.groups[0].members.len() * family.groups[1].members.len();
        CANDIDATE_FACTS.check(model.families.iter().map(choices).sum()).ok()?;
        VECTORS.check(sample.vectors.len()).ok()?;
        for (subject, stand_in) in &model.stand_ins {
            let (at, sum) = (sample.position(*subject), sample.evaluate(stand_in)?);
            let factor = sum.get(Slot::Scalar(at))?.recip();
            let image = coordinates(&sum).map(|(a, by)| (a, if a == at { factor.clone() } else { -(by * &factor) }));
            sample.replaced.insert(*subject, image.collect());
            sample.vectors[at] = render(stand_in, Sort::Vector);
        }
        sample.families = model.families.iter().map(|family| sample.family(family)).collect::<Option<_>>()?;
        Some(sample)
    }

    fn position(&mut self, atom: Term) -> usize {
        let list = if atom.is(Sort::Vector) { &mut self.vectors } else { &mut self.scalars };
        *self.positions.entry(atom).or_insert_with(|| {
            list.push(atom);
            list.len() - 1
        })
    }

    /// Where an atom stands among the vectors or among the scalars.
    pub fn find(&self, atom: Term) -> Option<usize> {
        self.positions.get(&atom).copied()
    }

    /// An atom in terms of the vectors, or of the scalars.
    pub fn image(&self, atom: Term) -> Vector {
        self.replaced.get(&atom).cloned().or_else(|| self.find(atom).map(Vector::unit)).unwrap_or_default()
    }

    /// The form with its parameters set.
    pub fn set(&self, form: &Form) -> Option<Poly<Term>> {
        let set = |poly: &Poly<Term>| match self.setting.is_empty() {
            true => poly.clone(),
            false => {
                let groups = poly.collect(|atom| !self.setting.contains_key(&atom)).into_iter();
                Poly::from_terms(
                    groups.map(|(rest, by)| (rest, by.evaluate(|atom| self.setting[&atom].clone()))).collect(),
                )
            }
        };
        form.denominator().iter().try_fold(set(form.numerator()), |poly, (factor, power)| {
            Some(poly.scale(&set(factor).as_constant().filter(|value| !value.is_zero())?.recip().pow(*power)))
        })
    }

    fn slots(&mut self, poly: &Poly<Term>) -> Quadratic {
        let mut image = |atom: Term| {
            self.position(atom);
            self.image(atom)
        };
        let mut terms = Vec::new();
        for (monomial, value) in poly.terms() {
            let atom = render_monomial(monomial);
            match atom.view() {
                (Op::Number(_), _) => terms.push((Slot::One, value.clone())),
                (Op::Inner, &[left, right]) => {
                    let (left, right) = (image(left), image(right));
                    for (a, factor) in left.times(value.clone()) {
                        terms.extend(right.times(factor).map(|(b, product)| (Slot::inner(a, b), product)));
                    }
                }
                _ => terms.extend(image(atom).times(value.clone()).map(|(at, value)| (Slot::Scalar(at), value))),
            }
        }
        terms.into_iter().collect()
    }

    pub fn evaluate(&mut self, form: &Form) -> Option<Quadratic> {
        self.set(form).map(|poly| self.slots(&poly)).filter(|form| limits::spend_on_terms(form.terms().len()).is_some())
    }

    fn family(&mut self, family: &super::model::Family) -> Option<Family> {
        let (mut terms, mut fixed) = (Vec::new(), Vec::new());
        for (monomial, value) in self.set(&family.template)?.terms() {
            let product = render_monomial(monomial);
            let atoms = match product.view() {
                (Op::Number(_), _) => &[],
                (Op::Inner, both) => both,
                _ => std::slice::from_ref(&product),
            };
            let mut parts = Vec::new();
            for atom in atoms {
                let place = |group: usize| {
                    Some(Part::Open(group, family.groups[group].atoms.iter().position(|other| other == atom)?))
                };
                parts.push(place(0).or(place(1)).unwrap_or_else(|| {
                    fixed.push(self.slots(&Poly::variable(*atom)));
                    Part::Fixed(fixed.len() - 1)
                }));
            }
            terms.push((value.clone(), parts));
        }
        let mut members = [Vec::new(), Vec::new()];
        for (values, group) in members.iter_mut().zip(&family.groups) {
            for member in &group.members {
                values.push(member.forms.iter().map(|form| self.evaluate(form)).collect::<Option<_>>()?);
            }
        }
        Some(Family { terms, fixed, members })
    }

    /// A problem with no facts yet, for a goal that is affine in these holes.
    pub fn problem(&mut self, goal: &Poly<Term>, holes: &[Symbol]) -> Problem {
        let is_open = |atom: Term| atom.head().is_some_and(is_hole);
        let constant =
            goal.collect(is_open).into_iter().find(|(holes, _)| holes.is_one()).map_or_else(Poly::zero, |part| part.1);
        let holes = holes.iter().map(|hole| self.slots(&goal.derivative((*hole).into()))).collect();
        Problem { goal: self.slots(&constant), holes, facts: Vec::new(), vectors: self.vectors.len() }
    }

    /// The problem with all facts that say anything, and which those are.
    pub fn whole_problem(&mut self, goal: &Poly<Term>, holes: &[Symbol]) -> Option<(Problem, Vec<Pick>)> {
        let mut problem = self.problem(goal, holes);
        let picks = self.extend(&mut problem, self.picks().map(|(pick, _)| pick))?;
        Some((problem, picks))
    }

    /// Adds those of the facts that say anything, and returns them. `None` if they take the problem past a limit.
    pub fn extend(&self, problem: &mut Problem, picks: impl Iterator<Item = Pick>) -> Option<Vec<Pick>> {
        let (mut added, mut coefficients) = (Vec::new(), problem.coefficients());
        for (pick, fact) in picks.map(|pick| (pick, self.fact(pick))).filter(|(_, fact)| !fact.form.is_zero()) {
            coefficients += fact.coefficients();
            (!limits::is_spent()).then_some(())?;
            FACTS.check(problem.facts.len() + 1).and(COEFFICIENTS.check(coefficients)).ok()?;
            problem.facts.push(fact);
            added.push(pick);
        }
        Some(added)
    }

    pub fn fact(&self, (number, members): Pick) -> Fact {
        let family = &self.families[number];
        let value = |part: Part| match part {
            Part::Open(group, at) => &family.members[group][members[group]][at],
            Part::Fixed(at) => &family.fixed[at],
        };
        let mut terms = Vec::new();
        for (coefficient, parts) in &family.terms {
            match parts[..] {
                [number] => terms.extend(value(number).times(coefficient.clone())),
                [left, right] => {
                    for (a, factor) in coordinates(value(left)) {
                        let factor = factor * coefficient;
                        terms.extend(coordinates(value(right)).map(|(b, other)| (Slot::inner(a, b), &factor * other)));
                    }
                }
                _ => terms.push((Slot::One, coefficient.clone())),
            }
        }
        limits::spend_on_terms(terms.len());
        Fact { form: terms.into_iter().collect(), is_equation: self.model.families[number].is_equation }
    }

    /// Every fact, with the number of steps between its points; `None` if one of them does not move.
    pub fn picks(&self) -> impl Iterator<Item = (Pick, Option<usize>)> {
        self.model.families.iter().enumerate().flat_map(|(number, family)| {
            let [first, second] = [0, 1].map(|group| family.groups[group].members.iter().enumerate());
            first.flat_map(move |(i, a)| {
                second.clone().map(move |(j, b)| ((number, [i, j]), a.place.zip(b.place).map(|(a, b)| a.abs_diff(b))))
            })
        })
    }

    /// Gives each fact's value in an instance, and the size of its terms there.
    pub fn measure(&self, instance: &Instance) -> impl Fn(Pick) -> (f64, f64) + use<'_, 'a> {
        let size = self.vectors.len();
        let mut gram = vec![0.0; size * size];
        for (slot, value) in instance {
            if let Slot::Inner(a, b) = *slot {
                (gram[a * size + b], gram[b * size + a]) = (*value, *value);
            }
        }
        let prepare = |value: &Quadratic| {
            let number =
                value.terms().iter().map(|(slot, by)| by.to_f64() * instance.get(slot).unwrap_or(&0.0)).sum::<f64>();
            let vector: Vec<(usize, f64)> =
                coordinates(value).filter(|term| term.0 < size).map(|(a, by)| (a, by.to_f64())).collect();
            let image: Vec<f64> =
                gram.chunks(size.max(1)).map(|row| vector.iter().map(|(a, by)| by * row[*a]).sum()).collect();
            (number, vector, image)
        };
        let all = |values: &Vec<Quadratic>| values.iter().map(prepare).collect::<Vec<_>>();
        let prepared = |family: &Family| {
            (all(&family.fixed), family.members.each_ref().map(|group| group.iter().map(all).collect::<Vec<_>>()))
        };
        let families: Vec<_> = self.families.iter().map(prepared).collect();
        let one = instance.get(&Slot::One).copied().unwrap_or(0.0);
        move |(number, members)| {
            let value = |part: Part| match part {
                Part::Open(group, at) => &families[number].1[group][members[group]][at],
                Part::Fixed(at) => &families[number].0[at],
            };
            let term = |(coefficient, parts): &(Rat, Vec<Part>)| {
                coefficient.to_f64()
                    * match parts[..] {
                        [number] => value(number).0,
                        [left, right] => value(left).1.iter().map(|(a, by)| by * value(right).2[*a]).sum(),
                        _ => one,
                    }
            };
            self.families[number]
                .terms
                .iter()
                .map(term)
                .fold((0.0, 0.0), |(sum, size), term: f64| (sum + term, size + term.abs()))
        }
    }

    /// A combination of the vectors as a term, and the averages under which its square is taken.
    pub fn vector(&self, vector: &Vector, scale: impl Fn(usize) -> Option<Term>) -> (Term, &[Lift]) {
        let centred = |a: usize| self.model.centred.iter().find(|part| part.name == self.vectors[a]);
        let part = |(a, by): &(usize, Rat)| {
            let factors: Vec<Term> = (!by.is_one())
                .then(|| by.clone().into())
                .into_iter()
                .chain(scale(*a))
                .chain([centred(*a).map_or(self.vectors[*a], |part| part.vector)])
                .collect();
            Term::product(&factors)
        };
        let lifts = vector.keys().next().and_then(centred).map_or(&[][..], |part| &part.lifts);
        (Term::total(Sort::Vector, &vector.terms().iter().map(part).collect::<Vec<_>>()), lifts)
    }
}

fn coordinates(vector: &Quadratic) -> impl Iterator<Item = (usize, &Rat)> {
    vector.terms().iter().filter_map(|(slot, value)| if let Slot::Scalar(a) = slot { Some((*a, value)) } else { None })
}
