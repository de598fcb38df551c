//! The functions that code out of view may call.

use crate::Code;
use sextant_ir::{Body, FunctionId, Linkage, Operand, Ty};
use sextant_library::Operation;

/// Each direct call of a library function, by its operation and arguments.
fn library_calls(code: &Code) -> impl Iterator<Item = (Operation, &[Operand])> {
    let calls = code.functions().filter_map(|function| code.body(function)).flat_map(Body::direct_calls);
    calls.filter_map(|(_, callee, arguments)| Some((code.model(callee)?.operation, arguments)))
}

/// Whether R finds a function by its symbol, as it does unless the package turns that off.
fn has_dynamic_symbols(code: &Code) -> bool {
    let mut settings = library_calls(code).filter(|call| call.0 == Operation::UseDynamicSymbols).peekable();
    settings.peek().is_none() || settings.any(|call| call.1.get(1) != Some(&Operand::Int(0)))
}

/// Those that R, Fortran, a library or another package may call once the package is loaded.
pub(super) fn after_loading(code: &Code, loaders: &[FunctionId], pointed_at: &[FunctionId]) -> Vec<FunctionId> {
    let mut called = vec![false; code.summaries.len()];
    for (caller, summary) in code.functions().zip(&code.summaries) {
        summary.callees.iter().filter(|&&callee| callee != caller).for_each(|callee| called[callee.index()] = true);
    }
    let is_named_outside = code.setting.has_fortran || has_dynamic_symbols(code);
    let exported = code.functions().filter(|&function| {
        let about = &code.program[function];
        let is_called_outside = !code.setting.whole || (is_named_outside && !about.is_mangled());
        about.linkage != Linkage::Internal
            && (is_called_outside || !called[function.index()])
            && !["R_init_", "R_unload_"].iter().any(|hook| about.name.starts_with(hook))
    });
    // A loader has its address taken once, for its table. Any other use gives it a second way in.
    let is_loader = |function: &FunctionId| {
        loaders.contains(function) && pointed_at.iter().filter(|other| *other == function).count() <= 1
    };
    exported.chain(pointed_at.iter().copied()).filter(|function| !is_loader(function)).collect()
}

/// Where one is registered through a variable, any function whose address is taken may be it, if its prototype fits.
pub(super) fn finalizers(code: &Code, pointed_at: &[FunctionId]) -> Vec<FunctionId> {
    let (mut found, mut is_any_unnamed) = (Vec::new(), false);
    for (operation, arguments) in library_calls(code) {
        if let Operation::RegisterFinalizer(Some(position)) | Operation::MakeWeakReference(Some(position)) = operation {
            found.extend(arguments.get(position).copied().and_then(Operand::function));
            is_any_unnamed |= !matches!(arguments.get(position), Some(Operand::Function(_) | Operand::Null));
        }
    }
    let fits = |function: &&FunctionId| {
        let about = &code.program[**function];
        about.returns == Ty::Void && matches!(&about.params[..], [only] if only.ty == Ty::Ptr)
    };
    found.extend(pointed_at.iter().filter(|_| is_any_unnamed).filter(fits));
    found
}

/// Those that may run where no call suggests it: finalizers, the methods of ALTREP classes, and signal handlers.
pub(super) fn unannounced(code: &Code, pointed_at: &[FunctionId]) -> Vec<FunctionId> {
    let methods = library_calls(code).filter(|call| call.0 == Operation::RegisterMethod).flat_map(|call| call.1);
    let mut found = finalizers(code, pointed_at);
    found.extend(methods.copied().filter_map(Operand::function));
    let handles_signals = sextant_library::handles_signals(&code.program);
    // `sigaction` gets its handler in a struct, so they are told by their prototype.
    let is_handler = |function: &&FunctionId| {
        let about = &code.program[**function];
        let types: Vec<Ty> = about.params.iter().map(|param| param.ty).collect();
        about.returns == Ty::Void && matches!(types[..], [Ty::Int(32)] | [Ty::Int(32), Ty::Ptr, Ty::Ptr])
    };
    found.extend(pointed_at.iter().filter(|_| handles_signals).filter(is_handler));
    found
}
