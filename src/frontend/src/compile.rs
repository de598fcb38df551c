//! Running clang on a unit, through the cache.

mod batch;
mod failure;
mod precompiled;
mod program;
mod r_headers;
mod warnings;

pub use failure::NO_COMPILE;
pub use program::{Compiled, Outcome};

use crate::cache::{self, Cache};
use crate::inputs::{Inputs, Memory, Snapshot, Union};
use crate::text::unescaped;
use crate::tree::Tree;
use crate::unit::Unit;
use crate::watchdog::Scratch;
use crate::{Error, LoadOptions, Timing, Toolchain, limits, process, search};
use failure::library_folder;
use precompiled::Headers;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};
use warnings::Warning;

/// `-O1` keeps the header code that R's own build sees. Clang refuses some old C that GCC only warns about.
const COMMON_FLAGS: [&str; 5] =
    ["-O1", "-Wno-everything", "-fno-color-diagnostics", "-ferror-limit=3", "-fno-crash-diagnostics"];
/// No pass runs, and nothing is emitted that only an optimiser would use.
const BITCODE_FLAGS: [&str; 11] = [
    "-g",
    "-gomit-unreferenced-methods",
    "-fno-discard-value-names",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-disable-lifetime-markers",
    "-Xclang",
    "-no-enable-noundef-analysis",
];
/// With the last of those, it keeps the passes from deleting the very paths that go wrong.
const C_FLAG: &str = "-fno-delete-null-pointer-checks";
pub const CLANG_VARIABLES: [&str; 9] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "SDKROOT",
    "CCC_OVERRIDE_OPTIONS",
    "CLANG_NO_DEFAULT_CONFIG",
    "COMPILER_PATH",
    "MACOSX_DEPLOYMENT_TARGET",
    "SOURCE_DATE_EPOCH",
];
const INCLUDE_ROOTS: [&str; 3] = ["/usr/include", "/usr/local/include", "/opt/homebrew/include"];
/// In the scratch folder.
const OWN_HEADERS: &str = "sextant-include";
const OPENMP_HEADER: &str = "sextant-include/omp.h";

pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain,
    pub options: &'a LoadOptions,
    pub tree: &'a Tree,
    pub cache: Cache,
    pub timing: Mutex<Timing>,
    snapshot: Snapshot<'a>,
    scratch: OnceLock<Scratch>,
    headers: Headers,
    format_marks: OnceLock<Vec<OsString>>,
    read: Mutex<Union>,
    allowed: Memory<bool>,
}

/// What a run of clang gave.
struct Output {
    text: String,
    inputs: Inputs,
    warnings: Vec<Warning>,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, options: &'a LoadOptions, tree: &'a Tree) -> Self {
        let (timing, scratch, headers, format_marks, read, allowed) = Default::default();
        let (cache, snapshot) = (Cache::new(options.cache.as_deref()), Snapshot::new(tree));
        Compiler { toolchain, options, tree, cache, timing, snapshot, scratch, headers, format_marks, read, allowed }
    }

    /// All that has been read for the results so far.
    pub fn take_inputs(&self) -> Option<Inputs> {
        std::mem::take(&mut *self.read.lock().unwrap()).sealed(&self.snapshot)
    }

    /// A run that finds everything in the cache needs none.
    pub fn scratch(&self) -> Result<&Scratch, Error> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let scratch = Scratch::new()?;
        let header = scratch.path().join(OPENMP_HEADER);
        std::fs::create_dir(header.with_file_name("")).map_err(Error::Scratch)?;
        std::fs::write(header, include_str!("omp.h")).map_err(Error::Scratch)?;
        Ok(self.scratch.get_or_init(|| scratch))
    }

    /// What `make` gets from clang's output for the unit with these further arguments, unless the cache has it.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        unit: &Unit,
        arguments: &[&OsStr],
        make: impl FnOnce(String) -> Result<T, Error>,
    ) -> Outcome<T> {
        self.cached_with(purpose, unit, || Ok(arguments.iter().map(OsString::from).collect()), make)
    }

    /// Likewise, for arguments that take work to make.
    pub fn cached_with<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        unit: &Unit,
        arguments: impl FnOnce() -> Result<Vec<OsString>, Error>,
        make: impl FnOnce(String) -> Result<T, Error>,
    ) -> Outcome<T> {
        if let Some(recalled) = self.recalled(purpose, unit)? {
            return Ok(recalled);
        }
        let output = self.run(unit, false, &arguments()?.iter().map(OsString::as_os_str).collect::<Vec<_>>())?;
        Ok(self.keep(purpose, unit, make(output.text)?, output.inputs))
    }

    pub fn preprocessed(&self, unit: &Unit) -> Result<String, Error> {
        Ok(self.run(unit, false, &["-E".as_ref()])?.text)
    }

    /// What `keep` was given, with the files that it was made from, in their portable form.
    fn recalled<T: DeserializeOwned>(&self, purpose: &str, unit: &Unit) -> Result<Option<(T, Vec<PathBuf>)>, Error> {
        let shown = self.tree.shown(&unit.path());
        if unit.file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
            let message = "clang takes a name that starts with @ for a file of flags; rename it";
            return Err(Error::bad_file(&shown, message));
        }
        limits::check_size(&unit.path(), &shown, limits::SOURCE_BYTES)?;
        let stored = self.cache.get::<(Inputs, T)>(self.key(purpose, unit));
        Ok(stored.filter(|(inputs, _)| self.snapshot.is_current(inputs)).map(|(inputs, value)| {
            self.note(&inputs);
            (value, inputs.files)
        }))
    }

    fn keep<T: Serialize>(&self, purpose: &str, unit: &Unit, value: T, mut inputs: Inputs) -> (T, Vec<PathBuf>) {
        self.store(self.key(purpose, unit), &mut inputs, &value);
        self.note(&inputs);
        (value, inputs.files)
    }

    fn note(&self, inputs: &Inputs) {
        self.read.lock().unwrap().add(inputs);
        self.options.reads.note(inputs.files.iter().map(|file| self.tree.shown(file)));
    }

    fn store(&self, key: cache::Digest, inputs: &mut Inputs, value: &impl Serialize) {
        if self.cache.is_on() && self.snapshot.seal(inputs) {
            self.cache.put(key, &(&inputs, value));
        }
    }

    fn key(&self, purpose: &str, unit: &Unit) -> cache::Digest {
        // A scratch copy has another path in each run.
        let copy = (!self.tree.scratch.is_empty()).then(|| self.tree.work.to_string_lossy());
        let stable = |flag: &String| copy.as_ref().map_or_else(|| flag.clone(), |copy| flag.replace(&**copy, "\0"));
        let flags: Vec<_> = unit.flags.iter().map(stable).collect();
        let place = (&self.tree.origin, self.tree.portable(&unit.folder), self.tree.portable(&unit.file));
        let content = self.snapshot.content(self.tree.portable(&unit.path()));
        let text = (content, unit.text.as_deref().map(cache::digest), unit.preamble.is_some());
        cache::key(&(purpose, self.tools(), place, unit.is_cxx, unit.lacks_flags, flags, text))
    }

    fn tools(&self) -> impl std::fmt::Debug {
        (&self.toolchain.identity, CLANG_VARIABLES.map(std::env::var_os))
    }

    fn run(&self, unit: &Unit, skips_preamble: bool, arguments: &[&OsStr]) -> Result<Output, Error> {
        let replacement = self.replacement(unit, skips_preamble)?;
        let input = replacement.iter().map(OsString::as_os_str).chain(unit.as_arguments());
        self.run_on(None, unit, &input.chain(arguments.iter().copied()).collect::<Vec<_>>())
    }

    /// The arguments that have clang read another text under the file's name, if it should.
    fn replacement(&self, unit: &Unit, skips_preamble: bool) -> Result<Vec<OsString>, Error> {
        let text = match (unit.preamble.as_ref().filter(|_| skips_preamble), &unit.text) {
            (Some(preamble), _) => preamble.skipped_in(&unit.contents().map_err(Error::io(&unit.path()))?),
            (None, Some(text)) => text.clone(),
            (None, None) => return Ok(Vec::new()),
        };
        let mut pair = unit.file.clone().into_os_string();
        pair.extend([";".as_ref(), self.scratch()?.write(text)?.as_os_str()]);
        Ok(vec!["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair])
    }

    fn clang_for(&self, unit: &Unit) -> Result<Command, Error> {
        let mut clang = process::command_in(&self.toolchain.clang, &unit.folder);
        clang.args(unit.flags.iter().map(unescaped)).args(COMMON_FLAGS);
        clang.arg("-idirafter").arg(self.scratch()?.path().join(OWN_HEADERS));
        Ok(clang)
    }

    /// Clang with the unit's flags, set to list its search path and to write a make rule for `target`.
    fn clang(&self, unit: &Unit, target: &str, rule: &Path) -> Result<Command, Error> {
        let mut clang = self.clang_for(unit)?;
        clang.args([search::LIST_FOLDERS, "-MD", "-MT", target, "-MF"]).arg(rule);
        Ok(clang)
    }

    fn inputs(&self, mut read: Vec<PathBuf>, mut searched: Vec<PathBuf>, unit: &Unit) -> Inputs {
        for paths in [&mut read, &mut searched] {
            paths.retain(|path| !path.ends_with(OWN_HEADERS) && !path.ends_with(OPENMP_HEADER));
        }
        Inputs::new(&read, &searched, &unit.folder, self.tree)
    }

    /// Runs clang with the unit's flags. A failure becomes a message about the unit's file.
    fn run_on(&self, input: Option<&Path>, unit: &Unit, arguments: &[&OsStr]) -> Result<Output, Error> {
        let scratch = self.scratch()?;
        let rule = scratch.new_path();
        let mut clang = self.clang(unit, "out", &rule)?;
        clang.args(arguments);
        let run = |clang: &mut Command| {
            let input = input.map(File::open).transpose().map_err(Error::Scratch)?;
            process::run_on(input.map_or(Stdio::null(), Stdio::from), clang, self.options)
        };
        let mut finished = run(&mut clang)?;
        let mut guessed = Vec::new();
        while let Some(folder) = unit.lacks_flags.then(|| library_folder(&finished.stderr, &INCLUDE_ROOTS)).flatten()
            && !guessed.contains(&folder)
        {
            finished = run(clang.arg("-idirafter").arg(&folder))?;
            guessed.push(folder);
        }
        let searched = search::take_folders(&mut finished.stderr);
        let Some(rule) = finished.succeeded().then(|| std::fs::read(&rule).ok()).flatten() else {
            scratch.check_space(&finished.stderr)?;
            return Err(self.failure(unit, &finished, &searched));
        };
        let read = search::parse_rule(&rule);
        let warnings = warnings::parse(&finished.stderr, &read, &unit.folder, self.tree);
        Ok(Output { text: finished.stdout, inputs: self.inputs(read, searched, unit), warnings })
    }
}
