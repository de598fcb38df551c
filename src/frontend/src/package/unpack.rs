//! Putting a package into a scratch folder.

use crate::limits::{ARCHIVE_ENTRIES, UNPACKED_BYTES};
use crate::own::{Given, OwnFiles};
use crate::tree::{Tree, entries};
use crate::watchdog::Scratch;
use crate::{Error, LoadOptions};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub fn archive(path: &Path, options: &LoadOptions) -> Result<Tree, Error> {
    let scratch = Scratch::new()?;
    let folder = scratch.path().to_owned();
    let contents = flate2::read::MultiGzDecoder::new(File::open(path).map_err(Error::io(path))?);
    if let Err(error) = unpack(contents, &folder, options) {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        scratch.check_space(&cause)?;
        let message = match error.kind() {
            io::ErrorKind::Interrupted => return Err(Error::Cancelled),
            io::ErrorKind::QuotaExceeded => format!("{cause}; unpack it and give its folder"),
            _ => format!("it can't be unpacked ({cause}); give a source package as R CMD build makes it"),
        };
        return Err(Error::bad_file(path, message));
    }

    let mut candidates = [folder.clone()].into_iter().chain(entries(&folder)).filter(|root| !root.is_symlink());
    let root = candidates.find(|root| root.join("DESCRIPTION").is_file());
    let root = root.ok_or_else(|| Error::bad_file(path, "it holds no DESCRIPTION; give a source package"))?;
    let own = OwnFiles::new(Given::Archive, &root);
    Ok(Tree { origin: path.into(), root: root.clone(), work: root, scratch: vec![scratch], own })
}

/// Each entry is judged by the size that it declares, before any of it is written.
fn unpack(contents: impl Read, folder: &Path, options: &LoadOptions) -> io::Result<()> {
    let too_large = |what: String| Err(io::Error::new(io::ErrorKind::QuotaExceeded, what));
    // Long names are read ahead of the entry that they belong to, so the stream needs a bound too.
    let mut archive = tar::Archive::new(contents.take(2 * UNPACKED_BYTES));
    let mut bytes = 0u64;
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size());
        if bytes > UNPACKED_BYTES {
            return too_large(format!("it unpacks to over {} GB", UNPACKED_BYTES >> 30));
        } else if count >= ARCHIVE_ENTRIES {
            return too_large(format!("it holds over {ARCHIVE_ENTRIES} files"));
        } else if options.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        } else if entry.link_name_bytes().is_some() && entry.path_bytes().iter().any(u8::is_ascii_control) {
            // Clang's list of the files that it read could not show where such a link has led.
            return Err(io::Error::other("the name of a link has a control character"));
        }
        // A folder is made when a file needs it, so that none is left without write permission.
        if !entry.header().entry_type().is_dir() {
            entry.unpack_in(folder)?;
        }
    }
    Ok(())
}

/// Links are copied as what they lead to, so that nothing writes through one into the original.
pub fn copy(mut tree: Tree) -> Result<Tree, Error> {
    let scratch = Scratch::new()?;
    let folder = scratch.path().to_owned();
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
    tree.own.add_folder(&copy);
    tree.work = copy;
    tree.scratch.push(scratch);
    Ok(tree)
}
