//! Rules that no assumption states: for noise, bounded errors, implicit updates and inequalities on sequences.

use super::implicit;
use super::isolate::isolate;
use super::order::{lateness, targets};
use super::plan::{ADDED, Approach, Plan, added_name, purpose};
use super::problem::{Problem, expanded_subterms};
use crate::term::{Formula, Op, Population, Relation, Role, Sort, Symbol, Term};

impl Plan {
    /// Invents a rule that is likely to meet an indexed fact. The fact stays a requirement.
    pub fn loosen(&mut self, formula: &Formula, approach: Approach) {
        let Some((difference, relation)) = formula.fact.as_difference() else { return };
        if let Some(rule) = implicit::as_minimizer(formula, &targets(formula.fact)) {
            self.adopt(rule);
            return;
        }
        let mirror_step = targets(formula.fact).first().and_then(|latest| implicit::as_mirror_step(formula, *latest));
        if approach != Approach::Equations && mirror_step.is_some_and(|rule| self.adopt(rule)) {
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
                    bound.map(|bound| {
                        if approach == Approach::Slack || relation == Relation::Greater {
                            self.slacken(bound, target)
                        } else {
                            bound
                        }
                    })
                }
                _ => None,
            };
            // A draw may not read the next iterate, even if that is settled before it.
            let settled = |plan: &Plan, value| plan.with_rules_put_in(value, |name| lateness(name) > lateness(target));
            let value =
                value.map(|value| if is_drawn { self.noisy(settled(self, value), target, approach) } else { value });
            if value.is_some_and(|value| self.adopt(Formula { fact: target.equals(value), ..formula.clone() })) {
                return;
            }
            self.names.drain(added.0..).for_each(|name| _ = self.rules.remove(&name));
            self.coins.truncate(added.1);
        }
    }

    /// Gives a drawn vector that nothing determines some noise.
    pub fn scatter(&mut self, name: Symbol, approach: Approach) {
        if name.role() == Role::Drawn && !self.rules.contains_key(&name) {
            let target = Term::new(Op::Symbol(name), &indexes(name.subscripts()));
            let mean = self.add("mean", Sort::Vector, Role::Adapted, target.args(), name.subscripts());
            let value = self.noisy(mean, target, approach);
            self.adopt(Formula::new(Vec::new(), target.equals(value)));
        }
    }

    /// Lets each sequence of vectors that nothing determines depend on the steps before it.
    pub fn entangle(&mut self, problem: &Problem) {
        let facts = || problem.assumptions.iter().chain([&problem.goal]).map(|formula| formula.fact);
        if !facts().flat_map(expanded_subterms).any(|term| *term.op() == Op::Expect) {
            return;
        }
        let drawn = facts().flat_map(Term::symbols).find(|name| name.role() == Role::Drawn);
        // A draw that no fact mentions is known to happen only in the outermost loop.
        let loops = drawn.map_or(&[Sort::Natural][..], |drawn| drawn.subscripts());
        let is_indexed = |name: &Symbol| name.subscripts().iter().all(|sort| *sort == Sort::Natural);
        if !drawn.is_none_or(is_indexed) {
            return;
        }
        for name in problem.names.iter().filter(|name| name.role() == Role::Adapted && is_indexed(name)) {
            if self.rules.contains_key(name) {
                continue;
            }
            let at = indexes(name.subscripts());
            let level = at.len().min(loops.len()) - 1;
            let step: Vec<Term> =
                (0..loops.len()).map(|depth| if depth <= level { at[depth] } else { 0.into() }).collect();
            let random = match drawn.map(|drawn| (drawn.sort(), Term::new(Op::Symbol(*drawn), &step))) {
                Some((Sort::Vector, vector)) => self.add("growth", Sort::Real, Role::Fixed, &[], &[]) * vector,
                Some((sort, draw)) => self.add("shift", Sort::Vector, Role::Fixed, &[draw], &[sort]),
                None => self.coin(0, &step, loops) * self.add("noise", Sort::Vector, Role::Fixed, &[], &[]),
            };
            let memory = self.add("growth", Sort::Real, Role::Fixed, &[], &[]) * Term::new(Op::Symbol(*name), &at);
            let value = self.add("mean", Sort::Vector, Role::Adapted, &at, name.subscripts()) + random + memory;
            let mut next = at.clone();
            next[level] = at[level] + 1;
            self.adopt(Formula::new(Vec::new(), Term::new(Op::Symbol(*name), &next).equals(value)));
        }
    }

    fn add(&mut self, name: &str, sort: Sort, role: Role, at: &[Term], subscripts: &[Sort]) -> Term {
        let earlier = self.names.iter().filter(|other| purpose(**other) == name);
        let name =
            added_name(&(name.to_owned() + &"'".repeat(earlier.count())), self.names.len(), sort, role, subscripts);
        self.names.push(name);
        Term::new(Op::Symbol(name), at)
    }

    fn slacken(&mut self, bound: Term, target: Term) -> Term {
        let subscripts = target.head().map_or(&[][..], Symbol::subscripts);
        let factor = self.add("factor", Sort::Real, Role::Fixed, &[], &[]);
        factor * bound + self.add("slack", Sort::Real, Role::Fixed, target.args(), subscripts)
    }

    /// A number with mean zero that is drawn at this step.
    fn coin(&mut self, serial: usize, at: &[Term], subscripts: &[Sort]) -> Term {
        let sort = Sort::Draw(Population::new("toss", ADDED + serial as u32));
        let coin = added_name("coin", serial, Sort::Real, Role::Fixed, &[sort]);
        self.coins.extend((!self.coins.contains(&coin)).then_some(coin));
        Term::new(
            Op::Symbol(coin),
            &[Term::new(
                Op::Symbol(added_name(
                    &("toss".to_owned() + &"'".repeat(serial)),
                    serial,
                    sort,
                    Role::Drawn,
                    subscripts,
                )),
                at,
            )],
        )
    }

    fn noisy(&mut self, mean: Term, target: Term, approach: Approach) -> Term {
        let (at, subscripts) = (target.args(), target.head().map_or(&[][..], Symbol::subscripts));
        let number = |plan: &mut Plan| plan.add("growth", Sort::Real, Role::Fixed, &[], &[]);
        if approach == Approach::Entangled && subscripts == [Sort::Natural] {
            // The past holds only what the vector has shown, so no name depends on a draw that the file cannot see.
            let (past, step) = (self.add("past", Sort::Vector, Role::Adapted, at, subscripts), indexes(subscripts));
            let noise = self.add("noise", Sort::Vector, Role::Adapted, at, subscripts);
            let last = self.coin(0, &step, subscripts) * noise.with_args(&step);
            self.adopt(Formula::new(Vec::new(), past.with_args(&[step[0] + 1]).equals(last)));
            let swell = (number(self) * (past + noise).norm_squared()).under(Op::Abs) + 1;
            return mean + number(self) * past + self.coin(0, at, subscripts) * swell * noise;
        }
        if approach == Approach::Relative {
            return mean
                + self.coin(self.coins.len(), at, subscripts)
                    * self.add("spread", Sort::Real, Role::Fixed, &[], &[])
                    * mean;
        }
        let size = self.add("noise", Sort::Vector, Role::Fixed, &[], &[]);
        let size = if approach == Approach::Slack { size + number(self) * mean } else { size };
        mean + self.coin(self.coins.len(), at, subscripts) * size
    }
}

/// A variable for each subscript.
fn indexes(subscripts: &[Sort]) -> Vec<Term> {
    let letter = |at: usize| if at + 1 == subscripts.len() { "k" } else { "s" };
    subscripts
        .iter()
        .enumerate()
        .map(|(at, sort)| added_name(letter(at), at, *sort, Role::Variable, &[]).into())
        .collect()
}

fn without_expectations(term: Term) -> Term {
    term.transform(|inner, _| (*inner.op() == Op::Expect).then(|| without_expectations(inner.args()[0])))
}
