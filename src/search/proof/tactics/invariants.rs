//! Lemmas about all steps that a goal may rest on, though nobody stated them: unrolled recursions, and feasibility.

use super::abstraction::coefficient;
use crate::algebra::Poly;
use crate::kernel::{Form, Lift, Rule, Theorem, is_known_at, render};
use crate::rewrite::reachable;
use crate::search::proof::budget;
use crate::search::proof::context::{Context, Depth, derived};
use crate::search::proof::law::{Known, Standing};
use crate::term::{Fold, Op, Relation, Sort, Symbol, Term};

const MOST_RECURSIONS: usize = 4;

/// `potential` at `index + 1` is at most `rate * potential + rest`; at least that, if `relation` says so.
struct Recursion {
    theorem: Theorem,
    variables: Vec<Symbol>,
    index: Symbol,
    potential: Term,
    relation: Relation,
    rate: Term,
    rest: Form,
}

impl Context {
    pub(super) fn by_invariants(&self, goal: Term) -> Option<Theorem> {
        let terms = reachable(&[goal]);
        let sequences: Vec<Symbol> =
            terms.iter().filter(|term| !term.args().is_empty()).filter_map(|term| term.head()).collect();
        let in_mean = terms.iter().any(|term| *term.op() == Op::Expect);
        let is_related = |known: &&Known| {
            known.standing != Standing::Supposed && sequences.iter().any(|name| known.law.formula.fact.mentions(*name))
        };
        let feasible = self.laws.iter().filter(is_related).filter_map(|known| self.feasibility(known));
        let feasible: Vec<Theorem> = feasible.collect();
        let context = self.knowing(feasible.clone());
        let mut related: Vec<&Known> = self.laws.iter().rev().filter(is_related).take(60).collect();
        related.sort_by_key(|known| (!known.hinted, known.standing == Standing::Link));
        let recursions = related.into_iter().filter_map(|known| context.recursion(known, in_mean));
        let by_feasibility = feasible.first().and_then(|_| budget::with_share(3, || context.with_lemma(goal)));
        by_feasibility.or_else(|| {
            recursions
                .take(MOST_RECURSIONS)
                .flat_map(|recursion| context.unrolled(&recursion, goal))
                .find_map(|lemma| budget::with_share(2, || context.knowing(vec![lemma]).with_lemma(goal)))
        })
    }

    fn with_lemma(&self, goal: Term) -> Option<Theorem> {
        let deeper = self.deeper().deeper();
        deeper
            .without_updates()
            .and_then(|opaque| opaque.prove(goal, Depth::Wide))
            .or_else(|| deeper.prove(goal, Depth::Quick))
    }

    /// From `x_0 in C`: the same for every step.
    fn feasibility(&self, known: &Known) -> Option<Theorem> {
        let (Op::Member, &[start, set]) = known.law.formula.fact.view() else { return None };
        start.head().filter(|_| start.args() == [0.into()])?;
        let index = self.fresh(Sort::Natural);
        let member = Term::new(Op::Member, &[start.with_args(&[index.into()]), set]);
        self.recall(member).is_none().then_some(())?;
        generalized(budget::with_share(4, || self.by_induction(member, Depth::Quick))?, &[index])
    }

    fn recursion(&self, known: &Known, in_mean: bool) -> Option<Recursion> {
        let formula = &known.law.formula;
        let is_inequality = matches!(formula.fact.as_difference()?.1, Relation::Greater | Relation::GreaterEqual);
        let counts_steps =
            !formula.variables.is_empty() && formula.variables.iter().all(|name| name.sort() == Sort::Natural);
        (is_inequality && counts_steps && budget::spend(50).is_some()).then_some(())?;
        let variables: Vec<Symbol> = formula.variables.iter().map(|_| self.fresh(Sort::Natural)).collect();
        // A law may hold from the second step on, and speak of the step before.
        let instance = |shift: i64| {
            let values: Vec<Term> = variables.iter().map(|name| self.plain(Term::from(*name) + shift)).collect();
            self.settle_by(known.law.instance(&values)?, |condition| self.check(condition))
        };
        let theorem = instance(0).or_else(|| instance(1))?;
        let (difference, _) = theorem.conclusion().as_difference()?;
        let mut parts = difference.subterms();
        parts.retain(|part| part.is_closed() && part.is(Sort::Real) && *part != difference && is_of_sequence(*part));
        parts.sort_by_cached_key(|part| std::cmp::Reverse(part.subterms().len()));
        let pairs = parts.iter().flat_map(|part| variables.iter().map(move |index| (*part, *index)));
        pairs.filter(|(part, index)| part.mentions(*index)).find_map(|(potential, index)| {
            let next = self.plain(potential.substitute(&[(index, Term::from(index) + 1)]));
            let next = *parts.iter().find(|part| self.plain(**part) == next)?;
            let [now, then] = [0, 1].map(|_| Term::from(self.fresh(Sort::Real)));
            let form = self.plain_form(difference.transform(|term, _| {
                [(potential, now), (next, then)].iter().find(|pair| pair.0 == term).map(|pair| pair.1)
            }))?;
            let inverse = (-&coefficient(&form, then)).recip()?;
            let rate = coefficient(&form, now) * &inverse;
            let rest = (&*form * &inverse) - &rate * Form::variable(now) + Form::variable(then);
            let is_apart = |form: &Form| {
                [now, then].iter().all(|name| form.variables().iter().all(|atom| !atom.subterms().contains(name)))
            };
            // Of a recursion that is not linear, all that is tried is that it goes one way.
            let (rate, rest) =
                if is_apart(&rate) && is_apart(&rest) { (rate, rest) } else { (Form::one(), Form::zero()) };
            let [rate, scale] = [rate, is_apart(&inverse).then_some(inverse)?].map(|form| render(&form, Sort::Real));
            (!rate.mentions(index) && self.check(rate.at_least(0)).is_some()).then_some(())?;
            let relation = match self.check(scale.exceeds(0)) {
                Some(_) => Relation::LessEqual,
                None => self.check((-scale).exceeds(0)).map(|_| Relation::GreaterEqual)?,
            };
            let (mut theorem, mut potential, mut rest) = (theorem.clone(), potential, rest);
            if in_mean && !is_known_at(difference, &[]) {
                theorem = self.lift(&theorem, &Lift::Expect(Vec::new()))?;
                potential = potential.expect(&[]);
                rest = Form::clone(&*self.plain_form(render(&rest, Sort::Real).expect(&[]))?);
            }
            Some(Recursion { theorem, variables: variables.clone(), index, potential, relation, rate, rest })
        })
    }

    /// What a recursion gives over many steps, each proved only when it is asked for.
    fn unrolled(&self, recursion: &Recursion, goal: Term) -> impl Iterator<Item = Theorem> + use<> {
        let Recursion { index, potential, relation, rate, ref rest, .. } = *recursion;
        let (count, earlier) = (Term::from(index), self.fresh(Sort::Natural));
        let at = |term: Term, step: Term| term.substitute(&[(index, step)]);
        let steady = rest
            .numerator()
            .terms()
            .iter()
            .filter(|(monomial, _)| monomial.powers().iter().all(|(atom, _)| !atom.mentions(index)));
        let steady = render(&Form::over(Poly::from_terms(steady.cloned().collect()), rest.denominator()), Sort::Real);
        let (start, rest) = (at(potential, 0.into()), render(rest, Sort::Real));
        let is_plain = rate == 1.into();
        let bound = match (is_plain, steady == 0.into() || steady.mentions(index)) {
            (true, true) => start,
            (true, false) => start + count * steady,
            (false, true) => rate.pow(count) * start,
            (false, false) => {
                rate.pow(count) * start + steady * (Term::from(1) - rate.pow(count)) / (Term::from(1) - rate)
            }
        };
        let total = Term::fold(Fold::Sum, earlier, 0.into(), count - 1, at(rest, earlier.into()));
        let has_sums = reachable(&[goal]).iter().any(|term| matches!(term.op(), Op::Fold(_)));
        let later = potential.relate(relation, at(potential, earlier.into()));
        let claims = [
            (is_plain && has_sums && rest.mentions(index)).then(|| (None, potential.relate(relation, start + total))),
            Some((None, potential.relate(relation, bound))),
            (is_plain && bound == start).then(|| (Some(Term::from(earlier).at_most(count)), later)),
        ];
        let step = generalized(recursion.theorem.clone(), &recursion.variables);
        let context = self.without_updates().unwrap_or_else(|| self.clone()).knowing(step.into_iter().collect());
        let variables = recursion.variables.clone();
        claims.into_iter().flatten().filter_map(move |(condition, claim)| {
            let inside = context.supposing(condition.as_slice());
            let theorem = budget::with_share(2, || inside.induct(claim, index, Depth::Quick))?;
            let Some(condition) = condition else { return generalized(theorem, &variables) };
            generalized(
                Theorem::new(Rule::Discharge(condition), &[theorem]).ok()?,
                &[&variables[..], &[earlier]].concat(),
            )
        })
    }
}

fn is_of_sequence(term: Term) -> bool {
    term.symbols().iter().any(|name| !name.subscripts().is_empty() && matches!(name.sort(), Sort::Real | Sort::Vector))
}

fn generalized(theorem: Theorem, variables: &[Symbol]) -> Option<Theorem> {
    derived(theorem, variables.iter().copied().map(Rule::Generalize))
}
