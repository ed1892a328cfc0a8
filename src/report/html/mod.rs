//! One self-contained page: the typeset proof, its verdicts and the plots of its runs. It has no scripts.

mod math;
mod plot;
mod proof;
mod step;

pub use plot::sweep_picture;

use maud::{DOCTYPE, Html, html};

use super::findings::{self, Finding};
use super::wording;
use crate::check::repair::Repair;
use crate::check::{Checked, CheckedStep, Status};
use crate::elaborate::Theory;
use crate::source::Span;

pub fn page(checked: &Checked, repairs: &[Repair]) -> String {
    let theory = &checked.theory;
    let path = std::path::Path::new(wording::path(theory, Span::default()));
    // The page is meant to be sent on, so it names the file and not the folders above it.
    let title = path.file_name().unwrap_or_default().to_string_lossy();
    let findings = findings::of_check(checked);
    let standing = match checked.status() {
        Status::Passed => "proved",
        Status::Undecided => "unknown",
        Status::Failed | Status::BadInput => "refuted",
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) ": " (wording::summary(checked)) }
                style { (Html::from_already_escaped_const(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    p.summary.(standing) { (wording::summary(checked)) }
                    @if let Some(displays) = wording::displays(theory) { p.aside { (displays) "." } }
                    @if let Some(runs) = &checked.runs { p.aside { "Numerically, verify " (wording::runs_summary(runs)) "." } }
                }
                main {
                    (problems(theory, &findings))
                    h2 { "The proof" }
                    p.aside { "Click a step for its certificate or counterexample." }
                    (proof::statements(checked, &findings, repairs))
                    (rates(checked))
                }
                footer {
                    p {
                        "Checked by verify " (env!("CARGO_PKG_VERSION")) ". A proved step has an exact certificate and holds "
                        "in every dimension. A refuted step has an exact counterexample that meets all assumptions. "
                        "Numeric runs are evidence, not proof."
                    }
                }
            }
        }
    };
    page.into_string()
}

fn problems(theory: &Theory, findings: &[Finding]) -> Html {
    let own: Vec<&Finding> = findings.iter().filter(|finding| !finding.is_echo).collect();
    html! {
        @if !own.is_empty() {
            h2 { "Findings" }
            ul.findings {
                @for finding in own {
                    @let line = html! { "line " (theory.sources.position(finding.span).line) };
                    li {
                        (badge(finding.kind.name())) " "
                        @if let Some(id) = finding.step { a href={ "#entry-" (id) } { (line) } } @else { (line) }
                        ": " (finding.title)
                        @if finding.step.is_none() { pre { (line_at(theory, finding.span)) } }
                    }
                }
            }
        }
    }
}

fn line_at(theory: &Theory, span: Span) -> &str {
    let file = &theory.sources.files[span.file];
    file.text[file.line(file.position(span.start).line)].trim()
}

/// Keeps each value on the line of its name.
fn unbroken(text: &str) -> String {
    text.replace(" = ", "\u{a0}=\u{a0}")
}

fn badge(word: &str) -> Html {
    html! { span.badge.(word) { (word) } }
}

fn rates(checked: &Checked) -> Html {
    let with_rate = |step: &CheckedStep| Some((step.id, checked.runs_of(step.id)?.rate.as_ref()?));
    let rates: Vec<_> = checked.steps.iter().filter_map(with_rate).collect();
    html! {
        @if !rates.is_empty() {
            h2 { "Runs against the claimed rates" }
            p.aside { "Each plot shows the run that came closest to the bound." }
            div.figures {
                @for (id, rate) in rates {
                    @let entry = &checked.theory.entries[id];
                    figure {
                        (plot::rate(rate))
                        figcaption {
                            a href={ "#entry-" (id) } {
                                @if let Some(name) = &entry.name { (name) ", " }
                                "line " (checked.theory.sources.position(entry.span).line)
                            }
                            ": " (rate) "." br; span.aside { (unbroken(&rate.setting.to_string())) }
                        }
                    }
                }
            }
        }
    }
}
