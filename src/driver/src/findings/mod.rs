//! What a check found, and the forms in which it is handed on.

mod baseline;
mod exclusion;
mod github;
mod observed;
mod sarif;
mod text;

pub use baseline::{Baseline, BaselineError};
pub use exclusion::{BadExclusion, Exclusion};
pub use github::github_lines;
pub use observed::{Observed, ScriptFailure, WrongClaim};
pub use sarif::sarif;
pub use text::{Style, findings_summary, findings_text};

use crate::{Problem, Report, ReportStatus, RoutineReport};
use serde::{Deserialize, Serialize};
use sextant_check::{Finding, Observation, Severity, Spot, Unused, UnusedKind, counted};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How far a check went.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Coverage {
    /// No code is missing, and nothing is among the unchecked.
    pub complete: bool,
    pub rules: Vec<String>,
    /// How many functions the package's own C and C++ code defines. Older reports don't say.
    pub functions: Option<usize>,
    pub functions_checked: Option<usize>,
    pub unchecked: Vec<Unchecked>,
    /// The number of findings that comments turn off.
    pub suppressed: usize,
    /// The number that a baseline holds.
    pub baselined: usize,
    /// The number in the files that the user excluded.
    #[serde(skip_serializing_if = "is_zero")]
    pub excluded: usize,
    /// The comments and the entries of a baseline that accept no finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused: Vec<Unused>,
    /// Absent unless the package's examples or tests were run.
    pub observed: Option<Observed>,
    /// What the rules read of the functions that no routine reaches. It is no part of the JSON.
    #[serde(skip)]
    pub(crate) unreached: Vec<Observation>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Coverage {
    /// Such as "199 of 200 functions checked (99.5%)". The share is rounded down, so that 100% means all.
    pub fn share(&self) -> Option<String> {
        let (all, checked) = self.functions.zip(self.functions_checked)?;
        let percent = (1000 * checked).checked_div(all)? as f64 / 10.0;
        Some(format!("{checked} of {} checked ({percent}%)", counted(all, "function")))
    }
}

/// A routine or another function whose code wasn't followed, or not to its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unchecked {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routine: Option<String>,
    pub reason: String,
    #[serde(flatten)]
    pub spot: Spot,
}

/// What is said under a finding of its example, and of what came of that.
fn example_remarks(finding: &Finding) -> impl Iterator<Item = String> {
    let example = finding.example.iter().map(|example| format!("example: {example}"));
    example.chain(finding.confirmation.iter().map(ToString::to_string))
}

/// What a check comes to. The gravest is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Findings,
    Failed,
    Incomplete,
    Clean,
}

impl Grade {
    /// Findings count from the severity `least` up.
    pub fn of(reports: &[Report], least: Severity) -> Self {
        let has_failed = |report: &Report| report.status == ReportStatus::Failed || report.check.is_none();
        match () {
            _ if reports.iter().flat_map(Report::findings).any(|finding| finding.severity <= least) => Self::Findings,
            _ if reports.iter().all(has_failed) => Self::Failed,
            _ if reports.iter().all(|report| !has_failed(report) && report.is_fully_checked()) => Self::Clean,
            _ => Self::Incomplete,
        }
    }
}

impl Report {
    pub fn findings(&self) -> &[Finding] {
        self.diagnostics.as_deref().unwrap_or_default()
    }

    pub fn unchecked(&self) -> &[Unchecked] {
        self.check.as_ref().map_or(&[], |coverage| &coverage.unchecked)
    }

    pub fn is_fully_checked(&self) -> bool {
        self.check.as_ref().is_some_and(|coverage| coverage.complete)
    }

    /// Whether a finding in a file would have been seen: one of this routine's, or else one of any.
    pub(crate) fn has_checked(&self, file: Option<&str>, routine: Option<&str>) -> bool {
        let routine = routine.filter(|name| self.routines.iter().any(|known| known.name == *name));
        let may_hide = |it: &Unchecked| match &it.routine {
            Some(own) => routine.is_none_or(|routine| routine == own),
            None => it.spot.file.as_deref() == file,
        };
        let lacks_code = !self.problems.is_empty() || self.unchecked().is_empty();
        self.is_fully_checked() || !(lacks_code || self.unchecked().iter().any(may_hide))
    }

    /// The place, the title and the message of each comment and entry of a baseline that accepts no finding.
    fn unused_notices(&self) -> impl Iterator<Item = (&Spot, &str, &str)> {
        self.check.iter().flat_map(|coverage| &coverage.unused).map(|it| {
            let title = match it.kind {
                UnusedKind::MisspeltIgnore => "misspelt comment",
                UnusedKind::UnusedIgnore => "unused comment",
                UnusedKind::StaleBaseline => "stale baseline entry",
            };
            (&it.spot, title, it.message.as_str())
        })
    }

    /// One of its files as seen from the current folder, so that an editor or a code host can find it.
    fn locate(&self, file: &str) -> String {
        let given = self.path.as_deref().map(Path::new);
        let found = given.into_iter().flat_map(|path| path.ancestors().take(2)).map(|root| root.join(file));
        let Some(path) = found.into_iter().find(|path| path.is_file()) else { return file.into() };
        let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_else(|_| PathBuf::new());
        path.strip_prefix(here).unwrap_or(&path).to_string_lossy().into()
    }

    /// Each finding from the severity `least` up once, with all the routines from which it is reached.
    fn grouped(&self, least: Severity) -> Vec<(&Finding, Vec<&str>)> {
        let shown: Vec<&Finding> = self.findings().iter().filter(|finding| finding.severity <= least).collect();
        let groups = shown.chunk_by(|a, b| (&a.spot, &a.rule, &a.message) == (&b.spot, &b.rule, &b.message));
        let labels: HashMap<&str, &str> = self.routines.iter().rev().map(|it| (it.name.as_str(), it.label())).collect();
        let each = groups.filter_map(|group| {
            let names = group.iter().filter_map(|finding| finding.routine.as_deref());
            let routines = names.map(|name| labels.get(name).copied().unwrap_or(name));
            Some((
                *group.iter().min_by_key(|it| (it.severity, !it.is_confirmed(), it.example.is_none()))?,
                routines.collect(),
            ))
        });
        each.collect()
    }

    /// What to call a routine or a function that wasn't checked in full.
    pub fn unchecked_name<'a>(&'a self, unchecked: &'a Unchecked) -> &'a str {
        let Some(name) = &unchecked.routine else { return unchecked.spot.function.as_deref().unwrap_or_default() };
        self.routines.iter().find(|routine| routine.name == *name).map_or(name, RoutineReport::label)
    }

    /// The place and the message of each function that wasn't checked in full.
    fn unchecked_notices(&self) -> impl Iterator<Item = (&Spot, String)> {
        let message = |it| format!("`{}` was not checked in full: {}", self.unchecked_name(it), it.reason);
        self.unchecked().iter().map(move |it| (&it.spot, message(it)))
    }

    /// The level, the place and the message of a problem. The levels have SARIF's names.
    fn problem_notice(&self, problem: &Problem) -> (&'static str, Spot, String) {
        let level = match self.status {
            _ if problem.is_notice() => "note",
            ReportStatus::Failed => "error",
            _ => "warning",
        };
        let spot = Spot { file: problem.file.clone(), line: problem.line, ..Spot::default() };
        (level, spot, format!("{}: {}", self.package, problem.message))
    }
}
