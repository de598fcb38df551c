//! What can go wrong, each worded with its cause and its remedy.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Driver(#[from] sextant_driver::Error),
    #[error("can't {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("{} isn't a report ({problem}); give a file from writeReport() or `sextant analyze --format json`", path.display())]
    NotReport { path: PathBuf, problem: String },
    #[error("{} is in format {format}, which needs a newer Sextant", path.display())]
    NewerFormat { path: PathBuf, format: u64 },
    #[error("{} is among the sources, which Sextant never changes; choose another file", .0.display())]
    AmongSources(PathBuf),
    #[error("the report has {code:?} as a condition of {routine:?}, which no report may; analyse the code again")]
    ForeignCode { routine: String, code: String },
    #[error("the report is of no check; give one from checkPackage() or `sextant check --format json`")]
    NotChecked,
    #[error("nothing of the {side} version could be analysed, so there is nothing to compare: {reason}")]
    NothingToCompare { side: &'static str, reason: String },
}
