//! What the page shows of one package.

use super::code::Listing;
use super::excerpts::{Excerpt, Listings, excerpts};
use super::routine::Routine;
use super::{Annotated, Figures, anchor};
use crate::names::{Names, slug};
use crate::tree::Colours;
use itertools::Itertools;
use serde_json::json;
use sextant_check::Finding;
use sextant_driver::{Report, ReportStatus, handle_kind_lines};
use std::collections::BTreeMap;

pub struct Package<'a> {
    pub report: &'a Report,
    pub id: String,
    pub has_sources: bool,
    pub figures: Figures,
    pub routines: Vec<Routine<'a>>,
    /// Each finding once, the gravest first.
    pub findings: Vec<Listed<'a>>,
    /// The places of the findings that belong to no routine, as in R code.
    pub excerpts: Vec<Excerpt<'a>>,
}

pub struct Listed<'a> {
    pub finding: &'a Finding,
    pub anchor: String,
    pub routines: Vec<&'a str>,
}

impl<'a> Package<'a> {
    pub fn new(Annotated { report, sources }: &'a Annotated, id: String) -> Self {
        let listings: Listings = sources.iter().map(|(file, text)| (file.as_str(), Listing::new(file, text))).collect();
        let mut ids = Names::default();
        let routines = report.routines.iter().map(|routine| {
            let findings = report.findings().iter().filter(|it| it.routine.as_ref() == Some(&routine.name)).collect();
            Routine::new(routine, format!("{id}/{}", ids.fresh(&slug(routine.label()))), findings, &listings)
        });
        let routines = routines.sorted_by_cached_key(|routine| routine.name.to_lowercase()).collect_vec();
        let owner = |finding: &Finding| routines.iter().find(|it| finding.routine.as_ref() == Some(&it.report.name));
        let stray: Vec<&Finding> = report.findings().iter().filter(|finding| owner(finding).is_none()).collect();
        let excerpts = excerpts(None, &[], &stray, &listings, &mut Colours::new(&[]));

        let mut findings = BTreeMap::new();
        for finding in report.findings() {
            let (owner, spot) = (owner(finding), &finding.spot);
            let listed =
                findings.entry((finding.severity, spot, &finding.rule, &finding.message)).or_insert_with(|| {
                    let (id, excerpts) =
                        owner.map_or((format!("{id}-findings"), &excerpts), |it| (it.id.clone(), &it.excerpts));
                    Listed { finding, anchor: anchor(&id, excerpts, &spot.file, &spot.line), routines: Vec::new() }
                });
            listed.routines.extend(owner.map(|it| it.name).or(finding.routine.as_deref()));
        }
        let findings: Vec<Listed> = findings.into_values().collect();
        let figures = Figures::of(&[report], findings.iter().map(|listed| listed.finding.severity));
        Self { report, id, has_sources: !sources.is_empty(), figures, routines, findings, excerpts }
    }

    pub fn status(&self) -> &'static str {
        match self.report.status {
            ReportStatus::Complete => "complete",
            ReportStatus::Partial => "partial",
            ReportStatus::Failed => "failed",
        }
    }

    /// What most of its unknowns come from, or why it has no routines.
    pub fn main_cause(&self) -> String {
        let is_lacking = self.routines.is_empty() || self.report.status != ReportStatus::Complete;
        let problem = self.report.problems.last().filter(|_| is_lacking);
        let cause = self.figures.causes().first().map(|count| count.reason.clone());
        cause.or(problem.map(ToString::to_string)).unwrap_or_default()
    }

    pub fn handle_kinds(&self) -> Vec<String> {
        self.report.handle_kinds.iter().map(|kind| handle_kind_lines(kind).join("\n")).collect()
    }

    /// The call graph for the page's script. A list, since any name may be a key.
    pub fn graph(&self) -> String {
        let functions = &self.report.functions;
        let reached = functions.reach(self.routines.iter().map(|routine| routine.function));
        let node = |name: &&str| {
            let (node, routine) = (&functions.0[*name], self.routines.iter().find(|it| it.function == *name));
            json!({
                "name": name, "calls": node.calls, "refers": node.refers, "file": node.file, "line": node.line,
                "page": routine.map(|it| &it.id), "label": routine.map_or(*name, |it| it.name),
            })
        };
        serde_json::Value::from_iter(reached.iter().map(node)).to_string()
    }
}
