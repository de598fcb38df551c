//! `sextant analyze`: results go to standard output, and notes about them to standard error.

use crate::Outcome;
use crate::arguments::{Analyze, ReportFormat};
use sextant_driver::{Cancel, Code, Module, Options, Report, ReportStatus, Summary};
use sextant_driver::{contract_lines, explanation_lines, handle_kind_lines, signature_line};
use sextant_export::{Annotated, html};
use std::io::{BufWriter, Write};

/// How many causes of unknowns a summary lists.
const CAUSES_SHOWN: usize = 5;

pub fn run(arguments: Analyze, cancel: &Cancel) -> Outcome {
    let options = Options { compile_commands: arguments.compile_commands, ..arguments.shared.options()? };
    let mut page = String::new();
    let mut answer = |module: &Module| -> Outcome<Report> {
        let mut report = module.report(&arguments.routine, arguments.explain, cancel).inspect_err(|_| {
            // The routine that can't be found may be in a file that was skipped.
            module.problems().iter().for_each(|problem| eprintln!("note: {problem}"));
        })?;
        if arguments.locals {
            module.add_locals(&mut report, cancel)?;
        }
        if matches!(arguments.format, ReportFormat::Html) {
            page = html(&[Annotated::of_module(module, &arguments.routine, cancel)?], false);
        }
        Ok(report)
    };
    let question = ("analyze", &arguments.routine, arguments.explain, arguments.locals);
    let report = match arguments.format {
        ReportFormat::Html => answer(&Module::new(Code::load(&arguments.path, &options, cancel)?)?)?,
        _ => Module::answer(&arguments.path, &options, cancel, question, answer)?,
    };

    let mut out = BufWriter::new(std::io::stdout().lock());
    match arguments.format {
        ReportFormat::Json => writeln!(out, "{}", report.to_json())?,
        ReportFormat::Text => write_text(&mut out, &report, arguments.details)?,
        ReportFormat::Html => write!(out, "{page}")?,
    }
    out.flush()?;
    if !arguments.shared.quiet || report.status == ReportStatus::Failed {
        print_notes(&report);
    }
    Ok(report.status)
}

fn write_text(out: &mut impl Write, report: &Report, details: bool) -> std::io::Result<()> {
    for routine in &report.routines {
        writeln!(out, "{}", signature_line(routine))?;
        for line in contract_lines(routine, details) {
            writeln!(out, "{line}")?;
        }
        for line in explanation_lines(routine.explanation.as_deref().unwrap_or_default()) {
            writeln!(out, "  {line}")?;
        }
    }
    // For one routine, this would only repeat its own lines.
    if report.routines.len() > 1 {
        for kind in &report.handle_kinds {
            writeln!(out, "\n{}", handle_kind_lines(kind).join("\n"))?;
        }
    }
    Ok(())
}

pub fn print_notes(report: &Report) {
    let label = if report.status == ReportStatus::Failed { "error" } else { "note" };
    report.problems.iter().for_each(|problem| eprintln!("{label}: {problem}"));
    if report.status != ReportStatus::Complete && !report.routines.is_empty() {
        let summary = Summary::of(&report.routines);
        eprintln!("{}: {summary}", report.package);
        for count in summary.causes.iter().filter(|count| count.gap).take(CAUSES_SHOWN) {
            eprintln!("{:>6}  {}", count.routines, count.reason);
        }
    }
}
