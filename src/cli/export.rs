//! `sextant export`, and the reading of code or stored reports that it shares with `sextant diff`.

use crate::Outcome;
use crate::analyze::print_notes;
use crate::arguments::Shared;
use clap::{Args, ValueEnum};
use sextant_driver::{Cancel, Code, Module, Options, Report, ReportStatus};
use sextant_export::{Annotated, check_destination, html, is_stored, keep_routines, read_reports};
use std::io::Write;
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "\
Examples:
  sextant export roxygen mypackage --routine fit
  sextant export guards mypackage --strict
  sextant export typeshed mypackage --output stubs/mypackage.json
  sextant export dot mypackage | dot -Tsvg > calls.svg
  sextant export html reports.jsonl --output index.html";

#[derive(Args)]
pub struct Export {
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
    /// Take each file's flags from this compilation database
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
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
    /// The HTML report, also of a batch's stored reports
    Html,
}

pub fn run(arguments: Export, cancel: &Cancel) -> Outcome {
    let Export { path, routine, output, strict, external, .. } = &arguments;
    output.iter().try_for_each(|file| check_destination(file, &[path]))?;
    let options = Options { compile_commands: arguments.compile_commands.clone(), ..arguments.shared.options()? };
    let export = match arguments.kind {
        Kind::Roxygen => sextant_export::Export::Roxygen,
        Kind::Guards => sextant_export::Export::Guards { strict: *strict },
        Kind::Typeshed => sextant_export::Export::Typeshed,
        Kind::Dot => sextant_export::Export::Dot { external: *external },
        Kind::Html if is_stored(path) && routine.is_empty() => {
            let reports: Vec<Report> = read_reports(path)?.into_iter().map(|(report, _)| report).collect();
            let is_batch = reports.iter().any(|report| report.path.is_some());
            return deliver_page(reports, is_batch, output.as_deref()).map(|()| ReportStatus::Complete);
        }
        Kind::Html => {
            let page = match is_stored(path) {
                true => report_on(path, routine, &options, cancel)?.into(),
                false => Annotated::of_module(&Module::new(Code::load(path, &options, cancel)?)?, routine, cancel)?,
            };
            return finish(&arguments, &page.report, &html(std::slice::from_ref(&page), false));
        }
    };
    let report = report_on(path, routine, &options, cancel)?;
    finish(&arguments, &report, &export.of(&report)?)
}

fn finish(arguments: &Export, report: &Report, text: &str) -> Outcome {
    // A run that found nothing mustn't empty the file.
    if report.status != ReportStatus::Failed {
        deliver(text, arguments.output.as_deref())?;
    }
    if !arguments.shared.quiet || report.status == ReportStatus::Failed {
        print_notes(report);
    }
    Ok(report.status)
}

/// The one report that a file holds, or else a new one on the code at the path.
pub fn report_on(path: &Path, routines: &[String], options: &Options, cancel: &Cancel) -> Outcome<Report> {
    if !is_stored(path) {
        return Ok(Module::new(Code::load(path, options, cancel)?)?.report(routines, false, cancel)?);
    }
    let [(mut report, _)] = <[_; 1]>::try_from(read_reports(path)?).map_err(|all| {
        format!("{} holds {} reports, one on each line; give a file with one of them", path.display(), all.len())
    })?;
    keep_routines(&mut report, routines)?;
    Ok(report)
}

/// The page of reports whose sources aren't at hand.
pub fn deliver_page(reports: Vec<Report>, is_batch: bool, output: Option<&Path>) -> Outcome<()> {
    deliver(&html(&reports.into_iter().map(Annotated::from).collect::<Vec<_>>(), is_batch), output)
}

fn deliver(text: &str, output: Option<&Path>) -> Outcome<()> {
    match output {
        Some(file) => sextant_export::write(file, text)?,
        None => std::io::stdout().write_all(text.as_bytes())?,
    }
    Ok(())
}
