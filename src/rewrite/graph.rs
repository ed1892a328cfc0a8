//! Terms in an e-graph, saturated with definitions and gradient calculus.

use egg::{Analysis, DidMerge, EGraph, Id, Language};
use smallvec::SmallVec;

use crate::kernel::{Normalizer, Theorem};
use crate::term::{Map, Op, Set, Sort, Term, gradient};

/// Past this many terms the graph stops unfolding.
const MOST_TERMS: usize = 20_000;
/// The reason for a union that the kernel's normal form sees by itself.
pub(super) const BY_DEFINITION: &str = "definition";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Head {
    Op(&'static Op),
    /// A binder is a leaf; its body is added separately, at a local variable.
    Binder(Term),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Node {
    pub head: Head,
    pub children: SmallVec<Id, 3>,
}

impl Language for Node {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head.clone()
    }

    fn matches(&self, other: &Node) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// Each class remembers the position, in [`Graph::terms`], of its oldest term.
#[derive(Default)]
pub(super) struct Oldest {
    next: usize,
}

impl Analysis<Node> for Oldest {
    type Data = usize;

    fn make(graph: &mut EGraph<Node, Self>, _: &Node, _: Id) -> usize {
        graph.analysis.next
    }

    fn remake(graph: &mut EGraph<Node, Self>, _: &Node, id: Id) -> usize {
        graph[id].data
    }

    fn merge(&mut self, kept: &mut usize, other: usize) -> DidMerge {
        egg::merge_min(kept, other)
    }
}

pub struct Graph {
    pub(super) classes: EGraph<Node, Oldest>,
    /// For each term that was added: its spelling with normalized subscripts, and its node.
    pub(super) added: Map<Term, (Term, Id)>,
    terms: Vec<Term>,
    pub(super) equations: Vec<Theorem>,
}

impl Default for Graph {
    fn default() -> Graph {
        let classes = EGraph::default().with_explanations_enabled().without_explanation_length_optimization();
        Graph { classes, added: Map::default(), terms: Vec::new(), equations: Vec::new() }
    }
}

/// What a definition or the chain rule turns a term into.
fn rewritten(term: Term) -> Option<Term> {
    match term.view() {
        (Op::Apply, &[operator, point]) if *operator.op() == Op::Gradient => {
            gradient(operator.args()[0])?.at(point).unfold()
        }
        _ => term.unfold().filter(|body| body.is(Sort::Real) || body.is(Sort::Vector)),
    }
}

/// A binder's body at a local variable, which counts from 0 as it does in the normal form.
fn opened(term: Term) -> Option<Term> {
    let (variable, body) = term.open(&[])?;
    Some(match term.view() {
        (Op::Fold(_), &[lower, _, body]) if lower != 0.into() => body.instantiate(lower + variable),
        _ => body,
    })
}

/// Whether the term's numeric argument at this position is a subscript.
pub(super) fn is_subscript(term: Term, position: usize) -> bool {
    match term.op() {
        Op::Symbol(symbol) => symbol.subscripts().get(position) == Some(&Sort::Natural),
        Op::Call(definition) => definition.parameters().get(position).is_some_and(|name| name.sort() == Sort::Natural),
        Op::Expect => position > 0,
        _ => false,
    }
}

/// The terms that a graph would hold for these, without the cost of one.
pub fn reachable(roots: &[Term]) -> Vec<Term> {
    let (mut found, mut seen, mut next) = (roots.to_vec(), Set::from_iter(roots.iter().copied()), 0);
    while let Some(&term) = found.get(next).filter(|_| next < MOST_TERMS) {
        let parts = term.args().iter().copied().filter(|part| part.is_closed());
        found.extend(parts.chain(rewritten(term)).chain(opened(term)).filter(|part| seen.insert(*part)));
        next += 1;
    }
    found
}

impl Graph {
    /// Every term in the order of arrival, so that a prefix is what was there at some earlier time.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Adds a closed term with all that it unfolds to.
    pub fn add(&mut self, term: Term, subscripts: &mut Normalizer) {
        self.insert(term, subscripts);
    }

    fn insert(&mut self, term: Term, subscripts: &mut Normalizer) -> (Term, Id) {
        if let Some(&known) = self.added.get(&term) {
            return known;
        }
        let binder = term.op().binds().is_some();
        let mut parts: SmallVec<(Term, Id), 3> = SmallVec::new();
        for (position, &part) in term.args().iter().enumerate().filter(|(_, part)| part.is_closed()) {
            let part = if is_subscript(term, position) { subscripts.canonical(part).unwrap_or(part) } else { part };
            parts.push(self.insert(part, subscripts));
        }
        let (tidy, node) = match binder {
            true => (term, Node { head: Head::Binder(term), children: SmallVec::new() }),
            false => {
                let args: SmallVec<Term, 3> = parts.iter().map(|part| part.0).collect();
                (
                    term.with_args(&args),
                    Node { head: Head::Op(term.op()), children: parts.iter().map(|part| part.1).collect() },
                )
            }
        };
        if let Some(&known) = self.added.get(&tidy) {
            self.added.insert(term, known);
            return known;
        }
        self.classes.analysis.next = self.terms.len();
        let id = self.classes.add_uncanonical(node);
        self.terms.push(tidy);
        self.added.extend([(term, (tidy, id)), (tidy, (tidy, id))]);
        if self.terms.len() < MOST_TERMS {
            if let Some(body) = rewritten(tidy) {
                let unfolded = self.insert(body, subscripts).1;
                self.classes.union_trusted(id, unfolded, BY_DEFINITION);
            }
            if let Some(body) = opened(tidy) {
                self.insert(body, subscripts);
            }
        }
        (tidy, id)
    }

    /// Adds both sides of a proved equation, and merges them.
    pub fn equate(&mut self, equation: &Theorem, subscripts: &mut Normalizer) {
        let &[left, right] = equation.conclusion().args() else { return };
        let (left, right) = (self.insert(left, subscripts).1, self.insert(right, subscripts).1);
        self.classes.union_trusted(left, right, self.equations.len().to_string());
        self.equations.push(equation.clone());
    }

    /// Whether the term is equal to one of the first `count` terms.
    pub fn holds(&self, term: Term, count: usize) -> bool {
        self.added.get(&term).is_some_and(|(_, id)| self.classes[*id].data < count)
    }

    pub(super) fn oldest(&self, class: Id) -> (usize, Term) {
        let position = self.classes[class].data;
        (position, self.terms[position])
    }

    /// Each term that passes the test, with the oldest term of the same operation that is equal to it.
    pub fn congruent_pairs(&mut self, test: impl Fn(Term) -> bool) -> Vec<(Term, Term)> {
        self.classes.rebuild();
        let mut first: Map<(Id, &Op), Term> = Map::default();
        let chosen = self.terms.iter().copied().filter(|term| test(*term));
        let pairs = chosen
            .map(|term| (*first.entry((self.classes.find(self.added[&term].1), term.op())).or_insert(term), term));
        pairs.filter(|(first, term)| first != term).collect()
    }
}
