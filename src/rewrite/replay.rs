//! Turns the e-graph's explanation of an equality into a kernel theorem.

use egg::FlatTerm;

use super::graph::{Graph, Head, Node};
use crate::kernel::{Normalizer, Rule, Sign, Theorem};
use crate::term::{Symbol, Term};

impl Graph {
    /// `left = right`, if the graph has merged them and the kernel follows each step of the reason.
    /// What the steps need in order to be defined is left among the hypotheses.
    pub fn explain(&mut self, left: Term, right: Term, normalizer: &Normalizer) -> Option<Theorem> {
        self.classes.rebuild();
        let (from, to) = (self.added.get(&left)?.1, self.added.get(&right)?.1);
        if self.classes.find(from) != self.classes.find(to) {
            return None;
        }
        let mut explanation = self.classes.explain_id_equivalence(from, to);
        let (mut steps, mut signs) = (Vec::new(), Vec::new());
        for flat in explanation.make_flat_explanation() {
            // A step by definition has no equation, because the normal form unfolds definitions.
            let Some((equation, forward)) = self.equation_in(flat) else { continue };
            signs.push(Sign::Product(vec![Sign::Term(if forward { 1 } else { -1 }.into()), Sign::Fact(steps.len())]));
            steps.push(in_context(equation, flat, normalizer)?);
        }
        Theorem::combine(left.equals(right), Sign::Sum(signs), &steps, normalizer).ok()
    }

    /// The equation that led to this term, and whether it was read from left to right.
    fn equation_in(&self, flat: &FlatTerm<Node>) -> Option<(&Theorem, bool)> {
        match flat.forward_rule.or(flat.backward_rule) {
            Some(reason) => {
                Some((self.equations.get(reason.as_str().parse::<usize>().ok()?)?, flat.forward_rule.is_some()))
            }
            None => flat.children.iter().find_map(|child| self.equation_in(child)),
        }
    }
}

/// The term, with `hole` where the rewrite happened.
fn context(flat: &FlatTerm<Node>, hole: Term) -> Term {
    match flat.node.head {
        _ if flat.forward_rule.or(flat.backward_rule).is_some() => hole,
        Head::Binder(term) => term,
        Head::Op(op) => {
            Term::new(op.clone(), &flat.children.iter().map(|child| context(child, hole)).collect::<Vec<_>>())
        }
    }
}

/// From `a = b`: `C[a] = C[b]`, for the context C around the rewrite in `flat`.
fn in_context(equation: &Theorem, flat: &FlatTerm<Node>, normalizer: &Normalizer) -> Option<Theorem> {
    let side = equation.conclusion().args()[0];
    let before = context(flat, side);
    let hole = Symbol::fresh(side.checked_sort()?, &[before]);
    let same = Theorem::combine(before.equals(before), Sign::Sum(Vec::new()), &[], normalizer).ok()?;
    Theorem::new(Rule::Rewrite(hole, before.equals(context(flat, hole.into()))), &[equation.clone(), same]).ok()
}
