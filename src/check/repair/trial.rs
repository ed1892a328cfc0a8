//! Puts changes of one step to the test: known counterexamples first, then new ones, then the prover.

use std::rc::Rc;
use std::sync::Arc;

use super::change::{Change, Kind, differences};
use crate::algebra::work::with_work;
use crate::check::context::{Context, Fact, Offer};
use crate::check::searches::Consistency;
use crate::check::workers::bounded;
use crate::check::{Checked, Verdict};
use crate::elaborate::{EntryId, Item};
use crate::kernel::witness::{Refuted, Witness};
use crate::kernel::{Form, Normalizer, Proved, TOO_LARGE};
use crate::search::holes::{self, Question};
use crate::search::{Effort, Premise, Task, witness};
use crate::term::{Formula, Map, Op, Relation, Sort, Term};

/// The changes of one step for which a counterexample is sought, and then a proof.
const MOST_REFUTATIONS: usize = 160;
const MOST_PROOFS: usize = 20;
/// The characters in the longest best constant that still counts as a small change.
const LONGEST_CONSTANT: usize = 60;
/// The kernel's work for trying a known counterexample on a change, and for all such tries.
const REPLAY_WORK: u64 = 100_000;
const MOST_REPLAY_WORK: u64 = 30_000_000;
/// The names, numbers and operations that a step may be written with, if it is to be repaired.
const LONGEST_STEP: usize = 1000;
/// The exact arithmetic for multiplying out, or refuting, a step that is worth repairing.
const FORM_WORK: usize = 400_000;
/// The exact arithmetic for a best constant.
const HOLE_ARITHMETIC: usize = 10_000_000;

/// The proved steps, each with what later ones may lean on.
#[derive(Clone, Default)]
pub(in crate::check) struct Facts(Map<EntryId, (Arc<Proved>, Arc<Fact>)>);

impl Facts {
    pub fn of(checked: &Checked) -> Facts {
        let mut facts = Facts::default();
        for step in &checked.steps {
            if let (Verdict::Proved(proved), Item::Step(stated)) =
                (&step.verdict, &checked.theory.entries[step.id].item)
            {
                let goal = step.filled.as_ref().map_or(&stated.formula, |filled| &filled.goal);
                facts.add(
                    step.id,
                    proved.clone(),
                    if stated.is_have { proved.proof().statement() } else { goal.clone() },
                );
            }
        }
        facts
    }

    pub fn add(&mut self, id: EntryId, proved: Arc<Proved>, serves: Formula) {
        self.0.insert(id, (proved, Fact::new(serves)));
    }

    pub fn offer(&self, context: &Context, id: EntryId) -> Offer {
        context.offer(id, |earlier| self.0.get(&earlier).map(|(_, fact)| fact.clone()))
    }

    pub fn serves(&self, id: EntryId) -> Option<&Formula> {
        self.0.get(&id).map(|(_, fact)| &fact.formula)
    }

    pub fn proved(&self, id: EntryId) -> Option<&Arc<Proved>> {
        self.0.get(&id).map(|(proved, _)| proved)
    }
}

pub(super) enum Tried {
    Proved(Arc<Proved>),
    /// The change gives away more than it needs to. This one, which may be the same, is left for the end.
    Crude(Change),
    Failed,
}

pub(super) struct Trial<'a> {
    context: &'a Context<'a>,
    facts: &'a Facts,
    id: EntryId,
    offer: Offer,
    witnesses: Vec<Witness>,
    refutations: usize,
    proofs: usize,
    replay_work: u64,
    undecided: Vec<Change>,
}

impl<'a> Trial<'a> {
    pub fn new(context: &'a Context<'a>, facts: &'a Facts, id: EntryId) -> Trial<'a> {
        let offer = facts.offer(context, id);
        Trial {
            context,
            facts,
            id,
            offer,
            witnesses: Vec::new(),
            refutations: 0,
            proofs: 0,
            replay_work: 0,
            undecided: Vec::new(),
        }
    }

    pub fn remember(&mut self, witness: Witness) {
        self.witnesses.push(witness);
    }

    pub fn is_spent(&self) -> bool {
        self.refutations >= MOST_REFUTATIONS
            || self.proofs >= MOST_PROOFS
            || self.replay_work >= MOST_REPLAY_WORK
            || self.context.cancelled()
    }

    /// The cheapest changes that were neither refuted nor proved.
    pub(super) fn take_undecided(&mut self, most: usize) -> Vec<Change> {
        self.undecided.drain(..most.min(self.undecided.len())).collect()
    }

    fn stated(&self) -> &'a Formula {
        &self.context.step(self.id).formula
    }

    fn assumptions<'b>(&'b self, added: Option<&'b Formula>) -> Vec<&'b Formula> {
        self.context.assumptions(self.id).into_iter().chain(added).collect()
    }

    pub(super) fn quickly(&mut self, change: &Change) -> Tried {
        let (goal, added) = (change.goal(self.stated()), assumption(change));
        if self.is_refuted(&goal, added.as_ref()) || self.is_empty(change) || !self.is_possible(change) {
            return Tried::Failed;
        }
        if let Some(instead) = self.overshoots(change) {
            return Tried::Crude(instead);
        }
        self.proofs += 1;
        let proved = self.prove(&goal, added.as_ref(), Effort::Quick);
        self.undecided.extend(proved.is_none().then(|| change.clone()));
        self.vetted(change, proved)
    }

    pub(super) fn thoroughly(&self, change: &Change) -> Tried {
        let (goal, added) = (change.goal(self.stated()), assumption(change));
        let is_open = !self.context.cancelled()
            && !self.context.cache.looks_false(&self.assumptions(added.as_ref()), &goal, false);
        let proved = is_open.then(|| self.prove(&goal, added.as_ref(), Effort::Full));
        self.vetted(change, proved.flatten())
    }

    /// A proved change counts only if the step still says something.
    pub(super) fn vetted(&self, change: &Change, proved: Option<Arc<Proved>>) -> Tried {
        let says_something = |proved: &Arc<Proved>| {
            !self.is_empty(change) && !self.collapses(change) && !self.bypasses_conditions(change, proved)
        };
        proved.filter(says_something).map_or(Tried::Failed, Tried::Proved)
    }

    /// The step with the best value for the hole in `open`, unless that is zero or unwieldy, or makes the sides the same.
    pub(super) fn filled(&self, open: &Formula) -> Option<(Change, Arc<Proved>)> {
        let assumptions = &self.assumptions(None);
        let question = Question { assumptions, goal: open, companions: &[], wants_instance: false, progress: &|_| () };
        let answer =
            (!self.context.cancelled()).then(|| bounded(HOLE_ARITHMETIC, || holes::fill(&question)))?.ok()?.ok()?;
        let is_fit = |(_, value): &(_, Term)| !is_zero(*value) && value.to_string().len() <= LONGEST_CONSTANT;
        let change = Change::new(Kind::Constant, 0, open.fact.substitute(&answer.values));
        let proved = Proved::new(&answer.proof, &change.goal(open), assumptions, &[]).ok()?;
        let is_identity =
            change.fact.as_difference().is_some_and(|(gap, relation)| relation != Relation::Equal && is_zero(gap));
        (answer.values.iter().all(is_fit) && !is_identity).then(|| (change, Arc::new(proved)))
    }

    /// A flipped sign must need its term, and a new number must need to go as far as it does.
    fn overshoots(&mut self, change: &Change) -> Option<Change> {
        let halfway = Change { fact: change.halfway?, halfway: None, ..change.clone() };
        let (goal, added) = (halfway.goal(self.stated()), assumption(change));
        if *change.fact.op() == Op::Relation(Relation::Equal) || self.is_refuted(&goal, added.as_ref()) {
            return None;
        }
        match change.kinds.split_last() {
            Some((Kind::Sign, others)) => Some(Change { kinds: [others, &[Kind::Omission]].concat(), ..halfway }),
            _ => self.prove(&goal, added.as_ref(), Effort::Quick).map(|_| Change { fact: change.fact, ..halfway }),
        }
    }

    pub fn is_refuted(&mut self, goal: &Formula, added: Option<&Formula>) -> bool {
        let assumptions: Vec<&Formula> = self.context.assumptions(self.id).into_iter().chain(added).collect();
        let refutes = |known: &Witness| {
            let mut left = REPLAY_WORK;
            let verdict = bounded(FORM_WORK, || Refuted::within(known.clone(), &assumptions, goal, &mut left));
            self.replay_work += if verdict.is_ok() { REPLAY_WORK - left } else { REPLAY_WORK };
            matches!(verdict, Ok(Ok(_)))
        };
        if let Some(at) = self.witnesses.iter().position(refutes) {
            // One that refutes a change tends to refute its neighbours.
            self.witnesses[..=at].rotate_right(1);
            return true;
        }
        let found = counterexample(&assumptions, goal);
        self.refutations += 1;
        found.map(|refuted| self.witnesses.insert(0, refuted.witness().clone())).is_some()
    }

    /// Proves a goal in the place of the step, and has the kernel accept it.
    pub fn prove(&self, goal: &Formula, added: Option<&Formula>, effort: Effort) -> Option<Arc<Proved>> {
        let proof = self.context.with_task(self.id, goal, &self.offer, |task| {
            let extra = added.map(|formula| Premise {
                formula: formula.clone(),
                assumed: true,
                hinted: false,
                continues_chain: false,
            });
            let premises: Vec<Premise> = task.premises.iter().cloned().chain(extra).collect();
            let induction = task.induction || looks_back(goal);
            self.context.cache.prove(&Task { premises: &premises, induction, ..*task }, effort)
        });
        let earlier: Vec<&Proved> = self.offer.iter().filter_map(|(id, _)| Some(&**self.facts.proved(*id)?)).collect();
        Proved::new(&proof.ok()?, goal, &self.assumptions(added), &earlier).ok().map(Arc::new)
    }

    /// What a change adds needs a model that the kernel accepts; not finding a contradiction is too little.
    fn is_possible(&self, change: &Change) -> bool {
        let (conditions, added) = (change.goal(self.stated()).conditions, assumption(change));
        let judge = || self.context.cache.consistency(&self.assumptions(added.as_ref()), &conditions);
        change.premise().is_none() || matches!(judge(), Consistency::Satisfiable)
    }

    /// Whether the changed step compares a term with itself, only repeats its new condition, or has lost its subject.
    fn is_empty(&self, change: &Change) -> bool {
        let difference = |fact: Term| fact.as_difference().map(|(difference, _)| difference);
        let (&[left, right], Some(gap)) = (change.fact.args(), difference(change.fact)) else { return false };
        let may_be_identity = *change.fact.op() == Op::Relation(Relation::Equal)
            || change.kinds.iter().all(|kind| matches!(kind, Kind::Constant | Kind::Sign));
        let repeats = change.condition.and_then(difference).is_some_and(|other| is_zero(gap - other));
        left == right || repeats || !may_be_identity && is_zero(gap) || self.cancels(change) || pins(change, gap)
    }

    /// Whether a part of an inequality turns into a constant, as `||y - x||` does with `y` for `x`.
    fn cancels(&self, change: &Change) -> bool {
        let is_constant = |term| form(term).is_some_and(|form| form.as_constant().is_some());
        // A number may be the right constant, but is never all that should be left of a term.
        let may_be_number = |new: Term| new.symbols().is_empty() && !change.kinds.contains(&Kind::Omission);
        let mut parts = differences(self.stated().fact, change.fact).into_iter().skip(1);
        *change.fact.op() != Op::Relation(Relation::Equal)
            && parts.any(|(old, new)| !may_be_number(new) && is_constant(new) && !is_constant(old))
    }

    /// Whether a new assumption gives the step outright, whatever its own conditions say.
    fn bypasses_conditions(&self, change: &Change, proved: &Proved) -> bool {
        let own = &self.stated().conditions[self.context.step(self.id).inherited_conditions..];
        let used = proved.proof().statement().conditions;
        let is_all_unused = !own.is_empty() && !own.iter().any(|condition| used.contains(condition));
        change.assumption.is_some() && is_all_unused
    }

    /// Whether the changed step holds only because zero lies between its sides, as in `0 = 0` or `-|a| <= |b|`.
    fn collapses(&self, change: &Change) -> bool {
        let (Op::Relation(relation), &[left, right]) = change.fact.view() else { return false };
        let (conditions, added) = (change.goal(self.stated()).conditions, assumption(change));
        let relation = match relation {
            Relation::Less => Relation::LessEqual,
            Relation::Greater => Relation::GreaterEqual,
            other => *other,
        };
        let zero = left.zero_like();
        let halves = [left.relate(relation, zero), zero.relate(relation, right)];
        let halves = halves.map(|half| Formula::new(conditions.clone(), half));
        let fails = |half| counterexample(&self.assumptions(added.as_ref()), half).is_some();
        let holds = |half| self.prove(half, added.as_ref(), Effort::Quick).is_some();

        let compares_with_zero = self.stated().fact.args().iter().any(|side| is_zero(*side));
        !compares_with_zero && !halves.iter().any(fails) && halves.iter().all(holds)
    }
}

/// Whether it sets step `k` against the start, as a rate does. A quick search tries induction only when asked to.
fn looks_back(goal: &Formula) -> bool {
    let is_start = |part: &Term| matches!(part.op(), Op::Symbol(_) | Op::Call(_)) && part.args() == [0.into()];
    goal.variables.iter().any(|name| name.sort() == Sort::Natural) && goal.fact.subterms().iter().any(is_start)
}

fn counterexample(assumptions: &[&Formula], goal: &Formula) -> Option<Refuted> {
    bounded(FORM_WORK, || witness::refute(assumptions, goal, Effort::Quick)).ok()?
}

fn assumption(change: &Change) -> Option<Formula> {
    change.assumption.map(|fact| Formula::new(Vec::new(), fact))
}

/// Whether the new condition gives a name the one number at which both sides agree, as `t = 1` does for `t (1 - t) <= 0`.
fn pins(change: &Change, gap: Term) -> bool {
    let Some((Op::Relation(Relation::Equal), &[name, value])) = change.condition.map(Term::view) else { return false };
    let name = name.head().filter(|_| name.args().is_empty() && value.symbols().is_empty());
    name.is_some_and(|name| is_zero(gap.substitute(&[(name, value)])))
}

fn form(term: Term) -> Option<Rc<Form>> {
    with_work(100_000, || term.is_closed().then(|| Normalizer::default().form(term).ok())?)?
}

/// Whether a fact is too long to change in every place. Each change is a copy of it.
pub(super) fn is_long(fact: Term) -> bool {
    fact.occurrences().nth(LONGEST_STEP).is_some()
}

/// Whether the fact is long, or merely multiplying it out takes more than a quick search for a proof may.
pub(super) fn is_unwieldy(fact: Term) -> bool {
    let exhausts = |gap: Term| Normalizer::default().form(gap).err() == Some(TOO_LARGE);
    is_long(fact) || fact.as_difference().is_some_and(|(gap, _)| with_work(FORM_WORK, || exhausts(gap)) != Some(false))
}

pub(super) fn is_zero(term: Term) -> bool {
    form(term).is_some_and(|form| form.is_zero())
}
