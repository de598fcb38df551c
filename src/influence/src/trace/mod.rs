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

pub use memory::{Part, Write};
pub use objects::Origin;
pub use sources::global_name;

use crate::address::{Address, ObjectId, Offsets};
use crate::code::{Code, is_natural};
use crate::sets::{Member, Set, Sets};
use crate::{Entry, Input};
use objects::Object;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Operand, Region, Terminator, Ty};

/// The trace recurses as the calls do, and must stay within its stack.
const DEEPEST_CALL: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InputId(pub u32);

impl Member for InputId {
    fn key(self) -> u32 {
        self.0
    }
}

pub type Inputs = Set<InputId>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Value {
    pub inputs: Inputs,
    pub targets: Set<Address>,
}

impl From<Inputs> for Value {
    fn from(inputs: Inputs) -> Value {
        Value { inputs, targets: Set::default() }
    }
}

/// An instruction in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub frame: usize,
    pub inst: InstId,
}

/// Which calls get a frame of their own, finest first.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    EveryCall,
    /// All calls of a larger function share one.
    SmallCalls,
    /// Each function has one frame, and the memory of all but the entry is one object.
    Pooled,
}

/// A function as it runs for one chain of calls, or for several.
pub struct Frame {
    pub function: FunctionId,
    pub caller: Option<Site>,
    /// It stands for several chains, so the order of its instructions says nothing.
    pub merged: bool,
    /// A loop calls it.
    repeated: bool,
    recursive: bool,
    last_pass: u32,
    params: Vec<Value>,
    variadic: Value,
    values: Vec<Value>,
    result: Value,
    /// What decides whether it is called.
    called: Inputs,
    /// What decides, within it, whether each block runs.
    control: Vec<Inputs>,
    /// What decides whether it ends the program.
    quits: Inputs,
}

pub struct Trace<'a> {
    pub code: &'a Code<'a>,
    pub entry: Entry,
    pub frames: Vec<Frame>,
    pub inputs: Vec<Input>,
    pub input_sets: Sets<InputId>,
    pub address_sets: Sets<Address>,
    /// What decides whether a call ends the program.
    pub quitting: FxHashMap<Site, Inputs>,
    pub callees: FxHashMap<(Site, FunctionId), usize>,
    shared: FxHashMap<FunctionId, usize>,
    detail: Detail,
    input_ids: FxHashMap<Input, InputId>,
    delivered: FxHashMap<(Site, Option<ObjectId>), Inputs>,
    /// For each stand-in, its call and the inputs that choose that call.
    choices: FxHashMap<InputId, (Site, Inputs)>,
    unknowns: FxHashMap<FunctionId, Inputs>,
    objects: Vec<Object>,
    object_ids: FxHashMap<Origin, (ObjectId, Set<Address>)>,
    /// The input that stands for all the arguments of a `.External` call.
    argument_list: Inputs,
    /// The objects that unseen code knows.
    escaped: Vec<ObjectId>,
    /// The unseen code that has run.
    unseen: Inputs,
    /// The unknown that stands for the target of a computed `goto`, which the IR doesn't keep.
    jumps: Inputs,
    /// The number of writes that there were when each load last ran.
    horizons: FxHashMap<Site, u32>,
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

impl<'a> Trace<'a> {
    pub fn run(code: &'a Code<'a>, entry: Entry, detail: Detail) -> Self {
        let mut trace = Trace {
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
            argument_list: Inputs::default(),
            escaped: Vec::new(),
            unseen: Inputs::default(),
            jumps: Inputs::default(),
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
            Detail::EveryCall => trace.run_frame(root),
            _ => trace.settle(|trace| trace.run_frame(root)),
        }
        trace
    }

    pub fn is_cut_short(&self) -> bool {
        let work = self.steps + self.input_sets.work + self.address_sets.work;
        match self.detail {
            _ if self.deepest > DEEPEST_CALL => true,
            // Once pointers lead nearly anywhere, finer detail costs much and tells little.
            Detail::EveryCall | Detail::SmallCalls if self.address_sets.largest > 50 && work > 200_000 => true,
            Detail::EveryCall => self.framed_insts > 60_000 || work > 1_000_000,
            Detail::SmallCalls => work > 2_000_000,
            Detail::Pooled => work > 30_000_000,
        }
    }

    pub fn body(&self, frame: usize) -> &'a Body {
        self.code.body(self.frames[frame].function)
    }

    pub fn outline(&self, frame: usize) -> &'a crate::outline::Outline {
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
            let value = self.evaluate(Site { frame, inst }, chosen);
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

    fn evaluate(&mut self, site: Site, chosen: Inputs) -> Value {
        let (frame, body) = (site.frame, self.body(site.frame));
        let inst = &body[site.inst];
        match &inst.op {
            Op::Alloca => self.pointer_to(Origin::Stack(site)),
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
                Value::default()
            }
            Op::Call { callee, arguments } => self.call(site, *callee, arguments),
            op => {
                let mut value = Value::from(if matches!(op, Op::Phi(_)) { chosen } else { Inputs::default() });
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

    fn operand(&mut self, frame: usize, operand: Operand) -> Value {
        match operand {
            Operand::Global(id, bytes) => {
                let start = self.pointer_to(Origin::Global(id));
                if bytes == 0 { start } else { self.moved(start, |offsets| offsets.shifted(bytes)) }
            }
            Operand::Function(id) => self.pointer_to(Origin::Function(id)),
            _ => self.computed(frame, operand),
        }
    }

    /// The value of an instruction or a parameter.
    pub fn computed(&self, frame: usize, operand: Operand) -> Value {
        match operand {
            Operand::Inst(id) => self.frames[frame].values[id.index()],
            Operand::Param(index) => self.frames[frame].params[index as usize],
            _ => Value::default(),
        }
    }

    pub fn inputs_of(&self, frame: usize, operand: Operand) -> Inputs {
        self.computed(frame, operand).inputs
    }

    /// What decides the branch at the end of a block.
    pub fn condition(&self, frame: usize, block: BlockId) -> Inputs {
        let body = self.body(frame);
        match body[block].terminator {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                self.inputs_of(frame, value)
            }
            Terminator::AnyOf(_) => self.jumps,
            _ => Inputs::default(),
        }
    }

    fn conditions(&mut self, frame: usize, blocks: &[BlockId]) -> Inputs {
        self.steps += blocks.len();
        blocks.iter().fold(Inputs::default(), |all, &block| self.input_sets.union(all, self.condition(frame, block)))
    }

    fn join(&mut self, old: Value, new: Value) -> Value {
        let inputs = self.input_sets.union(old.inputs, new.inputs);
        Value { inputs, targets: self.address_sets.union(old.targets, new.targets) }
    }

    /// A join whose result is kept, so that a change calls for another pass.
    fn grow(&mut self, old: Value, new: Value) -> Value {
        let joined = self.join(old, new);
        self.has_grown |= joined != old;
        joined
    }

    fn moved(&mut self, pointer: Value, change: impl Fn(Offsets) -> Offsets) -> Value {
        let old = self.address_sets.members(pointer.targets);
        if old.iter().all(|address| change(address.offsets) == address.offsets) {
            return pointer;
        }
        let new = old.iter().map(|address| Address { offsets: change(address.offsets), ..*address });
        Value { targets: self.address_sets.of(new.collect()), ..pointer }
    }
}

fn holds_pointer(ty: Ty) -> bool {
    !matches!(ty, Ty::Void | Ty::Float(_) | Ty::Int(..64))
}
