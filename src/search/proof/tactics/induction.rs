//! Induction, and summing one-step facts.

use crate::kernel::{Rule, Schema, Theorem};
use crate::rewrite::reachable;
use crate::search::proof::budget;
use crate::search::proof::context::{Context, Depth, derived};
use crate::search::proof::law::{Known, Standing, is_fold};
use crate::search::proof::workspace::summation_index;
use crate::term::{Op, Relation, Role, Set, Sort, Symbol, Term};

impl Context {
    /// The indexes that count steps in the goal, those that do so most first.
    fn counters(&self, goal: Term) -> Vec<Symbol> {
        let terms = reachable(&[goal]);
        let counts = |index: &Symbol| {
            let counting = |term: &&Term| match term.view() {
                (Op::Symbol(_) | Op::Call(_), subscripts) => {
                    subscripts.iter().any(|subscript| subscript.mentions(*index))
                }
                (Op::Pow | Op::Fold(_), [_, limit, ..]) => limit.mentions(*index),
                _ => false,
            };
            // Induction goes up the larger of two indexes.
            let is_smaller = |fact: &Term| {
                fact.as_difference()
                    .and_then(|(gap, _)| self.plain_form(gap))
                    .is_some_and(|gap| gap.numerator().derivative((*index).into()).constant_term().is_negative())
            };
            terms.iter().filter(counting).count() * if self.supposed.iter().any(is_smaller) { 1 } else { 100 }
        };
        let mut indexes: Vec<Symbol> = goal
            .symbols()
            .iter()
            .copied()
            .filter(|index| index.sort() == Sort::Natural && index.subscripts().is_empty() && counts(index) > 0)
            .collect();
        indexes.sort_by_key(|index| std::cmp::Reverse(counts(index)));
        indexes
    }

    pub fn by_induction(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        self.counters(goal).into_iter().take(2).find_map(|index| self.induct(goal, index, depth))
    }

    /// Induction on the goal at two steps in a row, for recursions that look two steps back.
    pub(super) fn by_double_induction(&self, goal: Term) -> Option<Theorem> {
        let (index, (gap, relation)) = (*self.counters(goal).first()?, goal.as_difference()?);
        let looks_back = |known: &Known| {
            let terms = known
                .law
                .triggers()
                .iter()
                .filter(|trigger| trigger.term.head().is_some_and(|name| goal.mentions(name)));
            known.standing <= Standing::Proved
                && terms.map(|trigger| self.plain(trigger.term)).collect::<Set<_>>().len() > 2
        };
        (gap.is(Sort::Real) && relation != Relation::Equal && self.laws.iter().any(looks_back)).then_some(())?;
        let next = gap.substitute(&[(index, Term::from(index) + 1)]);
        let both = self.induct(Term::new(Op::Min, &[gap, next]).relate(relation, 0), index, Depth::Wide)?;
        self.knowing(vec![both]).prove(goal, Depth::Quick)
    }

    pub(super) fn induct(&self, goal: Term, index: Symbol, depth: Depth) -> Option<Theorem> {
        let mut conditions: Vec<Term> = self.supposed.iter().copied().filter(|fact| fact.mentions(index)).collect();
        // A fixed number is generalized with the plain lower bounds that are assumed of it.
        let bounds = self
            .laws
            .iter()
            .filter(|known| known.standing == Standing::Assumed && index.role() != Role::Variable)
            .map(|known| &known.law.formula);
        conditions.extend(
            bounds
                .filter(|formula| formula.conditions.is_empty() && formula.fact.symbols() == [index])
                .map(|formula| formula.fact),
        );
        let variable = self.fresh(Sort::Natural);
        let at = |value: Term| {
            (
                conditions.iter().map(|fact| fact.substitute(&[(index, value)])).collect::<Vec<_>>(),
                goal.substitute(&[(index, value)]),
            )
        };
        let claim_at = |value: Term| goal.given(&conditions).substitute(&[(index, value)]);
        let under = |context: &Context, value: Term, prove: &dyn Fn(&Context, Term) -> Option<Theorem>| {
            let (conditions, goal) = at(value);
            let inside = context.supposing(&conditions);
            let theorem = inside.absurdly(goal).or_else(|| prove(&inside, goal))?;
            derived(theorem, conditions.into_iter().rev().map(Rule::Discharge))
        };
        let (deeper, here) = (self.deeper(), Term::from(variable));
        let base = under(&deeper, 0.into(), &|context, goal| {
            context.pinched_at_zero(&at(0.into()).0).prove(goal, depth.max(Depth::Wide))
        })?;
        let step = under(&deeper.supposing(&[claim_at(here)]), here + 1, &|context, goal| {
            context.after_conditions(&at(here).0, goal, depth)
        })?;
        let step = derived(step, [Rule::Discharge(claim_at(here)), Rule::Generalize(variable)])?;
        let all = self.axiom_from(Schema::Induction, &[claim_at(here).for_all(&[variable])], &[base, step])?;
        let rules = [Rule::Instantiate(index.into())].into_iter().chain(conditions.iter().map(|_| Rule::Detach));
        let instance = self.settle(derived(all, rules)?)?;
        // Generalizing a fixed number unfolds the definitions that mention it.
        self.restated(instance, goal)
    }

    /// That a product from 0 is positive, or nonnegative, because all its factors are.
    pub fn product_sign(&self, product: Term) -> Option<Theorem> {
        let (&[lower, last, body], count) = (product.args(), self.fresh(Sort::Natural)) else { return None };
        // The induction meets products of the same factors, whose signs it has as its hypothesis.
        let is_underway = |fact: &Term| matches!(fact.args(), &[side, zero] if side.op() == product.op() && side.args()[2] == body && zero == 0.into());
        let is_empty = self.plain(last + 1) == 0.into();
        (lower == 0.into() && !is_empty && !self.supposed.iter().any(is_underway)).then_some(())?;
        let signed = |relation: &Relation| self.check(body.instantiate(count.into()).relate(*relation, 0)).is_some();
        let relation = [Relation::Greater, Relation::GreaterEqual].into_iter().find(signed)?;
        let claim = product.with_args(&[lower, Term::from(count) - 1, body]).relate(relation, 0);
        let general = self.remembered(claim.for_all(&[count]), Depth::Quick, || {
            let numbers = self.of_numbers();
            Theorem::new(Rule::Generalize(count), &[numbers.induct(claim, count, Depth::Quick)?]).ok()
        })?;
        let instance = Theorem::new(Rule::Instantiate(self.plain(last + 1)), &[general]).ok()?;
        self.restated(instance, product.relate(relation, 0))
    }

    /// The context with the equations that whole-number conditions such as `j <= 0` force.
    fn pinched_at_zero(&self, conditions: &[Term]) -> Context {
        let gaps = conditions
            .iter()
            .filter_map(|condition| condition.as_difference())
            .map(|(gap, _)| gap)
            .filter(|gap| gap.is_whole());
        gaps.fold(self.clone(), |context, gap| context.pinched(gap, 0.into()))
    }

    /// Proves an inductive step where the hypothesis's conditions hold, and where they first fail.
    fn after_conditions(&self, conditions: &[Term], goal: Term, depth: Depth) -> Option<Theorem> {
        let Some((&condition, rest)) = conditions.split_first() else {
            let opaque = budget::with_share(3, || self.without_updates()?.prove(goal, Depth::Quick));
            return opaque
                .or_else(|| self.prove(goal, depth))
                .or_else(|| self.by_tower(goal))
                .or_else(|| self.by_last_index(goal));
        };
        let Some((gap, relation)) =
            condition.as_difference().filter(|(gap, _)| gap.is(Sort::Real) && self.check(condition).is_none())
        else {
            return self.after_conditions(rest, goal, depth);
        };
        let edge = Term::from(if relation == Relation::Greater { 0 } else { -1 });
        self.by_cases(
            condition,
            goal,
            |context| context.after_conditions(rest, goal, depth),
            |context| context.pinched(gap, edge).prove(goal, depth.max(Depth::Wide)),
        )
    }

    /// Adds up one claim about two steps over the goal's ranges.
    pub(super) fn by_one_telescope(&self, goal: Term) -> Option<Theorem> {
        let terms = reachable(&[goal]);
        terms.iter().copied().find(|term| is_fold(*term))?;
        let is_step = |known: &&Known| {
            known.standing == Standing::Proved && known.law.relates_steps() && known.law.folds().is_empty()
        };
        let mut claims: Vec<&Known> = self.laws.iter().rev().filter(is_step).take(20).collect();
        claims.sort_by_key(|known| (!known.hinted, known.law.formula.variables.len()));
        // A claim about any point reaches the next step through the update.
        let index = summation_index();
        let next = terms.iter().filter(|term| term.is(Sort::Vector) && term.head().is_some() && term.mentions(index));
        let next: Vec<Term> = next.map(|term| term.substitute(&[(index, Term::from(index) + 1)])).collect();
        claims.into_iter().take(3).find_map(|known| {
            let is_general = known.law.formula.variables.iter().any(|variable| variable.sort() == Sort::Vector);
            let cited = self.citing(known);
            let context = cited.without_updates().filter(|_| !is_general).unwrap_or(cited);
            budget::with_share(3, || context.by_telescoping(goal, if is_general { &next } else { &[] }))
        })
    }

    /// Adds up the facts about one step over all the steps that the goal spans.
    pub(super) fn by_summation(&self, goal: Term) -> Option<Theorem> {
        let counter = *self.counters(goal).first()?;
        let (count, index) = (Term::from(counter), Term::from(summation_index()));
        let named = reachable(&[goal]).into_iter().filter(|term| {
            matches!(term.op(), Op::Symbol(_) | Op::Call(_) | Op::Apply)
                && term.args().iter().any(|arg| arg.mentions(counter) || arg.mentions(summation_index()))
        });
        let seeds: Vec<Term> = named
            .flat_map(|term| {
                [index, index + 1].map(|value| term.substitute(&[(counter, value), (summation_index(), value)]))
            })
            .collect();
        [false, true].into_iter().find_map(|unfolds| self.by_summing(goal, count, &seeds, unfolds))
    }
}
