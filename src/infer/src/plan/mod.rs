//! What can be worked out about the code before any of it is evaluated.

mod accesses;
mod effects;
mod induction;
mod slice;
mod writers;

use effects::Summary;
pub(crate) use induction::Step;
pub(crate) use slice::{LoopPlan, Plan};
pub(crate) use writers::Writers;

use crate::domain::Facets;
use crate::models::{self, Model};
use crate::{Setting, SettingError};
use sextant_ir::{Body, FunctionId, GlobalId, Program, Ty};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Parts of the names of the functions that resume after an error.
const CATCHERS: &[&str] = &["R_tryCatch", "R_ToplevelExec", "setjmp", "__cxa_begin_catch"];

/// A program with what is known about each of its functions.
pub(crate) struct Code {
    pub program: Arc<Program>,
    pub setting: Setting,
    models: Vec<Option<Model>>,
    pub summaries: Vec<Summary>,
    /// What can happen to an object that code out of view isn't handed: a resize or a change of type needs the
    /// means to be in the program.
    pub possible_changes: Facets,
    /// It can mark an object as S4 by hand.
    pub sets_s4_flag: bool,
    pub has_handles: bool,
    /// The program may go on after an error.
    pub catches_errors: bool,
    /// Without and with accesses.
    plans: Vec<[OnceCell<Plan>; 2]>,
    /// The globals that each function or its callees may write.
    written: Vec<OnceCell<BTreeSet<GlobalId>>>,
}

impl Code {
    pub fn new(program: Arc<Program>, setting: &Setting) -> Result<Code, SettingError> {
        let models = models::for_program(&program, setting)?;
        let plans = program.functions.iter().map(|_| Default::default()).collect();
        let written = vec![OnceCell::new(); program.functions.len()];
        let sets_s4_flag =
            program.functions.iter().any(|function| ["SET_S4_OBJECT", "Rf_asS4"].contains(&function.name.as_str()));
        let means = models
            .iter()
            .zip(&program.functions)
            .filter_map(|(model, function)| Some(model.as_ref()?.changes(function, 0)));
        let possible_changes =
            means.fold(Facets::CONTENTS | Facets::ATTRIBUTES, |all, facets| all | facets) & Facets::ALL;
        let has_handles = program.functions.iter().any(|function| function.name.contains("ExternalPtr"));
        let catches_errors =
            program.functions.iter().any(|function| CATCHERS.iter().any(|word| function.name.contains(word)));
        let mut code = Code {
            has_handles,
            catches_errors,
            possible_changes,
            sets_s4_flag,
            program,
            setting: setting.clone(),
            models,
            summaries: Vec::new(),
            plans,
            written,
        };
        code.summaries = effects::summarize(&code);
        Ok(code)
    }

    pub fn model(&self, function: FunctionId) -> Option<&Model> {
        self.models[function.index()].as_ref()
    }

    /// The body, unless a model takes its place.
    pub fn body(&self, function: FunctionId) -> Option<&Body> {
        self.program[function].body.as_ref().filter(|_| self.model(function).is_none())
    }

    pub fn plan(&self, function: FunctionId, body: &Body, with_accesses: bool) -> &Plan {
        self.plans[function.index()][usize::from(with_accesses)].get_or_init(|| Plan::new(self, body, with_accesses))
    }

    /// Whether it is numerical code, whose summary says all that matters.
    pub fn is_numerical(&self, function: FunctionId) -> bool {
        let summary = &self.summaries[function.index()];
        summary.has_float_loop && !summary.uses_objects && self.program[function].returns != Ty::Ptr
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.program.functions.len() as u32).map(FunctionId)
    }
}
