//! What the words of a `\text` say about the formula beside them.

use super::rows::Lead;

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
    let restricting = [
        "if",
        "for",
        "when",
        "whenever",
        "provided",
        "where",
        "with",
        "unless",
        "assuming",
        "some",
        "or",
        "otherwise",
        "subject",
        "such",
    ];
    let first = words(prose).into_iter().next().unwrap_or_default();
    let phrase = words(prose).join(" ") + " ";
    let phrases = ["s t ", "w p ", "w h p ", "in expectation ", "on average ", "holds ", "as soon as ", "as long as "];
    restricting.contains(&first.as_str())
        || phrases.iter().any(|start| phrase.starts_with(start))
        || first.starts_with(['当', '若', '对'])
}
