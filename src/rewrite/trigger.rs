//! E-matching: the values of a general fact's variables at which one of its terms is in the graph.

use egg::{ENodeOrVar, Id, Pattern, PatternAst, Searcher, Var};

use super::graph::{Graph, Head, Node, is_subscript};
use crate::kernel::Normalizer;
use crate::term::{Op, Symbol, Term};

/// Values for some of a fact's variables.
pub type Binding = Vec<(Symbol, Term)>;

/// A term of a general fact, as a pattern.
pub struct Trigger {
    pub term: Term,
    pattern: Pattern<Node>,
    /// For each pattern variable: the fact's variable and the number added to it, or `None` for a wildcard.
    slots: Vec<Option<(Symbol, i64)>>,
}

impl Trigger {
    pub fn new(term: Term, variables: &[Symbol]) -> Trigger {
        let mut builder =
            Builder { variables, ast: PatternAst::default(), slots: Vec::new(), subscripts: Normalizer::default() };
        builder.build(term, false);
        Trigger { term, pattern: Pattern::new(builder.ast), slots: builder.slots }
    }

    /// The bindings at which the term equals one of the graph's first `count` terms. An index comes back
    /// as a subscript minus a number, which may be negative.
    pub fn matches(&self, graph: &mut Graph, count: usize) -> Vec<Binding> {
        if !graph.classes.clean {
            graph.classes.rebuild();
        }
        let mut found: Vec<(usize, Binding)> = Vec::new();
        for class in self.pattern.search(&graph.classes) {
            let age = graph.oldest(class.eclass).0;
            for values in class.substs.iter().filter(|_| age < count) {
                let bind = |(at, slot): (u32, &Option<(Symbol, i64)>)| {
                    let ((variable, offset), value) = ((*slot)?, graph.oldest(values[Var::from_u32(at)]).1);
                    Some((variable, if offset == 0 { value } else { value - offset }))
                };
                found.push((age, (0..).zip(&self.slots).filter_map(bind).collect()));
            }
        }
        found.sort();
        found.into_iter().map(|(_, binding)| binding).collect()
    }
}

struct Builder<'a> {
    variables: &'a [Symbol],
    ast: PatternAst<Node>,
    slots: Vec<Option<(Symbol, i64)>>,
    subscripts: Normalizer,
}

impl Builder<'_> {
    fn slot(&mut self, slot: Option<(Symbol, i64)>) -> Id {
        let at = self.slots.iter().position(|known| slot.is_some() && *known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        });
        self.ast.add(ENodeOrVar::Var(Var::from_u32(at as u32)))
    }

    /// A subscript as one of the variables plus a whole number.
    fn shifted_variable(&mut self, subscript: Term) -> Option<(Symbol, i64)> {
        let form = self.subscripts.form(subscript).ok()?;
        let offset = form.as_poly()?.constant_term();
        let variable = (&*form - crate::kernel::Form::constant(offset.clone())).as_variable()?.head()?;
        self.variables.contains(&variable).then_some((variable, offset.to_i64()?))
    }

    fn build(&mut self, term: Term, subscript: bool) -> Id {
        let varies = term.symbols().iter().any(|symbol| symbol.is_local() || self.variables.contains(symbol));
        if subscript && varies {
            let slot = self.shifted_variable(term);
            return self.slot(slot);
        }
        let term = if subscript { self.subscripts.canonical(term).unwrap_or(term) } else { term };
        let node = match term.view() {
            (Op::Symbol(symbol), []) if varies => return self.slot((!symbol.is_local()).then_some((*symbol, 0))),
            (op, _) if op.binds().is_some() && varies => return self.slot(None),
            (op, _) if op.binds().is_some() => Node { head: Head::Binder(term), children: Default::default() },
            (op, args) => {
                let children =
                    args.iter().enumerate().map(|(position, arg)| self.build(*arg, is_subscript(term, position)));
                Node { head: Head::Op(op), children: children.collect() }
            }
        };
        self.ast.add(ENodeOrVar::ENode(node))
    }
}
