//! Steps that share their assumptions, and so their instances.

use std::sync::{Arc, OnceLock};

use super::genes::Genome;
use super::machine::Recipe;
use super::models::Regression;
use super::plan::{Expander, Plan, Premises, is_discrete, variables_of};
use super::program::{self, Program};
use super::{InstanceId, Options};
use crate::elaborate::{EntryId, Item, Theory};
use crate::term::{Formula, Op, Role, Set, Sort, Symbol, Term};

/// The most names and assumptions in all scopes together, each of which has its own copy.
const MOST_ENTRIES: usize = 200_000;

/// What all scopes have in common.
pub struct Context<'a> {
    pub options: &'a Options,
    pub samples: Option<Arc<Regression>>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options) -> Context<'a> {
        let samples = options.data.clone().map(|data| Arc::new(Regression::of_samples(data, options.family)));
        Context { options, samples }
    }

    /// The dimension and the number of components, where the options fix them, or else 1.
    pub fn size(&self) -> (usize, usize) {
        let given = (self.options.dimension.unwrap_or(1), self.options.components.unwrap_or(1));
        self.samples.as_ref().map_or(given, |samples| (samples.dimension(), samples.samples()))
    }
}

pub struct Scope {
    pub declared: Vec<Symbol>,
    /// Those of the theory, then the conditions that the steps share.
    assumptions: Vec<Formula>,
    pub steps: Vec<(EntryId, Formula)>,
    /// One for each order in which inequalities are given to names.
    programs: [OnceLock<Option<Program>>; 2],
}

impl InstanceId {
    /// Long instances have large natural parameters and a far horizon.
    pub(super) fn is_long(&self) -> bool {
        self.number % 8 == 7
    }

    pub(super) fn mutated(&self, mutation: u32) -> InstanceId {
        InstanceId { number: self.number, mutations: [&self.mutations[..], &[mutation]].concat() }
    }
}

impl Scope {
    /// The scope of an entry, or of the end of the theory, without steps.
    pub fn at(theory: &Theory, id: EntryId, expander: &mut Expander) -> Scope {
        let (mut declared, mut assumptions) = (Vec::new(), Vec::new());
        for entry in theory.entries[..id].iter().filter(|entry| entry.visible_until > id.min(theory.entries.len() - 1))
        {
            match &entry.item {
                Item::Declaration(symbol) if symbol.role() != Role::Variable => declared.push(*symbol),
                Item::Assumption(assumption) => assumptions.push(expanded(&assumption.formula, expander)),
                _ => {}
            }
        }
        Scope { declared, assumptions, steps: Vec::new(), programs: Default::default() }
    }

    /// Groups steps. A condition becomes an assumption, which instances are built to meet, unless it has an
    /// index; with `fixes_indexes`, such an index becomes a parameter too. The steps past a limit come second, each
    /// with the reason.
    pub fn group(
        theory: &Theory,
        steps: &[(EntryId, &Formula)],
        fixes_indexes: bool,
    ) -> (Vec<Scope>, Vec<(EntryId, String)>) {
        let (mut refused, mut entries) = (Vec::new(), 0);
        let (mut scopes, mut expander) = (Vec::<Scope>::new(), Expander::default());
        for (id, formula) in steps {
            if entries > MOST_ENTRIES {
                refused.push((
                    *id,
                    format!("the sets of assumptions before it pass the limit of {MOST_ENTRIES} entries in all"),
                ));
                continue;
            }
            let (mut scope, formula) = (Scope::at(theory, *id, &mut expander), expanded(formula, &mut expander));
            let parameters = parameters_for(&formula, fixes_indexes);
            let values: Vec<_> =
                parameters.iter().map(|(variable, parameter)| (*variable, Term::from(*parameter))).collect();
            let conditions = formula.conditions.iter().map(|condition| condition.substitute(&values));
            let (closed, open): (Vec<_>, Vec<_>) =
                conditions.partition(|condition| variables_of(*condition).next().is_none());
            scope.declared.extend(parameters.iter().map(|(_, parameter)| *parameter));
            scope.assumptions.extend(closed.into_iter().map(|condition| Formula::new(Vec::new(), condition)));
            let step = (*id, Formula::new(open, formula.fact.substitute(&values)));
            match scopes.iter_mut().find(|other| other.assumptions == scope.assumptions) {
                Some(other) => {
                    let known: Set<Symbol> = other.declared.iter().copied().collect();
                    scope.declared.retain(|symbol| !known.contains(symbol));
                    other.declared.append(&mut scope.declared);
                    other.steps.push(step);
                }
                None => {
                    entries += scope.declared.len() + scope.assumptions.len();
                    scopes.push(Scope { steps: vec![step], ..scope });
                }
            }
        }
        (scopes, refused)
    }

    /// `None` if some assumption cannot be evaluated.
    pub fn program(&self, context: &Context, id: &InstanceId) -> Option<&Program> {
        let is_reversed = id.number % 32 == 29;
        let build = || {
            let (values, samples) = (&context.options.values, context.samples.as_deref());
            let premises =
                Premises { declared: &self.declared, assumptions: &self.assumptions, values, samples, is_reversed };
            let steps: Vec<_> = self.steps.iter().map(|(_, formula)| formula.clone()).collect();
            program::compile(&Plan::new(&premises)?, &steps)
        };
        self.programs[usize::from(is_reversed)].get_or_init(build).as_ref()
    }

    pub fn recipe<'a>(&'a self, context: &'a Context, id: &InstanceId, genome: &'a Genome) -> Option<Recipe<'a>> {
        Some(Recipe {
            program: self.program(context, id)?,
            options: context.options,
            samples: context.samples.as_ref(),
            genes: genome.genes(),
            is_long: id.is_long(),
            pinned: None,
            shake: 0,
        })
    }
}

fn expanded(formula: &Formula, expander: &mut Expander) -> Formula {
    let conditions = formula.conditions.iter().map(|condition| expander.expand(*condition)).collect();
    Formula::new(conditions, expander.expand(formula.fact))
}

/// The variables that conditions restrict, each with a parameter to stand for it.
fn parameters_for(formula: &Formula, fixes_indexes: bool) -> Vec<(Symbol, Symbol)> {
    let can_fix = |variable: Symbol| !is_discrete(variable) || (fixes_indexes && variable.sort() == Sort::Natural);
    let is_restricted = |variable: &Symbol| {
        let mut conditions =
            formula.conditions.iter().filter(|condition| fixes_indexes || *condition.op() != Op::Member);
        conditions.any(|condition| condition.mentions(*variable) && variables_of(*condition).all(can_fix))
    };
    let parameter =
        |variable: Symbol| Symbol::new(variable.name(), !variable.serial(), variable.sort(), Role::Fixed, &[]);
    formula.variables.iter().copied().filter(is_restricted).map(|variable| (variable, parameter(variable))).collect()
}
