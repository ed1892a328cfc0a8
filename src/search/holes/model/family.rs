//! One inequality with variables, and the values that they may take.

use std::rc::Rc;

use super::Known;
use super::atoms::Atoms;
use super::known::{apply, axiom, instance};
use crate::kernel::{Form, Rejection, Rule, Schema, Sign, Theorem};
use crate::term::{Op, Relation, Role, Sort, Symbol, Term};

/// No file declares this many names.
const FIRST_SERIAL: u32 = u32::MAX / 2;

/// The n-th variable of a template.
pub fn variable(sort: Sort, number: usize) -> Symbol {
    if let Sort::Draw(_) = sort {
        // The normalizer opens means with these, so an equation about one applies under a mean too.
        return Symbol::local(sort, number as u32);
    }
    Symbol::new("u", FIRST_SERIAL + number as u32, sort, Role::Variable, &[])
}

pub fn vector(number: usize) -> Term {
    variable(Sort::Vector, number).into()
}

/// The template variables that stand for vectors in a term.
pub fn variables(term: Term) -> Vec<Symbol> {
    term.symbols()
        .iter()
        .copied()
        .filter(|name| name.serial() >= FIRST_SERIAL && name.sort() == Sort::Vector && name.role() == Role::Variable)
        .collect()
}

/// Values for variables that go together, such as a point and a subgradient there.
#[derive(Clone)]
pub struct Member {
    pub values: Vec<Term>,
    /// Its place along the iterations; `None` for a point that they do not move.
    pub place: Option<usize>,
    /// The form, at these values, of each atom of its group.
    pub forms: Vec<Rc<Form>>,
}

pub struct Group {
    /// The template's atoms that depend on this group's variables.
    pub atoms: Vec<Term>,
    pub members: Vec<Member>,
}

/// A fact for each way of picking one member from each of two groups.
pub struct Family {
    general: Theorem,
    /// The difference of the fact's sides.
    pub template: Rc<Form>,
    pub is_equation: bool,
    pub groups: [Group; 2],
}

/// Variables, and the members that give them values.
pub type Domain = (Vec<Symbol>, Vec<Member>);

impl Family {
    /// `None` if an atom mixes the variables of both domains.
    pub fn new(
        known: &mut Known,
        atoms: &mut Atoms,
        open: Theorem,
        domains: Vec<Domain>,
    ) -> Result<Option<Family>, Rejection> {
        let mut general = squared(known, &open).unwrap_or(open);
        let Some((difference, relation)) = general.conclusion().as_difference() else { return Ok(None) };
        if relation == Relation::NotEqual
            || !difference.is(Sort::Real)
            || domains.iter().any(|domain| domain.1.is_empty())
        {
            return Ok(None);
        }
        let template = known.form(difference)?;
        let mut parts = Vec::new();
        for atom in template.variables() {
            parts.extend(if *atom.op() == Op::Inner { atom.args().to_vec() } else { vec![atom] });
        }
        parts.sort_unstable();
        parts.dedup();
        let uses = |atom: &Term, names: &[Symbol]| names.iter().any(|name| atom.mentions(*name));
        if parts.iter().any(|atom| domains.iter().filter(|domain| uses(atom, &domain.0)).count() > 1) {
            return Ok(None);
        }
        parts
            .iter()
            .filter(|atom| variables(**atom).is_empty())
            .try_for_each(|atom| atoms.note(known, *atom, false))?;
        for hypothesis in general.clone().hypotheses().iter().filter(|fact| !variables(**fact).is_empty()) {
            general = apply(Rule::Discharge(*hypothesis), &general)?;
        }
        for name in domains.iter().flat_map(|domain| &domain.0).rev() {
            general = apply(Rule::Generalize(*name), &general)?;
        }
        let single = || Group {
            atoms: Vec::new(),
            members: vec![Member { values: Vec::new(), place: None, forms: Vec::new() }],
        };
        let mut groups = [single(), single()];
        for (group, (names, mut members)) in groups.iter_mut().zip(domains) {
            let own: Vec<Term> = parts.iter().copied().filter(|atom| uses(atom, &names)).collect();
            for member in &mut members {
                let values: Vec<_> = names.iter().copied().zip(member.values.iter().copied()).collect();
                member.forms =
                    own.iter().map(|atom| atoms.read(known, atom.substitute(&values))).collect::<Result<_, _>>()?;
            }
            *group = Group { atoms: own, members };
        }
        Ok(Some(Family { general, template, is_equation: relation == Relation::Equal, groups }))
    }

    /// The same fact, with its difference written in other atoms.
    pub fn with_template(self, template: Rc<Form>) -> Family {
        Family { template, ..self }
    }

    pub fn theorem(&self, members: [usize; 2]) -> Result<Theorem, Rejection> {
        let [first, second] = [0, 1].map(|group| &self.groups[group].members[members[group]].values[..]);
        instance(&self.general, &[first, second].concat())
    }
}

/// The norms and roots in a form that are no mere parameters.
pub fn roots(form: &Form) -> Vec<Term> {
    let is_root = |atom: &Term| matches!(atom.op(), Op::Norm | Op::Sqrt) && !super::is_parameter(*atom);
    form.variables().into_iter().filter(is_root).collect()
}

/// From `‖a‖ ≤ b`: `‖a‖² ≤ b²`, which is quadratic.
fn squared(known: &mut Known, fact: &Theorem) -> Option<Theorem> {
    let (small, large) = match fact.conclusion().view() {
        (Op::Relation(Relation::LessEqual | Relation::Less | Relation::Equal), &[small, large]) => (small, large),
        (Op::Relation(Relation::GreaterEqual | Relation::Greater), &[large, small]) => (small, large),
        _ => return None,
    };
    if !small.is(Sort::Real) || roots(&known.form(large - small).ok()?.clone()).is_empty() {
        return None;
    }
    let plain =
        axiom(Schema::Nonnegative, &[small]).or_else(|_| Theorem::new(Rule::Suppose(small.at_least(0)), &[])).ok()?;
    let is_equation = *fact.conclusion().op() == Op::Relation(Relation::Equal);
    if is_equation {
        let sign = Sign::Product(vec![Sign::Fact(0), Sign::Term(small + large)]);
        return known.combine(small.pow(2).equals(large.pow(2)), sign, std::slice::from_ref(fact)).ok();
    }
    let sum = Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1), Sign::Fact(1)]);
    known
        .combine(small.pow(2).at_most(large.pow(2)), Sign::Product(vec![Sign::Fact(0), sum]), &[fact.clone(), plain])
        .ok()
}
