//! What stops a load, and what only costs part of one.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fmt, io};

pub(crate) const TO_ALLOW: &str = "if you trust the package, pass --run-configure (in R, runConfigure = TRUE)";

pub(crate) fn outside_hint() -> String {
    format!("it lies outside the package, or is hidden in it; move it into the package or, {TO_ALLOW}")
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} does not exist; check the path", .0.display())]
    NotFound(PathBuf),
    #[error("can't use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{} is not a kind of input that Sextant reads; give a C or C++ file, LLVM IR (.ll, .ir, .bc), \
         a package folder, a .tar.gz or a compile_commands.json",
        .0.display()
    )]
    UnknownKind(PathBuf),
    #[error("{} holds no DESCRIPTION and no C or C++ file; give the folder of a source package", .0.display())]
    NoSources(PathBuf),
    #[error(
        "clang {0} was not found; install it (on Debian: apt-get install clang-{0}) or set SEXTANT_CLANG to its path"
    )]
    NoClang(u32),
    #[error(
        "R's headers were not found; install R (on Debian: apt-get install r-base-dev), \
         or set R_HOME, or set SEXTANT_R_INCLUDE to the folder that holds Rinternals.h"
    )]
    NoR,
    #[error("{variable} is {}, which is not {expected}; correct it or unset it", value.display())]
    BadVariable { variable: &'static str, value: PathBuf, expected: &'static str },
    #[error("the helper program {} did not start: {cause}; reinstall Sextant and its LLVM library", path.display())]
    NoWorker { path: PathBuf, cause: String },
    /// The message says why, and what to do.
    #[error("{}: {message}", path.display())]
    BadFile { path: PathBuf, message: String },
    #[error(
        "can't write scratch files in {}: {}; free some space there, or set TMPDIR to another folder",
        tempfile::env::temp_dir().display(),
        .0
    )]
    Scratch(io::Error),
    #[error("the R library {} is not a folder; check the path", .0.display())]
    NoLibrary(PathBuf),
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { path: path.into(), cause }
    }

    pub(crate) fn bad_file(path: &Path, message: impl Into<String>) -> Error {
        Error::BadFile { path: path.into(), message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadProblem {
    pub kind: ProblemKind,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProblemKind {
    /// A file that the package builds is missing from the program.
    FileFailed,
    DuplicateSymbol,
    ConfigureSkipped,
    ConfigureFailed,
    /// A `$(shell)`, a backtick or a compiler flag that would run code.
    NotRun,
    /// A `LinkingTo` package that isn't installed.
    MissingDependency,
    /// A shared library that the package builds besides its own.
    OtherLibrary,
    /// An R file, a NAMESPACE or a makefile.
    Unreadable,
    /// A compiler flag that may change what the code means, and that clang is not given.
    FlagDropped,
    /// The package's code asks which compiler builds it.
    CompilerAsked,
    /// R's process exports a name that the package defines and uses.
    Interposed,
}

impl ProblemKind {
    /// Whether the program lacks code because of it.
    pub fn loses_code(self) -> bool {
        matches!(self, ProblemKind::FileFailed | ProblemKind::DuplicateSymbol)
    }

    /// Whether some of the package's code is not read because of it.
    pub fn leaves_unchecked(self) -> bool {
        self.loses_code() || matches!(self, ProblemKind::Unreadable | ProblemKind::OtherLibrary)
    }
}

impl LoadProblem {
    pub(crate) fn new(kind: ProblemKind, file: &Path, message: impl Into<String>) -> LoadProblem {
        LoadProblem { kind, file: Some(file.into()), line: None, message: message.into() }
    }
}

impl fmt::Display for LoadProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}: {}", file.display(), self.message),
            None => f.write_str(&self.message),
        }
    }
}
