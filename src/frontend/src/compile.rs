//! Running clang on a unit, through the cache.

use crate::cache::{self, Cache};
use crate::inputs::{self, Inputs, Snapshot};
use crate::process::{self, Finished};
use crate::tree::{Tree, file_names, scratch_folder};
use crate::unit::Unit;
use crate::worker::Workers;
use crate::{Error, Options, Timing, Toolchain};
use path_clean::PathClean;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sextant_ir::Program;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use tempfile::TempDir;

/// `-O1` keeps the header code that R's own build sees. Clang refuses some old C that GCC only warns about.
const COMMON_FLAGS: [&str; 5] =
    ["-O1", "-Wno-everything", "-fno-color-diagnostics", "-ferror-limit=3", "-fno-crash-diagnostics"];
/// No pass runs, and nothing is emitted that only an optimiser would use.
const BITCODE_FLAGS: [&str; 10] = [
    "-c",
    "-emit-llvm",
    "-g",
    "-fno-discard-value-names",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-disable-lifetime-markers",
];
const CLANG_VARIABLES: [&str; 5] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SDKROOT", "CCC_OVERRIDE_OPTIONS"];
const INCLUDE_ROOTS: [&str; 3] = ["/usr/include", "/usr/local/include", "/opt/homebrew/include"];
const MOST_ERROR_LINES: usize = 12;

pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain,
    pub options: &'a Options,
    pub tree: &'a Tree,
    pub cache: Cache,
    pub timing: Mutex<Timing>,
    snapshot: Snapshot,
    scratch: (TempDir, PathBuf),
    scratch_files: AtomicUsize,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, options: &'a Options, tree: &'a Tree) -> Result<Self, Error> {
        let scratch = scratch_folder()?;
        std::fs::write(scratch.1.join("omp.h"), include_str!("omp.h")).map_err(Error::io(&scratch.1))?;
        Ok(Compiler {
            toolchain,
            options,
            tree,
            cache: Cache::new(options.cache.as_deref()),
            timing: Mutex::default(),
            snapshot: Snapshot::new(),
            scratch,
            scratch_files: AtomicUsize::new(0),
        })
    }

    pub fn scratch_file(&self) -> PathBuf {
        self.scratch.1.join(self.scratch_files.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// Compiles and lowers a unit. Also gives the files that it read, in their portable form.
    pub fn program(&self, unit: &Unit, workers: &Workers) -> Result<(Program, Vec<PathBuf>), Error> {
        let mut compiled = false;
        let (mut program, files) = self.cached("program", unit, |mut clang| {
            let (bitcode, start) = (self.scratch_file(), Instant::now());
            self.run(clang.args(BITCODE_FLAGS).arg("-o").arg(&bitcode), unit)?;
            let compile = start.elapsed();
            let mut program = workers.lower(&bitcode, &self.tree.shown(&unit.path()), self.options)?;
            std::fs::remove_file(&bitcode).map_err(Error::io(&bitcode))?;
            program.files.iter_mut().for_each(|file| *file = self.tree.portable(file).into());
            let mut timing = self.timing.lock().unwrap();
            timing.compile += compile;
            timing.lower += start.elapsed() - compile;
            compiled = true;
            Ok(program)
        })?;
        self.timing.lock().unwrap().cached += usize::from(!compiled);
        program.files.iter_mut().for_each(|file| *file = self.tree.shown(file));
        Ok((program, files))
    }

    /// What `make` gets from the unit's clang command, unless the cache has it.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        unit: &Unit,
        make: impl FnOnce(Command) -> Result<T, Error>,
    ) -> Result<(T, Vec<PathBuf>), Error> {
        if unit.file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
            let message = "clang takes a name that starts with @ for a file of flags; rename it";
            return Err(Error::bad_file(&self.tree.shown(&unit.path()), message));
        }
        let key = self.key(purpose, unit);
        if let Some((inputs, value)) = self.cache.get::<(Inputs, T)>(key)
            && self.snapshot.state(&inputs.files, unit, self.tree) == inputs.state
        {
            return Ok((value, inputs.files));
        }
        let rule = self.scratch_file();
        let mut clang = process::command_in(&self.toolchain.clang, &unit.folder);
        clang.args(&unit.flags).args(COMMON_FLAGS).arg("-idirafter").arg(&self.scratch.1);
        clang.args(["-MD", "-MT", "out", "-MF"]).arg(&rule);
        clang.args(["-x", if unit.is_cxx { "c++" } else { "c" }]).arg(&unit.file);
        let value = make(clang)?;

        let read = inputs::parse_rule(&std::fs::read(&rule).map_err(Error::io(&rule))?);
        let read = read.iter().map(|file| located(&unit.folder, file)).filter(|at| !at.starts_with(&self.scratch.1));
        let files: Vec<PathBuf> = read.map(|file| self.tree.portable(&file).into()).collect();
        let state = self.cache.is_on().then(|| self.snapshot.state(&files, unit, self.tree)).flatten();
        let inputs = Inputs { files, state };
        if state.is_some() && !inputs.files.iter().any(|file| self.snapshot.is_changing(&self.tree.work.join(file))) {
            self.cache.put(key, &(&inputs, &value));
        }
        Ok((value, inputs.files))
    }

    fn key(&self, purpose: &str, unit: &Unit) -> cache::Digest {
        // A scratch copy has another path in each run.
        let copy = (!self.tree.scratch.is_empty()).then(|| self.tree.work.to_string_lossy());
        let stable = |flag: &String| copy.as_ref().map_or_else(|| flag.clone(), |copy| flag.replace(&**copy, "\0"));
        let flags: Vec<_> = unit.flags.iter().map(stable).collect();
        let place = (&self.tree.origin, self.tree.portable(&unit.folder), self.tree.portable(&unit.file));
        let tools = (&self.toolchain.identity, CLANG_VARIABLES.map(std::env::var_os));
        cache::key(&(purpose, tools, place, unit.is_cxx, unit.lacks_flags, flags, self.snapshot.content(&unit.path())))
    }

    /// Runs clang, and turns a failure into a message about the unit's file.
    pub fn run(&self, clang: &mut Command, unit: &Unit) -> Result<Finished, Error> {
        let mut finished = process::run(clang, self.options)?;
        let mut guessed = Vec::new();
        while let Some(folder) = unit.lacks_flags.then(|| library_folder(&finished.stderr, &INCLUDE_ROOTS)).flatten()
            && !guessed.contains(&folder)
        {
            finished = process::run(clang.arg("-idirafter").arg(&folder), self.options)?;
            guessed.push(folder);
        }
        let message = match finished.status {
            Some(status) if status.success() => return Ok(finished),
            None => format!("clang was stopped after {:?} on it", self.options.time_limit),
            Some(status) => {
                let said =
                    finished.stderr.replace(&*self.tree.work.to_string_lossy(), &self.tree.root.to_string_lossy());
                let lines = said.lines().filter(|line| !line.starts_with("In file included from"));
                let lines: Vec<_> = lines.take(MOST_ERROR_LINES).collect();
                let remedy = match said.contains("file not found") {
                    true => "install the missing header, or pass its folder with -I",
                    false => "mend the code, or pass the flags that it needs",
                };
                let said = if lines.is_empty() { format!("clang ended with {status}") } else { lines.join("\n") };
                format!("it does not compile; {remedy}\n{said}")
            }
        };
        Err(Error::bad_file(&self.tree.shown(&unit.path()), message))
    }
}

/// The one folder of a system library, such as /usr/include/libxml2, that has the header that clang missed.
fn library_folder(errors: &str, roots: &[&str]) -> Option<PathBuf> {
    let header = errors.split_once("fatal error: '")?.1.split_once("' file not found")?.0;
    // One that configure would have written must not be taken from elsewhere.
    let is_foreign = (header.contains('/') || errors.contains(&format!("<{header}>"))) && !header.contains("config");
    let folders = roots.iter().map(Path::new).flat_map(|root| file_names(root).into_iter().map(|name| root.join(name)));
    let found: Vec<_> = folders.filter(|folder| !folder.ends_with("linux") && folder.join(header).is_file()).collect();
    <[_; 1]>::try_from(found).ok().filter(|_| is_foreign).map(|[folder]| folder)
}

/// Dropping `..` by name alone is wrong after a symbolic link, as in `/bin/../lib`.
pub fn located(folder: &Path, file: &Path) -> PathBuf {
    let path = folder.join(file);
    let climbs = file.components().any(|part| part == std::path::Component::ParentDir);
    climbs.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.clean())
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
