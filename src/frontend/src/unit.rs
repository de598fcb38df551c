//! A source file with the flags that it is compiled with.

use crate::preamble::Preamble;
use crate::{LoadOptions, Toolchain, flags};
use path_clean::PathClean;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
    /// Objective-C and assembly: R builds them, and Sextant can't read them.
    Foreign,
}

impl Language {
    pub const EXTENSIONS: [(&str, Language); 16] = [
        ("c", Language::C),
        ("cc", Language::Cxx),
        ("cpp", Language::Cxx),
        ("cxx", Language::Cxx),
        ("C", Language::Cxx),
        ("f", Language::Fortran),
        ("f90", Language::Fortran),
        ("f95", Language::Fortran),
        ("F", Language::Fortran),
        ("F90", Language::Fortran),
        ("F95", Language::Fortran),
        ("m", Language::Foreign),
        ("mm", Language::Foreign),
        ("M", Language::Foreign),
        ("s", Language::Foreign),
        ("S", Language::Foreign),
    ];

    pub fn of(file: &Path) -> Option<Language> {
        let extension = file.extension()?;
        Language::EXTENSIONS.iter().find(|(known, _)| extension == *known).map(|&(_, language)| language)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// Where the compiler runs.
    pub folder: PathBuf,
    /// As the compiler is given it.
    pub file: PathBuf,
    pub is_cxx: bool,
    pub flags: Vec<String>,
    /// Some flags would have come from a script that was not run.
    pub lacks_flags: bool,
    /// What clang reads in place of the file's contents.
    pub text: Option<Vec<u8>>,
    /// Its first lines, where they are compiled ahead.
    pub preamble: Option<Preamble>,
}

impl Unit {
    /// Adds the user's flags.
    pub fn new(folder: &Path, file: &Path, is_cxx: bool, flags: Vec<String>, options: &LoadOptions) -> Unit {
        // Such a name would be taken for a flag or a response file.
        let prefix = if file.to_string_lossy().starts_with(['-', '@']) { "." } else { "" };
        let flags = flags::with_users(flags, &options.flags, is_cxx);
        Unit { folder: folder.into(), file: Path::new(prefix).join(file), is_cxx, flags, ..Unit::default() }
    }

    /// A file outside any package, as `R CMD SHLIB` would compile it without a Makevars.
    pub fn lone(path: &Path, toolchain: &Toolchain, options: &LoadOptions) -> Unit {
        let is_cxx = Language::of(path) == Some(Language::Cxx) || path.extension().is_some_and(|end| end == "hpp");
        let (folder, name) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default());
        Unit::new(folder, name.as_ref(), is_cxx, flags::of_r(toolchain, is_cxx), options)
    }

    /// As clang's `-x` names it.
    pub fn language(&self) -> &'static str {
        if self.is_cxx { "c++" } else { "c" }
    }

    /// What names it and its language to clang.
    pub fn as_arguments(&self) -> [&OsStr; 3] {
        ["-x".as_ref(), self.language().as_ref(), self.file.as_ref()]
    }

    pub fn contents(&self) -> std::io::Result<Vec<u8>> {
        self.text.clone().map_or_else(|| std::fs::read(self.path()), Ok)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.file).clean()
    }
}
