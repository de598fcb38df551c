//! A module's functions, globals and aliases.

use crate::body::{self, Binding};
use crate::constant::Constants;
use crate::debug::DebugInfo;
use crate::prepare;
use crate::raw::{self, MetadataRef, ValueRef};
use inkwell::module::Module;
use itertools::Itertools;
use sextant_ir::{Function, FunctionId, Global, GlobalId, Linkage, Operand, Param, Program};

pub fn lower(module: &Module) -> Program {
    let (markers, functions): (Vec<_>, Vec<_>) = raw::functions(module).partition(|f| body::is_marker(&f.name()));
    let markers = markers.into_iter().map(|marker| (marker, marker.name())).collect();
    let globals: Vec<_> = raw::globals(module).collect();
    let mut constants = Constants { target: prepare::target_data(module), symbols: <_>::default() };
    constants.symbols.extend(functions.iter().zip(0..).map(|(&f, id)| (f, Operand::Function(FunctionId(id)))));
    constants.symbols.extend(globals.iter().zip(0..).map(|(&g, id)| (g, Operand::Global(GlobalId(id), 0))));

    // Other files may name an alias, so a function gets a copy under that name.
    let mut copies = Vec::new();
    let mut aliased_globals = Vec::new();
    for alias in raw::aliases(module).filter(|&alias| linkage(alias) != Linkage::Internal) {
        match constants.operand(alias.alias_target()) {
            Operand::Function(original) => {
                if linkage(alias) == Linkage::Mergeable {
                    let copy = FunctionId((functions.len() + copies.len()) as u32);
                    constants.symbols.insert(alias, Operand::Function(copy));
                }
                copies.push((alias, original));
            }
            Operand::Global(id, _) => aliased_globals.push(id),
            _ => {}
        }
    }

    let mut debug = DebugInfo::new(module);
    let mut program = Program::default();
    program.functions.extend(functions.iter().map(|&f| function(f, &constants, &markers, &mut debug)));
    for (alias, original) in copies {
        program.functions.push(Function { name: alias.name(), linkage: linkage(alias), ..program[original].clone() });
    }
    program.globals.extend(globals.iter().zip(0..).map(|(&global, id)| {
        let constant = global.global_is_constant();
        // Another file may write to it under its other name, so its contents are unknown.
        let known = constant || !aliased_globals.contains(&GlobalId(id));
        let initializer = constants.initializer(global).filter(|_| known);
        let is_literal = constant && global.name().starts_with(".str");
        let place = (!is_literal).then(|| debug.global_place(global)).flatten();
        Global { name: global.name(), linkage: linkage(global), constant, place, initializer }
    }));
    let hidden = functions.iter().chain(&globals).filter(|symbol| symbol.global_is_hidden());
    program.hidden = hidden.map(|symbol| symbol.name()).collect();
    program.files = std::mem::take(&mut debug.files);
    program
}

fn linkage(symbol: ValueRef) -> Linkage {
    use raw::Linkage::*;
    match symbol.global_linkage() {
        LLVMInternalLinkage | LLVMPrivateLinkage | LLVMAppendingLinkage => Linkage::Internal,
        LLVMAvailableExternallyLinkage => Linkage::InlineCopy,
        LLVMExternalLinkage | LLVMExternalWeakLinkage => Linkage::External,
        _ => Linkage::Mergeable,
    }
}

fn function(value: ValueRef, constants: &Constants, markers: &body::Markers, debug: &mut DebugInfo) -> Function {
    let param = |(param, index): (ValueRef, u32)| Param {
        name: Some(param.name()).filter(|name| !name.is_empty()),
        ty: constants.ty(param.ty()),
        source_type: None,
        copied_bytes: value.function_byval_type(index).map(|ty| ty.stride(&constants.target)),
        is_result: value.function_param_is_result(index),
    };
    let mut function = Function {
        linkage: linkage(value),
        params: value.function_params().zip(0..).map(param).collect(),
        variadic: value.global_type().function_is_variadic(),
        no_return: value.function_has("noreturn"),
        no_throw: value.function_has("nounwind"),
        ..Function::declaration(value.name(), constants.ty(value.global_type().function_result()))
    };
    if value.global_is_declaration() {
        return function;
    }
    let subprogram = value.function_subprogram();
    function.place = subprogram.and_then(|subprogram| debug.function_place(subprogram));
    let (body, bindings) = body::lower(value, function.place.map(|place| place.file), constants, markers, debug);
    function.body = Some(body);
    if let Some(subprogram) = subprogram {
        describe(&mut function, subprogram, &bindings, debug);
    }
    function
}

/// Gives the result and the parameters the names and types that the source has.
fn describe(function: &mut Function, subprogram: MetadataRef, bindings: &[Binding], debug: &mut DebugInfo) {
    let Some((result, count)) = debug.signature(subprogram) else { return };
    function.source_type = Some(result);

    let declared: Vec<(usize, MetadataRef)> = (debug.retained_variables(subprogram).into_iter())
        .chain(bindings.iter().map(|binding| binding.variable))
        .unique()
        .filter_map(|variable| Some((debug.parameter_position(subprogram, variable)?, variable)))
        .take(count)
        .collect();
    // The ABI may split or add parameters, and optimisation may drop some; then only a binding tells which is which.
    let first = function.params.iter().take_while(|param| param.is_result).count();
    let one_to_one = first + count == function.params.len();
    for (index, param) in function.params.iter_mut().enumerate().filter(|(_, param)| !param.is_result) {
        let bound = (bindings.iter())
            .filter(|binding| binding.param == Some(index as u32))
            .find_map(|binding| declared.iter().find(|(_, variable)| *variable == binding.variable));
        // Clang calls the pieces of a class that goes in registers `x.coerce0` and so on.
        let stem = param.name.as_deref().and_then(|name| name.split('.').next());
        let named =
            || declared.iter().find(|(_, name)| stem.is_some() && debug.variable_name(*name).as_deref() == stem);
        let positional = || declared.iter().find(|(position, _)| one_to_one && first + position == index);
        if let Some(&(_, variable)) = bound.or_else(named).or_else(positional) {
            param.name = debug.variable_name(variable).or(param.name.take());
            param.source_type = Some(debug.variable_type(variable));
        }
    }
}
