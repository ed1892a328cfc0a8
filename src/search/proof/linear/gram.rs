//! Inner products, plain or under sums and expectations, as entries of positive semidefinite matrices.
//!
//! Under an average, each vector is split into its mean and a centred part, so that there is one matrix
//! for each level of averaging and nothing depends on the number of terms.

use super::columns::{CONSTANT, Column, Linear};
use crate::kernel::{Form, Lift, Normalizer, is_known_at};
use crate::search::proof::context::Context;
use crate::term::{Fold, Map, Op, Role, Sort, Term};

/// The matrix of `lifts(weight <u, v>)` over some vectors u and v.
#[derive(Clone, Default)]
pub(super) struct Block {
    /// Outermost first.
    pub lifts: Vec<Lift>,
    pub weight: Option<Term>,
    pub centred: bool,
    pub vectors: Vec<Term>,
}

impl Block {
    /// What stands for `vector` in the matrix.
    pub fn member(&self, vector: Term) -> Term {
        match self.lifts.last().filter(|_| self.centred) {
            Some(lift @ Lift::Sum(_, last)) => vector - lift.apply(vector) / (*last + 1),
            Some(lift) => vector - lift.apply(vector),
            None => vector,
        }
    }

    fn entry(&self, u: Term, v: Term) -> Term {
        let product = self.member(u).dot(self.member(v));
        self.lifts
            .iter()
            .rev()
            .fold(self.weight.map_or(product, |weight| weight * product), |term, lift| lift.apply(term))
    }
}

fn parse(atom: Term) -> Option<(Block, Term, Term)> {
    let under = |lift: Lift, inner: Term| {
        let (mut block, u, v) = parse(inner)?;
        block.lifts.insert(0, lift);
        Some((block, u, v))
    };
    let weighted = |inner: Term, weight: &dyn Fn(Term) -> Term| {
        let (block, u, v) = parse(inner)?;
        Some((Block { weight: Some(weight(block.weight.unwrap_or(1.into()))), ..block }, u, v))
    };
    match atom.view() {
        (Op::Inner, &[u, v]) => Some((Block::default(), u, v)),
        (Op::Expect, [inner, step @ ..]) => under(Lift::Expect(step.to_vec()), *inner),
        (Op::Mean(_), _) => atom.open(&[]).and_then(|(draw, body)| under(Lift::Mean(draw), body)),
        (Op::Fold(Fold::Sum), &[_, last, _]) => {
            atom.open(&[]).and_then(|(index, body)| under(Lift::Sum(index, last), body))
        }
        (Op::Div, &[top, bottom]) => weighted(top, &|weight| weight / bottom),
        (Op::Mul, factors) => {
            let (products, mut rest): (Vec<Term>, Vec<Term>) = factors.iter().partition(|factor| is_gram(**factor));
            rest.sort_unstable();
            weighted(*products.first().filter(|_| products.len() == 1)?, &|_| Term::product(&rest))
        }
        _ => None,
    }
}

/// Whether an atom is an inner product, perhaps weighted and under sums and expectations.
pub(super) fn is_gram(atom: Term) -> bool {
    match atom.view() {
        (Op::Inner, _) => true,
        (Op::Expect | Op::Div, [inner, ..]) | (Op::Mean(_) | Op::Fold(Fold::Sum), [.., inner]) => is_gram(*inner),
        (Op::Mul, factors) => factors.iter().filter(|factor| is_gram(**factor)).count() == 1,
        _ => false,
    }
}

pub(super) fn gram_atom(column: &Column) -> Option<Term> {
    let Column::Free(monomial) = column else { return None };
    if let [(atom, 1)] = monomial.powers() { Some(*atom).filter(|atom| is_gram(*atom)) } else { None }
}

pub(super) struct Blocks {
    blocks: Vec<Block>,
    /// The atoms still to be placed, those under the most averages last.
    pending: Vec<(Term, Block, Term, Term)>,
    /// The operations that some vector of the problem is an average by.
    averages: Vec<&'static Op>,
    /// The steps at which something is drawn or conditioned on.
    steps: Vec<Vec<Term>>,
    meanings: Map<Term, Linear>,
}

impl Blocks {
    pub fn new<'a>(linears: impl Iterator<Item = &'a Linear>) -> Blocks {
        let mut atoms: Vec<Term> = linears.flat_map(Linear::keys).filter_map(gram_atom).collect();
        atoms.sort_unstable();
        atoms.dedup();
        let mut blocks = Blocks {
            blocks: vec![Block::default()],
            pending: Vec::new(),
            averages: Vec::new(),
            steps: Vec::new(),
            meanings: Map::default(),
        };
        atoms.into_iter().for_each(|atom| blocks.enqueue(atom));
        blocks
    }

    fn enqueue(&mut self, atom: Term) {
        let Some((block, u, v)) = parse(atom) else { return };
        for vector in [u, v] {
            self.averages.push(vector.op());
            let step = match vector.view() {
                (Op::Expect, [_, step @ ..]) => step,
                (Op::Symbol(name), step) if name.role() == Role::Drawn => step,
                _ => continue,
            };
            self.steps.extend((!self.steps.iter().any(|known| known == step)).then(|| step.to_vec()));
        }
        let at = self.pending.partition_point(|(_, other, ..)| other.lifts.len() <= block.lifts.len());
        self.pending.insert(at, (atom, block, u, v));
    }

    /// Decides where the vectors of an atom are centred.
    fn centre(&self, mut block: Block, vectors: [Term; 2], context: &Context) -> Block {
        if let Some(Lift::Expect(outer)) = block.lifts.last() {
            let mut order = Normalizer::default();
            let mut latest = outer;
            for step in self.steps.iter().filter(|step| vectors.iter().all(|vector| !is_known_at(*vector, step))) {
                latest = if order.precedes(latest, step) { step } else { latest };
            }
            block.lifts.extend((latest != outer).then(|| Lift::Expect(latest.clone())));
        }
        block.centred = block.weight.is_none()
            && match block.lifts.last() {
                Some(Lift::Sum(_, last)) => {
                    self.averages.contains(&&Op::Fold(Fold::Sum)) && context.check(last.at_least(0)).is_some()
                }
                Some(Lift::Mean(_)) => self.averages.iter().any(|op| matches!(op, Op::Mean(_))),
                Some(Lift::Expect(_)) => true,
                None => false,
            };
        block
    }

    /// Expresses every inner product through the blocks' entries.
    pub fn resolve_all(&mut self, linear_of: &mut dyn FnMut(Term) -> Option<Linear>, context: &Context) {
        while let Some((atom, block, u, v)) = self.pending.pop() {
            if self.meanings.contains_key(&atom) {
                continue;
            }
            let own = self.centre(block, [u, v], context);
            let alike = |other: &Block| {
                other.lifts.ends_with(&own.lifts)
                    && (other.weight, other.centred) == (own.weight, own.centred)
                    && other.lifts.is_empty() == own.lifts.is_empty()
            };
            let hosts = (1..self.blocks.len()).filter(|at| alike(&self.blocks[*at])).map(|at| (at, &self.blocks[at]));
            let column = Column::Free(crate::algebra::Monomial::power(atom, 1));
            let placed = hosts.chain([(self.blocks.len(), &own)]).find_map(|(at, host)| {
                let mut rest = if host.lifts.is_empty() {
                    Linear::from([(column.clone(), Form::one())])
                } else {
                    linear_of(host.entry(u, v))?
                };
                let inverse = rest.remove(&column)?.recip()?;
                Some((at, inverse, rest))
            });
            let Some((block, inverse, rest)) = placed else { continue };
            if block == self.blocks.len() {
                self.blocks.push(own);
            }
            let [row, column] = [u, v].map(|vector| {
                let vectors = &mut self.blocks[block].vectors;
                vectors.iter().position(|known| *known == vector).unwrap_or_else(|| {
                    vectors.push(vector);
                    vectors.len() - 1
                })
            });
            let mut meaning: Linear = rest.into_iter().map(|(column, value)| (column, -&(value * &inverse))).collect();
            meaning.keys().filter_map(gram_atom).collect::<Vec<_>>().into_iter().for_each(|atom| self.enqueue(atom));
            meaning.insert(Column::Entry { block, row: row.max(column), column: row.min(column) }, inverse);
            self.meanings.insert(atom, meaning);
        }
    }

    pub fn rewrite(&self, linear: &Linear) -> Linear {
        let mut rewritten = Linear::new();
        self.add(linear, &Form::one(), &mut rewritten, 0);
        rewritten.retain(|_, value| !value.is_zero());
        rewritten
    }

    fn add(&self, linear: &Linear, factor: &Form, sum: &mut Linear, depth: usize) {
        for (column, value) in linear {
            let value = value * factor;
            match gram_atom(column).and_then(|atom| self.meanings.get(&atom)).filter(|_| depth < 8) {
                Some(meaning) => self.add(meaning, &value, sum, depth + 1),
                None => _ = sum.entry(column.clone()).and_modify(|total| *total = &*total + &value).or_insert(value),
            }
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        debug_assert!(CONSTANT == Column::Entry { block: 0, row: 0, column: 0 });
        self.blocks[0].vectors = vec![Term::zero(Sort::Real)];
        self.blocks
    }
}
