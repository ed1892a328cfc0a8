//! One JSON object for each file.

use serde_json::{Value, json};

use super::findings::Kind;
use super::wording;
use crate::check::{Checked, CheckedStep, Ran, Unknown, Verdict};
use crate::elaborate::{Displays, EntryId, Item, Theory};
use crate::kernel::witness::Failure;
use crate::numeric::{Decay, StepRuns};
use crate::search::witness::show_value;
use crate::source::{Diagnostic, Span};
use crate::term::Style;

pub fn check(checked: &Checked) -> Value {
    let steps = checked.steps.iter().map(|step| {
        let numeric = json!({"numeric": checked.runs_of(step.id).map(numeric)});
        merged([common(&checked.theory, step.id), verdict(checked, step), numeric])
    });
    file(&checked.theory, steps.collect(), &checked.diagnostics, checked.status().exit_code())
}

pub fn run(ran: &Ran) -> Value {
    let step = |id: &EntryId| merged([common(&ran.theory, *id), json!({"numeric": numeric(&ran.runs.steps[id])})]);
    file(&ran.theory, ran.steps.iter().map(step).collect(), &ran.diagnostics, ran.status().exit_code())
}

/// The fields of several objects, without those that are null.
fn merged<const N: usize>(objects: [Value; N]) -> Value {
    let fields =
        objects.into_iter().filter_map(|object| if let Value::Object(fields) = object { Some(fields) } else { None });
    Value::Object(fields.flatten().filter(|(_, value)| !value.is_null()).collect())
}

fn file(theory: &Theory, steps: Vec<Value>, diagnostics: &[Diagnostic], status: u8) -> Value {
    let diagnostic = |diagnostic: &Diagnostic| {
        let related =
            diagnostic.related.iter().map(|(span, label)| merged([place(theory, *span), json!({"message": label})]));
        let fields = json!({
            "severity": Kind::from(diagnostic.severity).name(),
            "message": diagnostic.message,
            "help": diagnostic.help,
            "related": related.collect::<Vec<_>>(),
        });
        merged([place(theory, diagnostic.span), fields])
    };
    merged([json!({
        "path": wording::path(theory, Span::default()),
        "status": status,
        "displays": theory.displays.map(|Displays { checked, given, skipped, not_understood }| {
            json!({"checked": checked, "given": given, "skipped": skipped, "not_understood": not_understood})
        }),
        "steps": steps,
        "diagnostics": diagnostics.iter().map(diagnostic).collect::<Vec<_>>(),
    })])
}

/// A place has a `path` only if it is in a file that the checked one pulled in.
fn place(theory: &Theory, span: Span) -> Value {
    let position = theory.sources.position(span);
    let path = (span.file != 0).then(|| wording::path(theory, span));
    merged([json!({"line": position.line, "column": position.column, "path": path})])
}

fn named_place(theory: &Theory, id: EntryId) -> Value {
    merged([place(theory, theory.entries[id].span), json!({"name": theory.entries[id].name})])
}

fn common(theory: &Theory, id: EntryId) -> Value {
    let formula = if let Item::Step(step) = &theory.entries[id].item { Some(step.formula.to_string()) } else { None };
    merged([named_place(theory, id), json!({"formula": formula})])
}

fn verdict(checked: &Checked, step: &CheckedStep) -> Value {
    let theory = &checked.theory;
    let places = |ids: &[EntryId]| ids.iter().map(|id| named_place(theory, *id)).collect::<Vec<_>>();
    let details = match &step.verdict {
        Verdict::Proved(_) => json!({"uses": places(&step.uses)}),
        Verdict::Refuted(example) => {
            let failure = match example.refuted.failure() {
                Failure::Sides(left, right) => json!({"left": show_value(left), "right": show_value(right)}),
                Failure::Undefined(_, term) => json!({"undefined": term.to_string()}),
                Failure::False => Value::Null,
            };
            json!({"counterexample": merged([json!({"values": example.description, "when": example.condition.map(|when| when.to_string())}), failure])})
        }
        Verdict::Unknown(Unknown::Stopped(reason) | Unknown::NotUnderstood(reason)) => json!({"reason": reason}),
        Verdict::Unknown(Unknown::Contradiction(_) | Unknown::Pending) => {
            json!({"reason": wording::remark(checked, step)})
        }
    };
    let holes =
        step.holes().iter().map(|(hole, value)| (hole.name().trim_start_matches('?'), value.show(Style::Explicit)));
    let extras = json!({
        "holes": (!step.holes().is_empty()).then(|| holes.collect::<Value>()),
        "remarks": step.filled.as_ref().map(|filled| &filled.remarks),
        "worst_case": step.filled.as_ref().map(|filled| &filled.worst),
        "inherits": (!step.inherits.is_empty()).then(|| places(&step.inherits)),
    });
    merged([json!({"verdict": step.verdict.name()}), details, extras])
}

fn numeric(runs: &StepRuns) -> Value {
    let decay = |decay: Decay| match decay {
        Decay::Linear(factor) => json!({"factor": factor}),
        Decay::Power(exponent) => json!({"exponent": exponent}),
    };
    let violation = runs.violation.as_ref().map(|violation| {
        json!({"replay": violation.instance.to_string(), "instance": violation.setting.to_string(), "sides": violation.sides})
    });
    let rate = runs.rate.as_ref();
    merged([json!({
        "instances": runs.instances,
        "violations": runs.violations,
        "worst_ratio": runs.worst_ratio,
        "rate": rate.map(|rate| json!({"index": rate.index, "claimed": decay(rate.claimed), "observed": rate.observed.map(decay)})),
        "violation": violation,
        "not_exercised": runs.not_exercised,
    })])
}
