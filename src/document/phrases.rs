//! What the words of a `\text` say about the formula beside them.

use super::rows::Lead;
use crate::syntax::{Kind, Sign, Token};

fn words(prose: &str) -> Vec<String> {
    prose
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .take(12)
        .map(str::to_lowercase)
        .collect()
}

/// What the words of a `\text` make of the formula after them.
pub fn lead_of(prose: &str) -> Option<Lead> {
    Some(match words(prose).join(" ").as_str() {
        "and" | "且" | "和" | "и" | "et" | "und" => Lead::Separate,
        "or equivalently" | "equivalently" | "iff" | "if and only if" => Lead::Iff,
        "implies" => Lead::Implies,
        "для всех" | "pour tout" | "für alle" | "para todo" | "对所有" | "对任意" | "对于所有" | "对于任意" => {
            Lead::ForAll
        }
        "при" | "если" | "si" | "für" | "falls" | "当" | "若" | "as soon as" | "holds for" => Lead::If,
        "for all" | "for any" | "for every" | "for each" | "and for all" | "and all" => Lead::ForAll,
        "for all integers" | "for any integer" | "for every integer" | "for each integer" => Lead::If,
        "if" | "for" | "when" | "whenever" | "provided" | "provided that" | "as long as" => Lead::If,
        "where" | "with" | "其中" | "где" => Lead::Where,
        _ => return None,
    })
}

pub fn is_reason(prose: &str) -> bool {
    let reasons = ["since", "by", "because", "as", "using", "use", "from", "due", "因为", "由", "根据"];
    prose.starts_with(['(', '（', '[']) || words(prose).first().is_some_and(|first| reasons.contains(&first.as_str()))
}

/// Whether the words cite a class, as in `L\text{-smoothness}`.
pub fn names_class(prose: &str) -> bool {
    let classes = ["convex", "smooth", "lipschitz", "monoton", "coerciv"];
    !restricts(prose) && words(prose).iter().any(|word| classes.iter().any(|class| word.contains(class)))
}

/// Whether the words may restrict the claim, as in "for large k".
pub fn restricts(prose: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: [&str; 33] = [
        "if", "for", "forall", "when", "whenever", "provided", "where", "with", "unless", "except", "assuming", "some", "or",
        "otherwise", "subject", "such", "once", "only if", "only for", "only when", "eventually", "asymptotically",
        "approximately", "infinitely often", "up to", "s t", "w p", "w h p", "in expectation", "on average", "holds",
        "as soon as", "as long as",
    ];
    let phrase = words(prose).join(" ") + " ";
    let opens = |opening: &&str| phrase.strip_prefix(opening).is_some_and(|rest| rest.starts_with(' '));
    OPENINGS.iter().any(opens) || phrase.starts_with(['当', '若', '对'])
}

/// Whether the words, with the rest of their row, say "as k tends to infinity".
pub fn names_limit(prose: &str, rest: &[Token]) -> bool {
    let is_arrow = |word: &str| matches!(word, "to" | "rightarrow");
    let words = words(prose);
    words.first().is_some_and(|first| first == "as")
        && (words.iter().any(|word| is_arrow(word))
            || rest.iter().any(|token| token.kind == Kind::Relation(Sign::Foreign)))
}

/// Whether a formula after the words is supposed or denied, and not claimed.
pub fn supposes(prose: &str) -> bool {
    words(prose).first().is_some_and(|first| matches!(first.as_str(), "suppose" | "assume" | "let" | "not"))
}
