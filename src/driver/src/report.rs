//! The JSON report. Its schema is `inst/schema/report.json`.

use crate::module::relative;
use crate::{CallGraph, Error};
use serde::{Deserialize, Serialize};
use sextant_frontend::ProblemKind;
use sextant_infer::Interface;
use sextant_shape::{Cause, Shape, Unknown};
use std::path::Path;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The package's name, or a lone file's without its extension.
    pub package: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// In a batch: where the package is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default)]
    pub status: ReportStatus,
    #[serde(default)]
    pub problems: Vec<Problem>,
    pub routines: Vec<RoutineReport>,
    #[serde(default)]
    pub functions: CallGraph,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReportStatus {
    #[default]
    Complete,
    Partial,
    Failed,
}

/// Something that befell the package or a file, rather than one routine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoutineReport {
    pub name: String,
    #[serde(default)]
    pub symbol: String,
    pub interface: Interface,
    /// Its key in the report's `functions`, where that isn't its symbol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The variables that `useDynLib` makes for it, where they differ from its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub registered: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arity: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default)]
    pub status: RoutineStatus,
    /// Why it is partial or failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Absent where the routine's code wasn't read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub params: Option<Vec<Param>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<Vec<Shape>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Vec<crate::Explanation>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RoutineStatus {
    /// Whatever is unknown is so by the nature of the code.
    #[default]
    Analysed,
    /// Something is unknown through a gap in the analysis.
    Partial,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
}

impl Report {
    pub const FORMAT: u32 = 1;

    /// A report with nothing in it yet.
    pub(crate) fn new(package: String, status: ReportStatus, problems: Vec<Problem>) -> Self {
        let (routines, functions) = Default::default();
        Self { format: Self::FORMAT, package, version: None, path: None, status, problems, routines, functions }
    }

    pub fn count(&self, status: RoutineStatus) -> usize {
        self.routines.iter().filter(|routine| routine.status == status).count()
    }

    /// The report on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only string keys")
    }
}

impl RoutineReport {
    /// The result is given as unknown, since a reader could take an absent `returns` for an empty one: "never returns".
    pub(crate) fn fail(&mut self, error: &Error, has_result: bool) {
        let cause = if matches!(error, Error::Undefined { .. }) { Cause::UnknownCall } else { Cause::NotModelled };
        let (function, file) = (Some(self.symbol.clone()), self.file.clone());
        let unknown = Unknown { cause, reason: error.to_string(), function, file, line: self.line };
        self.returns = has_result.then(|| vec![Shape { unknown: Some(unknown), ..Shape::default() }]);
        (self.status, self.reason) = (RoutineStatus::Failed, Some(error.to_string()));
    }
}

impl ReportStatus {
    /// The status of a whole, from whether all its parts are complete and whether all failed.
    pub fn of(all_complete: bool, all_failed: bool) -> Self {
        match (all_complete, all_failed) {
            (true, _) => Self::Complete,
            (false, false) => Self::Partial,
            (false, true) => Self::Failed,
        }
    }
}

impl Problem {
    pub(crate) fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), file: None, message: message.into() }
    }

    pub(crate) fn of_loading(problem: &sextant_frontend::Problem, root: &Path) -> Self {
        let kind = match problem.kind {
            ProblemKind::FileFailed => "file-failed",
            ProblemKind::DuplicateSymbol => "duplicate-symbol",
            ProblemKind::ConfigureSkipped => "configure-skipped",
            ProblemKind::ConfigureFailed => "configure-failed",
            ProblemKind::NotRun => "not-run",
            ProblemKind::MissingDependency => "missing-dependency",
            ProblemKind::OtherLibrary => "other-library",
            ProblemKind::Unreadable => "unreadable",
        };
        Self { file: problem.file.as_ref().map(|file| relative(root, file)), ..Self::new(kind, &problem.message) }
    }
}

/// The distinct unknowns at any depth, the analysis's own gaps first.
pub(crate) fn unknowns(alternatives: &[Shape]) -> Vec<&Unknown> {
    let mut found = Vec::new();
    for alternative in alternatives {
        alternative.walk(&mut |shape| found.extend(shape.unknown.as_ref().filter(|unknown| !found.contains(unknown))));
    }
    found.sort_by_key(|unknown| !unknown.cause.is_gap());
    found
}
