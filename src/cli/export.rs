//! `sextant export`: a report in the form that another tool reads.

use crate::Outcome;
use crate::arguments::Build;
use crate::load::{load, report_on};
use crate::output::{deliver, deliver_page, print_notes};
use clap::{Args, ValueEnum};
use sextant_check::Selection;
use sextant_driver::{Cancel, Report, ReportStatus};
use sextant_export::{Annotated, check_destination, html, is_stored, keep_routines, read_reports};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  sextant export roxygen mypackage --routine fit
  sextant export guards mypackage --strict
  sextant export typeshed mypackage --output stubs/mypackage.json
  sextant export dot mypackage | dot -Tsvg > calls.svg
  sextant export tests confirmed.json --output mypackage/tests/testthat/test-native.R
  sextant export html reports.jsonl --output index.html";

#[derive(Args)]
pub struct Arguments {
    /// What to make
    #[arg(value_enum)]
    kind: Kind,
    /// Anything that `analyze` takes, or a stored JSON report
    path: PathBuf,
    /// Only this routine; may be repeated
    #[arg(long, value_name = "NAME")]
    routine: Vec<String>,
    /// Write to this file rather than to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In guards, also test the types that the code assumes but may not read
    #[arg(long)]
    strict: bool,
    /// In the call graph, also draw the functions of R and of other libraries
    #[arg(long)]
    external: bool,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// @param and @return text for each routine
    Roxygen,
    /// An R function for each routine, which tests its contract with stopifnot()
    Guards,
    /// Stubs for the type checker ry, in the form of r-typeshed
    Typeshed,
    /// The call graph, for Graphviz
    Dot,
    /// testthat tests from the findings' examples, best from a report of `check --confirm`
    Tests,
    /// The HTML report, also of a batch's stored reports
    Html,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome {
    let Arguments { path, routine, output, strict, external, .. } = &arguments;
    output.iter().try_for_each(|file| check_destination(file, &[path]))?;
    let options = arguments.build.options()?;
    let export = match arguments.kind {
        Kind::Roxygen => sextant_export::Export::Roxygen,
        Kind::Guards => sextant_export::Export::Guards { strict: *strict },
        Kind::Typeshed => sextant_export::Export::Typeshed,
        Kind::Dot => sextant_export::Export::Dot { external: *external },
        Kind::Tests if is_stored(path) => sextant_export::Export::Tests,
        Kind::Tests => {
            let mut report = load(path, &options, cancel)?.check(&Selection::new(&[], &[])?, cancel)?;
            keep_routines(&mut report, routine)?;
            return finish(&arguments, &report, &sextant_export::Export::Tests.of(&report)?);
        }
        Kind::Html if is_stored(path) && routine.is_empty() => {
            let reports: Vec<Report> = read_reports(path)?.into_iter().map(|(report, _)| report).collect();
            let is_batch = reports.iter().any(|report| report.path.is_some());
            return deliver_page(reports, is_batch, output.as_deref()).map(|()| ReportStatus::Complete);
        }
        Kind::Html => {
            let page = match is_stored(path) {
                true => report_on(path, routine, &options, cancel)?.into(),
                false => Annotated::of_module(&load(path, &options, cancel)?, routine, cancel)?,
            };
            return finish(&arguments, &page.report, &html(std::slice::from_ref(&page), false));
        }
    };
    let report = report_on(path, routine, &options, cancel)?;
    finish(&arguments, &report, &export.of(&report)?)
}

fn finish(arguments: &Arguments, report: &Report, text: &str) -> Outcome {
    // A run that found nothing mustn't empty the file.
    if report.status != ReportStatus::Failed {
        deliver(text, arguments.output.as_deref())?;
    }
    print_notes(report, arguments.build.shared.quiet);
    Ok(report.status)
}
