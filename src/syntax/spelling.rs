//! What each word, command and character stands for.

use super::{Bracket, Joint, Kind, Sign};
use crate::term::Relation;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Spelled {
    Token(Kind),
    Name(&'static str),
    Space,
    Nothing,
    /// `\left` or `\right`: tells which way the next bar faces.
    Side {
        opens: bool,
    },
    /// Changes how its argument looks, and not what it means.
    Font,
    /// Its argument is a word.
    Upright,
    Text,
    /// Makes a new name of its argument.
    Accent(&'static str),
    /// Its argument is annotation.
    Drop {
        leaves_gap: bool,
    },
    /// `\underbrace`: the script after its argument is a caption.
    Captioned,
    /// `\overset` and `\underset`.
    Stacked {
        below: bool,
    },
    Environment,
    /// `\kern`: a length follows, without braces.
    Length,
    /// `\fbox`: its argument is text, which may be one formula.
    Boxed,
    /// `\intertext`: prose between two rows.
    Interlude,
}

#[rustfmt::skip]
const GREEK: [(&str, &str); 41] = [
    ("alpha", "α"), ("beta", "β"), ("gamma", "γ"), ("delta", "δ"), ("epsilon", "εϵ"), ("zeta", "ζ"), ("eta", "η"),
    ("theta", "θ"), ("vartheta", "ϑ"), ("iota", "ι"), ("kappa", "κ"), ("lambda", "λ"), ("mu", "μµ"), ("nu", "ν"),
    ("xi", "ξ"), ("pi", "π"), ("varpi", "ϖ"), ("rho", "ρ"), ("varrho", "ϱ"), ("sigma", "σ"), ("varsigma", "ς"),
    ("tau", "τ"), ("upsilon", "υ"), ("phi", "φϕ"), ("varphi", ""), ("chi", "χ"), ("psi", "ψ"), ("omega", "ω"),
    ("Gamma", "Γ"), ("Delta", "Δ∆"), ("Theta", "Θ"), ("Lambda", "Λ"), ("Xi", "Ξ"), ("Pi", "Π"), ("Sigma", "Σ"),
    ("Upsilon", "Υ"), ("Phi", "Φ"), ("Psi", "Ψ"), ("Omega", "Ω\u{2126}"), ("ell", "ℓ"), ("varkappa", "ϰ"),
];

pub fn greek(word: &str) -> Option<&'static str> {
    let word = match word {
        "varepsilon" => "epsilon",
        _ if word.starts_with("var") && word[3..].starts_with(char::is_uppercase) => &word[3..],
        _ => word,
    };
    GREEK.iter().map(|(name, _)| *name).find(|name| *name == word)
}

/// The one spelling of a word that names an operation.
pub fn operator_word(word: &str) -> Option<&'static str> {
    const WORDS: [&str; 17] = [
        "grad", "subgrad", "sqrt", "abs", "exp", "log", "max", "min", "sum", "prod", "prox", "proj", "ceil", "floor",
        "argmin", "inf", "sup",
    ];
    match word {
        "ln" => Some("log"),
        "nabla" => Some("grad"),
        "Prox" => Some("prox"),
        "Proj" => Some("proj"),
        "Argmin" => Some("argmin"),
        _ => WORDS.into_iter().find(|known| *known == word),
    }
}

pub fn is_operator_word(name: &str) -> bool {
    operator_word(name).is_some() || name == "\\mathbb{E}"
}

pub fn is_expectation(name: &str) -> bool {
    matches!(name, "E" | "\\mathbb{E}")
}

/// Whether a name, with brackets after it, can only be a big or little O.
pub fn is_order(name: &str) -> bool {
    matches!(name, "O" | "o" | "\\mathcal{O}" | "\\tilde{O}" | "\\tilde{\\mathcal{O}}")
}

/// Whether a name is a LaTeX command that the language does not know.
pub fn is_foreign(name: &str) -> bool {
    name.starts_with('\\') && !name.contains('{') && name != "\\dots" || name.ends_with("{grad}")
}

pub fn keyword(word: &str) -> Option<Kind> {
    Some(match word {
        "forall" => Kind::ForAll,
        "if" => Kind::If,
        "then" => Kind::Then,
        "and" => Kind::Comma,
        "in" => Kind::Relation(Sign::In),
        "is" => Kind::Relation(Sign::Is),
        "minimizes" | "minimises" => Kind::Relation(Sign::Minimizes),
        "over" => Kind::Relation(Sign::Over),
        _ => return None,
    })
}

const fn compare(relation: Relation) -> Spelled {
    Spelled::Token(Kind::compare(relation))
}

/// Whether a command has a meaning without being defined.
pub fn is_command(name: &str) -> bool {
    command(name).is_some()
}

/// A command, without its backslash.
pub fn command(name: &str) -> Option<Spelled> {
    use Spelled::*;
    Some(match name {
        "le" | "leq" | "leqslant" | "leqq" => compare(Relation::LessEqual),
        "ge" | "geq" | "geqslant" | "geqq" => compare(Relation::GreaterEqual),
        "lt" => compare(Relation::Less),
        "gt" => compare(Relation::Greater),
        "ne" | "neq" => compare(Relation::NotEqual),
        "coloneqq" | "coloneq" | "triangleq" | "defeq" | "eqqcolon" | "eqdef" | "doteq" | "equiv" => {
            Token(Kind::Relation(Sign::Defines))
        }
        "in" => Token(Kind::Relation(Sign::In)),
        "sim" => Token(Kind::Relation(Sign::DrawnFrom)),
        "approx" | "simeq" | "lesssim" | "gtrsim" | "ll" | "gg" | "preceq" | "succeq" | "prec" | "succ" | "propto"
        | "to" | "rightarrow" | "longrightarrow" | "mapsto" | "gets" | "leftarrow" | "subset" | "subseteq"
        | "supset" | "supseteq" | "notin" | "ni" | "asymp" | "cong" | "perp" | "preccurlyeq" | "succcurlyeq"
        | "lessapprox" | "gtrapprox" | "nleq" | "ngeq" | "lneq" | "gneq" => Token(Kind::Relation(Sign::Foreign)),
        "implies" | "Rightarrow" | "Longrightarrow" | "Downarrow" | "therefore" => Token(Kind::Implies),
        "iff" | "Leftrightarrow" | "Longleftrightarrow" | "leftrightarrow" | "longleftrightarrow" | "Updownarrow" => {
            Token(Kind::Iff)
        }
        "cdot" | "cdotp" | "bullet" | "centerdot" => Token(Kind::Joint(Joint::Dot)),
        "times" | "ast" | "star" => Token(Kind::Joint(Joint::Times)),
        "div" | "slash" => Token(Kind::Joint(Joint::Over)),
        "frac" | "tfrac" | "dfrac" | "cfrac" | "nicefrac" | "sfrac" | "flatfrac" => Token(Kind::Fraction),
        "sqrt" => Token(Kind::Root),
        "top" | "intercal" => Token(Kind::Transpose),
        "prime" => Token(Kind::Mark),
        "|" | "Vert" | "parallel" => Token(Kind::Bar(Bracket::Norm)),
        "vert" => Token(Kind::Bar(Bracket::Abs)),
        "mid" => Token(Kind::Given),
        "lVert" => Token(Kind::Open(Bracket::Norm)),
        "rVert" => Token(Kind::Close(Bracket::Norm)),
        "lvert" => Token(Kind::Open(Bracket::Abs)),
        "rvert" => Token(Kind::Close(Bracket::Abs)),
        "langle" | "lang" => Token(Kind::Open(Bracket::Angle)),
        "rangle" | "rang" => Token(Kind::Close(Bracket::Angle)),
        "{" | "lbrace" => Token(Kind::Open(Bracket::Curly)),
        "}" | "rbrace" => Token(Kind::Close(Bracket::Curly)),
        "lbrack" => Token(Kind::Open(Bracket::Square)),
        "rbrack" => Token(Kind::Close(Bracket::Square)),
        "lparen" => Token(Kind::Open(Bracket::Round)),
        "rparen" => Token(Kind::Close(Bracket::Round)),
        "lceil" => Token(Kind::Open(Bracket::Ceil)),
        "rceil" => Token(Kind::Close(Bracket::Ceil)),
        "lfloor" => Token(Kind::Open(Bracket::Floor)),
        "rfloor" => Token(Kind::Close(Bracket::Floor)),
        "forall" => Token(Kind::ForAll),
        "colon" => Token(Kind::Colon),
        "\\" | "cr" | "newline" => Token(Kind::Break),
        "quad" | "qquad" | "hfill" | "eqno" | "leqno" => Token(Kind::Gap),
        // Markdown authors escape these to keep them from becoming emphasis.
        "_" => Token(Kind::Lower),
        "*" => Token(Kind::Joint(Joint::Times)),
        "nabla" | "triangledown" | "bigtriangledown" => Name("grad"),
        "partial" => Name("subgrad"),
        "triangleright" | "vartriangleright" | "rhd" => Name("\\because"),
        "dots" | "cdots" | "ldots" | "vdots" | "dotsb" | "dotsc" | "hdots" => Name("\\dots"),
        "," | ";" | ":" | ">" | " " | "\n" | "\r" | "\t" | "\u{A0}" | "enspace" | "thinspace" | "medspace"
        | "thickspace" | "space" | "enskip" => Space,
        "left" | "mleft" | "bigl" | "Bigl" | "biggl" | "Biggl" => Side { opens: true },
        "right" | "mright" | "bigr" | "Bigr" | "biggr" | "Biggr" => Side { opens: false },
        "!" | "/" | "big" | "Big" | "bigg" | "Bigg" | "bigm" | "Bigm" | "biggm" | "Biggm" | "upshape" | "smallskip"
        | "medskip" | "bigskip" | "hfil" | "IEEEyessubnumber" | "middle" | "limits" | "nolimits" | "displaystyle"
        | "textstyle" | "scriptstyle" | "scriptscriptstyle" | "nonumber" | "notag" | "qedhere" | "qed" | "bf"
        | "rm" | "it" | "sf" | "boldmath" | "tiny" | "scriptsize" | "footnotesize" | "small" | "normalsize"
        | "large" | "Large" | "allowbreak" | "displaybreak" | "nobreak" | "relax" | "protect" | "negthinspace"
        | "negmedspace" | "negthickspace" | "mathstrut" | "strut" | "xspace" | "pause" | "IEEEnonumber"
        | "IEEEyesnumber" | "blacksquare" | "blacktriangleleft" | "checkmark" | "square" | "Box" | "MoveEqLeft"
        | "ignorespaces" => Nothing,
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "bold" | "mathbfit" | "symbf" | "vec" | "mathit" | "mathnormal"
        | "boxed" | "ensuremath" | "mathop" | "mathrel" | "mathbin" | "mathord" | "mathopen" | "mathclose"
        | "mathinner" | "smash" | "mathclap" | "mathllap" | "mathrlap" | "lefteqn" | "shoveleft" | "shoveright"
        | "cancel" | "bcancel" | "xcancel" | "substack" | "alert" => Font,
        "operatorname" | "operatornamewithlimits" | "mathrm" | "mathsf" | "mathtt" => Upright,
        "text" | "textrm" | "textnormal" | "textup" | "textit" | "textbf" | "textsf" | "texttt" | "textsc" | "mbox"
        | "hbox" | "emph" => Text,
        "intertext" | "shortintertext" => Interlude,
        "tilde" | "widetilde" => Accent("tilde"),
        "bar" | "overline" | "widebar" => Accent("bar"),
        "hat" | "widehat" => Accent("hat"),
        "check" | "widecheck" => Accent("check"),
        "underline" => Accent("underline"),
        "breve" => Accent("breve"),
        "dot" => Accent("dot"),
        "ddot" => Accent("ddot"),
        "mathcal" | "cal" | "mathscr" => Accent("mathcal"),
        "mathbb" | "Bbb" | "mathds" | "mathbbm" => Accent("mathbb"),
        "mathfrak" => Accent("mathfrak"),
        "label" | "tag" | "ref" | "eqref" | "cref" | "Cref" | "cite" | "footnote" | "vspace" | "mspace" | "phantom"
        | "hphantom" | "vphantom" | "color" | "textcolor" | "noalign" | "index" | "stepcounter" | "refstepcounter"
        | "autoref" | "citep" | "citet" => Drop { leaves_gap: false },
        "hspace" => Drop { leaves_gap: true },
        "kern" | "mkern" | "vskip" | "hskip" | "mskip" => Length,
        "fbox" | "framebox" => Boxed,
        "underbrace" | "overbrace" | "underbracket" | "overbracket" => Captioned,
        "overset" | "stackrel" => Stacked { below: false },
        "underset" => Stacked { below: true },
        "begin" | "end" => Environment,
        _ => Name(operator_word(name).or_else(|| greek(name))?),
    })
}

/// The plain form of a full-width, bold or italic character.
pub fn plain(character: char) -> char {
    const GREEK_BLOCK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΘΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
    let code = u32::from(character);
    let mapped = match code {
        0xFF01..=0xFF5E => char::from_u32(code - 0xFEE0),
        0x1D400..=0x1D49B => ('A'..='Z').chain('a'..='z').nth((code - 0x1D400) as usize % 52),
        0x1D6A8..=0x1D755 => GREEK_BLOCK.chars().nth((code - 0x1D6A8) as usize % 58),
        0x210E => Some('h'),
        _ => None,
    };
    mapped.unwrap_or(character)
}

/// A character in its plain form.
pub fn character(character: char) -> Option<Spelled> {
    use Spelled::*;
    Some(match character {
        '(' => Token(Kind::Open(Bracket::Round)),
        ')' => Token(Kind::Close(Bracket::Round)),
        '[' | '【' => Token(Kind::Open(Bracket::Square)),
        ']' | '】' => Token(Kind::Close(Bracket::Square)),
        '{' => Token(Kind::Open(Bracket::Brace)),
        '}' => Token(Kind::Close(Bracket::Brace)),
        '⟨' | '\u{2329}' | '\u{3008}' => Token(Kind::Open(Bracket::Angle)),
        '⟩' | '\u{232A}' | '\u{3009}' => Token(Kind::Close(Bracket::Angle)),
        '⌈' => Token(Kind::Open(Bracket::Ceil)),
        '⌉' => Token(Kind::Close(Bracket::Ceil)),
        '⌊' => Token(Kind::Open(Bracket::Floor)),
        '⌋' => Token(Kind::Close(Bracket::Floor)),
        '|' | '∣' => Token(Kind::Bar(Bracket::Abs)),
        '‖' | '∥' => Token(Kind::Bar(Bracket::Norm)),
        '<' => Token(Kind::LeftAngle),
        '>' => Token(Kind::RightAngle),
        '=' => compare(Relation::Equal),
        '≤' | '⩽' | '≦' => compare(Relation::LessEqual),
        '≥' | '⩾' | '≧' => compare(Relation::GreaterEqual),
        '≠' => compare(Relation::NotEqual),
        '≔' | '≜' | '≡' => Token(Kind::Relation(Sign::Defines)),
        '∈' => Token(Kind::Relation(Sign::In)),
        '∼' => Token(Kind::Relation(Sign::DrawnFrom)),
        '≈' | '≲' | '≳' | '≪' | '≫' | '→' | '←' | '⪯' | '⪰' | '⊂' | '⊆' | '∉' => {
            Token(Kind::Relation(Sign::Foreign))
        }
        '⇒' | '⟹' | '∴' => Token(Kind::Implies),
        '⇔' | '⟺' | '↔' => Token(Kind::Iff),
        '+' => Token(Kind::Plus),
        '-' | '−' | '–' | '‐' | '‑' => Token(Kind::Minus),
        '*' | '×' | '∗' | '⋆' => Token(Kind::Joint(Joint::Times)),
        '·' | '⋅' | '∙' => Token(Kind::Joint(Joint::Dot)),
        '/' | '∕' | '÷' | '⁄' => Token(Kind::Joint(Joint::Over)),
        '^' => Token(Kind::Raise),
        '_' => Token(Kind::Lower),
        '\'' | '′' | '’' => Token(Kind::Mark),
        '⊤' => Token(Kind::Transpose),
        ',' | '、' => Token(Kind::Comma),
        ':' => Token(Kind::Colon),
        ';' => Token(Kind::Semicolon),
        '.' | '。' => Token(Kind::Period),
        '&' => Token(Kind::Align),
        '∀' => Token(Kind::ForAll),
        '~' => Space,
        '∎' | '□' => Nothing,
        '∇' | '▽' => Name("grad"),
        '∂' => Name("subgrad"),
        '√' => Name("sqrt"),
        '∑' => Name("sum"),
        '∏' => Name("prod"),
        '𝔼' => Name("\\mathbb{E}"),
        'ℝ' => Name("\\mathbb{R}"),
        'ℕ' => Name("\\mathbb{N}"),
        'ℒ' => Name("\\mathcal{L}"),
        'ℱ' => Name("\\mathcal{F}"),
        'ŷ' => Name("\\hat{y}"),
        'ȳ' => Name("\\bar{y}"),
        'ỹ' => Name("\\tilde{y}"),
        'ĝ' => Name("\\hat{g}"),
        'ḡ' => Name("\\bar{g}"),
        'ṽ' => Name("\\tilde{v}"),
        'ŵ' => Name("\\hat{w}"),
        'ẑ' => Name("\\hat{z}"),
        '…' | '⋯' | '⋮' => Name("\\dots"),
        '∞' => Name("\\infty"),
        '∫' => Name("\\int"),
        '!' => Name("\\factorial"),
        _ => Name(GREEK.iter().find(|(_, letters)| letters.contains(character))?.0),
    })
}

/// The accent that a combining character puts on the letter before it.
pub fn combining(character: char) -> Option<&'static str> {
    match character {
        '\u{302}' => Some("hat"),
        '\u{303}' => Some("tilde"),
        '\u{304}' | '\u{305}' => Some("bar"),
        _ => None,
    }
}

/// For a raised or lowered character: which of the two, and the character on the line.
pub fn script(character: char) -> Option<(Kind, char)> {
    let among = |small: &str, full: &str| small.chars().zip(full.chars()).find(|(small, _)| *small == character);
    let raised = among("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏᵐⁿˢᵗᵀᴺ", "0123456789+-()ijkmnstTN").map(|(_, full)| (Kind::Raise, full));
    raised.or_else(|| among("₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₘₙₛₜ", "0123456789+-=ijkmnst").map(|(_, full)| (Kind::Lower, full)))
}

pub fn vulgar_fraction(character: char) -> Option<[&'static str; 2]> {
    match character {
        '½' => Some(["1", "2"]),
        '⅓' => Some(["1", "3"]),
        '⅔' => Some(["2", "3"]),
        '¼' => Some(["1", "4"]),
        '¾' => Some(["3", "4"]),
        _ => None,
    }
}
