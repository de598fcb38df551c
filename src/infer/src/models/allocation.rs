//! Making, copying, coercing and resizing vectors.

use crate::contract::Use;
use crate::domain::{Evaluation, Facets, Value};
use crate::machine::{Machine, Text};
use crate::objects::names;
use sextant_ir::{Predicate, Ty};
use sextant_shape::{Algebra, Cause, Range, Type};

/// A vector of length one that holds a value.
pub(super) fn holding(machine: &mut Machine, ty: Type, value: &Value) -> Value {
    match ty {
        Type::Integer | Type::Character => machine.vector_of(ty, std::slice::from_ref(value)),
        Type::Logical => scalar_logical(machine, value),
        _ => scalar(machine, ty),
    }
}

/// The bytes of a string don't give that string again: it may be `NA`, or have another encoding.
pub(super) fn make_char(machine: &mut Machine, text: &Value, is_encoded: bool) -> Value {
    machine.map_texts(text, |machine, text| match text {
        Text::Of(..) => machine.string_of(Text::Unknown),
        _ if is_encoded => machine.string_of(text.in_any_encoding()),
        _ => machine.string_of(text),
    })
}

pub(super) fn make_string(machine: &mut Machine, text: &Value) -> Value {
    let string = make_char(machine, text, false);
    machine.vector_of(Type::Character, &[string])
}

pub(super) fn install_string(machine: &mut Machine, string: &Value) -> Value {
    let text = machine.data(string);
    machine.install(&text)
}

pub(super) fn itself_or_copy(machine: &mut Machine, object: &Value) -> Value {
    let copy = machine.duplicate(object, false);
    machine.either(object, &copy)
}

pub(super) fn coerce(machine: &mut Machine, arguments: &[Value]) -> Value {
    let target = machine.as_type(&arguments[1]);
    machine.note_uses(&arguments[0], [Use::Coerced(target)]);
    machine.coerce(&arguments[0], &arguments[1])
}

/// An object with a class is matched by what a method makes of it, unless it is a factor.
pub(super) fn matches(machine: &mut Machine, arguments: &[Value]) -> Value {
    let [in_table, in_sought] = [0, 1].map(|position| {
        let object = &arguments[position];
        let (has_class, is_factor) = (machine.has_class(object), machine.inherits(object, "factor".into()));
        machine.algebra.conds.without(has_class, is_factor)
    });
    let (why, dispatches) = (machine.why(Cause::RCode, "it depends on a method"), machine.or(in_table, in_sought));
    if machine.possible(dispatches) {
        machine.under(dispatches, |machine| machine.run_r_code(Evaluation::Incidental, why));
    }
    let by_method = |machine: &mut Machine| Value::number(machine.symbol(Range::LENGTH, why));
    let length = machine.choose(in_sought, by_method, |machine| machine.length(&arguments[1]));
    machine.computed_vector(Type::Integer, &length)
}

pub(super) fn scalar(machine: &mut Machine, ty: Type) -> Value {
    let one = machine.int(1);
    machine.computed_vector(ty, &one)
}

pub(super) fn like(machine: &mut Machine, ty: Type, model: &Value) -> Value {
    let length = machine.length(model);
    machine.computed_vector(ty, &length)
}

pub(super) fn constant_logical(machine: &mut Machine, value: i64) -> Value {
    let value = machine.int(value);
    machine.vector_of(Type::Logical, &[value])
}

fn scalar_logical(machine: &mut Machine, value: &Value) -> Value {
    let (zero, is_na) = (machine.int(0), machine.within(value, Range::point(Algebra::NA)));
    let truth =
        machine.compare(Predicate { less: true, greater: true, ..Predicate::default() }, value, &zero, Ty::Int(32));
    let na = machine.int(Algebra::NA);
    let stored = machine.pick(is_na, na, truth);
    machine.vector_of(Type::Logical, &[stored])
}

pub(super) fn allocate_array(machine: &mut Machine, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    machine.map_objects(&arguments[1], |machine, dim| {
        let dim = machine.reference(dim);
        if let Some(extents) = machine.extents(&dim) {
            return machine.allocate_array(kind, &extents);
        }
        let (length, copy) = (machine.product_of(&dim), machine.duplicate(&dim, true));
        let integer = machine.type_code(Type::Integer);
        let dim = machine.coerce(&copy, &integer);
        machine.allocate_with_dim(kind, &length, dim)
    })
}

pub(super) fn make_named(machine: &mut Machine, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    machine.map(&arguments[1], |machine, array| {
        let names = match machine.name_table(array) {
            Some(names) => {
                let strings: Vec<Value> = names.iter().map(|name| make_char(machine, name, false)).collect();
                machine.vector_of(Type::Character, &strings)
            }
            None => {
                let why = machine.why(Cause::Data, "it depends on where an array of names ends");
                let length = Value::number(machine.symbol(Range::EXTENT, why));
                machine.computed_vector(Type::Character, &length)
            }
        };
        let length = machine.length(&names);
        let vector = machine.allocate_vector(kind, &length);
        machine.set_attribute(&vector, *names::NAMES, &names);
        vector
    })
}

pub(super) fn make_prefix(machine: &mut Machine, arguments: &[Value]) -> Value {
    let count = machine.as_constant(&arguments[1]).and_then(|count| usize::try_from(count).ok());
    machine.map_texts(&arguments[0], |machine, text| {
        let prefix = if let Text::Known(text) = text.in_any_encoding() {
            count.and_then(|count| text.as_str().get(..count))
        } else {
            None
        };
        machine.string_of(prefix.map_or(Text::Unknown, |prefix| Text::Known(prefix.into())))
    })
}

pub(super) fn resize_with_attributes(machine: &mut Machine, arguments: &[Value]) {
    machine.resize(&arguments[0], &arguments[1]);
    for name in [*names::NAMES, *names::DIM, *names::DIMNAMES] {
        let (present, nil) = (machine.has_attribute(&arguments[0], name), machine.nil());
        let left = machine.choose(
            present,
            |machine| machine.unknown(Cause::NotModelled, "it is an attribute of a resized vector"),
            |_| nil,
        );
        machine.store_attribute(&arguments[0], name, &left);
    }
}

pub(super) fn set_type(machine: &mut Machine, arguments: &[Value]) {
    machine.for_objects(&arguments[0], |machine, id| {
        machine.note_edit(id, || "changes its type".into());
        machine.change(id, Facets::TYPE, None, |_, object| object.kind = arguments[1].clone());
    });
}
