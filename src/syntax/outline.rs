//! Cuts a proof file into statements, by `grammars/proof.pest`.

use pest::Parser;

use crate::source::{Diagnostic, Excerpt, Span, nearest};
use crate::term::Set;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/proof.pest"]
pub struct Outline;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Keyword {
    Real,
    Nat,
    Index,
    Vector,
    Function,
    Operator,
    Set,
    Random,
    Define,
    Assume,
    Lemma,
    Theorem,
    Have,
    Proof,
    Qed,
    Section,
    End,
    Document,
    Notation,
    Given,
    Check,
    Skip,
}

const KEYWORDS: [(&str, Keyword); 24] = [
    ("real", Keyword::Real),
    ("nat", Keyword::Nat),
    ("index", Keyword::Index),
    ("vector", Keyword::Vector),
    ("function", Keyword::Function),
    ("operator", Keyword::Operator),
    ("set", Keyword::Set),
    ("random", Keyword::Random),
    ("define", Keyword::Define),
    ("assume", Keyword::Assume),
    ("lemma", Keyword::Lemma),
    ("theorem", Keyword::Theorem),
    ("corollary", Keyword::Theorem),
    ("proposition", Keyword::Theorem),
    ("have", Keyword::Have),
    ("proof", Keyword::Proof),
    ("qed", Keyword::Qed),
    ("section", Keyword::Section),
    ("end", Keyword::End),
    ("document", Keyword::Document),
    ("notation", Keyword::Notation),
    ("given", Keyword::Given),
    ("check", Keyword::Check),
    ("skip", Keyword::Skip),
];

impl Keyword {
    fn named(word: &str) -> Option<Keyword> {
        KEYWORDS.iter().find(|(name, _)| *name == word).map(|(_, keyword)| *keyword)
    }

    pub fn is_one(word: &str) -> bool {
        Keyword::named(word).is_some()
    }

    /// Whether the statement brings in names.
    pub fn declares(self) -> bool {
        use Keyword::*;
        matches!(self, Real | Nat | Index | Vector | Function | Operator | Set | Random | Define)
    }

    /// Whether the statement is about a document.
    pub fn points(self) -> bool {
        matches!(self, Keyword::Document | Keyword::Notation | Keyword::Given | Keyword::Check | Keyword::Skip)
    }
}

/// The text of one statement, without comments.
#[derive(Clone, Debug)]
pub struct Passage {
    /// `None` for text that no keyword starts.
    pub keyword: Option<Keyword>,
    pub excerpt: Excerpt,
    /// Where the text after the keyword starts.
    pub body: usize,
}

impl Passage {
    pub fn new(excerpt: Excerpt) -> Passage {
        let (word, body) = opening(excerpt.text());
        Passage { keyword: Keyword::named(word), excerpt, body }
    }

    pub fn rest(&self) -> &str {
        &self.excerpt.text()[self.body..]
    }

    /// The keyword that the first word is, or was probably meant to be.
    pub fn intended(&self) -> Option<&'static str> {
        let word = self.excerpt.text()[..self.body].trim();
        KEYWORDS
            .iter()
            .find(|(name, keyword)| *name == word && !keyword.points())
            .map(|(name, _)| *name)
            .or_else(|| intended(word))
    }
}

/// The first word of a line, and where it ends.
fn opening(line: &str) -> (&str, usize) {
    let word = Outline::parse(Rule::opening, line).ok().and_then(|mut pairs| pairs.next());
    word.map_or(("", 0), |word| (word.as_str(), word.as_span().end()))
}

fn intended(word: &str) -> Option<&'static str> {
    match word.to_lowercase().as_str() {
        "suppose" | "assumption" | "assuming" => Some("assume"),
        "let" | "def" | "definition" => Some("define"),
        "claim" => Some("lemma"),
        "scalar" | "constant" => Some("real"),
        "natural" | "integer" | "int" => Some("nat"),
        "indices" => Some("index"),
        _ => nearest(word, KEYWORDS.iter().filter(|(_, keyword)| !keyword.points()).map(|(name, _)| *name)),
    }
}

/// The statements of a file. A misspelt keyword is reported, and then read as what it was meant to be.
pub fn passages(text: &str, file: usize, diagnostics: &mut Vec<Diagnostic>) -> Vec<Passage> {
    let pairs = Outline::parse(Rule::file, text).into_iter().flatten().filter(|pair| pair.as_rule() == Rule::code);
    let lines: Vec<_> = pairs.map(|code| (code.as_str(), code.as_span().start(), opening(code.as_str()))).collect();
    let has_document = lines.iter().any(|(_, _, (word, _))| *word == "document");
    let keyword = |word| Keyword::named(word).filter(|keyword| has_document || !keyword.points());

    // A line that starts with one of the file's own names is never taken for a misspelt keyword.
    let mut names = Set::default();
    let mut declaring = false;
    for (line, _, (word, _)) in &lines {
        declaring = keyword(word).map_or(declaring && intended(word).is_none(), Keyword::declares);
        if declaring {
            names.extend(line.split(|letter: char| !letter.is_ascii_alphabetic()));
        }
    }

    let mut passages: Vec<Passage> = Vec::new();
    let mut continues = false;
    for (line, start, (word, body)) in lines {
        let span = Span { file, start, end: start + line.len() };
        let mut keyword = keyword(word);
        let ordinary = continues || names.contains(word) || word == "and" || super::is_operator_word(word);
        if keyword.is_none()
            && !ordinary
            && let Some(meant) = intended(word)
        {
            let error = Diagnostic::error(Span { end: start + body, ..span }, format!("`{word}` is not a keyword"));
            diagnostics.push(error.with_help(format!("did you mean `{meant}`?")));
            keyword = Keyword::named(meant);
        }
        continues = line.trim_end().ends_with(',') || line.split_whitespace().next_back() == Some("by");
        // A title is one line, so that it cannot swallow a statement.
        let is_open = |last: &&mut Passage| {
            !matches!(last.keyword, Some(Keyword::Section | Keyword::End | Keyword::Proof | Keyword::Qed))
        };
        match passages.last_mut().filter(|_| keyword.is_none()).filter(is_open) {
            Some(last) => {
                last.excerpt.insert("\n", Span { end: start, ..span });
                last.excerpt.copy(line, span);
            }
            None => {
                let mut excerpt = Excerpt::default();
                excerpt.copy(line, span);
                passages.push(Passage { keyword, excerpt, body });
            }
        }
    }
    passages
}
