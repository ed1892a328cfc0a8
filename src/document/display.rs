//! The formulas that one display states.

use super::assembly::{Assembly, Parsed};
use super::notation::Notation;
use super::ranges;
use super::rows::{self, Lead, Piece};
use super::{Math, Setting};
use crate::source::{Span, limits};
use crate::syntax::{
    self, Chain, Declared, Dialect, Factor, Fault, Formula, Kind, Link, Reading, Sign, Sum, Token, is_foreign,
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

pub fn two_readings(why: &str) -> Option<String> {
    Some(format!("this formula has two readings: {why}"))
}

/// A claim is checked under its likelier reading, but an assumption without its condition would prove too much.
pub fn unsafe_to_assume(span: Span, why: &str) -> Fault {
    let fault = Fault::outside(span, two_readings(why).unwrap_or_default());
    fault.help("put each condition on its formula's row, after `\\text{if}` or `\\forall`, or use `verify: assume`")
}

/// `a <= … <= b` states `a <= b`.
fn close_gaps(chain: &mut Chain) {
    let equal = Sign::Compare(Relation::Equal);
    for mut link in std::mem::take(&mut chain.links) {
        let fits =
            |gap: &mut Link| gap.right.is_dots() && (gap.sign == link.sign || gap.sign == equal || link.sign == equal);
        if let Some(gap) = chain.links.pop_if(fits).filter(|_| link.sign == equal) {
            link.sign = gap.sign;
        }
        chain.links.push(link);
    }
}

impl Context {
    fn chains(&self, piece: &Piece, setting: Setting) -> Reading<Vec<Chain>> {
        if let Some(first) = piece.tokens.first().filter(|first| matches!(first.kind, Kind::Relation(_))) {
            return Err(Fault::outside(first.span, "this relation has no left side in its display"));
        }
        let parsed = syntax::printed_formula(&piece.tokens, piece.span()).map_err(|fault| {
            let is_unknown =
                |token: &&Token| token.kind == Kind::Name && (is_foreign(&token.text) || token.text == "\\dots");
            match piece.tokens.iter().find(is_unknown) {
                Some(token) => foreign(token),
                // `\|\cdot\|`, `\mathbb{R}^{n \times n}` and `\{x : …\}` are no slips.
                None if setting != Setting::Display || !dangles(piece) => {
                    Fault { kind: syntax::FaultKind::Outside, ..fault }
                }
                None => fault,
            }
        });
        let mut chains = ranges::bounded(parsed?.facts);
        chains.iter_mut().for_each(close_gaps);
        // `\forall 1 \le i \le n` as `\forall i \le n`, since a draw is no number to compare with 1.
        for chain in chains.iter_mut().filter(|chain| ranges::is_between(chain) && self.describes_draw(chain)) {
            chain.first = chain.links.remove(0).right;
        }
        Ok(chains)
    }

    /// Whether a chain only restricts an index, as `k >= 1` does and `t_k >= k` does not.
    fn restricts_index(&self, chain: &Chain) -> bool {
        let mut names = chain.sides().take(2).filter_map(|side| side.factor()?.bare_name());
        let Some(index) = names.find(|name| self.indexes.contains(*name)) else { return false };
        let has_index = |sub: &Factor| sub.find(&mut |part| part.name() == Some(index)).is_some();
        chain.sides().all(|side| side.find(&mut |factor| factor.subscript().is_some_and(has_index)).is_none())
    }

    /// Whether the chains only say what declarations do, as in `x, y \in \mathbb R^d`, `k \in \mathbb N`
    /// and, for a draw, `i = 1, …, n`.
    pub(super) fn only_gives_sorts(&self, chains: &[Chain]) -> bool {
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
        let skipped = usize::from(ranges::is_between(chain) && matches!(chain.first.whole_number(), Some(0 | 1)));
        chain.sides().nth(skipped).and_then(Sum::factor).and_then(Factor::name).is_some_and(is_draw)
            && chain.links[skipped..].iter().all(Link::keeps_all_members)
    }

    /// The display's paired tokens, and a doubt about all that they state.
    fn tokens(&self, math: &Math) -> Reading<(Vec<Token>, Option<&'static str>)> {
        let mut tokens = syntax::tokens(math.text.as_ref().map_err(Fault::clone)?, 0, Dialect::Letters)?;
        for notation in &self.notations {
            tokens = notation.apply(&tokens)?;
        }
        let mut tokens = ranges::punctuated(tokens, &self.indexes);
        let may_lack_zero = ranges::read_half_lines(&mut tokens, &self.indexes);
        // A macro that is not defined may hold the missing bracket.
        let unknown = tokens.iter().find(|token| may_be_macro(token)).map(foreign);
        let paired = syntax::pair(tokens, Dialect::Letters).map_err(|fault| unknown.unwrap_or(fault))?;
        let doubt = match () {
            _ if has_decimal_comma(&paired, &self.indexes) => Some("a comma between digits may mark decimals"),
            _ if ranges::may_share_bounds(&paired) => Some("both bounds may hold for both names"),
            _ => may_lack_zero.then_some("its half-line may or may not contain 0"),
        };
        Ok((paired, doubt))
    }

    /// Fails as a whole only if the display cannot even be cut into formulas.
    pub fn read(&self, math: &Math, is_given: bool) -> Reading<Vec<Stated>> {
        let (tokens, shared_doubt) = self.tokens(math)?;
        let parse = |mut piece: Piece| {
            read_assignment(&mut piece.tokens);
            let refusal = piece
                .doubt
                .filter(|_| is_given && piece.may_be_restricted)
                .map(|why| unsafe_to_assume(piece.span(), why));
            let chains = refusal.map_or_else(|| self.chains(&piece, math.setting), Err);
            let is_about_indexes =
                chains.as_ref().is_ok_and(|chains| chains.iter().all(|chain| self.restricts_index(chain)));
            Parsed { doubt: piece.doubt.or(shared_doubt).and_then(two_readings), piece, chains, is_about_indexes }
        };
        let pieces: Vec<Parsed> = rows::pieces(tokens, &self.indexes)?.into_iter().map(parse).collect();
        // Each formula gets a copy of the conditions that cover it.
        if pieces.len() > limits::CLAUSES && pieces.iter().any(|parsed| parsed.piece.lead != Lead::Separate) {
            let message =
                format!("this display has more formulas and conditions than the limit of {}", limits::CLAUSES);
            return Err(Fault::malformed(math.span, message));
        }
        let is_quantified = pieces.iter().any(|parsed| parsed.piece.lead == Lead::ForAll);
        let mut assembly = Assembly::new(self, is_given, is_quantified);
        let mut pieces = pieces.into_iter();
        while let Some(parsed) = pieces.next() {
            let row = pieces.as_slice().iter().take(20).take_while(|later| !later.piece.starts_row).count();
            assembly.add(parsed, &pieces.as_slice()[..row])?;
        }
        let stated = Some(assembly.stated).filter(|stated| !stated.is_empty());
        stated.ok_or_else(|| Fault::outside(math.span, "this display states no relation"))
    }
}

/// `x_{k+1} \gets …` is an equation, unless it overwrites a name that its right side may use.
fn read_assignment(tokens: &mut [Token]) {
    let is_arrow = |token: &Token| matches!(&*token.text, "\\gets" | "\\leftarrow" | "←");
    let Some(at) = syntax::outermost(tokens).find(|(_, token)| is_arrow(token)).map(|(at, _)| at) else { return };
    let (name, value) = tokens.split_at_mut(at);
    let is_indexed = matches!(name, [_, script, ..] if matches!(script.kind, Kind::Lower | Kind::Raise | Kind::Mark));
    let repeats = |run: &[Token]| run.iter().zip(&*name).all(|(left, right)| left.text == right.text);
    if is_indexed && name.len() < 40 && !value.windows(name.len()).any(repeats) {
        value[0].kind = Kind::Relation(Sign::Defines);
    }
}

/// Whether the display has `0,5` outside brackets and lists of indexes.
fn has_decimal_comma(tokens: &[Token], indexes: &Set<String>) -> bool {
    let starts_decimal = |tokens: &[Token]| matches!(tokens, [whole, comma, digits, ..] if (whole.kind, comma.kind, digits.kind) == (Kind::Number, Kind::Comma, Kind::Number));
    starts_decimal(tokens)
        || syntax::outermost(tokens).any(|(at, _)| {
            let Some(name) = at.checked_sub(2).map(|at| &tokens[at]) else { return false };
            starts_decimal(&tokens[at..])
                && !tokens[at + 2].spaced
                && name.kind != Kind::Number
                && !indexes.contains(&*name.text)
        })
}

fn foreign(command: &Token) -> Fault {
    Fault::outside(command.span, format!("`{}` is outside the language", command.text))
}

fn may_be_macro(token: &Token) -> bool {
    let is_standard =
        token.text.contains('{') || matches!(&*token.text, "\\int" | "\\lim" | "\\factorial" | "\\sin" | "\\cos");
    token.kind == Kind::Name && is_foreign(&token.text) && !is_standard
}

/// Whether an operator or a relation lacks its term, which is a slip in any notation.
fn dangles(piece: &Piece) -> bool {
    use Kind::{Close, Minus, Plus, Relation};
    let lacks = |pair: &[Token]| {
        match (pair[0].kind, pair[1].kind) {
            (Plus | Minus | Relation(_), Relation(_)) => true,
            // `\mathbb S_{++}` is no slip.
            (Plus | Minus, Close(bracket)) => bracket != syntax::Bracket::Brace,
            _ => false,
        }
    };
    let is_damaged = |token: &Token| token.text == "\u{FFFD}" || token.text == "\0";
    piece.tokens.windows(2).any(lacks)
        || piece.tokens.iter().any(is_damaged)
        || piece.tokens.last().is_some_and(|last| matches!(last.kind, Plus | Minus))
}
