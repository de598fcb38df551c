//! Checking, function by function, the code that the routines' runs didn't follow.
//!
//! A function is run with unknown arguments. Any block that this doesn't reach either, such as a handler, starts a
//! stretch in which nothing is known of what came before.

use crate::domain::{Role, Site, State, Value};
use crate::faults::{self, Blocks, Followed, Judged, Run, Scope, Trace};
use crate::machine::{Machine, Start};
use crate::{Analyzer, Entry, Fingerprint, Interface, Observation, Observations, report};
use rustc_hash::FxHashSet;
use sextant_ir::{BlockId, FunctionId, Param, Ty};
use sextant_shape::{Cause, Op};
use sextant_slice::{Code, Writers};

/// A function with code that a rule could judge, and that no routine's run has followed.
pub struct Leftover {
    pub function: FunctionId,
    followed: Blocks,
}

impl Leftover {
    fn entry(&self) -> Entry {
        Entry { name: format!("{:?}", self.followed), function: self.function, interface: Interface::Call, arity: None }
    }

    fn blocks(&self, code: &Code) -> Vec<BlockId> {
        let targets = code.targets(self.function).into_iter().flat_map(|targets| targets.blocks());
        targets.filter(|&block| !self.followed.contains(block)).collect()
    }
}

impl Analyzer {
    /// The package's own functions, with one for all the copies that its files have of a header's.
    pub fn own_functions(&self) -> Vec<FunctionId> {
        let (code, mut keys) = (&self.loaded.code, FxHashSet::default());
        code.functions().filter(|&function| code.targets(function).is_some_and(|it| keys.insert(it.key))).collect()
    }

    pub fn leftover(&self, function: FunctionId, followed: &Followed) -> Option<Leftover> {
        let code = &self.loaded.code;
        let leftover = Leftover { function, followed: followed.of(code.targets(function)?.key) };
        (!leftover.blocks(code).is_empty()).then_some(leftover)
    }

    /// Two with the same one give the same observations, even in different programs.
    pub fn leftover_fingerprint(&self, leftover: &Leftover) -> Fingerprint {
        self.fingerprints.of(&leftover.entry())
    }

    /// What goes wrong in a function whoever calls it.
    pub fn examine_alone(&self, leftover: &Leftover) -> Observations {
        let (code, entry, function) = (&self.loaded.code, leftover.entry(), leftover.function);
        let mut lone = LoneRun::new(self.machine_for(function), &entry, |machine| {
            code.program[function].params.iter().zip(0..).map(|(param, at)| argument(machine, param, at)).collect()
        });
        let Judged { mut observations, mut begun } = lone.whole(Scope::Function(&leftover.followed));
        for block in leftover.blocks(code) {
            if begun.contains(block) {
                continue;
            }
            let (passed, found) = lone.stretch(block);
            passed.into_iter().for_each(|passed| begun.insert(passed));
            observations.include(found);
            if !begun.contains(block) {
                observations.cut_short = Some(faults::TOO_MANY_STEPS.into());
            }
        }
        let (params, names) = (&code.program[function].params, report::parameter_names(&lone.machine, &entry));
        observations.faults.iter_mut().for_each(|seen| in_terms_of_c(seen, params, &names));
        observations
    }

    /// Gives a routine whose run was given up another, which spends little on its calls.
    pub(crate) fn examine_again(&self, entry: &Entry, observations: &mut Observations) {
        let mut lone = LoneRun::new(&self.loaded, entry, |machine| machine.entry_arguments(entry));
        let Judged { observations: mut found, begun } = lone.whole(Scope::Routine);
        self.loaded
            .code
            .targets(entry.function)
            .into_iter()
            .for_each(|targets| found.followed.insert(targets.key, &begun));
        observations.cut_short.clone_from(&found.cut_short);
        observations.include(found);
    }

    /// A function that sets what is fixed afterwards runs as the package loads, when none of that is known.
    fn machine_for(&self, function: FunctionId) -> &Machine {
        let Machine { code, writers, algebra, .. } = &*self.loaded;
        if code.written_globals(function).iter().all(|global| writers.changing[global.index()]) {
            return &self.loaded;
        }
        self.unloaded.get_or_init(|| {
            let changing = code.program.globals.iter().map(|global| !global.constant).collect();
            let writers = Writers { changing, ..Writers::clone(writers) };
            Machine::new(code.clone(), writers, algebra.types.clone()).into_loaded()
        })
    }
}

/// Runs of one function, each from the same state.
struct LoneRun<'a> {
    machine: Machine,
    entry: &'a Entry,
    arguments: Vec<Value>,
    first: State,
}

impl<'a> LoneRun<'a> {
    fn new(loaded: &Machine, entry: &'a Entry, arguments: impl FnOnce(&mut Machine) -> Vec<Value>) -> Self {
        let mut machine = loaded.clone();
        (machine.site.function, machine.site.inst, machine.with_contracts) = (entry.function, None, true);
        let arguments = arguments(&mut machine);
        LoneRun { first: machine.state.clone(), machine, entry, arguments }
    }

    /// If following the calls takes too many steps, they are all summarised.
    fn whole(&mut self, scope: Scope) -> Judged {
        let mut attempt = |follows_calls| {
            self.start();
            self.machine.call_alone(self.entry.function, &self.arguments, follows_calls)
        };
        let result = attempt(true).or_else(|| attempt(false));
        self.judge(scope, &result.unwrap_or(Value::Nothing))
    }

    /// The blocks that it passes, and what is found in them.
    fn stretch(&mut self, block: BlockId) -> (Vec<BlockId>, Observations) {
        self.start();
        let (function, arguments) = (self.entry.function, self.arguments.clone());
        let passed = self.machine.run_stretch(&Start { function, block, from: None, arguments, registers: Vec::new() });
        (passed, self.judge(Scope::Stretch, &Value::Nothing).observations)
    }

    fn start(&mut self) {
        let machine = &mut self.machine;
        machine.algebra.conds.take_overflow();
        machine.site = Site { context: 0, function: self.entry.function, inst: None, ordinal: 0 };
        (machine.state, machine.notes.trace) = (self.first.clone(), Some(Trace::default()));
    }

    fn judge(&mut self, scope: Scope, result: &Value) -> Judged {
        let (machine, entry) = (&mut self.machine, self.entry);
        let (trace, end) = (machine.notes.trace.take().unwrap_or_default(), machine.state.clone());
        let params = report::parameter_names(machine, entry);
        faults::judge(machine, Run { entry, scope, trace, end, result, params: &params })
    }
}

fn is_number(param: &Param) -> bool {
    matches!(param.ty, Ty::Int(32 | 64))
}

/// Objects and integers are inputs, as a routine's arguments are, so that examples can give them values.
fn argument(machine: &mut Machine, param: &Param, position: u32) -> Value {
    if sextant_library::is_object(param) {
        return machine.foreign_reference(Op::Param(position), &[], Role::Object);
    }
    if is_number(param) {
        let path = machine.algebra.terms.apply(Op::Param(position), &[]);
        return Value::number(machine.algebra.terms.apply(Op::IntegerAt, &[path, machine.zero]));
    }
    let unknown = machine.unknown(Cause::Data, "it is an argument from a caller that isn't known");
    machine.settle(unknown, param.ty)
}

/// The parameters are no routine's, so nothing is said of them in R.
fn in_terms_of_c(seen: &mut Observation, params: &[Param], names: &[String]) {
    (seen.when, seen.param) = (None, None);
    for (_, name) in params.iter().zip(names).filter(|entry| is_number(entry.0)) {
        for text in [&mut seen.message].into_iter().chain(&mut seen.label) {
            *text = text.replace(&format!("as.integer({name}[[1]])"), name);
        }
    }
}
