//! A proposal to change a step.

use crate::term::{Formula, Op, Term};

/// From this cost on, a change is tried only if no cheaper one works.
pub const LAST_RESORT: u32 = 100;
/// From this cost on, a change is not listed beside a likelier one.
pub const FAR_FETCHED: u32 = 70;
/// Two changes are combined only if each costs at most this much.
const COMBINABLE: u32 = 50;
/// And only this many of the cheapest of either sort.
const MOST_COMBINED: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Condition,
    Assumption,
    Relation,
    Expectation,
    Sign,
    Shift,
    Constant,
    /// Another name or power in one place.
    Name,
    /// A factor that reaches one term further.
    Brackets,
    /// The side that an earlier step has.
    Bound,
    /// One term fewer.
    Omission,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kinds: Vec<Kind>,
    /// How far it takes the step from what the author meant.
    pub cost: u32,
    pub fact: Term,
    /// The fact with a sign or a number changed only half as far. If that holds too, the change gives too much away.
    pub halfway: Option<Term>,
    pub condition: Option<Term>,
    /// Holds for each value of its variables, where a condition speaks of one.
    pub assumption: Option<Term>,
    /// The step on which the expectation of both sides is conditioned, if one is taken.
    pub expectation: Option<Vec<Term>>,
}

impl Change {
    pub fn new(kind: Kind, cost: u32, fact: Term) -> Change {
        Change { kinds: vec![kind], cost, fact, halfway: None, condition: None, assumption: None, expectation: None }
    }

    pub fn goal(&self, stated: &Formula) -> Formula {
        Formula::new(stated.conditions.iter().copied().chain(self.condition).collect(), self.fact)
    }

    /// The condition or assumption that it adds.
    pub fn premise(&self) -> Option<Term> {
        self.condition.or(self.assumption)
    }

    pub fn title(&self, stated: Term) -> String {
        let places = differences(stated, self.fact);
        // An index or a bare number says little without the term around it.
        let telling = places.iter().rev().find(|(old, new)| old.is_closed() && !old.is_whole() && !new.is_whole());
        let (old, new) = telling.copied().unwrap_or((stated, self.fact));
        let rewritten = match (self.kinds.last(), stated.op(), self.fact.op()) {
            _ if stated == self.fact => None,
            (Some(Kind::Expectation), ..) => Some(format!("in expectation, as `{}`", self.fact)),
            (_, Op::Relation(old), Op::Relation(new)) if old != new => {
                let style = crate::term::Style::Ascii;
                Some(format!("with `{}` for `{}`", new.show(style), old.show(style)))
            }
            (Some(Kind::Sign), ..) => {
                let old = places.iter().rev().map(|(old, _)| *old).find(|old| old.is_closed()).unwrap_or(old);
                Some(format!("with the sign of `{}` flipped", if *old.op() == Op::Neg { old.args()[0] } else { old }))
            }
            _ => Some(format!("with `{new}` for `{old}`")),
        };
        let parts: Vec<String> = rewritten.into_iter().chain(self.premise().map(|fact| format!("if {fact}"))).collect();
        format!("holds {}", parts.join(", "))
    }
}

/// The parts of two terms that hold all that differs between them, from the outermost to the innermost.
pub fn differences(old: Term, new: Term) -> Vec<(Term, Term)> {
    let inner = |(old, new): &(Term, Term)| {
        let mut differing = old.args().iter().zip(new.args()).filter(|(old, new)| old != new);
        let (first, alike) = (differing.next()?, old.op() == new.op() && old.args().len() == new.args().len());
        (alike && differing.next().is_none()).then_some((*first.0, *first.1))
    };
    std::iter::successors(Some((old, new)), inner).collect()
}

/// For a step with two slips: a likely condition together with a small rewrite.
pub fn pairs(added: &[Change], rewritten: &[Change]) -> Vec<Change> {
    let is_small = |change: &&Change| change.cost <= COMBINABLE && change.kinds != [Kind::Name];
    let both = |added: &Change, rewritten: &Change| Change {
        kinds: [&added.kinds[..], &rewritten.kinds[..]].concat(),
        cost: LAST_RESORT + added.cost + rewritten.cost,
        condition: added.condition,
        assumption: added.assumption,
        ..rewritten.clone()
    };
    let with =
        |added| rewritten.iter().filter(is_small).take(MOST_COMBINED).map(move |rewritten| both(added, rewritten));
    added.iter().filter(is_small).take(MOST_COMBINED).flat_map(with).collect()
}
