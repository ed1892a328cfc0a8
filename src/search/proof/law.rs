//! Facts in scope, prepared for instantiation.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::budget;
use super::context::{axiom, derived};
use super::facts::sides;
use crate::kernel::{Normalizer, Rule, Schema, Sign, Theorem, promises};
use crate::rewrite::{Trigger, reachable};
use crate::term::{Formula, Map, Op, Relation, Role, Sort, Symbol, Term};

/// A formula that is known to hold for all values of its variables.
pub struct Law {
    pub formula: Formula,
    /// The links of a chain, if the formula relates its two ends.
    links: Vec<Rc<Law>>,
    theorem: OnceCell<Option<Theorem>>,
    shape: OnceCell<Shape>,
    signs: OnceCell<Vec<Theorem>>,
}

#[derive(Default)]
struct Shape {
    triggers: Vec<Trigger>,
    landmarks: Vec<Term>,
    folds: Vec<Term>,
    irregular_terms: Vec<Term>,
    is_scalar: bool,
}

/// A law with its standing in one search.
#[derive(Clone)]
pub struct Known {
    pub law: Rc<Law>,
    pub standing: Standing,
    pub hinted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// A condition of the goal, or of a case.
    Supposed,
    Assumed,
    /// An earlier claim, or the two ends of its chain.
    Proved,
    /// A link of a longer chain.
    Link,
}

impl Known {
    pub fn is_claim(&self) -> bool {
        self.standing >= Standing::Proved
    }

    /// Whether it is an earlier claim that no hint names.
    pub fn is_met_by_chance(&self) -> bool {
        self.is_claim() && !self.hinted
    }
}

/// Whether a term is a function of numbers that is not rational.
pub fn is_special(term: Term) -> bool {
    match term.view() {
        (Op::Pow, &[_, exponent]) => exponent.as_number().is_none_or(|power| !power.is_integer()),
        (op, _) => matches!(op, Op::Sqrt | Op::Exp | Op::Log | Op::Abs | Op::Min | Op::Max | Op::Ceil | Op::Floor),
    }
}

pub fn is_fold(term: Term) -> bool {
    matches!(term.op(), Op::Fold(_))
}

impl Law {
    /// Laws are shared between the steps that a thread checks; nothing in them depends on the step.
    fn shared(formula: Formula, links: Vec<Rc<Law>>) -> Rc<Law> {
        thread_local!(static LAWS: RefCell<Map<Vec<Formula>, Rc<Law>>> = RefCell::default());
        let key = links.iter().map(|link| link.formula.clone()).chain([formula.clone()]).collect();
        LAWS.with_borrow_mut(|laws| {
            laws.entry(key)
                .or_insert_with(|| {
                    Rc::new(Law {
                        formula,
                        links,
                        theorem: OnceCell::new(),
                        shape: OnceCell::new(),
                        signs: OnceCell::new(),
                    })
                })
                .clone()
        })
    }

    pub fn premise(formula: &Formula) -> Rc<Law> {
        Law::shared(formula.clone(), Vec::new())
    }

    /// The law that a theorem's conclusion states; its free variables stay fixed.
    pub fn of(theorem: Theorem) -> Rc<Law> {
        let mut formula = Formula { variables: Vec::new(), conditions: Vec::new(), fact: theorem.conclusion() };
        while let Op::ForAll(sort) = formula.fact.op() {
            let variable = Symbol::new("any", u32::MAX - formula.variables.len() as u32, *sort, Role::Variable, &[]);
            formula.variables.push(variable);
            formula.fact = formula.fact.args()[0].instantiate(variable.into());
        }
        while let (Op::Implies, &[condition, rest]) = formula.fact.view() {
            formula.conditions.push(condition);
            formula.fact = rest;
        }
        Rc::new(Law {
            formula,
            links: Vec::new(),
            theorem: Some(theorem).into(),
            shape: OnceCell::new(),
            signs: OnceCell::new(),
        })
    }

    /// The relation between the ends of a chain whose links all point one way.
    pub fn across(links: &[Rc<Law>]) -> Option<Rc<Law>> {
        let relation =
            |law: &Rc<Law>| if let Op::Relation(relation) = law.formula.fact.op() { Some(*relation) } else { None };
        let overall = links.iter().try_fold(Relation::Equal, |so_far, link| match (so_far, relation(link)?) {
            (Relation::Equal, other) | (other, Relation::Equal) => Some(other),
            (Relation::Less, Relation::LessEqual) | (Relation::LessEqual, Relation::Less) => Some(Relation::Less),
            (Relation::Greater, Relation::GreaterEqual) | (Relation::GreaterEqual, Relation::Greater) => {
                Some(Relation::Greater)
            }
            (one, other) => (one == other).then_some(one),
        })?;
        let mut conditions: Vec<Term> = Vec::new();
        for condition in links.iter().flat_map(|link| &link.formula.conditions) {
            conditions.extend((!conditions.contains(condition)).then_some(*condition));
        }
        let fact = links.first()?.formula.fact.args()[0].relate(overall, links.last()?.formula.fact.args()[1]);
        Some(Law::shared(Formula::new(conditions, fact), links.to_vec()))
    }

    fn theorem(&self) -> Option<&Theorem> {
        let make = || match self.links.is_empty() {
            true => Theorem::new(Rule::Premise(self.formula.closed()), &[]).ok(),
            // What a search may spend must not depend on what its thread has met before.
            false => budget::within(budget::FULL, || self.joined_links()),
        };
        self.theorem.get_or_init(make).as_ref()
    }

    fn joined_links(&self) -> Option<Theorem> {
        let at_own_variables = |link: &Rc<Law>| {
            link.instance(&link.formula.variables.iter().map(|variable| (*variable).into()).collect::<Vec<_>>())
        };
        let links: Vec<Theorem> = self.links.iter().map(at_own_variables).collect::<Option<_>>()?;
        let ascends = matches!(self.formula.fact.op(), Op::Relation(Relation::Less | Relation::LessEqual));
        let direction =
            |link: &Theorem| if ascends && *link.conclusion().op() == Op::Relation(Relation::Equal) { -1 } else { 1 };
        let signs = links
            .iter()
            .enumerate()
            .map(|(at, link)| Sign::Product(vec![Sign::Term(direction(link).into()), Sign::Fact(at)]));
        let joined =
            Theorem::combine(self.formula.fact, Sign::Sum(signs.collect()), &links, &Normalizer::default()).ok()?;
        let rules = self.formula.conditions.iter().rev().map(|condition| Rule::Discharge(*condition));
        let rules = rules.chain(self.formula.variables.iter().rev().map(|variable| Rule::Generalize(*variable)));
        derived(joined, rules)
    }

    /// The fact at these values of the variables, with the conditions as hypotheses.
    pub fn instance(&self, values: &[Term]) -> Option<Theorem> {
        let rules = values
            .iter()
            .map(|value| Rule::Instantiate(*value))
            .chain(self.formula.conditions.iter().map(|_| Rule::Detach));
        derived(self.theorem()?.clone(), rules)
    }

    /// What a law about vectors says of constants: one that bounds a norm is nonnegative, and its terms are defined.
    pub fn signs_of_constants(&self) -> &[Theorem] {
        let derive = || {
            let origin = self.formula.variables.iter().map(|name| match name.sort() {
                Sort::Natural => Some(0.into()),
                sort => (sort == Sort::Vector).then(|| Term::zero(sort)),
            });
            let first = self
                .instance(&origin.collect::<Option<Vec<Term>>>()?)
                .filter(|first| first.hypotheses().is_empty() && !self.is_scalar())?;
            let is_constant = |term: &Term| {
                !term.symbols().is_empty()
                    && term
                        .symbols()
                        .iter()
                        .all(|name| name.subscripts().is_empty() && matches!(name.sort(), Sort::Real | Sort::Natural))
            };
            let promised = promises(first.conclusion()).into_iter().filter(is_constant);
            let promised =
                promised.filter_map(|promise| Theorem::new(Rule::Promised(promise), std::slice::from_ref(&first)).ok());
            let bound = sides(first.conclusion())
                .filter(|(bound, norm)| is_constant(bound) && *norm.op() == Op::Norm)
                .and_then(|(bound, norm)| {
                    let facts = [first.clone(), axiom(Schema::Nonnegative.at(&[norm]))?];
                    Theorem::combine(
                        bound.at_least(0),
                        Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1)]),
                        &facts,
                        &Normalizer::default(),
                    )
                    .ok()
                });
            Some(promised.chain(bound).collect())
        };
        self.signs.get_or_init(|| budget::within(budget::QUICK, derive).unwrap_or_default())
    }

    fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| budget::within(budget::FULL, || Some(self.find_shape())).unwrap_or_default())
    }

    fn find_shape(&self) -> Shape {
        let variables = &self.formula.variables;
        let terms = reachable(&[&[self.formula.fact], &self.formula.conditions[..]].concat());
        let varies = |term: &Term| variables.iter().any(|variable| term.mentions(*variable));
        let named = |term: &Term| match term.op() {
            Op::Symbol(_) | Op::Call(_) => !term.args().is_empty() && (term.is(Sort::Real) || term.is(Sort::Vector)),
            op => matches!(op, Op::Apply | Op::Prox | Op::Project),
        };
        let (moving, fixed): (Vec<Term>, Vec<Term>) = terms.iter().partition(|term| varies(term));
        let mut chosen: Vec<Term> = moving.iter().copied().filter(named).collect();
        // A variable that no name takes as an argument is looked for under other operations.
        for variable in variables {
            if !chosen.iter().any(|term| term.args().iter().any(|arg| arg.mentions(*variable)))
                || variable.sort() == Sort::Real
            {
                let is_operation = |term: &&Term| {
                    matches!(
                        term.op(),
                        Op::Norm | Op::Inner | Op::Sqrt | Op::Exp | Op::Log | Op::Pow | Op::Abs | Op::Div | Op::Call(_)
                    )
                };
                chosen.extend(moving.iter().filter(is_operation).filter(|term| term.mentions(*variable)));
            }
        }
        let is_name = |term: &Term| term.head().is_some_and(|name| name.sort() == Sort::Vector && !name.is_local());
        Shape {
            triggers: chosen.into_iter().take(40).map(|term| Trigger::new(term, variables)).collect(),
            folds: moving.into_iter().filter(|term| is_fold(*term)).collect(),
            irregular_terms: terms.iter().copied().filter(|term| is_special(*term) || is_fold(*term)).collect(),
            landmarks: fixed.into_iter().filter(|term| named(term) || is_name(term)).collect(),
            is_scalar: terms.iter().all(|term| term.is(Sort::Real) || term.is(Sort::Fact)),
        }
    }

    /// The law's terms that have its variables in them.
    pub fn triggers(&self) -> &[Trigger] {
        &self.shape().triggers
    }

    /// The law's named terms that have none of its variables in them.
    pub fn landmarks(&self) -> &[Term] {
        &self.shape().landmarks
    }

    /// The law's sums, products and extremes that have its variables in them.
    pub fn folds(&self) -> &[Term] {
        &self.shape().folds
    }

    /// The law's folds and [special](is_special) terms.
    pub fn irregular_terms(&self) -> &[Term] {
        &self.shape().irregular_terms
    }

    /// Whether the law has one sequence at two steps, or one function at two points that depend on its one variable.
    pub fn relates_steps(&self) -> bool {
        let same_name = |a: Term, b: Term| {
            a != b
                && a.op() == b.op()
                && (a.head().is_some()
                    || (*a.op() == Op::Apply && a.args()[0] == b.args()[0] && self.formula.variables.len() == 1))
        };
        self.triggers().iter().any(|one| self.triggers().iter().any(|other| same_name(one.term, other.term)))
    }

    /// Whether the law speaks of no sequence.
    pub fn is_constant(&self) -> bool {
        self.formula.fact.symbols().iter().all(|name| name.subscripts().is_empty())
    }

    /// Whether the law speaks of numbers only.
    pub fn is_scalar(&self) -> bool {
        self.formula.fact.symbols().iter().all(|symbol| matches!(symbol.sort(), Sort::Real | Sort::Natural))
            && self.shape().is_scalar
    }

    /// For an equation with a bare name on one side: that side's position.
    pub fn defined_side(&self) -> Option<usize> {
        let fact = self.formula.fact;
        let defines = |side: &usize| {
            let name = fact.args()[*side];
            name.head().is_some()
                && self.formula.variables.iter().all(|variable| name.args().iter().any(|arg| arg.mentions(*variable)))
        };
        (*fact.op() == Op::Relation(Relation::Equal)).then(|| (0..2).find(defines)).flatten()
    }
}
