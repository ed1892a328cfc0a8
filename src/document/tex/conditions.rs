//! The tests with which macros look at their arguments.

use super::{Input, Tex, Unit};
use crate::source::limits;

/// The branch that the test `name` chooses; `None` if it is no test, or one that cannot be decided.
pub fn branch(name: &str, input: &mut Input) -> Option<Vec<Tex>> {
    let test = name.trim_end_matches(['T', 'F']);
    let mut is =
        |wanted: &str| Some(input.argument()?.0.iter().any(|token| token.unit == Unit::Primitive(wanted.into())));
    let (holds, branches) = match test {
        "IfBoolean" => (is("BooleanTrue")?, &name[test.len()..]),
        "IfNoValue" => (is("NoValue")?, &name[test.len()..]),
        "IfValue" => (!is("NoValue")?, &name[test.len()..]),
        "@ifstar" => (input.eat('*').is_some(), "TF"),
        "ifstrempty" | "ifblank" | "@ifmtarg" => (is_empty(&input.argument()?.0), "TF"),
        "ifthenelse" => (comparison(input)?, "TF"),
        "ifmmode" => return Some(up_to_fi(true, input)),
        "ifx" => return Some(up_to_fi(are_alike(input)?, input)),
        _ => return None,
    };
    let mut chosen = Vec::new();
    for branch in branches.chars() {
        let tokens = input.argument()?.0;
        if holds == (branch == 'T') {
            chosen = tokens;
        }
    }
    Some(chosen)
}

fn is_empty(tokens: &[Tex]) -> bool {
    tokens.iter().all(Tex::is_blank)
}

/// The `{\equal{a}{b}}` or `{\isempty{a}}` of `\ifthenelse`.
fn comparison(input: &mut Input) -> Option<bool> {
    let mut test = Input::of(input.argument()?.0);
    let name = test.find(|token| !token.is_blank())?;
    let left = test.argument()?.0;
    let holds = match name.command()? {
        "isempty" => is_empty(&left),
        "equal" => left.iter().map(|token| &token.unit).eq(test.argument()?.0.iter().map(|token| &token.unit)),
        _ => return None,
    };
    test.all(|rest| rest.is_blank()).then_some(holds)
}

/// Whether the next two tokens mean the same, if their spelling shows it.
fn are_alike(input: &mut Input) -> Option<bool> {
    let (left, right) = (input.find(|token| !token.is_blank())?, input.find(|token| !token.is_blank())?);
    let is_character = |token: &Tex| matches!(token.unit, Unit::Char(_));
    (left.unit == right.unit || is_character(&left) || is_character(&right)).then_some(left.unit == right.unit)
}

/// Reads `… \else … \fi`, and returns one of its parts.
fn up_to_fi(mut is_chosen: bool, input: &mut Input) -> Vec<Tex> {
    let (mut chosen, mut depth) = (Vec::<Tex>::new(), 0);
    for token in input.take(limits::EXPANSION) {
        match token.command().unwrap_or_default() {
            "fi" if depth == 0 => break,
            "else" if depth == 0 => is_chosen = !is_chosen,
            name => {
                depth += nesting(name);
                chosen.extend(is_chosen.then_some(token));
            }
        }
    }
    // In `\expandafter\next\fi` it only serves to get past the `\fi`.
    if let Some(at) = chosen.len().checked_sub(2).filter(|at| chosen[*at].command() == Some("expandafter")) {
        chosen.remove(at);
    }
    chosen
}

/// 1 for a command that a `\fi` closes, and -1 for `\fi`.
pub fn nesting(command: &str) -> isize {
    match command {
        "fi" => -1,
        "iff" | "ifthenelse" | "iftoggle" | "ifstrempty" | "ifblank" => 0,
        _ => command.starts_with("if").into(),
    }
}
