//! `sextant batch`.

use crate::Outcome;
use crate::arguments::{Shared, seconds};
use crate::output::{deliver_page, say};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use sextant_driver::{Batch, Cancel, Journal, ReportStatus};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

pub const EXAMPLES: &str = "\
Examples:
  sextant batch sources --output reports.jsonl
  sextant batch sources --format html --output index.html";

#[derive(Args)]
pub struct Arguments {
    /// Package folders, .tar.gz files, or folders that hold them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Add the lines to this file, and skip the packages that it already holds unless they failed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write the reports
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
    /// Give up on a package after this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Json,
    /// One self-contained page with an index, at the end; --output then names the page
    Html,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome {
    let quiet = arguments.shared.quiet;
    let mut paths = Batch::packages(arguments.paths);
    let mut for_page = (arguments.format == Format::Html).then(Vec::new);
    let (output, page) = if for_page.is_some() { (None, arguments.output) } else { (arguments.output, None) };
    page.iter().try_for_each(|file| sextant_export::check_destination(file, &[]))?;
    let resumed = output.map(|file| Journal::resume(&file, &paths)).transpose()?;
    let (mut journal, done) = resumed.map_or((None, Vec::new()), |(journal, done)| (Some(journal), done));
    let finished: Vec<&String> = done.iter().flat_map(|report| &report.path).collect();
    paths.retain(|path| !finished.contains(&&Batch::identify(path)));
    let mut statuses: Vec<ReportStatus> = done.into_iter().map(|report| report.status).collect();
    let earlier = statuses.len();

    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(paths.len() as u64) };
    bar.set_style(ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed} {wide_msg}")?);
    let reports = Batch { options: arguments.shared.options()?, timeout: Some(arguments.timeout) }.start(paths)?;
    while let Some(report) = reports.wait(cancel, || bar.tick())? {
        match (&mut journal, &mut for_page) {
            (Some(journal), _) => journal.append(&report)?,
            (_, Some(reports)) => reports.push(report.clone()),
            _ => bar.suspend(|| writeln!(std::io::stdout(), "{}", report.to_json()))?,
        }
        if report.status == ReportStatus::Failed && !quiet {
            let lines = report.problems.iter().map(|problem| format!("{}: {problem}", report.package));
            bar.suspend(|| lines.for_each(say));
        }
        statuses.push(report.status);
        bar.set_message(report.package);
        bar.inc(1);
    }
    bar.finish_and_clear();
    if let Some(mut reports) = for_page {
        reports.sort_by(|a, b| (&a.package, &a.path).cmp(&(&b.package, &b.path)));
        deliver_page(reports, true, page.as_deref())?;
    }

    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    let [complete, partial, failed] = [ReportStatus::Complete, ReportStatus::Partial, ReportStatus::Failed].map(count);
    if !quiet {
        let resumed = if earlier > 0 { format!(" ({earlier} from an earlier run)") } else { String::new() };
        say(format_args!("packages: {complete} complete, {partial} partial, {failed} failed{resumed}"));
    }
    Ok(ReportStatus::of(complete == statuses.len(), failed == statuses.len()))
}
