//! Workflow commands, which GitHub Actions shows as annotations on the lines of a change.

use super::findings::Finding;
use super::terminal::printable;
use crate::source::{Severity, Sources};

pub fn annotations(sources: &Sources, findings: &[Finding]) -> String {
    findings.iter().map(|finding| annotation(sources, finding)).collect()
}

fn annotation(sources: &Sources, finding: &Finding) -> String {
    let level = match finding.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let file = &sources.files[finding.span.file];
    let path = escaped(&file.path).replace(':', "%3A").replace(',', "%2C");
    let (start, end) = (file.position(finding.span.start), file.position(finding.span.end));
    // GitHub accepts columns only within one line.
    let range = if start.line == end.line {
        format!("col={},endColumn={}", start.column, end.column)
    } else {
        format!("endLine={}", end.line)
    };
    format!("::{level} file={path},line={},{range},title=verify::{}\n", start.line, escaped(&finding.message()))
}

fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
