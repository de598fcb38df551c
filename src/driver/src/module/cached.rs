//! Keeps reports in the cache: whole ones for unchanged code, and each routine's contract for after an edit.

use super::{Extra, LoadedCode, Module};
use crate::{Cancel, Error, Options};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sextant_frontend::cache::{self, Cache, Digest};
use sextant_infer::Fingerprint;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

impl Module {
    /// What `answer` gives for the code at a path, which isn't even loaded if nothing has changed since the last time.
    ///
    /// `question` must tell all the choices that `answer` depends on.
    pub fn answer<T: Serialize + DeserializeOwned, E: From<Error>>(
        path: &Path,
        options: &Options,
        cancel: &Cancel,
        question: impl std::fmt::Debug,
        answer: impl FnOnce(&Module) -> Result<T, E>,
    ) -> Result<T, E> {
        let question = (question, options.read_models()?);
        let known = sextant_frontend::recall(path, &options.frontend(cancel), &question);
        if let Some(report) = known.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(report);
        }
        let module = Module::new(LoadedCode::load(path, options, cancel)?)?;
        let report = answer(&module)?;
        let json = || serde_json::to_string(&report).expect("a report has only string keys");
        module.code.loaded.remember(path, &question, json);
        Ok(report)
    }
}

/// As JSON, since the cache's own format can't leave out absent keys.
type Stored = BTreeMap<Fingerprint, String>;

/// The contracts of the last report that asked the same of the code at this place, and those of the one being made.
/// What is found in the functions that are checked alone is kept with them.
pub(super) struct Contracts {
    cache: Cache,
    key: Digest,
    earlier: Stored,
    current: Mutex<Stored>,
}

impl Contracts {
    /// `None` without a cache.
    pub fn open(code: &LoadedCode, named: &[String], extra: Extra) -> Option<Self> {
        let cache = Cache::new(Some(code.cache.as_deref()?));
        let observes = extra == Extra::Observations;
        let key = cache::key(&(env!("ANALYSIS_FINGERPRINT"), &code.loaded.root, &code.name, named, observes));
        let earlier = cache.get(key).unwrap_or_default();
        Some(Self { earlier, cache, key, current: Mutex::default() })
    }

    pub fn get_or_infer<T: Serialize + DeserializeOwned>(
        &self,
        fingerprint: Fingerprint,
        infer: impl FnOnce() -> T,
    ) -> T {
        let known = self.earlier.get(&fingerprint);
        let known = known.and_then(|json| Some((json.clone(), serde_json::from_str(json).ok()?)));
        let (json, contract) = known.unwrap_or_else(|| {
            let contract = infer();
            (serde_json::to_string(&contract).expect("a contract holds only strings and numbers"), contract)
        });
        self.current.lock().expect("nothing panics under the lock").insert(fingerprint, json);
        contract
    }

    pub fn close(self) {
        let current = self.current.into_inner().expect("nothing panics under the lock");
        if current != self.earlier {
            self.cache.put(self.key, &current);
        }
    }
}
