//! The files that a clang run read, and whether a new run would read the same.

use crate::cache::{self, Digest};
use crate::search;
use crate::tree::{Tree, climb_of, located};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::DirEntry;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// Paths are relative where they are inside the tree.
#[derive(Debug, Serialize, Deserialize)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// Where a header may have been looked for, and under which names. A new file there could change the result.
    folders: BTreeSet<PathBuf>,
    names: BTreeSet<PathBuf>,
    /// The starts of paths that end in `..`, which lead elsewhere when a link before them does.
    climbs: BTreeSet<PathBuf>,
    /// `None` where a later run could not tell whether anything has changed.
    state: Option<Digest>,
}

impl Inputs {
    /// From the files that clang read and the folders that it searched, as it spelled them when it ran in `folder`.
    pub fn new(read: &[PathBuf], searched: &[PathBuf], folder: &Path, tree: &Tree) -> Inputs {
        let portable = |path: &PathBuf| PathBuf::from(tree.portable(&located(folder, path)));
        let files: Vec<_> = read.iter().map(portable).collect();
        // A name in quotes is first looked for beside the file that has it, and a forced include in clang's folder.
        let beside = files.iter().filter_map(|file| file.parent()).chain([tree.portable(folder)]);
        let folders = searched.iter().map(portable).chain(beside.map(PathBuf::from)).collect();
        let mut names = BTreeSet::new();
        for file in read.iter().map(|file| folder.join(file)) {
            names.extend(searched.iter().filter_map(|at| Some(file.strip_prefix(folder.join(at)).ok()?.into())));
        }
        let climbs = read.iter().chain(searched).filter_map(|path| climb_of(path));
        let climbs = climbs.map(|climb| tree.portable(&folder.join(climb)).into()).collect();
        Inputs { files, folders, names, climbs, state: None }
    }
}

/// The inputs of many runs of clang.
#[derive(Default)]
pub struct Union {
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    names: BTreeSet<PathBuf>,
    climbs: BTreeSet<PathBuf>,
    has_unsealed: bool,
}

impl Union {
    pub fn add(&mut self, inputs: &Inputs) {
        self.files.extend(inputs.files.iter().cloned());
        self.folders.extend(inputs.folders.iter().cloned());
        self.names.extend(inputs.names.iter().cloned());
        self.climbs.extend(inputs.climbs.iter().cloned());
        self.has_unsealed |= inputs.state.is_none();
    }

    /// Inputs that are current only while all of those are.
    pub fn sealed(self, snapshot: &Snapshot) -> Option<Inputs> {
        let Union { files, folders, names, climbs, has_unsealed } = self;
        let mut inputs = Inputs { files: files.into_iter().collect(), folders, names, climbs, state: None };
        inputs.state = snapshot.state(&inputs, &snapshot.candidates(&inputs));
        Some(inputs).filter(|_| !has_unsealed)
    }
}

/// Reads each file and folder once a run.
pub struct Snapshot<'a> {
    tree: &'a Tree,
    start: SystemTime,
    contents: Memory<Option<Digest>>,
    probes: Memory<Vec<Option<PathBuf>>>,
    listings: Memory<Arc<FxHashSet<OsString>>>,
}

pub type Memory<T> = Mutex<FxHashMap<PathBuf, T>>;

pub fn remembered<T: Clone>(memory: &Memory<T>, path: &Path, read: impl FnOnce() -> T) -> T {
    let known = memory.lock().unwrap().get(path).cloned();
    known.unwrap_or_else(|| {
        let value = read();
        memory.lock().unwrap().insert(path.into(), value.clone());
        value
    })
}

impl<'a> Snapshot<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let (contents, probes, listings) = Default::default();
        Snapshot { tree, start: SystemTime::now(), contents, probes, listings }
    }

    pub fn content(&self, file: &Path) -> Option<Digest> {
        remembered(&self.contents, file, || self.read(file).map(|bytes| cache::digest(&bytes)))
    }

    /// Records the state of the inputs just after clang has run, and gives whether a later run can rely on it.
    pub fn seal(&self, inputs: &mut Inputs) -> bool {
        // Clang's list of folders is read as text, which loses a name that isn't UTF-8.
        if inputs.folders.iter().any(|folder| folder.to_string_lossy().contains(char::REPLACEMENT_CHARACTER)) {
            return false;
        }
        for file in &inputs.files {
            for probe in remembered(&self.probes, file, || search::probes(&self.read(file).unwrap_or_default())) {
                // Libraries compute the name in a macro that wraps the operator, and those macros' uses are seen.
                if probe.is_none() && file.is_relative() {
                    return false;
                }
                inputs.names.extend(probe);
            }
        }
        let candidates = self.candidates(inputs);
        if !inputs.files.iter().chain(&candidates).any(|file| self.is_changing(file)) {
            inputs.state = self.state(inputs, &candidates);
        }
        inputs.state.is_some()
    }

    pub fn is_current(&self, inputs: &Inputs) -> bool {
        inputs.state.is_some() && inputs.state == self.state(inputs, &self.candidates(inputs))
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        std::fs::read(self.tree.work.join(file)).ok()
    }

    /// Whether a file was saved during this run, so that clang may have read something other than what we did.
    fn is_changing(&self, file: &Path) -> bool {
        let modified = self.tree.work.join(file).metadata().and_then(|file| file.modified());
        modified.is_ok_and(|time| (self.start..=SystemTime::now()).contains(&time))
    }

    fn listing(&self, folder: &Path) -> Arc<FxHashSet<OsString>> {
        let is_found = |entry: &DirEntry| entry.file_type().is_ok_and(|it| !it.is_symlink()) || entry.path().exists();
        let list = || {
            let entries = self.tree.work.join(folder).read_dir().into_iter().flatten().flatten();
            Arc::new(entries.filter(is_found).map(|entry| entry.file_name()).collect())
        };
        remembered(&self.listings, folder, list)
    }

    /// Every file that a search for one of the names could find.
    fn candidates(&self, inputs: &Inputs) -> Vec<PathBuf> {
        let is_there = |path: &PathBuf| {
            path.parent().zip(path.file_name()).is_some_and(|(folder, name)| self.listing(folder).contains(name))
        };
        let mut found = Vec::new();
        for folder in &inputs.folders {
            let listing = self.listing(folder);
            let may_be_there = |name: &&PathBuf| match name.components().next() {
                Some(Component::Normal(first)) => listing.contains(first),
                _ => true,
            };
            found.extend(inputs.names.iter().filter(may_be_there).map(|name| folder.join(name)).filter(is_there));
        }
        found
    }

    fn state(&self, inputs: &Inputs, candidates: &[PathBuf]) -> Option<Digest> {
        let mut hasher = blake3::Hasher::new();
        for file in &inputs.files {
            hasher.update(&self.content(file)?);
        }
        let ends = inputs.climbs.iter().map(|climb| self.tree.portable(&located(&self.tree.work, climb)).into());
        for path in candidates.iter().cloned().chain(ends) {
            hasher.update(path.as_os_str().as_encoded_bytes()).update(b"\0");
        }
        Some(hasher.finalize().into())
    }
}
