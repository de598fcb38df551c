//! C++'s function-local statics, which are initialised by the first call that reaches them.
//!
//! Where the initialiser uses nothing of that call and nothing changes the variable afterwards, any call may be taken
//! for the first.

use super::Code;
use sextant_ir::{BlockId, Body, GlobalId, InstId, Op, Operand, Terminator, reach};
use sextant_library::{Operation, cxx};

pub struct LocalStatic {
    /// Says whether it has been initialised.
    pub guard: GlobalId,
    /// The variable and the blocks that initialise it, if those do the same in every call.
    pub fixed: Option<(GlobalId, Vec<BlockId>)>,
}

pub(super) fn local_statics(code: &Code, body: &Body) -> Vec<LocalStatic> {
    let mut found = Vec::new();
    for (block, id) in body.blocks.iter().zip(0..) {
        for guard in block.inst_ids().filter_map(|inst| guard_of(code, body, inst, Operation::AcquireGuard)) {
            let region = initialiser(code, body, BlockId(id), guard).filter(|region| is_closed(body, region));
            found.push(LocalStatic { guard, fixed: variable(code, body, guard).zip(region) });
        }
    }
    found
}

fn guard_of(code: &Code, body: &Body, inst: InstId, operation: Operation) -> Option<GlobalId> {
    let Op::Call { arguments, .. } = &body[inst].op else { return None };
    let [Operand::Global(guard, 0)] = arguments[..] else { return None };
    (code.library.called(body, inst) == operation).then_some(guard)
}

fn variable(code: &Code, body: &Body, guard: GlobalId) -> Option<GlobalId> {
    let mut named = body.insts.iter().flat_map(|inst| inst.op.operands()).filter_map(Operand::global);
    named.find(|&global| cxx::is_guard_of(&code.program[guard], &code.program[global]))
}

/// The blocks from taking the guard up to releasing it.
fn initialiser(code: &Code, body: &Body, acquiring: BlockId, guard: GlobalId) -> Option<Vec<BlockId>> {
    let Terminator::Branch { condition: Operand::Inst(test), then, otherwise } = body[acquiring].terminator else {
        return None;
    };
    let Op::Compare { predicate, right: Operand::Int(0), .. } = body[test].op else { return None };
    let releases = |inst| guard_of(code, body, inst, Operation::ReleaseGuard) == Some(guard);
    let successors = |block: BlockId| {
        if body[block].inst_ids().any(releases) { Vec::new() } else { body[block].terminator.successors() }
    };
    let region = Vec::from_iter(reach([if predicate.equal { otherwise } else { then }], successors));
    region.iter().all(|&block| !matches!(body[block].terminator, Terminator::Return(_))).then_some(region)
}

/// Whether some blocks use no value from outside them, but for temporaries of their own.
fn is_closed(body: &Body, region: &[BlockId]) -> bool {
    let is_inside = |inst: InstId| region.contains(&body.block_of(inst));
    let used = region.iter().flat_map(|&block| body.operands_in(block));
    let (temporaries, others): (Vec<_>, Vec<_>) =
        used.partition(|&it| matches!(body.definition(it), Some(Op::Alloca { .. })));
    let going_on = body.blocks.iter().filter(|block| !matches!(block.terminator, Terminator::Unreachable));
    let outside = going_on.flat_map(|block| block.inst_ids()).filter(|&inst| !is_inside(inst));
    others.iter().all(|it| !matches!(it, Operand::Param(_)) && it.inst().is_none_or(is_inside))
        && !outside.flat_map(|inst| body[inst].op.operands()).any(|operand| temporaries.contains(&operand))
}
