//! Leaving out the findings in some files, such as those of a bundled library.

use crate::Report;
use glob::{MatchOptions, Pattern};
use std::path::{Component, Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error(
    "`{path}` can't be excluded, since {problem}; give a file, a folder or a pattern such as src/zlib or src/lz*.c"
)]
pub struct BadExclusion {
    path: String,
    problem: String,
}

/// A file, a folder or a pattern for them, named from the package's folder.
#[derive(Clone, Debug)]
pub struct Exclusion {
    /// Its name may have a character that patterns give a meaning.
    literal: PathBuf,
    pattern: Pattern,
}

impl Exclusion {
    pub fn new(path: &str) -> Result<Self, BadExclusion> {
        let refusal = |problem: &str| BadExclusion { path: path.into(), problem: problem.into() };
        let literal: PathBuf = Path::new(path).components().filter(|part| *part != Component::CurDir).collect();
        if literal.as_os_str().is_empty() {
            return Err(refusal("it stands for the whole package"));
        } else if literal.is_absolute() || literal.starts_with("..") {
            return Err(refusal("it isn't named from the package's folder"));
        }
        let pattern =
            Pattern::new(&literal.to_string_lossy()).map_err(|error| refusal(&format!("of {}", error.msg)))?;
        Ok(Self { literal, pattern })
    }

    fn has(&self, file: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        Path::new(file).ancestors().any(|path| path == self.literal || self.pattern.matches_path_with(path, options))
    }

    /// Takes the findings that lie there out of a report, and counts them.
    pub fn apply(&self, report: &mut Report) {
        let (Some(findings), Some(coverage)) = (&mut report.diagnostics, &mut report.check) else { return };
        let is_there = |file: &Option<String>| file.as_deref().is_some_and(|file| self.has(file));
        coverage.excluded += findings.extract_if(.., |finding| is_there(&finding.spot.file)).count();
    }
}
