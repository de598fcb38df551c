//! `sextant check`.

use crate::Outcome;
use crate::arguments::{Format, Shared};
use clap::Args;
use sextant_check::Selection;
use sextant_driver::{Cancel, Code, Module};
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub struct Check {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a compile_commands.json
    path: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Run only these rules or sets
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave out these rules or sets
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    ignore: Vec<String>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Check, cancel: &Cancel) -> Outcome {
    let selection = Selection::new(&arguments.select, &arguments.ignore)?;
    let module = Module::new(Code::load(&arguments.path, &arguments.shared.options()?, cancel)?)?;
    let report = module.check(&selection, cancel)?;
    let mut out = std::io::stdout().lock();
    match arguments.format {
        Format::Json => writeln!(out, "{}", report.to_json())?,
        Format::Text => {
            for finding in report.diagnostics.iter().flatten() {
                let (file, line) = (finding.spot.file.as_deref().unwrap_or("?"), finding.spot.line.unwrap_or(0));
                writeln!(out, "{file}:{line}: {}[{}]: {}", finding.severity, finding.rule, finding.message)?;
            }
        }
    }
    Ok(report.status)
}
