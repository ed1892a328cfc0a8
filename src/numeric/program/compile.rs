//! Terms to nodes. Equal terms share a node, and binders are opened onto slots.

use super::{Address, Callee, Code, Keep, Model, Node, NodeId, Parts, Piece, Program, Slot, Subscript, Unknown};
use crate::numeric::ball::Ball;
use crate::numeric::genes::mix;
use crate::numeric::plan::{self, Expander, Index, Part, Plan, variables_of};
use crate::term::{self, Map, Op, Role, Sort, Symbol, Term};

pub struct Compiler<'a> {
    pub plan: &'a Plan,
    pub program: Program,
    expander: Expander,
    nodes: Map<Term, NodeId>,
    slots: Map<Symbol, Slot>,
    unknowns: Map<Symbol, usize>,
}

fn label(symbol: Symbol) -> String {
    format!("{}{}", symbol.name(), "_".repeat(symbol.subscripts().len()))
}

fn position_of(labels: &mut Vec<String>, label: String) -> usize {
    labels.iter().position(|other| *other == label).unwrap_or_else(|| {
        labels.push(label);
        labels.len() - 1
    })
}

impl<'a> Compiler<'a> {
    pub fn new(plan: &'a Plan) -> Compiler<'a> {
        let (nodes, slots, unknowns) = Default::default();
        Compiler { plan, program: Program::default(), expander: Expander::default(), nodes, slots, unknowns }
    }

    pub fn slot(&mut self, variable: Symbol) -> Slot {
        let next = self.slots.len();
        let slot = *self.slots.entry(variable).or_insert(next);
        self.program.slots = self.slots.len();
        slot
    }

    /// The population of a draw, or for any other name one of its own.
    pub fn population(&mut self, symbol: Symbol) -> usize {
        let sorts = [symbol.sort()].into_iter().chain(symbol.subscripts().iter().copied());
        let drawn =
            sorts.into_iter().find_map(|sort| if let Sort::Draw(population) = sort { Some(population) } else { None });
        let name =
            drawn.map_or_else(|| label(symbol), |population| format!("{} {}", population.name(), population.serial()));
        position_of(&mut self.program.populations, name)
    }

    pub fn unknown(&mut self, symbol: Symbol) -> usize {
        *self.unknowns.entry(symbol).or_insert_with(|| {
            self.program.unknowns.push(Unknown {
                symbol,
                label: label(symbol),
                rules: Vec::new(),
                depth: symbol.subscripts().iter().filter(|sort| **sort == Sort::Natural).count(),
                is_random: self.plan.is_random(symbol),
                is_drawn: symbol.role() == Role::Drawn,
                is_helper: self.plan.helpers.contains(&symbol),
                is_recurrent: self.plan.is_recurrent(symbol),
                is_anchored: false,
            });
            self.program.unknowns.len() - 1
        })
    }

    pub fn models(&mut self, symbol: Symbol) -> &mut Vec<Model> {
        match symbol.sort() {
            Sort::Function => &mut self.program.functions,
            Sort::Operator => &mut self.program.operators,
            _ => &mut self.program.sets,
        }
    }

    pub fn model(&mut self, symbol: Symbol) -> usize {
        if let Some(known) = self.models(symbol).iter().position(|model| model.symbol == symbol) {
            return known;
        }
        let is_family = symbol.subscripts().iter().any(|sort| matches!(sort, Sort::Draw(_)));
        let population = is_family.then(|| self.population(symbol));
        let center = self.center(symbol);
        let models = self.models(symbol);
        let (label, requirements) = (label(symbol), Vec::new());
        models.push(Model { symbol, label, population, center, requirements, anchor: None, is_restricted: false });
        models.len() - 1
    }

    /// Whatever has no planted point of its own lies about the first center.
    pub fn center(&mut self, symbol: Symbol) -> usize {
        let root = self.plan.center_of(symbol);
        let is_own =
            |rule: &plan::Rule| matches!(rule.source, plan::Source::Center(of) if self.plan.center_of(of) == root);
        if self.plan.rules.iter().any(is_own) { position_of(&mut self.program.centers, label(root)) } else { 0 }
    }

    pub fn subscript(&mut self, term: Term) -> Option<Subscript> {
        Some(match Index::of(term) {
            Some(Index { variable: None, offset, .. }) => Subscript::Fixed(offset),
            Some(Index { variable: Some(variable), stride: 1, offset }) => {
                Subscript::Shifted(self.slot(variable), offset)
            }
            _ => Subscript::Computed(self.node(term)?),
        })
    }

    fn address(&mut self, args: &[Term]) -> Option<Address> {
        let mut address = Address::default();
        for arg in args {
            let subscript = self.subscript(*arg)?;
            if arg.is(Sort::Real) {
                address.indexes.push(subscript);
            } else if address.member.replace(subscript).is_some() {
                return None;
            }
        }
        (address.indexes.len() <= 3).then_some(address)
    }

    fn callee(&mut self, term: Term) -> Option<Callee> {
        let symbol = term.head().filter(|symbol| symbol.role() == Role::Fixed)?;
        Some(Callee { model: self.model(symbol), address: self.address(term.args())? })
    }

    pub fn set(&mut self, term: Term) -> Option<usize> {
        Some(self.model(term.head()?))
    }

    pub fn parts(&mut self, parts: &[Part]) -> Option<Parts> {
        let mut part = |part: &Part| {
            let piece = match part.piece {
                plan::Piece::Member(member) => Piece::Member(self.callee(member)?),
                plan::Piece::Mean(family) => {
                    Piece::Mean { model: self.model(family), population: self.population(family) }
                }
                plan::Piece::Square => Piece::Square,
                plan::Piece::Linear(vector) => Piece::Linear(self.node(vector)?),
                plan::Piece::Norm => Piece::Norm,
            };
            Some((self.node(part.weight)?, piece))
        };
        parts.iter().map(&mut part).collect()
    }

    /// `None` if the term has something that cannot be evaluated, such as a hole.
    pub fn node(&mut self, term: Term) -> Option<NodeId> {
        if let Some(known) = self.nodes.get(&term) {
            return Some(*known);
        }
        let code = self.code(term)?;
        let slots: smallvec::SmallVec<_, _> = variables_of(term).map(|variable| self.slot(variable)).collect();
        let (is_vector, is_random) = (term.is(Sort::Vector), self.is_random(term, &code));
        let keep = match code {
            Code::Number(_) | Code::Variable(_) | Code::Draw { .. } => Keep::Never,
            _ if slots.is_empty() && !is_random => Keep::Always,
            Code::Element(..) | Code::Let { .. } => Keep::Never,
            Code::Mean { .. } | Code::Fold { .. } | Code::Expect(..) | Code::Value(..) | Code::Prox { .. } => {
                Keep::Recent
            }
            _ if is_vector => Keep::IfBuilt,
            _ => Keep::Never,
        };
        self.program.nodes.push(Node { code, is_vector, slots, is_random, keep });
        self.nodes.insert(term, self.program.nodes.len() - 1);
        Some(self.program.nodes.len() - 1)
    }

    fn is_random(&mut self, term: Term, code: &Code) -> bool {
        let is_random = |node: &NodeId| self.program.nodes[*node].is_random;
        match code {
            Code::Expect(_, address) if address.indexes.is_empty() => false,
            Code::Fold { lower, upper, body, .. } => [lower, upper, body].into_iter().any(is_random),
            Code::Mean { body, .. } => is_random(body),
            Code::Let { argument, body, .. } => is_random(argument) || is_random(body),
            _ if !term.mentions_process() => false,
            _ => match term.args().iter().map(|arg| self.nodes.get(arg)).collect::<Option<Vec<_>>>() {
                Some(args) if term.head().is_none() => args.into_iter().any(is_random),
                _ => term.symbols().iter().any(|symbol| self.plan.is_random(*symbol)),
            },
        }
    }

    fn all(&mut self, terms: impl Iterator<Item = Term>) -> Option<Box<[NodeId]>> {
        terms.map(|term| self.node(term)).collect()
    }

    fn same_as(&mut self, term: Term) -> Option<Code> {
        Some(Code::Add([self.node(term)?].into()))
    }

    fn code(&mut self, term: Term) -> Option<Code> {
        Some(match term.view() {
            (Op::Number(value), _) => Code::Number(Ball::of(value)),
            (Op::ZeroVector, _) => Code::Zero,
            (Op::Symbol(symbol), args) => match (symbol.role(), symbol.sort()) {
                (Role::Variable, _) => Code::Variable(self.slot(*symbol)),
                (Role::Drawn, Sort::Draw(_)) => {
                    let (stream, population) =
                        (label(*symbol).bytes().fold(0, |key, byte| mix(key, byte.into())), self.population(*symbol));
                    if !self.program.draws.iter().any(|draw| draw.0 == *symbol) {
                        self.program.draws.push((*symbol, stream, population));
                    }
                    Code::Draw { stream, population, address: self.address(args)? }
                }
                (Role::Hole, _) => return None,
                (_, Sort::Real | Sort::Natural | Sort::Vector) => {
                    Code::Element(self.unknown(*symbol), self.address(args)?)
                }
                _ => return None,
            },
            (Op::Call(_), _) => {
                let expanded = self.expander.expand(term);
                self.same_as(expanded)?
            }
            (Op::Add, args) => Code::Add(self.all(args.iter().copied())?),
            (Op::Mul, args) => {
                let vector =
                    args.iter().find(|arg| arg.is(Sort::Vector)).map_or(Some(None), |arg| self.node(*arg).map(Some))?;
                Code::Mul(self.all(args.iter().copied().filter(|arg| arg.is(Sort::Real)))?, vector)
            }
            (Op::Neg, &[inner]) => Code::Neg(self.node(inner)?),
            (Op::Div, &[top, bottom]) => Code::Div(self.node(top)?, self.node(bottom)?),
            (Op::Pow, &[base, exponent]) => match base.view() {
                (Op::Norm, &[vector]) if exponent == 2.into() => Code::Inner(self.node(vector)?, self.node(vector)?),
                _ => Code::Pow(self.node(base)?, self.node(exponent)?),
            },
            (Op::Inner, &[left, right]) => Code::Inner(self.node(left)?, self.node(right)?),
            (Op::Norm, &[inner]) => Code::Norm(self.node(inner)?),
            (Op::Sqrt, &[inner]) => Code::Sqrt(self.node(inner)?),
            (Op::Abs, &[inner]) => Code::Abs(self.node(inner)?),
            (Op::Exp, &[inner]) => Code::Exp(self.node(inner)?),
            (Op::Log, &[inner]) => Code::Log(self.node(inner)?),
            (Op::Floor, &[inner]) => Code::Floor(self.node(inner)?),
            (Op::Ceil, &[inner]) => Code::Neg(self.node((-inner).under(Op::Floor))?),
            (Op::Max, &[left, right]) => Code::Max(self.node(left)?, self.node(right)?),
            (Op::Min, &[left, right]) => Code::Neg(self.node(Term::new(Op::Max, &[-left, -right]))?),
            (Op::Apply, &[function, point]) => self.application(function, point)?,
            (Op::Subgradient, &[function, point]) => self.application(function.under(Op::Gradient), point)?,
            (Op::Prox, &[step, function, point]) => Code::Prox {
                step: self.node(step)?,
                parts: self.parts(&Part::all(function)?)?,
                point: self.node(point)?,
            },
            (Op::Project, &[set, point]) => Code::Project(self.set(set)?, self.node(point)?),
            (Op::Fold(kind), &[lower, upper, _]) => {
                let (variable, body) = term.open(&[])?;
                let (slot, body) = (self.slot(variable), self.node(body)?);
                Code::Fold { kind: *kind, slot, lower: self.node(lower)?, upper: self.node(upper)?, body }
            }
            (Op::Mean(_), _) => {
                let (variable, body) = term.open(&[])?;
                Code::Mean { population: self.population(variable), slot: self.slot(variable), body: self.node(body)? }
            }
            (Op::Expect, &[body, ref step @ ..]) => Code::Expect(self.node(body)?, self.address(step)?),
            _ => return None,
        })
    }

    fn application(&mut self, function: Term, point: Term) -> Option<Code> {
        let argument = self.node(point)?;
        match function.view() {
            (Op::Symbol(_), _) if function.is(Sort::Function) => Some(Code::Value(self.callee(function)?, argument)),
            (Op::Symbol(_), _) => Some(Code::Operator(self.callee(function)?, argument)),
            (Op::Gradient, &[inner]) if inner.head().is_some() => Some(Code::Gradient(self.callee(inner)?, argument)),
            (Op::Gradient, &[inner]) => self.application(term::gradient(inner)?, point),
            _ => {
                let variable = Symbol::fresh(Sort::Vector, &[function]);
                let body = self.node(function.at(variable.into()).unfold()?)?;
                let node = &mut self.program.nodes[body];
                if node.keep != Keep::Always {
                    node.keep = Keep::Recent;
                }
                Some(Code::Let { slot: self.slot(variable), argument, body })
            }
        }
    }
}
