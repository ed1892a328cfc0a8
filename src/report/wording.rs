//! The phrases that all formats share.

use crate::check::{Checked, CheckedStep, Filled, Ran, Status, Unknown, Verdict};
use crate::elaborate::{Displays, EntryId, Item, Theory};
use crate::kernel::witness::Failure;
use crate::numeric::{Runs, StepRuns, Violation, rounded};
use crate::search::witness::show_value;
use crate::source::{Diagnostic, Severity, Span};
use crate::term::Set;

/// An assumption without a name is cited by its text, if that has at most this many characters.
const LONGEST_CITATION: usize = 36;

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn path(theory: &Theory, span: Span) -> &str {
    &theory.sources.files[span.file].path
}

/// `line 14`, or `lines 14, 20`, as seen from a place; a line in another file comes with its path.
pub fn lines(theory: &Theory, ids: &[EntryId], from: Span) -> String {
    let place = |id: &EntryId| {
        let span = theory.entries[*id].span;
        let line = theory.sources.position(span).line;
        if span.file == from.file { line.to_string() } else { format!("{line} of {}", path(theory, span)) }
    };
    let mut places: Vec<String> = ids.iter().map(place).collect();
    places.dedup();
    format!("line{} {}", if places.len() == 1 { "" } else { "s" }, places.join(", "))
}

/// The facts that a proved step cites, by name where they have one.
pub fn citations(theory: &Theory, step: &CheckedStep) -> Vec<String> {
    let own = &theory.entries[step.id];
    let cite = |id: &EntryId| {
        let entry = &theory.entries[*id];
        match (entry.name.as_ref().filter(|_| entry.statement != own.statement), &entry.item) {
            // An equation's number reads as it does in the paper.
            (Some(name), _) if name.starts_with(|first: char| first.is_ascii_digit()) => format!("({name})"),
            (Some(name), _) => name.clone(),
            (None, Item::Assumption(assumed)) if assumed.formula.to_string().len() <= LONGEST_CITATION => {
                assumed.formula.to_string()
            }
            (None, _) => lines(theory, &[*id], own.span),
        }
    };
    let mut seen = Set::default();
    step.uses.iter().map(cite).filter(|citation| seen.insert(citation.clone())).collect()
}

/// What about its reading keeps a step from being checked or refuted, if anything does.
pub fn caveat(theory: &Theory, id: EntryId) -> Option<&str> {
    match &theory.entries[id].item {
        Item::Step(step) => step.caveat.as_deref(),
        Item::Unchecked { reason } => Some(reason),
        _ => None,
    }
}

/// A few words on how a step came to its verdict.
pub fn remark(checked: &Checked, step: &CheckedStep) -> String {
    let theory = &checked.theory;
    let lines = |ids: &[EntryId]| lines(theory, ids, theory.entries[step.id].span);
    match &step.verdict {
        Verdict::Proved(_) if step.uses.is_empty() => "needs no assumption".into(),
        Verdict::Proved(_) => format!("by {}", citations(theory, step).join(", ")),
        Verdict::Refuted(_) if !step.inherits.is_empty() => {
            format!("inherits the mistake at {}", lines(&step.inherits))
        }
        Verdict::Unknown(_) if !step.inherits.is_empty() => {
            let is_refuted = |id: &EntryId| checked.step(*id).is_some_and(|root| root.verdict.is_refuted());
            let refuted: Vec<EntryId> = step.inherits.iter().copied().filter(is_refuted).collect();
            let (roots, verb) =
                (lines(&step.inherits), |lines: &str| if lines.starts_with("lines") { "are" } else { "is" });
            match lines(&refuted) {
                _ if refuted.is_empty() => format!("would follow from {roots}, which {} unknown too", verb(&roots)),
                same if same == roots => format!("would follow from {roots}, which {} refuted", verb(&roots)),
                some => format!("would follow from {roots}, but {some} {} refuted", verb(&some)),
            }
        }
        Verdict::Refuted(example) => example.condition.iter().map(|when| format!("false when {when}")).collect(),
        Verdict::Unknown(Unknown::Contradiction(id)) => format!("below the contradiction at {}", lines(&[*id])),
        Verdict::Unknown(Unknown::NotUnderstood(reason)) => {
            format!("not checked: {}", reason.split_once("; ").map_or(&reason[..], |(cause, _)| cause))
        }
        Verdict::Unknown(Unknown::Pending) => "still being checked".into(),
        Verdict::Unknown(Unknown::Stopped(_)) if caveat(theory, step.id).is_some() => {
            "may need more declarations".into()
        }
        Verdict::Unknown(Unknown::Stopped(_)) => String::new(),
    }
}

/// `?c = 1/L`, for each hole of a step.
pub fn hole_values(step: &CheckedStep) -> Vec<String> {
    step.holes().iter().map(|(hole, value)| format!("{hole} = {value}")).collect()
}

/// What there is to say about the values of a step's holes.
pub fn hole_remarks(step: &CheckedStep) -> Vec<String> {
    const LONGEST_INSTANCE: usize = 320;
    let remarks = |filled: &Filled| {
        let worst = filled.worst.iter().map(|worst| match worst.char_indices().nth(LONGEST_INSTANCE) {
            Some((end, _)) => format!("worst case: {}… (`--json` gives all of it)", &worst[..end]),
            None => format!("worst case: {worst}"),
        });
        filled.remarks.iter().cloned().chain(worst).collect()
    };
    step.filled.as_deref().map(remarks).unwrap_or_default()
}

fn both_sides(left: &str, right: &str) -> String {
    if left == right {
        format!("here both sides are {left}")
    } else {
        format!("here the left side is {left} and the right side {right}")
    }
}

pub fn failure(failure: &Failure) -> String {
    match failure {
        Failure::Sides(left, right) => both_sides(&show_value(left), &show_value(right)),
        Failure::False => "this fails in the counterexample".into(),
        Failure::Undefined(cause, term) => format!("here `{term}` is undefined: {cause}"),
    }
}

pub fn violation(violation: &Violation) -> String {
    match violation.sides {
        Some((left, right)) => {
            both_sides(&rounded(left), &rounded(right)) + if violation.sampled { ", by sampling" } else { "" }
        }
        None => "here a term is undefined".into(),
    }
}

/// How a step fared in the runs.
pub fn runs_remark(runs: &StepRuns) -> String {
    let instances = counted(runs.instances, "instance");
    let mut parts = vec![match (runs.instances, runs.violations) {
        (0, _) => runs.not_exercised.clone().unwrap_or_else(|| "no instance exercised it".into()),
        (_, 0) => instances,
        (_, violations) => format!("on {violations} of {instances}"),
    }];
    parts.extend(runs.worst_ratio.map(|ratio| format!("worst ratio {}", rounded(ratio))));
    parts.extend(runs.rate.as_ref().map(ToString::to_string));
    parts.join("; ")
}

/// `held`, `violated` or `untried`.
pub fn runs_verdict(runs: &StepRuns) -> &'static str {
    match (runs.violations, runs.instances) {
        (1.., _) => "violated",
        (0, 0) => "untried",
        _ => "held",
    }
}

fn tally<'a>(kinds: &[&str], found: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let count = |kind: &&str| Some(found.clone().filter(|other| other == kind).count()).filter(|count| *count > 0);
    kinds.iter().filter_map(|kind| Some(format!("{} {kind}", count(kind)?))).collect()
}

fn with_problems(mut parts: Vec<String>, diagnostics: &[Diagnostic]) -> String {
    for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
        let count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        parts.extend((count > 0).then(|| counted(count, noun)));
    }
    parts.join(", ")
}

/// `7 proved, 2 refuted; 1 step only inherits its problem`.
pub fn summary(checked: &Checked) -> String {
    let parts = match (checked.status(), checked.steps.len()) {
        (Status::Passed, count @ 2..) => vec![format!("all {count} steps proved")],
        _ => tally(&["proved", "refuted", "unknown"], checked.steps.iter().map(|step| step.verdict.name())),
    };
    let summary = with_problems(parts, &checked.diagnostics);
    match checked.steps.iter().filter(|step| !step.inherits.is_empty()).count() {
        0 => summary,
        1 => format!("{summary}; 1 step only inherits its problem"),
        count => format!("{summary}; {count} steps only inherit their problem"),
    }
}

/// What became of a document's displayed formulas.
pub fn displays(theory: &Theory) -> Option<String> {
    let Displays { checked, given, skipped, not_understood } = theory.displays?;
    let all = counted(checked + given + skipped + not_understood, "display");
    Some(format!("{all}: {checked} checked, {given} given, {skipped} skipped, {not_understood} not understood"))
}

/// `ran 8 instances (quadratic, logistic): 11 held, 1 violated`.
pub fn runs_summary(runs: &Runs) -> String {
    let families: Vec<&str> = runs.families.iter().map(|family| family.name()).collect();
    let families = if families.is_empty() { String::new() } else { format!(" ({})", families.join(", ")) };
    let parts = tally(&["held", "violated", "untried"], runs.steps.values().map(runs_verdict));
    format!("ran {}{families}: {}", counted(runs.instances, "instance"), parts.join(", "))
}

pub fn ran_summary(ran: &Ran) -> String {
    with_problems((!ran.steps.is_empty()).then(|| runs_summary(&ran.runs)).into_iter().collect(), &ran.diagnostics)
}
