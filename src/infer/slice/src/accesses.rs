//! The accesses that can lead to a requirement: those that no branch on the data decides.

use super::Code;
use sextant_ir::{BlockId, Body, ControlFlow, InstId, Op, Operand, Ty};
use sextant_library::Operation;

/// For each block: whether only counters, sizes and flags decide that it runs.
pub(super) fn regular_blocks(body: &Body, flow: &ControlFlow, controllers: &[Vec<BlockId>]) -> Vec<bool> {
    let mut varies = vec![false; body.insts.len()];
    let mut is_data = varies.clone();
    for phi in flow.loops.iter().flat_map(|cycle| body[cycle.header].inst_ids()) {
        varies[phi.index()] = matches!(body[phi].op, Op::Phi(_));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, inst) in body.insts.iter().enumerate() {
            let (mut moves, mut data) = (varies[index], matches!(inst.op, Op::Compare { ty: Ty::Float(_), .. }));
            for operand in inst.op.operands().filter_map(Operand::inst) {
                (moves, data) = (moves || varies[operand.index()], data || is_data[operand.index()]);
            }
            // An element's length or type may still decide how far it is read.
            data |= moves && matches!(inst.op, Op::Load { .. }) && inst.ty != Ty::Ptr;
            changed |= (varies[index], is_data[index]) != (moves, data);
            (varies[index], is_data[index]) = (moves, data);
        }
    }
    let on_data =
        |block: BlockId| matches!(body[block].terminator.operand(), Some(Operand::Inst(test)) if is_data[test.index()]);
    let mut regular = vec![true; body.blocks.len()];
    changed = true;
    while std::mem::take(&mut changed) {
        for (index, deciding) in controllers.iter().enumerate() {
            if regular[index] && deciding.iter().any(|&block| on_data(block) || !regular[block.index()]) {
                (regular[index], changed) = (false, true);
            }
        }
    }
    regular
}

/// The address of a load or a store, unless that is plainly a variable's.
pub(super) fn address(body: &Body, inst: InstId) -> Option<Operand> {
    let (Op::Load { address } | Op::Store { address, .. }) = body[inst].op else { return None };
    match address {
        Operand::Inst(pointer) => (!matches!(body[pointer].op, Op::Alloca { .. })).then_some(address),
        Operand::Param(_) => Some(address),
        _ => None,
    }
}

/// Whether an instruction compares a string with a literal, which a contract lists even if only numbers depend on it.
pub(super) fn compares_strings(code: &Code, body: &Body, inst: InstId) -> bool {
    let Op::Call { callee: Operand::Function(callee), arguments } = &body[inst].op else { return false };
    code.library.operation(*callee) == Operation::CompareStrings
        && arguments.iter().any(|argument| matches!(argument, Operand::Global(..)))
}
