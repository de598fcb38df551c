//! Running clang on a unit, through the cache.

use crate::cache::{self, Cache};
use crate::inputs::{Inputs, Snapshot};
use crate::tree::{Tree, file_names, scratch_folder};
use crate::unit::Unit;
use crate::worker::Workers;
use crate::{Error, Options, Timing, Toolchain, process, search};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sextant_ir::Program;
use std::ffi::OsStr;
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
    snapshot: Snapshot<'a>,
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
            snapshot: Snapshot::new(tree),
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
        let (bitcode, start) = (self.scratch_file(), Instant::now());
        let arguments = [&BITCODE_FLAGS.map(OsStr::new)[..], &["-o".as_ref(), bitcode.as_ref()]].concat();
        let (mut program, files) = self.cached("program", unit, &arguments, |_| {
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

    /// What `make` gets from clang's output for the unit with these further arguments, unless the cache has it.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        unit: &Unit,
        arguments: &[&OsStr],
        make: impl FnOnce(String) -> Result<T, Error>,
    ) -> Result<(T, Vec<PathBuf>), Error> {
        if unit.file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
            let message = "clang takes a name that starts with @ for a file of flags; rename it";
            return Err(Error::bad_file(&self.tree.shown(&unit.path()), message));
        }
        let key = self.key(purpose, unit);
        if let Some((inputs, value)) = self.cache.get::<(Inputs, T)>(key)
            && self.snapshot.is_current(&inputs)
        {
            return Ok((value, inputs.files));
        }
        let rule = self.scratch_file();
        let mut clang = process::command_in(&self.toolchain.clang, &unit.folder);
        clang.args(&unit.flags).args(COMMON_FLAGS).arg("-idirafter").arg(&self.scratch.1);
        clang.args([search::LIST_FOLDERS, "-MD", "-MT", "out", "-MF"]).arg(&rule);
        clang.args(["-x", if unit.is_cxx { "c++" } else { "c" }]).arg(&unit.file);
        let (output, mut searched) = self.run(clang.args(arguments), unit)?;
        let value = make(output)?;

        let mut read = search::parse_rule(&std::fs::read(&rule).map_err(Error::io(&rule))?);
        for paths in [&mut read, &mut searched] {
            paths.retain(|path| !path.starts_with(&self.scratch.1));
        }
        let mut inputs = Inputs::new(&read, &searched, &unit.folder, self.tree);
        if self.cache.is_on() && self.snapshot.seal(&mut inputs) {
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
        let content = self.snapshot.content(self.tree.portable(&unit.path()));
        cache::key(&(purpose, tools, place, unit.is_cxx, unit.lacks_flags, flags, content))
    }

    /// Runs clang, and gives its output and its search path. A failure becomes a message about the unit's file.
    fn run(&self, clang: &mut Command, unit: &Unit) -> Result<(String, Vec<PathBuf>), Error> {
        let mut finished = process::run(clang, self.options)?;
        let mut guessed = Vec::new();
        while let Some(folder) = unit.lacks_flags.then(|| library_folder(&finished.stderr, &INCLUDE_ROOTS)).flatten()
            && !guessed.contains(&folder)
        {
            finished = process::run(clang.arg("-idirafter").arg(&folder), self.options)?;
            guessed.push(folder);
        }
        let searched = search::take_folders(&mut finished.stderr);
        let message = match finished.status {
            Some(status) if status.success() => return Ok((finished.stdout, searched)),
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
