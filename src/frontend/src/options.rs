//! What a caller can choose.

use crate::{Error, Reads};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct LoadOptions {
    /// The `sextant` binary.
    pub worker: PathBuf,
    /// The user's clang flags. They are trusted, and their paths are relative to the current folder.
    pub flags: Vec<String>,
    /// Lets the package's configure script, shell commands and compiler plug-ins run, in a scratch copy.
    pub run_configure: bool,
    pub cache: Option<PathBuf>,
    pub compile_commands: Option<PathBuf>,
    /// R libraries to search for `LinkingTo` packages before the usual ones.
    pub libraries: Vec<PathBuf>,
    /// How long clang, LLVM or a script may take over one file.
    pub time_limit: Duration,
    /// Setting it ends the child processes and the load.
    pub cancel: Arc<AtomicBool>,
    pub reads: Reads,
}

impl LoadOptions {
    pub fn new(worker: impl Into<PathBuf>) -> LoadOptions {
        LoadOptions {
            worker: worker.into(),
            flags: Vec::new(),
            run_configure: false,
            cache: default_cache_dir(),
            compile_commands: None,
            libraries: Vec::new(),
            time_limit: Duration::from_secs(300),
            cancel: Arc::default(),
            reads: Reads::default(),
        }
    }

    /// Takes `SEXTANT_TIME_LIMIT` in, and refuses a library that isn't there.
    pub fn checked(&self) -> Result<LoadOptions, Error> {
        if let Some(library) = self.libraries.iter().find(|library| !library.is_dir()) {
            return Err(Error::NoLibrary(library.clone()));
        }
        let variable = "SEXTANT_TIME_LIMIT";
        let Some(value) = path_variable(variable) else { return Ok(self.clone()) };
        let seconds = value.to_string_lossy().parse().ok().filter(|&seconds: &f64| seconds > 0.0);
        match seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            Some(time_limit) => Ok(LoadOptions { time_limit, ..self.clone() }),
            None => Err(Error::BadVariable { variable, value, expected: "a positive number of seconds" }),
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}

/// `SEXTANT_CACHE`, else a folder in the user's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    path_variable("SEXTANT_CACHE").or_else(|| Some(dirs::cache_dir()?.join("sextant")))
}

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
