//! The findings' examples as testthat tests, which fail until the faults are mended.

use itertools::Itertools;
use sextant_check::{Finding, Severity, Tool};
use sextant_driver::{ATTEMPT, Report, plain};
use sextant_shape::quoted;

/// What a run has confirmed or, where none was made, what a user can trigger and would fail the check.
fn deserves_test(finding: &Finding) -> bool {
    match &finding.confirmation {
        Some(confirmation) => confirmation.confirmed,
        None => finding.trigger.is_some() && finding.severity < Severity::Note,
    }
}

pub fn tests(report: &Report) -> String {
    let chosen = report.findings().iter().filter(|finding| deserves_test(finding));
    let examples =
        chosen.filter_map(|it| Some((it, it.example.as_deref()?, it.confirmation.as_ref().and_then(|it| it.under))));
    let tests = examples.unique_by(|&(_, example, tool)| (example, tool)).map(test).collect_vec();
    if tests.is_empty() {
        return format!("# No finding in {} has an example that calls for a test.\n", plain(&report.package));
    }
    [ATTEMPT, include_str!("../templates/expect.R")].into_iter().map(String::from).chain(tests).join("\n")
}

fn test((finding, example, tool): (&Finding, &str, Option<Tool>)) -> String {
    let Finding { rule, message, spot, .. } = finding;
    let place = spot.file.iter().map(String::from).chain(spot.line.map(|line| line.to_string())).join(":");
    let caveat = (tool == Some(Tool::Fence)).then(|| "This test has no fence, so it may pass before the mend.".into());
    let remarks = [Some(message.clone()), finding.confirmation.as_ref().map(ToString::to_string), caveat];
    let remarks: String = remarks.iter().flatten().map(|remark| format!("  # {}\n", plain(remark))).collect();
    let lines = example.lines().map(quoted).join(",\n    ");
    let under = match tool {
        Some(Tool::Gctorture) => ", \"gctorture\"",
        Some(Tool::Valgrind) => ", \"valgrind\"",
        Some(Tool::Fence) | None => "",
    };
    let title = quoted(&format!("no {rule} at {place}"));
    format!("test_that({title}, {{\n{remarks}  expect_harmless(c(\n    {lines}\n  ){under})\n}})\n")
}
