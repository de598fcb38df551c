//! What rules are given to look at.

use crate::{Sources, Spot};
use sextant_frontend::Package;
use sextant_infer::{Interface, Observations};
use sextant_ir::{FunctionId, Place, Program};
use sextant_shape::{HandleUse, Shape, Usage};
use std::path::Path;

pub struct Subject<'a> {
    pub program: &'a Program,
    /// `None` for a lone file.
    pub package: Option<&'a Package>,
    pub routines: Vec<Routine<'a>>,
    /// No file of the package is missing, and every registration table could be read.
    pub whole: bool,
    pub sources: Sources,
}

/// A routine, with what its one run of the engine tells. That is nothing where its code couldn't be analysed.
pub struct Routine<'a> {
    pub name: &'a str,
    pub interface: Interface,
    pub registered: bool,
    /// The registered number of arguments, unless that is -1.
    pub arity: Option<u32>,
    pub function: Option<FunctionId>,
    pub params: &'a [Usage],
    pub returns: Option<&'a [Shape]>,
    pub handles: &'a [HandleUse],
    pub observations: &'a Observations,
}

impl Subject<'_> {
    pub fn spot(&self, place: Option<Place>) -> Spot {
        place.map(|place| self.sources.spot(&self.program[place.file], place.line, place.column)).unwrap_or_default()
    }

    /// A whole line, given as reports give it.
    pub fn line(&self, file: Option<&str>, line: Option<u32>) -> Spot {
        file.zip(line).map(|(file, line)| self.sources.spot(Path::new(file), line, 0)).unwrap_or_default()
    }

    /// Where a routine is defined.
    pub fn definition(&self, routine: &Routine) -> Spot {
        self.spot(routine.function.and_then(|function| self.program[function].place))
    }
}
