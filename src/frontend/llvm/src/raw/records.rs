//! LLVM 22 has no debug intrinsics, and its C API reads the records that took their place.

use super::*;
use inkwell::llvm_sys::LLVMDbgRecordKind::{LLVMDbgRecordDeclare, LLVMDbgRecordLabel};

pub fn expose_variables(_: &Module) {}

fn records(inst: ValueRef) -> impl Iterator<Item = LLVMDbgRecordRef> {
    let all = chain(unsafe { LLVMGetFirstDbgRecord(inst.0) }, LLVMGetNextDbgRecord);
    all.filter(|&record| !matches!(unsafe { LLVMDbgRecordGetKind(record) }, LLVMDbgRecordLabel))
}

/// The `alloca` that a record declares a variable to be in.
fn declared(record: LLVMDbgRecordRef) -> Option<ValueRef> {
    let is_declaration = matches!(unsafe { LLVMDbgRecordGetKind(record) }, LLVMDbgRecordDeclare);
    is_declaration.then(|| value(record)).flatten().filter(|value| value.is_alloca())
}

fn value(record: LLVMDbgRecordRef) -> Option<ValueRef> {
    ValueRef::optional(unsafe { LLVMDbgVariableRecordGetValue(record, 0) })
}

/// Declares each variable again at its `alloca`, since a record in an empty block goes when that block does.
pub fn hoist_declarations(module: &Module) {
    let insts = functions(module).flat_map(ValueRef::function_insts);
    let declarations = insts.flat_map(|inst| records(inst).filter_map(move |it| Some((inst, it, declared(it)?))));
    unsafe {
        let builder = LLVMCreateDIBuilder(module.as_mut_ptr());
        for (inst, record, ValueRef(alloca)) in declarations.collect::<Vec<_>>() {
            if LLVMGetInstructionParent(alloca) != LLVMGetInstructionParent(inst.0) {
                let variable = LLVMDbgVariableRecordGetVariable(record);
                let (expression, location) =
                    (LLVMDbgVariableRecordGetExpression(record), LLVMDbgRecordGetDebugLoc(record));
                let next = LLVMGetNextInstruction(alloca);
                LLVMDIBuilderInsertDeclareRecordBefore(builder, alloca, variable, expression, location, next);
            }
        }
        LLVMDisposeDIBuilder(builder);
    }
}

/// Those that stand just before an instruction.
pub fn mentions(inst: ValueRef, _marker: Option<&str>, nodes: &Nodes) -> impl Iterator<Item = Mention> + use<> {
    let empty_expression = nodes.empty_expression;
    records(inst).map(move |record| unsafe {
        // With any other expression, a record may have no value to read.
        let is_plain = MetadataRef(LLVMDbgVariableRecordGetExpression(record)) == empty_expression;
        Mention {
            variable: MetadataRef(LLVMDbgVariableRecordGetVariable(record)),
            location: MetadataRef::optional(LLVMDbgRecordGetDebugLoc(record)),
            holder: if is_plain { value(record) } else { declared(record) },
        }
    })
}

/// The value that leads a `switch` to a successor other than its default, which is successor 0.
pub fn case_value(switch: ValueRef, successor: u32) -> ValueRef {
    ValueRef(unsafe { LLVMGetSwitchCaseValue(switch.0, successor) })
}
