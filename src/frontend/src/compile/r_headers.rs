//! Having clang read R's headers with changes. Each keeps its name and its lines.

use super::Compiler;
use crate::Error;
use crate::constants::R_HEADER;
use crate::text::pattern;
use serde_json::json;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

const WITH_FORMATS: [&str; 3] = [R_HEADER, "R_ext/Error.h", "R_ext/Print.h"];

impl Compiler<'_> {
    /// The arguments that have clang read these texts in place of the files. Unlike remapped files, they may be
    /// precompiled.
    pub fn overlay(&self, files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Result<Vec<OsString>, Error> {
        let scratch = self.scratch()?;
        let entry = |(file, text): (PathBuf, Vec<u8>)| {
            let name =
                file.to_str().ok_or_else(|| Error::bad_file(&file, "clang can't replace a file of this name"))?;
            let copy = scratch.write(text)?;
            Ok(json!({"type": "file", "name": name, "external-contents": copy.file_name().map(OsStr::to_string_lossy)}))
        };
        let roots = files.into_iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        let overlay = json!({"version": 0, "use-external-names": false, "overlay-relative": true, "roots": roots});
        Ok(vec!["-ivfsoverlay".into(), scratch.write(overlay.to_string())?.into()])
    }

    /// Before R 4.4, the headers don't tell the compiler which functions take a format. These arguments make them.
    pub(super) fn format_marks(&self) -> Result<&[OsString], Error> {
        if let Some(arguments) = self.format_marks.get() {
            return Ok(arguments);
        }
        let marked = |header: PathBuf| Some((header.clone(), with_format_marks(&std::fs::read(header).ok()?)?));
        let headers = WITH_FORMATS.map(|name| self.toolchain.r_include.join(name));
        let arguments = self.overlay(headers.into_iter().filter(|it| it.to_str().is_some()).filter_map(marked))?;
        Ok(self.format_marks.get_or_init(|| arguments))
    }
}

/// `None` if it needs none.
fn with_format_marks(header: &[u8]) -> Option<Vec<u8>> {
    let unmarked = pattern(r"\((SEXP, )?const char \*, \.\.\.\)( __attribute__\(\(noreturn\)\))?;");
    let mark = |found: &regex::bytes::Captures| {
        let position = 1 + usize::from(found.get(1).is_some());
        let mark = format!(" __attribute__((__format__(__printf__, {position}, {})));", position + 1);
        [&found[0][..found[0].len() - 1], mark.as_bytes()].concat()
    };
    unmarked.is_match(header).then(|| unmarked.replace_all(header, mark).into_owned())
}
