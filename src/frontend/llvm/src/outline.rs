//! Which symbols use which, so that the functions that nothing reaches can go before any work is spent on them.

use crate::debug::DebugInfo;
use crate::raw::{self, Linkage::*, ValueKind::*, ValueRef};
use inkwell::module::Module;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::protocol::{Need, Outline, Symbol};

fn symbols(module: &Module) -> impl Iterator<Item = ValueRef> {
    raw::functions(module).chain(raw::globals(module)).chain(raw::aliases(module))
}

pub fn of(module: &Module) -> Outline {
    let positions: FxHashMap<ValueRef, u32> = symbols(module).zip(0..).collect();
    let mut debug = DebugInfo::new(module);
    let describe = |symbol: ValueRef| Symbol {
        name: (!is_private(symbol)).then(|| symbol.name()),
        need: need(symbol, &mut debug),
        uses: uses(symbol, &positions),
    };
    symbols(module).map(describe).collect()
}

fn is_private(symbol: ValueRef) -> bool {
    matches!(symbol.global_linkage(), LLVMInternalLinkage | LLVMPrivateLinkage)
}

fn need(symbol: ValueRef, debug: &mut DebugInfo) -> Need {
    let linkage = symbol.global_linkage();
    let is_copy = matches!(linkage, LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage | LLVMAvailableExternallyLinkage);
    if is_copy || is_private(symbol) || symbol.global_is_declaration() {
        return Need::IfThisFileUses;
    }
    let function = if symbol.kind() == LLVMGlobalAliasValueKind { symbol.alias_target() } else { symbol };
    if function.kind() != LLVMFunctionValueKind || sextant_ir::source_name(&symbol.name()) == symbol.name() {
        return Need::Always;
    }
    // A user may ask for the type of any function that returns one of R's objects.
    match function.function_subprogram().and_then(|subprogram| debug.signature(subprogram)) {
        Some((result, _)) if result.resolved == "struct SEXPREC *" => Need::Always,
        _ => Need::IfAnyFileUses,
    }
}

fn uses(symbol: ValueRef, positions: &FxHashMap<ValueRef, u32>) -> Vec<u32> {
    let mut pending: Vec<ValueRef> = match symbol.kind() {
        LLVMFunctionValueKind => symbol.function_insts().flat_map(ValueRef::operands).collect(),
        LLVMGlobalAliasValueKind => vec![symbol.alias_target()],
        _ => symbol.global_initializer().into_iter().collect(),
    };
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match value.kind() {
            LLVMFunctionValueKind | LLVMGlobalVariableValueKind | LLVMGlobalAliasValueKind if seen.insert(value) => {
                found.push(positions[&value]);
            }
            _ if value.is_compound() && seen.insert(value) => pending.extend(value.operands()),
            _ => {}
        }
    }
    found
}

/// Removes these functions, and what only they use.
pub fn remove(module: &Module, unreached: &[String]) -> Result<(), String> {
    if unreached.is_empty() {
        return Ok(());
    }
    let names: FxHashSet<&str> = unreached.iter().map(String::as_str).collect();
    symbols(module).filter(|symbol| names.contains(symbol.name().as_str())).for_each(ValueRef::global_make_discardable);
    raw::run_passes(module, c"globaldce")
}
