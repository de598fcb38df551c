//! Making, copying, coercing and resizing vectors.

use crate::{access, objects};
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::Predicate;
use sextant_memory::{memory, numbers, r_code};
use sextant_state::{Edit, Use};

/// A vector of length one that holds a value.
pub(super) fn holding(cx: &mut Context, ty: Type, value: &Value) -> Value {
    match ty {
        Type::Integer | Type::Character => objects::vector_of(cx, ty, std::slice::from_ref(value)),
        Type::Logical => scalar_logical(cx, value),
        _ => scalar(cx, ty),
    }
}

/// The bytes of a string don't give that string again: it may be `NA`, or have another encoding.
pub(super) fn make_char(cx: &mut Context, text: &Value, is_encoded: bool) -> Value {
    memory::map_texts(cx, text, |cx, text| match text {
        Text::Of(..) => objects::string_of(cx, Text::Unknown),
        _ if is_encoded => objects::string_of(cx, text.in_any_encoding()),
        _ => objects::string_of(cx, text),
    })
}

pub(super) fn make_string(cx: &mut Context, text: &Value) -> Value {
    let string = make_char(cx, text, false);
    objects::vector_of(cx, Type::Character, &[string])
}

pub(super) fn install_string(cx: &mut Context, string: &Value) -> Value {
    let text = objects::data(cx, string);
    memory::install(cx, &text)
}

pub(super) fn itself_or_copy(cx: &mut Context, object: &Value) -> Value {
    let copy = objects::duplicate(cx, object, false);
    cx.either(object, &copy)
}

pub(super) fn coerce(cx: &mut Context, arguments: &[Value]) -> Value {
    let target = cx.as_type(&arguments[1]);
    record::uses(cx, &arguments[0], [Use::Coerced(target)]);
    objects::coerce(cx, &arguments[0], &arguments[1])
}

/// An object with a class is matched by what a method makes of it, unless it is a factor.
pub(super) fn matches(cx: &mut Context, arguments: &[Value]) -> Value {
    let [in_table, in_sought] = [0, 1].map(|position| {
        let object = &arguments[position];
        let (has_class, is_factor) = (objects::has_class(cx, object), objects::inherits(cx, object, "factor".into()));
        cx.without(has_class, is_factor)
    });
    let (why, dispatches) = (cx.why(Cause::RCode, "it depends on a method"), cx.or(in_table, in_sought));
    if cx.possible(dispatches) {
        cx.under(dispatches, |cx| r_code::run(cx, Evaluation::Incidental, why));
    }
    let by_method = |cx: &mut Context| Value::number(cx.symbol(Range::LENGTH, why));
    let length = cx.choose(in_sought, by_method, |cx| objects::length(cx, &arguments[1]));
    objects::computed_vector(cx, Type::Integer, &length)
}

pub(super) fn scalar(cx: &mut Context, ty: Type) -> Value {
    let one = cx.int(1);
    objects::computed_vector(cx, ty, &one)
}

pub(super) fn like(cx: &mut Context, ty: Type, model: &Value) -> Value {
    let length = objects::length(cx, model);
    objects::computed_vector(cx, ty, &length)
}

pub(super) fn constant_logical(cx: &mut Context, value: i64) -> Value {
    let value = cx.int(value);
    objects::vector_of(cx, Type::Logical, &[value])
}

fn scalar_logical(cx: &mut Context, value: &Value) -> Value {
    let (zero, is_na) = (cx.int(0), cx.within(value, Range::point(Algebra::NA)));
    let unequal = Predicate { less: true, greater: true, ..Predicate::default() };
    let truth = numbers::compare(cx, unequal, value, &zero, Ty::Int(32));
    let na = cx.int(Algebra::NA);
    let stored = cx.pick(is_na, na, truth);
    objects::vector_of(cx, Type::Logical, &[stored])
}

pub(super) fn allocate_array(cx: &mut Context, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    cx.map_objects(&arguments[1], |cx, dim| {
        let dim = cx.reference(dim);
        if let Some(extents) = objects::extents(cx, &dim) {
            return objects::allocate_array(cx, kind, &extents);
        }
        let (length, copy) = (objects::product_of(cx, &dim), objects::duplicate(cx, &dim, true));
        let integer = cx.type_code(Type::Integer);
        let dim = objects::coerce(cx, &copy, &integer);
        objects::allocate_with_dim(cx, kind, &length, dim)
    })
}

pub(super) fn make_named(cx: &mut Context, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    cx.map(&arguments[1], |cx, array| {
        let names = match access::name_table(cx, array) {
            Some(names) => {
                let strings: Vec<Value> = names.iter().map(|name| make_char(cx, name, false)).collect();
                objects::vector_of(cx, Type::Character, &strings)
            }
            None => {
                let length = cx.some_number(Range::EXTENT, Cause::Data, "it depends on where an array of names ends");
                objects::computed_vector(cx, Type::Character, &length)
            }
        };
        let length = objects::length(cx, &names);
        let vector = objects::allocate_vector(cx, kind, &length);
        objects::set_attribute(cx, &vector, *attribute::NAMES, &names);
        vector
    })
}

pub(super) fn make_prefix(cx: &mut Context, arguments: &[Value]) -> Value {
    let count = cx.as_constant(&arguments[1]).and_then(|count| usize::try_from(count).ok());
    memory::map_texts(cx, &arguments[0], |cx, text| {
        let prefix = if let Text::Known(text) = text.in_any_encoding() {
            count.and_then(|count| text.as_str().get(..count))
        } else {
            None
        };
        objects::string_of(cx, prefix.map_or(Text::Unknown, |prefix| Text::Known(prefix.into())))
    })
}

pub(super) fn resize_with_attributes(cx: &mut Context, arguments: &[Value]) {
    objects::resize(cx, &arguments[0], &arguments[1]);
    for name in [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES] {
        let (present, nil) = (objects::has_attribute(cx, &arguments[0], name), cx.nil());
        let left =
            cx.choose(present, |cx| cx.unknown(Cause::NotModelled, "it is an attribute of a resized vector"), |_| nil);
        objects::store_attribute(cx, &arguments[0], name, &left);
    }
}

pub(super) fn set_type(cx: &mut Context, arguments: &[Value]) {
    cx.for_objects(&arguments[0], |cx, id| {
        record::edit(cx, id, Edit::Type);
        cx.change(id, Facets::TYPE, None, |_, object| object.kind = arguments[1].clone());
    });
}
