//! Which inputs decide each loop, branch and indirect call.
//!
//! `trace` follows inputs from one entry through values, memory and calls; `decisions` reads the outcome off, and
//! `count` adds the trip counts that have a closed form.

mod address;
mod api;
mod code;
mod count;
mod decisions;
mod model;
mod outline;
mod rivals;
mod sets;
mod trace;

pub use api::*;

use code::Prepared;
use sextant_ir::Program;
use sextant_library::Library;
use trace::{Sensitivity, Tracer};

/// An entry that reaches more instructions than this would be cut short in any finer detail.
const LARGE: usize = 40_000;

pub struct Analysis<'a> {
    code: Prepared<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program, library: &'a Library, setting: Premises) -> Self {
        Analysis { code: Prepared::new(program, library, setting) }
    }

    /// The decisions in all the code that an entry reaches. Its function must have a body.
    pub fn influence(&self, entry: EntryPoint) -> Influence {
        let is_small = self.code.reached_size(entry.function) <= LARGE;
        let finer = [Sensitivity::EveryCall, Sensitivity::SmallCalls].into_iter().filter(|_| is_small);
        let mut traces = finer.map(|detail| Tracer::run(&self.code, entry, detail));
        let trace = traces.find(|trace| !trace.is_cut_short());
        let trace = trace.unwrap_or_else(|| Tracer::run(&self.code, entry, Sensitivity::Pooled));
        decisions::collect(&trace)
    }
}
