//! `sextant diff`: the changes between the signatures of two versions.

use crate::arguments::{Format, Shared};
use crate::load::report_on;
use crate::{Outcome, Status};
use clap::Args;
use sextant_driver::Cancel;
use sextant_export::Impact;
use std::io::Write;
use std::path::PathBuf;

pub const HELP: &str = "\
Examples:
  sextant diff mypackage_1.0.tar.gz mypackage
  sextant diff signatures.json mypackage --format json

Exit status:
  0    no change, or none that can break a caller
  4    breaking: a result widens, a contract tightens or a routine is gone
  3    unsure: a change may break a caller, but that can't be told
  1    a version could not be analysed
  2    wrong usage
  130  interrupted";

#[derive(Args)]
pub struct Arguments {
    /// The earlier version: anything that `analyze` takes, or a stored JSON report
    old: PathBuf,
    /// The later version
    new: PathBuf,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 0 rather than 3 if no change is sure to be breaking
    #[arg(long)]
    allow_unsure: bool,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome<Status> {
    let options = arguments.shared.options()?;
    let report = |path| report_on(path, &[], &options, cancel);
    let diff = sextant_export::Diff::between(&report(&arguments.old)?, &report(&arguments.new)?)?;
    let text = if arguments.format == Format::Json { diff.to_json() } else { diff.lines().join("\n") };
    writeln!(std::io::stdout(), "{text}")?;
    Ok(match diff.impact {
        Impact::Breaking => Status::Findings,
        Impact::Unsure if !arguments.allow_unsure => Status::Partial,
        _ => Status::Complete,
    })
}
