//! The e-graph. It holds a step's terms modulo definitions, gradient calculus and equations, closes them
//! under congruence, and finds the instances of general facts by e-matching. It is not trusted: its
//! explanations are replayed by the kernel.

mod graph;
mod replay;
mod trigger;

pub use graph::{Graph, reachable};
pub use trigger::{Binding, Trigger};
