//! libstdc++'s `std::string`: a pointer to a block of bytes, and their number. A block that nothing has written to
//! still spells the text that it was made with.

use super::super::c_library::string_length;
use crate::domain::{Leaf, Object, Origin, Value};
use crate::machine::{Machine, Text};
use sextant_ir::Ty;
use sextant_library::StringMember;
use sextant_shape::{Cause, Range};

const LENGTH: i64 = 8;
const CAPACITY: i64 = 16;

pub(in crate::models) fn member(machine: &mut Machine, member: StringMember, arguments: &[Value]) -> Value {
    let (string, other) = (&arguments[0], &arguments[1]);
    match member {
        StringMember::SetBytes => set_bytes(machine, string, other),
        StringMember::Copy => copy(machine, string, other),
        StringMember::Move => take(machine, arguments),
        StringMember::Clear => {
            let (empty, zero) = (machine.string_of(Text::Known("".into())), machine.int(0));
            let bytes = machine.data(&empty);
            fill(machine, string, &bytes, &zero)
        }
        StringMember::Bytes => machine.load(string, Ty::Ptr),
        StringMember::Length => length(machine, string),
        StringMember::IsEmpty => {
            let length = length(machine, string);
            let is_empty = machine.within(&length, Range::point(0));
            machine.truth(is_empty)
        }
        StringMember::CompareWithBytes => compare(machine, string, other),
        StringMember::Compare => {
            let other = whole_text(machine, other);
            compare(machine, string, &other)
        }
        StringMember::CreateBlock => {
            machine.store_somewhere(other, Ty::Int(32));
            machine.new_memory(false, false)
        }
        StringMember::Swap => {
            lose_text(machine, other);
            lose_text(machine, string)
        }
        StringMember::Access => somewhere(machine, string),
        StringMember::Overwrite => lose_text(machine, string),
        StringMember::OverwriteAndAccess => {
            lose_text(machine, string);
            somewhere(machine, string)
        }
    }
}

fn length(machine: &mut Machine, string: &Value) -> Value {
    let address = machine.field(string, LENGTH);
    machine.load(&address, Ty::Int(64))
}

fn somewhere(machine: &mut Machine, string: &Value) -> Value {
    let bytes = machine.load(string, Ty::Ptr);
    machine.somewhere_in(&bytes)
}

/// The bytes of a string that is sure to hold no zero byte, and so compares as a C string does.
fn whole_text(machine: &mut Machine, string: &Value) -> Value {
    let (bytes, stored) = (machine.load(string, Ty::Ptr), length(machine, string));
    let counted = string_length(machine, std::slice::from_ref(&bytes));
    let same = machine.equal(&stored, &counted);
    if machine.certain(same) { bytes } else { machine.data_dependent() }
}

fn compare(machine: &mut Machine, string: &Value, other: &Value) -> Value {
    let bytes = whole_text(machine, string);
    machine.compare_texts(&bytes, other)
}

fn set_bytes(machine: &mut Machine, string: &Value, bytes: &Value) -> Value {
    let length = string_length(machine, std::slice::from_ref(bytes));
    fill(machine, string, bytes, &length)
}

fn copy(machine: &mut Machine, string: &Value, source: &Value) -> Value {
    let (bytes, length) = (machine.load(source, Ty::Ptr), length(machine, source));
    fill(machine, string, &bytes, &length)
}

fn take(machine: &mut Machine, arguments: &[Value]) -> Value {
    copy(machine, &arguments[0], &arguments[1]);
    lose_text(machine, &arguments[1]);
    arguments[0].clone()
}

fn lose_text(machine: &mut Machine, string: &Value) -> Value {
    let why = machine.why(Cause::Data, "it is the length of a string that depends on the data");
    let length = Value::number(machine.symbol(Range::LENGTH, why));
    fill(machine, string, &Value::unknown(why), &length)
}

/// Gives a string a new block that spells what a C string does.
fn fill(machine: &mut Machine, string: &Value, bytes: &Value, length: &Value) -> Value {
    let unknown = machine.unknown(Cause::Data, "it depends on a string");
    let block = machine.map_texts(bytes, |machine, text| {
        let id = machine.allocate(Origin::Heap { may_fail: false }, Object::memory(unknown.clone()));
        machine.spellings.insert(id, text);
        Value::One(Leaf::Pointer(id, machine.zero))
    });
    machine.store(string, &block, Ty::Ptr);
    for (offset, value, ty) in [(LENGTH, length, Ty::Int(64)), (CAPACITY, &unknown, Ty::Int(64))] {
        let address = machine.field(string, offset);
        machine.store(&address, value, ty);
    }
    string.clone()
}
