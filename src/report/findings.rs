//! Each problem in a file as one message with a place, ready for any format.

use super::wording::{self, counted, lines};
use crate::check::{Checked, CheckedStep, Counterexample, Ran, Unknown, Verdict};
use crate::elaborate::{EntryId, Theory};
use crate::kernel::witness::Failure;
use crate::numeric::{StepRuns, Violation};
use crate::source::{Diagnostic, Severity, Span};
use crate::term::Map;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Error,
    Warning,
    Note,
    Refuted,
    Unknown,
    Violated,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Error => "error",
            Kind::Warning => "warning",
            Kind::Note => "note",
            Kind::Refuted => "refuted",
            Kind::Unknown => "unknown",
            Kind::Violated => "violated",
        }
    }
}

impl From<Severity> for Kind {
    fn from(severity: Severity) -> Kind {
        match severity {
            Severity::Error => Kind::Error,
            Severity::Warning => Kind::Warning,
            Severity::Note => Kind::Note,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    pub span: Span,
    pub title: String,
    /// What to say at the place itself.
    pub label: Option<String>,
    pub related: Vec<(Span, String)>,
    /// Further lines, each under a word such as `counterexample` or `help`.
    pub notes: Vec<(&'static str, String)>,
    /// The step whose verdict this is.
    pub step: Option<EntryId>,
    /// Whether it only follows from another finding.
    pub is_echo: bool,
}

impl Finding {
    fn new(kind: Kind, span: Span, title: impl Into<String>) -> Finding {
        let title = title.into();
        Finding { kind, span, title, label: None, related: vec![], notes: vec![], step: None, is_echo: false }
    }

    /// Errors fail a check outright, and an echo counts for less than the finding that causes it.
    pub fn severity(&self) -> Severity {
        match self.kind {
            Kind::Error => Severity::Error,
            Kind::Note => Severity::Note,
            _ if self.is_echo => Severity::Note,
            Kind::Refuted | Kind::Violated => Severity::Error,
            Kind::Warning | Kind::Unknown => Severity::Warning,
        }
    }

    /// Title, label and notes as lines of plain text.
    pub fn message(&self) -> String {
        let title =
            if self.step.is_some() { format!("{}: {}", self.kind.name(), self.title) } else { self.title.clone() };
        let notes = self.notes.iter().map(|(word, text)| format!("{word}: {text}"));
        [title].into_iter().chain(self.label.clone()).chain(notes).collect::<Vec<_>>().join("\n")
    }
}

impl From<&Diagnostic> for Finding {
    fn from(diagnostic: &Diagnostic) -> Finding {
        Finding {
            related: diagnostic.related.clone(),
            notes: diagnostic.help.iter().map(|help| ("help", help.clone())).collect(),
            ..Finding::new(diagnostic.severity.into(), diagnostic.span, &diagnostic.message)
        }
    }
}

/// The diagnostics and the steps that are not proved, in source order.
pub fn of_check(checked: &Checked) -> Vec<Finding> {
    let mut heirs: Map<EntryId, Vec<EntryId>> = Map::default();
    for step in &checked.steps {
        step.inherits.iter().for_each(|root| heirs.entry(*root).or_default().push(step.id));
    }
    let of_step = |step: &CheckedStep| of_step(checked, step, heirs.get(&step.id).map_or(&[], Vec::as_slice));
    let mut findings = in_order(&checked.diagnostics, checked.steps.iter().filter_map(of_step));
    fold_caveats(&checked.theory, &mut findings);
    findings
}

/// Steps that are unknown for one reason, such as a document without declarations, are one problem.
fn fold_caveats(theory: &Theory, findings: &mut [Finding]) {
    let mut sharing: Map<&str, Vec<usize>> = Map::default();
    for (at, finding) in findings.iter().enumerate().filter(|(_, found)| found.kind == Kind::Unknown && !found.is_echo)
    {
        if let Some(caveat) = finding.step.and_then(|id| wording::caveat(theory, id)) {
            sharing.entry(caveat).or_default().push(at);
        }
    }
    for (first, others) in sharing.values().filter_map(|all| all.split_first()).filter(|(_, others)| !others.is_empty())
    {
        findings[*first].notes.push(("note", format!("the same goes for {}", counted(others.len(), "later step"))));
        others.iter().for_each(|at| findings[*at].is_echo = true);
    }
}

/// The diagnostics and the violations. `command` is what was run, so that it can be repeated.
pub fn of_run(ran: &Ran, command: &str) -> Vec<Finding> {
    let of_step = |(id, runs): (&EntryId, &StepRuns)| {
        let violation = runs.violation.as_ref()?;
        let title = format!("this step fails on {} of {}", runs.violations, counted(runs.instances, "instance"));
        Some(Finding {
            label: Some(wording::violation(violation)),
            notes: instance_notes(violation, command),
            step: Some(*id),
            ..Finding::new(Kind::Violated, ran.theory.entries[*id].span, title)
        })
    };
    in_order(&ran.diagnostics, ran.runs.steps.iter().filter_map(of_step))
}

fn in_order(diagnostics: &[Diagnostic], steps: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = diagnostics.iter().map(Finding::from).chain(steps).collect();
    findings.sort_by_key(|finding| finding.span);
    findings
}

/// The command that runs a file, ready to paste into a shell.
pub fn run_command(theory: &Theory, options: &[String]) -> String {
    let words = ["verify", "run", wording::path(theory, Span::default())].into_iter();
    let quoted = |word: &str| {
        let is_plain = word.chars().all(|next| next.is_alphanumeric() || "-_./=:,+".contains(next));
        if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.chain(options.iter().map(String::as_str)).map(quoted).collect::<Vec<_>>().join(" ")
}

fn instance_notes(violation: &Violation, command: &str) -> Vec<(&'static str, String)> {
    vec![
        ("instance", violation.setting.to_string()),
        ("repeat it", format!("{command} --replay {}", violation.instance)),
    ]
}

fn of_step(checked: &Checked, step: &CheckedStep, heirs: &[EntryId]) -> Option<Finding> {
    let theory = &checked.theory;
    let span = theory.entries[step.id].span;
    let mut finding = match &step.verdict {
        Verdict::Proved(_) => return None,
        Verdict::Refuted(example) => refuted(span, example),
        Verdict::Unknown(why) => unknown(checked, step.id, why),
    };
    finding.step = Some(step.id);
    if !step.inherits.is_empty() {
        finding.is_echo = true;
        finding.title = format!("this step {}", wording::remark(checked, step));
        let roots = step.inherits.iter().filter_map(|root| checked.step(*root));
        finding.related =
            roots.map(|root| (theory.entries[root.id].span, format!("this is {}", root.verdict.name()))).collect();
    }
    if !heirs.is_empty() {
        let steps = counted(heirs.len(), "other step");
        finding.notes.push(("note", format!("this is the root cause for {steps} ({})", lines(theory, heirs, span))));
    }
    Some(finding)
}

fn refuted(span: Span, example: &Counterexample) -> Finding {
    let failure = example.refuted.failure();
    let title = match (failure, &example.condition) {
        (Failure::Undefined(..), Some(condition)) => format!("this step is undefined when {condition}"),
        (Failure::Undefined(..), None) => "this step can be undefined".to_owned(),
        (_, Some(condition)) => format!("this step is false when {condition}"),
        (_, None) => "this step is false".to_owned(),
    };
    let notes = Some(("counterexample", example.description.clone())).filter(|(_, text)| !text.is_empty());
    Finding {
        label: Some(wording::failure(failure)),
        notes: Vec::from_iter(notes),
        ..Finding::new(Kind::Refuted, span, title)
    }
}

fn unknown(checked: &Checked, id: EntryId, why: &Unknown) -> Finding {
    let theory = &checked.theory;
    let span = theory.entries[id].span;
    let titled = |title: &str| Finding::new(Kind::Unknown, span, title);
    let reason = match why {
        Unknown::NotUnderstood(reason) => return titled(&format!("not checked: {reason}")),
        Unknown::Contradiction(assumption) => {
            let title = format!("this step stands below the contradiction at {}", lines(theory, &[*assumption], span));
            return Finding { is_echo: true, ..titled(&title) };
        }
        Unknown::Pending => return Finding { is_echo: true, ..titled("this step is still being checked") },
        Unknown::Stopped(reason) => reason,
    };
    let mut notes = vec![("search", reason.clone())];
    let runs = checked.runs_of(id);
    if let Some(violation) = runs.and_then(|runs| runs.violation.as_ref()) {
        notes.extend(instance_notes(violation, &run_command(theory, &[])));
        let finding = titled("this step is probably false: a numeric run violates it");
        return Finding { label: Some(wording::violation(violation)), notes, ..finding };
    }
    let held = runs.filter(|runs| runs.instances > 0);
    notes.extend(held.map(|runs| ("runs", format!("it held on {}", counted(runs.instances, "instance")))));
    let help = "split it into smaller steps, or name the facts that it needs with `by`";
    notes.push(("help", wording::caveat(theory, id).unwrap_or(help).into()));
    Finding { notes, ..titled("this step was neither proved nor refuted") }
}
