//! One assumed or claimed fact, with its variables and conditions.

use super::{Role, Symbol, Term};

/// `for all variables: if conditions then fact`, for every outcome of the draws.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Formula {
    /// Every variable that is free in the conditions or the fact: indexes, plain draws and `for all` names.
    pub variables: Vec<Symbol>,
    pub conditions: Vec<Term>,
    /// One link of a chain, or one other fact.
    pub fact: Term,
}

impl Formula {
    /// Quantifies over the variables that are free in the conditions or the fact.
    pub fn new(conditions: Vec<Term>, fact: Term) -> Formula {
        let mut variables = fact.given(&conditions).symbols().to_vec();
        variables.retain(|symbol| symbol.role() == Role::Variable);
        variables.sort_by_key(|symbol| (symbol.name(), symbol.serial()));
        Formula { variables, conditions, fact }
    }

    /// The formula as one fact without free variables.
    pub fn closed(&self) -> Term {
        self.fact.given(&self.conditions).for_all(&self.variables)
    }
}
