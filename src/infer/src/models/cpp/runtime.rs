//! The support of C++'s own constructs, and the compiled part of its standard library.

use super::super::Yields::{Any, Empty, First, Nothing};
use super::super::{Model, Table, helper, inert, stopper, writer};
use crate::domain::{Facets, Leaf, Origin, Value};
use crate::machine::Machine;
use sextant_ir::{Function, Ty};
use sextant_shape::{Cause, Range};

/// Parts of the symbols of functions that run code of the program's.
const CALLING_BACK: [&str; 5] = ["thread", "future", "once", "rethrow", "terminate"];

pub(super) fn add(table: &mut Table) {
    table.add("_Znwm _Znam _ZnwmSt11align_val_t", helper(Empty, |m, _| m.new_memory(false, false)).throwing());
    table.add("_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", helper(Empty, |m, _| m.new_memory(false, true)));
    table.add("_ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdlPvRKSt9nothrow_t", Model { pure: false, ..inert() });
    table.add("__cxa_allocate_exception", helper(Empty, |m, _| m.new_memory(false, false)));
    table.add("__cxa_throw __cxa_rethrow __cxa_bad_cast __cxa_bad_typeid", stopper().throwing());
    table.add("__cxa_pure_virtual __cxa_call_unexpected", stopper());
    table.add("__cxa_begin_catch __cxa_get_exception_ptr", Model { pure: false, ..inert() }.yielding(Any));
    table.add("__cxa_end_catch __cxa_free_exception __cxa_guard_abort __cxa_atexit __cxa_thread_atexit", inert());
    table.add("__dynamic_cast", inert().yielding(First));
    table.add("__cxa_guard_acquire", helper(Nothing, take_guard));
    table.add("__cxa_guard_release", helper(Nothing, release_guard));
}

fn take_guard(machine: &mut Machine, arguments: &[Value]) -> Value {
    let state = machine.load(&arguments[0], Ty::Int(8));
    let is_first = machine.within(&state, Range::point(0));
    leave_present(machine, &arguments[0]);
    machine.truth(is_first)
}

fn release_guard(machine: &mut Machine, arguments: &[Value]) -> Value {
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
        machine.run_r_code(why);
    }
}

/// Writes to the stream that it is given first, and returns that.
pub(super) fn stream_output() -> Model {
    let run = |machine: &mut Machine, arguments: &[Value]| {
        let why = machine.why(Cause::Data, "it is the state of a stream");
        machine.forget_through(&arguments[0], Facets::NUMBERS, Facets::NONE, why);
        arguments[0].clone()
    };
    helper(First, run).changing(0, Facets::NUMBERS).throwing()
}

/// The standard library knows nothing of R objects, but may link and change the memory that it is given.
pub(super) fn standard(function: &Function) -> Option<Model> {
    let name = function.name.as_str();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match () {
        _ if CALLING_BACK.iter().any(|word| name.contains(word)) => return None,
        _ if function.no_return => stopper().throwing(),
        _ if starts(&["_ZNSa", "_ZSt11_Hash_bytes", "_ZNKSt8__detail20_Prime_rehash_policy"]) => inert(),
        _ if name.ends_with("D1Ev") || name.ends_with("D2Ev") => inert(),
        _ if starts(&["_ZSt18_Rb_tree_increment", "_ZSt18_Rb_tree_decrement"]) => inert().yielding(Any),
        _ if starts(&["_ZNSols", "_ZNSo9_M_insert", "_ZNSo3put", "_ZNSo5flush", "_ZNSo5write", "_ZSt4endl"])
            || starts(&["_ZSt16__ostream_insert", "_ZStlsI", "_ZSt5flush"]) =>
        {
            stream_output()
        }
        _ => writer(Facets::CONTENTS).deeply().yielding(Any).throwing(),
    })
}
