//! Evaluating R code, and environments.

use super::cpp::base_calls::evaluate_known_call;
use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{havoc, references};
use sextant_library::{Facts, Operation};
use sextant_memory::r_code;

pub(super) fn new_environment(cx: &mut Context, arguments: &[Value]) -> Value {
    keep(cx, arguments);
    objects::new_of_type(cx, Type::Environment, &[])
}

pub(super) fn keep(cx: &mut Context, arguments: &[Value]) {
    arguments.iter().for_each(|argument| cx.escape(argument));
}

pub(super) fn evaluate(cx: &mut Context, arguments: &[Value]) -> Value {
    let why = cx.why(Cause::RCode, "it comes from R code, through eval");
    let is_by_library = cx.code.program.is_from_library(cx.site.function);
    is_by_library.then(|| evaluate_known_call(cx, &arguments[0], why)).flatten().unwrap_or_else(|| {
        keep(cx, &arguments[..2]);
        r_code::run(cx, Evaluation::Intended, why);
        let (result, is_variable) = (cx.opaque_with(&[], why), cx.has_type(&arguments[0], &[Type::Symbol]));
        if cx.certain(is_variable) {
            references::note_bound(cx, &result);
        }
        result
    })
}

pub(super) fn bind(cx: &mut Context, arguments: &[Value]) {
    cx.hidden.set_rebound(true);
    keep(cx, arguments);
}

/// Whether a call may run R code that its own model hasn't allowed for.
pub(super) fn may_run_handlers(cx: &mut Context, facts: &Facts, arguments: &[Value]) -> bool {
    let is_among = |cx: &mut Context, types: &[Type]| {
        let has_type = cx.has_type(&arguments[0], types);
        cx.certain(has_type)
    };
    match facts.operation {
        Operation::AsScalar(Type::Double) => !is_among(cx, &[Type::Logical, Type::Integer, Type::Double]),
        Operation::AsScalar(_) => !is_among(cx, &[Type::Logical, Type::Integer]),
        Operation::Bind(_) | Operation::Keep => true,
        _ => !facts.runs_r(),
    }
}

pub(super) fn try_eval(cx: &mut Context, arguments: &[Value]) -> Value {
    keep(cx, &arguments[..2]);
    let why = cx.why(Cause::RCode, "it comes from R code, through R_tryEval");
    havoc::through(cx, &arguments[2], Facets::INTEGERS, Facets::NONE, why);
    r_code::run(cx, Evaluation::Intended, why);
    Value::unknown(why)
}
