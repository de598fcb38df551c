//! The HTML report: one file that needs nothing else. askama escapes all that the templates are given.

use itertools::Itertools;
mod annotated;
mod code;
mod excerpts;
mod package;
mod routine;

pub use annotated::Annotated;

use crate::names::{Names, slug};
use crate::shapes;
use askama::Template;
use excerpts::Excerpt;
use package::Package;
use sextant_check::Severity;
use sextant_driver::{CauseCount, Report, Tally};
use sextant_shape::{Cause, RCode, Shape};

/// A batch with more routines gives only their signatures, or a browser would take long to open it.
const MAX_ROUTINE_PAGES: usize = 4000;
const MAX_CAUSES: usize = 40;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    packages: Vec<Package<'a>>,
    /// Those of the whole batch.
    index: Option<Figures>,
    has_routine_pages: bool,
}

/// The page of one package, or of a batch with its index.
pub fn html(reports: &[Annotated], is_batch: bool) -> String {
    // No id is empty, and only the page's own have a dash.
    let mut ids = Names::default();
    ids.fresh("");
    let packages: Vec<_> = reports.iter().map(|it| Package::new(it, ids.fresh(&slug(&it.report.package)))).collect();
    let index = (is_batch || packages.len() != 1).then(|| {
        let severities = packages.iter().flat_map(|package| &package.findings).map(|listed| listed.finding.severity);
        Figures::of(&packages.iter().map(|package| package.report).collect::<Vec<_>>(), severities)
    });
    let has_routine_pages = index.as_ref().is_none_or(|index| index.routines <= MAX_ROUTINE_PAGES);
    Page { packages, index, has_routine_pages }.render().expect("writing to a string can't fail") + "\n"
}

/// How much of some routines is known.
struct Figures {
    routines: usize,
    summary: Tally,
    /// The routines that have a result, and those of them whose alternatives all state a type, or also a size
    /// over the parameters alone.
    results: usize,
    typed: usize,
    sized: usize,
    is_checked: bool,
    /// How many findings there are of each severity that has any.
    findings: Vec<(Severity, usize)>,
}

impl Figures {
    fn of(reports: &[&Report], severities: impl Iterator<Item = Severity>) -> Self {
        let routines = || reports.iter().flat_map(|report| &report.routines);
        let results = || routines().filter_map(|routine| routine.returns.as_ref());
        let has_no_size = |it: &Shape| shapes::is_sized(it) == Some(false);
        let is_over_params = |code: &RCode| !code.parts().any(RCode::is_number);
        let is_sized = |it: &Shape| {
            it.is_typed() && (it.is.is_some() || it.length.as_ref().is_some_and(is_over_params) || has_no_size(it))
        };
        Self {
            routines: routines().count(),
            summary: Tally::of(routines()),
            results: results().count(),
            typed: results().filter(|shapes| shapes.iter().all(Shape::is_typed)).count(),
            sized: results().filter(|shapes| shapes.iter().all(is_sized)).count(),
            is_checked: reports.iter().any(|report| report.diagnostics.is_some()),
            findings: severities.sorted().dedup_with_count().map(|(count, severity)| (severity, count)).collect(),
        }
    }

    /// Rounded down, so that 100% means all.
    fn share(&self, count: &usize) -> String {
        (100 * count).checked_div(self.results).map_or("–".into(), |percent| format!("{percent}%"))
    }

    fn finding_count(&self) -> usize {
        self.findings.iter().map(|(_, count)| count).sum()
    }

    fn has_warnings(&self) -> bool {
        self.findings.iter().any(|(severity, _)| *severity < Severity::Note)
    }

    fn causes(&self) -> &[CauseCount] {
        &self.summary.causes[..self.summary.causes.len().min(MAX_CAUSES)]
    }
}

fn cause_words(cause: &Cause) -> &'static str {
    match cause {
        Cause::Data => "the data",
        Cause::RCode => "R code",
        Cause::State => "state",
        Cause::UnknownCall => "unknown call",
        Cause::NotModelled => "not modelled",
        Cause::Limit => "limit",
    }
}

fn place(file: &Option<String>, line: &Option<u32>) -> String {
    file.iter().cloned().chain(line.map(|line| line.to_string())).join(":")
}

/// The id of a line among the excerpts of the view `id`, or that of the view if it has no such line.
fn anchor(id: &str, excerpts: &[Excerpt], file: &Option<String>, line: &Option<u32>) -> String {
    let has_line = |it: &Excerpt| it.lines.iter().any(|it| Some(it.number as u32) == *line && it.has_notes());
    let position = excerpts.iter().position(|excerpt| file.as_deref() == Some(excerpt.file) && has_line(excerpt));
    position.zip(*line).map_or(id.into(), |(position, line)| format!("{id}:{position}:{line}"))
}
