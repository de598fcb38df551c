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
pub fn call_before(module: &Module, inst: Value, intrinsic: &str) {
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
pub fn insert_mark(module: &Module, name: &str, before: Value, numbers: [i32; 2], others: &[Value]) {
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
    pub variable: Node,
    pub location: Option<Node>,
    /// The value or the `alloca` that holds it.
    pub holder: Option<Value>,
}

unsafe fn copied(start: *const c_char, length: usize) -> Vec<u8> {
    if start.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec() }
}

fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    successors(present(first), move |&item| present(unsafe { next(item) }))
}

pub fn functions(module: &Module) -> impl Iterator<Item = Value> {
    chain(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) }, LLVMGetNextFunction).map(Value)
}

pub fn globals(module: &Module) -> impl Iterator<Item = Value> {
    chain(unsafe { LLVMGetFirstGlobal(module.as_mut_ptr()) }, LLVMGetNextGlobal).map(Value)
}

pub fn aliases(module: &Module) -> impl Iterator<Item = Value> {
    chain(unsafe { LLVMGetFirstGlobalAlias(module.as_mut_ptr()) }, LLVMGetNextGlobalAlias).map(Value)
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
pub use edit::Editor;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(LLVMValueRef);

impl Value {
    fn optional(value: LLVMValueRef) -> Option<Value> {
        (!value.is_null()).then_some(Value(value))
    }

    getters! {
        kind() -> ValueKind = LLVMGetValueKind;
        ty() -> Type = LLVMTypeOf => Type;
        operand(index: u32) -> Value = LLVMGetOperand => Value;
        operand_count() -> u32 = LLVMGetNumOperands => i32::unsigned_abs;

        global_linkage() -> Linkage = LLVMGetLinkage;
        global_type() -> Type = LLVMGlobalGetValueType => Type;
        global_is_constant() -> bool = LLVMIsGlobalConstant => truth;
        global_initializer() -> Option<Value> = LLVMGetInitializer => Value::optional;
        global_is_declaration() -> bool = LLVMIsDeclaration => truth;
        alias_target() -> Value = LLVMAliasGetAliasee => Value;
        function_subprogram() -> Option<Node> = LLVMGetSubprogram => Node::optional;

        int_signed() -> i64 = LLVMConstIntGetSExtValue;
        constant_opcode() -> Opcode = LLVMGetConstOpcode;
        constant_element(index: u32) -> Option<Value> = LLVMGetAggregateElement => Value::optional;
        gep_source_type() -> Type = LLVMGetGEPSourceElementType => Type;

        inst_opcode() -> Opcode = LLVMGetInstructionOpcode;
        inst_location() -> Option<Node> = LLVMInstructionGetDebugLoc => Node::optional;
        arithmetic_is_nsw() -> bool = LLVMGetNSW => truth;
        or_is_disjoint() -> bool = LLVMGetIsDisjoint => truth;
        zext_is_non_negative() -> bool = LLVMGetNNeg => truth;
        icmp_predicate() -> IntPredicate = LLVMGetICmpPredicate;
        fcmp_outcomes() -> u8 = LLVMGetFCmpPredicate => |predicate| predicate as u8;
        call_target() -> Value = LLVMGetCalledValue => Value;
        call_argument_count() -> u32 = LLVMGetNumArgOperands;
        phi_block(index: u32) -> Block = LLVMGetIncomingBlock => Block;
        branch_condition() -> Value = LLVMGetCondition => Value;
        metadata_node() -> Node = LLVMValueAsMetadata => Node;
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

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn function_params(self) -> impl Iterator<Item = Value> {
        chain(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam).map(Value)
    }

    pub fn function_blocks(self) -> impl Iterator<Item = Block> {
        chain(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock).map(Block)
    }

    fn function_attribute(self, index: u32, name: &str) -> Option<LLVMAttributeRef> {
        let kind = Attribute::get_named_enum_kind_id(name);
        Some(unsafe { LLVMGetEnumAttributeAtIndex(self.0, index, kind) }).filter(|attribute| !attribute.is_null())
    }

    pub fn function_never_returns(self) -> bool {
        self.function_attribute(LLVMAttributeFunctionIndex, "noreturn").is_some()
    }

    pub fn function_never_throws(self) -> bool {
        self.function_attribute(LLVMAttributeFunctionIndex, "nounwind").is_some()
    }

    pub fn function_param_is_result(self, param: u32) -> bool {
        self.function_attribute(param + 1, "sret").is_some()
    }

    pub fn function_byval_type(self, param: u32) -> Option<Type> {
        self.function_attribute(param + 1, "byval").map(|byval| Type(unsafe { LLVMGetTypeAttributeValue(byval) }))
    }

    /// What debug info says of a global.
    pub fn global_variable(self) -> Option<Node> {
        let mut count = 0;
        unsafe {
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            let mut nodes = (0..count as u32).map(|index| Node(LLVMValueMetadataEntriesGetMetadata(entries, index)));
            let found = nodes.find(|node| matches!(node.kind(), NodeKind::LLVMDIGlobalVariableExpressionMetadataKind));
            LLVMDisposeValueMetadataEntries(entries);
            Node::optional(LLVMDIGlobalVariableExpressionGetVariable(found?.0))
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

    pub fn terminator_successors(self) -> impl Iterator<Item = Block> {
        (0..unsafe { LLVMGetNumSuccessors(self.0) }).map(move |index| Block(unsafe { LLVMGetSuccessor(self.0, index) }))
    }

    pub fn is_load(self) -> bool {
        !unsafe { LLVMIsALoadInst(self.0) }.is_null()
    }

    pub fn is_alloca(self) -> bool {
        !unsafe { LLVMIsAAllocaInst(self.0) }.is_null()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(LLVMBasicBlockRef);

impl Block {
    getters! { terminator() -> Value = LLVMGetBasicBlockTerminator => Value; }

    pub fn insts(self) -> impl Iterator<Item = Value> {
        chain(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction).map(Value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(LLVMTypeRef);

impl Type {
    getters! {
        kind() -> TypeKind = LLVMGetTypeKind;
        is_sized() -> bool = LLVMTypeIsSized => truth;
        int_bits() -> u32 = LLVMGetIntTypeWidth;
        sequence_element() -> Type = LLVMGetElementType => Type;
        struct_field(index: u32) -> Type = LLVMStructGetTypeAtIndex => Type;
        function_result() -> Type = LLVMGetReturnType => Type;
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
pub struct Node(LLVMMetadataRef);

impl Node {
    fn optional(node: LLVMMetadataRef) -> Option<Node> {
        (!node.is_null()).then_some(Node(node))
    }

    getters! {
        kind() -> NodeKind = LLVMGetMetadataKind;
        location_line() -> u32 = LLVMDILocationGetLine;
        location_column() -> u32 = LLVMDILocationGetColumn;
        location_scope() -> Node = LLVMDILocationGetScope => Node;
        location_inlined_at() -> Option<Node> = LLVMDILocationGetInlinedAt => Node::optional;
        scope_file() -> Option<Node> = LLVMDIScopeGetFile => Node::optional;
        subprogram_line() -> u32 = LLVMDISubprogramGetLine;
        variable_file() -> Option<Node> = LLVMDIVariableGetFile => Node::optional;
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
    pub empty_expression: Node,
}

impl Nodes {
    pub fn new(module: &Module) -> Nodes {
        unsafe {
            let builder = LLVMCreateDIBuilder(module.as_mut_ptr());
            let empty_expression = Node(LLVMDIBuilderCreateExpression(builder, null_mut(), 0));
            LLVMDisposeDIBuilder(builder);
            Nodes { context: module.get_context().raw(), unused: Context::create(), empty_expression }
        }
    }

    pub fn fields(&self, node: Node) -> Vec<Option<Node>> {
        unsafe {
            let value = LLVMMetadataAsValue(self.context, node.0);
            let mut fields = vec![null_mut(); LLVMGetMDNodeNumOperands(value) as usize];
            LLVMGetMDNodeOperands(value, fields.as_mut_ptr());
            fields.into_iter().map(|field| Value::optional(field).map(Value::metadata_node)).collect()
        }
    }

    pub fn field(&self, node: Node, index: usize) -> Option<Node> {
        *self.fields(node).get(index)?
    }

    pub fn text(&self, node: Node, index: usize) -> Option<String> {
        let mut length = 0;
        let bytes = unsafe {
            let value = LLVMMetadataAsValue(self.context, self.field(node, index)?.0);
            copied(LLVMGetMDString(value, &mut length), length as usize)
        };
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn printed(&self, node: Node) -> String {
        unsafe {
            let text = LLVMPrintValueToString(LLVMMetadataAsValue(self.unused.raw(), node.0));
            let printed = CStr::from_ptr(text).to_string_lossy().into_owned();
            LLVMDisposeMessage(text);
            printed
        }
    }
}
