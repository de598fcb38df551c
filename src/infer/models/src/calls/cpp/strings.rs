//! libstdc++'s `std::string`: a pointer to a block of bytes, and their number. A block that nothing has written to
//! still spells the text that it was made with.

use crate::calls::c_library::string_length;
use crate::{access, objects};
use sextant_context::prelude::*;
use sextant_library::StringMember;
use sextant_memory::{memory, numbers};

const LENGTH: i64 = 8;
const CAPACITY: i64 = 16;

pub(crate) fn member(cx: &mut Context, member: StringMember, arguments: &[Value]) -> Value {
    let (string, other) = (&arguments[0], &arguments[1]);
    match member {
        StringMember::SetBytes => set_bytes(cx, string, other),
        StringMember::Copy => copy(cx, string, other),
        StringMember::Move => take(cx, arguments),
        StringMember::Clear => {
            let (empty, zero) = (objects::string_of(cx, Text::Known("".into())), cx.int(0));
            let bytes = objects::data(cx, &empty);
            fill(cx, string, &bytes, &zero)
        }
        StringMember::Bytes => access::load(cx, string, Ty::Ptr),
        StringMember::Length => length(cx, string),
        StringMember::IsEmpty => {
            let length = length(cx, string);
            let is_empty = cx.within(&length, Range::point(0));
            cx.truth(is_empty)
        }
        StringMember::CompareWithBytes => compare(cx, string, other),
        StringMember::Compare => {
            let other = whole_text(cx, other);
            compare(cx, string, &other)
        }
        StringMember::CreateBlock => {
            access::store_somewhere(cx, other, Ty::Int(32));
            objects::new_memory(cx, false, false)
        }
        StringMember::Swap => {
            lose_text(cx, other);
            lose_text(cx, string)
        }
        StringMember::Access => somewhere(cx, string),
        StringMember::Overwrite => lose_text(cx, string),
        StringMember::OverwriteAndAccess => {
            lose_text(cx, string);
            somewhere(cx, string)
        }
    }
}

fn length(cx: &mut Context, string: &Value) -> Value {
    let address = numbers::field(cx, string, LENGTH);
    access::load(cx, &address, Ty::Int(64))
}

fn somewhere(cx: &mut Context, string: &Value) -> Value {
    let bytes = access::load(cx, string, Ty::Ptr);
    numbers::somewhere_in(cx, &bytes)
}

/// The bytes of a string that is sure to hold no zero byte, and so compares as a C string does.
fn whole_text(cx: &mut Context, string: &Value) -> Value {
    let (bytes, stored) = (access::load(cx, string, Ty::Ptr), length(cx, string));
    let counted = string_length(cx, std::slice::from_ref(&bytes));
    let same = numbers::equal(cx, &stored, &counted);
    if cx.certain(same) { bytes } else { cx.data_dependent() }
}

fn compare(cx: &mut Context, string: &Value, other: &Value) -> Value {
    let bytes = whole_text(cx, string);
    memory::compare_texts(cx, &bytes, other)
}

fn set_bytes(cx: &mut Context, string: &Value, bytes: &Value) -> Value {
    let length = string_length(cx, std::slice::from_ref(bytes));
    fill(cx, string, bytes, &length)
}

fn copy(cx: &mut Context, string: &Value, source: &Value) -> Value {
    let (bytes, length) = (access::load(cx, source, Ty::Ptr), length(cx, source));
    fill(cx, string, &bytes, &length)
}

fn take(cx: &mut Context, arguments: &[Value]) -> Value {
    copy(cx, &arguments[0], &arguments[1]);
    lose_text(cx, &arguments[1]);
    arguments[0].clone()
}

fn lose_text(cx: &mut Context, string: &Value) -> Value {
    let why = cx.why(Cause::Data, "it is the length of a string that depends on the data");
    let length = Value::number(cx.symbol(Range::LENGTH, why));
    fill(cx, string, &Value::unknown(why), &length)
}

/// Gives a string a new block that spells what a C string does.
fn fill(cx: &mut Context, string: &Value, bytes: &Value, length: &Value) -> Value {
    let unknown = cx.unknown(Cause::Data, "it depends on a string");
    let block = memory::map_texts(cx, bytes, |cx, text| {
        let id = cx.allocate(Origin::Heap { may_fail: false }, Object::memory(unknown.clone()));
        cx.spellings.insert(id, text);
        Value::One(Leaf::Pointer(id, cx.zero))
    });
    access::store(cx, string, &block, Ty::Ptr);
    for (offset, value, ty) in [(LENGTH, length, Ty::Int(64)), (CAPACITY, &unknown, Ty::Int(64))] {
        let address = numbers::field(cx, string, offset);
        access::store(cx, &address, value, ty);
    }
    string.clone()
}
