//! On which side of an inequality a term stands, going by how it is written. Unknown factors count as positive.

use super::limits::{self, CASES, STEPS};
use super::model::{Known, apply, axiom, is_hole, is_parameter};
use crate::kernel::{Normalizer, Proof, Rejection, Rule, Schema, Sign, Theorem, choices, negation};
use crate::term::{Fold, Formula, Op, Relation, Sort, Symbol, Term};

/// Each choice between parameters doubles the work.
const MOST_CHOICES: usize = 3;

/// The numbers in which the fact is monotone, outermost first, each with whether a larger one makes it easier.
fn places(fact: Term) -> Vec<(Term, bool)> {
    let mut found = match fact.view() {
        (Op::Relation(Relation::LessEqual), &[small, large])
        | (Op::Relation(Relation::GreaterEqual), &[large, small]) => vec![(small, false), (large, true)],
        _ => Vec::new(),
    };
    let is_negative = |term: &Term| *term.op() == Op::Neg || term.as_number().is_some_and(|value| value.is_negative());
    let mut next = 0;
    while let Some(&(term, helps)) = found.get(next) {
        next += 1;
        let mut add = |part: Term, helps: bool| {
            if part.is(Sort::Real) && !found.contains(&(part, helps)) {
                found.push((part, helps));
            }
        };
        match term.view() {
            (Op::Add | Op::Max | Op::Min | Op::Sqrt, parts) => parts.iter().for_each(|part| add(*part, helps)),
            (Op::Neg, &[inner]) => add(inner, !helps),
            (Op::Mul, factors) => {
                let flipped = factors.iter().filter(|factor| is_negative(factor)).count() % 2 == 1;
                factors.iter().for_each(|factor| add(*factor, helps ^ flipped ^ is_negative(factor)));
            }
            (Op::Div, &[top, bottom]) => {
                add(top, helps ^ is_negative(&bottom));
                add(bottom, !helps ^ is_negative(&top));
            }
            _ => {}
        }
    }
    found
}

/// Whether a larger value of the term makes the fact easier; `None` if that is not plain.
pub fn helps(fact: Term, term: Term) -> Option<bool> {
    match places(fact).into_iter().filter(|(other, _)| *other == term).collect::<Vec<_>>()[..] {
        [(_, helps)] => Some(helps),
        _ => None,
    }
}

/// A fact for each of the two values of a `min`, `max` or `abs` in it.
pub struct Cases {
    fact: Term,
    /// The `min`, `max` or `abs`, its two values, and how it compares with them.
    choice: Term,
    values: [Term; 2],
    relation: Relation,
    /// That a `min_` or `max_` is the choice between those over the halves of its range.
    halving: Option<Theorem>,
    /// When each value is the one chosen.
    pub conditions: [Term; 2],
    pub facts: [Term; 2],
}

impl Cases {
    /// For a maximum on the smaller side, or a minimum on the larger. The fact holds just if both cases always do.
    pub fn of(fact: Term) -> Option<Cases> {
        places(fact).into_iter().find_map(|(term, _)| {
            let is_open = !is_parameter(term) && !term.symbols().iter().any(|name| is_hole(*name));
            let cases = is_open.then(|| Cases::new(fact, term))??;
            (helps(fact, term)? == (cases.relation == Relation::LessEqual)).then_some(cases)
        })
    }

    /// Whether splitting the cases in their turn ends within the limits. Choices in a sum multiply.
    pub fn are_few(&self) -> bool {
        let (mut open, mut count) = (self.facts.to_vec(), self.facts.len());
        while let Some(fact) = open.pop() {
            if let Some(cases) = Cases::of(fact) {
                open.extend(cases.facts);
                count += 1;
            }
            if CASES.check(count).is_err() || limits::spend(limits::MILLISECOND / 10).is_none() {
                return false;
            }
        }
        true
    }

    /// For an innermost choice between formulas in the parameters, if there are few such choices.
    pub fn of_parameters(fact: Term) -> Option<Cases> {
        let is_choice = |term: &Term| choices(*term).is_some() && term.is_closed() && is_parameter(*term);
        let all: Vec<Term> = fact.subterms().into_iter().filter(is_choice).collect();
        let is_innermost = |term: &&Term| term.args().iter().all(|arg| !arg.subterms().iter().any(is_choice));
        Cases::new(fact, *all.iter().find(is_innermost).filter(|_| all.len() <= MOST_CHOICES)?)
    }

    fn new(fact: Term, term: Term) -> Option<Cases> {
        let (choice, halving) =
            if let Op::Fold(Fold::Min | Fold::Max) = term.op() { halved(term)? } else { (term, None) };
        let (values, relation) = choices(choice)?;
        let first = values[0].relate(relation, values[1]);
        let facts = values.map(|value| fact.transform(|other, _| (other == term).then_some(value)));
        Some(Cases { fact, choice, values, relation, halving, conditions: [first, negation(first)?], facts })
    }

    /// The fact with its holes filled, from both cases with those values.
    pub fn join(&self, holes: &[(Symbol, Term)], cases: [&Theorem; 2]) -> Result<Theorem, Rejection> {
        let goal = self.fact.substitute(holes);
        let mut parts = vec![axiom(Schema::Cases, &[self.conditions[0], goal])?];
        for (at, condition) in self.conditions.into_iter().enumerate() {
            let (value, other) = (self.values[at], self.values[1 - at]);
            let supposed = [Theorem::new(Rule::Suppose(condition), &[])?];
            let mut normalizer = Normalizer::default();
            let wins = Theorem::combine(value.relate(self.relation, other), Sign::Fact(0), &supposed, &normalizer)?;
            normalizer
                .add_equation(&Theorem::new(Rule::Cut, &[axiom(Schema::ChoiceMade, &[self.choice, value])?, wins])?)?;
            self.halving.iter().try_for_each(|equation| normalizer.add_equation(equation))?;
            let shown = Theorem::combine(goal, Sign::Fact(0), std::slice::from_ref(cases[at]), &normalizer)?;
            parts.push(apply(Rule::Discharge(condition), &shown)?);
        }
        Theorem::new(Rule::Cut, &parts)
    }

    /// [`Cases::join`], for whole proofs.
    pub fn prove(
        &self,
        assumptions: &[&Formula],
        conditions: &[Term],
        holes: &[(Symbol, Term)],
        cases: [&Proof; 2],
    ) -> Result<Proof, Rejection> {
        let theorem = Known::new(assumptions, conditions)?.close(self.join(holes, cases.map(Proof::theorem))?)?;
        Proof::new(theorem, &Formula::new(conditions.to_vec(), self.fact.substitute(holes)))
    }
}

/// An extreme over a fixed range as a choice of two. The normal form sees to that itself for the shortest ranges.
fn halved(fold: Term) -> Option<(Term, Option<Theorem>)> {
    let mut normalizer = Normalizer::default();
    let plain = normalizer.canonical(fold).ok()?;
    if plain.op() != fold.op() {
        return Some((plain, None));
    }
    let [lower, upper] = [0, 1].map(|at| normalizer.form(fold.args()[at]).ok()?.as_constant()?.to_i64());
    let middle = lower?.midpoint(upper?);
    let equation = axiom(Schema::SplitRange, &[fold, middle.into()]).ok()?;
    (1..=STEPS.most as i64)
        .contains(&upper?.checked_sub(lower?)?)
        .then(|| (equation.conclusion().args()[1], Some(equation)))
}
