//! Loads and stores through any pointer, be it into C's memory or into an R object.

mod copying;
mod header;

pub use copying::*;
pub use header::*;

use crate::access;
use sextant_context::prelude::*;
use sextant_context::{aliasing, havoc, record};
use sextant_memory::{extents, memory, numbers};
use sextant_state::{Change, Use};

const MAX_TABLE_NAMES: i64 = 512;

fn header_offset(cx: &Context, id: ObjectId, offset: Option<Term>) -> Option<i64> {
    let offset = cx.constant_offset(offset)?;
    (cx.identity(id).is_r_object() && (0..layout::DATA).contains(&offset)).then_some(offset)
}

pub fn load(cx: &mut Context, address: &Value, ty: Ty) -> Value {
    if let Ty::Aggregate(bytes) = ty {
        return access::copy_to_stack(cx, address, bytes.into());
    }
    numbers::through(cx, address, |cx, id, offset| {
        record::load(cx, id, offset, ty);
        extents::access(cx, id, offset, ty);
        if let Origin::Foreign(path, Role::Raw | Role::Translation) = cx.origin(id) {
            return Value::unknown(cx.why_unstated(path));
        }
        let header = header_offset(cx, id, offset).and_then(|offset| access::load_header(cx, id, offset, ty));
        let value = header.unwrap_or_else(|| memory::read(cx, id, offset, ty, None));
        if ty == Ty::Ptr {
            record::uses(cx, &value, [Use::Reached]);
        }
        value
    })
}

/// A load through one of so many addresses that their conditions overflow costs only its own value.
pub fn load_or_give_up(cx: &mut Context, address: &Value, ty: Ty) -> Value {
    if matches!(address, Value::One(_)) || cx.algebra.conds.has_overflowed() {
        return load(cx, address, ty);
    }
    let (before, mark) = (cx.state.clone(), cx.trace.timeline.mark());
    let loaded = load(cx, address, ty);
    let loaded = cx.materialize(loaded, ty);
    if !cx.algebra.conds.take_overflow() {
        return loaded;
    }
    cx.state = before;
    cx.trace.timeline.rewind(mark);
    cx.escape(address);
    cx.unknown(Cause::Limit, "it has too many possible values")
}

pub fn store(cx: &mut Context, address: &Value, value: &Value, ty: Ty) {
    if let Ty::Aggregate(bytes) = ty {
        let bytes = cx.int(bytes.into());
        return access::copy_memory(cx, address, value, &bytes);
    }
    numbers::through(cx, address, |cx, id, offset| {
        record::store(cx, id, offset, ty);
        record::change(cx, id, Change::Seen, Facets::stored(ty));
        extents::access(cx, id, offset, ty);
        if let Origin::Foreign(path, Role::Raw) = cx.origin(id) {
            cx.escape(value);
            let why = cx.why_unstated(path);
            havoc::exposed(cx, Facets::stored(ty), Facets::stored(ty), why);
            aliasing::spread_from_raw(cx, id, Facets::stored(ty));
        } else if !header_offset(cx, id, offset).is_some_and(|offset| access::store_header(cx, id, offset, value, ty)) {
            memory::write(cx, id, offset, value, ty);
        }
        Value::Nothing
    });
}

/// Stores unknown contents at unknown offsets of whatever a pointer points into.
pub fn store_somewhere(cx: &mut Context, pointer: &Value, ty: Ty) {
    let (somewhere, unknown) = (numbers::somewhere_in(cx, pointer), cx.data_dependent());
    store(cx, &somewhere, &unknown, ty);
}

/// The strings of an array that ends with `""`, if it is sure where that is.
pub(crate) fn name_table(cx: &mut Context, array: Leaf) -> Option<Vec<Value>> {
    let mut names = Vec::new();
    for index in 0..MAX_TABLE_NAMES {
        let address = numbers::field(cx, &Value::One(array), index * layout::POINTER);
        let name = load(cx, &address, Ty::Ptr);
        let is_end =
            |text: &(_, Text)| if let Text::Known(text) = text.1 { Some(text.as_str().is_empty()) } else { None };
        match memory::texts(cx, &name).iter().map(is_end).collect::<Option<Vec<bool>>>()?[..] {
            [true] => return Some(names),
            ref ends @ [_, ..] if !ends.contains(&true) => names.push(name),
            _ => return None,
        }
    }
    None
}
