//! The `sextant` command.

// These macros panic when their stream is closed or full.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod analyze;
mod arguments;
mod batch;
mod check;
mod diff;
mod export;
mod inputs;
mod inspect;
mod load;
mod output;
mod rule;
mod setup;

use arguments::{Command, CommandLine};
use clap::Parser;
use sextant_driver::{Cancel, ReportStatus};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

const INTERRUPTED: u8 = 130;

/// The exit status. clap gives 2 for wrong usage.
enum Status {
    Complete = 0,
    Failed = 1,
    Partial = 3,
    Findings = 4,
}

impl From<ReportStatus> for Status {
    fn from(status: ReportStatus) -> Self {
        match status {
            ReportStatus::Complete => Self::Complete,
            ReportStatus::Partial => Self::Partial,
            ReportStatus::Failed => Self::Failed,
        }
    }
}

type Outcome<T = ReportStatus> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == sextant_frontend::WORKER_COMMAND) {
        return sextant_llvm::serve();
    }
    let cancel = Cancel::default();
    let outcome = match CommandLine::try_parse() {
        Ok(line) => run(line.command, &cancel),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => help.print().map(|()| Status::Complete).map_err(Into::into),
    };
    match outcome.and_then(|status| Ok(std::io::stdout().flush().map(|()| status)?)) {
        _ if cancel.check().is_err() => INTERRUPTED.into(),
        Ok(status) => (status as u8).into(),
        Err(error) => {
            // A reader such as `head` has had enough.
            if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
                output::say(format_args!("error: {error}"));
            }
            (Status::Failed as u8).into()
        }
    }
}

fn run(command: Command, cancel: &Cancel) -> Outcome<Status> {
    // The first signal asks for a tidy stop, and a second ends the process at once.
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), cancel.flag())?;
        signal_hook::flag::register(signal, cancel.flag())?;
    }
    // A file that outgrows its limit then gives an error, after which nothing half-written is left.
    signal_hook::flag::register(SIGXFSZ, Default::default())?;
    inspect::start_log()?;
    match command {
        Command::Analyze(arguments) => analyze::run(arguments, cancel).map(Status::from),
        Command::Batch(arguments) => batch::run(arguments, cancel).map(Status::from),
        Command::Check(arguments) => check::run(arguments, cancel),
        Command::Rule { name } => rule::describe(&name),
        Command::Diff(arguments) => diff::run(arguments, cancel),
        Command::Export(arguments) => export::run(arguments, cancel).map(Status::from),
        Command::Inspect(arguments) => inspect::run(arguments, cancel),
        Command::Doctor => setup::doctor(cancel),
        Command::Completions { shell } => setup::completions(shell),
        Command::Inputs(arguments) => inputs::run(arguments, cancel).map(Status::from),
    }
}
