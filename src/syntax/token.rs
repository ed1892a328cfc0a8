//! The signs of a formula, however they were spelled.

use std::borrow::Cow;

use crate::source::Span;
use crate::term::Relation;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// The one ASCII spelling of a name; for other tokens, what was written.
    pub text: Cow<'static, str>,
    pub span: Span,
    pub spaced: bool,
    pub starts_line: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Name,
    Number,
    Hole,
    Open(Bracket),
    Close(Bracket),
    /// `|` or `‖`, before it is known to open or to close.
    Bar(Bracket),
    /// `<`, before it is known to be a relation or a bracket.
    LeftAngle,
    RightAngle,
    Plus,
    Minus,
    Joint(Joint),
    Raise,
    Lower,
    /// A script that is part of a name: its text is `^*`, `^+`, `^-` or `'`.
    Mark,
    Transpose,
    Fraction,
    /// Followed by its degree and its argument.
    Root,
    Relation(Sign),
    Hint,
    Given,
    Comma,
    Colon,
    ForAll,
    If,
    Then,
    Period,
    Semicolon,
    /// The end of a row.
    Break,
    /// `&`.
    Align,
    /// `\quad`.
    Gap,
    /// The words of a `\text`.
    Prose,
    Implies,
    Iff,
    /// A character that means nothing here.
    Stray,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Bracket {
    Round,
    Square,
    /// `\{ \}`.
    Curly,
    /// `{ }`, which LaTeX does not print.
    Brace,
    Angle,
    Norm,
    Abs,
    Ceil,
    Floor,
    /// After `in`; each flag tells whether that end belongs to it.
    Interval(bool, bool),
}

/// What stands between a factor and the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Joint {
    Beside,
    Times,
    Dot,
    Over,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sign {
    Compare(Relation),
    /// `:=`.
    Defines,
    In,
    Is,
    Minimizes,
    Over,
    /// `\sim`, which may name the distribution of a draw.
    DrawnFrom,
    /// A relation that the language lacks, such as `≈`.
    Foreign,
}

impl Bracket {
    /// Whether it only groups.
    pub fn is_plain(self) -> bool {
        matches!(self, Bracket::Round | Bracket::Square | Bracket::Curly | Bracket::Brace)
    }
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<Cow<'static, str>>, span: Span) -> Token {
        Token { kind, text: text.into(), span, spaced: false, starts_line: false }
    }

    pub fn is_name(&self, name: &str) -> bool {
        self.kind == Kind::Name && self.text == name
    }
}

impl Kind {
    pub const fn compare(relation: Relation) -> Kind {
        Kind::Relation(Sign::Compare(relation))
    }

    /// Whether it only places things on the page.
    pub fn is_layout(self) -> bool {
        matches!(self, Kind::Align | Kind::Gap | Kind::Break)
    }

    pub fn is_punctuation(self) -> bool {
        matches!(self, Kind::Comma | Kind::Period | Kind::Semicolon | Kind::Colon)
    }

    pub fn is_infix(self) -> bool {
        matches!(self, Kind::Relation(_) | Kind::Plus | Kind::Minus | Kind::Joint(_))
    }

    pub fn starts_operand(self) -> bool {
        matches!(self, Kind::Name | Kind::Number | Kind::Hole | Kind::Open(_) | Kind::Fraction | Kind::Root)
    }

    pub fn ends_operand(self) -> bool {
        matches!(self, Kind::Name | Kind::Number | Kind::Hole | Kind::Close(_) | Kind::Mark | Kind::Transpose)
    }

    /// The character that stands for this kind in the grammar.
    pub(super) fn shape(self) -> char {
        match self {
            Kind::Name | Kind::Number | Kind::Hole => 'a',
            Kind::Open(_) => '(',
            Kind::Close(_) => ')',
            Kind::Plus | Kind::Minus => '+',
            Kind::Joint(_) => '*',
            Kind::Raise => '^',
            Kind::Lower => '_',
            Kind::Mark | Kind::Transpose => '\'',
            Kind::Fraction => 'F',
            Kind::Root => 'R',
            Kind::Relation(_) => '=',
            Kind::Hint => 'b',
            Kind::Given => '|',
            Kind::Comma => ',',
            Kind::Colon => ':',
            Kind::ForAll => 'A',
            Kind::If => 'I',
            Kind::Then => 'T',
            _ => '!',
        }
    }
}
