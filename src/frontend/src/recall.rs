//! Whole answers about a package, kept for as long as nothing that went into them changes.
//!
//! Checking that takes the dry run of make and a hash of each file, but neither LLVM nor the program.

use crate::cache::{self, Cache, Digest};
use crate::changes::Stamp;
use crate::compile::CLANG_VARIABLES;
use crate::inputs::{Inputs, Snapshot};
use crate::own::Quoted;
use crate::package::{self, Plan};
use crate::protocol::Greeting;
use crate::tree::{Tree, entries, read_text};
use crate::{LoadOptions, Loaded, Toolchain};
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::Path;

/// What a load rested on.
#[derive(Debug)]
pub struct Basis {
    pub greeting: Greeting,
    pub build: Digest,
    pub inputs: Inputs,
}

/// The tools, the files with their flags, and the package's R side.
pub fn build_digest(tree: &Tree, plan: &Plan, toolchain: &Toolchain, options: &LoadOptions) -> Digest {
    let scripts = crate::survey::R_FOLDERS.iter().flat_map(|folder| entries(tree.work.join(folder)));
    let files = scripts.chain(["DESCRIPTION", "NAMESPACE"].map(|name| tree.work.join(name)));
    let contents: Vec<_> =
        files.map(|file| (read_text(&file).ok().map(|it| cache::digest(it.as_bytes())), file)).collect();
    cache::key(&(
        toolchain,
        CLANG_VARIABLES.map(std::env::var_os),
        &plan.units,
        &plan.fortran,
        &plan.problems,
        (&plan.files, &plan.unfollowed, plan.binding),
        crate::host::digest(toolchain, options),
        // The pages that were read count among the quoted files.
        (contents, crate::manual::files(&tree.work).collect::<Vec<_>>()),
        crate::providers::of(tree, toolchain, options),
    ))
}

/// `None` for what would cost as much to check as to load. The binary's own date stands for all of Sextant's code.
fn key(path: &Path, options: &LoadOptions, question: &impl Debug) -> Option<Digest> {
    let binary = Stamp::of(&options.worker).filter(|_| path.is_dir() && !options.run_configure)?;
    Some(cache::key(&("answer", &options.worker, binary, path, &options.flags, question)))
}

/// The answer that [`Loaded::remember`] was given for this question, if it still holds.
pub fn recall(path: &Path, options: &LoadOptions, question: &impl Debug) -> Option<String> {
    let (path, options) = (&path.canonicalize().ok()?, &options.checked().ok()?);
    let stored = Cache::new(options.cache.as_deref()).get(key(path, options, question)?)?;
    let (greeting, build, inputs, quoted, answer): (Greeting, Digest, Inputs, Quoted, String) = stored;
    let toolchain = Toolchain::for_worker(&greeting, options).ok()?;
    let (tree, plan) = package::open(path, &toolchain, options).ok()?;
    let is_same =
        |(file, old): (&OsString, &Option<Digest>)| tree.own.quote(file.as_ref()).as_deref().map(cache::digest) == *old;
    options.reads.note(inputs.files.iter().map(|file| tree.shown(file)));
    let is_current =
        build_digest(&tree, &plan, &toolchain, options) == build && Snapshot::new(&tree).is_current(&inputs);
    (is_current && quoted.iter().all(is_same)).then_some(answer)
}

impl Loaded {
    /// Keeps an answer that depends on nothing but this code and the question.
    pub fn remember(&self, path: &Path, question: &impl Debug, answer: impl FnOnce() -> String) {
        let key = path.canonicalize().ok().and_then(|path| key(&path, &self.options, question));
        // What failed to compile may do so next time.
        if let (Some(key), Some(Basis { greeting, build, inputs }), true) = (key, &self.basis, self.whole) {
            Cache::new(self.options.cache.as_deref())
                .put(key, &(greeting, build, inputs, self.own().quoted(), answer()));
        }
    }
}
