//! Names for the points that have irrational coefficients, as in `proj(C, x - g/sqrt(2))`.
//!
//! Only an equation can be rounded. So such a point becomes a variable that is supposed to equal it, and the finished
//! theorem is taken at the point itself.

use super::enclosure::Enclosures;
use super::known::{Known, apply, instance};
use crate::kernel::{Normalizer, Rejection, Rule, Sign, Theorem};
use crate::term::{Op, Role, Sort, Symbol, Term};

/// Serials that neither a file nor a template uses.
const SERIALS: std::ops::Range<u32> = u32::MAX / 3..u32::MAX / 2;

/// Whether the term changes from step to step.
pub fn moves(term: Term) -> bool {
    term.mentions_process() || term.symbols().iter().any(|name| SERIALS.contains(&name.serial()))
}

struct Naming<'a> {
    known: &'a mut Known,
    enclosures: Enclosures,
    /// Replaces each name by its point.
    normalizer: Normalizer,
    /// The normal form of each named point, and its name.
    points: Vec<(Term, Term)>,
    facts: Vec<Theorem>,
}

/// The facts with their irrational points named, each name's equation before its first use.
pub fn name_points(known: &mut Known, facts: Vec<Theorem>) -> Result<Vec<Theorem>, Rejection> {
    let (enclosures, normalizer) = (Enclosures::new(known, &facts), known.normalizer.fresh());
    let mut naming = Naming { known, enclosures, normalizer, points: Vec::new(), facts: Vec::new() };
    for theorem in facts {
        let fact = theorem.conclusion();
        let is_plain = |name: &Symbol| match name.role() {
            Role::Variable => name.sort() == Sort::Natural,
            role => role != Role::Drawn,
        };
        let renamed = match fact.op() {
            Op::Relation(_) if fact.symbols().iter().all(is_plain) => naming.rename(fact)?,
            _ => fact,
        };
        let theorem = match renamed == fact {
            true => theorem,
            false => Theorem::combine(renamed, Sign::Fact(0), &[theorem], &naming.normalizer)?,
        };
        naming.facts.push(theorem);
    }
    Ok(naming.facts)
}

/// The theorem without its hypothesis `name = point`.
pub fn forget(theorem: &Theorem, equation: Term) -> Result<Theorem, Rejection> {
    let (name, point) = (equation.args()[0].head().ok_or(Rejection("a point has no name"))?, equation.args()[1]);
    let general = apply(Rule::Generalize(name), &apply(Rule::Discharge(equation), theorem)?)?;
    let same = Theorem::combine(point.equals(point), Sign::Term(point.zero_like()), &[], &Normalizer::default())?;
    Theorem::new(Rule::Cut, &[instance(&general, &[point])?, same])
}

impl Naming<'_> {
    fn rename(&mut self, term: Term) -> Result<Term, Rejection> {
        if let Some(body) = term.unfold() {
            return self.rename(body).map(|renamed| if renamed == body { term } else { renamed });
        }
        if term.op().binds().is_some() || term.head().is_some() {
            return Ok(term);
        }
        let mut args = term.args().iter().map(|arg| self.rename(*arg)).collect::<Result<Vec<_>, _>>()?;
        if let (Op::Apply | Op::Project | Op::Prox, Some(point)) = (term.op(), args.last_mut())
            && point.head().is_none()
            && self.known.form(*point)?.variables().into_iter().any(|atom| self.enclosures.has(self.known, atom))
        {
            *point = self.name(*point)?;
        }
        Ok(if args == term.args() { term } else { term.with_args(&args) })
    }

    fn name(&mut self, point: Term) -> Result<Term, Rejection> {
        let plain = self.known.normalizer.canonical(point)?;
        if let Some((_, name)) = self.points.iter().find(|(other, _)| *other == plain) {
            return Ok(*name);
        }
        let serial = SERIALS.start + self.points.len() as u32;
        let name = Term::from(Symbol::new(&format!("({point})"), serial, Sort::Vector, Role::Variable, &[]));
        let equation = Theorem::new(Rule::Suppose(name.equals(point)), &[])?;
        self.normalizer.add_equation(&equation)?;
        self.known.namings.push(equation.conclusion());
        self.points.push((plain, name));
        self.facts.push(equation);
        Ok(name)
    }
}
