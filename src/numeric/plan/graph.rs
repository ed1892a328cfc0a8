//! Which names are computed from which, so that no rule is chosen that would need its own result.

use super::shape::Element;
use crate::term::{Map, Role, Set, Sort, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Vertex {
    /// All functions, operators and sets, which are drawn together.
    Landscape,
    /// The first element of a sequence.
    Start(Symbol),
    Name(Symbol),
}

impl Vertex {
    pub fn of(element: Element) -> Vertex {
        match element.symbol.sort() {
            Sort::Function | Sort::Operator | Sort::Set => Vertex::Landscape,
            _ if element.is_start() => Vertex::Start(element.symbol),
            _ => Vertex::Name(element.symbol),
        }
    }
}

/// A need, and whether it is for an earlier element of a sequence.
type Edge = (Vertex, bool);

#[derive(Default)]
pub struct Graph(Map<Vertex, Vec<Edge>>);

fn edges(owner: Option<Element>, needs: &[Element]) -> impl Iterator<Item = Edge> {
    let lag = owner.filter(|owner| owner.is_sequence()).map(Element::lag);
    needs.iter().map(move |need| (Vertex::of(*need), need.is_sequence() && lag.is_some_and(|lag| need.lag() < lag)))
}

impl Graph {
    /// Records what an element needs, or with no owner what the landscape needs.
    pub fn add(&mut self, owner: Option<Element>, needs: &[Element]) {
        self.0.entry(owner.map_or(Vertex::Landscape, Vertex::of)).or_default().extend(edges(owner, needs));
    }

    fn reaches(
        &self,
        from: impl Iterator<Item = Edge>,
        through_earlier: bool,
        is_goal: impl Fn(Vertex) -> bool,
    ) -> bool {
        let (mut pending, mut seen): (Vec<_>, _) = (from.collect(), Set::default());
        while let Some((vertex, is_earlier)) = pending.pop() {
            if (through_earlier || !is_earlier) && seen.insert(vertex) {
                if is_goal(vertex) {
                    return true;
                }
                pending.extend(self.needs(vertex));
                if let Vertex::Name(symbol) = vertex {
                    pending.push((Vertex::Start(symbol), true));
                }
            }
        }
        false
    }

    fn needs(&self, vertex: Vertex) -> impl Iterator<Item = Edge> {
        self.0.get(&vertex).into_iter().flatten().copied()
    }

    pub fn would_loop(&self, owner: Element, needs: &[Element]) -> bool {
        let is_single = !owner.is_sequence() || owner.is_start();
        self.reaches(edges(Some(owner), needs), is_single, |vertex| vertex == Vertex::of(owner))
    }

    pub fn is_recurrent(&self, symbol: Symbol) -> bool {
        let is_sequence = symbol.subscripts().contains(&Sort::Natural);
        is_sequence && self.reaches(self.needs(Vertex::Name(symbol)), true, |vertex| vertex == Vertex::Name(symbol))
    }

    pub fn is_random(&self, symbol: Symbol) -> bool {
        let is_drawn =
            |vertex| matches!(vertex, Vertex::Name(name) | Vertex::Start(name) if name.role() == Role::Drawn);
        symbol.role() != Role::Fixed && self.reaches([(Vertex::Name(symbol), false)].into_iter(), true, is_drawn)
    }
}
