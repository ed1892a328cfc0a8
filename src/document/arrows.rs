//! Which formulas of a display stand on each side of an arrow.

use super::display::{Stated, two_readings};
use super::rows::Lead;
use crate::syntax::{Chain, Factor, Formula, Reading};

type Facts = Reading<Vec<Chain>>;

/// A formula that the next arrow may start from.
struct Clause {
    facts: Facts,
    starts_row: bool,
    /// Whether it stands after an arrow itself, and so is a claim in any case.
    follows_arrow: bool,
}

#[derive(Default)]
pub struct Arrows {
    /// The formulas since the last arrow, which are the last ones stated.
    clauses: Vec<Clause>,
    /// The kind and the left side of an arrow in this row.
    open: Option<(Lead, Facts)>,
}

/// Where a formula stands in its display.
pub struct Position {
    pub lead: Lead,
    pub starts_row: bool,
    /// Whether an arrow comes later in its row.
    pub precedes_arrow: bool,
}

fn joined(clauses: &[Clause]) -> Facts {
    Ok(clauses.iter().map(|clause| clause.facts.clone()).collect::<Reading<Vec<_>>>()?.concat())
}

impl Arrows {
    /// The premises of the next formula, and a doubt about them. What turns out to be only a premise is taken out
    /// of `stated`, and the way back of an `\iff` is put in.
    pub fn premises(
        &mut self,
        facts: &Facts,
        Position { lead, starts_row, precedes_arrow }: Position,
        opening: &Formula,
        stated: &mut Vec<Stated>,
    ) -> (Facts, Option<String>) {
        let is_arrow = lead.is_arrow() && !self.clauses.is_empty();
        if is_arrow {
            let left = self.left_side(lead, starts_row, stated, |left| {
                Ok(Formula { premises: facts.clone()?, facts: left?, ..opening.clone() })
            });
            self.open = Some((lead, left));
        } else if self.open.take_if(|_| starts_row || precedes_arrow).is_some() && precedes_arrow {
            self.clauses.clear();
        } else if let (Some((Lead::Iff, _)), [.., back, _]) = (&self.open, &mut stated[..]) {
            back.doubt = two_readings("its premise may go on");
        }
        self.clauses.push(Clause { facts: facts.clone(), starts_row, follows_arrow: self.open.is_some() });
        let premises = self.open.as_ref().map_or(Ok(Vec::new()), |(_, left)| left.clone());
        let is_unclear = matches!(self.open, Some((Lead::Implies, _))) && premises.iter().flatten().any(is_recurrence);
        (premises, two_readings("its premise may hold at one index or at all").filter(|_| is_unclear))
    }

    fn left_side(
        &mut self,
        lead: Lead,
        starts_row: bool,
        stated: &mut Vec<Stated>,
        backwards: impl FnOnce(Facts) -> Reading<Formula>,
    ) -> Facts {
        let mut clauses = std::mem::take(&mut self.clauses);
        // An implication that starts a row may draw on all the rows above it.
        let covers_rows = starts_row && lead == Lead::Implies;
        if !covers_rows {
            clauses.drain(..clauses.iter().rposition(|clause| clause.starts_row).unwrap_or(0));
        }
        let left = joined(&clauses);
        let span = stated.last().map(|last| last.span).unwrap_or_default();
        let own: Vec<_> = clauses.iter().rev().take_while(|clause| !clause.follows_arrow).collect();
        if covers_rows {
            let is_chain = |clause: &Clause| clause.facts.iter().flatten().any(|chain| chain.links.len() > 1);
            for (formula, _) in stated.iter_mut().rev().zip(own).filter(|(_, clause)| !is_chain(clause)) {
                formula.doubt = two_readings("a claim, or only the premise of the next");
            }
        } else if left.is_ok() {
            stated.truncate(stated.len().saturating_sub(own.len()));
        }
        if lead == Lead::Iff {
            stated.push(Stated { formula: backwards(left.clone()), span, doubt: None });
        }
        left
    }
}

fn is_recurrence(chain: &Chain) -> bool {
    let is_shifted = |script: &Factor| script.indexes().iter().any(|item| item.first.terms.len() > 1);
    chain.sides().any(|side| {
        side.find(&mut |factor| {
            factor.name().is_some_and(|name| name != "sum")
                && factor.subscript().or(factor.superscript()).is_some_and(is_shifted)
        })
        .is_some()
    })
}
