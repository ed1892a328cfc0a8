//! The formulas that one display states.

use super::arrows::{Arrows, Position};
use super::notation::Notation;
use super::ranges;
use super::rows::{self, Lead, Piece};
use super::{Math, Setting};
use crate::source::Span;
use crate::syntax::{
    self, Atom, Chain, Declared, Dialect, Factor, Fault, Formula, Link, Reading, Sign, Sum, is_foreign,
};
use crate::term::{Map, Relation, Set};

pub struct Stated {
    pub formula: Reading<Formula>,
    pub span: Span,
    pub doubt: Option<String>,
}

/// What reading a display depends on.
#[derive(Default)]
pub struct Context {
    pub notations: Vec<Notation>,
    /// The declared indexes and draws.
    pub indexes: Set<String>,
    /// What each name without subscripts was last declared as.
    pub declared: Map<String, Declared>,
}

fn extent(piece: &Piece) -> Span {
    piece.tokens.iter().map(|token| token.span).reduce(Span::to).unwrap_or_default()
}

/// `a <= … <= b` states `a <= b`.
fn close_gaps(chain: &mut Chain) {
    while let Some(at) = chain.links.windows(2).position(|pair| pair[0].right.is_dots()) {
        let (before, after) = (chain.links[at].sign, chain.links[at + 1].sign);
        let equal = Sign::Compare(Relation::Equal);
        if before != after && before != equal && after != equal {
            return;
        }
        chain.links.remove(at);
        chain.links[at].sign = if after == equal { before } else { after };
    }
}

impl Context {
    fn chains(&self, piece: &Piece, setting: Setting) -> Reading<Vec<Chain>> {
        if let Some(first) = piece.tokens.first().filter(|first| matches!(first.kind, syntax::Kind::Relation(_))) {
            return Err(Fault::outside(first.span, "this relation has no left side in its display"));
        }
        let parsed = syntax::printed_formula(&piece.tokens, extent(piece)).map_err(|fault| {
            let is_unknown = |token: &&syntax::Token| {
                token.kind == syntax::Kind::Name && (is_foreign(&token.text) || token.text == "\\dots")
            };
            match piece.tokens.iter().find(is_unknown) {
                Some(token) => Fault::outside(token.span, format!("`{}` is outside the language", token.text)),
                // `\|\cdot\|`, `\mathbb{R}^{n \times n}` and `\{x : …\}` are no slips.
                None if setting != Setting::Display || !dangles(piece) => {
                    Fault { kind: syntax::FaultKind::Outside, ..fault }
                }
                None => fault,
            }
        });
        let mut chains = ranges::bounded(parsed?.facts);
        chains.iter_mut().for_each(close_gaps);
        Ok(chains)
    }

    /// Whether a chain such as `k >= 1` only restricts an index.
    fn restricts_index(&self, chain: &Chain) -> bool {
        let is_index =
            |side: &Sum| side.factor().and_then(Factor::bare_name).is_some_and(|name| self.indexes.contains(name));
        chain.sides().take(2).any(is_index)
    }

    /// Whether the chains only say what declarations do, as in `x, y \in \mathbb R^d`, `k \in \mathbb N`
    /// and, for a draw, `i = 1, …, n`.
    fn only_gives_sorts(&self, chains: &[Chain]) -> bool {
        let is_sort = |chain: &Chain, link: &Link| {
            let name = chain.first.factor().and_then(Factor::name).unwrap_or_default();
            let is_natural = self.indexes.contains(name) || self.declared.get(name) == Some(&Declared::Nat);
            let set = link.right.factor().and_then(Factor::bare_name);
            link.sign == Sign::In && (link.right.is_whole_space() || is_natural && set == Some("\\mathbb{N}"))
        };
        let gives_sort = |chain: &Chain| {
            chain.first.factor().and_then(Factor::name).is_some() && chain.links.iter().all(|link| is_sort(chain, link))
        };
        chains.last().is_some_and(|last| !last.links.is_empty())
            && chains.iter().all(|chain| gives_sort(chain) || self.describes_draw(chain))
    }

    fn describes_draw(&self, chain: &Chain) -> bool {
        let is_draw = |name: &str| self.declared.get(name) == Some(&Declared::Draw);
        let is_range = |link: &Link| match link.sign {
            Sign::In => link.right.factor().is_some_and(|set| set.group().is_some()),
            sign => matches!(sign, Sign::Foreign | Sign::Compare(Relation::LessEqual | Relation::GreaterEqual)),
        };
        let subject = chain.sides().nth(usize::from(ranges::is_between(chain)));
        subject.and_then(Sum::factor).and_then(Factor::name).is_some_and(is_draw) && chain.links.iter().all(is_range)
    }

    /// Fails as a whole only if the display cannot even be cut into formulas.
    pub fn read(&self, math: &Math, is_given: bool) -> Reading<Vec<Stated>> {
        let mut tokens = syntax::tokens(math.text.as_ref().map_err(Fault::clone)?, 0, Dialect::Letters)?;
        for notation in &self.notations {
            tokens = notation.apply(&tokens)?;
        }
        let mut tokens = ranges::punctuated(tokens, &self.indexes);
        let may_lack_zero = ranges::read_half_lines(&mut tokens, &self.indexes);
        let unknown = tokens.iter().find(|token| may_be_macro(token)).cloned();
        // A macro that is not defined may hold the missing bracket.
        let paired = syntax::pair(tokens, Dialect::Letters).map_err(|fault| match unknown {
            Some(token) => Fault::outside(token.span, format!("`{}` is outside the language", token.text)),
            None => fault,
        });
        let mut stated: Vec<Stated> = Vec::new();
        let (mut opening, mut arrows) = (Formula::default(), Arrows::default());
        // The formulas since the last ones that were given conditions of their own.
        let mut open = 0..0;
        let paired = paired?;
        let shared_doubt = has_decimal_comma(&paired, &self.indexes)
            .then_some("a comma between digits may mark decimals")
            .or(may_lack_zero.then_some("its half-line may or may not contain 0"));
        let pieces = rows::pieces(paired, &self.indexes)?;
        let is_quantified = pieces.iter().any(|piece| piece.lead == Lead::ForAll);
        let mut pieces = pieces.into_iter();
        while let Some(mut piece) = pieces.next() {
            let mut row = pieces.as_slice().iter().take(20).take_while(|later| !later.starts_row);
            let precedes_arrow = row.any(|later| matches!(later.lead, Lead::Implies | Lead::Iff));
            read_assignment(&mut piece.tokens);
            let chains = self.chains(&piece, math.setting);
            let mut doubt = piece.doubt.or(shared_doubt).map(|why| format!("this formula has two readings: {why}"));
            let is_aside = matches!(piece.lead, Lead::Beside | Lead::Where | Lead::If) && !stated.is_empty();
            if let Some(names) = chains.as_ref().ok().filter(|chains| is_aside && self.only_gives_sorts(chains)) {
                let is_point = |name: &Chain| {
                    name.first.factor().and_then(Factor::bare_name).is_some_and(|name| !self.indexes.contains(name))
                };
                if let Some(last) = stated.last_mut().filter(|_| is_given && names.iter().any(is_point)) {
                    last.doubt = Some("this formula has two readings: it may hold for all points".to_owned());
                }
                continue;
            }
            let is_about_indexes =
                chains.as_ref().is_ok_and(|chains| chains.iter().all(|chain| self.restricts_index(chain)));
            // What an assumption says after "where" is assumed too.
            if piece.lead == Lead::Where && is_given && !is_quantified && !is_about_indexes {
                piece.lead = Lead::Separate;
            }
            if chains.as_ref().is_ok_and(|chains| chains.len() > 1 && chains[chains.len() - 1].links.is_empty())
                && piece.lead != Lead::ForAll
            {
                doubt = Some("this formula has two readings: what follows its comma may belong to it".to_owned());
            }
            let restricts = piece.lead == Lead::Beside && is_about_indexes && !precedes_arrow;
            if restricts || matches!(piece.lead, Lead::ForAll | Lead::If | Lead::Where) {
                let add = |formula: &mut Formula, chains: Vec<Chain>| match piece.lead {
                    Lead::ForAll => ranges::quantify(formula, chains),
                    Lead::Where if !is_about_indexes => formula.premises.extend(chains),
                    _ => formula.conditions.extend(chains),
                };
                if open.end < stated.len() {
                    open = open.end..stated.len();
                }
                // An `if` covers its own formula; the others cover the rows above as well.
                let covered =
                    if piece.lead == Lead::If { stated.len().saturating_sub(1) } else { open.start.min(stated.len()) };
                if restricts
                    && stated.len() > covered + 1
                    && !chains.as_ref().is_ok_and(|chains| chains.iter().all(starts_at_zero))
                {
                    doubt = Some("this formula has two readings: the condition may cover only the last row".to_owned());
                }
                for earlier in &mut stated[covered..] {
                    earlier.doubt = earlier.doubt.take().or(doubt.clone());
                    match (&mut earlier.formula, chains.clone()) {
                        (Ok(formula), Ok(chains)) => add(formula, chains),
                        (formula @ Ok(_), Err(fault)) => *formula = Err(fault),
                        _ => {}
                    }
                }
                if stated.is_empty() {
                    let mut chains = chains?;
                    // In `\forall x, a <= b` the last chain is the fact.
                    let fact = chains.pop_if(|last| {
                        let is_name = |first: &Factor| {
                            first.name().is_some() && first.subscript().or(first.superscript()).is_none()
                                || first.group().is_some_and(|tuple| tuple.items.len() > 1)
                        };
                        let is_range = ranges::is_between(last) && is_about_indexes;
                        piece.lead == Lead::ForAll && !last.first.factor().is_some_and(is_name) && !is_range
                    });
                    add(&mut opening, chains);
                    let formula = fact.map(|fact| Ok(Formula { facts: vec![fact], ..opening.clone() }));
                    stated.extend(formula.map(|formula| Stated { formula, span: extent(&piece), doubt }));
                }
                continue;
            }
            // An assumption is made under both readings.
            let may_restrict = piece.lead == Lead::Beside
                && !is_given
                && !precedes_arrow
                && chains.as_ref().ok().is_none_or(|chains| may_be_condition(chains));
            if let Some(last) = stated.last_mut().filter(|_| may_restrict) {
                doubt = Some("this formula has two readings: the end of its row may be a condition".to_owned());
                last.doubt = doubt.clone();
            }
            let position = Position { lead: piece.lead, starts_row: piece.starts_row, precedes_arrow };
            let (premises, unclear) = arrows.premises(&chains, position, &opening, &mut stated);
            if let Some(back) = stated.last_mut().filter(|_| piece.lead == Lead::Iff) {
                back.doubt = doubt.clone();
            }
            let doubt = doubt.or(unclear);
            let formula = chains.and_then(|facts| {
                Ok(Formula { premises: [opening.premises.clone(), premises?].concat(), facts, ..opening.clone() })
            });
            stated.push(Stated { formula, span: extent(&piece), doubt });
        }
        if stated.is_empty() {
            return Err(Fault::outside(math.span, "this display states no relation"));
        }
        Ok(stated)
    }
}

/// `x_{k+1} \gets …` is an equation, unless it overwrites a name that its right side may use.
fn read_assignment(tokens: &mut [syntax::Token]) {
    let is_arrow = |token: &syntax::Token| matches!(&*token.text, "\\gets" | "\\leftarrow" | "←");
    let Some(at) = syntax::outermost(tokens).find(|(_, token)| is_arrow(token)).map(|(at, _)| at) else { return };
    let (name, value) = tokens.split_at_mut(at);
    let is_indexed = matches!(name, [_, script, ..] if matches!(script.kind, syntax::Kind::Lower | syntax::Kind::Raise | syntax::Kind::Mark));
    let repeats = |run: &[syntax::Token]| run.iter().zip(&*name).all(|(left, right)| left.text == right.text);
    if is_indexed && name.len() < 40 && !value.windows(name.len()).any(repeats) {
        value[0].kind = syntax::Kind::Relation(Sign::Defines);
    }
}

/// Whether the display has `0,5` outside brackets and lists of indexes.
fn has_decimal_comma(tokens: &[syntax::Token], indexes: &Set<String>) -> bool {
    use syntax::Kind::{Comma, Number};
    syntax::outermost(tokens).any(|(at, _)| match &tokens[at.saturating_sub(2)..] {
        [name, _, whole, comma, digits, ..] if (whole.kind, comma.kind, digits.kind) == (Number, Comma, Number) => {
            !digits.spaced && name.kind != Number && !indexes.contains(&*name.text)
        }
        _ => false,
    }) || matches!(tokens, [whole, comma, digits, ..] if (whole.kind, comma.kind, digits.kind) == (Number, Comma, Number))
}

fn may_be_macro(token: &syntax::Token) -> bool {
    let is_standard =
        token.text.contains('{') || matches!(&*token.text, "\\int" | "\\lim" | "\\factorial" | "\\sin" | "\\cos");
    token.kind == syntax::Kind::Name && is_foreign(&token.text) && !is_standard
}

/// Whether an operator or a relation lacks its term, which is a slip in any notation.
fn dangles(piece: &Piece) -> bool {
    use syntax::Kind::{Close, Minus, Plus, Relation};
    let lacks = |pair: &[syntax::Token]| {
        match (pair[0].kind, pair[1].kind) {
            (Plus | Minus | Relation(_), Relation(_)) => true,
            // `\mathbb S_{++}` is no slip.
            (Plus | Minus, Close(bracket)) => bracket != syntax::Bracket::Brace,
            _ => false,
        }
    };
    let is_damaged = |token: &syntax::Token| token.text == "\u{FFFD}" || token.text == "\0";
    piece.tokens.windows(2).any(lacks)
        || piece.tokens.iter().any(is_damaged)
        || piece.tokens.last().is_some_and(|last| matches!(last.kind, Plus | Minus))
}

fn starts_at_zero(chain: &Chain) -> bool {
    matches!(&chain.links[..], [link] if link.sign == Sign::Compare(Relation::GreaterEqual) && link.right.is_number("0"))
}

fn may_be_condition(chains: &[Chain]) -> bool {
    let starts_strangely = chains[0].first.terms[0].factors[0].name().is_some_and(is_foreign);
    chains[0].links.is_empty() || starts_strangely || chains.iter().all(is_about_parameters)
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
