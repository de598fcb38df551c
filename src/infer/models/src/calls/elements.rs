//! Reading and writing the contents of vectors.

use crate::calls::allocation;
use crate::{access, objects};
use sextant_context::prelude::*;
use sextant_context::{aliasing, havoc, record};
use sextant_library::Cell;
use sextant_memory::{extents, memory, numbers, r_code};
use sextant_shape::Form;
use sextant_state::Use;

pub(super) fn element(cx: &mut Context, cell: Cell, arguments: &[Value]) -> Value {
    let (types, role) = match cell {
        Cell::Object => (Type::LISTS, Role::Object),
        Cell::String => (&[Type::Character][..], Role::String),
        Cell::Integer | Cell::Double => return number(cx, arguments, cell.ty()),
        Cell::Complex | Cell::Byte => return cx.data_dependent(),
    };
    objects::require_type(cx, &arguments[0], types);
    accessed(cx, arguments, Ty::Ptr, record::load);
    let element = objects::element(cx, &arguments[0], &arguments[1], role);
    if cell == Cell::Object {
        record::uses(cx, &element, [Use::Reached]);
    }
    element
}

pub(super) fn set_element(cx: &mut Context, cell: Cell, arguments: &[Value]) -> Value {
    match cell {
        Cell::Object => return set_pointer(cx, arguments, Type::LISTS),
        Cell::String => return set_pointer(cx, arguments, &[Type::Character]),
        Cell::Integer => {
            accessed(cx, arguments, cell.ty(), record::store);
            objects::set_element(cx, &arguments[0], &arguments[1], &arguments[2], cell.ty());
        }
        Cell::Double => {
            let address = objects::element_address(cx, &arguments[0], &arguments[1], cell.ty());
            let unknown = cx.data_dependent();
            access::store(cx, &address, &unknown, cell.ty());
        }
        Cell::Complex | Cell::Byte => set_any_number(cx, &arguments[0]),
    }
    Value::Nothing
}

pub(super) fn set_any_number(cx: &mut Context, vector: &Value) {
    let data = objects::data(cx, vector);
    access::store_somewhere(cx, &data, Ty::Int(8))
}

pub(super) fn element_text(cx: &mut Context, arguments: &[Value]) -> Value {
    let string = element(cx, Cell::String, arguments);
    objects::data(cx, &string)
}

pub(super) fn set_element_text(cx: &mut Context, arguments: &[Value]) -> Value {
    let string = allocation::make_char(cx, &arguments[2], false);
    set_element(cx, Cell::String, &[arguments[0].clone(), arguments[1].clone(), string])
}

pub(super) fn data_or_null(cx: &mut Context, vector: &Value) -> Value {
    let (data, null) = (objects::data(cx, vector), cx.int(0));
    cx.either(&data, &null)
}

/// Notes an access to the element that the first two arguments give.
fn accessed(cx: &mut Context, arguments: &[Value], ty: Ty, observe: fn(&mut Context, ObjectId, Option<Term>, Ty)) {
    if cx.trace.follows_accesses() {
        let address = objects::element_address(cx, &arguments[0], &arguments[1], ty);
        numbers::through(cx, &address, |cx, id, offset| {
            observe(cx, id, offset, ty);
            extents::access(cx, id, offset, ty);
            Value::Nothing
        });
    }
}

pub(super) fn extent(cx: &mut Context, object: &Value, axis: i64) -> Value {
    record::forms(cx, object, Form::Matrix);
    objects::extent(cx, object, axis)
}

/// Unlike `nrows` and `ncols`, these go by an object's class, and so count a data frame's rows.
pub(super) fn extent_by_class(cx: &mut Context, object: &Value, axis: i64) -> Value {
    let has_class = objects::has_class(cx, object);
    let by_method = |cx: &mut Context| {
        let why = cx.why(Cause::RCode, "it is an extent that depends on an object's class");
        r_code::run(cx, Evaluation::Incidental, why);
        Value::number(cx.symbol(Range::LENGTH, why))
    };
    cx.choose(has_class, by_method, |cx| extent(cx, object, axis))
}

pub(super) fn data_of(cx: &mut Context, vector: &Value, types: &[Type]) -> Value {
    if !types.is_empty() {
        objects::require_type(cx, vector, types);
    }
    objects::data(cx, vector)
}

fn number(cx: &mut Context, arguments: &[Value], ty: Ty) -> Value {
    let address = objects::element_address(cx, &arguments[0], &arguments[1], ty);
    access::load(cx, &address, ty)
}

fn set_pointer(cx: &mut Context, arguments: &[Value], types: &[Type]) -> Value {
    objects::require_type(cx, &arguments[0], types);
    accessed(cx, arguments, Ty::Ptr, record::store);
    objects::set_element(cx, &arguments[0], &arguments[1], &arguments[2], Ty::Ptr);
    arguments[2].clone()
}

pub(super) fn copy_contents(cx: &mut Context, arguments: &[Value]) {
    let why = cx.why(Cause::Data, "it is copied from another vector");
    cx.escape(&arguments[1]);
    cx.for_objects(&arguments[0], |cx, id| {
        havoc::facets(cx, id, Facets::CONTENTS, why);
        aliasing::spread(cx, id, Facets::CONTENTS, None);
    });
}

pub(super) fn as_bool(cx: &mut Context, arguments: &[Value]) -> Value {
    let value = objects::as_scalar(cx, &arguments[0], Type::Logical);
    let is_true = cx.within(&value, Range::point(1));
    cx.truth(is_true)
}

pub(super) fn as_string(cx: &mut Context, arguments: &[Value]) -> Value {
    record::uses(cx, &arguments[0], [Use::Coerced(Some(Type::Character)), Use::Form(Form::Scalar)]);
    cx.map_objects(&arguments[0], |cx, id| {
        let (object, is_text) = (cx.reference(id), cx.object_has_type(id, &[Type::Character]));
        let filled = objects::has_length(cx, &object, Range::at_least(1));
        let has_first = cx.and(is_text, filled);
        let other = |cx: &mut Context| match cx.origin(id) {
            Origin::Constant(Constant::String(_)) | Origin::Foreign(_, Role::String) => object.clone(),
            _ => objects::print_name(cx, &object),
        };
        cx.choose(has_first, |cx| objects::element_at(cx, &object, 0, Role::String), other)
    })
}

pub(super) fn translate(cx: &mut Context, arguments: &[Value]) -> Value {
    let translated = cx.map_objects(&arguments[0], |cx, id| match cx.origin(id) {
        Origin::Foreign(path, Role::String | Role::Translation) => objects::string_of(cx, Text::Of(path, false)),
        Origin::Constant(Constant::String(text)) if text.as_str().is_ascii() => cx.reference(id),
        _ => objects::string_of(cx, Text::Unknown),
    });
    objects::data(cx, &translated)
}

pub(super) fn type_name(cx: &mut Context, arguments: &[Value]) -> Value {
    let ty = cx.as_type(&arguments[0]);
    let name = objects::string_of(cx, ty.map_or(Text::Unknown, |ty| Text::Known(ty.name().into())));
    objects::data(cx, &name)
}

pub(super) fn type_code(cx: &mut Context, arguments: &[Value]) -> Value {
    memory::map_texts(cx, &arguments[0], |cx, text| match text {
        Text::Known(name) => match Type::ALL.iter().find(|ty| ty.spellings().any(|spelling| spelling == name.as_str()))
        {
            Some(&ty) => cx.type_code(ty),
            None => cx.data_dependent(),
        },
        Text::Of(path, _) => Value::number(cx.apply(Op::TypeNamed, &[path])),
        Text::Unknown => cx.unknown(Cause::Data, "its type is named by a string"),
    })
}
