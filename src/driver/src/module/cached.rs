//! Keeps the routines' reports in the cache, so that a second run on unchanged code infers nothing.

use super::Module;
use crate::{Error, Routine, RoutineReport};
use sextant_frontend::cache::{self, Cache};

impl Module {
    pub(super) fn cached_reports(
        &self,
        routines: &[Routine],
        infer: impl FnOnce() -> Result<Vec<RoutineReport>, Error>,
    ) -> Result<Vec<RoutineReport>, Error> {
        let Some(folder) = &self.code.cache else { return infer() };
        let (cache, program) = (Cache::new(Some(folder)), cache::digest_of(&*self.program));
        let key =
            cache::key(&(env!("ANALYSIS_FINGERPRINT"), program, &self.code.setting, &self.code.loaded.root, routines));
        // As JSON, since the cache's own format can't leave out absent keys.
        if let Some(reports) = cache.get::<String>(key).and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(reports);
        }
        let reports = infer()?;
        cache.put(key, &serde_json::to_string(&reports).expect("a report holds only strings and numbers"));
        Ok(reports)
    }
}
