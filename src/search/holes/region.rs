//! Samples of the values that a model's parameters may take.

use fastrand::Rng;

use super::model::{Model, Quantity, Units};
use super::numbers::evaluate;
use super::sample::Setting;
use crate::algebra::Rat;
use crate::kernel::{Form, Normalizer, render};
use crate::search::solver::dyadic;
use crate::term::{Relation, Sort, Term};

pub const SETTINGS: usize = 40;
/// How many points are drawn near a setting.
const NEIGHBOURS: usize = 300;

pub struct Region<'a> {
    pub model: &'a Model,
    pub units: &'a Units,
    /// The parameters that have a name.
    pub names: Vec<Term>,
    /// Those that are left when the scales are 1.
    pub variables: Vec<Term>,
    /// How terms in the parameters compare with zero.
    bounds: Vec<(Term, Relation)>,
    random: Rng,
}

/// Inequalities must hold strictly, since a setting on the boundary has no neighbourhood.
fn holds((bound, relation): &(Term, Relation), setting: &Setting) -> bool {
    evaluate(*bound, setting).is_some_and(|value| match relation {
        Relation::Equal => value.is_zero(),
        Relation::NotEqual => !value.is_zero(),
        _ => value.is_positive(),
    })
}

impl<'a> Region<'a> {
    pub fn new(model: &'a Model, units: &'a Units) -> Region<'a> {
        let names: Vec<Term> = model.parameters.iter().copied().filter(|atom| atom.head().is_some()).collect();
        let variables =
            names.iter().copied().filter(|name| units.scales.iter().all(|(scale, _)| scale != name)).collect();
        let bounds = model.region.iter().map(|(form, relation)| (render(form, Sort::Real), *relation));
        let bounds = bounds
            .chain(names.iter().filter(|name| name.is_natural()).map(|name| (*name, Relation::Greater)))
            .collect();
        Region { model, units, names, variables, bounds, random: Rng::with_seed(6) }
    }

    /// The setting with values for the roots and other functions of its names.
    pub fn completed(&self, names: &Setting) -> Option<Setting> {
        let atoms = self.model.parameters.iter().map(|atom| Some((*atom, evaluate(*atom, names)?)));
        atoms.chain(names.clone().into_iter().map(Some)).collect()
    }

    /// Settings all over the region, half of them near its boundary, where pieces are narrow; or one `simple` one.
    pub fn settings(&mut self, simple: bool) -> Vec<Setting> {
        let mut names = self.names.clone();
        for atom in self.bounds.iter().flat_map(|(bound, _)| bound.subterms()).filter(|term| term.head().is_some()) {
            names.extend((!names.contains(&atom)).then_some(atom));
        }
        let allowed = |setting: &Setting| self.bounds.iter().all(|bound| holds(bound, setting));
        let (mut found, mut outside): (Vec<Setting>, Option<Setting>) = (Vec::new(), None);
        for attempt in 0..4000_u32 {
            let spread = 2.0 + f64::from(attempt) / 200.0;
            let mut draw = |name: &Term| {
                if simple {
                    let power = Rat::from(2).pow(self.random.u32(..=attempt.min(12) / 2));
                    return (
                        *name,
                        if name.is_natural() { power } else { power / Rat::from(2).pow(attempt.min(12) / 4) },
                    );
                }
                let negative = self.variables.contains(name) && self.random.u8(..4) == 0;
                let size = dyadic(libm::exp2(spread * (2.0 * self.random.f64() - 1.0)).into(), 9);
                (*name, if negative { -size } else { size })
            };
            let mut setting: Setting = names.iter().map(&mut draw).collect();
            if !allowed(&setting) {
                outside = Some(setting);
                continue;
            }
            if let Some(mut outside) = outside.take().filter(|_| found.len() >= SETTINGS / 2) {
                for _ in 0..self.random.u8(3..7) {
                    let middle: Setting =
                        names.iter().map(|name| (*name, (&setting[name] + &outside[name]) / Rat::from(2))).collect();
                    if allowed(&middle) { setting = middle } else { outside = middle }
                }
            }
            found.push(setting);
            if found.len() == if simple || self.variables.is_empty() { 1 } else { SETTINGS } {
                break;
            }
        }
        found
    }

    /// A quantity divided by its unit.
    fn pure(&self, quantity: Term) -> Term {
        quantity / self.units.unit(Quantity::Atom(quantity))
    }

    /// Values of the variables within `1 / closeness` of a setting, relatively, each with its setting at scales 1.
    pub fn near(
        &mut self,
        setting: &Setting,
        closeness: f64,
    ) -> Option<impl Iterator<Item = (Vec<Rat>, Setting)> + use<>> {
        let centre =
            self.variables.iter().map(|name| evaluate(self.pure(*name), setting)).collect::<Option<Vec<Rat>>>()?;
        let (variables, mut random) = (self.variables.clone(), self.random.fork());
        let scales: Setting = self.units.scales.iter().map(|(scale, _)| (*scale, Rat::ONE)).collect();
        let rescaled = move |at: &[Rat]| -> Setting {
            variables.iter().copied().zip(at.iter().cloned()).chain(scales.clone()).collect()
        };
        let middle = rescaled(&centre);
        let bounds: Vec<_> = self.bounds.iter().copied().filter(|bound| holds(bound, &middle)).collect();
        Some((0..NEIGHBOURS).filter_map(move |_| {
            let moved = |at: &Rat| dyadic((at.to_f64() * (1.0 + (2.0 * random.f64() - 1.0) / closeness)).into(), 16);
            let at: Vec<Rat> = centre.iter().map(moved).collect();
            let setting = rescaled(&at);
            bounds.iter().all(|bound| holds(bound, &setting)).then_some((at, setting))
        }))
    }

    /// A formula in the variables at scales 1, as one in all parameters that has this unit.
    pub fn restored(&self, form: &Form, unit: Term) -> Option<std::rc::Rc<Form>> {
        let term =
            render(form, Sort::Real).transform(|term, _| self.variables.contains(&term).then(|| self.pure(term)));
        Normalizer::default().form(term * unit).ok()
    }
}
