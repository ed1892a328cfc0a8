//! What is known at one point of a search, and the kernel plumbing that every tactic needs.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::budget;
use super::law::{Known, Law, Standing};
use super::linear::has_quantity;
use super::scalars::ScalarCache;
use crate::kernel::{Axiom, Form, Lift, Normalizer, Rule, Schema, Sign, Theorem, consequences, promises};
use crate::term::{Class, Map, Op, Relation, Role, Sort, Symbol, Term};

/// How hard a fact is tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Depth {
    /// From facts about numbers alone.
    Scalar,
    /// From the nearest facts, as side conditions are.
    Side,
    Quick,
    /// From all facts, with cases on parameters.
    Wide,
    /// With induction and the other tactics too.
    Full,
}

/// How many tasks of one kind are under way inside one another.
#[derive(Default)]
pub struct Level(Cell<usize>);

impl Level {
    pub fn get(&self) -> usize {
        self.0.get()
    }

    /// Runs `task` one level down. The level comes back even if the task's arithmetic is cut off.
    pub fn deeper<T>(&self, task: impl FnOnce() -> T) -> T {
        struct Restore<'a>(&'a Cell<usize>, usize);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let _restore = Restore(&self.0, self.0.replace(self.get() + 1));
        task()
    }
}

/// What all the contexts of one search share.
pub struct Shared {
    names: Cell<u32>,
    /// How many side conditions are being proved inside one another.
    nesting: Level,
    /// How many gatherings of facts about numbers are under way.
    pub tier: Level,
    shown: RefCell<Map<Term, Vec<Theorem>>>,
    plain: RefCell<Normalizer>,
    pub class_hints: Vec<Class>,
}

#[derive(Clone)]
pub struct Context(Rc<Scope>);

pub struct Scope {
    pub laws: Vec<Known>,
    pub supposed: Vec<Term>,
    /// How many case splits and inductions enclose this context.
    pub splits: usize,
    pub shared: Rc<Shared>,
    failed: RefCell<Map<Term, Depth>>,
    ranges: RefCell<Map<Term, Context>>,
    pub scalars: ScalarCache,
    pub curvature_order: OnceCell<Vec<Theorem>>,
}

impl std::ops::Deref for Context {
    type Target = Scope;
    fn deref(&self) -> &Scope {
        &self.0
    }
}

impl Context {
    pub fn new(laws: Vec<Known>, class_hints: &[Class]) -> Context {
        let shared = Shared {
            names: 0.into(),
            nesting: Level::default(),
            tier: Level::default(),
            shown: RefCell::default(),
            plain: RefCell::default(),
            class_hints: class_hints.to_vec(),
        };
        Context::from_parts(laws, Vec::new(), 0, Rc::new(shared))
    }

    fn from_parts(laws: Vec<Known>, supposed: Vec<Term>, splits: usize, shared: Rc<Shared>) -> Context {
        let (failed, ranges, scalars) = Default::default();
        Context(Rc::new(Scope {
            laws,
            supposed,
            splits,
            shared,
            failed,
            ranges,
            scalars,
            curvature_order: OnceCell::new(),
        }))
    }

    fn extended(&self, theorems: impl IntoIterator<Item = Theorem>, supposed: &[Term], splits: usize) -> Context {
        let new = theorems.into_iter().map(|theorem| Known {
            law: Law::of(theorem),
            standing: Standing::Supposed,
            hinted: true,
        });
        let laws = self.laws.iter().cloned().chain(new).collect();
        Context::from_parts(laws, [&self.supposed, supposed].concat(), self.splits + splits, self.shared.clone())
    }

    pub fn supposing(&self, facts: &[Term]) -> Context {
        if facts.is_empty() {
            return self.clone();
        }
        self.extended(facts.iter().filter_map(|fact| Theorem::new(Rule::Suppose(*fact), &[]).ok()), facts, 0)
    }

    pub fn knowing(&self, theorems: Vec<Theorem>) -> Context {
        self.extended(theorems, &[], 0)
    }

    /// The context without its recurrences, if it has any. Unfolding them buries what earlier claims say.
    pub fn without_updates(&self) -> Option<Context> {
        let is_update = |known: &Known| {
            let name = known.law.defined_side().map(|side| known.law.formula.fact.args()[side]);
            known.standing == Standing::Assumed
                && !known.law.formula.variables.is_empty()
                && name.is_some_and(|name| !name.args().contains(&0.into()))
        };
        let starts_loop = |known: &Known| known.law.formula.fact.args().iter().all(|side| side.head().is_some());
        Some(self.keeping(|known| !is_update(known) || starts_loop(known)))
            .filter(|rest| rest.laws.len() < self.laws.len())
    }

    /// The context in which this law is the only hint.
    pub fn citing(&self, cited: &Known) -> Context {
        let mark = |known: &Known| Known {
            hinted: known.standing == Standing::Supposed || Rc::ptr_eq(&known.law, &cited.law),
            ..known.clone()
        };
        Context::from_parts(
            self.laws.iter().map(mark).collect(),
            self.supposed.clone(),
            self.splits,
            self.shared.clone(),
        )
    }

    /// The context of the assumptions and claims about numbers, with nothing supposed.
    pub fn of_numbers(&self) -> Context {
        let laws = self.laws.iter().filter(|known| {
            known.standing != Standing::Supposed
                && (known.law.is_scalar() || matches!(known.law.formula.fact.op(), Op::Is(_)))
        });
        Context::from_parts(laws.cloned().collect(), Vec::new(), self.splits, self.shared.clone())
    }

    /// The context with only the laws that pass a test.
    pub fn keeping(&self, test: impl Fn(&Known) -> bool) -> Context {
        let laws = self.laws.iter().filter(|known| test(known)).cloned().collect();
        Context::from_parts(laws, self.supposed.clone(), self.splits, self.shared.clone())
    }

    /// The context inside one more case split or induction.
    pub fn deeper(&self) -> Context {
        self.extended([], &[], 1)
    }

    /// The context of the terms under a lift: for a sum, its index is in range.
    pub fn within(&self, lift: &Lift) -> Context {
        let Some(range) = lift.range() else { return self.clone() };
        self.ranges.borrow_mut().entry(range).or_insert_with(|| self.supposing(&[range])).clone()
    }

    /// A variable that nothing else in the search mentions.
    pub fn fresh(&self, sort: Sort) -> Symbol {
        let name = if sort == Sort::Natural {
            "n"
        } else if sort == Sort::Vector {
            "u"
        } else {
            "t"
        };
        Symbol::new(name, (1 << 30) + self.shared.names.replace(self.shared.names.get() + 1), sort, Role::Variable, &[])
    }

    /// The normal form without any equations.
    pub fn plain_form(&self, term: Term) -> Option<Rc<Form>> {
        self.shared.plain.borrow_mut().form(term).ok()
    }

    pub fn plain(&self, term: Term) -> Term {
        self.shared.plain.borrow_mut().canonical(term).unwrap_or(term)
    }

    /// A fact that follows from facts about numbers alone.
    pub fn check(&self, fact: Term) -> Option<Theorem> {
        self.side(fact, Depth::Scalar)
    }

    /// A side condition.
    pub fn show(&self, fact: Term) -> Option<Theorem> {
        self.side(fact, Depth::Side)
    }

    fn side(&self, fact: Term, depth: Depth) -> Option<Theorem> {
        let depth = if self.shared.nesting.get() >= 3 { Depth::Scalar } else { depth };
        self.remembered(fact, depth, || self.prove(fact, depth))
    }

    /// The fact as it was shown before, or by `search`, unless that has failed here or is under way.
    pub fn remembered(&self, fact: Term, depth: Depth, search: impl FnOnce() -> Option<Theorem>) -> Option<Theorem> {
        let holds_here =
            |theorem: &&Theorem| theorem.hypotheses().iter().all(|hypothesis| self.supposed.contains(hypothesis));
        if let Some(known) = self.shared.shown.borrow().get(&fact).and_then(|theorems| theorems.iter().find(holds_here))
        {
            return Some(known.clone());
        }
        let nesting = self.shared.nesting.get();

        if self.failed.borrow().get(&fact).is_some_and(|tried| *tried >= depth) || nesting > 12 {
            return None;
        }
        // Marking the fact as failed first keeps its proof from depending on itself.
        let before = self.failed.borrow_mut().insert(fact, Depth::Full);
        let found = self.shared.nesting.deeper(search);
        self.failed.borrow_mut().remove(&fact);
        match &found {
            Some(theorem) => self.shared.shown.borrow_mut().entry(fact).or_default().push(theorem.clone()),
            // A failure may be due to an enclosing proof being unfinished, or to its share of the budget.
            None => self.failed.borrow_mut().extend(if nesting < 2 && budget::spend(0).is_some() {
                Some((fact, depth))
            } else {
                before.map(|tried| (fact, tried))
            }),
        }
        found
    }

    /// The theorem with every hypothesis that is not supposed here shown.
    pub fn settle(&self, theorem: Theorem) -> Option<Theorem> {
        self.settle_by(theorem, |fact| self.show(fact))
    }

    pub fn settle_by(&self, theorem: Theorem, mut show: impl FnMut(Term) -> Option<Theorem>) -> Option<Theorem> {
        let open = theorem.hypotheses().iter().filter(|hypothesis| !self.supposed.contains(hypothesis));
        let shown: Vec<Theorem> = open.map(|hypothesis| show(*hypothesis)).collect::<Option<_>>()?;
        if shown.is_empty() { Some(theorem) } else { Theorem::new(Rule::Cut, &[vec![theorem], shown].concat()).ok() }
    }

    pub fn axiom(&self, schema: Schema, terms: &[Term]) -> Option<Theorem> {
        self.settle(axiom(schema.at(terms))?)
    }

    /// An axiom, some of whose needs are these theorems.
    pub fn axiom_from(&self, schema: Schema, terms: &[Term], needs: &[Theorem]) -> Option<Theorem> {
        self.settle(cut(axiom(schema.at(terms))?, needs)?)
    }

    /// Lifts a theorem whose hypotheses are settled, without its strictness if the lift is a sum.
    pub fn lift(&self, theorem: &Theorem, lift: &Lift) -> Option<Theorem> {
        let weak = match theorem.conclusion().as_difference()? {
            (difference, Relation::Greater)
                if lift.range().is_some() && self.check(lift.range()?.args()[1].at_least(0)).is_none() =>
            {
                Theorem::combine(
                    difference.at_least(0),
                    Sign::Fact(0),
                    std::slice::from_ref(theorem),
                    &Normalizer::default(),
                )
                .ok()?
            }
            _ => theorem.clone(),
        };
        self.settle(Theorem::new(Rule::Lift(lift.clone()), &[weak]).ok()?)
    }

    /// The instances of laws that state a fact for which `wanted` gives the values of their variables.
    pub fn instances<'a>(
        &'a self,
        wanted: impl Fn(&Law) -> Option<Vec<Term>> + 'a,
    ) -> impl Iterator<Item = Theorem> + 'a {
        self.laws.iter().filter_map(move |known| self.settle(known.law.instance(&wanted(&known.law)?)?))
    }

    /// The fact, if a law states it, includes it or promises it, letter for letter.
    pub fn recall(&self, fact: Term) -> Option<Theorem> {
        if self.supposed.contains(&fact) {
            return Theorem::new(Rule::Suppose(fact), &[]).ok();
        }
        let includes = !matches!(fact.op(), Op::Relation(_));
        self.laws.iter().find_map(|Known { law, standing, .. }| {
            let stated = law.formula.fact;
            if let Some(values) = unify(stated, fact, &law.formula.variables) {
                return self.settle(law.instance(&values)?);
            }
            if matches!(stated.op(), Op::Relation(_)) {
                // What is shown more easily should not come to rest on an earlier step.
                let is_source =
                    law.formula.variables.is_empty() || (*standing <= Standing::Assumed && has_quantity(fact));
                (!includes && law.formula.conditions.is_empty() && is_source).then_some(())?;
                let values =
                    promises(stated).into_iter().find_map(|promise| unify(promise, fact, &law.formula.variables))?;
                return self.settle(Theorem::new(Rule::Promised(fact), &[law.instance(&values)?]).ok()?);
            }
            let values =
                consequences(stated).into_iter().find_map(|included| unify(included, fact, &law.formula.variables))?;
            let source = self.settle(law.instance(&values)?)?;
            cut(axiom(Schema::Consequence.at(&[source.conclusion(), fact]))?, std::slice::from_ref(&source))
                .and_then(|theorem| self.settle(theorem))
        })
    }
}

pub fn axiom(axiom: Axiom) -> Option<Theorem> {
    Theorem::new(Rule::Axiom(axiom), &[]).ok()
}

/// The theorem after each of these rules in turn.
pub fn derived(theorem: Theorem, rules: impl IntoIterator<Item = Rule>) -> Option<Theorem> {
    rules.into_iter().try_fold(theorem, |theorem, rule| Theorem::new(rule, &[theorem]).ok())
}

/// The theorem without the hypotheses that `shown` proves.
pub fn cut(theorem: Theorem, shown: &[Theorem]) -> Option<Theorem> {
    if shown.is_empty() { Some(theorem) } else { Theorem::new(Rule::Cut, &[&[theorem], shown].concat()).ok() }
}

/// The values of all `variables` at which `pattern` is `term`, letter for letter.
pub fn unify(pattern: Term, term: Term, variables: &[Symbol]) -> Option<Vec<Term>> {
    fn walk(pattern: Term, term: Term, variables: &[Symbol], values: &mut [Option<Term>]) -> bool {
        match pattern.head().and_then(|name| variables.iter().position(|variable| *variable == name)) {
            Some(at) => {
                term.is_closed()
                    && pattern.checked_sort() == term.checked_sort()
                    && *values[at].get_or_insert(term) == term
            }
            None if pattern.op() != term.op() || pattern.args().len() != term.args().len() => false,
            None if variables.is_empty() => pattern == term,
            None => {
                pattern.args().iter().zip(term.args()).all(|(pattern, term)| walk(*pattern, *term, variables, values))
            }
        }
    }
    if pattern.op() != term.op() && pattern.head().is_none() {
        return None;
    }
    let mut values = vec![None; variables.len()];
    walk(pattern, term, variables, &mut values).then(|| values.into_iter().collect())?
}
