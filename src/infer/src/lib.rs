//! Infers what routines take and return. It does no I/O and reads no clock, so its results are reproducible.
//!
//! The crates in this one's folder make a run. This one starts runs, and reads contracts and explanations off them.

mod alone;
mod api;
mod coverage;
mod fingerprint;
mod recording;
mod report;

pub use alone::Leftover;
pub use api::*;
pub use coverage::{BlockSet, FollowedBlocks, Progress};
pub use fingerprint::Fingerprint;
pub use recording::{Recording, RunKind, RunReader};
pub use sextant_library::Interface;
pub use sextant_slice::{Entry, Setting, SettingError};

use fingerprint::Fingerprints;
use report::Run;
use sextant_context::Context;
use sextant_ir::{FunctionId, Program};
use sextant_library::Library;
use sextant_machine::{Machine, Summaries};
use sextant_shape::TypeCodes;
use sextant_slice::{Code, Writers};
use sextant_state::{Event, Purpose, Site, Trace};
use std::sync::{Arc, OnceLock};

/// What one routine may spend.
const ROUTINE_STEPS: usize = 40_000;
/// And when its accesses are followed too.
const CONTRACT_STEPS: usize = 48_000;

/// A program as it stands once R has loaded it. Threads may share it.
pub struct Analyzer {
    loaded: Arc<Context>,
    /// The same program with nothing known of its globals.
    unloaded: OnceLock<Context>,
    summaries: Summaries,
    fingerprints: Fingerprints,
}

impl Analyzer {
    pub fn new(program: Arc<Program>, setting: &Setting) -> Result<Self, SettingError> {
        let _span = tracing::info_span!("loading").entered();
        let types = TypeCodes::from_constants(&setting.constants).map_err(SettingError::MissingConstant)?;
        let code = Arc::new(Code::new(program, setting)?);
        let defined = |function: &FunctionId| code.body(*function).is_some();
        let name = |function: FunctionId| code.program[function].name.as_str();
        let mut loaders: Vec<FunctionId> =
            code.functions().filter(defined).filter(|&function| name(function).starts_with("R_init_")).collect();
        // R calls just the one that is named after the library, and that may call the others.
        let nested = code.reachable(loaders.iter().flat_map(|loader| code.summaries[loader.index()].callees.clone()));
        loaders.retain(|loader| !nested.contains(loader));
        let mut cx = Context::new(code.clone(), Writers::find(&code, &loaders, &[]), types);
        let mut machine = Machine::new(&mut cx, None);
        loaders.iter().for_each(|&loader| machine.load_with(loader));
        let registered = machine.cx.registry.routines().to_vec();
        let find = |routine: &String| {
            let entry = registered.iter().find(|entry| entry.name == *routine).map(|entry| entry.function);
            entry.or_else(|| code.functions().filter(defined).find(|&function| name(function) == routine))
        };
        let on_load: Vec<FunctionId> = setting.on_load.iter().filter_map(find).collect();
        let routines: Vec<FunctionId> = registered.iter().map(|entry| entry.function).collect();
        loaders.extend(setting.only_on_load.iter().filter_map(find));
        machine.cx.writers = Arc::new(Writers::find(&code, &loaders, &routines));
        on_load.iter().for_each(|&loader| machine.load_from_r(loader));
        let loaded = Arc::new(sextant_machine::into_loaded(cx));
        let (summaries, fingerprints) = (Summaries::new(loaded.clone()), Fingerprints::new(loaded.clone()));
        Ok(Self { summaries, fingerprints, loaded, unloaded: OnceLock::new() })
    }

    /// What is known of the library functions that the program calls.
    pub fn library(&self) -> Arc<Library> {
        self.loaded.code.library.clone()
    }

    /// The routines that the program's `R_init_*` functions register.
    pub fn registered(&self) -> &[Entry] {
        self.loaded.registry.routines()
    }

    /// Whether every entry of every table could be read.
    pub fn has_read_all_tables(&self) -> bool {
        self.loaded.registry.is_complete()
    }

    /// Two routines with the same one have the same contract, even in different programs.
    pub fn fingerprint(&self, entry: &Entry) -> Fingerprint {
        self.fingerprints.of(entry)
    }

    /// What a routine returns. It costs less than `contract`.
    pub fn infer(&self, entry: &Entry) -> Signature {
        if !entry.interface.returns_object() {
            let params = report::parameter_names(&self.loaded, entry, &Trace::default());
            return Signature { params, returns: None };
        }
        self.run(entry, Purpose::Types, |machine, run, _| Signature {
            params: run.params.to_vec(),
            returns: Some(report::describe(machine.cx, run, run.result).shapes),
        })
    }

    pub fn contract(&self, entry: &Entry) -> Contract {
        self.run(entry, Purpose::Contract, |machine, run, _| report::contract(machine.cx, run))
    }

    /// The same contract. `read` gets its run, and a second one if that was given up.
    pub fn examine(&self, entry: &Entry, read: &mut RunReader) -> (Contract, Progress) {
        let (contract, mut progress) = self.run(entry, Purpose::Timeline, |machine, run, events| {
            let end = machine.cx.state.clone();
            let contract = report::contract(machine.cx, run);
            // Last, so that it has no bearing on the rest.
            let events = machine.follow_side_paths(events);
            (contract, recording::offer(machine.cx, run, RunKind::Routine, &events, &end, read).0)
        });
        if progress.cut_short.is_some() {
            self.examine_again(entry, &mut progress, read);
        }
        (contract, progress)
    }

    /// The variables of the routine and of the functions that it calls.
    pub fn locals(&self, entry: &Entry) -> Vec<Local> {
        self.run(entry, Purpose::Locals, |machine, run, _| report::locals(machine.cx, run))
    }

    pub fn explain(&self, entry: &Entry) -> Vec<Step> {
        self.run(entry, Purpose::Explanation, |machine, run, _| report::explain(machine.cx, run))
    }

    /// The state from which `contract` is read.
    pub fn state(&self, entry: &Entry) -> String {
        self.run(entry, Purpose::Contract, |machine, run, _| report::state(machine.cx, run, &self.loaded.state))
    }

    fn run<T>(&self, entry: &Entry, purpose: Purpose, read: impl FnOnce(&mut Machine, Run, Vec<Event>) -> T) -> T {
        let cx = &mut Context::clone(&self.loaded);
        (cx.site, cx.trace) = (Site::start_of(entry.function), Trace::new(purpose));
        let arguments = &sextant_machine::entry_arguments(cx, entry);
        let steps = if cx.trace.follows_accesses() { CONTRACT_STEPS } else { ROUTINE_STEPS };
        let mut machine = Machine::new(cx, Some(&self.summaries));
        let result = &machine.call_entry(entry.function, arguments, steps);
        let mut trace = machine.cx.finish_trace();
        let (events, params) = (trace.timeline.take(), &report::parameter_names(machine.cx, entry, &trace));
        let run =
            Run { entry, arguments, result, params, trace: &trace, loaded: Some(&self.loaded), is_labelling: false };
        read(&mut machine, run, events)
    }
}
