//! Calls of the program's own functions, and the frames that they get.

use super::{Activation, InputSet, Point, Provenance, Sensitivity, Taint, Tracer};
use sextant_ir::{FunctionId, Operand};

/// With `Sensitivity::SmallCalls`, a function of up to this many instructions has a frame for each call, to this depth.
const SMALL: usize = 24;
const SMALL_DEPTH: usize = 2;

impl Tracer<'_> {
    pub(super) fn new_frame(&mut self, function: FunctionId, caller: Option<Point>, merged: bool) -> usize {
        let body = self.code.body(function);
        self.framed_insts += body.insts.len() + 1;
        self.frames.push(Activation {
            function,
            caller,
            merged,
            repeated: caller.is_some_and(|caller| self.may_repeat(caller)),
            recursive: false,
            last_pass: 0,
            params: vec![Taint::default(); self.code.program[function].params.len()],
            variadic: Taint::default(),
            values: vec![Taint::default(); body.insts.len()],
            result: Taint::default(),
            called: InputSet::default(),
            control: vec![InputSet::default(); body.blocks.len()],
            quits: InputSet::default(),
        });
        self.frames.len() - 1
    }

    pub(super) fn call(&mut self, site: Point, callee: Operand, operands: &[Operand]) -> Taint {
        let arguments: Vec<Taint> = operands.iter().map(|&operand| self.operand(site.frame, operand)).collect();
        if let Operand::Function(function) = callee {
            return self.call_function(site, function, &arguments);
        }
        let pointer = self.operand(site.frame, callee);
        let mut result = Taint::from(pointer.inputs);
        for function in self.targets(pointer, arguments.len()) {
            let returned = self.call_function(site, function, &arguments);
            result = self.join(result, returned);
        }
        use Provenance::{Function, Global, Heap, Stack};
        let is_foreign = |origin| !matches!(origin, Function(_) | Global(_) | Stack(_) | Heap(_));
        if self.address_sets.members(pointer.targets).iter().any(|address| is_foreign(self.origin(address.object))) {
            let reason = "a function that is called through a pointer wasn't read";
            let unknown = self.unknown("function pointer", reason.into(), None);
            let returned = self.call_unseen(site, unknown, &arguments);
            result = self.join(result, returned);
        }
        result
    }

    pub(super) fn functions_at(&self, pointer: Taint) -> Vec<FunctionId> {
        let function = |origin| if let Provenance::Function(id) = origin { Some(id) } else { None };
        let addresses = self.address_sets.members(pointer.targets);
        addresses.iter().filter_map(|address| function(self.origin(address.object))).collect()
    }

    /// The functions that a call with this many arguments may reach.
    pub fn targets(&self, pointer: Taint, count: usize) -> Vec<FunctionId> {
        let mut functions = self.functions_at(pointer);
        functions.retain(|&function| self.code.program[function].params.len() <= count);
        functions
    }

    pub(super) fn call_function(&mut self, site: Point, function: FunctionId, arguments: &[Taint]) -> Taint {
        if let Some(model) = self.code.model(function) {
            return self.apply(site, function, model, arguments);
        }
        let frame = self.callees.get(&(site, function)).copied().unwrap_or_else(|| self.choose_frame(site, function));
        self.callees.insert((site, function), frame);
        for (index, &argument) in arguments.iter().enumerate() {
            let argument = self.with_choice(site, index, argument);
            match self.frames[frame].params.get(index) {
                Some(&old) => self.frames[frame].params[index] = self.grow(old, argument),
                None => self.frames[frame].variadic = self.grow(self.frames[frame].variadic, argument),
            }
        }
        let control = self.control(site);
        let called = self.input_sets.union(control, self.callee_choice(site));
        self.frames[frame].called = self.grow(self.frames[frame].called.into(), called.into()).inputs;
        let is_due = match self.frames[frame].caller {
            Some(caller) => caller == site,
            None => frame != 0 && std::mem::replace(&mut self.frames[frame].last_pass, self.pass) != self.pass,
        };
        if is_due {
            self.run_frame(frame);
        }
        if !self.frames[frame].quits.is_empty() {
            self.note_quitting(site, self.frames[frame].quits);
        }
        self.frames[frame].result
    }

    pub(super) fn note_quitting(&mut self, site: Point, within: InputSet) {
        self.quitting.insert(site, within);
        let quits = self.input_sets.union(within, self.local_control(site));
        self.frames[site.frame].quits = self.grow(self.frames[site.frame].quits.into(), quits.into()).inputs;
    }

    /// Notes that a frame and those that it calls stand for runs in no known order.
    pub(super) fn merge_below(&mut self, top: usize) {
        if !std::mem::replace(&mut self.frames[top].merged, true) {
            self.has_grown = true;
            for frame in top..self.frames.len() {
                let is_below = self.frames[frame].caller.is_some_and(|caller| self.frames[caller.frame].merged);
                self.frames[frame].merged |= is_below;
            }
        }
    }

    fn choose_frame(&mut self, site: Point, function: FunctionId) -> usize {
        let running = self.chain(site).map(|outer| outer.frame).find(|&frame| self.frames[frame].function == function);
        if let Some(running) = running {
            self.frames[running].recursive = true;
            self.merge_below(running);
            return running;
        }
        let is_small = self.code.body(function).insts.len() <= SMALL && self.chain(site).count() <= SMALL_DEPTH;
        if self.detail == Sensitivity::EveryCall || (self.detail == Sensitivity::SmallCalls && is_small) {
            return self.new_frame(function, Some(site), self.frames[site.frame].merged);
        }
        let frame = self.shared.get(&function).copied().unwrap_or_else(|| self.new_frame(function, None, true));
        self.shared.insert(function, frame);
        frame
    }
}
