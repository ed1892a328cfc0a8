//! Puts changes of one step to the test: known counterexamples first, then new ones, then the prover.

use std::sync::Arc;

use super::change::{Change, Kind, LAST_RESORT};
use crate::check::context::{Context, Fact, Offer};
use crate::check::searches::Consistency;
use crate::check::{Checked, Verdict, guarded};
use crate::elaborate::{EntryId, Item};
use crate::kernel::witness::{Refuted, Witness};
use crate::kernel::{Normalizer, Proved};
use crate::search::holes::{self, Question};
use crate::search::{Effort, Premise, Task, witness};
use crate::term::{Formula, Map, Op, Relation, Term};

/// The changes of one step for which a counterexample is sought, and then a proof.
const MOST_REFUTATIONS: usize = 160;
const MOST_PROOFS: usize = 20;
/// The undecided changes that get a long search.
const MOST_LONG_PROOFS: usize = 4;
/// The kernel's work for trying a known counterexample on a change.
const REPLAY_WORK: u64 = 100_000;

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

pub(super) struct Trial<'a> {
    context: &'a Context<'a>,
    facts: &'a Facts,
    id: EntryId,
    offer: Offer,
    witnesses: Vec<Witness>,
    refutations: usize,
    proofs: usize,
    undecided: Vec<Change>,
}

impl<'a> Trial<'a> {
    pub fn new(context: &'a Context<'a>, facts: &'a Facts, id: EntryId) -> Trial<'a> {
        let offer = facts.offer(context, id);
        Trial { context, facts, id, offer, witnesses: Vec::new(), refutations: 0, proofs: 0, undecided: Vec::new() }
    }

    pub fn remember(&mut self, witness: Witness) {
        self.witnesses.push(witness);
    }

    pub fn is_spent(&self) -> bool {
        self.refutations >= MOST_REFUTATIONS || self.proofs >= MOST_PROOFS || self.context.cancelled()
    }

    /// The cheapest changes that were neither refuted nor proved.
    pub(super) fn take_undecided(&mut self) -> Vec<Change> {
        self.undecided.drain(..).take(MOST_LONG_PROOFS).collect()
    }

    fn stated(&self) -> &'a Formula {
        &self.context.step(self.id).formula
    }

    fn assumptions<'b>(&'b self, added: Option<&'b Formula>) -> Vec<&'b Formula> {
        self.context.assumptions(self.id).into_iter().chain(added).collect()
    }

    pub(super) fn quickly(&mut self, change: &Change) -> Option<Arc<Proved>> {
        let (goal, added) = (change.goal(self.stated()), assumption(change));
        if self.is_empty(change) || self.is_refuted(&goal, added.as_ref()) || !self.is_possible(change) {
            return None;
        }
        self.proofs += 1;
        let proved = self.prove(&goal, added.as_ref(), Effort::Quick);
        self.undecided.extend(proved.is_none().then(|| change.clone()));
        proved.filter(|proved| !self.collapses(change) && !self.bypasses_conditions(change, proved))
    }

    pub(super) fn thoroughly(&self, change: &Change) -> Option<Arc<Proved>> {
        let (goal, added) = (change.goal(self.stated()), assumption(change));
        let mut efforts = [Effort::Quick, Effort::Full].into_iter().filter(|_| !self.context.cancelled());
        let proved = efforts.find_map(|effort| self.prove(&goal, added.as_ref(), effort));
        proved.filter(|proved| {
            !self.is_empty(change) && !self.collapses(change) && !self.bypasses_conditions(change, proved)
        })
    }

    /// The step with the best value for the hole in `open`, unless that is zero.
    pub(super) fn filled(&self, open: &Formula) -> Option<Change> {
        let question = Question {
            assumptions: &self.assumptions(None),
            goal: open,
            companions: &[],
            wants_instance: false,
            progress: &|_| (),
        };
        let answer = (!self.context.cancelled()).then(|| guarded(|| holes::fill(&question)))?.ok()?.ok()?;
        let vanishes = answer.values.iter().any(|(_, value)| is_zero(*value));
        (!vanishes).then(|| Change::new(Kind::Constant, 0, open.fact.substitute(&answer.values)))
    }

    pub fn is_refuted(&mut self, goal: &Formula, added: Option<&Formula>) -> bool {
        let assumptions = self.assumptions(added);
        let refutes =
            |known: &Witness| Refuted::within(known.clone(), &assumptions, goal, &mut { REPLAY_WORK }).is_ok();
        if let Some(at) = self.witnesses.iter().position(refutes) {
            // One that refutes a change tends to refute its neighbours.
            self.witnesses[..=at].rotate_right(1);
            return true;
        }
        let found = guarded(|| witness::refute(&assumptions, goal, Effort::Quick)).ok().flatten();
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
            self.context.cache.prove(&Task { premises: &premises, ..*task }, effort)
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

    /// Whether the changed step compares a term with itself, or only repeats its new condition.
    fn is_empty(&self, change: &Change) -> bool {
        let difference = |fact: Term| fact.as_difference().map(|(difference, _)| difference);
        let (&[left, right], Some(gap)) = (change.fact.args(), difference(change.fact)) else { return false };
        let may_be_identity = *change.fact.op() == Op::Relation(Relation::Equal)
            || change.kinds.iter().all(|kind| matches!(kind, Kind::Constant | Kind::Sign));
        let repeats = change.condition.and_then(difference).is_some_and(|other| is_zero(gap - other));
        left == right || repeats || !may_be_identity && is_zero(gap)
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
        let fails = |half| witness::refute(&self.assumptions(added.as_ref()), half, Effort::Quick).is_some();
        let holds = |half| self.prove(half, added.as_ref(), Effort::Quick).is_some();
        // A last resort has to show that it says something.
        let is_doubtful = change.cost >= LAST_RESORT && change.kinds == [Kind::Sign];
        let compares_with_zero = self.stated().fact.args().iter().any(|side| is_zero(*side));
        !compares_with_zero && !halves.iter().any(fails) && (is_doubtful || halves.iter().all(holds))
    }
}

fn assumption(change: &Change) -> Option<Formula> {
    change.assumption.map(|fact| Formula::new(Vec::new(), fact))
}

pub(super) fn is_zero(term: Term) -> bool {
    crate::kernel::with_work(100_000, || Normalizer::default().form(term).is_ok_and(|form| form.is_zero()))
}
