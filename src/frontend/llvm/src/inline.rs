//! Inlining the small functions of C++ libraries, so that iterators and proxies end up in registers as C's would.

mod detours;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{Linkage, Module};
use inkwell::values::{AnyValueEnum, BasicValue, FunctionValue, InstructionValue};
use sextant_ir::Mangled;
use sextant_library::{Operation, built_in, cxx};
use std::collections::HashSet;
use std::ffi::CStr;

/// Callees are simplified before their size is judged.
pub const PIPELINE: &CStr =
    c"cgscc(inline,function(lower-expect,lower-constant-intrinsics,sroa,early-cse,instsimplify,\
simplifycfg<no-switch-to-lookup;no-hoist-common-insts;no-sink-common-insts;no-switch-range-to-icmp>)),globaldce";

/// The analysis recognises the functions that call these by their bodies, which have to stay apart.
const LANDMARKS: [Operation; 3] = [Operation::GetCallable, Operation::AcquireGuard, Operation::BeginCatch];

/// Allows just the libraries' functions to be inlined. Returns whether there is any.
pub fn choose(module: &Module) -> bool {
    let defined: Vec<_> = module.get_functions().filter(|function| function.count_basic_blocks() > 0).collect();
    if !defined.iter().any(|function| Mangled(&function.get_name().to_string_lossy()).is_of_library()) {
        return false;
    }
    detours::remove(module, &defined);
    let [never, always, no_return] = ["noinline", "alwaysinline", "noreturn"].map(Attribute::get_named_enum_kind_id);
    let landmarks: HashSet<_> = LANDMARKS.iter().flat_map(|&it| calls_of(module, it)).filter_map(owner).collect();
    for function in defined {
        let symbol = function.get_name().to_string_lossy();
        let name = Mangled(&symbol);
        function.remove_enum_attribute(AttributeLoc::Function, always);
        function.remove_enum_attribute(AttributeLoc::Function, never);
        let stays = !name.is_of_library()
            || cxx::is_known_by_name(&symbol)
            || function.get_linkage() == Linkage::AvailableExternally
            || function.get_enum_attribute(AttributeLoc::Function, no_return).is_some()
            || (landmarks.contains(&function) && !detours::is_protector(function));
        if stays {
            function.add_attribute(AttributeLoc::Function, module.get_context().create_enum_attribute(never, 0));
        }
    }
    true
}

/// The instructions that use a global or a function, if they give a pointer or an integer.
fn users<'c>(used: impl BasicValue<'c>) -> Vec<InstructionValue<'c>> {
    let instruction = |user: AnyValueEnum<'c>| match user {
        AnyValueEnum::PointerValue(value) => value.as_instruction(),
        AnyValueEnum::IntValue(value) => value.as_instruction(),
        _ => None,
    };
    let uses = std::iter::successors(used.get_first_use(), |used| used.get_next_use());
    uses.filter_map(|used| instruction(used.get_user())).collect()
}

fn calls_of<'c>(module: &Module<'c>, operation: Operation) -> Vec<InstructionValue<'c>> {
    declared(module, operation).flat_map(|callee| users(callee.as_global_value())).collect()
}

fn declared<'c>(module: &Module<'c>, operation: Operation) -> impl Iterator<Item = FunctionValue<'c>> {
    let facts = |function: &FunctionValue| built_in(function.get_name().to_str().ok()?);
    let declarations = module.get_functions().filter(|function| function.count_basic_blocks() == 0);
    declarations.filter(move |function| facts(function).is_some_and(|facts| facts.operation == operation))
}

fn owner(inst: InstructionValue) -> Option<FunctionValue> {
    inst.get_parent()?.get_parent()
}
