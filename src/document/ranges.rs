//! The ways in which a display says what a name ranges over.

use crate::syntax::{Atom, Bracket, Chain, Factor, Formula, Joint, Kind, Link, Script, Sign, Sum, Token, ends};
use crate::term::{Relation, Set};

/// `k = 1, 2, …, N` as `1 <= k <= N`, and `k \in \{1, 2, …\}` as `k >= 1`.
pub fn bounded(mut chains: Vec<Chain>) -> Vec<Chain> {
    if let Some(Chain { links, .. }) = chains.last_mut()
        && let [link @ Link { sign: Sign::In, .. }] = &mut links[..]
        && let Some([first, rest @ ..]) = link.right.factor().and_then(|set| set.inside(&[Bracket::Curly]))
        && rest.last().is_some_and(|last| last.first.is_dots())
    {
        let rest = rest.to_vec();
        (link.sign, link.right) = (Sign::Compare(Relation::Equal), first.first.clone());
        chains.extend(rest);
    }
    let Some(dots) = chains.iter().position(|chain| chain.first.is_dots()) else { return chains };
    let Some(start) = chains[..dots].iter().rposition(|chain| !chain.links.is_empty()) else { return chains };
    let [first @ Link { sign: Sign::Compare(Relation::Equal), .. }] = &chains[start].links[..] else { return chains };
    let end = dots + chains[dots..].iter().take_while(|chain| chain.links.is_empty()).count();
    let Some((least, greatest)) = ends(&first.right, &chains[start + 1..end]) else { return chains };
    let link = |relation, right: &Sum| Link { sign: Sign::Compare(relation), right: right.clone(), ..first.clone() };
    let bounds =
        [link(Relation::GreaterEqual, least)].into_iter().chain(greatest.map(|last| link(Relation::LessEqual, last)));
    let bounds = bounds.map(|link| Chain { first: chains[start].first.clone(), links: vec![link] });
    chains[..start].iter().cloned().chain(bounds).chain(chains[end..].iter().cloned()).collect()
}

/// Supplies the commas that `k = 1, 2 \dots N` leaves out.
pub fn punctuated(tokens: Vec<Token>, indexes: &Set<String>) -> Vec<Token> {
    let mut done: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        let is_gap = |last: &Token| match last.is_name("\\dots") {
            true => matches!(token.kind, Kind::Name | Kind::Number) && !token.is_name("\\dots"),
            false => token.is_name("\\dots") && last.kind == Kind::Number,
        };
        if done.last().is_some_and(is_gap) {
            let is_listed = |item: &&Token| matches!(item.kind, Kind::Number | Kind::Comma) || item.is_name("\\dots");
            let head: Vec<_> = done.iter().rev().take(20).skip_while(is_listed).take(3).collect();
            if let [equals, index, before @ ..] = &head[..]
                && equals.text == "="
                && indexes.contains(&*index.text)
                && before.iter().all(|before| !before.kind.ends_operand() && before.kind != Kind::Lower)
            {
                done.push(Token::new(Kind::Comma, ",", token.span));
            }
        }
        done.push(token);
    }
    done
}

/// Writes `\in \mathbb R_{++}`, and `\in \mathbb N^*` after an index, as bounds. True if one may or may not allow 0.
pub fn read_half_lines(tokens: &mut Vec<Token>, indexes: &Set<String>) -> bool {
    use Relation::{Greater, GreaterEqual};
    let (mut is_open_question, mut at) = (false, 1);
    while let [name, sign, set, rest @ ..] = tokens.get(at - 1..).unwrap_or_default() {
        at += 1;
        let is_whole = matches!(&*set.text, "\\mathbb{N}" | "\\mathbb{Z}") && indexes.contains(&*name.text);
        if sign.kind != Kind::Relation(Sign::In) || !(is_whole || set.text == "\\mathbb{R}") {
            continue;
        }
        let script: Vec<_> = rest.iter().take(6).map(|token| (token.kind, &*token.text)).collect();
        let (length, relation, bound) = match script[..] {
            [(Kind::Mark, "^*" | "^+"), ..] if set.text == "\\mathbb{N}" => (1, GreaterEqual, "1"),
            [(Kind::Mark, "^+"), ..] => (1, GreaterEqual, "0"),
            [(Kind::Lower, _), (_, "0"), ..] if is_whole => (2, GreaterEqual, "0"),
            [(Kind::Lower, _), (_, "{"), (_, "+"), (_, "+"), (_, "}"), ..] => (5, Greater, "0"),
            [(Kind::Lower, _), (_, "{"), (kind, _), (Kind::Number, bound), (_, "}"), ..] => match kind {
                Kind::RightAngle => (5, Greater, bound),
                Kind::Relation(Sign::Compare(relation @ (Greater | GreaterEqual))) => (5, relation, bound),
                _ => continue,
            },
            _ => continue,
        };
        if rest.get(length).is_some_and(|next| matches!(next.kind, Kind::Raise | Kind::Lower | Kind::Mark)) {
            continue;
        }
        is_open_question |= (length, bound) == (1, "0");
        let relation = Token { kind: Kind::Relation(Sign::Compare(relation)), ..sign.clone() };
        let bound = Token::new(Kind::Number, bound.to_owned(), set.span);
        tokens.splice(at - 1..=at + length, [relation, bound]);
    }
    is_open_question
}

/// Adds the names after one `\forall`, with their ranges.
pub fn quantify(formula: &mut Formula, variables: Vec<Chain>) {
    // In `\forall x, \forall s \in [0, 1]` the range is not shared.
    if let Some(last) = formula.variables.last_mut().filter(|last| last.links.is_empty()) {
        let span = last.span();
        let name = |name: &'static str| Factor::new(Atom::Name(name.into()), span);
        let space = Factor { scripts: vec![Script::Sup(name("d"))], ..name("\\mathbb{R}") };
        last.links.push(Link { sign: Sign::In, span, right: space.into(), hints: Vec::new() });
    }
    for mut variable in variables.into_iter().flat_map(untupled) {
        if is_between(&variable) {
            let lower = variable.links.remove(0);
            let first = std::mem::replace(&mut variable.first, lower.right.clone());
            formula.conditions.push(Chain { first, links: vec![lower] });
        }
        formula.variables.push(variable);
    }
}

/// Whether a chain has the shape `0 < s <= N`.
pub fn is_between(chain: &Chain) -> bool {
    let is_number = chain.first.factor().is_some_and(|first| matches!(first.atom, Atom::Number(_)));
    is_number && matches!(&chain.links[..], [lower, _] if lower.right.factor().and_then(Factor::bare_name).is_some())
}

/// `(x, y) \in C \times C` and `(x, y) \in C^2` as `x \in C` and `y \in C`.
fn untupled(variable: Chain) -> Vec<Chain> {
    let parts = || {
        let names = variable.first.factor()?.inside(&[Bracket::Round]).filter(|names| names.len() > 1)?;
        let [range] = &variable.links[..] else { return variable.links.is_empty().then(|| names.to_vec()) };
        let sets = match range.right.factors()? {
            [power] if power.superscript()?.is_number(&names.len().to_string()) && power.scripts.len() == 1 => {
                let set = Factor { scripts: Vec::new(), ..power.clone() };
                vec![set.items().first()?.first.clone(); names.len()]
            }
            sets => sets.iter().map(|set| Factor { joint: Joint::Beside, ..set.clone() }.into()).collect(),
        };
        let ranged =
            |(name, right): (&Chain, Sum)| Chain { links: vec![Link { right, ..range.clone() }], ..name.clone() };
        (sets.len() == names.len()).then(|| names.iter().zip(sets).map(ranged).collect())
    };
    parts().unwrap_or_else(|| vec![variable.clone()])
}

/// Whether the tokens have the `0 < a, b < 1` that may put both names between both bounds.
pub fn may_share_bounds(tokens: &[Token]) -> bool {
    let is_less =
        |token: &Token| matches!(token.kind, Kind::Relation(Sign::Compare(Relation::Less | Relation::LessEqual)));
    let is_name = |run: &[Token]| match run {
        [name] | [name, Token { kind: Kind::Mark, .. }] | [name, Token { kind: Kind::Lower, .. }, _] => {
            name.kind == Kind::Name
        }
        _ => false,
    };
    let same = |left: &[Token], right: &[Token]| {
        left.iter().map(|token| &token.text).eq(right.iter().map(|token| &token.text))
    };
    let sides: Vec<&[Token]> = tokens.split(is_less).collect();
    sides.array_windows().any(|[lower, middle, _]| {
        let names: Vec<&[Token]> = middle.split(|token| token.kind == Kind::Comma).collect();
        lower.last().is_some_and(|last| last.kind == Kind::Number)
            && names.len() > 1
            && names.iter().all(|name| is_name(name))
            && !same(names[0], names[1])
    })
}
