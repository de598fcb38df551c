//! Findings as a SARIF 2.1.0 log.

use super::baseline::fingerprint;
use crate::{Coverage, Report, ReportStatus};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sextant_check::{RULES, Severity, Spot};
use std::collections::HashMap;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One run with the findings of all the reports.
pub fn sarif(reports: &[Report]) -> String {
    let was_run =
        |name: &str| reports.iter().flat_map(|it| &it.check).flat_map(|it| &it.rules).any(|rule| rule == name);
    let rules = RULES.iter().filter(|rule| was_run(rule.name)).map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.docs},
            "help": {"text": rule.docs, "markdown": rule.description()},
            "properties": {"tags": [rule.set.name()]},
        })
    });
    let notifications: Vec<Value> = reports.iter().flat_map(notifications).collect();
    let is_successful = reports.iter().all(|report| report.status != ReportStatus::Failed);
    let total = |count: fn(&Coverage) -> Option<usize>| {
        reports.iter().filter_map(|report| count(report.check.as_ref()?)).reduce(|a, b| a + b)
    };
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Sextant", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
            "invocations": [{"executionSuccessful": is_successful, "toolExecutionNotifications": notifications}],
            "properties": {"functions": total(|it| it.functions), "functionsChecked": total(|it| it.functions_checked)},
            "columnKind": "unicodeCodePoints",
            "results": reports.iter().flat_map(results).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}")
}

/// SARIF reads brackets as links, and braces as placeholders.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(report: &Report, spot: &Spot) -> Option<Value> {
    let path = report.locate(spot.file.as_ref()?);
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let mut place =
        json!({"artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_PATHS))}});
    if let Some(line) = spot.line {
        place["region"] = json!({"startLine": line});
        for (key, column) in [("startColumn", spot.column), ("endColumn", spot.end_column)] {
            column.into_iter().for_each(|column| place["region"][key] = column.into());
        }
    }
    let mut location = json!({"physicalLocation": place});
    if let Some(function) = &spot.function {
        location["logicalLocations"] = json!([{"name": function, "kind": "function"}]);
    }
    Some(location)
}

fn results(report: &Report) -> Vec<Value> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let each = report.grouped(Severity::Note).into_iter().map(|(finding, routines)| {
        let mut place = location(report, &finding.spot).unwrap_or(json!({}));
        let function = finding.spot.function.as_deref();
        // The function that it lies in comes before the routines from which it is reached.
        let names = function.into_iter().chain(routines.into_iter().sorted()).unique();
        place["logicalLocations"] = names.map(|name| json!({"name": name, "kind": "function"})).collect();
        let related = finding.related.iter().zip(1..).filter_map(|(related, id)| {
            let mut place = location(report, &related.spot)?;
            (place["id"], place["message"]) = (id.into(), message(&related.message));
            Some(place)
        });
        let label = finding.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
        let help = finding.help.as_ref().map(|help| format!("\nHelp: {help}")).unwrap_or_default();
        let remarks: String = super::example_remarks(finding).flat_map(|remark| ["\n".into(), remark]).collect();
        let print = fingerprint(report, finding);
        let occurrence = seen.entry(print.clone()).and_modify(|count| *count += 1).or_insert(1);
        json!({
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": message(&format!("{}{label}{help}{remarks}", finding.message)),
            "locations": [place],
            "relatedLocations": related.collect::<Vec<_>>(),
            "partialFingerprints": {"sextant/v1": format!("{print}:{occurrence}")},
        })
    });
    each.collect()
}

fn notifications(report: &Report) -> Vec<Value> {
    let problems = report.problems.iter().map(|problem| report.problem_notice(problem));
    let unchecked = report.unchecked_notices().map(|(spot, text)| ("warning", spot.clone(), text));
    let unused =
        report.unused_notices().map(|(spot, title, text)| ("warning", spot.clone(), format!("{title}: {text}")));
    let notification = |(level, spot, text): (&str, Spot, String)| json!({"level": level, "message": message(&text), "locations": Vec::from_iter(location(report, &spot))});
    problems.chain(unchecked).chain(unused).map(notification).collect()
}
