//! What uses a value, and the parts of a function's type.

use super::*;

impl ValueRef {
    getters! {
        is_instruction() -> bool = LLVMIsAInstruction => |inst: LLVMValueRef| !inst.is_null();
    }

    /// The instructions and constants that have it as an operand.
    pub fn users(self) -> impl Iterator<Item = ValueRef> {
        chain(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse).map(|used| ValueRef(unsafe { LLVMGetUser(used) }))
    }

    pub fn inst_function(self) -> ValueRef {
        ValueRef(unsafe { LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0)) })
    }
}

impl TypeRef {
    getters! {
        struct_field_count() -> u32 = LLVMCountStructElementTypes;
    }
}
