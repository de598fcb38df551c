//! libstdc++'s `std::string`: a pointer to a block of bytes, and their number. A block that nothing has written to
//! still spells the text that it was made with.

use super::super::Yields::{Empty, First, Nothing, Part};
use super::super::c_library::string_length;
use super::super::{Model, helper, inert};
use crate::domain::{Facets, Leaf, Object, Origin, Value};
use crate::machine::{Machine, Text};
use sextant_ir::{Function, Ty};
use sextant_shape::{Cause, Range};

const LENGTH: i64 = 8;
const CAPACITY: i64 = 16;

/// The members that give an address among the bytes.
const ACCESSORS: [&str; 9] = ["ixE", "2atE", "5beginE", "3endE", "6cbeginE", "4cendE", "5frontE", "4backE", "4dataE"];
/// The members that only ask about a string.
const QUESTIONS: [&str; 9] = [
    "4findE",
    "5rfindE",
    "7compareE",
    "8capacityE",
    "8max_sizeE",
    "13find_first_ofE",
    "12find_last_ofE",
    "17find_first_not_ofE",
    "16find_last_not_ofE",
];

fn setter(run: fn(&mut Machine, &[Value]) -> Value) -> Model {
    Model { links: false, ..helper(First, run) }.changing(0, Facets::CONTENTS).throwing()
}

/// Leaves a string with unknown contents at its first argument.
pub(super) fn any_string() -> Model {
    setter(|m, a| lose_text(m, &a[0]))
}

/// `member` is the end of the symbol. `S3_` is the allocator's type, and `S4_` the string's.
pub(super) fn member(member: &str, is_const: bool, function: &Function) -> Option<Model> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| member.starts_with(prefix));
    let question = |run| helper(Nothing, run).pure();
    let made_from = ["C1", "C2"].iter().find_map(|prefix| member.strip_prefix(prefix));
    let source = made_from.or(member.strip_prefix("aS")).or(member.strip_prefix("6assign"));
    Some(match (member, source.or(member.strip_prefix("9_M_assign"))) {
        (_, Some("EPKcRKS3_" | "IS3_EEPKcRKS3_" | "EPKc")) => setter(|m, a| set_bytes(m, &a[0], &a[1])),
        (_, Some("ERKS4_" | "ERKS4_RKS3_")) => setter(|m, a| copy(m, &a[0], &a[1])),
        (_, Some("EOS4_")) => Model { targets: 0b11, ..setter(take) },
        (_, Some("Ev" | "ERKS3_")) => setter(|m, a| {
            let (empty, zero) = (m.string_of(Text::Known("".into())), m.int(0));
            let bytes = m.data(&empty);
            fill(m, &a[0], &bytes, &zero)
        }),
        ("D1Ev" | "D2Ev", _) => inert(),
        ("5c_strEv" | "4dataEv" | "7_M_dataEv" | "5beginEv", _) => helper(Part, |m, a| m.load(&a[0], Ty::Ptr)).pure(),
        ("4sizeEv" | "6lengthEv", _) => question(|m, a| length(m, &a[0])),
        ("5emptyEv", _) => question(|m, a| {
            let length = length(m, &a[0]);
            let is_empty = m.within(&length, Range::point(0));
            m.truth(is_empty)
        }),
        ("7compareEPKc", _) => question(|m, a| compare(m, &a[0], &a[1])),
        ("7compareERKS4_", _) => question(|m, a| {
            let other = whole_text(m, &a[1]);
            compare(m, &a[0], &other)
        }),
        ("9_M_createERmm", _) => helper(Empty, |m, a| {
            m.store_somewhere(&a[1], Ty::Int(32));
            m.new_memory(false, false)
        })
        .changing(1, Facets::INTEGERS)
        .throwing(),
        ("4swapERS4_", _) => Model {
            targets: 0b11,
            ..setter(|m, a| {
                lose_text(m, &a[1]);
                lose_text(m, &a[0])
            })
        },
        _ if starts(&ACCESSORS) => Model { throws: true, ..helper(Part, |m, a| somewhere(m, &a[0])) },
        _ if starts(&QUESTIONS) => inert(),
        _ if starts(&["6substrE"]) => any_string(),
        // Other private helpers and nested classes work on the fields themselves.
        _ if is_const || function.params.first().is_none_or(|param| param.is_result) => return None,
        _ if starts(&["12_Alloc_hider"]) || member.contains("_S_") => return None,
        _ if member.contains("_M_") && function.body.is_some() && !starts(&["12_M_construct"]) => return None,
        _ if starts(&["6insertE", "5eraseE"]) && member.contains("__normal_iterator") => setter(|m, a| {
            lose_text(m, &a[0]);
            somewhere(m, &a[0])
        })
        .yielding(Part),
        _ => any_string(),
    })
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
