//! A claim as finitely many quadratic facts: the updates unrolled, and each class at the points that occur.
//!
//! A worst case over N steps has N² class inequalities. So a class is kept as one template with the values that its
//! variables may take, and only the inequalities that a certificate uses ever become terms.

mod atoms;
mod averages;
mod classes;
mod enclosure;
mod family;
mod known;
mod units;
mod unroll;

use std::rc::Rc;

pub use atoms::is_parameter;
pub use classes::curvatures;
pub use family::{Family, roots};
pub use known::{Known, apply, powers};
pub use units::{Quantity, Units};

use crate::kernel::{Form, Rejection};
use crate::term::{Formula, Op, Relation, Symbol, Term};
use atoms::Atoms;
use averages::{Averages, Centred};

pub struct Model {
    pub known: Known,
    /// The difference of each goal's sides, which may mention holes.
    pub goals: Vec<Rc<Form>>,
    pub families: Vec<Family>,
    /// The numbers and vectors that the forms are made of; those that no step moves come first.
    pub atoms: Vec<Term>,
    /// The numbers that the answer may depend on.
    pub parameters: Vec<Term>,
    /// The forms of assumed relations between parameters.
    pub region: classes::Region,
    pub oracles: Vec<classes::Oracle>,
    /// The named vectors that no equation gives.
    pub inputs: Vec<Term>,
    /// The vectors that stand for centred parts.
    pub centred: Vec<Centred>,
    /// Atoms, each with a better vector to work with in its place: the tiny error of its rounded update, which
    /// the solver would lose as a difference, or a gradient in units of its class's constant.
    pub stand_ins: Vec<(Term, Rc<Form>)>,
}

impl Model {
    /// Each goal is an inequality that is to hold under the `conditions`.
    pub fn new(assumptions: &[&Formula], conditions: &[Term], goals: &[Term]) -> Result<Model, Rejection> {
        let mut known = Known::new(assumptions, conditions)?;
        let mut atoms = Atoms::default();
        let unrolled = unroll::unroll(&mut known, goals)?;
        let mut facts = classes::derive(&mut known, goals, unrolled.facts)?;
        facts = atoms.solve_equations(&mut known, facts)?;
        let mut forms = Vec::new();
        for goal in goals {
            let difference = goal.as_difference().ok_or(Rejection("the claim is no relation"))?.0;
            forms.push(atoms.read(&mut known, difference)?);
        }
        let (mut families, region, oracles) = classes::families(&mut known, &mut atoms, &unrolled.symbols, facts)?;
        let mut centred = Vec::new();
        if atoms.list().iter().any(|atom| matches!(atom.op(), Op::Mean(_) | Op::Expect)) {
            let mut averages = Averages { known: &mut known, atoms: &mut atoms, centred };
            families = averages.families(&families, goals[0])?;
            forms = forms.iter().map(|form| averages.split(form)).collect::<Result<_, _>>()?;
            centred = averages.centred;
        }
        let (inputs, mut stand_ins) = (atoms.inputs(), std::mem::take(&mut atoms.errors));
        for &[map, _, slope] in &oracles {
            let unit = classes::steepness(&known, map).filter(|unit| *unit != 1.into());
            if let (Some(unit), Some(atom)) = (unit, known.form(slope)?.as_variable())
                && known.form(unit)?.as_constant().is_some()
                && stand_ins.iter().all(|(other, _)| *other != atom)
                && (atom.head().is_none() || *slope.op() != Op::Apply)
            {
                stand_ins.insert(0, (atom, known.form(atom / unit)?));
            }
        }
        let (mut parameters, mut atoms): (Vec<Term>, Vec<Term>) =
            atoms.into_list().into_iter().partition(|atom| is_parameter(*atom));
        atoms.retain(|atom| !atom.head().is_some_and(is_hole));
        atoms.sort_by_key(|atom| atom.mentions_process());
        parameters.sort_by_key(|atom| atom.to_string());
        Ok(Model { known, goals: forms, families, atoms, parameters, region, oracles, inputs, centred, stand_ins })
    }
}

impl Model {
    /// Under impossible conditions every value would do.
    pub fn check_region(&self) -> Result<(), Rejection> {
        let broken = |(form, relation): &(Rc<Form>, Relation)| {
            form.as_constant().is_some_and(|value| match relation {
                Relation::Equal => !value.is_zero(),
                Relation::NotEqual => value.is_zero(),
                Relation::Greater => !value.is_positive(),
                _ => value.is_negative(),
            })
        };
        if self.region.iter().any(broken) {
            Err(Rejection("the values of the parameters break an assumption"))
        } else {
            Ok(())
        }
    }
}

pub fn is_hole(symbol: Symbol) -> bool {
    symbol.role() == crate::term::Role::Hole
}
