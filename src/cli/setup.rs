//! `sextant doctor` and `sextant completions`.

use crate::arguments::CommandLine;
use crate::{Outcome, Status};
use clap::CommandFactory;
use clap_complete::Shell;
use sextant_driver::{Cancel, Diagnosis, Options};
use std::io::Write;

pub const DOCTOR_HELP: &str = "\
Examples:
  sextant doctor
  SEXTANT_CLANG=/opt/llvm/bin/clang sextant doctor

The exit status is 1 if a part fails.";

pub const COMPLETIONS_HELP: &str = "\
Examples:
  sextant completions bash > ~/.local/share/bash-completion/completions/sextant
  sextant completions zsh > ~/.zfunc/_sextant
  sextant completions fish > ~/.config/fish/completions/sextant.fish";

pub fn doctor(cancel: &Cancel) -> Outcome<Status> {
    let all = Diagnosis::all(&Options { binary: std::env::current_exe()?, ..Options::default() }, cancel);
    all.iter().try_for_each(|diagnosis| writeln!(std::io::stdout(), "{}", diagnosis.line()))?;
    Ok(if all.iter().all(|diagnosis| diagnosis.ok) { Status::Complete } else { Status::Failed })
}

pub fn completions(shell: Shell) -> Outcome<Status> {
    // The generator panics if its reader goes away.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "sextant", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Complete)
}
