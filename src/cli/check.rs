//! `sextant check`. Findings go to standard output, and the summary to standard error.

use crate::arguments::{Build, seconds};
use crate::load::load;
use crate::output::{deliver_page, say};
use crate::rule::rule_word;
use crate::{Outcome, Status};
use clap::{Args, ValueEnum};
use sextant_check::{Selection, Severity};
use sextant_driver::{Baseline, Batch, Cancel, Exclusion, Grade, LoadedCode, Module, Options, Report, Runs, Style};
use sextant_driver::{findings_summary, findings_text, github_lines, sarif};
use sextant_export::{Annotated, html};
use sextant_frontend::{Reads, Watch};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

pub const HELP: &str = "\
Examples:
  sextant check mypackage
  sextant check mypackage --notes --select border,wrong-deallocator
  sextant check mypackage --select cran --exclude src/zlib
  sextant check mypackage --watch
  sextant check mypackage --confirm --run-examples
  sextant check mypackage --write-baseline known.json
  sextant check mypackage --baseline known.json --format github
  sextant check sources --format sarif > sextant.sarif

Exit status:
  0    clean
  4    findings: errors or warnings, unless --fail-on says otherwise
  3    no findings, but a file or a routine could not be checked
  1    nothing could be checked
  2    wrong usage
  130  interrupted";

#[derive(Args)]
pub struct Arguments {
    /// A package's folder, its src folder or its .tar.gz; a C, C++ or LLVM IR file; or a folder of packages
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Run only these rules or sets; `sextant rule` lists them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = rule_word)]
    select: Vec<String>,
    /// Leave out these rules or sets
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = rule_word)]
    ignore: Vec<String>,
    /// Leave out the findings in this file or folder of the package; may have wildcards, and be repeated
    #[arg(long, value_name = "PATH", value_parser = Exclusion::new)]
    exclude: Vec<Exclusion>,
    /// Show the notes too, which JSON and SARIF always have
    #[arg(long)]
    notes: bool,
    /// The mildest finding that fails the check
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = Level::Warning)]
    fail_on: Level,
    /// Exit with 0 rather than 3 if only a part could be checked
    #[arg(long)]
    allow_incomplete: bool,
    /// Leave out the findings that this file holds
    #[arg(long, value_name = "FILE", conflicts_with = "write_baseline")]
    baseline: Option<PathBuf>,
    /// Accept the present findings, and write them to this file
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Check again whenever a source file is saved, until Ctrl-C
    #[arg(long, conflicts_with = "write_baseline")]
    watch: bool,
    /// Build a scratch copy and run each finding's example in R. This runs the package's code
    #[arg(long)]
    confirm: bool,
    /// Run the package's examples in a scratch copy, and hold each native call against its contract
    #[arg(long)]
    run_examples: bool,
    /// The same with the package's tests
    #[arg(long)]
    run_tests: bool,
    /// Among several packages, give up on one after this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warning,
    Note,
}

pub fn run(arguments: Arguments, cancel: &Cancel) -> Outcome<Status> {
    if arguments.watch { watch(&arguments, cancel) } else { check(&arguments, Reads::default(), cancel) }
}

/// An error doesn't end it, since code that is being edited often doesn't compile.
fn watch(arguments: &Arguments, cancel: &Cancel) -> Outcome<Status> {
    const PAUSE: Duration = Duration::from_millis(150);
    if let Some(absent) = arguments.paths.iter().find(|path| !path.exists()) {
        return Err(sextant_frontend::Error::NotFound(absent.clone()).into());
    }
    let Options { compile_commands, models, .. } = arguments.build.options()?;
    let named = [arguments.baseline.clone(), compile_commands, models];
    let mut watch = Watch::new(arguments.paths.iter().cloned().chain(named.into_iter().flatten()).collect());
    loop {
        // First, so that a save during the check leads to another.
        watch.mark();
        match check(arguments, watch.reads(), cancel) {
            Err(error) if error.is::<std::io::Error>() || cancel.check().is_err() => return Err(error),
            Err(error) => say(format_args!("error: {error}")),
            Ok(_) => {}
        }
        if is_batch(arguments) {
            // Other processes have checked these, and have left them in the cache.
            let options = Options { reads: watch.reads(), ..arguments.build.options()? };
            Batch::packages(arguments.paths.clone())
                .iter()
                .for_each(|path| drop(LoadedCode::load(path, &options, cancel)));
        }
        say("Waiting for a change; Ctrl-C stops.");
        while !watch.has_changed() {
            cancel.check()?;
            std::thread::sleep(PAUSE);
        }
        // An editor may save in several steps.
        std::thread::sleep(PAUSE);
        say("");
    }
}

fn check(arguments: &Arguments, reads: Reads, cancel: &Cancel) -> Outcome<Status> {
    let known = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    let (mut reports, module) = reports(arguments, reads, cancel)?;
    for exclusion in &arguments.exclude {
        reports.iter_mut().for_each(|report| exclusion.apply(report));
    }
    let failing = match arguments.fail_on {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Note,
    };
    // A run that checked nothing mustn't empty the file.
    let file = arguments.write_baseline.as_ref().filter(|_| Grade::of(&reports, Severity::Note) != Grade::Failed);
    let written = file.map(|file| {
        let baseline = Baseline::of(&reports);
        baseline.write(file).map(|()| baseline)
    });
    if let Some(baseline) = known.or(written.transpose()?) {
        reports.iter_mut().for_each(|report| baseline.apply(report));
    }

    let shown = if arguments.notes { Severity::Note } else { failing.max(Severity::Warning) };
    let mut out = anstream::stdout().lock();
    for report in &reports {
        let lines = match arguments.format {
            Format::Text => findings_text(report, shown, Style::Coloured).into_iter().map(|it| it + "\n").collect(),
            Format::Github => github_lines(report, shown),
            Format::Json if is_batch(arguments) => vec![report.to_json()],
            Format::Json => vec![Report { path: None, ..report.clone() }.to_json()],
            Format::Sarif | Format::Html => Vec::new(),
        };
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        out.flush()?;
        if !arguments.build.shared.quiet || !report.is_fully_checked() {
            let has_all = matches!(arguments.format, Format::Json | Format::Sarif | Format::Html);
            findings_summary(report, if has_all { Severity::Note } else { shown }).iter().for_each(say);
        }
    }
    match (arguments.format, &module) {
        (Format::Sarif, _) => writeln!(out, "{}", sarif(&reports))?,
        (Format::Html, Some(module)) => {
            let page = html(&[Annotated::of_report(module, reports[0].clone(), cancel)?], false);
            std::io::stdout().write_all(page.as_bytes())?;
        }
        (Format::Html, None) => deliver_page(reports.clone(), true, None)?,
        _ => {}
    }
    Ok(match Grade::of(&reports, failing) {
        Grade::Findings => Status::Findings,
        Grade::Failed => Status::Failed,
        Grade::Incomplete if !arguments.allow_incomplete => Status::Partial,
        Grade::Incomplete | Grade::Clean => Status::Complete,
    })
}

fn is_batch(arguments: &Arguments) -> bool {
    arguments.paths.len() > 1 || Batch::packages(arguments.paths.clone()) != arguments.paths
}

/// In the order of the paths, with the code if there is one package to make a page of.
fn reports(arguments: &Arguments, reads: Reads, cancel: &Cancel) -> Outcome<(Vec<Report>, Option<Module>)> {
    let runs = Runs { confirm: arguments.confirm, examples: arguments.run_examples, tests: arguments.run_tests };
    let options = Options { reads, runs, ..arguments.build.options()? };
    let selection = Selection::new(&arguments.select, &arguments.ignore)?;
    if (runs.examples || runs.tests) && !selection.rules().iter().any(|rule| rule.set.reads_inference()) {
        return Err("the chosen rules infer no contracts to hold the calls against; select `types` too".into());
    }
    let paths = Batch::packages(arguments.paths.clone());
    if let ([path], false) = (&paths[..], is_batch(arguments)) {
        let check = |module: &Module| module.check(&selection, cancel);
        let module = (arguments.format == Format::Html).then(|| load(path, &options, cancel)).transpose()?;
        let mut report = match &module {
            Some(module) => check(module)?,
            None => Module::answer(path, &options, cancel, ("check", selection.names()), check)?,
        };
        report.add_runs(path, &options, cancel)?;
        return Ok((vec![Report { path: Some(Batch::identify(path)), ..report }], module));
    }
    let order: Vec<_> = paths.iter().map(|path| Some(Batch::identify(path))).collect();
    let task = Batch { options: Options { rules: selection.names(), ..options }, timeout: Some(arguments.timeout) }
        .start(paths)?;
    let mut reports = Vec::new();
    while let Some(report) = task.wait(cancel, || ())? {
        reports.push(report);
    }
    reports.sort_by_cached_key(|report: &Report| order.iter().position(|path| *path == report.path));
    Ok((reports, None))
}
