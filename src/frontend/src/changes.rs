//! Noticing that sources were saved.

use crate::cache::{self, Digest};
use crate::unit::Language;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const ENDINGS: [&str; 14] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "R", "r", "S", "q", "in", "mk"];
const NAMES: [&str; 5] = ["DESCRIPTION", "NAMESPACE", "Makevars", "Makefile", "configure"];

fn is_source(file: &Path) -> bool {
    Language::of(file).is_some()
        || file.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known))
        || NAMES.iter().any(|name| file.ends_with(name))
}

/// It changes when one of these files does, or a source file beside one, or in one of these folders.
pub fn source_stamp(paths: &[PathBuf]) -> Digest {
    let mut files = paths.to_vec();
    files.retain(|path| !path.is_dir());
    for path in paths.iter().filter_map(|path| path.canonicalize().ok()) {
        let parent = path.parent().unwrap_or(&path);
        let walk = match path.is_dir() {
            true if path.ends_with("src") && parent.join("DESCRIPTION").is_file() => WalkDir::new(parent),
            true => WalkDir::new(&path),
            false => WalkDir::new(parent).max_depth(1),
        };
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = walk.follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown).flatten();
        files.extend(entries.map(DirEntry::into_path).filter(|file| is_source(file)));
    }
    let stamp = |file: PathBuf| (file.metadata().ok().map(|known| (known.len(), known.modified().ok())), file);
    cache::key(&files.into_iter().map(stamp).collect::<Vec<_>>())
}
