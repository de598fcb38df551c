//! The guards of C++'s static variables, and its streams.

use crate::access;
use sextant_context::havoc;
use sextant_context::prelude::*;
use sextant_memory::r_code;

pub(crate) fn take_guard(cx: &mut Context, arguments: &[Value]) -> Value {
    let state = access::load(cx, &arguments[0], Ty::Int(8));
    let is_first = cx.within(&state, Range::point(0));
    leave_present(cx, &arguments[0]);
    cx.truth(is_first)
}

pub(crate) fn release_guard(cx: &mut Context, arguments: &[Value]) -> Value {
    let done = cx.int(1);
    access::store(cx, &arguments[0], &done, Ty::Int(8));
    leave_present(cx, &arguments[0]);
    Value::Nothing
}

/// An initialiser that is evaluated for a fixed static may really have run in an earlier call.
fn leave_present(cx: &mut Context, guard: &Value) {
    let origin = guard.leaves().find_map(Leaf::object).map(|id| cx.origin(id));
    if matches!(origin, Some(Origin::Global(guard)) if !cx.writers.changing[guard.index()]) {
        let why = cx.why(Cause::State, "it depends on which call initialises a static variable");
        r_code::run_other_routines(cx, why);
    }
}

pub(crate) fn write_stream(cx: &mut Context, stream: &Value) -> Value {
    let why = cx.why(Cause::Data, "it is the state of a stream");
    havoc::through(cx, stream, Facets::NUMBERS, Facets::NONE, why);
    stream.clone()
}
