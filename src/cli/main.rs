//! The `sextant` command.

mod analyze;
mod arguments;
mod batch;
mod check;
mod inputs;

use arguments::{Arguments, Command};
use clap::Parser;
use sextant_driver::{Cancel, ReportStatus};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::ErrorKind;
use std::process::ExitCode;

const FAILED: u8 = 1;
const PARTIAL: u8 = 3;
const INTERRUPTED: u8 = 130;

type Outcome = Result<ReportStatus, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == sextant_frontend::WORKER_COMMAND) {
        return sextant_llvm::serve();
    }
    let command = Arguments::parse().command;
    let cancel = Cancel::default();
    match run(command, &cancel) {
        _ if cancel.check().is_err() => INTERRUPTED.into(),
        Ok(ReportStatus::Complete) => ExitCode::SUCCESS,
        Ok(ReportStatus::Partial) => PARTIAL.into(),
        Ok(ReportStatus::Failed) => FAILED.into(),
        Err(error) => {
            // A reader such as `head` has had enough.
            if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
                eprintln!("error: {error}");
            }
            FAILED.into()
        }
    }
}

fn run(command: Command, cancel: &Cancel) -> Outcome {
    // The first signal asks for a tidy stop, and a second ends the process at once.
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), cancel.flag())?;
        signal_hook::flag::register(signal, cancel.flag())?;
    }
    match command {
        Command::Analyze(arguments) => analyze::run(arguments, cancel),
        Command::Batch(arguments) => batch::run(arguments, cancel),
        Command::Check(arguments) => check::run(arguments, cancel),
        Command::Inputs(arguments) => inputs::run(arguments, cancel),
    }
}
