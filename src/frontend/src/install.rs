//! A copy of a package, installed into a scratch library so that its code can be run.

use crate::cache::Cache;
use crate::package::{self, Package, unpack};
use crate::survey::has_extension;
use crate::tree::{Tree, package_root};
use crate::{Error, LoadOptions, OwnFiles, Scratch, process, toolchain};
use itertools::chain;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// How many files' worth of time the whole build gets.
const BUILD_SHARE: u32 = 4;

pub struct Installed {
    pub package: Package,
    /// It holds the library, and all that R writes.
    pub scratch: Scratch,
    tree: Tree,
    r: PathBuf,
    options: LoadOptions,
}

impl Installed {
    /// This runs the package's `configure`, its makefiles and its R code.
    pub fn build(path: &Path, options: &LoadOptions) -> Result<Installed, Error> {
        let (path, options) = (&path.canonicalize().map_err(Error::io(path))?, options.checked()?);
        let tree = match crate::tree::has_ending(path, &package::ARCHIVE_ENDINGS) {
            true => unpack::archive(path, &options)?,
            false => Tree::in_place(package_root(path)),
        };
        if !tree.work.join("DESCRIPTION").is_file() {
            return Err(Error::bad_file(path, "only a package can be run; give its folder or its .tar.gz"));
        }
        let (package, _) = package::describe(&tree, &Cache::new(options.cache.as_deref()));
        let r = toolchain::find_r_home().ok_or(Error::NoR)?.join("bin/R");
        let installed = Installed { package, scratch: Scratch::new()?, tree: unpack::copy(tree)?, r, options };

        // The copy's dates are all new, so make would take an old object for current.
        let built = walkdir::WalkDir::new(installed.sources().join("src")).into_iter().flatten();
        for object in built.filter(|entry| has_extension(entry.path(), &["o"])) {
            std::fs::remove_file(object.path()).map_err(Error::Scratch)?;
        }
        std::fs::create_dir(installed.library()).map_err(Error::Scratch)?;
        // Byte code would call routines past the recorder, and past R's own test of the protection stack.
        let words = ["CMD", "INSTALL", "--preclean", "--no-help", "--no-byte-compile", "--no-test-load", "-l"];
        let mut install = installed.r();
        install.args(words).arg(installed.library()).arg(installed.sources());
        installed.run(&mut install, installed.time_limit().saturating_mul(BUILD_SHARE), "R CMD INSTALL")?;
        Ok(installed)
    }

    pub fn own(&self) -> &OwnFiles {
        &self.tree.own
    }

    /// The copy of the package's folder.
    pub fn sources(&self) -> &Path {
        &self.tree.work
    }

    pub fn library(&self) -> PathBuf {
        self.scratch.path().join("library")
    }

    /// The limit on one run of a tool.
    pub fn time_limit(&self) -> Duration {
        self.options.time_limit
    }

    /// R, set to find the copy first, to speak English and to write into the scratch folder.
    pub fn r(&self) -> Command {
        let inherited = std::env::var_os("R_LIBS").unwrap_or_default();
        let given = chain!(self.options.libraries.iter().cloned(), std::env::split_paths(&inherited));
        let libraries = chain!([self.library()], given.filter_map(|library| library.canonicalize().ok()));
        let mut r = process::command_in(&self.r, self.scratch.path());
        r.env("R_LIBS", std::env::join_paths(libraries).unwrap_or_else(|_| self.library().into()));
        let folders = ["TMPDIR", "R_USER_CACHE_DIR", "R_USER_CONFIG_DIR", "R_USER_DATA_DIR"];
        r.envs(folders.map(|name| (name, self.scratch.path())));
        r.envs([("LANGUAGE", "en"), ("R_ENABLE_JIT", "0"), ("R_TESTS", ""), ("TESTTHAT_PARALLEL", "false")]);
        // Each of its threads takes a large buffer, which counts against the limit on memory.
        r.env("OPENBLAS_NUM_THREADS", "1");
        r
    }

    /// An error has the end of what the command said, and calls it `name`.
    pub fn run(&self, command: &mut Command, time_limit: Duration, name: &str) -> Result<(), Error> {
        const MOST_LINES: usize = 10;
        let finished = process::run(command, &LoadOptions { time_limit, ..self.options.clone() })?;
        if finished.succeeded() {
            return Ok(());
        }
        self.scratch.check_space(&finished.stderr)?;
        let lines: Vec<_> = finished.stderr.lines().filter(|line| !line.starts_with("* removing")).collect();
        let last = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n");
        let outcome = finished.status.map_or("ran out of time".into(), |status| format!("failed ({status})"));
        Err(Error::bad_file(&self.tree.origin, format!("{name} {outcome}\n{last}").trim_end()))
    }

    /// What a tool prints, if it is there and succeeds.
    pub fn output_of(&self, command: &mut Command) -> Option<String> {
        process::run(command, &self.options).ok().filter(process::Finished::succeeded).map(|it| it.stdout)
    }
}
