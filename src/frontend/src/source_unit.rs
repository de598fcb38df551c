//! The files that a program was built from, each with what is known of it alone.

use crate::compile::Compiler;
use crate::release::Preview;
use crate::unit::Unit;
use crate::{Loaded, Mention, Release, roles};
use rayon::prelude::*;
use sextant_ir::{Program, TranslationUnit};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct SourceUnit<'a> {
    /// `None` if it doesn't compile.
    pub compiled: Option<&'a TranslationUnit>,
    /// `None` for IR.
    source: Option<&'a Unit>,
    inputs: &'a [PathBuf],
}

impl SourceUnit<'_> {
    pub fn is_cxx(&self) -> bool {
        self.source.is_some_and(|unit| unit.is_cxx)
    }

    /// Whether some of its flags would have come from a script that was not run.
    pub fn lacks_flags(&self) -> bool {
        self.source.is_some_and(|unit| unit.lacks_flags)
    }

    pub fn has_standard_flag(&self) -> bool {
        self.source.is_some_and(|unit| unit.flags.iter().any(|flag| flag.starts_with("-std=")))
    }

    /// Those that it read, but for the system's. They are relative to the root if they lie inside.
    pub fn near_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().filter(|file| file.is_relative() || !roles::is_systems(file))
    }
}

impl Loaded {
    /// `program` is the one that was loaded, which its user may have taken out.
    pub fn units<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = SourceUnit<'a>> + use<'a> {
        let compiled = program.units.iter().enumerate().map(|(at, compiled)| SourceUnit {
            compiled: Some(compiled),
            source: self.built.get(at).map(|built| &built.unit),
            inputs: self.built.get(at).map_or(&[], |built| &built.inputs),
        });
        compiled.chain(self.rejected.iter().map(|unit| SourceUnit { compiled: None, source: Some(unit), inputs: &[] }))
    }

    /// Where each unit would have the names that come with it under a release of R, if that can be told.
    ///
    /// This runs clang's preprocessor on the current rayon pool, unless the answers are cached.
    pub fn mentions(&self, release: &Release, asked: &[(SourceUnit, BTreeSet<&str>)]) -> Vec<Option<Vec<Mention>>> {
        let preview = Preview::new(Compiler::new(&self.toolchain, &self.options, &self.tree), release);
        asked.par_iter().map(|(unit, names)| preview.mentions(unit.source?, unit.inputs, names).ok()).collect()
    }
}
