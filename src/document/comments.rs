//! A document that is checked in place: by its `verify` comments, or by inference if it has none.

use super::inference::Inventory;
use super::notation;
use super::script::{Request, Script, Treatment, Writer, conditions, states_relation};
use super::{Math, Options, Part, Setting};
use crate::source::{Diagnostic, Excerpt, Severity, Span};
use crate::syntax::{Dialect, Fault, Keyword, Origin, Passage};
use crate::term::Set;

const UNDECLARED: &str = "it needs assumptions, and the document declares none; `verify init` drafts them";
const INLINE: &str = "an inline formula may be a hypothesis rather than a claim";

/// What the comments since the last display ask of the next one.
struct Pending {
    request: Request,
    inline: bool,
    span: Span,
}

pub fn read(parts: &[Part], options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Script {
    let mut writer = Writer::default();
    writer.script.displays = Some(Default::default());
    if parts.iter().any(|part| matches!(part, Part::Comment(Ok(_)))) {
        commented(parts, options, &mut writer, diagnostics);
    } else {
        inferred(parts, options, &mut writer);
    }
    writer.script
}

fn commented(parts: &[Part], options: &Options, writer: &mut Writer, diagnostics: &mut Vec<Diagnostic>) {
    let (mut words, mut pending, mut started) = (Set::default(), None::<Pending>, false);
    for part in parts {
        match part {
            Part::Comment(Err(fault)) => writer.fail(fault.clone()),
            Part::Comment(Ok(excerpt)) => {
                started = true;
                comment(excerpt, &mut words, &mut pending, writer);
            }
            Part::Math(math) => {
                let applies = |pending: &mut Pending| match math.setting {
                    Setting::Display => true,
                    Setting::InSentence => states_relation(math),
                    Setting::Inline => pending.inline && states_relation(math),
                };
                match pending.take_if(applies) {
                    Some(pending) => writer.all_formulas(math, &pending.request, Origin::Display),
                    None if !started => writer.count(math, Treatment::Skipped),
                    None if math.setting == Setting::Display => {
                        writer.all_formulas(math, &Request::Check(Ok(Vec::new())), Origin::Display)
                    }
                    None if options.inline && states_relation(math) => doubted(math, INLINE, Origin::Inline, writer),
                    None => {
                        if math.setting == Setting::InSentence && states_relation(math) {
                            let note = Diagnostic::new(
                                Severity::Note,
                                math.span,
                                "this `$$` is inside a sentence, so it is not checked",
                            );
                            diagnostics.push(note.with_help("put it on a line of its own, or pass `--inline`"));
                        }
                        writer.count(math, Treatment::Skipped);
                    }
                }
            }
        }
    }
    if let Some(pending) = pending {
        diagnostics.push(Diagnostic::error(pending.span, "no formula follows this comment"));
    }
}

fn comment(excerpt: &Excerpt, words: &mut Set<String>, pending: &mut Option<Pending>, writer: &mut Writer) {
    let passage = Passage::new(excerpt.clone());
    let (first, rest) = (excerpt.text()[..passage.body].trim(), passage.rest().trim());
    if passage.keyword.is_some_and(Keyword::declares) {
        // Only what is being declared can be a new word.
        let names = rest.split(['=', ':', '(']).next().unwrap_or_default().split([',', ' ']);
        words.extend(names.map(|name| name.chars().take_while(char::is_ascii_alphabetic).collect::<String>()));
    }
    let dialect = Dialect::Comment(words);
    let condition = rest.strip_prefix("if").map(|after| excerpt.text().trim_end().len() - after.len());
    let request = match (first, condition) {
        ("if", _) => Request::Check(conditions(excerpt, passage.body, dialect)),
        ("given", Some(from)) => Request::Given(conditions(excerpt, from, dialect)),
        ("given", None) if rest.is_empty() => Request::Given(Ok(Vec::new())),
        ("given", None) => Request::Given(Err(Fault::malformed(
            excerpt.whole(),
            "`given` covers the next display, and takes no formula",
        )
        .help("use `assume`"))),
        ("skip", _) => Request::Skip(None),
        ("inline" | "check", _) if rest.is_empty() => Request::Check(Ok(Vec::new())),
        _ => return writer.statement(&passage, dialect),
    };
    let inline = first == "inline" || pending.as_ref().is_some_and(|earlier| earlier.inline);
    let request = match (pending.take().map(|earlier| (earlier.request, earlier.span)), request) {
        (None, request) => request,
        (Some((earlier, _)), _) if first == "inline" => earlier,
        (Some((Request::Check(earlier), _)), Request::Check(later)) => {
            Request::Check(earlier.and_then(|earlier| Ok([earlier, later?].concat())))
        }
        (Some((Request::Check(Ok(none)), _)), request) if none.is_empty() => request,
        (Some((_, span)), request) => {
            writer.fail(
                Fault::malformed(span, "another comment comes before a display follows this one")
                    .help("for an assumption with conditions, write `given if …`"),
            );
            request
        }
    };
    *pending = Some(Pending { request, inline, span: excerpt.whole() });
}

/// Adds claims that no counterexample counts against.
fn doubted(math: &Math, why: &str, origin: Origin, writer: &mut Writer) {
    let first = writer.script.statements.len();
    writer.all_formulas(math, &Request::Check(Ok(Vec::new())), origin);
    writer.script.statements[first..].iter_mut().for_each(|statement| statement.doubt = Some(why.to_owned()));
}

fn inferred(parts: &[Part], options: &Options, writer: &mut Writer) {
    let texts = parts.iter().filter_map(|part| part.math()?.text.as_ref().ok());
    notation::suggested(texts).iter().for_each(|notation| writer.infer(notation, Span::default()));
    writer.context.indexes.extend(["i", "j", "k", "n", "t"].map(str::to_owned));
    for part in parts {
        match part {
            Part::Comment(Ok(_)) => {}
            Part::Comment(Err(fault)) => writer.fail(fault.clone()),
            Part::Math(math) if math.setting == Setting::Display || options.inline && states_relation(math) => {
                let origin = if math.setting == Setting::Display { Origin::Inferred } else { Origin::Guessed };
                doubted(math, UNDECLARED, origin, writer);
            }
            Part::Math(math) => writer.count(math, Treatment::Skipped),
        }
    }
    let claims = std::mem::take(&mut writer.script.statements);
    let inventory = Inventory::of(claims.iter().filter_map(|claim| claim.formula()));
    writer.script.statements = inventory.statements();
    writer.script.statements.extend(claims.into_iter().map(|mut claim| {
        // A clash of sorts is the author's slip only if each name's sort is well supported.
        if claim.formula().is_some_and(|formula| !inventory.is_sure(formula)) {
            claim.origin = Origin::Guessed;
        }
        claim
    }));
    writer.script.inventory = Some(inventory.into());
}
