//! What the page shows of one routine.

use super::excerpts::{Excerpt, Listings, excerpts};
use crate::tree::{Branch, Colours};
use itertools::Itertools;
use sextant_check::{Finding, Severity};
use sextant_driver::{ExplainedStep, RoutineReport, RoutineStatus};
use sextant_driver::{effect_lines, handle_line, length_group_line, signature_line, usage_lines};

/// A longer path is cut short.
const MAX_STEPS: usize = 60;

pub struct Routine<'a> {
    pub report: &'a RoutineReport,
    pub id: String,
    pub name: &'a str,
    pub function: &'a str,
    /// The signature, from the bracket after the name to the result.
    pub takes: String,
    pub returns: Option<String>,
    /// Why it, or a part of its result, isn't known.
    pub remark: Option<String>,
    pub tree: Option<Branch>,
    /// The headings of its contract, each with its lines.
    pub contract: Vec<(&'static str, Vec<String>)>,
    pub findings: Vec<&'a Finding>,
    pub steps: &'a [ExplainedStep],
    pub more_steps: usize,
    pub excerpts: Vec<Excerpt<'a>>,
}

impl<'a> Routine<'a> {
    pub fn new(report: &'a RoutineReport, id: String, mut findings: Vec<&'a Finding>, listings: &Listings<'a>) -> Self {
        let mut colours = Colours::new(&report.related_lengths);
        let tree = report.returns.as_ref().map(|shapes| Branch::of(String::new(), shapes, 0, &mut colours));
        let all_steps = report.explanation.as_deref().unwrap_or_default();
        let (steps, more_steps) = all_steps.split_at(all_steps.len().min(MAX_STEPS));
        findings.sort_by_key(|finding| finding.severity);
        let bare =
            RoutineReport { name: String::new(), written_as: None, returns: None, reason: None, ..report.clone() };
        let mut remark = report.reason.clone();
        for shape in report.returns.iter().flatten() {
            shape.walk(&mut |it| {
                remark = remark.take().or_else(|| it.unknown.as_ref().map(sextant_driver::unknown_text))
            });
        }
        let mut contract = vec![
            ("Parameters", report.params.iter().flatten().flat_map(usage_lines).collect::<Vec<_>>()),
            ("Requires", report.conditions().map(ToString::to_string).collect()),
            ("Related lengths", report.related_lengths.iter().map(length_group_line).collect()),
            ("External pointers", report.handles.iter().map(handle_line).collect()),
            ("Effects", report.effects.iter().flat_map(effect_lines).collect()),
        ];
        contract.retain(|(_, lines)| !lines.is_empty());
        Self {
            report,
            id,
            name: report.label(),
            function: report.function_key(),
            takes: signature_line(&bare),
            returns: report.returns.as_deref().map(sextant_shape::notation),
            remark,
            tree,
            contract,
            excerpts: excerpts(Some(report), steps, &findings, listings, &mut colours),
            findings,
            steps,
            more_steps: more_steps.len(),
        }
    }

    pub fn status(&self) -> &'static str {
        match self.report.status {
            RoutineStatus::Analysed => "analysed",
            RoutineStatus::Partial => "partial",
            RoutineStatus::Failed => "failed",
        }
    }

    /// The severity of its gravest findings, and how many those are.
    pub fn gravest(&self) -> Option<(Severity, usize)> {
        let gravest = self.findings.chunk_by(|a, b| a.severity == b.severity).next()?;
        Some((gravest[0].severity, gravest.len()))
    }

    pub fn has_warnings(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity < Severity::Note)
    }

    /// The names that it goes by besides its own.
    pub fn other_names(&self) -> Vec<&str> {
        let report = self.report;
        let names = report.aliases.iter().chain([&report.name, &report.symbol]).map(String::as_str);
        names.filter(|name| !name.is_empty() && *name != self.name).dedup().collect()
    }

    /// The id of a line of its excerpts, or its own if it shows no such line.
    pub fn anchor(&self, file: &Option<String>, line: &Option<u32>) -> String {
        super::anchor(&self.id, &self.excerpts, file, line)
    }
}
