//! Where the files being analysed are: in the user's folder, or in a scratch copy of it.

use crate::error::outside_hint;
use crate::limits::TEXT_BYTES;
use crate::own::{Given, OwnFiles};
use crate::watchdog::Scratch;
use itertools::Itertools;
use path_clean::PathClean;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Tree {
    /// The path that the user gave; the same from run to run.
    pub origin: PathBuf,
    /// The folder that results name.
    pub root: PathBuf,
    /// The folder that is read.
    pub work: PathBuf,
    pub scratch: Vec<Scratch>,
    pub own: OwnFiles,
}

impl Tree {
    pub fn in_place(root: &Path) -> Tree {
        let own = OwnFiles::new(Given::Folder, root);
        Tree { origin: root.into(), root: root.into(), work: root.into(), scratch: Vec::new(), own }
    }

    /// For a lone file. If that lies in a package, it may use the rest of it.
    pub fn around(file: &Path) -> Tree {
        let folder = file.parent().unwrap_or(file);
        let mut own = OwnFiles::new(Given::File, folder);
        own.add_folder(package_root(folder));
        own.add_named(file);
        Tree { own, ..Tree::in_place(folder) }
    }

    /// The text of one of the package's files.
    pub fn read_text(&self, path: &Path) -> std::io::Result<String> {
        if self.own.leads_out(path) { Err(std::io::Error::other(outside_hint())) } else { read_text(path) }
    }

    /// Relative if it is inside the tree.
    pub fn portable<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.work).unwrap_or(path)
    }

    /// What results call a file that was read, given as it is or in its portable form.
    pub fn shown(&self, path: &Path) -> PathBuf {
        self.root.join(self.portable(path))
    }
}

/// The package whose src folder this is, else the folder itself.
pub fn package_root(folder: &Path) -> &Path {
    folder.parent().filter(|parent| folder.ends_with("src") && parent.join("DESCRIPTION").is_file()).unwrap_or(folder)
}

/// The start of a path up to its last `..`, if it has one.
pub fn climb_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|start| start.ends_with(".."))
}

/// Dropping `..` by name alone is wrong after a symbolic link, as in `/bin/../lib`. Later links stay as they are.
pub fn located(folder: &Path, file: &Path) -> PathBuf {
    let path = folder.join(file);
    let resolved = |climb: &Path| Some(climb.canonicalize().ok()?.join(path.strip_prefix(climb).ok()?));
    climb_of(&path).and_then(resolved).as_ref().unwrap_or(&path).clean()
}

/// The names in a folder, sorted; none if it can't be read.
pub fn file_names(folder: &Path) -> Vec<std::ffi::OsString> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).sorted().collect()
}

/// Likewise, with the folder joined on.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    file_names(folder.as_ref()).iter().map(|name| folder.as_ref().join(name)).collect()
}

/// Whether it is a file whose name ends in one of these, in either case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending)) && path.is_file()
}

pub fn read_text(path: &Path) -> std::io::Result<String> {
    // A pipe or a device might never end.
    let file = path.metadata()?;
    if !file.is_file() || file.len() > TEXT_BYTES {
        return Err(std::io::Error::other(format!("it is not a plain file of at most {} MB", TEXT_BYTES >> 20)));
    }
    Ok(crate::decode_file(&std::fs::read(path)?))
}
