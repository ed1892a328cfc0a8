//! The JSON layout. Saved files outlive releases: add variants freely, but rename or reorder nothing,
//! here or in the enums of `term` and `kernel` that appear here.

use serde::{Deserialize, Serialize};

use crate::algebra::Rat;
use crate::elaborate::{EntryId, Item, Theory};
use crate::kernel::Schema;
use crate::term::{Formula, Op, Population, Relation, Role, Sort};

pub const NAME: &str = "verify-certificates";
pub const VERSION: u64 = 1;

/// A position in [`File::symbols`].
pub type SymbolId = usize;
/// A position in [`File::terms`].
pub type TermId = usize;
/// A position among the inferences of all steps, in order.
pub type TheoremId = usize;

/// What every version starts with.
#[derive(Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u64,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub format: String,
    pub version: u64,
    pub symbols: Vec<Name>,
    /// Each refers only to those before it.
    pub terms: Vec<Node>,
    /// One for each of [`statements`].
    pub statements: Vec<Statement>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Name {
    pub name: String,
    pub serial: u32,
    pub sort: Sort,
    pub role: Role,
    pub subscripts: Vec<Sort>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Node {
    Symbol(SymbolId, Vec<TermId>),
    Call { name: String, parameters: Vec<SymbolId>, subscripts: usize, body: TermId, args: Vec<TermId> },
    Op(Op, Vec<TermId>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub conditions: Vec<TermId>,
    pub fact: TermId,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Statement {
    Assumed(Claim),
    Proved { claim: Claim, holes: Vec<(SymbolId, TermId)>, inferences: Vec<Inference>, theorem: TheoremId },
    Refuted { claim: Claim, witness: Box<Example> },
    Unknown(Claim),
    NotUnderstood,
}

/// A rule and its inputs, which come before it.
pub type Inference = (Step, Vec<TheoremId>);

/// A [`crate::kernel::Rule`].
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Hash)]
#[serde(deny_unknown_fields)]
pub enum Step {
    Premise(TermId),
    Suppose(TermId),
    Axiom(Schema, Vec<TermId>),
    Promised(TermId),
    Instantiate(TermId),
    Generalize(SymbolId),
    Detach,
    Discharge(TermId),
    Cut,
    Rewrite(SymbolId, TermId),
    LiftExpect(Vec<TermId>),
    LiftMean(SymbolId),
    LiftSum(SymbolId, TermId),
    Combine { goal: TermId, sign: Vec<SignPart>, facts: usize },
}

/// A [`crate::kernel::Sign`] is written in postfix order, so that deep ones need no deep JSON.
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Hash)]
pub enum SignPart {
    Fact(usize),
    Term(TermId),
    /// Of this many signs.
    Sum(usize),
    /// Of this many signs.
    Product(usize),
    Square,
    Inverse,
    Strict,
    Dominates(TermId),
    /// Of three signs, then this many coefficients.
    Bernstein(usize),
}

/// A [`crate::kernel::witness::Witness`].
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub dimension: usize,
    pub populations: Vec<(Population, Vec<Rat>)>,
    pub names: Vec<(SymbolId, Vec<Entry>)>,
    pub outcome: Vec<(SymbolId, Vec<i64>, usize)>,
    pub recurrences: Vec<(SymbolId, Vec<(Relation, Rat)>)>,
    pub horizon: u32,
    pub precision: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    Given(Vec<Option<i64>>, Value),
    Rule(Claim),
}

/// The low and the high end; `None` is infinite.
pub type Range = [Option<Rat>; 2];

#[derive(Serialize, Deserialize)]
pub enum Value {
    Numbers(Vec<Rat>),
    Any(Range, [bool; 2]),
    /// The value at 0, and the knots and lines of each coordinate.
    Function(Rat, Vec<(Vec<Rat>, Vec<[Rat; 2]>)>),
    Affine(Vec<Vec<Rat>>),
    Term(TermId),
    Box(Vec<Range>),
    Slab(Vec<Rat>, Range),
}

/// The entries that a certificate file speaks of, each with its formula if it has one.
pub fn statements(theory: &Theory) -> impl Iterator<Item = (EntryId, Option<&Formula>)> {
    theory.entries.iter().enumerate().filter_map(|(id, entry)| match &entry.item {
        Item::Assumption(assumption) => Some((id, Some(&assumption.formula))),
        Item::Step(step) => Some((id, Some(&step.formula))),
        Item::Unchecked { .. } => Some((id, None)),
        _ => None,
    })
}
