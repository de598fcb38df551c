//! Evaluating R code, and environments.

use super::cpp::evaluate_known_call;
use crate::domain::{Evaluation, Facets, Value};
use crate::machine::Machine;
use sextant_ir::Ty;
use sextant_library::{Facts, Operation};
use sextant_shape::{Cause, Type};

pub(super) fn new_environment(machine: &mut Machine, arguments: &[Value]) -> Value {
    keep(machine, arguments);
    machine.new_of_type(Type::Environment, &[])
}

pub(super) fn keep(machine: &mut Machine, arguments: &[Value]) {
    arguments.iter().for_each(|argument| machine.escape(argument));
}

pub(super) fn evaluate(machine: &mut Machine, arguments: &[Value]) -> Value {
    let why = machine.why(Cause::RCode, "it comes from R code, through eval");
    let is_by_library = machine.code.program.is_from_library(machine.site.function);
    is_by_library.then(|| evaluate_known_call(machine, &arguments[0], why)).flatten().unwrap_or_else(|| {
        keep(machine, &arguments[..2]);
        machine.run_r_code(Evaluation::Intended, why);
        let (result, is_variable) = (machine.outsider_with(&[], why), machine.has_type(&arguments[0], &[Type::Symbol]));
        if machine.certain(is_variable) {
            machine.note_bound(&result);
        }
        result
    })
}

pub(super) fn bind(machine: &mut Machine, arguments: &[Value]) {
    machine.note_bindings_changed();
    keep(machine, arguments);
}

/// Whether a call may run R code that its own model hasn't allowed for.
pub(super) fn may_run_handlers(machine: &mut Machine, facts: &Facts, arguments: &[Value]) -> bool {
    let is_among = |machine: &mut Machine, types: &[Type]| {
        let has_type = machine.has_type(&arguments[0], types);
        machine.certain(has_type)
    };
    match facts.operation {
        Operation::AsScalar(Type::Double) => !is_among(machine, &[Type::Logical, Type::Integer, Type::Double]),
        Operation::AsScalar(_) => !is_among(machine, &[Type::Logical, Type::Integer]),
        Operation::Bind(_) | Operation::Keep => true,
        _ => !facts.runs_r(),
    }
}

pub(super) fn try_eval(machine: &mut Machine, arguments: &[Value]) -> Value {
    keep(machine, &arguments[..2]);
    let why = machine.why(Cause::RCode, "it comes from R code, through R_tryEval");
    machine.forget_through(&arguments[2], Facets::INTEGERS, Facets::NONE, why);
    machine.run_r_code(Evaluation::Intended, why);
    Value::unknown(why)
}

/// If the first function returns, the second is called, and the first one's result is the result.
pub(super) fn protected_call(machine: &mut Machine, arguments: &[Value]) -> Value {
    let result = machine.call(&arguments[0], &arguments[1..2], Ty::Ptr);
    if machine.state.path != false.into() {
        let no_jump = machine.int(0);
        machine.call(&arguments[2], &[arguments[3].clone(), no_jump], Ty::Void);
    }
    result
}
