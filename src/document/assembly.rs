//! Puts the pieces of a display together: which are formulas, and which formulas each condition covers.

use super::arrows::{Arrows, Position};
use super::display::{Context, Stated, two_readings, unsafe_to_assume};
use super::ranges;
use super::rows::{Lead, Piece};
use crate::syntax::{Atom, Chain, Factor, Formula, Reading, Sign, is_foreign};
use crate::term::Relation;

pub struct Parsed {
    pub piece: Piece,
    pub chains: Reading<Vec<Chain>>,
    pub doubt: Option<String>,
    /// Whether it only restricts indexes, as `k >= 1` does.
    pub is_about_indexes: bool,
}

pub struct Assembly<'a> {
    context: &'a Context,
    is_given: bool,
    is_quantified: bool,
    pub stated: Vec<Stated>,
    /// The conditions that stand before their formulas.
    opening: Formula,
    /// How many formulas were stated before `opening`.
    opened_at: usize,
    opening_doubt: Option<String>,
    arrows: Arrows,
    last_lead: Option<Lead>,
    /// The formulas that the last condition after a formula covered.
    covered: std::ops::Range<usize>,
}

impl Parsed {
    fn restrict(&self, formula: &mut Formula, chains: Vec<Chain>) {
        match self.piece.lead {
            Lead::ForAll => ranges::quantify(formula, chains),
            Lead::Where if !self.is_about_indexes => formula.premises.extend(chains),
            _ => formula.conditions.extend(chains),
        }
    }

    /// Whether its last chain is a fact, as in `\forall x, a <= b`.
    fn ends_with_fact(&self) -> bool {
        let is_name = |first: &Factor| {
            first.name().is_some() && first.subscript().or(first.superscript()).is_none()
                || first.group().is_some_and(|tuple| tuple.items.len() > 1)
        };
        let is_fact = |last: &Chain| {
            !last.first.factor().is_some_and(is_name) && !(ranges::is_between(last) && self.is_about_indexes)
        };
        self.piece.lead == Lead::ForAll && self.chains.as_ref().is_ok_and(|chains| chains.last().is_some_and(is_fact))
    }

    fn may_be_condition(&self) -> bool {
        let Ok(chains) = &self.chains else { return true };
        let starts_strangely = chains[0].first.terms[0].factors[0].name().is_some_and(is_foreign);
        let is_list = chains.iter().any(|chain| chain.first.is_dots());
        chains[0].links.is_empty() || starts_strangely || is_list || chains.iter().all(is_about_parameters)
    }
}

impl<'a> Assembly<'a> {
    pub fn new(context: &'a Context, is_given: bool, is_quantified: bool) -> Assembly<'a> {
        let (opening, arrows) = Default::default();
        Assembly {
            context,
            is_given,
            is_quantified,
            stated: Vec::new(),
            opening,
            opened_at: 0,
            opening_doubt: None,
            arrows,
            last_lead: None,
            covered: 0..0,
        }
    }

    /// Takes the next piece; `row` is the rest of its row.
    pub fn add(&mut self, mut parsed: Parsed, row: &[Parsed]) -> Reading<()> {
        if self.only_gives_sorts(&parsed) {
            return Ok(());
        }
        // What an assumption says after "where" is assumed too.
        if parsed.piece.lead == Lead::Where && self.is_given && !self.is_quantified && !parsed.is_about_indexes {
            parsed.piece.lead = Lead::Separate;
        }
        if let Some(lead) = self.continued_condition(&parsed, row) {
            parsed.piece.lead = lead;
        }
        self.last_lead = Some(parsed.piece.lead);
        let lead = parsed.piece.lead;
        if lead != Lead::ForAll && matches!(parsed.chains.as_deref(), Ok([_, .., last]) if last.links.is_empty()) {
            parsed.doubt = two_readings("what follows its comma may belong to it");
        }
        let precedes_arrow = row.iter().any(|later| later.piece.lead.is_arrow());
        if !lead.is_condition() && !(lead == Lead::Beside && parsed.is_about_indexes && !precedes_arrow) {
            self.formula(parsed, precedes_arrow);
        } else if self.stated.len() == self.opened_at || self.opens_anew(&mut parsed, row) {
            self.condition_before(parsed)?;
        } else {
            self.condition_after(parsed);
        }
        Ok(())
    }

    /// How to read a piece that goes on with the condition before it, which follows a formula.
    fn continued_condition(&self, parsed: &Parsed, row: &[Parsed]) -> Option<Lead> {
        if parsed.piece.starts_row || self.stated.len() == self.opened_at {
            return None;
        }
        let is_last = row.iter().all(|later| later.piece.lead == Lead::Beside);
        match (self.last_lead?, parsed.piece.lead) {
            // `\forall u, \quad k \ge 1`.
            (Lead::ForAll, Lead::Separate) if parsed.is_about_indexes => Some(Lead::Beside),
            // `\text{where } a > 0, b > 0`.
            (Lead::Where, Lead::Beside)
                if is_last
                    && !self.is_given
                    && parsed.chains.as_ref().is_ok_and(|chains| chains.iter().all(bounds_by_number)) =>
            {
                Some(Lead::Where)
            }
            _ => None,
        }
    }

    fn only_gives_sorts(&mut self, parsed: &Parsed) -> bool {
        let (Ok(names), Some(last)) = (&parsed.chains, self.stated.last_mut()) else { return false };
        if !matches!(parsed.piece.lead, Lead::Beside | Lead::Where | Lead::If) || !self.context.only_gives_sorts(names)
        {
            return false;
        }
        let is_point = |name: &Chain| {
            name.first.factor().and_then(Factor::bare_name).is_some_and(|name| !self.context.indexes.contains(name))
        };
        if self.is_given && names.iter().any(is_point) {
            last.doubt = two_readings("it may hold for all points");
        }
        true
    }

    /// Ends the opening conditions if this one, which follows a formula, has a formula of its own after it.
    fn opens_anew(&mut self, parsed: &mut Parsed, row: &[Parsed]) -> bool {
        let Piece { lead, starts_row, follows_and, precedes_colon, .. } = parsed.piece;
        let is_formula = |later: &&Parsed| {
            let gives_sorts = || later.chains.as_ref().is_ok_and(|chains| self.context.only_gives_sorts(chains));
            !later.piece.lead.is_condition() && !later.is_about_indexes && !gives_sorts()
        };
        let next = row.iter().find(is_formula);
        let holds_fact = parsed.ends_with_fact() && parsed.chains.as_ref().is_ok_and(|chains| chains.len() > 1);
        if !matches!(lead, Lead::ForAll | Lead::If)
            || !(starts_row || follows_and || precedes_colon)
            || next.is_none() && !holds_fact
        {
            return false;
        }
        let is_clear = follows_and || starts_row && precedes_colon || self.opening.chains().next().is_some();
        if !is_clear {
            let why = "what follows it may be its conditions";
            parsed.doubt = two_readings(why);
            for earlier in self.stated.iter_mut().skip(self.covered.end) {
                earlier.doubt = two_readings(why);
                if self.is_given {
                    earlier.formula = Err(unsafe_to_assume(earlier.span, why));
                }
            }
        }
        (self.opening, self.opened_at, self.opening_doubt) = (Formula::default(), self.stated.len(), None);
        self.covered = self.opened_at..self.opened_at;
        true
    }

    fn condition_before(&mut self, parsed: Parsed) -> Reading<()> {
        let mut chains = parsed.chains.clone()?;
        let fact = chains.pop_if(|_| parsed.ends_with_fact());
        parsed.restrict(&mut self.opening, chains);
        self.opening_doubt = parsed.doubt.clone().or(self.opening_doubt.take());
        let formula = fact.map(|fact| Ok(Formula { facts: vec![fact], ..self.opening.clone() }));
        self.stated.extend(formula.map(|formula| Stated { formula, span: parsed.piece.span(), doubt: parsed.doubt }));
        Ok(())
    }

    /// An `if` covers its own formula; other conditions cover the rows above as well.
    fn condition_after(&mut self, mut parsed: Parsed) {
        let count = self.stated.len();
        if self.covered.end < count {
            self.covered = self.covered.end..count;
        }
        let first = if parsed.piece.lead == Lead::If { count.saturating_sub(1) } else { self.covered.start.min(count) };
        let is_idle = parsed.chains.as_ref().is_ok_and(|chains| chains.iter().all(starts_at_zero));
        if parsed.piece.lead == Lead::Beside && count > first + 1 && !is_idle {
            parsed.doubt = two_readings("the condition may cover only the last row");
        }
        for earlier in &mut self.stated[first..] {
            earlier.doubt = earlier.doubt.take().or(parsed.doubt.clone());
            match (&mut earlier.formula, parsed.chains.clone()) {
                (Ok(formula), Ok(chains)) => parsed.restrict(formula, chains),
                (formula @ Ok(_), Err(fault)) => *formula = Err(fault),
                _ => {}
            }
        }
    }

    fn formula(&mut self, parsed: Parsed, precedes_arrow: bool) {
        let Piece { lead, starts_row, .. } = parsed.piece;
        // An assumption is made under both readings.
        let may_restrict = lead == Lead::Beside && !self.is_given && !precedes_arrow && parsed.may_be_condition();
        let mut doubt = parsed.doubt.or(self.opening_doubt.clone());
        if let Some(last) = self.stated.get_mut(self.opened_at..).and_then(<[_]>::last_mut).filter(|_| may_restrict) {
            doubt = two_readings("the end of its row may be a condition");
            last.doubt = doubt.clone();
        }
        let is_term = matches!(parsed.chains.as_deref(), Ok([only]) if only.links.is_empty());
        if let Some(last) = self.stated.last_mut().filter(|_| is_term && starts_row && lead == Lead::Separate) {
            last.doubt = two_readings("the next row may go on with this product");
        }
        let (position, opening) = (Position { lead, starts_row, precedes_arrow }, &self.opening);
        let (premises, unclear) = self.arrows.premises(&parsed.chains, position, opening, &mut self.stated);
        if let Some(back) = self.stated.last_mut().filter(|_| lead == Lead::Iff) {
            back.doubt = doubt.clone();
        }
        let formula = parsed.chains.and_then(|facts| {
            Ok(Formula { premises: [opening.premises.clone(), premises?].concat(), facts, ..opening.clone() })
        });
        self.stated.push(Stated { formula, span: parsed.piece.span(), doubt: doubt.or(unclear) });
    }
}

fn starts_at_zero(chain: &Chain) -> bool {
    matches!(&chain.links[..], [link] if link.sign == Sign::Compare(Relation::GreaterEqual) && link.right.is_number("0"))
}

fn bounds_by_number(chain: &Chain) -> bool {
    is_about_parameters(chain) && chain.sides().any(|side| matches!(side.terms[0].factors[0].atom, Atom::Number(_)))
}

/// Whether a chain such as `0 < eta <= 1/L` bounds a bare name, as conditions do.
fn is_about_parameters(chain: &Chain) -> bool {
    let starts_with_number = chain.first.factor().is_some_and(|first| matches!(first.atom, Atom::Number(_)));
    let sides = if starts_with_number || chain.links.len() > 1 { 2 } else { 1 };
    chain
        .sides()
        .take(sides)
        .any(|side| side.factor().is_some_and(|factor| factor.name().is_some() && factor.superscript().is_none()))
        && chain.sides().all(|side| {
            side.find(&mut |factor| {
                matches!(&factor.atom, Atom::Group(group) if !group.bracket.is_plain()) || factor.name() == Some("grad")
            })
            .is_none()
        })
}
