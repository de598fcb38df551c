//! Keeps the routines' reports in the cache, so that a second run on unchanged code infers nothing.

use super::{Code, Extra, Module};
use crate::{Cancel, Error, Options, Report, Routine, RoutineReport};
use sextant_frontend::cache::{self, Cache};
use sextant_infer::Observations;
use std::path::Path;

impl Module {
    /// What `answer` gives for the code at a path, which isn't even loaded if nothing has changed since the last time.
    ///
    /// `question` must tell all the choices that `answer` depends on.
    pub fn answer<E: From<Error>>(
        path: &Path,
        options: &Options,
        cancel: &Cancel,
        question: impl std::fmt::Debug,
        answer: impl FnOnce(&Module) -> Result<Report, E>,
    ) -> Result<Report, E> {
        let question = (question, options.read_models()?);
        let known = sextant_frontend::recall(path, &options.frontend(cancel), &question);
        if let Some(report) = known.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(report);
        }
        let module = Module::new(Code::load(path, options, cancel)?)?;
        let report = answer(&module)?;
        module.code.loaded.remember(path, &question, &report.to_json());
        Ok(report)
    }

    pub(super) fn cached_reports(
        &self,
        routines: &[Routine],
        extra: Extra,
        infer: impl FnOnce() -> Result<Vec<RoutineReport>, Error>,
    ) -> Result<Vec<RoutineReport>, Error> {
        let Some(folder) = &self.code.cache else { return infer() };
        let (cache, program) = (Cache::new(Some(folder)), cache::digest_of(&*self.program));
        let key = cache::key(&(
            env!("ANALYSIS_FINGERPRINT"),
            program,
            &self.code.setting,
            &self.code.loaded.root,
            routines,
            extra,
        ));
        // As JSON, since the cache's own format can't leave out absent keys.
        let stored: Option<Vec<(RoutineReport, Observations)>> =
            cache.get::<String>(key).and_then(|json| serde_json::from_str(&json).ok());
        if let Some(stored) = stored {
            return Ok(stored
                .into_iter()
                .map(|(report, observations)| RoutineReport { observations, ..report })
                .collect());
        }
        let reports = infer()?;
        let stored: Vec<_> = reports.iter().map(|report| (report, &report.observations)).collect();
        cache.put(key, &serde_json::to_string(&stored).expect("a report holds only strings and numbers"));
        Ok(reports)
    }
}
