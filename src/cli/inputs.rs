//! `sextant inputs`: which inputs decide each loop, branch and indirect call.

use crate::Outcome;
use crate::arguments::{Format, Shared};
use clap::Args;
use sextant_driver::{Cancel, Code, Module, Options, ReportStatus, inputs_lines};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  sextant inputs program.c
  sextant inputs mypackage --routine fit --format json";

#[derive(Args)]
pub struct Inputs {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a compile_commands.json
    path: PathBuf,
    /// Start from this routine, or any function by its C name; may be repeated
    #[arg(long, value_name = "NAME")]
    routine: Vec<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Take each file's flags from this compilation database
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Inputs, cancel: &Cancel) -> Outcome {
    let options = Options { compile_commands: arguments.compile_commands, ..arguments.shared.options()? };
    let module = Module::new(Code::load(&arguments.path, &options, cancel)?)?;
    let report = module.inputs(&arguments.routine, cancel).inspect_err(|_| {
        module.problems().iter().for_each(|problem| eprintln!("note: {problem}"));
    })?;

    let mut out = BufWriter::new(std::io::stdout().lock());
    match arguments.format {
        Format::Json => writeln!(out, "{}", report.to_json())?,
        Format::Text => report.routines.iter().flat_map(inputs_lines).try_for_each(|line| writeln!(out, "{line}"))?,
    }
    out.flush()?;
    let has_failed = report.status == ReportStatus::Failed;
    for problem in report.problems.iter().filter(|_| has_failed || !arguments.shared.quiet) {
        eprintln!("{}: {problem}", if has_failed { "error" } else { "note" });
    }
    Ok(report.status)
}
