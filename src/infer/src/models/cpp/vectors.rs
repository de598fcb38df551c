//! The storage of libstdc++'s `std::vector`: pointers to the start, to the end and to the end of the capacity.
//!
//! An empty vector gets a block whose address may be null, and a vector that grows keeps its block, as no pointer to
//! the old one may be used again. Its size is then always the distance between two addresses in one block.

use crate::domain::Value;
use crate::machine::Machine;
use sextant_ir::Ty;

const END: i64 = 8;
const CAPACITY: i64 = 16;

pub(in crate::models) fn start(machine: &mut Machine, arguments: &[Value]) -> Value {
    let block = machine.new_memory(false, true);
    for offset in [0, END, CAPACITY] {
        let field = machine.field(&arguments[0], offset);
        machine.store(&field, &block, Ty::Ptr);
    }
    Value::Nothing
}

/// Inserts the element that the last argument refers to: at the position before that, if there is one.
pub(in crate::models) fn grow(machine: &mut Machine, arguments: &[Value], ty: Ty) -> Value {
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
