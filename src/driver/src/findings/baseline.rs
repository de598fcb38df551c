//! A file of findings that are known, so that a check fails only on new ones.

use crate::output::file_behind;
use crate::{Error, Report, replace_file};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sextant_check::{Finding, Severity, Spot, Unused, UnusedKind};
use sextant_frontend::{cache, decode_file};
use std::path::{Path, PathBuf};

const FORMAT: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error(transparent)]
    File(#[from] Error),
    #[error("{} isn't a baseline ({problem}); choose a file that Sextant wrote as one, or write a new one", path.display())]
    Contents { path: PathBuf, problem: String },
}

/// What a finding is known by. It has no line number, and the code is compared without its white space.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct BaselineKey {
    package: String,
    file: String,
    routine: String,
    rule: String,
    code: String,
}

#[derive(Serialize, Deserialize)]
struct BaselineEntry {
    #[serde(flatten)]
    key: BaselineKey,
    severity: Severity,
    count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    baseline: u64,
    /// Its findings were ranked by reach and folded. In an older one, each is a note of its own.
    #[serde(default)]
    ranked: bool,
    findings: Vec<BaselineEntry>,
}

impl BaselineKey {
    fn of(report: &Report, finding: &Finding) -> Self {
        let code = finding.spot.source.as_ref().unwrap_or(&finding.message);
        Self {
            package: report.package.clone(),
            file: finding.spot.file.clone().unwrap_or_default(),
            routine: finding.routine.clone().unwrap_or_default(),
            rule: finding.rule.clone(),
            code: code.split_whitespace().join(" "),
        }
    }

    fn compact(&self) -> Self {
        Self { code: self.code.replace(' ', ""), ..self.clone() }
    }
}

pub(super) fn fingerprint(report: &Report, finding: &Finding) -> String {
    let digest = cache::digest_of(&BaselineKey::of(report, finding).compact());
    digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Baseline {
    pub fn of(reports: &[Report]) -> Self {
        let all = reports
            .iter()
            .flat_map(|report| report.findings().iter().map(|it| (BaselineKey::of(report, it), it.severity)));
        let findings =
            all.sorted().dedup_with_count().map(|(count, (key, severity))| BaselineEntry { key, severity, count });
        Self { baseline: FORMAT, ranked: true, findings: findings.collect() }
    }

    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        let refusal = |problem: String| BaselineError::Contents { path: path.into(), problem };
        let bytes = std::fs::read(path).map_err(Error::io("read the baseline", path))?;
        let json: serde_json::Value =
            serde_json::from_str(&decode_file(&bytes)).map_err(|error| refusal(error.to_string()))?;
        if let Some(format) = json["baseline"].as_u64().filter(|&format| format != FORMAT) {
            return Err(refusal(format!("its format is {format}, which needs a newer Sextant")));
        }
        Self::deserialize(json).map_err(|error| refusal(error.to_string()))
    }

    /// It replaces only an empty file or another baseline.
    pub fn write(&self, path: &Path) -> Result<(), BaselineError> {
        if file_behind(path).ok().flatten().is_some_and(|file| file.metadata().is_ok_and(|file| file.len() > 0)) {
            Self::read(path)?;
        }
        let json = serde_json::to_string_pretty(self).expect("a baseline has only string keys");
        Ok(replace_file(path, json + "\n")?)
    }

    /// The entries for a report's package that stand for more findings than there are, though they were looked for.
    fn stale(&self, report: &Report) -> Vec<Unused> {
        let mut present = report.findings().iter().map(|it| BaselineKey::of(report, it).compact()).counts();
        let has_run = |rule: &String| report.check.iter().any(|coverage| coverage.rules.contains(rule));
        let own = self.findings.iter().filter(|it| it.key.package == report.package && has_run(&it.key.rule));
        let own = own.filter(|it| self.ranked || it.severity != Severity::Note);
        let stale = own.filter_map(|BaselineEntry { key, count, .. }| {
            let left = present.entry(key.compact()).or_default();
            let found = *count.min(left);
            *left -= found;
            (found < *count && report.has_checked(Some(&key.file), Some(&key.routine))).then(|| {
                let routine = if key.routine.is_empty() { String::new() } else { format!(" in `{}`", key.routine) };
                let how = if found == 0 { "no longer fires".into() } else { format!("fires {found} of {count} times") };
                let message = format!("{}{routine} {how} at `{}`; write the baseline again", key.rule, key.code);
                let spot = Spot { file: Some(key.file.clone()).filter(|file| !file.is_empty()), ..Spot::default() };
                Unused { kind: UnusedKind::StaleBaseline, message, spot }
            })
        });
        stale.collect()
    }

    /// Takes the known findings out of a report. One that has become graver stays.
    pub fn apply(&self, report: &mut Report) {
        let mut left = self.findings.iter().map(|it| (it.key.compact(), (it.severity, it.count))).into_group_map();
        let stale = self.stale(report);
        report.check.iter_mut().for_each(|coverage| coverage.unused.extend_from_slice(&stale));
        let Some(mut findings) = report.diagnostics.take() else { return };
        let before = findings.len();
        findings.retain(|finding| {
            let entries = left.get_mut(&BaselineKey::of(report, finding).compact()).into_iter().flatten();
            let is_only_ranked = !self.ranked && finding.trigger.is_some() && finding.severity == Severity::Warning;
            let entry = entries
                .filter(|entry| (entry.0 <= finding.severity || is_only_ranked) && entry.1 > 0)
                .max_by_key(|entry| entry.0);
            entry.map(|entry| entry.1 -= 1).is_none()
        });
        report.check.iter_mut().for_each(|coverage| coverage.baselined += before - findings.len());
        report.diagnostics = Some(findings);
    }
}
