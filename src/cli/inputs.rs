//! `sextant inputs`: which inputs decide each loop, branch and indirect call.

use crate::Outcome;
use crate::arguments::{Build, Format};
use crate::output::{print_loading_problems, print_problems};
use clap::Args;
use sextant_driver::{Cancel, Module, inputs_lines};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  sextant inputs program.c
  sextant inputs mypackage --routine fit --format json";

#[derive(Args)]
pub struct Arguments {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a compile_commands.json
    path: PathBuf,
    /// Start from this routine, or any function by its C name; may be repeated
    #[arg(long, value_name = "NAME")]
    routine: Vec<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    build: Build,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome {
    let options = arguments.build.options()?;
    let answer =
        |module: &Module| module.inputs(&arguments.routine, cancel).inspect_err(|_| print_loading_problems(module));
    let report = Module::answer(&arguments.path, &options, cancel, ("inputs", &arguments.routine), answer)?;

    let mut out = BufWriter::new(std::io::stdout().lock());
    match arguments.format {
        Format::Json => writeln!(out, "{}", report.to_json())?,
        Format::Text => report.routines.iter().flat_map(inputs_lines).try_for_each(|line| writeln!(out, "{line}"))?,
    }
    out.flush()?;
    print_problems(&report.problems, report.status, arguments.build.shared.quiet);
    Ok(report.status)
}
