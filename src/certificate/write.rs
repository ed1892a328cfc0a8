//! From verdicts to JSON. Equal symbols, terms and inferences are written once.

use super::format::{
    self, Claim, Entry, Example, File, Inference, Name, Node, Range, SignPart, Statement, Step, Value,
};
use super::format::{SymbolId, TermId, TheoremId};
use crate::check::{Checked, CheckedStep, Verdict};
use crate::elaborate::EntryId;
use crate::kernel::witness::{Case, Interval, Object, Witness};
use crate::kernel::{Lift, Rule, Sign, Theorem};
use crate::term::{Formula, Map, Op, Symbol, Term};

/// The certificates of all steps, as one line of JSON.
pub fn write(checked: &Checked) -> String {
    let steps: Map<EntryId, &CheckedStep> = checked.steps.iter().map(|step| (step.id, step)).collect();
    let mut writer = Writer::default();
    let statements = format::statements(&checked.theory).map(|(id, formula)| match formula {
        Some(formula) => writer.statement(formula, steps.get(&id).copied()),
        None => Statement::NotUnderstood,
    });
    let statements = statements.collect();
    let file = File { format: format::NAME.into(), version: format::VERSION, statements, ..writer.file };
    serde_json::to_string(&file).expect("symbols and calls have records of their own") + "\n"
}

#[derive(Default)]
struct Writer {
    file: File,
    symbols: Map<Symbol, SymbolId>,
    terms: Map<Term, TermId>,
    visited: Map<usize, TheoremId>,
    /// By content, since what threads happen to share must not show in the file.
    inferences: Map<Inference, TheoremId>,
}

impl Writer {
    fn statement(&mut self, formula: &Formula, step: Option<&CheckedStep>) -> Statement {
        let claim = self.claim(formula);
        let Some(step) = step else { return Statement::Assumed(claim) };
        match &step.verdict {
            Verdict::Proved(proved) => {
                let holes = step.holes().iter().map(|(hole, value)| (self.symbol(*hole), self.term(*value))).collect();
                let mut inferences = Vec::new();
                let theorem = self.theorem(proved.proof().theorem(), &mut inferences);
                Statement::Proved { claim, holes, inferences, theorem }
            }
            Verdict::Refuted(example) => {
                Statement::Refuted { claim, witness: self.witness(example.refuted.witness()).into() }
            }
            Verdict::Unknown(_) => Statement::Unknown(claim),
        }
    }

    fn claim(&mut self, formula: &Formula) -> Claim {
        Claim { conditions: self.terms(&formula.conditions), fact: self.term(formula.fact) }
    }

    fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        *self.symbols.entry(symbol).or_insert_with(|| {
            let (name, subscripts) = (symbol.name().into(), symbol.subscripts().into());
            self.file.symbols.push(Name {
                name,
                serial: symbol.serial(),
                sort: symbol.sort(),
                role: symbol.role(),
                subscripts,
            });
            self.file.symbols.len() - 1
        })
    }

    fn terms(&mut self, terms: &[Term]) -> Vec<TermId> {
        terms.iter().map(|term| self.term(*term)).collect()
    }

    fn term(&mut self, term: Term) -> TermId {
        if let Some(id) = self.terms.get(&term) {
            return *id;
        }
        let args = self.terms(term.args());
        let node = match term.op() {
            Op::Symbol(symbol) => Node::Symbol(self.symbol(*symbol), args),
            Op::Call(definition) => Node::Call {
                name: definition.name().into(),
                parameters: definition.parameters().iter().map(|name| self.symbol(*name)).collect(),
                subscripts: definition.subscripts(),
                body: self.term(definition.body()),
                args,
            },
            op => Node::Op(op.clone(), args),
        };
        self.terms.insert(term, self.file.terms.len());
        self.file.terms.push(node);
        self.file.terms.len() - 1
    }

    /// Adds the inferences that no earlier step has to `new`.
    fn theorem(&mut self, theorem: &Theorem, new: &mut Vec<Inference>) -> TheoremId {
        if let Some(id) = self.visited.get(&theorem.identity()) {
            return *id;
        }
        let (rule, inputs) = theorem.derivation();
        let inputs = inputs.iter().map(|input| self.theorem(input, new)).collect();
        let (inference, next) = ((self.rule(rule), inputs), self.inferences.len());
        let id = *self.inferences.entry(inference).or_insert_with_key(|inference| {
            new.push(inference.clone());
            next
        });
        self.visited.insert(theorem.identity(), id);
        id
    }

    fn rule(&mut self, rule: &Rule) -> Step {
        match rule {
            Rule::Premise(fact) => Step::Premise(self.term(*fact)),
            Rule::Suppose(fact) => Step::Suppose(self.term(*fact)),
            Rule::Axiom(axiom) => Step::Axiom(axiom.schema, self.terms(&axiom.terms)),
            Rule::Promised(fact) => Step::Promised(self.term(*fact)),
            Rule::Instantiate(value) => Step::Instantiate(self.term(*value)),
            Rule::Generalize(variable) => Step::Generalize(self.symbol(*variable)),
            Rule::Detach => Step::Detach,
            Rule::Discharge(condition) => Step::Discharge(self.term(*condition)),
            Rule::Cut => Step::Cut,
            Rule::Rewrite(variable, context) => Step::Rewrite(self.symbol(*variable), self.term(*context)),
            Rule::Lift(Lift::Expect(step)) => Step::LiftExpect(self.terms(step)),
            Rule::Lift(Lift::Mean(draw)) => Step::LiftMean(self.symbol(*draw)),
            Rule::Lift(Lift::Sum(index, last)) => Step::LiftSum(self.symbol(*index), self.term(*last)),
            Rule::Combine { goal, sign, facts } => {
                let mut parts = Vec::new();
                self.sign(sign, &mut parts);
                Step::Combine { goal: self.term(*goal), sign: parts, facts: *facts }
            }
        }
    }

    fn sign(&mut self, sign: &Sign, parts: &mut Vec<SignPart>) {
        let (inner, part): (Vec<&Sign>, _) = match sign {
            Sign::Fact(at) => (Vec::new(), SignPart::Fact(*at)),
            Sign::Term(term) => (Vec::new(), SignPart::Term(self.term(*term))),
            Sign::Sum(signs) => (signs.iter().collect(), SignPart::Sum(signs.len())),
            Sign::Product(signs) => (signs.iter().collect(), SignPart::Product(signs.len())),
            Sign::Square(inner) => (vec![inner], SignPart::Square),
            Sign::Inverse(inner) => (vec![inner], SignPart::Inverse),
            Sign::Strict(both) => (both.iter().collect(), SignPart::Strict),
            Sign::Dominates(both, small) => (both.iter().collect(), SignPart::Dominates(self.term(*small))),
            Sign::Bernstein(ends, signs) => (ends.iter().chain(signs).collect(), SignPart::Bernstein(signs.len())),
        };
        inner.into_iter().for_each(|sign| self.sign(sign, parts));
        parts.push(part);
    }

    fn witness(&mut self, witness: &Witness) -> Example {
        let Witness { dimension, populations, names, outcome, recurrences, horizon, precision } = witness;
        let names =
            sorted(names).map(|(name, cases)| (self.symbol(name), cases.iter().map(|case| self.case(case)).collect()));
        Example {
            names: names.collect(),
            dimension: *dimension,
            populations: sorted(populations).collect(),
            outcome: outcome.iter().map(|(draw, step, member)| (self.symbol(*draw), step.clone(), *member)).collect(),
            recurrences: sorted(recurrences).map(|(name, bounds)| (self.symbol(name), bounds)).collect(),
            horizon: *horizon,
            precision: *precision,
        }
    }

    fn case(&mut self, case: &Case) -> Entry {
        match case {
            Case::Given(at, object) => Entry::Given(at.clone(), self.object(object.clone())),
            Case::Rule(rule) => Entry::Rule(self.claim(rule)),
        }
    }

    fn object(&mut self, object: Object) -> Value {
        match object {
            Object::Numbers(numbers) => Value::Numbers(numbers),
            Object::Any(within, open) => Value::Any(range(&within), open),
            Object::Function(at_zero, curves) => {
                Value::Function(at_zero, curves.into_iter().map(|curve| (curve.knots, curve.lines)).collect())
            }
            Object::Affine(rows) => Value::Affine(rows),
            Object::Term(term) => Value::Term(self.term(term)),
            Object::Box(ranges) => Value::Box(ranges.iter().map(range).collect()),
            Object::Slab(normal, within) => Value::Slab(normal, range(&within)),
        }
    }
}

fn range(interval: &Interval) -> Range {
    [&interval.low, &interval.high].map(|end| end.finite().cloned())
}

fn sorted<K: Ord + Copy, V: Clone>(map: &Map<K, V>) -> impl Iterator<Item = (K, V)> {
    map.iter().map(|(key, value)| (*key, value.clone())).collect::<std::collections::BTreeMap<_, _>>().into_iter()
}
