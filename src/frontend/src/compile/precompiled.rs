//! Precompiled preambles, made once a run and shared through the cache.

use super::warnings::{WARNING_FLAGS, Warning};
use super::{BITCODE_FLAGS, Compiler, OPENMP_HEADER, Output};
use crate::cache::{self, Digest};
use crate::flags::search_folders;
use crate::inputs::Inputs;
use itertools::Itertools;

use crate::unit::Unit;
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

/// The cache judges headers by their contents, so clang need not look at their dates.
const HEADER_FLAGS: [&str; 3] = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"];

#[derive(Clone)]
pub struct Precompiled {
    pub path: PathBuf,
    /// They count for each file that starts with it.
    pub warnings: Vec<Warning>,
}

#[derive(Default)]
pub struct Headers(Mutex<FxHashMap<Digest, Arc<OnceLock<Option<Precompiled>>>>>);

impl Compiler<'_> {
    /// The unit's preamble. `None` also if that doesn't compile, which the file's own compilation will explain.
    pub(super) fn precompiled(&self, unit: &Unit) -> Option<Precompiled> {
        let preamble = unit.preamble.as_ref()?;
        let is_own = |folder: &str| Path::new(folder).is_relative() || Path::new(folder).starts_with(&self.tree.work);
        let is_local = preamble.has_quoted_name || search_folders(&unit.flags).any(is_own);
        // Otherwise the folder makes no difference, and other packages can use the result.
        let folder = if is_local { &unit.folder } else { &self.toolchain.r_include };
        let key = cache::key(&("preamble", self.tools(), folder, unit.is_cxx, &unit.flags, &preamble.text));
        let header = self.headers.0.lock().unwrap().entry(key).or_default().clone();
        // The result names its headers by their paths, which a scratch copy doesn't keep.
        let may_keep = !is_local || self.tree.scratch.is_empty();
        let stored = || {
            let (inputs, (contents, warnings)) = self.cache.get::<(Inputs, (Digest, _))>(key)?;
            let path = self.snapshot.is_current(&inputs).then(|| self.cache.get_file(contents))??;
            Some(Precompiled { path, warnings })
        };
        let make = || {
            let scratch = self.scratch().ok()?;
            let (source, output) = (scratch.write(&preamble.text).ok()?, scratch.new_path());
            // The result outlives the scratch folder.
            let embed = format!("-fmodules-embed-file={}", scratch.path().join(OPENMP_HEADER).display());
            let language = format!("{}-header", unit.language());
            let rest = ["-x", &language, "-", "-Xclang", &embed, "-o"];
            let flags = BITCODE_FLAGS.into_iter().chain(WARNING_FLAGS).chain(HEADER_FLAGS).chain(rest).map(OsStr::new);
            let flags = self.format_marks().ok()?.iter().map(OsString::as_os_str).chain(flags);
            // No folder is guessed for it, since its users would not search there.
            let unit = Unit { folder: folder.clone(), lacks_flags: false, ..unit.clone() };
            let Output { mut inputs, warnings, .. } =
                self.run_on(Some(&source), &unit, &flags.chain([output.as_ref()]).collect_vec()).ok()?;
            if let Some(contents) = may_keep.then(|| self.cache.put_file(&output)).flatten() {
                self.store(key, &mut inputs, &(contents, &warnings));
            }
            Some(Precompiled { path: output, warnings })
        };
        header.get_or_init(|| stored().or_else(make)).clone()
    }
}
