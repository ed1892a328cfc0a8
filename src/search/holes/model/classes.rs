//! The strongest classes that a function or operator is known to have.

use super::Known;
use crate::kernel::Theorem;
use crate::term::{Class, Op, Term};

/// Of the class facts about a function, the first with the strongest of these classes.
pub fn strongest(known: &Known, function: Term, classes: &[Class]) -> Option<Term> {
    let facts = || known.facts.iter().map(Theorem::conclusion).filter(|fact| fact.args().first() == Some(&function));
    classes.iter().find_map(|class| facts().find(|fact| *fact.op() == Op::Is(*class)))
}

/// The strongest facts that bound a function's curvature from below and from above.
pub fn curvatures(known: &Known, function: Term) -> [Option<Term>; 2] {
    [&[Class::StronglyConvex, Class::Convex, Class::LowerSmooth][..], &[Class::UpperSmooth]]
        .map(|classes| strongest(known, function, classes))
}

/// The constant that says how large the gradients of a function, or the values of an operator, tend to be.
pub fn steepness(known: &Known, map: Term) -> Option<Term> {
    strongest(known, map, &[Class::UpperSmooth, Class::Lipschitz]).map(|class| class.args()[1])
}

pub fn convexity(known: &Known, function: Term) -> Option<Term> {
    strongest(known, function, &[Class::StronglyConvex, Class::Convex])
}
