//! Taking out of Rcpp and cpp11 what changes nothing in a call that returns, but hides the straight way.

use super::{calls_of, declared, owner, users};
use inkwell::IntPredicate;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue, InstructionOpcode, InstructionValue, IntValue};
use sextant_library::{Link, Operation, cxx};

pub fn remove<'c>(module: &Module<'c>, defined: &[FunctionValue<'c>]) {
    for &function in defined {
        let symbol = function.get_name().to_string_lossy();
        if cxx::starts_with_needless_test(&symbol) {
            drop_first_test(module, function);
        }
        if cxx::is_sugar(&symbol) {
            keep_choices_in_memory(module, function);
        }
    }
    drop_protection(module);
}

fn drop_first_test(module: &Module, function: FunctionValue) {
    let Some(entry) = function.get_first_basic_block() else { return };
    let test = entry.get_instructions().filter(|inst| inst.get_opcode() == InstructionOpcode::ICmp).last();
    let is_inequality = test.is_some_and(|test| test.get_icmp_predicate() == Some(IntPredicate::NE));
    let branch = entry.get_terminator().filter(|last| last.get_opcode() == InstructionOpcode::Br);
    if let Some(branch) = branch.filter(|branch| is_inequality && branch.get_num_operands() == 3) {
        branch.set_operand(0, module.get_context().bool_type().const_all_ones());
    }
}

/// Sugar's comparisons choose between pointers to members. These are constant structs, which the owned IR has only as
/// the contents of globals.
fn keep_choices_in_memory<'c>(module: &Module<'c>, function: FunctionValue<'c>) {
    let builder = module.get_context().create_builder();
    let Some(first) = function.get_first_basic_block().and_then(|entry| entry.get_first_instruction()) else { return };
    builder.position_before(&first);

    let is_choice = |inst: &InstructionValue| {
        matches!(inst.get_opcode(), InstructionOpcode::Select | InstructionOpcode::Phi)
            && inst.get_type().is_struct_type()
    };
    for choice in crate::large::instructions(function).filter(is_choice).collect::<Vec<_>>() {
        for index in 0..choice.get_num_operands() {
            let operand = choice.get_operand(index).and_then(|operand| operand.value());
            let Some(BasicValueEnum::StructValue(constant)) = operand else { continue };
            if !constant.is_const() {
                continue;
            }
            let global = module.add_global(constant.get_type(), None, "member");
            global.set_linkage(Linkage::Internal);
            global.set_initializer(&constant);
            if let Ok(loaded) = builder.build_load(constant.get_type(), global.as_pointer_value(), "") {
                choice.set_operand(index, loaded);
            }
        }
    }
}

pub fn is_protector(function: FunctionValue) -> bool {
    cxx::is_protector(&function.get_name().to_string_lossy())
}

/// Leaves of `cpp11::unwind_protect` just the call of its code. The rest turns an R error into an exception, which the
/// analysis allows for wherever cpp11 is used.
fn drop_protection(module: &Module) {
    let in_protector = |inst: &InstructionValue| owner(*inst).is_some_and(is_protector);
    for global in module.get_globals() {
        if let Some(value) = cxx::protectors_static(&global.get_name().to_string_lossy()) {
            let loads = users(global).into_iter().filter(|inst| inst.get_opcode() == InstructionOpcode::Load);
            loads.for_each(|load| replace(load, value));
        }
    }
    calls_of(module, Operation::SetJump).into_iter().filter(in_protector).for_each(|call| replace(call, 0));
    let originals = [(Operation::CallWithCleanup, true), (Operation::SetLink(0, Link::Head), false)]
        .map(|(operation, runs_code)| declared(module, operation).map(move |it| (it, runs_code)).collect::<Vec<_>>());
    for (original, runs_code) in originals.concat() {
        let calls: Vec<_> = users(original.as_global_value()).into_iter().filter(in_protector).collect();
        let original = Some(original).filter(|_| !calls.is_empty());
        if let Some(stand_in) = original.and_then(|original| stand_in(module, original, runs_code)) {
            for call in calls {
                call.set_operand(call.get_num_operands() - 1, stand_in.as_global_value());
            }
        }
    }
}

fn replace(inst: InstructionValue, constant: u64) {
    if let (Ok(value), false) = (IntValue::try_from(inst), inst.is_terminator()) {
        value.replace_all_uses_with(value.get_type().const_int(constant, false));
        inst.erase_from_basic_block();
    }
}

/// A function like another that returns its first argument, or with `runs_code`, what that returns for the second.
fn stand_in<'c>(module: &Module<'c>, original: FunctionValue<'c>, runs_code: bool) -> Option<FunctionValue<'c>> {
    let (context, pointer) = (module.get_context(), module.get_context().ptr_type(Default::default()));
    let is_as_expected = original.get_type().get_return_type() == Some(pointer.into())
        && original.get_param_iter().take(2).filter(|param| param.is_pointer_value()).count() == 2;
    is_as_expected.then_some(())?;
    let function = module.add_function("unprotected", original.get_type(), Some(Linkage::Internal));
    let always = context.create_enum_attribute(Attribute::get_named_enum_kind_id("alwaysinline"), 0);
    function.add_attribute(AttributeLoc::Function, always);
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(function, ""));
    let (mut result, data) = (function.get_nth_param(0)?, function.get_nth_param(1)?);
    if runs_code {
        let signature = pointer.fn_type(&[pointer.into()], false);
        let call = builder.build_indirect_call(signature, result.into_pointer_value(), &[data.into()], "").ok()?;
        result = call.try_as_basic_value().basic()?;
    }
    builder.build_return(Some(&result)).ok()?;
    Some(function)
}
