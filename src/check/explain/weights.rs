//! The identity in a certificate, as weighted facts and squares.

use super::neat::weighted;
use super::vocabulary::Phrasing;
use super::{LineId, Teller, goes_without_saying, is_about_parameters, is_reindexing};
use crate::algebra::work::with_work;
use crate::kernel::{Normalizer, Sign, Theorem};
use crate::term::{Fold, Op, Relation, Sort, Term};

/// With more equations than this, none is tested for being needed.
const MOST_TESTED: usize = 16;
/// The exact arithmetic for one such test, or for one shorter way to write something.
const TIDYING_WORK: usize = 1_000_000;

/// The slack of a relation is the sum of these parts and the remainder, once the equations are put in.
#[derive(Clone, Debug, Default)]
pub struct Combination {
    /// The slack of each of these lines, with its weight.
    pub parts: Vec<(Term, LineId)>,
    /// Squares and other terms whose sign is evident.
    pub remainder: Vec<Term>,
    pub equations: Vec<LineId>,
    /// The equations between parameters or indexes, which have no line of their own.
    pub values: Vec<Term>,
    /// The facts that give the weights their signs.
    pub signs: Vec<Term>,
    /// Whether terms were moved into or out of sums.
    pub reindexes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// A position among the facts.
    Fact(usize),
    Square(Term),
    /// The weight by itself.
    One,
}

/// Splits a sign into weighted parts.
struct Splitter {
    facts: Vec<Term>,
    normalizer: Normalizer,
    /// Whether the goal is about parameters alone, so that facts about them are the argument itself.
    is_scalar: bool,
    parts: Vec<(Term, Part)>,
    signs: Vec<Term>,
}

fn normalizer(equations: &[&Theorem]) -> Option<Normalizer> {
    let mut normalizer = Normalizer::default();
    equations.iter().try_for_each(|equation| normalizer.add_equation(equation)).ok()?;
    Some(normalizer)
}

/// The search unfolds more than it needs: equations without which the identity still holds are left out.
fn needed(equations: Vec<&Theorem>, holds: impl Fn(Normalizer) -> bool) -> Vec<&Theorem> {
    let mut kept = equations.clone();
    for at in (0..kept.len()).rev().filter(|at| equations.len() <= MOST_TESTED && !goes_without_saying(equations[*at]))
    {
        let fewer = [&kept[..at], &kept[at + 1..]].concat();
        if with_work(TIDYING_WORK, || normalizer(&fewer).is_some_and(&holds)) == Some(true) {
            kept = fewer;
        }
    }
    kept
}

/// The larger side of a relation less the smaller.
fn slack(fact: Term) -> Term {
    fact.as_difference().map_or(0.into(), |(difference, _)| difference)
}

impl Teller {
    pub(super) fn combination(
        &mut self,
        goal: Term,
        sign: &Sign,
        facts: &[Theorem],
        equations: &[Theorem],
    ) -> Combination {
        let is_accepted = |rules: Normalizer| Theorem::combine(goal, sign.clone(), facts, &rules).is_ok();
        let equations = needed(equations.iter().collect(), is_accepted);
        let mut splitter = Splitter {
            facts: facts.iter().map(Theorem::conclusion).collect(),
            normalizer: normalizer(&equations).unwrap_or_default(),
            is_scalar: is_about_parameters(goal),
            parts: Vec::new(),
            signs: Vec::new(),
        };
        splitter.split(sign, 1.into());
        let (mut combination, mut cited) = (Combination::default(), Vec::new());
        let mut phrasing = self.vocabulary.under(splitter.normalizer);
        for (weight, part) in splitter.parts {
            let weight = with_work(TIDYING_WORK, || phrasing.number(weight)).unwrap_or(weight);
            let size = match part {
                _ if weight == 0.into() => continue,
                Part::One => 1.into(),
                Part::Square(base) => with_work(TIDYING_WORK, || phrasing.square(base))
                    .unwrap_or_else(|| if base.is(Sort::Vector) { base.norm_squared() } else { base.pow(2) }),
                Part::Fact(at) => match mean_square(facts[at].conclusion(), &mut phrasing) {
                    Some(square) => square,
                    None => {
                        cited.push((weight, &facts[at]));
                        continue;
                    }
                },
            };
            combination.remainder.push(weighted(weight, size));
        }
        let stated = [goal].into_iter().chain(facts.iter().chain(equations.iter().copied()).map(Theorem::conclusion));
        if let Some(square) =
            with_work(TIDYING_WORK, || phrasing.as_one_square(&combination.remainder, stated)).flatten()
        {
            combination.remainder = vec![square];
        }
        // That the unit vector has length 1 is an equation, so a multiple of it leaves nothing.
        let unit = Term::new(Op::UnitVector, &[]).norm_squared();
        let at_unit_length = |term: Term| term.transform(|part, _| (part == unit).then(|| 1.into()));
        combination
            .remainder
            .retain(|term| !Normalizer::default().form(at_unit_length(*term)).is_ok_and(|form| form.is_zero()));
        combination.signs = splitter.signs.into_iter().map(|fact| self.vocabulary.neat(fact)).collect();
        // In the author's words, the squares may need fewer equations than they did as the search wrote them.
        let parts = cited.iter().map(|(weight, fact)| *weight * slack(fact.conclusion()));
        let total = Term::total(Sort::Real, &Vec::from_iter(parts.chain(combination.remainder.iter().copied())));
        let equations = needed(equations, |mut rules| rules.form(slack(goal) - total).is_ok_and(|left| left.is_zero()));
        let used = equations.into_iter().map(|equation| (None, equation));
        for (weight, theorem) in used.chain(cited.into_iter().map(|(weight, fact)| (Some(weight), fact))) {
            match weight {
                _ if is_reindexing(theorem) => combination.reindexes = true,
                Some(weight) => combination.parts.push((weight, self.tell(theorem))),
                None if goes_without_saying(theorem) => {}
                None if is_about_parameters(theorem.conclusion()) => {
                    combination.values.push(self.vocabulary.neat(theorem.conclusion()));
                }
                None => combination.equations.push(self.tell(theorem)),
            }
        }
        combination
    }
}

/// For a fact which only says that a mean or sum of squares is nonnegative: that mean or sum.
fn mean_square(fact: Term, phrasing: &mut Phrasing) -> Option<Term> {
    fn rewritten(term: Term, phrasing: &mut Phrasing) -> Option<Term> {
        match term.view() {
            (Op::Inner | Op::Mul, &[left, right]) if left == right => Some(phrasing.square(left)),
            (Op::Expect, [inner, step @ ..]) => Some(rewritten(*inner, phrasing)?.expect(step)),
            (Op::Mean(_) | Op::Fold(Fold::Sum), [limits @ .., _]) => {
                let (variable, body) = term.open(&[])?;
                let body = rewritten(body, phrasing)?.abstracted(variable);
                Some(term.with_args(&Vec::from_iter(limits.iter().map(|limit| phrasing.neat(*limit)).chain([body]))))
            }
            _ => None,
        }
    }
    let (Op::Relation(Relation::GreaterEqual), &[high, low]) = fact.view() else { return None };
    Normalizer::default().form(low).ok().filter(|form| form.is_zero())?;
    rewritten(high, phrasing)
}

impl Splitter {
    fn value(&mut self, sign: &Sign) -> Term {
        sign.value(&self.facts, &mut self.normalizer).expect("the kernel has accepted this certificate")
    }

    fn add(&mut self, weight: Term, part: Part) {
        match self.parts.iter_mut().find(|(_, other)| *other == part) {
            Some((total, _)) => *total = *total + weight,
            None => self.parts.push((weight, part)),
        }
    }

    fn split(&mut self, sign: &Sign, weight: Term) {
        let value = self.value(sign);
        let is_told = !is_about_parameters(value) || self.is_scalar && !value.symbols().is_empty();
        match sign {
            Sign::Sum(parts) => parts.iter().for_each(|part| self.split(part, weight)),
            Sign::Product(factors) if !factors.is_empty() => {
                let values: Vec<Term> = factors.iter().map(|factor| self.value(factor)).collect();
                let rank = |at: &usize| (!is_about_parameters(values[*at]), matches!(factors[*at], Sign::Fact(_)));
                let core = (0..factors.len()).max_by_key(rank).unwrap_or_default();
                let others = (0..factors.len()).filter(|at| *at != core);
                others.clone().for_each(|at| self.note_signs(&factors[at]));
                self.split(&factors[core], others.fold(weight, |weight, at| weight * values[at]));
            }
            Sign::Strict(both) => self.split(&both[0], weight),
            Sign::Fact(at) if is_told => self.add(weight, Part::Fact(*at)),
            Sign::Square(inner) if is_told => {
                let base = self.value(inner);
                self.add(weight, Part::Square(base));
            }
            _ => {
                self.note_signs(sign);
                if value.is(Sort::Real) {
                    self.add(weight * value, Part::One);
                }
            }
        }
    }

    fn note_signs(&mut self, sign: &Sign) {
        let inner: Vec<&Sign> = match sign {
            Sign::Fact(at) => {
                let fact = self.facts[*at];
                let is_new = !fact.symbols().is_empty() && !self.signs.contains(&fact);
                return self.signs.extend(is_new.then_some(fact));
            }
            Sign::Term(_) => return,
            Sign::Sum(parts) | Sign::Product(parts) => parts.iter().collect(),
            Sign::Square(inner) | Sign::Inverse(inner) => vec![inner],
            Sign::Strict(both) | Sign::Dominates(both, _) => both.iter().collect(),
            Sign::Bernstein(ends, parts) => ends.iter().chain(parts).collect(),
        };
        inner.into_iter().for_each(|sign| self.note_signs(sign));
    }
}
