//! Arithmetic on addresses.

use crate::numbers::{self, MAX_TERM_SIZE};
use sextant_context::prelude::*;
use sextant_context::record;

/// A number or a pointer, plus an amount.
pub fn advanced(cx: &mut Context, value: &Value, amount: Term) -> Value {
    let mut cases = value.cases();
    for (_, leaf) in &mut cases {
        match leaf {
            Leaf::Number(term) | Leaf::Pointer(_, term) => *term = cx.algebra.terms.add(*term, amount),
            Leaf::Header { .. } | Leaf::Function(_) => return cx.data_dependent(),
            _ => {}
        }
    }
    Value::of(&cases, value.is_loose())
}

/// The address that is some bytes on from another.
pub fn field(cx: &mut Context, aggregate: &Value, offset: i64) -> Value {
    let offset = cx.algebra.terms.int(offset);
    advanced(cx, aggregate, offset)
}

/// `pointer + index * stride`
pub fn indexed(cx: &mut Context, pointer: &Value, index: &Value, stride: i64) -> Value {
    let index = numbers::unwrapped_size(cx, index);
    cx.map(&index, |cx, leaf| match leaf {
        Leaf::Number(index) if cx.algebra.terms.size(index) <= MAX_TERM_SIZE => {
            let amount = cx.algebra.terms.scale(index, stride);
            advanced(cx, pointer, amount)
        }
        _ => {
            cx.escape(&Value::One(leaf));
            somewhere_in(cx, pointer)
        }
    })
}

/// The null pointer has no elements, so the index can only be 0 where an empty container's data is null.
pub fn element_of(cx: &mut Context, array: &Value, index: &Value, stride: i64) -> Value {
    let null = Leaf::Number(cx.zero);
    let is_stated = |leaf| matches!(leaf, Leaf::Number(index) if !cx.is_opaque(index));
    if !array.leaves().any(|leaf| leaf == null) || index.leaves().all(is_stated) {
        return indexed(cx, array, index, stride);
    }
    cx.map(
        array,
        |cx, leaf| if leaf == null { Value::One(leaf) } else { indexed(cx, &Value::One(leaf), index, stride) },
    )
}

/// A pointer to an unknown offset in whatever this one points into.
pub fn somewhere_in(cx: &mut Context, pointer: &Value) -> Value {
    cx.map(pointer, |cx, leaf| match leaf.object() {
        Some(id) => Value::One(Leaf::Inside(id)),
        None if matches!(leaf, Leaf::Unknown(_)) || cx.constant_of(leaf) == Some(0) => Value::One(leaf),
        None => cx.data_dependent(),
    })
}

/// Handles each object and offset that a pointer may lead to; `None` for an offset that is unknown.
pub fn through(
    cx: &mut Context,
    pointer: &Value,
    mut work: impl FnMut(&mut Context, ObjectId, Option<Term>) -> Value,
) -> Value {
    cx.map(pointer, |cx, leaf| match leaf {
        Leaf::Pointer(id, offset) => work(cx, id, Some(offset)),
        Leaf::Inside(id) => work(cx, id, None),
        // The first page is never mapped, so this is a null pointer plus a field's offset.
        _ if cx.constant_of(leaf).is_some_and(|address| (0..4096).contains(&address)) => {
            record::null_access(cx);
            Value::Nothing
        }
        // Nor is any address computed from the arguments' sizes alone.
        Leaf::Number(size) if cx.constant_of(leaf).is_none() && !cx.is_opaque(size) => Value::Nothing,
        _ => {
            let why = if let Leaf::Unknown(why) = leaf {
                why
            } else {
                cx.why(Cause::NotModelled, "it is reached through a computed address")
            };
            let id = cx.opaque(why, Role::Raw);
            work(cx, id, None)
        }
    })
}

/// The index of the element at a byte offset in an R vector.
pub fn index_at(cx: &mut Context, offset: Term, element_bytes: i64) -> Option<Term> {
    let terms = &mut cx.algebra.terms;
    let (from_data, size) = (terms.shift(offset, -layout::DATA), terms.int(element_bytes));
    terms.divide_exactly(from_data, size)
}
