//! The JSON report. Its schema is `inst/schema/report.json`.

use crate::module::relative;
use crate::text::unknown_text;
use crate::{CallGraph, Coverage, Effects, Error, HandleKind, Routine};
use serde::{Deserialize, Serialize};
use sextant_check::{Finding, Observations};
use sextant_frontend::ProblemKind;
use sextant_infer::{Contract, Interface};
use sextant_rflow::Guarantee;
use sextant_shape::{Cause, HandleUse, LengthGroup, RCode, Shape, Unknown, Usage};
use std::path::Path;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The package's name, or a lone file's without its extension.
    pub package: String,
    pub version: Option<String>,
    /// In a batch: where the package is.
    pub path: Option<String>,
    #[serde(default)]
    pub status: ReportStatus,
    #[serde(default)]
    pub problems: Vec<Problem>,
    pub routines: Vec<RoutineReport>,
    #[serde(default, rename = "handleKinds", skip_serializing_if = "Vec::is_empty")]
    pub handle_kinds: Vec<HandleKind>,
    #[serde(default)]
    pub functions: CallGraph,
    /// Absent unless the package was checked.
    pub diagnostics: Option<Vec<Finding>>,
    pub check: Option<Coverage>,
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
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub kind: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")])]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoutineReport {
    pub name: String,
    #[serde(default)]
    pub symbol: String,
    /// The C++ function as the user wrote it, where `symbol` is mangled or is a generated wrapper's.
    pub written_as: Option<String>,
    pub interface: Interface,
    /// Its key in the report's `functions`, where that isn't its symbol.
    pub function: Option<String>,
    /// The variables that `useDynLib` makes for it, where they differ from its name.
    pub aliases: Vec<String>,
    #[serde(default)]
    pub registered: bool,
    pub arity: Option<u32>,
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(default)]
    pub status: RoutineStatus,
    /// Why it is partial or failed.
    pub reason: Option<String>,
    /// Absent where the routine's code wasn't read.
    pub params: Option<Vec<Usage>>,
    pub requires: Vec<RCode>,
    pub requires_each: Vec<RCode>,
    /// What all the calls in the package's R code pass.
    pub passed: Vec<Guarantee>,
    pub returns: Option<Vec<Shape>>,
    pub related_lengths: Vec<LengthGroup>,
    pub effects: Option<Effects>,
    pub handles: Vec<HandleUse>,
    pub locals: Option<Vec<LocalReport>>,
    pub explanation: Option<Vec<crate::ExplainedStep>>,
    /// What the rules read. It is no part of the JSON.
    #[serde(skip)]
    pub observations: Observations,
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

/// A `SEXP` variable, with the shapes that it may have.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocalReport {
    pub variable: String,
    /// Its function's key in the report's `functions`.
    pub scope: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub shapes: Vec<Shape>,
}

impl Report {
    pub const FORMAT: u32 = 1;

    /// A report with nothing in it yet.
    pub(crate) fn new(package: String, status: ReportStatus, problems: Vec<Problem>) -> Self {
        Self { format: Self::FORMAT, package, status, problems, ..Self::default() }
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
    /// Its name as its author wrote it.
    pub fn label(&self) -> &str {
        self.written_as.as_ref().unwrap_or(&self.name)
    }

    /// Its key in the report's `functions`.
    pub fn function_key(&self) -> &str {
        self.function.as_ref().unwrap_or(if self.symbol.is_empty() { &self.name } else { &self.symbol })
    }

    /// All that it requires, in the order in which to test it.
    pub fn conditions(&self) -> impl Iterator<Item = &RCode> {
        self.requires.iter().chain(&self.requires_each)
    }

    pub fn param_names(&self) -> Vec<&str> {
        self.params.iter().flatten().map(|param| param.name.as_str()).collect()
    }

    /// Those of its result.
    pub(crate) fn unknowns(&self) -> Vec<&Unknown> {
        unknowns(self.returns.as_deref().unwrap_or_default())
    }

    /// What is known of a routine before its code is read.
    pub(crate) fn listing(routine: &Routine, key: &str, file: Option<String>, line: Option<u32>) -> Self {
        Self {
            name: routine.name.clone(),
            symbol: routine.symbol.clone(),
            written_as: routine.written_as.clone(),
            interface: routine.interface,
            function: (key != routine.symbol).then(|| key.into()),
            aliases: routine.aliases.clone(),
            registered: routine.registered,
            arity: routine.arity,
            file,
            line,
            status: RoutineStatus::Analysed,
            reason: None,
            params: None,
            requires: Vec::new(),
            requires_each: Vec::new(),
            passed: Vec::new(),
            returns: None,
            related_lengths: Vec::new(),
            effects: None,
            handles: Vec::new(),
            locals: None,
            explanation: None,
            observations: Observations::default(),
        }
    }

    /// Takes in a contract, and the effects that the routine's calls tell.
    pub(crate) fn fill(&mut self, contract: Contract, effects: Effects) {
        self.returns = contract.signature.returns;
        if let Some(gap) = self.unknowns().first().filter(|first| first.cause.is_gap()) {
            (self.status, self.reason) = (RoutineStatus::Partial, Some(unknown_text(gap)));
        }
        self.params = Some(contract.params);
        self.requires = contract.requires;
        self.requires_each = contract.requires_each;
        self.related_lengths = contract.related_lengths;
        self.effects = Some(Effects {
            mutates: contract.mutates,
            may_mutate: Some(contract.may_mutate),
            returns_arguments: contract.returns_arguments,
            ..effects
        });
        self.handles = contract.handles;
    }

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
    pub(crate) const NOT_RUNNABLE: &str = "not-runnable";

    /// Whether a routine may be missing from the report because of it, though it is in the code.
    pub fn may_hide_routines(&self) -> bool {
        ["file-failed", "duplicate-symbol", "unread-table"].contains(&self.kind.as_str())
    }

    /// Whether it only says what the results hold for, so that nothing is amiss.
    pub fn is_notice(&self) -> bool {
        self.kind == "compiler-asked"
    }

    pub(crate) fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), file: None, line: None, message: message.into() }
    }

    pub(crate) fn of_loading(problem: &sextant_frontend::LoadProblem, root: &Path) -> Self {
        let kind = match problem.kind {
            ProblemKind::FileFailed => "file-failed",
            ProblemKind::DuplicateSymbol => "duplicate-symbol",
            ProblemKind::ConfigureSkipped => "configure-skipped",
            ProblemKind::ConfigureFailed => "configure-failed",
            ProblemKind::NotRun => "not-run",
            ProblemKind::MissingDependency => "missing-dependency",
            ProblemKind::OtherLibrary => "other-library",
            ProblemKind::Unreadable => "unreadable",
            ProblemKind::FlagDropped => "flag-dropped",
            ProblemKind::CompilerAsked => "compiler-asked",
            ProblemKind::Interposed => "interposed",
        };
        let file = problem.file.as_ref().map(|file| relative(root, file));
        Self { file, line: problem.line, ..Self::new(kind, &problem.message) }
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
