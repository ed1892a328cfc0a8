//! Theorems, and the rules that alone can make them.

use std::sync::Arc;

use super::normal::{is_known_at, steps_averaging};
use super::sign::{Known, Reader};
use super::{Axiom, Normalizer, Rejection, Sign, obligations, promises};
use crate::term::{Fold, Op, Relation, Role, Sort, Symbol, Term};

/// In every model in which the premises hold on all outcomes, for all values of the free variables, and
/// on each outcome where the hypotheses are true, the conclusion is true.
#[derive(Clone)]
pub struct Theorem(Arc<Derivation>);

struct Derivation {
    premises: Vec<Term>,
    hypotheses: Vec<Term>,
    conclusion: Term,
    rule: Rule,
    inputs: Vec<Theorem>,
}

/// Each variant's comment gives its inputs and its result. Whatever else a result needs, such as the
/// definedness of a new term, joins its hypotheses.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// A fact without free variables, as a premise.
    Premise(Term),
    /// A fact, as a hypothesis.
    Suppose(Term),
    Axiom(Axiom),
    /// From a fact: this one, which its being defined promises.
    Promised(Term),
    /// From `for all v: A(v)`: A at this value.
    Instantiate(Term),
    /// From `A(v)`, with no hypothesis about v: `for all v: A(v)`.
    Generalize(Symbol),
    /// From `if A then B`: B, supposing A.
    Detach,
    /// From B, which may suppose this A: `if A then B`.
    Discharge(Term),
    /// From B, then any number of its hypotheses: B without them.
    Cut,
    /// From `a = b` and this fact with a for this variable: the fact with b for it.
    Rewrite(Symbol, Term),
    /// From a relation: the same between the averages or sums of its sides.
    Lift(Lift),
    /// From this many facts, then equations to normalize with: the goal, whose sides differ by the sign.
    Combine {
        goal: Term,
        sign: Sign,
        facts: usize,
    },
}

/// A linear operator that preserves order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lift {
    /// The expectation given all before this step.
    Expect(Vec<Term>),
    /// The mean over this draw.
    Mean(Symbol),
    /// The sum over this index, from 0 to this limit.
    Sum(Symbol, Term),
}

impl Lift {
    pub fn apply(&self, term: Term) -> Term {
        match self {
            Lift::Expect(step) => term.expect(step),
            Lift::Mean(draw) => term.mean_over(*draw),
            Lift::Sum(index, last) => Term::fold(Fold::Sum, *index, 0.into(), *last, term),
        }
    }

    /// A relation between the images of the fact's sides.
    pub fn apply_to_sides(&self, fact: Term) -> Term {
        fact.with_args(&fact.args().iter().map(|side| self.apply(*side)).collect::<Vec<_>>())
    }

    /// The one hypothesis about its variable that a lifted fact may have.
    pub fn range(&self) -> Option<Term> {
        if let Lift::Sum(index, last) = self { Some(Term::from(*index).at_most(*last)) } else { None }
    }
}

pub(super) fn require(condition: bool, otherwise: &'static str) -> Result<(), Rejection> {
    condition.then_some(()).ok_or(Rejection(otherwise))
}

fn is_closed(term: Term, sort: Sort) -> bool {
    term.is_closed() && term.is(sort)
}

impl Theorem {
    /// Applies a rule.
    pub fn new(rule: Rule, inputs: &[Theorem]) -> Result<Theorem, Rejection> {
        let mut hypotheses: Vec<Term> = inputs.iter().flat_map(Theorem::hypotheses).copied().collect();
        let conclusions: Vec<Term> = inputs.iter().map(Theorem::conclusion).collect();
        let unconstrained = |hypotheses: &[Term], variable: Symbol| {
            require(
                variable.is_variable() && !hypotheses.iter().any(|fact| fact.mentions(variable)),
                "a hypothesis constrains the variable",
            )
        };
        let conclusion = match (&rule, &conclusions[..]) {
            (Rule::Premise(fact), []) => {
                require(
                    !fact.symbols().iter().any(|symbol| symbol.role() == Role::Variable),
                    "a premise has a free variable",
                )?;
                *fact
            }
            (Rule::Suppose(fact), []) => {
                hypotheses.push(*fact);
                *fact
            }
            (Rule::Axiom(axiom), []) => {
                require(
                    axiom.terms.iter().all(|term| term.is_closed() && term.checked_sort().is_some()),
                    "a term is malformed",
                )?;
                let (needs, conclusion) = axiom.statement().ok_or(Rejection("the axiom does not fit its terms"))?;
                require(is_closed(conclusion, Sort::Fact), "the axiom does not fit its terms")?;
                hypotheses.extend(needs.into_iter().chain(axiom.obligations(conclusion)));
                conclusion
            }
            (Rule::Promised(promise), &[fact]) => {
                require(promises(fact).contains(promise), "the fact does not promise that")?;
                *promise
            }
            (Rule::Instantiate(value), &[fact]) => {
                let ((Op::ForAll(sort), _), Some((variable, open))) = (fact.view(), fact.open(&[])) else {
                    return Err(Rejection("only a universal fact has instances"));
                };
                require(
                    is_closed(*value, sort.of_terms()) && (*sort != Sort::Natural || value.is_whole()),
                    "the value has the wrong sort",
                )?;
                if value.mentions_process() {
                    let held = steps_averaging(open, variable)
                        .iter()
                        .all(|step| step.iter().all(|index| index.is_closed()) && is_known_at(*value, step));
                    require(held && *sort != Sort::Natural, "an expectation would average over the value")?;
                }
                hypotheses.extend(obligations(*value));
                hypotheses.extend((*sort == Sort::Natural && !value.is_natural()).then(|| value.at_least(0)));
                fact.args()[0].instantiate(*value)
            }
            (Rule::Generalize(variable), &[fact]) => {
                unconstrained(&hypotheses, *variable)?;
                fact.for_all(&[*variable])
            }
            (Rule::Detach, &[fact]) if *fact.op() == Op::Implies => {
                hypotheses.push(fact.args()[0]);
                fact.args()[1]
            }
            (Rule::Discharge(condition), &[fact]) => {
                hypotheses.retain(|hypothesis| hypothesis != condition);
                fact.given(&[*condition])
            }
            (Rule::Cut, [fact, shown @ ..]) => {
                hypotheses =
                    inputs[0].hypotheses().iter().copied().filter(|hypothesis| !shown.contains(hypothesis)).collect();
                hypotheses.extend(inputs[1..].iter().flat_map(Theorem::hypotheses));
                *fact
            }
            (Rule::Rewrite(variable, context), &[equation, fact])
                if *equation.op() == Op::Relation(Relation::Equal) =>
            {
                let [before, after] = [0, 1].map(|side| context.substitute(&[(*variable, equation.args()[side])]));
                require(is_closed(*context, Sort::Fact), "the fact to rewrite is malformed")?;
                require(variable.is_variable() && before == fact, "the fact is not the one to rewrite")?;
                let on_all_outcomes = inputs[0].hypotheses().iter().all(|hypothesis| is_known_at(*hypothesis, &[]));
                require(
                    on_all_outcomes || steps_averaging(*context, *variable).is_empty(),
                    "the equation rests on one outcome",
                )?;
                after
            }
            (Rule::Lift(lift), &[fact]) => {
                let relation = fact
                    .as_difference()
                    .map(|(_, relation)| relation)
                    .filter(|relation| *relation != Relation::NotEqual);
                require(relation.is_some(), "only an equation or inequality can be lifted")?;
                hypotheses.retain(|hypothesis| Some(*hypothesis) != lift.range());
                match lift {
                    Lift::Expect(step) => {
                        require(step.iter().all(|index| is_closed(*index, Sort::Real)), "the step is malformed")?;
                        require(
                            hypotheses.iter().all(|hypothesis| is_known_at(*hypothesis, step)),
                            "a hypothesis is random",
                        )?;
                        hypotheses.extend(obligations(Term::from(0).expect(step)));
                    }
                    Lift::Mean(draw) => unconstrained(&hypotheses, *draw)?,
                    Lift::Sum(index, last) => {
                        unconstrained(&hypotheses, *index)?;
                        require(
                            index.sort() == Sort::Natural
                                && is_closed(*last, Sort::Real)
                                && last.is_whole()
                                && !last.mentions(*index),
                            "the range is malformed",
                        )?;
                        hypotheses.extend(obligations(*last));
                        hypotheses.extend((relation == Some(Relation::Greater)).then(|| last.at_least(0)));
                    }
                }
                lift.apply_to_sides(fact)
            }
            (Rule::Combine { goal, sign, facts }, _) if *facts <= inputs.len() => {
                let mut normalizer = Normalizer::default();
                inputs[*facts..].iter().try_for_each(|equation| normalizer.add_equation(equation))?;
                return Theorem::combine(*goal, sign.clone(), &inputs[..*facts], &normalizer);
            }
            _ => return Err(Rejection("the rule does not fit its inputs")),
        };
        Theorem::finish(rule, inputs.to_vec(), hypotheses, conclusion)
    }

    /// [`Rule::Combine`] with a normalizer's equations; those that are not needed are left out.
    pub fn combine(goal: Term, sign: Sign, facts: &[Theorem], equations: &Normalizer) -> Result<Theorem, Rejection> {
        require(is_closed(goal, Sort::Fact), "the goal is malformed")?;
        let conclusions: Vec<Term> = facts.iter().map(Theorem::conclusion).collect();
        let mut normalizer = equations.fresh();
        let mut reader = Reader { facts: &conclusions, normalizer: &mut normalizer, obligations: obligations(goal) };
        let (value, known) = reader.read(&sign)?;
        let (difference, wanted) = match goal.as_difference() {
            Some((difference, relation)) => (difference, Known::of(relation)),
            None if goal == Term::falsehood() => (0.into(), Known::NonZero),
            None => return Err(Rejection("the goal is no relation")),
        };
        require(known.implies(wanted), "the certificate is too weak for the goal")?;
        reader.require_equal(difference, value)?;
        let mut hypotheses = reader.obligations;
        hypotheses.extend(normalizer.side_conditions());
        let inputs = [facts, &normalizer.used_equations()].concat();
        let promised: Vec<Term> = inputs.iter().flat_map(|input| promises(input.conclusion())).collect();
        hypotheses.retain(|hypothesis| !promised.contains(hypothesis));
        hypotheses.extend(inputs.iter().flat_map(Theorem::hypotheses));
        Theorem::finish(Rule::Combine { goal, sign, facts: facts.len() }, inputs, hypotheses, goal)
    }

    fn finish(
        rule: Rule,
        inputs: Vec<Theorem>,
        mut hypotheses: Vec<Term>,
        conclusion: Term,
    ) -> Result<Theorem, Rejection> {
        require(
            hypotheses.iter().chain([&conclusion]).all(|fact| is_closed(*fact, Sort::Fact)),
            "a fact is malformed",
        )?;
        let mut premises: Vec<Term> = inputs.iter().flat_map(Theorem::premises).copied().collect();
        premises.extend(matches!(rule, Rule::Premise(_)).then_some(conclusion));
        for facts in [&mut premises, &mut hypotheses] {
            facts.sort_unstable();
            facts.dedup();
        }
        Ok(Theorem(Arc::new(Derivation { premises, hypotheses, conclusion, rule, inputs })))
    }

    pub fn premises(&self) -> &[Term] {
        &self.0.premises
    }

    pub fn hypotheses(&self) -> &[Term] {
        &self.0.hypotheses
    }

    pub fn conclusion(&self) -> Term {
        self.0.conclusion
    }

    /// The last rule of the derivation, and the theorems that it was applied to.
    pub fn derivation(&self) -> (&Rule, &[Theorem]) {
        (&self.0.rule, &self.0.inputs)
    }

    /// The same number for copies of one derivation, so that shared parts are visited once.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl std::fmt::Debug for Theorem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} |- {:?}", self.hypotheses(), self.conclusion())
    }
}
