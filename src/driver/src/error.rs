//! What can go wrong, each worded with its cause and its remedy.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Load(#[from] sextant_frontend::Error),
    #[error(transparent)]
    Setting(#[from] sextant_infer::SettingError),
    #[error("can't {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("{} isn't a models file, which is TOML with one table for each function: {problem}", path.display())]
    Models { path: PathBuf, problem: String },
    #[error("there is no routine named `{name}`; {hint}")]
    NoSuchRoutine { name: String, hint: String },
    #[error("`{name}` names several static functions; choose one of {}", choices.join(", "))]
    Ambiguous { name: String, choices: Vec<String> },
    #[error("`{name}` returns {found}, not SEXP, so it has no R type; choose a function that returns SEXP")]
    NotSexp { name: String, found: String },
    #[error("`{name}` is a .C or .Fortran routine, which returns nothing; choose a .Call or .External routine")]
    NoResult { name: String },
    #[error("`{name}` has no definition in the code that was loaded; check that its file is there and compiles")]
    Undefined { name: String },
    #[error("line {line} of {} isn't a report of a batch; choose another output file", path.display())]
    NotJournal { path: PathBuf, line: usize },
    #[error("another batch is writing to {}; wait for it, or choose another output file", .0.display())]
    JournalBusy(PathBuf),
    #[error("interrupted")]
    Cancelled,
    #[error("Sextant failed inside ({0}); please report this with the code that causes it")]
    Internal(String),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
        move |source| Error::Io { action, path: path.into(), source }
    }
}

/// Turns a panic into an error.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Error::Internal(text.unwrap_or("a panic").into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let error = contained(|| panic!("index {} is missing", 3)).unwrap_err();
        assert!(error.to_string().contains("index 3 is missing"));
    }
}
