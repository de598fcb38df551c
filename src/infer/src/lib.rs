//! Infers what routines return. It does no I/O and reads no clock, so its results are reproducible.
//!
//! `plan` slices each function backward and sums up its effects; `machine` evaluates the slice over `domain`'s
//! values; `objects` and `models` hold all that is known of R; `report` turns the last state into shapes.

mod api;
mod domain;
mod machine;
mod models;
mod objects;
mod plan;
mod recursion;
mod report;

pub use api::*;
pub use models::is_modelled;

use domain::{Role, Value};
use machine::Machine;
use plan::{Code, Writers};
use sextant_ir::{FunctionId, Program};
use sextant_shape::{Cause, Cond, Op, Type, TypeCodes};
use std::rc::Rc;
use std::sync::Arc;

/// What one routine may spend.
const ROUTINE_STEPS: usize = 40_000;
/// What each function that runs as the package loads may spend.
const LOADING_STEPS: usize = 2_000_000;

/// A program as it stands once R has loaded it. It is not `Send`.
pub struct Analyzer {
    loaded: Rc<Machine>,
}

impl Analyzer {
    pub fn new(program: Arc<Program>, setting: &Setting) -> Result<Self, SettingError> {
        let types = TypeCodes::from_constants(&setting.constants).map_err(SettingError::MissingConstant)?;
        let code = Rc::new(Code::new(program, setting)?);
        let defined = |function: &FunctionId| code.body(*function).is_some();
        let name = |function: FunctionId| code.program[function].name.as_str();
        let mut loaders: Vec<FunctionId> =
            code.functions().filter(defined).filter(|&function| name(function).starts_with("R_init_")).collect();
        // R calls just the one that is named after the library, and that may call the others.
        let nested = code.reachable(loaders.iter().flat_map(|loader| code.summaries[loader.index()].callees.clone()));
        loaders.retain(|loader| !nested.contains(loader));
        let mut machine = Machine::new(code.clone(), Writers::find(&code, &loaders, &[]), types);
        loaders.iter().for_each(|&loader| machine.load_with(loader));
        let registered = machine.notes.registered.clone();
        let find = |routine: &String| {
            let entry = registered.iter().find(|entry| entry.name == *routine).map(|entry| entry.function);
            entry.or_else(|| code.functions().filter(defined).find(|&function| name(function) == routine))
        };
        let on_load: Vec<FunctionId> = setting.on_load.iter().filter_map(find).collect();
        let routines: Vec<FunctionId> = registered.iter().map(|entry| entry.function).collect();
        machine.writers = Rc::new(Writers::find(&code, &[&loaders[..], &on_load].concat(), &routines));
        on_load.iter().for_each(|&loader| machine.load_with(loader));
        Ok(Self { loaded: Rc::new(machine.into_loaded()) })
    }

    /// The routines that the program's `R_init_*` functions register.
    pub fn registered(&self) -> &[Entry] {
        &self.loaded.notes.registered
    }

    /// Whether every entry of every table could be read.
    pub fn has_read_all_tables(&self) -> bool {
        !self.loaded.notes.unread_table
    }

    pub fn infer(&self, entry: &Entry) -> Signature {
        if matches!(entry.interface, Interface::C | Interface::Fortran) {
            return Signature { params: report::parameter_names(&self.loaded, entry), returns: None };
        }
        let (mut machine, result) = self.run(entry, false);
        let params = report::parameter_names(&machine, entry);
        Signature { returns: Some(report::describe(&mut machine, &result, &params)), params }
    }

    pub fn contract(&self, entry: &Entry) -> Contract {
        let signature = self.infer(entry);
        let params = signature
            .params
            .iter()
            .map(|name| sextant_shape::Usage { name: name.clone(), ..Default::default() })
            .collect();
        Contract {
            signature,
            params,
            requires: vec![],
            requires_each: vec![],
            related_lengths: vec![],
            mutates: vec![],
            returns_arguments: vec![],
            handles: vec![],
        }
    }

    /// The variables of the routine and of the functions that it calls.
    pub fn locals(&self, _entry: &Entry) -> Vec<Local> {
        Vec::new()
    }

    pub fn explain(&self, entry: &Entry) -> Vec<Step> {
        let (mut machine, result) = self.run(entry, true);
        let params = report::parameter_names(&machine, entry);
        report::explain(&mut machine, entry.function, &result, &params)
    }

    fn run(&self, entry: &Entry, with_edits: bool) -> (Machine, Value) {
        let mut machine = Machine::clone(&self.loaded);
        machine.results.loaded = Some(self.loaded.clone());
        machine.notes.edits = with_edits.then(Vec::new);
        machine.site.function = entry.function;
        let count = machine.code.program[entry.function].params.len() as u32;
        let argument = |position: u32| match (entry.interface, position) {
            (Interface::External, 0) | (Interface::External2, 2) => {
                machine.foreign_reference(Op::Cell(0), &[], Role::Object)
            }
            (Interface::External2, 3) => {
                machine.outsider_of(&[Type::Environment], Cause::RCode, "it is the caller's environment")
            }
            (Interface::External | Interface::External2, _) => {
                machine.outsider_of(&[], Cause::RCode, "it comes from the R code that makes the call")
            }
            _ => machine.foreign_reference(Op::Param(position), &[], Role::Object),
        };
        let arguments: Vec<Value> = (0..count).map(argument).collect();
        let result = machine.call_entry(entry.function, &arguments, ROUTINE_STEPS);
        (machine, result)
    }
}

impl Machine {
    fn load_with(&mut self, loader: FunctionId) {
        let (before, arguments) = (self.state.clone(), self.arbitrary_arguments(loader));
        self.call_entry(loader, &arguments, LOADING_STEPS);
        if self.state.path == Cond::FALSE {
            self.state = before;
            let why = self.why(Cause::NotModelled, "it is set while the package loads");
            self.skip_call(loader, &arguments, why);
        }
    }
}
