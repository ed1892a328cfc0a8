//! Turns assumptions into a recipe for instances. Each assumption is given to one name that it mentions,
//! which is then computed to meet it. The recipe only proposes: every assumption is checked afterwards.

mod classes;
mod equations;
mod fraction;
mod graph;
mod inequalities;
mod lower;
mod minima;
mod parts;
mod shape;

pub use fraction::Fraction;
pub use lower::lower;
pub use parts::{Part, Piece};
pub use shape::{Element, Expander, Index, is_discrete, variables_of};

use super::models::Regression;
use crate::term::{Class, Formula, Map, Op, Relation, Role, Sort, Symbol, Term};
use graph::Graph;

/// How many of the names in an assumption it is offered to. Each try reads the whole assumption.
const MOST_TARGETS: usize = 32;

/// How the elements that match `target` get their values, where the guards hold.
#[derive(Clone, Debug)]
pub struct Rule {
    pub target: Element,
    pub guards: Vec<Term>,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Source {
    Value(Term),
    /// A value from the options.
    Given(f64),
    /// The center of this function or operator.
    Center(Symbol),
    /// A minimizer of the sum of the parts, over a set.
    Argmin(Vec<Part>, Option<Term>),
    /// A value of the variable at which the vector vanishes.
    Root(Symbol, Term),
    /// A random vector of length 1.
    Direction,
    /// A random vector with mean 0 and mean square 1.
    Noise,
    /// A restriction of a free vector to a set.
    Within(Term),
    /// A restriction of a free number: the fraction compares with 0, for all values of the other variables.
    /// A soft one is dropped where it cannot be met.
    Bound {
        fraction: Fraction,
        relation: Relation,
        is_soft: bool,
    },
}

/// A class that a declared function or operator is drawn to have.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub symbol: Symbol,
    pub class: Class,
    pub constant: Option<Term>,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reach {
    Members,
    Mean,
    /// It would help a sum to have its class, but other parts may see to that.
    Wish,
}

/// A sum of declared functions whose minimizer or stationary point is planted.
#[derive(Clone, Debug)]
pub struct Goal {
    pub parts: Vec<Part>,
    pub set: Option<Symbol>,
    pub is_minimum: bool,
}

/// How much checking an assumption needs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Trust {
    /// Nothing ensures it.
    None,
    /// Some number was chosen to meet it.
    Solved,
    /// It is a rule, which only another rule could override.
    Rule,
    /// The models guarantee it. It is sampled only before a violation is reported.
    Guaranteed,
}

#[derive(Default)]
pub struct Plan {
    pub rules: Vec<Rule>,
    pub requirements: Vec<Requirement>,
    pub goals: Vec<Goal>,
    /// Operators whose mean value at the center is this multiple of the center.
    pub anchors: Vec<(Symbol, f64)>,
    /// Classes that the bounds of a sum's parts must show.
    pub certified: Vec<Formula>,
    pub checks: Vec<(Formula, Trust)>,
    /// Functions, operators and sets that share a center with another.
    joined: Map<Symbol, Symbol>,
    /// The function that is the loss of the user's samples.
    pub fitted: Option<Symbol>,
    /// Unknowns that no one declared.
    pub helpers: Vec<Symbol>,
    graph: Graph,
}

/// What a plan is made from.
pub struct Premises<'a> {
    pub declared: &'a [Symbol],
    /// With definitions unfolded.
    pub assumptions: &'a [Formula],
    pub values: &'a [(String, f64)],
    pub samples: Option<&'a Regression>,
    /// Whether inequalities go to the earliest declared name instead of the latest.
    pub is_reversed: bool,
}

struct Planner<'a> {
    premises: &'a Premises<'a>,
    plan: Plan,
    expander: Expander,
    /// Facts that follow from the assumptions or suit the data, and so guide the choice of numbers.
    hints: Vec<Formula>,
    /// Vectors that are a base plus a free length times a random vector.
    spread: Vec<Element>,
}

impl Plan {
    /// `None` if some assumption cannot be checked.
    pub fn new(premises: &Premises) -> Option<Plan> {
        let mut planner = Planner {
            premises,
            plan: Plan::default(),
            expander: Expander::default(),
            hints: Vec::new(),
            spread: Vec::new(),
        };
        let restated = |formula: &Formula| minima::as_minimum(formula).unwrap_or_else(|| formula.clone());
        let assumptions: Vec<Formula> = premises.assumptions.iter().map(restated).collect();
        let mut trust = vec![Trust::None; assumptions.len()];
        let mut pass = |planner: &mut Planner, take: &dyn Fn(&mut Planner, &Formula) -> Option<Trust>| {
            for (formula, trust) in assumptions.iter().zip(&mut trust).filter(|(_, trust)| **trust == Trust::None) {
                *trust = take(planner, formula).unwrap_or(Trust::None);
            }
        };
        planner.give_values();
        pass(&mut planner, &|planner, formula| planner.take_class(formula));
        planner.relate_constants();
        pass(&mut planner, &|planner, formula| planner.plant(formula));
        pass(&mut planner, &|planner, formula| planner.take_recurrence(formula));
        pass(&mut planner, &|planner, formula| planner.take_inclusion(formula));
        pass(&mut planner, &|planner, formula| planner.take_mean(formula));
        pass(&mut planner, &|planner, formula| planner.take_equation(formula));
        let hints = std::mem::take(&mut planner.hints);
        hints.iter().for_each(|hint| _ = planner.take_equation(hint));
        pass(&mut planner, &|planner, formula| planner.take_membership(formula));
        assumptions.iter().for_each(|formula| _ = planner.aim_vector(formula));
        pass(&mut planner, &|planner, formula| planner.take_inequality(formula));
        hints.iter().for_each(|hint| _ = planner.take_inequality(hint));
        planner.scatter_free_vectors();
        let mut plan = planner.plan;
        for (formula, trust) in premises.assumptions.iter().zip(trust) {
            let own = |check: &Formula| {
                if trust == Trust::Guaranteed && is_about_constant(formula, check) { Trust::Solved } else { trust }
            };
            plan.checks.extend(lower(formula)?.into_iter().map(|check| (check.clone(), own(&check))));
        }
        Some(plan)
    }

    pub fn is_recurrent(&self, symbol: Symbol) -> bool {
        self.graph.is_recurrent(symbol)
    }

    pub fn is_random(&self, symbol: Symbol) -> bool {
        self.graph.is_random(symbol)
    }

    /// One name for all that share a center with `symbol`.
    pub fn center_of(&self, symbol: Symbol) -> Symbol {
        self.joined.get(&symbol).map_or(symbol, |other| self.center_of(*other))
    }
}

fn is_about_constant(formula: &Formula, check: &Formula) -> bool {
    matches!(formula.fact.view(), (Op::Is(_), [_, constant]) if check.fact.args()[0] == *constant)
}

impl Planner<'_> {
    fn give_values(&mut self) {
        for symbol in self.premises.declared.iter().filter(|symbol| matches!(symbol.sort(), Sort::Real | Sort::Natural))
        {
            if let Some((_, value)) = self.premises.values.iter().rfind(|(name, _)| name == symbol.name())
                && let Some(target) = any_element(*symbol)
            {
                self.add(target, &[], Source::Given(*value), &[]);
            }
        }
    }

    /// Whether some rule already gives a value to an element that `element` may be.
    fn is_defined(&self, element: Element) -> bool {
        self.defined_parts(element).next().is_some()
    }

    /// Whether rules determine more of `element` than a start, as `a_0 = 1` does of `a_k`.
    fn is_determined(&self, element: Element) -> bool {
        self.defined_parts(element).any(|part| element.is_start() || !part.is_start())
    }

    fn defined_parts(&self, element: Element) -> impl Iterator<Item = Element> {
        let defines = |rule: &&Rule| match rule.source {
            Source::Within(_) => false,
            Source::Bound { relation, is_soft, .. } => relation == Relation::Equal && !is_soft,
            _ => true,
        };
        let rules = self.plan.rules.iter().filter(defines);
        rules.filter(move |rule| rule.guards.is_empty() && rule.target.overlaps(element)).map(|rule| rule.target)
    }

    /// Whether `target` can be computed from these terms: they must not need it, nor draws that it may not see.
    fn can_use(&self, target: Element, terms: &[Term]) -> bool {
        let needs = Element::all(terms);
        let has_draws = self.premises.declared.iter().any(|symbol| symbol.role() == Role::Drawn);
        let is_future = |need: &Element| match (target.symbol.role(), need.symbol.role()) {
            _ if need.is_averaged || !has_draws => false,
            (Role::Adapted, Role::Drawn) => need.lag() >= target.lag(),
            (Role::Adapted | Role::Drawn, Role::Adapted | Role::Drawn) => need.lag() > target.lag(),
            _ => false,
        };
        !needs.iter().any(is_future) && !self.plan.graph.would_loop(target, &needs)
    }

    fn add(&mut self, target: Element, guards: &[Term], source: Source, terms: &[Term]) {
        let terms = [terms, guards, target.term.args()].concat();
        self.plan.graph.add(Some(target), &Element::all(&terms));
        let zeros = at_zero(&target.binds().unwrap_or_default());
        let start = Element::of(self.expander.expand(target.term.substitute(&zeros)));
        if let Some(start) = start.filter(|start| start.is_start() && !target.is_start() && !self.is_defined(*start)) {
            let first = |term: &Term| self.expander.expand(term.substitute(&zeros));
            let needs = Element::all(&terms.iter().map(first).collect::<Vec<_>>());
            self.plan.graph.add(Some(start), &needs);
        }
        self.plan.rules.push(Rule { target, guards: guards.to_vec(), source });
    }

    /// Adds a rule if the target's subscripts determine every variable in it, and it needs nothing that it may not.
    fn try_add(&mut self, target: Element, guards: &[Term], source: Source, terms: &[Term]) -> Option<()> {
        let (bound, all) = (target.binds()?, [terms, guards].concat());
        let is_bound = all.iter().flat_map(|term| variables_of(*term)).all(|variable| bound.contains(&variable));
        (is_bound && self.can_use(target, &all)).then(|| self.add(target, guards, source, terms))
    }

    /// A new unknown with the subscripts of `like`, or with its indexes only.
    fn helper(&mut self, like: Element, sort: Sort, role: Role, keeps_draws: bool) -> Element {
        let args: Vec<_> = if keeps_draws { like.term.args().to_vec() } else { like.indexes().collect() };
        let kinds: Vec<_> =
            like.symbol.subscripts().iter().copied().filter(|kind| keeps_draws || *kind == Sort::Natural).collect();
        let symbol = Symbol::new(&format!("{} {}", like.symbol.name(), self.plan.helpers.len()), 0, sort, role, &kinds);
        self.plan.helpers.push(symbol);
        Element { symbol, term: Term::new(Op::Symbol(symbol), &args), is_averaged: false }
    }
}

/// The name with a fresh variable for each subscript.
fn any_element(symbol: Symbol) -> Option<Element> {
    let args: Vec<Term> = (0..).zip(symbol.subscripts()).map(|(at, sort)| Symbol::local(*sort, at).into()).collect();
    Element::of(Term::new(Op::Symbol(symbol), &args))
}

fn at_zero(variables: &[Symbol]) -> Vec<(Symbol, Term)> {
    variables.iter().filter(|variable| variable.sort() == Sort::Natural).map(|variable| (*variable, 0.into())).collect()
}
