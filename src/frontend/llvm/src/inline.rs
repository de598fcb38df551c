//! Inlining the small functions of C++ libraries, so that iterators and proxies end up in registers as C's would.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionOpcode};
use sextant_ir::Mangled;
use std::ffi::CStr;

/// Callees are simplified before their size is judged.
pub const PIPELINE: &CStr =
    c"cgscc(inline,function(lower-expect,lower-constant-intrinsics,sroa,early-cse,instsimplify,\
simplifycfg<no-switch-to-lookup;no-hoist-common-insts;no-sink-common-insts;no-switch-range-to-icmp>)),globaldce";

/// The analysis recognises the functions that call these by their bodies, which have to stay apart.
const LANDMARKS: [&str; 3] = ["R_GetCCallable", "__cxa_guard_acquire", "__cxa_begin_catch"];

/// How the symbols start and end of Rcpp's functions that skip work where a pointer already has some value. Without that
/// test they do the same, and no longer seem to keep an old object or to expect `NULL`.
const NEEDLESS_TESTS: [(&str, &str); 3] = [
    ("_ZN4Rcpp15PreserveStorageI", "5set__EP7SEXPREC"),
    ("_ZN4Rcpp12Rcpp_protectE", "P7SEXPREC"),
    ("_ZN4Rcpp6ShieldI", "D2Ev"),
];

/// Allows just the libraries' functions to be inlined. Returns whether there is any.
pub fn choose(module: &Module) -> bool {
    let [never, always, no_return] = ["noinline", "alwaysinline", "noreturn"].map(Attribute::get_named_enum_kind_id);
    let landmarks: Vec<FunctionValue> = LANDMARKS.iter().flat_map(|name| callers(module, name)).collect();
    let mut found = false;
    for function in module.get_functions().filter(|function| function.get_first_basic_block().is_some()) {
        let symbol = function.get_name().to_string_lossy();
        let name = Mangled(&symbol);
        function.remove_enum_attribute(AttributeLoc::Function, always);
        function.remove_enum_attribute(AttributeLoc::Function, never);
        let stays = !name.is_of_library()
            || name.known().is_some()
            || function.get_linkage() == Linkage::AvailableExternally
            || function.get_enum_attribute(AttributeLoc::Function, no_return).is_some()
            || landmarks.contains(&function);
        if stays {
            function.add_attribute(AttributeLoc::Function, module.get_context().create_enum_attribute(never, 0));
        }
        if NEEDLESS_TESTS.iter().any(|(start, end)| symbol.starts_with(start) && symbol.ends_with(end)) {
            drop_first_test(module, function);
        }
        found |= !stays;
    }
    found
}

fn callers<'c>(module: &Module<'c>, callee: &str) -> Vec<FunctionValue<'c>> {
    use inkwell::values::{AnyValueEnum, BasicValue};
    let first = module.get_function(callee).and_then(|callee| callee.as_global_value().get_first_use());
    let caller = |user: AnyValueEnum<'c>| match user {
        AnyValueEnum::PointerValue(call) => call.as_instruction()?.get_parent()?.get_parent(),
        AnyValueEnum::IntValue(call) => call.as_instruction()?.get_parent()?.get_parent(),
        _ => None,
    };
    std::iter::successors(first, |used| used.get_next_use()).filter_map(|used| caller(used.get_user())).collect()
}

fn drop_first_test(module: &Module, function: FunctionValue) {
    let Some(entry) = function.get_first_basic_block() else { return };
    let test = entry.get_instructions().filter(|inst| inst.get_opcode() == InstructionOpcode::ICmp).last();
    let is_inequality = test.is_some_and(|test| test.get_icmp_predicate() == Some(inkwell::IntPredicate::NE));
    let branch = entry.get_terminator().filter(|last| last.get_opcode() == InstructionOpcode::Br);
    if let Some(branch) = branch.filter(|branch| is_inequality && branch.get_num_operands() == 3) {
        branch.set_operand(0, module.get_context().bool_type().const_all_ones());
    }
}
