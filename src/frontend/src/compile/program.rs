//! From a unit to its part of the program.

use super::precompiled::Precompiled;
use super::warnings::{self, WARNING_FLAGS, Warning};
use super::{BITCODE_FLAGS, C_FLAG, Compiler};
use crate::cache::{self, Digest};
use crate::inputs::Inputs;
use crate::protocol::{Outline, Task, Threading};
use crate::unit::Unit;
use crate::worker::Workers;
use crate::{Error, flags, openmp, roles};
use serde::de::DeserializeOwned;
use sextant_ir::Program;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub enum Compiled {
    Lowered(Program),
    /// It waits to hear which of its functions the other files use.
    Outlined {
        outline: Outline,
        contents: Digest,
        bitcode: Option<PathBuf>,
        warnings: Vec<Warning>,
    },
}

/// What clang made of a unit.
pub(super) struct Bitcode {
    pub path: PathBuf,
    pub inputs: Inputs,
    pub warnings: Vec<Warning>,
}

impl Bitcode {
    /// For a unit that started with this header.
    pub fn after(mut self, header: Option<&Precompiled>) -> Bitcode {
        self.warnings.extend(header.into_iter().flat_map(|header| header.warnings.clone()));
        self
    }
}

/// With the files that the unit read.
pub type Outcome<T = Compiled> = Result<(T, Vec<PathBuf>), Error>;

const PROGRAM: &str = "program";
const OUTLINE: &str = "outline";

impl Compiler<'_> {
    pub(super) fn bitcode_flags<'a>(
        &'a self,
        unit: &Unit,
        output: &'a Path,
        header: Option<&'a Precompiled>,
    ) -> Result<Vec<&'a OsStr>, Error> {
        let flags = BITCODE_FLAGS.into_iter().chain(WARNING_FLAGS).chain((!unit.is_cxx).then_some(C_FLAG));
        let flags = flags.chain(["-c", "-emit-llvm", "-o"]).map(OsStr::new).chain([output.as_os_str()]);
        let header = header.into_iter().flat_map(|header| ["-include-pch".as_ref(), header.path.as_os_str()]);
        Ok(flags.chain(header).chain(self.format_marks()?.iter().map(OsString::as_os_str)).collect())
    }

    /// Compiles a unit and lowers it.
    pub fn compile(&self, unit: &Unit, workers: &Workers) -> Outcome {
        self.recalled_program(unit)?.map_or_else(|| self.lower_and_keep(unit, self.bitcode(unit)?, workers), Ok)
    }

    pub(super) fn recalled_program(&self, unit: &Unit) -> Result<Option<(Compiled, Vec<PathBuf>)>, Error> {
        let recalled = self.recalled(PROGRAM, unit)?;
        self.timing.lock().unwrap().cached += usize::from(recalled.is_some());
        Ok(recalled.map(|(program, files)| (Compiled::Lowered(program), files)))
    }

    pub(super) fn lower_and_keep(&self, unit: &Unit, bitcode: Bitcode, workers: &Workers) -> Outcome {
        let Bitcode { path, inputs, warnings } = bitcode;
        let task = Task::Lower { unreached: Vec::new(), threading: self.threading(unit, &inputs.files)? };
        let mut program = self.lower(workers, &path, task, unit)?;
        warnings::attach(&mut program, warnings);
        let (program, files) = self.keep(PROGRAM, unit, program, inputs);
        Ok((Compiled::Lowered(program), files))
    }

    /// Compiles a unit, and leaves the lowering for later.
    pub(super) fn outline(&self, unit: &Unit, workers: &Workers) -> Outcome {
        if let Some(((outline, contents, warnings), files)) = self.recalled(OUTLINE, unit)? {
            self.timing.lock().unwrap().cached += 1;
            return Ok((Compiled::Outlined { outline, contents, bitcode: None, warnings }, files));
        }
        let Bitcode { path, inputs, warnings } = self.bitcode(unit)?;
        let outline = self.ask(workers, Task::Outline, &path, unit)?;
        let bytes = std::fs::read(&path).map_err(Error::Scratch)?;
        let contents = cache::digest(&bytes);
        self.cache.put(contents, &bytes);
        let ((outline, contents, warnings), files) = self.keep(OUTLINE, unit, (outline, contents, warnings), inputs);
        Ok((Compiled::Outlined { outline, contents, bitcode: Some(path), warnings }, files))
    }

    /// The unit's program, without the functions that are `unreached`.
    pub fn finish(&self, unit: &Unit, outcome: Outcome, unreached: Vec<String>, workers: &Workers) -> Outcome<Program> {
        let (compiled, read) = outcome?;
        self.check_reads(unit, &read)?;
        let mut program = match compiled {
            Compiled::Lowered(program) => program,
            Compiled::Outlined { contents, bitcode, warnings, .. } => {
                let key = cache::key(&("lowered", self.key("", unit), contents, &unreached, self.own_state(&read)));
                let lower = || {
                    let task = Task::Lower { unreached, threading: self.threading(unit, &read)? };
                    let program = self.lower(workers, &self.bitcode_again(unit, contents, bitcode)?, task, unit);
                    program.inspect(|program| self.cache.put(key, program))
                };
                let mut program = self.cache.get(key).map_or_else(lower, Ok)?;
                warnings::attach(&mut program, warnings);
                program
            }
        };
        program.files.iter_mut().for_each(|file| *file = self.tree.shown(file));
        Ok((program, read))
    }

    /// The directives leave no trace in the bitcode, so what is made from both must follow the files that hold them.
    fn own_state(&self, read: &[PathBuf]) -> Vec<Option<Digest>> {
        read.iter().filter(|file| !roles::is_systems(file)).map(|file| self.snapshot.content(file)).collect()
    }

    fn threading(&self, unit: &Unit, read: &[PathBuf]) -> Result<Threading, Error> {
        // A library answers for it that its threads give the result of one.
        let is_librarys = |file: &Path| {
            let is_foreign = !file.starts_with(&self.tree.work) && roles::is_systems(file);
            is_foreign || roles::is_installed(file) || file.ends_with(super::OPENMP_HEADER)
        };
        let has_sign =
            |file: PathBuf| !is_librarys(&file) && std::fs::read(file).is_ok_and(|text| openmp::may_be_in(&text));
        // A flag that is not known may be the one.
        let has_openmp = unit.lacks_flags || unit.flags.iter().any(|flag| flag == flags::OPENMP_MACRO);
        if !has_openmp || !read.iter().map(|file| self.tree.work.join(file)).any(has_sign) {
            return Ok(Threading::default());
        }
        Ok(openmp::read(&self.preprocessed(unit)?, &unit.folder, is_librarys))
    }

    fn bitcode_again(&self, unit: &Unit, contents: Digest, fresh: Option<PathBuf>) -> Result<PathBuf, Error> {
        // Bitcode names its folder, which a scratch copy doesn't keep.
        let stored = || self.tree.scratch.is_empty().then(|| self.cache.get::<Vec<u8>>(contents))?;
        match fresh.ok_or_else(stored) {
            Ok(path) => Ok(path),
            Err(Some(bytes)) => self.scratch()?.write(bytes),
            Err(None) => Ok(self.bitcode(unit)?.path),
        }
    }

    pub(super) fn bitcode(&self, unit: &Unit) -> Result<Bitcode, Error> {
        let (path, start) = (self.scratch()?.new_path(), Instant::now());
        let run = |header: Option<&Precompiled>| {
            let output = self.run(unit, header.is_some(), &self.bitcode_flags(unit, &path, header)?)?;
            Ok::<_, Error>(
                Bitcode { path: path.clone(), inputs: output.inputs, warnings: output.warnings }.after(header),
            )
        };
        let with_header = self.precompiled(unit).and_then(|header| run(Some(&header)).ok());
        let bitcode = with_header.map_or_else(|| run(None), Ok)?;
        self.timing.lock().unwrap().compile += start.elapsed();
        Ok(bitcode)
    }

    fn lower(&self, workers: &Workers, bitcode: &Path, task: Task, unit: &Unit) -> Result<Program, Error> {
        let mut program: Program = self.ask(workers, task, bitcode, unit)?;
        std::fs::remove_file(bitcode).map_err(Error::Scratch)?;
        program.files.iter_mut().for_each(|file| *file = self.tree.portable(file).into());
        Ok(program)
    }

    fn ask<T: DeserializeOwned>(&self, workers: &Workers, task: Task, bitcode: &Path, unit: &Unit) -> Result<T, Error> {
        let start = Instant::now();
        let reply = workers.ask(task, bitcode, &self.tree.shown(&unit.path()));
        self.timing.lock().unwrap().lower += start.elapsed();
        reply
    }
}
