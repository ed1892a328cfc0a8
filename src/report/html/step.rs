//! One step, which opens to show why it has its verdict.

use maud::{Html, html};

use super::math::typeset;
use super::{badge, plot, unbroken};
use crate::check::explain::explain;
use crate::check::repair::Repair;
use crate::check::{Checked, CheckedStep, Verdict, guarded};
use crate::elaborate::{EntryId, Item, Theory};
use crate::report::explanation::{self, Piece};
use crate::report::findings::Finding;
use crate::report::{repairs, understood, wording};
use crate::search::witness;
use crate::term::{Style, Term};

pub fn row(checked: &Checked, step: &CheckedStep, finding: Option<&Finding>, repairs: &[Repair]) -> Html {
    let theory = &checked.theory;
    let entry = &theory.entries[step.id];
    let stated = if let Item::Step(stated) = &entry.item { Some(stated) } else { None };
    let picture = match (&step.verdict, stated) {
        (Verdict::Refuted(example), Some(stated)) => witness::plot(&example.refuted, &stated.formula),
        _ => None,
    };
    html! {
        details.step.(step.verdict.name()) id={ "entry-" (step.id) } open[finding.is_some_and(|found| !found.is_echo) || step.filled.is_some()] {
            summary {
                span.line { (theory.sources.position(entry.span).line) }
                span.content.link[stated.is_some_and(|stated| stated.continues_chain)] {
                    @match stated {
                        Some(stated) => (typeset(&understood::link(stated, Style::Latex))),
                        None => code { (theory.sources.text(entry.statement)) },
                    }
                }
                (badge(step.verdict.name()))
            }
            div.why {
                div.words {
                    @for (hole, value) in step.holes() {
                        p { (typeset(&format!("{} = {}", hole.show(Style::Latex), value.show(Style::Latex)))) }
                    }
                    @for remark in wording::hole_remarks(step) { p.remark { (remark) } }
                    @match finding {
                        Some(finding) => { (problem(theory, finding)) (repair(checked, step, repairs)) },
                        None => { (certificate(theory, step)) (argument(checked, step)) },
                    }
                    @if let Some(runs) = checked.runs_of(step.id) {
                        p.aside { "Runs: " (wording::runs_verdict(runs)) ", " (wording::runs_remark(runs)) "." }
                    }
                }
                @if let Some(picture) = picture { figure { (plot::counterexample(&picture)) } }
            }
        }
    }
}

fn problem(theory: &Theory, finding: &Finding) -> Html {
    html! {
        p.title { (finding.title) }
        dl {
            @for (word, text) in &finding.notes { dt { (word) } dd { (unbroken(text)) } }
            @if let Some(label) = &finding.label { dt { "values" } dd { (label) } }
            @for (span, label) in &finding.related { dt { "line " (theory.sources.position(*span).line) } dd { (label) } }
        }
    }
}

fn certificate(theory: &Theory, step: &CheckedStep) -> Html {
    html! {
        @if step.uses.is_empty() {
            p { "The certificate needs no assumption." }
        } @else {
            p { "The certificate rests on" }
            ul.cited { @for id in &step.uses { li { (citation(theory, *id)) } } }
        }
    }
}

fn argument(checked: &Checked, step: &CheckedStep) -> Html {
    let told = guarded(|| Some(explanation::told(&checked.theory, step.id, &explain(checked, step)?)));
    let math = |term: &Term| typeset(&term.show(Style::Latex));
    html! {
        @if let Some(lines) = told.ok().flatten().filter(|lines| lines.len() <= explanation::LONGEST_SHOWN) {
            ol.argument {
                @for line in &lines {
                    li {
                        (math(&line.fact))
                        @for clause in [&line.reason].into_iter().chain(&line.remarks) {
                            br;
                            @for piece in clause {
                                @match piece { Piece::Words(words) => (words), Piece::Math(term) => (math(term)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The smallest repair of a refuted step, as a diff.
fn repair(checked: &Checked, step: &CheckedStep, repairs: &[Repair]) -> Html {
    let plain = |repair| anstream::adapter::strip_str(&repairs::body(&checked.theory, repair)).to_string();
    html! { @for repair in repairs.iter().filter(|repair| repair.step == step.id) { p { "Repair: it " (repair.title) "." } pre { (plain(repair)) } } }
}

fn citation(theory: &Theory, id: EntryId) -> Html {
    let entry = &theory.entries[id];
    html! {
        a href={ "#entry-" (id) } {
            @match &entry.name {
                Some(name) => (name),
                None => { "line " (theory.sources.position(entry.span).line) },
            }
        }
        ": " (typeset(&understood::body(theory, id, Style::Latex)))
    }
}
