//! Findings as the workflow commands of GitHub Actions.

use crate::Report;
use itertools::{Itertools, chain};
use sextant_check::{Severity, Spot};

/// A line for each finding from the severity `least` up, and for each part that couldn't be checked.
pub fn github_lines(report: &Report, least: Severity) -> Vec<String> {
    let findings = report.grouped(least).into_iter().map(|(finding, _)| {
        let level = if finding.severity == Severity::Note { "notice".into() } else { finding.severity.to_string() };
        let related = finding.related.iter().filter_map(|related| {
            Some(format!("{}:{}: {}", report.locate(related.spot.file.as_ref()?), related.spot.line?, related.message))
        });
        let help = finding.help.iter().map(|help| format!("help: {help}"));
        let remarks = super::example_remarks(finding);
        let text = chain!([finding.message.clone()], finding.label.clone(), related, help, remarks).join("\n");
        command(report, &level, &finding.spot, &finding.rule, &text)
    });
    let unchecked =
        report.unchecked_notices().map(|(spot, message)| command(report, "warning", spot, "not checked", &message));
    let problems = report.problems.iter().filter(|_| !report.is_fully_checked()).map(|problem| {
        let (level, spot, message) = report.problem_notice(problem);
        command(report, if level == "note" { "notice" } else { level }, &spot, &problem.kind, &message)
    });
    let unused = report.unused_notices().map(|(spot, title, message)| command(report, "warning", spot, title, message));
    findings.chain(unchecked).chain(unused).chain(problems).collect()
}

fn command(report: &Report, level: &str, spot: &Spot, title: &str, message: &str) -> String {
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let properties = [
        ("file", spot.file.as_deref().map(|file| report.locate(file))),
        ("line", number(spot.line)),
        ("col", number(spot.column)),
        ("endColumn", number(spot.end_column)),
        ("title", Some(format!("sextant {title}"))),
    ];
    let mut properties = properties.into_iter().filter_map(|(name, value)| {
        Some(format!("{name}={}", escaped(&value?).replace(':', "%3A").replace(',', "%2C")))
    });
    format!("::{level} {}::{}", properties.join(","), escaped(message))
}

fn escaped(text: &str) -> String {
    crate::text::plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
