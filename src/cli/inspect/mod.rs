//! `sextant inspect`: the engine's own forms, for those who work on it.

mod steps;

use crate::arguments::Build;
use crate::load::load;
use crate::output::{deliver, print_loading_problems};
use crate::{Outcome, Status};
use clap::{Args, ValueEnum};
use sextant_driver::Cancel;
use std::path::PathBuf;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[derive(Args)]
pub struct Arguments {
    /// What to show
    view: View,
    /// A package or a file
    path: PathBuf,
    /// A routine, or any function by its C name
    function: String,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, ValueEnum)]
enum View {
    /// The function's code, as the analysis reads it
    Ir,
    /// The calls and loops on which its steps are spent, and what became of each
    Steps,
    /// The state in which it returns
    State,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome<Status> {
    let module = load(&arguments.path, &arguments.build.options()?, cancel)?;
    let routine = module.find(&arguments.function).inspect_err(|_| print_loading_problems(&module))?;
    let text = match arguments.view {
        View::Ir => module.ir(&routine)?,
        View::Steps => steps::table(|| module.contract(&routine))?,
        View::State => module.state(&routine)?,
    };
    deliver(&text, None).map(|()| Status::Complete)
}

/// Writes the engine's spans to standard error, if the environment asks for that.
pub fn start_log() -> Outcome<()> {
    let Ok(filter) = std::env::var("SEXTANT_LOG") else { return Ok(()) };
    let filter: Targets = filter.parse().map_err(|error| format!("SEXTANT_LOG: {error}"))?;
    let log = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_span_events(FmtSpan::CLOSE);
    Ok(tracing_subscriber::registry().with(log.log_internal_errors(false)).with(filter).try_init()?)
}
