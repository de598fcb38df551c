//! Attributes, slots and S4 objects.

use crate::{access, objects};
use sextant_context::prelude::*;
use sextant_context::{aliasing, record};
use sextant_memory::memory;
use sextant_state::{Edit, Explanation, Use};

const OTHER_SLOT: &str = "it is a slot that isn't an attribute, or is chosen at run time";

pub(super) fn allocate_s4(cx: &mut Context) -> Value {
    let object = objects::new_of_type(cx, Type::S4, &[]);
    objects::fill(cx, object, |cx, object| {
        cx.for_objects(object, |cx, id| cx.update(id, |_, object| object.instance = true))
    })
}

pub(super) fn set_s4_flag(cx: &mut Context, object: &Value) {
    cx.for_objects(object, |cx, id| {
        cx.update(id, |_, object| object.instance = false);
        // The flag counts among the values, which are part of the shape where the object is an attribute.
        aliasing::spread(cx, id, Facets::NUMBERS, None);
    })
}

pub(super) fn clear_attributes(cx: &mut Context, object: &Value) {
    let nil = cx.nil();
    objects::replace_attributes(cx, object, &nil)
}

pub(super) fn get_attribute(cx: &mut Context, arguments: &[Value]) -> Value {
    objects::map_names(cx, &arguments[1], |cx, name| match name {
        Some(name) => cx.map_objects(&arguments[0], |cx, id| {
            let value = reached(cx, &cx.reference(id), name);
            objects::unless_null_slot(cx, id, name, value)
        }),
        None => any_part(cx, &arguments[0], Cause::Data, "it is an attribute that is chosen at run time"),
    })
}

fn reached(cx: &mut Context, object: &Value, name: Name) -> Value {
    let value = objects::attribute(cx, object, name);
    record::uses(cx, &value, [Use::Reached]);
    value
}

fn any_part(cx: &mut Context, object: &Value, cause: Cause, text: &'static str) -> Value {
    cx.escape(object);
    cx.opaque_of(&[], cause, text)
}

pub(super) fn set(cx: &mut Context, arguments: &[Value], name: Name) -> Value {
    objects::set_attribute(cx, &arguments[0], name, &arguments[1]);
    arguments[0].clone()
}

fn set_unknown(cx: &mut Context, arguments: &[Value]) {
    cx.escape(&arguments[2]);
    objects::havoc_attributes(cx, &arguments[0], Cause::Data, "it gets an attribute that is chosen at run time");
}

pub(super) fn set_attribute(cx: &mut Context, arguments: &[Value]) -> Value {
    objects::map_names(cx, &arguments[1], |cx, name| {
        match name {
            Some(name) => objects::set_attribute(cx, &arguments[0], name, &arguments[2]),
            None => set_unknown(cx, arguments),
        }
        Value::Nothing
    });
    // It gives back the object, the value or NULL, depending on the attribute.
    let (nil, given) = (cx.nil(), cx.either(&arguments[0], &arguments[2]));
    cx.either(&given, &nil)
}

pub(super) fn copy_most(cx: &mut Context, arguments: &[Value], also_except: &[Name]) {
    let except = [&[*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES], also_except].concat();
    objects::copy_most_attributes(cx, &arguments[1], &arguments[0], &except)
}

pub(super) fn copy_most_but_time(cx: &mut Context, arguments: &[Value]) {
    copy_most(cx, arguments, &["tsp".into(), *attribute::CLASS]);
    let has_class = objects::has_attribute(cx, &arguments[0], *attribute::CLASS);
    if cx.possible(has_class) {
        cx.under(has_class, |cx| {
            let class = cx.opaque_of(&[Type::Null, Type::Character], Cause::Data, "it is a class without \"ts\"");
            objects::store_attribute(cx, &arguments[1], *attribute::CLASS, &class);
        });
    }
}

pub(super) fn margin(cx: &mut Context, dimnames: &Value, index: i64) -> Value {
    let [list, pairlist] = [Type::List, Type::Pairlist].map(|ty| cx.has_type(dimnames, &[ty]));
    let other = |cx: &mut Context| {
        cx.choose(pairlist, |cx| any_part(cx, dimnames, Cause::Data, "it is part of a pairlist"), Context::nil)
    };
    cx.choose(list, |cx| objects::element_at(cx, dimnames, index, Role::Object), other)
}

pub(super) fn count_levels(cx: &mut Context, arguments: &[Value]) -> Value {
    let (integer, inherits) =
        (cx.has_type(&arguments[0], &[Type::Integer]), objects::inherits(cx, &arguments[0], "factor".into()));
    let (is_factor, levels) = (cx.and(integer, inherits), objects::peek_attribute(cx, &arguments[0], "levels".into()));
    cx.choose(is_factor, |cx| objects::length(cx, &levels), |cx| cx.int(0))
}

pub(super) fn get_slot(cx: &mut Context, arguments: &[Value]) -> Value {
    record::used_as(cx, &arguments[0], &[Type::S4]);
    objects::map_names(cx, &arguments[1], |cx, name| {
        match name.filter(|name| ![".Data", ".S3Class"].contains(&name.as_str())) {
            Some(name) => reached(cx, &arguments[0], name),
            None => any_part(cx, &arguments[0], Cause::Data, OTHER_SLOT),
        }
    })
}

pub(super) fn set_slot(cx: &mut Context, arguments: &[Value]) -> Value {
    objects::map_names(cx, &arguments[1], |cx, name| {
        match name {
            Some(name) if name.as_str() == ".Data" => {
                cx.escape(&arguments[2]);
                return any_part(cx, &arguments[0], Cause::RCode, "it comes from setting an object's data part");
            }
            Some(name) => {
                cx.for_objects(&arguments[0], |cx, id| record::edit(cx, id, Edit::Slot(name)));
                objects::mark_referenced(cx, &arguments[2]);
                objects::store_attribute(cx, &arguments[0], name, &arguments[2]);
            }
            None => set_unknown(cx, arguments),
        }
        arguments[0].clone()
    })
}

pub(super) fn new_object(cx: &mut Context, arguments: &[Value]) -> Value {
    let defined = cx.is_present(&arguments[0]);
    cx.assume(defined);
    objects::new_instance(cx, &arguments[0])
}

/// An index into a table of class names, or -1.
pub(super) fn class_index(cx: &mut Context, arguments: &[Value]) -> Value {
    record::tested(cx, &arguments[0], &[Type::S4]);
    let count = match cx.cases(&arguments[1])[..] {
        [(_, table)] => access::name_table(cx, table).map(|names| names.len() as i64),
        _ => None,
    };
    cx.some_number(Range::new(-1, count.map_or(Range::INT.high, |count| count - 1)), Cause::Data, Explanation::Class)
}

pub(super) fn class_definition(cx: &mut Context, arguments: &[Value], may_be_null: bool) -> Value {
    let definition = memory::map_texts(cx, &arguments[0], |cx, class| match class {
        Text::Known(class) => cx.constant_reference(Constant::ClassDefinition(class)),
        _ => cx.opaque_of(&[Type::S4], Cause::Data, "it is a class definition that is chosen at run time"),
    });
    let none = if may_be_null { cx.nil() } else { return definition };
    cx.either(&definition, &none)
}
