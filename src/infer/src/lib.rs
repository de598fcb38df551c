//! Infers what routines return. It does no I/O and reads no clock, so its results are reproducible.
//!
//! `plan` slices each function backward and sums up its effects; `machine` evaluates the slice over `domain`'s
//! values; `objects` and `models` hold all that is known of R; `report` turns the last state into shapes.

mod alone;
mod api;
mod contract;
mod domain;
mod entry;
mod faults;
mod machine;
mod models;
mod objects;
mod recursion;
mod report;

pub use alone::Leftover;
pub use api::*;
pub use faults::{Certainty, Fault, Followed, Observation, Observations};
pub use machine::Fingerprint;
pub use sextant_library::Interface;
pub use sextant_slice::{Entry, Setting, SettingError};

use domain::Value;
use machine::{Fingerprints, Machine};
use sextant_ir::{FunctionId, Program};
use sextant_library::Library;
use sextant_shape::TypeCodes;
use sextant_slice::{Code, Writers};
use std::sync::{Arc, OnceLock};

/// What one routine may spend.
const ROUTINE_STEPS: usize = 40_000;
/// And when its accesses are followed too.
const CONTRACT_STEPS: usize = 48_000;
/// A program as it stands once R has loaded it. Threads may share it.
pub struct Analyzer {
    loaded: Arc<Machine>,
    /// The same program with nothing known of its globals.
    unloaded: OnceLock<Machine>,
    fingerprints: Fingerprints,
}

impl Analyzer {
    pub fn new(program: Arc<Program>, setting: &Setting) -> Result<Self, SettingError> {
        let types = TypeCodes::from_constants(&setting.constants).map_err(SettingError::MissingConstant)?;
        let code = Arc::new(Code::new(program, setting)?);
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
        loaders.extend(setting.only_on_load.iter().filter_map(find));
        machine.writers = Arc::new(Writers::find(&code, &loaders, &routines));
        on_load.iter().for_each(|&loader| machine.load_from_r(loader));
        let loaded = Arc::new(machine.into_loaded());
        Ok(Self { fingerprints: Fingerprints::new(loaded.clone()), loaded, unloaded: OnceLock::new() })
    }

    /// What is known of the library functions that the program calls.
    pub fn library(&self) -> Arc<Library> {
        self.loaded.code.library.clone()
    }

    /// The routines that the program's `R_init_*` functions register.
    pub fn registered(&self) -> &[Entry] {
        &self.loaded.notes.registered
    }

    /// Whether every entry of every table could be read.
    pub fn has_read_all_tables(&self) -> bool {
        !self.loaded.notes.unread_table
    }

    /// Two routines with the same one have the same contract, even in different programs.
    pub fn fingerprint(&self, entry: &Entry) -> Fingerprint {
        self.fingerprints.of(entry)
    }

    /// What a routine returns. It costs less than `contract`.
    pub fn infer(&self, entry: &Entry) -> Signature {
        if !entry.interface.returns_object() {
            return Signature { params: report::parameter_names(&self.loaded, entry), returns: None };
        }
        let Run { mut machine, result, params, .. } = self.run(entry, |_| {});
        Signature { returns: Some(report::describe(&mut machine, &result, &params).shapes), params }
    }

    pub fn contract(&self, entry: &Entry) -> Contract {
        self.contract_with(entry, false)
    }

    /// The same contract, with its `observations`.
    pub fn examine(&self, entry: &Entry) -> Contract {
        let mut contract = self.contract_with(entry, true);
        if contract.observations.cut_short.is_some() {
            self.examine_again(entry, &mut contract.observations);
        }
        contract
    }

    fn contract_with(&self, entry: &Entry, observes: bool) -> Contract {
        let Run { mut machine, result, params, .. } = self.run(entry, |machine| {
            (machine.with_contracts, machine.notes.trace) = (true, observes.then(faults::Trace::default));
        });
        let (trace, end) = (machine.notes.trace.take(), machine.state.clone());
        let (machine, returns_object) = (&mut machine, entry.interface.returns_object());
        let needs = report::strongest_needs(machine);
        let requirements = report::requirements(machine, &needs, &params, returns_object);
        let mut usages = report::usages(machine, needs, &params);
        if !returns_object {
            report::add_directions(machine, entry.function, &mut usages);
        }
        let returns_arguments = report::returned(machine, &result, &params);
        machine.algebra.conds.take_overflow();
        let description = returns_object.then(|| report::describe(machine, &result, &params));
        let (returns, atoms) =
            description.map_or((None, Vec::new()), |description| (Some(description.shapes), description.atoms));
        let mut related_lengths =
            report::related_lengths(machine, returns.as_deref().unwrap_or_default(), atoms, &params);
        if machine.algebra.conds.take_overflow() {
            related_lengths.clear();
        }
        let [mutates, may_mutate] = report::mutated(machine, entry, &params);
        Contract {
            params: usages,
            requires: requirements.plain,
            requires_each: requirements.for_each,
            related_lengths,
            mutates,
            may_mutate,
            returns_arguments,
            handles: report::handle_uses(machine, entry.function, &params),
            // Last, so that it has no bearing on the rest.
            observations: trace
                .map(|trace| faults::Run {
                    entry,
                    scope: faults::Scope::Routine,
                    trace,
                    end,
                    result: &result,
                    params: &params,
                })
                .map(|run| faults::judge(machine, run).observations)
                .unwrap_or_default(),
            signature: Signature { params, returns },
        }
    }

    /// The variables of the routine and of the functions that it calls.
    pub fn locals(&self, entry: &Entry) -> Vec<Local> {
        let Run { mut machine, arguments, params, .. } =
            self.run(entry, |machine| machine.notes.assignments = Some(Vec::new()));
        let objects = if entry.interface.returns_object() { &arguments[..] } else { &[] };
        report::locals(&mut machine, entry.function, objects, &params)
    }

    pub fn explain(&self, entry: &Entry) -> Vec<Step> {
        let Run { mut machine, result, params, .. } = self.run(entry, |machine| machine.notes.edits = Some(Vec::new()));
        report::explain(&mut machine, entry.function, &result, &params)
    }

    fn run(&self, entry: &Entry, prepare: impl FnOnce(&mut Machine)) -> Run {
        let mut machine = Machine::clone(&self.loaded);
        machine.results.loaded = Some(self.loaded.clone());
        (machine.site.function, machine.site.inst) = (entry.function, None);
        prepare(&mut machine);
        let arguments = machine.entry_arguments(entry);
        let steps = if machine.with_contracts { CONTRACT_STEPS } else { ROUTINE_STEPS };
        let result = machine.call_entry(entry.function, &arguments, steps);
        Run { params: report::parameter_names(&machine, entry), machine, arguments, result }
    }
}

/// A routine as it returns.
struct Run {
    machine: Machine,
    arguments: Vec<Value>,
    result: Value,
    params: Vec<String>,
}
