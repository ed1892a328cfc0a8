//! A step and its assumptions, sorted into what the search needs.

use crate::kernel::promises;
use crate::term::{Class, Formula, Op, Population, Relation, Role, Set, Sort, Symbol, Term};

/// The most facts that are added for pairs of a lower and an upper curvature.
const MOST_ORDERINGS: usize = 100;

/// A class of a declared function, which its candidates have by construction.
pub struct Trait {
    pub function: Term,
    pub class: Class,
    pub constant: Option<Term>,
}

pub struct Problem<'a> {
    pub assumptions: &'a [&'a Formula],
    pub goal: &'a Formula,
    /// The names that need a value, in order of appearance.
    pub names: Vec<Symbol>,
    pub traits: Vec<Trait>,
    /// All else that must hold. The step's conditions are here with no variables, since those have values.
    pub facts: Vec<Formula>,
    /// The step's slack as a signed sum, if it compares two numbers.
    pub parts: Vec<(Term, bool)>,
    /// How that slack should compare with zero.
    pub relation: Option<Relation>,
    /// Terms of the step at whose zeros it may fail, such as divisors.
    pub critical: Vec<Term>,
}

impl<'a> Problem<'a> {
    pub fn new(assumptions: &'a [&'a Formula], goal: &'a Formula) -> Problem<'a> {
        let (names, traits, facts) = (Vec::new(), Vec::new(), Vec::new());
        let mut problem = Problem {
            assumptions,
            goal,
            names,
            traits,
            facts,
            parts: Vec::new(),
            relation: None,
            critical: Vec::new(),
        };
        let condition = |fact: &Term| Formula { variables: Vec::new(), conditions: Vec::new(), fact: *fact };
        for formula in assumptions.iter().map(|formula| (*formula).clone()).chain(goal.conditions.iter().map(condition))
        {
            problem.add(formula);
        }
        problem.order_curvatures();
        problem.require_divisors();
        let mut seen = Set::default();
        for formula in assumptions.iter().chain([&goal]) {
            for name in formula.conditions.iter().chain([&formula.fact]).flat_map(|term| term.symbols()) {
                let is_draw = matches!(name.sort(), Sort::Draw(_));
                if name.role() != Role::Variable && !is_draw && seen.insert(*name) {
                    problem.names.push(*name);
                }
            }
        }
        problem.names.extend(&goal.variables);
        if let Some((slack, relation)) = goal.fact.as_difference().filter(|(slack, _)| slack.is(Sort::Real)) {
            problem.relation = Some(relation);
            problem.add_parts(slack, true);
            problem.pool_values();
        }
        problem.critical = critical_terms(goal.fact);
        problem
    }

    fn add(&mut self, formula: Formula) {
        if let (Op::Is(class), [function, constant @ ..]) = formula.fact.view() {
            let constant = constant.first().copied();
            if let Some(constant) = constant.filter(|constant| constant.as_number().is_none()) {
                let sign = if *class == Class::LowerSmooth { constant.at_least(0) } else { constant.exceeds(0) };
                self.require(Formula::new(formula.conditions.clone(), sign));
            }
            let whole_family =
                function.args().iter().all(|at| at.head().is_some_and(|name| formula.variables.contains(&name)));
            if function.head().is_some() && function.is(Sort::Function) && whole_family && formula.conditions.is_empty()
            {
                return self.traits.push(Trait { function: *function, class: *class, constant });
            }
        }
        self.traits.extend(gradient_bound(&formula));
        self.require(formula);
    }

    fn require(&mut self, formula: Formula) {
        if !self.facts.contains(&formula) {
            self.facts.push(formula);
        }
    }

    fn order_curvatures(&mut self) {
        let of = |classes: &'static [Class]| self.traits.iter().filter(move |known| classes.contains(&known.class));
        let pairs = of(&[Class::StronglyConvex]).flat_map(|low| {
            let above = of(&[Class::Smooth, Class::UpperSmooth]).filter(move |high| high.function == low.function);
            above.filter_map(move |high| Some(low.constant?.at_most(high.constant?)))
        });
        for fact in pairs.take(MOST_ORDERINGS).collect::<Vec<_>>() {
            self.require(Formula::new(Vec::new(), fact));
        }
    }

    /// An update that divides by a name says that it is not zero, which the screen would not see in a rule.
    fn require_divisors(&mut self) {
        let updates =
            self.assumptions.iter().filter(|formula| formula.conditions.is_empty() && formula.fact.mentions_process());
        for promise in updates.flat_map(|formula| promises(formula.fact)) {
            if let (Op::Relation(Relation::NotEqual), &[divisor, _]) = promise.view()
                && let Some(name) =
                    divisor.head().filter(|name| name.role() == Role::Fixed && divisor.args().is_empty())
                && self.sign(name) != Some(Relation::Greater)
            {
                let size = if name.sort() == Sort::Natural { divisor } else { divisor.under(Op::Abs) };
                self.require(Formula::new(Vec::new(), size.exceeds(0)));
            }
        }
    }

    fn add_parts(&mut self, term: Term, added: bool) {
        match term.view() {
            (Op::Add, parts) => parts.iter().for_each(|part| self.add_parts(*part, added)),
            (Op::Neg, [inner]) => self.add_parts(*inner, !added),
            _ => self.parts.push((term, added)),
        }
    }

    /// Makes the bare values of functions one part, so that a constant added to a function inflates no size.
    fn pool_values(&mut self) {
        fn is_value(term: Term) -> bool {
            matches!(term.op(), Op::Apply) || matches!(term.op(), Op::Expect | Op::Mean(_)) && is_value(term.args()[0])
        }
        let (values, others): (Vec<_>, Vec<_>) = self.parts.iter().partition(|(part, _)| is_value(*part));
        if values.len() > 1 && !others.is_empty() {
            let signed: Vec<Term> =
                values.into_iter().map(|(part, added): (Term, bool)| if added { part } else { -part }).collect();
            self.parts = others.into_iter().chain([(Term::total(Sort::Real, &signed), true)]).collect();
        }
    }

    /// Whether some fact keeps the name positive (`Greater`) or at least zero.
    pub fn sign(&self, name: Symbol) -> Option<Relation> {
        let sign = |formula: &Formula| {
            let (Op::Relation(relation), &[left, right]) = formula.fact.view() else { return None };
            let (high, low) = match relation {
                Relation::Greater | Relation::GreaterEqual => (left, right),
                Relation::Less | Relation::LessEqual => (right, left),
                _ => return None,
            };
            let bound = low.as_number().filter(|bound| high.head() == Some(name) && !bound.is_negative())?;
            let is_variable = |index: &Term| index.head().is_some_and(|index| formula.variables.contains(&index));
            if !formula.conditions.is_empty() || !high.args().iter().all(is_variable) {
                return None;
            }
            let strict = bound.is_positive() || matches!(relation, Relation::Greater | Relation::Less);
            Some(if strict { Relation::Greater } else { Relation::GreaterEqual })
        };
        self.facts.iter().filter_map(sign).max()
    }
}

/// Reads `for all u: ||grad f(u)|| <= G`, or the same squared, as a Lipschitz constant.
fn gradient_bound(formula: &Formula) -> Option<Trait> {
    let (Op::Relation(Relation::LessEqual), &[size, bound]) = formula.fact.view() else { return None };
    let (norm, bound) = match size.view() {
        (Op::Pow, &[norm, exponent]) if exponent == 2.into() => (norm, bound.under(Op::Sqrt)),
        _ => (size, bound),
    };
    let ((Op::Norm, &[vector]), true) = (norm.view(), formula.conditions.is_empty()) else { return None };
    let (Op::Apply, &[gradient, point]) = vector.view() else { return None };
    let (Op::Gradient, &[function]) = gradient.view() else { return None };
    let point = point.head().filter(|point| formula.variables.contains(point) && !bound.mentions(*point));
    point.and(function.head()).map(|_| Trait { function, class: Class::Lipschitz, constant: Some(bound) })
}

/// The populations that the names draw from or are indexed by.
pub fn populations(names: impl Iterator<Item = Symbol>) -> Vec<Population> {
    let mut found = Vec::new();
    for sort in names.flat_map(|name| name.subscripts().iter().copied().chain([name.sort()])) {
        if let Sort::Draw(population) = sort
            && !found.contains(&population)
        {
            found.push(population);
        }
    }
    found
}

/// The distinct subterms, those of the abbreviations that it uses included.
pub fn expanded_subterms(term: Term) -> Vec<Term> {
    /// Definitions can nest exponentially; names past this many subterms are merely not solved for.
    const LIMIT: usize = 400;
    let (mut found, mut seen, mut next) = (vec![term], Set::default(), 0);
    while let Some(&term) = found.get(next).filter(|_| next < LIMIT) {
        let body = matches!(term.op(), Op::Call(_)).then(|| term.unfold()).flatten();
        found.extend(body.as_ref().map_or(term.args(), std::slice::from_ref).iter().filter(|arg| seen.insert(**arg)));
        next += 1;
    }
    found
}

fn critical_terms(fact: Term) -> Vec<Term> {
    let mut found = Vec::new();
    for term in expanded_subterms(fact) {
        let inner = match term.view() {
            (Op::Div, &[_, inner]) | (Op::Pow, &[inner, _]) | (Op::Abs | Op::Log, &[inner]) => inner,
            _ => continue,
        };
        let plain = inner.symbols().is_empty() || *inner.op() == Op::Norm && *term.op() == Op::Pow;
        if inner.is_closed() && !plain && !found.contains(&inner) {
            found.push(inner);
        }
    }
    found
}
