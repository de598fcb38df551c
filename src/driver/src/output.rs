//! Writing the files that users ask for.

use crate::Error;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// Their entries stand for a process's open files, as `/dev/stdout` does.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/proc", "/dev/fd"];

/// Replaces a file whole, or leaves it as it was. It keeps its mode, and a link to it stays a link.
///
/// A pipe, a device or an open descriptor can't be replaced, and is written to.
pub fn replace_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    let write = || match file_behind(path)? {
        Some(file) => replace(&file, contents.as_ref()),
        None => File::options().append(true).open(path)?.write_all(contents.as_ref()),
    };
    write().map_err(Error::io("write", path))
}

/// The plain file that a path leads to, which need not exist yet.
pub(crate) fn file_behind(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if DESCRIPTOR_FOLDERS.iter().any(|special| folder.starts_with(special)) {
            break;
        }
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok((path.is_file() || !path.exists()).then_some(path)),
        }
    }
    Ok(None)
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A rename would get past the file's own write protection.
    let old = match File::options().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    let mode = old.as_ref().map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let mut new = tempfile::Builder::new().permissions(mode.clone()).tempfile_in(path.parent().unwrap_or(path))?;
    if let Some(old) = old {
        // Only root can give a file away, but its group can often be kept.
        fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid()))).ok();
        new.as_file().set_permissions(mode)?;
    }
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}
