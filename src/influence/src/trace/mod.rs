//! Runs one entry on values that are sets of inputs and of addresses, until nothing grows.
//!
//! Blocks run in order and only loops repeat, so a read doesn't see the writes that come after it.

mod calls;
mod choices;
mod effects;
mod memory;
mod objects;
mod order;
mod sources;

pub use memory::{Part, Stored};
pub use objects::Provenance;
pub use sources::global_name;

use crate::address::{Address, AllocationId, Offsets};
use crate::code::{Prepared, is_natural};
use crate::sets::{Interned, Member, Sets};
use crate::{EntryPoint, Input};
use objects::Allocation;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Operand, Param, Region, Terminator, Ty};

/// The trace recurses as the calls do, and must stay within its stack.
const DEEPEST_CALL: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InputId(pub u32);

impl Member for InputId {
    fn key(self) -> u32 {
        self.0
    }
}

pub type InputSet = Interned<InputId>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Taint {
    pub inputs: InputSet,
    pub targets: Interned<Address>,
}

impl From<InputSet> for Taint {
    fn from(inputs: InputSet) -> Taint {
        Taint { inputs, targets: Interned::default() }
    }
}

/// An instruction in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub frame: usize,
    pub inst: InstId,
}

/// Which calls get a frame of their own, finest first.
#[derive(Clone, Copy, PartialEq)]
pub enum Sensitivity {
    EveryCall,
    /// All calls of a larger function share one.
    SmallCalls,
    /// Each function has one frame, and the memory of all but the entry is one object.
    Pooled,
}

/// A function as it runs for one chain of calls, or for several.
pub struct Activation {
    pub function: FunctionId,
    pub caller: Option<Point>,
    /// It stands for several chains, so the order of its instructions says nothing.
    pub merged: bool,
    /// A loop calls it.
    repeated: bool,
    recursive: bool,
    last_pass: u32,
    params: Vec<Taint>,
    variadic: Taint,
    values: Vec<Taint>,
    result: Taint,
    /// What decides whether it is called.
    called: InputSet,
    /// What decides, within it, whether each block runs.
    control: Vec<InputSet>,
    /// What decides whether it ends the program.
    quits: InputSet,
}

pub struct Tracer<'a> {
    pub code: &'a Prepared<'a>,
    pub entry: EntryPoint,
    pub frames: Vec<Activation>,
    pub inputs: Vec<Input>,
    pub input_sets: Sets<InputId>,
    pub address_sets: Sets<Address>,
    /// What decides whether a call ends the program.
    pub quitting: FxHashMap<Point, InputSet>,
    pub callees: FxHashMap<(Point, FunctionId), usize>,
    shared: FxHashMap<FunctionId, usize>,
    detail: Sensitivity,
    input_ids: FxHashMap<Input, InputId>,
    delivered: FxHashMap<(Point, Option<AllocationId>), InputSet>,
    /// For each stand-in, its call and the inputs that choose that call.
    choices: FxHashMap<InputId, (Point, InputSet)>,
    unknowns: FxHashMap<FunctionId, InputSet>,
    objects: Vec<Allocation>,
    object_ids: FxHashMap<Provenance, (AllocationId, Interned<Address>)>,
    /// The input that stands for all the arguments of a `.External` call.
    argument_list: InputSet,
    /// The objects that unseen code knows.
    escaped: Vec<AllocationId>,
    /// The unseen code that has run.
    unseen: InputSet,
    /// The unknown that stands for the target of a computed `goto`, which the IR doesn't keep.
    jumps: InputSet,
    /// The number of writes that there were when each load last ran.
    horizons: FxHashMap<Point, u32>,
    write_count: u32,
    is_iterating: bool,
    has_grown: bool,
    pass: u32,
    steps: usize,
    framed_insts: usize,
    /// How many calls are running, and the most that have been.
    depth: usize,
    deepest: usize,
}

impl<'a> Tracer<'a> {
    pub fn run(code: &'a Prepared<'a>, entry: EntryPoint, detail: Sensitivity) -> Self {
        let mut trace = Tracer {
            code,
            entry,
            detail,
            frames: Vec::new(),
            inputs: Vec::new(),
            input_sets: Sets::default(),
            address_sets: Sets::default(),
            quitting: FxHashMap::default(),
            callees: FxHashMap::default(),
            shared: FxHashMap::default(),
            input_ids: FxHashMap::default(),
            delivered: FxHashMap::default(),
            choices: FxHashMap::default(),
            unknowns: FxHashMap::default(),
            objects: Vec::new(),
            object_ids: FxHashMap::default(),
            argument_list: InputSet::default(),
            escaped: Vec::new(),
            unseen: InputSet::default(),
            jumps: InputSet::default(),
            horizons: FxHashMap::default(),
            write_count: 0,
            is_iterating: false,
            has_grown: false,
            pass: 0,
            steps: 0,
            framed_insts: 0,
            depth: 0,
            deepest: 0,
        };
        let root = trace.new_frame(entry.function, None, false);
        trace.frames[root].params = trace.parameters();
        match detail {
            Sensitivity::EveryCall => trace.run_frame(root),
            _ => trace.settle(|trace| trace.run_frame(root)),
        }
        trace
    }

    pub fn is_cut_short(&self) -> bool {
        let work = self.steps + self.input_sets.work + self.address_sets.work;
        // Once pointers lead nearly anywhere, finer detail costs much and tells little.
        let is_blurred = self.address_sets.largest > 50 && work > 200_000;
        match self.detail {
            _ if self.deepest > DEEPEST_CALL => true,
            Sensitivity::EveryCall | Sensitivity::SmallCalls if is_blurred => true,
            Sensitivity::EveryCall => self.framed_insts > 60_000 || work > 1_000_000,
            Sensitivity::SmallCalls => work > 2_000_000,
            Sensitivity::Pooled => work > 30_000_000,
        }
    }

    pub fn body(&self, frame: usize) -> &'a Body {
        self.code.body(self.frames[frame].function)
    }

    pub fn param(&self, frame: usize, index: u32) -> &'a Param {
        &self.code.program[self.frames[frame].function].params[index as usize]
    }

    pub fn outline(&self, frame: usize) -> &'a crate::outline::FullFlow {
        self.code.outline(self.frames[frame].function)
    }

    /// Repeats work until nothing grows, unless an outer loop already does.
    fn settle(&mut self, work: impl Fn(&mut Self)) {
        if std::mem::replace(&mut self.is_iterating, true) {
            return work(self);
        }
        loop {
            self.has_grown = false;
            self.pass += 1;
            work(self);
            if !self.has_grown || self.is_cut_short() {
                break;
            }
        }
        self.is_iterating = false;
    }

    fn run_frame(&mut self, frame: usize) {
        let flow = &self.outline(frame).flow;
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        self.run_regions(frame, &flow.regions);
        if self.frames[frame].recursive && !self.is_iterating {
            self.settle(|trace| trace.run_regions(frame, &flow.regions));
        }
        self.depth -= 1;
    }

    fn run_regions(&mut self, frame: usize, regions: &[Region]) {
        let loops = &self.outline(frame).flow.loops;
        for region in regions {
            match *region {
                Region::Block(block) => self.run_block(frame, block),
                Region::Loop(index) => self.settle(|trace| trace.run_regions(frame, &loops[index].regions)),
            }
        }
    }

    fn run_block(&mut self, frame: usize, block: BlockId) {
        let (body, outline) = (self.body(frame), self.outline(frame));
        let mut control = self.conditions(frame, outline.controllers(block));
        for controller in outline.controllers(block) {
            control = self.input_sets.union(control, self.frames[frame].control[controller.index()]);
        }
        self.has_grown |= std::mem::replace(&mut self.frames[frame].control[block.index()], control) != control;
        let chosen = self.conditions(frame, &outline.choosers[block.index()]);
        self.steps += body[block].insts.len() + 1;
        for inst in body[block].inst_ids() {
            if self.is_cut_short() {
                return;
            }
            let value = self.evaluate(Point { frame, inst }, chosen);
            self.frames[frame].values[inst.index()] = self.grow(self.frames[frame].values[inst.index()], value);
        }
        if matches!(body[block].terminator, Terminator::AnyOf(_)) {
            self.jumps = self.unknown("goto", "a computed `goto` isn't followed".into(), None);
        }
        if let Terminator::Return(Some(result)) = body[block].terminator {
            let result = self.operand(frame, result);
            let result = self.join(result, control.into());
            self.frames[frame].result = self.grow(self.frames[frame].result, result);
        }
    }

    fn evaluate(&mut self, site: Point, chosen: InputSet) -> Taint {
        let (frame, body) = (site.frame, self.body(site.frame));
        let inst = &body[site.inst];
        match &inst.op {
            Op::Alloca { .. } => self.pointer_to(Provenance::Stack(site)),
            Op::Offset { base, bytes, scaled } => {
                let mut pointer = self.operand(frame, *base);
                pointer = self.moved(pointer, |offsets| offsets.shifted(*bytes));
                for &(index, stride) in scaled {
                    let natural = is_natural(body, index);
                    pointer = self.moved(pointer, |offsets| offsets.indexed(stride, natural));
                    pointer = self.join(pointer, self.inputs_of(frame, index).into());
                }
                pointer
            }
            Op::Load { address } => {
                let address = self.operand(frame, *address);
                self.horizons.insert(site, self.write_count);
                let value = self.load(site, address, Part::Bytes(inst.ty.bytes().into()));
                if holds_pointer(inst.ty) { value } else { value.inputs.into() }
            }
            Op::Store { address, value, ty } => {
                let (address, value) = (self.operand(frame, *address), self.operand(frame, *value));
                self.store(site, address, Part::Bytes(ty.bytes().into()), value);
                Taint::default()
            }
            Op::Call { callee, arguments } => self.call(site, *callee, arguments),
            op => {
                let mut value = Taint::from(if matches!(op, Op::Phi(_)) { chosen } else { InputSet::default() });
                op.for_each_operand(|operand| {
                    let operand = self.operand(frame, operand);
                    value = self.join(value, operand);
                });
                if matches!(op, Op::Other { writes: true, .. }) {
                    let reached = self.reach(site, &[value]);
                    self.store(site, value, Part::Onward, reached);
                    value = reached;
                }
                match op {
                    _ if !holds_pointer(inst.ty) => value.inputs.into(),
                    Op::Binary { .. } | Op::Other { .. } => self.moved(value, |_| Offsets::ANY),
                    _ => value,
                }
            }
        }
    }

    fn operand(&mut self, frame: usize, operand: Operand) -> Taint {
        match operand {
            Operand::Global(id, bytes) => {
                let start = self.pointer_to(Provenance::Global(id));
                if bytes == 0 { start } else { self.moved(start, |offsets| offsets.shifted(bytes)) }
            }
            Operand::Function(id) => self.pointer_to(Provenance::Function(id)),
            _ => self.computed(frame, operand),
        }
    }

    /// The value of an instruction or a parameter.
    pub fn computed(&self, frame: usize, operand: Operand) -> Taint {
        match operand {
            Operand::Inst(id) => self.frames[frame].values[id.index()],
            Operand::Param(index) => self.frames[frame].params[index as usize],
            _ => Taint::default(),
        }
    }

    pub fn inputs_of(&self, frame: usize, operand: Operand) -> InputSet {
        self.computed(frame, operand).inputs
    }

    /// What decides the branch at the end of a block.
    pub fn condition(&self, frame: usize, block: BlockId) -> InputSet {
        match self.body(frame)[block].terminator {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                self.inputs_of(frame, value)
            }
            Terminator::AnyOf(_) => self.jumps,
            _ => InputSet::default(),
        }
    }

    fn conditions(&mut self, frame: usize, blocks: &[BlockId]) -> InputSet {
        self.steps += blocks.len();
        blocks.iter().fold(InputSet::default(), |all, &block| self.input_sets.union(all, self.condition(frame, block)))
    }

    fn join(&mut self, old: Taint, new: Taint) -> Taint {
        let inputs = self.input_sets.union(old.inputs, new.inputs);
        Taint { inputs, targets: self.address_sets.union(old.targets, new.targets) }
    }

    /// A join whose result is kept, so that a change calls for another pass.
    fn grow(&mut self, old: Taint, new: Taint) -> Taint {
        let joined = self.join(old, new);
        self.has_grown |= joined != old;
        joined
    }

    fn moved(&mut self, pointer: Taint, change: impl Fn(Offsets) -> Offsets) -> Taint {
        let old = self.address_sets.members(pointer.targets);
        if old.iter().all(|address| change(address.offsets) == address.offsets) {
            return pointer;
        }
        let new = old.iter().map(|address| Address { offsets: change(address.offsets), ..*address });
        Taint { targets: self.address_sets.of(new.collect()), ..pointer }
    }
}

fn holds_pointer(ty: Ty) -> bool {
    !matches!(ty, Ty::Void | Ty::Float(_) | Ty::Int(..64))
}
