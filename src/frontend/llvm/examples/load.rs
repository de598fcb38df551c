//! Loads a file or a package, and prints what the front end found and how long it took.
//!
//! `cargo run --release -p sextant-llvm --example load -- PATH [--run-configure] [--dump] [CLANG_FLAGS]`

use sextant_frontend::{LoadOptions, WORKER_COMMAND};
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().expect("give a path");
    if path == WORKER_COMMAND {
        return sextant_llvm::serve();
    }
    let mut options = LoadOptions::new(std::env::current_exe().expect("the program has a path"));
    let switches: Vec<_>;
    (switches, options.flags) = arguments.partition(|argument| argument.starts_with("--"));
    options.run_configure = switches.contains(&"--run-configure".into());
    let start = Instant::now();
    let loaded = match sextant_frontend::load(path.as_ref(), &options) {
        Ok(loaded) => loaded,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let (files, fortran) = (loaded.sources.len(), loaded.fortran.len());
    println!(
        "{files} files, {fortran} in Fortran, whole: {}, {:.2?}, {:.2?}",
        loaded.whole,
        start.elapsed(),
        loaded.timing
    );
    loaded.problems.iter().for_each(|problem| println!("{:?}: {problem}", problem.kind));
    if switches.contains(&"--dump".into()) {
        println!("{:?}\n{:#?}\n{:?}", loaded.sources, loaded.package, loaded.constants);
        loaded.program.functions.iter().for_each(|function| println!("{function:?}"));
        loaded.program.globals.iter().for_each(|global| println!("{global:?}"));
    }
    ExitCode::SUCCESS
}
