//! From the records of a file to terms, theorems and witnesses.

use super::format::{Claim, Entry, Example, File, Inference, Node, Range, SignPart, Step, Value};
use super::format::{SymbolId, TermId, TheoremId};
use crate::kernel::witness::{Case, Curve, End, Interval, Object, Witness};
use crate::kernel::{Lift, Rule, Sign, Theorem};
use crate::term::{Definition, Formula, Op, Sort, Symbol, Term};

/// Levels of one term or sign. The kernel walks them recursively.
const DEPTH: usize = 2000;
/// Operations in one term, counting a shared part each time, and a function's value at a fixed point as one.
const TERM_SIZE: usize = 100_000_000;
const PRINTED_SIZE: usize = 100_000;
/// Inferences that rest on each other in turn.
const PROOF_DEPTH: usize = 50_000;

pub type Read<T> = Result<T, String>;

#[derive(Default)]
pub struct Reader {
    symbols: Vec<Symbol>,
    /// Each with its depth and size.
    terms: Vec<(Term, usize, usize)>,
    /// Each with its depth.
    theorems: Vec<(Theorem, usize)>,
}

fn entry<'a, T>(table: &'a [T], id: usize, noun: &str) -> Read<&'a T> {
    table.get(id).ok_or_else(|| format!("{noun} {id} is used before it is given"))
}

fn limited(amount: usize, limit: usize, what: &str) -> Read<usize> {
    if amount > limit { Err(format!("{what} is past the limit of {limit}")) } else { Ok(amount) }
}

/// An unrolled iterate has all earlier ones inside it. The kernel visits each such value once, however often it occurs.
fn is_fixed_value(term: Term) -> bool {
    let varies = |name: &Symbol| name.is_variable() && name.sort() == Sort::Vector;
    matches!(term.op(), Op::Apply | Op::Prox | Op::Project | Op::Subgradient)
        && term.is_closed()
        && !term.symbols().iter().any(varies)
}

fn each<A, B>(items: &[A], read: impl FnMut(&A) -> Read<B>) -> Read<Vec<B>> {
    items.iter().map(read).collect()
}

impl Reader {
    pub fn new(file: &File) -> Read<Reader> {
        let symbols = file.symbols.iter().map(|it| Symbol::new(&it.name, it.serial, it.sort, it.role, &it.subscripts));
        let mut reader = Reader { symbols: symbols.collect(), ..Reader::default() };
        file.terms.iter().try_for_each(|node| reader.add_term(node))?;
        Ok(reader)
    }

    fn add_term(&mut self, node: &Node) -> Read<()> {
        let (op, args, body) = match node {
            Node::Symbol(symbol, args) => (Op::Symbol(self.symbol(*symbol)?), args, None),
            Node::Call { name, parameters, subscripts, body, args } => {
                let parameters = each(parameters, |id| self.symbol(*id))?;
                (Op::Call(Definition::new(name, &parameters, *subscripts, self.term(*body)?)), args, Some(body))
            }
            Node::Op(op, args) => (op.clone(), args, None),
        };
        let term = Term::new(op, &self.terms(args)?);
        if term.checked_sort().is_none() {
            return Err(format!("term {} has arguments that do not fit", self.terms.len()));
        }
        let parts = args.iter().chain(body).map(|id| self.terms[*id]);
        let (depth, size) =
            parts.fold((1, 1usize), |(depth, size), part| (depth.max(part.1 + 1), size.saturating_add(part.2)));
        limited(size, TERM_SIZE, "the size of a term")?;
        self.terms.push((
            term,
            limited(depth, DEPTH, "the depth of a term")?,
            if is_fixed_value(term) { 1 } else { size },
        ));
        Ok(())
    }

    pub fn symbol(&self, id: SymbolId) -> Read<Symbol> {
        entry(&self.symbols, id, "symbol").copied()
    }

    pub fn term(&self, id: TermId) -> Read<Term> {
        Ok(entry(&self.terms, id, "term")?.0)
    }

    /// A term that will be printed.
    pub fn short_term(&self, id: TermId) -> Read<Term> {
        let term = self.term(id)?;
        limited(term.occurrences().take(PRINTED_SIZE + 1).count(), PRINTED_SIZE, "the size of a hole's value")
            .map(|_| term)
    }

    fn terms(&self, ids: &[TermId]) -> Read<Vec<Term>> {
        each(ids, |id| self.term(*id))
    }

    pub fn formula(&self, claim: &Claim) -> Read<Formula> {
        limited(claim.conditions.len(), DEPTH, "the number of conditions")?;
        Ok(Formula::new(self.terms(&claim.conditions)?, self.term(claim.fact)?))
    }

    pub fn theorem(&self, id: TheoremId) -> Read<Theorem> {
        Ok(entry(&self.theorems, id, "inference")?.0.clone())
    }

    /// Has the kernel make the next theorem.
    pub fn infer(&mut self, (step, inputs): &Inference) -> Read<()> {
        let theorem = Theorem::new(self.rule(step)?, &each(inputs, |id| self.theorem(*id))?)
            .map_err(|why| format!("in inference {}, {why}", self.theorems.len()))?;
        let depth = inputs.iter().map(|id| self.theorems[*id].1).max().unwrap_or(0);
        self.theorems.push((theorem, limited(depth + 1, PROOF_DEPTH, "the depth of a proof")?));
        Ok(())
    }

    fn rule(&self, step: &Step) -> Read<Rule> {
        Ok(match step {
            Step::Premise(fact) => Rule::Premise(self.term(*fact)?),
            Step::Suppose(fact) => Rule::Suppose(self.term(*fact)?),
            Step::Axiom(schema, terms) => Rule::Axiom(schema.at(&self.terms(terms)?)),
            Step::Promised(fact) => Rule::Promised(self.term(*fact)?),
            Step::Instantiate(value) => Rule::Instantiate(self.term(*value)?),
            Step::Generalize(variable) => Rule::Generalize(self.symbol(*variable)?),
            Step::Detach => Rule::Detach,
            Step::Discharge(condition) => Rule::Discharge(self.term(*condition)?),
            Step::Cut => Rule::Cut,
            Step::Rewrite(variable, context) => Rule::Rewrite(self.symbol(*variable)?, self.term(*context)?),
            Step::LiftExpect(step) => Rule::Lift(Lift::Expect(self.terms(step)?)),
            Step::LiftMean(draw) => Rule::Lift(Lift::Mean(self.symbol(*draw)?)),
            Step::LiftSum(index, last) => Rule::Lift(Lift::Sum(self.symbol(*index)?, self.term(*last)?)),
            Step::Combine { goal, sign, facts } => {
                Rule::Combine { goal: self.term(*goal)?, sign: self.sign(sign)?, facts: *facts }
            }
        })
    }

    fn sign(&self, parts: &[SignPart]) -> Read<Sign> {
        let unbalanced = || "the parts of a sign do not fit together".to_owned();
        let mut stack: Vec<(Sign, usize)> = Vec::new();
        for part in parts {
            let mut depth = 0;
            let mut take = |count: usize| -> Read<Vec<Sign>> {
                let taken = stack.split_off(stack.len().checked_sub(count).ok_or_else(unbalanced)?);
                depth = taken.iter().map(|(_, depth)| *depth).fold(depth, usize::max);
                Ok(taken.into_iter().map(|(sign, _)| sign).collect())
            };
            let sign = match *part {
                SignPart::Fact(at) => Sign::Fact(at),
                SignPart::Term(term) => Sign::Term(self.term(term)?),
                SignPart::Sum(count) => Sign::Sum(take(count)?),
                SignPart::Product(count) => Sign::Product(take(count)?),
                SignPart::Square => Sign::Square(take(1)?.remove(0).into()),
                SignPart::Inverse => Sign::Inverse(take(1)?.remove(0).into()),
                SignPart::Strict => Sign::Strict(take(2)?.try_into().map_err(|_| unbalanced())?),
                SignPart::Dominates(small) => {
                    Sign::Dominates(take(2)?.try_into().map_err(|_| unbalanced())?, self.term(small)?)
                }
                SignPart::Bernstein(count) => {
                    let coefficients = take(count)?;
                    Sign::Bernstein(take(3)?.try_into().map_err(|_| unbalanced())?, coefficients)
                }
            };
            stack.push((sign, limited(depth + 1, DEPTH, "the depth of a sign")?));
        }
        stack.pop().filter(|_| stack.is_empty()).map(|(sign, _)| sign).ok_or_else(unbalanced)
    }

    pub fn witness(&self, example: &Example) -> Read<Witness> {
        let names =
            each(&example.names, |(name, entries)| Ok((self.symbol(*name)?, each(entries, |it| self.case(it))?)))?;
        let recurrences = each(&example.recurrences, |(name, bounds)| Ok((self.symbol(*name)?, bounds.clone())))?;
        Ok(Witness {
            dimension: example.dimension,
            populations: example.populations.iter().cloned().collect(),
            names: names.into_iter().collect(),
            outcome: each(&example.outcome, |(draw, step, member)| Ok((self.symbol(*draw)?, step.clone(), *member)))?,
            recurrences: recurrences.into_iter().collect(),
            horizon: example.horizon,
            precision: example.precision,
        })
    }

    fn case(&self, entry: &Entry) -> Read<Case> {
        Ok(match entry {
            Entry::Given(at, value) => Case::Given(at.clone(), self.object(value)?),
            Entry::Rule(rule) => Case::Rule(self.formula(rule)?),
        })
    }

    fn object(&self, value: &Value) -> Read<Object> {
        Ok(match value {
            Value::Numbers(numbers) => Object::Numbers(numbers.clone()),
            Value::Any(range, open) => Object::Any(interval(range), *open),
            Value::Function(at_zero, curves) => Object::Function(
                at_zero.clone(),
                curves.iter().cloned().map(|(knots, lines)| Curve { knots, lines }).collect(),
            ),
            Value::Affine(rows) => Object::Affine(rows.clone()),
            Value::Term(term) => Object::Term(self.term(*term)?),
            Value::Box(ranges) => Object::Box(ranges.iter().map(interval).collect()),
            Value::Slab(normal, range) => Object::Slab(normal.clone(), interval(range)),
        })
    }
}

fn interval([low, high]: &Range) -> Interval {
    Interval { low: low.clone().map_or(End::Below, End::At), high: high.clone().map_or(End::Above, End::At) }
}
