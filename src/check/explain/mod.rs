//! A certificate retold as a paper would: numbered facts, each with its reason.
//!
//! The bookkeeping of the kernel, such as instantiating and discharging, is folded into the fact that it leads to.
//! Nothing here is trusted: the verdict does not depend on how its proof is told.

mod length;
mod naming;
mod neat;
mod vocabulary;
mod weights;

use super::{Checked, CheckedStep, Verdict};
use crate::elaborate::{EntryId, Item};
use crate::kernel::{Axiom, Lift, Rule, Schema, Theorem};
use crate::term::{Class, Map, Op, Relation, Set, Sort, Symbol, Term};
pub use neat::weighted;
use vocabulary::Vocabulary;
pub use weights::Combination;

/// A position in [`Argument::lines`].
pub type LineId = usize;

#[derive(Clone, Debug, Default)]
pub struct Argument {
    /// The last is the step itself.
    pub lines: Vec<Line>,
    /// What to call the variables that the search made up.
    pub names: Vec<(Symbol, Term)>,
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
    /// An assumption, an earlier step or the links of one chain, with these values for its variables.
    Cited(Vec<EntryId>, Vec<(Symbol, Term)>),
    Supposed,
    /// A standard fact, and the lines that meet its needs.
    Axiom(Axiom, Vec<LineId>),
    Lifted(Lift, LineId),
    Combined(Combination),
    /// By putting equals for equals, or by taking an instance at these values.
    Follows(Vec<LineId>, Vec<Term>),
    /// From these assumptions and steps, by a proof whose terms are too long to show.
    TooLong(Vec<EntryId>),
}

impl Line {
    /// The terms that telling a proof may have multiplied out.
    fn terms(&self) -> Vec<Term> {
        let Reason::Combined(sum) = &self.reason else { return vec![self.fact] };
        sum.parts.iter().map(|(weight, _)| weight).chain(&sum.remainder).chain([&self.fact]).copied().collect()
    }
}

impl Reason {
    /// The assumptions and steps that it cites.
    pub fn entries(&self) -> &[EntryId] {
        if let Reason::Cited(entries, _) | Reason::TooLong(entries) = self { entries } else { &[] }
    }

    /// The earlier lines that it refers to.
    pub fn lines(&self) -> Vec<LineId> {
        match self {
            Reason::Cited(..) | Reason::TooLong(_) | Reason::Supposed => Vec::new(),
            Reason::Axiom(_, lines) | Reason::Follows(lines, _) => lines.clone(),
            Reason::Lifted(_, line) => vec![*line],
            Reason::Combined(sum) => sum.parts.iter().map(|(_, line)| line).chain(&sum.equations).copied().collect(),
        }
    }
}

/// `None` unless the step is proved.
pub fn explain(checked: &Checked, step: &CheckedStep) -> Option<Argument> {
    let Verdict::Proved(proved) = &step.verdict else { return None };
    let (proof, statement) = (proved.proof(), proved.proof().statement());
    let outline = || {
        let line = Line { fact: statement.fact, supposing: Vec::new(), reason: Reason::TooLong(step.uses.clone()) };
        Some(Argument { lines: vec![line], names: Vec::new() })
    };
    if length::has_long_terms(proof.theorem()) {
        return outline();
    }
    let ways_to_cite = |&id: &EntryId| {
        let stated = match &checked.theory.entries[id].item {
            Item::Assumption(assumption) => Some(assumption.formula.clone()),
            Item::Step(step) => Some(step.formula.clone()),
            _ => None,
        };
        let earlier = checked.step(id);
        let filled = earlier.and_then(|earlier| earlier.filled.as_ref()).map(|filled| filled.goal.clone());
        let served = earlier.and_then(|earlier| earlier.verdict.proof()).map(|proof| proof.statement());
        [stated, filled, served].into_iter().flatten().map(move |formula| (formula.closed(), (id, formula)))
    };
    let sources: Map<Term, _> = step.uses.iter().flat_map(ways_to_cite).collect();
    let mut written = vec![statement.fact];
    written.extend(step.uses.iter().flat_map(ways_to_cite).map(|(_, (_, formula))| formula.fact));
    let mut teller = Teller {
        sources: sources.into_iter().map(|(closed, (id, formula))| (closed, (id, formula.variables))).collect(),
        vocabulary: Vocabulary::new(&written),
        given: given(proof.theorem(), &statement.conditions),
        lines: Vec::new(),
        told: Map::default(),
    };
    let last = teller.tell(proof.theorem());
    let mut lines = teller.lines;
    lines.truncate(last + 1);
    if lines.iter().flat_map(Line::terms).any(length::is_too_long) {
        return outline();
    }
    let names = naming::of_variables(&checked.theory, step.id, &statement, &lines);
    Some(Argument { lines, names })
}

struct Teller {
    /// For each premise, its entry and its variables.
    sources: Map<Term, (EntryId, Vec<Symbol>)>,
    vocabulary: Vocabulary,
    /// What no line needs to say that it supposes.
    given: Set<Term>,
    lines: Vec<Line>,
    told: Map<usize, LineId>,
}

/// Whether a term is made of numbers, parameters and indexes alone.
pub fn is_about_parameters(term: Term) -> bool {
    let is_plain = |name: &Symbol| matches!(name.sort(), Sort::Real | Sort::Natural) && name.subscripts().is_empty();
    term.symbols().iter().all(is_plain)
}

/// The theorem and all that it was derived from, each once.
fn derivations(theorem: &Theorem) -> impl Iterator<Item = &Theorem> {
    let (mut seen, mut open) = (Set::default(), vec![theorem]);
    std::iter::from_fn(move || {
        open.pop().inspect(|next| open.extend(next.derivation().1.iter().filter(|input| seen.insert(input.identity()))))
    })
}

/// The step's conditions, and what its proof shows from those alone, such as that a divisor is not zero.
fn given(theorem: &Theorem, conditions: &[Term]) -> Set<Term> {
    let cuts = derivations(theorem).map(Theorem::derivation).filter(|(rule, _)| **rule == Rule::Cut);
    let shown = cuts.flat_map(|(_, inputs)| inputs.iter().skip(1));
    let from_conditions = shown.filter(|shown| shown.hypotheses().iter().all(|fact| conditions.contains(fact)));
    conditions.iter().copied().chain(from_conditions.map(Theorem::conclusion)).collect()
}

/// A theorem without its outer bookkeeping.
struct Peeled<'a> {
    /// The theorem with its variables and conditions opened.
    stated: &'a Theorem,
    /// The rule that did the work.
    core: &'a Theorem,
    /// The values that the core's variables took, and what was shown to meet its needs.
    values: Vec<Term>,
    shown: Vec<&'a Theorem>,
}

fn peel(theorem: &Theorem) -> Peeled<'_> {
    let mut peeled = Peeled { stated: theorem, core: theorem, values: Vec::new(), shown: Vec::new() };
    loop {
        peeled.core = match peeled.core.derivation() {
            (Rule::Cut, [inner, hypotheses @ ..]) => {
                peeled.shown.extend(hypotheses);
                inner
            }
            (Rule::Instantiate(value), [inner]) => {
                peeled.values.insert(0, *value);
                inner
            }
            (Rule::Detach, [inner]) => inner,
            (Rule::Generalize(_) | Rule::Discharge(_), [inner]) if std::ptr::eq(peeled.core, peeled.stated) => {
                peeled.stated = inner;
                inner
            }
            _ => return peeled,
        };
    }
}

fn schema(theorem: &Theorem) -> Option<Schema> {
    if let Rule::Axiom(axiom) = peel(theorem).core.derivation().0 { Some(axiom.schema) } else { None }
}

/// What no paper would mention, such as the formula for the gradient of a mean.
fn goes_without_saying(theorem: &Theorem) -> bool {
    use Schema::*;
    *peel(theorem).stated.conclusion().op() == Op::Is(Class::Differentiable)
        || matches!(schema(theorem), Some(GradientFormula | GradientIsSubgradient | SubgradientExists | Consequence))
}

/// Whether it is an equation that only moves terms into or out of sums.
fn is_reindexing(theorem: &Theorem) -> bool {
    let core = peel(theorem).core;
    match core.derivation() {
        (Rule::Combine { facts: facts @ 1.., goal, .. }, inputs) if *goal.op() == Op::Relation(Relation::Equal) => {
            inputs[..*facts].iter().all(is_reindexing)
        }
        _ => matches!(schema(core), Some(Schema::SplitRange | Schema::EmptyRange)),
    }
}

impl Teller {
    fn tell(&mut self, theorem: &Theorem) -> LineId {
        if let Some(line) = self.told.get(&theorem.identity()) {
            return *line;
        }
        let peeled = peel(theorem);
        let (fact, mut supposing) = (peeled.stated.conclusion(), peeled.stated.hypotheses().to_vec());
        supposing.retain(|other| !self.given.contains(other));
        let supposing: Vec<Term> = supposing.into_iter().map(|fact| self.vocabulary.neat(fact)).collect();
        let fact = self.vocabulary.neat(fact);
        let turned =
            if let (Op::Relation(Relation::Equal), &[left, right]) = fact.view() { right.equals(left) } else { fact };
        let find = |lines: &[Line]| {
            lines.iter().position(|other| [fact, turned].contains(&other.fact) && other.supposing == supposing)
        };
        let id = find(&self.lines).unwrap_or_else(|| {
            let reason = self.cited_chain(&peeled).unwrap_or_else(|| self.reason(&peeled));
            // Once tidied, a fact may be the same as the one that it follows from.
            find(&self.lines).unwrap_or_else(|| {
                self.lines.push(Line { fact, supposing: supposing.clone(), reason });
                self.lines.len() - 1
            })
        });
        self.told.insert(theorem.identity(), id);
        id
    }

    /// A paper cites a chain for its two ends, without going through the links again.
    fn cited_chain(&self, peeled: &Peeled) -> Option<Reason> {
        let (mut inner, mut variables) = (peeled.core, Vec::new());
        while let (Rule::Generalize(variable), [next]) = inner.derivation() {
            variables.push(*variable);
            inner = next;
        }
        let (Rule::Combine { goal, .. }, links @ [_, _, ..]) = peel(inner).core.derivation() else { return None };
        let cite = |link: &Theorem| {
            let Peeled { core, values, .. } = peel(link);
            let Rule::Premise(fact) = core.derivation().0 else { return None };
            let (entry, variables) = self.sources.get(fact)?;
            Some((*entry, link.conclusion(), Vec::from_iter(variables.iter().copied().zip(values))))
        };
        let mut links: Vec<_> = links.iter().map(cite).collect::<Option<_>>()?;
        links.sort_by_key(|(entry, ..)| *entry);
        let mut end = *goal.args().first()?;
        for (at, (entry, link, _)) in links.iter().enumerate() {
            let &[from, to] = link.args() else { return None };
            end = (*entry == links[0].0 + at && from == end).then_some(to)?;
        }
        let outer: Vec<(Symbol, Term)> = variables.into_iter().zip(peeled.values.iter().copied()).collect();
        let mut seen = Set::default();
        let values = links.iter().flat_map(|(.., values)| values).filter(|(name, _)| seen.insert(*name));
        let values = values.map(|(name, value)| (*name, self.vocabulary.neat(value.substitute(&outer))));
        (goal.args().last() == Some(&end))
            .then(|| Reason::Cited(links.iter().map(|(entry, ..)| *entry).collect(), values.collect()))
    }

    fn reason(&mut self, Peeled { core, values, shown, .. }: &Peeled) -> Reason {
        use Schema::{Absurd, Antisymmetry, Cases, Induction};
        let rests_on_its_needs = matches!(schema(core), Some(Induction | Cases | Absurd | Antisymmetry));
        // Signs of parameters and the classes of functions are not repeated where they are used.
        let is_worth_telling = |need: &&&Theorem| {
            let fact = need.conclusion();
            let is_plain = is_about_parameters(fact) || matches!(fact.op(), Op::Is(_) | Op::Minimizes);
            let is_derived = !matches!(peel(need).core.derivation().0, Rule::Premise(_));
            !goes_without_saying(need) && (!is_plain || rests_on_its_needs && is_derived)
        };
        let needs = |teller: &mut Teller| {
            let mut lines: Vec<LineId> = shown.iter().filter(is_worth_telling).map(|need| teller.tell(need)).collect();
            lines.dedup();
            lines
        };
        match core.derivation() {
            (Rule::Premise(fact), _) => {
                let (entry, variables) = self.sources.get(fact).cloned().unzip();
                let values = values.iter().map(|value| self.vocabulary.neat(*value));
                Reason::Cited(Vec::from_iter(entry), variables.into_iter().flatten().zip(values).collect())
            }
            (Rule::Suppose(_), _) => match shown.iter().find(|need| need.conclusion() == core.conclusion()) {
                Some(need) => Reason::Follows(vec![self.tell(need)], Vec::new()),
                None => Reason::Supposed,
            },
            (Rule::Axiom(axiom), _) => {
                let terms: Vec<Term> = axiom.terms.iter().map(|term| self.vocabulary.neat(*term)).collect();
                Reason::Axiom(axiom.schema.at(&terms), needs(self))
            }
            (Rule::Lift(Lift::Sum(index, last)), [inner]) => {
                Reason::Lifted(Lift::Sum(*index, self.vocabulary.neat(*last)), self.tell(inner))
            }
            (Rule::Lift(lift), [inner]) => Reason::Lifted(lift.clone(), self.tell(inner)),
            (Rule::Combine { goal, sign, facts }, inputs) => {
                let (facts, equations) = inputs.split_at(*facts);
                Reason::Combined(self.combination(*goal, sign, facts, equations))
            }
            (_, inputs) => {
                let inputs = inputs.iter().filter(|input| inputs.len() == 1 || !goes_without_saying(input));
                let lines: Vec<LineId> = inputs.map(|input| self.tell(input)).collect();
                Reason::Follows(
                    [lines, needs(self)].concat(),
                    values.iter().map(|value| self.vocabulary.neat(*value)).collect(),
                )
            }
        }
    }
}
