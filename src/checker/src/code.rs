//! Plain facts about the C code, which need no evaluation.

use rustc_hash::FxHashSet;
use sextant_ir::{Function, FunctionId, Global, Operand, Program, SourceType};
use sextant_library::{Library, Operation};

/// Whether a pointer of this type may be meant for a `SEXP`. Without debug info, any may.
pub fn is_sexp(ty: Option<&SourceType>) -> bool {
    ty.is_none_or(|ty| ty.resolved.ends_with("SEXPREC *") || ty.resolved == "void *")
}

/// A static variable's symbol may have its function's name before it, and a number after it.
pub fn global_name(global: &Global) -> String {
    let symbol = sextant_ir::source_name(&global.name);
    symbol.split(['.', ':']).rfind(|part| part.parse::<u32>().is_err()).unwrap_or_default().into()
}

pub fn is_used(function: &Function, param: u32) -> bool {
    function.operands().any(|operand| operand == Operand::Param(param))
}

/// The functions that other code calls or takes the address of.
pub fn referenced(program: &Program) -> FxHashSet<FunctionId> {
    let named_by = |id: FunctionId| program[id].operands().filter(move |&it| it != Operand::Function(id));
    let in_data = program.globals.iter().flat_map(Global::operands);
    program.function_ids().flat_map(named_by).chain(in_data).filter_map(Operand::function).collect()
}

pub fn reaches(program: &Program, library: &Library, from: FunctionId, is_sought: fn(Operation) -> bool) -> bool {
    program.call_path(from, |function| is_sought(library.operation(function))).is_some()
}
