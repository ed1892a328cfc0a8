//! Claims with expectations. Every fact is averaged as the claim is, and each inner product under an average is
//! split into that of the means and that of the centred parts, which are vectors of their own.

use std::rc::Rc;

use super::atoms::Atoms;
use super::family::{Family, variable};
use super::known::{Known, apply};
use crate::kernel::{Form, Lift, Rejection, Rule, Sign};
use crate::search::holes::limits::AVERAGED_FACTS;
use crate::term::{Op, Role, Sort, Symbol, Term};

/// A vector less its mean. Inner products of such vectors are taken under the lifts, outermost first.
#[derive(Clone, PartialEq)]
pub struct Centred {
    pub name: Term,
    pub lifts: Vec<Lift>,
    pub vector: Term,
}

/// For a mean or an expectation: that operation, and what it averages. `depth` counts the means around it.
pub fn opened(atom: Term, depth: usize) -> Option<(Lift, Term)> {
    match atom.view() {
        (Op::Mean(population), &[body]) => {
            let draw = variable(Sort::Draw(*population), depth);
            Some((Lift::Mean(draw), body.instantiate(draw.into())))
        }
        (Op::Expect, [inner, step @ ..]) => Some((Lift::Expect(step.to_vec()), *inner)),
        _ => None,
    }
}

fn named_product(a: Term, b: Term) -> Form {
    Form::variable(a.min(b).dot(a.max(b)))
}

pub struct Averages<'a> {
    pub known: &'a mut Known,
    pub atoms: &'a mut Atoms,
    pub centred: Vec<Centred>,
}

impl Averages<'_> {
    /// Each fact of the families on its own, averaged over its draw and then given what the goal is given.
    pub fn families(&mut self, families: &[Family], goal: Term) -> Result<Vec<Family>, Rejection> {
        let mut steps: Vec<&[Term]> = Vec::new();
        let mut pending = vec![goal];
        while let Some(term) = pending.pop() {
            match term.view() {
                (Op::Expect, [_, step @ ..]) => steps.extend((!steps.contains(&step)).then_some(step)),
                _ => pending.extend(term.unfold().map_or_else(|| term.args().to_vec(), |body| vec![body])),
            }
        }
        let mut averaged = Vec::new();
        for family in families {
            let [first, second] = family.groups.each_ref().map(|group| group.members.len());
            AVERAGED_FACTS.check(averaged.len() + first * second)?;
            for members in (0..first).flat_map(|i| (0..second).map(move |j| [i, j])) {
                let mut theorem = self.known.close(family.theorem(members)?)?;
                let is_draw =
                    |name: &&Symbol| matches!(name.sort(), Sort::Draw(_)) && **name == variable(name.sort(), 0);
                for draw in theorem.conclusion().symbols().iter().filter(is_draw) {
                    theorem = apply(Rule::Lift(Lift::Mean(*draw)), &theorem)?;
                }
                let given =
                    steps.iter().filter_map(|step| apply(Rule::Lift(Lift::Expect(step.to_vec())), &theorem).ok());
                for theorem in if steps.is_empty() { vec![theorem.clone()] } else { given.collect() } {
                    let Some(single) = Family::new(self.known, self.atoms, theorem, Vec::new())? else { continue };
                    let template = self.split(&single.template)?;
                    averaged.push(single.with_template(template));
                }
            }
        }
        Ok(averaged)
    }

    /// Where the normal form takes an expected inner product apart, as it does over several steps: the equation
    /// between that product of centred parts and its pieces. To the kernel each says that 0 is 0.
    pub fn links(&mut self) -> Result<Vec<Family>, Rejection> {
        let trivial = self.known.combine(Term::from(0).equals(0), Sign::Term(0.into()), &[])?;
        let (mut links, mut next) = (Vec::new(), 0);
        while let Some(last) = self.centred.get(next).cloned() {
            next += 1;
            let peers = self.centred[..next].iter().filter(|other| other.lifts == last.lifts).cloned();
            let may_reduce = !matches!(last.lifts[..], [Lift::Mean(_)]);
            for other in peers.filter(|_| may_reduce).collect::<Vec<_>>() {
                let product =
                    last.lifts.iter().rev().fold(last.vector.dot(other.vector), |term, lift| lift.apply(term));
                let pieces = self.atoms.read(self.known, product)?;
                let template = Rc::new(named_product(last.name, other.name) - &*self.split(&pieces)?);
                if !template.is_zero() {
                    let link = Family::new(self.known, self.atoms, trivial.clone(), Vec::new())?;
                    links.extend(link.map(|link| link.with_template(template)));
                }
            }
            AVERAGED_FACTS.check(links.len())?;
        }
        Ok(links)
    }

    /// The form with no inner product left under an average.
    pub fn split(&mut self, form: &Form) -> Result<Rc<Form>, Rejection> {
        let mut result = form.clone();
        for atom in form.variables() {
            let (mut lifts, mut inner) = (Vec::new(), atom);
            while let Some((lift, body)) =
                opened(inner, lifts.iter().filter(|lift| matches!(lift, Lift::Mean(_))).count())
            {
                lifts.push(lift);
                inner = body;
            }
            let (Some((last, outer)), (Op::Inner, &[a, b])) = (lifts.split_last(), inner.view()) else { continue };
            let means = outer.iter().rev().fold(last.apply(a).dot(last.apply(b)), |term, lift| lift.apply(term));
            let means = self.atoms.read(self.known, means)?;
            if means.variables().contains(&atom) {
                continue;
            }
            let [a, b] = [a, b].map(|vector| self.name(&lifts, vector - last.apply(vector)));
            let value = named_product(a, b) + &*self.split(&means)?;
            result = result.substitute(atom, &value).ok_or(Rejection("a divisor is zero"))?;
        }
        Ok(Rc::new(result))
    }

    fn name(&mut self, lifts: &[Lift], vector: Term) -> Term {
        if let Some(known) = self.centred.iter().find(|known| known.lifts == lifts && known.vector == vector) {
            return known.name;
        }
        let name = Symbol::new("centred", u32::MAX - self.centred.len() as u32, Sort::Vector, Role::Fixed, &[]).into();
        self.centred.push(Centred { name, lifts: lifts.to_vec(), vector });
        name
    }
}
