//! `sextant inspect`: the engine's own forms, for those who work on it.

use crate::arguments::Build;
use crate::load::load;
use crate::output::{deliver, print_loading_problems};
use crate::{Outcome, Status};
use clap::{Args, ValueEnum};
use sextant_driver::Cancel;
use std::path::PathBuf;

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
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome<Status> {
    let module = load(&arguments.path, &arguments.build.options()?, cancel)?;
    let routine = module.find(&arguments.function).inspect_err(|_| print_loading_problems(&module))?;
    let text = match arguments.view {
        View::Ir => module.ir(&routine)?,
    };
    deliver(&text, None).map(|()| Status::Complete)
}
