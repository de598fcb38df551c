//! A look over a package's folders, so that what can't be read is never taken for absent.

use crate::error::outside_hint;
use crate::own::is_code;
use crate::tree::Tree;
use crate::{LoadProblem, ProblemKind};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub const R_FOLDERS: [&str; 2] = ["R", "R/unix"];
pub const R_ENDINGS: [&str; 5] = ["R", "r", "S", "s", "q"];
/// What an earlier build leaves behind.
const PRODUCT_ENDINGS: [&str; 7] = ["o", "so", "a", "d", "dll", "dylib", "mod"];

pub fn has_extension(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

/// Why something that has this name can't be read.
fn fault(path: &Path) -> Option<String> {
    let opened = path.metadata().and_then(|file| match file {
        // Without the right to search it, a folder still lists its names.
        _ if file.is_dir() => path.join(".").read_dir().map(drop),
        _ if file.is_file() => File::open(path).map(drop),
        _ => Err(std::io::Error::other("it is not a plain file")),
    });
    match opened.err()? {
        error if error.kind() != ErrorKind::NotFound => Some(error.to_string()),
        _ => path.is_symlink().then(|| "it is a link to nothing".into()),
    }
}

pub fn is_shown(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Those of DESCRIPTION, NAMESPACE and the R code.
pub fn faults_of_r_side(tree: &Tree) -> Vec<LoadProblem> {
    let folders = R_FOLDERS.map(|name| tree.work.join(name));
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name());
    let scripts =
        entries.flatten().filter(is_shown).map(DirEntry::into_path).filter(|it| has_extension(it, &R_ENDINGS));
    let others = ["DESCRIPTION", "NAMESPACE"].map(|name| tree.work.join(name));
    let mut problems: Vec<LoadProblem> = Vec::new();
    for path in others.into_iter().chain(folders.clone()).chain(scripts) {
        let is_known = problems.iter().flat_map(|problem| &problem.file).any(|folder| path.starts_with(folder));
        let cause = fault(&path).or_else(|| tree.own.leads_out(&path).then(outside_hint)).filter(|_| !is_known);
        let message = |cause| format!("it is not read, so what it says about native routines may be missed: {cause}");
        problems.extend(cause.map(|cause| LoadProblem::new(ProblemKind::Unreadable, &path, message(cause))));
    }
    problems
}

/// The files under the source folder, but for what builds leave there. What can't be read becomes a problem.
pub fn source_files(folder: &Path, problems: &mut Vec<LoadProblem>) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    // A folder that can't be listed comes twice, and only the top one may come as an error alone.
    let inner = walk.flatten().filter(|entry| entry.depth() > 0 && !has_extension(entry.path(), &PRODUCT_ENDINGS));
    let (mut files, earlier) = (Vec::new(), problems.len());
    let inner = inner.map(|entry| (entry.path().to_owned(), entry.file_type().is_file()));
    for (path, is_plain) in [(folder.into(), false)].into_iter().chain(inner) {
        let is_known =
            || problems[earlier..].iter().flat_map(|problem| &problem.file).any(|known| path.starts_with(known));
        match (!is_plain || is_code(&path)).then(|| fault(&path)).flatten() {
            Some(_) if is_known() => {}
            Some(cause) => {
                let message = format!("it can't be read, so its code is left out: {cause}");
                problems.push(LoadProblem::new(ProblemKind::FileFailed, &path, message));
            }
            None => files.extend(path.is_file().then_some(path)),
        }
    }
    files
}

/// Whether there is no telling if a folder is a package.
pub fn is_unreadable(folder: &Path) -> bool {
    (folder.is_dir() || !folder.exists()) && (fault(folder).is_some() || fault(&folder.join("DESCRIPTION")).is_some())
}
