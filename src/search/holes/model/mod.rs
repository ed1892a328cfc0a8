//! A claim as finitely many quadratic facts: the updates unrolled, and each class at the points that occur.
//!
//! A worst case over N steps has N² class inequalities. So a class is kept as one template with the values that its
//! variables may take, and only the inequalities that a certificate uses ever become terms.

mod atoms;
mod averages;
mod classes;
mod enclosure;
mod family;
mod gather;
mod known;
mod naming;
mod optimality;
mod units;
mod unroll;

use std::rc::Rc;

pub use atoms::is_parameter;
pub use classes::curvatures;
pub use family::{Family, roots};
pub use known::{Known, apply, axiom, instance, powers};
pub use units::{Quantity, Units};

use super::limits;
use crate::algebra::Rat;
use crate::kernel::{Form, Rejection};
use crate::term::{Formula, Map, Op, Relation, Role, Sort, Symbol, Term};
use atoms::Atoms;
use averages::{Averages, Centred};

pub struct Model {
    pub known: Known,
    /// The inequality as it was written, which shows on which side a hole stands.
    pub written: Term,
    /// The difference of its sides.
    pub goal: Rc<Form>,
    pub families: Vec<Family>,
    /// The numbers and vectors that the forms are made of; those that no step moves come first.
    pub atoms: Vec<Term>,
    /// The numbers that the answer may depend on.
    pub parameters: Vec<Term>,
    /// The forms of assumed relations between parameters.
    pub region: gather::Region,
    pub oracles: Vec<gather::Oracle>,
    /// Each set with a point of it.
    pub members: Vec<(Term, Term)>,
    /// The named vectors that no equation gives.
    pub inputs: Vec<Term>,
    /// The vectors that stand for centred parts.
    pub centred: Vec<Centred>,
    /// Atoms, each with a better vector to work with in its place: the tiny error of its rounded update, which
    /// the solver would lose as a difference, or a gradient in units of its class's constant.
    pub stand_ins: Vec<(Term, Rc<Form>)>,
    /// Whether an update with an irrational step became an inexact one.
    pub is_rounded: bool,
}

impl Model {
    /// The claim is an inequality that is to hold under the `conditions`. Irrational steps are rounded.
    pub fn new(assumptions: &[&Formula], conditions: &[Term], claim: Term) -> Result<Model, Rejection> {
        limits::on_model(|| Model::build(Known::new(assumptions, conditions)?, Atoms::rounding(), claim))
    }

    /// A model in which irrational steps are parameters.
    pub fn exact(assumptions: &[&Formula], conditions: &[Term], claim: Term) -> Result<Model, Rejection> {
        limits::on_model(|| Model::build(Known::new(assumptions, conditions)?, Atoms::default(), claim))
    }

    fn build(mut known: Known, mut atoms: Atoms, claim: Term) -> Result<Model, Rejection> {
        let unrolled = unroll::unroll(&mut known, &[claim])?;
        let mut facts = optimality::derive(&mut known, &[claim], unrolled.facts)?;
        if atoms.rounds {
            facts = naming::name_points(&mut known, facts)?;
        }
        facts = atoms.solve_equations(&mut known, facts)?;
        let difference = claim.as_difference().ok_or(Rejection("the claim is no relation"))?.0;
        atoms.read(&mut known, difference)?;
        // Averaging over a step's draw hides the points that depend on it.
        for average in claim.subterms().into_iter().filter(|term| *term.op() == Op::Expect && term.is_closed()) {
            atoms.read(&mut known, average.args()[0])?;
        }
        let gather::Gathered { mut families, region, oracles, members } =
            gather::families(&mut known, &mut atoms, &unrolled.symbols, facts)?;
        // The gradient at a proximal point has been solved for since.
        let mut goal = atoms.read(&mut known, difference)?;
        let mut centred = Vec::new();
        if atoms.list().iter().any(|atom| matches!(atom.op(), Op::Mean(_) | Op::Expect)) {
            let mut averages = Averages { known: &mut known, atoms: &mut atoms, centred };
            families = averages.families(&families, claim)?;
            goal = averages.split(&goal)?;
            families.extend(averages.links()?);
            centred = averages.centred;
        }
        let (inputs, mut stand_ins) = (atoms.inputs(), std::mem::take(&mut atoms.errors));
        let is_rounded = !stand_ins.is_empty();
        let slopes = slope_stand_ins(&mut known, &oracles, !members.is_empty())?;
        let is_new = |(atom, _): &(Term, Rc<Form>)| stand_ins.iter().all(|(other, _)| other != atom);
        stand_ins.splice(..0, slopes.into_iter().filter(is_new).collect::<Vec<_>>());
        let (mut parameters, mut atoms): (Vec<Term>, Vec<Term>) =
            atoms.into_list().into_iter().partition(|atom| is_parameter(*atom));
        atoms.retain(|atom| !atom.head().is_some_and(is_hole));
        atoms.sort_by_key(|atom| naming::moves(*atom));
        parameters.sort_by_key(|atom| atom.to_string());
        Ok(Model {
            known,
            written: claim,
            goal,
            families,
            atoms,
            parameters,
            region,
            oracles,
            members,
            inputs,
            centred,
            stand_ins,
            is_rounded,
        })
    }

    /// Whether a step is so short, beside the one that its class suggests, that floats would lose it.
    pub fn has_short_step(&mut self) -> bool {
        self.oracles.iter().any(|&[map, _, slope]| {
            let form = classes::steepness(&self.known, map).and_then(|unit| self.known.form(slope / unit).ok());
            let terms = form.as_ref().map_or(&[][..], |form| form.numerator().terms());
            terms.len() > 1 && terms.iter().any(|(_, factor)| factor.abs() > Rat::from(1000))
        })
    }

    /// Works with gradients in place of the iterates that they lead to, and says whether there were any. The facts
    /// become dense, but a very short step is no longer lost as the difference of two iterates.
    pub fn prefer_gradients(&mut self) -> bool {
        let before = self.stand_ins.len();
        for &[map, _, slope] in &self.oracles {
            let unit = classes::steepness(&self.known, map).filter(|unit| unit.symbols().is_empty());
            let Ok(form) = self.known.form(slope / unit.unwrap_or(1.into())) else { continue };
            let parts = form.variables();
            let subject = self.atoms.iter().rfind(|atom| parts.contains(atom)).copied();
            let is_new = |atom: &Term| self.stand_ins.iter().all(|(_, other)| !other.variables().contains(atom));
            if let Some(subject) = subject.filter(|atom| form.numerator().terms().len() > 1 && is_new(atom)) {
                self.stand_ins.push((subject, form));
            }
        }
        self.stand_ins.len() > before
    }

    /// A count of steps that has no value, so that the updates do not lead from the start to the claim.
    pub fn open_count(&self) -> Option<Symbol> {
        let has_start = self.atoms.iter().any(|atom| atom.head().is_some() && atom.args() == [0.into()]);
        let mut names = self.atoms.iter().flat_map(|atom| atom.symbols()).copied();
        names.find(|name| name.sort() == Sort::Natural && (name.role() == Role::Fixed || has_start))
    }

    /// Whether no assumed relation between parameters fails once they have the values that `value` knows.
    pub fn allows(&self, value: impl Fn(&Form) -> Option<Rat>) -> bool {
        self.region.iter().all(|(form, relation)| {
            value(form).is_none_or(|value| match relation {
                Relation::Equal => value.is_zero(),
                Relation::NotEqual => !value.is_zero(),
                Relation::Greater => value.is_positive(),
                _ => !value.is_negative(),
            })
        })
    }

    /// Under impossible conditions every value would do.
    pub fn check_region(&self) -> Result<(), Rejection> {
        self.allows(Form::as_constant)
            .then_some(())
            .ok_or(Rejection("the values of the parameters break an assumption"))
    }
}

/// Gradients in units of their class's constant. Where a set can absorb a shift of all gradients, each is taken from
/// the first: the shift is then one coordinate, which exact arithmetic removes and floats would stall on.
fn slope_stand_ins(
    known: &mut Known,
    oracles: &[gather::Oracle],
    has_set: bool,
) -> Result<Vec<(Term, Rc<Form>)>, Rejection> {
    let (mut stand_ins, mut firsts) = (Vec::new(), Map::default());
    for &[map, _, slope] in oracles {
        let atom = known.form(slope)?.as_variable().filter(|atom| atom.head().is_none() || *slope.op() != Op::Apply);
        let Some(atom) = atom.filter(|atom| stand_ins.iter().all(|(other, _)| other != atom)) else { continue };
        let unit = classes::steepness(known, map);
        let unit = unit.filter(|unit| known.form(*unit).is_ok_and(|form| form.as_constant().is_some()));
        let first = (has_set && *slope.op() == Op::Apply).then(|| *firsts.entry(map).or_insert(atom));
        let shifted = first.filter(|first| *first != atom).map_or(atom, |first| atom - first);
        let form = known.form(shifted / unit.unwrap_or(1.into()))?;
        stand_ins.extend((form.as_variable() != Some(atom)).then_some((atom, form)));
    }
    Ok(stand_ins)
}

pub fn is_hole(symbol: Symbol) -> bool {
    symbol.role() == Role::Hole
}
