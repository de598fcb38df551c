//! From a unit to its part of the program.

use super::{BITCODE_FLAGS, C_FLAG, Compiler};
use crate::Error;
use crate::cache::{self, Digest};
use crate::inputs::Inputs;
use crate::protocol::{Outline, Task};
use crate::unit::Unit;
use crate::worker::Workers;
use serde::de::DeserializeOwned;
use sextant_ir::Program;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub enum Compiled {
    Lowered(Program),
    /// It waits to hear which of its functions the other files use.
    Outlined {
        outline: Outline,
        contents: Digest,
        bitcode: Option<PathBuf>,
    },
}

impl Compiler<'_> {
    /// Compiles a unit, and lowers it unless `outline` is set. Also gives the files that it read.
    pub fn compile(&self, unit: &Unit, outline: bool, workers: &Workers) -> Result<(Compiled, Vec<PathBuf>), Error> {
        let mut bitcode = None;
        let compiled = if outline {
            let ((outline, contents), files) = self.remembered("outline", unit, || {
                let (path, inputs) = self.bitcode(unit)?;
                let outline = self.ask(workers, Task::Outline, &path, unit)?;
                let bytes = std::fs::read(bitcode.insert(path)).map_err(Error::Scratch)?;
                let contents = cache::digest(&bytes);
                self.cache.put(contents, &bytes);
                Ok(((outline, contents), inputs))
            })?;
            (Compiled::Outlined { outline, contents, bitcode: bitcode.clone() }, files)
        } else {
            let (program, files) = self.remembered("program", unit, || {
                let (path, inputs) = self.bitcode(unit)?;
                Ok((self.lower(workers, bitcode.insert(path), Vec::new(), unit)?, inputs))
            })?;
            (Compiled::Lowered(program), files)
        };
        self.timing.lock().unwrap().cached += usize::from(bitcode.is_none());
        Ok(compiled)
    }

    /// The unit's program, without the functions that are `unreached`.
    pub fn finish(
        &self,
        unit: &Unit,
        compiled: Compiled,
        unreached: Vec<String>,
        workers: &Workers,
    ) -> Result<Program, Error> {
        let mut program = match compiled {
            Compiled::Lowered(program) => program,
            Compiled::Outlined { contents, bitcode, .. } => {
                let key = cache::key(&("lowered", self.key("", unit), contents, &unreached));
                self.cache.get(key).map_or_else(
                    || {
                        let program =
                            self.lower(workers, &self.bitcode_again(unit, contents, bitcode)?, unreached, unit);
                        program.inspect(|program| self.cache.put(key, program))
                    },
                    Ok,
                )?
            }
        };
        program.files.iter_mut().for_each(|file| *file = self.tree.shown(file));
        Ok(program)
    }

    fn bitcode_again(&self, unit: &Unit, contents: Digest, fresh: Option<PathBuf>) -> Result<PathBuf, Error> {
        // Bitcode names its folder, which a scratch copy doesn't keep.
        let stored = || self.tree.scratch.is_empty().then(|| self.cache.get::<Vec<u8>>(contents))?;
        match fresh.ok_or_else(stored) {
            Ok(path) => Ok(path),
            Err(Some(bytes)) => self.scratch()?.write(bytes),
            Err(None) => Ok(self.bitcode(unit)?.0),
        }
    }

    fn bitcode(&self, unit: &Unit) -> Result<(PathBuf, Inputs), Error> {
        let (path, start) = (self.scratch()?.new_path(), Instant::now());
        let flags = BITCODE_FLAGS
            .into_iter()
            .chain((!unit.is_cxx).then_some(C_FLAG))
            .chain(["-c", "-emit-llvm", "-o"])
            .map(OsStr::new);
        let flags: Vec<_> = flags.chain([path.as_ref()]).collect();
        let with_header = unit.preamble.as_ref().and_then(|preamble| {
            let (header, skip) = (self.precompiled(unit, preamble)?, format!("-preamble-bytes={},1", preamble.bytes));
            let more = ["-include-pch".as_ref(), header.as_os_str(), "-Xclang".as_ref(), skip.as_ref()];
            self.run(unit, &[&flags[..], &more].concat()).ok()
        });
        let output = with_header.map_or_else(|| self.run(unit, &flags), Ok)?;
        self.timing.lock().unwrap().compile += start.elapsed();
        Ok((path, output.inputs))
    }

    fn lower(&self, workers: &Workers, bitcode: &Path, unreached: Vec<String>, unit: &Unit) -> Result<Program, Error> {
        let mut program: Program = self.ask(workers, Task::Lower { unreached }, bitcode, unit)?;
        std::fs::remove_file(bitcode).map_err(Error::Scratch)?;
        program.files.iter_mut().for_each(|file| *file = self.tree.portable(file).into());
        Ok(program)
    }

    fn ask<T: DeserializeOwned>(&self, workers: &Workers, task: Task, bitcode: &Path, unit: &Unit) -> Result<T, Error> {
        let start = Instant::now();
        let reply = workers.ask(task, bitcode, &self.tree.shown(&unit.path()), self.options);
        self.timing.lock().unwrap().lower += start.elapsed();
        reply
    }
}
