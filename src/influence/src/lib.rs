//! Which inputs decide each loop, branch and indirect call.
//!
//! `trace` follows inputs from one entry through values, memory and calls; `decisions` reads the outcome off, and
//! `count` adds the trip counts that have a closed form.

mod address;
mod api;
mod code;
mod count;
mod decisions;
mod library;
mod outline;
mod rivals;
mod sets;
mod trace;

pub use api::*;

use code::Code;
use sextant_ir::Program;
use trace::{Detail, Trace};

pub struct Analysis<'a> {
    code: Code<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program, setting: Setting) -> Self {
        Analysis { code: Code::new(program, setting) }
    }

    /// The decisions in all the code that an entry reaches. Its function must have a body.
    pub fn influence(&self, entry: Entry) -> Influence {
        let mut trace = Trace::run(&self.code, entry, Detail::EveryCall);
        if trace.is_cut_short() {
            trace = Trace::run(&self.code, entry, Detail::SmallCalls);
        }
        decisions::collect(&trace)
    }
}
