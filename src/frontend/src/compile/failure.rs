//! Saying why clang failed on a unit, without quoting any file but the package's own.

use super::Compiler;
use super::warnings::without_warnings;
use crate::error::outside_hint;
use crate::own::is_librarys_header;
use crate::text::pattern;
use crate::tree::{entries, located};
use crate::unit::Unit;
use crate::{Error, process, search};
use itertools::Itertools;
use regex::bytes::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const TO_WAIT: &str = "to allow more, set SEXTANT_TIME_LIMIT to a number of seconds";
/// How the message starts if clang finds the code at fault.
pub const NO_COMPILE: &str = "it does not compile";
const MOST_ERROR_LINES: usize = 12;

impl Compiler<'_> {
    /// Refuses a unit that reads what it has no business with. The files may be in their portable form.
    pub fn check_reads(&self, unit: &Unit, files: &[PathBuf]) -> Result<(), Error> {
        let Some(file) = files.iter().find(|file| !self.may_compile(file)) else { return Ok(()) };
        let message = format!("it reads {}, so it is left out: {}", self.tree.portable(file).display(), outside_hint());
        Err(Error::bad_file(&self.tree.shown(&unit.path()), message))
    }

    fn may_compile(&self, file: &Path) -> bool {
        let judge = || self.tree.own.may_compile(&self.tree.work.join(file), self.options);
        crate::inputs::remembered(&self.allowed, file, judge)
    }

    /// `searched` are the folders in which clang looked for headers.
    pub(super) fn failure(&self, unit: &Unit, finished: &process::Finished, searched: &[PathBuf]) -> Error {
        let failed = |message: String| Error::bad_file(&self.tree.shown(&unit.path()), message);
        let Some(status) = finished.status else {
            return failed(format!("clang was stopped after {:?} on it; {TO_WAIT}", self.options.time_limit));
        };
        let said = &without_warnings(&finished.stderr);
        if said.contains("out of memory") {
            return failed("clang ran out of memory on it; split the file".into());
        } else if status.code() != Some(1) || said.trim().is_empty() || said.contains("PLEASE submit") {
            let clang = self.toolchain.clang.display();
            return failed(format!("clang failed on it ({status}); check that {clang} works"));
        }
        if let Err(refusal) = self.files_wanted(unit, searched).and_then(|files| self.check_reads(unit, &files)) {
            return refusal;
        }
        let remedy = match said.contains("file not found") {
            true => "install the missing header, or pass its folder with -I",
            false => "mend the code, or pass the flags that it needs",
        };
        // An archive's folder has another name in each run.
        let root = if self.tree.origin.is_file() { Path::new("..") } else { &self.tree.root };
        let said = self.quotable(unit, said).replace(&*self.tree.work.to_string_lossy(), &root.to_string_lossy());
        failed(format!("{NO_COMPILE}; {remedy}\n{said}"))
    }

    /// What the unit reads, or would if it were there. A failed run doesn't always say.
    fn files_wanted(&self, unit: &Unit, searched: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
        let mut clang = self.clang_for(unit)?;
        clang.args(["-M", "-MG"]).args(unit.as_arguments());
        let names =
            search::parse_rule(&process::run_for_bytes(std::process::Stdio::null(), &mut clang, self.options)?.stdout);
        let files: Vec<_> = names.iter().map(|name| located(&unit.folder, name)).collect();
        let missing = names.iter().filter(|name| !unit.folder.join(name).exists());
        let places = missing.flat_map(|name| searched.iter().map(move |at| located(&unit.folder, &at.join(name))));
        self.options.reads.note(files.iter().cloned().chain(places).map(|file| self.tree.shown(&file)));
        Ok(files)
    }

    /// Clang's first messages. Of those about other files, the source is left out, and the text too unless a library's.
    fn quotable(&self, unit: &Unit, said: &str) -> String {
        static START: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(\S.*?):\d+:\d+: (?:fatal error|error|warning|note): "));
        let (mut lines, mut is_own) = (Vec::new(), true);
        for line in said.lines().filter(|line| !line.starts_with("In file included from")) {
            let Some(start) = START.captures(line.as_bytes()) else {
                lines.extend(is_own.then(|| line.to_owned()));
                continue;
            };
            let name = &line[..start[1].len()];
            // Clang's own texts and generated wrappers have names that no file has.
            let real = unit.folder.join(name).canonicalize();
            is_own = real.as_ref().map_or(!name.contains(char::REPLACEMENT_CHARACTER), |real| self.tree.own.has(real));
            lines.push(match is_own || real.is_ok_and(|real| is_librarys_header(&real)) {
                true => line.into(),
                false => format!("{}not shown, as this file is not the package's own", &line[..start[0].len()]),
            });
        }
        lines.truncate(MOST_ERROR_LINES);
        lines.join("\n")
    }
}

/// The one folder of a system library, such as /usr/include/libxml2, that has the header that clang missed.
pub(super) fn library_folder(errors: &str, roots: &[&str]) -> Option<PathBuf> {
    let header = errors.split_once("fatal error: '")?.1.split_once("' file not found")?.0;
    // One that configure would have written must not be taken from elsewhere.
    let is_foreign = (header.contains('/') || errors.contains(&format!("<{header}>"))) && !header.contains("config");
    let has_header = |folder: &PathBuf| !folder.ends_with("linux") && folder.join(header).is_file();
    roots.iter().flat_map(entries).filter(has_header).exactly_one().ok().filter(|_| is_foreign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_librarys_own_header_is_looked_for() {
        let root = tempfile::tempdir().unwrap();
        for file in ["one/lib/tree.h", "one/config.h", "one/local.h", "one/both.h", "two/both.h"] {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let found = |spelled: &str| {
            let errors =
                format!("fatal error: '{}' file not found\n#include {spelled}", &spelled[1..spelled.len() - 1]);
            library_folder(&errors, &[root.path().to_str().unwrap()])
        };
        assert_eq!(found("<lib/tree.h>"), Some(root.path().join("one")));
        assert_eq!(["<config.h>", "\"local.h\"", "<both.h>"].map(found), [None, None, None]);
    }
}
