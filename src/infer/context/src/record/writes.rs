//! Writes that may show in an argument.

use crate::prelude::*;
use crate::record;
use sextant_ir::FunctionId;
use sextant_slice::{Hop, Summary};
use sextant_state::Change;

/// The argument, or the part of one, that a path lies in; `None` for an opaque object's.
fn enclosing_argument(cx: &mut Context, mut path: Term) -> Option<Term> {
    loop {
        if let Some(general) = cx.general_path(path) {
            return Some(general);
        }
        let terms = &cx.algebra.terms;
        let is_step = matches!(terms.op(path)?, Op::Element | Op::Named | Op::Attribute | Op::Cell(_));
        path = (is_step && terms.arity(path) > 0).then(|| terms.child(path, 0))?;
    }
}

fn records_writes(cx: &Context) -> bool {
    cx.trace.follows_accesses() && !cx.algebra.conds.has_overflowed()
}

/// Notes a change to whatever a value points at.
pub fn changes(cx: &mut Context, value: &Value, change: Change, facets: Facets) {
    let may_be_given = |id| matches!(cx.origin(id), Origin::Foreign(..)) || cx.identity(id).original.is_some();
    if records_writes(cx) && facets != Facets::NONE && value.objects().any(may_be_given) {
        for (guard, leaf) in cx.cases(value) {
            let Some(id) = leaf.object() else { continue };
            // Only a vector has data, and its duplicate is another object.
            if leaf == Leaf::Pointer(id, cx.zero) || cx.identity(id).original.is_none() {
                cx.under(guard, |cx| self::change(cx, id, change, facets));
            }
        }
    }
}

pub fn change(cx: &mut Context, id: ObjectId, change: Change, facets: Facets) {
    if !records_writes(cx) || facets == Facets::NONE {
        return;
    }
    if let Some(original) = cx.identity(id).original.filter(|&original| original != id) {
        return self::change(cx, original, Change::IfReference, facets.without(Facets::NUMBERS));
    }
    let Origin::Foreign(path, Role::Object | Role::Raw) = cx.origin(id) else { return };
    match enclosing_argument(cx, path) {
        _ if is_unreferenced(cx, id) => {}
        Some(argument) => cx.trace.writes.note(argument, change, facets),
        // The cells of a `.External` call's own list are no argument, but lead to all.
        None if !cx.is_opaque(path) => stray_change(cx, facets, change == Change::Possible),
        None => {
            let why = cx.why_unstated(path);
            let is_kept = matches!(cx.reason(why).cause, Cause::State | Cause::RCode);
            let may_be_data = cx.is_r_object(id) || cx.code.keeps_vector_data();
            stray_change(cx, facets, is_kept && may_be_data && change != Change::IfReference);
            cx.trace.writes.note_lost(facets);
        }
    }
}

/// Notes that what an object holds may change, and so what it has from an argument.
pub(crate) fn change_inside(cx: &mut Context, id: ObjectId, facets: Facets, is_handed: bool) {
    let is_copy = matches!(cx.origin(id), Origin::Made | Origin::Cons) && facets != Facets::NONE;
    let Some(object) = cx.state.heap.get(id).filter(|_| is_copy && records_writes(cx)).cloned() else { return };
    for leaf in object.cells.values().chain([&object.other_attributes]).flat_map(Value::leaves) {
        if let Leaf::Entry(source, sharing) = leaf
            && let Some(argument) = enclosing_argument(cx, source)
        {
            let change = if is_handed && sharing == Sharing::Shared { Change::Possible } else { Change::IfHolder };
            cx.trace.writes.note(argument, change, facets | Facets::ATTRIBUTES);
        }
    }
}

/// Notes that code may change all that has escaped, or with `reaches_any`, any argument.
pub fn stray_change(cx: &mut Context, facets: Facets, reaches_any: bool) {
    if !records_writes(cx) || facets.without(cx.trace.writes.in_any()) == Facets::NONE {
        return;
    }
    cx.trace.writes.note_stray(facets, reaches_any);
    cx.state.exposed.clone().iter().for_each(|&id| change_inside(cx, id, facets, false));
}

/// Notes what a call that isn't evaluated is seen to write, and what it may through pointers that it wasn't given.
pub fn skipped_changes(cx: &mut Context, function: FunctionId, summary: &Summary, arguments: &[Value]) {
    if !records_writes(cx) {
        return;
    }
    let code = cx.code.clone();
    for route in code.written_routes(function) {
        let written = arguments.get(route.param).map_or(Value::Nothing, |start| along(cx, start, &route.hops));
        changes(cx, &written, Change::Seen, Facets::ALL);
        skipped_write(cx, &written);
    }
    if summary.wild != Facets::NONE {
        stray_change(cx, summary.wild, summary.uses_objects || code.keeps_vector_data());
    }
}

/// What some hops lead to from a pointer, or the R object that it is a part of.
fn along(cx: &mut Context, start: &Value, hops: &[Hop]) -> Value {
    let [Hop::Field(field), rest @ ..] = hops else {
        return if hops.iter().all(|&hop| hop == Hop::Part) { start.clone() } else { Value::Nothing };
    };
    cx.map(start, |cx, leaf| {
        let Leaf::Pointer(id, offset) = leaf else { return Value::Nothing };
        let is_memory = matches!(cx.origin(id), Origin::Stack | Origin::Heap { .. });
        let at = cx.constant_offset(Some(offset)).filter(|_| is_memory).map(|at| at.saturating_add(*field));
        let object = cx.object(id);
        let cell = object.cells.known.iter().find(|cell| Some(cell.offset) == at);
        cell.map_or(Value::Nothing, |cell| along(cx, &cell.value, rest))
    })
}

/// The rules are told of such a write to an argument's data.
fn skipped_write(cx: &mut Context, written: &Value) {
    for (guard, leaf) in cx.cases(written) {
        let is_data = |id: &ObjectId| leaf != Leaf::Pointer(*id, cx.zero);
        let is_given = |id: &ObjectId| matches!(cx.origin(*id), Origin::Foreign(_, Role::Object));
        if let Some(id) = leaf.object().filter(is_data).filter(is_given) {
            cx.under(guard, |cx| record::store(cx, id, None, Ty::Int(8)));
        }
    }
}

pub(crate) fn escape(cx: &mut Context, id: ObjectId) {
    if let Origin::Foreign(path, Role::Object) = cx.origin(id)
        && records_writes(cx)
    {
        let argument = enclosing_argument(cx, path);
        cx.trace.writes.note_escape(argument);
    }
}

/// Notes that nothing refers to an object where a number is 0.
pub fn reference_count(cx: &mut Context, object: &Value, count: Term) {
    if records_writes(cx) {
        let is_zero = cx.algebra.is(count, 0);
        for (guard, leaf) in cx.cases(object) {
            let holds = cx.and(guard, is_zero);
            leaf.object().into_iter().for_each(|id| cx.trace.writes.note_unreferenced(id, holds));
        }
    }
}

fn is_unreferenced(cx: &mut Context, id: ObjectId) -> bool {
    !cx.identity(id).many && cx.trace.writes.where_unreferenced(id).into_iter().any(|holds| cx.certain(holds))
}
