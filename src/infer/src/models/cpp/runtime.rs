//! The guards of C++'s static variables, and its streams.

use crate::domain::{Facets, Leaf, Origin, Value};
use crate::machine::Machine;
use sextant_ir::Ty;
use sextant_shape::{Cause, Range};

pub(in crate::models) fn take_guard(machine: &mut Machine, arguments: &[Value]) -> Value {
    let state = machine.load(&arguments[0], Ty::Int(8));
    let is_first = machine.within(&state, Range::point(0));
    leave_present(machine, &arguments[0]);
    machine.truth(is_first)
}

pub(in crate::models) fn release_guard(machine: &mut Machine, arguments: &[Value]) -> Value {
    let done = machine.int(1);
    machine.store(&arguments[0], &done, Ty::Int(8));
    leave_present(machine, &arguments[0]);
    Value::Nothing
}

/// An initialiser that is evaluated for a fixed static may really have run in an earlier call.
fn leave_present(machine: &mut Machine, guard: &Value) {
    let origin = guard.leaves().find_map(Leaf::object).map(|id| machine.identity(id).origin);
    if matches!(origin, Some(Origin::Global(guard)) if !machine.writers.changing[guard.index()]) {
        let why = machine.why(Cause::State, "it depends on which call initialises a static variable");
        machine.run_other_routines(why);
    }
}

pub(in crate::models) fn write_stream(machine: &mut Machine, stream: &Value) -> Value {
    let why = machine.why(Cause::Data, "it is the state of a stream");
    machine.forget_through(stream, Facets::NUMBERS, Facets::NONE, why);
    stream.clone()
}
