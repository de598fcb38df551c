//! The front end from the outside, with real clang, LLVM and R headers.

mod bad_input;
mod batches;
mod builds;
mod cache;
mod constants;
mod cxx;
mod linking;
mod lowering;
mod r_code;
mod trust;

use sextant_frontend::{Error, LoadOptions, Loaded, ProblemKind, Toolchain};
use sextant_ir::{Function, Program};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

const DESCRIPTION: (&str, &str) = ("DESCRIPTION", "Package: sample\nVersion: 1.2\n");

/// A folder of files, at a path with a space and an accent.
struct Project {
    root: PathBuf,
    options: LoadOptions,
    folder: tempfile::TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my café");
        fs::create_dir(&root).unwrap();
        let options = LoadOptions { cache: None, ..LoadOptions::new(env!("CARGO_BIN_EXE_sextant-test-worker")) };
        let project = Project { root, options, folder };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn try_load(&self, name: &str) -> Result<Loaded, Error> {
        sextant_frontend::load(&self.root.join(name), &self.options)
    }

    fn load(&self, name: &str) -> Loaded {
        self.try_load(name).unwrap_or_else(|error| panic!("{error}"))
    }

    fn error(&self, name: &str) -> String {
        self.try_load(name).map(|loaded| loaded.problems).expect_err("it should fail").to_string()
    }

    fn precompiled(&self) -> Vec<PathBuf> {
        let entries = self.folder.path().join("cache/entries/large").read_dir();
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// Runs clang as a user would to make IR.
    fn clang(&self, arguments: &str) {
        let toolchain = Toolchain::find(&self.options).unwrap();
        let mut clang = Command::new(toolchain.clang);
        clang.current_dir(&self.root).arg("-I").arg(toolchain.r_include).arg("-emit-llvm").args(arguments.split(' '));
        assert!(clang.status().unwrap().success());
    }
}

fn function<'a>(program: &'a Program, name: &str) -> &'a Function {
    program.functions.iter().find(|function| function.name == name).unwrap_or_else(|| panic!("no function {name}"))
}

/// The names of the functions that have a body, sorted.
fn defined(loaded: &Loaded) -> Vec<&str> {
    let mut names: Vec<_> = loaded.program.functions.iter().filter(|f| f.body.is_some()).map(|f| &*f.name).collect();
    names.sort();
    names
}

fn problem_kinds(loaded: &Loaded) -> Vec<ProblemKind> {
    loaded.problems.iter().map(|problem| problem.kind).collect()
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}
