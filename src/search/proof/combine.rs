//! One attempt to combine a workspace's facts into its goal, and the kernel's check of the result.

use super::budget;
use super::context::Context;
use super::linear::{self, Inequality, Nonlinear, Obstacle};
use super::scalar::{Row, reduce_by_squares};
use super::workspace::Workspace;
use crate::kernel::{Form, Normalizer, Schema, Sign, Theorem};
use crate::term::{Relation, Set, Term};

impl Workspace<'_> {
    /// The facts in normal form, without repeats, and their costs.
    pub fn rows(&mut self) -> (Vec<Row>, Vec<f64>) {
        let (mut rows, mut costs, mut seen) = (Vec::new(), Vec::new(), Set::default());
        for (at, fact) in self.facts.iter().enumerate() {
            let Some((difference, relation)) = fact.theorem.conclusion().as_difference() else { continue };
            let Ok(form) = self.normalizer.form(difference) else { continue };
            let idle = form.is_zero() && matches!(relation, Relation::Equal | Relation::GreaterEqual);
            if !idle && seen.insert((form.clone(), relation)) {
                rows.push(Row { form: Form::clone(&form), relation, sign: Sign::Fact(at) });
                costs.push(fact.cost);
            }
        }
        (rows, costs)
    }

    /// Proves an inequality, or falsehood, from the facts.
    pub fn solve(&mut self, target: Term, nonlinear: Nonlinear, retries: usize) -> Result<Theorem, Obstacle> {
        let (goal, strict) = match target.as_difference() {
            Some((difference, relation)) => (
                Some(Form::clone(&*self.normalizer.form(difference).map_err(|_| Obstacle::default())?)),
                relation == Relation::Greater,
            ),
            None => (None, false),
        };
        budget::spend(150 + 8 * self.facts.len()).ok_or_else(Obstacle::default)?;
        let (mut rows, costs) = self.rows();
        let (goal, mut corrections) = reduce_by_squares(goal, &mut rows);

        let inequality = Inequality { goal, strict, rows: &rows, costs: &costs, nonlinear, retries };
        let certificate = linear::certify(&inequality, self.facts.len(), &mut self.normalizer, self.context)?;
        corrections.retain(|_| !certificate.absurd);
        corrections.push(certificate.sign);
        let theorems: Vec<Theorem> =
            self.facts.iter().map(|fact| fact.theorem.clone()).chain(certificate.squares).collect();
        let proved = conclude(
            if certificate.absurd { Term::falsehood() } else { target },
            Sign::Sum(corrections),
            &theorems,
            &self.normalizer,
            self.context,
        );
        let proved = proved.and_then(|theorem| {
            if theorem.conclusion() == target {
                Some(theorem)
            } else {
                self.context.axiom_from(Schema::Absurd, &[target], &[theorem])
            }
        });
        proved.ok_or_else(Obstacle::default)
    }
}

/// Has the kernel check a sign over `theorems`, of which it keeps only those that the sign uses.
pub fn conclude(
    goal: Term,
    mut sign: Sign,
    theorems: &[Theorem],
    normalizer: &Normalizer,
    context: &Context,
) -> Option<Theorem> {
    fn renumber(sign: &mut Sign, used: &mut Vec<usize>) {
        match sign {
            Sign::Fact(at) => {
                *at = used.iter().position(|known| known == at).unwrap_or_else(|| {
                    used.push(*at);
                    used.len() - 1
                });
            }
            Sign::Term(_) => {}
            Sign::Sum(parts) | Sign::Product(parts) => {
                parts.iter_mut().for_each(|part| renumber(part, used));
                if let [only] = &mut parts[..] {
                    *sign = std::mem::replace(only, Sign::Fact(0));
                } else if let Sign::Product(parts) = sign {
                    parts.retain(|part| *part != Sign::Term(1.into()));
                }
            }
            Sign::Square(inner) | Sign::Inverse(inner) => renumber(inner, used),
            Sign::Strict(both) | Sign::Dominates(both, _) => both.iter_mut().for_each(|part| renumber(part, used)),
            Sign::Bernstein(ends, parts) => ends.iter_mut().chain(parts).for_each(|part| renumber(part, used)),
        }
    }
    let mut used = Vec::new();
    renumber(&mut sign, &mut used);
    let facts: Vec<Theorem> = used.into_iter().map(|at| theorems.get(at).cloned()).collect::<Option<_>>()?;
    context.settle(Theorem::combine(goal, sign, &facts, normalizer).ok()?)
}
