//! A plan and its steps in the form that the machine runs: numbered nodes, slots and unknowns.

mod compile;
mod setup;

use smallvec::SmallVec;

use super::ball::Ball;
use super::plan::{Reach, Trust};
use crate::term::{Class, Fold, Relation, Symbol};

pub use setup::compile;

pub type NodeId = usize;
/// Where a variable's value is kept.
pub type Slot = usize;

/// A subscript. Most are a variable plus a number.
#[derive(Clone, Copy, Debug)]
pub enum Subscript {
    Shifted(Slot, i64),
    Fixed(i64),
    Computed(NodeId),
}

/// The indexes of an element, and the member that it belongs to.
#[derive(Clone, Debug, Default)]
pub struct Address {
    pub indexes: SmallVec<Subscript, 3>,
    pub member: Option<Subscript>,
}

/// A function or operator of the landscape, and which member of it.
#[derive(Clone, Debug)]
pub struct Callee {
    pub model: usize,
    pub address: Address,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Member(Callee),
    Mean { model: usize, population: usize },
    Square,
    Linear(NodeId),
    Norm,
}

/// Weighted pieces.
pub type Parts = Vec<(NodeId, Piece)>;

#[derive(Clone, Debug)]
pub enum Code {
    Number(Ball),
    Zero,
    Variable(Slot),
    Element(usize, Address),
    /// The member of a population that is drawn at a step.
    Draw {
        stream: u64,
        population: usize,
        address: Address,
    },
    Add(Box<[NodeId]>),
    /// Numbers, and the vector that they scale.
    Mul(Box<[NodeId]>, Option<NodeId>),
    Neg(NodeId),
    Div(NodeId, NodeId),
    Pow(NodeId, NodeId),
    Inner(NodeId, NodeId),
    Norm(NodeId),
    Sqrt(NodeId),
    Abs(NodeId),
    Exp(NodeId),
    Log(NodeId),
    Floor(NodeId),
    Max(NodeId, NodeId),
    Value(Callee, NodeId),
    Gradient(Callee, NodeId),
    Operator(Callee, NodeId),
    /// A defined function: the body, with the slot holding the argument.
    Let {
        slot: Slot,
        argument: NodeId,
        body: NodeId,
    },
    Prox {
        step: NodeId,
        parts: Parts,
        point: NodeId,
    },
    Project(usize, NodeId),
    Fold {
        kind: Fold,
        slot: Slot,
        lower: NodeId,
        upper: NodeId,
        body: NodeId,
    },
    Mean {
        population: usize,
        slot: Slot,
        body: NodeId,
    },
    Expect(NodeId, Address),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub code: Code,
    pub is_vector: bool,
    /// The variables that the value depends on.
    pub slots: SmallVec<Slot, 4>,
    pub is_random: bool,
    pub keep: Keep,
}

/// Whether a node's value is kept for another use.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Keep {
    Never,
    /// Unless it is added straight into a sum.
    IfBuilt,
    Recent,
    /// It has one value in an instance.
    Always,
}

/// How one subscript of a rule's target is matched.
#[derive(Clone, Copy, Debug)]
pub enum Matcher {
    Bind { slot: Slot, stride: i64, offset: i64 },
    Equal(Subscript),
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub left: NodeId,
    pub relation: Relation,
    pub right: NodeId,
}

/// The variables of a formula, and what is needed to sample them.
#[derive(Clone, Debug, Default)]
pub struct Quantifier {
    pub indexes: Vec<(Symbol, Slot)>,
    /// Each draw's slot and population.
    pub draws: Vec<(Slot, usize)>,
    pub reals: Vec<(Symbol, Slot)>,
    pub vectors: Vec<Slot>,
    /// Points that the formula mentions, near which vectors are sampled.
    pub landmarks: Vec<NodeId>,
    pub conditions: Vec<Comparison>,
}

impl Quantifier {
    pub fn is_continuous(&self) -> bool {
        !self.reals.is_empty() || !self.vectors.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub top: [Option<NodeId>; 3],
    pub bottom: [Option<NodeId>; 3],
    pub relation: Relation,
    pub is_soft: bool,
    pub over: Quantifier,
}

#[derive(Clone, Debug)]
pub enum Source {
    Value(NodeId),
    Given(f64),
    Center(usize),
    Argmin(Parts, Option<usize>),
    Root(Slot, NodeId),
    Direction,
    /// The population whose members the noise has.
    Noise(usize),
    Within(usize),
    Bound(Box<Bound>),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub indexes: SmallVec<Matcher, 3>,
    pub member: Option<Slot>,
    pub guards: Vec<Comparison>,
    pub source: Source,
}

/// A declared number or vector, or a sequence of them.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub symbol: Symbol,
    /// Labels its random choices.
    pub label: String,
    pub rules: Vec<Rule>,
    /// How many indexes it has.
    pub depth: usize,
    pub is_random: bool,
    pub is_drawn: bool,
    /// Whether the plan introduced it.
    pub is_helper: bool,
    pub is_recurrent: bool,
    /// Whether some assumption is likely to hold only if it is the center.
    pub is_anchored: bool,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub class: Class,
    pub constant: Option<NodeId>,
    /// The draws that the constant depends on.
    pub slots: Vec<Slot>,
    pub reach: Reach,
}

/// A declared function, operator or set.
#[derive(Clone, Debug)]
pub struct Model {
    pub symbol: Symbol,
    pub label: String,
    pub population: Option<usize>,
    pub center: usize,
    pub requirements: Vec<Requirement>,
    pub anchor: Option<f64>,
    /// For a set, whether it must be bounded; for a family, whether all members share a slope at the center.
    pub is_restricted: bool,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub parts: Parts,
    pub set: Option<usize>,
    pub is_minimum: bool,
    pub over: Quantifier,
}

/// A class that a sum must be seen to have.
#[derive(Clone, Debug)]
pub struct Certified {
    pub parts: Parts,
    pub class: Class,
    pub constant: Option<NodeId>,
    pub over: Quantifier,
}

/// A comparison that holds for all values of its variables.
#[derive(Clone, Debug)]
pub struct Check {
    pub comparison: Comparison,
    pub over: Quantifier,
    /// Whether a tie within rounding may hide a failure, as when an iterate has converged.
    pub distrusts_ties: bool,
}

impl Program {
    /// The assumptions about all points that no model guarantees, and that can therefore only be sampled.
    pub fn sampled_assumptions(&self) -> impl Iterator<Item = &Check> {
        let is_sampled = |(check, trust): &&(Check, Trust)| *trust != Trust::Guaranteed && check.over.is_continuous();
        self.assumptions.iter().filter(is_sampled).map(|(check, _)| check)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub slots: usize,
    pub unknowns: Vec<Unknown>,
    pub functions: Vec<Model>,
    pub operators: Vec<Model>,
    pub sets: Vec<Model>,
    /// The label of each population.
    pub populations: Vec<String>,
    /// The label of each center. There is at least one.
    pub centers: Vec<String>,
    pub goals: Vec<Goal>,
    pub certified: Vec<Certified>,
    pub assumptions: Vec<(Check, Trust)>,
    /// The function that is the loss of the user's samples.
    pub fitted: Option<usize>,
    /// For each step, the checks that it comes to; `None` if it cannot be evaluated.
    pub steps: Vec<Option<Vec<Check>>>,
    /// Each drawn name, with its stream and population.
    pub draws: Vec<(Symbol, u64, usize)>,
}
