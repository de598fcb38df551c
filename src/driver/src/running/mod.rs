//! The parts of a check that run the package's code, in a scratch copy. Only the user's word starts them, and they
//! come after the cache, which never holds what they find.

mod confirm;
mod record;
mod session;
mod stack;

pub use confirm::ATTEMPT;

use crate::{Cancel, Error, Options, Problem, Report};
use serde::Deserialize;
use session::Session;
use sextant_frontend::Installed;
use std::path::Path;

/// What the user lets a check run.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runs {
    /// The findings' examples.
    pub confirm: bool,
    pub examples: bool,
    pub tests: bool,
}

impl Report {
    /// Adds what the runs that the options allow have shown. If they can't be made, the check is incomplete.
    pub fn add_runs(&mut self, path: &Path, options: &Options, cancel: &Cancel) -> Result<(), Error> {
        let runs = options.runs;
        let confirms = runs.confirm && self.findings().iter().any(|finding| finding.example.is_some());
        let records = runs.examples || runs.tests;
        if self.check.is_none() || !(confirms || records) {
            return Ok(());
        }
        let mut run = || {
            let session = Session::new(Installed::build(path, &options.frontend(cancel))?)?;
            if confirms {
                confirm::confirm(self, &session)?;
            }
            if records { record::record(self, runs, &session) } else { Ok(()) }
        };
        let cause = match run() {
            Err(Error::Load(sextant_frontend::Error::BadFile { message, .. })) => message,
            other => return other,
        };
        self.problems.push(Problem::new(Problem::NOT_RUNNABLE, format!("the code could not be run: {cause}")));
        self.check.get_or_insert_default().complete = false;
        Ok(())
    }
}
