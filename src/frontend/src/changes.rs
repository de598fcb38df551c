//! Noticing that sources were saved.

use crate::own::is_code;
use crate::survey::{has_extension, is_shown};
use crate::tree::package_root;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use walkdir::{DirEntry, WalkDir};

const ENDINGS: [&str; 7] = ["R", "r", "S", "s", "q", "in", "mk"];
const NAMES: [&str; 5] = ["DESCRIPTION", "NAMESPACE", "Makevars", "Makefile", "configure"];

/// Gathers the files that loads read or look for in vain. By default it drops them.
#[derive(Clone, Debug, Default)]
pub struct Reads(Option<Arc<Mutex<BTreeSet<PathBuf>>>>);

impl Reads {
    pub(crate) fn note(&self, files: impl IntoIterator<Item = PathBuf>) {
        if let Some(noted) = &self.0 {
            noted.lock().unwrap().extend(files);
        }
    }
}

/// It changes with any write to a file, even one that keeps its size and date, and when a link is led elsewhere.
#[derive(Debug, PartialEq)]
pub(crate) struct Stamp {
    inode: u64,
    bytes: u64,
    modified: Option<SystemTime>,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(file: &Path) -> Option<Stamp> {
        let file = file.metadata().ok()?;
        let changed = (file.ctime(), file.ctime_nsec());
        Some(Stamp { inode: file.ino(), bytes: file.len(), modified: file.modified().ok(), changed })
    }
}

/// Follows the sources at some paths, and whatever else their builds have read.
pub struct Watch {
    paths: Vec<PathBuf>,
    read: Arc<Mutex<BTreeSet<PathBuf>>>,
    marked: SystemTime,
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
}

impl Watch {
    pub fn new(paths: Vec<PathBuf>) -> Watch {
        Watch { paths, read: Arc::default(), marked: SystemTime::now(), stamps: BTreeMap::new() }
    }

    /// For the options of the loads.
    pub fn reads(&self) -> Reads {
        Reads(Some(self.read.clone()))
    }

    /// Takes the files as they are now for unchanged.
    pub fn mark(&mut self) {
        self.marked = SystemTime::now();
        self.stamps = self.files().into_iter().map(|file| (file.clone(), Stamp::of(&file))).collect();
    }

    pub fn has_changed(&mut self) -> bool {
        let files = self.files();
        for file in self.read.lock().unwrap().iter() {
            if !self.stamps.contains_key(file) {
                let stamp = Stamp::of(file);
                let saved = stamp.as_ref().and_then(|stamp| stamp.modified);
                // It may have been saved after the load that first read it.
                if saved.is_some_and(|saved| (self.marked..=SystemTime::now()).contains(&saved)) {
                    return true;
                }
                self.stamps.insert(file.clone(), stamp);
            }
        }
        !files.iter().eq(self.stamps.keys()) || self.stamps.iter().any(|(file, stamp)| Stamp::of(file) != *stamp)
    }

    fn files(&self) -> BTreeSet<PathBuf> {
        let mut files = self.read.lock().unwrap().clone();
        files.extend(self.paths.iter().filter(|path| !path.is_dir()).cloned());
        files.extend(self.paths.iter().filter_map(|path| path.canonicalize().ok()).flat_map(sources_at));
        files
    }
}

/// The files in a folder, or beside a file, that a build may come to read.
fn sources_at(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    let walk = match path.is_dir() {
        true => WalkDir::new(package_root(&path)),
        false => WalkDir::new(path.parent().unwrap_or(&path)).max_depth(1),
    };
    let is_named = |file: &Path| NAMES.iter().any(|name| file.ends_with(name));
    let is_source = move |file: &PathBuf| is_code(file) || has_extension(file, &ENDINGS) || is_named(file);
    walk.follow_links(true).into_iter().filter_entry(is_shown).flatten().map(DirEntry::into_path).filter(is_source)
}
