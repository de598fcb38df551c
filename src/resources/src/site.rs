//! A place in a fault's story.

use crate::flow::Code;
use sextant_ir::{FunctionId, InstId, Place};
use sextant_library::{Library, names};

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub function: FunctionId,
    pub place: Option<Place>,
    /// What is called there by name, as people call it.
    pub callee: Option<String>,
}

/// An instruction of any function.
pub(crate) type At = (FunctionId, InstId);

impl Site {
    pub(crate) fn of(code: &Code, inst: InstId) -> Self {
        Self::at(code.world.program, (code.id, inst))
    }

    pub(crate) fn at(program: &sextant_ir::Program, (function, inst): At) -> Self {
        let name = |callee: FunctionId| match names::spoken_name(&program[callee].name) {
            symbol if symbol.starts_with("_Z") && Library::symbol(program, callee) == symbol => {
                program[callee].source_name()
            }
            _ if program[callee].body.is_some() => program[callee].source_name(),
            spoken => spoken,
        };
        let callee = program[function].body.as_ref().and_then(|body| body[inst].op.callee());
        Self { function, place: program[function].place_of(Some(inst)), callee: callee.map(|it| name(it).into()) }
    }

    pub(crate) fn exit(code: &Code, place: Option<Place>) -> Self {
        Self { function: code.id, place: place.filter(|it| it.line > 0).or(code.function.place), callee: None }
    }
}
