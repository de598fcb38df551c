//! Results as text, the same in both fronts.

use crate::contract_text::brief_param;
use crate::report::unknowns;
use crate::{ExplainedStep, Problem, ReportStatus, RoutineReport, RoutineStatus};
use itertools::Itertools;
use sextant_infer::Interface;
use sextant_shape::{Shape, Unknown, notation};
use std::fmt;

/// Where something is: `file:line`, or the function when there is no debug info.
pub(crate) fn place(file: Option<&str>, line: Option<u32>, function: Option<&str>) -> Option<String> {
    match (file, line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        _ => function.map(|function| format!("in {function}")).or(file.map(String::from)),
    }
}

/// Such as ` (fit.c:12)`, or nothing without a file.
pub(crate) fn bracketed_place(file: Option<&str>, line: Option<u32>) -> String {
    place(file, line, None).map(|place| format!(" ({place})")).unwrap_or_default()
}

pub(crate) fn unknown_place(unknown: &Unknown) -> Option<String> {
    place(unknown.file.as_deref(), unknown.line, unknown.function.as_deref())
}

pub fn unknown_text(unknown: &Unknown) -> String {
    unknown_place(unknown).map_or_else(|| unknown.reason.clone(), |place| format!("{} ({place})", unknown.reason))
}

/// Keeps text from the analysed code on one line, and from steering the terminal.
pub fn plain(text: &str) -> String {
    text.replace(|character: char| character.is_control(), " ")
}

/// A type in the notation, then a line for each reason why a part of it is unknown.
pub fn type_lines(alternatives: &[Shape]) -> Vec<String> {
    let reasons = unknowns(alternatives).into_iter().map(|unknown| format!("  unknown: {}", unknown_text(unknown)));
    std::iter::once(notation(alternatives)).chain(reasons).map(|line| plain(&line)).collect()
}

/// Such as `tally(draws, weights: double) -> integer[length(weights)]`, with the first reason for any unknown as a comment.
pub fn signature_line(routine: &RoutineReport) -> String {
    let params = routine.params.as_ref().map_or("...".into(), |params| params.iter().map(brief_param).join(", "));
    let mut line = format!("{}({params})", routine.label());
    if routine.interface != Interface::Call {
        line += &format!(" [.{:?}]", routine.interface);
    }
    if let Some(returns) = &routine.returns {
        line += &format!(" -> {}", notation(returns));
    }
    let unknowns = routine.unknowns();
    if let Some(reason) = routine.reason.clone().or(unknowns.first().copied().map(unknown_text)) {
        let label = match routine.status {
            RoutineStatus::Analysed => "",
            RoutineStatus::Partial => "partial: ",
            RoutineStatus::Failed => "failed: ",
        };
        line += &format!("  # {label}{reason}");
    }
    if unknowns.len() > 1 {
        line += &format!(", and {} more", unknowns.len() - 1);
    }
    plain(&line)
}

pub fn explanation_lines(steps: &[ExplainedStep]) -> Vec<String> {
    let mut lines = Vec::new();
    let has_debug_info = steps.iter().any(|step| step.line.is_some());
    let mut quoted = None;
    for step in steps {
        let indent = "  ".repeat(step.depth);
        let cases = if step.cases.is_empty() { String::new() } else { format!(" (case {})", step.cases.join(", ")) };
        let place = place(step.file.as_deref(), step.line, (!has_debug_info).then_some(&step.function));
        let place = place.map(|place| place + ": ").unwrap_or_default();
        lines.push(format!("{indent}{place}{}{cases}", step.text));
        // A step on the line that was just quoted needs no second copy of it.
        if quoted.replace((&step.file, step.line)) == Some((&step.file, step.line)) {
            continue;
        }
        lines.extend(step.source.iter().map(|source| format!("{indent}  | {source}")));
        if !step.constants.is_empty() {
            let values = step.constants.iter().map(|named| format!("{} = {}", named.name, named.value)).join(", ");
            lines.push(format!("{indent}  where {values}"));
        }
    }
    lines.iter().map(|line| plain(line)).collect()
}

impl Problem {
    /// For a report with this status.
    pub fn line(&self, status: ReportStatus) -> String {
        format!("{}: {self}", if status == ReportStatus::Failed && !self.is_notice() { "error" } else { "note" })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{}{}: ", plain(file), self.line.map(|line| format!(":{line}")).unwrap_or_default())?;
        }
        out.write_str(&self.message.lines().map(plain).join("\n"))
    }
}
