//! Thin handles over the parts of LLVM's C API that inkwell doesn't cover, or panics on.
//!
//! No handle outlives the lowering of its module. LLVM doesn't check kinds, so a method that is named for a kind of
//! value, type or node must be called on that kind alone.

#[cfg_attr(not(feature = "llvm22"), path = "raw/intrinsics.rs")]
#[cfg_attr(feature = "llvm22", path = "raw/records.rs")]
mod major;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::*;
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, error, support};
use inkwell::module::Module;
use inkwell::targets::TargetData;
use inkwell::values::AsValueRef;
use std::ffi::{CStr, c_char};
use std::iter::successors;
use std::ptr::null_mut;
use std::sync::Once;

pub use inkwell::llvm_sys::debuginfo::LLVMMetadataKind as NodeKind;
pub use inkwell::llvm_sys::{
    LLVMIntPredicate as IntPredicate, LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMTypeKind as TypeKind,
    LLVMValueKind as ValueKind,
};

pub use major::{case_value, expose_variables, hoist_declarations, mentions};

pub fn set_options(options: &[&CStr]) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let arguments: Vec<_> = [c"sextant"].iter().chain(options).map(|option| option.as_ptr()).collect();
        unsafe { support::LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr()) }
    });
}

/// Without a target machine, which would crash on another target's IR.
pub fn run_passes(module: &Module, pipeline: &CStr) -> Result<(), String> {
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        let failure = LLVMRunPasses(module.as_mut_ptr(), pipeline.as_ptr(), null_mut(), options);
        LLVMDisposePassBuilderOptions(options);
        if failure.is_null() {
            return Ok(());
        }
        let message = error::LLVMGetErrorMessage(failure);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        error::LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// Calls an intrinsic that takes nothing, just before an instruction and at its place in the source.
pub fn call_before(module: &Module, inst: ValueRef, intrinsic: &str) {
    let builder = module.get_context().create_builder();
    unsafe {
        let id = LLVMLookupIntrinsicID(intrinsic.as_ptr().cast(), intrinsic.len());
        let callee = LLVMGetIntrinsicDeclaration(module.as_mut_ptr(), id, null_mut(), 0);
        LLVMPositionBuilderBefore(builder.as_mut_ptr(), inst.0);
        LLVMSetCurrentDebugLocation2(builder.as_mut_ptr(), LLVMInstructionGetDebugLoc(inst.0));
        LLVMBuildCall2(builder.as_mut_ptr(), LLVMGlobalGetValueType(callee), callee, null_mut(), 0, c"".as_ptr());
    }
}

/// Puts a call of a function with this name, which may do anything but throw, before an instruction.
pub fn insert_mark(module: &Module, name: &str, before: ValueRef, numbers: [i32; 2], others: &[ValueRef]) {
    let (context, int) = (module.get_context(), module.get_context().i32_type());
    let function = module.get_function(name).unwrap_or_else(|| {
        let function = module.add_function(name, context.void_type().fn_type(&[int.into(); 2], true), None);
        let no_throw = context.create_enum_attribute(Attribute::get_named_enum_kind_id("nounwind"), 0);
        function.add_attribute(AttributeLoc::Function, no_throw);
        function
    });
    let numbers = numbers.map(|number| int.const_int(number as u64, true).as_value_ref());
    let mut arguments: Vec<_> = numbers.into_iter().chain(others.iter().map(|other| other.0)).collect();
    let (builder, callee) = (context.create_builder(), function.as_value_ref());
    unsafe {
        LLVMPositionBuilderBefore(builder.as_mut_ptr(), before.0);
        let (ty, count) = (LLVMGlobalGetValueType(callee), arguments.len() as u32);
        LLVMBuildCall2(builder.as_mut_ptr(), ty, callee, arguments.as_mut_ptr(), count, c"".as_ptr());
    }
}

/// What debug info says of a variable at one point of the code.
pub struct Mention {
    pub variable: MetadataRef,
    pub location: Option<MetadataRef>,
    /// The value or the `alloca` that holds it.
    pub holder: Option<ValueRef>,
}

unsafe fn copied(start: *const c_char, length: usize) -> Vec<u8> {
    if start.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec() }
}

fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    successors(present(first), move |&item| present(unsafe { next(item) }))
}

pub fn functions(module: &Module) -> impl Iterator<Item = ValueRef> {
    chain(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) }, LLVMGetNextFunction).map(ValueRef)
}

pub fn globals(module: &Module) -> impl Iterator<Item = ValueRef> {
    chain(unsafe { LLVMGetFirstGlobal(module.as_mut_ptr()) }, LLVMGetNextGlobal).map(ValueRef)
}

pub fn aliases(module: &Module) -> impl Iterator<Item = ValueRef> {
    chain(unsafe { LLVMGetFirstGlobalAlias(module.as_mut_ptr()) }, LLVMGetNextGlobalAlias).map(ValueRef)
}

/// Defines methods that pass the handle and their arguments to one C function and convert its result.
macro_rules! getters {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $function:ident $(=> $convert:expr)?;)*) => {$(
        pub fn $name(self $(, $argument: $kind)*) -> $result {
            let result = unsafe { $function(self.0 $(, $argument)*) };
            $(let result = $convert(result);)?
            result
        }
    )*};
}

fn truth(flag: LLVMBool) -> bool {
    flag != 0
}

// It comes after the macro that it uses.
mod edit;
mod uses;
pub use edit::Editor;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueRef(LLVMValueRef);

impl ValueRef {
    fn optional(value: LLVMValueRef) -> Option<ValueRef> {
        (!value.is_null()).then_some(ValueRef(value))
    }

    getters! {
        kind() -> ValueKind = LLVMGetValueKind;
        is_load() -> bool = LLVMIsALoadInst => |load: LLVMValueRef| !load.is_null();
        is_alloca() -> bool = LLVMIsAAllocaInst => |alloca: LLVMValueRef| !alloca.is_null();
        ty() -> TypeRef = LLVMTypeOf => TypeRef;
        operand(index: u32) -> ValueRef = LLVMGetOperand => ValueRef;
        operand_count() -> u32 = LLVMGetNumOperands => i32::unsigned_abs;

        global_linkage() -> Linkage = LLVMGetLinkage;
        global_type() -> TypeRef = LLVMGlobalGetValueType => TypeRef;
        global_is_constant() -> bool = LLVMIsGlobalConstant => truth;
        global_initializer() -> Option<ValueRef> = LLVMGetInitializer => ValueRef::optional;
        global_is_declaration() -> bool = LLVMIsDeclaration => truth;
        alias_target() -> ValueRef = LLVMAliasGetAliasee => ValueRef;
        function_subprogram() -> Option<MetadataRef> = LLVMGetSubprogram => MetadataRef::optional;

        int_signed() -> i64 = LLVMConstIntGetSExtValue;
        constant_opcode() -> Opcode = LLVMGetConstOpcode;
        constant_element(index: u32) -> Option<ValueRef> = LLVMGetAggregateElement => ValueRef::optional;
        gep_source_type() -> TypeRef = LLVMGetGEPSourceElementType => TypeRef;

        inst_opcode() -> Opcode = LLVMGetInstructionOpcode;
        inst_location() -> Option<MetadataRef> = LLVMInstructionGetDebugLoc => MetadataRef::optional;
        arithmetic_is_nsw() -> bool = LLVMGetNSW => truth;
        or_is_disjoint() -> bool = LLVMGetIsDisjoint => truth;
        zext_is_non_negative() -> bool = LLVMGetNNeg => truth;
        icmp_predicate() -> IntPredicate = LLVMGetICmpPredicate;
        fcmp_outcomes() -> u8 = LLVMGetFCmpPredicate => |predicate| predicate as u8;
        call_target() -> ValueRef = LLVMGetCalledValue => ValueRef;
        call_argument_count() -> u32 = LLVMGetNumArgOperands;
        phi_block(index: u32) -> BlockRef = LLVMGetIncomingBlock => BlockRef;
        branch_condition() -> ValueRef = LLVMGetCondition => ValueRef;
        metadata_node() -> MetadataRef = LLVMValueAsMetadata => MetadataRef;
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let bytes = unsafe { copied(LLVMGetValueName2(self.0, &mut length), length) };
        // A leading 1 marks a name given by `asm("name")`.
        String::from_utf8_lossy(bytes.strip_prefix(&[1]).unwrap_or(&bytes)).into_owned()
    }

    pub fn global_make_discardable(self) {
        unsafe { LLVMSetLinkage(self.0, Linkage::LLVMLinkOnceAnyLinkage) }
    }

    pub fn operands(self) -> impl Iterator<Item = ValueRef> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn function_params(self) -> impl Iterator<Item = ValueRef> {
        chain(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam).map(ValueRef)
    }

    pub fn function_blocks(self) -> impl Iterator<Item = BlockRef> {
        chain(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock).map(BlockRef)
    }

    pub fn function_insts(self) -> impl Iterator<Item = ValueRef> {
        self.function_blocks().flat_map(BlockRef::insts)
    }

    fn function_attribute(self, index: u32, name: &str) -> Option<LLVMAttributeRef> {
        let kind = Attribute::get_named_enum_kind_id(name);
        Some(unsafe { LLVMGetEnumAttributeAtIndex(self.0, index, kind) }).filter(|attribute| !attribute.is_null())
    }

    pub fn function_has(self, attribute: &str) -> bool {
        self.function_attribute(LLVMAttributeFunctionIndex, attribute).is_some()
    }

    pub fn function_param_is_result(self, param: u32) -> bool {
        self.function_attribute(param + 1, "sret").is_some()
    }

    pub fn function_byval_type(self, param: u32) -> Option<TypeRef> {
        self.function_attribute(param + 1, "byval").map(|byval| TypeRef(unsafe { LLVMGetTypeAttributeValue(byval) }))
    }

    /// What debug info says of a global.
    pub fn global_variable(self) -> Option<MetadataRef> {
        let mut count = 0;
        unsafe {
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            let mut nodes =
                (0..count as u32).map(|index| MetadataRef(LLVMValueMetadataEntriesGetMetadata(entries, index)));
            let found = nodes.find(|node| matches!(node.kind(), NodeKind::LLVMDIGlobalVariableExpressionMetadataKind));
            LLVMDisposeValueMetadataEntries(entries);
            MetadataRef::optional(LLVMDIGlobalVariableExpressionGetVariable(found?.0))
        }
    }

    /// `None` if a double can't hold it.
    pub fn float_value(self) -> Option<f64> {
        let mut inexact = 0;
        let value = unsafe { LLVMConstRealGetDouble(self.0, &mut inexact) };
        (inexact == 0).then_some(value)
    }

    pub fn data_array_bytes(self) -> Option<Vec<u8>> {
        let mut length = 0;
        unsafe { truth(LLVMIsConstantString(self.0)).then(|| copied(LLVMGetAsString(self.0, &mut length), length)) }
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn field_indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }.to_vec()
    }

    pub fn terminator_successors(self) -> impl Iterator<Item = BlockRef> {
        (0..unsafe { LLVMGetNumSuccessors(self.0) })
            .map(move |index| BlockRef(unsafe { LLVMGetSuccessor(self.0, index) }))
    }

    /// Whether it is a constant that is made of its operands.
    pub fn is_compound(self) -> bool {
        use ValueKind::*;
        matches!(self.kind(), LLVMConstantStructValueKind | LLVMConstantArrayValueKind | LLVMConstantVectorValueKind)
            || self.kind() == LLVMConstantExprValueKind
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockRef(LLVMBasicBlockRef);

impl BlockRef {
    getters! { terminator() -> ValueRef = LLVMGetBasicBlockTerminator => ValueRef; }

    pub fn insts(self) -> impl Iterator<Item = ValueRef> {
        chain(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction).map(ValueRef)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeRef(LLVMTypeRef);

impl TypeRef {
    getters! {
        kind() -> TypeKind = LLVMGetTypeKind;
        is_sized() -> bool = LLVMTypeIsSized => truth;
        int_bits() -> u32 = LLVMGetIntTypeWidth;
        sequence_element() -> TypeRef = LLVMGetElementType => TypeRef;
        struct_field(index: u32) -> TypeRef = LLVMStructGetTypeAtIndex => TypeRef;
        function_result() -> TypeRef = LLVMGetReturnType => TypeRef;
        function_is_variadic() -> bool = LLVMIsFunctionVarArg => truth;
    }

    pub fn stored_bytes(self, target: &TargetData) -> u64 {
        if self.is_sized() { unsafe { LLVMStoreSizeOfType(target.as_mut_ptr(), self.0) } } else { 0 }
    }

    /// The size with padding: the distance between array elements.
    pub fn stride(self, target: &TargetData) -> u64 {
        if self.is_sized() { unsafe { LLVMABISizeOfType(target.as_mut_ptr(), self.0) } } else { 0 }
    }

    pub fn struct_offset(self, target: &TargetData, index: u32) -> u64 {
        unsafe { LLVMOffsetOfElement(target.as_mut_ptr(), self.0, index) }
    }
}

/// A piece of debug info.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MetadataRef(LLVMMetadataRef);

impl MetadataRef {
    fn optional(node: LLVMMetadataRef) -> Option<MetadataRef> {
        (!node.is_null()).then_some(MetadataRef(node))
    }

    getters! {
        kind() -> NodeKind = LLVMGetMetadataKind;
        location_line() -> u32 = LLVMDILocationGetLine;
        location_column() -> u32 = LLVMDILocationGetColumn;
        location_scope() -> MetadataRef = LLVMDILocationGetScope => MetadataRef;
        location_inlined_at() -> Option<MetadataRef> = LLVMDILocationGetInlinedAt => MetadataRef::optional;
        scope_file() -> Option<MetadataRef> = LLVMDIScopeGetFile => MetadataRef::optional;
        subprogram_line() -> u32 = LLVMDISubprogramGetLine;
        variable_file() -> Option<MetadataRef> = LLVMDIVariableGetFile => MetadataRef::optional;
        variable_line() -> u32 = LLVMDIVariableGetLine;
        type_tag() -> u16 = LLVMGetDINodeTag;
    }

    /// The folder and the name.
    pub fn file_path(self) -> [Vec<u8>; 2] {
        [LLVMDIFileGetDirectory, LLVMDIFileGetFilename].map(|part| {
            let mut length = 0;
            unsafe { copied(part(self.0, &mut length), length as usize) }
        })
    }
}

/// Reads the fields of nodes, which the C API only does through a value that wraps the node.
pub struct Nodes {
    context: LLVMContextRef,
    /// Printing a value that the module uses numbers all of the module's metadata first; one made here has no users.
    unused: Context,
    pub empty_expression: MetadataRef,
}

impl Nodes {
    pub fn new(module: &Module) -> Nodes {
        unsafe {
            let builder = LLVMCreateDIBuilder(module.as_mut_ptr());
            let empty_expression = MetadataRef(LLVMDIBuilderCreateExpression(builder, null_mut(), 0));
            LLVMDisposeDIBuilder(builder);
            Nodes { context: module.get_context().raw(), unused: Context::create(), empty_expression }
        }
    }

    pub fn fields(&self, node: MetadataRef) -> Vec<Option<MetadataRef>> {
        unsafe {
            let value = LLVMMetadataAsValue(self.context, node.0);
            let mut fields = vec![null_mut(); LLVMGetMDNodeNumOperands(value) as usize];
            LLVMGetMDNodeOperands(value, fields.as_mut_ptr());
            fields.into_iter().map(|field| ValueRef::optional(field).map(ValueRef::metadata_node)).collect()
        }
    }

    pub fn field(&self, node: MetadataRef, index: usize) -> Option<MetadataRef> {
        *self.fields(node).get(index)?
    }

    pub fn text(&self, node: MetadataRef, index: usize) -> Option<String> {
        let mut length = 0;
        let bytes = unsafe {
            let value = LLVMMetadataAsValue(self.context, self.field(node, index)?.0);
            copied(LLVMGetMDString(value, &mut length), length as usize)
        };
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn printed(&self, node: MetadataRef) -> String {
        unsafe {
            let text = LLVMPrintValueToString(LLVMMetadataAsValue(self.unused.raw(), node.0));
            let printed = CStr::from_ptr(text).to_string_lossy().into_owned();
            LLVMDisposeMessage(text);
            printed
        }
    }
}
