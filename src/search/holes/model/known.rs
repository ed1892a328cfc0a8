//! The facts in scope as theorems, and the discharging of hypotheses with them.

use std::rc::Rc;

use super::family::variable;
use super::naming::forget;
use crate::kernel::{Form, Normalizer, Rejection, Rule, Schema, Sign, Theorem, consequences};
use crate::search::holes::limits;
use crate::search::holes::sides::Cases;
use crate::term::{Class, Formula, Map, Op, Relation, Sort, Term};

pub type Outcome<T> = Result<T, Rejection>;

#[derive(Clone)]
pub struct Known {
    pub assumptions: Vec<Formula>,
    pub conditions: Vec<Term>,
    /// The facts without variables, in the order in which they became known.
    pub facts: Vec<Theorem>,
    by_conclusion: Map<Term, usize>,
    /// The supposed equations that give points a name, earliest first.
    pub namings: Vec<Term>,
    pub normalizer: Normalizer,
}

pub fn apply(rule: Rule, input: &Theorem) -> Result<Theorem, Rejection> {
    Theorem::new(rule, std::slice::from_ref(input))
}

pub fn axiom(schema: Schema, terms: &[Term]) -> Result<Theorem, Rejection> {
    Theorem::new(Rule::Axiom(schema.at(terms)), &[])
}

/// A universal fact at these values, with its conditions as hypotheses.
pub fn instance(general: &Theorem, values: &[Term]) -> Result<Theorem, Rejection> {
    let mut theorem =
        values.iter().try_fold(general.clone(), |theorem, value| apply(Rule::Instantiate(*value), &theorem))?;
    while *theorem.conclusion().op() == Op::Implies {
        theorem = apply(Rule::Detach, &theorem)?;
    }
    Ok(theorem)
}

impl Known {
    pub fn new(assumptions: &[&Formula], conditions: &[Term]) -> Result<Known, Rejection> {
        let mut known = Known {
            assumptions: assumptions.iter().map(|formula| (*formula).clone()).collect(),
            conditions: conditions.to_vec(),
            facts: Vec::new(),
            by_conclusion: Map::default(),
            namings: Vec::new(),
            normalizer: Normalizer::default(),
        };
        for condition in conditions {
            known.learn(Theorem::new(Rule::Suppose(*condition), &[])?)?;
        }
        for formula in assumptions.iter().filter(|formula| formula.variables.is_empty()) {
            if formula.conditions.iter().all(|condition| known.holds(*condition)) {
                known.learn(instance(&Theorem::new(Rule::Premise(formula.closed()), &[])?, &[])?)?;
            }
        }
        Ok(known)
    }

    /// Adds a fact, and those that it includes.
    pub fn learn(&mut self, theorem: Theorem) -> Result<(), Rejection> {
        let fact = theorem.conclusion();
        if self.has(fact) {
            return Ok(());
        }
        self.by_conclusion.insert(fact, self.facts.len());
        self.facts.push(theorem);
        consequences(fact)
            .into_iter()
            .try_for_each(|included| self.learn(axiom(Schema::Consequence, &[fact, included])?))
    }

    pub fn has(&self, fact: Term) -> bool {
        self.by_conclusion.contains_key(&fact)
    }

    pub fn is(&self, function: Term, class: Class) -> bool {
        self.has(function.has_class(class, None))
    }

    pub fn form(&mut self, term: Term) -> Result<Rc<Form>, Rejection> {
        self.normalizer.form(term)
    }

    pub fn combine(&self, goal: Term, sign: Sign, facts: &[Theorem]) -> Result<Theorem, Rejection> {
        Theorem::combine(goal, sign, facts, &self.normalizer)
    }

    pub fn holds(&mut self, fact: Term) -> bool {
        !limits::is_spent() && self.show(fact).is_some()
    }

    fn show(&mut self, fact: Term) -> Option<Theorem> {
        if let Some(&at) = self.by_conclusion.get(&fact) {
            return Some(self.facts[at].clone());
        }
        if let (Op::ForAll(sort @ Sort::Draw(_)), &[body]) = fact.view() {
            let draw = variable(*sort, 0);
            let member = self.show(body.instantiate(draw.into())).and_then(|theorem| self.close(theorem).ok());
            if let Some(theorem) = member.and_then(|member| apply(Rule::Generalize(draw), &member).ok()) {
                return Some(theorem);
            }
        }
        if let (Op::Is(_), [member, ..]) = fact.view()
            && let &[drawn] = member.args()
            && let Some(sort @ Sort::Draw(_)) = drawn.checked_sort()
            && drawn != variable(sort, 0).into()
        {
            let any = variable(sort, 0);
            let all = self.show(fact.transform(|term, _| (term == drawn).then(|| any.into())).for_all(&[any]))?;
            return instance(&all, &[drawn]).ok();
        }
        if let Some((difference, relation)) = fact.as_difference().filter(|(difference, _)| difference.is(Sort::Real)) {
            if let Some(value) = self.form(difference).ok()?.as_constant() {
                return self.combine(fact, Sign::Term(value.into()), &[]).ok();
            }
            let positive = (relation != Relation::Equal).then(|| self.positive_monomial(difference)).flatten();
            if let Some(theorem) = positive.and_then(|(sign, facts)| self.combine(fact, sign, &facts).ok()) {
                return Some(theorem);
            }
        }
        if let Some(cases) = Cases::of(fact).filter(Cases::are_few) {
            return cases.join(&[], [&self.show(cases.facts[0])?, &self.show(cases.facts[1])?]).ok();
        }
        self.search(fact, &[], false)
    }

    /// A product of powers of parameters that are plainly positive.
    fn positive_monomial(&mut self, term: Term) -> Option<(Sign, Vec<Theorem>)> {
        let form = self.form(term).ok()?;
        let [(monomial, value)] = form.numerator().terms() else { return None };
        let above = monomial.powers().iter().map(|&(atom, power)| Some((atom, i64::from(power))));
        let below = form.denominator().iter().map(|(factor, power)| Some((factor.as_variable()?, -i64::from(*power))));
        let (mut factors, mut facts) = (vec![Sign::Term(value.clone().into())], Vec::new());
        for (atom, power) in above.chain(below).collect::<Option<Vec<_>>>()? {
            let stated = [atom.exceeds(0), Term::from(0).relate(Relation::Less, atom)];
            facts.push(self.facts[*stated.iter().find_map(|fact| self.by_conclusion.get(fact))?].clone());
            factors.extend(powers(Sign::Fact(facts.len() - 1), power));
        }
        Some((Sign::Product(factors), facts))
    }

    /// Hands a fact to the general search, which may lean on the lemmas. Without `thorough` it is quick, and sees
    /// only the assumptions that have no variables.
    pub fn search(&self, fact: Term, lemmas: &[Theorem], thorough: bool) -> Option<Theorem> {
        let conditions = self.conditions.iter().copied().chain(lemmas.iter().map(Theorem::conclusion)).collect();
        let usable = self.assumptions.iter().filter(|formula| thorough || formula.variables.is_empty());
        let proof =
            super::super::general_proof(&usable.collect::<Vec<_>>(), &Formula::new(conditions, fact), thorough).ok()?;
        Theorem::new(Rule::Cut, &[std::slice::from_ref(proof.theorem()), lemmas].concat()).ok()
    }

    /// The goal, from a lemma that restates it.
    pub fn conclude(&self, goal: Term, lemma: Theorem) -> Option<Theorem> {
        if lemma.conclusion() == goal {
            Some(lemma)
        } else {
            [false, true].into_iter().find_map(|thorough| self.search(goal, std::slice::from_ref(&lemma), thorough))
        }
    }

    /// The theorem with no hypotheses but the conditions.
    pub fn close(&mut self, theorem: Theorem) -> Result<Theorem, Rejection> {
        let mut theorem = self.discharge(theorem)?;
        for equation in self.namings.clone().into_iter().rev() {
            if theorem.hypotheses().contains(&equation) {
                theorem = self.discharge(forget(&theorem, equation)?)?;
            }
        }
        Ok(theorem)
    }

    /// Shows the side conditions.
    fn discharge(&mut self, mut theorem: Theorem) -> Result<Theorem, Rejection> {
        let mut shown: Map<Term, Option<Theorem>> = Map::default();
        // Without a circle, no chain of side conditions is longer than there are conditions.
        for round in 0.. {
            if round > shown.len() {
                break;
            }
            let mut inputs = vec![theorem.clone()];
            for &hypothesis in theorem.hypotheses() {
                if !self.conditions.contains(&hypothesis) && !self.namings.contains(&hypothesis) {
                    let proof = shown.entry(hypothesis).or_insert_with(|| self.show(hypothesis));
                    inputs.push(proof.clone().ok_or(Rejection("a side condition was not shown"))?);
                }
            }
            if inputs.len() == 1 {
                return Ok(theorem);
            }
            theorem = Theorem::new(Rule::Cut, &inputs)?;
        }
        Err(Rejection("side conditions lead in a circle"))
    }
}

/// The factors of a whole power.
pub fn powers(base: Sign, exponent: i64) -> impl Iterator<Item = Sign> {
    let factor = if exponent < 0 { Sign::Inverse(Box::new(base)) } else { base };
    std::iter::repeat_n(factor, exponent.unsigned_abs() as usize)
}
