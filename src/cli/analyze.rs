//! `sextant analyze`: the signatures of the routines in a package or a file.

use crate::Outcome;
use crate::arguments::Build;
use crate::load::load;
use crate::output::{print_loading_problems, print_notes};
use clap::{Args, ValueEnum};
use sextant_driver::{Cancel, Module, Report};
use sextant_driver::{contract_lines, explanation_lines, handle_kind_lines, signature_line};
use sextant_export::{Annotated, html};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  sextant analyze mypackage
  sextant analyze mypackage_1.0.tar.gz --format json
  sextant analyze mypackage --format html > mypackage.html
  sextant analyze mypackage --routine fit --details --locals
  sextant analyze fit.c --routine fit --explain -- -Iinclude -DUSE_LAPACK";

#[derive(Args)]
pub struct Arguments {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a compile_commands.json
    path: PathBuf,
    /// Only this routine, or any function by its C name; may be repeated
    #[arg(long, value_name = "NAME")]
    routine: Vec<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show each routine's whole contract: how it treats each parameter, related lengths, effects and error messages
    #[arg(long)]
    details: bool,
    /// Add each SEXP variable with its scope, line and shape
    #[arg(long)]
    locals: bool,
    /// Show the path from each return back to the allocations
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// One self-contained page, with the sources and the findings
    Html,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome {
    let options = arguments.build.options()?;
    let mut page = String::new();
    let mut answer = |module: &Module| -> Outcome<Report> {
        let mut report = module
            .report(&arguments.routine, arguments.explain, cancel)
            .inspect_err(|_| print_loading_problems(module))?;
        if arguments.locals {
            module.add_locals(&mut report, cancel)?;
        }
        if arguments.format == Format::Html {
            page = html(&[Annotated::of_module(module, &arguments.routine, cancel)?], false);
        }
        Ok(report)
    };
    let question = ("analyze", &arguments.routine, arguments.explain, arguments.locals);
    let report = match arguments.format {
        Format::Html => answer(&load(&arguments.path, &options, cancel)?)?,
        _ => Module::answer(&arguments.path, &options, cancel, question, answer)?,
    };

    let mut out = BufWriter::new(std::io::stdout().lock());
    match arguments.format {
        Format::Json => writeln!(out, "{}", report.to_json())?,
        Format::Text => write_text(&mut out, &report, arguments.details)?,
        Format::Html => write!(out, "{page}")?,
    }
    out.flush()?;
    print_notes(&report, arguments.build.shared.quiet);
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
