//! A certificate retold as a paper would: numbered facts, each with its reason.
//!
//! The bookkeeping of the kernel, such as instantiating and discharging, is folded into the fact that it leads to.

mod weights;

use crate::elaborate::{EntryId, Item, Theory};
use crate::kernel::{Axiom, Lift, Proof, Rule, Schema, Theorem};
use crate::term::{Map, Op, Role, Sort, Symbol, Term};
pub use weights::{Combination, Part, weighted};

use super::{Checked, CheckedStep, Verdict};

/// A position in [`Argument::lines`].
pub type LineId = usize;

/// The last line is the step itself.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub fact: Term,
    /// What it supposes beyond the step's own conditions: a case, or the hypothesis of an induction.
    pub supposing: Vec<Term>,
    pub reason: Reason,
}

#[derive(Clone, Debug)]
pub enum Reason {
    /// An assumption or earlier step, with these values for its variables.
    Cited(Option<EntryId>, Vec<(Symbol, Term)>),
    Supposed,
    /// A standard fact, and the lines that meet its needs.
    Axiom(Axiom, Vec<LineId>),
    Lifted(Lift, LineId),
    Combined(Combination),
    /// By putting equals for equals, or by taking an instance.
    Follows(Vec<LineId>),
}

/// `None` unless the step is proved.
pub fn explain(checked: &Checked, step: &CheckedStep) -> Option<Argument> {
    let Verdict::Proved(proved) = &step.verdict else { return None };
    let proof: &Proof = proved.proof();
    let closed = |id: &EntryId| {
        let earlier = checked.steps.iter().find(|earlier| earlier.id == *id).map(|earlier| &earlier.verdict);
        let stated = match &checked.theory.entries[*id].item {
            Item::Assumption(assumption) => Some(assumption.formula.clone()),
            Item::Step(step) => Some(step.formula.clone()),
            _ => None,
        };
        let served = if let Some(Verdict::Proved(proved)) = earlier { Some(proved.proof().statement()) } else { None };
        let id = *id;
        stated.into_iter().chain(served).map(move |formula| (formula.closed(), (id, formula.variables)))
    };
    let mut teller = Teller {
        sources: step.uses.iter().flat_map(closed).collect(),
        conditions: proof.statement().conditions,
        lines: Vec::new(),
        told: Map::default(),
    };
    let last = teller.tell(proof.theorem());
    teller.lines.truncate(last + 1);
    Some(Argument { lines: teller.lines })
}

struct Teller {
    /// For each premise, its entry and its variables.
    sources: Map<Term, (EntryId, Vec<Symbol>)>,
    conditions: Vec<Term>,
    lines: Vec<Line>,
    told: Map<usize, LineId>,
}

/// Whether a term is made of numbers, parameters and indexes alone.
pub fn is_about_parameters(term: Term) -> bool {
    let is_plain = |name: &Symbol| matches!(name.sort(), Sort::Real | Sort::Natural) && name.subscripts().is_empty();
    term.symbols().iter().all(is_plain)
}

impl Teller {
    fn tell(&mut self, theorem: &Theorem) -> LineId {
        if let Some(line) = self.told.get(&theorem.identity()) {
            return *line;
        }
        // Go down to the rule that did the work, and keep what was shown for it on the way.
        let (mut core, mut values, mut shown, mut stated) = (theorem, Vec::new(), Vec::new(), theorem);
        loop {
            match core.derivation() {
                (Rule::Cut, [inner, hypotheses @ ..]) => {
                    shown.extend(hypotheses);
                    core = inner;
                }
                (Rule::Instantiate(value), [inner]) => {
                    values.insert(0, *value);
                    core = inner;
                }
                (Rule::Detach, [inner]) => core = inner,
                (Rule::Generalize(_) | Rule::Discharge(_), [inner]) if std::ptr::eq(core, stated) => {
                    (core, stated) = (inner, inner);
                }
                _ => break,
            }
        }
        let reason = self.reason(core, &values, &shown);
        let mut supposing = stated.hypotheses().to_vec();
        supposing.retain(|fact| !self.conditions.contains(fact) && *fact != stated.conclusion());
        let line = Line { fact: stated.conclusion(), supposing, reason };
        let known = self.lines.iter().position(|other| other.fact == line.fact && other.supposing == line.supposing);
        let id = known.unwrap_or_else(|| {
            self.lines.push(line);
            self.lines.len() - 1
        });
        self.told.insert(theorem.identity(), id);
        id
    }

    fn reason(&mut self, core: &Theorem, values: &[Term], shown: &[&Theorem]) -> Reason {
        // Signs of parameters and the classes of functions go without saying, unless the claim rests on them alone.
        let is_worth_telling = |theorem: &&&Theorem| {
            let fact = theorem.conclusion();
            let is_logical = matches!(fact.op(), Op::Implies | Op::ForAll(_));
            let is_induction = matches!(core.derivation().0, Rule::Axiom(axiom) if axiom.schema == Schema::Induction);
            is_logical || is_induction || !is_about_parameters(fact) && !matches!(fact.op(), Op::Is(_) | Op::Minimizes)
        };
        let mut needs: Vec<LineId> = shown.iter().filter(is_worth_telling).map(|need| self.tell(need)).collect();
        needs.dedup();
        match core.derivation() {
            (Rule::Premise(fact), _) => {
                let (entry, variables) = self.sources.get(fact).cloned().unzip();
                let values = variables.into_iter().flatten().zip(values.iter().copied());
                Reason::Cited(entry, values.filter(|(name, value)| Term::from(*name) != *value).collect())
            }
            (Rule::Suppose(_), _) => Reason::Supposed,
            (Rule::Axiom(axiom), _) => Reason::Axiom(axiom.clone(), needs),
            (Rule::Lift(lift), [inner]) => Reason::Lifted(lift.clone(), self.tell(inner)),
            (Rule::Combine { goal, sign, facts }, inputs) if *goal == core.conclusion() => {
                let (facts, equations) = inputs.split_at(*facts);
                Reason::Combined(weights::combination(sign, facts, equations, &mut |theorem| self.tell(theorem)))
            }
            (_, inputs) => Reason::Follows(inputs.iter().map(|input| self.tell(input)).chain(needs).collect()),
        }
    }
}

impl Argument {
    /// Names for the variables that the kernel made up, which clash with none in the file.
    pub fn local_names(&self, theory: &Theory) -> Vec<(Symbol, Term)> {
        let facts = self.lines.iter().flat_map(|line| line.supposing.iter().chain([&line.fact]));
        let mut named: Vec<(Symbol, Term)> = Vec::new();
        let mut taken: Vec<String> = theory.names.iter().map(|name| name.text.clone()).collect();
        for local in facts.flat_map(|fact| fact.symbols()).filter(|name| name.is_local()) {
            if named.iter().any(|(other, _)| other == local) {
                continue;
            }
            let usual = match local.sort() {
                Sort::Natural => vec!["j", "n", "p", "q"],
                Sort::Vector => vec!["u", "v", "w", "z"],
                Sort::Draw(population) => vec![population.name()],
                _ => vec!["s", "t", "a", "b"],
            };
            let is_first_draw =
                matches!(local.sort(), Sort::Draw(_)) && named.iter().all(|(other, _)| other.sort() != local.sort());
            let mut names =
                (0..).flat_map(|primes| usual.iter().map(move |name| format!("{name}{}", "'".repeat(primes))));
            let name = names.find(|name| is_first_draw || !taken.contains(name)).unwrap_or_default();
            named.push((*local, Symbol::new(&name, 0, local.sort(), Role::Variable, &[]).into()));
            taken.push(name);
        }
        named
    }
}
