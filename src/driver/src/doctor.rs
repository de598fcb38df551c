//! The tools that an analysis would use, and whether they work together.

use crate::{Cancel, Error, LoadedCode, Module, Options, signature_line};
use serde::Serialize;
use sextant_frontend::{Scratch, Toolchain};
use std::path::Path;

const C_TRIAL: &str = "#include <Rinternals.h>\nSEXP trial(SEXP x) { return Rf_allocVector(RAWSXP, Rf_length(x)); }\n";
const CXX_TRIAL: &str = "#include <cstddef>\n#define R_NO_REMAP\n#include <Rinternals.h>\n\
                         extern \"C\" SEXP trial() { return Rf_ScalarInteger(sizeof(std::size_t)); }\n";

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub part: &'static str,
    pub ok: bool,
    /// What was found, or what is wrong and how to mend it.
    pub detail: String,
}

impl Diagnosis {
    fn new(part: &'static str, found: Result<String, impl ToString>) -> Self {
        Self { part, ok: found.is_ok(), detail: found.unwrap_or_else(|error| error.to_string()) }
    }

    /// Looks for each tool, and then analyses a small routine in each language.
    pub fn all(options: &Options, cancel: &Cancel) -> Vec<Self> {
        let found = |part, detail| Self { part, ok: true, detail };
        let frontend = options.frontend(cancel);
        let mut all = vec![found("sextant", format!("{}, {}", env!("CARGO_PKG_VERSION"), options.binary.display()))];
        let toolchain = match frontend.checked().and_then(|frontend| Toolchain::find(&frontend)) {
            Ok(toolchain) => toolchain,
            Err(error) => return [all, vec![Self::new("toolchain", Err(error))]].concat(),
        };
        let r_home = toolchain.r_home.map(|home| home.display().to_string());
        all.extend([
            found("LLVM", toolchain.llvm_major.to_string()),
            found("clang", toolchain.clang.display().to_string()),
            found("R", r_home.unwrap_or("none, so a package's build flags are guessed".into())),
            found("R headers", toolchain.r_include.display().to_string()),
            found("cache", frontend.cache.map_or("none".into(), |folder| cache_state(&folder))),
            Self::new("C", trial("trial.c", C_TRIAL, options, cancel)),
            Self::new("C++", trial("trial.cpp", CXX_TRIAL, options, cancel)),
        ]);
        all
    }

    pub fn line(&self) -> String {
        format!("{:<6} {:<10} {}", if self.ok { "ok" } else { "FAILED" }, self.part, self.detail)
    }
}

/// An analysis works without the cache, so this is no failure.
fn cache_state(folder: &Path) -> String {
    match std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)) {
        Ok(_) => folder.display().to_string(),
        Err(error) => {
            format!("none, as {} can't be written ({error}); set SEXTANT_CACHE to speed up re-runs", folder.display())
        }
    }
}

fn trial(name: &str, code: &str, options: &Options, cancel: &Cancel) -> Result<String, Error> {
    let scratch = Scratch::new()?;
    let file = scratch.path().join(name);
    std::fs::write(&file, code).map_err(Error::io("write", &file))?;
    let module = Module::new(LoadedCode::load(&file, &Options { no_cache: true, ..options.clone() }, cancel)?)?;
    Ok(signature_line(&module.contract(&module.find("trial")?)?))
}
