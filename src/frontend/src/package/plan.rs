//! Which files of a package to compile, and with which flags.

use super::build::Build;
use super::description::Description;
use super::{commands, unpack};
use crate::error::TO_ALLOW;
use crate::make::{Compilation, UNKNOWN};
use crate::tree::{Tree, file_names, has_ending};
use crate::unit::{Language, Unit};
use crate::{Error, Options, Problem, ProblemKind, Toolchain, flags, process};
use path_clean::PathClean;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const ARCHIVE_ENDINGS: [&str; 2] = [".tar.gz", ".tgz"];

#[derive(Default)]
pub struct Plan {
    pub units: Vec<Unit>,
    pub fortran: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Opens a package's folder, its src folder, an archive or a compilation database.
pub fn open(path: &Path, toolchain: &Toolchain, options: &Options) -> Result<(Tree, Plan), Error> {
    let is_database = has_ending(path, &[".json"]);
    let mut tree = match path.parent() {
        Some(folder) if is_database => Tree::in_place(package_root(folder)),
        _ if path.is_file() => unpack::archive(path, options)?,
        _ => Tree::in_place(package_root(path)),
    };
    if let Some(database) = is_database.then_some(path).or(options.compile_commands.as_deref()) {
        let mut plan = Plan::default();
        plan.add(commands::read(database)?, options.run_configure, toolchain, options);
        return Ok((tree, plan));
    }
    let mut plan = Plan::of_package(&tree.work, false, toolchain, options)?;
    if options.run_configure && plan.skipped_set_up() {
        tree = unpack::copy(tree)?;
        plan = Plan::of_package(&tree.work, true, toolchain, options)?;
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
    let mut entries: Vec<_> = file_names(folder).iter().map(|name| folder.join(name)).collect();
    if is_package(package_root(folder)) || entries.iter().any(|entry| entry.is_file() && Language::of(entry).is_some())
    {
        return None;
    }
    entries.retain(|entry| is_package(entry) || has_ending(entry, &ARCHIVE_ENDINGS));
    Some(entries).filter(|entries| !entries.is_empty())
}

fn package_root(folder: &Path) -> &Path {
    folder.parent().filter(|parent| folder.ends_with("src") && parent.join("DESCRIPTION").is_file()).unwrap_or(folder)
}

impl Plan {
    fn of_package(root: &Path, may_run: bool, toolchain: &Toolchain, options: &Options) -> Result<Plan, Error> {
        let build = Build { root, description: &Description::read(root), toolchain, options, may_run };
        let mut plan = Plan::default();
        let script = root.join("configure");
        if script.is_file() && may_run {
            plan.problems.extend(configure(&script, &build)?);
        } else if script.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let message = format!("the configure script was not run, so flags may be missing; {TO_ALLOW}");
            plan.problems.push(Problem::new(ProblemKind::ConfigureSkipped, &script, message));
        }
        let compilations = build.compilations(&mut plan.problems);
        plan.add(compilations, may_run, toolchain, options);
        if plan.skipped_set_up() {
            let failures = plan.problems.iter_mut().filter(|problem| problem.kind.loses_code());
            failures.for_each(|problem| problem.message += &set_up_hint());
        }
        Ok(plan)
    }

    fn add(&mut self, compilations: Vec<Compilation>, may_run: bool, toolchain: &Toolchain, options: &Options) {
        let mut refused = Vec::new();
        for Compilation { folder, file, language, mut arguments, .. } in compilations {
            let path = folder.join(&file).clean();
            let mut fail = |message: &str| self.problems.push(Problem::new(ProblemKind::FileFailed, &path, message));
            match language {
                Language::Fortran => self.fortran.push(path),
                Language::Foreign => fail("Objective-C and assembly can't be analysed, so its code is left out"),
                _ if !path.is_file() => fail("it is not there; if the build generates it, build the package first"),
                Language::C | Language::Cxx => {
                    let lacks_flags = arguments.iter().any(|word| word.contains(UNKNOWN));
                    arguments.iter_mut().filter(|word| word.contains(UNKNOWN)).for_each(String::clear);
                    let mut screened = flags::screen(&arguments, may_run);
                    screened.kept.push(flags::include_flag(&toolchain.r_include));
                    let unit = Unit::new(&folder, &file, language == Language::Cxx, screened.kept, options);
                    self.units.push(Unit { lacks_flags, ..unit });
                    if !screened.refused.is_empty() && screened.refused != refused {
                        refused = screened.refused;
                        let message = format!("`{}` could run code, and was left out; {TO_ALLOW}", refused.join(" "));
                        self.problems.push(Problem::new(ProblemKind::NotRun, &path, message));
                    }
                }
            }
        }
    }

    fn skipped_set_up(&self) -> bool {
        self.problems.iter().any(|problem| matches!(problem.kind, ProblemKind::ConfigureSkipped | ProblemKind::NotRun))
    }

    /// Adds to the message about a file that failed what was left undone before it was compiled.
    pub fn with_hint(&self, mut message: String) -> String {
        if self.skipped_set_up() {
            message += &set_up_hint();
        }
        let causes = [ProblemKind::MissingDependency, ProblemKind::ConfigureFailed];
        for problem in self.problems.iter().filter(|problem| causes.contains(&problem.kind)) {
            message += &format!("\nA possible cause: {}", problem.message);
        }
        message
    }
}

fn set_up_hint() -> String {
    format!("\nA possible cause: the package's own set-up was not run; {TO_ALLOW}")
}

fn configure(script: &Path, build: &Build) -> Result<Option<Problem>, Error> {
    const MOST_LINES: usize = 10;
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).map_err(Error::io(script))?;
    // Through the shell, as R does, since many scripts have no `#!` line.
    let mut shell = process::command_in("sh", build.root);
    let finished = process::run(shell.args(["-c", "./configure 2>&1"]).envs(build.environment()), build.options)?;
    let lines: Vec<_> = finished.stdout.lines().collect();
    let last = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n");
    let outcome = finished.status.map_or("ran out of time".into(), |status| format!("failed ({status})"));
    let message = format!("the configure script {outcome}\n{last}");
    Ok((!finished.succeeded()).then(|| Problem::new(ProblemKind::ConfigureFailed, script, message.trim_end())))
}
