//! Sorts, declared names and definitions.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Term;
use super::intern::{Interned, Table};

/// What a name or a term ranges over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Sort {
    Real,
    /// 0, 1, 2, …. Only names and binders have this sort; as terms they are `Real`.
    Natural,
    Vector,
    /// A member of a finite population.
    Draw(Population),
    /// R^d → R.
    Function,
    /// R^d → R^d.
    Operator,
    /// A nonempty closed convex set.
    Set,
    Fact,
}

impl Sort {
    /// The sort of a term that stands for a variable of this sort.
    pub fn of_terms(self) -> Sort {
        if self == Sort::Natural { Sort::Real } else { self }
    }
}

/// The finite set, with positive probabilities, from which `i` and every `i_k` are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(String, u32)", into = "(String, u32)")]
pub struct Population(Interned<(String, u32)>);

impl Population {
    /// `serial` tells populations with one name apart.
    pub fn new(name: &str, serial: u32) -> Population {
        static POPULATIONS: Table<(String, u32)> = Table::new();
        Population(POPULATIONS.intern((name.to_owned(), serial)))
    }

    pub fn name(self) -> &'static str {
        &self.0.get().0
    }

    pub fn serial(self) -> u32 {
        self.0.get().1
    }
}

impl From<(String, u32)> for Population {
    fn from((name, serial): (String, u32)) -> Population {
        Population::new(&name, serial)
    }
}

impl From<Population> for (String, u32) {
    fn from(population: Population) -> (String, u32) {
        population.0.get().clone()
    }
}

/// How a name gets its value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Role {
    /// Chosen by the model, and not random: `L`, `N`, `t_k`, `x^*`, `f`, `f_i`.
    Fixed,
    /// Quantified: an `index`, a plain draw `i`, a `for all` name, a definition's parameter. It has no subscripts.
    Variable,
    /// A vector sequence `x_k`, which may depend on what was drawn before its step.
    Adapted,
    /// Drawn at its step: `i_k`, independently of all before it, or a `random vector g_k`.
    Drawn,
    /// `?c`.
    Hole,
}

/// A free name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(Interned<SymbolData>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct SymbolData {
    name: String,
    serial: u32,
    sort: Sort,
    role: Role,
    subscripts: Vec<Sort>,
}

impl Symbol {
    /// `name` is the ASCII spelling without subscripts, and `serial` tells declarations with one name
    /// apart. Each subscript is `Natural` or a `Draw`.
    pub fn new(name: &str, serial: u32, sort: Sort, role: Role, subscripts: &[Sort]) -> Symbol {
        static SYMBOLS: Table<SymbolData> = Table::new();
        Symbol(SYMBOLS.intern(SymbolData {
            name: name.to_owned(),
            serial,
            sort,
            role,
            subscripts: subscripts.to_vec(),
        }))
    }

    /// A variable that no file can declare, for opening binders.
    pub fn local(sort: Sort, serial: u32) -> Symbol {
        Symbol::new("", serial, sort, Role::Variable, &[])
    }

    /// The first local variable of this sort that occurs in none of `terms`.
    pub fn fresh(sort: Sort, terms: &[Term]) -> Symbol {
        let unused = |local: &Symbol| !terms.iter().any(|term| term.mentions(*local));
        (0..).map(|serial| Symbol::local(sort, serial)).find(unused).expect("terms are finite")
    }

    /// Whether the name can be quantified over, or be a parameter.
    pub fn is_variable(self) -> bool {
        self.role() == Role::Variable && self.subscripts().is_empty()
    }

    pub fn is_local(self) -> bool {
        self.name().is_empty()
    }

    pub fn name(self) -> &'static str {
        &self.0.get().name
    }

    pub fn serial(self) -> u32 {
        self.0.get().serial
    }

    pub fn sort(self) -> Sort {
        self.0.get().sort
    }

    pub fn role(self) -> Role {
        self.0.get().role
    }

    pub fn subscripts(self) -> &'static [Sort] {
        &self.0.get().subscripts
    }
}

/// An abbreviation made by `define`.
///
/// Its parameters are its subscripts, then its arguments, then the plain draws that its body depends on
/// without naming them. A definition with one vector argument has a `Lambda` as its body instead of
/// that parameter, so that it is a function or operator like a declared one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Definition(Interned<DefinitionData>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct DefinitionData {
    name: String,
    parameters: Vec<Symbol>,
    subscripts: usize,
    body: Term,
}

impl Definition {
    /// `subscripts` counts the leading parameters that are written as subscripts.
    pub fn new(name: &str, parameters: &[Symbol], subscripts: usize, body: Term) -> Definition {
        static DEFINITIONS: Table<DefinitionData> = Table::new();
        Definition(DEFINITIONS.intern(DefinitionData {
            name: name.to_owned(),
            parameters: parameters.to_vec(),
            subscripts,
            body,
        }))
    }

    pub fn name(self) -> &'static str {
        &self.0.get().name
    }

    pub fn parameters(self) -> &'static [Symbol] {
        &self.0.get().parameters
    }

    pub fn subscripts(self) -> usize {
        self.0.get().subscripts
    }

    pub fn body(self) -> Term {
        self.0.get().body
    }

    /// The sort of its calls; `None` unless the body is closed and the parameters are distinct variables.
    pub(super) fn checked_sort(self) -> Option<Sort> {
        let parameters = self.parameters();
        let proper =
            parameters.iter().enumerate().all(|(at, name)| name.is_variable() && !parameters[..at].contains(name));
        self.body()
            .checked_sort()
            .filter(|_| proper && self.body().is_closed() && self.subscripts() <= parameters.len())
    }
}

impl fmt::Debug for Population {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_local() { write!(out, "%{}", self.serial()) } else { out.write_str(self.name()) }
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
