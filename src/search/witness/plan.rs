//! Chooses which facts become rules that determine a name, and which names are adjusted to meet the rest.

use super::implicit;
use super::isolate::{isolate, lesser_root};
use super::order::{lateness, leads, targets};
use super::problem::{Problem, populations};
use crate::kernel::witness::{Case, Subject};
use crate::term::{Formula, Map, Op, Population, Relation, Role, Set, Sort, Symbol, Term};

/// Marks the names that a plan adds; no file declares this many of one name.
pub const ADDED: u32 = 1 << 31;

/// How freely a plan turns facts into rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Approach {
    /// Equations, noise and bounded errors only.
    Equations,
    /// Inequalities on sequences hold with equality.
    Tight,
    /// They hold with a factor and a slack, and noise grows with its mean.
    Slack,
    /// Noise is a multiple of its mean.
    Relative,
    /// Equations with no bare name are left to the repair, which finds their other solutions too.
    Unsolved,
    /// Free sequences depend on earlier draws, and noises on the past and on each other.
    Entangled,
    /// Equations are solved from the last to the first.
    Reversed,
    /// Quadratic equations take their lesser root.
    Lesser,
    /// This term of the step is solved to be zero.
    Vanishing(Term),
}

impl Approach {
    pub const GENERAL: [Approach; 8] = {
        use Approach::*;
        [Equations, Tight, Slack, Relative, Unsolved, Entangled, Reversed, Lesser]
    };
}

/// A fact that candidates are adjusted to meet.
#[derive(PartialEq)]
pub struct Requirement {
    pub formula: Formula,
    /// The free names that it depends on, the least entangled first.
    pub owners: Vec<Symbol>,
    /// Whether its first owner is a constant that serves only as its bound, so is best made tight.
    pub is_bound: bool,
    /// The names whose change may break it.
    pub inputs: Vec<Symbol>,
}

#[derive(Default)]
pub struct Plan {
    pub names: Vec<Symbol>,
    pub rules: Map<Symbol, Vec<Formula>>,
    pub requirements: Vec<Requirement>,
    pub recurrences: Vec<Symbol>,
    pub populations: Vec<Population>,
    /// For each noise, the name that holds its members' values, which have mean zero.
    pub coins: Vec<Symbol>,
    /// The names on which the constants of classes depend.
    pub shaping: Vec<Symbol>,
    /// The names on which the step depends.
    pub relevant: Vec<Symbol>,
    pub signs: Map<Symbol, Relation>,
    /// Facts that follow from the rules though they are none.
    implied: Vec<Formula>,
    /// The names that some rule, or its conditions, has mentioned.
    mentioned: Set<Symbol>,
}

impl PartialEq for Plan {
    /// All else follows from these, for one problem.
    fn eq(&self, other: &Plan) -> bool {
        (&self.names, &self.rules, &self.requirements, &self.coins, &self.implied)
            == (&other.names, &other.rules, &other.requirements, &other.coins, &other.implied)
    }
}

/// Stands for a population's probabilities among a requirement's owners.
pub fn chance_name(population: Population) -> Symbol {
    Symbol::local(Sort::Draw(population), ADDED)
}

pub fn added_name(name: &str, serial: usize, sort: Sort, role: Role, subscripts: &[Sort]) -> Symbol {
    Symbol::new(name, ADDED + serial as u32, sort, role, subscripts)
}

/// What an added name is for, such as `noise`; empty for any other name.
pub fn purpose(name: Symbol) -> &'static str {
    if is_added(name) { name.name().trim_end_matches('\'') } else { "" }
}

pub fn is_added(name: Symbol) -> bool {
    name.serial() >= ADDED
}

/// The rule that gives `target` this value. A divisor that follows the iterates may vanish, as a gradient does at a
/// minimizer, and there the entry is left free.
fn guarded(formula: &Formula, target: Term, value: Term) -> Formula {
    let mut rule = Formula { fact: target.equals(value), ..formula.clone() };
    if let (Op::Div, &[_, divisor]) = value.view()
        && divisor.mentions_process()
    {
        rule.conditions.push(divisor.relate(Relation::NotEqual, 0));
    }
    rule
}

impl Plan {
    pub fn new(problem: &Problem, approach: Approach) -> Plan {
        let mut plan = Plan { names: problem.names.clone(), ..Plan::default() };
        let mut open: Vec<&Formula> = problem.facts.iter().collect();
        if approach == Approach::Reversed {
            open.reverse();
        }
        open.sort_by_key(|formula| std::cmp::Reverse(formula.variables.len()));
        for formula in &open {
            plan.resolve_subgradient(formula, &open);
        }
        open.retain(|formula| !plan.implied.contains(formula));
        if approach != Approach::Reversed {
            open.retain(|formula| !plan.follow(formula));
        }
        let is_left = |formula: &Formula| {
            approach == Approach::Unsolved && formula.fact.args().iter().all(|side| side.is(Sort::Real))
        };
        open.retain(|formula| {
            is_left(formula) || !plan.solve(formula, approach == Approach::Lesser) && !plan.follow(formula)
        });
        if let Approach::Vanishing(term) = approach {
            plan.solve(&Formula { variables: Vec::new(), conditions: Vec::new(), fact: term.equals(0) }, false);
        }
        open.sort_by_key(|formula| *formula.fact.op() != Op::Relation(Relation::Equal));
        for formula in open.iter().filter(|formula| !formula.variables.is_empty()) {
            plan.loosen(formula, approach);
        }
        for name in &problem.names {
            plan.scatter(*name, approach);
        }
        if approach == Approach::Entangled {
            plan.entangle(problem);
        }
        plan.survey(problem);
        plan.require(open);
        plan
    }

    /// Takes a formula as a rule just as it stands, which the kernel checks fastest.
    fn follow(&mut self, formula: &Formula) -> bool {
        let is_equation = matches!(formula.fact.op(), Op::Relation(_));
        let Some(subject) = Subject::of(formula).filter(|_| is_equation || !formula.variables.is_empty()) else {
            return false;
        };
        let may_be_fraction = subject.name.sort() == Sort::Natural && !formula.fact.args()[1].is_whole();
        !may_be_fraction && self.adopt(formula.clone())
    }

    fn solve(&mut self, formula: &Formula, is_lesser: bool) -> bool {
        let Some((difference, Relation::Equal)) = formula.fact.as_difference() else { return false };
        // Two equations that share their latest names are solved by putting one into the other.
        let substituted = self.with_rules_put_in(difference, |_| true);
        let targets = targets(formula.fact);
        // Running a recurrence backward would give its earlier entries no start.
        let is_earlier = |target: &Term| {
            targets.iter().any(|other| other.head() == target.head() && lateness(*other) > lateness(*target))
        };
        targets.iter().copied().filter(|target| !is_earlier(target)).any(|target| {
            [difference, substituted].into_iter().any(|zero| {
                let value = isolate(zero, target).map(|value| if is_lesser { lesser_root(value) } else { value });
                value.is_some_and(|value| self.adopt(guarded(formula, target, value)))
            })
        })
    }

    /// The term with the values that rules give in place of those names that pass the test.
    pub fn with_rules_put_in(&self, term: Term, test: impl Fn(Term) -> bool) -> Term {
        term.transform(|term, _| {
            let gives = |rule: &&Formula| rule.fact.args()[0] == term && rule.conditions.is_empty() && test(term);
            let rule = self.rules_of(term.head()?).iter().find(gives)?;
            matches!(rule.fact.op(), Op::Relation(_)).then(|| rule.fact.args()[1])
        })
    }

    /// Turns an implicit subgradient step into a prox.
    fn resolve_subgradient(&mut self, formula: &Formula, others: &[&Formula]) -> Option<()> {
        let (Op::InSubdifferential, &[vector, function, point]) = formula.fact.view() else { return None };
        let stand_in = Term::from(Symbol::local(Sort::Vector, ADDED));
        let name = point.head().filter(|_| !point.args().is_empty())?;
        let related = others.iter().filter(|other| other.fact.mentions(name));
        let equations =
            related.filter_map(|other| other.fact.as_difference()).filter(|(zero, _)| zero.is(Sort::Vector));
        let mut pairs = [(vector - stand_in, stand_in)].into_iter().chain(equations.map(|(zero, _)| (zero, vector)));
        let value = pairs.find_map(|(zero, subgradient)| {
            let is_latest = targets(zero).first().is_some_and(|latest| lateness(*latest) <= lateness(point));
            implicit::proximal(zero, point, subgradient, function).filter(|_| is_latest)
        })?;
        self.adopt(Formula { fact: point.equals(value), ..formula.clone() }).then(|| self.implied.push(formula.clone()))
    }

    /// Adds a rule, unless it would clash with another or need its own subject.
    pub fn adopt(&mut self, rule: Formula) -> bool {
        let Some(subject) = Subject::of(&rule).filter(|subject| subject.name.role() != Role::Variable) else {
            return false;
        };
        let taken = |other: &Formula| {
            (other.conditions.is_empty() || rule.conditions.is_empty()) && subject.overlaps(&Case::Rule(other.clone()))
        };
        let sees_draws = rule.fact.args()[1..].iter().any(|side| side.mentions_process());
        let too_early =
            subject.slots.is_empty() && sees_draws && rule.fact.symbols().iter().any(|name| name.role() == Role::Drawn);
        // A step's condition on `a_k` is about one entry only.
        let is_general = subject
            .slots
            .iter()
            .filter_map(|(variable, _)| *variable)
            .all(|variable| rule.variables.contains(&variable));
        if !subject.covers(&rule)
            || !is_general
            || too_early
            || self.rules_of(subject.name).iter().any(taken)
            || self.is_circular(&rule)
        {
            return false;
        }
        self.mentioned.extend(rule.fact.given(&rule.conditions).symbols());
        // A step's condition may mention its variables, which the kernel wants listed.
        self.rules.entry(subject.name).or_default().push(Formula::new(rule.conditions, rule.fact));
        true
    }

    pub fn rules_of(&self, name: Symbol) -> &[Formula] {
        self.rules.get(&name).map_or(&[], Vec::as_slice)
    }

    /// Whether the rule would need its own subject, with no step back in between.
    fn is_circular(&self, rule: &Formula) -> bool {
        let may_give = |rule: &Formula, used: Term| {
            rule.fact.args()[0].head() == used.head()
                && Subject::new(used).is_none_or(|used| used.overlaps(&Case::Rule(rule.clone())))
        };
        let ahead = |rule: &Formula, by: i64| -> Vec<(Term, i64)> {
            let shifted = leads(rule).into_iter().filter_map(|(term, lead)| Some((term, lead? + by)));
            shifted.filter(|(_, lead)| (0..=8).contains(lead)).collect()
        };
        let subject = rule.fact.args()[0].head();
        let is_read = subject.is_some_and(|name| self.mentioned.contains(&name));
        let (mut needed, mut seen) = (ahead(rule, 0), Set::default());
        while let Some((used, lead)) = needed.pop() {
            if may_give(rule, used) {
                return true;
            }
            // No other rule leads back to a name that none of them mentions.
            let others = used.head().filter(|_| is_read).map_or(&[][..], |name| self.rules_of(name));
            for other in others.iter().filter(|other| may_give(other, used)) {
                needed.extend(ahead(other, lead).into_iter().filter(|entry| seen.insert(*entry)));
            }
        }
        false
    }

    /// The names, and all that their rules mention.
    pub fn closure(&self, names: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        let (mut found, mut seen, mut pending) = (Vec::new(), Set::default(), Vec::from_iter(names));
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                found.push(name);
                pending.extend(self.rules_of(name).iter().flat_map(|rule| rule.fact.symbols()));
            }
        }
        found
    }

    /// Whether rules give the name a value at every index.
    pub fn determines(&self, name: Symbol) -> bool {
        let unconditional = self.rules_of(name).iter().filter(|rule| rule.conditions.is_empty());
        let subjects: Vec<Subject> = unconditional.filter_map(Subject::of).collect();
        let has = |endless: bool, start: i64| {
            subjects.iter().any(
                |subject| matches!(subject.slots[..], [(variable, at)] if variable.is_some() == endless && at == start),
            )
        };
        subjects.iter().any(|subject| subject.slots.iter().all(|(variable, start)| variable.is_some() && *start == 0))
            || has(true, 1) && has(false, 0)
    }

    /// Notes what the finished rules make of the names.
    fn survey(&mut self, problem: &Problem) {
        self.populations = populations(self.names.iter().chain(&self.coins).copied().chain(
            problem.assumptions.iter().chain([&problem.goal]).flat_map(|formula| formula.fact.symbols()).copied(),
        ));
        let constants = problem.traits.iter().filter_map(|known| known.constant);
        self.shaping = self.closure(constants.flat_map(Term::symbols).copied());
        self.relevant = self.with_chances(problem.goal.fact.symbols());
        self.signs = self.names.iter().filter_map(|name| Some((*name, problem.sign(*name)?))).collect();
        let recurs = |name: &Symbol| {
            let earlier =
                self.rules_of(*name).iter().flat_map(leads).filter(|(_, lead)| lead.is_none_or(|lead| lead < 0));
            self.closure(earlier.filter_map(|(term, _)| term.head())).contains(name)
        };
        self.recurrences = self.names.iter().copied().filter(recurs).collect();
    }

    /// Makes requirements of the facts that no rule ensures, the simplest first.
    fn require(&mut self, mut open: Vec<&Formula>) {
        open.sort_by_key(|formula| {
            formula.fact.symbols().len()
                + 4 * formula.variables.len().min(1) * usize::from(formula.fact.symbols().len() > 2)
        });
        let reach: Vec<Vec<Symbol>> = open.iter().map(|formula| self.with_chances(formula.fact.symbols())).collect();
        let ruled: Set<Symbol> = self.rules.values().flatten().flat_map(|rule| rule.fact.symbols()).copied().collect();
        let mut sharers: Map<Symbol, usize> = Map::default();
        for name in reach.iter().filter(|names| names.len() > 1).flatten() {
            *sharers.entry(*name).or_default() += 1;
        }
        for (formula, own) in open.iter().zip(&reach) {
            let (in_rules, shared) =
                (|name: &Symbol| ruled.contains(name), |name: &Symbol| sharers.get(name).unwrap_or(&0));
            let entanglement = |name: &Symbol| {
                let kind = match name.sort() {
                    _ if !formula.fact.mentions(*name) && !is_added(*name) => 12,
                    Sort::Real => 0,
                    Sort::Natural => 1,
                    Sort::Vector => 4,
                    _ => 8,
                };
                kind + shared(name) + 2 * usize::from(self.shaping.contains(name)) + usize::from(in_rules(name))
            };
            let mut owners: Vec<Symbol> =
                own.iter().copied().filter(|name| !formula.variables.contains(name)).collect();
            owners.sort_by_cached_key(entanglement);
            let is_bound = owners.len() > 1 && entanglement(&owners[0]) <= 2 && !in_rules(&owners[0]);
            let mut inputs = self.with_chances(formula.fact.given(&formula.conditions).symbols());
            if inputs.iter().any(|name| name.sort() == Sort::Function) {
                inputs.extend(&self.shaping);
            }
            self.requirements.push(Requirement { formula: (*formula).clone(), owners, is_bound, inputs });
        }
    }

    /// The free names that these depend on, the latest first, and the probabilities.
    fn with_chances(&self, names: &[Symbol]) -> Vec<Symbol> {
        let all = self.closure(names.iter().copied());
        let among: Set<Symbol> = all.iter().copied().collect();
        let free = self.names.iter().rev().filter(|name| among.contains(name) && !self.determines(**name));
        free.copied().chain(populations(all.iter().copied()).into_iter().map(chance_name)).collect()
    }
}
