//! Rules that no assumption states: for noise, bounded errors, implicit updates and inequalities on sequences.

use super::implicit;
use super::isolate::isolate;
use super::order::targets;
use super::plan::{ADDED, Approach, Plan, added_name};
use super::problem::expanded_subterms;
use crate::term::{Formula, Op, Population, Relation, Role, Sort, Symbol, Term};

impl Plan {
    /// Invents a rule that is likely to meet an indexed fact. The fact stays a requirement.
    pub fn loosen(&mut self, formula: &Formula, approach: Approach) {
        let Some((difference, relation)) = formula.fact.as_difference() else { return };
        if let Some(rule) = implicit::as_minimizer(formula, &targets(formula.fact)) {
            self.adopt(rule);
            return;
        }
        let pathwise = without_expectations(difference);
        let norms = expanded_subterms(pathwise).into_iter().filter(|term| *term.op() == Op::Norm && term.is_closed());
        let errors: Vec<Term> = norms.map(|norm| norm.args()[0]).filter(|error| *error.op() == Op::Add).collect();
        for target in targets(pathwise) {
            let (name, added) = (target.head().expect("targets are names"), (self.names.len(), self.coins.len()));
            let is_drawn = name.role() == Role::Drawn;
            let value = match (relation, name.sort()) {
                (Relation::Equal, Sort::Vector) if pathwise == difference && pathwise.is(Sort::Vector) => {
                    self.names.extend((!self.names.contains(&implicit::second_axis())).then(implicit::second_axis));
                    Some(implicit::affine_zero(pathwise, target))
                }
                (Relation::Equal, _) => isolate(pathwise, target).filter(|_| is_drawn),
                (_, Sort::Vector) => errors.iter().find_map(|error| isolate(*error, target)).map(|exact| {
                    exact + self.add("error", Sort::Vector, Role::Adapted, target.args(), name.subscripts())
                }),
                _ if matches!(approach, Approach::Tight | Approach::Slack) => {
                    let bound = isolate(difference, target)
                        .filter(|bound| formula.variables.iter().any(|k| bound.mentions(*k)));
                    bound.map(|bound| if approach == Approach::Slack { self.slacken(bound, target) } else { bound })
                }
                _ => None,
            };
            let value = value.map(|value| if is_drawn { self.noisy(value, target, approach) } else { value });
            if value.is_some_and(|value| self.adopt(Formula { fact: target.equals(value), ..formula.clone() })) {
                return;
            }
            self.names.truncate(added.0);
            self.coins.truncate(added.1);
        }
    }

    /// Gives a drawn vector that nothing determines some noise.
    pub fn scatter(&mut self, name: Symbol) {
        if name.role() == Role::Drawn && !self.rules.contains_key(&name) {
            let letter = |at: usize| if at + 1 == name.subscripts().len() { "k" } else { "s" };
            let index = |(at, sort): (usize, &Sort)| added_name(letter(at), at, *sort, Role::Variable, &[]).into();
            let at: Vec<Term> = name.subscripts().iter().enumerate().map(index).collect();
            let target = Term::new(Op::Symbol(name), &at);
            let mean = self.add("mean", Sort::Vector, Role::Adapted, &at, name.subscripts());
            let value = self.noisy(mean, target, Approach::Equations);
            self.adopt(Formula::new(Vec::new(), target.equals(value)));
        }
    }

    fn add(&mut self, name: &str, sort: Sort, role: Role, at: &[Term], subscripts: &[Sort]) -> Term {
        let name = added_name(name, self.names.len(), sort, role, subscripts);
        self.names.push(name);
        Term::new(Op::Symbol(name), at)
    }

    fn slacken(&mut self, bound: Term, target: Term) -> Term {
        let subscripts = target.head().map_or(&[][..], Symbol::subscripts);
        let factor = self.add("factor", Sort::Real, Role::Fixed, &[], &[]);
        factor * bound + self.add("slack", Sort::Real, Role::Fixed, target.args(), subscripts)
    }

    fn noisy(&mut self, mean: Term, target: Term, approach: Approach) -> Term {
        let serial = ADDED + self.coins.len() as u32;
        let sort = Sort::Draw(Population::new("toss", serial));
        let toss = Symbol::new("toss", serial, sort, Role::Drawn, target.head().map_or(&[][..], Symbol::subscripts));
        let coin = Symbol::new("coin", serial, Sort::Real, Role::Fixed, &[sort]);
        self.coins.push(coin);
        let mut size = self.add("noise", Sort::Vector, Role::Fixed, &[], &[]);
        if approach == Approach::Slack {
            size = size + self.add("growth", Sort::Real, Role::Fixed, &[], &[]) * mean;
        }
        mean + Term::new(Op::Symbol(coin), &[Term::new(Op::Symbol(toss), target.args())]) * size
    }
}

fn without_expectations(term: Term) -> Term {
    term.transform(|inner, _| (*inner.op() == Op::Expect).then(|| without_expectations(inner.args()[0])))
}
