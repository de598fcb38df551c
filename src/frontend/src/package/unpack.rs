//! Putting a package into a scratch folder.

use crate::Error;
use crate::tree::{Tree, file_names, scratch_folder};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const LARGEST_ARCHIVE_BYTES: u64 = 2 << 30;

pub fn archive(path: &Path) -> Result<Tree, Error> {
    let (scratch, folder) = scratch_folder()?;
    let mut contents =
        flate2::read::MultiGzDecoder::new(File::open(path).map_err(Error::io(path))?).take(LARGEST_ARCHIVE_BYTES);
    let unpacked = tar::Archive::new(&mut contents).unpack(&folder);
    if contents.limit() == 0 {
        let message = format!("it unpacks to over {} GB; unpack it and give its folder", LARGEST_ARCHIVE_BYTES >> 30);
        return Err(Error::bad_file(path, message));
    }
    unpacked.map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        Error::bad_file(path, format!("it can't be unpacked ({cause}); give a source package as R CMD build makes it"))
    })?;
    let inner = file_names(&folder).into_iter().map(|name| folder.join(name));
    let mut candidates = [folder.clone()].into_iter().chain(inner).filter(|root| !root.is_symlink());
    let root = candidates.find(|root| root.join("DESCRIPTION").is_file());
    let root = root.ok_or_else(|| Error::bad_file(path, "it holds no DESCRIPTION; give a source package"))?;
    Ok(Tree { origin: path.into(), root: root.clone(), work: root, scratch: vec![scratch] })
}

/// Links are copied as what they lead to, so that nothing writes through one into the original.
pub fn copy(mut tree: Tree) -> Result<Tree, Error> {
    let (scratch, folder) = scratch_folder()?;
    let copy = folder.join(tree.work.file_name().unwrap_or("package".as_ref()));
    let walk = walkdir::WalkDir::new(&tree.work).follow_links(true).into_iter();
    let is_wanted = |entry: &walkdir::DirEntry| entry.file_name() != ".git" && entry.path() != folder;
    for entry in walk.filter_entry(is_wanted).flatten() {
        let to = copy.join(tree.portable(entry.path()));
        let copy_entry = || -> io::Result<()> {
            if entry.file_type().is_dir() {
                fs::create_dir_all(&to)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), &to)?;
                fs::set_permissions(&to, fs::Permissions::from_mode(to.metadata()?.permissions().mode() | 0o200))?;
            }
            Ok(())
        };
        copy_entry().map_err(Error::io(entry.path()))?;
    }
    tree.work = copy;
    tree.scratch.push(scratch);
    Ok(tree)
}
