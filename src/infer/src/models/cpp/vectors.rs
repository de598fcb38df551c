//! The storage of libstdc++'s `std::vector`: pointers to the start, to the end and to the end of the capacity.
//!
//! An empty vector gets a block whose address may be null, and a vector that grows keeps its block, as no pointer to
//! the old one may be used again. Its size is then always the distance between two addresses in one block.

use super::super::Yields::{Empty, Nothing};
use super::super::{Model, helper};
use crate::domain::{Facets, Value};
use crate::machine::Machine;
use sextant_ir::Ty;

const END: i64 = 8;
const CAPACITY: i64 = 16;

pub(super) fn allocator() -> Model {
    helper(Empty, |m, _| m.new_memory(false, true)).throwing()
}

pub(super) fn starter() -> Model {
    Model { links: false, ..helper(Nothing, start) }.changing(0, Facets::POINTERS)
}

pub(super) fn grower(element: Ty) -> Model {
    let model = match element {
        Ty::Int(32) => helper(Nothing, |m, a| grow(m, a, Ty::Int(32))),
        Ty::Int(_) => helper(Nothing, |m, a| grow(m, a, Ty::Int(64))),
        _ => helper(Nothing, |m, a| grow(m, a, Ty::Float(8))),
    };
    Model { links: false, ..model }.changing(0, Facets::CONTENTS).deeply().throwing()
}

fn start(machine: &mut Machine, arguments: &[Value]) -> Value {
    let block = machine.new_memory(false, true);
    for offset in [0, END, CAPACITY] {
        let field = machine.field(&arguments[0], offset);
        machine.store(&field, &block, Ty::Ptr);
    }
    Value::Nothing
}

/// Inserts the element that the last argument refers to: at the position before that, if there is one.
fn grow(machine: &mut Machine, arguments: &[Value], ty: Ty) -> Value {
    let [end_field, capacity_field] = [END, CAPACITY].map(|offset| machine.field(&arguments[0], offset));
    let end = machine.load(&end_field, Ty::Ptr);
    let (position, element) = match &arguments[2] {
        Value::Nothing => (&end, &arguments[1]),
        element => (&arguments[1], element),
    };
    let element = if let Ty::Float(_) = ty { machine.data_dependent() } else { machine.load(element, ty) };
    match *position == end {
        true => machine.store(&end, &element, ty),
        false => machine.store_somewhere(&end, ty),
    }
    let (next, capacity) = (machine.field(&end, ty.bytes().into()), machine.somewhere_in(&end));
    machine.store(&end_field, &next, Ty::Ptr);
    machine.store(&capacity_field, &capacity, Ty::Ptr);
    Value::Nothing
}
