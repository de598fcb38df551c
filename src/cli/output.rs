//! Results go to a file or to standard output, and notes about them to standard error.

use crate::Outcome;
use sextant_driver::{Module, Problem, Report, ReportStatus, Tally};
use sextant_export::{Annotated, html};
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

/// How many causes of unknowns a summary lists.
const CAUSES_SHOWN: usize = 5;

/// Prints a line on standard error. If that is closed or full, the results and the exit status still stand.
pub fn say(line: impl Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

pub fn deliver(text: &str, output: Option<&Path>) -> Outcome<()> {
    match output {
        Some(file) => sextant_export::write(file, text)?,
        None => std::io::stdout().write_all(text.as_bytes())?,
    }
    Ok(())
}

/// The page of reports whose sources aren't at hand.
pub fn deliver_page(reports: Vec<Report>, is_batch: bool, output: Option<&Path>) -> Outcome<()> {
    deliver(&html(&reports.into_iter().map(Annotated::from).collect::<Vec<_>>(), is_batch), output)
}

/// Even a quiet run says why it failed.
pub fn print_problems(problems: &[Problem], status: ReportStatus, quiet: bool) {
    if !quiet || status == ReportStatus::Failed {
        problems.iter().for_each(|problem| say(problem.line(status)));
    }
}

/// For a routine that can't be found, since it may be in a file that was skipped.
pub fn print_loading_problems(module: &Module) {
    print_problems(&module.problems(), ReportStatus::Partial, false);
}

/// The problems, and the commonest gaps of a report that isn't complete.
pub fn print_notes(report: &Report, quiet: bool) {
    print_problems(&report.problems, report.status, quiet);
    let is_worth_it = report.status == ReportStatus::Failed || (report.status == ReportStatus::Partial && !quiet);
    if is_worth_it && !report.routines.is_empty() {
        let summary = Tally::of(&report.routines);
        say(format_args!("{}: {summary}", report.package));
        for count in summary.causes.iter().filter(|count| count.gap).take(CAUSES_SHOWN) {
            say(format_args!("{:>6}  {}", count.routines, count.reason));
        }
    }
}
