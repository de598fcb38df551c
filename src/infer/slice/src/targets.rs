//! The blocks of the package's own functions in which a rule may find something.
//!
//! Most code that only computes with numbers, and with arrays of whose extent it knows nothing, has none.

use super::{Code, accesses};
use rustc_hash::{FxHashSet, FxHasher};
use sextant_ir::BinaryOp::{Div, Rem, UnsignedDiv, UnsignedRem};
use sextant_ir::{BlockId, Body, ControlFlow, FunctionId, InstId, Linkage, Op, Operand, Terminator, Ty, reach};
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Nothing,
    /// Every slice keeps it.
    Use,
    /// A slice may leave it out.
    Access,
}

pub struct Targets {
    /// Stands for the function in any program, and is the same for the copies that files have of a header's function.
    pub key: u64,
    blocks: Vec<Target>,
    /// For each block: whether it only leads to an error, and passes a target on the way.
    error_paths: Vec<bool>,
    /// The values that those blocks take from the others.
    pub error_inputs: Vec<InstId>,
}

impl Code {
    /// The body as it is written, if the function is the package's own.
    pub fn own_body(&self, function: FunctionId) -> Option<&Body> {
        let (program, about) = (&self.program, &self.program[function]);
        let is_own = about.linkage != Linkage::InlineCopy
            && about.place.is_none_or(|place| program.is_users(place.file))
            && !program.is_from_library(function)
            && !program.is_cxx_library(function);
        about.body.as_ref().filter(|_| is_own)
    }
}

impl Targets {
    pub(super) fn new(code: &Code, function: FunctionId, body: &Body) -> Targets {
        let (flow, made) = (ControlFlow::of(body), made_pointers(code, body));
        let ids = || body.block_ids();
        let resumes = ids().filter(|&id| matches!(body[id].terminator, Terminator::Resume));
        // On an exception's way out there are only destructors, which are checked themselves.
        let is_cleanup = leading_to(body, &flow, resumes.collect());
        let target = |id: BlockId| match id.0 > 0 && flow.predecessors[id.index()].is_empty() {
            false if !is_cleanup[id.index()] => {
                body[id].inst_ids().map(|inst| target(code, body, inst, &made)).fold(Target::Nothing, Ord::max)
            }
            _ => Target::Nothing,
        };
        let blocks: Vec<Target> = ids().map(target).collect();
        let evaluated = code.body(function).filter(|&simpler| !std::ptr::eq(simpler, body)).map(ControlFlow::of);
        let is_fatal = |id: BlockId| !evaluated.as_ref().unwrap_or(&flow).is_live(id);
        let fatal = ids().filter(|&id| is_fatal(id) && blocks[id.index()] != Target::Nothing);
        let mut error_paths = leading_to(body, &flow, fatal.collect());
        for id in ids() {
            error_paths[id.index()] &= is_fatal(id);
            // The handlers of `END_RCPP` and its kin seem to return, and are no news for any call.
            if let Terminator::Invoke { unwind, .. } = body[id].terminator {
                error_paths[unwind.index()] &= !flow.is_live(unwind);
            }
        }
        let on_paths: Vec<BlockId> = ids().filter(|id| error_paths[id.index()]).collect();
        Targets { key: key(code, function, body), blocks, error_paths, error_inputs: inputs(body, &on_paths) }
    }

    pub fn in_block(&self, block: BlockId) -> Target {
        self.blocks[block.index()]
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        (0..self.blocks.len() as u32).map(BlockId).filter(|&block| self.in_block(block) != Target::Nothing)
    }

    pub fn starts_error_path(&self, block: BlockId) -> bool {
        self.error_paths[block.index()]
    }
}

/// The values that some blocks use and don't define.
pub fn inputs(body: &Body, blocks: &[BlockId]) -> Vec<InstId> {
    let own = FxHashSet::from_iter(blocks);
    let used = blocks.iter().flat_map(|&block| body.operands_in(block)).filter_map(Operand::inst);
    let mut found = Vec::from_iter(used.filter(|&inst| !own.contains(&body.block_of(inst))));
    found.sort_unstable();
    found.dedup();
    found
}

/// For each block: whether it is one of some, or leads to one if nothing is thrown.
fn leading_to(body: &Body, flow: &ControlFlow, goals: Vec<BlockId>) -> Vec<bool> {
    let mut leads = vec![false; body.blocks.len()];
    let predecessors = |block: BlockId| {
        let is_normal = move |from: &BlockId| !matches!(body[*from].terminator, Terminator::Invoke { normal, .. } if normal != block);
        flow.predecessors[block.index()].iter().copied().filter(is_normal)
    };
    reach(goals, predecessors).for_each(|block| leads[block.index()] = true);
    leads
}

fn is_among(operand: Operand, insts: &[bool]) -> bool {
    matches!(operand, Operand::Inst(inst) if insts[inst.index()])
}

/// For each instruction: whether it may point into something whose extent the function can know, as a call gave it or it
/// is a declared array.
fn made_pointers(code: &Code, body: &Body) -> Vec<bool> {
    let is_source = |op: &Op| match *op {
        Op::Call { .. } => !op.callee().and_then(|callee| code.model(callee)).is_some_and(|model| model.is_pure()),
        Op::Offset { base, ref scaled, .. } if !scaled.is_empty() => {
            let base = body.base_of(base);
            base.global().is_some() || matches!(body.definition(base), Some(Op::Alloca { .. }))
        }
        // A call may have set it.
        Op::Load { address: Operand::Inst(variable) } => matches!(body[variable].op, Op::Alloca { .. }),
        _ => false,
    };
    let mut made: Vec<bool> = body.insts.iter().map(|inst| inst.ty == Ty::Ptr && is_source(&inst.op)).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, inst) in body.insts.iter().enumerate().filter(|entry| entry.1.ty == Ty::Ptr) {
            let follows = inst.op.operands().any(|operand| is_among(operand, &made));
            if follows && !made[index] && !matches!(inst.op, Op::Call { .. }) {
                (made[index], changed) = (true, true);
            }
        }
    }
    made
}

fn target(code: &Code, body: &Body, inst: InstId, made: &[bool]) -> Target {
    let uses_objects = |callee: FunctionId| match code.model(callee) {
        Some(model) => model.uses_objects,
        // A C++ library does no more with them than say what is wrong.
        None if code.program[callee].no_return && code.own_body(callee).is_none() => false,
        None => code.summaries[callee.index()].uses_objects,
    };
    let is_use = match &body[inst].op {
        _ if accesses::address(body, inst).is_some_and(|address| is_among(address, made)) => return Target::Access,
        op @ Op::Call { arguments, .. } => {
            op.callee().is_some_and(uses_objects) || arguments.iter().any(|&argument| is_among(argument, made))
        }
        Op::Binary { op: Div | Rem | UnsignedDiv | UnsignedRem, right, .. } => {
            matches!(body[inst].ty, Ty::Int(_)) && !matches!(right, Operand::Int(divisor) if *divisor != 0)
        }
        Op::Phi(incoming) => incoming.iter().any(|entry| entry.1 == Operand::Undefined),
        Op::Load { address: Operand::Inst(variable) } => matches!(body[*variable].op, Op::Alloca { .. }),
        _ => false,
    };
    if is_use { Target::Use } else { Target::Nothing }
}

/// A file may be compiled twice with other macros, so the name and the place aren't enough.
fn key(code: &Code, function: FunctionId, body: &Body) -> u64 {
    let (program, mut hasher) = (&code.program, FxHasher::default());
    (&program[function].name, program[function].place, body.blocks.len()).hash(&mut hasher);
    for inst in &body.insts {
        (std::mem::discriminant(&inst.op), inst.ty).hash(&mut hasher);
        inst.op.for_each_operand(|operand| match operand {
            Operand::Int(value) => value.hash(&mut hasher),
            Operand::Function(callee) => program[callee].name.hash(&mut hasher),
            _ => {}
        });
    }
    hasher.finish()
}
