//! C++'s function-local statics, which are initialised by the first call that reaches them.
//!
//! Where the initialiser uses nothing of that call and nothing changes the variable afterwards, any call may be taken
//! for the first.

use super::Code;
use sextant_ir::{BlockId, Body, GlobalId, InstId, Op, Operand, Terminator};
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
    let mut found = None;
    for inst in &body.insts {
        inst.op.for_each_operand(|operand| match operand {
            Operand::Global(global, _) if cxx::is_guard_of(&code.program[guard], &code.program[global]) => {
                found = Some(global)
            }
            _ => {}
        });
    }
    found
}

/// The blocks from taking the guard up to releasing it.
fn initialiser(code: &Code, body: &Body, acquiring: BlockId, guard: GlobalId) -> Option<Vec<BlockId>> {
    let Terminator::Branch { condition: Operand::Inst(test), then, otherwise } = body[acquiring].terminator else {
        return None;
    };
    let Op::Compare { predicate, right: Operand::Int(0), .. } = body[test].op else { return None };
    let (mut region, mut pending) = (Vec::new(), vec![if predicate.equal { otherwise } else { then }]);
    while let Some(block) = pending.pop() {
        if matches!(body[block].terminator, Terminator::Return(_)) {
            return None;
        }
        if !region.contains(&block) {
            region.push(block);
            if !body[block].inst_ids().any(|inst| guard_of(code, body, inst, Operation::ReleaseGuard) == Some(guard)) {
                pending.extend(body[block].terminator.successors());
            }
        }
    }
    Some(region)
}

/// Whether some blocks use no value from outside them, but for temporaries of their own.
fn is_closed(body: &Body, region: &[BlockId]) -> bool {
    let is_inside = |inst: InstId| region.iter().any(|&block| body[block].insts.contains(&inst.0));
    let (mut closed, mut temporaries) = (true, Vec::new());
    for &block in region {
        let mut check = |operand: Operand| match operand {
            Operand::Inst(inst) if matches!(body[inst].op, Op::Alloca) => temporaries.push(operand),
            Operand::Inst(inst) => closed &= is_inside(inst),
            Operand::Param(_) => closed = false,
            _ => {}
        };
        body[block].inst_ids().for_each(|inst| body[inst].op.for_each_operand(&mut check));
        body[block].terminator.operand().into_iter().for_each(check);
    }
    let going_on = body.blocks.iter().filter(|block| !matches!(block.terminator, Terminator::Unreachable));
    for inst in going_on.flat_map(|block| block.inst_ids()).filter(|&inst| !is_inside(inst)) {
        body[inst].op.for_each_operand(|operand| closed &= !temporaries.contains(&operand));
    }
    closed
}
