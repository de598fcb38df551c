//! Up to LLVM 20, the C API can't read debug records, so they are turned into calls of intrinsics.

use super::*;
use inkwell::values::AsValueRef;

pub fn expose_variables(module: &Module) {
    unsafe { LLVMSetIsNewDbgInfoFormat(module.as_mut_ptr(), 0) }
}

/// Moves each variable's declaration up to its `alloca`, since one in an empty block goes when that block does.
pub fn hoist_declarations(module: &Module) {
    expose_variables(module);
    let Some(declare) = module.get_function("llvm.dbg.declare") else { return };
    let builder = module.get_context().create_builder();
    unsafe {
        let uses: Vec<_> = chain(LLVMGetFirstUse(declare.as_value_ref()), LLVMGetNextUse).collect();
        for marker in uses.into_iter().map(|used| LLVMGetUser(used)) {
            let local = wrapped(ValueRef(marker).operand(0));
            let Some(ValueRef(alloca)) = local.filter(|local| local.is_alloca()) else { continue };
            let home = LLVMGetInstructionParent(alloca);
            if home != LLVMGetInstructionParent(marker) {
                LLVMInstructionRemoveFromParent(marker);
                LLVMPositionBuilderBefore(builder.as_mut_ptr(), LLVMGetNextInstruction(alloca));
                builder.unset_current_debug_location();
                LLVMInsertIntoBuilder(builder.as_mut_ptr(), marker);
            }
        }
    }
}

/// The instruction or parameter that an intrinsic's operand wraps.
fn wrapped(operand: ValueRef) -> Option<ValueRef> {
    matches!(operand.metadata_node().kind(), NodeKind::LLVMLocalAsMetadataMetadataKind).then(|| {
        let mut value = null_mut();
        unsafe { LLVMGetMDNodeOperands(operand.0, &mut value) };
        ValueRef(value)
    })
}

/// `marker` is the name of the intrinsic that the instruction calls, if it computes nothing.
pub fn mentions(inst: ValueRef, marker: Option<&str>, nodes: &Nodes) -> impl Iterator<Item = Mention> + use<> {
    let kind = marker.and_then(|name| name.strip_prefix("llvm.dbg.")).filter(|&kind| kind != "label");
    let mention = kind.map(|kind| {
        let address = (kind == "assign").then(|| wrapped(inst.operand(4))).flatten();
        let is_plain = inst.operand(2).metadata_node() == nodes.empty_expression;
        let holder = address.or_else(|| wrapped(inst.operand(0))).filter(|value| is_plain || value.is_alloca());
        Mention { variable: inst.operand(1).metadata_node(), location: inst.inst_location(), holder }
    });
    mention.into_iter()
}

/// The value that leads a `switch` to a successor other than its default, which is successor 0.
pub fn case_value(switch: ValueRef, successor: u32) -> ValueRef {
    switch.operand(2 * successor)
}
