//! The contents of given objects, which are worked out when they are first read.

use crate::{memory, numbers};
use sextant_context::prelude::*;
use sextant_context::references::BY_REFERENCE;
use sextant_context::{cells, gather, havoc};

pub fn reshared(value: &Value, sharing: Sharing) -> Value {
    let mut cases = value.cases();
    for (_, leaf) in &mut cases {
        if let Leaf::Entry(_, old @ Sharing::Shared) = leaf {
            *old = sharing;
        }
    }
    Value::of(&cases, value.is_loose())
}

/// Allocates a copy that shares the original's children, but for those that come from an argument.
fn allocate_copy(cx: &mut Context, original: ObjectId, mut copy: Object, sharing: Sharing) -> ObjectId {
    (copy.cells.initial, copy.other_attributes) =
        (reshared(&copy.cells.initial, sharing), reshared(&copy.other_attributes, sharing));
    let copy = cx.allocate(Origin::Made, Object { referenced: false, ..copy });
    note_original(cx, copy, original);
    copy
}

pub fn note_original(cx: &mut Context, copy: ObjectId, original: ObjectId) {
    if cx.may_have_type(original, BY_REFERENCE) {
        cx.identities[copy].original = Some(cx.identity(original).original.unwrap_or(original));
        cx.aliases.note_uncopied(copy);
    }
}

/// Follows an `Entry` leaf in the contents of `holder`.
pub(crate) fn entry_contents(
    cx: &mut Context,
    holder: ObjectId,
    source: Term,
    sharing: Sharing,
    offset: Option<Term>,
    ty: Ty,
    role: Option<Role>,
) -> Value {
    if ty != Ty::Ptr {
        return entry_number(cx, holder, source, offset, ty).unwrap_or_else(|| Value::unknown(cx.why_unstated(source)));
    }
    let constant = cx.constant_offset(offset);
    let is_tail = constant == Some(layout::CDR);
    let value = match constant {
        _ if sharing == Sharing::Converted => return converted_element(cx, holder),
        Some(layout::CAR | layout::CDR) => {
            let is_cell = if role.is_some() || cx.chain_position(source).1 > 0 {
                Cond::TRUE
            } else {
                cx.object_has_type(holder, &[Type::Pairlist, Type::Language, Type::Dots, Type::Null])
            };
            cx.choose(is_cell, |cx| entry_link(cx, source, is_tail), |cx| opaque_part(cx, Role::Object))
        }
        _ => {
            let index = offset.and_then(|offset| numbers::index_at(cx, offset, layout::POINTER));
            let types = [(Role::String, &[Type::Character][..]), (Role::Object, Type::LISTS)];
            let cases = types.map(|(role, types)| (cx.object_has_type(holder, types), Some(role)));
            let either = cx.or(cases[0].0, cases[1].0);
            // The place of the first element is also that of a cons cell's tag.
            let other =
                if constant == Some(layout::TAG) || either == Cond::FALSE { cx.not(either) } else { Cond::FALSE };
            cx.each(cases.into_iter().chain([(other, None)]), |cx, role| match (role, index) {
                (Some(Role::Object), Some(index)) => memory::entry_element(cx, source, index),
                (Some(role), Some(index)) => cx.foreign_reference(Op::Element, &[source, index], role),
                (role, _) => opaque_part(cx, role.unwrap_or(Role::Object)),
            })
        }
    };
    let is_own = matches!(cx.origin(holder), Origin::Foreign(path, _) if path == source);
    if is_own || (sharing == Sharing::Shared && !is_tail) {
        return value;
    }
    let copy = private_copy(cx, &value, sharing);
    if copy != value {
        cx.update(holder, |cx, object| match constant {
            Some(offset) => cells::place(cx, &mut object.cells, offset, Ty::Ptr, copy.clone()),
            None => object.cells.written = cx.either(&object.cells.written, &copy),
        });
    }
    copy
}

fn opaque_part(cx: &mut Context, role: Role) -> Value {
    let why = cx.why(Cause::Data, "it is a part of an argument that is chosen at run time");
    let part = cx.opaque(why, role);
    cx.reference(part)
}

fn converted_element(cx: &mut Context, holder: ObjectId) -> Value {
    let is_string = cx.object_has_type(holder, &[Type::Character]);
    cx.choose(is_string, |cx| opaque_part(cx, Role::String), |cx| opaque_part(cx, Role::Object))
}

fn entry_link(cx: &mut Context, source: Term, is_tail: bool) -> Value {
    match (cx.chain_position(source), is_tail) {
        // A loop would find a new cell on each pass.
        (_, true) if !cx.symbols.open_counts().is_empty() => opaque_part(cx, Role::Object),
        ((first, skipped), true) => cx.foreign_reference(Op::Cell(skipped + 1), first.as_slice(), Role::Object),
        ((Some(first), skipped), false) => {
            let index = cx.algebra.terms.int(skipped.into());
            cx.lookups.note_walked(first);
            cx.foreign_reference(Op::Element, &[first, index], Role::Object)
        }
        ((None, 0), false) => cx.opaque_of(&[], Cause::RCode, "it is the routine's own name or address"),
        ((None, position), false) => {
            cx.trace.variables.receiver(position - 1);
            cx.foreign_reference(Op::Param(position - 1), &[], Role::Object)
        }
    }
}

fn entry_number(cx: &mut Context, holder: ObjectId, source: Term, offset: Option<Term>, ty: Ty) -> Option<Value> {
    let index = numbers::index_at(cx, offset?, ty.bytes().into()).filter(|&index| !cx.is_opaque(index))?;
    let [logical, complex] = [Type::Logical, Type::Complex].map(|ty| cx.object_has_type(holder, &[ty]));
    let stored_as: &[Type] = if ty == Ty::Int(32) { &[Type::Integer, Type::Logical] } else { &[Type::Double] };
    let (fits, here) = (cx.object_has_type(holder, stored_as), cx.here());
    // Where nothing has checked the type, the code takes it to be the one that it reads.
    if !cx.certain(fits) && (!cx.possible(fits) || gather::has_known_type(cx, holder, here)) {
        return None;
    }
    let dimensioned = cx.attribute_owner(source, *attribute::DIM);
    let term = match (ty, dimensioned, cx.literal(index)) {
        (Ty::Int(32), Some(owner), Some(0)) => cx.apply(Op::Rows, &[owner]),
        (Ty::Int(32), Some(owner), Some(1)) => cx.apply(Op::Columns, &[owner]),
        (Ty::Int(32), ..) => {
            let op = if cx.certain(logical) { Op::LogicalAt } else { Op::IntegerAt };
            cx.apply(op, &[source, index])
        }
        (Ty::Float(8), ..) if cx.symbols.open_counts().is_empty() && !cx.possible(complex) && !cx.is_opaque(source) => {
            cx.apply(Op::DoubleAt, &[source, index])
        }
        _ => return None,
    };
    Some(Value::number(term))
}

/// The copies that a duplicate holds in place of the parts of an argument, made when they are first reached.
pub fn private_copy(cx: &mut Context, parts: &Value, sharing: Sharing) -> Value {
    cx.map_objects(parts, |cx, id| {
        let Origin::Foreign(path, Role::Object) = cx.origin(id) else { return cx.reference(id) };
        let mut copy = Object::clone(&cx.object(id));
        // Which came first, the duplicate or the change, isn't recorded.
        if memory::unchanged_source(cx, &copy) != Some(path) {
            let text = "it is a copy of part of an argument that is changed in place";
            let why = cx.identity(id).why.unwrap_or_else(|| cx.why(Cause::NotModelled, text));
            cx.escape_objects(copy.children());
            havoc::object(&mut copy, Facets::ALL, None, why);
        }
        let copy = allocate_copy(cx, id, copy, sharing);
        if cx.op(path) == Some(Op::Named) {
            cx.lookups.note_copy(copy, path);
        }
        cx.reference(copy)
    })
}
