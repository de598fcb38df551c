//! A place in a fault's story.

use crate::flow::Code;
use sextant_ir::{FunctionId, InstId, Place, Program};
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

    pub(crate) fn at(program: &Program, (function, inst): At) -> Self {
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

/// Recursion has no end of calls.
pub(crate) const MAX_CHAIN: usize = 12;

pub(crate) fn callee_at(program: &Program, (function, call): At) -> Option<FunctionId> {
    program[function].body.as_ref()?[call].op.callee()
}

/// A call, and in each callee the one that `next` gives.
pub(crate) fn chain(program: &Program, start: At, next: impl Fn(FunctionId) -> Option<InstId>) -> Vec<At> {
    let down = |&at: &At| callee_at(program, at).and_then(|callee| Some((callee, next(callee)?)));
    std::iter::successors(Some(start), down).take(MAX_CHAIN).collect()
}

pub(crate) fn sites(program: &Program, chain: Vec<At>) -> Vec<Site> {
    chain.into_iter().map(|at| Site::at(program, at)).collect()
}
