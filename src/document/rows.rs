//! Cuts a display into its formulas, conditions and annotations.

use super::phrases::{is_reason, lead_of, names_class, names_limit, restricts, supposes};
use super::wrapping::without_wrapping;
use crate::source::{Excerpt, Span};
use crate::syntax::{self, Bracket, Dialect, Fault, Kind, Reading, Sign, Token, group_length, has_relation, outermost};
use crate::term::{Relation, Set};

/// How a piece of a display relates to the piece before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lead {
    /// A row of its own, or after "and".
    Separate,
    /// On the same row, after a comma or a gap.
    Beside,
    ForAll,
    If,
    Where,
    Implies,
    Iff,
}

#[derive(Debug)]
pub struct Piece {
    pub lead: Lead,
    pub tokens: Vec<Token>,
    /// Why it may have been cut wrongly.
    pub doubt: Option<&'static str>,
    /// Whether it may have lost a condition, so that it is not safe to assume.
    pub may_be_restricted: bool,
    pub starts_row: bool,
    pub follows_and: bool,
    pub precedes_colon: bool,
    is_related: bool,
}

impl Piece {
    pub fn span(&self) -> Span {
        self.tokens.iter().map(|token| token.span).reduce(Span::to).unwrap_or_default()
    }
}

impl Lead {
    pub fn is_condition(self) -> bool {
        matches!(self, Lead::ForAll | Lead::If | Lead::Where)
    }

    pub fn is_arrow(self) -> bool {
        matches!(self, Lead::Implies | Lead::Iff)
    }
}

pub fn starts_with_relation(display: &Excerpt) -> bool {
    let tokens = syntax::tokens(display, 0, Dialect::Letters).unwrap_or_default();
    tokens
        .iter()
        .find(|token| !token.kind.is_layout())
        .is_some_and(|first| matches!(first.kind, Kind::Relation(Sign::Compare(_))))
}

/// Whether the rest of a row is dots that lead to a number typed by hand, as in `\cdots (3)`.
fn is_leader(rest: &[Token]) -> bool {
    let is_filling = |token: &&Token| token.kind.is_layout() || token.is_name("\\dots");
    let label: Vec<_> = rest.iter().skip_while(is_filling).take(4).map(|token| token.kind).collect();
    matches!(label[..], [Kind::Stray] | [Kind::Open(Bracket::Round), Kind::Number | Kind::Joint(_), Kind::Close(_)])
}

struct Cutter {
    pieces: Vec<Piece>,
    /// Whether punctuation ended the last piece.
    closed: bool,
    /// Whether the last row was only dots.
    elided: bool,
    /// Whether no term of this row has been read yet.
    at_row_start: bool,
}

/// The pieces of a display whose brackets are paired.
pub fn pieces(tokens: Vec<Token>, indexes: &Set<String>) -> Reading<Vec<Piece>> {
    let tokens = without_wrapping(tokens, indexes);
    if let Some(condition) = condition_after_arrow(&tokens) {
        return Err(Fault::outside(condition.span, "a condition right after an arrow is outside the language"));
    }
    let mut cutter = Cutter { pieces: Vec::new(), closed: true, elided: false, at_row_start: true };
    for row in tokens.split(|token| token.kind == Kind::Break) {
        cutter.row(row)?;
    }
    cutter.pieces.retain(|piece| !piece.tokens.is_empty());
    Ok(cutter.pieces)
}

/// The piece that a token starts, if it is a sign or words that start one.
fn lead_at(token: &Token) -> Option<Lead> {
    match token.kind {
        Kind::ForAll => Some(Lead::ForAll),
        Kind::Implies => Some(Lead::Implies),
        Kind::Iff => Some(Lead::Iff),
        Kind::Prose => lead_of(&token.text),
        _ => None,
    }
}

/// The `\forall` in `A \implies \forall k: B`.
fn condition_after_arrow(tokens: &[Token]) -> Option<&Token> {
    let printed: Vec<&Token> = tokens.iter().filter(|token| !token.kind.is_layout()).skip(1).collect();
    let is_nested = |[arrow, next]: &&[&Token; 2]| {
        lead_at(arrow).is_some_and(Lead::is_arrow) && lead_at(next).is_some_and(Lead::is_condition)
    };
    printed.array_windows().find(is_nested).map(|[_, condition]| *condition)
}

impl Cutter {
    fn start(&mut self, lead: Lead) {
        let is_first = self.pieces.len() == 1;
        match self.pieces.last_mut().filter(|last| last.tokens.is_empty()) {
            Some(last) if matches!(last.lead, Lead::Separate | Lead::Beside) || is_first && last.lead.is_arrow() => {
                (last.follows_and, last.lead) = (last.lead == Lead::Separate, lead);
            }
            Some(_) => {}
            None => self.pieces.push(Piece {
                lead,
                tokens: Vec::new(),
                doubt: None,
                may_be_restricted: false,
                starts_row: false,
                follows_and: false,
                precedes_colon: false,
                is_related: false,
            }),
        }
        self.closed = false;
    }

    fn current(&self) -> &[Token] {
        self.pieces.last().map_or(&[], |piece| &piece.tokens)
    }

    fn is_related(&self) -> bool {
        self.pieces.last().is_some_and(|piece| piece.is_related)
    }

    fn after_operand(&self) -> bool {
        self.current().last().is_some_and(|last| last.kind.ends_operand())
    }

    fn lead(&self) -> Option<Lead> {
        self.pieces.last().map(|piece| piece.lead)
    }

    fn doubt(&mut self, why: &'static str) {
        if self.pieces.is_empty() {
            self.start(Lead::Separate);
        }
        self.pieces.last_mut().into_iter().for_each(|piece| piece.doubt = Some(why));
    }

    fn doubt_scope(&mut self, why: &'static str) {
        self.doubt(why);
        self.pieces.last_mut().into_iter().for_each(|piece| piece.may_be_restricted = true);
    }

    /// Decides whether a row goes on from the one above; false if its first token repeats that row's last.
    fn begin_row(&mut self, row: &[Token], first: &Token) -> bool {
        let last = self.current().last().map(|last| last.kind);
        let own_side = || {
            outermost(row)
                .take_while(|(_, token)| token.kind != Kind::Align)
                .any(|(_, token)| token.kind.starts_operand())
                && row.windows(2).any(|pair| pair.iter().any(|token| token.kind == Kind::Align) && has_relation(pair))
        };
        let equals = Kind::compare(Relation::Equal);
        let is_inequality = |token: &Token| matches!(token.kind, Kind::Relation(_)) && token.kind != equals;
        if std::mem::take(&mut self.elided) && first.kind == equals && self.current().iter().any(is_inequality) {
            self.doubt("the dots may stand for inequalities");
        }
        match first.kind {
            kind if last == Some(kind) && kind.is_infix() => {
                if kind == Kind::Minus {
                    self.doubt("a minus sign stands on both sides of a row's end");
                }
                return false;
            }
            _ if last.is_some_and(Kind::is_infix) => {}
            Kind::Minus if has_relation(row) && self.is_related() => {
                if self.closed || own_side() {
                    self.start(Lead::Separate);
                } else if !row.iter().take_while(|token| token.kind.is_layout()).any(|token| token.kind == Kind::Gap) {
                    self.doubt("a row that starts with a minus sign may be a new chain");
                }
            }
            kind if kind.is_infix() => self.resume(),
            Kind::Prose | Kind::Implies | Kind::Iff | Kind::ForAll => self.closed = true,
            Kind::Name if first.text == "\\dots" && !has_relation(row) => {
                self.elided = true;
                return false;
            }
            _ => {
                if !self.closed
                    && !has_relation(row)
                    && !row.iter().any(|token| token.kind.is_punctuation())
                    && row.first().is_some_and(|first| {
                        first.kind == Kind::Gap || row.get(1).is_some_and(|second| second.kind == Kind::Gap)
                    })
                {
                    self.doubt("the next row may go on with this product");
                    self.start(Lead::Separate);
                    self.doubt("its first row may go on with the product above");
                }
                self.start(Lead::Separate);
            }
        }
        true
    }

    /// Goes on with the last chain, past the conditions and remarks that ended its row.
    fn resume(&mut self) {
        let is_chain =
            |piece: &Piece| !piece.lead.is_condition() && piece.lead != Lead::Beside && !piece.tokens.is_empty();
        let end = self.pieces.iter().rposition(is_chain).map_or(self.pieces.len(), |at| at + 1);
        if self.pieces.drain(end..).any(|piece| !piece.tokens.is_empty()) {
            self.doubt_scope("a remark beside one row may be a condition");
        }
        if self.pieces.is_empty() {
            self.start(Lead::Separate);
        }
        self.closed = false;
    }

    fn row(&mut self, row: &[Token]) -> Reading<()> {
        let Some(start) = row.iter().position(|token| !token.kind.is_layout()) else { return Ok(()) };
        let mut at = start + usize::from(!self.begin_row(row, &row[start]));
        let mut apart = false;
        self.at_row_start = true;
        while let Some(token) = row.get(at) {
            let length = if matches!(token.kind, Kind::Open(_)) { group_length(&row[at..]) } else { 1 };
            let (part, rest) = row[at..].split_at(length);
            match token.kind {
                Kind::Align | Kind::Gap => apart = true,
                Kind::Implies => self.start(Lead::Implies),
                Kind::Iff => self.start(Lead::Iff),
                Kind::ForAll => self.start(Lead::ForAll),
                _ if self.is_related() && self.stands_for_implies(token, apart, rest) => self.start(Lead::Implies),
                Kind::Name if token.text == "\\because" => break,
                Kind::Name
                    if token.text == "\\dots" && self.after_operand() && self.is_related() && is_leader(rest) =>
                {
                    break;
                }
                Kind::Prose if self.prose(token, rest)? => break,
                Kind::Prose => {}
                Kind::Comma if self.goes_on_listing(rest) => self.push(part, false),
                kind if kind.is_punctuation() => {
                    self.closed = true;
                    self.pieces.last_mut().into_iter().for_each(|piece| piece.precedes_colon |= kind == Kind::Colon);
                }
                // A number typed by hand, or a reason.
                Kind::Open(bracket) if bracket.is_plain() && (apart || self.closed) && self.trails_formula(rest) => {
                    let why = "the bracket at the end of the row may be a condition";
                    if part.iter().any(|token| matches!(token.kind, Kind::Relation(_))) {
                        self.doubt_scope(why);
                    } else if length > 3 {
                        self.doubt(why);
                    }
                    break;
                }
                _ => {
                    if self.pieces.is_empty() || self.begins_formula(&row[..at], token, rest, apart) {
                        let is_quantified =
                            self.pieces.last().is_some_and(|last| last.lead == Lead::ForAll && last.starts_row);
                        self.start(if at == start || is_quantified { Lead::Separate } else { Lead::Beside });
                    }
                    self.closed = false;
                    self.push(part, std::mem::take(&mut apart));
                }
            }
            at += length;
        }
        Ok(())
    }

    /// `A \quad \to \quad B`, and `eta <= 1/L: a <= b`.
    fn stands_for_implies(&self, token: &Token, apart: bool, rest: &[Token]) -> bool {
        let is_arrow = || token.text.ends_with("rightarrow") || matches!(&*token.text, "\\to" | "→");
        let fits = match token.kind {
            Kind::Relation(Sign::Foreign) => {
                apart && is_arrow() && rest.first().is_some_and(|next| next.kind.is_layout())
            }
            Kind::Colon => matches!(self.lead(), Some(Lead::Separate | Lead::Beside)),
            _ => false,
        };
        fits && has_relation(rest)
    }

    /// Whether a comma before `rest` stands inside a list of names or values.
    fn goes_on_listing(&self, rest: &[Token]) -> bool {
        !self.closed
            && self.after_operand()
            && rest.first().is_some_and(|next| next.kind.starts_operand())
            && (self.lead() == Some(Lead::ForAll) || !self.is_related() || lists_values(rest))
    }

    /// Whether what stands before `rest` ends the row, after a whole formula.
    fn trails_formula(&self, rest: &[Token]) -> bool {
        self.after_operand()
            && self.is_related()
            && rest.iter().all(|later| later.kind.is_layout() || later.kind.is_punctuation())
    }

    /// Whether a token inside a row starts another formula. A minus sign that is set apart may do either.
    fn begins_formula(&mut self, before: &[Token], token: &Token, rest: &[Token], apart: bool) -> bool {
        let is_quantified = self.lead() == Some(Lead::ForAll);
        if !self.after_operand() || !self.closed && !(apart && (is_quantified || self.is_related())) {
            return false;
        }
        if token.kind != Kind::Minus || self.closed {
            return token.kind == Kind::Minus || token.kind.starts_operand();
        }
        let is_column = |token: &Token| token.kind == Kind::Align;
        if !has_relation(rest) {
            return false;
        } else if is_quantified || before.last().is_some_and(is_column) && rest.iter().any(is_column) {
            return true;
        }
        self.doubt("a minus sign after a gap may start a new chain");
        false
    }

    /// After a condition, "and" brings another, unless what follows has a condition of its own.
    fn and(&mut self, rest: &[Token]) {
        let is_conditional = || rest.iter().filter_map(lead_at).any(Lead::is_condition);
        let Some(lead) = self.lead().filter(|lead| lead.is_condition() && !is_conditional()) else {
            return self.start(Lead::Separate);
        };
        let is_equation =
            rest.iter().any(|token| token.text == "=") && !rest.iter().any(|token| token.is_name("\\dots"));
        let is_unclear = lead != Lead::Where && (self.closed || is_equation);
        self.start(lead);
        if is_unclear {
            self.doubt("what follows its \"and\" may be no condition");
        }
    }

    fn push(&mut self, tokens: &[Token], apart: bool) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.starts_row |= std::mem::take(&mut self.at_row_start) && piece.tokens.is_empty();
            piece.is_related |= has_relation(tokens);
            let first = piece.tokens.len();
            piece.tokens.extend_from_slice(tokens);
            piece.tokens[first].spaced |= apart;
        }
    }

    /// Reads the words of a `\text`; true if the rest of the row belongs to them.
    fn prose(&mut self, token: &Token, rest: &[Token]) -> Reading<bool> {
        let next = rest.iter().find(|next| !next.kind.is_layout());
        let last = self.current().last().filter(|_| !self.closed).cloned();
        let last = last.as_ref();
        let is_aside = token.text.starts_with(['(', '（', '[']);
        let wanted = last.is_some_and(|last| last.kind.is_infix());
        let operates = last.is_none() && next.is_some_and(|next| next.kind.is_infix() && next.kind != Kind::Minus);
        if (wanted || operates) && !is_aside && lead_of(&token.text).is_none() {
            return Err(Fault::outside(
                token.span,
                format!("the words \"{}\" stand for a term, which is outside the language", token.text),
            ));
        }
        if wanted || operates || !token.text.contains(char::is_alphanumeric) {
            self.closed |= !wanted && !operates;
            return Ok(false);
        }
        if let Some(lead) = lead_of(&token.text).filter(|_| next.is_some()) {
            if lead == Lead::Separate && !self.at_row_start {
                self.and(rest)
            } else {
                self.start(lead)
            }
            return Ok(false);
        }
        if self.lead() == Some(Lead::Beside) && !self.is_related() && names_class(&token.text) {
            self.pieces.pop();
            return Ok(true);
        }
        if restricts(&token.text) || names_limit(&token.text, rest) {
            self.doubt_scope("the words beside it may restrict it");
            return Ok(last.is_some() || !self.current().is_empty());
        }
        if self.current().is_empty() && supposes(&token.text) {
            self.doubt("the words before it may make it no claim");
        } else if self.lead().is_some_and(Lead::is_condition)
            && last.is_some()
            && !is_reason(&token.text)
            && !has_relation(rest)
        {
            self.doubt("the words beside it may restrict it");
        }
        let negates = |next: &Token| next.kind == Kind::Minus && !is_aside && self.is_related() && has_relation(rest);
        let goes_on = next.is_some_and(|next| next.kind.is_infix() && !negates(next));
        let touches = !token.spaced && !is_aside && last.is_some_and(|last| last.span.end == token.span.start);
        if touches && !token.text.contains(' ') && token.text.is_ascii() {
            self.doubt("the word beside it may be a factor");
        }
        if is_reason(&token.text) && !goes_on && !self.current().is_empty() && last.is_some() {
            return Ok(true);
        }
        if !goes_on && has_relation(rest) {
            if !self.current().is_empty() && !is_aside {
                self.doubt("words join it to another formula");
                self.start(Lead::Separate);
                self.doubt("words join it to another formula");
            }
            self.start(Lead::Separate);
        }
        Ok(!goes_on && !has_relation(rest) && last.is_some())
    }
}

/// Whether what follows a comma goes on a list such as `0, 1, \dots`.
fn lists_values(rest: &[Token]) -> bool {
    let rest = &rest[..rest.len().min(200)];
    let end = rest.iter().position(|token| token.kind.is_layout() || matches!(token.kind, Kind::Prose | Kind::ForAll));
    !has_relation(&rest[..end.unwrap_or(rest.len())]) && !matches!(rest[0].kind, Kind::Open(_))
}
