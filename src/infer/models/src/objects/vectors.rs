//! Lengths, elements and scalars.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_memory::{memory, numbers};
use sextant_shape::Form;
use sextant_state::{Edit, Use};

/// R raises an error unless the object has one of these types.
pub fn require_type(cx: &mut Context, object: &Value, types: &[Type]) {
    record::used_as(cx, object, types);
    memory::note_atomic_search(cx, object, types);
    let fits = cx.has_type(object, types);
    cx.assume(fits);
}

pub fn object_length(cx: &mut Context, id: ObjectId) -> Value {
    cx.footprint.note(id, Touch::Read, Facets::LENGTH);
    let stored = cx.object(id).length.clone();
    if stored == Value::Nothing {
        return objects::counted_length(cx, id);
    }
    if let (Value::One(Leaf::Unknown(why)), Origin::Made, false) = (&stored, cx.origin(id), cx.identity(id).many) {
        let symbol = Value::number(cx.symbol(Range::LENGTH, *why));
        cx.unguarded(|cx| cx.update(id, |_, object| object.length = symbol));
    }
    let stored = stored_length(cx, id);
    cx.map(&stored, |cx, leaf| match leaf {
        Leaf::Unknown(why) => Value::number(cx.symbol(Range::LENGTH, why)),
        leaf => Value::One(leaf),
    })
}

/// The length that an object was last given, unless it has changed in a way that isn't stored.
pub fn stored_length(cx: &mut Context, id: ObjectId) -> Value {
    let stored = cx.object(id).length.clone();
    let stored = objects::unless_relinked(cx, id, stored);
    objects::unless_rebound(cx, id, stored)
}

pub fn length(cx: &mut Context, object: &Value) -> Value {
    cx.map_objects(object, object_length)
}

pub fn has_length(cx: &mut Context, object: &Value, range: Range) -> Cond {
    let length = self::length(cx, object);
    cx.within(&length, range)
}

/// Changes a length in place.
pub(crate) fn resize(cx: &mut Context, object: &Value, length: &Value) {
    let length = numbers::unwrapped_size(cx, length);
    cx.for_objects(object, |cx, id| {
        record::edit(cx, id, Edit::Length);
        cx.change(id, Facets::LENGTH, None, |_, object| object.length = length.clone());
    });
}

/// The address of a vector's data.
pub fn data(cx: &mut Context, vector: &Value) -> Value {
    let start = cx.algebra.terms.int(layout::DATA);
    cx.map_objects(vector, |_, id| Value::One(Leaf::Pointer(id, start)))
}

pub(crate) fn element_address(cx: &mut Context, vector: &Value, index: &Value, ty: Ty) -> Value {
    let data = self::data(cx, vector);
    numbers::indexed(cx, &data, index, ty.bytes().into())
}

/// An element of a list, or with `Role::String`, of a character vector.
pub(crate) fn element(cx: &mut Context, vector: &Value, index: &Value, role: Role) -> Value {
    let address = element_address(cx, vector, index, Ty::Ptr);
    numbers::through(cx, &address, |cx, id, offset| memory::read(cx, id, offset, Ty::Ptr, Some(role)))
}

pub fn element_at(cx: &mut Context, vector: &Value, index: i64, role: Role) -> Value {
    let index = cx.int(index);
    element(cx, vector, &index, role)
}

pub(crate) fn set_element(cx: &mut Context, vector: &Value, index: &Value, value: &Value, ty: Ty) {
    let address = element_address(cx, vector, index, ty);
    if ty == Ty::Ptr {
        mark_referenced(cx, value);
    }
    numbers::through(cx, &address, |cx, id, offset| {
        memory::write(cx, id, offset, value, ty);
        Value::Nothing
    });
}

pub(crate) fn set_element_at(cx: &mut Context, vector: &Value, index: i64, value: &Value, ty: Ty) {
    let index = cx.int(index);
    set_element(cx, vector, &index, value, ty);
}

pub fn integer_at(cx: &mut Context, vector: &Value, index: i64) -> Value {
    let index = cx.int(index);
    let address = element_address(cx, vector, &index, Ty::Int(32));
    let value = numbers::through(cx, &address, |cx, id, offset| memory::read(cx, id, offset, Ty::Int(32), None));
    cx.materialize(value, Ty::Int(32))
}

/// Only lists need this, for the sake of `dimnames`.
pub(crate) fn mark_referenced(cx: &mut Context, value: &Value) {
    for id in value.objects() {
        let object = cx.object(id);
        if cx.origin(id) == Origin::Made && !object.referenced && object.kind == cx.type_code(Type::List) {
            cx.update(id, |_, object| object.referenced = true);
        }
    }
}

/// `asInteger`, `asLogical` or `asReal`, by the type wanted.
pub(crate) fn as_scalar(cx: &mut Context, object: &Value, wanted: Type) -> Value {
    record::uses(cx, object, [Use::Coerced(Some(wanted)), Use::Form(Form::Scalar)]);
    let (op, ty) = match wanted {
        Type::Integer => (Op::IntegerAt, Ty::Int(32)),
        Type::Logical => (Op::LogicalAt, Ty::Int(32)),
        _ => (Op::DoubleAt, Ty::Float(8)),
    };
    cx.map_objects(object, |cx, id| {
        cx.footprint.note(id, Touch::Read, Facets::CONTENTS);
        let object = cx.object(id);
        let untouched = object.cells.is_untouched();
        let same_reading: &[Type] = if wanted == Type::Integer { &[Type::Integer, Type::Double] } else { &[wanted] };
        let reads_alike = cx.is_among(&object.kind, same_reading);
        match object.cells.initial {
            Value::One(Leaf::Entry(source, sharing))
                if untouched
                    && (sharing != Sharing::Converted || cx.certain(reads_alike))
                    && has_first_of(cx, &object.length, source) =>
            {
                return match (wanted, cx.algebra.terms.newest_symbol(source)) {
                    (Type::Double, 1..) => Value::unknown(cx.why_unstated(source)),
                    _ => Value::number(cx.apply(op, &[source, cx.zero])),
                };
            }
            _ if ty != Ty::Int(32) => return cx.data_dependent(),
            _ if cx.origin(id) == Origin::Constant(Constant::Nil) => return cx.int(Algebra::NA),
            _ => {}
        }
        let stored_so = cx.is_among(
            &object.kind,
            if wanted == Type::Integer { &[Type::Integer, Type::Logical] } else { &[Type::Logical] },
        );
        let filled = cx.within(&object.length, Range::at_least(1));
        match cx.certain(stored_so) && cx.certain(filled) {
            true => integer_at(cx, &cx.reference(id), 0),
            false => cx.identity(id).why.map_or_else(|| cx.data_dependent(), Value::unknown),
        }
    })
}

/// Whether an object of this length, with an argument's contents, has a first element if the argument had one.
fn has_first_of(cx: &mut Context, length: &Value, source: Term) -> bool {
    let original = cx.foreign(source, Role::Object);
    let Some(original) = cx.identity(original).initial.clone() else { return false };
    if *length == original.length {
        return true;
    }
    let [has, had] = [length, &original.length].map(|length| cx.within(length, Range::at_least(1)));
    let lost = cx.without(had, has);
    !cx.possible(lost)
}

pub(crate) fn string_of(cx: &mut Context, text: Text) -> Value {
    let id = match text {
        Text::Known(text) => cx.constant(Constant::String(text)),
        Text::Of(path, own_bytes) => cx.foreign(path, if own_bytes { Role::String } else { Role::Translation }),
        Text::Unknown => {
            let why = cx.why(Cause::Data, "it is a string that depends on the data");
            cx.opaque(why, Role::String)
        }
    };
    cx.reference(id)
}

/// Handles each name that a symbol, a `CHARSXP` or a character vector may give; `None` for one that is unknown.
pub(crate) fn map_names(
    cx: &mut Context,
    name: &Value,
    mut work: impl FnMut(&mut Context, Option<Name>) -> Value,
) -> Value {
    let resolved = cx.map_objects(name, |cx, id| {
        let is_vector = cx.object_has_type(id, &[Type::Character]);
        let name = cx.reference(id);
        if cx.certain(is_vector) { element_at(cx, &name, 0, Role::String) } else { name }
    });
    cx.map_objects(&resolved, |cx, id| match cx.origin(id) {
        Origin::Constant(Constant::Symbol(name) | Constant::String(name)) => work(cx, Some(name)),
        _ => work(cx, None),
    })
}
