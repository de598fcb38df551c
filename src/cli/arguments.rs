//! The command line and its help.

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

const ANALYZE_EXAMPLES: &str = "\
Examples:
  sextant analyze mypackage
  sextant analyze mypackage_1.0.tar.gz --format json
  sextant analyze mypackage --format html > mypackage.html
  sextant analyze mypackage --routine fit --details --locals
  sextant analyze fit.c --routine fit --explain -- -Iinclude -DUSE_LAPACK";

const BATCH_EXAMPLES: &str = "\
Examples:
  sextant batch sources --output reports.jsonl
  sextant batch sources --format html --output index.html";

/// Infers what the native routines of R packages take and return.
#[derive(Parser)]
#[command(name = "sextant", version, after_help = format!("{EXAMPLES}\n\n{EXIT_STATUS}"))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the signatures of the routines in a package or a file
    #[command(alias = "analyse", after_help = format!("{ANALYZE_EXAMPLES}\n\n{EXIT_STATUS}"))]
    Analyze(Analyze),
    /// Find the faults that crash R or give wrong results
    #[command(after_help = crate::check::HELP)]
    Check(crate::check::Check),
    /// Describe one of the rules of `check`, or list them
    #[command(alias = "rules", after_help = "Examples:\n  sextant rule\n  sextant rule wrong-type")]
    Rule {
        /// A rule, or a set of rules
        #[arg(default_value = "all", value_parser = crate::check::rule_word)]
        name: String,
    },
    /// Analyse many packages, and write one line of JSON for each
    #[command(after_help = format!("{BATCH_EXAMPLES}\n\n{EXIT_STATUS}"))]
    Batch(Batch),
    /// Compare the signatures of two versions, and fail if a caller may break
    #[command(after_help = crate::diff::HELP)]
    Diff(crate::diff::Diff),
    /// Make roxygen text, stopifnot() guards, type stubs, a call graph or a web page
    #[command(after_help = format!("{}\n\n{EXIT_STATUS}", crate::export::EXAMPLES))]
    Export(crate::export::Export),
    /// Print which inputs decide each loop, branch and indirect call
    #[command(after_help = format!("{}\n\n{EXIT_STATUS}", crate::inputs::EXAMPLES))]
    Inputs(crate::inputs::Inputs),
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

#[derive(Args)]
pub struct Analyze {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a compile_commands.json
    pub path: PathBuf,
    /// Only this routine, or any function by its C name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub format: ReportFormat,
    /// Show each routine's whole contract: how it treats each parameter, related lengths, effects and error messages
    #[arg(long)]
    pub details: bool,
    /// Add each SEXP variable with its scope, line and shape
    #[arg(long)]
    pub locals: bool,
    /// Show the path from each return back to the allocations
    #[arg(long)]
    pub explain: bool,
    /// Take each file's flags from this compilation database
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    /// One self-contained page, with the sources and the findings
    Html,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BatchFormat {
    Json,
    /// One self-contained page with an index, at the end; --output then names the page
    Html,
}

#[derive(Args)]
pub struct Batch {
    /// Package folders, .tar.gz files, or folders that hold them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Add the lines to this file, and skip the packages that it already holds unless they failed
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How to write the reports
    #[arg(long, value_enum, default_value_t = BatchFormat::Json)]
    pub format: BatchFormat,
    /// Give up on a package after this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    pub timeout: Duration,
    #[command(flatten)]
    pub shared: Shared,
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
