//! Adding instructions to a module.

use super::*;
use inkwell::attributes::Attribute;
use inkwell::builder::Builder;
use std::ffi::CString;

pub struct Editor<'m, 'c> {
    module: &'m Module<'c>,
    builder: Builder<'c>,
    /// Each call gets a number of its own, so that no pass takes two for the same.
    calls: u64,
}

impl<'m, 'c> Editor<'m, 'c> {
    pub fn new(module: &'m Module<'c>) -> Self {
        Editor { module, builder: module.get_context().create_builder(), calls: 0 }
    }

    /// What is added then has the place of this instruction.
    fn go_before(&self, inst: ValueRef) -> LLVMBuilderRef {
        unsafe { LLVMPositionBuilderBefore(self.builder.as_mut_ptr(), inst.0) };
        self.builder.as_mut_ptr()
    }

    /// Calls a function whose name starts so, and whose result has the argument's type. A pure call goes if unused.
    pub fn call_before(&mut self, inst: ValueRef, name: &str, argument: ValueRef, is_pure: bool) -> ValueRef {
        self.calls += 1;
        let (module, context) = (self.module.as_mut_ptr(), self.module.get_context().raw());
        let name = CString::new(format!("{name}.{:p}", argument.ty().0)).expect("it has no zero byte");
        unsafe {
            let mut arguments = [argument.0, LLVMConstInt(LLVMInt64TypeInContext(context), self.calls, 0)];
            let ty = LLVMFunctionType(argument.ty().0, arguments.map(|it| LLVMTypeOf(it)).as_mut_ptr(), 2, 0);
            let mut function = LLVMGetNamedFunction(module, name.as_ptr());
            if function.is_null() {
                function = LLVMAddFunction(module, name.as_ptr(), ty);
                // For `memory`, 0 means none.
                for attribute in ["nounwind", "willreturn"].into_iter().chain(is_pure.then_some("memory")) {
                    let attribute = LLVMCreateEnumAttribute(context, Attribute::get_named_enum_kind_id(attribute), 0);
                    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
                }
            }
            ValueRef(LLVMBuildCall2(self.go_before(inst), ty, function, arguments.as_mut_ptr(), 2, c"".as_ptr()))
        }
    }

    pub fn load_before(&self, inst: ValueRef, ty: TypeRef, address: ValueRef) -> ValueRef {
        ValueRef(unsafe { LLVMBuildLoad2(self.go_before(inst), ty.0, address.0, c"".as_ptr()) })
    }

    pub fn store_before(&self, inst: ValueRef, value: ValueRef, address: ValueRef) {
        unsafe { LLVMBuildStore(self.go_before(inst), value.0, address.0) };
    }
}

impl ValueRef {
    getters! {
        inst_next() -> Option<ValueRef> = LLVMGetNextInstruction => ValueRef::optional;
        alloca_type() -> TypeRef = LLVMGetAllocatedType => TypeRef;
    }

    pub fn set_operand(self, index: u32, value: ValueRef) {
        unsafe { LLVMSetOperand(self.0, index, value.0) }
    }

    pub fn replace_uses(self, new: ValueRef) {
        unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
    }

    pub fn global_is_hidden(self) -> bool {
        (unsafe { LLVMGetVisibility(self.0) }) != inkwell::llvm_sys::LLVMVisibility::LLVMDefaultVisibility
    }
}
