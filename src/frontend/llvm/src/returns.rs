//! Keeps track of `return` statements, which clang merges into one exit and the passes would then fold away.

use crate::raw::{self, Opcode::*, TypeKind, ValueRef};
use inkwell::module::Module;
use sextant_ir::Mangled;

/// It does nothing, but no pass removes it or the block that it is in.
pub const MARKER: &str = "llvm.sideeffect";

/// Puts a marker at each `return` of a pointer, in the functions that have several and aren't to be inlined.
pub fn mark(module: &Module) {
    let own = raw::functions(module).filter(|function| !Mangled(&function.name()).is_of_library());
    let statements: Vec<ValueRef> = own.flat_map(statements).collect();
    statements.into_iter().for_each(|statement| raw::call_before(module, statement, MARKER));
}

/// The stores to the slot from which the shared exit loads the result.
fn statements(function: ValueRef) -> Vec<ValueRef> {
    let exit = function.function_blocks().map(raw::BlockRef::terminator).find(|last| last.inst_opcode() == LLVMRet);
    let slot = exit.and_then(|exit| {
        let result = exit.operands().next().filter(|result| result.ty().kind() == TypeKind::LLVMPointerTypeKind)?;
        // A lone `return x` loads its variable at another column.
        let is_shared = result.is_load() && result.inst_location()? == exit.inst_location()?;
        is_shared.then(|| result.operand(0)).filter(|slot| slot.is_alloca())
    });
    let Some(slot) = slot else { return Vec::new() };
    function.function_insts().filter(|inst| inst.inst_opcode() == LLVMStore && inst.operand(1) == slot).collect()
}
