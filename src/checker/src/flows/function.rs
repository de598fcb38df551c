//! One function, with the uses of its values and the order of its blocks.

use super::At;
use rustc_hash::FxHashSet;
use sextant_ir::{
    BlockId, Body, CastOp, ControlFlow, Dominators, FunctionId, InstId, Loop, Op, Operand, Program, Ty, reach,
};
use sextant_library::names::spoken_name;
use sextant_library::{Facts, Library, Operation, RGlobal, r_global};
use sextant_shape::Type;
use std::cell::OnceCell;
use std::sync::Arc;

/// How many operations deep two values are compared, or one is sought in another.
const MAX_DEPTH: u32 = 6;

pub struct FunctionView<'a> {
    pub id: FunctionId,
    pub program: &'a Program,
    pub body: &'a Body,
    library: Arc<Library>,
    flow: OnceCell<ControlFlow>,
    dominators: OnceCell<Dominators>,
    /// For each instruction, and then for each parameter.
    users: OnceCell<Vec<Users>>,
}

#[derive(Clone, Default)]
pub struct Users {
    pub insts: Vec<InstId>,
    /// Those whose terminator takes the value.
    pub blocks: Vec<BlockId>,
}

static UNUSED: Users = Users { insts: Vec::new(), blocks: Vec::new() };

impl<'a> FunctionView<'a> {
    pub(super) fn new(program: &'a Program, library: &Arc<Library>, id: FunctionId) -> Option<Self> {
        let body = program[id].body.as_ref().filter(|_| library.facts(id).is_none())?;
        let (flow, dominators, users) = Default::default();
        Some(FunctionView { id, program, body, library: library.clone(), flow, dominators, users })
    }

    pub fn insts(&self) -> impl Iterator<Item = InstId> + use<> {
        (0..self.body.insts.len() as u32).map(InstId)
    }

    pub fn at(&self, inst: InstId) -> At {
        (self.id, inst)
    }

    pub fn flow(&self) -> &ControlFlow {
        self.flow.get_or_init(|| ControlFlow::of(self.body))
    }

    pub fn dominates(&self, first: BlockId, second: BlockId) -> bool {
        self.dominators().dominates(first, second)
    }

    /// The nearest other block that every path to one passes.
    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        Some(self.dominators().immediate(block)).filter(|&above| above != block)
    }

    fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::of(self.body))
    }

    pub fn users(&self, value: Operand) -> &Users {
        let index = |operand| match operand {
            Operand::Inst(inst) => Some(inst.index()),
            Operand::Param(position) => Some(self.body.insts.len() + position as usize),
            _ => None,
        };
        let all = self.users.get_or_init(|| {
            let mut all = vec![Users::default(); self.body.insts.len() + self.program[self.id].params.len()];
            for inst in self.insts() {
                self.body[inst].op.operands().filter_map(index).for_each(|used| all[used].insts.push(inst));
            }
            for block in self.body.block_ids() {
                self.body[block].terminator.operand().and_then(index).inspect(|&used| all[used].blocks.push(block));
            }
            all
        });
        index(value).map_or(&UNUSED, |index| &all[index])
    }

    /// Of the library function that an instruction calls.
    pub fn facts(&self, inst: InstId) -> Option<&Facts> {
        self.library.facts(self.body[inst].op.callee()?)
    }

    pub fn operation(&self, inst: InstId) -> Operation {
        self.library.called(self.body, inst)
    }

    pub fn arguments(&self, inst: InstId) -> &'a [Operand] {
        if let Op::Call { arguments, .. } = &self.body[inst].op { arguments } else { &[] }
    }

    pub fn callee_name(&self, inst: InstId) -> &'a str {
        self.body[inst].op.callee().map_or("", |callee| spoken_name(self.program[callee].source_name()))
    }

    /// Whether a call gives the bytes of one of R's strings.
    pub fn gives_text(&self, inst: InstId) -> bool {
        self.facts(inst).is_some_and(|facts| match facts.operation {
            Operation::Data(_) => facts.takes.iter().any(|taken| taken.1 == [Type::Char]),
            operation => matches!(operation, Operation::Translate | Operation::ElementText),
        })
    }

    /// Whether a call asks if an object is a factor, or for its levels.
    pub fn is_factor_sign(&self, call: InstId) -> bool {
        let second = self.arguments(call).get(1).copied();
        match self.operation(call) {
            Operation::CountLevels | Operation::IsIntegerOfClass("factor") => true,
            Operation::Inherits => second.and_then(|class| self.program.literal(class)) == Some(b"factor"),
            Operation::GetAttribute => {
                matches!(second.and_then(|it| self.r_constant(it)), Some(RGlobal::Symbol("levels")))
            }
            _ => false,
        }
    }

    /// For a call that prints into memory with no limit: how many bytes its format has of its own, and for each
    /// conversion the argument, if that is a string which is printed whole.
    pub fn printed(&self, inst: InstId) -> Option<(usize, Vec<Option<Operand>>)> {
        self.facts(inst).filter(|facts| facts.format == Some(1) && facts.outputs.contains(0))?;
        let [_, format, rest @ ..] = self.arguments(inst) else { return None };
        let format = self.program.literal(*format).filter(|format| !format.contains(&b'*'))?;
        let (mut bytes, mut rest, mut own, mut texts) = (format.iter(), rest.iter(), 0, Vec::new());
        while let Some(&byte) = bytes.next() {
            match (byte, bytes.as_slice().first()) {
                (b'%', Some(b'%')) => own += bytes.next().iter().len(),
                (b'%', next) => texts.push(rest.next().copied().filter(|_| next == Some(&b's'))),
                (_, _) => own += 1,
            }
        }
        let conversions = texts.iter().flatten().count();
        Some((own - conversions, texts))
    }

    /// The variable of R's own that a value is read from.
    pub fn r_constant(&self, value: Operand) -> Option<RGlobal> {
        let Op::Load { address } = self.body.definition(value)? else { return None };
        r_global(&self.program[address.global()?].name)
    }

    /// A value without the changes of its width.
    pub fn plain(&self, value: Operand) -> Operand {
        use CastOp::{FloatResize, SignExtend, Truncate, ZeroExtend};
        let inner = |&value: &Operand| match *self.body.definition(value)? {
            Op::Cast { op: SignExtend | ZeroExtend | Truncate | FloatResize, value, .. } => Some(value),
            Op::Phi(ref incoming) if incoming.len() == 1 => Some(incoming[0].1),
            _ => None,
        };
        std::iter::successors(Some(value), inner).take(MAX_DEPTH as usize).last().unwrap_or(value)
    }

    /// Whether two values are computed alike. What is read from one place counts as the same.
    pub fn same(&self, a: Operand, b: Operand) -> bool {
        self.same_within(a, b, MAX_DEPTH)
    }

    fn same_within(&self, a: Operand, b: Operand, depth: u32) -> bool {
        let (a, b) = (self.plain(a), self.plain(b));
        let (Some(x), Some(y), true) = (a.inst(), b.inst(), a != b && depth > 0) else { return a == b };
        let (first, second) = (&self.body[x].op, &self.body[y].op);
        let is_alike = match (first, second) {
            (Op::Load { .. }, Op::Load { .. }) => true,
            (Op::Binary { op: a, .. }, Op::Binary { op: b, .. }) => a == b,
            (Op::Offset { bytes: a, .. }, Op::Offset { bytes: b, .. }) => a == b,
            (Op::Call { .. }, Op::Call { .. }) => {
                use Operation::*;
                let is_part = matches!(self.operation(x), Data(_) | Element(_) | Follow(..) | Translate);
                is_part || matches!(self.operation(x), Length | Extent(_) | StringLength | AsScalar(_))
            }
            _ => false,
        };
        is_alike
            && first.operands().count() == second.operands().count()
            && first.operands().zip(second.operands()).all(|(a, b)| self.same_within(a, b, depth - 1))
    }

    /// Whether a value is computed from one that is sought.
    pub fn mentions(&self, value: Operand, is_sought: &impl Fn(Operand) -> bool) -> bool {
        let parts = |inst: InstId| match self.body[inst].op {
            Op::Load { .. } | Op::Phi(_) => Vec::new(),
            ref op => op.operands().collect(),
        };
        let mut all = reach(value.inst(), |inst| parts(inst).into_iter().filter_map(Operand::inst));
        is_sought(value) || all.any(|inst| parts(inst).into_iter().any(is_sought))
    }

    /// The loop at whose header a value is a phi.
    pub fn loop_of(&self, value: Operand) -> Option<&Loop> {
        let phi = self.plain(value).inst().filter(|&inst| matches!(self.body[inst].op, Op::Phi(_)))?;
        self.flow().loops.iter().find(|cycle| cycle.header == self.body.block_of(phi))
    }

    /// A test for the instructions that can run before this one, in the same iteration of each loop around it.
    pub fn earlier_than(&self, later: InstId) -> impl Fn(InstId) -> bool {
        let (flow, own) = (self.flow(), self.body.block_of(later));
        let around: Vec<&Loop> = flow.loops.iter().filter(|cycle| cycle.contains(own)).collect();
        let before = |block: BlockId| {
            let cycle = around.iter().find(|cycle| cycle.header == block);
            flow.predecessors[block.index()]
                .iter()
                .copied()
                .filter(move |&from| !cycle.is_some_and(|it| it.contains(from)))
        };
        let blocks: FxHashSet<BlockId> = reach(before(own), before).collect();
        move |inst| match self.body.block_of(inst) {
            block if block == own => inst < later,
            block => blocks.contains(&block),
        }
    }

    /// The size of the declared array that an address lies in.
    pub fn fixed_bytes(&self, address: Operand) -> Option<u64> {
        match self.body.base_of(address) {
            Operand::Global(global, _) => Some(self.program[global].initializer.as_ref()?.size),
            base => match *self.body.definition(base)? {
                Op::Alloca { bytes, count: Operand::Int(1) } => Some(bytes),
                _ => None,
            },
        }
    }

    /// The address that an instruction loads from or stores to, and what is there.
    pub fn access(&self, inst: InstId) -> Option<(Operand, Ty)> {
        match self.body[inst].op {
            Op::Load { address } => Some((address, self.body[inst].ty)),
            Op::Store { address, ty, .. } => Some((address, ty)),
            _ => None,
        }
    }

    /// The source's variable for a value, in backticks, or else `otherwise`.
    pub fn name(&self, value: Operand, otherwise: &str) -> String {
        let own = |value: Operand| match value {
            Operand::Inst(inst) => self.body.variables.iter().find(|it| it.value == inst).map(|it| it.name.clone()),
            Operand::Param(position) => self.program[self.id].params[position as usize].name.clone(),
            Operand::Global(global, _) => Some(crate::code::global_name(&self.program[global])),
            _ => None,
        };
        let holder = || value.inst().filter(|&inst| matches!(self.operation(inst), Operation::Data(_)));
        let name = own(value).or_else(|| own(self.plain(value))).or_else(|| own(*self.arguments(holder()?).first()?));
        name.map_or(otherwise.into(), |name| format!("`{name}`"))
    }
}
