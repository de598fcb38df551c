//! Which files of a package to compile, and with which flags.

use super::build::Build;
use super::description::Description;
use super::{commands, unpack};
use crate::error::{TO_ALLOW, outside_hint};
use crate::flags::Screened;
use crate::make::{self, Binding, Compilation, UNKNOWN};
use crate::text::unescaped;
use crate::tree::{Tree, entries, has_ending, package_root};
use crate::unit::{Language, Unit};
use crate::{Error, LoadOptions, LoadProblem, ProblemKind, Toolchain, flags, process, survey};
use path_clean::PathClean;
use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const ARCHIVE_ENDINGS: [&str; 2] = [".tar.gz", ".tgz"];

#[derive(Default)]
pub struct Plan {
    pub units: Vec<Unit>,
    pub fortran: Vec<PathBuf>,
    pub problems: Vec<LoadProblem>,
    /// All that the source folder holds, but for the sources of other libraries and programs.
    pub files: Vec<PathBuf>,
    /// A command of the build that may compile more.
    pub unfollowed: Option<String>,
    pub binding: Binding,
}

/// Opens a package's folder, its src folder, an archive or a compilation database.
pub fn open(path: &Path, toolchain: &Toolchain, options: &LoadOptions) -> Result<(Tree, Plan), Error> {
    let is_database = has_ending(path, &[".json"]);
    let mut tree = match path.parent() {
        Some(folder) if is_database => Tree::in_place(package_root(folder)),
        _ if path.is_file() => unpack::archive(path, options)?,
        _ => Tree::in_place(package_root(path)),
    };
    tree.own.is_trusted = options.run_configure;
    if let Some(database) = is_database.then_some(path).or(options.compile_commands.as_deref()) {
        let mut plan = Plan { problems: survey::faults_of_r_side(&tree), ..Plan::default() };
        let (description, may_run) = (&Description::default(), options.run_configure);
        plan.add(commands::read(database)?, &Build { tree: &tree, description, toolchain, options, may_run });
        plan.units.iter().for_each(|unit| tree.own.add_named(&unit.path()));
        return Ok((tree, plan));
    }
    let mut plan = Plan::of_package(&tree, false, toolchain, options)?;
    if options.run_configure && plan.skipped_set_up() {
        // The copy lacks what could not be read.
        let mut faults = survey::faults_of_r_side(&tree);
        survey::source_files(&tree.work.join("src"), &mut faults);
        tree = unpack::copy(tree)?;
        plan = Plan::of_package(&tree, true, toolchain, options)?;
        plan.problems.extend(faults);
    }
    if plan.units.is_empty() && !tree.work.join("DESCRIPTION").is_file() {
        let message = "it is a folder of packages; give one of them, or use `sextant batch` (in R, analyzePackages())";
        return Err(packages_in(path).map_or(Error::NoSources(path.into()), |_| Error::bad_file(path, message)));
    }
    if tree.work.join("libs").is_dir() && !tree.work.join("src").is_dir() {
        let message = "it is an installed or binary package, without the C code; give the source package";
        return Err(Error::bad_file(path, message));
    }
    Ok((tree, plan))
}

/// The packages directly in a folder, unless it has none, or is a package or a folder of source files itself.
pub fn packages_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let is_package = |path: &Path| path.join("DESCRIPTION").is_file();
    let mut entries = entries(folder);
    if is_package(package_root(folder)) || entries.iter().any(|entry| entry.is_file() && Language::of(entry).is_some())
    {
        return None;
    }
    let is_found = |entry: &PathBuf| is_package(entry) || has_ending(entry, &ARCHIVE_ENDINGS);
    let is_hidden = |entry: &Path| entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    entries.retain(|entry| is_found(entry) || !is_hidden(entry) && survey::is_unreadable(entry));
    Some(entries).filter(|entries| entries.iter().any(is_found))
}

impl Plan {
    /// For a lone file that has a Makevars beside it. That may build more, of which nothing is wanted.
    pub fn of_file(file: &Path, tree: &Tree, toolchain: &Toolchain, options: &LoadOptions) -> Option<Plan> {
        let makevars = make::existing(&tree.work.join("Makevars"))?;
        let build = Build { tree, description: &Description::default(), toolchain, options, may_run: false };
        let mut plan = Plan::default();
        let mut found = build.of_file(file, &makevars, &mut plan.problems);
        found.compilations.retain(|compilation| compilation.folder.join(&compilation.file).clean() == file);
        found.compilations.truncate(1);
        plan.binding = found.binding;
        plan.add(found.compilations, &build);
        // Nothing runs for a lone file, as there is no package to copy.
        for problem in &mut plan.problems {
            problem.message =
                problem.message.replace(TO_ALLOW, "give the package's folder, or pass the flags yourself");
        }
        plan.problems.retain(|problem| problem.kind != ProblemKind::OtherLibrary);
        plan.problems.iter_mut().filter(|it| it.kind.loses_code()).for_each(|it| it.kind = ProblemKind::NotRun);
        Some(plan)
    }

    fn of_package(tree: &Tree, may_run: bool, toolchain: &Toolchain, options: &LoadOptions) -> Result<Plan, Error> {
        let build = Build { tree, description: &Description::read(tree), toolchain, options, may_run };
        let mut plan = Plan { problems: survey::faults_of_r_side(tree), ..Plan::default() };
        let script = tree.work.join("configure");
        if script.is_file() && may_run {
            plan.problems.extend(configure(&script, &build)?);
        } else if script.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let message = format!("the configure script was not run, so flags may be missing; {TO_ALLOW}");
            plan.problems.push(LoadProblem::new(ProblemKind::ConfigureSkipped, &script, message));
        }
        let found = build.of_package(&mut plan.problems);
        plan.add(found.compilations, &build);
        plan.files = survey::source_files(&build.source_folder(), &mut plan.problems);
        plan.files.retain(|file| !found.elsewhere.contains(file));
        (plan.unfollowed, plan.binding) = (found.script, found.binding);
        if plan.skipped_set_up() {
            let failures = plan.problems.iter_mut().filter(|problem| problem.kind.loses_code());
            failures.for_each(|problem| problem.message += &set_up_hint());
        }
        Ok(plan)
    }

    fn add(&mut self, compilations: Vec<Compilation>, build: &Build) {
        let Build { tree, toolchain, options, may_run, .. } = *build;
        let mut reported = BTreeSet::new();
        for Compilation { folder, file, language, arguments, .. } in compilations {
            let path = folder.join(&file).clean();
            let mut fail =
                |message: &str| self.problems.push(LoadProblem::new(ProblemKind::FileFailed, &path, message));
            match language {
                Language::Fortran => self.fortran.push(path),
                Language::Foreign => fail("Objective-C and assembly can't be analysed, so its code is left out"),
                _ if !path.is_file() => fail("it is not there; if the build generates it, build the package first"),
                Language::C | Language::Cxx => {
                    let mut arguments = flags::with_response_files(arguments, |name| {
                        let file = folder.join(unescaped(name));
                        options.reads.note([tree.shown(&file)]);
                        tree.read_text(&file).ok()
                    });
                    let lacks_flags = arguments.iter().any(|word| word.contains(UNKNOWN));
                    arguments.iter_mut().filter(|word| word.contains(UNKNOWN)).for_each(String::clear);
                    let Screened { mut kept, refused, dropped } =
                        flags::screen(&arguments, if lacks_flags { "2" } else { "0" }, may_run);
                    kept.push(flags::include_flag(&toolchain.r_include));
                    let unit = Unit::new(&folder, &file, language == Language::Cxx, kept, options);
                    self.units.push(Unit { lacks_flags, ..unit });
                    let problems = [flags::refused_flags(&path, &refused), flags::dropped_flags(&path, &dropped)];
                    self.problems
                        .extend(problems.into_iter().flatten().filter(|it| reported.insert(it.message.clone())));
                }
            }
        }
    }

    pub fn skipped_set_up(&self) -> bool {
        self.problems.iter().any(|problem| matches!(problem.kind, ProblemKind::ConfigureSkipped | ProblemKind::NotRun))
    }

    /// Adds to the message about a file that failed what was left undone before it was compiled.
    pub fn with_hint(&self, mut message: String) -> String {
        if self.skipped_set_up() {
            message += &set_up_hint();
        }
        let causes = [ProblemKind::MissingDependency, ProblemKind::ConfigureFailed];
        let is_cause = |problem: &&LoadProblem| {
            causes.contains(&problem.kind)
                || problem.kind == ProblemKind::FileFailed && problem.message.contains(&outside_hint())
        };
        for problem in self.problems.iter().filter(is_cause) {
            message += &format!("\nA possible cause: {}", problem.message);
        }
        message
    }
}

fn set_up_hint() -> String {
    format!("\nA possible cause: the package's own set-up was not run; {TO_ALLOW}")
}

fn configure(script: &Path, build: &Build) -> Result<Option<LoadProblem>, Error> {
    const MOST_LINES: usize = 10;
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).map_err(Error::io(script))?;
    // Through the shell, as R does, since many scripts have no `#!` line.
    let mut shell = process::command_in("sh", &build.tree.work);
    let finished = process::run(shell.args(["-c", "./configure 2>&1"]).envs(build.environment()), build.options)?;
    let lines: Vec<_> = finished.stdout.lines().collect();
    let last = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n");
    let outcome = finished.status.map_or("ran out of time".into(), |status| format!("failed ({status})"));
    let message = format!("the configure script {outcome}\n{last}");
    Ok((!finished.succeeded()).then(|| LoadProblem::new(ProblemKind::ConfigureFailed, script, message.trim_end())))
}
