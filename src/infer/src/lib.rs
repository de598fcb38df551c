//! Infers what routines return. It does no I/O and reads no clock, so its results are reproducible.

mod api;

pub use api::*;
use sextant_ir::Program;
use sextant_shape::{Cause, Shape, Unknown};
use std::sync::Arc;

/// A program as it stands once R has loaded it. It is not `Send`.
pub struct Analyzer {
    program: Arc<Program>,
    registered: Vec<Entry>,
}

impl Analyzer {
    pub fn new(program: Arc<Program>, _setting: &Setting) -> Result<Self, SettingError> {
        Ok(Self { program, registered: Vec::new() })
    }

    /// The routines that the program's `R_init_*` functions register.
    pub fn registered(&self) -> &[Entry] {
        &self.registered
    }

    pub fn infer(&self, entry: &Entry) -> Signature {
        let params = self.program[entry.function].params.iter().map(|param| param.name.clone().unwrap_or_default());
        let reason = "the interpreter isn't written yet".into();
        let unknown = Unknown { cause: Cause::NotModelled, reason, function: None, file: None, line: None };
        Signature {
            params: params.collect(),
            returns: Some(vec![Shape { unknown: Some(unknown), ..Shape::default() }]),
        }
    }

    pub fn explain(&self, _entry: &Entry) -> Vec<Step> {
        Vec::new()
    }
}
