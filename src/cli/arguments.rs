//! The list of commands, and the options that they share. Each command's own are in its file.

use clap::{Args, Parser, Subcommand, ValueEnum};
use sextant_driver::Options;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

const EXIT_STATUS: &str = "\
Exit status:
  0    complete: whatever is unknown depends on the data, on R code or on state
  1    failed
  2    wrong usage
  3    partial: a file was skipped, or a routine was not fully analysed
  4    `check` has findings, or `diff` a breaking change
  130  interrupted";

const EXAMPLES: &str = "\
Examples:
  sextant analyze mypackage
  sextant check mypackage
  sextant help check";

fn with_status(examples: &str) -> String {
    format!("{examples}\n\n{EXIT_STATUS}")
}

/// Infers what the native routines of R packages take and return.
#[derive(Parser)]
#[command(name = "sextant", version, after_help = with_status(EXAMPLES))]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the signatures of the routines in a package or a file
    #[command(alias = "analyse", after_help = with_status(crate::analyze::EXAMPLES))]
    Analyze(crate::analyze::Arguments),
    /// Find the faults that crash R or give wrong results
    #[command(after_help = crate::check::HELP)]
    Check(crate::check::Arguments),
    /// Describe one of the rules of `check`, or list them
    #[command(alias = "rules", after_help = "Examples:\n  sextant rule\n  sextant rule wrong-type")]
    Rule {
        /// A rule, or a set of rules
        #[arg(default_value = "all", value_parser = crate::rule::rule_word)]
        name: String,
    },
    /// Analyse many packages, and write one line of JSON for each
    #[command(after_help = with_status(crate::batch::EXAMPLES))]
    Batch(crate::batch::Arguments),
    /// Compare the signatures of two versions, and fail if a caller may break
    #[command(after_help = crate::diff::HELP)]
    Diff(crate::diff::Arguments),
    /// Make roxygen text, stopifnot() guards, type stubs, a call graph, tests or a web page
    #[command(after_help = with_status(crate::export::EXAMPLES))]
    Export(crate::export::Arguments),
    /// Print which inputs decide each loop, branch and indirect call
    #[command(after_help = with_status(crate::inputs::EXAMPLES))]
    Inputs(crate::inputs::Arguments),
    /// Show the engine's own forms, which may change in any release
    #[command(hide = true)]
    Inspect(crate::inspect::Arguments),
    /// Show the LLVM, clang and R that were found, and try them
    #[command(after_help = crate::setup::DOCTOR_HELP)]
    Doctor,
    /// Print a script that completes this command's words in a shell
    #[command(after_help = crate::setup::COMPLETIONS_HELP)]
    Completions {
        /// The shell that reads the script
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a positive number of seconds")
}

#[derive(Args)]
pub struct Shared {
    /// Run the package's configure script and its Makevars' shell commands, in a scratch copy
    #[arg(long)]
    run_configure: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// A TOML file with models of library functions
    #[arg(long, value_name = "FILE")]
    models: Option<PathBuf>,
    /// A further R library in which to look for LinkingTo packages; may be repeated
    #[arg(long, value_name = "DIR")]
    library: Vec<PathBuf>,
    /// How many things to do at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print no notes, progress or summary
    #[arg(short, long)]
    pub quiet: bool,
    /// Further flags for clang
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    flags: Vec<String>,
}

impl Shared {
    pub fn options(&self) -> std::io::Result<Options> {
        Ok(Options {
            binary: std::env::current_exe()?,
            flags: self.flags.clone(),
            run_configure: self.run_configure,
            no_cache: self.no_cache,
            models: self.models.clone(),
            libraries: self.library.clone(),
            jobs: self.jobs.map(usize::from),
            ..Options::default()
        })
    }
}

#[derive(Args)]
pub struct Build {
    /// Take each file's flags from this compilation database
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

impl Build {
    pub fn options(&self) -> std::io::Result<Options> {
        Ok(Options { compile_commands: self.compile_commands.clone(), ..self.shared.options()? })
    }
}
