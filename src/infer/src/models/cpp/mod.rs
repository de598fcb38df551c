//! What of C++ has no body to follow, or is better understood by name.

mod base_calls;
mod classes;
mod rcpp;
mod runtime;
mod strings;
mod vectors;

pub(super) use base_calls::evaluate_known_call;
pub(super) use rcpp::forwarded_callable;

use super::{Model, Table, Yields, action, api};
use crate::domain::Value;
use crate::machine::Machine;
use sextant_ir::{Function, Known, Linkage, Mangled};

pub(super) fn add(table: &mut Table) {
    runtime::add(table);
    rcpp::add(table);
}

pub(super) fn by_name(function: &Function) -> Option<Model> {
    let name = Mangled(&function.name);
    let is_in_library = function.body.is_none() || function.linkage == Linkage::InlineCopy;
    let known = name.known().and_then(|known| match known {
        Known::String { member, is_const } => strings::member(member, is_const, function),
        Known::VectorStart => Some(vectors::starter()),
        Known::VectorAllocation => Some(vectors::allocator()),
        Known::VectorGrowth(element) => Some(vectors::grower(element)),
        Known::Preserve if function.name.contains("6insert") => Some(preserver(function.params.len())),
        Known::Preserve => Some(Model { uses_objects: false, ..action(|_, _| {}) }.pure()),

        Known::Format if function.params.first().is_some_and(|param| param.is_result) => Some(strings::any_string()),
        Known::Format => Some(runtime::stream_output()),
    });
    known.or_else(|| (is_in_library && name.is_standard()).then(|| runtime::standard(function)).flatten())
}

/// Keeps its last argument from the garbage collector. The token that it gives is only ever handed back.
fn preserver(arity: usize) -> Model {
    fn preserve(machine: &mut Machine, object: &Value) -> Value {
        machine.mark_referenced(object);
        machine.nil()
    }
    match arity {
        2 => api(Yields::Nothing, |m, a| preserve(m, &a[1])),
        _ => api(Yields::Nothing, |m, a| preserve(m, &a[0])),
    }
}
