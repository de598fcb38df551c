//! Which files are the analysed code's own.
//!
//! Reports get passed around, and through `#line`, `#include` or a link a package can name any file of the user's.
//! So only its own files are quoted, and besides those only libraries' files are read.

use crate::cache::{self, Digest};
use crate::unit::Language;
use crate::{LoadOptions, flags, roles};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

const HEADER_ENDINGS: [&str; 12] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "cuh", "def"];

/// What the user gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Given {
    Folder,
    /// It has no business with anything around it.
    Archive,
    /// Its folder may hold anything, of which only code counts as its own.
    File,
}

/// The digest of each file that was asked for, or `None` where it was not to be had.
pub(crate) type Quoted = BTreeMap<OsString, Option<Digest>>;

#[derive(Clone, Debug)]
pub struct OwnFiles {
    given: Given,
    /// Canonical, as are the `named` files. The first is the one that relative names start from.
    folders: Vec<PathBuf>,
    /// Those that the user chose, wherever they lie.
    named: Vec<PathBuf>,
    /// The user lets the package run code, which could read anything.
    pub(crate) is_trusted: bool,
    quoted: Arc<Mutex<Quoted>>,
}

/// By its name: C, C++, Fortran or a header.
pub(crate) fn is_code(file: &Path) -> bool {
    let is_header = |ending: &std::ffi::OsStr| HEADER_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known));
    Language::of(file).is_some() || file.extension().is_some_and(is_header)
}

fn is_makefile(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("Makevars") || name.starts_with("Makefile") || name.ends_with(".mk")
}

/// A header of the system, of R or of another library.
pub(crate) fn is_librarys_header(file: &Path) -> bool {
    roles::is_systems(file) && is_code(file) || file.ancestors().skip(1).any(|folder| folder.ends_with("include"))
}

impl OwnFiles {
    pub(crate) fn new(given: Given, root: &Path) -> OwnFiles {
        OwnFiles { given, folders: vec![root.into()], named: Vec::new(), is_trusted: false, quoted: Arc::default() }
    }

    pub(crate) fn add_folder(&mut self, folder: &Path) {
        self.folders.push(folder.into());
    }

    pub(crate) fn add_named(&mut self, file: &Path) {
        self.named.extend(file.canonicalize());
    }

    /// The folder that results name files from.
    pub fn root(&self) -> &Path {
        &self.folders[0]
    }

    /// Whether the file may be quoted. It is judged by where it really lies, whatever links lead there.
    pub fn has(&self, file: &Path) -> bool {
        self.real(file).is_some_and(|real| self.has_real(&real))
    }

    /// A file's contents, for quoting. `None` also if it isn't there, as IR may outlive its source.
    pub fn quote(&self, file: &Path) -> Option<Vec<u8>> {
        let real = self.real(file).filter(|real| self.has_real(real) && real.is_file());
        let bytes = real.and_then(|real| std::fs::read(real).ok());
        self.quoted.lock().unwrap().insert(file.into(), bytes.as_deref().map(cache::digest));
        bytes
    }

    pub(crate) fn quoted(&self) -> Quoted {
        self.quoted.lock().unwrap().clone()
    }

    /// Whether it is there, and may not be read as a part of the package.
    pub(crate) fn leads_out(&self, file: &Path) -> bool {
        !self.is_trusted && self.real(file).is_some_and(|real| !self.has_real(&real))
    }

    /// Besides its own makefiles, a package may read R's and those of installed packages.
    pub(crate) fn may_make_from(&self, file: &Path) -> bool {
        let is_shared = |real: PathBuf| {
            let is_installed = real.ancestors().any(|folder| folder.join("Meta/package.rds").is_file());
            let is_rs = real.parent().is_some_and(|folder| folder.ends_with("share/make"));
            real.ends_with("Makeconf") || is_makefile(&real) && (is_rs || is_installed)
        };
        self.real(file).is_some_and(is_shared) || !self.leads_out(file)
    }

    /// Whether clang may read it. Names and strings from it can then turn up in results.
    pub(crate) fn may_compile(&self, file: &Path, options: &LoadOptions) -> bool {
        // Most files are of this sort, and need no look at the disk.
        if self.is_trusted || file.starts_with("/usr") && is_librarys_header(file) {
            return true;
        }
        let Some(real) = self.real(file).filter(|real| real.is_file()) else { return true };
        let is_users = |place: PathBuf| place.canonicalize().is_ok_and(|place| real.starts_with(place));
        self.has_real(&real)
            || self.shows(&real)
            || is_librarys_header(&real)
            || self.given != Given::Archive && is_code(&real)
            || flags::places(&options.flags).any(is_users)
    }

    fn real(&self, file: &Path) -> Option<PathBuf> {
        self.root().join(file).canonicalize().ok()
    }

    fn has_real(&self, real: &Path) -> bool {
        let is_inside = self.folders.iter().any(|folder| real.starts_with(folder));
        is_inside && is_code(real)
            || self.shows(real) && (self.given != Given::File || is_makefile(real) || real.is_dir())
            || self.named.iter().any(|named| named == real)
    }

    /// Whether it lies inside and isn't hidden, as `.git/config` and `.Renviron` are, which hold passwords.
    fn shows(&self, real: &Path) -> bool {
        let mut inner = self.folders.iter().filter_map(|folder| real.strip_prefix(folder).ok());
        inner.any(|inner| inner.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
    }
}
