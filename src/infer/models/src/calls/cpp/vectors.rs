//! The storage of libstdc++'s `std::vector`: pointers to the start, to the end and to the end of the capacity.
//!
//! An empty vector gets a block whose address may be null, and a vector that grows keeps its block, as no pointer to
//! the old one may be used again. Its size is then always the distance between two addresses in one block.

use crate::{access, objects};
use sextant_context::prelude::*;
use sextant_memory::numbers;

const END: i64 = 8;
const CAPACITY: i64 = 16;

pub(crate) fn start(cx: &mut Context, arguments: &[Value]) -> Value {
    let block = objects::new_memory(cx, false, true);
    for offset in [0, END, CAPACITY] {
        let field = numbers::field(cx, &arguments[0], offset);
        access::store(cx, &field, &block, Ty::Ptr);
    }
    Value::Nothing
}

/// Inserts the element that the last argument refers to: at the position before that, if there is one.
pub(crate) fn grow(cx: &mut Context, arguments: &[Value], ty: Ty) -> Value {
    let [end_field, capacity_field] = [END, CAPACITY].map(|offset| numbers::field(cx, &arguments[0], offset));
    let end = access::load(cx, &end_field, Ty::Ptr);
    let (position, element) = match &arguments[2] {
        Value::Nothing => (&end, &arguments[1]),
        element => (&arguments[1], element),
    };
    let element = if let Ty::Float(_) = ty { cx.data_dependent() } else { access::load(cx, element, ty) };
    match *position == end {
        true => access::store(cx, &end, &element, ty),
        false => access::store_somewhere(cx, &end, ty),
    }
    let (next, capacity) = (numbers::field(cx, &end, ty.bytes().into()), numbers::somewhere_in(cx, &end));
    access::store(cx, &end_field, &next, Ty::Ptr);
    access::store(cx, &capacity_field, &capacity, Ty::Ptr);
    Value::Nothing
}
