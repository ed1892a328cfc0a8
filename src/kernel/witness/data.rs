//! A witness as plain data. Nothing here is believed until it is checked.

use super::Interval;
use crate::algebra::Rat;
use crate::term::{Formula, Map, Op, Population, Relation, Role, Sort, Symbol, Term};

/// A value for every name, at every index and for every outcome.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Witness {
    pub dimension: usize,
    /// The probability of each member.
    pub populations: Map<Population, Vec<Rat>>,
    /// The first case that applies gives a name its value. The step's own variables are here too.
    pub names: Map<Symbol, Vec<Case>>,
    /// The outcome on which the step fails: draws, their steps and the members drawn. All others draw member 0.
    pub outcome: Vec<(Symbol, Vec<i64>, usize)>,
    /// The sequences whose rules recur, with bounds that hold for every coordinate of every entry.
    pub recurrences: Map<Symbol, Vec<(Relation, Rat)>>,
    /// Indexes below this are checked one by one, and all others at once.
    pub horizon: u32,
    /// The binary places to which irrational numbers are enclosed.
    pub precision: u32,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Case {
    /// The value at these subscripts; `None` matches all. Members count from 0.
    Given(Vec<Option<i64>>, Object),
    /// A formula that determines its [`Subject`] wherever its conditions hold: `x_{k+1} = …`,
    /// `x minimizes …` (the minimizer nearest 0) or `g_k in subgrad …` (the largest subgradient).
    Rule(Formula),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Object {
    /// A number, a member, or the coordinates of a vector.
    Numbers(Vec<Rat>),
    /// Every real number in a range, less its low or high end if that is open. The check covers them all.
    Any(Interval, [bool; 2]),
    /// The value at 0, plus one curve of each coordinate.
    Function(Rat, Vec<Curve>),
    /// An affine operator: each row of its matrix, followed by that coordinate's constant.
    Affine(Vec<Vec<Rat>>),
    /// A function or operator given by a term.
    Term(Term),
    /// A set: the range of each coordinate.
    Box(Vec<Interval>),
    /// A set: the points whose inner product with this vector is in the range.
    Slab(Vec<Rat>, Interval),
}

/// The continuous function that is 0 at 0, and whose derivative before, between and after the knots is
/// `curvature t + slope` for each `[curvature, slope]` in turn.
#[derive(Clone, PartialEq, Debug)]
pub struct Curve {
    pub knots: Vec<Rat>,
    pub lines: Vec<[Rat; 2]>,
}

/// A name whose subscripts are each a number, or a variable plus a number.
#[derive(Clone, PartialEq, Debug)]
pub struct Subject {
    pub name: Symbol,
    pub slots: smallvec::SmallVec<(Option<Symbol>, i64), 2>,
}

impl Subject {
    pub fn new(term: Term) -> Option<Subject> {
        let name = term.head().filter(|name| matches!(name.sort(), Sort::Real | Sort::Natural | Sort::Vector))?;
        let slot = |(subscript, sort): (&Term, &Sort)| {
            let variable =
                |term: Term| term.head().filter(|name| name.role() == Role::Variable && name.sort() == *sort);
            let count = |term: Term| term.as_number()?.to_i64().filter(|count| (0..1 << 32).contains(count));
            match subscript.view() {
                (Op::Number(_), _) => Some((None, count(*subscript)?)),
                (Op::Add, &[left, right]) => Some((Some(variable(left)?), count(right)?)),
                _ => Some((Some(variable(*subscript)?), 0)),
            }
        };
        Some(Subject { name, slots: term.args().iter().zip(name.subscripts()).map(slot).collect::<Option<_>>()? })
    }

    /// What a rule determines.
    pub fn of(rule: &Formula) -> Option<Subject> {
        let solvable = matches!(rule.fact.op(), Op::Relation(Relation::Equal) | Op::Minimizes | Op::InSubdifferential);
        Subject::new(*rule.fact.args().first().filter(|_| solvable)?)
    }

    /// Whether each of the formula's variables fills exactly one slot.
    pub fn covers(&self, formula: &Formula) -> bool {
        let uses = |variable: &Symbol| self.slots.iter().filter(|(other, _)| *other == Some(*variable)).count();
        formula.variables.iter().all(|variable| uses(variable) == 1)
    }

    /// Whether the case may give a value to an entry that this subject names.
    pub fn overlaps(&self, case: &Case) -> bool {
        let meets = |(variable, start): &(Option<Symbol>, i64), (endless, other): (bool, i64)| {
            *start == other || if *start < other { variable.is_some() } else { endless }
        };
        match case {
            Case::Given(at, _) => {
                self.slots.iter().zip(at).all(|(slot, at)| meets(slot, (at.is_none(), at.unwrap_or(0))))
            }
            Case::Rule(rule) => Subject::of(rule).is_none_or(|other| {
                self.slots
                    .iter()
                    .zip(other.slots)
                    .all(|(slot, (variable, start))| meets(slot, (variable.is_some(), start)))
            }),
        }
    }
}
