//! The files that a clang run read, and whether a new run would read the same.

use crate::cache::{self, Digest};
use crate::tree::{Tree, file_names};
use crate::{flags, unit::Unit};
use path_clean::PathClean;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

#[derive(Serialize, Deserialize)]
pub struct Inputs {
    /// Relative where they are inside the tree.
    pub files: Vec<PathBuf>,
    pub state: Option<Digest>,
}

/// The prerequisites in the make rule that `clang -MD` writes.
pub fn parse_rule(rule: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut bytes = rule.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| matches!((byte, next), (b'\\', b' ' | b'#' | b'\n') | (b'$', b'$')));
        match (escaped, byte) {
            (Some(b'\n'), _) | (None, b' ' | b'\n') => words.push(Vec::new()),
            _ => words.last_mut().unwrap().push(escaped.unwrap_or(byte)),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).skip(1).map(|word| OsString::from_vec(word).into()).collect()
}

/// Reads each file and folder once a run.
pub struct Snapshot {
    start: SystemTime,
    contents: Mutex<FxHashMap<PathBuf, Option<Digest>>>,
    listings: Mutex<FxHashMap<PathBuf, Arc<Vec<OsString>>>>,
}

fn remembered<T: Clone>(memory: &Mutex<FxHashMap<PathBuf, T>>, path: &Path, read: impl FnOnce() -> T) -> T {
    let known = memory.lock().unwrap().get(path).cloned();
    known.unwrap_or_else(|| {
        let value = read();
        memory.lock().unwrap().insert(path.into(), value.clone());
        value
    })
}

impl Snapshot {
    pub fn new() -> Snapshot {
        Snapshot { start: SystemTime::now(), contents: Mutex::default(), listings: Mutex::default() }
    }

    pub fn content(&self, path: &Path) -> Option<Digest> {
        remembered(&self.contents, path, || std::fs::read(path).ok().map(|bytes| cache::digest(&bytes)))
    }

    /// Whether a file was saved during this run, so that clang may have read something other than what we did.
    pub fn is_changing(&self, path: &Path) -> bool {
        let modified = path.metadata().and_then(|file| file.modified());
        modified.is_ok_and(|time| (self.start..=SystemTime::now()).contains(&time))
    }

    /// Sums up the files' contents, and their namesakes in the searched folders, since a new one would hide a header.
    pub fn state(&self, files: &[PathBuf], unit: &Unit, tree: &Tree) -> Option<Digest> {
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(&self.content(&tree.work.join(file))?);
        }
        let names: FxHashSet<_> = files.iter().flat_map(|file| file.iter().rev().take(2)).collect();
        let own = files.iter().filter(|file| file.is_relative()).filter_map(|file| file.parent());
        let searched = flags::search_folders(&unit.flags).map(|folder| unit.folder.join(folder).clean());
        let folders: BTreeSet<_> = searched.map(|at| tree.portable(&at).into()).chain(own.map(PathBuf::from)).collect();
        for folder in folders.iter().map(|folder| tree.work.join(folder)) {
            let listing = remembered(&self.listings, &folder, || Arc::new(file_names(&folder)));
            for name in listing.iter().filter(|name| names.contains(name.as_os_str())) {
                hasher.update(name.as_encoded_bytes());
            }
            hasher.update(b"/");
        }
        Some(hasher.finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_names_are_restored() {
        let files = parse_rule(b"out: a.c my\\ dir/b\\#1.h \\\n  c$$.h\n");
        assert_eq!(files, ["a.c", "my dir/b#1.h", "c$.h"].map(PathBuf::from));
    }
}
