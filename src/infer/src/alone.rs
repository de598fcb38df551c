//! Running, function by function, the code that the routines' runs didn't follow.
//!
//! A function is run with unknown arguments. Any block that this doesn't reach either, such as a handler, starts a
//! stretch in which nothing is known of what came before.

use crate::coverage::{BlockSet, FollowedBlocks, Progress, TOO_MANY_STEPS};
use crate::recording::{self, RunKind, RunReader};
use crate::report::{self, Run};
use crate::{Analyzer, Fingerprint};
use rustc_hash::FxHashSet;
use sextant_context::prelude::*;
use sextant_ir::{BlockId, FunctionId, Param};
use sextant_library::Interface;
use sextant_machine::Machine;
use sextant_slice::{Code, Entry, Writers};
use sextant_state::{Purpose, Start, Trace};

/// A function with code that a rule could judge, and that no routine's run has followed.
pub struct Leftover {
    pub function: FunctionId,
    followed: BlockSet,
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

    pub fn leftover(&self, function: FunctionId, followed: &FollowedBlocks) -> Option<Leftover> {
        let code = &self.loaded.code;
        let leftover = Leftover { function, followed: followed.of(code.targets(function)?.key) };
        (!leftover.blocks(code).is_empty()).then_some(leftover)
    }

    /// Two with the same one have the same runs, even in different programs.
    pub fn leftover_fingerprint(&self, leftover: &Leftover) -> Fingerprint {
        self.fingerprints.of(&leftover.entry())
    }

    /// `read` gets a run of the function, and one of each stretch.
    pub fn examine_alone(&self, leftover: &Leftover, read: &mut RunReader) -> Progress {
        let (code, entry, function) = (&self.loaded.code, leftover.entry(), leftover.function);
        let cx = &mut self.context_for(function).clone();
        let mut lone = LoneRun::new(cx, &entry, |cx| {
            code.program[function].params.iter().zip(0..).map(|(param, at)| argument(cx, param, at)).collect()
        });
        let (mut progress, mut begun) = lone.whole(RunKind::Function(&leftover.followed), read);
        for block in leftover.blocks(code) {
            if begun.contains(block) {
                continue;
            }
            lone.stretch(block, read).into_iter().for_each(|passed| begun.insert(passed));
            if !begun.contains(block) {
                progress.cut_short = Some(TOO_MANY_STEPS.into());
            }
        }
        progress
    }

    /// Gives a routine whose run was given up another, which spends little on its calls.
    pub(crate) fn examine_again(&self, entry: &Entry, progress: &mut Progress, read: &mut RunReader) {
        let cx = &mut Context::clone(&self.loaded);
        let mut lone = LoneRun::new(cx, entry, |cx| sextant_machine::entry_arguments(cx, entry));
        let (again, begun) = lone.whole(RunKind::Routine, read);
        progress.cut_short = again.cut_short;
        progress.followed.include(&again.followed);
        if let Some(targets) = self.loaded.code.targets(entry.function) {
            progress.followed.insert(targets.key, &begun);
        }
    }

    /// A function that sets what is fixed afterwards runs as the package loads, when none of that is known.
    fn context_for(&self, function: FunctionId) -> &Context {
        let Context { code, writers, algebra, .. } = &*self.loaded;
        if code.written_globals(function).iter().all(|global| writers.changing[global.index()]) {
            return &self.loaded;
        }
        self.unloaded.get_or_init(|| {
            let changing = code.program.globals.iter().map(|global| !global.constant).collect();
            let writers = Writers { changing, ..Writers::clone(writers) };
            sextant_machine::into_loaded(Context::new(code.clone(), writers, algebra.types.clone()))
        })
    }
}

/// Runs of one function, each from the same state.
struct LoneRun<'a> {
    machine: Machine<'a>,
    entry: &'a Entry,
    arguments: Vec<Value>,
    first: State,
}

impl<'a> LoneRun<'a> {
    fn new(cx: &'a mut Context, entry: &'a Entry, arguments: impl FnOnce(&mut Context) -> Vec<Value>) -> Self {
        (cx.site, cx.trace) = (Site::start_of(entry.function), Trace::new(Purpose::Contract));
        LoneRun { arguments: arguments(cx), first: cx.state.clone(), machine: Machine::new(cx, None), entry }
    }

    /// If following the calls takes too many steps, they are all summarised.
    fn whole(&mut self, kind: RunKind, read: &mut RunReader) -> (Progress, BlockSet) {
        let mut attempt = |follows_calls| {
            self.start();
            self.machine.call_alone(self.entry.function, &self.arguments, follows_calls)
        };
        let result = attempt(true).or_else(|| attempt(false));
        self.offer(kind, &result.unwrap_or(Value::Nothing), read)
    }

    /// Gives the blocks that it passes.
    fn stretch(&mut self, block: BlockId, read: &mut RunReader) -> Vec<BlockId> {
        self.start();
        let (function, arguments) = (self.entry.function, self.arguments.clone());
        let passed = self.machine.run_stretch(&Start { function, block, from: None, arguments, registers: Vec::new() });
        self.offer(RunKind::Stretch, &Value::Nothing, read);
        passed
    }

    fn start(&mut self) {
        let cx = &mut *self.machine.cx;
        cx.algebra.conds.take_overflow();
        (cx.site, cx.state, cx.trace) =
            (Site::start_of(self.entry.function), self.first.clone(), Trace::new(Purpose::Timeline));
    }

    fn offer(&mut self, kind: RunKind, result: &Value, read: &mut RunReader) -> (Progress, BlockSet) {
        let (mut trace, end) = (self.machine.cx.finish_trace(), self.machine.cx.state.clone());
        let events = self.machine.follow_side_paths(trace.timeline.take());
        let (entry, params) = (self.entry, &report::parameter_names(self.machine.cx, self.entry, &trace));
        let run =
            Run { entry, arguments: &self.arguments, result, params, trace: &trace, loaded: None, is_labelling: false };
        recording::offer(self.machine.cx, run, kind, &events, &end, read)
    }
}

/// Objects and integers are inputs, as a routine's arguments are, so that examples can give them values.
fn argument(cx: &mut Context, param: &Param, position: u32) -> Value {
    if sextant_library::is_object(param) {
        return cx.foreign_reference(Op::Param(position), &[], Role::Object);
    }
    if matches!(param.ty, Ty::Int(32 | 64)) {
        let path = cx.apply(Op::Param(position), &[]);
        return Value::number(cx.apply(Op::IntegerAt, &[path, cx.zero]));
    }
    let unknown = cx.unknown(Cause::Data, "it is an argument from a caller that isn't known");
    cx.materialize(unknown, param.ty)
}
