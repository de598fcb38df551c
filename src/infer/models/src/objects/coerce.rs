//! `coerceVector`

use crate::objects;
use sextant_context::prelude::*;
use sextant_memory::numbers;

/// What can be coerced to a vector at all.
const COERCIBLE: &[Type] = &[
    Type::Null,
    Type::Logical,
    Type::Integer,
    Type::Double,
    Type::Complex,
    Type::Character,
    Type::Raw,
    Type::List,
    Type::Expression,
    Type::Pairlist,
    Type::Language,
    Type::Symbol,
    Type::S4,
];

pub(crate) fn coerce(cx: &mut Context, value: &Value, kind: &Value) -> Value {
    cx.map_objects(value, |cx, id| {
        let own = cx.object_kind(id);
        let same = numbers::equal(cx, &own, kind);
        let converted = |cx: &mut Context| {
            let [atomic, list] = [Type::ATOMIC, &[Type::List]].map(|types| cx.is_among(kind, types));
            let to_list = |cx: &mut Context| relabel_or(cx, id, Type::Expression, kind, |cx| convert_to_list(cx, id));
            let other = |cx: &mut Context| cx.choose(list, to_list, |cx| convert_to_other(cx, id, kind));
            cx.choose(atomic, |cx| convert_to_atomic(cx, id, kind), other)
        };
        cx.choose(same, |cx| cx.reference(id), converted)
    })
}

/// Between a list and an expression, R just changes the type of an object that nothing refers to.
fn relabel_or(
    cx: &mut Context,
    id: ObjectId,
    from: Type,
    kind: &Value,
    copy: impl FnOnce(&mut Context) -> Value,
) -> Value {
    let (fits, terms) = (cx.object_has_type(id, &[from]), &cx.algebra.terms);
    let is_held = matches!(cx.origin(id), Origin::Foreign(path, _)
            if !matches!(terms.op(path), Some(Op::Param(_) | Op::Symbol(..))));
    if is_held || !cx.possible(fits) {
        return copy(cx);
    }
    let choice = cx.choice();
    let in_place = cx.and(fits, choice);
    let relabelled = |cx: &mut Context| {
        cx.update(id, |_, object| object.kind = kind.clone());
        cx.reference(id)
    };
    cx.choose(in_place, relabelled, copy)
}

/// A vector of the same length, with all the attributes where `keeps_all` holds, and else with at most the names.
fn converted(
    cx: &mut Context,
    id: ObjectId,
    kind: Value,
    contents: Value,
    keeps_all: Cond,
    keeps_names: Cond,
) -> Object {
    cx.footprint.note(id, Touch::Read, Facets::ALL);
    let (source, length, nil) = (cx.object(id), objects::object_length(cx, id), cx.nil());
    let mut object = objects::plain(cx, kind, length, contents);
    object.other_attributes = cx.pick(keeps_all, source.other_attributes.clone(), nil.clone());
    for (name, value) in &source.attributes {
        object.put_attribute(*name, cx.pick(keeps_all, value.clone(), nil.clone()));
    }
    if !cx.certain(keeps_all) {
        // Of a pairlist it is the tags that are kept, even where dimnames hide them.
        let kept_names = |cx: &mut Context| match cx.origin(id) {
            Origin::Cons => objects::names_from_tags(cx, id),
            _ => objects::object_attribute(cx, id, *attribute::NAMES, true),
        };
        let only_names = |cx: &mut Context| cx.choose(keeps_names, kept_names, Context::nil);
        let names = cx.choose(keeps_all, |_| source.stored_attribute(*attribute::NAMES).clone(), only_names);
        object.put_attribute(*attribute::NAMES, names);
    }
    object
}

/// The path of the argument whose elements an object still has.
fn untouched_source(cx: &mut Context, id: ObjectId) -> Option<(Term, Sharing)> {
    let object = cx.object(id);
    let cells = &object.cells;
    match cells.initial {
        Value::One(Leaf::Entry(source, sharing)) if cells.is_untouched() => {
            (sharing != Sharing::Converted).then_some((source, sharing))
        }
        _ => None,
    }
}

fn convert_to_atomic(cx: &mut Context, id: ObjectId, kind: &Value) -> Value {
    let source = cx.reference(id);
    objects::require_type(cx, &source, COERCIBLE);
    let contents = untouched_source(cx, id)
        .map_or_else(|| cx.data_dependent(), |(path, _)| Value::One(Leaf::Entry(path, Sharing::Converted)));
    let (keeps_all, is_call) = (cx.object_has_type(id, Type::ATOMIC), cx.object_has_type(id, &[Type::Language]));
    let to_text = cx.is_among(kind, &[Type::Character]);
    let deparsed = cx.and(is_call, to_text);
    let keeps_names = cx.not(deparsed);
    let object = converted(cx, id, kind.clone(), contents, keeps_all, keeps_names);
    objects::made(cx, object)
}

/// Also `PairToVectorList`.
pub(crate) fn convert_to_list(cx: &mut Context, id: ObjectId) -> Value {
    let (source, kind) = (cx.reference(id), cx.type_code(Type::List));
    objects::require_type(cx, &source, COERCIBLE);
    let [is_expression, is_chain] = [&[Type::Expression], Type::CHAINS].map(|types| cx.object_has_type(id, types));
    let why = cx.why(Cause::Data, "it is an element of a converted object");
    cx.escape_children(id);
    let mut object = converted(cx, id, kind, Value::unknown(why), is_expression, Cond::TRUE);
    // R's versions differ on whether a pairlist's other attributes are kept.
    let had_none = cx.object(id).attributes.is_empty() && cx.object(id).other_attributes == cx.nil();
    if !had_none {
        object.other_attributes = cx.pick(is_chain, Value::unknown(why), object.other_attributes.clone());
        for (_, value) in object.attributes.iter_mut().filter(|entry| entry.0 != *attribute::NAMES) {
            *value = cx.pick(is_chain, Value::unknown(why), value.clone());
        }
    }
    let list = objects::made(cx, object);
    if let Some(cells) = objects::chain_cells(cx, id).filter(|_| cx.certain(is_chain)) {
        for (&cell, index) in cells.iter().zip(0..) {
            let element = objects::link(cx, &cx.reference(cell), layout::CAR);
            cx.unguarded(|cx| objects::set_element_at(cx, &list, index, &element, Ty::Ptr));
        }
    }
    list
}

fn convert_to_other(cx: &mut Context, id: ObjectId, kind: &Value) -> Value {
    cx.escape(&cx.reference(id));
    let types: &[Type] = match cx.as_type(kind) {
        Some(Type::Pairlist) => &[Type::Null, Type::Pairlist],
        Some(Type::Expression) => &[Type::Expression],
        Some(Type::Symbol) => &[Type::Symbol],
        _ => &[],
    };
    let other = |cx: &mut Context| {
        cx.opaque_of(types, Cause::NotModelled, "it is coerced to something other than a plain vector")
    };
    let is_expression = cx.is_among(kind, &[Type::Expression]);
    cx.choose(is_expression, |cx| relabel_or(cx, id, Type::List, kind, other), other)
}
